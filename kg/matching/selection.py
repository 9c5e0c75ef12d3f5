"""Choosing among scored pairs: best first, and only what stays coherent."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence

from kg.formats.triples import without_collection
from kg.matching.structural.repair import Incoherence, Merger, Pair
from kg.matching.terminology import Terminology

REVISIONS = 5


def one_to_one(scores: Mapping[Pair, float], fixed: Iterable[Pair] = ()) -> list[Pair]:
    """The stable marriage: where both sides rank by one score, it is the best pairs first."""
    chosen = list(fixed)
    left, right = {pair[0] for pair in chosen}, {pair[1] for pair in chosen}
    for pair in _best_first(scores):
        if pair[0] not in left and pair[1] not in right:
            chosen.append(pair)
            left.add(pair[0])
            right.add(pair[1])
    return chosen


def _best_first(scores: Mapping[Pair, float]) -> list[Pair]:
    return sorted(scores, key=lambda pair: (-scores[pair], pair))


@without_collection()
def coherent(
    source: Terminology,
    target: Terminology,
    scores: Mapping[Pair, float],
    fixed: Sequence[Pair] = (),
    *,
    several: Container[Pair] = (),
) -> tuple[list[Pair], dict[Pair, Incoherence]]:
    """`one_to_one` without conflicts, and the pairs that repair removed. `fixed` always stay.

    A term that has a match gets more only from `several`, and only with terms that have none.
    A pair that shuts out more than it is worth is tried again last.
    """
    order = _best_first(scores)
    doubted: set[Pair] = set()
    merger = Merger(source, target)
    for _ in range(REVISIONS):
        merger.clear()
        for pair in fixed:
            merger.add(pair, force=True)
        chosen, removed = list(fixed), {}
        left, right = {pair[0] for pair in fixed}, {pair[1] for pair in fixed}
        for pair in sorted(order, key=doubted.__contains__):
            if (pair[0] in left) + (pair[1] in right) > (pair in several):
                continue
            if conflict := merger.add(pair):
                removed[pair] = conflict
            else:
                chosen.append(pair)
                left.add(pair[0])
                right.add(pair[1])
        culprits = _culprits(removed, scores, doubted | set(fixed))
        if not culprits:
            break
        doubted |= culprits
    return chosen, removed


def _culprits(
    removed: Mapping[Pair, Incoherence], scores: Mapping[Pair, float], exempt: set[Pair]
) -> set[Pair]:
    culprits: set[Pair] = set()
    open_cases = {pair: conflict for pair, conflict in removed.items() if pair not in exempt}
    while True:
        harm: dict[Pair, float] = defaultdict(float)
        for pair, conflict in open_cases.items():
            for other in conflict.others:
                if other not in exempt:
                    harm[other] += _worth(scores[pair])
        gains = {pair: cost - _worth(scores[pair]) for pair, cost in harm.items()}
        if not gains or gains[worst := _best_first(gains)[0]] <= 0:
            return culprits
        culprits.add(worst)
        open_cases = {pair: case for pair, case in open_cases.items() if worst not in case.others}


def _worth(confidence: float) -> float:
    """Steep, so that a few doubtful pairs do not outweigh a sure one."""
    return confidence**4
