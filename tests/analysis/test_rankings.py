from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kg
from kg.analysis.enrichment.running_sum import peaks
from kg.analysis.enrichment.significance import significance

GENES = np.array([f"G{number}" for number in range(2_000)])
SCORES = pd.Series(np.sort(np.random.default_rng(1).standard_t(4, 2_000))[::-1], GENES)


def test_score_and_leading_edge_follow_the_running_sum_gene_by_gene():
    draw = np.random.default_rng(2)
    sets = {f"S{n}": draw.choice(GENES[100 * n :][:1_200], 30, replace=False) for n in range(10)}
    table = kg.enrich(None, SCORES.sample(frac=1, random_state=0), sets=sets, all_terms=True)
    assert {*table.direction} == {"up", "down"}
    for row in table.itertuples():
        inside = np.isin(GENES, sets[row.term])
        walk = np.where(inside, SCORES.abs() / SCORES.abs()[inside].sum(), -1 / 1_970).cumsum()
        peak = abs(walk).argmax()
        edge = GENES[: peak + 1] if walk[peak] > 0 else GENES[peak:][::-1]
        assert row.es == pytest.approx(walk[peak])
        assert row.leading_edge.split(",") == [gene for gene in edge if gene in sets[row.term]]


@pytest.mark.parametrize("crowded", [4, 8, 16, 30])
def test_with_equal_weights_p_is_that_of_kolmogorov_and_smirnov(crowded):
    ranks = np.r_[np.linspace(0, 150, crowded), np.linspace(200, 1_999, 40 - crowded)].astype(int)
    exact = stats.ks_2samp(ranks, np.setdiff1d(np.arange(2_000), ranks), method="exact").pvalue
    score = peaks(np.ones(2_000), ranks[None]).scores
    [p] = significance(np.ones(2_000), np.array([40]), score)[1]
    assert 0.5 < p / exact < 2


def test_p_and_nes_agree_with_a_count_of_all_sets():
    weights = abs(SCORES.to_numpy()[::50])
    every = peaks(weights, np.array([*combinations(range(40), 5)])).scores
    chances = np.array([0.3, 1e-2, 1e-3, 1e-4])
    scores = np.quantile(every[every > 0], 1 - chances)
    normalised, p = significance(weights, np.full(4, 5), scores)
    assert p == pytest.approx(chances, rel=0.25)
    assert normalised == pytest.approx(scores / every[every > 0].mean(), rel=0.02)


def test_small_p_is_right_where_a_few_genes_outweigh_the_rest():
    draw = np.random.default_rng(4)
    weights = abs(np.sort(draw.standard_cauchy(6_000))[::-1])
    ranks = np.sort(draw.integers(6_000, size=(1_500_000, 12), dtype=np.int16))
    ranks = ranks[np.diff(ranks).all(axis=1)]
    plain = np.concatenate([peaks(weights, some).scores for some in np.array_split(ranks, 300)])
    chances = np.array([1e-2, 1e-3, 1e-4, 5e-5])
    scores = np.quantile(plain[plain > 0], 1 - chances)
    # 12 lies between the sizes that are sampled.
    p = significance(weights, np.r_[[12] * 4, 10, 20], np.r_[scores, 0.5, 0.5])[1]
    assert p[:4] == pytest.approx(chances, rel=0.3)


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
def test_p_is_uniform_for_random_sets(alternative):
    draw = np.random.default_rng(3)
    sets = {str(n): draw.choice(GENES, draw.integers(10, 80), replace=False) for n in range(800)}
    table = kg.enrich(None, SCORES, sets=sets, all_terms=True, alternative=alternative)
    assert stats.kstest(table.p, "uniform").pvalue > 0.01


def test_a_rnk_file_may_have_repeats_gaps_and_infinities(tmp_path):
    sets = {"top": GENES[:60:2]}
    rows = SCORES.to_csv(sep="\t", header=False).replace(str(SCORES.iloc[0]), "Inf")
    (path := tmp_path / "mine.rnk").write_text(f"# scores\n{rows}G2\t0.001\nG9999\tNA\n")
    [row] = kg.enrich(None, path, sets=sets).itertuples()
    assert (row.size, row.leading_size, row.direction) == (30, 30, "up")
    assert 0 < row.p < 1e-20
    with pytest.raises(kg.InputError, match="no scores to rank by"):
        kg.enrich(None, GENES, sets=sets, ranked=True)


@pytest.fixture(scope="module")
def repair_first(sample_graph):
    genes = kg.slim(sample_graph, by_gene=True).symbol.unique()
    repair = kg.slim(sample_graph, "GO:0006281", by_gene=True).symbol
    noise = np.random.default_rng(0).normal(size=len(genes))
    return pd.Series(noise + 3 * np.isin(genes, repair), genes)


@pytest.mark.parametrize("kind", ["dots", "running-sum", "graph"])
def test_a_ranking_is_tested_on_the_ontology_and_drawn(kind, sample_graph, repair_first, tmp_path):
    path = tmp_path / "figure.svg"
    table = kg.enrich(sample_graph, repair_first, aspect="BP", plot=path, plot_kind=kind)
    assert table.label[0] == "DNA repair"
    assert "GO:0006974" in table.folded[0]
    assert "DNA repair" in path.read_text()


def test_labels_are_whole_and_the_terms_can_be_picked(tmp_path):
    name = "the $5 regulation of a process, whose name runs on for longer than any line could hold"
    sets = {name: GENES[:20], "other": GENES[20:40], "unpicked": GENES[:30]}
    lists, path = {"one": GENES[:15], "two": GENES[20:35]}, tmp_path / "figure.svg"
    kg.enrich(None, lists, sets=sets, background=GENES, plot=path, plot_terms=[name, "OTHER"])
    text = path.read_text()
    assert all(word in text for word in [*name.split(), "other", ">one<", ">two<"])
    assert "unpicked" not in text
    with pytest.raises(kg.NotFoundError, match="typo, which was not tested"):
        kg.enrich(None, lists, sets=sets, plot=path, plot_terms="other,typo")
