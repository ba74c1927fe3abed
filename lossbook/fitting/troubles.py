"""Why the end of a descent may be no minimum, in words for the caller."""

from __future__ import annotations

import numpy as np

from .._engine.inputs import Array
from .problem import Point, Verdict

TROUBLES = {
    "minimum": "",
    "faulty": "the loss's slope is not the derivative of its value, or one is not finite.",
    "empty class": "the loss keeps falling as the intercept grows, so it has no minimum. That "
    "happens when a class has no rows. Number the classes from 0, and include some of each.",
    "tail": "the loss keeps falling as the coefficients grow, so it has no minimum. That happens "
    "when the classes, or some of them, are separable. Give l2 a positive value.",
    "saddle": "the loss is not convex, and the descent came to rest on a ridge. Try a convex one.",
    "plateau": "the loss is flat at every sample's score, although it is lower nearer to y. "
    "Rescale y, or start with a convex loss.",
    "stuck": "no minimum was found. There may be none, as when σ can shrink to 0 on rows that are "
    "fitted exactly. Try fewer columns, or a larger l2.",
    "drowned": "some entries of X are over a billion times the rest of their column, which is "
    "then lost in rounding. If they stand for missing values, drop or fill them.",
}


def find_trouble(x: Array, start: Point, end: Point, verdict: Verdict, has_best: bool) -> str:
    """The first cause that applies, or nothing. `has_best` says that a best constant exists."""
    rows, design = end.rows, end.design
    if rows.is_foreign and not any(_slope_fits_value(end, start, reach) for reach in (1e-3, 1e-8)):
        return TROUBLES["faulty"]
    if not has_best or (design.l2 and verdict == "tail"):
        return TROUBLES["empty class"]
    if (design.basis is not None or verdict != "minimum") and _is_drowned(x):
        return TROUBLES["drowned"]
    if _has_underflowed(end, 1e-100 * np.abs(start.slopes).max()):
        return TROUBLES["tail"]
    if rows.may_level_off and _is_on_a_plateau(end, start):
        return TROUBLES["plateau"]
    return TROUBLES[verdict]


def _is_drowned(x: Array) -> bool:
    """Whether a few entries stand so far out of a column that combining it loses the others."""
    share = np.abs(x - np.sort(x, axis=0)[len(x) // 2])
    share /= share.max(axis=0)
    small, large = ((share > 0) & (share < 1e-9)).sum(axis=0), (share >= 1e-9).sum(axis=0)
    return bool(np.any((small > large) & (large == (share > 1e-3).sum(axis=0))))


def _is_on_a_plateau(point: Point, start: Point) -> bool:
    """Whether no sample has any slope, although predicting its truth would cost it less."""
    if point.slopes.any():
        return False
    saving = point.values - point.rows.values(point.rows.truth.T)
    return bool(np.any(saving > 1e-6 * np.abs(start.values)))


def _has_underflowed(point: Point, tiny: float) -> bool:
    """Whether slopes that have vanished are the far end of a tail, and not a flat floor."""
    on_the_way = (np.abs(point.rows.slopes(point.scores / 2.0**k)).max() for k in range(1, 999))
    return bool(np.abs(point.slopes).max() < tiny and 0 < next(filter(None, on_the_way), 0) < tiny)


def _slope_fits_value(point: Point, start: Point, reach: float) -> bool:
    """Whether a short move changes the value as the slopes at its two ends say that it should."""
    rows, shares = point.rows, point.design.shares
    scores = point.scores + np.copysign(reach * rows.unit, point.slopes)
    rise, move = rows.values(scores) - point.values, scores - point.scores
    first, last = (point.slopes * move).sum(axis=0), (rows.slopes(scores) * move).sum(axis=0)
    error = rise - (first + last) / 2
    error[np.abs(error) <= 1e-12 * (np.abs(point.values) + np.abs(start.values))] = 0.0  # rounding
    slack = np.abs(last - first) / 2 + 0.01 * (np.abs(first) + np.abs(last))
    return bool(abs(error @ shares) <= slack @ shares)
