import pronto
import pytest
import rdflib

import kg
from kg.errors import InputError, ShapeError
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.release.checksums import released_owl
from kg.release.classification import Classification
from kg.vocab import OBO, OWL

EDIT = """ontology: tst
import: up.obo

[Term]
id: TST:1
name: cell
is_a: UP:1

[Term]
id: TST:2
name: head

[Term]
id: TST:3
name: brain
relationship: BFO:0000050 TST:2

[Term]
id: TST:4
name: head cell
intersection_of: TST:1
intersection_of: BFO:0000050 TST:2

[Term]
id: TST:5
name: brain cell
def: "A cell of the brain." [PMID:1]
is_a: UP:1 {source="PMID:2"}
intersection_of: TST:1
intersection_of: BFO:0000050 TST:3
relationship: BFO:0000050 TST:2

[Term]
id: TST:6
name: odd cell
is_a: UP:2

[Term]
id: TST:7
name: obsolete blob
is_obsolete: true
"""
UPPER = """ontology: up

[Term]
id: UP:1
name: structure

[Term]
id: UP:2
name: borrowed cell
is_a: TST:1

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
is_transitive: true
domain: UP:1
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edit")
    (folder / "up.obo").write_text(UPPER)
    (folder / "tst-edit.obo").write_text(EDIT)
    return folder / "tst-edit.obo"


@pytest.fixture(scope="module")
def release(source):
    options = {"version": "2025-03-04", "fail_on": "none"}
    return kg.build_release(kg.KnowledgeGraph(), source, source.parent / "out", **options).folder


def clauses(file, term, *tags):
    [stanza] = [s for s in file.read_text().split("\n\n") if f"\nid: {term}\n" in s]
    return [line.split(" ! ")[0] for line in stanza.splitlines() if line.startswith(tags)]


def test_the_full_file_is_reasoned_relaxed_and_reduced(release):
    links = clauses(release / "tst.obo", "TST:5", "is_a", "relationship")
    assert links == ["is_a: TST:4", "relationship: part_of TST:3"]
    assert len(clauses(release / "tst.obo", "TST:5", "intersection_of")) == 2
    assert clauses(release / "tst.obo", "TST:5", "def") == ['def: "A cell of the brain." [PMID:1]']
    assert "PMID:2" not in (release / "tst.owl").read_text()


def test_the_base_file_has_what_is_asserted_of_own_terms(release):
    base = release / "tst-base.obo"
    assert clauses(base, "TST:5", "is_a") == ['is_a: UP:1 {source="PMID:2"}']
    assert clauses(base, "TST:7", "is_obsolete") == ["is_obsolete: true"]
    assert "borrowed cell" not in base.read_text()
    assert "ontology: tst/tst-base\n" in base.read_text()
    owl = rdflib.Graph().parse(release / "tst-base.owl")
    [version] = owl.objects(rdflib.URIRef(f"{OBO.base}tst/tst-base.owl"), rdflib.OWL.versionIRI)
    assert str(version) == f"{OBO.base}tst/releases/2025-03-04/tst-base.owl"


def test_the_simple_file_is_a_graph_of_own_terms(release):
    simple = pronto.Ontology(str(release / "tst-simple.obo"))
    parents = {
        t.id: sorted(t.superclasses(1, with_self=False).to_set().ids) for t in simple.terms()
    }
    assert {term: above for term, above in parents.items() if above} == {
        "TST:4": ["TST:1"],
        "TST:5": ["TST:4"],
        "TST:6": ["TST:1"],
    }
    assert simple.get_relationship("part_of").transitive
    assert "UP:" not in (text := (release / "tst-simple.obo").read_text())
    assert "intersection_of" not in text


def test_the_whole_ontology_stands_for_the_folder(release):
    assert released_owl(release).name == "tst.owl"


def test_a_release_of_a_release_changes_nothing(graph, release, tmp_path):
    kg.build_release(graph, release, tmp_path / "again", fail_on="none", version="2025-03-04")
    assert kg.diff(graph, release, tmp_path / "again").summary == "no term changed"


def test_fewer_files_on_request(graph, tools, tmp_path):
    made = kg.build_release(graph, tools(), tmp_path / "out", formats="obo", variants=False)
    assert [file.name for file in made.files] == ["SHA256SUMS", "report.tsv", "tool.obo"]
    assert released_owl(made.folder).name == "tool.obo"
    with pytest.raises(InputError, match="not as pdf"):
        kg.build_release(graph, tools(), tmp_path / "other", formats="pdf")


def test_warnings_stop_it_on_request(graph, tools, tmp_path):
    with pytest.raises(ShapeError, match="missing_definition"):
        kg.build_release(graph, tools(), tmp_path / "out", fail_on="warn")
    with pytest.raises(InputError, match="not on fatal"):
        kg.build_release(graph, tools(), tmp_path / "out", fail_on="fatal")


def reduced(tmp_path, axioms):
    (file := tmp_path / "x.ofn").write_text(f"Prefix(:=<{OBO.base}>) Ontology({axioms})")
    classified = Classification(list(detect(file).read(file, Report())))
    links = classified.reduced(classified.links)
    return set(links), classified.triples(classified.others, links)


def test_a_link_that_only_a_cycle_through_itself_implies_is_kept(tmp_path):
    links, _ = reduced(
        tmp_path,
        """TransitiveObjectProperty(:r)
        SubClassOf(:A ObjectSomeValuesFrom(:r :A)) SubClassOf(:A ObjectSomeValuesFrom(:r :B))
        SubClassOf(:C :A) SubClassOf(:C ObjectSomeValuesFrom(:r :B))""",
    )
    assert (OBO.A, ("some", OBO.r, OBO.B)) in links
    assert (OBO.C, ("some", OBO.r, OBO.B)) not in links


def test_definitions_and_cardinalities_are_relaxed_into_expressions_of_their_own(tmp_path):
    links, triples = reduced(
        tmp_path,
        """EquivalentClasses(:A ObjectIntersectionOf(:B ObjectSomeValuesFrom(:r :C)))
        EquivalentClasses(:D ObjectIntersectionOf(:B ObjectExactCardinality(2 :r :C)
            ObjectMinCardinality(0 :r :E)))""",
    )
    some = "some", OBO.r, OBO.C
    assert {(OBO.A, OBO.B), (OBO.A, some), (OBO.D, OBO.B), (OBO.D, some)} <= links
    assert (OBO.D, ("some", OBO.r, OBO.E)) not in links
    used = [o for _, p, o in triples if o[0] == "_" and p != OWL.annotatedTarget]
    assert len(used) == len(set(used))


def test_a_parent_that_only_a_conjunction_states_is_pointed_out(graph, tmp_path, caplog):
    (file := tmp_path / "x.ofn").write_text(
        f"""Prefix(:=<{OBO.base}>) Ontology(<{OBO.base}x.owl>
        SubClassOf(:X_1 ObjectIntersectionOf(:X_2 ObjectSomeValuesFrom(:r :X_3))))"""
    )
    kg.build_release(graph, file, tmp_path / "out", fail_on="none", formats="obo")
    assert "no parent to 1 term, such as X:1" in caplog.text
