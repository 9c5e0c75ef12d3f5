"""The answers that curators hand in, placed in a hierarchy: given by id, or in a sheet."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from kg.curation.ledger.answering import Answer
from kg.curation.ledger.inheritance import CODES, NO, YES, Labels, contradictions
from kg.curation.ledger.state import State
from kg.curation.setups import rule_number
from kg.errors import InputError, KgError
from kg.formats.files import File
from kg.formats.identifiers import normalise_term
from kg.formats.report import Report
from kg.formats.tables.answers import SPELLINGS, answered_rows, table_name
from kg.formats.tables.reader import read_table
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.names import Names, listed_terms
from kg.progress import log

if TYPE_CHECKING:
    from kg.formats.tables.answers import Table


def gather(
    state: State,
    table: "Table | None",
    by_answer: Mapping[str, Names],
    rule: int | str | None,
    note: str,
) -> dict[int, Answer]:
    """A table's answers and those of listed terms. `rule` and `note` hold where a row has none."""
    hierarchy, rules = state.hierarchy, state.ledger.setup.rules
    answers: dict[int, Answer] = {}
    number, note = rule_number(rule, rules), note.strip()
    for row in () if table is None else answered_rows(table):
        try:
            answer = Answer(row.answer, rule_number(row.rule, rules) or number, row.note or note)
            _collect(answers, hierarchy, row.term, answer)
        except KgError as error:
            raise type(error)(f"{row.where}: {error}") from None
    for word, terms in by_answer.items():
        for term in listed_terms(terms):
            _collect(answers, hierarchy, term, Answer(word, number, note))
    return answers


def _collect(answers: dict[int, Answer], hierarchy: Hierarchy, term: str, answer: Answer) -> None:
    """Add an answer under its term's place, unless the term already has another."""
    place = int(hierarchy.locate([term])[0])
    if normalise_term(term) in hierarchy.replacements:
        live = hierarchy.terms[place], hierarchy.labels[place]
        log.warning('%s is merged or obsolete; using %s "%s".', term, *live)
    if (first := answers.setdefault(place, answer).answer) != answer.answer:
        both = f"{first or 'cleared'} and {answer.answer or 'cleared'}"
        raise InputError(f"{hierarchy.terms[place]} is both {both}. Keep one answer.")


def read_key(table: "Table", hierarchy: Hierarchy) -> Labels:
    """A table's yeses and noes as answers. Terms that the release lacks are left out."""
    answers, report = np.zeros(len(hierarchy), np.int8), Report(table_name(table))
    for where, term, answer, _, _ in answered_rows(table):
        place = hierarchy.index.get(term, hierarchy.index.get(normalise_term(term)))
        if place is None:
            report.warn(f"skipped terms that are not live in {hierarchy.release}", term)
        elif answer != "unsure":
            if answers[place] == -CODES[answer]:
                raise InputError(f"{where}: {term} is both yes and no. Keep one answer.")
            answers[place] = CODES[answer]
    report.tell()
    yes, no = (np.flatnonzero(answers == answer) for answer in (YES, NO))
    for upper, lower in contradictions(hierarchy, yes, no):
        raise InputError(
            f"{table_name(table)}: {hierarchy.terms[lower]} is no, but lies below "
            f"{hierarchy.terms[upper]}, a yes. Make the upper term no, or the lower term yes."
        )
    return answers


def unrecorded(sheet: File, state: State) -> list[str]:
    """The terms to which a sheet gives an answer that the topic does not have."""
    recorded = {(decision.term, decision.answer) for decision in state.ledger.given}
    live, terms = state.hierarchy.live, state.hierarchy.terms

    def is_recorded(term: str, answer: str) -> bool:
        ids = normalise_term(term), *(terms[place] for place in live(term))
        return any((curie, SPELLINGS.get(answer.casefold())) in recorded for curie in ids)

    filled = read_table(sheet, {"term": (), "answer": ()})
    return [term for term, answer, _ in filled if answer and not is_recorded(term, answer)]
