"""What is to be minimised: the weighted mean loss of a design's scores, plus the penalty."""

from __future__ import annotations

import contextlib
import math
from functools import cached_property
from typing import Literal

import numpy as np

from .._engine.domains import Interval
from .._engine.inputs import Array
from ..losses.base import Loss
from .design import Design

Verdict = Literal["minimum", "tail", "saddle", "stuck"]


class Rows:
    """A loss's formulas on fixed truths. Scores have a row for each output: (outputs, n)."""

    def __init__(self, loss: Loss, truth: Array) -> None:
        self.loss, self.truth = loss, np.asfortranarray(truth)
        fixed = loss.sample_shape and not loss.per_class
        self.shape = (len(truth), *loss.sample_shape) if fixed else truth.shape
        self.zeros = np.zeros(self.shape[::-1]).reshape(-1, len(truth))
        # Outputs that are fitted side by side are samples each, so their losses are averaged.
        self.count = 1 if loss.sample_shape else len(self.zeros)
        # The package's own formulas are tested, and none of them levels off far from the truth.
        self.is_foreign = not type(loss).__module__.startswith("lossbook.losses.")
        self.may_level_off = self.is_foreign and not loss.sample_shape and loss.truth == Interval()

    def values(self, scores: Array) -> Array:
        values = self.loss.value(self.truth, scores.T.reshape(self.shape))
        return values if values.ndim == 1 else values.mean(axis=1)

    def slopes(self, scores: Array) -> Array:
        return self._by_output(self.loss.slope(self.truth, scores.T.reshape(self.shape)))

    def curvatures(self, scores: Array) -> Array:
        """From the loss's own formula or, if it has none, from how its slope changes."""
        with contextlib.suppress(NotImplementedError):
            own = self.loss.curvature(self.truth, scores.T.reshape(self.shape))
            return self._by_output(own if np.ndim(own) else np.full(self.shape, own))
        curvatures, slopes = np.empty_like(scores), self.slopes(scores)
        for k in range(len(scores)):
            nudged = scores.copy()
            nudged[k] += 1e-5 * self.unit + 1e-10 * np.abs(scores[k])
            curvatures[k] = (self.slopes(nudged)[k] - slopes[k]) / (nudged[k] - scores[k])
        return curvatures

    def _by_output(self, derivatives: Array) -> Array:
        by_output = derivatives.T.reshape(self.zeros.shape)
        return by_output if self.count == 1 else by_output / self.count

    @cached_property
    def unit(self) -> float:
        """How far apart the samples' best scores are. No offset or outlier changes this."""
        slopes = self.slopes(self.zeros)
        best = np.copysign(reaches(self.values(self.zeros), slopes), slopes[0])
        # Where a loss is nearly flat, its tangents point much too far. The truths do not.
        return min(_spread(np.append(best, np.zeros(1))) or 1.0, _spread(self.truth) or math.inf)

    @cached_property
    def ignores_shifts(self) -> bool:
        """Whether only the differences between a sample's scores matter, as under softmax."""
        if not self.loss.per_class:
            return False
        scores = self.zeros + np.arange(len(self.zeros))[:, None] / 7
        down, up = self.values(scores - 9), self.values(scores + 11)
        return bool(np.abs(up - down).max() <= 1e-10 * np.abs(up).max())


class Problem:
    def __init__(self, rows: Rows, design: Design) -> None:
        self.rows, self.design = rows, design
        self.history: list[float] = []

    def at(self, theta: Array) -> Point:
        return Point(self, theta, self.design.scores(theta))

    def tidy(self, step: Array) -> Array:
        """Keep each parameter's sum over the classes at 0, if the loss cannot see that sum."""
        return step - step.sum(axis=0) / len(step) if self.rows.ignores_shifts else step


class Point:
    """The objective at one choice of parameters, and each sample's part in it."""

    def __init__(self, problem: Problem, theta: Array, scores: Array) -> None:
        self.rows, self.design = problem.rows, problem.design
        self.theta, self.scores = theta, scores
        self.values, self.slopes = self.rows.values(scores), self.rows.slopes(scores)
        self.pull = theta @ self.design.penalty  # the gradient of the penalty
        self.penalty = 0.5 * abs(float(np.vdot(theta, self.pull)))
        self.value = float(self.values @ self.design.shares) + self.penalty

    def excess(self, gradient: Array, tolerance: float) -> Array:
        """A gradient's size, less what so small a change of the coefficients does to the pull."""
        return np.abs(gradient) - tolerance * np.sqrt(self.penalty * self.design.penalty.diagonal())

    @cached_property
    def gradient(self) -> Array:
        return self.design.gradient(self.slopes) + self.pull

    @cached_property
    def curvatures(self) -> Array:
        return self.rows.curvatures(self.scores)

    @cached_property
    def rounding(self) -> float:
        """More than rounding could move the value by."""
        through_scores = np.abs(self.slopes * self.scores).sum(axis=0)
        own = 1e-6 * np.abs(self.values)  # a reader's formula may be in float32
        return float((own + 1e-12 * through_scores) @ self.design.shares + 1e-12 * self.penalty)


def reaches(values: Array, slopes: Array) -> Array:
    """How far each sample's scores would have to go for its tangent to reach 0, if it ever does."""
    lengths = np.abs(values) / np.sqrt((slopes**2).sum(axis=0))
    return np.where(np.isfinite(lengths), lengths, 0.0)


def _spread(numbers: Array) -> float:
    """The usual space between neighbours, times the number of such spaces."""
    ordered = np.sort(numbers, axis=None)
    spaces = np.diff(ordered)
    spaces = spaces[spaces > 1e-14 * np.abs(ordered[1:])]
    return typical(spaces) * len(spaces)


def typical(sizes: Array) -> float:
    """The median of those sizes that are finite and above 0, or else 1."""
    usable = sizes[(sizes > 0) & (sizes < np.inf)]
    middle = (len(usable) - 1) // 2
    return float(np.partition(usable, middle)[middle]) if len(usable) else 1.0
