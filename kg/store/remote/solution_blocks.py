"""Solutions as VALUES blocks, to fill a template in a scratch store."""

import secrets
from collections.abc import Iterator

from kg.store.backend import Solutions

# VALUES takes no blank nodes, so they travel as IRIs that no data can hold.
_DISGUISE = f"<urn:blank:{secrets.token_hex(8)}:"
_BATCH = 10_000


def values_blocks(solutions: Solutions) -> Iterator[str]:
    names = " ".join(f"?{name}" for name in solutions.variables)
    for start in range(0, len(solutions.rows), _BATCH):
        rows = (" ".join(map(_cell, row)) for row in solutions.rows[start : start + _BATCH])
        yield f"VALUES ({names}) {{ ({') ('.join(rows)}) }}"


def _cell(term: str) -> str:
    return f"{_DISGUISE}{term[2:]}>" if term.startswith("_:") else term or "UNDEF"


def blank_again(term: str) -> str:
    return f"_:{term[len(_DISGUISE) : -1]}" if term.startswith(_DISGUISE) else term
