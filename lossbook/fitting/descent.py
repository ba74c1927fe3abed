"""Minimising a function from its value and gradient alone.

BFGS learns the curvature from how the gradient changes. It treats a kink as very sharp curvature,
so it serves smooth and kinked losses alike. It only crawls where a nearly flat floor meets steep
walls, as under a hinge loss with a tiny penalty. Shor's r-algorithm takes over there: it is slower,
but may climb a wall to learn where it runs.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._engine.inputs import Array

MOST_FOR_A_MATRIX = 1500  # parameters; beyond this, only the latest steps are remembered
MOST_STEPS = 20_000


class Point(NamedTuple):
    x: Array
    value: float
    gradient: Array


Function = Callable[[Array], Point]


class Path:
    """The value at every step so far, the latest points, and whether the descent came to rest."""

    def __init__(self, start: Point) -> None:
        self.start = self.end = start
        self.values = [start.value]
        self.latest = deque([start], maxlen=500)
        self.rested, self.noise = False, 0.0

    def add(self, point: Point) -> None:
        self.end = point
        self.values.append(point.value)
        self.latest.append(point)

    def negligible(self, fall: float, share: float, floor: float) -> bool:
        """Whether a fall is within this share of the value, or this `floor` of the first value."""
        return fall <= max(share * abs(self.end.value), floor * abs(self.start.value), self.noise)

    def fall(self, steps: int) -> float:
        """How far the value fell over the latest steps."""
        return self.values[-steps - 1] - self.end.value if steps < len(self.values) else math.inf


class Matrix:
    """A matrix that starts as the identity. Changes of rank one are added in batches, for speed."""

    BATCH = 32

    def __init__(self, size: int) -> None:
        self.settled = np.eye(size)
        self.columns, self.rows = np.zeros((2, self.BATCH, size))
        self.pending = 0

    def times(self, vector: Array) -> Array:
        return np.add(self.settled @ vector, (self.rows @ vector) @ self.columns)

    def transposed_times(self, vector: Array) -> Array:
        return np.add(vector @ self.settled, (self.columns @ vector) @ self.rows)

    def add(self, column: Array, row: Array) -> None:
        self.columns[self.pending], self.rows[self.pending] = column, row
        self.pending = (self.pending + 1) % self.BATCH
        if not self.pending:
            self.settled += self.columns.T @ self.rows
            self.rows[:] = 0


class FullMemory:
    """The inverse of the curvature, as scale · R Rᵀ, which rounding cannot make negative."""

    def __init__(self, size: int) -> None:
        self.root, self.scale, self.seen = Matrix(size), 1.0, np.zeros(size)

    def direction(self, gradient: Array) -> Array:
        self.seen = self.root.transposed_times(gradient)
        return -self.scale * self.root.times(self.seen)

    def learn(self, step: Array, change: Array, bend: float) -> None:
        image = self.root.transposed_times(change)
        # Grow if it is flatter than foreseen, as it is when a classifier becomes confident.
        self.scale = min(max(self.scale, bend / (image @ image)), 10 * self.scale)
        heading = self.seen / np.sqrt(self.seen @ self.seen * bend * self.scale)
        self.root.add(-step, heading + image / bend)


class ShortMemory:
    """The same inverse, applied from the latest steps alone (L-BFGS)."""

    def __init__(self) -> None:
        self.steps: deque[tuple[Array, Array, float]] = deque(maxlen=30)
        self.scale = 1.0

    def direction(self, gradient: Array) -> Array:
        vector, shares = -gradient, []
        for step, change, bend in reversed(self.steps):
            shares.append(step @ vector / bend)
            vector = vector - shares[-1] * change
        vector = self.scale * vector
        for step, change, bend in self.steps:
            vector = vector + (shares.pop() - change @ vector / bend) * step
        return vector

    def learn(self, step: Array, change: Array, bend: float) -> None:
        self.steps.append((step, change, bend))
        self.scale = bend / (change @ change)


def minimise(function: Function, start: Array, noise: float) -> Path:
    """Descend from `start`. The function should be scaled so that its curvature is about 1.

    `noise` is how far rounding alone may move its value.
    """
    path = bfgs(function, start)
    path.noise = noise
    level = path.negligible(float(path.end.gradient @ path.end.gradient), 1e-12, 1e-20)
    if start.size > MOST_FOR_A_MATRIX:  # a short memory stalls at kinks, wherever they are
        path.rested = level
    elif not (level or path.negligible(path.fall(len(path.values) // 4), 1e-6, 1e-12)):
        shor(function, path)
    # On the flattest floors either method can come to rest early, so start afresh until none gains.
    flat = 1e-12 * path.start.value < path.end.value < 1e-5 * path.start.value
    for _ in range(5 if flat and not level and start.size <= MOST_FOR_A_MATRIX else 0):
        before, rested = path.end.value, path.rested
        shor(function, path)
        if path.negligible(before - path.end.value, 1e-7, 0):
            path.rested |= rested
            break
    return path


def bfgs(function: Function, start: Array) -> Path:
    """Descend until the value stops falling."""
    full = start.size <= MOST_FOR_A_MATRIX
    memory = FullMemory(start.size) if full else ShortMemory()
    path = Path(function(start))
    for count in range(min(1000 + 50 * start.size, MOST_STEPS) if full else 3000):
        here = path.end
        direction = memory.direction(here.gradient)
        # Where steps are few, go on to the last digit. Where they are many, settle for eight.
        enough = min(1e-8, 1e-14 * (1 + count / 100) ** 4)
        path.rested = (
            0 < here.value < 1e-24 * path.start.value
            or path.negligible(-float(here.gradient @ direction), 1e-22, 0)
            or path.negligible(path.fall(10 + start.size // 4), enough, 0)
        )
        if path.rested:
            break
        if not (there := line_search(function, here, direction)):
            # Either rounding hides any further fall, or the fall never ends.
            fall = here.value - function(here.x + 1e6 * direction).value
            path.rested = not fall > 0 or path.negligible(fall, 1e-6, 1e-12)
            break
        step, change = there.x - here.x, there.gradient - here.gradient
        if (bend := step @ change) > 0:
            memory.learn(step, change, bend)
        path.add(there)
    return path


def line_search(function: Function, start: Point, direction: Array) -> Point | None:
    """A point that is lower and less steep (the weak Wolfe conditions), if one can be found."""
    slope, rounding = start.gradient @ direction, 1e-15 * abs(start.value)
    short, long, length, stride = 0.0, math.inf, 1.0, 2.0
    for _ in range(100):
        point = function(start.x + length * direction)
        rise, new_slope = point.value - start.value, point.gradient @ direction
        # Near the minimum the values differ by less than their rounding, and the slope decides.
        lower = rise <= 1e-4 * length * slope or (abs(rise) <= rounding and new_slope < -slope / 2)
        if not (lower and math.isfinite(rise + new_slope)):
            long = length
        elif new_slope < 0.9 * slope:
            short = length
        else:
            return point
        if short == 0 or long == math.inf:
            length, stride = length * stride if short else length / stride, stride * 2
        else:
            length = short * math.sqrt(long / short) if long > 4 * short else (short + long) / 2
        if not (short < length < long and (long - short) * -slope > rounding / 100):
            break
    return None


def shor(function: Function, path: Path) -> None:
    """Carry on from the end of the path: step over each kink, and shrink space across it."""
    here, size = path.end, path.end.x.size
    space, length = Matrix(size), 0.01 * math.sqrt(abs(path.start.value))
    doubts: deque[float] = deque(maxlen=10)
    for _ in range(min(1000 + 200 * size, MOST_STEPS)):
        seen = space.transposed_times(here.gradient)
        steepness = np.sqrt(seen @ seen)
        direction, there = -space.times(seen) / steepness, here
        for count in range(1, 500):
            there = function(there.x + length * direction)
            if there.value < path.end.value:
                path.add(there)
            length *= 1.2 if count % 3 == 0 else 1
            if not there.gradient @ direction < 0:
                break
        length *= 0.95 if count == 1 else 1
        doubts.append(max(there.value - path.end.value, count * length * steepness))
        path.rested = not there.gradient.any() or path.negligible(max(doubts), 1e-8, 1e-12)
        across = space.transposed_times(there.gradient) - seen
        if path.rested or not across @ across > 0:
            break
        space.add(space.times(across), across * (-2 / 3 / (across @ across)))
        here = there
