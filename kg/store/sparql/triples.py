"""The grammar of triple patterns and property paths."""

from kg.store.sparql.scanner import VARIABLE, Scanner
from kg.store.sparql.tree import Node

VERB = "a property"
OBJECT = "a variable, an id or a value"


class TripleGrammar(Scanner):
    def triples(self) -> Node | None:
        start = self.at
        if not (subject := self.term()):
            return None
        properties = self._properties()
        if not properties and subject.kind not in ("blank_list", "collection", "reified"):
            self.fail(VERB)
        return self.node("triples", start, [subject, *properties])

    def term(self) -> Node | None:
        start = self.at
        if not self.sees(("[", "(", "<<")):
            return self.variable() or self.literal() or self.iri() or self.blank()
        if self.open("["):
            properties = self._properties()
            self.close("" if properties else VERB)
            return self.node("blank_list" if properties else "blank", start, properties)
        if self.open("("):
            members = self.several(self.term)
            self.close(OBJECT)
            return self.node("collection", start, members)
        is_term = self.open("<<(") or not self.open("<<")
        parts = [self._object(), self.variable() or self.predicate() or self.fail(VERB)]
        parts += [self._object(), *self.several(self._annotation)]
        self.close()
        return self.node("triple_term" if is_term else "reified", start, parts)

    def _object(self) -> Node:
        return self.term() or self.fail(OBJECT)

    def _annotation(self) -> Node | None:
        start = self.at
        if self.take("~"):
            name = self.variable() or self.iri() or self.blank() or (self.sees("[") and self.term())
            return self.node("annotation", start, [name] if name else [])
        if not self.open("{|"):
            return None
        properties = self._properties()
        self.close()
        return self.node("annotation", start, properties)

    def _properties(self) -> list[Node]:
        found = []
        while True:
            start = self.at
            if verb := self.variable() or self._path():
                parts = [verb]
                while len(parts) == 1 or self.take(","):
                    parts.append(self._object())
                    if self.sees(("~", "{|")):
                        parts += self.several(self._annotation)
                found.append(self.node("property", start, parts))
            if not (found and self.take(";")):
                return found

    def _path(self) -> Node | None:
        start = self.at
        if not (first := self._sequence()):
            return None
        choices = [first]
        while self.take("|"):
            choices.append(self._sequence() or self.fail(VERB))
        return self.node("alternative", start, choices) if choices[1:] else first

    def _sequence(self) -> Node | None:
        start = self.at
        if not (first := self._step()):
            return None
        steps = [first]
        while self.take("/"):
            steps.append(self._step() or self.fail(VERB))
        return self.node("sequence", start, steps) if steps[1:] else first

    def _step(self) -> Node | None:
        start = self.at
        is_inverse = self.take("^")
        inner = self.at
        if self.take("!"):
            step = self.node("negated", inner, [self._excluded()])
        elif found := self._primary():
            step = found
        else:
            return self.fail(VERB) if is_inverse else None
        if self.sees(("*", "+", "?")) and not VARIABLE.match(self.text, self.at):
            self.take(mark := self.text[self.at])
            step = self.node("repeat", inner, [step], mark)
        return self.node("inverse", start, [step]) if is_inverse else step

    def _excluded(self) -> Node:
        start = self.at
        if self.take("^"):
            return self.node("inverse", start, [self.predicate() or self.fail(VERB)])
        return self._primary() or self.fail(VERB)

    def _primary(self) -> Node | None:
        if not self.open("("):
            return self.predicate()
        path = self._path() or self.fail(VERB)
        self.close()
        return path
