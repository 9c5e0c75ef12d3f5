"""Logistic regression on features that are only known as a product of sparse matrices.

scikit-learn would need the product multiplied out, twenty times the size, and takes longer to
import than this takes to fit.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

Vector = NDArray[np.float32]
Kernel = Callable[[Vector], Vector]

NEWTON_STEPS = 6
# Keeps a step from overshooting where the model is already certain.
LEAST_CURVATURE = 1e-3


def sigmoid(odds: Vector) -> Vector:
    return 1 / (1 + np.exp(-np.clip(odds, -60, 60)))


def fit_dual(kernel: Kernel, targets: Vector, weights: Vector, prior: Vector) -> Vector:
    """The weight of each example in an L2-penalised model whose log odds start at `prior`.

    `kernel(v)` is `X @ X.T @ v`, and the model's coefficients are `X.T` times the result.
    """
    dual, learned = np.zeros_like(weights), np.zeros_like(weights)
    for _ in range(NEWTON_STEPS):
        chance = sigmoid(prior + learned)
        root = np.sqrt(weights * np.maximum(chance * (1 - chance), LEAST_CURVATURE))
        system = LinearOperator((len(dual),) * 2, partial(_damped, kernel, root), dtype=np.float32)
        goal = root * learned + weights * (targets - chance) / root
        dual = root * cg(system, goal, x0=dual / root, rtol=0.03, maxiter=40)[0]
        learned = kernel(dual)
    return dual


def _damped(kernel: Kernel, root: Vector, vector: Vector) -> Vector:
    return vector + root * kernel(root * vector)
