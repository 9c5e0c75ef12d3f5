"""What the reviews of mappings and of predictions share: history, undo and stale writes."""

import random

import pytest

import kg
from kg.formats.tables.reader import read_cells
from tests.web.conftest import OTHER, toy_graph

FORMULA = "=1+1"


@pytest.fixture
def graph(tmp_path):
    graph = toy_graph(tmp_path)
    (file := tmp_path / "zz.obo").write_text(OTHER)
    graph.load(file, name="zz")
    graph.save(kg.align(graph, "go", "zz"), "pairs")
    graph.save(kg.predict(graph, method="itss", min_score=0.01), "calls")
    return graph


@pytest.fixture(params=["pairs", "calls"])
def held(request, graph):
    return (kg.MappingSet if request.param == "pairs" else kg.PredictionSet)(graph, request.param)


def pairs_of(held):
    return [(row[0], row[2]) for row in held.rows()][:2]


def standing(held, pair):
    [row] = (row for row in held.rows() if (row[0], row[2]) == pair)
    return row[5], *row[-2:]


def test_an_undo_restores_the_verdict_with_its_author_time_and_note(held):
    pair = pairs_of(held)[0]
    held.accept([pair], curator="first", note="seen\ttwice")
    [given] = held.history()
    held.reject([pair], curator="second", note="a slip")
    assert held.undo(curator="second").endswith("It is accepted by first.")
    assert standing(held, pair) == ("accepted", "first", "seen\ttwice")
    assert held.history().values[0] == given
    assert held.history(*pair).column("state") == ["in force", "undone"]
    with pytest.raises(kg.NotFoundError, match="second has no verdict"):
        held.undo(curator="second")

    kg.copy_datasets(held.graph, copy := kg.KnowledgeGraph())
    again = type(held)(copy, held.name)
    assert again.history().values == held.history().values and again.revision == held.revision
    assert copy.validate(f"{held.noun}-decisions").conforms


def test_a_stale_write_is_refused_unless_it_agrees(held):
    (pair, other), read = pairs_of(held), held.revision
    held.accept([pair], curator="first", note="one")
    with pytest.raises(kg.ConflictError, match="accepted by first"):
        held.reject([other, pair], curator="second", based_on=read)
    assert standing(held, other) == ("proposed", "", "")
    held.accept([pair], curator="third", based_on=read)
    assert standing(held, pair) == ("accepted", "first", "one")
    held.accept([pair], curator="second", note="two", based_on=read)
    assert held.history().column("note") == ["one", "", "two"]
    assert held.accept([pair], curator="third", note="one") == 0
    with pytest.raises(kg.ConflictError, match="written since"):
        held.undo(curator="second", based_on=read)


def test_any_order_of_verdicts_and_undos_comes_to_the_last_that_stands(held):
    pick, pairs, log = random.Random(1), pairs_of(held), []
    verbs = {"accepted": held.accept, "rejected": held.reject, "proposed": held.reopen}
    for number in range(24):
        who = pick.choice(["first", "second"])
        if (own := [step for step in log if step[2] == who]) and pick.random() < 0.4:
            held.undo(curator=who)
            log.remove(own[-1])
        else:
            chosen, status = pick.sample(pairs, pick.choice([1, 2])), pick.choice(list(verbs))
            verbs[status](chosen, curator=who, note=str(number), based_on=held.revision)
            log.append((chosen, status, who, str(number)))
        for pair in pairs:
            last = next((step[1:] for step in reversed(log) if pair in step[0]), ("proposed",))
            assert standing(held, pair) == (("proposed", "", "") if last[0] == "proposed" else last)


@pytest.mark.parametrize("name", ["sheet.tsv", "sheet.csv", "sheet.xlsx"])
def test_a_sheet_keeps_notes_as_text_and_signs_nothing_anew(held, tmp_path, name):
    pair = pairs_of(held)[0]
    held.accept([pair], curator="@first", note=FORMULA)
    held.write(sheet := tmp_path / name)
    assert any(FORMULA in row for _, row in read_cells(sheet))
    assert name.endswith("xlsx") or f"'{FORMULA}" in sheet.read_text()
    assert held.accept(sheet, curator="second") == 0
    held.write(sheet)
    with pytest.raises(kg.ConflictError, match="has answers or notes"):
        kg.predict(held.graph, method="itss").write(sheet)


def test_an_old_sheet_does_not_overturn_a_later_verdict(held, tmp_path, caplog):
    pair = pairs_of(held)[0]
    held.accept([pair], curator="first", note="likely")
    held.write(sheet := tmp_path / "sheet.csv")
    held.reject([pair], curator="second", note="refuted")
    assert held.accept(sheet, curator="third") == 0 and "since been replaced" in caplog.text
    held.write(sheet)
    assert standing(held, pair) == ("rejected", "second", "refuted")


def test_a_mapping_sheet_brings_notes(graph, tmp_path):
    pairs, sheet = kg.MappingSet(graph, "pairs"), tmp_path / "sheet.csv"
    sheet.write_text("Subject;Object;Notes;Verdict\nGO:0000001;ZZ:0000001;same text;\n")
    with pytest.raises(kg.ConflictError, match="not yet recorded"):
        pairs.write(sheet)
    pairs.accept(sheet, curator="first")
    assert pairs.rows("accepted").column("reviewer_note") == ["same text"]


def test_undo_in_the_ledger_brings_back_a_mapping_whose_set_is_gone(graph):
    pair = ("ZZ:0000001", "GO:0000001")
    kg.MappingSet(graph, "pairs").accept([pair], predicate="broad", curator="first", note="wide")
    graph.drop("pairs")
    before = (ledger := kg.MappingSet(graph, "mapping-decisions")).mappings()
    ledger.accept([pair], predicate="related", curator="second")
    ledger.reopen([pair], curator="second")
    assert not ledger.mappings()
    ledger.undo(curator="second")
    assert ledger.undo(curator="second").endswith("accepted as narrow by first.")
    assert ledger.mappings() == before


def test_a_verdict_from_a_file_is_its_reviewers(graph, tmp_path):
    pair = ("GO:0000001", "ZZ:0000001")
    kg.MappingSet(graph, "pairs").accept([pair], curator="first", note="why")
    graph.export("mapping-decisions", file := tmp_path / "theirs.sssom.tsv")
    (elsewhere := kg.KnowledgeGraph()).load(file, name="theirs")
    theirs = kg.MappingSet(elsewhere)
    theirs.reject([pair], curator="second")
    theirs.undo(curator="second")
    assert standing(theirs, pair) == ("accepted", "first", "why")
    assert not theirs.undoable("first").values


def test_the_commands(sample_store, run_kg, tmp_path):
    graph = kg.KnowledgeGraph(sample_store)
    graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
    term = kg.PredictionSet(graph).rows().values[0][2]
    run_kg("predictions", "reject", "calls", "TP53", term, "--note", "refuted")
    run_kg("predictions", "undo")
    run_kg("predictions", "history", "calls", "tp53", "-o", file := tmp_path / "history.csv")
    assert file.read_text().strip().endswith("refuted,undone")
