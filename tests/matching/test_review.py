import re

import pytest

import kg
from kg.formats.mappings.record import Mapping, describe, from_triples
from kg.formats.triples import literal
from kg.graph.proposal import Provenance
from kg.graph.review.mapping_ledger import DECISIONS
from kg.vocab import OL, OWL, SSSOM
from tests.matching.sides import turtle, write_sides

LEAF = [("plant:P2", "crop:C2")]


@pytest.fixture
def graph(tmp_path):
    graph = kg.KnowledgeGraph()
    graph.load(*write_sides(tmp_path))
    graph.save(kg.align(graph, "plant", "crop", seeds=[("P6", "C6")]), "found")
    return graph


def seen(graph, predicate):
    return len(graph.query(f"SELECT * {{ ?a {predicate} ?b }}"))


def statuses(graph, name="found"):
    table = kg.MappingSet(graph, name).table
    return dict(zip(table.subject_label, table.status, strict=True))


def test_only_accepted_mappings_reach_the_default_graph(graph):
    assert seen(graph, "skos:closeMatch") == seen(graph, "owl:equivalentClass") == 0
    assert kg.MappingSet(graph).accept(LEAF, curator="curator") == 1
    assert (seen(graph, "skos:closeMatch"), seen(graph, "owl:equivalentClass")) == (0, 1)
    [row] = graph.query("equivalences").itertuples()
    assert (row.subject_label, row.object_label) == ("leaf", "Leaf")
    assert 0.9 < row.confidence < 1
    assert "label 'leaf'" in row.reason
    assert kg.MappingSet(graph).mappings("accepted")[0].slots["reviewer_label"] == "curator"
    assert kg.MappingSet(graph).accept(LEAF) == 0


def test_a_rejection_outlives_its_set(graph):
    kg.MappingSet(graph).reject([("Leaf", "leaf")])
    graph.drop("found")
    assert "leaf" not in set(kg.align(graph, "plant", "crop").table.subject_label)
    assert "Leaf" not in set(kg.align(graph, "crop", "plant").table.subject_label)
    kg.MappingSet(graph, DECISIONS).reopen(LEAF)
    assert "leaf" in set(kg.align(graph, "plant", "crop").table.subject_label)


def test_later_runs_keep_what_was_accepted(graph):
    kg.MappingSet(graph).accept([("P6", "C6")])
    graph.save(kg.align(graph, "plant", "crop"), "again")
    assert statuses(graph, "again")["seed coat"] == "accepted"
    kg.MappingSet(graph, "again").reject([("P6", "C6")])
    assert statuses(graph)["seed coat"] == "rejected"
    assert seen(graph, "owl:equivalentClass") == 0


def test_accepting_by_confidence_spares_the_rejected(graph):
    mappings = kg.MappingSet(graph)
    mappings.reject(LEAF)
    confidence = mappings.table.set_index("subject_label").confidence
    assert mappings.accept_above(confidence["flower"] + 0.001) == 4
    assert [statuses(graph)[label] for label in ("leaf", "flower")] == ["rejected", "proposed"]


def test_reopening_restores_the_proposal(graph):
    mappings = kg.MappingSet(graph)
    before = mappings.mappings()
    mappings.accept_above(0)
    mappings.reopen(mappings.mappings())
    assert mappings.mappings() == before
    assert not kg.MappingSet(graph, DECISIONS).mappings()


def test_decisions_travel_as_sssom(graph, tmp_path):
    kg.MappingSet(graph).reject(LEAF)
    graph.export(DECISIONS, tmp_path / "decisions.sssom.tsv")
    elsewhere = kg.KnowledgeGraph()
    elsewhere.load(tmp_path / "decisions.sssom.tsv")
    found = kg.align(elsewhere, tmp_path / "plant.ttl", tmp_path / "crop.ttl")
    assert len(found.mappings) == 4


def test_an_unknown_pair_changes_nothing(graph):
    with pytest.raises(kg.NotFoundError, match="P2 and C3"):
        kg.MappingSet(graph).accept([*LEAF, ("P2", "C3")])
    assert set(statuses(graph).values()) == {"proposed"}


@pytest.mark.parametrize("pair", [("plant:P2", "crop:C3"), ("crop:C3", "plant:P2")])
def test_a_curator_adds_a_pair_that_was_not_proposed(graph, pair):
    held = kg.MappingSet(graph)
    before = len(held.table)
    with pytest.raises(kg.NotFoundError, match="proposes no mapping"):
        held.reject([pair])
    with pytest.raises(kg.NotFoundError, match="each of two"):
        held.accept([("plant:P2", "plant:P3")])
    assert held.accept([pair], predicate="broad", curator="me") == 1
    [row] = held.table.query("status == 'accepted'").itertuples()
    assert (row.subject_id, row.subject_label, row.object_id) == ("plant:P2", "leaf", "crop:C3")
    assert row.mapping_justification == "semapv:ManualMappingCuration"
    assert row.predicate_id == ("skos:broadMatch" if pair[0] == "plant:P2" else "skos:narrowMatch")
    assert graph.view().dataset("found").summary == f"{before + 1} mappings"
    assert held.accept([pair]) == 0
    held.undo(curator="me")
    assert set(held.table.status) == {"proposed"}


def loaded(tmp_path, pairs, ours="", theirs=""):
    graph = kg.KnowledgeGraph()
    (tmp_path / "a.ttl").write_text(turtle("a", "A\nB < A\nC", ours))
    (tmp_path / "b.ttl").write_text(turtle("b", "A\nB < A\nC", theirs))
    rows = "".join(f"a:{one}\tskos:exactMatch\tb:{other}\t0.9\n" for one, other in pairs)
    (tmp_path / "m.sssom.tsv").write_text(
        "#curie_map:\n#  a: http://example.org/a#\n#  b: http://example.org/b#\n"
        "subject_id\tpredicate_id\tobject_id\tconfidence\n" + rows
    )
    graph.load(tmp_path / "a.ttl", tmp_path / "b.ttl", tmp_path / "m.sssom.tsv")
    return graph


def test_a_set_of_ids_is_shown_and_found_by_the_labels_in_the_store(tmp_path):
    graph = loaded(tmp_path, ["xy"], ':x a owl:Class; rdfs:label "wing" .')
    held = kg.MappingSet(graph)
    assert held.rows().values[0][:4] == ("a:x", "wing", "b:y", "")
    assert held.reject([("wing", "b:y")]) == 1
    assert held.history("wing").column("verdict") == ["rejected"]


def test_terms_without_a_match_do_not_become_equivalent(tmp_path):
    graph, file = loaded(tmp_path, ["AA", "BB"]), tmp_path / "m.sssom.tsv"
    file.write_text(re.sub(r"b:[AB]", "sssom:NoTermFound", file.read_text()))
    graph.load(file, replace=True)
    assert kg.MappingSet(graph).accept_above(0.5) == 2
    assert (seen(graph, "owl:equivalentClass"), seen(graph, "skos:exactMatch")) == (0, 2)


def test_a_verdict_by_ids_does_not_read_the_whole_set(tmp_path, monkeypatch):
    held, pair = kg.MappingSet(loaded(tmp_path, ["AA", "BB"])), [("b:A", "a:A")]
    with monkeypatch.context() as patch:
        patch.setattr("kg.matching.review.stored_mappings", None)
        patch.setattr("kg.graph.review.mapping_ledger.stored_mappings", None)
        assert (held.accept(pair), held.accept(pair), held.reject(pair)) == (1, 0, 1)
    assert held.rows().column("status") == ["rejected", "proposed"]


def test_properties_become_equivalent_properties(tmp_path):
    relation = ":p a owl:ObjectProperty ."
    graph = loaded(tmp_path, ["pp", "AA", "BB"], relation, relation)
    assert kg.MappingSet(graph).accept_above(0.9) == 3
    assert (seen(graph, "owl:equivalentProperty"), seen(graph, "owl:equivalentClass")) == (1, 2)


@pytest.mark.parametrize(
    ("pairs", "ours", "theirs", "rule"),
    [
        (["AB", "BA"], "", "", "equivalence_closes_cycle"),
        (["AC", "BC"], "", "", "equivalence_closes_cycle"),
        (["AA", "CB"], ":C owl:disjointWith :A .", "", "equivalence_of_disjoint_classes"),
        (["AA", "BC"], "", ":A owl:disjointWith :C .", "equivalence_of_disjoint_classes"),
        (["AA", "CC"], "", ":C owl:deprecated true .", "equivalence_to_obsolete_term"),
        (["AA", "Cp"], "", ":p a owl:ObjectProperty .", "equivalence_of_unlike_things"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_shapes_refuse(tmp_path, pairs, ours, theirs, rule, order):
    if "obsolete" in rule or "unlike" in rule:
        order = 1
    graph = loaded(tmp_path, pairs, ours, theirs)
    first, second = ((f"a:{one}", f"b:{other}") for one, other in pairs[::order])
    kg.MappingSet(graph).accept([first])
    with pytest.raises(kg.ShapeError, match=rule):
        kg.MappingSet(graph).accept([second])
    assert len(kg.MappingSet(graph).mappings("accepted")) == 1


@pytest.mark.parametrize(
    ("changes", "extra", "rule"),
    [
        ({"confidence": 1.5}, [], "mapping_confidence"),
        ({"status": "maybe"}, [], "malformed_mapping"),
        ({}, [(OL.m, SSSOM.mapping_justification, literal("a hunch"))], "malformed_mapping"),
        ({"predicate": OWL.equivalentClass}, [], "unaccepted_equivalence"),
    ],
)
def test_a_malformed_set_is_not_saved(changes, extra, rule):
    triples = [*describe(OL.m, Mapping(OL.a, OL.b)._replace(**changes)), *extra]
    with pytest.raises(kg.ShapeError, match=rule), kg.KnowledgeGraph().edit("test") as change:
        change.put("bad", "mappings", triples, Provenance("test"))


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.sssom.tsv"])
def test_only_the_marked_rows_of_a_sheet_are_decided(graph, tmp_path, name, caplog):
    mappings, sheet = kg.MappingSet(graph), tmp_path / name
    mappings.write(sheet)
    assert (mappings.accept(sheet), mappings.reject(sheet)) == (0, 0)
    answers = {"plant:P2": "No", "plant:P3": "Accepted", "plant:P4": "acepted"}
    lines = sheet.read_text().splitlines()
    sheet.write_text("\n".join(x.replace("proposed", answers.get(x[:8], "")) for x in lines))
    seeded = set(kg.align(graph, "plant", "crop", seeds=sheet).table.subject_label)
    assert "root" in seeded and seeded.isdisjoint({"leaf", "seed coat"})
    assert (mappings.accept(sheet), mappings.reject(sheet)) == (1, 1)
    decided = {term: status for term, status in statuses(graph).items() if status != "proposed"}
    assert decided == {"leaf": "rejected", "root": "accepted"} and "acepted" in caplog.text


def test_a_sheet_in_sssom_is_valid_and_loads_with_its_statuses(graph, tmp_path):
    from sssom.parsers import parse_sssom_table

    kg.MappingSet(graph).reject(LEAF)
    kg.MappingSet(graph).write(sheet := tmp_path / "found.sssom.tsv")
    assert len(parse_sssom_table(sheet).df) == 6
    (elsewhere := kg.KnowledgeGraph()).load(sheet)
    assert statuses(elsewhere) == statuses(graph)
    kg.MappingSet(elsewhere).write(sheet)
    assert sheet.read_text().count("slot_name: status") == 1
    sheet.write_text(sheet.read_text().replace("rejected", "accepted"))
    with pytest.raises(kg.InputError, match="line .*predicate_modifier is Not"):
        kg.MappingSet(graph).accept(sheet)


def test_a_sheet_reopens_only_the_rows_that_were_set_back(graph, tmp_path):
    mappings, sheet = kg.MappingSet(graph), tmp_path / "sheet.csv"
    mappings.accept([*LEAF, ("P3", "C3")])
    mappings.write(sheet)
    sheet.write_text(sheet.read_text().replace("accepted", "proposed", 1))
    assert (mappings.reopen(sheet), len(mappings.mappings("accepted"))) == (1, 1)
    mappings.write(sheet, "accepted")
    assert mappings.reopen(sheet) == 1


def test_what_a_loaded_sheet_accepts_is_exported_as_accepted(graph, tmp_path):
    kg.MappingSet(graph).write(sheet := tmp_path / "found.sssom.tsv")
    sheet.write_text(sheet.read_text().replace("proposed", "accepted", 5))
    (elsewhere := kg.KnowledgeGraph()).load(sheet)
    elsewhere.export("found", sheet)
    (third := kg.KnowledgeGraph()).load(sheet)
    assert len(kg.MappingSet(third).mappings("accepted")) == 5


def test_a_row_without_a_partner_is_passed_over(graph, tmp_path, caplog):
    (tmp_path / "pairs.csv").write_text("subject,object\nP2,C2\nP3,\n")
    assert kg.MappingSet(graph).accept(tmp_path / "pairs.csv") == 1
    assert "lacks a subject or an object (1), as in line 3" in caplog.text


def test_rows_of_the_table_can_be_decided(graph, monkeypatch):
    monkeypatch.setenv("KG_CURATOR", "desk")
    mappings = kg.MappingSet(graph)
    assert mappings.accept(mappings.table.query("subject_label == 'leaf'")) == 1
    assert mappings.mappings("Accepted")[0].slots["reviewer_label"] == "desk"
    with pytest.raises(kg.InputError, match="needs the columns"):
        mappings.accept(mappings.table[["subject_label"]])


def test_review_on_every_back_end(any_graph, tmp_path):
    any_graph.load(*write_sides(tmp_path))
    any_graph.save(kg.align(any_graph, "plant", "crop"), "found")
    mappings = kg.MappingSet(any_graph)
    assert mappings.accept([*LEAF, ("P3", "C3"), ("P4", "C4")], curator="me") == 3
    assert (mappings.reject([("P3", "C3")]), mappings.reopen([("P4", "C4")])) == (1, 1)
    held = statuses(any_graph)
    assert (held["leaf"], held["root"], held["lateral root"]) == (
        "accepted",
        "rejected",
        "proposed",
    )
    assert any_graph.query("equivalences").subject_label.tolist() == ["leaf"]
    assert "root" not in set(kg.align(any_graph, "plant", "crop").table.subject_label)
    view = any_graph.view()
    for name in "found", DECISIONS:
        stored = from_triples(view.triples(view.dataset(name))).mappings
        assert kg.MappingSet(any_graph, name).mappings() == list(stored.values())
