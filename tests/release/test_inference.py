import shutil

import pytest

import kg
from kg.errors import InputError, NotFoundError, ShapeError

CELLS = """ontology: t

[Term]
id: T:1
name: cell

[Term]
id: T:2
name: head

[Term]
id: T:3
name: brain
relationship: part_of T:2

[Term]
id: T:4
name: neuron
is_a: T:1

[Term]
id: T:5
name: brain neuron
intersection_of: T:4
intersection_of: part_of T:3

[Term]
id: T:6
name: head cell
intersection_of: T:1
intersection_of: part_of T:2

[Typedef]
id: part_of
name: part of
xref: BFO:0000050
is_transitive: true
"""
EMPTY = "\n[Term]\nid: T:7\nname: oops\nis_a: T:4\ndisjoint_from: T:1\n"


@pytest.fixture
def cells(tmp_path):
    (tmp_path / "cells.obo").write_text(CELLS)
    (tmp_path / "empty.obo").write_text(CELLS + EMPTY)
    return tmp_path / "cells.obo"


def pairs(found):
    return {f"{row[0]} {row[2]}" for row in found.rows}


def test_inferred_and_all_parents(cells):
    graph, inferred = kg.KnowledgeGraph(), {"T:5 T:4", "T:5 T:6", "T:6 T:1"}
    assert pairs(kg.reason(graph, cells)) == inferred
    graph.load(cells)
    assert pairs(kg.reason(graph, "cells")) == inferred
    assert pairs(kg.reason(graph, "cells", all_parents=True)) == {*inferred, "T:4 T:1"}


@pytest.mark.parametrize("relation", ["part_of", "Part of", "BFO:0000050"])
def test_entailed_edges(cells, relation):
    cells.write_text(f"{CELLS}\n[Typedef]\nid: T:0\nname: part of\n")
    rows = kg.reason(kg.KnowledgeGraph(), cells, relations=relation).rows
    edges = {f"{row[0]} {row[2]}" for row in rows if row[4] == relation}
    assert edges == {"T:3 T:2", "T:5 T:3", "T:5 T:2", "T:6 T:2"}


def test_an_explanation_has_labels_and_ids(cells):
    found = kg.reason(kg.KnowledgeGraph(), cells)
    assert {row[3:] for row in found.explain("T:5", "Head cell")} == {
        ("'brain neuron' EquivalentTo neuron and ('part of' some brain)", "T:5|T:4|BFO:0000050|T:3"),
        ("'head cell' EquivalentTo cell and ('part of' some head)", "T:6|T:1|BFO:0000050|T:2"),
        ("brain SubClassOf 'part of' some head", "T:3|BFO:0000050|T:2"),
        ("neuron SubClassOf cell", "T:4|T:1"),
        ("Transitive: 'part of'", "BFO:0000050"),
    }  # fmt: skip
    assert set(found.explain("T:5").column("parent")) == {"T:4", "T:6"}
    with pytest.raises(InputError, match="does not follow"):
        found.explain("T:4", "T:6")
    with pytest.raises(NotFoundError, match="no class T:9"):
        found.explain("T:9")


def test_queries_see_what_is_saved(cells):
    graph = kg.KnowledgeGraph()
    graph.load(cells)
    graph.save(kg.reason(graph, "cells", relations="part_of"), "inferred")
    query = "SELECT ?cell { ?cell rdfs:subClassOf obo:T_6, [ owl:someValuesFrom obo:T_2 ] }"
    assert graph.query(query)["cell"].tolist() == ["T:5"]
    with pytest.raises(ShapeError, match="1 unsatisfiable"):
        graph.save(kg.reason(graph, cells.with_name("empty.obo")), "empty")


def test_an_unsatisfiable_class_exits_with_1(cells, run_kg):
    assert run_kg("reason", cells).code == 0
    done = run_kg("reason", "empty.obo")
    assert done.code == 1 and "T:7\toops\towl:Nothing" in done.out and done.out.count("T:7") == 1
    assert "DisjointWith" in run_kg("reason", "empty.obo", "--explain", "oops").out
    assert "Transitive" in run_kg("reason", cells, "--explain", "T:5", "T:6").out


@pytest.mark.skipif(not shutil.which("java"), reason="HermiT needs Java")
def test_hermit_reads_what_el_leaves_out(cells):
    either = "\n[Term]\nid: T:8\nunion_of: T:5\nunion_of: T:6\n"
    cells.write_text(CELLS + either)
    graph = kg.KnowledgeGraph()
    assert kg.reason(graph, cells).left_out.column("kind") == ["EquivalentClasses"]
    assert kg.reason(graph, cells, hermit=True).equivalents.column("equivalent") == ["T:8"]
