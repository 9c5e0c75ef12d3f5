"""The SPARQL that shapes may not hold: what SHACL forbids, and what reads outside the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kg.formats.triples import Triple, value_of
from kg.store.sparql.text import tokens
from kg.vocab import SH

_QUERIES = {SH.select, SH.ask, SH.construct}
_PRE_BINDERS = {SH.sparql, SH.validator, SH.nodeValidator, SH.propertyValidator}
_OUTSIDE = ("SERVICE", "FROM")
_INSTEAD = {"MINUS": "FILTER NOT EXISTS", "VALUES": "FILTER with IN"}


@dataclass
class _Subquery:
    braces: int
    brackets: int
    in_projection: bool = True
    lists_variables: bool = False
    returns_this: bool = False


def forbidden(triples: Sequence[Triple]) -> Iterator[str]:
    """What is wrong with each query of a shapes graph, and what to do about it."""
    pre_bound = {value for _, predicate, value in triples if predicate in _PRE_BINDERS}
    off = {s for s, p, value in triples if p == SH.deactivated and value.startswith('"true"')}
    for subject, predicate, value in triples:
        if predicate in _QUERIES and value[0] == '"' and subject not in off:
            words = [
                token[0].upper() if kind == "word" else token[0].replace("?", "$")
                for kind, token in tokens(value_of(value))
            ]
            for word in _OUTSIDE:
                if word in words:
                    yield f"{word} would read outside the dataset. Load that data instead"
            if subject in pre_bound:
                yield from _against_pre_binding(words)


def _against_pre_binding(words: Sequence[str]) -> Iterator[str]:
    """Appendix A of the SHACL recommendation lists these."""
    subqueries: list[_Subquery] = []
    braces = brackets = 0
    for previous, word in zip(["", *words], words, strict=False):
        braces += (word == "{") - (word == "}")
        brackets += (word == "(") - (word == ")")
        if word in _INSTEAD:
            yield f"SHACL forbids {word} in a constraint. Use {_INSTEAD[word]}"
        elif previous == "AS" and word in ("$this", "$shapesGraph", "$currentShape"):
            yield f"SHACL forbids giving {word} a value with AS. Use another variable"
        elif word == "SELECT" and braces:
            subqueries.append(_Subquery(braces, brackets))
        elif subqueries:
            inner = subqueries[-1]
            if word == "{" and brackets == inner.brackets:
                inner.in_projection = False
            elif word[0] == "$":
                inner.lists_variables |= inner.in_projection
                # `SELECT *` returns what the pattern matches, and not what a filter only reads.
                if word == "$this" and brackets == inner.brackets:
                    inner.returns_this |= inner.in_projection or not inner.lists_variables
            elif braces < inner.braces:
                if not subqueries.pop().returns_this:
                    yield "SHACL forbids a subquery that does not return $this. Select it there"
                elif subqueries and not subqueries[-1].lists_variables:
                    subqueries[-1].returns_this = True
