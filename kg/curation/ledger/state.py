"""A ledger read against a hierarchy: every term's label, and what waits to be read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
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
    highest,
    reach,
    settle,
)
from kg.curation.ledger.record import Branch, Decision, Ledger, Review, by_term
from kg.graph.ontology.hierarchy import Hierarchy


@dataclass(frozen=True, eq=False)
class State:
    ledger: Ledger
    hierarchy: Hierarchy

    @cached_property
    def standing(self) -> dict[int, list[Decision]]:
        """The standing decisions on each term that has any, oldest first. They agree."""
        index = self.hierarchy.index
        return {index[term]: given for term, given in by_term(self.ledger.standing()).items()}

    @cached_property
    def decisions(self) -> dict[int, Decision]:
        """The first of them on each term."""
        return {term: decisions[0] for term, decisions in self.standing.items()}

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
        answered = {decision.term: decision.step for decision in self.ledger.given}
        index, latest = self.hierarchy.index, {r.term: r for r in self.ledger.reviews}
        return {
            index[term]: review
            for term, review in latest.items()
            if term in index
            and answered.get(term, 0) < review.step
            and WORDS[self.labels[index[term]]] != review.former
        }

    @cached_property
    def former(self) -> dict[int, list[Decision]]:
        """The decisions that a re-queued term had until the last migration that touched it."""
        former: dict[int, list[Decision]] = {}
        moves = {step.number for step in self.ledger.steps if step.action == "migrate"}
        moved = (decision for decision in self.ledger.given if decision.withdrawn_in in moves)
        for decision in sorted(moved, key=lambda decision: -decision.withdrawn_in):
            for term in self.reviews.keys() & self.hierarchy.live(decision.term):
                if former.get(term, [decision])[0].withdrawn_in == decision.withdrawn_in:
                    former.setdefault(term, []).append(decision)
        return former

    def with_branches(self) -> Ledger:
        """The ledger, with a note of the terms that are yes in this release."""
        ids, tops = self.hierarchy.terms, highest(self.hierarchy, self.labels == YES)
        below = (sorted(ids[t] for t in reach(self.hierarchy, top, YES).tolist()) for top in tops)
        return replace(self.ledger, branches=sorted(Branch(" ".join(terms)) for terms in below))

    def waiting(self) -> dict[int, str]:
        """The terms that come before any ranking, and why: reviews, then the random sample."""
        terms = {term: f"was {r.former}; {r.reason}" for term, r in self.reviews.items()}
        sample = self.ledger.sample
        for term in self.hierarchy.locate(sample.terms if sample else ()).tolist():
            if self.labels[term] == UNREAD:
                terms.setdefault(term, "drawn at random, to estimate what is left")
        return terms
