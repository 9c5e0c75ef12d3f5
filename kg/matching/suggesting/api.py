"""`suggest_mappings`: candidates for the terms that have no match."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kg.errors import InputError, NotFoundError
from kg.formats.files import File
from kg.formats.mappings.predicates import inverse
from kg.formats.mappings.record import ACCEPTED, REJECTED, SIMILARITY, SUGGESTION, Mapping
from kg.formats.triples import without_collection
from kg.graph.proposal import Provenance
from kg.graph.review.mapping_ledger import decided_mappings, decisions
from kg.matching.aligning import completed, set_metadata
from kg.matching.alignment import Alignment
from kg.matching.inputs import MatchInput, find_ends, locate_decisions, read_input
from kg.matching.matcher import Scorer, select
from kg.matching.review import MappingSet
from kg.matching.scoring import Mappings, read_mappings
from kg.matching.structural.repair import Pair
from kg.matching.suggesting.encoder import DEFAULT_MODEL, Encoder
from kg.matching.suggesting.ranking import Candidate, Ranker
from kg.matching.terminology import CLASS
from kg.progress import counted, log, working
from kg.vocab import SEMAPV, SKOS

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

MOST = 100


@without_collection()
def suggest_mappings(
    graph: "KnowledgeGraph",
    source: File,
    target: File,
    *,
    mappings: Mappings | None = None,
    broader: bool = False,
    top: int | None = None,
    terms: str | Sequence[str] = (),
    embeddings: File | bool = False,
) -> Alignment:
    """List candidates in the target for each class of the source that has no match.

    A pair that was decided in `graph` is not suggested. Nothing is written until the result is
    saved, and it is then reviewed as any set of mappings is.

    Args:
        graph: The graph that holds the datasets and the earlier decisions.
        source: A dataset's name or a file, as for `align`.
        target: The side in which to look, given in the same way.
        mappings: The matches so far: an alignment, a set or its name, or pairs in a file or a
            list. By default `align` finds them. Those accepted in `graph` always count.
        broader: Whether to look for the term to place each class under, not for its equivalent.
        top: How many candidates a class gets: by default 5, or 1 with `broader`.
        terms: Ids or labels of the only classes to look at, matched or not.
        embeddings: True also compares names and definitions by the sentence encoder
            all-MiniLM-L6-v2, which is downloaded once. Or another ONNX model's name on the Hugging
            Face hub, or its folder. It needs the extra `embeddings`.

    Returns:
        Each class's candidates, the best first. Only a best broader match has a `confidence`.

    Raises:
        InputError: If `top` is not from 1 to 100, or the extra is not installed.
        NotFoundError: If a side, one of `terms` or the model is not found.

    Examples:
        >>> _ = open("lab.sql", "w").write("CREATE TABLE dna_repair_in_algae (id INTEGER)")
        >>> found = kg.suggest_mappings(graph, "lab.sql", "go", mappings=[], broader=True)
        >>> found.table[["predicate_id", "object_label"]]
              predicate_id object_label
        0  skos:broadMatch   DNA repair
    """
    top = (1 if broader else 5) if top is None else top
    if not 1 <= top <= MOST:
        raise InputError(f"A term gets from 1 to {MOST} candidates, not {top}.")
    view, model = graph.view(), DEFAULT_MODEL if embeddings is True else embeddings
    encoder = Encoder(model, view.cache) if model else None
    ours, theirs = read_input(view, source), read_input(view, target)
    named = [_class_named(ours, name) for name in ([terms] if isinstance(terms, str) else terms)]
    matches, chances = _matches(graph, ours, theirs, mappings, with_chances=not broader)
    settled, barred = {one for one, _ in matches}, defaultdict(set)
    for (one, other), mapping in _located(decided_mappings(view), ours, theirs):
        if mapping.status == ACCEPTED or broader == bool(mapping.child_and_parent):
            barred[one].add(other)
        if broader and mapping.status == ACCEPTED and mapping.predicate == SKOS.broadMatch:
            settled.add(one)
    for one, other in matches:
        barred[one].add(other)
        if one in named:
            pair = ours.terminology.entities[one], theirs.terminology.entities[other]
            names = (entity.label or entity.iri for entity in pair)
            log.info("%s already matches %s, so only other candidates are listed.", *names)
    entities = ours.terminology.entities
    left = sorted(set(named)) or [
        place for place, e in enumerate(entities) if e.kind == CLASS and place not in settled
    ]
    ranker = Ranker(ours.terminology, theirs.terminology, matches, chances, encoder)
    found = []
    for term, candidates in ranker.rank(left, top, broader=broader, barred=barred).items():
        for rank, candidate in enumerate(candidates, 1):
            mapping = _suggested(candidate, rank, broader)
            full = completed(ours.terminology, theirs.terminology, (term, candidate.term), mapping)
            found.append(full._replace(confidence=mapping.confidence))
    log.info(
        "%s for the %s of %s that %s.",
        counted(len(found), "broader candidate" if broader else "suggestion"),
        counted(len(left), "term"),
        ours.record["name"],
        "you named" if named else "had no match",
    )
    settings = {"sources": [ours.record, theirs.record], "top": top, "embeddings": str(model)}
    used = [side.dataset for side in (ours, theirs) if side.dataset]
    run = Provenance("suggest broader terms" if broader else "suggest equivalents", used, settings)
    metadata = set_metadata([ours, theirs], found, theirs.prefixes | ours.prefixes, run)
    return Alignment(found, metadata, run)


def _class_named(side: MatchInput, name: str) -> int:
    place = side.terminology.index.get(side.find(name) or "")
    if place is None or side.terminology.entities[place].kind != CLASS:
        raise NotFoundError(f"{side.record['name']} has no live class {name}. Give its id.")
    return place


def _located(
    mappings: Sequence[Mapping], ours: MatchInput, theirs: MatchInput
) -> Iterator[tuple[Pair, Mapping]]:
    """Each mapping between the two sides, with its predicate as read from the source."""
    for mapping in mappings:
        if ends := find_ends(mapping, ours, theirs):
            if ours.find(mapping.subject) != ends[0]:
                mapping = mapping._replace(predicate=inverse(mapping.predicate))
            yield (ours.terminology.index[ends[0]], theirs.terminology.index[ends[1]]), mapping


def _matches(
    graph: "KnowledgeGraph",
    ours: MatchInput,
    theirs: MatchInput,
    mappings: Mappings | None,
    *,
    with_chances: bool,
) -> tuple[list[Pair], dict[Pair, float]]:
    """The pairs that count as matched, and the chances that `align` gives to its candidates."""
    found = set() if mappings is None else _given(graph, ours, theirs, mappings)
    source, target = ours.terminology, theirs.terminology
    decided = locate_decisions(decisions(graph.view()), ours, theirs)
    rejected = {pair for pair, mapping in decided.items() if mapping.status == REJECTED}
    known = [pair for pair in decided if pair not in rejected] + source.shared_with(target)
    chances = {}
    if mappings is None or with_chances:
        with working("Matching"):
            scorer = Scorer.of(source, target, known=known, excluded=rejected)
            chances = scorer.candidate_chances()
            found = set(select(scorer).matches) if mappings is None else found
    return sorted(found.union(known) - rejected), chances


def _given(
    graph: "KnowledgeGraph", ours: MatchInput, theirs: MatchInput, mappings: Mappings
) -> set[Pair]:
    if isinstance(mappings, str) and mappings in graph.view().datasets:
        mappings = MappingSet(graph, mappings)
    given = [m for m in read_mappings(mappings)[0] if m.says_same and not m.is_suggestion]
    located = dict(_located(given, ours, theirs))
    if given and not located:
        raise InputError(
            f"None of the mappings joins {ours.record['name']} and {theirs.record['name']}."
        )
    return {pair for pair, mapping in located.items() if mapping.status != REJECTED}


def _suggested(candidate: Candidate, rank: int, broader: bool) -> Mapping:
    """The best broader match is a proposal. Any other is one of several, to choose among."""
    clues = dict(candidate.clues)
    is_taken = not clues.pop("unmatched", True)
    reasons = [f"{name} {value:.2f}" for name, value in clues.items() if value >= 0.005]
    reason = ", ".join(reasons + ["has another match"] * is_taken)
    is_proposal = broader and rank == 1
    return Mapping(
        "",
        "",
        SKOS.broadMatch if broader else SKOS.closeMatch,
        SEMAPV.CompositeMatching,
        confidence=round(min(candidate.score, 0.9999), 4) if is_proposal else None,
        comment=f"best broader match: {reason}" if is_proposal else f"{SUGGESTION}{rank}: {reason}",
        slots={SIMILARITY: f"{min(candidate.score, 1):.4f}"},
    )
