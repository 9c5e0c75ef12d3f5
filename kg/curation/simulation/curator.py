"""A simulated curator, who reads what a ranker offers and answers from a key.

A key is an array of labels. A term that it leaves out takes a place in its batch, costs
nothing and teaches nothing, and the ranker is never told which terms those are.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.curation.ledger.inheritance import NO, UNREAD, YES, Labels, is_open, reach, settle
from kg.curation.ranking.ranker import Ranker
from kg.graph.ontology.hierarchy import Hierarchy

# The shares of a key's yeses and noes that are known at the paper's random starts.
STARTS = {2: (0.02, 0.05), 3: (0.05, 0.10), 4: (0.2, 0.2), 5: (0.5, 0.5), 6: (0.8, 0.8)}
SUBTREE_SIZE = 100


@dataclass
class Run:
    """`hits[i]` and `misses[i]` are the yeses gained and the noes read in `i + 1` readings.

    `batch_ends` are the readings made by the end of each batch. `scores[n]` are those of the
    ranker after `n` batches, and `met` marks the terms that have been settled or offered.
    """

    hidden: int
    answers: Labels
    labels: Labels
    met: NDArray[np.bool_]
    hits: list[int] = field(default_factory=list)
    misses: list[int] = field(default_factory=list)
    batch_ends: list[int] = field(default_factory=list)
    scores: dict[int, NDArray[Any]] = field(default_factory=dict)

    @property
    def found(self) -> int:
        return self.hits[-1] if self.hits else 0

    def effort(self, recall: float) -> int | None:
        """The readings that reached this recall; None if it was never reached."""
        goal = recall * self.hidden - 1e-9
        if self.found < goal:
            return None
        return int(np.searchsorted(self.hits, goal)) + 1 if goal > 0 else 0

    def read(self, hierarchy: Hierarchy, term: int, answer: int) -> None:
        self.met[term] = True
        if answer not in (YES, NO) or self.labels[term] != UNREAD:
            return
        settled = reach(hierarchy, term, answer)
        gained = np.count_nonzero(self.labels[settled] != YES) if answer == YES else 0
        self.answers[term] = self.labels[settled] = answer
        self.met[settled] = True
        self.misses.append((self.misses[-1] if self.misses else 0) + (answer == NO))
        self.hits.append(self.found + int(gained))


def simulate(
    hierarchy: Hierarchy,
    ranker: Ranker,
    key: Labels,
    start: Labels,
    batches: Iterable[int],
    *,
    iterative: bool = True,
    keep_negative: bool = True,
    until: float = 1.0,
    scores_after: Iterable[int] = (),
) -> Run:
    """Read batches from the answers in `start`, until they run out or recall reaches `until`."""
    labels = settle(hierarchy, start)
    hidden = int(np.count_nonzero((key == YES) & (labels != YES)))
    run, wanted = Run(hidden, start.copy(), labels, ~is_open(labels)), set(scores_after)
    ranking = ranker.rank(run.answers, run.labels)
    if 0 in wanted:
        run.scores[0] = ranking.scores
    for number, size in enumerate(batches, 1):
        if run.effort(until) is not None or run.met.all():
            break
        before = len(run.hits)
        for pick in ranking.first(size, ~run.met):
            if keep_negative or pick.score >= 0:
                run.read(hierarchy, pick.term, key[pick.term])
        run.batch_ends.append(len(run.hits))
        if iterative and len(run.hits) > before:
            ranking = ranker.rank(run.answers, run.labels)
        if number in wanted:
            run.scores[number] = ranking.scores
    return run


def random_start(key: Labels, yes: int, no: int, seed: int) -> Labels:
    """The answers for so many yeses and noes, drawn from the key."""
    random, answers = np.random.default_rng(seed), np.zeros_like(key)
    for answer, count in (YES, yes), (NO, no):
        terms = np.flatnonzero(key == answer)
        answers[random.choice(terms, min(count, len(terms)), replace=False)] = answer
    return answers


def paper_start(hierarchy: Hierarchy, key: Labels, number: int, seed: int) -> Labels:
    """The answers at one of the six starts. The first takes whole subtrees, and ignores `seed`."""
    if number == 1:
        return subtree_start(hierarchy, _subtree_roots(hierarchy, key))
    yes, no = (
        max(round(share * np.count_nonzero(key == answer)), 1)
        for share, answer in zip(STARTS[number], (YES, NO), strict=True)
    )
    return random_start(key, yes, no, seed)


def subtree_start(hierarchy: Hierarchy, roots: Labels) -> Labels:
    """The answers that make whole subtrees yes or no, as in the paper's Table 1."""
    answers = roots.copy()
    answers[hierarchy.ancestors @ (roots == NO).astype(np.float32) > 0] = NO
    return answers


def _subtree_roots(hierarchy: Hierarchy, key: Labels) -> Labels:
    """In each aspect, a subtree of yeses and one of noes, as near the paper's size as can be."""
    below, roots = hierarchy.descendants, np.zeros_like(key)
    sizes = np.diff(below.indptr)
    for answer in YES, NO:
        uniform = below @ (key == answer).astype(np.float32) == sizes
        # In a small topic, a subtree of the paper's size would leave nothing to find.
        goal = min(SUBTREE_SIZE, np.count_nonzero(key == answer) / 20)
        for aspect in np.unique(hierarchy.aspects[uniform]):
            terms = np.flatnonzero(uniform & (hierarchy.aspects == aspect))
            roots[terms[np.argmin(np.abs(sizes[terms] - goal))]] = answer
    return roots
