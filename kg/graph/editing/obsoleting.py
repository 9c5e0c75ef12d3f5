"""Making a term obsolete, and handing its uses to its replacement."""

from collections.abc import Iterable
from functools import partial
from itertools import chain

from kg.errors import ConflictError, InputError
from kg.formats.obo.tags import is_reserved
from kg.formats.owl.constructs import DECLARATIONS
from kg.formats.owl.vocabulary import (
    CLASS_TYPES,
    is_named,
    preferred,
)
from kg.formats.triples import (
    AXIOM_PARTS,
    Triple,
    literal,
)
from kg.graph.editing.draft import TermDraft, Texts, listed
from kg.graph.editing.texts import set_text
from kg.graph.updates.orphaned_axioms import Match
from kg.progress import counted, log
from kg.reachability import predecessors
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS, REPLACED_BY


def retire(draft: TermDraft, replaced_by: str | None, consider: Texts, reason: str | None) -> None:
    """The term loses its logic. What used it uses the replacement, which is then required."""
    statements, term = draft.statements, draft.term
    if term in draft.names.obsolete:
        raise ConflictError(f"{draft.id} is obsolete already.")
    if any(_is_logic(t) or t[1] == RDFS.label for t in statements.imported(term, "", "")):
        raise ConflictError(draft.from_import())
    heir = _live(draft, replaced_by) if replaced_by else ""
    _redirect(draft, heir)
    draft.unlink(filter(_is_logic, statements.own(term, "", "")))
    if label := preferred(draft.values(RDFS.label)):
        set_text(draft, RDFS.label, f"obsolete {label.removeprefix('obsolete ')}")
    if (said := preferred(draft.values(DEFINITION))) and not said.startswith("OBSOLETE"):
        set_text(draft, DEFINITION, f"OBSOLETE. {said}")
    if reason and reason.strip():
        # OBO allows a term one comment.
        set_text(draft, RDFS.comment, f"{preferred(draft.values(RDFS.comment))} {reason}")
    statements.removed += [(term, OWL.deprecated, v) for v in draft.values(OWL.deprecated)]
    draft.say(OWL.deprecated, literal(True))
    if heir:
        draft.say(REPLACED_BY, heir)
    for other in map(partial(_live, draft), listed(consider)):
        draft.say(OIO.consider, other)


def _live(draft: TermDraft, name: str) -> str:
    kind = OWL.Class if draft.below == RDFS.subClassOf else min(draft.names.kinds[draft.term])
    if (other := draft.built.entity(name, kind)[0]) == draft.term:
        raise InputError(f"{draft.id} cannot take its own place.")
    return other


def _redirect(draft: TermDraft, heir: str) -> None:
    own, term = draft.statements.own, draft.term
    if imported := list(filter(_is_logic, draft.statements.imported("", "", term))):
        named = draft.shown(chain(*(_owners(draft.statements.imported, t) for t in imported)))
        raise ConflictError(f"An import uses {draft.id}, for {named}. Change that file first.")
    uses = [t for t in own("", "", term) if _is_logic(t) and _owners(own, t) != {term}]
    # That two classes are disjoint says nothing of the one that stays.
    mutual = [t for t in uses if t[1] in (OWL.disjointWith, OWL.inverseOf) and is_named(t[0])]
    draft.unlink(mutual)
    uses = [triple for triple in uses if triple not in mutual]
    if uses and not heir:
        users = {owner for triple in uses for owner in _owners(own, triple)}
        raise ConflictError(
            f"{draft.id} is used by {draft.shown(users) or 'a general axiom'}. Change that "
            "first, or name a replacement with replaced_by."
        )
    for subject, predicate, _ in uses:
        if subject == heir:  # A child that takes its parent's place takes its parents too.
            draft.statements.removed.append((heir, predicate, term))
            above = (v for v in draft.values(predicate) if is_named(v) and v != heir)
            draft.statements.added += [(heir, predicate, parent) for parent in above]
            continue
        draft.replace((subject, predicate, term), heir)
        for axiom in draft.axioms_on(predicate, term, subject):
            draft.replace((axiom, OWL.annotatedTarget, term), heir)
    if uses:
        log.info("Moved %s to %s.", counted(len(uses), "use"), draft.shown([heir]))


def _is_logic(triple: Triple) -> bool:
    _, predicate, value = triple
    if predicate == RDF.type:
        return value not in DECLARATIONS and value not in CLASS_TYPES
    return is_reserved(predicate) and predicate not in AXIOM_PARTS


def _owners(match: Match, triple: Triple) -> set[str]:
    """The terms whose axioms a triple is part of."""

    def users(node: str) -> Iterable[str]:
        if node[0] == "_":
            yield from (s for s, p, _ in match("", "", node) if p not in AXIOM_PARTS)
            # Some tools annotate a copy of an expression.
            for axiom, _, _ in match("", OWL.annotatedTarget, node):
                yield from (o for _, p, o in match(axiom, "", "") if p == OWL.annotatedSource)

    return {node for node in predecessors([triple[0]], users) if node[0] == "<"}
