"""Completing the text of a query: its prefixes, its inputs and the relations of its paths."""

import re
from collections.abc import Iterator, Mapping, Sequence

from kg.errors import InputError

Binding = str | Sequence[str]

# Oxigraph's parser recurses, and crashes the process at a few thousand levels.
MAX_NESTING = 100

# Queries are written with this path, and so run as they stand.
DEFAULT_PATH = "(ol:is_a|BFO:0000050)"

_FORMS = ("SELECT", "CONSTRUCT", "ASK", "DESCRIBE")
_UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "COPY", "MOVE", "ADD", "WITH")
_IRI = r'<[^\x00-\x20<>"{}|^`]*>'
# A string may lack its end, and a prefix is bounded, so that no text is scanned over and over.
_TOKEN = re.compile(
    rf"""(?P<skip>\#[^\n\r]*|{_IRI}
        |\"\"\"(?:[^"\\]|\\.|"(?!""))*+\"\"\"|'''(?:[^'\\]|\\.|'(?!''))*+'''
        |"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)
    |(?P<variable>[?$]\w+)
    |(?P<prefix>(?:[^\W\d_][\w.-]{{0,200}}+)?:)(?:[\w:%-]|\\.|\.(?=[\w:%-]))*+
    |(?P<word>\w[\w-]*+)
    |(?P<open>[{{(\[])|(?P<close>[}})\]])""",
    re.VERBOSE | re.DOTALL,
)
_TERM = re.compile(rf'{_IRI}|"(?:[^"\\\n\r]|\\.)*"(?:@[A-Za-z0-9-]+|\^\^{_IRI})?')


def tokens(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Variables, prefixes, words and brackets, outside strings, IRIs and comments."""
    for token in _TOKEN.finditer(text):
        if token.lastgroup and token.lastgroup != "skip":
            yield token.lastgroup, token


def check_nesting(text: str) -> None:
    depth = 0
    for kind, _ in tokens(text):
        depth += (kind == "open") - (kind == "close")
        if depth > MAX_NESTING:
            raise InputError(f"The query nests brackets more than {MAX_NESTING} deep.")


def undeclared_prefixes(text: str) -> list[str]:
    used: dict[str, None] = {}
    declared, previous = set(), ""
    for kind, token in tokens(text):
        if kind == "prefix":
            used[token["prefix"][:-1]] = None
            if previous.upper() == "PREFIX":
                declared.add(token["prefix"][:-1])
        previous = token[0]
    return [prefix for prefix in used if prefix not in declared]


def declare(text: str, namespaces: Mapping[str, str]) -> str:
    """The declarations share the first line, so that errors keep their line numbers."""
    return "".join(f"PREFIX {name}: <{base}> " for name, base in namespaces.items()) + text


def _graph_mentions(text: str) -> Iterator[tuple[str, int, int, int, str]]:
    """For each FROM, NAMED or GRAPH that names a graph: the keyword, where the clause starts,
    where the name starts and ends, and the graph as an IRI term."""
    found = [token for token in _TOKEN.finditer(text) if token[0][0] != "#"]
    bases: dict[str, str] = {}
    for before, word, name in zip(found, found[1:], found[2:], strict=False):
        keyword, graph = word[0].upper(), name[0]
        if before[0].upper() == "PREFIX":
            bases[word[0]] = graph
        elif keyword in ("FROM", "NAMED", "GRAPH") and (name["prefix"] or graph[0] == "<"):
            if prefix := name["prefix"]:
                graph = bases.get(prefix, "<>")[:-1] + graph[len(prefix) :].replace("\\", "") + ">"
            yield keyword, (before if keyword == "NAMED" else word).start(), *name.span(), graph


def from_clauses(text: str) -> tuple[list[str], list[str]]:
    """The IRI terms after FROM, and those after FROM NAMED."""
    mentions = [(mention[0], mention[-1]) for mention in _graph_mentions(text)]
    return [g for k, g in mentions if k == "FROM"], [g for k, g in mentions if k == "NAMED"]


def with_graphs(text: str, addresses: Mapping[str, str]) -> str:
    """The query without its FROM clauses, and with other names after GRAPH."""
    for keyword, clause, start, end, graph in reversed(list(_graph_mentions(text))):
        if keyword == "GRAPH":
            text = text[:start] + addresses.get(graph, graph) + text[end:]
        else:
            text = text[:clause] + text[end:]
    return text


def split_form(text: str) -> tuple[str, str, str]:
    """A query's prologue, its form in capitals, and the rest from that word on."""
    for kind, token in tokens(text):
        if kind == "word" and (form := token[0].upper()) in _FORMS:
            return text[: token.start()], form, text[token.start() :]
    raise InputError(f"A query is one of {', '.join(_FORMS)}.")


def request_kind(text: str) -> str:
    """`query` or `update`, by the first keyword that tells; empty if none does."""
    words = (token[0].upper() for kind, token in tokens(text) if kind == "word")
    first = next((word for word in words if word in _FORMS + _UPDATES), "")
    return first and ("query" if first in _FORMS else "update")


def split_construct(body: str) -> tuple[str, str]:
    """The template of a CONSTRUCT, and the pattern with its modifiers."""
    start, end = _pattern(body)
    brackets = [token for kind, token in tokens(body[: start - 1]) if kind in ("open", "close")]
    if not brackets:  # CONSTRUCT WHERE { ... }
        return body[start - 1 : end + 1], body[start - 1 :]
    return body[brackets[0].start() : brackets[-1].end()], body[start - 1 :]


def inputs(text: str) -> list[str]:
    """The variables written with `$`."""
    found = (token[0] for kind, token in tokens(text) if kind == "variable")
    return list(dict.fromkeys(name[1:] for name in found if name[0] == "$"))


def follow(text: str, relations: Sequence[str]) -> str:
    return text.replace(DEFAULT_PATH, f"({'|'.join(map(_checked, relations))})")


def bind(text: str, bindings: Mapping[str, Binding]) -> str:
    """Give variables their values, which are N-Triples terms.

    One value takes the place of a `$name` that stands only inside the pattern, which lets every
    engine start a path from it. Anything else becomes a VALUES block that opens the pattern.
    """
    for name, value in bindings.items():
        start, end = _pattern(text)
        uses = [t for kind, t in tokens(text) if kind == "variable" and t[0][1:] == name]
        if not uses:
            raise InputError(f"The query has no variable ?{name}.")
        if isinstance(value, str) and all(
            u[0][0] == "$" and start <= u.start() < end for u in uses
        ):
            for use in reversed(uses):
                text = f"{text[: use.start()]}{_checked(value)} {text[use.end() :]}"
        else:
            values = " ".join(map(_checked, [value] if isinstance(value, str) else value))
            text = f"{text[:start]} VALUES ?{name} {{ {values} }} {text[start:]}"
    return text


def batches(bindings: Mapping[str, Binding], most: int | None) -> Iterator[Mapping[str, Binding]]:
    """The bindings in parts, none of which has a list of more than `most` values."""
    for name, values in bindings.items():
        if most and not isinstance(values, str) and len(values) > most:
            for start in range(0, len(values), most):
                yield from batches({**bindings, name: values[start : start + most]}, most)
            return
    yield bindings


def _checked(term: str) -> str:
    if not _TERM.fullmatch(term):
        raise InputError(f"{term!r} is not an IRI or a literal.")
    return term


def _pattern(text: str) -> tuple[int, int]:
    """Where the inside of the outermost WHERE block starts and ends."""
    depth, start, previous = 0, None, ""
    for kind, token in tokens(text):
        if kind == "open":
            if depth == 0 and token[0] == "{" and previous.upper() != "CONSTRUCT":
                start = token.end()
            depth += 1
        elif kind == "close":
            depth -= 1
            if depth == 0 and start is not None:
                return start, token.start()
        previous = token[0]
    raise InputError("The query has no WHERE { ... } block to take the values.")
