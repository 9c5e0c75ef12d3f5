"""The cheapest order for the steps of a group, found by a beam search over chains of them."""

from collections.abc import Callable, Iterator, Mapping
from math import prod
from typing import NamedTuple

from kg.store.sparql.planning.algebra import NONE, Bound, Group, RowStep, Step, Variables
from kg.store.sparql.planning.links import SEEK

# In microseconds: putting a row into a hash table, or looking for it there.
HASH = 0.7
BEAM = 6
# Fewer rows than this are not worth merging.
FEW_ROWS = 30


class Wanted(NamedTuple):
    """What is asked of a group's rows.

    `repeats` is `kept`, `ignored`, or `counted` if equal rows may be merged with their number.
    `first` is how many rows are read, if not all.
    """

    variables: Variables
    repeats: str = "kept"
    first: float | None = None


class Chain(NamedTuple):
    """Steps in order. `wait` is the cost before any row comes; `tally` counts merged rows."""

    text: str = ""
    rows: float = 1
    cost: float = 0
    values: Mapping[str, float] = {}
    certain: Variables = NONE
    possible: Variables = NONE
    wait: float = 0
    tally: str = ""


# The ways to add a step to a chain, given what is bound outside and wanted afterwards.
Extensions = Callable[[Chain, Step, Bound, Wanted], Iterator[Chain]]


def select(variables: Variables, pattern: str, head: str = "", tail: str = "") -> str:
    """A subquery, which Oxigraph runs whole and joins by hashing."""
    columns = " ".join(sorted(variables)) or "?_"
    return f"{{ SELECT {head}{columns} {{\n{pattern}\n}}{tail} }}"


def best_chain(
    group: Group,
    outer: Bound,
    wanted: Wanted,
    extensions: Extensions,
    new_variable: Callable[[], str],
) -> Chain:
    def price(chain: Chain) -> float:
        share = min(1, 10 * wanted.first / max(chain.rows, 1)) if wanted.first else 1
        return chain.wait + (chain.cost - chain.wait) * share + chain.rows * share * SEEK

    steps, everything = group.steps, (1 << len(group.steps)) - 1
    beam = {0: Chain()}
    for _ in steps:
        longer: dict[int, tuple[float, Chain]] = {}
        for done, chain in beam.items():
            for place, step in enumerate(steps):
                if done >> place & 1 or group.after[place] & ~done:
                    continue
                if isinstance(step, RowStep) and not step.needs <= chain.certain:
                    continue
                now = done | 1 << place
                rest = (other.mentioned for i, other in enumerate(steps) if not now >> i & 1)
                later = Wanted(wanted.variables.union(outer.maybe, *rest), wanted.repeats)
                for found in extensions(chain, step, outer, later):
                    if now != everything:
                        found = _merged(found, outer, later, new_variable)
                    if now not in longer or price(found) < longer[now][0]:
                        longer[now] = price(found), found
        best = sorted(longer.items(), key=lambda entry: entry[1][0])[:BEAM]
        beam = {done: chain for done, (_, chain) in best}
    return beam[everything]


def _merged(chain: Chain, outer: Bound, later: Wanted, new_variable: Callable[[], str]) -> Chain:
    """Without the variables that have served, if rows that then look alike may become one."""
    live = chain.possible & later.variables
    if later.repeats == "kept" or not live or live == chain.possible or chain.rows < FEW_ROWS:
        return chain
    rows = min(chain.rows, prod(chain.values.get(name, chain.rows) for name in live))
    cost = chain.cost + chain.rows * HASH
    values = {name: number for name, number in chain.values.items() if name in live}
    merged = chain._replace(
        rows=rows, cost=cost, values=values, certain=chain.certain & live, possible=live
    )
    if later.repeats == "ignored":
        return merged._replace(text=select(live | outer.maybe, chain.text, "DISTINCT "))
    if rows > chain.rows / 2:
        return chain
    number, tally = f"SUM({chain.tally})" if chain.tally else "COUNT(*)", new_variable()
    text = select(
        live, chain.text, f"({number} AS {tally}) ", f" GROUP BY {' '.join(sorted(live))}"
    )
    return merged._replace(text=text, wait=cost, tally=tally)
