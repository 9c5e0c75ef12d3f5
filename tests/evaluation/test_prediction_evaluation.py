import random

import pandas as pd
import pytest

import kg
from kg.learning.metrics.cafa import information_accretion
from tests.prediction import world

OLD, NEW = world.rows(24, 12, 0.7), world.rows(24, 12, 0.9)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("releases")


@pytest.fixture(scope="module")
def graph(folder):
    return world.load(folder, world.obo(24), folder / "store", old=OLD, new=NEW)


@pytest.fixture
def command(graph, folder, run_kg):
    def run(*arguments):
        outcome = run_kg("--store", folder / "store", *arguments)
        assert not outcome.code, outcome.err
        return outcome

    return run


def test_rollback_sets_learners_above_controls(graph):
    fmax = kg.rollback(graph, "old", "new", methods="all").table.set_index("method").fmax
    assert fmax[["default", "itss", "cooccurrence"]].min() > 0.6
    assert fmax[["frequency", "random-similarity", "shuffled"]].max() < 0.2


def test_rollback_within_one_files_dates(graph):
    result = kg.rollback(graph, "new", before="2018-01-01", methods="itss,shuffled")
    assert result.table.fmax[0] > 0.6 > result.table.fmax[1]


def test_rollback_by_hand(tmp_path):
    genes = [world.gene(0, n) for n in range(3)]
    old = [world.row(gene, world.term(0, 0, 1)) for gene in genes]
    new = [*old, *(world.row(gene, world.term(1, 0, 1)) for gene in genes[:2])]
    graph = world.load(tmp_path, world.obo(2), old=old, new=new)
    calls = [(0, 1, 1, 0.9), (1, 1, 0, 0.8), (2, 1, 0, 0.7), (2, 0, 0, 1.0)]
    table = pd.DataFrame(
        [
            (genes[gene], world.term(pathway, 0, leaf), score)
            for gene, pathway, leaf, score in calls
        ],
        columns=["gene", "term", "score"],
    )
    [result] = kg.rollback(graph, "old", "new", predictions=table, top=4).table.itertuples()
    assert (result.fmax, result.aupr, result.top_precision) == pytest.approx((1, 1, 0.75))
    assert (result.exact, result.parent, result.ancestor) == pytest.approx((1 / 3, 1 / 3, 0))


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["new", "old"], {}, "older annotations first"),
        (["old"], {}, "Name the newer"),
        (["old"], {"before": "yesterday"}, "not a date"),
        (["old"], {"before": "1990-01-01"}, "no annotation before"),
        (["old"], {"before": "2030-01-01"}, "no annotation dated 2030-01-01 or later"),
        (["old", "new"], {"methods": "tree"}, "no method tree"),
    ],
)
def test_rollback_refuses(graph, arguments, options, message):
    with pytest.raises(kg.InputError, match=message):
        kg.rollback(graph, *arguments, **options)


@pytest.mark.parametrize("count_roots", [False, True])
def test_fmax_and_smin_equal_cafa_evaluators(graph, folder, tmp_path, count_roots):
    cafa_eval = pytest.importorskip("cafaeval.evaluation").cafa_eval
    hierarchy, chance = graph.view().ontology().hierarchy(), random.Random(0)
    pairs = [(cells[1], cells[4]) for cells in (row.split("\t") for row in NEW)]
    lines = [f"{g}\t{t}\t{chance.randint(20, 100) / 100}" for g, t in chance.sample(pairs, 900)]
    lines += [f"{g}\t{chance.choice(hierarchy.terms)}\t{chance.random() * 0.7}" for g, _ in pairs]
    corpus = graph.view().annotations("old").matrix(hierarchy).propagated
    weights = zip(hierarchy.terms, information_accretion(corpus, hierarchy), strict=True)
    (tmp_path / "calls").mkdir()
    (calls := tmp_path / "calls" / "a.txt").write_text("\n".join(["AUTHOR me", *lines, "END"]))
    (tmp_path / "truth").write_text("".join(f"{gene}\t{term}\n" for gene, term in pairs))
    (tmp_path / "ia").write_text("".join(f"{term}\t{bits}\n" for term, bits in weights))

    files = folder / "go.obo", calls.parent, tmp_path / "truth", tmp_path / "ia"
    theirs = cafa_eval(*map(str, files), no_orphans=not count_roots)[0].groupby("ns")
    ours = kg.score_predictions(
        graph, calls, truth="new", weights_from="old", count_roots=count_roots
    )
    assert list(ours.table.fmax) == pytest.approx(list(theirs.f.max()), abs=1e-9)
    assert list(ours.table.smin) == pytest.approx(list(theirs.s_w.min()), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,term,score\nP000000,GO:1000001,87\n", "line 2: the score '87'"),
        ("gene,term,score\nQ9,GO:1000001,0.5\n", "scores no gene"),
        ("gene,term,score\n", "scores no gene"),
        ("gene,term\nP000000,GO:1000001\n", "no column score"),
    ],
)
def test_a_bad_prediction_file_is_refused(graph, tmp_path, text, message):
    (tmp_path / "calls.csv").write_text(text)
    with pytest.raises(kg.InputError, match=message):
        kg.score_predictions(graph, tmp_path / "calls.csv", truth="new")


def test_a_spreadsheets_file_scores_the_same(graph, tmp_path, caplog):
    (tmp_path / "a.tsv").write_text("P000000\tGO:1000001\t0.5\n")
    saved = "\ufeffMy calls\r\nScore;Protein;GO ID\r\n\r\n0,5;sp|P000000|X;go:1000001\r\n"
    (tmp_path / "b.csv").write_text(saved)
    a, b = (
        kg.score_predictions(graph, tmp_path / n, truth="new").table for n in ("a.tsv", "b.csv")
    )
    assert a.fmax.max() > 0
    assert "287 of 288 genes in the truth got no prediction" in caplog.text
    pd.testing.assert_frame_equal(a, b)


def test_cross_validation_sets_learners_above_controls(graph):
    result = kg.cross_validate(graph, annotations="old", methods="all", folds=3, sample_terms=40)
    table = result.table.set_index("method")
    assert table.auc[["itss", "tree", "bayes"]].min() > 0.8
    assert table.auc[["random-similarity", "shuffled"]].max() < 0.6
    assert table.p[["random-similarity", "shuffled"]].max() < 1e-6
    assert (result.by_size.groupby("method").terms.sum() == 40).all()


def test_tuning_agrees_with_cross_validation(graph):
    shared = {"annotations": "old", "folds": 3, "sample_genes": 100}
    best = kg.tune_itss(graph, k=[1, 5], threshold=[0.5, 1], **shared).iloc[0]
    again = kg.cross_validate(
        graph, methods="itss", k=int(best.k), threshold=best.threshold, **shared
    )
    assert best.k == 5
    assert again.table.f[0] == pytest.approx(best.f)
    assert again.table.score[0] == pytest.approx((best.cutoff + 1) / 5)


def test_the_command_line_from_predicting_to_scoring(command, graph, tmp_path):
    (tmp_path / "genes.txt").write_text("gp000001\nP000102\n")
    predict = "predict", "--annotations", "old"
    rows = command(*predict, "genes.txt", "--save", "calls").rows
    assert {row["gene"] for row in rows} == {world.gene(0, 1), world.gene(1, 2)}
    assert graph.view().dataset("calls").method == "predict default"

    command(*predict, "--method", "itss", "--all", "-o", "calls.tsv")
    rollback = "evaluate", "rollback", "old", "new", "--methods", "itss"
    given, itss = command(*rollback, "--predictions", "calls.tsv").rows
    assert given | {"method": "itss"} == itss
    scores = command("evaluate", "cafa", "calls.tsv", "--truth", "new").rows
    assert [row["aspect"] for row in scores] == ["BP", "CC", "MF"]


def test_a_taken_name_is_refused_before_fitting(graph, folder, run_kg, monkeypatch):
    monkeypatch.delattr("kg.prediction.training.Training.model")
    outcome = run_kg("--store", folder / "store", "predict", "--annotations", "old", "--save", "go")
    assert outcome.code == 1 and "--replace" in outcome.err


def test_the_command_line_cross_validates_tunes_and_plots(command, tmp_path):
    shared = "--annotations", "old", "--folds", 2
    rows = command("evaluate", "cross-validation", *shared, "--by-size", "--plot", "roc.svg").rows
    assert "5-9" in {row["genes_per_term"] for row in rows}
    assert "<svg" in (tmp_path / "roc.svg").read_text()
    rows = command("evaluate", "tune", *shared, "--k", "2,4", "--threshold", "1").rows
    assert {row["k"] for row in rows} == {"2", "4"}
