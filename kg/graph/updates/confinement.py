"""Keeping a stranger's SPARQL inside the store.

The tree says what a request asks for. What remains is to make sure that the engine reads the
text in the same way: Oxigraph is asked, and a server gets a spelling with only one reading.
"""

import re
import secrets
from contextlib import suppress

import pyoxigraph as ox

from kg.errors import InputError
from kg.formats.triples import literal, value_of
from kg.store.sparql.parser import parse
from kg.store.sparql.text import completed
from kg.store.sparql.tree import Tree
from kg.vocab import OL, PREFIXES

_INSIDE_KEYWORD = re.compile(r"(?<=serv)(?=ice)|(?<=lo)(?=ad)", re.IGNORECASE)
_CAST = re.compile(r"<http://www\.w3\.org/2001/XMLSchema#[A-Za-z]+>")
# Virtuoso also runs these where they stand as a property.
_PROCEDURES = ("<bif:", "<sql:", "bif:", "sql:")


class ForbiddenError(InputError):
    """A request is valid SPARQL, and asks for what no client may do."""


def may_reach_out(query: str) -> bool:
    return "service" in query.lower()


def request(text: str, base: str = "", *, update: bool = False) -> Tree:
    """The tree of a query or, with `update`, of an update. The other kind is an error."""
    tree = parse(text, base)
    if update and tree.form:
        raise InputError("That is a query, not an update. Use `kg query`, or `query=` over HTTP.")
    if not update and not tree.form:
        raise InputError(
            "That is an update, and a query only reads. Use `kg update`, or `update=` over HTTP."
            if tree.root.part("modify", "delete_where", "manage")
            else "The query is empty."
        )
    return tree


def confine(text: str, base: str) -> None:
    """Refuse a query that is not SPARQL, or that would contact another address."""
    refuse_other_addresses(request(text, base))
    check_with_engine(text, base)


def refuse_other_addresses(tree: Tree) -> None:
    for node in tree.root.walk("service", "manage"):
        if (keyword := node.value or "SERVICE") in ("SERVICE", "LOAD"):
            raise ForbiddenError(
                f"{keyword} is switched off: this endpoint contacts no other address. "
                "Load the data into the store instead."
            )


def check_with_engine(text: str, base: str, *, update: bool = False) -> None:
    """Have Oxigraph parse the text with SERVICE and LOAD spoiled wherever they occur.

    Names and strings survive that, and a keyword does not. Oxigraph cannot switch the two off,
    and ends a name such as `:a.b.SERVICE` sooner than the standard does.
    """
    spoiled, empty = _INSIDE_KEYWORD.sub(f"x{secrets.token_hex(4)}x", text), ox.Store()
    try:
        # An empty store lacks the graphs that an update may name; only the parse counts.
        with suppress(RuntimeError):
            (empty.update if update else empty.query)(spoiled, base_iri=base)
    except SyntaxError as error:
        raise not_sparql(text, error) from error


def for_server(text: str, base: str) -> str:
    """A query that may go to a remote store, where a function can do anything.

    It has whole IRIs, plain strings, no comments and a space after each token, so that no server
    can take for code what was text here.
    """
    tree = request(text, base)
    for node in tree.root.walk("function", "iri"):
        name = node.children[0].value if node.children else node.value
        if name.lower().startswith(_PROCEDURES) or (node.children and not _CAST.fullmatch(name)):
            raise ForbiddenError(f"{name} is refused: only SPARQL's own functions are passed on.")
    confine(text, base)
    assert tree.form
    terms = {node.start: node.value for node in tree.form.walk("iri")}
    pieces = list[str]()
    for start, token in tree.tokens():
        if start >= tree.form.start:
            piece = terms.get(start) or (literal(_string_of(token)) if token[0] in "\"'" else token)
            is_suffix = piece[0] == "@" or "^^" in (piece, *pieces[-1:])
            pieces += [piece] if is_suffix else [" ", piece]
    bases = [f"<{base}>", *(node.children[0].value for node in tree.root.parts("base"))]
    return f"BASE {bases[-1]}{''.join(pieces)}"


def stays_inside(query: str) -> bool:
    """Whether a query from someone else's file is safe on any store. It may lack its prefixes."""
    try:
        for_server(
            completed(query, lambda prefix: PREFIXES.get(prefix, f"{prefix.replace('_', '-')}:")),
            OL.base,
        )
    except InputError:
        return False
    return True


def _string_of(token: str) -> str:
    """The text that a quoted string stands for. SPARQL's strings are Turtle's."""
    [triple] = ox.parse(f"<a:> <a:> {token} .", ox.RdfFormat.TURTLE)
    return value_of(str(triple.object))


def not_sparql(text: str, error: SyntaxError) -> InputError:
    """The error to raise when Oxigraph rejects a text."""
    from kg.store.sparql.rejections import rejection

    return rejection(text, error)
