"""Losses for predicting a number. The residual is r = ŷ − y."""

from dataclasses import dataclass

import numpy as np

from .._engine.inputs import Array
from .base import Loss


@dataclass(frozen=True)
class MSE(Loss, separable=True):
    """Squared error: ℓ = (ŷ − y)². Its minimiser is the mean."""

    def value(self, y: Array, y_hat: Array) -> Array:
        return (y_hat - y) ** 2

    def slope(self, y: Array, y_hat: Array) -> Array:
        return 2 * (y_hat - y)

    def curvature(self, y: Array, y_hat: Array) -> Array:
        return np.full_like(y_hat, 2)


@dataclass(frozen=True)
class MAE(Loss, separable=True):
    """Absolute error: ℓ = |ŷ − y|. Its minimiser is the median."""

    def value(self, y: Array, y_hat: Array) -> Array:
        return np.abs(y_hat - y)

    def slope(self, y: Array, y_hat: Array) -> Array:
        return np.sign(y_hat - y)

    def curvature(self, y: Array, y_hat: Array) -> Array:
        return np.zeros_like(y_hat)


@dataclass(frozen=True)
class LogCosh(Loss, separable=True):
    """Log-cosh: ℓ = log cosh(ŷ − y). About ½r² for a small residual r, |r| − log 2 for a large."""

    def value(self, y: Array, y_hat: Array) -> Array:
        size = np.abs(y_hat - y)
        near = np.minimum(size, 20)  # beyond 20 the curve is straight, to the last digit
        # cosh r = 1 + 2 sinh²(r/2), and log1p keeps what adding the 1 would round away.
        return np.log1p(2 * np.sinh(near / 2) ** 2) + (size - near)

    def slope(self, y: Array, y_hat: Array) -> Array:
        return np.tanh(y_hat - y)

    def curvature(self, y: Array, y_hat: Array) -> Array:
        return np.cosh(y_hat - y) ** -2


@dataclass(frozen=True)
class Huber(Loss, separable=True):
    """Huber loss: with r = ŷ − y, ℓ = ½r² if |r| ≤ δ, and δ(|r| − ½δ) otherwise.

    `delta` is δ > 0, in the units of y.
    """

    delta: float = 1.0

    def __post_init__(self) -> None:
        self.require("delta", "above 0", lambda delta: delta > 0)

    def value(self, y: Array, y_hat: Array) -> Array:
        r = y_hat - y
        capped = r.clip(-self.delta, self.delta)  # r inside ±δ, and ±δ outside
        return capped * (r - 0.5 * capped)

    def slope(self, y: Array, y_hat: Array) -> Array:
        return (y_hat - y).clip(-self.delta, self.delta)

    def curvature(self, y: Array, y_hat: Array) -> Array:
        return 1.0 * (np.abs(y_hat - y) < self.delta)


@dataclass(frozen=True)
class Quantile(Loss, separable=True):
    """Pinball loss: ℓ = τ(y − ŷ) if ŷ is too low, and (1 − τ)(ŷ − y) if it is too high.

    `tau` is τ, strictly between 0 and 1. The minimiser is the τ-quantile.
    """

    tau: float = 0.5

    def __post_init__(self) -> None:
        self.require("tau", "strictly between 0 and 1", lambda tau: 0 < tau < 1)

    def value(self, y: Array, y_hat: Array) -> Array:
        r = y_hat - y
        return np.maximum(-self.tau * r, (1 - self.tau) * r)

    def slope(self, y: Array, y_hat: Array) -> Array:
        return (1 - self.tau) * (y_hat > y) - self.tau * (y_hat < y)

    def curvature(self, y: Array, y_hat: Array) -> Array:
        return np.zeros_like(y_hat)


mse = MSE()
mae = MAE()
log_cosh = LogCosh()
