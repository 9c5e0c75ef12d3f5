import gzip

import pytest

from benchmarks.formats import axioms, compliance
from kg.errors import InputError
from kg.formats.owl.model import shorten
from kg.vocab import OBO, OIO, OWL, RDF, RDFS

TERM = "[Term]\nid: X:1\n"


def said(triples):
    return {shorten(line) for line in axioms(triples)}


@pytest.mark.parametrize(
    "axiom",
    [
        'SubClassOf(Annotation(source "PMID:3") GA_2 ObjectSomeValuesFrom(BFO_0000050 GA_1))',
        "SubClassOf(ObjectIntersectionOf(GA_2 ObjectSomeValuesFrom(BFO_0000050 GA_1)) GA_4)",
        "SubClassOf(GA_2 ObjectAllValuesFrom(touches ObjectComplementOf(GA_1)))",
        "SubClassOf(GA_2 ObjectAllValuesFrom(touches GA_3))",
        "SubClassOf(GA_2 ObjectIntersectionOf(ObjectMinCardinality(3 BFO_0000051 GA_3) "
        "ObjectMaxCardinality(9 BFO_0000051 GA_3)))",
        "EquivalentClasses(GA_4 ObjectUnionOf(GA_2 GA_3))",
        "SubObjectPropertyOf(ObjectPropertyChain(touches BFO_0000050) touches)",
        "IrreflexiveObjectProperty(touches)",
        "AnnotationAssertion(seen_in GA_2 GA_1)",
        "AnnotationAssertion(IAO_0100001 GA_9 GA_2)",
        'AnnotationAssertion(hasOBONamespace GA_2 "garden")',
        'AnnotationAssertion(shorthand BFO_0000050 "part_of")',
        'AnnotationAssertion(comment GA_2 "Costs {a lot}! Résumé & <more>.")',
        'AnnotationAssertion(hasRelatedSynonym GA_2 "bloom")',
        'AnnotationAssertion(Annotation(hasDbXref "PMID:2") hasRelatedSynonym GA_2 "bloom")',
    ],
)
def test_standard_mapping(files, axiom):
    assert axiom in said(files.read(files.garden))


def test_report_and_determinism(files):
    triples = files.read(files.garden)
    assert files.report.read == {"terms": 5, "relations": 4}
    assert files.report.version == "releases/2024-05-01"
    assert files.report.prefixes == {"skos": "http://www.w3.org/2004/02/skos/core#"}
    assert files.warnings == ""
    assert triples == files.read(files.garden)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "  \n").replace("\n[", "\n! note\n\n[").rstrip().encode(),
    ],
)
def test_however_it_was_saved(files, save):
    assert said(files.obo(save(files.garden.read_text()))) == said(files.read(files.garden))


@pytest.mark.parametrize(
    ("line", "kept", "warning"),
    [
        ('def: "d" [Rhea: 36507]', '"Rhea: 36507"', "space after its prefix"),
        ("creation_date: 28/04/2009", '"28/04/2009"', "not an ISO date"),
        ('def: "a "b" c" []', r'"a \"b\" c"', "not escaped"),
        ('synonym: "s" []', '"s"', "no scope"),
        ('def: "never closed []', None, "skipped"),
        ("is_obsolete: maybe", None, "neither true nor false"),
        ("relationship: X:2", None, "two ids"),
        ('relationship: r X:2 {cardinality="many"}', None, "whole number"),
        ("stray words", None, "no tag"),
    ],
)
def test_an_odd_line_loads_with_its_number(files, line, kept, warning):
    triples = files.obo(f"{TERM}{line}\nname: after\n")
    assert (OBO.X_1, RDFS.label, '"after"') in triples
    assert kept is None or kept in {value for _, _, value in triples}
    assert warning in files.warnings
    assert "line 3" in files.warnings


@pytest.mark.parametrize(
    ("line", "predicate", "value"),
    [
        ('exact_synonym: "s" []', OIO.hasExactSynonym, '"s"'),
        ("xref_analog: KEGG COMPOUND:C1", OIO.hasDbXref, '"KEGG COMPOUND:C1"'),
        ("use_term: X:2", OIO.consider, OBO.X_2),
        ("colour: green", OIO.colour, '"green"'),
        ("name: N-{2-[amino]} wow! ! a comment", RDFS.label, '"N-{2-[amino]} wow!"'),
        ("is_a: X:2!parent", RDFS.subClassOf, OBO.X_2),
        ("is_a: X:a_b {is_inferred=true}", RDFS.subClassOf, OBO["X_#a_b"]),
    ],
)
def test_older_and_looser_spellings(files, line, predicate, value):
    assert (OBO.X_1, predicate, value) in files.obo(f"{TERM}{line}\n")


def test_undeclared_parent_is_a_stub(files):
    assert (OBO.X_2, RDF.type, OWL.Class) in files.obo(TERM + "is_a: X:2")
    assert "stub" in files.warnings


def test_invalid_iri_is_encoded_and_reported(files):
    assert (OBO.X_1, RDFS.subClassOf, "<http://x/a%5Eb>") in files.obo(
        TERM + "is_a: http://x/a^b\n"
    )
    assert "IRI that is not valid" in files.warnings


def numbered_terms():
    return "".join(f"[Term]\nid: X:{n}\nis_a: X:{n + 100}\n\n" for n in range(100, 150))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html><body>404</body></html>", "HTML"),
        ("!gaf-version: 2.2\nUniProtKB\tP1\n", "GAF"),
        ("format-version: 1.2\n", r"no \[Term\]"),
        (TERM + 'def: "A part of', "cut off"),
        (TERM + "\n[Term]", "cut off"),
        (numbered_terms(), "cut off"),
        (gzip.compress(numbered_terms().encode())[:-30], "cut off"),
        ("idspace: X http://a/\nidspace: X http://b/\n" + TERM, "line 2.*both"),
        ("owl-axioms: Ontology(Nonsense(a))\n" + TERM, "line 1: owl-axioms"),
    ],
    ids=range(10),
)
def test_refused(files, content, message):
    with pytest.raises(InputError, match=message):
        files.obo(content)


def test_oak_compliance(data):
    sound, invalid = compliance()
    assert (len(sound), len(invalid)) == (85, 6)
    assert [name for name, passed in (sound | invalid).items() if not passed] == []
