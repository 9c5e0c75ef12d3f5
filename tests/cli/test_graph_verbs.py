import io
import subprocess
import sys

import pytest

from kg.cli.main import VERBS
from tests import tiny


@pytest.fixture
def run(run_kg, tmp_path):
    assert run_kg("load", *tiny.write(tmp_path)).code == 0
    return run_kg


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_has_help(run_kg, verb):
    outcome = run_kg(verb, "--help")
    assert (outcome.code, outcome.out[:9]) == (0, "Usage: kg")


@pytest.mark.parametrize("arguments", [["--help"], ["term", "GO:0000001", "--genes"]])
def test_quick_verbs_import_nothing_heavy(run, arguments):
    program = "import sys; from kg.cli.main import main; main(sys.argv[1:])"
    command = [sys.executable, "-X", "importtime", "-c", program, *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert not {"pandas", "sklearn", "numpy", "rdflib"} & set(imported)


def test_term(run):
    assert run("term", "GO:0000001").rows[0]["synonyms"] == "necrosis (related)"
    assert run("term", "GO:0000101").err == "GO:0000101 stands for GO:0000001.\n"
    assert run("term", "cell", "death").rows[1]["term"] == "GO:0000004"
    assert len(run("term", "cell death", "--descendants").rows) == 2
    assert run("term", "GO:0000003", "--genes").out == "gene\tsymbol\nUniProtKB:P00003\tCCC\n"
    assert run("gene", "EEE").rows[0]["qualifier"] == "not"


def test_update_says_what_it_changed_and_query_reads_standard_input(run, monkeypatch):
    rename = 'DELETE { ?t ?p "blebbing" } INSERT { ?t ?p "blebs" } WHERE { ?t ?p "blebbing" }'
    assert run("update", rename).err == "Changed go.\n"
    assert "changed nothing" in run("update", rename).err
    monkeypatch.setattr(sys, "stdin", io.StringIO("SELECT ?l { GO:0000005 rdfs:label ?l }"))
    assert run("query", "-").rows == [{"l": "blebs"}]


def test_query(run, tmp_path):
    assert "ancestors" in {row["name"] for row in run("queries").rows}
    run("queries", "ancestors", "-o", "up.rq")
    assert (tmp_path / "up.rq").read_text() == run("queries", "ancestors").out
    assert len(run("query", "up.rq", "--set", "start=GO:0000003").rows) == 3
    assert run("query", "CONSTRUCT WHERE { ?s ol:is_a ?o }", "-o", "edges.nt").code == 0
    assert len((tmp_path / "edges.nt").read_text().splitlines()) == 6


def test_managing_datasets(run):
    assert run("copy", "go", "--to", "go.nq").code == run("drop", "go").code == 0
    assert [row["name"] for row in run("list").rows] == ["human"]
    assert "drop go" in run("undo").err
    assert run("--store", "other", "copy", "--from", "go.nq").code == 0
    assert [row["version"] for row in run("--store", "other", "list").rows] == ["2020-01-01"]


def test_a_cut_off_backup_is_refused(run, tmp_path):
    run("copy", "--to", "all.nq")
    (tmp_path / "all.nq").write_text("".join((tmp_path / "all.nq").open().readlines()[:-9]))
    assert "cut off" in run("--store", "other", "copy", "--from", "all.nq").err


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("term GO:1234567", 1, "no term GO:1234567"),
        ("term GO:0000001 --genes --evidence XYZ", 1, "XYZ is no evidence code"),
        ("load missing.obo", 1, "Cannot read missing.obo"),
        ("drop nothing", 1, "It has go, human"),
        ("export go -o go.gaf", 1, "Cannot write ontology as .gaf"),
        ("export go -o no/such/go.obo", 1, "Cannot write"),
        ("--store empty term GO:0000001", 1, "kg load"),
        ("term GO:0000001 --genes --ancestors", 2, "Choose one"),
        ("term GO:0000001 GO:0000002", 2, "one term at a time"),
        ("copy --to backup.zip", 1, "ends in .nq or .nq.gz"),
        ("copy gox --to other", 1, "no dataset gox in"),
        ("frobnicate", 2, "No such command"),
    ],
)
def test_mistakes_get_one_message(run, arguments, code, message):
    outcome = run(*arguments.split())
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err
