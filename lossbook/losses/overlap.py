"""Losses on the overlap of two masks. Each row is one sample: a whole image, say."""

from dataclasses import dataclass, field

from .._engine.domains import Probabilities
from .._engine.inputs import Array
from .._engine.numerics import dot, over, times
from .base import Loss


@dataclass(frozen=True)
class Tversky(Loss, separable=True):
    """Tversky loss: ℓ = 1 − (2·TP + s) / (2·TP + 2α·FP + 2β·FN + s), and 0 if that is 0 / 0.

    Takes masks y and probabilities p, both (n, …), or one flat mask. Over a row's pixels,
    TP = Σ y p, FP = Σ (1 − y) p and FN = Σ y (1 − p). `alpha` weighs false positives, `beta`
    false negatives, and `smooth` is s. An ignored pixel leaves all three counts.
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

    def counts(self, y: Array, p: Array) -> tuple[Array, Array]:
        """The two sums in ℓ = 1 − right / (right + wrong)."""
        tp, fp, fn = dot(y, p), dot(1 - y, p), dot(y, 1 - p)
        return 2 * tp + self.smooth, 2 * self.alpha * fp + 2 * self.beta * fn

    def value(self, y: Array, p: Array) -> Array:
        right, wrong = self.counts(y, p)
        return over(wrong, right + wrong)

    def slope(self, y: Array, p: Array) -> Array:
        right, wrong = (count[:, None] for count in self.counts(y, p))
        total = right + wrong
        right, wrong = over(right, total), over(wrong, total)
        # By the quotient rule, as ∂right/∂p = 2y and ∂wrong/∂p = 2α (1 − y) − 2β y.
        rise, fall = 2 * self.alpha * right, 2 * self.beta * right + 2 * wrong
        return times(1 - y, over(rise, total)) - times(y, over(fall, total))


@dataclass(frozen=True)
class Dice(Tversky, separable=True):
    """Dice loss: ℓ = 1 − (2 Σ y p + s) / (Σ y + Σ p + s). It is Tversky's, with α = β = ½."""

    alpha: float = field(default=0.5, init=False, repr=False)
    beta: float = field(default=0.5, init=False, repr=False)
