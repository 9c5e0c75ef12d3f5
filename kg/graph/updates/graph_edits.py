"""Triples that a client adds to and removes from graphs, as one checked commit.

Each graph that a client may write is a dataset's own. When the edits are done, the datasets that
they touched get fresh derived graphs and keys, and pass the gate.
"""

import hashlib
import re
import secrets
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from kg.errors import ConflictError, InputError
from kg.formats.triples import Triple, value_of
from kg.graph.change import Change, derived_iri
from kg.graph.dataset import Dataset, check_name
from kg.graph.default_graph import visible
from kg.graph.kinds import kind_named
from kg.graph.ontology.derivation import derived_from, difference, stored_outline
from kg.graph.ontology.outline import Outline
from kg.graph.updates.annotation_edits import gene_descriptions, refresh_annotations
from kg.graph.updates.confinement import ForbiddenError
from kg.graph.updates.editable import Editable
from kg.graph.updates.orphaned_axioms import remove_orphans, without_orphans
from kg.progress import counted
from kg.store.local.oxigraph import Database, quads_of
from kg.vocab import OL, OWL

# The dataset that takes what is written without a graph's name.
DEFAULT = OL["graph/default"]
CLIENTS_KIND = "graph"
# A result passed the gate whole, and up to this size is checked whole again.
CHECKED_WHOLE = 200_000

_DERIVED = (OL.annotatedWith, OL.inferredParent, OL.is_a, OL.resolvesTo)
_OWN_GRAPH = re.compile(re.escape(f"<{OL.base}graph/") + r"([^/]+)>")


@dataclass
class _Touch:
    """`whole` is for a graph that is new or was emptied; `triples` came or went otherwise."""

    whole: bool = False
    empty: bool = False
    triples: list[Triple] = field(default_factory=list)
    descriptions: list[Triple] = field(default_factory=list)
    added: list[Triple] = field(default_factory=list)
    removed: list[Triple] = field(default_factory=list)


class _UnchangedError(Exception):
    """Leaves a transaction without a commit, which would use up a step of undo."""


@contextmanager
def editing(graph: Editable, description: str) -> Iterator["GraphEdits"]:
    with suppress(_UnchangedError), graph.edit(description) as change:
        yield (edits := GraphEdits(change))
        if not edits.settle():
            raise _UnchangedError


class GraphEdits:
    def __init__(self, change: Change) -> None:
        self.change = change
        self._touched: dict[str, _Touch] = {}
        self._unwanted: list[tuple[str, list[Triple]]] = []

    @property
    def visible_graphs(self) -> list[str]:
        return [graph for d in visible(self.change.datasets.values()) for graph in d.graphs]

    @property
    def default_graphs(self) -> list[str]:
        """Once anything is touched, the stand-ins are out of date until the commit."""
        return self.visible_graphs if self._touched else self.change.default_graphs

    def writable(self) -> list[str]:
        return [dataset.graph for dataset in self.change.datasets.values()]

    def triples(self, graph: str) -> list[Triple]:
        return (
            list(self.change.snapshot.triples(graph)) if graph in self.change.named_graphs else []
        )

    def add(self, graph: str, triples: Sequence[Triple], *, known_blanks: bool = False) -> None:
        """Blank nodes are new ones, unless `known_blanks` says that they came from the store."""
        for _, predicate, value in triples:
            if predicate in _DERIVED:
                raise ForbiddenError(
                    f"{self.change.prefixes.contract(predicate)} is derived and cannot be written. "
                    "Add the axiom or the annotation row that it follows from."
                )
            if value.startswith("<<"):
                raise InputError("OWL has no triple terms. Describe the statement as an owl:Axiom.")
        dataset = self._dataset(graph)
        if not triples:
            return
        touch = self._touch(dataset := dataset or self._new(graph))
        self.change.note_logic(dataset, triples)
        if known_blanks:
            self._embedded().change(quads_of(triples, graph, new_blanks=False), [])
        elif touch.empty:
            self.change.snapshot.create(graph, triples)
        else:
            self.change.snapshot.edit(graph, triples, [])
        touch.empty = False
        touch.triples += () if touch.whole else triples
        touch.added += triples

    def replace(self, graph: str, triples: Sequence[Triple]) -> None:
        """Give a graph new content. A statement that it no longer makes loses its annotations."""
        if (dataset := self._dataset(graph)) and kind_named(dataset.kind).is_owl:
            triples = without_orphans(self.change.snapshot.triples(graph), triples)
        self.clear(graph)
        self.add(graph, triples)

    def remove(self, graph: str, triples: Sequence[Triple]) -> list[str]:
        """Returns the graphs that lost any. `DEFAULT` reaches all that a query sees by default."""
        if graph == DEFAULT:
            datasets = visible(self.change.datasets.values())
            self._unwanted += [
                (d.name, self._held(d.derived, triples)) for d in datasets if d.derived
            ]
            for dataset in datasets:
                if dataset.imports and (held := self._held(dataset.imported, triples)):
                    shown = " ".join(map(self.change.prefixes.contract, held[0]))
                    raise ForbiddenError(
                        f"{shown} comes from an import of {dataset.name}, and would stay. Change "
                        f"the imported file and load again, or delete from {dataset.graph} alone."
                    )
        else:
            datasets = list(filter(None, [self._dataset(graph)]))
        losers = []
        for dataset in datasets:
            if held := self._held(dataset.graph, triples):
                touch = self._touch(dataset)
                self.change.note_logic(dataset, held)
                touch.triples += held
                touch.removed += held
                if _has_blanks(held):
                    self._embedded().change([], quads_of(held, dataset.graph, new_blanks=False))
                else:
                    self.change.snapshot.edit(dataset.graph, [], held)
                losers.append(dataset.graph)
        return losers

    def clear(self, *graphs: str) -> None:
        datasets = list(filter(None, map(self._dataset, graphs)))
        for dataset in datasets:
            kept = self._touched.get(dataset.name, _Touch()).descriptions
            if dataset.kind == "annotations" and not kept:
                kept = gene_descriptions(self.change, dataset)
            self._touched[dataset.name] = _Touch(whole=True, empty=True, descriptions=kept)
            self.change.forget_logic(dataset)
        if datasets:
            own = (graph for d in datasets for graph in d.graphs if graph != d.imported)
            self.change.snapshot.drop(*own)

    def _dataset(self, graph: str) -> Dataset | None:
        for dataset in self.change.datasets.values():
            if dataset.graph == graph:
                return dataset
        if graph[0] != "<":
            raise InputError("A graph is named by an IRI, not by a blank node.")
        if graph.endswith("/unshared>") or (
            graph.startswith(f"<{OL.base}") and not _OWN_GRAPH.fullmatch(graph)
        ):
            raise ForbiddenError(
                f"{graph} is kept by Ontoloom and cannot be written. Write to a dataset's own "
                "graph, which `kg list` shows."
            )
        return None

    def _new(self, graph: str) -> Dataset:
        if own := _OWN_GRAPH.fullmatch(graph):
            check_name(name := own[1])
        else:
            last = ["graph", *re.findall(r"[A-Za-z0-9][\w.-]*", graph, re.ASCII)][-1]
            name = f"{last[:40]}-{hashlib.sha256(graph.encode()).hexdigest()[:8]}"
        if name in self.change.datasets:
            raise ConflictError(f"A dataset named {name} exists, with another graph.")
        dataset = Dataset(name, CLIENTS_KIND, graph, "", 0, self.change.now, source="endpoint")
        self.change.datasets[name] = dataset
        self._touched[name] = _Touch(whole=True, empty=True)
        return dataset

    def _touch(self, dataset: Dataset) -> _Touch:
        if not kind_named(dataset.kind).is_rederived and dataset.derived:
            raise ForbiddenError(f"{dataset.name} holds {dataset.kind}: change it with `kg load`.")
        return self._touched.setdefault(dataset.name, _Touch())

    def _embedded(self) -> Database:
        if not isinstance(self.change.snapshot, Database):
            raise InputError(
                "The update changes blank nodes, which cannot be named in a remote store. "
                "Replace the whole graph instead."
            )
        return self.change.snapshot

    def _held(self, graph: str, triples: Sequence[Triple]) -> list[Triple]:
        if _has_blanks(triples) or isinstance(self.change.snapshot, Database):
            store, quads = self._embedded().oxigraph, quads_of(triples, graph, new_blanks=False)
            return [triple for triple, quad in zip(triples, quads, strict=True) if quad in store]
        alone, subjects = Dataset("", "", graph, "", 0, ""), sorted({t[0] for t in triples})
        rows = self.change.solve("statements_about", [alone], subject=subjects).rows
        return sorted({(s, p, o) for s, p, o in rows}.intersection(triples))

    def settle(self) -> bool:
        """Derive and check. Returns whether anything changed."""
        change = self.change
        for name, touch in self._touched.items():
            self._remove_orphans(change.dataset(name), touch)
            self._refresh(change.dataset(name), touch)
        for name, touch in self._touched.items():
            if name in change.datasets:
                self._check(change.dataset(name), touch)
        for name, triples in self._unwanted:
            derived = change.datasets[name].derived if name in change.datasets else ""
            if triples and derived and (still := self._held(derived, triples)):
                shown = " ".join(change.prefixes.contract(term) for term in still[0])
                raise ForbiddenError(
                    f"{shown} is derived from {name}, and would stay. Delete the axiom or the "
                    "annotation rows that it follows from."
                )
        return bool(self._touched)

    def _remove_orphans(self, dataset: Dataset, touch: _Touch) -> None:
        """Last of all, as a later operation may restore a statement or point its axiom anew."""
        if touch.removed:
            # Among results, an axiom that is written to is a record, as of a rejected mapping.
            records = () if kind_named(dataset.kind).is_owl else {s for s, _, _ in touch.added}
            remove_orphans(self.change.snapshot, dataset.graph, touch.removed, touch.added, records)

    def _refresh(self, dataset: Dataset, touch: _Touch) -> None:
        change, name = self.change, dataset.name
        [[count]] = change.solve("triple_count", [Dataset("", "", dataset.graph, "", 0, "")]).rows
        if not (size := int(value_of(count))):
            change.drop(name)
            return
        own = [Dataset("", "", dataset.graph, "", 0, "")]
        imports = change.solve("statements_about", own, property=[OWL.imports]).rows
        if dataset.imports and not imports:
            change.snapshot.drop(dataset.imported)
            change.relabel(name, imports=())
        # An ontology's terms are counted again where its edges are.
        keeps_counts = dataset.kind == "ontology" and re.search(r"\d terms?\b", dataset.summary)
        contents = dataset.summary if keeps_counts else counted(size, "triple")
        summary = f"{contents.removesuffix(', edited')}, edited"
        dataset = change.relabel(
            name, key=secrets.token_hex(32), size=size, checksum="", summary=summary
        )
        if dataset.kind == "annotations":
            edited = None if touch.whole else touch.triples
            refresh_annotations(change, dataset, edited, touch.descriptions)
        elif kind_named(dataset.kind).is_owl and (
            touch.whole or name in change.logic_changed or _outlined(touch.triples)
        ):
            self._derive_edges(dataset, touch.whole)

    def _derive_edges(self, dataset: Dataset, whole: bool) -> None:
        change, outline = self.change, stored_outline(self.change, dataset)
        identity = outline.identity()
        if (
            whole
            and dataset.graph != DEFAULT
            and (identity["ontology"] or dataset.kind == "ontology")
        ):
            prefixes = outline.id_spaces() | dict(dataset.prefixes)
            dataset = change.relabel(dataset.name, kind="ontology", prefixes=prefixes, **identity)
        if dataset.kind == "ontology":
            contents = outline.summary() or counted(dataset.size, "triple")
            dataset = change.relabel(dataset.name, summary=f"{contents}, edited")
        derived = derived_from(outline, dataset)
        if not whole:
            change.correct_edges(dataset, difference(change, dataset, derived))
            return
        graph = ""
        if derived or dataset.kind == "ontology":
            change.snapshot.create(graph := derived_iri(dataset.name), derived)
        change.relabel(dataset.name, derived=graph)

    def _check(self, dataset: Dataset, touch: _Touch) -> None:
        """A load is not gated, so only the nodes that were touched answer for their faults."""
        gated = dataset.method or dataset.kind == CLIENTS_KIND
        focus = None
        if not touch.whole and not (gated and dataset.size <= CHECKED_WHOLE):
            focus = sorted({subject for subject, _, _ in touch.triples})
        if dataset.kind == CLIENTS_KIND:
            others = [d for d in visible(self.change.datasets.values()) if d.name != dataset.name]
            beside = [other for other in others if kind_named(other.kind).is_owl]
            self.change.check(dataset, focus, context=beside)
        else:
            self.change.check(dataset, focus)


def _outlined(triples: Sequence[Triple]) -> bool:
    """Whether an outline takes note of any of them, as it does not of labels and comments."""
    deque((outline := Outline()).watch(triples), maxlen=0)
    return not outline.is_empty


def _has_blanks(triples: Sequence[Triple]) -> bool:
    return any(subject[0] == "_" or value[0] == "_" for subject, _, value in triples)
