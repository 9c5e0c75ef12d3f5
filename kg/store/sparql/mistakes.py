"""Syntax errors that quote the line, mark the place and name the likely cause."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from kg.errors import QuerySyntaxError
from kg.store.sparql.expressions import AGGREGATES, FUNCTIONS
from kg.store.sparql.scanner import CLOSERS, END, MAX_NESTING, NAME, VARIABLE, UnexpectedError

_WIDEST_QUOTE = 100
_MODIFIERS = ("GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET")
_CLAUSES = ("OPTIONAL", "MINUS", "GRAPH", "FILTER", "BIND")
_KEYWORDS = (
    *_MODIFIERS, *_CLAUSES, "SELECT", "CONSTRUCT", "ASK", "DESCRIBE", "PREFIX", "BASE", "DISTINCT",
    "REDUCED", "FROM", "NAMED", "WHERE", "UNION", "VALUES", "UNDEF", "EXISTS", "NOT", "BY", "AS",
    "ASC", "DESC", "SEPARATOR", "INSERT", "DELETE", "DATA", "WITH", "USING", "CLEAR", "DROP",
)  # fmt: skip
# What SQL and Python call them.
_ELSEWHERE = {
    "LOWER": "LCASE", "TOLOWER": "LCASE", "UPPER": "UCASE", "TOUPPER": "UCASE", "LEN": "STRLEN",
    "LENGTH": "STRLEN", "STARTSWITH": "STRSTARTS", "ENDSWITH": "STRENDS", "STRING": "STR",
    "MEAN": "AVG", "AVERAGE": "AVG", "AND": "&&", "OR": "||", "LIKE": "CONTAINS(?text, ...)",
}  # fmt: skip
# By what stands at the place.
_MARKS = {
    r"[“”‘’`]": "Text takes straight quotes, \" or '.",  # noqa: RUF001
    r"[^\S \t\r\n]|[\u200b\ufeff]": "This is not a plain space. Delete it, and type one.",
    r"""(?s)(?!"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')["']""": "This quote is never closed.",
    r"(?<==)=": "Compare with a single `=`.",
    r"(?<=<)>": "`Not equal` is written `!=`.",
    r"(?<=\s)(?://|--|/\*)": "A comment starts with `#`.",
    r"@(?i:prefix)": "A query declares a prefix as `PREFIX name: <...>`, with no `@` and no dot.",
    r"\{\d*,?\d+\}": "A path repeats with `*`, `+` or `?`. For two steps write `p/p`.",
    r"<(?=\w+:)(?![^\s<>]*>)": "This IRI lacks its `>`, or has a space in it.",
    r"[?$](?!\w)": "A variable needs a name, with no space before it.",
}


def syntax_error(text: str, start: int, end: int, cause: str) -> QuerySyntaxError:
    lines = re.split(r"\r\n?|\n", text[:start])
    before, after = lines[-1], re.split(r"[\r\n]", text[start : start + _WIDEST_QUOTE])[0]
    line, column = len(lines), len(before) + 1
    if len(before) > _WIDEST_QUOTE * 0.7:
        before = "..." + before[-_WIDEST_QUOTE // 2 :]
    if len(before + after) > _WIDEST_QUOTE:
        after = after[: _WIDEST_QUOTE - len(before) - 3] + "..."
    quote = "".join(letter if letter.isprintable() else " " for letter in before + after)
    marks = " " * len(before) + "^" * max(1, min(end - start, len(after)))
    return QuerySyntaxError(
        f"This is not valid SPARQL: line {line}, column {column}: {cause}\n  {quote}\n  {marks}",
        line,
        column,
    )


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    by_letters = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word[:100].casefold(), by_letters, 1, 0.7)
    return f" Did you mean {by_letters[nearest[0]]}?" if nearest else ""


def explained(text: str, error: UnexpectedError) -> QuerySyntaxError:
    at = error.at
    if len(error.opened) > MAX_NESTING:
        return syntax_error(text, at, at, f"It nests brackets more than {MAX_NESTING} deep.")
    before = text[max(0, at - 200) : at]
    if address := re.search(r"(?<![<\w])https?:/?$", before):
        return syntax_error(text, at - len(address[0]), at, "An IRI is written in `<` and `>`.")
    if error.expected == "`(`" and (found := re.search(r"(?i)(ASC|DESC|FILTER)\s*$", before)):
        word = found[1].upper()
        cause = f"{word} takes round brackets: {word}({'?x > 1' if word == 'FILTER' else '?x'})."
        if not re.compile(r"\w+\s*\(|(?<=\w)\w").match(text, at):
            return syntax_error(text, at - len(found[0]), at - len(found[0]) + len(word), cause)
    for pattern, cause in _MARKS.items():
        if found := re.compile(pattern).match(text, at):
            return syntax_error(text, at, found.end(), cause)
    if re.search(r"[?$]\w+$", before) and text.startswith("-", at):
        return syntax_error(text, at, at, "A variable's name cannot have a `-`. Use `_`.")
    # The grammar reads `STRING` as far as the keyword STR.
    if text[at : at + 1].isalnum() and (glued := re.search(r"(?<![\w?$:])[A-Za-z_]+$", before)):
        at -= len(glued[0])
    token = (
        NAME.match(text, at) or VARIABLE.match(text, at) or re.compile(r"\w+|.?").match(text, at)
    )
    assert token
    word, is_call = token[0][:_WIDEST_QUOTE], text[token.end() :].lstrip().startswith("(")
    if unclosed := _unclosed(text, error, word):
        return unclosed
    cause = _of_word(word, error.expected, is_call=is_call) if word.isidentifier() else ""
    if not word:
        at = len(text.rstrip())
    return syntax_error(text, at, token.end(), cause or _of_place(word, error.expected))


def _unclosed(text: str, error: UnexpectedError, word: str) -> QuerySyntaxError | None:
    if not error.opened or (bracket := error.opened[-1][0]) not in CLOSERS:
        return None
    start, closer = error.opened[-1][1], CLOSERS[bracket]
    if not word:
        return syntax_error(
            text, start, start, f"This `{bracket}` is never closed: a `{closer}` is missing."
        )
    ends_group = word.upper() in _MODIFIERS or (word in "}])" and word != closer)
    ends_line = bracket == "(" and word.upper() in (*_CLAUSES, ".")
    if (ends_group or ends_line) and f"`{closer}`" in error.expected:
        if word in "])" and text.count(word) > text.count("(" if word == ")" else "["):
            return syntax_error(text, error.at, error.at, f"This `{word}` closes nothing.")
        line = text.count("\n", 0, start) + 1
        cause = f"A `{closer}` is missing before `{word}`, for the `{bracket}` of line {line}."
        return syntax_error(text, error.at, error.at + len(word), cause)
    return None


def _of_word(word: str, expected: str, *, is_call: bool) -> str:
    capitals, calls = word.upper(), FUNCTIONS + AGGREGATES
    if capitals in _ELSEWHERE and (is_call or "operator" in expected):
        return f"SPARQL has no {word}. Write {_ELSEWHERE[capitals]}."
    if is_call and capitals in calls:
        if expected in ("`{`", "a variable or `*`"):
            return f"A computed column needs brackets and a name: ({capitals}(...) AS ?name)."
        return "A test goes in FILTER (...)." if "`}`" in expected else ""
    if capitals in _KEYWORDS:
        return _of_keyword(capitals, expected)
    if found := re.fullmatch(r"([A-Za-z]+)_(\d+)", word):
        return f"An id is written with a colon: {found[1]}:{found[2]}."
    wants_term = expected.startswith(("a variable", "a property", "an expression", "an id"))
    is_shouted = word.isupper() and word.isalpha() and not expected.startswith("a variable, an id")
    if (is_shouted or not wants_term) and (hint := did_you_mean(word, _KEYWORDS)):
        return f"{word} is not a keyword.{hint}"
    if is_call:
        return f"SPARQL has no function {word}.{did_you_mean(word, calls)}"
    if expected == "a property":
        return f"A property needs its prefix, as in rdfs:label or ol:{word}."
    if wants_term or "pattern" in expected:
        return (
            f'{word} means nothing by itself. Write ?{word} for a variable, or "{word}" for text.'
        )
    return ""


def _of_keyword(keyword: str, expected: str) -> str:
    if keyword == "SELECT" and "`}`" in expected:
        return "A subquery needs braces of its own: { SELECT ... }."
    if keyword == "UNION":
        return "UNION stands between two patterns in braces: { ... } UNION { ... }."
    if keyword in ("NOT", "EXISTS") and "`}`" in expected:
        return "Write FILTER NOT EXISTS { ... }, or FILTER EXISTS { ... }."
    if expected != END:
        return ""
    if keyword in _CLAUSES:
        return f"{keyword} belongs inside the braces. Is there a `}}` too many before it?"
    if keyword in _MODIFIERS:
        return "The order is GROUP BY, HAVING, ORDER BY, LIMIT and OFFSET, each at most once."
    return ""


def _of_place(word: str, expected: str) -> str:
    if not word:
        return f"The text ends where {expected} should follow."
    if word in "}])" and expected == END:
        return f"This `{word}` closes nothing."
    if word in ";." and expected == END:
        return f"A query ends without a `{word}`."
    if word == "," and expected in ("`{`", END):
        return "Variables are listed with spaces, and no commas."
    if expected == "`.` or `}`" and (word[0] in "?$<[" or ":" in word):
        return "A `.` or `;` is missing before this. A pattern has three parts."
    if word in ".;}" and expected.startswith(("a property", "a variable, an id")):
        return f"The pattern lacks {expected}. It needs a subject, a property and an object."
    if expected == "`AS`":
        return "A computed value needs a name: (... AS ?name)."
    return f"Expected {expected}, but found `{word if word.isprintable() else ascii(word)}`."
