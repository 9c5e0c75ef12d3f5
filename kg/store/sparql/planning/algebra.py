"""The steps of a group, and the rules by which they may change places.

Terms and expressions are kept as the query spelled them. A variable starts with `?`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kg.store.sparql.tree import Node

Variables = frozenset[str]
NONE: Variables = frozenset()


def variables_of(terms: Iterable[str]) -> Variables:
    return frozenset(term for term in terms if term.startswith("?"))


@dataclass(eq=False)
class Step:
    """`certain` variables are bound in each of its rows, and `possible` ones in some."""

    mentioned: Variables
    certain: Variables
    possible: Variables


@dataclass(eq=False)
class Link(Step):
    """A triple pattern, whose `path` is no sequence. `graph` is the name after GRAPH, if any."""

    subject: str
    verb: str
    object: str
    path: Node
    graph: str


@dataclass(eq=False)
class Table(Step):
    """VALUES. A hint only repeats what a filter demands, and so may be left out."""

    text: str
    rows: int
    is_hint: bool = False


@dataclass(eq=False)
class Group(Step):
    """`after` has, for each step, those that must run before it, as bits."""

    steps: Sequence[Step]
    after: Sequence[int]


@dataclass(eq=False)
class Candidates(Step):
    """A hint: the values in `body` include all that a filter lets its one variable have."""

    body: Group


@dataclass(eq=False)
class Union(Step):
    branches: Sequence[Group]


@dataclass(eq=False)
class Subquery(Step):
    """`passed` are the variables whose values may be fixed before it runs."""

    form: Node
    body: Group
    passed: Variables


@dataclass(eq=False, kw_only=True)
class RowStep(Step):
    """Extends or drops each row that reaches it. Where it was written, `needs` were bound."""

    needs: Variables = NONE

    @property
    def loose(self) -> Variables:
        return self.mentioned - self.needs


@dataclass(eq=False)
class Optional(RowStep):
    body: Group


@dataclass(eq=False)
class Minus(RowStep):
    body: Group


@dataclass(eq=False)
class Expression(RowStep):
    """A BIND to `target`, or else a FILTER. `tests` has the group of each EXISTS in it."""

    node: Node
    tests: dict[Node, Group]
    target: str = ""
    is_hinted: bool = False


class Bound(NamedTuple):
    """The variables that may have a value when a step runs, and those that usually do."""

    maybe: Variables = NONE
    likely: Variables = NONE


def group_of(steps: Sequence[Step]) -> Group:
    """Filters come last among `steps`.

    Joins commute. Any other step sees only the variables that it mentions, so it may move past
    whatever cannot bind one of those that were not yet certain where it was written.
    """
    mentioned = certain = possible = NONE
    binds = []
    for step in steps:
        if isinstance(step, RowStep):
            step.needs = step.mentioned & certain
        binds.append(step.possible - certain if isinstance(step, RowStep) else step.possible)
        mentioned |= step.mentioned
        certain |= step.certain
        possible |= step.possible
    loose = [step.loose if isinstance(step, RowStep) else NONE for step in steps]
    after = [
        sum(1 << i for i in range(j) if loose[i] & binds[j] or loose[j] & binds[i])
        for j in range(len(steps))
    ]
    return Group(mentioned, certain, possible, steps, after)


def is_filter(step: Step) -> bool:
    return isinstance(step, Expression) and not step.target


def is_hint(step: Step) -> bool:
    return isinstance(step, Candidates) or (isinstance(step, Table) and step.is_hint)


def takes_values(step: Step, given: Variables, *, filters_see: bool = False) -> bool:
    """Whether running a step with values for these variables is the same as joining it to them.

    The outermost filters of OPTIONAL and EXISTS see the row outside anyway: `filters_see`.
    """
    given &= step.mentioned
    match step:
        case Link():
            return True
        case Table() | Candidates():
            return is_hint(step) or not given
        case Union():
            return all(takes_values(branch, given) for branch in step.branches)
        case Subquery():
            return not given or (given <= step.passed and takes_values(step.body, given))
        case Group():
            return all(
                _sees_only_own(inner, given, filters_see=filters_see)
                if isinstance(inner, RowStep)
                else takes_values(inner, given)
                for inner in step.steps
            )
    return False


def _sees_only_own(step: RowStep, given: Variables, *, filters_see: bool) -> bool:
    if isinstance(step, Expression):
        return (filters_see and not step.target) or not step.loose & given
    assert isinstance(step, Optional | Minus)
    # Values from outside would give the two sides of a MINUS a variable in common.
    if isinstance(step, Minus) and not step.needs & step.body.certain:
        return False
    return not step.loose & given and takes_values(step.body, given)
