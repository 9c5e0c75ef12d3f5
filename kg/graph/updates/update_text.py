"""A SPARQL update, taken apart into its operations. Templates and patterns stay text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kg.errors import InputError
from kg.store.sparql.text import tokens

_PART = re.compile(r"#[^\n\r]*|<[^<>\s]*>|;|(?:\\.|[^\s;<#])+")
_DECLARATIONS = {"PREFIX": 3, "BASE": 2}
_MANAGING = ("CLEAR", "DROP", "CREATE", "ADD", "MOVE", "COPY")


@dataclass
class Operation:
    """`verb` is MODIFY, or one such as CLEAR whose `graphs` are names, DEFAULT, NAMED or ALL.

    A MODIFY without a `where` is INSERT DATA or DELETE DATA. Names are as written, and
    `prologue` has the declarations that they need.
    """

    prologue: str
    text: str
    verb: str = "MODIFY"
    graphs: list[str] = field(default_factory=list)
    silent: bool = False
    delete: str = ""
    insert: str = ""
    where: str = ""
    within: str = ""
    using: list[str] = field(default_factory=list)
    using_named: list[str] = field(default_factory=list)


def operations(text: str) -> list[Operation]:
    """The operations of an update. The `text` of each has yet to be checked by a parser."""
    found: list[Operation] = []
    prologue, parts = "", list[str]()
    for part in [*_parts(text), ";"]:
        if part != ";":
            parts.append(part)
            continue
        while parts and 0 < (length := _DECLARATIONS.get(parts[0].upper(), 0)) <= len(parts):
            prologue += " ".join(parts[:length]) + " "
            del parts[:length]
        if parts:
            found.append(_operation(prologue, parts))
        parts = []
    return found


def _parts(text: str) -> Iterator[str]:
    """Words, names and semicolons, and each outermost `{ ... }` in one piece."""
    depth = start = 0
    for _, token in tokens(text):
        if token[0] == "{":
            if not depth:
                yield from _words(text[start : token.start()])
                start = token.start()
            depth += 1
        elif token[0] == "}":
            depth -= 1
            if not depth:
                yield text[start : token.end()]
                start = token.end()
    yield from _words(text[start:])


def _words(text: str) -> Iterator[str]:
    return (part for part in _PART.findall(text) if part[0] != "#")


def _operation(prologue: str, parts: list[str]) -> Operation:
    words = [part if ":" in part or part[0] in "<{" else part.upper() for part in parts]
    if words[0] in _MANAGING:
        graphs = [word for word in words[1:] if word not in ("SILENT", "GRAPH", "TO")]
        # Oxigraph would read the start of `graph:go` as the keyword.
        text = re.sub(r"(?<!GRAPH) (?=graph:)", " GRAPH ", " ".join(words))
        return Operation(prologue, text, words[0], graphs, "SILENT" in words)
    operation = Operation(prologue, " ".join(parts))
    while words:
        match words:
            case ["DELETE", "WHERE", block]:
                operation.delete = operation.where = block
                words = []
            case ["DELETE", "DATA", block, *words] | ["DELETE", block, *words]:
                operation.delete = block
            case ["INSERT", "DATA", block, *words] | ["INSERT", block, *words]:
                operation.insert = block
            case ["WHERE", block, *words]:
                operation.where = block
            case ["WITH", graph, *words]:
                operation.within = graph
            case ["USING", "NAMED", graph, *words]:
                operation.using_named.append(graph)
            case ["USING", graph, *words]:
                operation.using.append(graph)
            case _:
                raise InputError(f"Cannot read the update at {words[0][:40]}. Space its keywords.")
    return operation
