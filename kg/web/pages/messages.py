"""Errors and warnings in a page's terms. The jobs word theirs for the command line."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from kg.progress import log

# Advice to run a command, where a page does the same.
_ON_A_PAGE = {
    r"Search( for it)? with `kg term TEXT`": "Search for it by name",
    r"See `kg term (\S+)`": r"See the page of \1",
    r"with `kg curate migrate (\S+)`": r"on the page of the topic \1",
    r"with `kg curate (label|edit|sample)[^`]*`": "on the topic's page",
    r"`kg (validate|list)`": "the Datasets page",
    r"`kg queries` lists them": "The examples on the Query page are all there are",
    r"See `kg mappings list (\S+)`": r"See the review of \1",
    r", as with --set \S+=VALUE": "",
    r"Name it with --graph (\S+)\.": r"Choose \1 under “In”.",
}
_OPTION = re.compile(r"(?<![^\s(])--[a-z][a-z-]+(?: [a-z]+=\w+)?")
_COMMAND = re.compile(r"`[^`]*`")
_ASIDE = re.compile(r" \([^()]*\)")
_SENTENCE_END = re.compile(r"(?<=\.)(?= [A-Z`-]|\n)")
_CLAUSE_START = re.compile(r"(?=[,;] (?:or|and|with) |; )")

_heard: ContextVar[list[str] | None] = ContextVar("heard", default=None)


def worded(message: str, fields: Mapping[str, str] | None = None) -> str:
    """Options become the page's `fields`, and advice about any other option is left out.

    A command that no page stands in for stays, between its backticks.
    """
    for command, instead in _ON_A_PAGE.items():
        message = re.sub(command, instead, message)
    message = re.sub(r"(?<=\. )the Datasets", "The Datasets", message)

    def field(option: re.Match[str]) -> str:
        name = (fields or {}).get(option[0].partition("=")[0])
        return f"“{name}”" if name else option[0]

    text = _OPTION.sub(field, message)
    text = _ASIDE.sub(lambda aside: "" if _has_option(aside[0]) else aside[0], text)
    return "".join(map(_without_options, _SENTENCE_END.split(text))).lstrip(" ") or message


def _has_option(text: str) -> bool:
    return bool(_OPTION.search(_COMMAND.sub("", text)))


def _without_options(sentence: str) -> str:
    if not _has_option(sentence):
        return sentence
    first, *others = _CLAUSE_START.split(sentence.removesuffix("."))
    if _has_option(first):
        return ""
    return first + "".join(clause for clause in others if not _has_option(clause)) + "."


def as_text(message: str, fields: Mapping[str, str] | None = None) -> str:
    """As `worded`, for where a command cannot be set in another type."""
    return re.sub(r"`([^`\n]*)`", r"“\1”", worded(message, fields))


@contextmanager
def hearing() -> Iterator[list[str]]:
    """Gathers the warnings of this thread's work. They still reach the server's log."""
    token = _heard.set(warnings := list[str]())
    try:
        yield warnings
    finally:
        _heard.reset(token)


def heard() -> list[str]:
    """The warnings gathered so far, which may be added to."""
    return [] if (warnings := _heard.get()) is None else warnings


def _overhear(record: logging.LogRecord) -> bool:
    if record.levelno >= logging.WARNING:
        heard().append(record.getMessage())
    return True


# Not a handler, which would stop Python from printing the warnings where nobody set up logging.
log.addFilter(_overhear)
