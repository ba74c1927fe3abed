"""How `fit` finds a minimum, and the evidence that it has."""

from __future__ import annotations

import math

import numpy as np

from .._engine.inputs import Array
from ..losses.base import Loss
from .design import Design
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
    "stuck": "no minimum was found. Check that the loss has one, or try a larger l2.",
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
    trouble = "drowned" if design.drowned else ""
    methods = (cutting_planes, newton) if is_straight(start) else (newton, cutting_planes)
    if intercept and methods[0] is newton and _lean(start) > 0.5:
        start, has_minimum = _best_constant(problem, start)
        trouble = trouble if has_minimum else "empty class"

    point, verdict = methods[0](problem, start)
    if verdict == "stuck":
        point, verdict = methods[1](problem, point)
    if not l2 and _has_underflowed(point, 1e-100 * np.abs(slopes).max()):
        verdict = "tail"
    tested = type(loss).__module__.startswith("lossbook.")
    if not (tested or any(_slope_fits_value(point, start, reach) for reach in (1e-3, 1e-8))):
        trouble = "faulty"
    history = np.minimum.accumulate([start.value, *problem.history, point.value]).clip(point.value)
    return *design.model(point.theta), history, TROUBLES[trouble or verdict]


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
    on_the_way = (np.abs(point.rows.slopes(point.scores / 2**k)).max() for k in range(1, 60))
    return bool(np.abs(point.slopes).max() < tiny and 0 < next(filter(None, on_the_way), 0) < tiny)


def _slope_fits_value(point: Point, start: Point, reach: float) -> bool:
    """Whether a short move changes each value as the slopes at its two ends say that it should."""
    rows, shares = point.rows, point.design.shares
    scores = point.scores + reach * rows.unit * np.arange(1, len(point.scores) + 1)[:, None] ** 0.5
    rise, move = rows.values(scores) - point.values, scores - point.scores
    first, last = (point.slopes * move).sum(axis=0), (rows.slopes(scores) * move).sum(axis=0)
    rounding = 1e-12 * (np.abs(point.values) + np.abs(start.values))
    error = np.abs(rise - (first + last) / 2) - np.abs(last - first) / 2 - rounding
    return bool(error.clip(0) @ shares <= 0.01 * (np.abs(first) + np.abs(last)) @ shares)
