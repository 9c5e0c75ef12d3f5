import pytest

from tests.matching.sides import turtle, write_sides


@pytest.fixture(autouse=True)
def sides(tmp_path):
    write_sides(tmp_path)
    (tmp_path / "key.tsv").write_text("P2\tC2\nP3\tC3\nP6\tC6\n")


def test_a_pipe_gets_sssom_and_no_store_is_made(run_kg, tmp_path):
    result = run_kg("align", "plant.ttl", "crop.ttl", "--reference", "key.tsv")
    assert result.out.startswith("#curie_map:\n")
    assert "\nplant:P2\tleaf\tskos:closeMatch\tcrop:C2\tLeaf\t" in result.out
    assert "2 of 5 correct, 1 missed" in result.err
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize("name", ["m.rdf", "m.sssom.tsv", "m.xlsx", "m.csv", "m.owl", "m.ttl"])
def test_what_is_written_can_be_scored(run_kg, name):
    run_kg("align", "plant.ttl", "crop.ttl", "-o", "all.tsv")
    assert run_kg("align", "plant.ttl", "crop.ttl", "-o", name).code == 0
    [row] = run_kg("mappings", "score", name, "all.tsv").rows
    assert (row["correct"], row["f1"]) == ("5", "1")


def test_reviewing(run_kg, tmp_path):
    run_kg("align", "plant.ttl", "crop.ttl", "--save", "found")
    assert "Rejected 1 mapping." in run_kg("mappings", "reject", "found", "P2", "C2").err
    assert "Accepted 4 mappings." in run_kg("mappings", "accept", "found", "--above", 0.8).err
    [row] = run_kg("mappings", "list", "--status", "rejected").rows
    assert row["subject_id"] == "plant:P2"
    assert "plant:P2" not in run_kg("align", "plant.ttl", "crop.ttl").out
    run_kg("mappings", "list", "found", "--status", "rejected", "-o", "no.xlsx")
    assert "Reopened 1" in run_kg("mappings", "reopen", "found", "--file", "no.xlsx").err
    run_kg("export", "found", "-o", "found.owl")
    assert "equivalentClass" in (tmp_path / "found.owl").read_text()


def test_omit_draws_its_convergence(run_kg, tmp_path):
    options = "--method", "omit", "--seeds", "key.tsv", "--no-wordnet", "--plot", "weights.png"
    assert "Weights after" in run_kg("align", "plant.ttl", "crop.ttl", *options).err
    assert (tmp_path / "weights.png").read_bytes().startswith(b"\x89PNG")


def test_removed_mappings_come_with_reasons(run_kg, tmp_path):
    (tmp_path / "upside.ttl").write_text(turtle("upside", "A = lateral root\nB = root < A"))
    run_kg("align", "plant.ttl", "upside.ttl", "--removed", "removed.tsv")
    assert "closes an is_a cycle" in (tmp_path / "removed.tsv").read_text()


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["align", "plant.ttl", "missing.owl"], 1, "missing.owl"),
        (["align", "plant.ttl", "crop.ttl", "-o", "m.obo"], 1, "Cannot write mappings as .obo"),
        (["align", "plant.ttl", "crop.ttl", "--plot", "w.png"], 2, "omit"),
        (["align", "plant.ttl", "crop.ttl", "--seeds", "crop.ttl"], 1, "holds no mappings"),
        (["mappings", "list"], 1, "holds no mappings"),
        (["mappings", "reject", "found", "P2"], 2, "subject"),
    ],
)
def test_mistakes(run_kg, arguments, code, message):
    result = run_kg(*arguments)
    assert (result.code, message in result.err) == (code, True)


def test_a_sheet_with_answers_is_not_overwritten(run_kg, tmp_path):
    for _ in range(2):
        assert run_kg("align", "plant.ttl", "crop.ttl", "-o", "m.csv").code == 0
    answered = "subject_id,object_id,status\nplant:P2,crop:C2,no\n"
    (tmp_path / "m.csv").write_text(answered)
    result = run_kg("align", "plant.ttl", "crop.ttl", "-o", "m.csv")
    assert (result.code, "1 answer" in result.err) == (1, True)
    assert (tmp_path / "m.csv").read_text() == answered
