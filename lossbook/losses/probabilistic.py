"""Losses for predicting probabilities. All are in nats.

`times` and `over` multiply and divide, but give 0 for a term whose label is 0: 0 · log 0 = 0.
`dot(y, x)` is Σₖ yₖ xₖ by the same rule, and `as_rows` makes class indices into one-hot rows.
"""

from dataclasses import dataclass

import numpy as np

from .._engine.domains import Classes, ClassScores, Distributions, Probabilities
from .._engine.inputs import Array
from .._engine.numerics import (
    as_rows,
    dot,
    log_ratio,
    log_softmax,
    over,
    row_sum,
    sigmoid,
    softmax,
    times,
    true_class,
)
from .base import Loss


@dataclass(frozen=True)
class BinaryCrossEntropyWithLogits(Loss, separable=True):
    """Binary cross-entropy from a logit z: ℓ = −y log σ(z) − (1 − y) log(1 − σ(z)).

    The label y is in [0, 1]. The slope is σ(z) − y.
    """

    truth = Probabilities()

    def value(self, y: Array, z: Array) -> Array:
        # The formula, rearranged so that nothing overflows and nothing cancels.
        return np.maximum(-y * z, (1 - y) * z) + np.log1p(np.exp(-np.abs(z)))

    def slope(self, y: Array, z: Array) -> Array:
        return (1 - y) * sigmoid(z) - y * sigmoid(-z)  # σ(z) − y, exact even if σ(z) rounds to 1

    def curvature(self, y: Array, z: Array) -> Array:
        return sigmoid(z) * sigmoid(-z)


@dataclass(frozen=True)
class BinaryCrossEntropy(Loss, separable=True):
    """Binary cross-entropy: ℓ = −y log p − (1 − y) log(1 − p).

    The label y is in [0, 1], and p is the predicted probability of class 1.
    """

    truth = Probabilities()
    prediction = Probabilities()
    with_logits = BinaryCrossEntropyWithLogits()

    def value(self, y: Array, p: Array) -> Array:
        # log1p(-p) is log(1 − p), and times() makes 0 · log 0 = 0.
        return -times(y, np.log(p)) - times(1 - y, np.log1p(-p))

    def slope(self, y: Array, p: Array) -> Array:
        return over(1 - y, 1 - p) - over(y, p)

    def curvature(self, y: Array, p: Array) -> Array:
        return over(1 - y, (1 - p) ** 2) + over(over(y, p), p)


@dataclass(frozen=True)
class CategoricalCrossEntropyWithLogits(Loss, separable=True):
    """Categorical cross-entropy from logits z: ℓ = −Σₖ yₖ log softmax(z)ₖ.

    Takes class indices or (…, K) distributions, and (…, K) logits. A logit of −inf masks its
    class. The slope is softmax(z) − y.
    """

    truth = Classes(soft=True, keep_indices=True)
    prediction = ClassScores(maskable=True)

    def value(self, y: Array, z: Array) -> Array:
        if y.ndim == 1:  # class indices, so only the true class's term is left
            return -log_softmax(z)[true_class(y)]
        return -dot(y, log_softmax(z))

    def slope(self, y: Array, z: Array) -> Array:
        p = softmax(z)
        slope = p - as_rows(y, p)
        slope -= p * row_sum(slope)[:, None]  # a row sums to 0, so what is left is rounding error
        return slope

    def curvature(self, y: Array, z: Array) -> Array:
        log_p = log_softmax(z)
        mass = row_sum(as_rows(y, z))[:, None]  # 1, but for rounding
        return np.exp(log_p) * -np.expm1(log_p) * mass  # p (1 − p)


@dataclass(frozen=True)
class CategoricalCrossEntropy(Loss, separable=True):
    """Categorical cross-entropy: ℓ = −Σₖ yₖ log pₖ.

    Takes class indices or (…, K) distributions, and (…, K) predicted probabilities.
    """

    truth = Classes(soft=True, keep_indices=True)
    prediction = Distributions()
    with_logits = CategoricalCrossEntropyWithLogits()

    def value(self, y: Array, p: Array) -> Array:
        if y.ndim == 1:  # class indices, so only the true class's term is left
            return -np.log(p[true_class(y)])
        return -dot(y, np.log(p))

    def slope(self, y: Array, p: Array) -> Array:
        return -over(as_rows(y, p), p)

    def curvature(self, y: Array, p: Array) -> Array:
        return over(over(as_rows(y, p), p), p)


@dataclass(frozen=True)
class KLDivergence(Loss, separable=True):
    """Kullback–Leibler divergence: ℓ = Σₖ pₖ log(pₖ / qₖ), for a true p and a predicted q.

    Takes two (…, K) arrays of distributions. It is summed over classes and averaged over rows.
    """

    truth = Distributions()
    prediction = Distributions()
    with_logits = CategoricalCrossEntropyWithLogits()  # larger by the entropy of p, a constant

    def value(self, p: Array, q: Array) -> Array:
        return dot(p, log_ratio(p, q))

    def slope(self, p: Array, q: Array) -> Array:
        return -over(p, q)

    def curvature(self, p: Array, q: Array) -> Array:
        return over(over(p, q), q)


binary_cross_entropy = BinaryCrossEntropy()
binary_cross_entropy_with_logits = BinaryCrossEntropyWithLogits()
categorical_cross_entropy = CategoricalCrossEntropy()
categorical_cross_entropy_with_logits = CategoricalCrossEntropyWithLogits()
kl_divergence = KLDivergence()
