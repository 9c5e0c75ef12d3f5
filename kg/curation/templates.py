"""Topics that ship with the package: `NAME-keywords.txt`, `NAME-rules.txt`, `NAME-labels.tsv`."""

from collections import defaultdict
from dataclasses import replace

from kg.curation.ledger.answering import Answer, record
from kg.curation.ledger.record import Ledger
from kg.curation.ledger.state import State
from kg.curation.setups import read_keywords, read_rules, revised, rule_number
from kg.curation.stored_topic import IS_A
from kg.errors import NotFoundError
from kg.formats.report import Report
from kg.formats.tables.reader import read_table
from kg.graph.ontology.ontology import Ontology
from kg.resources import resource

_KEYWORDS = "-keywords.txt"


def template_names() -> list[str]:
    files = resource("ontologies").glob(f"*{_KEYWORDS}")
    return sorted(file.name.removesuffix(_KEYWORDS) for file in files)


def started(ledger: Ledger, name: str, ontology: Ontology, time: str) -> Ledger:
    """A new ledger with a template's keywords, rules and labels before its own."""
    if name not in template_names():
        raise NotFoundError(f"No template is named {name}. There is {', '.join(template_names())}.")
    keywords = read_keywords(resource("ontologies", name + _KEYWORDS))
    rules = read_rules(resource("ontologies", f"{name}-rules.txt"))
    own, hierarchy = ledger.setup, ontology.hierarchy(IS_A)
    setup = revised(own, [*keywords, *own.keywords], [*rules, *own.rules])
    ledger, report = replace(ledger, setup=setup), Report()
    columns = dict.fromkeys(("term", "answer", "rule", "source"), ())
    by_source: dict[str, dict[int, Answer]] = defaultdict(dict)
    for term, answer, rule, source, _ in read_table(
        resource("ontologies", f"{name}-labels.tsv"), columns
    ):
        # Merged ids are not followed: the term that absorbed one may be far broader.
        if term in hierarchy.index:
            by_source[source][hierarchy.index[term]] = Answer(answer, rule_number(rule, rules))
        else:
            report.warn(f"skipped starting labels for terms that {hierarchy.release} lacks", term)
    report.tell()
    for source, answers in by_source.items():
        step = ledger.next_step("label", source, time)
        ledger = record(State(ledger, hierarchy), answers, step, ontology.texts().definitions)
    return ledger
