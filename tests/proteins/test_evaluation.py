import pandas as pd
import pytest

import kg
from kg.evaluation import protein_measures
from kg.graph.ontology.hierarchy import ones
from kg.learning.metrics.scored_terms import score_matrix
from kg.proteins import methods

KINASE, LYASE, CATALYTIC, ROOT = "GO:0001000", "GO:0001001", "GO:0003824", "GO:0003674"


def test_the_papers_rules_for_accuracy_and_comparison(world):
    hierarchy = world.graph.view().ontology().hierarchy()
    shape = 7, len(hierarchy)
    known = [KINASE, KINASE, CATALYTIC, KINASE, KINASE, KINASE]
    truth = ones(range(6), hierarchy.locate(known), shape)
    called = hierarchy.locate([KINASE, CATALYTIC, LYASE, LYASE, ROOT, KINASE, KINASE])
    calls = score_matrix([0, 1, 2, 3, 4, 6, 3], called, [0.9] * 6 + [0.1], shape)
    [row] = protein_measures.accuracy(calls, truth, hierarchy).values.tolist()
    assert row == ["MF", 6, 5, 3, 5 / 6, 3 / 5, 4 / 5]
    assert protein_measures.comparison(calls, truth, hierarchy).values.tolist() == [
        ["curated terms", "MF", 2, 1, 2, 0, 1],
        ["best calls", "MF", 1, 2, 1, 1, 1],
    ]


def test_a_fifth_is_withheld_and_every_table_and_the_plot_written(own_graph, run_kg, tmp_path):
    options = "--method go-engine --search pyhmmer --folder tables --plot figure.svg"
    outcome = run_kg("evaluate", "proteins", *options.split())
    assert [(row["total"], row["accuracy"]) for row in outcome.rows] == [("32", "1")] * 3
    levels, lod, fmax = (
        pd.read_csv(tmp_path / f"tables/{n}.tsv", sep="\t") for n in ("levels", "lod", "fmax")
    )
    assert levels.groupby("aspect").proteins.sum().tolist() == [32] * 3
    assert levels[levels.level == "input"].proteins.sum() == 0
    assert set(lod.source) == {"definition", "title", "abstract", "mesh"} and lod.lod.min() >= 2
    assert fmax[fmax.identity != "all"].groupby("aspect").proteins.sum().tolist() == [32] * 3
    assert "LOD score" in (tmp_path / "figure.svg").read_text()


def test_withheld_proteins_lose_the_links_that_their_annotations_gave(
    world, own_graph, write, monkeypatch
):
    known = (world.folder / "known.gaf").read_text()
    cited = known.replace("\tIDA\t\t", "\tIDA\tUniProtKB-KW:KW-0001\t")
    own_graph.load(write("cited.gaf", cited), name="known")
    tested, apply = [], methods.apply
    monkeypatch.setattr(methods, "apply", lambda *given: tested.extend(given[1]) or apply(*given))
    kg.evaluate_proteins(own_graph, method="go-engine", search="pyhmmer", sample=5)
    assert [[xref[:5] for xref in protein.xrefs] for protein in tested] == [["Pfam:"]] * 5


def test_targets_are_compared_with_a_curated_set(world, own_graph, write):
    fasta = write("x.fasta", f">Q11111\n{world.relatives[0]}\n>Q22222\n{world.relatives[1]}\n")
    rows = world.gaf_row("Q11111", KINASE) + world.gaf_row("Q22222", KINASE)
    own_graph.load(write("answers.gaf", rows))
    options = {"targets": fasta, "truth": "answers", "annotations": "known", "search": "pyhmmer"}
    result = kg.evaluate_proteins(own_graph, **options)
    assert result.table.accuracy.tolist() == [pytest.approx(0.5)]
    assert result.comparison[["exact", "incompatible"]].values.tolist() == [[1, 1], [1, 1]]


def test_tables_of_go_engine_are_refused_for_the_default(run_kg):
    assert run_kg("evaluate", "proteins", "--table", "lod").code == 2
