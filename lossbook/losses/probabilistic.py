"""Losses for predicting probabilities. All are in nats.

`times` and `over` multiply and divide, but give 0 for a term whose label is 0: 0 · log 0 = 0.
"""

# NumPy's functions are typed as returning Any.
# mypy: disable-error-code="no-any-return"

from dataclasses import dataclass

import numpy as np

from .._engine.domains import Classes, ClassScores, Distributions, Probabilities
from .._engine.inputs import Array
from .._engine.numerics import (
    as_rows,
    expected,
    log_ratio,
    log_softmax,
    minus_truth,
    over,
    row_sum,
    sigmoid,
    softmax,
    times,
)
from .base import Loss


@dataclass(frozen=True)
class BinaryCrossEntropyWithLogits(Loss):
    """Binary cross-entropy from a logit z: ℓ = −y log σ(z) − (1 − y) log(1 − σ(z)).

    The label y is in [0, 1]. The slope is σ(z) − y.
    """

    truth = Probabilities()

    def value(self, y: Array, z: Array) -> Array:
        # The formula, rearranged so that nothing overflows and nothing cancels.
        return np.maximum(-y * z, (1 - y) * z) + np.log1p(np.exp(-np.abs(z)))

    def slope(self, y: Array, z: Array) -> Array:
        return (1 - y) * sigmoid(z) - y * sigmoid(-z)  # σ(z) − y, exact even if σ(z) rounds to 1


@dataclass(frozen=True)
class BinaryCrossEntropy(Loss):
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


@dataclass(frozen=True)
class CategoricalCrossEntropyWithLogits(Loss):
    """Categorical cross-entropy from logits z: ℓ = −Σₖ yₖ log softmax(z)ₖ.

    Takes class indices or (n, K) distributions, and (n, K) logits. A logit of −inf masks its
    class. The slope is softmax(z) − y.
    """

    truth = Classes(soft=True, keep_indices=True)
    prediction = ClassScores(maskable=True)

    def value(self, y: Array, z: Array) -> Array:
        return -expected(y, log_softmax(z))  # expected(y, x) is Σₖ yₖ xₖ

    def slope(self, y: Array, z: Array) -> Array:
        return minus_truth(softmax(z), y)  # softmax(z) − y, exact even where both round to 1


@dataclass(frozen=True)
class CategoricalCrossEntropy(Loss):
    """Categorical cross-entropy: ℓ = −Σₖ yₖ log pₖ.

    Takes class indices or (n, K) distributions, and (n, K) predicted probabilities.
    """

    truth = Classes(soft=True, keep_indices=True)
    prediction = Distributions()
    with_logits = CategoricalCrossEntropyWithLogits()

    def value(self, y: Array, p: Array) -> Array:
        return -expected(y, p, np.log)  # Σₖ yₖ log pₖ, where 0 · log 0 = 0

    def slope(self, y: Array, p: Array) -> Array:
        return -over(as_rows(y, p), p)  # −yₖ / pₖ, with an index as its one-hot row


@dataclass(frozen=True)
class KLDivergence(Loss):
    """Kullback–Leibler divergence: ℓ = Σₖ pₖ log(pₖ / qₖ), for a true p and a predicted q.

    Takes two (n, K) arrays of distributions. It is summed over classes and averaged over rows.
    """

    truth = Distributions()
    prediction = Distributions()
    with_logits = CategoricalCrossEntropyWithLogits()  # larger by the entropy of p, a constant

    def value(self, p: Array, q: Array) -> Array:
        return row_sum(times(p, log_ratio(p, q)))  # times() makes 0 · log 0 = 0

    def slope(self, p: Array, q: Array) -> Array:
        return -over(p, q)


binary_cross_entropy = BinaryCrossEntropy()
binary_cross_entropy_with_logits = BinaryCrossEntropyWithLogits()
categorical_cross_entropy = CategoricalCrossEntropy()
categorical_cross_entropy_with_logits = CategoricalCrossEntropyWithLogits()
kl_divergence = KLDivergence()
