"""Changing a topic's setup, so that no colleague's change is lost and citations follow rules."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from kg.curation.ledger.record import Decision, Ledger, TopicSetup
from kg.errors import ConflictError, InputError

# The share of its words that a rule keeps, if it is reworded while others come or go beside it.
ALIKE = 0.5


class StaleSetup(ConflictError):
    """The setup is no longer the one that an edit was based on."""

    def __init__(self, based_on: TopicSetup, current: TopicSetup) -> None:
        super().__init__(based_on, current)
        self.current, self.changes = current, differences(based_on, current)

    def __str__(self) -> str:
        return "\n  ".join(["Nothing was saved, because the topic has changed:", *self.changes])


def places(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where each old rule has gone: to the same text, a like one, or one written in its place."""
    words = [[rule.casefold().split() for rule in rules] for rules in (old, new)]
    moved: dict[int, int] = {}

    def likeness(before: int, after: int) -> float:
        return SequenceMatcher(None, words[0][before], words[1][after]).ratio()

    for before, rule in enumerate(old):
        same = (n for n, other in enumerate(new) if other == rule and n not in moved.values())
        if (after := next(same, None)) is not None:
            moved[before] = after
    free = set(range(len(new))) - set(moved.values())
    pairs = [(likeness(b, a), b, a) for b in range(len(old)) if b not in moved for a in free]
    for score, before, after in sorted(pairs, key=lambda p: (-p[0], abs(p[1] - p[2]))):
        is_in_place = before == after and len(old) == len(new)
        if (score >= ALIKE or is_in_place) and before not in moved and after in free:
            moved[before] = after
            free.remove(after)
    return moved


def with_setup(ledger: Ledger, setup: TopicSetup) -> Ledger:
    old = ledger.setup.rules
    moved = places(old, setup.rules)

    def following(decision: Decision) -> Decision:
        if not decision.rule:
            return decision
        rule, after = old[decision.rule - 1], moved.get(decision.rule - 1)
        if after is None and not decision.withdrawn_in:
            raise InputError(
                f"An answer cites rule {decision.rule}, “{rule}”. Reword that rule, but keep it. "
                "To rewrite it altogether, change no other rule at the same time."
            )
        number, cited = 0 if after is None else after + 1, decision.rule_as_read or rule
        is_same = after is not None and setup.rules[after] == cited
        return decision._replace(rule=number, rule_as_read="" if is_same else cited)

    return replace(ledger, setup=setup, decisions=list(map(following, ledger.decisions)))


def differences(old: TopicSetup, new: TopicSetup) -> list[str]:
    moved, lines = places(old.rules, new.rules), []
    for before, rule in enumerate(old.rules):
        if (after := moved.get(before)) is None:
            lines.append(f"Removed the rule “{rule}”")
        elif new.rules[after] != rule:
            lines.append(f"Reworded rule {after + 1} to “{new.rules[after]}”")
    kept = [after for _, after in sorted(moved.items())]
    lines += [f"Added rule {n + 1}, “{rule}”" for n, rule in enumerate(new.rules) if n not in kept]
    if kept != sorted(kept):
        lines.append("Put the rules in another order")
    for verb, one, other in ("Added", new, old), ("Removed", old, new):
        lines += [f"{verb} the keyword {w}" for w in one.keywords if w not in other.keywords]
        lines += [f"{verb} the feature {f[0]}" for f in one.features if f not in other.features]
    return lines + [f"Chose the method {new.method}"] * (old.method != new.method)


def merged(base: Sequence[str], mine: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """My lines with their changes. Where we both changed a line, both versions are there."""
    to_theirs = places(base, theirs)
    lines = list(mine)
    for before, line in enumerate(base):
        if line in lines and line not in theirs:
            at, after = lines.index(line), to_theirs.get(before)
            lines[at : at + 1] = [] if after is None else [theirs[after]]
    for at, line in enumerate(theirs):
        if line not in base and line not in lines:
            above = (lines.index(other) + 1 for other in reversed(theirs[:at]) if other in lines)
            lines.insert(next(above, 0), line)
    return list(dict.fromkeys(lines))
