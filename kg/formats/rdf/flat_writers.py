"""N-Triples and JSON-LD: every node at the top level, sorted, with stable blank-node labels."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO

from kg.formats.files import File, write_text
from kg.formats.rdf.blank_nodes import referrers, stable_labels
from kg.formats.rdf.layout import prefixes_for
from kg.formats.rdf.statements import by_subject
from kg.formats.report import Report
from kg.formats.triples import Triple, parse_literal, value_of
from kg.vocab import RDF

Node = tuple[str, list[tuple[str, str]]]


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    nodes = _sorted_nodes(triples)
    with write_text(path) as out:
        if format == "jsonld":
            _write_jsonld(list(nodes), out, report)
        else:
            for subject, pairs in nodes:
                out.writelines([f"{subject} {p} {o} .\n" for p, o in pairs])


def _sorted_nodes(triples: Iterable[Triple]) -> Iterator[Node]:
    statements = by_subject(triples)
    pointing = referrers(statements)
    blank = [*pointing, *(subject for subject in statements if subject[0] == "_")]
    label = stable_labels(blank, statements, pointing).get
    for name, subject in sorted((label(subject, subject), subject) for subject in statements):
        yield name, sorted([(p, label(o, o)) for p, o in statements[subject]])


def _write_jsonld(nodes: list[Node], out: IO[str], report: Report) -> None:
    """One node a line. Properties are prefixed names; ids stay whole IRIs."""
    iris = {
        term for s, pairs in nodes for pair in ((s,), *pairs) for term in pair if term[0] == "<"
    }
    # An IRI whose scheme is also a prefix would be read as a prefixed name.
    schemes = {term[1:].partition(":")[0] for term in iris}
    prefixes = {b: p for b, p in prefixes_for(report.prefixes).items() if p not in schemes}
    context = {prefix: base for base, prefix in prefixes.items() if prefix in report.prefixes}
    keys = {}
    for predicate in {p for _, pairs in nodes for p, _ in pairs}:
        address = keys[predicate] = predicate[1:-1]
        base = address[: max(address.rfind("/"), address.rfind("#")) + 1]
        if base in prefixes and base != address:
            context[prefixes[base]] = base
            keys[predicate] = f"{prefixes[base]}:{address.removeprefix(base)}"
    encode = json.JSONEncoder(ensure_ascii=False, sort_keys=True).encode
    out.write(f'{{"@context": {encode(context)},\n"@graph": [')
    for index, (subject, pairs) in enumerate(nodes):
        values: dict[str, list[object]] = defaultdict(list)
        for predicate, value in pairs:
            if predicate == RDF.type and value[0] != '"':
                values["@type"].append(value_of(value))
            else:
                values[keys[predicate]].append(_json_value(value))
        node = {key: items if len(items) > 1 else items[0] for key, items in values.items()}
        out.write((",\n" if index else "\n") + encode({"@id": value_of(subject), **node}))
    out.write("\n]}\n")


def _json_value(term: str) -> object:
    if term[0] != '"':
        return {"@id": value_of(term)}
    value, datatype, language = parse_literal(term)
    if language:
        return {"@value": value, "@language": language}
    return {"@value": value, "@type": datatype[1:-1]} if datatype else value
