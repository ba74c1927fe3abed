"""How `fit` finds a minimum, and the evidence that it has."""

from __future__ import annotations

import math

import numpy as np

from .._engine.domains import Interval
from .._engine.inputs import Array
from ..losses.base import Loss
from .design import Design, is_drowned
from .newton import newton
from .planes import cutting_planes, is_straight
from .problem import Point, Problem, Rows, typical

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


@np.errstate(all="ignore")
def solve(
    loss: Loss, x: Array, truth: Array, shares: Array, l2: float, intercept: bool
) -> tuple[Array, Array, Array, str]:
    """The intercepts, the coefficients, the history and what, if anything, went wrong."""
    if truth.ndim == 2 and loss.separable and not loss.sample_shape:  # each output on its own
        fits = [solve(loss, x, y, shares, l2 * truth.shape[1], intercept) for y in truth.T]
        intercepts, coefficients, histories, troubles = zip(*fits, strict=True)
        steps = np.arange(max(map(len, histories)))
        history = np.mean([values.take(steps, mode="clip") for values in histories], axis=0)
        return np.hstack(intercepts), np.hstack(coefficients), history, max(troubles)

    rows = Rows(loss, truth)
    values, slopes = rows.values(rows.zeros), rows.slopes(rows.zeros)
    if not math.isfinite(values @ shares + np.vdot(slopes, slopes)):
        raise ValueError(
            f"{loss.name} or its slope is not finite when every score is 0. Rescale y if it is "
            "huge, or write the loss so that it takes any real score."
        )
    design = Design(x, shares, intercept, l2, typical(slopes**2 / np.abs(values)) if l2 else 1.0)
    problem = Problem(rows, design)
    start = Point(problem, np.zeros((len(slopes), len(design.gram))), rows.zeros)
    methods = (cutting_planes, newton) if is_straight(start) else (newton, cutting_planes)
    # The package's own formulas are tested, and none has a plateau.
    foreign, has_best = not type(loss).__module__.startswith("lossbook."), True
    may_level_off = foreign and not loss.sample_shape and loss.truth == Interval()
    if intercept and methods[0] is newton and may_level_off:
        start = _nearer_start(problem, start)
    if intercept and methods[0] is newton and _lean(start) > 0.5:
        start, has_best = _best_constant(problem, start)

    point, verdict = methods[0](problem, start)
    if verdict == "stuck":
        second, verdict = methods[1](problem, point)
        point = second if verdict != "stuck" or second.value < point.value else point

    trouble: str = verdict
    if foreign and not any(_slope_fits_value(point, start, reach) for reach in (1e-3, 1e-8)):
        trouble = "faulty"
    elif not has_best or (l2 and verdict == "tail"):
        trouble = "empty class"
    elif (design.basis is not None or verdict != "minimum") and is_drowned(x):
        trouble = "drowned"
    elif _has_underflowed(point, 1e-100 * np.abs(slopes).max()):
        trouble = "tail"
    elif may_level_off and _is_on_a_plateau(point, start):
        trouble = "plateau"
    history = np.minimum.accumulate([start.value, *problem.history, point.value]).clip(point.value)
    return *design.model(point.theta), history, TROUBLES[trouble]


def _nearer_start(problem: Problem, start: Point) -> Point:
    """The median of y, if that costs less. Far from y, a bounded loss has no slope to follow."""
    theta = start.theta.copy()
    theta[:, 0] = np.median(problem.rows.truth, axis=0)
    return min(start, problem.at(theta), key=lambda point: point.value)


def _is_on_a_plateau(point: Point, start: Point) -> bool:
    """Whether no sample has any slope, although predicting its truth would cost it less."""
    saving = point.values - point.rows.values(point.rows.truth.T)
    return not point.slopes.any() and bool(np.any(saving > 1e-6 * np.abs(start.values)))


def _lean(point: Point) -> float:
    """0 if each output's slopes cancel over the samples, and 1 if some output's all agree."""
    shares = point.design.shares
    return float(np.fmax.reduce(np.abs(point.slopes @ shares) / (np.abs(point.slopes) @ shares)))


def _best_constant(problem: Problem, start: Point) -> tuple[Point, bool]:
    """Move the intercepts alone, which absorbs any offset in y. Also, whether they have a best."""
    constant = Problem(problem.rows, Design(problem.design.x[:, :0], problem.design.shares, True))
    best, verdict = newton(constant, Point(constant, start.theta[:, :1], start.scores), 0.01)
    one_way = (best.slopes.min(axis=1) >= 0) | (best.slopes.max(axis=1) <= 0)
    theta = np.hstack([best.theta, start.theta[:, 1:]])
    return Point(problem, theta, best.scores), not (verdict == "tail" and one_way.any())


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
