"""What a loss may declare about its two arguments.

A domain tests a block of input cheaply, explains a failure, and draws valid samples.
"""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .inputs import Array, first, place
from .numerics import as_rows, finite, row_sum, within

LARGEST = sys.float_info.max


def blame(name: str, x: Array, wrong: Array, rule: str) -> str:
    """Name the first entry of x that is `wrong`, and the rule that it breaks."""
    index = first(wrong)
    number = float(x[index])
    if math.isnan(number):
        skip = " To leave them out, pass ignore=np.nan." if name.startswith("y_true") else ""
        return f"{place(name, index)} is NaN. Drop or fill missing values.{skip}"
    return f"{place(name, index)} is {str(number).removesuffix('.0')}, but {rule}"


def _recoding(name: str, y: Array, wrong: Array, negative: float, positive: float) -> str:
    """The fix for labels in another common coding, or for one that looks like padding."""
    labels = set(np.unique(y).tolist())
    if (negative, positive) == (-1, 1) and labels <= {0, 1}:
        return " For labels 0 and 1, use 2*y - 1."
    if (negative, positive) == (0, 1) and labels <= {-1, 1}:
        return " For labels −1 and +1, use (y + 1) / 2."
    scale = " If 255 stands for 1, divide by 255." if negative == 0 and labels == {0, 255} else ""
    return scale + _padding(name, y[first(wrong)])


def _padding(name: str, label: float) -> str:
    """The fix for a label that looks like padding. Only a loss's `y_true` can be ignored."""
    if name.startswith("y_true") and label.is_integer() and (label <= 0 or label == 255):
        return f" If it marks padding or void samples, pass ignore={label:.17g}."
    return ""


class Domain:
    """The values that one argument of a loss may take."""

    per_class: ClassVar[bool] = False
    """Whether the argument describes K classes a row, and not one number an entry."""

    def holds(self, x: Array) -> bool:
        """Whether all of the float64 array x is valid."""
        raise NotImplementedError

    def admit(self, y: Array, prediction: Array) -> Array | None:
        """A block of the truth in the form that formulas receive, or None if it is invalid."""
        y = np.asarray(y, prediction.dtype)
        return y if self.holds(y) else None

    def complaint(self, name: str, x: Array) -> str:
        """Say where an invalid x goes wrong, and how to put it right."""
        raise NotImplementedError

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """Draw a valid argument of moderate size, to go with a prediction of this shape."""
        raise NotImplementedError


@dataclass(frozen=True)
class Interval(Domain):
    """Finite numbers from `low` to `high`, ends included. `Interval()` is any real number."""

    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise ValueError(f"low is {self.low} and high is {self.high}. Put low below high.")
        # Finite ends make the one test of the range refuse infinities too.
        object.__setattr__(self, "low", max(self.low, -LARGEST))
        object.__setattr__(self, "high", min(self.high, LARGEST))

    def holds(self, x: Array) -> bool:
        return finite(x) if -self.low == self.high == LARGEST else within(x, self.low, self.high)

    def complaint(self, name: str, x: Array) -> str:
        wrong = ~((self.low <= x) & (x <= self.high))
        number = x[first(wrong)]
        if np.isinf(number):
            return blame(name, x, wrong, "it must be finite. Drop or replace it.")
        least = "above 0" if self == POSITIVE else f"at least {self.low:g}"
        limit = least if number < self.low else f"at most {self.high:g}"
        return blame(name, x, wrong, f"it must be {limit}. Correct or drop it.")

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        low = max(self.low, min(-3, self.high - 6))
        high = min(self.high, low + 6)
        return low + (high - low) * rng.integers(1, 20, shape) / 20


POSITIVE = Interval(low=math.ulp(0))


@dataclass(frozen=True)
class Probabilities(Interval):
    """Numbers in [0, 1], each one a probability of its own."""

    low: float = 0.0
    high: float = 1.0

    def complaint(self, name: str, x: Array) -> str:
        wrong = ~((x >= 0) & (x <= 1))
        fix = "" if name.startswith("y_pred") else _recoding(name, x, wrong, 0, 1)
        return blame(name, x, wrong, f"probabilities lie in [0, 1].{fix}")


@dataclass(frozen=True)
class Labels(Domain):
    """One of two labels: `Labels(-1, 1)` or `Labels(0, 1)`."""

    negative: float
    positive: float

    def holds(self, x: Array) -> bool:
        known = (x == self.negative) | (x == self.positive)
        return bool(known.item(known.argmin()))

    def complaint(self, name: str, x: Array) -> str:
        wrong = (x != self.negative) & (x != self.positive)
        fix = _recoding(name, x, wrong, self.negative, self.positive)
        rule = f"the labels are {self.negative} and {self.positive}."
        return blame(name, x, wrong, rule + (fix or " Recode it as one of those."))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return rng.choice([float(self.negative), float(self.positive)], shape)


@dataclass(frozen=True)
class ClassScores(Domain):
    """A real score for each class. If `maskable`, a score of −inf rules its class out."""

    maskable: bool = False
    per_class = True

    def holds(self, x: Array) -> bool:
        return finite(x) or (self.maskable and finite(x.max(axis=-1)))

    def complaint(self, name: str, x: Array) -> str:
        if not self.maskable:
            return Interval().complaint(name, x)
        if not (x < np.inf).all():
            return blame(name, x, ~(x < np.inf), "a logit is finite, or -inf to mask its class.")
        row = place(name, first(x.max(axis=-1) == -np.inf))
        return f"{row} has every class masked with -inf. Leave at least one logit finite."

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        return Interval().sample(rng, shape)


@dataclass(frozen=True)
class Distributions(Domain):
    """A probability for each class, in rows that sum to 1."""

    per_class = True

    def holds(self, x: Array) -> bool:
        return within(x, 0, 1) and (
            within(row_sum(x), 1 - 1e-5, 1 + 1e-5) or bool(self._sums_to_one(x).all())
        )

    @staticmethod
    def _sums_to_one(x: Array) -> Array:
        """Allow each row the rounding of the coarsest type that holds all its entries exactly.

        That goes by the values, so a float16 softmax still passes once it has become a list.
        """
        single, classes = x.astype(np.float32), x.shape[-1]
        gap = np.abs(row_sum(x) - 1)
        passes: Array = gap <= 1e-5
        for fits, allowance in (
            (single == x, min(classes * 2**-23, 2**-8)),
            (x.astype(np.float16) == x, 2**-8 + classes * 2**-25),
            ((single == x) & (single.view(np.uint32) % 2**16 == 0), 2**-7),  # bfloat16
        ):
            passes = passes | (fits.all(axis=-1) & (gap <= allowance))
        return passes

    def complaint(self, name: str, x: Array) -> str:
        if not within(x, 0, 1):
            return blame(name, x, ~((x >= 0) & (x <= 1)), "probabilities lie in [0, 1].")
        row, fix = first(~self._sums_to_one(x)), "Divide each row by its sum."
        if name.startswith("y_true") and not x[row].any():
            fix = "If it is padding, fill it with -100 and pass ignore=-100."
        return (
            f"{place(name, row)} sums to {x[row].sum():.8g}, but the probabilities of the classes "
            f"must sum to 1. {fix}"
        )

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        classes = shape[-1]
        counts = 1 + rng.multinomial(4 * classes, rng.dirichlet(np.ones(classes), shape[:-1]))
        return counts / (5 * classes)


@dataclass(frozen=True)
class Classes(Domain):
    """The true class of each row: an index or a one-hot row, or any distribution if `soft`.

    A loss's formulas receive rows, (n, K): an index arrives as its one-hot row. Formulas
    that can also work from n integers, which is quicker, say so with `keep_indices`.
    """

    soft: bool = False
    keep_indices: bool = False
    per_class = True

    def admit(self, y: Array, prediction: Array) -> Array | None:
        if y.ndim == 2:
            return super().admit(y, prediction)
        if not self.holds_indices(y, prediction.shape[1]):
            return None
        y = np.asarray(y, np.intp)
        return y if self.keep_indices else as_rows(y, prediction)

    def holds(self, x: Array) -> bool:
        return (self.soft or Labels(0, 1).holds(x)) and Distributions().holds(x)

    def complaint(self, name: str, x: Array) -> str:
        if self.soft or Labels(0, 1).holds(x):
            return Distributions().complaint(name, x)
        rule = "this loss takes hard labels. Pass class indices or one-hot rows."
        return blame(name, x, (x != 0) & (x != 1), rule)

    @staticmethod
    def holds_indices(x: Array, classes: int) -> bool:
        """Whether every entry is a whole number from 0 to `classes` − 1."""
        return within(x, 0, classes - 1) and (x.dtype.kind != "f" or bool((x == x.round()).all()))

    @staticmethod
    def index_complaint(name: str, x: Array, classes: int) -> str:
        """Name the first entry that is no class index."""
        wrong = ~((x >= 0) & (x < classes) & (x == x.round()))
        fix = f" Number them with the integers 0 to {classes - 1}."
        if x.ndim > 1 and x.shape[-1] > 1:
            fix += " If they are on axis 1 of y_pred, use np.moveaxis(y_pred, 1, -1)."
        fix = _padding(name, x[first(wrong)]) or fix
        return blame(name, x, wrong, f"y_pred has {classes} classes.{fix}")

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
        """Draw class indices, one a row."""
        return rng.integers(shape[-1], size=shape[:-1])
