import numpy as np
import pytest

from kg.learning.calibration import Calibration
from kg.learning.network import Network
from kg.learning.storable import flatten, restore


def test_overconfident_scores_become_probabilities_in_the_same_order():
    random = np.random.default_rng(0)
    true = np.sort(random.normal(-2, 1.5, 100_000))
    chance = 1 / (1 + np.exp(-true))
    scores = Calibration.fit(3 * true + 4, random.random(len(true)) < chance)(3 * true + 4)
    assert np.abs(scores - chance).mean() < 0.02
    assert (np.diff(scores) > 0).all()


@pytest.mark.parametrize(("rows", "layers"), [(500, 1), (6000, 3)])
def test_a_network_learns_and_survives_as_arrays(rows, layers):
    features = np.random.default_rng(0).normal(50, 9, (rows, 3)).astype(np.float32)
    answers = features[:, 0] > features[:, 1]
    network = restore(Network, flatten(Network.fit(features, answers, 0)))
    assert len(network.layers) == layers
    assert ((network(features) > 0) == answers).mean() > 0.95
