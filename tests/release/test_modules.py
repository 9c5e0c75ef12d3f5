"""Locality modules."""

import re

import pytest

import kg
from kg.errors import InputError, NotFoundError

AXIOMS = [
    "SubClassOf(:X_1 :X_2)",
    "SubClassOf(:X_2 :X_3)",
    "SubClassOf(:X_0 :X_1)",
    'SubClassOf(Annotation(rdfs:comment "why") :X_1 ObjectSomeValuesFrom(:R_1 :X_4))',
    "EquivalentClasses(:X_5 ObjectIntersectionOf(:X_2 ObjectSomeValuesFrom(:R_1 :X_4)))",
    "SubClassOf(ObjectSomeValuesFrom(:R_3 :X_4) :X_6)",
    "DisjointClasses(:X_3 :X_4 :X_7)",
    "SubObjectPropertyOf(:R_1 :R_2)",
    "SubObjectPropertyOf(ObjectPropertyChain(:R_1 :R_3) :R_2)",
    "TransitiveObjectProperty(:R_2)",
    "ObjectPropertyDomain(:R_3 :X_7)",
    "SubClassOf(:X_8 ObjectAllValuesFrom(:R_3 :X_9))",
    "SubClassOf(ObjectMaxCardinality(1 :R_4 :X_9) :X_9)",
]


def logic(file):
    text = re.sub(r"<http://purl.obolibrary.org/obo/(\w+)>", r":\1", file.read_text())
    lines = re.sub(r"<\S+schema#(\w+)>", r"rdfs:\1", text).replace("obo:", ":").splitlines()
    return {a for a in lines if a[:1].isupper() and not a.startswith(("Pre", "Ont", "Dec", "Ann"))}


@pytest.fixture
def source(tmp_path):
    declared = [f"Declaration(Class(:X_{n}))" for n in range(10)]
    declared += [f"Declaration(ObjectProperty(:R_{n}))" for n in range(1, 5)]
    declared += [f'AnnotationAssertion(rdfs:label :{n} "{n}")' for n in ("X_2", "X_8", "R_1")]
    head = "Prefix(:=<http://purl.obolibrary.org/obo/>) Ontology(<http://purl.obolibrary.org/obo/x.owl>"
    (file := tmp_path / "x.ofn").write_text("\n".join([head, *declared, *AXIOMS, ")"]))
    return file


@pytest.mark.parametrize(
    ("method", "terms", "kept"),
    [
        ("bot", "X:1", [0, 1, 3, 4, 6, 7, 9, 12]),
        ("bot", "R:1,R:3", [7, 8, 9, 10, 12]),
        ("STAR", "X:1,X:2", [0, 1, 3, 4, 6]),
        ("top", "X:8", [0, 1, 2, 3, 4, 6, 10]),
    ],
)
def test_which_axioms_a_module_holds(method, terms, kept, source, tmp_path):
    module = kg.extract(kg.KnowledgeGraph(), terms, ontology=source, method=method)
    module.write(file := tmp_path / "module.ofn")
    assert logic(file) == {AXIOMS[place] for place in kept}


def test_a_module_of_a_dataset_has_its_labels_and_can_be_saved(source):
    (graph := kg.KnowledgeGraph()).load(source)
    graph.save(kg.extract(graph, "X:1", method="bot"), "module")
    assert graph.term("X:2", ontology="module").label == "X_2"
    with pytest.raises(NotFoundError):
        graph.term("X:8", ontology="module")


def test_mireot_takes_a_relation_with_those_above_it(source, tmp_path):
    module = kg.extract(kg.KnowledgeGraph(), "R:1,X:2", ontology=source, upper="X:3")
    module.write(file := tmp_path / "module.ofn")
    assert logic(file) == {AXIOMS[1], AXIOMS[7]}
    assert module.rows.values[0] == ("R:1", "R_1", "requested")


@pytest.mark.parametrize("method", ["mireot", "bot"])
def test_seeds_from_an_edit_file_or_a_mixed_list(method, source, tmp_path, caplog):
    edit, mixed, graph = tmp_path / "y.obo", tmp_path / "seed.txt", kg.KnowledgeGraph()
    edit.write_text("ontology: y\n\n[Term]\nid: Y:1\nis_a: X:2\nxref: X:0\nrelationship: R:2 Y:2\n")
    mixed.write_text("http://purl.obolibrary.org/obo/X_2\nY:1\nR:2 # a relation\nX:77\n")
    for seeds in (edit, mixed):
        table = kg.extract(graph, seeds, ontology=source, method=method).table
        assert table.term[table.role == "requested"].tolist() == ["R:2", "X:2"]
    assert "lacks or has retired: X:77" in caplog.text
    with pytest.raises(NotFoundError, match="no term X:77"):
        kg.extract(graph, "X:2,X:77", ontology=source, method=method)
    with pytest.raises(NotFoundError, match="none of the 2 terms"):
        kg.extract(graph, "Y:1,Z:1", ontology=source, method=method)


def test_options_of_mireot_are_not_ignored(source):
    with pytest.raises(InputError, match="go with --method mireot"):
        kg.extract(kg.KnowledgeGraph(), "X:1", ontology=source, method="bot", descendants=True)


@pytest.mark.parametrize("method", ["mireot", "bot"])
def test_a_module_answers_to_the_import_of_its_edit_file(method, tmp_path):
    source, edit, graph = tmp_path / "x.obo", tmp_path / "y.obo", kg.KnowledgeGraph()
    source.write_text("ontology: x\n\n[Term]\nid: X:1\nname: one\n")
    edit.write_text(
        "ontology: y\nimport: http://example.org/y/x_import.owl\n\n[Term]\nid: Y:1\nis_a: X:1\n"
    )
    kg.extract(graph, edit, ontology=source, method=method).write(tmp_path / "x_import.owl")
    graph.load(edit)
    assert list(graph.ancestors("Y:1").label) == ["one"]
