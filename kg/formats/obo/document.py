"""An OBO file cut into its header and stanzas, with line numbers."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.formats.files import File, open_bytes
from kg.formats.obo.syntax import split_qualifiers, unescape
from kg.formats.report import Report

_HEADING = re.compile(r"\n[ \t]*\[([A-Za-z_]+)\][ \t]*(?:!.*)?(?=\n|\Z)")
# Marks a stanza or declaration that is there only because other tools refuse an id that has none.
STUB = " ! defined elsewhere"
_ID = re.compile(r"\n[ \t]*id[ \t]*:(.*)")
_UNDECODED = re.compile("[\udc80-\udcff]")


class Stanza(NamedTuple):
    """`line` is that of the heading, and of the first, empty, line of `body`."""

    kind: str
    line: int
    body: str

    def id(self) -> str:
        found = _ID.search(self.body)
        return unescape(split_qualifiers(found[1])[0]) if found else ""

    def is_stub(self) -> bool:
        return self.body.rstrip().endswith(STUB) and "\n" not in self.body.strip()

    def clauses(self) -> Iterator[tuple[int, str, str]]:
        """The line number, tag and raw value of each clause. A line with no tag has tag ""."""
        for number, line in enumerate(self.body.split("\n"), self.line):
            tag, value = split_tag(line)
            if tag or value:
                yield number, tag, value


def split_tag(line: str) -> tuple[str, str]:
    tag, colon, value = line.partition(":")
    tag = tag.strip()
    if tag.startswith("!"):
        return "", ""
    if not colon or not tag or " " in tag:
        return "", line.strip()
    return tag, value


def read_stanzas(path: File, report: Report) -> list[Stanza]:
    """The header, as a stanza of kind "", and then every stanza."""
    parts = _HEADING.split("\n" + _read_text(path, report))
    stanzas, line = [], 0
    for kind, body in zip(["", *parts[1::2]], parts[::2], strict=True):
        stanzas.append(Stanza(kind, line, body))
        line += body.count("\n") + 1
    return stanzas


def _read_text(path: File, report: Report) -> str:
    with open_bytes(path) as stream:
        data = stream.read()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16", "replace") if wide else data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        # Files from before 2010 mix UTF-8 with the editor's own code page.
        line = data.count(b"\n", 0, error.start) + 1
        report.warn("read bytes that are not UTF-8 as Windows-1252", line=line)
        text = _UNDECODED.sub(
            lambda found: bytes([ord(found[0]) & 0xFF]).decode("cp1252", "replace"),
            data.decode("utf-8-sig", "surrogateescape"),
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
