"""Adding, changing and obsoleting a term, by OBO's conventions."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain

from kg.errors import ConflictError, InputError, NotFoundError
from kg.formats.identifiers import Prefixes
from kg.formats.obo.tags import is_reserved
from kg.formats.owl.constructs import DECLARATIONS
from kg.formats.owl.entity_names import NAMING, EntityNames
from kg.formats.owl.manchester import Expressions
from kg.formats.owl.ownership import own_terms
from kg.formats.owl.vocabulary import (
    CLASS_TYPES,
    SYNONYMS,
    is_built_in,
    is_named,
    preference,
    preferred,
)
from kg.formats.triples import (
    AXIOM_PARTS,
    Triple,
    annotated,
    literal,
    parse_literal,
    text,
    value_of,
)
from kg.graph.editing.statements import Statements, built_of
from kg.graph.updates.editable import Editable
from kg.graph.updates.graph_edits import GraphEdits, editing
from kg.graph.updates.orphaned_axioms import Match, match_listed
from kg.progress import counted, log
from kg.reachability import predecessors
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS, REPLACED_BY

Texts = str | Sequence[str]
Synonyms = Texts | Mapping[str, str]

USERS_NAMED = 5

_SCOPES = {s: OIO[f"has{s.title()}Synonym"] for s in ("exact", "broad", "narrow", "related")}
_NUMBERED = re.compile(r"<(.*\D)(\d+)>")


def listed(given: Texts | None) -> list[str]:
    """Never split at commas, which names and synonyms have."""
    items = [given] if isinstance(given, str) else given or ()
    return [item.strip() for item in items if item.strip()]


@contextmanager
def editing_term(graph: Editable, description: str, name: str | None) -> Iterator["TermEditor"]:
    with editing(graph, description) as edits:
        yield (editor := TermEditor(edits, name))
        editor.apply()


class TermEditor:
    """Gathers the changes to one term, which `open` or `create` picks, until `apply`."""

    def __init__(self, edits: GraphEdits, name: str | None) -> None:
        change = edits.change
        self.dataset = change.pick("ontology", name)
        self._statements, self._ontology = Statements(edits, self.dataset), change.ontology(name)
        naming = chain(
            self._ontology.solve("statements_about", property=[p for p in NAMING if p != RDF.type]),
            self._ontology.solve(
                "statements_about", property=[RDF.type], value=[*DECLARATIONS, *CLASS_TYPES]
            ),
        )
        self._names = EntityNames(
            ((s, p, o) for s, p, o in naming), Prefixes(self.dataset.prefixes)
        )
        self._built, self._term = Expressions(self._names), ""

    @property
    def id(self) -> str:
        return self._names.prefixes.contract(self._term)

    def open(self, identifier: str) -> None:
        self._term = self._ontology.relation(identifier) or self._ontology.look_up(identifier)[0]
        if self._term not in self._names.kinds and not self._statements.own(self._term, "", ""):
            live = self._ontology.card(identifier).term
            if live != self.id:
                raise ConflictError(f"{identifier} was merged into {live}. Edit that term.")

    def create(self, identifier: str | None, label: str, parents: Texts) -> None:
        """A new term takes the namespace of its parents, where the ontology has namespaces."""
        if not label.strip():
            raise InputError("A new term needs a label.")
        self._term = self._names.identified(identifier.strip()) if identifier else self._next_id()
        if self._term in self._names.kinds or self.id in self._ontology:
            raise ConflictError(f"{self.dataset.name} has a term {self.id} already.")
        self._say(RDF.type, OWL.Class)
        self._set_text(RDFS.label, label)
        above = [self._ontology.facts(p) for p in self.add_parents(parents) if p[0] == "<"]
        if namespaces := [name for facts in above for name in facts[OIO.hasOBONamespace]]:
            self._say(OIO.hasOBONamespace, namespaces[0])
        if any(facts[OIO.id] for facts in above):
            self._say(OIO.id, text(self.id))

    def _next_id(self) -> str:
        """One past the highest number in the ontology's id space, retired ids included."""
        terms = {*self._names.kinds, *(row[0] for row in self._ontology.retired())}
        own = own_terms(self.dataset.ontology, terms)
        numbered = [found for term in own if (found := _NUMBERED.fullmatch(term))]
        if not numbered:
            raise InputError(f"The terms of {self.dataset.name} are not numbered. Give an id.")
        [(stem, _)] = Counter(found[1] for found in numbered).most_common(1)
        highest = max((found[2] for found in numbered if found[1] == stem), key=int)
        return f"<{stem}{int(highest) + 1:0{len(highest)}}>"

    def rename(self, label: str | None) -> None:
        self._set_text(RDFS.label, label)

    def describe(
        self,
        definition: str | None,
        sources: Texts | None,
        comment: str | None,
        equivalent_to: str | None,
        synonyms: Synonyms,
        xrefs: Texts,
    ) -> None:
        self._set_text(DEFINITION, definition, sources)
        self._set_text(RDFS.comment, comment)
        self._define(equivalent_to)
        self._add_synonyms(synonyms)
        self._add_texts(OIO.hasDbXref, xrefs)

    def remove(self, parents: Texts, synonyms: Texts, xrefs: Texts) -> None:
        self._remove_parents(parents)
        self._remove_texts("synonym", SYNONYMS, synonyms)
        self._remove_texts("cross-reference", [OIO.hasDbXref], xrefs)

    def _set_text(self, predicate: str, new: str | None, sources: Texts | None = None) -> None:
        """Replace the English text. Its annotations stay, but for `sources` if they are given."""
        if new is None and sources is None:
            return
        self._refuse_imported(predicate)
        texts = (value for value in self._values(predicate) if not any(preference(value)[:2]))
        old = min(texts, key=preference, default="")
        if new is None and not old:
            raise InputError(f"{self.id} has no definition for the sources to support.")
        new = value_of(old) if new is None else new.strip()
        if predicate == RDFS.label:
            self._check_label(new)
        if old:
            self._statements.removed.append((self._term, predicate, old))
        if not new:
            return
        language = parse_literal(old).language if old else ""
        value = self._say(predicate, text(new) + f"@{language}" * bool(language))
        axioms = self._axioms_on(predicate, old)
        for axiom in axioms:
            self._replace((axiom, OWL.annotatedTarget, old), value)
        if sources is not None:
            self._cite(axioms, (self._term, predicate, value), listed(sources))

    def _check_label(self, label: str) -> None:
        if not label:
            raise InputError("A term needs a label.")
        # Another ontology's term may have the same label.
        if others := set(filter(self._is_alike, self._names.bearers(label))) - {self._term}:
            raise ConflictError(f"{label!r} is the label of {self._shown(others)} already.")

    def _is_alike(self, term: str) -> bool:
        return self._names.prefixes.contract(term).partition(":")[0] == self.id.partition(":")[0]

    def _cite(self, axioms: list[str], triple: Triple, sources: list[str]) -> None:
        statements, cited = self._statements, [(OIO.hasDbXref, text(source)) for source in sources]
        for axiom in axioms:
            said = statements.own(axiom, "", "")
            statements.removed += [t for t in said if t[1] == OIO.hasDbXref]
            if not cited and all(t[1] in (*AXIOM_PARTS, RDF.type, OIO.hasDbXref) for t in said):
                statements.removed += said
                statements.added = [t for t in statements.added if t[0] != axiom]
        if axioms:
            statements.added += [(axioms[0], *pair) for pair in cited]
        elif cited:
            self._built.triples += annotated(triple, self._built.node(), cited)

    def _add_texts(self, predicate: str, values: Texts) -> None:
        held = set(map(value_of, self._values(predicate)))
        for value in listed(values):
            if value not in held:
                self._say(predicate, text(value))

    def _remove_texts(self, noun: str, predicates: Iterable[str], values: Texts) -> None:
        own = [t for t in self._statements.own(self._term, "", "") if t[1] in predicates]
        for value in listed(values):
            if not (found := [triple for triple in own if value_of(triple[2]) == value]):
                raise NotFoundError(f"{self.id} has no {noun} {value!r} of its own.")
            self._statements.removed += found

    def _add_synonyms(self, synonyms: Synonyms) -> None:
        scoped = (
            synonyms if isinstance(synonyms, Mapping) else dict.fromkeys(listed(synonyms), "exact")
        )
        for synonym, scope in scoped.items():
            if scope.lower() not in _SCOPES:
                raise InputError(f"{scope!r} is not a scope. Choose from {', '.join(_SCOPES)}.")
            self._add_texts(_SCOPES[scope.lower()], synonym)

    def add_parents(self, parents: Texts) -> list[str]:
        added = []
        for parent in listed(parents):
            size = len(self._built.triples)
            added.append(node := self._parent(parent))
            if self._equal_links(self._below, node):
                del self._built.triples[size:]
            else:
                self._say(self._below, node)
        return added

    def _remove_parents(self, parents: Texts) -> None:
        for parent in listed(parents):
            size, used = len(self._built.triples), dict(self._built.used)
            if not (links := self._equal_links(self._below, self._parent(parent))):
                raise NotFoundError(
                    f"{self.dataset.name} does not state {parent!r} as a parent of {self.id}. "
                    "It may come from a logical definition, a further ancestor or an import."
                )
            del self._built.triples[size:]
            self._built.used = used
            self._unlink(links)

    @property
    def _below(self) -> str:
        is_class = OWL.Class in self._names.kinds.get(self._term, [OWL.Class])
        return RDFS.subClassOf if is_class else RDFS.subPropertyOf

    def _parent(self, parent: str) -> str:
        if self._below == RDFS.subClassOf:
            return self._built.of_class(parent)
        return self._built.of_property(parent, min(self._names.kinds[self._term]))

    def _define(self, expression: str | None) -> None:
        """Replace the logical definition. "" removes it."""
        if expression is None:
            return
        if self._below != RDFS.subClassOf:
            raise InputError(f"{self.id} is a relation, and only a class has a logical definition.")
        self._refuse_imported(OWL.equivalentClass)
        size = len(self._built.triples)
        node = self._built.of_class(expression) if expression.strip() else ""
        same = self._equal_links(OWL.equivalentClass, node) if node else []
        own = self._statements.own(self._term, "", "")
        defining = (t for t in own if t[1] == OWL.equivalentClass and not is_named(t[2]))
        self._unlink(triple for triple in defining if triple not in same)
        if same:
            del self._built.triples[size:]
        elif node:
            self._say(OWL.equivalentClass, node)

    def retire(self, replaced_by: str | None, consider: Texts, reason: str | None) -> None:
        """The term loses its logic. What used it uses the replacement, which is then required."""
        statements, term = self._statements, self._term
        if term in self._names.obsolete:
            raise ConflictError(f"{self.id} is obsolete already.")
        if any(_is_logic(t) or t[1] == RDFS.label for t in statements.imported(term, "", "")):
            raise ConflictError(self._from_import())
        heir = self._live(replaced_by) if replaced_by else ""
        self._redirect(heir)
        self._unlink(filter(_is_logic, statements.own(term, "", "")))
        if label := preferred(self._values(RDFS.label)):
            self._set_text(RDFS.label, f"obsolete {label.removeprefix('obsolete ')}")
        if (said := preferred(self._values(DEFINITION))) and not said.startswith("OBSOLETE"):
            self._set_text(DEFINITION, f"OBSOLETE. {said}")
        if reason and reason.strip():
            # OBO allows a term one comment.
            self._set_text(RDFS.comment, f"{preferred(self._values(RDFS.comment))} {reason}")
        statements.removed += [(term, OWL.deprecated, v) for v in self._values(OWL.deprecated)]
        self._say(OWL.deprecated, literal(True))
        if heir:
            self._say(REPLACED_BY, heir)
        for other in map(self._live, listed(consider)):
            self._say(OIO.consider, other)

    def _live(self, name: str) -> str:
        kind = OWL.Class if self._below == RDFS.subClassOf else min(self._names.kinds[self._term])
        if (other := self._built.entity(name, kind)[0]) == self._term:
            raise InputError(f"{self.id} cannot take its own place.")
        return other

    def _redirect(self, heir: str) -> None:
        own, term = self._statements.own, self._term
        if imported := list(filter(_is_logic, self._statements.imported("", "", term))):
            named = self._shown(chain(*(_owners(self._statements.imported, t) for t in imported)))
            raise ConflictError(f"An import uses {self.id}, for {named}. Change that file first.")
        uses = [t for t in own("", "", term) if _is_logic(t) and _owners(own, t) != {term}]
        # That two classes are disjoint says nothing of the one that stays.
        mutual = [t for t in uses if t[1] in (OWL.disjointWith, OWL.inverseOf) and is_named(t[0])]
        self._unlink(mutual)
        uses = [triple for triple in uses if triple not in mutual]
        if uses and not heir:
            users = {owner for triple in uses for owner in _owners(own, triple)}
            raise ConflictError(
                f"{self.id} is used by {self._shown(users) or 'a general axiom'}. Change that "
                "first, or name a replacement with replaced_by."
            )
        for subject, predicate, _ in uses:
            if subject == heir:  # A child that takes its parent's place takes its parents too.
                self._statements.removed.append((heir, predicate, term))
                above = (v for v in self._values(predicate) if is_named(v) and v != heir)
                self._statements.added += [(heir, predicate, parent) for parent in above]
                continue
            self._replace((subject, predicate, term), heir)
            for axiom in self._axioms_on(predicate, term, subject):
                self._replace((axiom, OWL.annotatedTarget, term), heir)
        if uses:
            log.info("Moved %s to %s.", counted(len(uses), "use"), self._shown([heir]))

    def apply(self) -> None:
        names, triples = self._names, self._built.triples
        for entity, kind in self._built.used.items():
            shown = self._shown([entity])
            if entity in names.obsolete:
                raise InputError(f"{shown} is obsolete. See `kg term {shown}`.")
            if entity not in names.kinds and entity != self._term and shown not in self._ontology:
                if self._is_alike(entity):
                    raise NotFoundError(f"{self.dataset.name} has no term {shown}.")
                log.warning("%s lacks %s, which is only declared.", self.dataset.name, shown)
                triples.append((entity, RDF.type, kind))
        notes = {p for _, p, _ in triples + self._statements.added if not is_built_in(p)}
        triples += [(p, RDF.type, OWL.AnnotationProperty) for p in notes - names.kinds.keys()]
        self._statements.add_new(triples)
        self._statements.apply()

    def _say(self, predicate: str, value: str) -> str:
        self._built.triples.append((self._term, predicate, value))
        return value

    def _replace(self, triple: Triple, value: str) -> None:
        self._statements.removed.append(triple)
        self._statements.added.append((*triple[:2], value))

    def _values(self, predicate: str) -> list[str]:
        """The term's own values, but for those that this edit removes."""
        said = self._statements.own(self._term, "", "")
        return [t[2] for t in said if t[1] == predicate and t not in self._statements.removed]

    def _axioms_on(self, predicate: str, value: str, subject: str = "") -> list[str]:
        own = self._statements.own
        axioms = (axiom for axiom, _, _ in own("", OWL.annotatedSource, subject or self._term))
        ends = {(OWL.annotatedProperty, predicate), (OWL.annotatedTarget, value)}
        return [axiom for axiom in axioms if ends <= {t[1:] for t in own(axiom, "", "")}]

    def _equal_links(self, predicate: str, node: str) -> list[Triple]:
        shape = _shape(match_listed(self._built.triples), node)
        equal = (v for v in self._values(predicate) if _shape(self._statements.own, v) == shape)
        return [(self._term, predicate, value) for value in equal]

    def _unlink(self, links: Iterable[Triple]) -> None:
        own = self._statements.own
        for link in list(links):
            self._statements.removed.append(link)
            if link[2][0] == "_" and all(
                use == link or use[1] == OWL.annotatedTarget for use in own("", "", link[2])
            ):
                self._statements.removed += built_of(own, link[2])

    def _refuse_imported(self, predicate: str) -> None:
        if any(p == predicate for _, p, _ in self._statements.imported(self._term, "", "")):
            raise ConflictError(self._from_import())

    def _from_import(self) -> str:
        return (
            f"What {self.dataset.name} says of {self.id} comes from an import. Change the imported "
            "file, and load again."
        )

    def _shown(self, terms: Iterable[str]) -> str:
        ids = sorted(set(map(self._names.prefixes.contract, terms)))
        more = len(ids) - USERS_NAMED
        return ", ".join(ids[:USERS_NAMED]) + f" and {more:,} more" * (more > 0)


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


def _shape(match: Match, node: str) -> object:
    """Equal for two copies of an expression, in whichever order they list their parts."""
    said: dict[str, set[tuple[str, str]]] = {}
    for subject, predicate, value in built_of(match, node):
        if predicate not in (RDF.rest, RDF.type):
            plain = "_" if value[0] == "_" else value_of(value)
            said.setdefault(subject, set()).add((predicate, plain))
    return Counter(map(frozenset, said.values())) if said else node
