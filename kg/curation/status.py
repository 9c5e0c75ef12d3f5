"""A topic's progress: counts, the recall curve, and what is probably left."""

from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np

from kg.curation.ledger.inheritance import NO, UNREAD, UNSURE, YES, reach
from kg.curation.ledger.record import Ledger, Sample, Step
from kg.curation.ledger.state import State
from kg.curation.ranking.stopping import CONFIDENCE, Estimate, draw, estimate, sample_needed
from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.rows import Rows
from kg.graph.proposal import ShownAsTable
from kg.learning.plots import curve_figure, save_figure
from kg.progress import counted

if TYPE_CHECKING:
    import pandas as pd

GOAL = 0.9
RECENT = 100


@dataclass(frozen=True, repr=False)
class TopicStatus(ShownAsTable):
    """How far a topic has come.

    Attributes:
        ontology: The release that it is curated on.
        method: Its ranker.
        terms: How many live terms that release has.
        answers: How many answers stand.
        yes: How many terms are yes, by an answer or by inheritance.
        no: How many are no.
        unsure: How many are unsure.
        unread: How many have no label.
        reviews: How many are re-queued.
        recent_yes: How many of the last 100 answers found new yeses.
        sample: The size of the random sample.
        sample_unread: How many of its terms are still to be read.
        estimate: The `remaining` yeses with their `low` and `high` bounds, if they are known.
        found: How many yes terms there were after each standing answer.
    """

    ontology: str
    method: str
    terms: int
    answers: int
    yes: int
    no: int
    unsure: int
    unread: int
    reviews: int
    recent_yes: int
    sample: int
    sample_unread: int
    estimate: Estimate | None
    found: list[int]

    @property
    def recall(self) -> tuple[float, float, float] | None:
        """The estimated share of all yeses that has been found, and its interval."""
        if self.estimate is None or not self.yes:
            return None
        point, high, low = (self.yes / (self.yes + left) for left in self.estimate)
        return point, low, high

    @property
    def what_is_left(self) -> str:
        """The estimate in a sentence, or nothing."""
        if self.estimate is None:
            return ""
        left, low, high = map(round, self.estimate)
        if not high:
            return "No yes is left to find."
        return f"About {counted(left, 'yes is', 'yeses are')} left, from {low:,} to {high:,}."

    @property
    def advice(self) -> str:
        if self.reviews:
            return f"Read the {counted(self.reviews, 're-queued term')} at the front of the queue."
        if not self.unread:
            return "Every term has been read or settled."
        if self.sample_unread:
            return f"Read {counted(self.sample_unread, 'more term')} of the sample for an estimate."
        if self.recall and self.recall[1] >= GOAL:
            return f"You can stop: recall is at least {GOAL:.0%}, with {CONFIDENCE:.0%} confidence."
        if not self.yes or (self.estimate and self.estimate.remaining > self.yes * (1 - GOAL)):
            return "Go on reading."
        needed = max(sample_needed(self.unread, self.yes, GOAL), 1)
        return (
            "When yeses become rare, draw a random sample with `kg curate sample`. "
            f"About {needed:,} terms without a yes would show a recall of {GOAL:.0%}."
        )

    def rows(self) -> Rows:
        """List the figures, without pandas.

        Returns:
            `measure value`, ending with the estimate and the advice.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> topic.status().rows().values[1]
            ('method', 'default')
        """
        counts = "ontology method terms answers yes no unsure unread reviews recent_yes sample"
        rows = [(name, getattr(self, name)) for name in (*counts.split(), "sample_unread")]
        recall = self.recall and [round(share, 3) for share in self.recall]
        for name, values in ("remaining", self.estimate), ("recall", recall):
            rows += zip_longest((name, f"{name}_low", f"{name}_high"), values or ())
        return Rows(("measure", "value"), [*rows, ("advice", self.advice)])

    @property
    def table(self) -> "pd.DataFrame":
        return self.rows().frame()

    def curve(self) -> Rows:
        """List the points of the recall curve.

        Returns:
            `read found recall`. Without an estimate, nothing is known of recall.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.status().curve().column("read")
            [1]
        """
        total = self.estimate and self.yes + self.estimate.remaining
        points = enumerate(self.found, 1)
        return Rows(
            ("read", "found", "recall"), [(n, f, f / total if total else None) for n, f in points]
        )

    def plot(self, path: File) -> None:
        """Draw the recall curve, with the estimated total and its upper bound.

        Args:
            path: An image file, whose extension names the format.

        Examples:
            >>> topic = kg.Topic.create(graph, "sterols", keywords=["sterol"])
            >>> _ = topic.label(yes="GO:0016125")
            >>> topic.status().plot("recall.svg")
        """
        ends = [0, len(self.found)]
        curves = {"found": (list(range(ends[1] + 1)), [0, *self.found])}
        if self.estimate:
            curves["estimated total"] = ends, [self.yes + self.estimate.remaining] * 2
            curves["upper bound"] = ends, [self.yes + self.estimate.high] * 2
        figure = curve_figure(curves, x="Terms read", y="Yes terms")
        figure.axes[0].locator_params(integer=True)
        save_figure(figure, path)


def status_of(state: State, ontology: str) -> TopicStatus:
    labels, hierarchy, sample = state.labels, state.hierarchy, state.ledger.sample
    drawn = hierarchy.locate(sample.terms if sample else ())
    yes, no, unsure, unread = (int((labels == x).sum()) for x in (YES, NO, UNSURE, UNREAD))
    left = None
    if not unread:
        left = Estimate(0, 0, unsure)
    elif sample:
        population = state.labels_before(sample.since) == UNREAD
        # Undoing a step from before the draw changes the population after the fact.
        unsampled = abs(int(population.sum()) - sample.population)
        left = estimate(labels, population, drawn, unsampled=unsampled)
    covered, gains = np.zeros(len(labels), bool), []
    for term, decision in state.decisions.items():
        below = reach(hierarchy, term, YES) if decision.answer == "yes" else drawn[:0]
        gains.append(len(below) - np.count_nonzero(covered[below]))
        covered[below] = True
    return TopicStatus(
        ontology=ontology,
        method=state.ledger.setup.method,
        terms=len(labels),
        answers=len(gains),
        yes=yes,
        no=no,
        unsure=unsure,
        unread=unread,
        reviews=len(state.reviews),
        recent_yes=int(np.count_nonzero(gains[-RECENT:])),
        sample=len(drawn),
        sample_unread=int(np.count_nonzero(labels[drawn] == UNREAD)),
        estimate=left,
        found=np.cumsum(gains, dtype=int).tolist(),
    )


def with_sample(state: State, step: Step, size: int, *, more: bool, seed: int | None) -> Ledger:
    """The ledger with a new sample of the unread terms, or with `more` terms in the last."""
    if size < 1 or (seed or 0) < 0:
        raise InputError("A sample needs at least one term, and a seed of 0 or more.")
    hierarchy, population = state.hierarchy, state.labels == UNREAD
    sample = Sample(step.number, step.number, int(population.sum()), ())
    if more:
        if state.ledger.sample is None:
            raise InputError("The topic has no sample to add to. Draw one without --more.")
        sample = state.ledger.sample._replace(step=step.number)
        population = state.labels_before(sample.since) == UNREAD
        population[hierarchy.locate(sample.terms)] = False
    if not population.any():
        raise InputError("No unread term is left to draw.")
    terms = sorted([*sample.terms, *(hierarchy.terms[t] for t in draw(population, size, seed))])
    samples = [*state.ledger.samples, sample._replace(terms=tuple(terms))]
    return replace(state.ledger.after(step), samples=samples)
