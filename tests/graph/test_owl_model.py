"""Every verb reads terms, parents and names alike, in OWL, OBO and SKOS."""

from pathlib import Path

import pytest

import kg
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.matching.terminology import CLASS, read_terminology
from kg.vocab import OBO, OL, PREFIXES

FILES = Path(__file__).with_name("ontologies")
CROPS = FILES / "crops-skos.ttl"
HEAD = "".join(f"@prefix {name}: <{base}> .\n" for name, base in PREFIXES.items())
HEAD += """@prefix : <http://purl.obolibrary.org/obo/T_> .
obo:BFO_0000050 a owl:ObjectProperty .
:1 a owl:Class . :2 a owl:Class . :3 a owl:Class ; rdfs:label "three" .
"""
PART = "[ a owl:Restriction ; owl:onProperty obo:BFO_0000050 ; owl:someValuesFrom :2 ]"
PLAIN = f":3 rdfs:subClassOf :1, {PART} ."
SPELLINGS = {
    "plain": PLAIN,
    "definition": f":3 owl:equivalentClass [ owl:intersectionOf ( :1 {PART} ) ] .",
    "both": f"{PLAIN} :3 owl:equivalentClass [ owl:intersectionOf ( :1 {PART} ) ] .",
    "conjunction": f":3 rdfs:subClassOf [ owl:intersectionOf ( :1 {PART} ) ] .",
    "nested": f":3 rdfs:subClassOf [ owl:intersectionOf ( :1 [ owl:intersectionOf ({PART}) ] ) ] .",
    "OWL 1": f":3 owl:intersectionOf ( :1 {PART} ) .",
    "own genus": f":3 owl:equivalentClass [ owl:intersectionOf ( :3 :1 {PART} ) ] .",
    "circular": f":3 rdfs:subClassOf _:c . _:c owl:intersectionOf ( :1 {PART} _:c ) .",
    "broader": f":3 skos:broader :1 ; rdfs:subClassOf {PART} .",
    "narrower": f":1 skos:narrower :3 . :3 rdfs:subClassOf {PART} .",
}


def loaded(file):
    graph = kg.KnowledgeGraph()
    graph.load(file, name="it")
    return graph


def written(folder, name, turtle):
    (folder / name).write_text(HEAD + turtle)
    return folder / name


def terminology(file):
    return read_terminology(detect(file).read(file, Report(file.name)))


def parents(graph, term):
    return [(edge.relation, edge.term) for edge in graph.term(term).parents]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_of_a_parent_gives_the_same_edges(spelling, tmp_path):
    file = written(tmp_path, "t.ttl", SPELLINGS[spelling])
    graph = loaded(file)
    assert parents(graph, "T:3") == [("is_a", "T:1"), ("part_of", "T:2")]
    assert list(graph.descendants("T:2").term) == ["T:3"]
    assert list(kg.extract(graph, "T:3").table.term) == ["T:1", "T:3"]

    _, _, _, three = terminology(file).entities
    assert (three.parents, three.links) == ([1], [(0, 2, True)])

    changes = kg.diff(graph, written(tmp_path, "plain.ttl", PLAIN), file, all_changes=True)
    assert changes.counts.keys() <= {"relinked", "other"}  # The axioms differ, but no parent.
    assert all("T:1" not in c.old for c in changes.changes if c.change == "relinked")


@pytest.mark.parametrize("name", ["crops-skos.ttl", "defined.obo", "conjunct.ofn"])
def test_the_matcher_and_the_graph_see_one_hierarchy(name):
    view, entities = loaded(FILES / name).view(), terminology(FILES / name).entities
    ontology, classes = view.ontology(), [e for e in entities if e.kind == CLASS]
    assert sorted(ontology.live()) == [entity.iri for entity in classes]
    inferred = {OBO.TST_0000007}  # `read_input` adds inferred parents later.
    assert {term: sorted({*up} - inferred) for term, up in ontology.values(OL.is_a).items()} == {
        entity.iri: [entities[place].iri for place in entity.parents]
        for entity in classes
        if entity.parents
    }


def test_a_definition_gives_a_genus_and_a_differentia():
    graph = loaded(FILES / "defined.obo")
    genus, inferred, differentia = parents(graph, "TST:0000006")
    assert (genus, differentia) == (("is_a", "TST:0000005"), ("part_of", "TST:0000004"))
    assert inferred == ("is_a", "TST:0000007")
    assert list(graph.descendants("TST:0000003").label) == ["brain", "brain neuron", "head cell"]


def test_a_definition_adds_no_shortcut_to_a_classified_hierarchy(tmp_path):
    stated = f":3 rdfs:subClassOf :4 . :4 a owl:Class ; rdfs:subClassOf :1, {PART} ."
    file = written(tmp_path, "t.ttl", stated + SPELLINGS["definition"])
    graph = loaded(file)
    assert parents(graph, "T:3") == [("is_a", "T:4")]
    assert list(graph.ancestors("T:3").term) == ["T:1", "T:2", "T:4"]
    assert kg.diff(graph, written(tmp_path, "old.ttl", stated), file).summary == "1 relinked"


def test_a_new_genus_moves_a_term(tmp_path):
    new = tmp_path / "new.obo"
    old = FILES / "defined.obo"
    new.write_text(old.read_text().replace("_of: TST:0000005", "_of: TST:0000002"))
    changes = kg.diff(kg.KnowledgeGraph(), old, new).changes
    assert changes[0] == ("moved", "TST:0000006", "brain neuron", "TST:0000005", "TST:0000002")


def test_a_union_or_a_negation_is_no_parent(tmp_path):
    above = "[ owl:unionOf ( :1 :2 ) ], [ owl:complementOf [ owl:intersectionOf ( :1 :2 ) ] ]"
    assert parents(loaded(written(tmp_path, "t.ttl", f":3 rdfs:subClassOf {above} .")), "T:3") == []


def test_an_alternative_term_is_a_synonym_and_rdfs_gives_the_label(tmp_path):
    file = written(tmp_path, "t.ttl", ':3 obo:IAO_0000118 "trio" ; skos:prefLabel "a three" .')
    graph = loaded(file)
    assert graph.term("T:3").synonyms == [("trio", "exact")]
    assert graph.search("trio")[["term", "label"]].values.tolist() == [["T:3", "three"]]
    assert graph.term("T:3").label == terminology(file).entities[3].label == "three"


@pytest.mark.parametrize("mark", ["owl:deprecated true", "rdfs:subClassOf oio:ObsoleteClass"])
def test_obsoleteness_is_read_alike(mark, tmp_path):
    file = written(tmp_path, "t.ttl", f":3 {mark} .")
    graph = loaded(file)
    assert graph.term("T:3").obsolete
    assert len(terminology(file)) == 3
    assert kg.diff(graph, written(tmp_path, "old.ttl", ""), file).summary == "1 obsoleted"


def test_concepts_are_terms_in_lookups():
    graph = loaded(CROPS)
    assert list(graph.datasets().contents) == ["3 terms"]
    card = graph.term("a:c2")
    assert (card.label, card.definition) == ("maize", "A tall cereal.")
    assert (card.synonyms, card.parents) == ([("corn", "exact")], [("is_a", "a:c1", "cereal")])
    assert list(graph.search("corn").term) == list(graph.search("Mais").term) == ["a:c2"]
    assert list(graph.descendants("a:c1").label) == ["maize", "wheat"]
    assert list(graph.ancestors("a:c3").label) == ["cereal"]


def test_concepts_are_compared_and_aligned(tmp_path):
    graph, other = loaded(CROPS), tmp_path / "other.ttl"
    scores = kg.term_similarity(graph, ["a:c2"], against=["a:c3"], measure="wang")
    assert scores.select_dtypes("number").iloc[0, -1] == pytest.approx(1.6 / 3.6, abs=1e-3)
    assert not graph.view().ontology().hierarchy().replacements

    other.write_text(CROPS.read_text().replace('"wheat" ; skos:broader a:c1', '"spelt"'))
    assert kg.diff(graph, CROPS, other).summary == "1 renamed, 1 moved"

    other.write_text(CROPS.read_text().replace("/crops/", "/plants/").replace("maize", "corn"))
    pairs = kg.align(graph, CROPS, other).table[["subject_label", "object_label"]]
    assert sorted(pairs.values.tolist()) == [["cereal", "cereal"], ["maize", "corn"], ["wheat"] * 2]


def test_concepts_are_validated(tmp_path):
    findings = loaded(CROPS).validate("it").findings
    assert [finding.rule for finding in findings] == ["missing_definition"] * 2
    (file := tmp_path / "more.ttl").write_text(CROPS.read_text() + "a:c4 a skos:Concept .")
    file.write_text(file.read_text() + "a:c4 skos:broader a:c1 .")
    assert "missing_label" in {finding.rule for finding in loaded(file).validate("it").findings}


@pytest.mark.parametrize("extension", ["obo", "json"])
def test_concepts_are_exported_and_extracted_as_terms(extension, tmp_path):
    graph = loaded(CROPS)
    graph.export("it", whole := tmp_path / f"whole.{extension}")
    kg.extract(graph, "a:c2").write(module := tmp_path / f"module.{extension}")
    for file in whole, module:
        card = loaded(file).term("http://example.org/crops/c2")
        assert (card.label, card.definition) == ("maize", "A tall cereal.")
        assert card.synonyms == [("corn", "exact")]
        assert [parent.label for parent in card.parents] == ["cereal"]


def test_a_module_links_to_no_concept_outside_it(tmp_path):
    (file := tmp_path / "t.ttl").write_text(CROPS.read_text() + "a:c1 skos:narrower a:c3 .")
    kg.extract(loaded(file), "a:c2").write(tmp_path / "module.ttl")
    assert list(loaded(tmp_path / "module.ttl").descendants("a:c1").label) == ["maize"]
