import pytest

import kg
from kg.graph.ontology.taxon_constraints import forbidden_terms
from kg.graph.ontology.taxonomy import Taxonomy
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


def test_the_shipped_taxonomy_serves_loaded_constraints(graph, caplog):
    assert forbidden(graph, HUMAN, CRESS, UNKNOWN) == [
        {world.term(1, 0, 3)},
        {world.term(1, 0, 1), world.term(1, 0, 2)},
        set(),
    ]
    assert f"kg fetch {UNKNOWN}" in caplog.text


REAL = {
    "GO:0043227": "membrane-bounded organelle",
    "GO:0005634": "nucleus\nis_a: GO:0043227",
    "GO:0009536": "plastid\nis_a: GO:0043227",
    "GO:0006913": "nucleocytoplasmic transport\nrelationship: has_part GO:0005634",
    "GO:0042025": "host cell nucleus",
    "GO:0006915": "apoptotic process",
    "GO:0042981": "regulation of apoptotic process\nrelationship: regulates GO:0006915",
    "GO:0006096": "glycolytic process",
}


def labels_denied(folder, terms, *taxa):
    stanzas = "".join(f"\n[Term]\nid: {term}\nname: {rest}\n" for term, rest in terms.items())
    (folder / "go.obo").write_text(f"format-version: 1.2\nontology: go\n{stanzas}")
    graph = kg.KnowledgeGraph()
    graph.load(folder / "go.obo", name="go")
    return [{terms[t].partition("\n")[0] for t in row} for row in forbidden(graph, *taxa)]


def test_the_constraints_of_go_apply_with_nothing_loaded(tmp_path):
    mycoplasma, bacteria, eukaryotes = "NCBITaxon:243273", "NCBITaxon:2", "NCBITaxon:2759"
    denied = {"nucleus", "plastid", "nucleocytoplasmic transport"}
    denied |= {"apoptotic process", "regulation of apoptotic process"}
    found = labels_denied(tmp_path, REAL, mycoplasma, bacteria, HUMAN, eukaryotes)
    assert found == [denied, denied, {"plastid"}, set()]


def test_bacteria_keep_their_septum_where_go_made_it_a_part_of_mitosis(tmp_path):
    terms = {
        "GO:0000278": "mitotic cell cycle",
        "GO:0000917": "barrier septum assembly\nrelationship: part_of GO:0000278",
    }
    assert labels_denied(tmp_path, terms, "NCBITaxon:2") == [{"mitotic cell cycle"}]


@pytest.mark.parametrize("link", ["", "\nis_a: GO:0009887"])
def test_a_term_was_free_before_it_was_narrowed_to_a_clade(tmp_path, link):
    terms = {"GO:0009887": "organ morphogenesis", "GO:0009965": "leaf morphogenesis" + link}
    assert labels_denied(tmp_path, terms, CRESS) == [set() if link else {"organ morphogenesis"}]


@pytest.mark.parametrize(
    ("given", "number"),
    [
        (9606, 9606),
        ("taxon:5", 5),
        ("bacteria", 2),
        ("Human", 9606),
        ("homo_sapiens", 9606),
        ("Mycoplasma genitalium G37", 243273),
        ("Mycoplasma pneumoniae M129", 2),
        ("Escherichia coli O157:H7 str. Sakai", 562),
        ("Bacillus velezensis", 1386),
        ("Escherichia phage T4", 10239),
        ("Human immunodeficiency virus 1", 10239),
        ("uncultured bacterium", 2),
    ],
)
def test_a_taxon_is_a_number_or_a_name(given, number):
    taxonomy = Taxonomy(kg.KnowledgeGraph().view())
    found = taxonomy.chosen(given)
    assert found == f"NCBITaxon:{number}" or (
        number == 2 and "NCBITaxon:2" in taxonomy.lineage(found)
    )


@pytest.mark.parametrize("name", ["Nonesuchia alba", "human gut metagenome", ""])
def test_an_unknown_name_is_refused(name):
    with pytest.raises(kg.InputError, match="such as Bacteria"):
        Taxonomy(kg.KnowledgeGraph().view()).chosen(name)


@pytest.mark.parametrize("method", ["default", "itss"])
def test_predictions_obey_them(graph, tmp_path, method):
    def processes():
        table = kg.predict(graph, method=method, all_terms=True, ontology="go").table
        return {term for term in table.term if term.startswith(world.term(0)[:-1])}

    assert processes()
    with_taxonomy(graph, tmp_path)
    assert not processes()


def test_genes_that_get_nothing_are_named(graph, caplog):
    caplog.set_level("INFO", "kg")
    calls = kg.predict(graph, [world.gene(0, 1)], method="itss", min_score=1, k=50)
    assert calls.unanswered == [world.gene(0, 1)]
    assert "Nothing for GP000001." in caplog.text
