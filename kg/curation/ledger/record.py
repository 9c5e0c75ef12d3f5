"""All that is stored of a topic: its setup, and what was decided in which step.

An answer that is changed or undone stays as history, marked with the step that withdrew it.
Several curators' answers may stand on one term, if they agree.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

METHODS = ("default", "svm")


class TopicSetup(NamedTuple):
    """What a topic is ranked and decided by.

    Attributes:
        keywords: Its keywords, in lower case: `iron*` starts a word, and `[iron]` is a whole one.
        rules: Its written rules, which are numbered from 1.
        method: The ranker, `default` or `svm`.
        features: Pairs of a name and a SPARQL query.
    """

    keywords: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    method: str = "default"
    features: tuple[tuple[str, str], ...] = ()


class Step(NamedTuple):
    """One write: `action` is label, undo, sample or migrate. `note` says why it cleared."""

    number: int
    action: str
    curator: str
    time: str
    undoes: int = 0
    note: str = ""


class Decision(NamedTuple):
    """`name` and `wording`, a digest of the name and definition, say what the curator read.

    So does `rule_as_read`, once the rule has been reworded or removed.
    """

    step: int
    position: int
    term: str
    answer: str
    name: str
    wording: str
    rule: int = 0
    note: str = ""
    withdrawn_in: int = 0
    rule_as_read: str = ""

    @property
    def id(self) -> str:
        return f"{self.step}.{self.position}"


class Label(NamedTuple):
    """What the standing decisions on a term say."""

    term: str
    answer: str


class Branch(NamedTuple):
    """The ids at and below a highest yes, with spaces between them.

    They serve only to tell what a new release changes, when it has overwritten the old one.
    """

    terms: str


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


Record = TopicSetup | Step | Decision | Label | Branch | Review | Sample


def by_term(decisions: Iterable[Decision]) -> dict[str, list[Decision]]:
    grouped: dict[str, list[Decision]] = {}
    for decision in decisions:
        grouped.setdefault(decision.term, []).append(decision)
    return grouped


@dataclass(frozen=True)
class Ledger:
    """Each sequence is in the order in which its records were made."""

    setup: TopicSetup
    steps: Sequence[Step] = ()
    decisions: Sequence[Decision] = ()
    reviews: Sequence[Review] = ()
    samples: Sequence[Sample] = ()
    branches: Sequence[Branch] = ()

    def records(self) -> set[Record]:
        labels = (Label(decision.term, decision.answer) for decision in self.standing())
        made: set[Record] = {*self.steps, *self.decisions, *self.reviews, *self.samples}
        return {self.setup, *made, *labels, *self.branches}

    @cached_property
    def numbered(self) -> dict[int, Step]:
        return {step.number: step for step in self.steps}

    @cached_property
    def undone(self) -> set[int]:
        return {step.undoes for step in self.steps if step.undoes}

    @cached_property
    def given(self) -> list[Decision]:
        """The decisions that were not undone."""
        return [decision for decision in self.decisions if decision.step not in self.undone]

    @property
    def sample(self) -> Sample | None:
        """The latest sample, unless the topic has since moved to another release."""
        moved = max((step.number for step in self.steps if step.action == "migrate"), default=0)
        return next((sample for sample in reversed(self.samples) if sample.step > moved), None)

    @property
    def knows_its_yeses(self) -> bool:
        """Up to version 0.2.0, no branches were noted."""
        return bool(self.branches) or all(d.answer != "yes" for d in self.standing())

    def author(self, decision: Decision) -> str:
        return self.numbered[decision.step].curator

    def reasons(self, decisions: Sequence[Decision], signer: str) -> tuple[int, str]:
        """Their first rule, and their notes, in which all but the `signer`'s name their author."""
        notes = (
            d.note if self.author(d) == signer else f"{self.author(d)}: {d.note}"
            for d in decisions
            if d.note
        )
        return next((d.rule for d in decisions if d.rule), 0), "; ".join(notes)

    def next_step(self, action: str, curator: str, time: str) -> Step:
        """`time` is in UTC. It is cut to the second, because stores respell fractions."""
        number = self.steps[-1].number + 1 if self.steps else 1
        return Step(number, action, curator, time[:19] + "Z")

    def standing(self, before: int | None = None) -> list[Decision]:
        """The decisions in force now, or just before a step."""
        if before is None:
            return [decision for decision in self.decisions if not decision.withdrawn_in]
        return [d for d in self.given if d.step < before <= (d.withdrawn_in or before)]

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
