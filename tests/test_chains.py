"""One verb's output is the next one's input, unchanged."""

import shlex

import pytest

import kg
from tests.release.conftest import portal  # noqa: F401
from tests.web.conftest import serving  # noqa: F401


@pytest.fixture
def run(run_kg, sample_store):
    kg.copy_sample()

    def succeed(command):
        outcome = run_kg(*shlex.split(command))
        assert outcome.code == 0, outcome.err
        return outcome

    return succeed


def terms(outcome):
    return {row["term"] for row in outcome.rows}


@pytest.mark.parametrize("slim", ["repair.obo", "repair.xlsx"])
def test_curate_export_a_slim_and_enrich(run, slim):
    run("curate new repair --keyword repair")
    run("curate label repair --yes GO:0006281 --no GO:0006629")
    run(f"curate export repair -o {slim}")
    topic = terms(run("term GO:0006281 --descendants --relations is_a")) | {"GO:0006281"}
    every = "enrich sample-genes.txt --all --min-size 1 --max-size 0"
    everything = {row["term"]: row["p"] for row in run(every).rows}

    tested = {
        row["term"]: row["p"] for row in run(f"enrich sample-genes.txt --all --slim {slim}").rows
    }
    assert tested == {term: p for term, p in everything.items() if term in topic}
    assert "GO:0006281" in tested


def test_annotate_load_the_gaf_and_predict(run):
    run("load sample-reference.fasta.gz --name ref")
    calls = run("annotate sample-queries.fasta --reference ref").rows
    run("annotate sample-queries.fasta --reference ref -o new.gaf")
    run("load new.gaf")
    run("validate new --fail-on WARN")
    known = {(call["protein"], call["term"]) for call in calls}
    loaded = kg.KnowledgeGraph("store").annotations("new")
    assert set(zip(loaded.gene, loaded.term, strict=True)) == known

    predicted = {(row["gene"], row["term"]) for row in run("predict --annotations new --all").rows}
    assert predicted and not predicted & known


def test_align_augment_release_publish_and_serve(run, portal, serving, tmp_path):  # noqa: F811
    run("load microrna.ttl")
    (tmp_path / "zoo.obo").write_text(
        "ontology: zoo\n\n[Term]\nid: ZOO:1\nname: organism\n\n"
        '[Term]\nid: ZOO:2\nname: wood mouse\ndef: "A small rodent." []\nis_a: ZOO:1\n'
    )
    run("load zoo.obo")
    run("align microrna zoo --save pairs")
    run("mappings accept pairs --above 0.5")
    run("augment microrna zoo --apply")
    run("release microrna -o out --version 2025-01-31")
    run("publish out --contact 'Desk <desk@example.org>' --user desk")
    [sent] = portal.submissions

    (tmp_path / "sent.owl").write_bytes(sent["file"])
    run("--store public load sent.owl")
    with serving(tmp_path / "public") as server:
        above = "SELECT ?name { obo:ZOO_2 ol:is_a/rdfs:label ?name }"
        assert server.values(above) == ["Organism"]  # The backbone keeps its own name.
