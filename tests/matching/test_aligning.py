import subprocess
import sys

import pytest

import kg
from kg.matching.inputs import read_input
from tests.matching.sides import turtle, write_sides


@pytest.fixture
def files(tmp_path):
    return write_sides(tmp_path)


def pairs(result):
    return set(zip(result.table.subject_id, result.table.object_id, strict=True))


def test_datasets_and_files_give_the_same_mappings(files):
    graph = kg.KnowledgeGraph()
    from_files = kg.align(graph, *files)
    assert not graph.view().datasets
    graph.load(*files)
    assert kg.align(graph, "plant", "crop").mappings == from_files.mappings
    assert ("plant:P2", "crop:C2") in pairs(from_files)


@pytest.mark.parametrize(
    "content",
    [
        "plant:P6\tcrop:C6\n",
        "\ufeffMy seeds;\r\nsource;target\r\n\r\ncrop:C6;plant:P6\r\n",
        "SrcEntity\tTgtEntity\tScore\nhttp://example.org/plant#P6\thttp://example.org/crop#C6\t1\n",
        "seed coat,Testa\n",
    ],
)
def test_seeds_as_people_write_them(files, tmp_path, content):
    (tmp_path / "seeds.csv").write_text(content, newline="")
    result = kg.align(kg.KnowledgeGraph(), *files, seeds=tmp_path / "seeds.csv")
    assert result.table.iloc[0][["object_label", "confidence"]].tolist() == ["Testa", 1.0]


def test_a_negated_seed_is_never_proposed(files, tmp_path):
    (tmp_path / "seeds.tsv").write_text("subject_id\tobject_id\tpredicate_modifier\nP2\tC2\tNot\n")
    result = kg.align(kg.KnowledgeGraph(), *files, seeds=tmp_path / "seeds.tsv")
    assert "Leaf" not in set(result.table.object_label)


def test_an_id_in_both_sources_is_not_mapped(tmp_path):
    imported = 'obo:PO_1 a owl:Class ; rdfs:label "leaf" .'
    (tmp_path / "a.ttl").write_text(turtle("a", "", imported))
    (tmp_path / "b.ttl").write_text(turtle("b", "X = frond | leaf", imported))
    result = kg.align(kg.KnowledgeGraph(), tmp_path / "a.ttl", tmp_path / "b.ttl")
    assert (result.mappings, result.shared) == ([], ["<http://purl.obolibrary.org/obo/PO_1>"])


def test_a_table_is_aligned_as_a_schema(files, tmp_path):
    (tmp_path / "harvest.csv").write_text("Flower ID,Root name,Weight\nf1,tap,2.5\n")
    result = kg.align(kg.KnowledgeGraph(), tmp_path / "harvest.csv", files[0])
    assert pairs(result) == {("harvest:Flower", "plant:P5"), ("harvest:Root", "plant:P3")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "magic"}, "no method magic"),
        ({"threshold": 70}, "at most 1"),
        ({"seeds": [("P2", "C99")]}, "P2 C99"),
        ({"seeds": ["P2"]}, "not a pair"),
        ({"background": "nowhere"}, "neither a file nor an ontology"),
        ({"relations": "part_of"}, "omit"),
        ({"method": "omit", "relations": "eats", "wordnet": False}, "relation eats"),
        ({"wordnet": "."}, "not a WordNet folder"),
    ],
)
def test_mistakes_are_named(files, options, message):
    with pytest.raises(kg.KgError, match=message):
        kg.align(kg.KnowledgeGraph(), *files, **options)


def test_scoring_leaves_out_seeds_and_ignores_direction(files):
    result = kg.align(kg.KnowledgeGraph(), *files)
    reference = [("crop:C2", "plant:P2"), ("plant:P3", "crop:C3"), ("plant:P6", "crop:C6")]
    assert kg.score_mappings(result, reference)[:3] == (5, 2, 1)
    assert kg.score_mappings(result, reference, seeds=[("P3", "C3")])[:3] == (4, 1, 1)


def test_aligning_files_imports_nothing_heavy(files):
    code = (
        "import kg, sys; kg.align(kg.KnowledgeGraph(), *sys.argv[1:]).rows;"
        "print({'pandas', 'sklearn', 'rdflib', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, *files], text=True) == "set()\n"


def test_anatomy(data):
    folder = data / "align/anatomy"
    result = kg.align(kg.KnowledgeGraph(), folder / "mouse.owl.gz", folder / "human.owl.gz")
    assert kg.score_mappings(result, folder / "reference.rdf.gz").f1 >= 0.925


def test_a_seed_and_a_rejection_follow_a_merged_id(tmp_path):
    def obo(name, *stanzas):
        (tmp_path / name).write_text("".join(f"[Term]\nid: {stanza}\n\n" for stanza in stanzas))
        return tmp_path / name

    ours = obo("a.obo", "A:1\nname: heart", "A:2\nname: testa")
    old = obo("old.obo", "B:1\nname: heart", "B:2\nname: seed coat")
    new = obo("new.obo", "B:8\nname: heart\nalt_id: B:1", "B:9\nname: seed coat\nalt_id: B:2")
    graph = kg.KnowledgeGraph()
    assert pairs(kg.align(graph, ours, new)) == {("A:1", "B:8")}

    graph.save(kg.align(graph, ours, old), "first")
    kg.MappingSet(graph, "first").reject([("A:1", "B:1")])
    assert pairs(kg.align(graph, ours, new, seeds=[("A:2", "B:2")])) == {("A:2", "B:9")}


def test_an_edit_file_is_matched_with_its_inferred_parents(tmp_path):
    more = """:of a owl:ObjectProperty . :B rdfs:subClassOf [ owl:onProperty :of ; owl:someValuesFrom :P ] .
    :A owl:equivalentClass [ owl:intersectionOf ( :O [ owl:onProperty :of ; owl:someValuesFrom :P ] ) ] ."""
    (tmp_path / "edit.ttl").write_text(turtle("edit", "A = plant organ\nB = leaf < O\nO\nP", more))
    source = read_input(kg.KnowledgeGraph().view(), tmp_path / "edit.ttl").terminology
    assert "plant organ" in [source.entities[p].label for p in source.entities[1].parents]
