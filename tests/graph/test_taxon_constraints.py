import pytest

import kg
from kg.graph.ontology.taxon_constraints import forbidden_terms
from tests.prediction import world

HUMAN, CRESS, UNKNOWN = "NCBITaxon:9606", "NCBITaxon:3702", "NCBITaxon:5"
TAXONOMY = """format-version: 1.2
ontology: ncbitaxon
""" + "".join(
    f"\n[Term]\nid: NCBITaxon:{taxon}\nname: {name}\n"
    + (f"is_a: NCBITaxon:{parent}\n" * bool(parent))
    for taxon, name, parent in [
        (2759, "Eukaryota", None),
        (33208, "Metazoa", 2759),
        (9606, "Homo sapiens", 33208),
        (33090, "Viridiplantae", 2759),
        (3702, "Arabidopsis thaliana", 33090),
        (4751, "Fungi", 2759),
    ]
)
UNION = """
[Term]
id: NCBITaxon_Union:0000001
name: Viridiplantae or Fungi
union_of: NCBITaxon:33090
union_of: NCBITaxon:4751
"""
CONSTRAINTS = {
    world.term(0): "relationship: only_in_taxon NCBITaxon_Union:0000001",
    world.term(1, 0, 1): "relationship: RO:0002162 NCBITaxon:33208",
    world.term(1, 0, 2): "property_value: RO:0002161 NCBITaxon:33090",
    world.term(1, 0, 3): "relationship: never_in_taxon NCBITaxon:9606",
}


@pytest.fixture
def graph(tmp_path):
    return world.load(tmp_path, world.obo(2, CONSTRAINTS), human=world.rows(2, 6, 0.6))


def with_taxonomy(graph, folder):
    (folder / "taxa.obo").write_text(TAXONOMY + UNION)
    graph.load(folder / "taxa.obo", name="taxa")
    return graph


def forbidden(graph, *taxa):
    hierarchy = graph.view().ontology("go").hierarchy()
    matrix = forbidden_terms(graph.view(), hierarchy, taxa).toarray()
    return [{hierarchy.terms[place] for place in row.nonzero()[0]} for row in matrix]


def test_constraints_follow_lineages_unions_and_the_ontology(graph, tmp_path):
    assert forbidden(with_taxonomy(graph, tmp_path), HUMAN, CRESS, UNKNOWN, "") == [
        {*(world.term(0, 0, leaf) for leaf in range(4)), world.term(1, 0, 3)},
        {world.term(1, 0, 1), world.term(1, 0, 2)},
        set(),
        set(),
    ]


def test_without_a_taxonomy_only_the_certain_is_forbidden(graph, caplog):
    assert forbidden(graph, HUMAN) == [{world.term(1, 0, 3)}]
    assert "Load a taxonomy" in caplog.text


@pytest.mark.parametrize("method", ["default", "itss"])
def test_predictions_obey_them(graph, tmp_path, method):
    def processes():
        table = kg.predict(graph, method=method, all_terms=True, ontology="go").table
        return {term for term in table.term if term.startswith(world.term(0)[:-1])}

    assert processes()
    with_taxonomy(graph, tmp_path)
    assert not processes()
