"""Focal loss: any cross-entropy, with the easy examples turned down."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._engine.domains import Classes, Labels
from .._engine.inputs import Array, as_numbers, as_parameter, place
from .._engine.numerics import finite, times, true_class, x_over_expm1
from .base import Loss
from .probabilistic import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    categorical_cross_entropy,
    categorical_cross_entropy_with_logits,
)

CROSS_ENTROPIES = (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    categorical_cross_entropy,
    categorical_cross_entropy_with_logits,
)


@dataclass(frozen=True)
class Focal(Loss, separable=True):
    """Focal loss: α_t (1 − p_t)^γ ℓ, where ℓ = −log p_t is any of the four cross-entropies.

    Takes hard labels, and the predictions that `cross_entropy` takes. `gamma` is γ ≥ 0. With two
    classes `alpha` weighs class 1, and 1 − `alpha` class 0; with K classes it is one weight a
    class. It never enters the denominator of the mean.
    """

    cross_entropy: Loss
    gamma: float = 2.0
    alpha: Any = None

    def __post_init__(self) -> None:
        _settle(self)

    def value(self, y: Array, prediction: Array) -> Array:
        loss = self.cross_entropy.value(y, prediction)
        miss = -np.expm1(-loss)  # 1 − p_t, as p_t = e^−ℓ
        return times(self.alpha_t(y, prediction) * miss**self.gamma, loss)

    def slope(self, y: Array, prediction: Array) -> Array:
        loss = self.cross_entropy.value(y, prediction)
        rise = self.alpha_t(y, prediction) * self._rise(loss)
        return self._chain(rise, self.cross_entropy.slope(y, prediction))

    def curvature(self, y: Array, prediction: Array) -> Array:
        # By the chain rule it is α_t (rise · ℓ″ + bend · (1 − p_t)^(γ−1) · ℓ′²).
        inner, gamma, alpha = self.cross_entropy, self.gamma, self.alpha_t(y, prediction)
        loss = inner.value(y, prediction)
        bend = times(gamma * np.exp(-loss), 2 + (gamma - 1) * x_over_expm1(loss) - loss)
        root = np.abs(np.expm1(-loss)) ** ((gamma - 1) / 2)  # the whole power may overflow
        first = self._chain(alpha * self._rise(loss), inner.curvature(y, prediction))
        second = self._chain(alpha * bend, self._chain(root, inner.slope(y, prediction)) ** 2)
        return np.where(np.isinf(first), first, first + second)  # as p_t → 0, the first wins

    def _rise(self, loss: Array) -> Array:
        """The derivative of (1 − p_t)^γ ℓ with respect to ℓ."""
        ratio = x_over_expm1(loss)  # ℓ / (e^ℓ − 1): 1 at ℓ = 0, and 0 at ∞
        return (-np.expm1(-loss)) ** self.gamma * (1 + self.gamma * ratio)

    def _chain(self, outer: Array, inner: Array) -> Array:
        """A number for each sample × one for each entry. A factor of 0 wins."""
        outer = outer[:, None] if self.per_class else outer
        product = outer * inner
        return product if finite(product) else np.where((outer == 0) | (inner == 0), 0, product)

    def alpha_t(self, y: Array, prediction: Array) -> Any:
        """The weight of each sample's true class."""
        if self.alpha is None:
            return 1.0
        if not self.per_class:
            return y * self.alpha + (1 - y) * (1 - self.alpha)
        if len(self.alpha) != (classes := prediction.shape[1]):
            raise ValueError(
                f"alpha has {len(self.alpha)} weights, but y_pred has {classes} classes. "
                "Give one weight a class."
            )
        return np.take(self.alpha, true_class(y)[1])


def _settle(focal: Focal) -> None:
    """Check the parameters, and declare the input that the wrapped cross-entropy implies."""
    inner = focal.cross_entropy
    if not isinstance(inner, Loss) or inner not in CROSS_ENTROPIES:
        raise ValueError(
            f"cross_entropy is {getattr(inner, 'name', inner)}. "
            f"Use one of {', '.join(loss.name for loss in CROSS_ENTROPIES)}."
        )
    focal.require("gamma", "at least 0", lambda gamma: gamma >= 0)
    if focal.alpha is not None and inner.per_class:
        object.__setattr__(focal, "alpha", _class_weights(focal.alpha))
    elif focal.alpha is not None:
        focal.require("alpha", "from 0 to 1: the weight of class 1", lambda alpha: 0 <= alpha <= 1)
    object.__setattr__(
        focal, "truth", Classes(keep_indices=True) if inner.per_class else Labels(0, 1)
    )
    object.__setattr__(focal, "prediction", inner.prediction)
    if inner.with_logits:
        object.__setattr__(focal, "with_logits", replace(focal, cross_entropy=inner.with_logits))


def _class_weights(alpha: Any) -> tuple[float, ...]:
    array = as_numbers(alpha, "alpha")
    if array.size < 2 or array.shape not in ((array.size,), (array.size, 1)):
        raise ValueError(f"alpha is {alpha}. With K classes, give a list of one weight a class.")
    weights = tuple(
        as_parameter(weight, place("alpha", [k]), "at least 0", lambda weight: weight >= 0)
        for k, weight in enumerate(array.flat)
    )
    if not any(weights):
        raise ValueError("alpha is all zero. Give at least one class a positive weight.")
    return weights
