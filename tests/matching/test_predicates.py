import pytest

import kg
from kg.graph.review.mapping_ledger import DECISIONS
from tests.matching.sides import turtle

HEADER = "#curie_map:\n#  a: http://example.org/a#\n#  b: http://example.org/b#\n"
A, B = "<http://example.org/a#B>", "<http://example.org/b#B>"
PAIR = [("a:B", "b:B")]


def loaded(tmp_path, *rows, ours="", theirs=""):
    (tmp_path / "a.ttl").write_text(turtle("a", "A\nB < A\nC", ours))
    (tmp_path / "b.ttl").write_text(turtle("b", "A\nB < A\nC", theirs))
    table = ["subject_id predicate_id object_id confidence", *(f"{row} 0.9" for row in rows)]
    (tmp_path / "m.sssom.tsv").write_text(HEADER + "\n".join(table).replace(" ", "\t"))
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "a.ttl", tmp_path / "b.ttl", tmp_path / "m.sssom.tsv")
    return graph, kg.MappingSet(graph, "m")


def said(graph):
    both = f"{{ {A} ?p {B} BIND('ab' AS ?way) }} UNION {{ {B} ?p {A} BIND('ba' AS ?way) }}"
    return {f"{way} {p}" for way, p in graph.query(f"SELECT ?way ?p {{ {both} }}").values}


@pytest.mark.parametrize(
    ("word", "meaning"),
    [
        ("equivalent", {"ab owl:equivalentClass"}),
        ("Cross species", {"ab semapv:crossSpeciesExactMatch"}),
        ("skos:exactMatch", {"ab skos:exactMatch"}),
        ("close", {"ab skos:closeMatch"}),
        ("broad", {"ab skos:broadMatch", "ab rdfs:subClassOf"}),
        ("narrowMatch", {"ab skos:narrowMatch", "ba rdfs:subClassOf"}),
        ("related", {"ab skos:relatedMatch"}),
    ],
)
def test_a_predicate_is_written_as_its_owl_and_travels(tmp_path, word, meaning):
    graph, review = loaded(tmp_path, "a:B skos:closeMatch b:B")
    before = review.mappings()[0]
    assert review.accept(PAIR, predicate=word) == 1
    assert said(graph) == meaning
    assert review.accept(PAIR) == review.accept_above(0) == 0
    graph.export(DECISIONS, file := tmp_path / "decisions.sssom.tsv")
    (elsewhere := kg.KnowledgeGraph()).load(file)
    assert kg.MappingSet(elsewhere).mappings()[0][:6] == review.mappings()[0][:6]
    assert review.reopen(PAIR) == 1
    assert review.mappings()[0][:7] == before[:7] and not said(graph)


def test_a_choice_can_be_changed_and_follows_the_order_of_the_ids(tmp_path):
    graph, review = loaded(tmp_path, "a:B skos:closeMatch b:B")
    review.accept(PAIR)
    assert review.accept([("b:B", "a:B")], predicate="broad") == 1
    assert said(graph) == {"ab skos:narrowMatch", "ba rdfs:subClassOf"}
    assert len(kg.MappingSet(graph, DECISIONS).mappings()) == 1
    assert "B" not in set(kg.align(graph, "a", "b").table.subject_label)
    with pytest.raises(kg.InputError, match="no predicate wide"):
        review.accept(PAIR, predicate="wide")


def test_loaded_rows_keep_their_predicates(tmp_path):
    graph, review = loaded(
        tmp_path, "a:B skos:broadMatch b:B", "a:A semapv:crossSpeciesExactMatch b:A"
    )
    assert review.accept(tmp_path / "m.sssom.tsv") == 2
    assert said(graph) == {"ab skos:broadMatch", "ab rdfs:subClassOf"}
    assert graph.query("equivalences").empty
    again = kg.align(graph, "a", "b").table.set_index("subject_id").predicate_id
    assert again["a:A"] == "semapv:crossSpeciesExactMatch"


def test_rejecting_a_broader_match_leaves_the_equivalence(tmp_path):
    graph, review = loaded(tmp_path, "a:B skos:broadMatch b:B", "a:B skos:closeMatch b:B")
    review.accept(PAIR)
    assert review.reject(review.table.query("predicate_id == 'skos:broadMatch'")) == 1
    assert said(graph) == {"ab owl:equivalentClass"}


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.sssom.tsv"])
def test_a_sheet_chooses_in_either_column(tmp_path, name):
    _, review = loaded(tmp_path, *(f"a:{x} skos:closeMatch b:{x}" for x in "ABC"))
    review.write(sheet := tmp_path / name)
    *head, a, b, c = sheet.read_text().splitlines()
    a = a.replace("proposed", "yes").replace("skos:closeMatch", "Cross-species")
    rows = a, b.replace("proposed", "Broad"), c.replace("proposed", "close")
    sheet.write_text("\n".join([*head, *rows]))
    with pytest.raises(kg.ConflictError, match="3 answers"):
        review.write(sheet)
    assert review.accept(sheet) == 3
    chosen = ["semapv:crossSpeciesExactMatch", "skos:broadMatch", "skos:closeMatch"]
    assert review.table.predicate_id.tolist() == chosen
    review.write(sheet)
    assert review.accept(sheet) == 0
    sheet.write_text(sheet.read_text().replace("skos:broadMatch", "related"))
    with pytest.raises(kg.ConflictError, match="1 answer"):
        review.write(sheet)


@pytest.mark.parametrize(
    ("rows", "theirs", "rule"),
    [
        (["a:A skos:broadMatch b:B", "a:B skos:narrowMatch b:A"], "", "broader_match_closes_cycle"),
        (["a:A skos:broadMatch b:B", "a:B skos:closeMatch b:A"], "", "closes_cycle"),
        (
            ["a:B skos:broadMatch b:C", "a:A skos:broadMatch b:A"],
            ":A owl:disjointWith :C .",
            "broader_match_of_disjoint_classes",
        ),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_shapes_refuse(tmp_path, rows, theirs, rule, order):
    _, review = loaded(tmp_path, *rows, theirs=theirs)
    first, second = (tuple(row.split()[::2]) for row in rows[::order])
    review.accept([first])
    with pytest.raises(kg.ShapeError, match=rule):
        review.accept([second])
