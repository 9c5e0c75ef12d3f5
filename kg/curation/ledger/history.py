"""Decisions as people read them: with their author, their reasons and what became of them."""

from collections.abc import Iterable
from typing import NamedTuple

from kg.curation.ledger.record import Decision, Ledger


class SignedAnswer(NamedTuple):
    """One answer in a topic's history.

    Attributes:
        term: The term's id.
        label: Its name when it was answered.
        answer: yes, no or unsure.
        curator: Who gave it.
        time: When, in UTC.
        rule: The present number of the rule that it cites, if any.
        note: The curator's reason.
        withdrawn: When it was withdrawn, if it was.
        withdrawn_by: Who withdrew it.
        fate: How: replaced, overruled, cleared (with any note), undone or migrated.
        rule_text: The rule as it was worded when it was cited.
        id: What `Topic.label` knows it by, in `seen`.
    """

    term: str
    label: str
    answer: str
    curator: str
    time: str
    rule: str
    note: str
    withdrawn: str
    withdrawn_by: str
    fate: str
    rule_text: str
    id: str

    def __str__(self) -> str:
        reasons = f", rule {self.rule}" * bool(self.rule) + f": {self.note}" * bool(self.note)
        return f'{self.answer} on {self.term} "{self.label}", by {self.curator}{reasons}'


def signed(ledger: Ledger, decisions: Iterable[Decision]) -> list[SignedAnswer]:
    if not (decisions := list(decisions)):
        return []
    steps, rules = ledger.numbered, ("", *ledger.setup.rules)
    endings = {decision.withdrawn_in for decision in decisions}
    successors = [decision for decision in ledger.decisions if decision.step in endings]
    replaced = {(decision.step, decision.term) for decision in successors}
    opposed = {(d.step, {"yes": "no", "no": "yes"}.get(d.answer)) for d in successors}

    def ending(decision: Decision) -> tuple[str, str, str]:
        if (step := steps.get(decision.withdrawn_in)) is None:
            return "", "", ""
        if step.action != "label":
            fate = "undone" if step.undoes else "migrated"
        elif (step.number, decision.term) in replaced:
            fate = "replaced"
        elif (step.number, decision.answer) in opposed:
            fate = "overruled"
        else:
            fate = f"cleared: {step.note}" if step.note else "cleared"
        return step.time, step.curator, fate

    return [
        SignedAnswer(
            *(d.term, d.name, d.answer, steps[d.step].curator, steps[d.step].time),
            *(str(d.rule or ""), d.note, *ending(d), d.rule_as_read or rules[d.rule], d.id),
        )
        for d in decisions
    ]
