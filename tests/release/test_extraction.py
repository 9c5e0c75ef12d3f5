import pronto
import pytest
import rdflib

import kg
from kg.errors import NotFoundError
from kg.vocab import IMPORTED_FROM, OBO, RDFS


def edges(module):
    return {(s[-2], o[-2]) for s, p, o in module.body if p == RDFS.subClassOf and o[0] == "<"}


@pytest.mark.parametrize(
    ("terms", "options", "kept", "links"),
    [
        ("TOOL:3", {}, "123", {("3", "2"), ("2", "1")}),
        ("TOOL:3", {"upper": "TOOL:2"}, "23", {("3", "2")}),
        ("TOOL:3,TOOL:5", {"upper": "TOOL:2"}, "235", {("3", "2")}),
        ("TOOL:3", {"intermediates": False}, "13", {("3", "1")}),
        ("TOOL:2", {"descendants": True}, "123", {("3", "2"), ("2", "1")}),
        ("TOOL:4", {}, "14", {("4", "1")}),
        ("TOOL:4", {"relations": "is_a,part_of"}, "1234", {("4", "1"), ("3", "2"), ("2", "1")}),
    ],
)
def test_which_terms_a_module_holds(terms, options, kept, links, graph, tools):
    module = kg.extract(graph, terms, ontology=tools(), **options)
    assert "".join(term[-1] for term in module.table.term) == kept
    assert edges(module) == links
    sources = [value for _, predicate, value in module.body if predicate == IMPORTED_FROM]
    assert sources == [OBO["tool.owl"]] * len(kept)


def test_a_module_keeps_its_words_and_is_a_sound_ontology(graph, tools, tmp_path):
    graph.load(tools())
    module = kg.extract(graph, ["TOOL:4"], relations=["is_a", "part_of"])
    module.write(tmp_path / "module.obo")
    read = pronto.Ontology(str(tmp_path / "module.obo"))
    assert [xref.id for xref in read["TOOL:2"].definition.xrefs] == ["PMID:1"]
    assert [synonym.description for synonym in read["TOOL:3"].synonyms] == ["handsaw"]
    assert [term.id for terms in read["TOOL:4"].relationships.values() for term in terms] == [
        "TOOL:3"
    ]
    graph.save(module, "module")
    assert graph.validate("module").conforms


def test_an_unknown_term_is_an_error(graph, tools):
    with pytest.raises(NotFoundError, match="TOOL:77"):
        kg.extract(graph, ["TOOL:77"], ontology=tools())


def test_the_command_reads_a_term_file_with_labels(tools, tmp_path, run_kg):
    (tmp_path / "terms.txt").write_text("# wanted\nTOOL:3 # saw\nTOOL:5 claw hammer\n")
    rows = run_kg("extract", "--terms", "terms.txt", "--ontology", tools()).rows
    assert [row["term"] for row in rows if row["role"] == "requested"] == ["TOOL:3", "TOOL:5"]


@pytest.mark.parametrize("line", ["TOOL:3 saw, or so", "TOOL:3\tsaw", "# wanted\nTOOL:3,saw"])
def test_a_term_file_of_one_line_may_have_a_label(tools, tmp_path, run_kg, line):
    (tmp_path / "terms.txt").write_text(line)
    rows = run_kg("extract", "--terms", "terms.txt", "--ontology", tools()).rows
    assert [row["term"] for row in rows if row["role"] == "requested"] == ["TOOL:3"]


def test_the_genus_of_a_logical_definition_is_a_parent(graph, tools):
    defined = "name: hammer\nintersection_of: TOOL:2\nintersection_of: part_of TOOL:3\n"
    source = tools(("name: hammer\nis_a: TOOL:1\n", defined))
    assert edges(kg.extract(graph, "TOOL:5", ontology=source)) == {("5", "2"), ("2", "1")}


def test_the_hierarchy_is_robots(graph, data):
    folder = data / "formats/obo-owl/robot"
    module = kg.extract(
        graph,
        ["UBERON:0001017", "UBERON:0002369"],
        ontology=folder / "uberon_fragment.owl.gz",
        upper="UBERON:0000465",
    )
    theirs = (
        rdflib.Graph().parse(folder / "uberon_mireot.owl").subject_objects(rdflib.RDFS.subClassOf)
    )
    ours = {(s, o) for s, p, o in module.body if p == RDFS.subClassOf}
    assert ours == {(child.n3(), parent.n3()) for child, parent in theirs}


def test_a_term_file_goes_in_and_a_table_comes_out(graph, tools, tmp_path):
    (tmp_path / "terms.txt").write_text("TOOL:2 TOOL:5\n")
    kg.extract(graph, tmp_path / "terms.txt", ontology=tools()).write(tmp_path / "module.csv")
    assert (tmp_path / "module.csv").read_text().splitlines()[2:] == [
        "TOOL:2,cutting tool,requested",
        "TOOL:5,hammer,requested",
    ]
