"""Reading OBO 1.0 to 1.4 as OWL triples. An odd line is reported, and the rest is read."""

from collections.abc import Iterator
from itertools import chain

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.obo import syntax
from kg.formats.obo.axioms import Axioms
from kg.formats.obo.document import Stanza, read_stanzas
from kg.formats.obo.header import Header
from kg.formats.obo.to_owl import KINDS, Translator
from kg.formats.report import Report
from kg.formats.triples import Triple

_BATCH = 5000
_COUNTED_AS = {"Term": "terms", "Typedef": "relations", "Instance": "instances"}
_CONTENT_TAGS = {"import", "owl-axioms", "subsetdef", "synonymtypedef", "remark", "property_value"}


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    return chain.from_iterable(_batches(path, report))


def _batches(path: File, report: Report) -> Iterator[list[Triple]]:
    top, *stanzas = read_stanzas(path, report)
    header = Header(top, path, report)
    translator = Translator(header.ids, report)
    axioms = translator.axioms
    for stanza in stanzas:
        if stanza.kind == "Typedef":
            translator.logic.announce(stanza)
    header.translate(translator)
    terms, stubs = [], set()
    for stanza in stanzas:
        if stanza.kind not in KINDS:
            report.warn("skipped a stanza of an unknown kind", stanza.kind, line=stanza.line)
        elif not (identifier := stanza.id()):
            report.warn("skipped a stanza that has no id", line=stanza.line)
        elif stanza.is_stub():
            mentioned = axioms.classes if stanza.kind == "Term" else axioms.relations
            mentioned.add(header.ids[identifier])
            stubs.add(header.ids[identifier])
        else:
            translator.stanza(stanza, identifier)
            report.read[_COUNTED_AS[stanza.kind]] += 1
            if stanza.kind == "Term":
                terms.append(identifier)
            if len(axioms.triples) > _BATCH:
                yield axioms.take()
    if not (translator.declared or stubs) and not any(
        tag in _CONTENT_TAGS for _, tag, _ in header.clauses
    ):
        raise InputError(
            f"{path} has no [Term] or [Typedef] stanza, so it is not an OBO ontology or is cut "
            "off. Check the file and its format."
        )
    _check_complete(path, stanzas[-1] if stanzas else top, terms, stubs, translator)
    for identifier in header.ids.invalid:
        report.warn("percent-encoded an IRI that is not valid", identifier)
    declared = translator.declared | _add_embedded_axioms(header, axioms)
    yield axioms.take()
    yield translator.merges
    merged = {subject for subject, _, _ in translator.merges}
    yield [*axioms.declarations(declared | merged), *axioms.vocabulary_labels(translator.declared)]


def _add_embedded_axioms(header: Header, axioms: Axioms) -> set[str]:
    declared: set[str] = set()
    for line, tag, value in header.clauses:
        if tag == "owl-axioms":
            from kg.formats.owl.syntaxes import add_axioms

            place = f"{header.path}, line {line}: owl-axioms"
            declared |= add_axioms(syntax.unescape(value), place, axioms, header.ontology)
    return declared


def _check_complete(
    path: File, last: Stanza, terms: list[str], stubs: set[str], translator: Translator
) -> None:
    """OBO has no end mark, so a cut shows only as a broken last line or as missing parents."""
    ids, report = translator.ids, translator.report
    present = translator.declared | stubs
    missing = sorted(id for id in translator.logic.parents if ids[id] not in present)
    ends_in_line = bool(last.body.rpartition("\n")[2].strip()) or not last.body
    end = last.line + last.body.count("\n")
    broken = translator.last_fault == end or (last.kind in KINDS and not last.id())
    # Releases are sorted by id, so all that a cut takes away sorts after what is left.
    prefix = terms[-1].partition(":")[0] + ":" if terms else ""
    own = [id for id in missing if id.startswith(prefix)]
    later = [id for id in own if id > terms[-1]] if terms else []
    lost_tail = len(later) >= (3 if ends_in_line else 20) and len(later) >= len(own) - 1
    if (ends_in_line and broken) or lost_tail:
        detail = f", and {len(later):,} parents such as {later[0]} never come" if later else ""
        raise InputError(f"{path} is cut off: it stops at line {end}{detail}. Download it again.")
    for identifier in missing:
        if identifier != "owl:Thing":
            report.warn("kept a parent that has no stanza as a stub", identifier)
