"""All that is stored of a topic: its setup, and what was decided in which step.

Nothing inherited is stored. An answer that is changed stays as history, marked with the step
that withdrew it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

METHODS = ("default", "svm")


class TopicSetup(NamedTuple):
    """What a topic is ranked and decided by.

    Attributes:
        keywords: Its keywords, in lower case.
        rules: Its written rules, which are numbered from 1.
        method: The ranker, `default` or `svm`.
        features: Pairs of a name and a SPARQL query.
    """

    keywords: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    method: str = "default"
    features: tuple[tuple[str, str], ...] = ()


class Step(NamedTuple):
    """One write: `action` is label, sample or migrate."""

    number: int
    action: str
    curator: str
    time: str


class Decision(NamedTuple):
    """`name` and `wording`, a digest of the name and definition, say what the curator read."""

    step: int
    position: int
    term: str
    answer: str
    name: str
    wording: str
    rule: int = 0
    note: str = ""
    withdrawn_in: int = 0


class Review(NamedTuple):
    """A term to read again, with the label that it had."""

    step: int
    position: int
    term: str
    former: str
    reason: str


class Sample(NamedTuple):
    """Terms drawn at random from the `population` terms that were unread before step `since`."""

    step: int
    since: int
    population: int
    terms: tuple[str, ...]


Record = TopicSetup | Step | Decision | Review | Sample


@dataclass(frozen=True)
class Ledger:
    """Each sequence is in the order in which its records were made."""

    setup: TopicSetup
    steps: Sequence[Step] = ()
    decisions: Sequence[Decision] = ()
    reviews: Sequence[Review] = ()
    samples: Sequence[Sample] = ()

    def records(self) -> set[Record]:
        return {self.setup, *self.steps, *self.decisions, *self.reviews, *self.samples}

    def next_step(self, action: str, curator: str, time: str) -> Step:
        """`time` is in UTC. It is cut to the second, because stores respell fractions."""
        number = self.steps[-1].number + 1 if self.steps else 1
        return Step(number, action, curator, time[:19] + "Z")

    def standing(self, before: int | None = None) -> list[Decision]:
        """The decisions in force now, or just before a step."""
        if before is None:
            return [decision for decision in self.decisions if not decision.withdrawn_in]
        return [d for d in self.decisions if d.step < before <= (d.withdrawn_in or before)]

    def after(
        self,
        step: Step,
        *,
        withdraw: Iterable[Decision] = (),
        decide: Iterable[Decision] = (),
        review: Iterable[tuple[str, str, str]] = (),
    ) -> "Ledger":
        """The ledger with one more step. `review` holds term, former label and reason."""
        gone = set(withdraw)
        kept = [d._replace(withdrawn_in=step.number) if d in gone else d for d in self.decisions]
        asked = (Review(step.number, place, *entry) for place, entry in enumerate(review, 1))
        return replace(
            self,
            steps=[*self.steps, step],
            decisions=[*kept, *decide],
            reviews=[*self.reviews, *asked],
        )
