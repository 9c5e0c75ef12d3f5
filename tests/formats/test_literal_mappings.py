import pytest

import kg

MAP = "#curie_map:\n#  A: https://example.org/a/\n"
ROWS = "subject_label\tpredicate_id\tobject_id{}\nal ice/é\tskos:closeMatch\tA:1{}\n"
TYPED = MAP + ROWS.format("\tsubject_type", "\trdfs literal")
TURNED = "subject_id\tpredicate_id\tobject_label\tobject_type\nA:1\tskos:closeMatch\tal ice/é\t"


def loaded(file, text):
    file.write_text(text)
    (graph := kg.KnowledgeGraph()).load(file, name="texts")
    return kg.MappingSet(graph, "texts")


@pytest.mark.parametrize(
    "text",
    [
        TYPED,
        MAP + "#subject_type: rdfs literal\n" + ROWS.format("", ""),
        MAP + TURNED + "RDFS literal\n",
    ],
    ids=["column", "metadata", "object"],
)
def test_literals_are_loaded_and_written_without_an_id(tmp_path, text):
    held = loaded(file := tmp_path / "a.sssom.tsv", text)
    assert {"al ice/é", "A:1"} < set(held.rows().values[0])
    held.graph.export("texts", file)
    assert "literal:" not in (written := file.read_text()) and "ontoloom/literal" not in written
    assert loaded(file, written).mappings() == held.mappings()


@pytest.mark.parametrize(
    ("chosen", "stated"), [(None, "close"), ("equivalent", "exact"), ("broad", "broad")]
)
def test_an_accepted_literal_is_no_class(tmp_path, chosen, stated):
    held = loaded(tmp_path / "a.sssom.tsv", TYPED)
    assert held.accept([("al ice/é", "A:1")], predicate=chosen) == 1
    assert held.rows().column("predicate_id") == [f"skos:{stated}Match"]
    assert held.graph.query("SELECT * { ?a owl:equivalentClass|rdfs:subClassOf ?b }").empty


@pytest.mark.parametrize("name", ["sheet.tsv", "sheet.csv"])
def test_literals_are_reviewed_in_a_sheet(tmp_path, name):
    held = loaded(tmp_path / "a.sssom.tsv", TYPED)
    held.write(sheet := tmp_path / name)
    sheet.write_text(sheet.read_text().replace("proposed", "yes"))
    assert held.accept(sheet) == 1
    held.write(sheet)
    assert held.rows().column("predicate_id") == ["skos:closeMatch"]


def test_a_literal_needs_its_text(tmp_path):
    with pytest.raises(kg.InputError, match="line 4: the subject is a literal, but subject_label"):
        loaded(tmp_path / "a.sssom.tsv", TYPED.replace("al ice/é", ""))
