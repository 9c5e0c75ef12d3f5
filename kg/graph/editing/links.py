"""Editing a term's parents and its logical definition."""

from collections import Counter

from kg.errors import InputError, NotFoundError
from kg.formats.owl.vocabulary import (
    is_named,
)
from kg.formats.triples import (
    Triple,
    value_of,
)
from kg.graph.editing.draft import TermDraft, Texts, listed
from kg.graph.editing.statements import built_of
from kg.graph.updates.orphaned_axioms import Match, match_listed
from kg.vocab import OWL, RDF, RDFS


def add_parents(draft: TermDraft, parents: Texts) -> list[str]:
    added = []
    for parent in listed(parents):
        size = len(draft.built.triples)
        added.append(node := _parent(draft, parent))
        if _equal_links(draft, draft.below, node):
            del draft.built.triples[size:]
        else:
            draft.say(draft.below, node)
    return added


def remove_parents(draft: TermDraft, parents: Texts) -> None:
    for parent in listed(parents):
        size, used = len(draft.built.triples), dict(draft.built.used)
        if not (links := _equal_links(draft, draft.below, _parent(draft, parent))):
            raise NotFoundError(
                f"{draft.dataset.name} does not state {parent!r} as a parent of {draft.id}. "
                "It may come from a logical definition, a further ancestor or an import."
            )
        del draft.built.triples[size:]
        draft.built.used = used
        draft.unlink(links)


def _parent(draft: TermDraft, parent: str) -> str:
    if draft.below == RDFS.subClassOf:
        return draft.built.of_class(parent)
    return draft.built.of_property(parent, min(draft.names.kinds[draft.term]))


def define(draft: TermDraft, expression: str | None) -> None:
    """Replace the logical definition. "" removes it."""
    if expression is None:
        return
    if draft.below != RDFS.subClassOf:
        raise InputError(f"{draft.id} is a relation, and only a class has a logical definition.")
    draft.refuse_imported(OWL.equivalentClass)
    size = len(draft.built.triples)
    node = draft.built.of_class(expression) if expression.strip() else ""
    same = _equal_links(draft, OWL.equivalentClass, node) if node else []
    own = draft.statements.own(draft.term, "", "")
    defining = (t for t in own if t[1] == OWL.equivalentClass and not is_named(t[2]))
    draft.unlink(triple for triple in defining if triple not in same)
    if same:
        del draft.built.triples[size:]
    elif node:
        draft.say(OWL.equivalentClass, node)


def _equal_links(draft: TermDraft, predicate: str, node: str) -> list[Triple]:
    shape = _shape(match_listed(draft.built.triples), node)
    equal = (v for v in draft.values(predicate) if _shape(draft.statements.own, v) == shape)
    return [(draft.term, predicate, value) for value in equal]


def _shape(match: Match, node: str) -> object:
    """Equal for two copies of an expression, in whichever order they list their parts."""
    said: dict[str, set[tuple[str, str]]] = {}
    for subject, predicate, value in built_of(match, node):
        if predicate not in (RDF.rest, RDF.type):
            plain = "_" if value[0] == "_" else value_of(value)
            said.setdefault(subject, set()).add((predicate, plain))
    return Counter(map(frozenset, said.values())) if said else node
