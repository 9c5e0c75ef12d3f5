import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

from kg.learning.metrics.roc import Ranking, area_correlation, hanley_mcneil, standard_error


def cases(seed, size=4000):
    """The truth, and two related sets of coarse scores of which most are 0."""
    random = np.random.default_rng(seed)
    truth = np.arange(size) < size // 10
    shared = truth + random.normal(size=size)
    scores = [np.maximum(0, shared + random.normal(size=size) / 2 - 0.5).round(1) for _ in "ab"]
    return truth, *scores


def matrix(values):
    return sparse.csr_array(values.reshape(20, -1).astype(float))


def ranking(scores, truth):
    return Ranking.of(matrix(scores), matrix(truth), len(truth))


@pytest.mark.parametrize("up_to", [1.0, 0.2, 0.01])
def test_areas_equal_scikit_learns(up_to):
    truth, scores, _ = cases(0)
    # scikit-learn stretches a partial area so that chance gives 0.5.
    stretched = 0.5 * (1 + (ranking(scores, truth).area(up_to) - up_to / 2) / (1 - up_to / 2))
    assert stretched == pytest.approx(roc_auc_score(truth, scores, max_fpr=up_to))


def test_points():
    truth, scores, _ = cases(1)
    point = ranking(scores, truth).points().set_index("score").loc[1.0]
    assert point.precision == pytest.approx(truth[scores >= 1].mean())
    assert point.recall == pytest.approx((scores[truth] >= 1).mean())


def test_standard_error_by_hand():
    # Q1 = 2/3 and Q2 = 32/45: (0.16 + 9 * 2/75 + 19 * 16/225) / 200.
    assert standard_error(0.8, 10, 20) == pytest.approx(0.093571, abs=1e-6)


def test_z_and_p():
    z, p = hanley_mcneil((0.9, 0.85), (0.03, 0.03), 0.5)
    assert (z, p) == pytest.approx((5 / 3, 0.09558), abs=1e-5)
    assert hanley_mcneil((0.5, 0.5), (0, 0), 0) == (0, 1)


@pytest.mark.parametrize("up_to", [1.0, 0.1])
def test_the_correlation_is_that_of_repeated_samples(up_to):
    samples = map(cases, range(200))
    areas = [[ranking(scores, truth).area(up_to) for scores in both] for truth, *both in samples]
    truth, first, second = map(matrix, cases(0))
    estimate = area_correlation(first, second, truth, 4000, up_to)
    assert estimate == pytest.approx(np.corrcoef(np.transpose(areas))[0, 1], abs=0.08)
