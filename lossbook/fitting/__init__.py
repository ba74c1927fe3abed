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
from .troubles import find_trouble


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
    has_best = True
    if intercept and methods[0] is newton:
        if rows.may_level_off:
            start = _nearer_start(problem, start)
        if _lean(start) > 0.5:
            start, has_best = _best_constant(problem, start)

    point, verdict = methods[0](problem, start)
    if verdict == "stuck":
        second, verdict = methods[1](problem, point)
        point = second if verdict != "stuck" or second.value < point.value else point

    trouble = find_trouble(x, start, point, verdict, has_best)
    history = np.minimum.accumulate([start.value, *problem.history, point.value]).clip(point.value)
    return *design.model(point.theta), history, trouble


def _nearer_start(problem: Problem, start: Point) -> Point:
    """The median of y, if that costs less. Far from y, a bounded loss has no slope to follow."""
    theta = start.theta.copy()
    theta[:, 0] = np.median(problem.rows.truth, axis=0)
    return min(start, problem.at(theta), key=lambda point: point.value)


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
