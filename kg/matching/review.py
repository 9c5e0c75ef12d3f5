"""Reviewing saved mappings. Decisions are kept apart from the sets, and outlive them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.files import File, extension
from kg.formats.mappings import sssom
from kg.formats.mappings.record import (
    ACCEPTED,
    DECLARATIONS,
    PROPOSED,
    REJECTED,
    UNDECIDED,
    Curies,
    Mapping,
    MappingFile,
    by_confidence,
    declarations,
    describe,
    from_triples,
    node_for,
)
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.proposal import Provenance, ShownAsTable, curator_name
from kg.matching.alignment import PLAIN_TABLES, SSSOM_EXTENSIONS, write_mappings
from kg.matching.pair_files import Identifiers, Pairs, is_about_sameness, read_pairs
from kg.progress import counted, log
from kg.vocab import OWL

if TYPE_CHECKING:
    import pandas as pd

    from kg.graph.change import Change
    from kg.graph.knowledge_graph import KnowledgeGraph
    from kg.graph.view import View

DECISIONS = "mapping-decisions"
STATUSES = PROPOSED, ACCEPTED, REJECTED
COLUMNS = (
    "subject_id", "subject_label", "object_id", "object_label", "confidence", "status",
    "predicate_id", "mapping_justification", "comment",
)  # fmt: skip


def _contents(view: "View", dataset: Dataset) -> MappingFile:
    return view.remembered(("mappings", dataset.key), lambda: from_triples(view.triples(dataset)))


def decisions(view: "View") -> list[Mapping]:
    """What was accepted or rejected in this store, or in a mapping file loaded into it."""
    latest_last = sorted(view.of_kind("mappings"), key=lambda d: (d.name == DECISIONS, d.created))
    found = {
        mapping.pair: mapping
        for dataset in latest_last
        for mapping in _contents(view, dataset).mappings.values()
        if mapping.status != PROPOSED and is_about_sameness(mapping)
    }
    return list(found.values())


def check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise InputError(f"A confidence is from 0 to 1, not {confidence:g}.")


class MappingSet(ShownAsTable):
    """A saved or loaded set of mappings. The name may be left out when there is only one.

    Pairs are a file, rows of `table`, or two ids or labels each, in either order. Each call is
    one write, and returns how many mappings it changed.
    """

    def __init__(self, graph: "KnowledgeGraph", name: str | None = None) -> None:
        self.graph, view = graph, graph.view()
        names = [d.name for d in view.of_kind("mappings") if d.name != DECISIONS]
        if name is None and len(names) > 1:
            raise AmbiguousError(f"There are several mapping sets: {', '.join(names)}. Name one.")
        if name is None and not names:
            raise NotFoundError(
                "The store holds no mappings. Add some with `kg align --save NAME`."
            )
        self.name = view.pick("mappings", name or names[0]).name

    def mappings(self, status: str | None = None) -> list[Mapping]:
        """Records with IRI terms, the most confident first."""
        status = status and status.lower()
        if status not in (None, *STATUSES):
            raise InputError(f"There is no status {status}. Use {', '.join(STATUSES)}.")
        view = self.graph.view()
        held = _contents(view, view.pick("mappings", self.name)).mappings.values()
        return [mapping for mapping in held if status in (None, mapping.status)]

    def _metadata(self, view: "View") -> dict[str, Any]:
        dataset = view.pick("mappings", self.name)
        mappings, metadata = _contents(view, dataset)
        declared = {**view.prefixes.namespaces, **dataset.prefixes, **metadata.get("curie_map", {})}
        terms = sorted({term for mapping in mappings.values() for term in mapping[:4]})
        used = view.remembered(
            ("mapped prefixes", terms, declared),
            lambda: Curies(terms, declared | sssom.BUILT_IN).used,
        )
        return metadata | {"curie_map": declared | used}

    @property
    def prefixes(self) -> dict[str, str]:
        """The namespaces of the CURIEs in `rows`."""
        return self._metadata(self.graph.view())["curie_map"]

    def rows(self, status: str | None = None) -> Rows:
        """The mappings with CURIEs, their status, and in `comment` why each was made."""
        mappings = self.mappings(status)
        table = sssom.tabulate(mappings, self.prefixes)[0]
        columns = [
            [mapping.status for mapping in mappings] if name == "status" else table.column(name)
            for name in COLUMNS
        ]
        return Rows(COLUMNS, list(zip(*columns, strict=True)))

    @property
    def table(self) -> "pd.DataFrame":
        return self.rows().frame()

    def write(self, path: File, status: str | None = None) -> None:
        """SSSOM for `.tsv`, or a plain table, with `status` to edit; OAEI for `.rdf`; or OWL."""
        mappings, metadata = self.mappings(status), self._metadata(self.graph.view())
        if extension(path) in PLAIN_TABLES:
            write_table(self.rows(status), path)
        elif extension(path) in SSSOM_EXTENSIONS:
            write_mappings(*sssom.for_review(mappings, metadata), path)
        else:
            write_mappings(mappings, metadata, path)

    def accept(self, pairs: Pairs, *, curator: str | None = None) -> int:
        """Make the pairs equivalent classes or properties, which queries then see."""
        return self._decide(ACCEPTED, lambda view: self._find(view, pairs, ACCEPTED), curator)

    def accept_above(self, confidence: float, *, curator: str | None = None) -> int:
        """Accept every mapping of at least this confidence that has not been rejected."""
        check_confidence(confidence)

        def confident(view: "View") -> Iterator[Mapping]:
            rejected = {m.pair for m in decisions(view) if m.status == REJECTED}
            for mapping in _contents(view, view.dataset(self.name)).mappings.values():
                stated = 1.0 if mapping.status == ACCEPTED else mapping.confidence or 0
                fit = mapping.says_same and len(mapping.pair) == 2 and mapping.pair not in rejected
                if fit and stated >= confidence:
                    yield mapping

        return self._decide(ACCEPTED, confident, curator)

    def reject(self, pairs: Pairs, *, curator: str | None = None) -> int:
        """Withdraw the pairs, and keep later runs from proposing them."""
        return self._decide(REJECTED, lambda view: self._find(view, pairs, REJECTED), curator)

    def reopen(self, pairs: Pairs) -> int:
        """Forget the decisions on the pairs."""
        return self._decide(PROPOSED, lambda view: self._find(view, pairs, PROPOSED), None)

    def _find(self, view: "View", pairs: Pairs, status: str) -> Iterator[Mapping]:
        held = _contents(view, view.dataset(self.name)).mappings.values()
        by_ends = {(m.subject, m.object): m for m in held if is_about_sameness(m)}
        prefixes = self._metadata(view)["curie_map"]
        subjects = Identifiers({m.subject: m.subject_label for m in held}, prefixes)
        objects = Identifiers({m.object: m.object_label for m in held}, prefixes)
        for pair in _meant(pairs, status):
            ends = [
                (subjects.find(a) or "", objects.find(b) or "") for a, b in (pair[:2], pair[1::-1])
            ]
            if not (mapping := by_ends.get(ends[0]) or by_ends.get(ends[1])):
                raise NotFoundError(
                    f"{self.name} proposes no equivalence of {pair.subject} and {pair.object}. "
                    f"See `kg mappings list {self.name}`; add a pair with `kg align --seeds`."
                )
            yield mapping

    def _decide(
        self, status: str, choose: Callable[["View"], Iterable[Mapping]], curator: str | None
    ) -> int:
        view = self.graph.view()
        chosen = {mapping.pair: mapping for mapping in choose(view)}
        recorded = (
            _contents(view, view.datasets[DECISIONS]).mappings if DECISIONS in view.datasets else {}
        )
        standing = {mapping.pair: mapping.status for mapping in recorded.values()}
        changing = [
            mapping
            for pair, mapping in chosen.items()
            if mapping.status != status or standing.get(pair, PROPOSED) != status
        ]
        if changing:
            verb = {ACCEPTED: "accept", REJECTED: "reject", PROPOSED: "reopen"}[status]
            signed = "" if status == PROPOSED else curator_name(curator)
            with self.graph.edit(f"{verb} {len(changing):,} of {self.name}") as change:
                _record(change, changing, status, signed, self._metadata(view)["curie_map"])
        return len(changing)


def _meant(pairs: Pairs, status: str) -> list[Mapping]:
    """A file that marks its rows can be given to accept, reject and reopen: each takes its own."""
    meant = given = read_pairs(pairs)
    is_sheet = isinstance(pairs, str | os.PathLike) and any(m.status != PROPOSED for m in given)
    if status == ACCEPTED:
        meant = [m for m in given if m.says_same and m.status != UNDECIDED]
    elif status == REJECTED:
        meant = [m for m in given if m.status == REJECTED] or ([] if is_sheet else given)
    else:
        meant = [m for m in given if m.status == UNDECIDED] or given
    if others := len(given) - len(meant):
        left = f"{others:,} of {counted(len(given), 'pair')}"
        log.warning("Left out %s, whose status or predicate does not say %s.", left, status)
    return meant


def _record(
    change: "Change",
    mappings: Sequence[Mapping],
    status: str,
    curator: str,
    prefixes: dict[str, str],
) -> None:
    """Write the decisions, and bring every set that holds one of the pairs up to date."""
    ontologies = [d for d in visible(change.datasets.values()) if d.kind == "ontology"]
    terms = sorted({term for mapping in mappings for term in mapping.pair})
    declared = change.solve("entity_types", ontologies, entity=terms).rows if ontologies else []
    names = {declaration: name for name, declaration in DECLARATIONS.items()}
    types = {entity: names[kind] for entity, kind in declared}

    def decided(mapping: Mapping) -> Mapping:
        slots = {key: cell for key, cell in mapping.slots.items() if key != "reviewer_label"}
        for side, entity in ("subject_type", mapping.subject), ("object_type", mapping.object):
            slots |= {side: types[entity]} if entity in types else {}
        slots |= {"reviewer_label": curator} if curator else {}
        mapping = mapping._replace(slots=slots).proposed()
        return mapping.accepted() if status == ACCEPTED else mapping._replace(status=status)

    if DECISIONS not in change.datasets:
        change.put(DECISIONS, "mappings", [], Provenance("review mappings"), reviewed=True)
    ledger = change.pick("mappings", DECISIONS)
    earlier = _contents(change, ledger).mappings
    change.relabel(
        DECISIONS,
        inputs=tuple(ontology.as_input() for ontology in ontologies),
        prefixes=Curies(terms, prefixes).used | dict(ledger.prefixes),
        reviewed=True,
    )
    pairs = {mapping.pair for mapping in mappings}
    for dataset in sorted(change.of_kind("mappings"), key=lambda d: d.name != DECISIONS):
        held = _contents(change, dataset).mappings
        old = {node: m for node, m in held.items() if m.pair in pairs and is_about_sameness(m)}
        if dataset.name != DECISIONS:
            new = {node: decided(mapping) for node, mapping in old.items()}
        else:
            kept = mappings if status != PROPOSED else ()
            new = {node_for(*sorted(mapping.pair)): decided(mapping) for mapping in kept}
        if old or new:
            _rewrite(change, dataset, old, new)
    count = len({mapping.pair for mapping in earlier.values()} - pairs)
    count += len(pairs) * (status != PROPOSED)
    change.relabel(DECISIONS, summary=f"{count:,} decisions")
    if status == ACCEPTED and earlier:
        # A new equivalence can also make unsatisfiable what was accepted below it.
        ledger = change.dataset(DECISIONS)
        below = change.solve("equivalences_below", [ledger, *ontologies], term=terms).rows
        accepted = {node for node, m in earlier.items() if m.says_same and m.pair not in pairs}
        if affected := sorted(accepted.intersection(axiom for (axiom,) in below)):
            change.check(ledger, affected)


def _rewrite(
    change: "Change", dataset: Dataset, old: dict[str, Mapping], new: dict[str, Mapping]
) -> None:
    fresh = {triple for node, mapping in new.items() for triple in describe(node, mapping)}
    # Classes are declared by their ontologies. Repeating that would slow every later write.
    fresh.update(triple for triple in declarations(new.values()) if triple[2] != OWL.Class)
    statements = {(m.subject, m.predicate, m.object) for m in old.values()}
    subjects = sorted({*old, *(triple[0] for triple in fresh | statements)})
    # The store respells numbers, so what goes is taken from it rather than described again.
    rows = change.solve("statements_about", [dataset], subject=subjects).rows
    stored = {(subject, predicate, value) for subject, predicate, value in rows}
    gone = {triple for triple in stored if triple[0] in old or triple in statements}
    held, metadata = _contents(change, dataset)
    amended = change.amend(dataset.name, remove=sorted(gone - fresh), add=sorted(fresh - stored))
    # Reading the whole set back would cost more than the decision.
    now = {node: m for node, m in held.items() if node not in old} | from_triples(fresh).mappings
    change.remembered(("mappings", amended.key), lambda: MappingFile(by_confidence(now), metadata))
