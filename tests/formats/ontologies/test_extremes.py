"""Long lists and odd IRIs through the writers and back."""

import pytest

from kg.formats.owl.model import OwlGraph
from kg.formats.triples import annotated, iri, literal
from kg.vocab import OBO, OWL, RDF, RDFS

TERM, OTHER = OBO.T_0, OBO.T_1


def union(node, length, end=RDF.nil):
    cells = [f"{node}c{place}" for place in range(length)]
    triples = [(node, RDF.type, OWL.Class), (node, OWL.unionOf, cells[0])]
    for place, (cell, rest) in enumerate(zip(cells, [*cells[1:], end], strict=True)):
        triples += [(cell, RDF.first, OBO[f"T_{place + 1}"]), (cell, RDF.rest, rest)]
    return triples


@pytest.mark.parametrize("format", ["obo", "functional"])
def test_a_long_list_is_written_whole(files, format):
    """Walking it again from each cell would take many minutes."""
    triples = [(TERM, RDF.type, OWL.Class), (TERM, OWL.equivalentClass, "_:u")]
    written = files.write([*triples, *union("_:u", 30_000)], format).read_text()
    assert written.count("union_of: T:" if format == "obo" else "obo/T_") >= 30_000


@pytest.mark.parametrize("end", [TERM, "_:uc0"])
def test_a_long_list_without_an_end_is_reported(files, end):
    files.write([(TERM, OWL.equivalentClass, "_:u"), *union("_:u", 20_000, end)], "functional")
    assert "no OWL 2 axiom" in files.warnings


@pytest.mark.parametrize("length, axioms", [(500, 1), (501, 2)])
def test_an_annotation_finds_its_axiom_by_a_copy_of_the_list(length, axioms):
    _, *note = annotated((TERM, RDFS.subClassOf, "_:copy"), "_:n", [(RDFS.comment, '"why"')])
    stated = [(TERM, RDFS.subClassOf, "_:u"), *union("_:u", 500)]
    found = list(OwlGraph([*stated, *note, *union("_:copy", length)]).axioms(TERM))
    assert len(found) == axioms
    assert sum(bool(axiom.notes) for axiom in found) == 1


@pytest.mark.parametrize("format", ["obo", "functional", "owlxml"])
@pytest.mark.parametrize(
    "address",
    [
        "http://10.0.0.1.example.org/t#a",
        "http://192.168.1.100/a",
        "http://me@[::1]:80/a?b&c'",
        "http://1.2.3.4 \\{x}",
        "1.2.3.4\x00?",
        "file://1.2.3.4\x00?",
    ],
)
def test_an_odd_iri_is_read_back_unchanged(files, format, address):
    odd = iri(address)
    said = {
        (odd, RDF.type, OWL.Class),
        (TERM, RDFS.comment, literal(f'a " and {odd}')),
        ("_:r", OWL.allValuesFrom, odd),
    }
    restriction = [("_:r", RDF.type, OWL.Restriction), ("_:r", OWL.onProperty, OTHER)]
    triples = [*said, *restriction, (TERM, RDF.type, OWL.Class), (TERM, RDFS.subClassOf, "_:r")]
    back = files.read(files.write(triples, format), format)
    assert said <= {("_:r" if s[0] == "_" else s, p, o) for s, p, o in back}


def test_a_prefix_may_have_such_a_host(files):
    document = 'Prefix(x:=<http://[::1]/t#>) # a " here\nOntology(Declaration(Class(x:a)))'
    assert ("<http://[::1]/t#a>", RDF.type, OWL.Class) in files.read(files.put("a.ofn", document))
    assert files.report.prefixes == {"x": "http://[::1]/t#"}
