"""The header of an OBO document as OWL."""

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.obo import syntax, tags
from kg.formats.obo.document import STUB, Stanza
from kg.formats.obo.ids import UNNAMED, Ids, ontology_iri, version_iri
from kg.formats.obo.syntax import ClauseError
from kg.formats.obo.to_owl import Translator
from kg.formats.report import Report
from kg.formats.triples import iri, text
from kg.vocab import OIO, OWL, RDF, RDFS

_DECLARATIONS = {
    "subsetdef": (OIO.SubsetProperty, RDFS.comment),
    "synonymtypedef": (OIO.SynonymTypeProperty, RDFS.label),
}


class Header:
    def __init__(self, stanza: Stanza, path: File, report: Report) -> None:
        self.path, self.report = path, report
        self.clauses = [(n, tags.OLD_TAGS.get(tag, tag), v) for n, tag, v in stanza.clauses()]
        self.name = self.value("ontology") or UNNAMED
        self.ontology = ontology_iri(self.name)
        self.ids = Ids(self.name, self._idspaces())

    def value(self, tag: str) -> str:
        """The first value of a tag, or ""."""
        values = (value for _, other, value in self.clauses if other == tag)
        return syntax.unescape(syntax.split_qualifiers(next(values, ""), quotes=False)[0])

    def _idspaces(self) -> dict[str, str]:
        idspaces: dict[str, str] = {}
        for line, tag, value in self.clauses:
            if tag != "idspace":
                continue
            words = syntax.words(value)
            if len(words) < 2 or ":" not in words[1]:
                self.report.warn("skipped an idspace that has no IRI", value.strip(), line=line)
                continue
            prefix, base = words[0], iri(words[1])[1:-1]
            if words[2:] and words[2][0] != "!":
                self.report.warn("kept only the prefix and base of an idspace", prefix, line=line)
            if idspaces.get(prefix, base) != base:
                raise InputError(
                    f"{self.path}, line {line}: the idspace {prefix} is declared as both "
                    f"{idspaces[prefix]} and {base}. Remove one of the two lines."
                )
            if prefix not in idspaces and base in idspaces.values():
                problem = "two idspaces have the same IRI, so their ids name the same terms"
                self.report.warn(problem, f"{prefix} {base}", line=line)
            idspaces[prefix] = base
        self.report.prefixes.update(idspaces)
        return idspaces

    def translate(self, translator: Translator) -> None:
        """Add the triples of every clause but `owl-axioms`."""
        ontology, axioms = self.ontology, translator.axioms
        axioms.add(ontology, RDF.type, OWL.Ontology)
        if version := self.value("data-version"):
            self.report.version = version
            axioms.add(ontology, OWL.versionIRI, version_iri(self.name, version))
        if namespace := self.value("default-namespace"):
            translator.default_namespace = text(namespace)
        for line, tag, value in self.clauses:
            if tag in ("", "property_value"):
                translator.clause("", ontology, tag, value, line)
            elif tag in _DECLARATIONS:
                try:
                    self._declare(translator, tag, value)
                except ClauseError as error:
                    self.report.warn(f"skipped a {tag} because {error}", value.strip(), line=line)
            elif tag not in ("ontology", "data-version", "idspace", "owl-axioms"):
                body, qualifiers = syntax.split_qualifiers(value, quotes=False)
                body = syntax.unescape(body)
                if tag == "import":
                    if qualifiers:
                        self.report.warn("dropped the qualifiers of an import", body, line=line)
                    relative = ":" not in body and body.endswith((".obo", ".owl", ".gz"))
                    axioms.add(ontology, OWL.imports, ontology_iri("file:" * relative + body))
                else:
                    predicate = tags.HEADER_PROPERTIES.get(tag) or iri(OIO.base + tag)
                    axioms.add(ontology, predicate, text(body), self.ids.notes(qualifiers))

    def _declare(self, translator: Translator, tag: str, value: str) -> None:
        body, qualifiers = syntax.split_qualifiers(value)
        before, description, after = syntax.around_quotes(body)
        if not before:
            raise ClauseError("it has no id")
        parent, describes = _DECLARATIONS[tag]
        subject, axioms = self.ids[before[0]], translator.axioms
        axioms.properties.add(subject)
        if not value.rstrip().endswith(STUB):
            axioms.properties.add(parent)
            axioms.add(subject, RDFS.subPropertyOf, parent, self.ids.notes(qualifiers))
        if description := description or " ".join(before[1:]):
            axioms.add(subject, describes, text(description))
        if after and after[0] in tags.SCOPES:
            axioms.add(subject, OIO.hasScope, tags.SCOPES[after[0]])
