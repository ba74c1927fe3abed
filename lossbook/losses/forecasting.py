"""Losses for amounts that are never negative, and for predictions that state their uncertainty."""

import math
from dataclasses import dataclass, field

import numpy as np

from .._engine.domains import POSITIVE, Interval
from .._engine.inputs import Array
from .._engine.numerics import box_cox, times, times_exp
from .base import Loss


@dataclass(frozen=True)
class Tweedie(Loss, separable=True):
    """Half the Tweedie deviance, for an amount y ≥ 0 and the log z of its predicted mean ŷ.

    With `power` p, ℓ = y^(2−p) / ((1−p)(2−p)) − y ŷ^(1−p) / (1−p) + ŷ^(2−p) / (2−p), which is 0
    at ŷ = y. p runs from 1, the Poisson loss, to 2, the gamma loss, which needs y > 0.
    """

    power: float

    def __post_init__(self) -> None:
        self.require("power", "from 1 to 2", lambda power: 1 <= power <= 2)
        object.__setattr__(self, "truth", POSITIVE if self.power == 2 else Interval(low=0))

    def value(self, y: Array, z: Array) -> Array:
        # The formula, in r = log(ŷ / y). box_cox(r, a) is (e^ar − 1) / a, and r where a is 0.
        p, zero = self.power, y == 0
        y = y + zero  # any positive number will do where the last line takes the other case
        r = z - np.log(y)
        positive = y ** (2 - p) * np.abs(box_cox(r, 2 - p) - box_cox(r, 1 - p))
        return times(~zero, positive) + times(zero, np.exp((2 - p) * z) / (2 - p))

    def slope(self, y: Array, z: Array) -> Array:
        p = self.power
        return np.exp((2 - p) * z) - times_exp(y, (1 - p) * z)  # times_exp(a, x) is a e^x

    def curvature(self, y: Array, z: Array) -> Array:
        p = self.power
        return (2 - p) * np.exp((2 - p) * z) + (p - 1) * times_exp(y, (1 - p) * z)


@dataclass(frozen=True)
class Poisson(Tweedie, separable=True):
    """Poisson loss: ℓ = ŷ − y − y log(ŷ / y), for a count y ≥ 0 and the log z of its mean ŷ.

    It is `Tweedie(1)`, and differs from e^z − yz by a constant that makes its least value 0.
    """

    power: float = field(default=1.0, init=False, repr=False)

    def value(self, y: Array, z: Array) -> Array:
        r = z - np.log(y + (y == 0))  # log(ŷ / y), so ŷ − y = y (e^r − 1). At y = 0, ℓ = ŷ
        return times(y, np.expm1(r) - r) + times(y == 0, np.exp(z))

    def slope(self, y: Array, z: Array) -> Array:
        return np.exp(z) - y

    def curvature(self, y: Array, z: Array) -> Array:
        return np.exp(z)


@dataclass(frozen=True)
class GaussianNLL(Loss, separable=True):
    """Gaussian negative log-likelihood: ℓ = ½t² + log σ + ½ log 2π, where t = (μ − y) / σ.

    Takes numbers, and (…, 2) predictions: the mean μ and log σ. σ is not clamped.
    """

    sample_shape = (2,)

    def value(self, y: Array, z: Array) -> Array:
        mean, log_sigma = z.T
        t = times_exp(mean - y, -log_sigma)  # times_exp(a, x) is a e^x
        return 0.5 * t**2 + log_sigma + 0.5 * math.log(2 * math.pi)

    def slope(self, y: Array, z: Array) -> Array:
        mean, log_sigma = z.T
        t = times_exp(mean - y, -log_sigma)
        return np.stack([times_exp(t, -log_sigma), 1 - t**2], axis=1)  # t / σ and 1 − t²

    def curvature(self, y: Array, z: Array) -> Array:
        mean, log_sigma = z.T
        t = times_exp(mean - y, -log_sigma)
        return np.stack([np.exp(-2 * log_sigma), 2 * t**2], axis=1)  # 1 / σ² and 2t²


poisson = Poisson()
gaussian_nll = GaussianNLL()
