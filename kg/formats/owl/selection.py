"""Choosing whole axioms of a graph: each statement with its expressions and annotations."""

from collections.abc import Iterable, Iterator

from kg.formats.owl.model import OwlGraph
from kg.formats.triples import AXIOM_PARTS, Triple
from kg.vocab import OWL, RDF


class Selection(OwlGraph):
    def stated(self) -> Iterator[Triple]:
        """The statement of each axiom, without what builds its expressions or annotates it."""
        inner = {o for pairs in self.statements.values() for _, o in pairs if o[0] == "_"}
        inner.update(o for pairs in self._bodies.values() for _, o in pairs if o[0] == "_")
        for subject, pairs in self.statements.items():
            if self.parts(subject):
                yield from dict.fromkeys(axiom[:3] for axiom in self.axioms(subject))
            elif subject not in inner or (RDF.type, OWL.Ontology) in pairs:
                yield from ((subject, *pair) for pair in pairs)

    def distinct(self, statements: Iterable[Triple]) -> list[Triple]:
        """Merged files may each state an axiom, with blank nodes of their own."""
        key = self._key
        return list({(key(s), p, key(o)): (s, p, o) for s, p, o in statements}.values())

    def whole(self, statements: Iterable[Triple], *, notes: bool = True) -> list[Triple]:
        """The triples of these statements' axioms."""
        triples, seen = list(statements), set[str]()
        annotated = self._nodes if notes else {}
        for subject, predicate, value in triples:
            if subject[0] == "_" or value[0] == "_":
                for node in (subject, value):
                    if node[0] == "_" and node not in seen:
                        seen.add(node)
                        triples += self._build(node)
            if on := annotated.get(self._key(subject)):
                for node in on.get((predicate, self._key(value)), ()):
                    if node not in seen:
                        seen.add(node)
                        triples += self._annotation(node, (subject, predicate, value))
        return list(dict.fromkeys(triples))

    def _build(self, node: str) -> list[Triple]:
        """What an expression is made of, or all that is said of any other blank node."""
        axioms = {axiom[1:3] for axiom in self.axioms(node)} if self.parts(node) else ()
        return [(node, *pair) for pair in self.statements.get(node, ()) if pair not in axioms]

    def _annotation(self, node: str, about: Triple) -> list[Triple]:
        is_inner = about[0] in self._bodies or OWL.Ontology in self.values(about[0], RDF.type)
        kind = RDF.type, OWL.Annotation if is_inner else OWL.Axiom
        pairs = kind, *zip(AXIOM_PARTS, about, strict=True), *self._bodies[node]
        return [(node, *pair) for pair in pairs]
