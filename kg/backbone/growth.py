"""Which of a source's terms an augmentation brings, given the matches and the limits."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from kg.matching.terminology import Terminology
from kg.reachability import distances, reachable


@dataclass(frozen=True)
class ImportLimits:
    """Terms are IRI terms of the source. A branch's own depth comes before `depth`.

    `relations` lead downwards as is_a does.
    """

    depth: int | None = None
    branches: Mapping[str, int | None] | None = None
    exclude: Sequence[str] = ()
    related: bool = True
    relations: Sequence[str] = ()


class Growth(NamedTuple):
    """`grown` gives each chosen term's starting point, and its levels below that (above: < 0).

    `barred` are the terms that the limits keep out, even where a relation points to them.
    """

    grown: dict[str, tuple[str, int]]
    barred: set[str]


def hierarchy(source: Terminology, relations: Collection[str]) -> Terminology:
    """The source, in which a class's parents include what it has one of the relations to."""
    if not relations:
        return source
    followed = set(map(source.index.__getitem__, relations))
    entities = []
    for entity in source.entities:
        wholes = {
            link.filler for link in entity.links if link.required and link.relation in followed
        }
        entities.append(replace(entity, parents=sorted({*entity.parents, *wholes} - {-1})))
    return Terminology(entities)


def choose(
    source: Terminology,
    tree: Terminology,
    mapped: Collection[str],
    shared: Collection[str],
    placed: Collection[str],
    limits: ImportLimits,
) -> Growth:
    """`mapped` terms have a match of another id, and `shared` ones are in the backbone itself.
    `placed` ones have a broader match.

    `tree` is the source's `hierarchy`. Where growth starts is up to is_a alone, so that following
    another relation takes no start away.
    """
    index, below = source.index, tree.children.__getitem__
    matched = {index[term] for term in (*mapped, *shared)}
    if limits.branches is None:
        # A term that was imported as another's ancestor, such as a root, is no request to grow.
        lineage = {above for place in matched for above in source.ancestors(place)}
        tips = [term for term in shared if index[term] not in lineage]
        starts: Mapping[str, int | None] = dict.fromkeys([*mapped, *tips, *sorted(placed)])
    else:
        starts = limits.branches
    matched |= {index[term] for term in placed}
    excluded = reachable((index[term] for term in limits.exclude), below)
    barred, reached = set(excluded), list[tuple[int, int, str]]()
    for start, own_depth in starts.items():
        depth = limits.depth if own_depth is None else own_depth
        for place, level in distances(index[start], below).items():
            if depth is None or level <= depth:
                reached.append((level, place, start))
            else:
                barred.add(place)
        reached += [(-level, p, start) for p, level in _stem(tree, index[start], matched)]
    grown: dict[str, tuple[str, int]] = {}
    for level, place, start in sorted(reached, key=_nearest_below_first):
        if place not in excluded:
            grown.setdefault(source.entities[place].iri, (start, level))
    return Growth(grown, {source.entities[place].iri for place in barred} - grown.keys())


def _nearest_below_first(way: tuple[int, int, str]) -> tuple[bool, int, int, str]:
    level, place, start = way
    return level < 0, abs(level), place, start


def _stem(source: Terminology, branch: int, matched: set[int]) -> Iterator[tuple[int, int]]:
    """The terms between a branch and the nearest matches above it."""

    def parents(place: int) -> list[int]:
        return [] if place in matched else source.entities[place].parents

    for place, level in distances(branch, parents).items():
        if level and place not in matched and not matched.isdisjoint(source.ancestors(place)):
            yield place, level
