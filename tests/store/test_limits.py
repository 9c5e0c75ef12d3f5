"""A full disk, a read-only store and bombs, each in a process with caps on memory and time."""

import gzip
import os
import subprocess
import sys

import pytest

import kg
from tests import tiny

CAPPED = """
import resource, sys
from kg.cli.main import main

for limit, most in (("DATA", 1 << 30), ("CPU", 20), ("FSIZE", int(sys.argv[1]))):
    resource.setrlimit(getattr(resource, f"RLIMIT_{limit}"), (most, most))
main(sys.argv[2:])
"""
# Root writes to a read-only folder unless it gives that power up.
OBEDIENT = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

ENTITIES = '<!ENTITY e0 "laugh">' + "".join(
    f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10)
)
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
XML_BODIES = {
    "a.owl": f'<rdf:RDF {RDF}><rdf:Description rdf:about="urn:a">'
    "<rdf:value>&e10;</rdf:value></rdf:Description></rdf:RDF>",
    "a.owx": '<Ontology xmlns="http://www.w3.org/2002/07/owl#" ontologyIRI="urn:&e10;"/>',
    "a.rdf": f'<rdf:RDF {RDF} xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment">'
    "<Alignment><xml>&e10;</xml></Alignment></rdf:RDF>",
    "a.xml": "<PubmedArticleSet><PubmedArticle>&e10;</PubmedArticle></PubmedArticleSet>",
}


@pytest.fixture
def store(tmp_path):
    kg.KnowledgeGraph(tmp_path / "store").load(*tiny.write(tmp_path))
    return tmp_path / "store"


@pytest.fixture
def capped(tmp_path):
    def run(*arguments, file_size=1 << 30, launcher=()):
        command = [*launcher, sys.executable, "-c", CAPPED, str(file_size), *arguments]
        settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        return subprocess.run(
            command, cwd=tmp_path, env=settings, capture_output=True, text=True, timeout=300
        )

    return run


def refusal(outcome):
    assert outcome.returncode == 1, outcome.stderr
    [message] = outcome.stderr.splitlines()
    return message


def assert_untouched(store):
    graph = kg.KnowledgeGraph(store)
    assert sorted(graph.datasets().name) == ["go", "human"]
    assert len(graph.genes("GO:0000001")) == 4
    assert len(list((store / "generations").iterdir())) == 1


# The disk fills while the store is copied, in a small write, and in the bulk loader.
@pytest.mark.parametrize(("room", "rows"), [(100, 10), (400_000, 3_000), (400_000, 12_000)])
def test_a_full_disk_leaves_the_store_as_it_was(store, capped, tmp_path, room, rows):
    lines = (tiny.row("P00001", "A", "GO:0000002", date=f"day {n}") for n in range(rows))
    (tmp_path / "more.gaf").write_text("".join(lines))
    message = refusal(capped("load", "more.gaf", "--name", "human", file_size=room))
    assert "Cannot write to the store" in message
    assert "Nothing was changed" in message
    assert_untouched(store)


def test_a_full_disk_leaves_an_earlier_export_whole(store, capped, tmp_path):
    (tmp_path / "backup.nq").write_text("earlier")
    before = set(tmp_path.iterdir())
    assert "Cannot write" in refusal(
        capped("copy", "--to", "backup.nq", "--replace", file_size=30_000)
    )
    assert ((tmp_path / "backup.nq").read_text(), set(tmp_path.iterdir())) == ("earlier", before)


def test_a_read_only_store_answers_and_refuses_writes(store, capped):
    subprocess.run(["chmod", "-R", "a-w", store], check=True)
    try:
        filtered = "term", "GO:0000001", "--genes", "--evidence", "IEA"
        assert "BBB" in capped(*filtered, launcher=OBEDIENT).stdout
        for write in (["drop", "go"], ["undo"], ["load", "human.gaf"]):
            assert "Permission denied" in refusal(capped(*write, launcher=OBEDIENT))
    finally:
        subprocess.run(["chmod", "-R", "u+w", store], check=True)
    assert_untouched(store)


@pytest.mark.parametrize(
    ("name", "start", "verb"),
    [
        ("a.gaf.gz", "!gaf-version: 2.2\n!", "load"),
        ("a.obo.gz", "format-version: 1.2\nremark: ", "load"),
        ("a.ttl.gz", "@prefix a: <urn:a> .\n", "load"),
        ("a.tsv.gz", "gene\tterm\n", "load"),
        ("a.nq.gz", "", "copy --from"),
    ],
)
def test_a_gzip_bomb_is_refused(store, capped, tmp_path, name, start, verb):
    four_gigabytes = gzip.compress(b" " * (1 << 20)) * 4000
    (tmp_path / name).write_bytes(gzip.compress(start.encode()) + four_gigabytes)
    assert "expands more than" in refusal(capped(*verb.split(), name))
    assert_untouched(store)


@pytest.mark.parametrize("name", XML_BODIES)
def test_an_entity_bomb_is_refused(store, capped, tmp_path, name):
    root = XML_BODIES[name][1:].replace(">", " ").partition(" ")[0]
    text = f'<?xml version="1.0"?>\n<!DOCTYPE {root} [{ENTITIES}]>\n{XML_BODIES[name]}'
    (tmp_path / name).write_text(text)
    message = refusal(capped("load", name))
    assert name in message
    assert "entit" in message or "amplification" in message
    assert_untouched(store)
