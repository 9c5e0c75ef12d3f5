"""The stanzas of an OBO document as OWL axioms."""

import re

from kg.formats.obo import syntax, tags
from kg.formats.obo.axioms import Axioms
from kg.formats.obo.document import Stanza, split_tag
from kg.formats.obo.ids import Ids
from kg.formats.obo.logic import Logic
from kg.formats.obo.syntax import ClauseError, Pair
from kg.formats.report import Report
from kg.formats.triples import Triple, literal, text
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS, REPLACED_BY, XSD

KINDS = {"Term": OWL.Class, "Typedef": OWL.ObjectProperty, "Instance": OWL.NamedIndividual}

_SPACED_XREF = re.compile(r":\s")
# The usual spelling of the commonest clauses, which needs no unescaping.
_USUAL = re.compile(
    r'(?:def|(synonym)): "([^"\\]*+)"(?(1) (EXACT|RELATED|NARROW|BROAD))'
    r' \[((?:[^\s\\",\]{!]++(?:, |(?=\])))*+)\]'
    r"|(name|comment): ([^\s\\{!][^\\{!]*+)(?<!\s)"
    r'|xref: ([^\s\\"{!]++)(?: "([^"\\]++)")?'
)
# Clauses of these tags recur word for word, so their translations are remembered.
_RECURRING = frozenset({"is_a", "namespace", "subset", "created_by", "is_obsolete"})
_SINGLE = ("\nname:", "\ndef:")


class Translator:
    """Turns stanzas into triples in `axioms`. Typedefs must first be announced to `logic`."""

    def __init__(self, ids: Ids, report: Report) -> None:
        self.ids, self.report = ids, report
        self.axioms = Axioms()
        self.logic = Logic(ids, self.axioms, report)
        self.default_namespace = ""
        self.declared: set[str] = set()
        self.merges: list[Triple] = []
        self.last_fault = -1
        self._line = 0
        self._remembered: dict[str, dict[str, Pair]] = {kind: {} for kind in KINDS}

    def stanza(self, stanza: Stanza, identifier: str) -> None:
        kind, body, subject = stanza.kind, stanza.body, self.ids[identifier]
        axioms, remembered = self.axioms, self._remembered[kind]
        add, usual = axioms.triples.append, _USUAL.fullmatch
        self._declare(stanza, subject, identifier)
        start, sourced = len(axioms.triples), self.report.needs_sources
        for number, line in enumerate(body.split("\n"), stanza.line):
            if not line:
                continue
            if known := remembered.get(line):
                add((subject, *known))
            elif found := usual(line):
                _, quoted, scope, xrefs, tag, plain, xref, description = found.groups()
                if tag:
                    add((subject, tags.PROPERTIES[tag], text(plain)))
                elif xref:
                    notes = [(RDFS.label, text(description))] if description else []
                    axioms.add(subject, OIO.hasDbXref, text(xref), notes)
                else:
                    predicate = tags.SCOPES[scope] if scope else DEFINITION
                    if xrefs and sourced:
                        notes = axioms.xrefs(xrefs.rstrip(", ").split(", "))
                        axioms.add(subject, predicate, text(quoted), notes)
                    else:
                        add((subject, predicate, text(quoted)))
            else:
                tag, value = split_tag(line)
                if tag == "id" and value[1:] == identifier:
                    continue
                before = len(axioms.triples)
                self.clause(kind, subject, tag, value, number)
                if tag in _RECURRING and len(axioms.triples) == before + 1:
                    remembered[line] = axioms.triples[-1][1:]
        if self.logic.operands:
            self.logic.define(subject, identifier, stanza.line)
        axioms.keep_plain_copies(start)

    def _declare(self, stanza: Stanza, subject: str, identifier: str) -> None:
        kind, line, body = stanza
        add = self.axioms.triples.append
        metadata = kind == "Typedef" and subject in self.logic.metadata
        add((subject, RDF.type, OWL.AnnotationProperty if metadata else KINDS[kind]))
        add((subject, OIO.id, text(identifier)))
        if kind == "Typedef" and ":" not in identifier and subject != self.ids.expand(identifier):
            add((subject, OIO.shorthand, text(identifier)))
        if self.default_namespace and "\nnamespace:" not in body:
            add((subject, OIO.hasOBONamespace, self.default_namespace))
        for tag in _SINGLE:
            if body.count(tag) > 1:
                problem = f"kept every {tag[1:-1]} of a stanza, though OBO allows only one"
                self.report.warn(problem, identifier, line=line)
        if subject in self.declared:
            self.report.warn("merged stanzas that have the same id", identifier, line=line)
        self.declared.add(subject)

    def clause(self, kind: str, subject: str, tag: str, value: str, line: int) -> None:
        """Translate one clause, or report why not."""
        self._line = line
        try:
            if tag:
                self._translate(kind, subject, tags.OLD_TAGS.get(tag, tag), value)
            elif value:
                raise ClauseError("it has no tag")
        except ClauseError as error:
            self.last_fault = line
            example = f"{tag}:{value}" if tag else value
            self.report.warn(f"skipped a line because {error}", example, line=line)

    def _translate(self, kind: str, subject: str, tag: str, value: str) -> None:
        logic = self.logic.translations.get(f"{kind} {tag}")
        body, qualifiers = syntax.split_qualifiers(value, quotes=tag not in tags.TEXT_TAGS)
        if logic or tag in tags.ID_TAGS or tag == "alt_id":
            if "!" in body and "\\!" not in body and "://" not in body:
                body = body.partition("!")[0]
            if not (words := syntax.words(body)):
                raise ClauseError("it has no value")
        if logic:
            return logic(subject, tag, words, qualifiers)
        notes = self.ids.notes(qualifiers)
        if tag in tags.QUOTED_TAGS or tag == "synonym" or tag in tags.OLD_SYNONYM_TAGS:
            return self._quoted(subject, tag, body, notes)
        if tag == "property_value":
            return self._property_value(subject, body, notes)
        predicate = self.ids.tag_property(tag)
        if tag == "xref":
            xref, description = syntax.described_xref(body)
            target = text(self._checked_xref(xref))
            notes += [(RDFS.label, text(description))] if description else []
        elif tag in tags.ID_TAGS:
            target = self.ids[" ".join(words)]
        elif tag == "alt_id":
            target = text(" ".join(words))
            self._merge(self.ids[" ".join(words)], subject, kind)
        elif tag in tags.FLAGS:
            if body.lower() not in ("true", "false"):
                raise ClauseError("its value is neither true nor false")
            target = literal(body.lower() == "true")
            holds = target == tags.TRUE and self.logic.is_logical(subject)
            if holds and tag in tags.CHARACTERISTICS:
                predicate, target = RDF.type, tags.CHARACTERISTICS[tag]
        else:
            if tag == "id" and self.ids[syntax.unescape(body)] != subject:
                raise ClauseError("its stanza already has an id")
            if tag == "creation_date" and not syntax.is_iso_date(body):
                self._warn("kept a creation_date that is not an ISO date as text", body)
            target = text(syntax.unescape(body))
        self.axioms.add(subject, predicate, target, notes)
        return None

    def _warn(self, problem: str, example: str) -> None:
        self.report.warn(problem, example, line=self._line)

    def _checked_xref(self, xref: str) -> str:
        if not xref:
            raise ClauseError("it has no value")
        if _SPACED_XREF.search(xref):
            self._warn("kept an xref with a space after its prefix", xref)
        return xref

    def _quoted(self, subject: str, tag: str, body: str, notes: list[Pair]) -> None:
        value, words, xrefs, stray = syntax.quoted_with_xrefs(body)
        if stray:
            self._warn("took quotes that are not escaped as part of the text", body)
        if tag in tags.QUOTED_TAGS:
            if words:
                raise ClauseError("words follow its closing quote")
            predicate = tags.PROPERTIES[tag]
        else:
            if words and words[0].upper() in tags.SCOPES:
                scope = words.pop(0).upper()
            elif not (scope := tags.OLD_SYNONYM_TAGS.get(tag, "")):
                self._warn("read a synonym that has no scope as RELATED", value)
            predicate = tags.SCOPES[scope or "RELATED"]
            notes += [(OIO.hasSynonymType, self.ids[word]) for word in words]
        notes += self.axioms.xrefs(self._checked_xref(xref) for xref, _ in xrefs)
        axiom = self.axioms.add(subject, predicate, text(value), notes)
        for xref, description in xrefs:
            if description:
                label = RDFS.label, text(description)
                self.axioms.annotate_annotation((axiom, OIO.hasDbXref, text(xref)), [label])

    def _property_value(self, subject: str, body: str, notes: list[Pair]) -> None:
        before, quoted, after = syntax.around_quotes(body)
        if quoted is None and len(before) == 3 and before[2].startswith("xsd:"):
            before, quoted, after = before[:1], before[1], before[2:]
        if len(before) != (2 if quoted is None else 1) or len(after) > 1:
            raise ClauseError("it is not a property followed by one value")
        predicate = self.ids[before[0]]
        if quoted is None:
            target = self.ids[before[1]]
            if self.logic.is_logical(predicate) and subject not in self.logic.object_properties:
                self.axioms.individuals.update((subject, target))
        else:
            datatype = self.ids[after[0]] if after else XSD.string
            target = literal(quoted, "" if datatype in (XSD.string, RDF.langString) else datatype)
        self.axioms.add(subject, predicate, target, notes)

    def _merge(self, old: str, new: str, kind: str) -> None:
        if old == new:
            return self._warn("kept an alt_id that is the term's own id as text only", old[1:-1])
        self.axioms.unlabelled.update((REPLACED_BY, tags.OBSOLESCENCE_REASON))
        self.merges += [
            (old, RDF.type, OWL.AnnotationProperty if new in self.logic.metadata else KINDS[kind]),
            (old, OWL.deprecated, tags.TRUE),
            (old, REPLACED_BY, new),
            (old, tags.OBSOLESCENCE_REASON, tags.TERMS_MERGED),
        ]
        return None
