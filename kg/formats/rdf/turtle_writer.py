"""Turtle with one statement a line, and blank nodes in place."""

import re
from collections.abc import Iterable

from kg.formats.files import File, write_text
from kg.formats.rdf.layout import Layout, prefixes_for
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.vocab import RDF

_LOCAL = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]*[A-Za-z0-9_-])?"


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    layout = Layout(triples, literals_in_lists=True)
    document = _Document(layout, prefixes_for(report.prefixes))
    blocks = list(layout.blocks(document.top))
    with write_text(path) as out:
        for base, prefix in sorted(document.prefixes.items(), key=lambda item: item[1]):
            if base in document.used or prefix in report.prefixes:
                out.write(f"@prefix {prefix}: <{base}> .\n")
        out.writelines(blocks)


class _Document(dict[str, str]):
    """Maps an IRI term to its shortest spelling."""

    def __init__(self, layout: Layout, prefixes: dict[str, str]) -> None:
        self.layout, self.prefixes = layout, prefixes
        self.used: set[str] = set()
        bases = "|".join(map(re.escape, sorted(prefixes, key=len, reverse=True)))
        self._prefixed = re.compile(f"<({bases})({_LOCAL})>")

    def __missing__(self, term: str) -> str:
        self[term] = term
        if found := self._prefixed.fullmatch(term):
            self.used.add(found[1])
            self[term] = f"{self.prefixes[found[1]]}:{found[2]}"
        return self[term]

    def top(self, subject: str) -> str:
        name = self[subject] if subject[0] == "<" else self.layout.labels.get(subject, "[]")
        return f"\n{name}\n{self.properties(subject, '  ')} .\n"

    def properties(self, subject: str, indent: str) -> str:
        a = RDF.type
        lines = sorted(
            (p != a, f"{indent}{'a' if p == a else self[p]} {self.value(value, indent)}")
            for p, value in self.layout.statements[subject]
        )
        return " ;\n".join([line for _, line in lines])

    def value(self, term: str, indent: str) -> str:
        if term[0] == "<":
            return self[term]
        if term[0] == '"':
            if term[-1] != ">":
                return term
            body, _, datatype = term.rpartition("^^")
            return f"{body}^^{self[datatype]}"
        if term in self.layout.labels:
            return self.layout.labels[term]
        if term in self.layout.lists:
            return f"( {' '.join(self.value(m, indent) for m in self.layout.lists[term])} )"
        if term not in self.layout.statements:
            return "[]"
        return f"[\n{self.properties(term, indent + '  ')}\n{indent}]"
