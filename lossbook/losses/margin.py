"""Losses for classifying by score. With a label y = ±1 and a score z, the margin is yz."""

from dataclasses import dataclass

import numpy as np

from .._engine.domains import Classes, ClassScores, Labels
from .._engine.inputs import Array
from .._engine.numerics import row_sum, sigmoid, softplus, true_class
from .base import Loss


@dataclass(frozen=True)
class Hinge(Loss, separable=True):
    """Hinge loss: ℓ = max(0, 1 − yz), for a label y = ±1 and a score z."""

    truth = Labels(-1, 1)

    def value(self, y: Array, z: Array) -> Array:
        return np.maximum(0, 1 - y * z)

    def slope(self, y: Array, z: Array) -> Array:
        return -y * (y * z < 1)

    def curvature(self, y: Array, z: Array) -> Array:
        return np.zeros_like(z)


@dataclass(frozen=True)
class SquaredHinge(Loss, separable=True):
    """Squared hinge loss: ℓ = max(0, 1 − yz)², for a label y = ±1 and a score z."""

    truth = Labels(-1, 1)

    def value(self, y: Array, z: Array) -> Array:
        return np.maximum(0, 1 - y * z) ** 2

    def slope(self, y: Array, z: Array) -> Array:
        return -2 * y * np.maximum(0, 1 - y * z)

    def curvature(self, y: Array, z: Array) -> Array:
        return 2.0 * (y * z < 1)


@dataclass(frozen=True)
class Logistic(Loss, separable=True):
    """Logistic loss: ℓ = log(1 + e^−yz), for a label y = ±1 and a score z."""

    truth = Labels(-1, 1)

    def value(self, y: Array, z: Array) -> Array:
        return softplus(-y * z)  # softplus(x) = log(1 + e^x)

    def slope(self, y: Array, z: Array) -> Array:
        return -y * sigmoid(-y * z)

    def curvature(self, y: Array, z: Array) -> Array:
        return sigmoid(z) * sigmoid(-z)


@dataclass(frozen=True)
class Exponential(Loss, separable=True):
    """Exponential loss: ℓ = e^−yz, for a label y = ±1 and a score z."""

    truth = Labels(-1, 1)

    def value(self, y: Array, z: Array) -> Array:
        return np.exp(-y * z)

    def slope(self, y: Array, z: Array) -> Array:
        return -y * np.exp(-y * z)

    def curvature(self, y: Array, z: Array) -> Array:
        return np.exp(-y * z)


@dataclass(frozen=True)
class MulticlassHinge(Loss, separable=True):
    """Weston–Watkins hinge: ℓ = Σₖ max(0, 1 + zₖ − z_t), summed over the classes k ≠ t.

    Takes class indices and (…, K) scores.
    """

    truth = Classes(keep_indices=True)
    prediction = ClassScores()

    def shortfalls(self, y: Array, z: Array) -> Array:
        true = true_class(y)
        terms = (1 + (z - z[true][:, None])).clip(0, np.inf)
        terms[true] = 0  # only the wrong classes count
        return terms

    def value(self, y: Array, z: Array) -> Array:
        return row_sum(self.shortfalls(y, z))

    def slope(self, y: Array, z: Array) -> Array:
        slope = np.sign(self.shortfalls(y, z))  # +1 for each wrong class that comes too close
        slope[true_class(y)] = -row_sum(slope)  # and −1 to the true class, for each of those
        return slope

    def curvature(self, y: Array, z: Array) -> Array:
        return np.zeros_like(z)


hinge = Hinge()
squared_hinge = SquaredHinge()
logistic = Logistic()
exponential = Exponential()
multiclass_hinge = MulticlassHinge()
