"""Recording and undoing answers, without ever letting two contradict each other."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kg.curation.ledger.inheritance import NO, UNREAD, YES, contradictions, highest, reach
from kg.curation.ledger.record import Decision, Ledger, Step
from kg.curation.ledger.state import State
from kg.curation.ranking.features import WORD
from kg.errors import ConflictError, NotFoundError
from kg.formats.report import Report

CONFLICTS_SHOWN = 8


class Answer(NamedTuple):
    """yes, no or unsure; an empty answer withdraws the term's own."""

    answer: str
    rule: int = 0
    note: str = ""


class Conflict(NamedTuple):
    """A yes, and a no below it. `new` says which is being given now: yes, no or both."""

    yes: str
    yes_label: str
    no: str
    no_label: str
    new: str


class Contradiction(ConflictError):
    """Answers that would put a no below a yes. Nothing was recorded.

    Attributes:
        conflicts: The `yes`, `yes_label`, `no` and `no_label` of each such pair.
        advice: What to do about them.
    """

    def __init__(self, conflicts: Sequence[Conflict], advice: str) -> None:
        super().__init__(conflicts, advice)
        self.conflicts, self.advice = list(conflicts), advice

    def __str__(self) -> str:
        return "\n".join([*self.explanation, self.advice])

    @property
    def explanation(self) -> list[str]:
        """Lines that name the terms, and the two ways out."""
        lines = ["Nothing was recorded, because a yes holds for every term below it:"]
        for c in self.conflicts[:CONFLICTS_SHOWN]:
            lines.append(
                f'  {c.no} "{c.no_label}" is no, but lies below {c.yes} "{c.yes_label}", a yes.'
            )
        if (more := len(self.conflicts) - CONFLICTS_SHOWN) > 0:
            lines.append(f"  ... and {more:,} more.")
        yes, no = self.conflicts[0].yes, self.conflicts[0].no
        return [*lines, f"Either make the upper term no ({yes}), or the lower term yes ({no})."]


def wording_digest(name: str, definition: str) -> str:
    """A digest of a term's words, which case, spacing and punctuation do not change."""
    words = " ".join(WORD.findall(f"{name} {definition}".casefold()))
    return hashlib.sha256(words.encode()).hexdigest()[:16]


def record(
    state: State,
    answers: Mapping[int, Answer],
    step: Step,
    definitions: Sequence[str],
    *,
    overrule: bool = False,
) -> Ledger:
    """The ledger with these answers. `overrule` withdraws earlier ones that contradict them."""
    hierarchy, earlier = state.hierarchy, state.decisions
    changed = {term: new for term, new in answers.items() if _differs(earlier.get(term), new)}
    _remark(state, answers, step.curator)
    if not changed:
        return state.ledger
    withdrawn = [earlier[term] for term in changed if term in earlier]
    decided = []
    for place, (term, new) in enumerate(changed.items(), 1):
        name = hierarchy.labels[term]
        read = name, wording_digest(name, definitions[term])
        if new.answer:
            decided.append(
                Decision(step.number, place, hierarchy.terms[term], new.answer, *read, *new[1:])
            )
    ledger = state.ledger.after(step, withdraw=withdrawn, decide=decided)
    if not (conflicts := _conflicts(State(ledger, hierarchy), set(answers))):
        return ledger
    if among := [conflict for conflict in conflicts if conflict.new == "both"]:
        raise Contradiction(among, "Both answers are among those given now, so change one.")
    if not overrule:
        raise Contradiction(conflicts, "To change the earlier answer, repeat this with --overrule.")
    losers = {hierarchy.index[c.no if c.new == "yes" else c.yes] for c in conflicts}
    withdrawn += [earlier[term] for term in losers]
    settled = State(state.ledger.after(step, withdraw=withdrawn, decide=decided), hierarchy)
    review = orphans(settled, sorted(term for term in losers if state.answers[term] == YES))
    return state.ledger.after(step, withdraw=withdrawn, decide=decided, review=review)


def _remark(state: State, answers: Mapping[int, Answer], curator: str) -> None:
    """Say what a curator may not expect: a colleague's answer goes, or an inherited one stays."""
    report = Report()
    for term, new in answers.items():
        if (old := state.decisions.get(term)) is None:
            if not new.answer and (source := state.source(term)):
                example = f"{state.hierarchy.terms[term]} from {source.term}"
                report.warn("cannot clear labels that are inherited", example)
        elif old.answer != new.answer and (other := state.steps[old.step].curator) != curator:
            report.warn("differs from others' answers", f"{old.term}, {old.answer} by {other}")
    report.tell()


def _differs(earlier: Decision | None, new: Answer) -> bool:
    if earlier is None:
        return bool(new.answer)
    same_reasons = new.rule in (0, earlier.rule) and new.note in ("", earlier.note)
    return earlier.answer != new.answer or not same_reasons


def _conflicts(state: State, new: set[int]) -> list[Conflict]:
    terms, names = state.hierarchy.terms, state.hierarchy.labels
    yes, no = (np.flatnonzero(state.answers == answer) for answer in (YES, NO))
    return [
        Conflict(
            *(terms[upper], names[upper], terms[lower], names[lower]),
            "no" if upper not in new else "both" if lower in new else "yes",
        )
        for upper, lower in contradictions(state.hierarchy, yes, no)
    ]


def orphans(state: State, former: Sequence[int]) -> Iterator[tuple[str, str, str]]:
    """Reviews for the largest branches that lost their yes with these terms, one answer each."""
    hierarchy = state.hierarchy
    lost_with = np.full(len(hierarchy), -1)
    for term in former:
        lost_with[reach(hierarchy, term, YES)] = term
    for term in highest(hierarchy, (lost_with >= 0) & (state.labels == UNREAD)):
        reason = f'inherited from "{hierarchy.labels[lost_with[term]]}", which has a no below it'
        yield hierarchy.terms[term], "yes", reason


def take_back(state: State, curator: str) -> tuple[Ledger, list[str]]:
    """The ledger without a curator's last step of answers, and the terms of that step."""
    ledger = state.ledger
    for step in reversed(ledger.steps):
        if step.action == "migrate":
            raise NotFoundError(
                f"{curator} has answered nothing since the topic moved to this release. "
                "Change an older answer by labelling its term again."
            )
        if step.action == "label" and step.curator == curator:
            break
    else:
        raise NotFoundError(f"{curator} has no answer to undo in this topic.")
    own = [decision for decision in ledger.decisions if decision.step == step.number]
    # Where someone else has touched a term since, their step is what withdraws the old answer.
    later = {d.term: d.step for d in reversed(ledger.decisions) if d.step > step.number}
    later |= {d.term: d.withdrawn_in for d in own if d.withdrawn_in}
    restored = [d for d in ledger.decisions if d.withdrawn_in == step.number]
    undone = replace(
        ledger,
        steps=[other for other in ledger.steps if other != step],
        decisions=[
            d._replace(withdrawn_in=later.get(d.term, 0)) if d.withdrawn_in == step.number else d
            for d in ledger.decisions
            if d.step != step.number
        ],
        reviews=[review for review in ledger.reviews if review.step != step.number],
    )
    index = state.hierarchy.index
    if conflicts := _conflicts(State(undone, state.hierarchy), {index[d.term] for d in restored}):
        raise Contradiction(
            conflicts, "Undoing would restore one of them, so label the term instead."
        )
    return undone, list(dict.fromkeys(decision.term for decision in (*own, *restored)))
