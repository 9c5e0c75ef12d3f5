"""What suggestions add to an alignment's recall, and how often a broader match is the parent."""

import random
from collections.abc import Collection, Iterator
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import kg
from benchmarks.harness import Figure
from benchmarks.matching import _pairs
from benchmarks.matching_tasks import ANATOMY, DISEASES, ENVIRONMENT, MOUSE, Task, align_file
from kg.matching.inputs import MatchInput, read_input
from kg.matching.terminology import Terminology
from kg.reachability import nearest

HIDDEN = 300
TASKS = {"Anatomy": ANATOMY, "NCIT-DOID": DISEASES, "ENVO-SWEET": ENVIRONMENT, "ZFA-MA": MOUSE}
Pairs = set[tuple[str, str]]
METHOD = (
    "For a broader match, a fifth of a reference's terms (300 at most) lose their twin in the "
    "target, whose parents are then the right answers. The weights were chosen with ZFA-XAO and "
    "Anatomy in view; ENVO-SWEET and ZFA-MA had no part in it. The matcher has its shipped "
    "weights, so only those two are pairs that it has not seen.\n"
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


def recall(
    graph: kg.KnowledgeGraph, sides: list[MatchInput], true: Pairs, xrefs: bool, modes: list[bool]
) -> str:
    """A term's candidates do not depend on another's, so only the reference's terms are asked."""
    made = kg.align(graph, *sides, xrefs=xrefs)
    found = {m[:2] for m in made.mappings}
    shares = [len(found & true) / len(true)]
    for embeddings in modes:
        reached = set(found)
        for way in 1, -1:
            (ours, theirs), end = sides[::way], way < 0
            left = {pair[end] for pair in true} - {pair[end] for pair in found}
            terms = sorted(left & ours.terminology.index.keys())
            more = kg.suggest_mappings(
                graph, ours, theirs, mappings=made, terms=terms, embeddings=embeddings
            )
            reached |= {m[:2][::way] for m in more.mappings}
            shares.append(len(reached & true) / len(true))
    return " / ".join(f"{share:.3f}" for share in shares)


def placement(
    graph: kg.KnowledgeGraph, sides: list[MatchInput], true: Pairs, xrefs: bool, modes: list[bool]
) -> str:
    source, target = (side.terminology for side in sides)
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
    theirs = replace(sides[1], terminology=hidden(target, gone))
    flat = replace(sides[0], terminology=hidden(source, (), set(map(source.index.get, drawn))))
    made = [
        m for m in kg.align(graph, flat, theirs, xrefs=xrefs).mappings if m.subject not in drawn
    ]
    told = []
    for ours, embeddings in [*((sides[0], mode) for mode in modes), (flat, False)]:
        options = {"mappings": made, "terms": list(drawn), "embeddings": embeddings}
        found = kg.suggest_mappings(graph, ours, theirs, broader=True, top=5, **options).mappings
        hits = [m for m in found if m.object in right[m.subject]]
        first, five = sum(not m.is_suggestion for m in hits), len({m.subject for m in hits})
        told.append(f"{first / len(drawn):.2f} and {five / len(drawn):.2f}")
    return f"{' / '.join(told)} ({len(drawn)} terms)"


def task_figures(graph: kg.KnowledgeGraph, name: str, task: Task) -> Iterator[Figure]:
    modes = [False, True] if find_spec("onnxruntime") else [False]
    sides = [read_input(graph.view(), align_file(file)) for file in (task.source, task.target)]
    true = {(f"<{a}>", f"<{b}>") for a, b in _pairs(align_file(task.reference))}
    given = graph, sides, true, not task.anchored, modes
    target = {"Anatomy": "at least 0.96", "NCIT-DOID": "at least 0.95"}.get(name, "")
    method = "Alone / five for the source's terms / and the target's / the last two with embeddings"
    yield Figure(f"Recall with suggestions, {name}", recall(*given), target, method)
    if task == DISEASES:  # Its files have no hierarchy.
        return
    method = "First, and among five: plain / with embeddings / plain, without the term's own links"
    yield Figure(f"True parent as broader match, {name}", placement(*given), "", method)


def figures(scratch: Path) -> Iterator[Figure]:
    graph = kg.KnowledgeGraph()
    for name, task in TASKS.items():
        yield from task_figures(graph, name, task)
