"""The stable pieces that the formulas are made of.

They check nothing, and leave floating-point warnings to their caller.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from .inputs import Array

SHORT_SUM = 10_000  # a dot product is the quickest sum, but a longer one starts BLAS's threads
SHORT_ROW = 48  # NumPy is slow along rows this short, unless they are stored column by column

_ones = functools.lru_cache(maxsize=16)(np.ones)


def total(x: Array) -> Any:
    """The sum of every entry."""
    return x.ravel("K").dot(_ones(x.size)) if x.size <= SHORT_SUM else np.add.reduce(x, None)


def row_sum(x: Array) -> Any:
    """Σ over the classes."""
    classes = x.shape[-1]
    return x.dot(_ones(classes)) if classes <= SHORT_SUM else np.add.reduce(x, -1)


def within(x: Array, low: float, high: float) -> bool:
    """Whether every entry is in [low, high]. Both searches stop at a NaN, which then fails."""
    x = x.ravel("K")
    return bool(low <= x.item(x.argmin()) and x.item(x.argmax()) <= high)


def finite(x: Array) -> bool:
    """Whether every entry is finite. A finite sum of squares is the quickest proof."""
    return (x.size <= SHORT_SUM and math.isfinite(np.vdot(x, x))) or bool(np.isfinite(x).all())


def times(a: Array, b: Array) -> Any:
    """a · b, where 0 · ∞ is 0: what never happens costs nothing."""
    product = a * b
    return product if finite(product) else np.where(a == 0, 0.0, product)


def over(a: Array, b: Array) -> Any:
    """a / b for a, b ≥ 0, where 0 / 0 is 0."""
    ratio = a / b
    return ratio if finite(ratio) else np.where(a == 0, 0.0, np.abs(ratio))  # b may be −0.0


def dot(y: Array, x: Array) -> Any:
    """Σₖ yₖ xₖ for each row, where 0 · ∞ is 0."""
    sums = np.vecdot(y, x) if SHORT_ROW < x.shape[-1] <= SHORT_SUM else row_sum(y * x)
    return sums if finite(sums) else row_sum(times(y, x))


def times_exp(a: Array, x: Array) -> Any:
    """a · e^x, which may be in range although e^x is not."""
    root = np.exp(x.clip(-2800.0, 2800.0) / 4)  # neither 0 nor ∞, so no 0 · ∞ arises
    return a * root * root * root * root


def box_cox(r: Array, a: float) -> Any:
    """(e^ar − 1) / a, whose limit at a = 0 is r."""
    return np.expm1(a * r) / a if a else r


def sigmoid(z: Array) -> Any:
    """1 / (1 + e^−z). Where the power overflows, the result is rightly 0."""
    return 1.0 / (1.0 + np.exp(-z))


def softplus(z: Array) -> Any:
    """log(1 + e^z), which neither overflows nor rounds a tiny result to 0."""
    near = z.clip(-np.inf, 40.0)  # beyond 40 it is z, to the last digit
    return np.maximum(np.log1p(np.exp(near)), z)


def x_over_expm1(x: Array) -> Any:
    """x / (e^x − 1) for x ≥ 0. At the clipped ends it is within 1e-300 of its limits, 1 and 0."""
    x = x.clip(1e-300, 700.0)
    return x / np.expm1(x)


def log_ratio(p: Array, q: Array) -> Any:
    """log(p / q), which keeps its digits where p is close to q."""
    gap = p - q
    size = np.abs(gap)
    size /= np.minimum(p, q)
    np.log1p(size, size)  # the log of the larger over the smaller
    if not finite(size):  # a zero, or a ratio beyond the range of a float
        size = np.where(np.isfinite(size), size, np.log(p) - np.log(q))
    return np.copysign(size, gap, size)


def _shift(z: Array) -> Any:
    """Subtract each row's largest logit. Softmax stays the same, and no power can overflow."""
    if z.shape[-1] <= SHORT_ROW:
        z = np.asfortranarray(z)
    return z - np.maximum.reduce(z, -1)[..., None]


def softmax(z: Array) -> Any:
    """e^z / Σ e^z along the last axis."""
    powers = _shift(z)
    np.exp(powers, powers)
    powers /= row_sum(powers)[..., None]
    return powers


def log_softmax(z: Array) -> Any:
    """z − log Σ e^z, exact even for a class whose probability rounds to 1.

    After the shift the largest power is 1. Adding the rest to it would lose them, so they are
    summed alone and go through log1p.
    """
    shifted = _shift(z)
    powers = np.exp(shifted)
    if z.shape[-1] > SHORT_ROW:
        powers[true_class(shifted)] = 0.0
        rest = row_sum(powers)
    else:
        ones = np.floor(powers)  # more than one in a row if the largest logit is tied
        powers -= ones
        rest = row_sum(powers) + (row_sum(ones) - 1.0)
    shifted -= np.log1p(rest)[:, None]
    return shifted


# Below, the truth y is either a class index for each row, or an (n, K) array of distributions.


def true_class(y: Array) -> tuple[Array, Array]:
    """The index that picks each row's true (or likeliest) class out of an (n, K) array."""
    return np.arange(len(y)), y if y.ndim == 1 else y.argmax(-1)


def as_rows(y: Array, like: Array) -> Array:
    """The truth as distributions: an index becomes its one-hot row."""
    if y.ndim == 2:
        return y
    rows = np.zeros(like.shape, like.dtype, "F" if like.flags.f_contiguous else "C")
    rows[true_class(y)] = 1.0
    return rows
