import pytest

import kg
from kg.matching.suggesting.encoder import DEFAULT_MODEL, Encoder
from tests.matching.sides import turtle

OURS = """Vessel
Vein < Vessel
GonadalVein < Vein
Artery < Vessel
KidneyArtery < Artery
Belly
Xyz"""
THEIRS = """Vessel
Vein < Vessel
HepaticVein < Vein
Artery < Vessel
RenalArtery < Artery
HepaticArtery < Artery
KidneyCortex
Abdomen
Skull"""
MATCHES = [("a:Vessel", "b:Vessel"), ("a:Vein", "b:Vein"), ("a:Artery", "b:Artery")]


@pytest.fixture
def graph(tmp_path):
    graph = kg.KnowledgeGraph(tmp_path / "store")
    for name, outline in ("a", OURS), ("b", THEIRS):
        (tmp_path / f"{name}.ttl").write_text(turtle(name, outline))
    graph.load(tmp_path / "a.ttl", tmp_path / "b.ttl")
    return graph


def suggest(graph, **options):
    return kg.suggest_mappings(graph, "a", "b", **{"mappings": MATCHES} | options)


def listed(found):
    return found.table.groupby("subject_id").object_id.agg(list).to_dict()


def test_only_unmatched_terms_get_candidates_and_only_with_a_reason(graph):
    found = listed(suggest(graph, top=3))
    assert set(found) == {"a:GonadalVein", "a:KidneyArtery"}
    assert "b:RenalArtery" in found["a:KidneyArtery"] and len(found["a:KidneyArtery"]) == 3
    assert list(listed(suggest(graph, terms="Vein"))) == ["a:Vein"]
    assert "a:Vein" not in listed(suggest(graph, mappings=None))
    with pytest.raises(kg.NotFoundError, match="no live class Nerve"):
        suggest(graph, terms="Nerve")
    with pytest.raises(kg.InputError, match="None of the mappings"):
        suggest(graph, mappings=[("x:1", "y:1")])


def test_a_named_term_is_told_of_the_match_that_is_not_listed(graph, caplog):
    with caplog.at_level("INFO", "kg"):
        assert "b:Vein" not in listed(suggest(graph, terms="Vein"))["a:Vein"]
    assert caplog.text.count("already matches") == 1


@pytest.mark.parametrize("name", ["left.csv", "left.sssom.tsv"])
def test_nothing_takes_a_suggestion_unreviewed(graph, tmp_path, name):
    graph.save(found := suggest(graph), "left")
    review = kg.MappingSet(graph, "left")
    assert listed(review) == listed(found)
    found.write(file := tmp_path / name)
    assert review.accept_above(0) == review.accept(file) == 0
    with pytest.raises(kg.InputError, match="No seed"):
        kg.align(graph, "a", "b", seeds=file)
    for given in "left", file:
        with pytest.raises(kg.InputError, match="No term of b is matched"):
            kg.augment(graph, "b", "a", mappings=given, above=0)


def test_a_suggestion_is_accepted_in_a_sheet_and_verdicts_shape_the_next_list(graph, tmp_path):
    graph.save(suggest(graph), "left")
    (review := kg.MappingSet(graph, "left")).write(sheet := tmp_path / "sheet.csv")
    lines = sheet.read_text().splitlines()
    marked = [
        line.replace("proposed", "yes") if "a:Kidney" in line and "b:Renal" in line else line
        for line in lines
    ]
    sheet.write_text("\n".join(marked))
    assert review.accept(sheet) == 1
    assert graph.query("equivalences").object.tolist() == ["b:RenalArtery"]
    review.reject([("a:GonadalVein", "b:HepaticVein")])
    again = listed(suggest(graph))
    assert list(again) == ["a:GonadalVein"] and "b:HepaticVein" not in again["a:GonadalVein"]


def parents(result):
    short = [
        [cell.replace("http://example.org/", "").replace("#", ":") for cell in row]
        for row in result.rows
    ]
    return {row[2]: row[4] for row in short if row[4]}


def test_a_term_is_placed_under_its_broader_match(graph):
    found = suggest(graph, broader=True)
    assert listed(found) == {"a:GonadalVein": ["b:Vein"], "a:KidneyArtery": ["b:Artery"]}
    assert set(found.table.predicate_id) == {"skos:broadMatch"}
    graph.save(found, "broader")
    both = {"a:GonadalVein": "b:Vein", "a:KidneyArtery": "b:Artery"}
    assert parents(kg.augment(graph, "b", "a", mappings="broader", above=0)) == both
    kg.MappingSet(graph, "broader").accept([("a:KidneyArtery", "b:Artery")])
    assert list(listed(suggest(graph, broader=True))) == ["a:GonadalVein"]
    growth = kg.augment(graph, "b", "a")
    assert parents(growth) == {"a:KidneyArtery": "b:Artery"}
    # The other way round, the backbone's own term gains a parent from the source.
    assert "b:Artery" in parents(kg.augment(graph, "a", "b"))["a:KidneyArtery"]
    growth.apply(graph)
    assert not kg.augment(graph, "b", "a").changed
    kg.MappingSet(graph, "broader").reject([("a:KidneyArtery", "b:Artery")])
    assert kg.augment(graph, "b", "a").summary == "Terms: 1 removed."


def test_an_import_remembers_what_a_file_placed_and_a_match_across_species(graph, tmp_path):
    (file := tmp_path / "pairs.csv").write_text(
        "subject,predicate,object\nb:Abdomen,narrow,a:Belly\na:Vein,cross-species,b:Vein\n"
    )
    growth = kg.augment(graph, "b", "a", mappings=file)
    assert parents(growth)["a:Belly"] == "b:Abdomen"
    growth.apply(graph)
    assert len(graph.query("SELECT * { ?vein semapv:crossSpeciesExactMatch ?other }")) == 1
    assert not kg.augment(graph, "b", "a").changed


def test_the_encoder_finds_other_words_and_encodes_a_text_once(graph, monkeypatch, tmp_path):
    pytest.importorskip("onnxruntime")
    try:
        encoder = Encoder(DEFAULT_MODEL, graph.view().cache)
    except kg.NotFoundError:
        pytest.skip("The model hub cannot be reached.")
    found = listed(suggest(graph, embeddings=True))
    assert (found["a:Belly"][0], found["a:KidneyArtery"][0]) == ("b:Abdomen", "b:RenalArtery")
    monkeypatch.delattr(Encoder, "_encode")
    assert listed(suggest(graph, embeddings=encoder._tokens.parent)) == found
    with pytest.raises(kg.NotFoundError, match="has no onnx"):
        suggest(graph, embeddings=tmp_path)
