"""Carrying a topic's answers over to another release of its ontology."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from kg.curation.ledger.answering import orphans, wording_digest
from kg.curation.ledger.inheritance import YES, contradictions
from kg.curation.ledger.record import Decision, Ledger, Step, by_term
from kg.curation.ledger.state import State
from kg.errors import InputError
from kg.formats.tables.rows import Rows
from kg.graph.ontology.hierarchy import Hierarchy


class Release(NamedTuple):
    hierarchy: Hierarchy
    definitions: Sequence[str]
    retired_names: Mapping[str, str]

    def definition(self, term: str) -> str:
        place = self.hierarchy.index.get(term)
        return "" if place is None else self.definitions[place]


class Listed(NamedTuple):
    """A row of the listing, which is also a sheet of answers.

    `answer` repeats `former_answer` only where nothing but the term's wording changed.
    """

    term: str
    label: str
    former_answer: str
    change: str
    other: str
    other_label: str
    action: str
    answer: str = ""
    rule: str = ""
    note: str = ""
    former_definition: str = ""
    definition: str = ""


def migrate(
    ledger: Ledger, step: Step, release: Release, old: Release | None
) -> tuple[Ledger, Rows]:
    """The ledger for the new release, and a row for each change."""
    new, definitions, _ = release
    agreeing = by_term(ledger.standing())
    standing = [decisions[0] for decisions in agreeing.values()]
    if standing and not any(d.term in new.index or d.term in new.replacements for d in standing):
        raise InputError(f"{new.release} has none of the topic's terms. Is it the same ontology?")
    rows: list[Listed] = []
    withdrawn: list[Decision] = []
    # A term's answers in the new release: several where terms were merged.
    carried: dict[str, dict[int, Decision]] = {"yes": {}, "no": {}, "unsure": {}}
    reviews: dict[int, tuple[str, str]] = {}

    def note(decision: Decision, change: str, other: int | None, action: str) -> None:
        named = ("", "") if other is None else (new.terms[other], new.labels[other])
        row = Listed(decision.term, decision.name, decision.answer, change, *named, action)
        rule, why = ledger.reasons(agreeing[decision.term], step.curator)
        rows.append(row._replace(rule=str(rule or ""), note=why))
        withdrawn.extend(agreeing[decision.term])

    for decision in standing:
        places = new.live(decision.term)
        carried[decision.answer].update(dict.fromkeys(places, decision))
        if not places:
            note(decision, "obsolete", None, "dropped")
        for place in places:
            if decision.term not in new.index:
                change = "merged"
                reason = f'it takes the place of {decision.term} "{decision.name}"'
            elif wording_digest(new.labels[place], definitions[place]) == decision.wording:
                continue
            elif wording_digest(new.labels[place], "") == wording_digest(decision.name, ""):
                change, reason = "redefined", "its definition changed"
            else:
                change, reason = "renamed", f'its name was "{decision.name}"'
            note(decision, change, None if change == "redefined" else place, "re-queued")
            reviews.setdefault(place, (decision.answer, reason))
    yes, no = (np.array(sorted(carried[answer]), np.intp) for answer in ("yes", "no"))
    disputed: dict[int, tuple[str, str]] = {}
    for upper, lower in contradictions(new, yes, no):
        note(carried["yes"][upper], "conflict", lower, "re-queued: make it no, or the other yes")
        reason = f'the no for {new.terms[lower]} "{new.labels[lower]}" now lies at or below it'
        disputed.setdefault(upper, ("yes", reason))
    reviews = disputed | {place: entry for place, entry in reviews.items() if place not in disputed}
    # A term that another was merged into is no longer the term that was answered.
    answered = {decision.term: decision for decision in standing}
    for place in reviews:
        if (own := answered.get(new.terms[place])) and own not in withdrawn:
            note(own, "absorbed another", None, "re-queued")
    asked = {new.terms[place]: entry for place, entry in reviews.items()}
    # Reviews that were still open follow their terms.
    for review in ledger.reviews:
        if review.term not in new.index and _is_open(ledger, review.term, review.step):
            for place in new.live(review.term):
                if new.terms[place] not in answered:
                    asked.setdefault(new.terms[place], (review.former, review.reason))
    moved = State(ledger.after(step, withdraw=withdrawn), new)
    for term, former, reason in orphans(moved, list(disputed)):
        asked.setdefault(term, (former, reason))
    if branches := (State(ledger, old.hierarchy).with_branches() if old else ledger).branches:
        was = {term for branch in branches for term in branch.terms.split()}
        rows += _inherited(was, {decision.term for decision in withdrawn}, moved, yes, release)
    queued = [(term, *entry) for term, entry in asked.items()]
    return ledger.after(step, withdraw=withdrawn, review=queued), _sheet(rows, release, old)


def _sheet(rows: Sequence[Listed], new: Release, old: Release | None) -> Rows:
    doubtful = {row.term for row in rows if row.change == "conflict"}
    doubtful |= {row.other for row in rows if row.change == "merged"}

    def filled(row: Listed) -> Listed:
        stands = row.change in ("renamed", "redefined") and row.term not in doubtful
        return row._replace(
            answer=row.former_answer if stands else "",
            former_definition=old.definition(row.term) if old else "",
            definition=new.definition(row.other if row.change == "merged" else row.term),
        )

    return Rows(Listed._fields, list(map(filled, rows)))


def _is_open(ledger: Ledger, term: str, step: int) -> bool:
    return not any(d.term == term and d.step > step for d in ledger.given)


def _inherited(
    was: set[str], listed: set[str], after: State, carried: np.ndarray, release: Release
) -> list[Listed]:
    """The terms whose yes comes or goes, but for those whose own answer is `listed` already."""
    new = after.hierarchy
    now = {new.terms[term] for term in np.flatnonzero(after.labels == YES).tolist()}
    below = {new.terms[term] for term in np.unique(new.descendants[carried].indices)}
    lost = was - now - listed
    changes = [
        (now - was, "", "now below a yes", "inherits it"),
        ((lost & new.index.keys()) - below, "yes", "no longer below a yes", "loses it"),
        (lost - new.index.keys(), "yes", "retired below a yes", "loses it"),
        (lost & below, "yes", "below a re-queued yes", "waits for it"),
    ]

    def name(term: str) -> str:
        place = new.index.get(term)
        return release.retired_names.get(term, "") if place is None else new.labels[place]

    return [
        Listed(term, name(term), answer, change, "", "", action)
        for terms, answer, change, action in changes
        for term in sorted(terms)
    ]
