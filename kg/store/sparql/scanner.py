"""The parser's place in the text, and the terms that it reads there.

There is no separate lexer, because Oxigraph has none: `?a<?b&&?c>1` holds no IRI, and
`LIMIT1` needs no space.
"""

import re
import string
from collections.abc import Callable, Sequence
from typing import NoReturn

from kg.store.sparql.tree import Kind, Node

# Oxigraph's parser recurses, and crashes the process at a few thousand levels.
MAX_NESTING = 100

END = "the end"
RDF_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
CLOSERS = {"{": "}", "(": ")", "[": "]", "<<": ">>", "<<(": ")>>", "{|": "|}"}

# The grammar's letters, given by what they leave out, which compiles far quicker.
_NO_NAME = r"\x00-,./:-@\[-^`{-\xb6\xb8-\xbf\xd7\xf7"
# A prefix is bounded, so that no text is scanned over and over.
_PREFIX = rf"(?=[^\s:]{{0,200}}+:)((?![-_0-9])[^{_NO_NAME}]++(?:\.++[^{_NO_NAME}]++)*+)?:"
_LOCAL = rf"(?:[^{_NO_NAME}]++|:|%[0-9A-Fa-f]{{2}}|\\[-_~.!$&'()*+,;=/?#@%])"
NAME = re.compile(rf"{_PREFIX}((?![-.])(?:\.*+{_LOCAL})*+)?")
VARIABLE = re.compile(rf"[?$]([^\-{_NO_NAME}]+)")
_IRI = re.compile(r'<[^\x00-\x20<>"{}|^`]*+>')
_SPACE = re.compile(r"(?:[ \t\r\n]++|#[^\r\n]*+)*+")
# These are compiled when first needed, which for a lookup is never.
_BLANK = rf"_:([^{_NO_NAME}]++(?:\.++[^{_NO_NAME}]++)*+)"
_STRING = (
    r'''"""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\\n\r]++|\\.)*+"'''
    r"""|'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\\n\r]++|\\.)*+'"""
)
_LANGUAGE = r"@[A-Za-z]+(?:--?[A-Za-z0-9]+)*"
# Oxigraph lets a space follow the sign.
_NUMBER = r"(?:[+-]\s*+)?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)[eE][+-]?[0-9]+|[0-9]*+\.[0-9]+|[0-9]+)"
_NUMBER_STARTS = tuple("+-.0123456789")
_CAPITALS = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)


class UnexpectedError(Exception):
    """Where the text stops being SPARQL, what could stand there, and the brackets still open."""

    def __init__(self, at: int, expected: str, opened: Sequence[tuple[str, int]]) -> None:
        self.at, self.expected, self.opened = at, expected, opened


class Scanner:
    def __init__(self, text: str, base: str) -> None:
        self.text, self.capitals = text, text.translate(_CAPITALS)
        self.prefixes: dict[str, str] = {}
        self.undeclared: dict[str, int] = {}
        self.base = base
        self.spans: list[tuple[int, int]] = []
        self.opened: list[tuple[str, int]] = []
        # Where the next token starts, and where the last one ended.
        self.at = self.end = 0
        self.move(0)
        self.spans.clear()

    def move(self, end: int) -> None:
        self.spans.append((self.at, end))
        self.end = end
        self.at = _SPACE.match(self.text, end).end()  # type: ignore[union-attr]

    def fail(self, expected: str) -> NoReturn:
        raise UnexpectedError(self.at, expected, self.opened)

    def node(self, kind: Kind, start: int, children: Sequence[Node] = (), value: str = "") -> Node:
        return Node(kind, start, self.end, children, value)

    def sees(self, marks: str | tuple[str, ...]) -> bool:
        return self.text.startswith(marks, self.at)

    def take(self, mark: str) -> bool:
        if found := self.text.startswith(mark, self.at):
            self.move(self.at + len(mark))
        return found

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.move(found.end())
        return found

    def keyword(self, *words: str) -> str:
        """Take the first of the words that stands here, unless it only starts a name."""
        if self.capitals.startswith(words, self.at):
            for word in words:
                if self.capitals.startswith(word, self.at) and not self._starts_name(word):
                    self.move(self.at + len(word))
                    return word
        return ""

    def _starts_name(self, word: str) -> bool:
        """`graph:go` is a name, and `GRAPH:go` is two tokens if only `:` is declared."""
        if word == "PREFIX" or not (name := NAME.match(self.text, self.at)):
            return False
        rest = re.sub(r"(?i)^(?:SILENT|NAMED|GRAPH|BY|\.)+", "", name[1][len(word) :])
        return name[1] in self.prefixes or not {rest, name[1][len(word) :]} & self.prefixes.keys()

    def require(self, word: str) -> None:
        if not (self.keyword(word) if word.isalpha() else self.take(word)):
            self.fail(f"`{word}`")

    def open(self, bracket: str) -> bool:
        if not self.sees(bracket):
            return False
        self.opened.append((bracket, self.at))
        if len(self.opened) > MAX_NESTING:
            self.fail("less nesting")
        return self.take(bracket)

    def enter(self, bracket: str) -> None:
        if not self.open(bracket):
            self.fail(f"`{bracket}`")

    def close(self, others: str = "") -> None:
        closer = CLOSERS[self.opened[-1][0]]
        if not self.take(closer):
            self.fail(f"{others} or `{closer}`" if others else f"`{closer}`")
        self.opened.pop()

    def several(self, read: Callable[[], Node | None]) -> list[Node]:
        return list(iter(read, None))

    def separated(self, read: Callable[[], Node], mark: str) -> list[Node]:
        found = [read()]
        while self.take(mark):
            found.append(read())
        return found

    def variable(self) -> Node | None:
        found = self.match(VARIABLE)
        return found and Node("variable", found.start(), self.end, (), found[1])

    def iri(self) -> Node | None:
        start = self.at
        if found := self.match(_IRI):
            return Node("iri", start, self.end, (), self._absolute(found[0]))
        if not (found := self.match(NAME)):
            return None
        prefix, local = found[1] or "", (found[2] or "").replace("\\", "")
        if prefix in self.prefixes:
            return Node("iri", start, self.end, (), f"<{self.prefixes[prefix]}{local}>")
        self.undeclared.setdefault(prefix, start)
        return Node("iri", start, self.end, (), found[0])

    def _absolute(self, term: str) -> str:
        if "\\" in term:
            escape = r"\\u([0-9A-Fa-f]{4})|\\U(00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})"
            plain = re.sub(escape, lambda code: chr(int(code[1] or code[2], 16)), term)
            term = plain if _IRI.fullmatch(plain) else term
        if not self.base or re.match(r"<[A-Za-z][\w+.-]*:", term):
            return term
        from urllib.parse import urljoin

        # urljoin knows only some schemes, and drops an empty fragment.
        scheme, _, rest = self.base.partition(":")
        path, mark, fragment = term[1:-1].partition("#")
        try:
            joined = urljoin(f"http:{rest.partition('#')[0]}", path).removeprefix("http:")
        except ValueError:
            self.fail("an IRI")
        return f"<{scheme}:{joined}{mark}{fragment}>"

    def literal(self) -> Node | None:
        start, datatype = self.at, []
        if self.sees(('"', "'")) and self.match(re.compile(_STRING)):
            if self.take("^^"):
                datatype = [self.iri() or self.fail("a datatype")]
            elif self.sees("@"):
                self.match(re.compile(_LANGUAGE))
        elif self.sees(_NUMBER_STARTS):
            if not self.match(re.compile(_NUMBER)):
                return None
        elif not self.keyword("TRUE", "FALSE"):
            return None
        return self.node("literal", start, datatype, self.text[start : self.end])

    def blank(self) -> Node | None:
        found = self.match(re.compile(_BLANK)) if self.sees("_:") else None
        return found and Node("blank", found.start(), self.end, (), found[1])

    def predicate(self) -> Node | None:
        start = self.at
        if self.sees("a") and self.keyword("A"):
            return self.node("iri", start, (), RDF_TYPE)
        return self.iri()
