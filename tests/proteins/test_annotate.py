import json

import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from joblib import parallel_config

import kg
from kg.errors import InputError
from kg.proteins import methods
from kg.proteins.default import method as default_method

METHODS = ["default", "go-engine"]


def annotate(graph, fasta, **options):
    return kg.annotate(graph, fasta, "ref", search="pyhmmer", **options)


def best(table, aspect):
    return table[table.aspect == aspect].drop_duplicates("protein").set_index("protein")


@pytest.mark.parametrize("method", METHODS)
def test_bare_sequences_get_their_familys_terms(world, method):
    table = annotate(world.graph, world.queries, method=method).table
    assert list(table.columns[:6]) == ["protein", "term", "label", "aspect", "score", "evidence"]
    assert best(table, "MF").term.tolist() == [world.function(family) for family in range(8)]
    assert best(table, "BP").term.tolist() == [world.process(family) for family in range(8)]
    assert best(table, "CC").label.tolist() == ["nucleus", "extracellular region"] * 4
    assert "UniProtKB:P300" in best(table, "MF").evidence["q2"]
    assert table.score.between(1e-4, 1).all()
    assert "GO:0005515" not in set(table.term)
    assert table.run.str.contains("go 2020-01-01.*search=pyhmmer").all()


def test_sequences_in_memory_give_what_their_file_gives(world, write):
    first, second = world.relatives[0], world.stranger
    path = write("x.fasta", f">sp|Q11111|A_HUMAN\n{first}\n>b Big lyase\n{second}\n")
    expected = annotate(world.graph, path).table.drop(columns="run")
    assert "named like" in " ".join(expected.evidence)
    for given in (
        {"sp|Q11111|A_HUMAN": f"{first.lower()}*\n", "b Big lyase": Seq(second)},
        pd.Series([first, second], ["Q11111", "b Big lyase"]),
        SeqIO.parse(path, "fasta"),
        SeqIO.to_dict(SeqIO.parse(path, "fasta")),
        [SeqRecord(Seq(first), "Q11111"), SeqRecord(Seq(second), "b", description="Big lyase")],
    ):
        assert annotate(world.graph, given).table.drop(columns="run").equals(expected)
    assert set(annotate(world.graph, SeqRecord(Seq(first), "one")).table.protein) == {"one"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "holds no sequence"),
        (["MKLV"], "need names"),
        ([SeqRecord(Seq("MKLV"))], "need names"),
        ({"": "MKLV"}, "no name"),
        ({"a": float("nan")}, "sequence of a is nan"),
        ({"a": "MK?V"}, "no amino acid"),
        ({"a": "ACGT" * 20}, "DNA or RNA"),
    ],
)
def test_unusable_sequences_in_memory_are_refused(world, given, message):
    with pytest.raises(InputError, match=message):
        annotate(world.graph, given)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", ["x.tsv", "x.gaf", "x.cafa"])
def test_a_result_without_calls_is_written(world, method, name, tmp_path):
    calls = annotate(world.graph, {"a": "MW"}, method=method, min_score=1, aspect="MF")
    calls.write(tmp_path / name)
    assert calls.table.empty and "GO:" not in (tmp_path / name).read_text()


def test_all_scores_respect_the_hierarchy_and_the_short_list_is_specific(world):
    everything = annotate(world.graph, world.queries, all_terms=True).table
    scores = everything.set_index(["protein", "term"]).score
    for family in range(8):
        assert scores[f"q{family}", "GO:0003824"] >= scores[f"q{family}", world.function(family)]
    assert "GO:0003824" not in set(annotate(world.graph, world.queries).table.term)


@pytest.mark.parametrize(
    ("method", "reason"), [("default", "named like"), ("go-engine", "definition")]
)
def test_a_description_annotates_a_protein_without_homologs(world, write, method, reason):
    fasta = write("x.fasta", f">x Big helicase\n{world.stranger}\n")
    call = best(annotate(world.graph, fasta, method=method, min_score=0.1).table, "MF").loc["x"]
    assert call.label == "helicase activity"
    assert reason in call.evidence


@pytest.mark.parametrize(
    ("method", "reason"), [("default", "papers like"), ("go-engine", "title; abstract; mesh")]
)
def test_a_paper_annotates_a_protein_without_homologs(world, write, method, reason):
    fasta, links = (
        write("x.fasta", f">x\n{world.stranger}\n"),
        write("x.tsv", "id\tpmid\nx\t50003\n"),
    )
    calls = annotate(world.graph, fasta, xrefs=links, method=method, min_score=0.1)
    assert best(calls.table, "MF").label["x"] == "ligase activity"
    assert reason in best(calls.table, "MF").evidence["x"]


@pytest.mark.parametrize("method", METHODS)
def test_a_mapping_gives_a_term_that_the_reference_lacks(world, write, method):
    fasta, links = write("x.fasta", f">x\n{world.stranger}\n"), write("x.tsv", "x\tPF00099.3\n")
    table = annotate(world.graph, fasta, xrefs=links, method=method, min_score=0.1).table
    assert table.set_index("label").with_from["rare activity"] == "Pfam:PF00099"


def test_the_short_list_omits_what_go_calls_too_general(world, write):
    marked = "name: kinase activity\nsubset: gocheck_do_not_annotate\n"
    text = (world.folder / "go.obo").read_text().replace("name: kinase activity\n", marked)
    graph = kg.KnowledgeGraph()
    graph.load(write("go.obo", text), world.folder / "ref.fasta", world.folder / "known.gaf")
    listed = best(annotate(graph, world.queries).table, "MF").label
    assert listed[["q0", "q1"]].tolist() == ["catalytic activity", "lyase activity"]
    assert "kinase activity" in set(annotate(graph, world.queries, all_terms=True).table.label)


@pytest.mark.parametrize("method", METHODS)
def test_evidence_names_the_homolog_by_its_symbol(world, write, method):
    fasta = write("ref.fasta", f">P10000 GN=KIN1\n{world.relatives[0]}\n")
    graph = kg.KnowledgeGraph()
    graph.load(world.folder / "go.obo", fasta, world.folder / "known.gaf")
    call = best(annotate(graph, world.queries, method=method).table, "MF").loc["q0"]
    assert "KIN1 (UniProtKB:P10000)" in call.evidence
    assert call.with_from == "UniProtKB:P10000"


@pytest.mark.parametrize("method", METHODS)
def test_one_aspect_is_that_part_of_all(world, method):
    whole, part = (
        annotate(world.graph, world.queries, method=method, aspect=aspect).table
        for aspect in (None, "molecular_function")
    )
    assert part.term.tolist() == whole.term[whole.aspect == "MF"].tolist()


def test_the_short_list_omits_what_only_frequency_suggests(world, write):
    fasta = write("x.fasta", f">x\n{world.stranger}\n")
    assert "metabolic process" in set(annotate(world.graph, fasta, all_terms=True).table.label)
    assert "metabolic process" not in set(annotate(world.graph, fasta).table.label)


@pytest.mark.parametrize("method", METHODS)
def test_a_not_annotation_blocks_its_term(world, write, method):
    fasta = write("x.fasta", f">Q99990\n{world.relatives[0]}\n>other\n{world.relatives[0]}\n")
    table = annotate(world.graph, fasta, method=method, all_terms=True).table
    assert table[table.term == world.function(0)].protein.tolist() == ["other"]


@pytest.mark.parametrize("method", METHODS)
def test_taxon_constraints_apply_once_loaded(world, own_graph, write, method):
    sequence = world.relatives[0]
    fasta = write(
        "x.fasta",
        f">plant OX=3702\n{sequence}\n>human OS=Homo sapiens\n{sequence}\n>x\n{sequence}\n",
    )

    def having(**options):
        table = annotate(
            own_graph, fasta, method=method, ontology="go", all_terms=True, **options
        ).table
        return table[table.term == world.process(0)].protein.tolist()

    assert having() == ["plant", "human", "x"]
    stanzas = [
        "id: GO:0008152\nrelationship: only_in_taxon NCBITaxon:33208",
        "id: NCBITaxon:1",
        "id: NCBITaxon:33208\nis_a: NCBITaxon:1",
        "id: NCBITaxon:9606\nis_a: NCBITaxon:33208",
        "id: NCBITaxon:3702\nis_a: NCBITaxon:1",
    ]
    text = "format-version: 1.2\nontology: taxa\n" + "".join(f"\n[Term]\n{s}\n" for s in stanzas)
    own_graph.load(write("taxa.obo", text))
    assert having() == ["human", "x"]
    assert having(taxon=3702) == ["human"]


@pytest.mark.parametrize("method", METHODS)
def test_a_cached_model_gives_the_same_calls_and_holds_no_pickle(
    world, own_graph, monkeypatch, method
):
    monkeypatch.setattr(methods, "fit", lambda *arguments: pytest.fail("fitted again"))
    again = annotate(own_graph, world.queries, method=method).table
    assert again.equals(annotate(world.graph, world.queries, method=method).table)
    names = set()
    for file in own_graph.store.cache.rglob("*.npz"):
        with np.load(file, allow_pickle=False) as entry:
            for name, value in entry.items():
                names.add(name)
                if not isinstance(value, np.ndarray):
                    json.loads(value)
    assert any(name.startswith("model/") for name in names)


def test_batches_and_workers_change_nothing(world, monkeypatch):
    whole = annotate(world.graph, world.queries, all_terms=True, threads=1).table
    monkeypatch.setattr(default_method, "BLOCK", 3)
    with parallel_config(backend="threading", n_jobs=2):
        parts = annotate(world.graph, world.queries, all_terms=True).table
    assert parts.drop(columns="score").equals(whole.drop(columns="score"))
    assert parts.score.to_numpy() == pytest.approx(whole.score, abs=0.0011)


def test_the_fit_never_sees_a_proteins_own_entry(world, own_graph, write, monkeypatch):
    seen, signals = [], default_method.Signals

    def recorded(*arguments):
        seen.append(signals(*arguments))
        return seen[-1]

    monkeypatch.setattr(default_method, "Signals", recorded)
    own_graph.load(write("more.tsv", "P10000\tPF00001\n"))
    annotate(own_graph, world.queries)
    ids = own_graph.query("proteins").protein.sort_values().to_numpy()
    assert len(seen) == 3
    for training in seen[:2]:
        voters = [
            *training.hits.subject,
            *(v for m in training.neighbours.values() for v in m.indices),
        ]
        assert voters and not set(ids[voters]) & {protein.id for protein in training.proteins}


@pytest.mark.parametrize("method", METHODS)
def test_a_reference_of_two_proteins_works(world, write, method, caplog):
    fasta = write("ref.fasta", f">P10000\n{world.relatives[0]}\n>P20000\n{world.relatives[1]}\n")
    graph = kg.KnowledgeGraph()
    graph.load(world.folder / "go.obo", fasta, world.folder / "known.gaf")
    calls = best(annotate(graph, world.queries, method=method).table, "MF")
    assert calls.label[["q0", "q1"]].tolist() == ["kinase activity", "lyase activity"]
    assert ("no probabilities" in caplog.text) == (method == "default")


@pytest.mark.parametrize("method", METHODS)
def test_untidy_short_and_huge_sequences_work(world, write, method, caplog):
    untidy = world.relatives[0].lower()[:50] + ".U" + world.relatives[0][50:] + "*"
    huge = (world.stranger * 290)[:35_000] + world.relatives[1]
    fasta = write("x.fasta", f">untidy\n{untidy}\n>huge\n{huge}\n>short\nM\n>unknown\nXXXXXXXX\n")
    table = annotate(world.graph, fasta, method=method, all_terms=True).table
    calls = best(table[table.label != "catalytic activity"], "MF")
    assert calls.label[["untidy", "huge"]].tolist() == ["kinase activity", "lyase activity"]
    assert "removed the final * from sequences (1)" in caplog.text


@pytest.mark.parametrize("method", METHODS)
def test_ready_hits_are_used_in_place_of_a_search(world, write, method):
    fasta = write("x.fasta", f">x\n{world.stranger}\n")
    hits = write(
        "x.m8", "# BLASTP\nx\tsp|P60003|X_HUMAN\t95\t100\t5\t0\t1\t100\t1\t100\t1e-60\t200\n"
    )
    calls = annotate(world.graph, fasta, hits=hits, method=method)
    assert best(calls.table, "MF").with_from["x"] == "UniProtKB:P60003"
    assert calls.provenance.settings["hits"] == "x.m8"


def test_mistakes_are_named(world, write):
    with pytest.raises(InputError, match="no method blast2go"):
        annotate(world.graph, world.queries, method="blast2go")
    with pytest.raises(InputError, match="about other proteins"):
        annotate(world.graph, world.queries, xrefs=write("x.tsv", "nobody\tPF00001\n"))
    with pytest.raises(InputError, match="is a GAF file"):
        annotate(world.graph, world.folder / "known.gaf")
    graph = kg.KnowledgeGraph()
    graph.load(world.folder / "go.obo", world.queries, world.folder / "known.gaf")
    with pytest.raises(InputError, match="same protein ids"):
        kg.annotate(graph, world.queries, search="pyhmmer")


@pytest.mark.parametrize("method", METHODS)
def test_no_hit_and_no_call_still_give_whole_files(world, write, tmp_path, method):
    """One electronic annotation of one protein, and whichever search is installed."""
    fasta = write("ref.fasta", f">P10000\n{world.relatives[0]}\n")
    gaf = write("one.gaf", world.gaf_row("P10000", world.function(0), date="", evidence="IEA"))
    graph = kg.KnowledgeGraph()
    graph.load(world.folder / "go.obo", fasta, gaf)
    calls = kg.annotate(graph, write("x.fasta", f">x\n{world.stranger}\n"), method=method)
    assert calls.table.empty
    for name in ("x.tsv", "x.gaf", "x.cafa", "x.ttl"):
        calls.write(tmp_path / name)
        assert "GO:" not in (tmp_path / name).read_text().replace("prefix GO:", "")
    found = kg.annotate(graph, world.queries, method=method).table
    assert found[["protein", "label"]].values.tolist() == [["q0", "kinase activity"]]


def test_flat_file_keywords_and_interproscan_terms_are_translated(world, own_graph, write):
    own_graph.load(write("kw2go", "UniProtKB-KW:KW-0001 Rare thing > GO:rare ; GO:0001099\n"))
    entry = (
        "ID   X_HUMAN   Reviewed;   10 AA.\nAC   Q12345;\nKW   Rare thing.\n"
        "SQ   SEQUENCE   10 AA;  1000 MW;  0000000000000000 CRC64;\n     MKVLAWQRST\n//\n"
    )
    scan = ["Q12345", "a" * 32, "10", "Pfam", "PF1", *"x19-Td--", f"{world.process(3)}(InterPro)"]
    xrefs = write("scan.tsv", "\t".join(scan) + "\n")
    table = annotate(own_graph, write("x.dat", entry), xrefs=xrefs, method="go-engine").table
    assert table[table.level == "input"][["label", "evidence"]].values.tolist() == [
        ["helicase pathway", world.process(3)],
        ["rare activity", "UniProtKB-KW:KW-0001"],
    ]
