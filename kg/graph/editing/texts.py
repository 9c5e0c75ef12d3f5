"""Editing a term's label, definition, synonyms and other texts."""

from collections.abc import Iterable, Mapping

from kg.errors import ConflictError, InputError, NotFoundError
from kg.formats.owl.vocabulary import (
    preference,
)
from kg.formats.triples import (
    AXIOM_PARTS,
    Triple,
    annotated,
    parse_literal,
    text,
    value_of,
)
from kg.graph.editing.draft import TermDraft, Texts, listed
from kg.vocab import OIO, OWL, RDF, RDFS

Synonyms = Texts | Mapping[str, str]

_SCOPES = {s: OIO[f"has{s.title()}Synonym"] for s in ("exact", "broad", "narrow", "related")}


def set_text(
    draft: TermDraft, predicate: str, new: str | None, sources: Texts | None = None
) -> None:
    """Replace the English text. Its annotations stay, but for `sources` if they are given."""
    if new is None and sources is None:
        return
    draft.refuse_imported(predicate)
    texts = (value for value in draft.values(predicate) if not any(preference(value)[:2]))
    old = min(texts, key=preference, default="")
    if new is None and not old:
        raise InputError(f"{draft.id} has no definition for the sources to support.")
    new = value_of(old) if new is None else new.strip()
    if predicate == RDFS.label:
        _check_label(draft, new)
    if old:
        draft.statements.removed.append((draft.term, predicate, old))
    if not new:
        return
    language = parse_literal(old).language if old else ""
    value = draft.say(predicate, text(new) + f"@{language}" * bool(language))
    axioms = draft.axioms_on(predicate, old)
    for axiom in axioms:
        draft.replace((axiom, OWL.annotatedTarget, old), value)
    if sources is not None:
        _cite(draft, axioms, (draft.term, predicate, value), listed(sources))


def _check_label(draft: TermDraft, label: str) -> None:
    if not label:
        raise InputError("A term needs a label.")
    # Another ontology's term may have the same label.
    if others := set(filter(draft.is_alike, draft.names.bearers(label))) - {draft.term}:
        raise ConflictError(f"{label!r} is the label of {draft.shown(others)} already.")


def _cite(draft: TermDraft, axioms: list[str], triple: Triple, sources: list[str]) -> None:
    statements, cited = draft.statements, [(OIO.hasDbXref, text(source)) for source in sources]
    for axiom in axioms:
        said = statements.own(axiom, "", "")
        statements.removed += [t for t in said if t[1] == OIO.hasDbXref]
        if not cited and all(t[1] in (*AXIOM_PARTS, RDF.type, OIO.hasDbXref) for t in said):
            statements.removed += said
            statements.added = [t for t in statements.added if t[0] != axiom]
    if axioms:
        statements.added += [(axioms[0], *pair) for pair in cited]
    elif cited:
        draft.built.triples += annotated(triple, draft.built.node(), cited)


def add_texts(draft: TermDraft, predicate: str, values: Texts) -> None:
    held = set(map(value_of, draft.values(predicate)))
    for value in listed(values):
        if value not in held:
            draft.say(predicate, text(value))


def remove_texts(draft: TermDraft, noun: str, predicates: Iterable[str], values: Texts) -> None:
    own = [t for t in draft.statements.own(draft.term, "", "") if t[1] in predicates]
    for value in listed(values):
        if not (found := [triple for triple in own if value_of(triple[2]) == value]):
            raise NotFoundError(f"{draft.id} has no {noun} {value!r} of its own.")
        draft.statements.removed += found


def add_synonyms(draft: TermDraft, synonyms: Synonyms) -> None:
    scoped = synonyms if isinstance(synonyms, Mapping) else dict.fromkeys(listed(synonyms), "exact")
    for synonym, scope in scoped.items():
        if scope.lower() not in _SCOPES:
            raise InputError(f"{scope!r} is not a scope. Choose from {', '.join(_SCOPES)}.")
        add_texts(draft, _SCOPES[scope.lower()], synonym)
