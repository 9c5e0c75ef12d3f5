"""What an augmentation starts from: two ontologies and their matches."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kg.backbone.classifying import classified
from kg.backbone.document import Document
from kg.backbone.import_ledger import ImportLedger
from kg.formats.files import File
from kg.formats.identifiers import Prefixes
from kg.formats.mappings.predicates import CROSS_SPECIES, inverse
from kg.formats.mappings.record import ACCEPTED, REJECTED, UNDECIDED
from kg.formats.mappings.record import Mapping as Match
from kg.formats.report import Report
from kg.formats.triples import iri, value_of
from kg.graph.dataset import Dataset
from kg.graph.ontology.outline import Outline
from kg.graph.review.mapping_ledger import decided_mappings, decisions
from kg.matching.inputs import Located, MatchInput, in_force, open_source
from kg.matching.pair_files import is_about_sameness
from kg.matching.review import MappingSet
from kg.matching.scoring import Mappings, read_mappings
from kg.matching.terminology import Terminology, local_name, read_terminology
from kg.progress import working
from kg.vocab import OBO, OWL, SKOS

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

_UNREVIEWED = "only proposed, and not used unless accepted or --above is given"


@dataclass(eq=False)
class Side:
    """`address` is the IRI that all releases of the ontology share, if it has one."""

    name: str
    document: Document
    outline: Outline
    prefixes: dict[str, str]
    address: str
    version: str
    dataset: Dataset | None

    @cached_property
    def terminology(self) -> Terminology:
        """With the parents that the reasoner finds, unless its publisher has classified it."""
        terminology = read_terminology(self.document.without_notes())
        return classified(terminology, self.document)

    @cached_property
    def origin(self) -> str:
        """What imports are marked with. Without an IRI, the commonest id space stands in."""
        if self.address:
            return iri(self.address)
        spaces = Counter(
            term[1:-1].rpartition("_")[0].lower() + ".owl"
            if term.startswith(f"<{OBO.base}") and "#" not in term
            else term[1:-1].removesuffix(local_name(term)).rstrip("#")
            for term in self.terminology.index
        )
        return iri(spaces.most_common(1)[0][0])

    @cached_property
    def ids(self) -> Prefixes:
        return Prefixes(self.prefixes)

    @cached_property
    def input(self) -> MatchInput:
        """For finding its terms, and for aligning it without reading it again."""
        record = {"name": self.name, "version": self.version}
        return MatchInput(self.terminology, self.outline, self.prefixes, record)


def read_side(graph: "KnowledgeGraph", name: File) -> Side:
    view = graph.view()
    dataset, triples, report = open_source(view, name)

    def read() -> Side:
        outline = Outline()
        with working(f"Reading {name}"):
            document = Document(outline.watch(triples))
        report.tell()
        identity, prefixes = outline.identity(), outline.id_spaces() | report.prefixes
        version = identity["version"] or report.version
        return Side(
            Path(name).name, document, outline, prefixes, identity["ontology"], version, dataset
        )

    return view.remembered(("augmenting", name, dataset.key), read) if dataset else read()


class Placement(NamedTuple):
    """A broader match: a term of the source below one of the backbone, or else above it."""

    theirs: str
    ours: str
    is_below: bool

    @property
    def child_and_parent(self) -> tuple[str, str]:
        return (self.theirs, self.ours) if self.is_below else (self.ours, self.theirs)


class Matches(NamedTuple):
    """By the source's terms: the backbone's term that each is `mapped` to, and the predicate."""

    mapped: dict[str, str]
    predicates: dict[str, str]
    placements: list[Placement]


def find_matches(
    graph: "KnowledgeGraph",
    backbone: Side,
    source: Side,
    ledger: ImportLedger,
    mappings: Mappings | None,
    above: float | None,
    remember: bool,
) -> Matches:
    view = graph.view()
    sets = [dataset.name for dataset in view.of_kind("mappings")] if mappings is None else []
    stored = [m for name in sets for m in MappingSet(graph, name).mappings()]
    were_equivalent = ledger.settings.get("equivalent", ())
    earlier = [
        Match(term, str(statement.value), status=ACCEPTED)._replace(
            predicate=OWL.equivalentClass
            if value_of(str(statement.value)) in were_equivalent
            else statement.predicate
        )
        for term, statements in ledger.imported.items()
        for statement in statements
        if remember and statement.predicate in (SKOS.exactMatch, CROSS_SPECIES)
        if term in ledger.kinds
        if term not in source.terminology.index
    ]
    entities, index = source.terminology.entities, source.terminology.index

    def locate(found: Iterable[Match], report: Report) -> Iterable[Located]:
        """Each match is turned so that its predicate reads from the backbone's term."""
        for match in found:
            if match.is_suggestion and match.status != REJECTED:
                continue
            for one, other in match[:2], match[1::-1]:
                ours = backbone.input.find(one)
                theirs = ours and source.input.find(other)
                if ours and theirs and ledger.kinds.get(ours) == entities[index[theirs]].kind:
                    said = match.predicate if one == match.subject else inverse(match.predicate)
                    yield (theirs, ours), match._replace(predicate=said)
                    break
            else:
                shown = " ".join(map(backbone.ids.contract, match[:2]))
                report.warn("skipped, not two live terms of one kind, one on each side", shown)

    def is_sure(match: Match) -> bool:
        is_listed = match.confidence is None and match.status != UNDECIDED
        is_confident = above is not None and (match.confidence or 0) >= above
        return match.status == ACCEPTED or is_confident or (is_listed and mappings is not None)

    if isinstance(mappings, str) and mappings in view.datasets:
        mappings = MappingSet(graph, mappings)
    given = () if mappings is None else read_mappings(mappings)[0]
    report = Report("Mappings")
    located = [
        *locate(filter(is_about_sameness, [*decisions(view), *stored]), Report()),
        *locate(filter(is_about_sameness, [*given, *earlier]), report),
    ]
    located = in_force(located, backbone.input, source.input)
    rejected = {pair for pair, match in located if match.status == REJECTED}
    matches: dict[str, str] = {}
    waiting: dict[str, str] = {}
    predicates: dict[str, str] = {}
    for (theirs, ours), match in located:
        if (theirs, ours) in rejected:
            continue
        if not is_sure(match):
            waiting[theirs] = ours
        elif matches.setdefault(theirs, ours) != ours:
            report.warn("skipped, a second match for one term of the source", local_name(theirs))
        else:
            predicates.setdefault(theirs, match.predicate)
    for theirs, ours in waiting.items():
        if above is None and theirs not in matches:
            name = backbone.document.label(ours) or local_name(ours)
            report.warn(_UNREVIEWED, name)

    def placements(found: Iterable[Match], report: Report) -> Iterable[tuple[Placement, Match]]:
        for pair, match in locate((m for m in found if m.child_and_parent), report):
            yield Placement(*pair, match.predicate == SKOS.narrowMatch), match

    broader = [
        *placements([*decided_mappings(view), *stored], Report()),
        *placements(given, report),
    ]
    refused = {placement for placement, match in broader if match.status == REJECTED}
    # What was only proposed is not used for a term that has found its equivalent since.
    matched = {*matches, *matches.values()}
    placed = {
        placement
        for placement, match in broader
        if is_sure(match)
        if match.status == ACCEPTED or placement.child_and_parent[0] not in matched
    }
    for placement in sorted({placement for placement, _ in broader} - placed - refused):
        if above is None and placement.child_and_parent[0] not in matched:
            report.warn(
                _UNREVIEWED, backbone.document.label(placement.ours) or local_name(placement.ours)
            )
    recorded = ledger.settings.get("placed", ()) if remember else ()
    again = [Match(iri(child), iri(parent), SKOS.broadMatch) for child, parent in recorded]
    placed |= {p for p, _ in placements(again, report) if (p.theirs, p.ours) not in rejected}
    report.tell()
    return Matches(matches, predicates, sorted(placed - refused))
