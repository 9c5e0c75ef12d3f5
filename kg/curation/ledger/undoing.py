"""Taking back a curator's last answers. They stay in the ledger, withdrawn by a step of undoing."""

from dataclasses import replace
from typing import NamedTuple

from kg.curation.ledger.answering import Contradiction, conflicts_in
from kg.curation.ledger.record import Decision, Ledger, Step, by_term
from kg.curation.ledger.state import State
from kg.errors import ConflictError, NotFoundError
from kg.progress import counted


class LastStep(NamedTuple):
    """What a curator's undo would take back.

    Attributes:
        number: The step's number in the topic.
        summary: It in words, as in `your yes on “sterol transport”`.
    """

    number: int
    summary: str


def last_step(ledger: Ledger, curator: str) -> LastStep:
    for step in reversed(ledger.steps):
        if step.action == "migrate":
            raise NotFoundError(
                f"{curator} has answered nothing since the topic moved to this release. "
                "Change an older answer by answering its term again."
            )
        if step.action == "label" and step.curator == curator and step.number not in ledger.undone:
            return LastStep(step.number, _summary(*_touched(ledger, step.number)))
    raise NotFoundError(f"{curator} has no answer to undo in this topic.")


def _touched(ledger: Ledger, step: int) -> tuple[list[Decision], list[Decision]]:
    """The decisions that a step made, and those that it withdrew."""
    made = [decision for decision in ledger.decisions if decision.step == step]
    return made, [decision for decision in ledger.decisions if decision.withdrawn_in == step]


def _summary(made: list[Decision], withdrawn: list[Decision]) -> str:
    if len(made) == 1:
        return f"your {made[0].answer} on “{made[0].name}”"
    if made:
        return f"your {counted(len(made), 'answer')}"
    if len(names := {decision.name for decision in withdrawn}) == 1:
        return f"your clearing of “{names.pop()}”"
    if names:
        return f"your clearing of {counted(len(names), 'term')}"
    return "your repeated answer, which changed nothing"


def take_back(state: State, step: Step, expected: int | None) -> tuple[Ledger, list[str]]:
    """The ledger after `step` has undone its curator's last answers, and the terms of those."""
    ledger, last = state.ledger, last_step(state.ledger, step.curator)
    if expected not in (None, last.number):
        raise ConflictError(
            f"Nothing was taken back, because the last step of {step.curator} is now another: "
            f"{last.summary}."
        )
    made, restored = _touched(ledger, last.number)
    outlived = {decision.term: decision.withdrawn_in for decision in made}
    later = by_term(decision for decision in ledger.given if decision.step > last.number)

    def withdrawn_in(old: Decision) -> int:
        """Where someone has touched the term since, their step withdraws the old answer."""
        since = (
            new.step
            for new in later.get(old.term, [])
            if new.answer != old.answer or ledger.author(new) == ledger.author(old)
        )
        return min(filter(None, [*since, outlived.get(old.term)]), default=0)

    changed = {d: withdrawn_in(d) for d in restored} | dict.fromkeys(made, step.number)
    undone = replace(
        ledger,
        steps=[*ledger.steps, step._replace(undoes=last.number)],
        decisions=[
            d._replace(withdrawn_in=changed[d]) if d in changed else d for d in ledger.decisions
        ],
        reviews=[review for review in ledger.reviews if review.step != last.number],
    )
    places = {state.hierarchy.index[decision.term] for decision in restored}
    if conflicts := conflicts_in(State(undone, state.hierarchy), places):
        raise Contradiction(
            conflicts, "Undoing would restore one of them, so answer the term instead."
        )
    return undone, list(dict.fromkeys(decision.term for decision in (*made, *restored)))
