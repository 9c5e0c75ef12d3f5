"""The ways to add each kind of step to a chain: a lookup for each row, or one run and a hash."""

from collections.abc import Iterator
from functools import cache
from math import prod

from kg.store.sparql.planning import algebra, forms
from kg.store.sparql.planning.algebra import NONE, Bound, Group, Step, Variables, takes_values
from kg.store.sparql.planning.chains import HASH, Chain, Wanted, best_chain, select
from kg.store.sparql.planning.links import ROW, SEEK, Links, Way
from kg.store.sparql.planning.reading import SEARCHES, Reader, UnplannableError, mentioned_in
from kg.store.sparql.tree import Node

# Past this many tries, planning could take longer than it saves.
MOST_TRIES = 30_000
# The cost of an EXISTS that runs as written.
UNKNOWN = 1_000.0
# The share of rows that pass a filter, by its outermost function or operator.
_SHARES = {
    **dict.fromkeys(SEARCHES, 0.02),
    **dict.fromkeys(("!", "!=", "NOT IN", "LANGMATCHES", "ISIRI", "ISLITERAL"), 0.9),
}
# These leave different values different, nearly always.
_RESPELLINGS = {"STR", "LCASE", "UCASE"}


class Groups:
    def __init__(self, reader: Reader, links: Links) -> None:
        self._reader, self._links, self._tries = reader, links, 0
        self._known = cache(self._way)

    def query(self, form: Node, body: Group, outer: Bound) -> Way:
        """A whole query or subquery."""
        return forms.rewrite(self._reader, form, body, outer, self._chain)

    def _chain(self, group: Group, outer: Bound, wanted: Wanted) -> Chain:
        return best_chain(group, outer, wanted, self._extensions, self._reader.new_variable)

    def way(self, step: Step, bound: Bound, wanted: Wanted) -> Way:
        own = step.mentioned
        if isinstance(step, algebra.Link | algebra.Table | algebra.Candidates):
            wanted = Wanted(NONE)
        repeats = "ignored" if wanted.repeats == "ignored" else "kept"
        wanted = Wanted(wanted.variables & own, repeats, wanted.first)
        return self._known(step, Bound(bound.maybe & own, bound.likely & own), wanted)

    def _way(self, step: Step, bound: Bound, wanted: Wanted) -> Way:
        match step:
            case algebra.Link():
                return self._links.way(step, bound.likely)
            case algebra.Table():
                values: dict[str, float] = dict.fromkeys(step.certain, max(step.rows, 1))
                return Way(step.text, step.rows, step.rows * ROW, values)
            case algebra.Candidates():
                chain = self._chain(step.body, Bound(), Wanted(step.certain, "ignored"))
                values = dict.fromkeys(step.certain, max(chain.rows, 1))
                text = select(step.certain, chain.text, "DISTINCT ")
                return Way(text, chain.rows, chain.cost, values)
            case algebra.Group():
                chain = self._chain(step, bound, wanted)
                return Way(f"{{\n{chain.text}\n}}", chain.rows, chain.cost, chain.values)
            case algebra.Union():
                ways = [self.way(branch, bound, wanted) for branch in step.branches]
                values = {v: sum(way.values.get(v, 1) for way in ways) for v in step.certain}
                text = " UNION ".join(way.text for way in ways)
                return Way(text, sum(w.rows for w in ways), sum(w.cost for w in ways), values)
        assert isinstance(step, algebra.Subquery)
        way = self.query(step.form, step.body, bound)
        values = {v: way.values.get(v, max(way.rows, 1)) for v in step.possible}
        return way._replace(text=f"{{ {way.text} }}", values=values)

    def _extensions(self, chain: Chain, step: Step, outer: Bound, later: Wanted) -> Iterator[Chain]:
        self._tries += 1
        if self._tries > MOST_TRIES:
            raise UnplannableError("it has too many orders to choose from")
        bound = Bound(outer.maybe | chain.possible, outer.likely.union(chain.values))
        later = Wanted(later.variables | chain.possible, later.repeats)
        match step:
            case algebra.Optional():
                return self._optionals(chain, step, outer, bound, later)
            case algebra.Minus():
                return self._minuses(chain, step, outer, bound)
            case algebra.Expression():
                return self._expressions(chain, step, outer, bound)
        return self._joins(chain, step, outer, bound, later)

    def _joins(
        self, chain: Chain, step: Step, outer: Bound, bound: Bound, later: Wanted
    ) -> Iterator[Chain]:
        whole = self.way(step, outer, later)
        rows, values = _joined(chain, whole, outer), dict(chain.values)
        for name, number in whole.values.items():
            values[name] = min(number, values.get(name, number))
        if algebra.is_hint(step) and step.certain & bound.maybe:
            yield chain._replace(rows=rows, values=values)
            return
        certain, possible = chain.certain | step.certain, chain.possible | step.possible

        def added(text: str, rows: float, cost: float, wait: float = chain.wait) -> Chain:
            return Chain(text, rows, cost, values, certain, possible, wait, chain.tally)

        if not chain.text:
            yield added(_noted(whole.text, whole.rows), whole.rows, whole.cost)
            return
        if takes_values(step, bound.maybe):
            each = self.way(step, bound, later)
            if isinstance(step, algebra.Link) and step.path.kind == "repeat":
                rows = _looked_up(chain, each, whole)
            text = _noted(f"{chain.text}\nLATERAL {{ {each.text} }}", rows)
            yield added(text, rows, chain.cost + chain.rows * each.cost)
        cost = chain.cost + whole.cost + (chain.rows + whole.rows) * HASH + SEEK
        right = select(step.possible | (outer.maybe & step.mentioned), whole.text)
        yield added(_noted(f"{_closed(chain, outer)}\n{right}", rows), rows, cost, cost)

    def _optionals(
        self, chain: Chain, step: algebra.Optional, outer: Bound, bound: Bound, later: Wanted
    ) -> Iterator[Chain]:
        possible, body = chain.possible | step.possible, step.body
        # These filters are the condition of the join, and stay where they see both sides.
        conditions = [s for s in body.steps if algebra.is_filter(s) and s.loose & bound.maybe]  # type: ignore[attr-defined]
        if conditions:
            body = algebra.group_of([s for s in body.steps if s not in conditions])
            later = later._replace(variables=later.variables | step.mentioned)
        whole = self.way(body, outer, later)
        rows = max(chain.rows, _joined(chain, whole, outer))
        if takes_values(step.body, bound.maybe, filters_see=True):
            each = self.way(step.body, bound, later)
            rows = chain.rows * max(1, each.rows)
            text = f"{chain.text}\nLATERAL {{ OPTIONAL {each.text} }}"
            yield chain._replace(
                text=text, rows=rows, cost=chain.cost + chain.rows * each.cost, possible=possible
            )
        tests = "".join(f" FILTER ({self._reader.tree.source(s.node)})" for s in conditions)  # type: ignore[attr-defined]
        right = select(body.possible | (outer.maybe & body.mentioned), whole.text)
        cost = chain.cost + whole.cost + (chain.rows + whole.rows) * HASH + SEEK
        text = f"{chain.text}\nOPTIONAL {{ {right}{tests} }}"
        yield chain._replace(text=text, rows=rows, cost=cost, possible=possible, wait=cost)

    def _minuses(
        self, chain: Chain, step: algebra.Minus, outer: Bound, bound: Bound
    ) -> Iterator[Chain]:
        yield self._sifted(chain, step.body, step.mentioned & bound.maybe, outer, "MINUS ")
        if _is_keyed(step.body, chain, bound):
            each = self.way(step.body, bound, Wanted(NONE, "ignored", 1))
            yield _filtered(chain, f"NOT EXISTS {each.text}", 0.7, each.cost)

    def _sifted(self, chain: Chain, body: Group, keys: Variables, outer: Bound, word: str) -> Chain:
        """The rows that match a group, or with MINUS those that do not, from one run of it."""
        whole = self.way(body, outer, Wanted(keys, "ignored"))
        text = f"{_closed(chain, outer)}\n{word}{select(keys, whole.text, 'DISTINCT ')}"
        cost = chain.cost + whole.cost + (chain.rows + whole.rows) * HASH + SEEK
        return chain._replace(
            text=text, rows=chain.rows * (0.7 if word else 0.5), cost=cost, wait=cost
        )

    def _expressions(
        self, chain: Chain, step: algebra.Expression, outer: Bound, bound: Bound
    ) -> Iterator[Chain]:
        node = step.node
        is_negated = node.kind == "operator" and node.value == "!"
        test = node.children[0] if is_negated else node
        share = 1 if step.is_hinted else _share(node, chain)
        if test in step.tests and not step.target:
            is_negated ^= test.value != "EXISTS"
            share = 0.7 if is_negated else 0.5
            if _is_keyed(body := step.tests[test], chain, bound):
                keys = body.mentioned & bound.maybe
                yield self._sifted(chain, body, keys, outer, "MINUS " if is_negated else "")
        # A function fetches text from the store's dictionary.
        text, cost = self._reader.tree.source(node), 1 + SEEK / 2 * any(node.walk("call"))
        for test, body in sorted(step.tests.items(), key=lambda entry: -entry[0].start):
            chain, answer, price = self._tested(chain, test, body, outer, bound)
            text = f"{text[: test.start - node.start]}({answer}){text[test.end - node.start :]}"
            cost += price
        if not step.target:
            yield _filtered(chain, text, share, cost)
            return
        yield chain._replace(
            text=f"{chain.text}\nBIND ({text} AS {step.target})",
            cost=chain.cost + chain.rows * cost,
            values={**chain.values, step.target: max(chain.rows, 1)},
            possible=chain.possible | step.possible,
        )

    def _tested(
        self, chain: Chain, test: Node, body: Group, outer: Bound, bound: Bound
    ) -> tuple[Chain, str, float]:
        """The chain, the expression and the cost for each row that answer an EXISTS."""
        if not takes_values(body, bound.maybe, filters_see=True):
            return chain, self._reader.tree.source(test), UNKNOWN
        each = self.way(body, bound, Wanted(NONE, "ignored", 1))
        if _is_keyed(body, chain, bound):
            keys, mark = body.mentioned & bound.maybe, self._reader.new_variable()
            whole = self.way(body, outer, Wanted(keys, "ignored"))
            if whole.cost + (chain.rows + whole.rows) * HASH < chain.rows * each.cost:
                matches = select(keys, whole.text, f"DISTINCT (true AS {mark}) ")
                cost = chain.cost + whole.cost + whole.rows * HASH
                text = f"{chain.text}\nOPTIONAL {matches}"
                answer = f"{'' if test.value == 'EXISTS' else '!'}BOUND({mark})"
                return chain._replace(text=text, cost=cost, wait=cost), answer, HASH
        return chain, f"{test.value} {each.text}", each.cost


def _share(test: Node, chain: Chain) -> float:
    """Of the rows, those that pass a filter."""
    share, calls = _SHARES.get(test.value, 0.5), {call.value for call in test.walk("call")}
    if share < 0.1 and "LANG" in calls:
        return 0.9
    names = mentioned_in(test)
    if test.value == "=" and len(names) == 1 and calls and calls <= _RESPELLINGS:
        return min(share, 1 / chain.values.get(min(names), 1))
    return share


def _is_keyed(body: Group, chain: Chain, bound: Bound) -> bool:
    """Whether the variables in common are always bound, so that EXISTS and a join agree."""
    shared = body.mentioned & bound.maybe
    return bool(shared) and shared <= chain.certain & body.certain and takes_values(body, shared)


def _filtered(chain: Chain, test: str, share: float, cost: float) -> Chain:
    text = f"{{\n{chain.text}\nFILTER ({test})\n}}"
    return chain._replace(text=text, rows=chain.rows * share, cost=chain.cost + chain.rows * cost)


def _closed(chain: Chain, outer: Bound) -> str:
    tally = algebra.variables_of([chain.tally])
    return select(chain.possible | outer.maybe | tally, chain.text)


def _joined(chain: Chain, whole: Way, outer: Bound) -> float:
    """The rows of a join, if the side with fewer values of a variable has only the other's."""
    shared = (chain.values.keys() & whole.values.keys()) - outer.likely
    return chain.rows * whole.rows / prod(max(chain.values[v], whole.values[v]) for v in shared)


def _looked_up(chain: Chain, each: Way, whole: Way) -> float:
    """The same from one lookup's rows, since a path reaches further down than up."""
    shared = chain.values.keys() & whole.values.keys()
    return chain.rows * each.rows * prod(min(1, whole.values[v] / chain.values[v]) for v in shared)


def _noted(text: str, rows: float) -> str:
    return f"{text}  # ~{float(f'{rows:.2g}'):,.0f}" if rows else text
