import json

import pytest

from benchmarks.formats import axioms
from kg.formats.owl.model import shorten
from kg.vocab import OBO


def test_nodes_and_edges(files):
    [graph] = json.loads(files.write(files.read(files.garden), "obographs").read_text())["graphs"]
    flower = next(node for node in graph["nodes"] if node["id"] == OBO.base + "GA_2")
    assert (flower["lbl"], flower["type"]) == ("flower", "CLASS")
    assert flower["meta"]["definition"]["xrefs"] == ["PMID:1", "https://example.org/a,b"]
    assert graph["meta"]["version"] == OBO.base + "garden/releases/2024-05-01/garden.owl"
    assert "inverseOf" in {edge["pred"] for edge in graph["edges"]}
    assert "left out axioms that OBO Graphs cannot say" in files.warnings


def test_round_trip(files):
    back = files.read(files.write(files.read(files.garden), "obographs"), "obographs")
    assert {
        'SubClassOf(Annotation(source "PMID:3") GA_2 ObjectSomeValuesFrom(BFO_0000050 GA_1))',
        "SubClassOf(GA_2 ObjectAllValuesFrom(touches GA_3))",
        "ObjectPropertyDomain(touches GA_4)",
        "AnnotationAssertion(IAO_0100001 GA_5 GA_2)",
        'AnnotationAssertion(deprecated GA_5 "true"^^boolean)',
        "SubAnnotationPropertyOf(slim SubsetProperty)",
    } <= set(map(shorten, axioms(back)))


@pytest.mark.parametrize("name", ["basic", "logicalDefinitionTest", "nucleus"])
def test_same_as_the_reference_implementation(data, files, name):
    folder = data / "formats/obo-owl/obographs"
    [expected] = json.loads((folder / f"{name}.json").read_text())["graphs"]
    for source in (f"{name}.obo", f"{name}.json"):
        [ours] = json.loads(files.write(files.read(folder / source), "obographs").read_text())[
            "graphs"
        ]
        for section in ("nodes", "edges", "logicalDefinitionAxioms", "propertyChainAxioms"):
            assert comparable(ours, section) == comparable(expected, section)


def comparable(graph, section):
    def in_order(value):
        if isinstance(value, dict):
            return repr(sorted((key, in_order(item)) for key, item in value.items()))
        return repr(sorted(map(in_order, value))) if isinstance(value, list) else repr(value)

    kind = "CLASS" if section == "nodes" else None
    return {in_order(item) for item in graph.get(section, []) if item.get("type") == kind}
