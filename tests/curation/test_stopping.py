import numpy as np
import pytest
from scipy.stats import hypergeom

from kg.curation.ranking.stopping import bounds, sample_needed


@pytest.mark.parametrize(("population", "size"), [(60, 20), (500, 50), (18_521, 200)])
def test_the_interval_covers_every_truth_at_least_95_times_in_100(population, size):
    low, high = np.transpose([bounds(population, size, yes) for yes in range(size + 1)])
    for truth in np.linspace(0, population, 61).astype(int):
        chances = hypergeom.pmf(np.arange(size + 1), population, truth, size)
        assert chances[(low <= truth) & (truth <= high)].sum() >= 0.95


def test_the_papers_sample_of_200_without_a_yes_leaves_room_for_336():
    assert bounds(18_521, 200, 0) == (0, 336)
    assert hypergeom.pmf(0, 18_521, 336, 200) > 0.025 >= hypergeom.pmf(0, 18_521, 337, 200)


def test_a_sample_of_everything_is_exact():
    assert bounds(30, 30, 7) == (7, 7)


@pytest.mark.parametrize("found", [50, 900, 4712])
def test_the_advised_sample_is_enough(found):
    high = bounds(18_521, sample_needed(18_521, found, 0.9), 0)[1]
    assert found / (found + high) >= 0.9


def answer_next(topic, toy, count):
    terms = set(topic.next(count).term)
    topic.label(yes=sorted(terms & {*toy.lipid}), no=sorted(terms - {*toy.lipid}))


def test_status_estimates_once_the_sample_is_read(topic, toy, tmp_path):
    topic.label(yes=toy["lipid binding"], no=toy["iron binding"])
    topic.label(yes=[toy["wax binding"], toy["wax transport"]])
    assert topic.status().found == [7, 7, 7, 8]
    topic.sample(40, seed=1)
    assert topic.status().estimate is None
    assert topic.next(40).why.str.startswith("drawn at random").all()
    answer_next(topic, toy, 40)
    first = topic.status()
    assert first.estimate.low <= len(toy.lipid) - first.yes <= first.estimate.high
    assert first.curve().values[-1] == (first.answers, first.yes, first.recall[0])
    first.plot(tmp_path / "curve.svg")
    assert "upper bound" in (tmp_path / "curve.svg").read_text()

    # What is found afterwards comes off the estimate.
    topic.label(yes=toy["lipid breakdown"])
    second = topic.status()
    assert second.estimate.high == first.estimate.high - (second.yes - first.yes)

    topic.sample(500, more=True)
    answer_next(topic, toy, 500)
    assert topic.status().estimate == (0, 0, 0)
    assert topic.status().yes == len(toy.lipid)


def test_an_unsure_in_the_sample_widens_the_interval(topic, toy):
    topic.sample(30, seed=1)
    terms = list(topic.next(30).term)
    topic.label(no=terms)
    sure = topic.status().estimate
    topic.label(unsure=terms[-3:])
    assert topic.status().estimate.high > sure.high


def test_recall_is_unknown_until_something_is_found(topic):
    topic.sample(5, seed=0)
    topic.label(no=topic.next(5))
    assert topic.status().estimate.remaining == 0
    assert topic.status().recall is None
