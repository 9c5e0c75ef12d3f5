"""A ledger read against a hierarchy: every term's label, and what waits to be read."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kg.curation.ledger.inheritance import (
    CODES,
    NO,
    UNREAD,
    WORDS,
    YES,
    Labels,
    ancestor_counts,
    reach,
    settle,
)
from kg.curation.ledger.record import Decision, Ledger, Review, Sample, Step
from kg.graph.ontology.hierarchy import Hierarchy


@dataclass(frozen=True, eq=False)
class State:
    ledger: Ledger
    hierarchy: Hierarchy

    @cached_property
    def decisions(self) -> dict[int, Decision]:
        """The standing decision on each term that has one, oldest first."""
        return {self.hierarchy.index[d.term]: d for d in self.ledger.standing()}

    @cached_property
    def steps(self) -> dict[int, Step]:
        return {step.number: step for step in self.ledger.steps}

    @cached_property
    def answers(self) -> Labels:
        return self._answers(self.decisions.values())

    @cached_property
    def labels(self) -> Labels:
        return settle(self.hierarchy, self.answers)

    def labels_before(self, step: int) -> Labels:
        return settle(self.hierarchy, self._answers(self.ledger.standing(step)))

    def _answers(self, decisions: Iterable[Decision]) -> Labels:
        answers = np.zeros(len(self.hierarchy), np.int8)
        for decision in decisions:
            answers[self.hierarchy.index[decision.term]] = CODES[decision.answer]
        return answers

    def source(self, term: int) -> Decision | None:
        """The decision behind a term's label: its own, or else the nearest that it inherits."""
        label = self.labels[term]
        if label == self.answers[term]:
            return self.decisions.get(term)
        others = reach(self.hierarchy, term, NO if label == YES else YES)
        others = others[self.answers[others] == label]
        nearest = np.argmax if label == YES else np.argmin
        return self.decisions[others[nearest(ancestor_counts(self.hierarchy, others))]]

    @cached_property
    def reviews(self) -> dict[int, Review]:
        """Re-queued terms that have no new answer, and have not inherited their old one."""
        answered = {decision.term: decision.step for decision in self.ledger.decisions}
        index, latest = self.hierarchy.index, {r.term: r for r in self.ledger.reviews}
        return {
            index[term]: review
            for term, review in latest.items()
            if term in index
            and answered.get(term, 0) < review.step
            and WORDS[self.labels[index[term]]] != review.former
        }

    @cached_property
    def sample(self) -> Sample | None:
        """The latest sample, unless the topic has since moved to another release."""
        moved = max((s.number for s in self.ledger.steps if s.action == "migrate"), default=0)
        return next((s for s in reversed(self.ledger.samples) if s.step > moved), None)

    def waiting(self) -> dict[int, str]:
        """The terms that come before any ranking, and why: reviews, then the random sample."""
        terms = {term: f"was {r.former}; {r.reason}" for term, r in self.reviews.items()}
        for term in self.hierarchy.locate(self.sample.terms if self.sample else ()).tolist():
            if self.labels[term] == UNREAD:
                terms.setdefault(term, "drawn at random, to estimate what is left")
        return terms
