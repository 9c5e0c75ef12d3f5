"""`augment`: a backbone takes over what lies below its matches in a source (Huang et al. 2014).

The paper appends once. Here an import is recorded, so that it can be run again and updated.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from kg.backbone.document import Statement
from kg.backbone.grafting import Graft
from kg.backbone.growth import choose, hierarchy
from kg.backbone.import_ledger import ImportLedger, kind_in
from kg.backbone.inputs import Side, find_matches, read_side
from kg.backbone.limits import RequestedLimits, Terms, find_limits, recorded
from kg.backbone.lineage import parent_in
from kg.backbone.reimporting import Reimport, vocabulary
from kg.backbone.result import CHANGES, COLUMNS, SKIPPED, Augmentation
from kg.errors import InputError
from kg.formats.annotations.evidence import Choice
from kg.formats.files import File
from kg.formats.identifiers import Prefixes
from kg.formats.mappings.predicates import EQUIVALENCES
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, value_of, without_collection
from kg.graph.proposal import Provenance
from kg.graph.review.reviewed_set import check_confidence
from kg.matching.scoring import Mappings
from kg.progress import counted, log, working
from kg.reasoning.reasoner import Reasoner
from kg.vocab import OL, OWL, RDF

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph


@without_collection()
def augment(
    graph: "KnowledgeGraph",
    backbone: File,
    source: File,
    *,
    mappings: Mappings | None = None,
    above: float | None = None,
    depth: int | None = None,
    branches: Terms | Mapping[str, int | None] | None = None,
    exclude: Terms | None = None,
    related: bool | None = None,
    relations: Choice = None,
    reset: bool = False,
) -> Augmentation:
    """Propose that a backbone take over the terms below its matches in a source.

    The terms come with their properties, relations and instances. Matches are the ids that both
    ontologies have, and the mappings accepted in `graph` or in `mappings`. The limits and matches
    of an earlier import from this source hold until they are given anew. A broad or narrow
    match places the one term below the other.

    Args:
        graph: The graph that holds the datasets and the reviewed mappings.
        backbone: The ontology to grow, as a dataset's name or a file.
        source: The ontology or schema to import from, given in the same way.
        mappings: Further matches: an alignment, a mapping set, or pairs in a file or a list.
        above: Also use the proposed mappings that have at least this confidence.
        depth: The levels to take below each match or branch. By default all are taken.
        branches: The only terms to grow from: ids, labels or the `Path` of a list of ids.
            A dictionary gives each a depth of its own.
        exclude: Terms to leave out with all below them: ids, labels or the `Path` of a list.
        related: False drops a relation to a term outside the branches, rather than bring it.
        relations: Relations that lead down as is_a does, such as part_of.
        reset: Whether to forget the limits and matches of the earlier import.

    Returns:
        The grown ontology and a table of its changes. Its `apply` saves it.

    Raises:
        InputError: If no term is matched, or a branch lies below no match.
        NotFoundError: If the source lacks a term or relation that was named.

    Examples:
        >>> growth = kg.augment(graph, "microrna.ttl", "go", branches="cell death", depth=1)
        >>> growth.table[["change", "term", "label", "parent"]].head(1)
          change        term                  label      parent
        0    add  GO:0012501  programmed cell death  GO:0008219
    """
    check_confidence(above or 0)
    ours, theirs = read_side(graph, backbone), read_side(graph, source)
    requested = RequestedLimits(depth, branches, exclude, related, relations)
    return augment_side(graph, ours, theirs, mappings, above, requested, reset=reset)


def augment_side(
    graph: "KnowledgeGraph",
    ours: Side,
    theirs: Side,
    mappings: Mappings | None,
    above: float | None,
    requested: RequestedLimits,
    *,
    reset: bool,
    in_review: bool = False,
) -> Augmentation:
    """`augment`, for ontologies that have been read. `in_review`, matches may yet be missing."""
    if not len(theirs.terminology):
        raise InputError(f"{theirs.name} declares no class or property to import.")
    if ours.address and ours.address == theirs.address:
        raise InputError(f"{ours.name} and {theirs.name} are the same ontology, {ours.address}.")
    ledger, index = ImportLedger(ours.document, theirs.origin), theirs.terminology.index
    shared = [term for term, said in ledger.own.items() if term in index and kind_in(said)]
    found = find_matches(graph, ours, theirs, ledger, mappings, above, not reset)
    mapped, placements = found.mapped, found.placements
    equivalent = {term for term, said in found.predicates.items() if said in EQUIVALENCES}
    placed = {placement.theirs for placement in placements if placement.is_below}
    matches = mapped | {term: term for term in shared}
    if not (matches or placements or ledger.entries or in_review or requested.branches):
        raise InputError(
            f"No term of {ours.name} is matched in {theirs.name}. Run `kg align --save NAME` and "
            "accept some mappings, or give --mappings, with --above for proposed ones."
        )
    prefixes = theirs.prefixes | ours.prefixes
    contract = Prefixes(prefixes).contract

    def label(term: str) -> str:
        known = theirs.terminology.entities[index[term]].label if term in index else ""
        return ours.document.label(term) or known or theirs.document.label(term)

    def show(term: str) -> str:
        return f"{contract(term)} ({label(term)})" if label(term) else contract(term)

    def find(name: str) -> str | None:
        if term := theirs.input.find(name):
            return term
        own = ours.input.find(name)
        return min((term for term in mapped if mapped[term] == own), default=None)

    limits = find_limits({} if reset else ledger.settings, theirs, find, requested)
    tree = hierarchy(theirs.terminology, limits.relations)
    for branch in limits.branches or ():
        line = [branch, *(tree.entities[place].iri for place in tree.ancestors(index[branch]))]
        if (matches.keys() | placed).isdisjoint(line) and branch not in ledger.kinds:
            problem = f"The branch {show(branch)} is neither matched nor below a matched term."
            if requested.branches is not None and not in_review:
                raise InputError(f"{problem} Accept a mapping for it or for one of its ancestors.")
            log.warning("%s It is left out.", problem)
            kept = {term: own for term, own in (limits.branches or {}).items() if term != branch}
            limits = replace(limits, branches=kept)

    with working(f"Importing from {theirs.name}"):
        growth = choose(theirs.terminology, tree, mapped.keys() - shared, shared, placed, limits)
        graft = Graft(
            ledger,
            theirs.document,
            theirs.terminology,
            matches,
            found.predicates,
            placements,
            growth,
            limits.related,
            show,
        )
        successors = (
            theirs.input.successors if ledger.imported.keys() - graft.reasons.keys() else {}
        )
        successors = {old: matches.get(new, new) for old, new in successors.items()} | mapped
        again = Reimport(ours.document, ledger, graft, successors, show)
        settings = {"version": theirs.version, **recorded(limits, contract)}
        if equivalent:
            settings["equivalent"] = sorted(map(value_of, equivalent))
        if placements:
            settings["placed"] = [list(map(value_of, p.child_and_parent)) for p in placements]
        triples, changed = _grown(ours, theirs, ledger, graft, again, settings)
        if graft.classify(Reasoner(triples)):
            triples, changed = _grown(ours, theirs, ledger, graft, again, settings)

    for term, said in ledger.own.items():
        if term not in index and kind_in(said) and theirs.document.is_obsolete(term):
            graft.skipped.append((term, "obsolete in the source, but the backbone's own"))

    def fate(term: str) -> str:
        if term in matches:
            return f"matches {show(matches[term])} now"
        if term in index:
            return "outside the imported branches"
        if term in theirs.input.successors:
            return f"replaced by {show(theirs.input.successors[term])}"
        if theirs.document.is_obsolete(term):
            return "obsolete in the source"
        return "its class is not imported" if term in theirs.document.said else "not in the source"

    order = list(CHANGES)
    rows = [
        (change, kind, contract(term), label(term), "|".join(map(contract, parents)), why)
        for change, kind, term, parents, why in _changes(ledger, graft, again, fate)
    ]
    skipped = sorted({(contract(term), label(term), why) for term, why in graft.skipped})
    used = [side.dataset for side in (ours, theirs) if side.dataset]
    result = Augmentation(
        triples,
        Rows(COLUMNS, sorted(rows, key=lambda row: order.index(row[0]))),
        Rows(SKIPPED, skipped),
        changed,
        prefixes,
        Provenance("augment", used, {"source": theirs.origin[1:-1], **settings}),
        ours.dataset,
        ledger.settings,
    )
    release = f"{theirs.name} {theirs.version}".strip()
    broader = f", and {counted(len(placements), 'broader match', 'broader matches')}" * bool(
        placements
    )
    notes = f"{len(matches):,} matched in {release}{broader}. {result.summary}"
    log.info("%s", notes + (f" Skipped: {len(skipped):,} (--skipped)." if skipped else ""))
    return result


def _grown(
    ours: Side,
    theirs: Side,
    ledger: ImportLedger,
    graft: Graft,
    again: Reimport,
    settings: dict[str, Any],
) -> tuple[list[Triple], bool]:
    """The backbone with only the differences applied, and whether there are any."""
    headers = [s for s, kind in ours.document.pairs(RDF.type) if kind == OWL.Ontology]
    header = f"<{ours.address}>" if ours.address else min(headers, default=OL.backbone)
    entries = ledger.new_entries(graft.statements, header, settings)
    new = {(s.subject, s.digest): s for s in chain(entries, *graft.statements.values())}
    old = {(s.subject, s.digest): s for s in chain(ledger.entries, *ledger.imported.values())}
    removed = again.removed | {
        s for key, s in old.items() if key not in new and s not in ledger.rest.get(s.subject, ())
    }
    added = again.added + [
        s
        for key, s in new.items()
        if key not in old
        and all(s.digest != held.digest for held in ledger.rest.get(s.subject, ()))
    ]
    if header not in headers:
        added.append(Statement(header, RDF.type, OWL.Ontology))
    triples = chain(
        ours.document.without(removed),
        chain.from_iterable(statement.triples() for statement in added),
        vocabulary(added, ours.document, theirs.document),
    )
    return list(dict.fromkeys(triples)), bool(added or removed)


def _changes(
    ledger: ImportLedger, graft: Graft, again: Reimport, fate: Callable[[str], str]
) -> Iterator[tuple[str, str, str, list[str], str]]:
    """The change, kind, term, parents and reason."""
    for term in dict.fromkeys([*reversed(graft.reasons), *ledger.imported, *again.moved]):
        old, rest = ledger.imported.get(term, []), ledger.rest.get(term, [])
        new = graft.statements.get(term, [])
        before, after = ({s.digest: s for s in (*rest, *said)} for said in (old, new))
        kind = kind_in([*new, *old, *rest])
        parents = sorted(graft.lineage.parents[term] - again.gone)
        if term in again.gone:
            parents = sorted(filter(None, map(parent_in, old)))
            yield "remove", kind, term, parents, fate(term)
        elif term in again.moved:
            yield "move", kind, term, parents, again.moved[term]
        elif new and not kind_in(before.values()):
            yield "add", kind, term, parents, graft.reasons[term]
        elif before.keys() != after.keys():
            gained, lost = len(after.keys() - before.keys()), len(before.keys() - after.keys())
            why = graft.reasons.get(term, "no longer matched")
            yield "update", kind, term, parents, f"{why}; statements: {gained} more, {lost} fewer"
