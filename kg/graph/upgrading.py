"""Reading a store whose edges an earlier version derived, as if they were derived today.

A reader never writes to the store: it may lack the right, and undo must stay the user's. It reads
a copy in the cache instead. The next write brings the store itself up to date, in the same commit.
"""

from kg.graph.catalogue import CATALOGUE
from kg.graph.ontology.derivation import correction
from kg.graph.view import View
from kg.store.local.oxigraph import Database
from kg.store.local.scratch_copy import changed_copy


def upgraded(view: View) -> View:
    if not any(any(correction(view, dataset)) for dataset in view.outdated):
        return view

    def upgrade(copy: Database) -> None:
        from kg.graph.change import Change

        Change(copy, view.cache).finish()

    home = view.cache.workspace(("upgraded", sorted(view.snapshot.triples(CATALOGUE))))
    stand_ins = [graph for dataset in view.datasets.values() for graph in dataset.stand_ins]
    copy = changed_copy(view.snapshot, [*view.named_graphs, *stand_ins], home, upgrade)
    return View(copy, view.cache)
