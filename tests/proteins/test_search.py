import random
from dataclasses import replace

import pytest

from kg.errors import InputError, ServiceError
from kg.formats.sequences.protein import Protein
from kg.proteins.search import embedded as embedded_search
from kg.proteins.search.batches import PROGRAMS, Search, choose_program
from kg.proteins.search.hits import read_hits


@pytest.fixture(scope="module")
def sequences():
    rng = random.Random(0)
    residues = "ACDEFGHIKLMNPQRSTVWY"
    subjects = ["".join(rng.choices(residues, k=rng.randrange(100, 300))) for _ in range(60)]
    queries = [
        "".join(rng.choice(residues) if rng.random() < 0.4 else r for r in s) for s in subjects[:6]
    ]
    return queries, subjects


@pytest.mark.parametrize("program", PROGRAMS)
def test_each_program_finds_the_relatives(program, sequences, tmp_path):
    if not PROGRAMS[program].installed():
        pytest.skip(f"{program} is not installed")
    queries, subjects = sequences
    search = Search(program, tmp_path / "a folder", threads=1)
    hits = search([*queries, "MUO"], subjects).drop_duplicates("query")
    assert hits["query"].tolist() == hits.subject.tolist() == list(range(6))
    assert hits.identity.between(50, 75).all() and (hits.evalue < 1e-10).all()
    assert str(search).split()[1][0].isdigit()


def test_the_prefilter_keeps_the_relatives(sequences, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded_search, "CANDIDATES", 2)
    hits = Search("pyhmmer", tmp_path)(*sequences)
    assert hits.drop_duplicates("query").subject.tolist() == list(range(6))


def test_an_interrupted_search_resumes(sequences, tmp_path, monkeypatch):
    program, searched = PROGRAMS["pyhmmer"], []
    expected = Search("pyhmmer", tmp_path / "whole")(*sequences)
    search = program.search

    def interrupted_once(queries, *rest):
        searched.append(queries)
        if len(searched) == 3:
            raise KeyboardInterrupt
        return search(queries, *rest)

    monkeypatch.setattr(program, "batch_residues", 1)
    monkeypatch.setattr(program, "search", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        Search("pyhmmer", tmp_path)(*sequences)
    monkeypatch.setattr(program, "index", lambda *arguments: pytest.fail("indexed again"))
    assert Search("pyhmmer", tmp_path)(*sequences).equals(expected)
    assert len(searched) == 7


def test_without_programs_the_embedded_search_runs_and_warns_of_a_long_job(
    sequences, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert choose_program(None) == "pyhmmer"
    with pytest.raises(ServiceError, match="diamond-aligner"):
        choose_program("DIAMOND")
    monkeypatch.setattr(PROGRAMS["pyhmmer"], "seconds_a_query", 100)
    Search("pyhmmer", tmp_path, threads=1)(*sequences)
    assert "about 10 min" in caplog.text and "install diamond" in caplog.text


QUERIES, SUBJECTS = [Protein("q", "M")], [Protein("UniProtKB:P12345", "M"), Protein("b", "M")]


def hit(subject="sp|P12345|A_HUMAN", identity="90", evalue="1e-30", bits="100", query="q"):
    return (
        "\t".join([query, subject, identity, *["50", "1", "0", "1", "50", "1", "50"], evalue, bits])
        + "\n"
    )


def test_a_hits_file_gives_each_pairs_best_alignment(write, caplog):
    text = hit(bits="40") + hit() + hit("b", evalue="5") + hit("unknown")
    heading = (
        "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore\n"
    )
    for variant in (text, text.replace("\t", ","), heading.replace(" ", "\t") + text):
        hits = read_hits(write("hits.tsv", variant), QUERIES, SUBJECTS)
        assert hits[["subject", "identity", "bits"]].values.tolist() == [[0, 90, 100]]
    assert "reference lacks (1)" in caplog.text


def test_decimal_commas_are_read(write):
    text = hit(identity="58,3", evalue="4,3E-19").replace("\t", ";")
    hits = read_hits(write("hits.csv", text), QUERIES, SUBJECTS)
    assert (hits.identity[0], hits.evalue[0]) == pytest.approx((58.3, 4.3e-19), rel=1e-6, abs=0)


def test_thousands_are_not_read_as_decimals(write):
    text = "q;b;98,765;1,204;0;0;1;1,204;1;1,204;0;2,481\n"
    hits = read_hits(write("hits.csv", text), QUERIES, SUBJECTS)
    assert hits[["identity", "length", "bits"]].values[0] == pytest.approx([98.765, 1204, 2481])


def test_swapped_columns_do_not_pass_silently(write, caplog):
    assert read_hits(write("hits.tsv", hit(evalue="100", bits="1e-30")), QUERIES, SUBJECTS).empty
    assert "no homology is used" in caplog.text


def test_mmseqs_fractions_become_percent(write):
    hits = read_hits(write("hits.m8", hit(identity="0.5")), QUERIES, SUBJECTS)
    assert hits.identity.tolist() == [50]


@pytest.mark.parametrize(
    ("text", "message"),
    [(hit() + "q\tb\t90\n", "line 2"), (hit(bits="nan"), "line 1"), (hit(query="other"), "No hit")],
)
def test_an_unusable_hits_file_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read_hits(write("hits.tsv", text), QUERIES, SUBJECTS)


@pytest.mark.parametrize("program", PROGRAMS)
def test_peptides_that_read_as_dna_stop_no_program(program, sequences, tmp_path):
    if not PROGRAMS[program].installed():
        pytest.skip(f"{program} is not installed")
    queries, subjects = (["GATTACAGATNACA", *side[:2]] for side in sequences)
    hits = Search(program, tmp_path, threads=1)(queries, subjects)
    assert {(1, 1), (2, 2)} <= set(zip(hits["query"], hits.subject, strict=True))


def test_identity_is_in_percent_where_mmseqs_gives_a_fraction(sequences, tmp_path, monkeypatch):
    if not (program := PROGRAMS["mmseqs"]).installed():
        pytest.skip("mmseqs is not installed")
    # What is fident today was pident before release 12.
    command = [word.replace("pident", "fident") for word in program.search_command]
    monkeypatch.setitem(PROGRAMS, "mmseqs", replace(program, search_command=command))
    hits = Search("mmseqs", tmp_path, threads=1)(*sequences).drop_duplicates("query")
    assert len(hits) == 6 and hits.identity.between(50, 75).all()
