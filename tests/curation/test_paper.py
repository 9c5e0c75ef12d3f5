"""The worked numbers of Fan et al. (2014), and their study on the toy."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import kg
from kg.curation.ledger.inheritance import NO, UNREAD, YES
from kg.curation.ranking.corpus import Corpus
from kg.curation.ranking.logistic import fit_dual
from kg.curation.ranking.ranker import Pick, Ranking, best
from kg.curation.ranking.svm import BATCHES, SvmRanker, batch_after, gene_weights, term_scores
from kg.curation.setups import read_keywords, read_rules
from kg.curation.simulation.curator import Run, simulate
from kg.curation.simulation.paper import rank_test
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.resources import resource


def forest(aspects, edges=(), names=None):
    """A hierarchy that is one level deep, from pairs of a child and its parent."""
    size = len(aspects)
    parents = ones(*np.reshape(edges, (-1, 2)).T, (size, size))
    terms = [f"X:{n}" for n in range(size)]
    ancestors = binary(parents + sparse.eye_array(size))
    return Hierarchy(terms, names or terms, np.array(aspects), {"is_a": parents}, ancestors, {})


def annotated(hierarchy, rows):
    direct = binary(sparse.csr_array(np.array(rows)))
    genes = [f"g{n}" for n in range(len(rows))]
    return AnnotationMatrix(hierarchy, genes, genes, direct, direct * 0)


def test_a_genes_weights():
    labels = np.array([YES] * 3 + [NO] * 2 + [UNREAD] * 2 + [NO] * 4 + [UNREAD] * 3, np.int8)
    annotations = annotated(forest(["BP"] * 7 + ["CC"] * 6 + ["MF"]), [[1] * 14])
    np.testing.assert_allclose(gene_weights(annotations, labels), [[0.6, 0, np.nan]])


def test_a_terms_score_counts_each_gene_below_it_once():
    rows = [[1, 1, 0], [0, 1, 0], [1, 0, 0], [1, 0, 0]]
    annotations = annotated(forest(["BP"] * 3, [(1, 0)]), rows)
    weights = np.full((4, 3), np.nan)
    weights[:3, 0] = 0.2, 0.3, 0.7
    scores = term_scores(annotations, weights)
    np.testing.assert_allclose(scores, [[0.4, 0, 0], [0.25, 0, 0], [0, 0, 0]], rtol=1e-6)


def test_there_are_39_features_and_keywords_are_not_inherited():
    keywords = read_keywords(resource("ontologies", "lipid-keywords.txt"))
    hierarchy = forest(["BP"] * 3, [(1, 0)], ["Lipoprotein", "cell fate", "other"])
    corpus = Corpus(hierarchy, ["", "", "Stores FATS."], [[], ["lipid"], []])
    features = SvmRanker(corpus, keywords).features(np.zeros(3, np.int8))
    assert features.shape == (3, 39)
    assert [[keywords[k] for k in np.flatnonzero(row)] for row in features] == [
        ["lipo"],
        [],
        ["fats"],
    ]


def test_the_batches():
    assert (len(BATCHES), sum(BATCHES)) == (25, 8000)
    assert [batch_after(n) for n in (0, 499, 500, 1500, 3000, 9000)] == [
        100,
        100,
        200,
        300,
        500,
        500,
    ]


def test_the_default_rankers_regression_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    features = random.normal(size=(80, 20)).astype(np.float32) / 4
    targets = (features[:, 0] + random.normal(size=80) / 8 > 0).astype(np.float32)
    weights = random.uniform(1, 20, 80).astype(np.float32)
    dual = fit_dual(lambda v: features @ (v @ features), targets, weights, 0 * weights)
    peer = LogisticRegression(fit_intercept=False).fit(features, targets, weights)
    np.testing.assert_allclose(dual @ features, peer.coef_[0], atol=0.15)


class InOrder:
    """Offers terms by id, the last with a negative score, and keeps what it was shown."""

    def __init__(self):
        self.shown = []

    def rank(self, answers, labels):
        self.shown.append(labels.tolist())
        scores = len(labels) - 1.5 - np.arange(len(labels))

        def first(count, offered):
            return [Pick(term, scores[term]) for term in best(scores, offered, count)]

        return Ranking(scores, None, first, str)


def test_effort_and_hits_skip_what_is_settled_or_not_in_the_key():
    hierarchy = forest(["BP"] * 6, [(1, 0), (2, 0)])
    key, start = np.array([YES, YES, YES, UNREAD, NO, YES], np.int8), np.zeros(6, np.int8)
    run = simulate(hierarchy, ranker := InOrder(), key, start, [4, 4])
    assert (run.hits, run.misses, run.batch_ends) == ([3, 3, 4], [0, 1, 1], [1, 3])
    assert (run.effort(0.75), run.effort(0.9)) == (1, 3)
    assert ranker.shown[1] == [YES, YES, YES, UNREAD, UNREAD, UNREAD]
    once = simulate(
        hierarchy, ranker := InOrder(), key, start, [4, 4], iterative=False, keep_negative=False
    )
    assert (once.hits, once.effort(0.9), len(ranker.shown)) == ([3, 3], None, 1)


def test_table_6_ranks_missed_yeses_among_the_unread_terms_of_the_key():
    key = np.array([NO] * 5 + [YES] * 5 + [UNREAD, YES], np.int8)
    labels = np.array([UNREAD] * 11 + [YES], np.int8)
    run = Run(6, labels, labels, labels != UNREAD, scores={0: -np.arange(12), 8: np.arange(12)})
    assert rank_test(key, run).values.tolist() == [[0, 8, 5, 8, 3, pytest.approx(1 / 32)]]


def test_effort_is_the_same_on_workers_and_far_below_reading_everything(topic, key):
    options = {
        "methods": ["default", "svm", "keywords"],
        "starts": [1, (2, 4)],
        "runs": 2,
        "batch": 5,
    }
    table = topic.simulator(key).effort(**options)
    assert (table.found >= 0.9 * table.hidden).all()
    assert table.query("method == 'default'").read.max() < 30
    with parallel_config(backend="threading", n_jobs=2):
        pd.testing.assert_frame_equal(topic.simulator(key).effort(**options), table)


def test_the_simulated_intervals_cover(topic, key):
    table = topic.simulator(key).stopping(recalls=[0.01], runs=2, size=30, batch=3)
    assert table.truth.max() > 0 and table.covered.mean() >= 0.9


def test_the_study_has_the_papers_tables_and_figures(topic, toy, key, tmp_path):
    study = topic.simulator(key).paper(cross_check=[toy["wax binding"], toy["iron binding"]])
    # Four classes and three sterols under four actions, and three regulators, have a keyword.
    assert study.tables["table4"].values.tolist() == [["no", 109, 0], ["yes", 15, 19]]
    assert study.tables["table5"].values.tolist() == [["no", 109, 0], ["yes", 3, 31]]
    assert list(study.tables["table2"].start) == [1, 2, 3, 4, 5, 6]
    assert list(study.tables["cross_check"].answer) == ["no", "yes"]
    assert len(study.figure1().axes) == 6
    study.write(tmp_path / "study")
    assert {"table6.tsv", "figure2.png"} < {file.name for file in (tmp_path / "study").iterdir()}


def test_a_key_that_breaks_inheritance_is_refused(topic, toy):
    key = pd.DataFrame(
        {"term": [toy["lipid binding"], toy["wax binding"]], "answer": ["yes", "no"]}
    )
    with pytest.raises(kg.InputError, match="lies below"):
        topic.simulator(key)
    with pytest.raises(kg.InputError, match="--truth"):
        topic.simulator()


def test_the_lipid_template_says_whose_labels_it_has(tmp_path):
    names = {"GO:0008289": "lipid binding", "GO:0005840": "ribosome"}
    stanzas = "".join(f"\n[Term]\nid: {term}\nname: {name}\n" for term, name in names.items())
    (tmp_path / "go.obo").write_text("ontology: go\n" + stanzas)
    (graph := kg.KnowledgeGraph()).load(tmp_path / "go.obo")
    topic = kg.Topic.create(graph, "lipid", template="lipid", keywords="wax")
    assert len(topic.setup.keywords) == 37
    assert list(topic.setup.rules) == read_rules(resource("ontologies", "lipid-rules.txt"))
    assert list(topic.history().curator) == ["Fan et al. 2014, Table 1", "model-labelled"]
