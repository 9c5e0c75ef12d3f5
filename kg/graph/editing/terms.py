"""Adding, changing and obsoleting a term, by OBO's conventions."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from kg.errors import ConflictError, InputError
from kg.formats.owl.ownership import own_terms
from kg.formats.owl.vocabulary import (
    SYNONYMS,
)
from kg.formats.triples import (
    text,
)
from kg.graph.editing.draft import TermDraft, Texts
from kg.graph.editing.links import add_parents, define, remove_parents
from kg.graph.editing.obsoleting import retire
from kg.graph.editing.texts import Synonyms, add_synonyms, add_texts, remove_texts, set_text
from kg.graph.updates.editable import Editable
from kg.graph.updates.graph_edits import editing
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS

_NUMBERED = re.compile(r"<(.*\D)(\d+)>")


@contextmanager
def editing_term(graph: Editable, description: str, name: str | None) -> Iterator["TermEditor"]:
    with editing(graph, description) as edits:
        yield (editor := TermEditor(edits, name))
        editor.apply()


class TermEditor(TermDraft):
    """The edits that `KnowledgeGraph` offers. `open` or `create` picks the term."""

    def create(self, identifier: str | None, label: str, parents: Texts) -> None:
        """A new term takes the namespace of its parents, where the ontology has namespaces."""
        if not label.strip():
            raise InputError("A new term needs a label.")
        self.term = self.names.identified(identifier.strip()) if identifier else self._next_id()
        if self.term in self.names.kinds or self.id in self.ontology:
            raise ConflictError(f"{self.dataset.name} has a term {self.id} already.")
        self.say(RDF.type, OWL.Class)
        set_text(self, RDFS.label, label)
        above = [self.ontology.facts(p) for p in add_parents(self, parents) if p[0] == "<"]
        if namespaces := [name for facts in above for name in facts[OIO.hasOBONamespace]]:
            self.say(OIO.hasOBONamespace, namespaces[0])
        if any(facts[OIO.id] for facts in above):
            self.say(OIO.id, text(self.id))

    def _next_id(self) -> str:
        """One past the highest number in the ontology's id space, retired ids included."""
        terms = {*self.names.kinds, *(row[0] for row in self.ontology.retired())}
        own = own_terms(self.dataset.ontology, terms)
        numbered = [found for term in own if (found := _NUMBERED.fullmatch(term))]
        if not numbered:
            raise InputError(f"The terms of {self.dataset.name} are not numbered. Give an id.")
        [(stem, _)] = Counter(found[1] for found in numbered).most_common(1)
        highest = max((found[2] for found in numbered if found[1] == stem), key=int)
        return f"<{stem}{int(highest) + 1:0{len(highest)}}>"

    def rename(self, label: str | None) -> None:
        set_text(self, RDFS.label, label)

    def describe(
        self,
        definition: str | None,
        sources: Texts | None,
        comment: str | None,
        equivalent_to: str | None,
        synonyms: Synonyms,
        xrefs: Texts,
    ) -> None:
        set_text(self, DEFINITION, definition, sources)
        set_text(self, RDFS.comment, comment)
        define(self, equivalent_to)
        add_synonyms(self, synonyms)
        add_texts(self, OIO.hasDbXref, xrefs)

    def remove(self, parents: Texts, synonyms: Texts, xrefs: Texts) -> None:
        remove_parents(self, parents)
        remove_texts(self, "synonym", SYNONYMS, synonyms)
        remove_texts(self, "cross-reference", [OIO.hasDbXref], xrefs)

    def add_parents(self, parents: Texts) -> None:
        add_parents(self, parents)

    def retire(self, replaced_by: str | None, consider: Texts, reason: str | None) -> None:
        retire(self, replaced_by, consider, reason)
