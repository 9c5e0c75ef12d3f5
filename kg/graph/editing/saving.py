"""What `KnowledgeGraph.save` does with a job's results, and with an edited copy."""

from typing import Any

from kg.errors import InputError
from kg.graph.dataset import Dataset
from kg.graph.editing import copies
from kg.graph.updates.editable import Editable
from kg.graph.updates.graph_edits import GraphEdits, editing


def save(graph: Editable, saved: Any, name: str | None, *, replace: bool, merge: bool) -> Dataset:
    copy = copies.read_copy(saved)
    if copy is None and not all(hasattr(saved, member) for member in ("kind", "axioms")):
        raise InputError(
            f"A {type(saved).__name__} cannot be saved. Give what a job returned, an rdflib graph "
            "or an owlready2 world; read a file with `load`."
        )
    if name is None:
        if copy is None or len(copy.origin) != 1:
            raise InputError("Name the dataset to save it as.")
        [name] = copy.origin
    if merge:
        if copy is None and saved.kind != "ontology":
            raise InputError(f"Only terms can be merged into an ontology, and not {saved.kind}.")
        with editing(graph, f"merge into {name}") as edits:
            triples = copy.triples if copy else saved.axioms(edits.change.run(name))
            copies.merge(edits, triples, name, replace=replace)
            # A template may bring an id space that the ontology has not used yet.
            prefixes = {**getattr(saved, "prefixes", {}), **edits.change.dataset(name).prefixes}
            edits.change.relabel(name, prefixes=prefixes)
    elif copy is None:
        with graph.edit(f"save {name}") as change:
            return change.save(saved, name, replace=replace)
    elif name in copy.origin:
        with editing(graph, f"save {name}") as edits:
            copies.save_copy(edits, copy, name, replace=replace)
        copies.remark(saved, graph.view().dataset(name))
    else:  # This is a write even if nothing was edited.
        with graph.edit(f"save {name}") as change:
            copies.save_copy(edits := GraphEdits(change), copy, name, replace=replace)
            edits.settle()
    return graph.view().dataset(name)
