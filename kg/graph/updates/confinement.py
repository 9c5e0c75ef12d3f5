"""Keeping a stranger's SPARQL inside the store.

Oxigraph cannot switch SERVICE or LOAD off, and reads them where no pattern finds them, as in
`SERVICESILENT<...>`. So the text is parsed once with both words spoiled wherever they occur:
names and strings survive that, and a keyword does not.
"""

import re
import secrets
from contextlib import suppress

import pyoxigraph as ox

from kg.errors import InputError
from kg.store.sparql import text as sparql_text

_INSIDE_KEYWORD = re.compile(r"(?<=serv)(?=ice)|(?<=lo)(?=ad)", re.IGNORECASE)
_KEYWORD = re.compile(r"[\d.]*(?:true|false)?(service|load)", re.IGNORECASE)
_CHARACTER_CLASS = re.compile(r"\[(?:'(?:\\u\{\w+\}|\\?.)'|[\s|.=_])+\],?")
WRONG_KIND = {
    "query": "That is a query, not an update. Send it as `query=`.",
    "update": "That is an update, and a query only reads. Send it to `kg serve` as `update=`.",
}


class ForbiddenError(InputError):
    """A request is valid SPARQL, and asks for what no client may do."""


def may_reach_out(query: str) -> bool:
    return "service" in query.lower()


def confine(text: str, base: str, *, update: bool = False) -> None:
    """Refuse text that is not SPARQL 1.1, or that would contact another address."""
    marker = f"x{secrets.token_hex(4)}x"
    spoiled, empty = _INSIDE_KEYWORD.sub(marker, text), ox.Store()
    try:
        # An empty store lacks the graphs that an update may name; only the parse counts.
        with suppress(RuntimeError):
            (empty.update if update else empty.query)(spoiled, base_iri=base)
    except SyntaxError as error:
        for kind, token in sparql_text.tokens(text):
            if kind in ("word", "prefix") and (found := _KEYWORD.match(token[0])):
                keyword = found[1].upper()
                if kind == "word" or keyword == "SERVICE":
                    raise ForbiddenError(
                        f"{keyword} is switched off: this endpoint contacts no other address. "
                        "Load the data into the store instead."
                    ) from error
        raise not_sparql(text, error, update=update) from error


def not_sparql(text: str, error: SyntaxError, *, update: bool = False) -> InputError:
    what = "update" if update else "query"
    if next(sparql_text.tokens(text), None) is None:
        return InputError(f"The {what} is empty.")
    if (found := sparql_text.request_kind(text)) not in ("", what):
        return InputError(WRONG_KIND[found])
    # Columns are left out, because the declared prefixes shift them.
    cause = re.sub(r"^error at (\d+):\d+", r"line \1", error.msg)
    cause = _CHARACTER_CLASS.sub("", cause).rstrip(", \n")
    if unknown := sparql_text.undeclared_prefixes(text):
        cause = f"{cause.partition(':')[0]}: the prefix {unknown[0]}: is not declared."
    return InputError(f"The {what} is not valid SPARQL: {' '.join(cause.split())[:300]}")
