"""A topic's keywords, rules, method and features, as curators give them."""

import os
import re
from collections.abc import Mapping, Sequence

from kg.curation.ledger.record import METHODS, TopicSetup
from kg.curation.ranking.keywords import Keyword
from kg.errors import InputError
from kg.formats.files import File, extension, open_bytes
from kg.formats.tables.reader import decode
from kg.graph.querying import text_of
from kg.learning.names import Names, is_file, listed

_RULE = re.compile(r"(?:rule|r|#)? ?(\d{1,6})(?:\.0?)?", re.IGNORECASE)
_NUMBERED = re.compile(r"^\d+[.)]\s+")


def revised(
    setup: TopicSetup,
    keywords: Names | None = None,
    rules: Names | None = None,
    method: str | None = None,
    features: Mapping[str, File] | None = None,
) -> TopicSetup:
    """A setup with those parts replaced that are given."""
    if method not in (None, *METHODS):
        raise InputError(f"There is no method {method}. Choose {' or '.join(METHODS)}.")
    words = setup.keywords if keywords is None else read_keywords(keywords)
    queries = sorted((name, text_of(query)) for name, query in (features or {}).items())
    return TopicSetup(
        tuple(sorted({str(Keyword.read(word)) for word in words} - {""})),
        setup.rules if rules is None else tuple(read_rules(rules)),
        method or setup.method,
        setup.features if features is None else tuple(queries),
    )


def read_keywords(keywords: Names) -> list[str]:
    return listed(keywords, ("keyword", "keywords"))


def read_rules(rules: Names) -> list[str]:
    """The rules, or those of a file: one a line, without the number that it may start with."""
    if isinstance(rules, str) and extension(rules) != ".txt" and not is_file(rules):
        rules = [rules]
    if not isinstance(rules, str | os.PathLike):
        return list(filter(None, map(str.strip, rules)))
    with open_bytes(rules) as stream:
        lines = [" ".join(line.split()) for line in decode(stream.read()).splitlines()]
    if any("\0" in line for line in lines):
        raise InputError(f"{rules} is not plain text. Save it as text, with one rule a line.")
    if found := [_NUMBERED.sub("", line) for line in lines if line and line[0] != "#"]:
        return found
    raise InputError(f"{rules} has no rule. Write one a line.")


def rule_number(rule: str | int | None, rules: Sequence[str]) -> int:
    """The number of the rule that is cited by its number or its text, or 0 for none."""
    if not (text := str(rule or "").strip()):
        return 0
    if text in rules:
        return rules.index(text) + 1
    if (found := _RULE.fullmatch(text)) and 1 <= int(found[1]) <= len(rules):
        return int(found[1])
    known = (
        f"Give a number from 1 to {len(rules)}" if rules else "Add it with `kg curate edit --rule`"
    )
    raise InputError(f"The topic has no rule {text!r}. {known}, or write a note instead.")
