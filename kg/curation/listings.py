"""The tables and cards that a curator sees."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kg.curation.ledger.history import SignedAnswer, signed
from kg.curation.ledger.inheritance import (
    NO,
    UNREAD,
    UNSURE,
    WORDS,
    YES,
    Labels,
    ancestor_counts,
    highest,
    is_open,
    reach,
)
from kg.curation.ledger.state import State
from kg.curation.ranking.keywords import Keyword
from kg.errors import InputError
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, row_of
from kg.learning.names import Names, listed_terms
from kg.progress import counted

LABELS = ("term", "label", "aspect", "answer", "inherited_from", "curator", "time", "rule", "note")


class Named(NamedTuple):
    term: str
    label: str


@dataclass(frozen=True)
class AnswerCard:
    """All that a curator needs to answer one term.

    Attributes:
        term: Its id.
        label: Its name.
        aspect: BP, MF or CC, in GO.
        definition: Its definition.
        synonyms: Its other names.
        parents: The `term` and `label` of each is_a parent.
        answer: Its label so far: yes, no, unsure or empty.
        inherited_from: The term that gave it that answer, if another did.
        covers: The open terms below it that a yes would settle, the most general first.
        history: Every answer that it was given, or had under an id that it took over.
    """

    term: str
    label: str
    aspect: str
    definition: str
    synonyms: Sequence[str]
    parents: Sequence[Named]
    answer: str
    inherited_from: str
    covers: Sequence[Named]
    history: Sequence[SignedAnswer]

    @property
    def standing(self) -> list[SignedAnswer]:
        """Its own answers that have not been withdrawn."""
        return [answer for answer in self.history if not answer.withdrawn]


class LabelOutcome(NamedTuple):
    """What one call of `Topic.label` did.

    Attributes:
        recorded: How many answers were recorded.
        withdrawn: How many earlier ones were withdrawn.
        changes: `term label before after` for each label that changed.
        requeued: How many branches lost their yes, and are to be read again.
        replaced: The answers that were withdrawn, as they stood before.
    """

    recorded: int
    withdrawn: int
    changes: Rows
    requeued: int
    replaced: Sequence[SignedAnswer]

    def __repr__(self) -> str:
        after = self.changes.column("after")
        said = counted(self.recorded, "answer")
        if self.withdrawn:
            said += f", with {counted(self.withdrawn, 'earlier one')} withdrawn"
        said += f": {counted(after.count('yes'), 'term')} became yes and {after.count('no'):,} no"
        if reopened := after.count(""):
            said += f", and {counted(reopened, 'is', 'are')} open again"
        if self.requeued:
            said += f"; {counted(self.requeued, 'branch is', 'branches are')} re-queued"
        return f"{said}."


def outcome(before: State, after: State) -> LabelOutcome:
    hierarchy = after.hierarchy
    rows = [
        (hierarchy.terms[t], hierarchy.labels[t], WORDS[before.labels[t]], WORDS[after.labels[t]])
        for t in np.flatnonzero(before.labels != after.labels).tolist()
    ]
    recorded = len(after.ledger.decisions) - len(before.ledger.decisions)
    step = after.ledger.steps[-1].number
    ids = {decision.id for decision in after.ledger.decisions if decision.withdrawn_in == step}
    gone = signed(before.ledger, (d for d in before.ledger.decisions if d.id in ids))
    requeued = len(after.ledger.reviews) - len(before.ledger.reviews)
    changes = Rows(("term", "label", "before", "after"), rows)
    return LabelOutcome(recorded, len(gone), changes, requeued, gone)


def marked(text: str, keywords: Sequence[str]) -> list[tuple[str, bool]]:
    """A text in pieces, each with whether it is a keyword."""
    read = sorted(map(Keyword.read, keywords), key=lambda keyword: -len(keyword.text))
    longest_first = "|".join(keyword.pattern for keyword in read)
    pieces = re.split(f"({longest_first})", text, flags=re.IGNORECASE) if keywords else [text]
    return [(piece, place % 2 == 1) for place, piece in enumerate(pieces) if piece]


def _named(hierarchy: Hierarchy, terms: Iterable[int]) -> list[Named]:
    return [Named(hierarchy.terms[term], hierarchy.labels[term]) for term in terms]


def covered(state: State, term: int) -> np.ndarray:
    below = reach(state.hierarchy, term, YES)
    below = below[is_open(state.labels[below]) & (below != term)]
    return below[np.argsort(ancestor_counts(state.hierarchy, below), kind="stable")]


def card(state: State, term: int, definition: str, synonyms: Sequence[str]) -> AnswerCard:
    hierarchy = state.hierarchy
    [(curie, label, aspect, answer, source, *_)] = labelled(state, [term])
    parents = _named(hierarchy, row_of(hierarchy.parents, term))
    covers = _named(hierarchy, covered(state, term))
    ids = {curie, *(decision.term for decision in state.former.get(term, []))}
    past = signed(state.ledger, (d for d in state.ledger.decisions if d.term in ids))
    about = curie, label, aspect, definition, synonyms, parents
    return AnswerCard(*about, answer, source, covers, past)


def labelled(state: State, terms: Iterable[int]) -> Rows:
    """Each term's label, and the decisions behind it."""
    ledger, hierarchy, rows = state.ledger, state.hierarchy, list[tuple[str, ...]]()
    for term in terms:
        curie = hierarchy.terms[term]
        row = curie, hierarchy.labels[term], str(hierarchy.aspects[term]), WORDS[state.labels[term]]
        if decision := state.source(term):
            agreeing = state.standing[hierarchy.index[decision.term]]
            curators = "; ".join(map(ledger.author, agreeing))
            rule, note = ledger.reasons(agreeing, curators)
            source = "" if decision.term == curie else decision.term
            time = ledger.numbered[decision.step].time
            rows.append((*row, source, curators, time, str(rule or ""), note))
        else:
            rows.append((*row, *[""] * 5))
    return Rows(LABELS, rows)


def members(state: State, which: str) -> np.ndarray:
    """The terms that are `yes`, the `top` ones of those, the `answered` ones, or `all` labelled."""
    if which == "top":
        return highest(state.hierarchy, state.labels == YES)
    chosen = {"yes": state.labels == YES, "answered": state.answers, "all": state.labels}
    if which not in chosen:
        raise InputError(f"Choose the terms yes, top, answered or all, not {which!r}.")
    return np.flatnonzero(chosen[which])


def genes(annotations: AnnotationMatrix, labels: Labels) -> Rows:
    """`gene symbol terms` for the genes that are annotated to a yes."""
    terms, yes = annotations.hierarchy.terms, labels == YES
    rows = []
    for gene in np.flatnonzero(annotations.direct @ yes).tolist():
        own = "|".join(terms[term] for term in row_of(annotations.direct, gene) if yes[term])
        rows.append((annotations.genes[gene], annotations.symbols[gene], own))
    return Rows(("gene", "symbol", "terms"), rows)


def cross_check(hierarchy: Hierarchy, labels: Labels, terms: Names) -> Rows:
    """The label of each term on an outside list; disagreements first."""
    report, places = Report(), set()
    for term in listed_terms(terms):
        places.update(live := hierarchy.live(term))
        if not live:
            report.warn(f"left out terms that are not live in {hierarchy.release}", term)
    report.tell()
    order, rows = [NO, UNSURE, UNREAD, YES], []
    for place in sorted(places, key=lambda place: (order.index(int(labels[place])), place)):
        about = hierarchy.terms[place], hierarchy.labels[place], str(hierarchy.aspects[place])
        rows.append((*about, WORDS[labels[place]] or "unread"))
    return Rows(("term", "label", "aspect", "answer"), rows)
