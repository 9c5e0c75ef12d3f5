"""What suggestions add to an alignment's recall, and how often a broader match is the parent."""

import random
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import kg
from benchmarks.harness import Comparison, Figure, Row
from benchmarks.matcher_fitting import held_out
from benchmarks.matching_tasks import (
    ANATOMY,
    DISEASES,
    FROG,
    Task,
    align_file,
    equivalences,
    matcher_input,
)
from kg.matching.inputs import MatchInput
from kg.matching.suggesting.encoder import DEFAULT_MODEL, Encoder
from kg.matching.suggesting.names import NameSpace
from kg.matching.terminology import Terminology
from kg.reachability import nearest

HIDDEN, TOP = 300, 5
Pairs = set[tuple[str, str]]
METHOD = (
    "The matcher was fitted without the task. The weights of the suggestions' own clues were "
    "chosen with Anatomy, ZFA-XAO and Conference in view. It needs the extra `embeddings`."
)


def hidden(side: Terminology, gone: Collection[int], orphans: Collection[int] = ()) -> Terminology:
    """`gone` lose their names and links, and their children move up. `orphans` lose their links."""

    def parents(place: int) -> list[int]:
        return side.entities[place].parents

    entities = []
    for place, entity in enumerate(side.entities):
        if place in gone:
            entity = type(entity)(entity.iri, entity.kind)
        elif place in orphans:
            entity = replace(entity, parents=[], links=[])
        else:
            above = sorted(nearest(place, parents, lambda other: other not in gone))
            links = [link for link in entity.links if link.filler not in gone]
            entity = replace(entity, parents=above, links=links)
        entities.append(entity)
    return Terminology(entities, side.iri)


def _given(task: Task) -> tuple[MatchInput, MatchInput, Pairs]:
    true = {(f"<{a}>", f"<{b}>") for a, b in equivalences(align_file(task.reference))}
    return matcher_input(task.source), matcher_input(task.target), true


def _nearest_by_encoder(source: Terminology, target: Terminology, terms: list[str]) -> Pairs:
    names = NameSpace(source, target, Encoder(DEFAULT_MODEL, kg.KnowledgeGraph().view().cache))
    likeness = names.meaning([source.index[term] for term in terms])
    assert likeness is not None
    best = zip(terms, np.argsort(-likeness)[:, :TOP], strict=True)
    return {(term, target.entities[place].iri) for term, places in best for place in places}


def _recall(name: str, task: Task, target: str) -> Comparison:
    """A term's candidates do not depend on another's, so only the reference's terms are asked."""
    graph, (ours, theirs, true) = kg.KnowledgeGraph(), _given(task)
    made = kg.align(graph, ours, theirs)
    found = {m[:2] for m in made.mappings}
    left = sorted({a for a, _ in true} - {a for a, _ in found} & ours.terminology.index.keys())

    def share(more: Pairs) -> str:
        return f"{len((found | more) & true) / len(true):.3f}"

    plain, encoded = (
        share({m[:2] for m in suggested.mappings})
        for suggested in (
            kg.suggest_mappings(graph, ours, theirs, mappings=made, terms=left, embeddings=mode)
            for mode in (False, True)
        )
    )
    peer = share(_nearest_by_encoder(ours.terminology, theirs.terminology, left))
    return Comparison(
        f"Recall with five suggestions, {name}",
        f"{plain}, or {encoded} with embeddings",
        f"The five nearest names by all-MiniLM-L6-v2: {peer}",
        f"For each source term without a match. The alignment alone has {share(set())}",
        target,
    )


def _placement(name: str, task: Task) -> Iterator[Row]:
    graph, (ours, whole, true) = kg.KnowledgeGraph(), _given(task)
    source, target = ours.terminology, whole.terminology
    known = sorted((a, b) for a, b in true if a in source.index and b in target.index)
    known = [(a, b) for a, b in known if target.entities[target.index[b]].parents]
    drawn = dict(random.Random(0).sample(known, min(HIDDEN, len(known) // 5)))
    gone = {target.index[b] for a, b in known if a in drawn}
    right = {}
    for term, twin in drawn.items():
        above = nearest(
            target.index[twin], lambda p: target.entities[p].parents, lambda p: p not in gone
        )
        right[term] = {target.entities[place].iri for place in above}
    theirs = replace(whole, terminology=hidden(target, gone))
    flat = replace(ours, terminology=hidden(source, (), {source.index[term] for term in drawn}))
    aligned = kg.align(graph, flat, theirs, xrefs=not task.anchored).mappings
    made = [m for m in aligned if m.subject not in drawn]

    def shares(first: int, among: int) -> str:
        return f"{first / len(drawn):.2f} first, {among / len(drawn):.2f} among five"

    def placed(side: MatchInput, *, embeddings: bool = False) -> str:
        options = {"mappings": made, "terms": list(drawn), "embeddings": embeddings}
        found = kg.suggest_mappings(graph, side, theirs, broader=True, top=TOP, **options).mappings
        hits = [m for m in found if m.object in right[m.subject]]
        return shares(sum(not m.is_suggestion for m in hits), len({m.subject for m in hits}))

    near = _nearest_by_encoder(source, theirs.terminology, list(drawn))
    among = len({term for term, other in near if other in right[term]})
    title = f"A hidden parent as the broader match, {name}"
    method = f"{len(drawn)} terms lose their equivalent, whose parents are then the right answers"
    peer = f"The five nearest names by all-MiniLM-L6-v2: {among / len(drawn):.2f}"
    yield Comparison(title, placed(ours), peer, method)
    yield Figure(title, placed(ours, embeddings=True), "", "With embeddings")
    yield Figure(title, placed(flat), "", "The terms have lost their own links too")


def figures(scratch: Path) -> Iterator[Row]:
    with held_out("Anatomy"):
        yield _recall("Anatomy", ANATOMY, "at least 0.96")
        yield from _placement("Anatomy", ANATOMY)
    with held_out("NCIT-DOID"):
        yield _recall("NCIT-DOID", DISEASES, "at least 0.95")
    with held_out("ZFA-XAO"):
        yield from _placement("ZFA-XAO", FROG)
