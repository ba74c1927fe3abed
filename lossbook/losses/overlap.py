"""Losses on the overlap of two masks. Each row is one sample: a whole image, say."""

from dataclasses import dataclass, field

from .._engine.domains import Probabilities
from .._engine.inputs import Array
from .._engine.numerics import dot
from .base import Loss


@dataclass(frozen=True)
class Tversky(Loss, separable=True):
    """Tversky loss: ℓ = 1 − (2·TP + s) / (2·TP + 2α·FP + 2β·FN + s), and 0 if that is 0 / 0.

    Takes masks y and probabilities p, both (n, …), or one flat mask. Over a row's pixels,
    TP = Σ y p, FP = Σ (1 − y) p and FN = Σ y (1 − p). `alpha` weighs false positives, `beta`
    false negatives, and `smooth` is s. An ignored pixel is in none of the three counts.
    """

    alpha: float
    beta: float
    smooth: float = 1.0

    truth = Probabilities()
    prediction = Probabilities()
    sample_shape = (...,)

    def __post_init__(self) -> None:
        for parameter in ("alpha", "beta", "smooth"):
            self.require(parameter, "at least 0", lambda number: number >= 0)

    def counts(self, y: Array, p: Array) -> tuple[Array, Array, Array]:
        """The sums in ℓ = 1 − right / total = wrong / total."""
        tp, fp, fn = dot(y, p), dot(1 - y, p), dot(y, 1 - p)
        right, wrong = 2 * tp + self.smooth, 2 * self.alpha * fp + 2 * self.beta * fn
        total = right + wrong
        return right, wrong, total + (total == 0)  # so that 0 / 0 is 0

    def value(self, y: Array, p: Array) -> Array:
        _, wrong, total = self.counts(y, p)
        return wrong / total

    def slope(self, y: Array, p: Array) -> Array:
        right, wrong, total = (count[:, None] for count in self.counts(y, p))
        d_right, d_wrong = 2 * y, 2 * self.alpha * (1 - y) - 2 * self.beta * y
        return (right / total * d_wrong - wrong / total * d_right) / total  # the quotient rule


@dataclass(frozen=True)
class Dice(Tversky, separable=True):
    """Dice loss: ℓ = 1 − (2 Σ y p + s) / (Σ y + Σ p + s). It is Tversky's, with α = β = ½."""

    alpha: float = field(default=0.5, init=False, repr=False)
    beta: float = field(default=0.5, init=False, repr=False)
