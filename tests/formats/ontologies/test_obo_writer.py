import warnings

import pronto
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.formats import axioms, release_pair, through_store
from benchmarks.obo_clauses import clauses
from kg.formats.triples import annotated, literal, text
from kg.vocab import DEFINITION, OBO, OIO, OWL, RDF, RDFS, XSD


def with_pronto(path):
    with warnings.catch_warnings(action="ignore"):
        return pronto.Ontology(path, import_depth=0, threads=1)


def test_round_trip_keeps_every_clause_and_adds_no_axiom(files):
    triples = files.read(files.garden)
    written = files.write(triples, "obo")
    assert clauses(files.garden) - clauses(written) == set()
    assert axioms(files.read(written)) == axioms(triples)
    assert with_pronto(written)["GA:2"].definition == 'A "showy" part.\nIt attracts bees.'


def test_through_the_store(files):
    assert through_store(files.garden, files.folder / "back.obo")[1:] == (0, 0)


def test_what_obo_cannot_say_is_reported_and_kept(files):
    triples = files.read(files.family)
    written = files.write(triples, "obo")
    assert "owl-axioms header" in files.warnings
    assert "DisjointUnion" in written.read_text()
    lost = axioms(triples) - axioms(files.read(written))
    assert [line for line in lost if "inner" not in line and "_:" not in line] == []
    assert with_pronto(written)["http://example.org/family#Mother"].name == "mother"


def test_two_labels_and_definitions(files):
    triples = [(OBO.X_1, RDF.type, OWL.Class), (OBO.X_1, RDFS.label, '"aile"@fr')]
    triples += [(OBO.X_1, p, text(v)) for p in (RDFS.label, DEFINITION) for v in ("wing", "pinion")]
    written = files.write(triples, "obo")
    assert "OBO allows one name" in files.warnings
    assert "OBO allows one def" in files.warnings
    term = with_pronto(written)["X:1"]
    assert (term.name, term.definition) == ("pinion", "pinion")
    assert set(triples) <= set(files.read(written))


def test_stubs_let_strict_readers_in_and_stay_stubs(files):
    triples = files.obo("[Term]\nid: X:1\nis_a: Y:1\nrelationship: near Y:2\nsubset: s\n")
    written = files.write(triples, "obo")
    assert [t.id for t in with_pronto(written)["X:1"].superclasses()] == ["X:1", "Y:1"]
    assert (OBO.Y_1, OIO.id, '"Y:1"') not in files.read(written)
    assert files.report.read == {"terms": 1}


def test_instances(files):
    source = "[Instance]\nid: I:1\nname: one\ninstance_of: X:1\nrelationship: near I:2\n"
    assert source in files.write(files.obo(source), "obo").read_text()


def test_a_typedef_keeps_its_iri_whatever_its_xrefs(files):
    triples = [(OBO.X_1, RDF.type, OWL.ObjectProperty), (OBO.X_1, OIO.hasDbXref, '"RO:1"')]
    assert set(triples) <= set(files.read(files.write(triples, "obo")))


texts = st.text(' \t\n\\"!{}[],=:aW/é\u2028\xa0', min_size=1, max_size=8).filter(str.strip)
classes = st.sampled_from([OBO.X_1, OBO["X_#a_b"], OBO["TEMP#c"], "<http://e.org/a,b!>"])
literals = texts.map(text)
qualifiers = st.tuples(st.sampled_from([OIO.source, RDFS.comment, "<http://e.org/p>"]), literals)
notes = st.lists(qualifiers | st.tuples(st.just(OIO.hasDbXref), literals), max_size=3)
tagged = [RDFS.label, RDFS.comment, DEFINITION, OIO.hasDbXref, OIO.hasExactSynonym, OIO.created_by]
statements = st.one_of(
    st.tuples(st.sampled_from([*tagged, OIO.hasOBONamespace, OIO.creation_date]), literals),
    st.tuples(st.just(RDFS.seeAlso), classes | texts.map(lambda t: literal(t, XSD.token))),
    st.tuples(st.sampled_from([RDFS.subClassOf, OWL.disjointWith, OIO.consider]), classes),
)


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(classes, statements, notes), min_size=1, max_size=5))
def test_any_text_survives(files, stated):
    triples = []
    for number, (subject, (predicate, value), annotations) in enumerate(stated):
        triple = subject, predicate, value
        triples += annotated(triple, f"_:a{number}", annotations) if annotations else [triple]
        triples.append((subject, RDF.type, OWL.Class))
    assert axioms(triples) <= axioms(files.read(files.write(triples, "obo")))


@pytest.mark.parametrize("name", ["uo", "ro"])
def test_release_pairs(data, tmp_path, name):
    published, our_owl, our_obo = release_pair(name, tmp_path)
    assert len(our_owl) > 2000
    assert our_owl <= published <= our_obo


def test_a_synonym_type_of_another_ontology_gains_no_axiom(files):
    triples = files.obo('ontology: x\n\n[Term]\nid: X:1\nsynonym: "ax" EXACT OMO:1 []\n')
    written = files.write(triples, "obo")
    assert 'synonymtypedef: OMO:1 "" ! defined elsewhere\n' in written.read_text()
    assert not [t for t in files.read(written) if t[1].endswith("#subPropertyOf>")]
    assert [kind.id for kind in pronto.Ontology(str(written)).metadata.synonymtypedefs] == ["OMO:1"]
