"""RDF/XML, nested as Protégé writes it. Oxigraph's own writer is flat and labels every node."""

import re
from collections.abc import Iterable

from kg.errors import InputError
from kg.formats.files import File, write_text
from kg.formats.rdf.layout import Layout, prefixes_for
from kg.formats.report import Report
from kg.formats.triples import Triple, parse_literal
from kg.formats.xml_output import NOT_XML
from kg.vocab import OWL, RDF

_NAME_START = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\xff"
_NAME_REVERSED = re.compile(f"[{_NAME_START}0-9.-]*[{_NAME_START}]")
_NEEDS_CARE = re.compile(r"[&<>\\\ufffe\uffff]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_SYNTAX_NAMES = {
    RDF[name]
    for name in ("RDF", "ID", "about", "parseType", "resource", "nodeID", "datatype", "li")
} | {RDF.Description}
_OWL = "<" + OWL.base


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    layout = Layout(triples, literals_in_lists=False)
    predicates = {predicate for pairs in layout.statements.values() for predicate, _ in pairs}
    document = _Document(layout, report)
    for predicate in sorted(predicates):
        if not document.name(predicate):
            raise InputError(
                f"Cannot write {path}: RDF/XML has no way to name the property {predicate}. "
                "Write Turtle (.ttl) instead."
            )
    with write_text(path) as out:
        out.write('<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF')
        for base, prefix in sorted(document.used.items(), key=lambda item: item[1]):
            out.write(f'\n  xmlns:{prefix}="{_attribute(base)}"')
        out.write(">\n")
        out.writelines(layout.blocks(document.top))
        out.write("</rdf:RDF>\n")


def legal_in_xml(text: str, report: Report) -> str:
    if found := NOT_XML.search(text):
        example = text[max(found.start() - 40, 0) : found.end() + 20]
        report.warn("replaced control characters, which XML cannot hold", ascii(example))
    return NOT_XML.sub("\ufffd", text) if found else text


def _attribute(address: str) -> str:
    return address.replace("&", "&amp;")


class _Document:
    def __init__(self, layout: Layout, report: Report) -> None:
        self.layout, self.report = layout, report
        self.prefixes = prefixes_for(report.prefixes)
        kept = {RDF.base, OWL.base, *report.prefixes.values()}
        self.prefixes.setdefault(OWL.base, "owl2")
        self.used = {base: prefix for base, prefix in self.prefixes.items() if base in kept}
        self.names: dict[str, str] = {}

    def name(self, term: str) -> str:
        """The XML name of an IRI, or "" if it can have none."""
        found = _NAME_REVERSED.match(term[-2:0:-1])
        if not found or term in _SYNTAX_NAMES:
            return ""
        base, local = term[1 : -1 - found.end()], found[0][::-1]
        if base not in self.used:
            spare = (f"ns{number}" for number in range(1, len(self.prefixes) + 2))
            taken = set(self.prefixes.values())
            prefix = self.prefixes.get(base) or next(name for name in spare if name not in taken)
            self.used[base] = self.prefixes[base] = prefix
        name = self.names[term] = f"{self.used[base]}:{local}"
        return name

    def top(self, subject: str) -> str:
        return self.node(subject, "  ") if subject[0] == "_" else "\n" + self.node(subject, "  ")

    def node(self, subject: str, indent: str) -> str:
        names, labels, a = self.names, self.layout.labels, RDF.type
        inner, kind, lines = indent + "  ", "", []
        for predicate, value in self.layout.statements.get(subject, ()):
            name = names[predicate]
            if value[0] == "<":
                if (
                    predicate == a
                    and not kind
                    and value.startswith(_OWL)
                    and value[31:-1].isalpha()
                ):
                    kind = names.get(value) or self.name(value)
                    if kind:
                        continue
                address = value[1:-1] if "&" not in value else _attribute(value[1:-1])
                lines.append(f'{inner}<{name} rdf:resource="{address}"/>\n')
            elif value[0] == '"':
                if value[-1] == '"' and not _NEEDS_CARE.search(value):
                    lines.append(f"{inner}<{name}>{value[1:-1]}</{name}>\n")
                else:
                    lines.append(f"{inner}<{name}{self.literal(value)}</{name}>\n")
            elif value in labels:
                lines.append(f'{inner}<{name} rdf:nodeID="{labels[value][2:]}"/>\n')
            elif value in self.layout.lists:
                members = "".join(self.member(m, inner + "  ") for m in self.layout.lists[value])
                lines.append(
                    f'{inner}<{name} rdf:parseType="Collection">\n{members}{inner}</{name}>\n'
                )
            else:
                lines.append(f"{inner}<{name}>\n{self.node(value, inner + '  ')}{inner}</{name}>\n")
        kind = kind or "rdf:Description"
        start = f"{indent}<{kind}{self.identity(subject)}"
        if not lines:
            return start + "/>\n"
        lines.sort()
        return f"{start}>\n{''.join(lines)}{indent}</{kind}>\n"

    def identity(self, node: str) -> str:
        if node[0] == "<":
            return f' rdf:about="{_attribute(node[1:-1])}"'
        label = self.layout.labels.get(node)
        return f' rdf:nodeID="{label[2:]}"' if label else ""

    def member(self, node: str, indent: str) -> str:
        if node[0] == "<" or node in self.layout.labels:
            return f"{indent}<rdf:Description{self.identity(node)}/>\n"
        return self.node(node, indent)

    def literal(self, term: str) -> str:
        """The attributes, the end of the start tag and the text."""
        value, datatype, language = parse_literal(term)
        value = legal_in_xml(value, self.report)
        attribute = f' xml:lang="{language}"' if language else ""
        if datatype:
            attribute = f' rdf:datatype="{_attribute(datatype[1:-1])}"'
        return f"{attribute}>{value.translate(_ESCAPES)}"
