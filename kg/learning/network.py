"""A small neural network that is fitted by scikit-learn and kept as plain arrays.

Arrays can be cached without a pickle, and scoring with them does not import scikit-learn.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

_HIDDEN = (64, 32)
_BATCH, _STEPS, _FEWEST_EPOCHS = 512, 3000, 5
# With fewer positive examples a hidden layer only learns noise.
_POSITIVES_FOR_LAYERS = 2000
_ROWS_A_PART = 4096


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of weights, each with its biases as the last row. Calling it gives log odds."""

    layers: tuple[NDArray, ...]

    def __call__(self, features: NDArray) -> NDArray:
        return np.concatenate([self._log_odds(part) for part in _parts(features)])

    def _log_odds(self, features: NDArray) -> NDArray:
        values = features
        for layer in self.layers[:-1]:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        return (values @ self.layers[-1][:-1] + self.layers[-1][-1]).ravel()

    @classmethod
    def fit(
        cls,
        features: NDArray,
        answers: NDArray,
        seed: int,
        *,
        decay: float = 0.1,
        most_epochs: int = 30,
    ) -> "Network":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.linear_model import LogisticRegression
        from sklearn.neural_network import MLPClassifier

        mean = features.mean(axis=0, dtype=float)
        variance = sum(((part - mean) ** 2).sum(axis=0) for part in _parts(features)) / len(answers)
        centre, spread = mean.astype(np.float32), np.sqrt(variance).astype(np.float32) + 0.05
        scaled = features - centre
        scaled /= spread
        # On matrices this small, BLAS threads spend their time waiting for each other.
        with warnings.catch_warnings(), threadpool_limits(1):
            warnings.simplefilter("ignore", ConvergenceWarning)  # Stopping early is the point.
            if answers.sum() < _POSITIVES_FOR_LAYERS:
                # Light rows are a strong penalty, whose own option scikit-learn is renaming.
                linear = LogisticRegression().fit(scaled, answers, np.full(len(answers), 0.1))
                weights, biases = [linear.coef_.T], [linear.intercept_]
            else:
                epochs = int(np.clip(_STEPS * _BATCH // len(answers), _FEWEST_EPOCHS, most_epochs))
                deep = MLPClassifier(
                    _HIDDEN, alpha=decay, batch_size=_BATCH, max_iter=epochs, random_state=seed
                ).fit(scaled, answers)
                weights, biases = deep.coefs_, deep.intercepts_
        biases[0] = biases[0] - (centre / spread) @ weights[0]
        weights[0] = weights[0] / spread[:, None]
        pairs = zip(weights, biases, strict=True)
        return cls(tuple(np.vstack(pair).astype(np.float32) for pair in pairs))

    def ignoring(self, count: int) -> "Network":
        """The same network, for rows that have `count` more features at their end."""
        first = self.layers[0]
        blind = np.zeros((count, first.shape[1]), first.dtype)
        return Network((np.vstack([first[:-1], blind, first[-1:]]), *self.layers[1:]))


def _parts(features: NDArray) -> list[NDArray]:
    """Rows a few at a time, so that what is computed from them stays in the processor's cache."""
    return np.array_split(features, len(features) // _ROWS_A_PART + 1)
