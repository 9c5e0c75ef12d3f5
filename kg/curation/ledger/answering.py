"""Recording answers, without ever letting two contradict each other."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kg.curation.ledger.history import SignedAnswer, signed
from kg.curation.ledger.inheritance import NO, UNREAD, YES, contradictions, highest, reach
from kg.curation.ledger.record import Decision, Ledger, Step
from kg.curation.ledger.state import State
from kg.curation.ranking.features import WORD
from kg.errors import ConflictError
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


class UnseenAnswers(ConflictError):
    """A write would withdraw answers that its curator was not shown."""

    def __init__(self, answers: Sequence[SignedAnswer]) -> None:
        super().__init__(answers)
        self.answers = answers

    def __str__(self) -> str:
        lines = map(str, self.answers)
        return "\n  ".join(["Nothing was recorded, because it would also withdraw:", *lines])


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
    seen: Collection[str] | None = None,
) -> Ledger:
    """The ledger with these answers. `overrule` withdraws earlier ones that contradict them.

    A step that changes nothing is recorded too, so that undoing it takes back no earlier one.
    """
    hierarchy, withdrawn, decided = state.hierarchy, list[Decision](), list[Decision]()
    for place, (term, new) in enumerate(answers.items(), 1):
        earlier, name = state.standing.get(term, []), hierarchy.labels[term]
        if earlier and earlier[0].answer == new.answer:
            # A colleague's answer stands beside this one.
            earlier = [old for old in earlier if state.ledger.author(old) == step.curator]
        if new.answer:
            read = name, wording_digest(name, definitions[term])
            made = Decision(step.number, place, hierarchy.terms[term], new.answer, *read, *new[1:])
            made = _with_reasons(state, made, earlier or state.former.get(term, []), step.curator)
            if any(old[2:] == made[2:] for old in earlier):
                continue
            decided.append(made)
        elif earlier:
            rule = state.ledger.setup.rules[new.rule - 1] if new.rule else ""
            step = step._replace(note="; ".join(filter(None, [new.note, rule])))
        withdrawn += earlier
    after = State(state.ledger.after(step, withdraw=withdrawn, decide=decided), hierarchy)
    if conflicts := conflicts_in(after, set(answers)):
        if among := [conflict for conflict in conflicts if conflict.new == "both"]:
            raise Contradiction(among, "Both answers are among those given now, so change one.")
        if not overrule:
            advice = "To change the earlier answer, repeat this with --overrule."
            raise Contradiction(conflicts, advice)
        losers = sorted({hierarchy.index[c.no if c.new == "yes" else c.yes] for c in conflicts})
        withdrawn += [decision for term in losers for decision in state.standing[term]]
        after = State(state.ledger.after(step, withdraw=withdrawn, decide=decided), hierarchy)
        review = orphans(after, [term for term in losers if state.answers[term] == YES])
        ledger = state.ledger.after(step, withdraw=withdrawn, decide=decided, review=review)
        after = State(ledger, hierarchy)
    if seen is not None and (unseen := [old for old in withdrawn if old.id not in seen]):
        raise UnseenAnswers(signed(state.ledger, unseen))
    return after.ledger


def _with_reasons(state: State, new: Decision, earlier: list[Decision], curator: str) -> Decision:
    """An answer that confirms earlier ones keeps their rule and note, unless it has its own."""
    same = [old for old in earlier if old.answer == new.answer]
    rule, note = state.ledger.reasons(same, curator)
    as_read = next((old.rule_as_read for old in same if old.rule == rule and not new.rule), "")
    return new._replace(rule=new.rule or rule, note=new.note or note, rule_as_read=as_read)


def remark(before: State, after: State, answers: Mapping[int, Answer]) -> None:
    """Say what a curator may not expect: a colleague's answer goes, or an inherited one stays."""
    report, ledger = Report(), after.ledger
    step = ledger.steps[-1]
    for old in ledger.decisions:
        if old.withdrawn_in == step.number and (other := ledger.author(old)) != step.curator:
            report.warn("differs from others' answers", f"{old.term}, {old.answer} by {other}")
    for term, new in answers.items():
        if new.answer in ("", "unsure") and after.labels[term] in (YES, NO):
            source = after.source(term)
            assert source
            example = f"{after.hierarchy.terms[term]} from {source.term}"
            if new.answer or term in before.standing:
                report.warn(f"stays {source.answer}, which is inherited", example)
            else:
                report.warn("cannot clear labels that are inherited", example)
    report.tell()


def conflicts_in(state: State, new: set[int]) -> list[Conflict]:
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
