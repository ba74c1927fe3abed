"""Newton's method, for smooth losses.

Each output gets its own Hessian. How the outputs interact, and how a Hessian that is costly to
renew has changed, is learnt from the latest steps, as in L-BFGS. Decisions rest on slopes, since
one wild target can drown every other sample's share of the value.
"""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import numpy as np

from .._engine.inputs import Array
from .design import inverse, is_level
from .problem import Point, Problem, Verdict


class Steps:
    """Estimates of the step to the minimum."""

    def __init__(self, problem: Problem, start: Point) -> None:
        self.problem, self.damping = problem, 0.0
        self.memory: deque[tuple[Array, Array, float]] = deque(maxlen=6)
        n, columns = problem.design.x.shape
        outputs = len(start.theta)
        # About how many steps could be taken in the time that it takes to renew the Hessians.
        self.life = min(columns // 8, n * columns**2 * outputs // 200_000) + min(outputs, 3)
        self.renew(start)

    def renew(self, point: Point) -> None:
        design, curvatures = self.problem.design, point.curvatures
        self.age, self.stiffest, least = 0, np.abs(curvatures).max(axis=1), curvatures.min()
        if least <= 0:
            self.damping = self.damping or float(np.mean(curvatures <= 0))
        if self.damping:  # where the loss is straight, borrow from a parabola that runs down to 0
            heights = 2 * np.abs(point.values) + 1e-9 * np.abs(point.slopes * point.scores)
            parabola = np.nan_to_num(point.slopes**2 / heights, posinf=0)
            curvatures = np.fmax(curvatures, self.damping * parabola)
        grams = [c[0] * design.gram if is_level(c) else design.weighted_gram(c) for c in curvatures]
        self.inverses = inverse(np.array(grams) + design.penalty)
        if len(grams) == 1 and least >= 0:  # it is exact, and needs no correction
            self.memory.clear()

    def restart(self, point: Point) -> None:
        self.memory.clear()
        self.renew(point)

    def direction(self, gradient: Array) -> Array:
        vector, shares = -gradient, []
        for step, change, bend in reversed(self.memory):
            shares.append(np.vdot(step, vector) / bend)
            vector -= shares[-1] * change
        vector = self._solve(vector)
        if self.memory:
            _, change, bend = self.memory[-1]
            vector *= bend / np.vdot(change, self._solve(change))
        for step, change, bend in self.memory:
            vector += (shares.pop() - np.vdot(change, vector) / bend) * step
        return vector

    def _solve(self, vector: Array) -> Array:
        return self.problem.tidy((self.inverses @ vector[..., None])[..., 0])

    def learn(self, before: Point, after: Point, length: float, slow: bool) -> None:
        step, change = after.theta - before.theta, after.gradient - before.gradient
        if (bend := float(np.vdot(step, change))) > 0:
            self.memory.append((step, change, bend))
        if self.damping or length < 0.3:
            self.damping = min(max((self.damping or 1e-3) / length / 4, 1e-12), 1.0)
        self.age += 1
        if self.age >= self.life and (slow or self.life == 1):
            self.renew(after)


def newton(problem: Problem, here: Point, tolerance: float = 0.0) -> tuple[Point, Verdict]:
    """Descend until the samples' slopes cancel in every parameter, to a share of their sizes."""
    steps, path = Steps(problem, here), [(here.value, here.theta)]
    tolerance = tolerance or (1e-9 if steps.life == 1 else 1e-7)  # exact steps double the digits
    negligible, fall, tail, patience = 1e-12 * abs(here.value), math.inf, math.nan, 20
    balanced = _is_balanced(here, tolerance)
    for count in range(100 * min(steps.life, 10)):
        if balanced or not patience:
            break
        direction = steps.direction(here.gradient)
        fall, last_fall = -float(np.vdot(here.gradient, direction)), fall
        # On an exponential, Newton's steps stay short. A stricter search lengthens them.
        crawling = patience < 20 or (count > 15 * steps.life and fall > 0.2 * last_fall)
        there, length = _line_search(problem, here, direction, 1e-3 if crawling else 0.5)
        stalled = here.value - there.value <= 1e-3 * abs(here.value)
        balanced = _is_balanced(there, tolerance, steps.stiffest if stalled else None)
        if there is here:
            if balanced or not (steps.memory or steps.age):
                break
            steps.restart(here)
            continue
        path.append((there.value, there.theta))
        if there.value < tail - 1000 * negligible:  # it was only a ledge
            tail, patience = math.nan, 20
        if not math.isnan(tail):  # follow it for a while
            patience -= 1
        elif fall < negligible and not (balanced or problem.design.l2):
            tail = there.value if _slopes_fade(*path[-2], there) else math.nan
        if not balanced:
            steps.learn(here, there, length, slow=fall > 0.1 * last_fall)
        here = there

    problem.history += [value for value, _ in path[1:]]
    balanced = balanced or _is_balanced(here, 1e-6)  # a formula in float32 gets no closer
    if not math.isnan(tail):
        return here, "tail"
    if not (balanced and problem.design.l2) and not is_level(here.curvatures.ravel()):
        # Look along the last stretches over which the value fell by next to nothing.
        starts = {sum(value > here.value + k * negligible for value, _ in path) for k in (10, 1000)}
        if any(_slopes_fade(*path[count - 1], here) for count in starts if count):
            return here, "tail"
    return here, "stuck" if not balanced else "saddle" if _curves_down(problem, here) else "minimum"


def _is_balanced(point: Point, tolerance: float, stiffest: Array | None = None) -> bool:
    """The evidence of a minimum: a tiny change in each slope would bring the gradient to 0.

    Given each output's greatest curvature, so may the change that rounding the scores makes.
    """
    design, excess = point.design, point.excess(point.gradient, tolerance)
    # Quick bounds on the effect of those two changes spare most of the work.
    change = tolerance * np.sqrt(point.slopes**2 @ design.shares)[:, None] * design.sizes
    noise: Any = 0.0
    if stiffest is not None:
        noise = (1e-15 * np.abs(point.theta) @ design.sizes * stiffest)[:, None] * design.sizes
    if not (excess <= change + noise).all():
        return False
    excess = design.unexplained(excess, tolerance * point.slopes)
    if excess.max() > 0 and (excess <= noise).all():
        hair = design.rounding(point.theta)
        # Rounding excuses nothing next to a kink or a flat floor, so look a good way to each side.
        sides = [
            (point.rows.slopes(point.scores + k * hair) - point.slopes) / k for k in (-1e3, 1e3)
        ]
        excess = design.unexplained(excess, np.abs([*sides, point.curvatures * hair]).min(axis=0))
    return bool(excess.max() <= 0)


def _slopes_fade(value: float, theta: Array, end: Point) -> bool:
    """Whether the fall from `value` at θ is owed to slopes that shrink for ever, never to turn."""
    rows, move = end.rows, end.design.scores(end.theta - theta)
    before, fading = end.slopes, np.ones(1, bool)
    for steps in (4, 8):
        after = rows.slopes(end.scores + steps * move)
        fading, before = fading & (after / before > 0) & (after / before < 0.3), after
        if not fading.any():
            return False
    far = end.scores + 1e4 * move * fading  # where the slopes may have underflowed to 0
    ratio = rows.slopes(far) / before
    fading &= (ratio >= 0) & (ratio < 1) & (rows.values(far) <= end.values)
    owed = np.abs(rows.slopes(end.scores - move) * move * fading).sum(axis=0) @ end.design.shares
    return bool(owed > 0.01 * abs(value - end.value))


def _curves_down(problem: Problem, point: Point) -> bool:
    """Whether a loss that is concave in places falls away from here, along its least curvature."""
    design = problem.design
    size = np.where(design.sizes > 0, design.sizes, 1.0)
    for k in np.flatnonzero(point.curvatures.min(axis=1) < 0):
        hessian = design.weighted_gram(point.curvatures[k]) + design.penalty
        bends, ways = np.linalg.eigh(hessian / size / size[:, None])
        step = np.zeros_like(point.theta)
        step[k] = 1e-2 * problem.rows.unit * ways[:, 0] / size
        if bends[0] < 0 and problem.at(point.theta + step).value < point.value - point.rounding:
            return True
    return False


def _line_search(
    problem: Problem, start: Point, direction: Array, flatness: float
) -> tuple[Point, float]:
    """A point that is lower and is flatter by this factor, or else the start; and how far."""
    slope = np.vdot(start.gradient, direction)
    short, long, length, stride = 0.0, math.inf, 1.0, 2.0
    for _ in range(100 if slope < 0 else 0):
        point = problem.at(start.theta + length * direction)
        share = np.vdot(point.gradient, direction) / slope
        # The fall must be in proportion to the step, or it could land on some far plateau.
        excess = point.value - start.value - flatness / 10 * length * slope
        lower = excess <= 0 or excess <= start.rounding
        if not (lower and share >= -flatness):
            long = length
        elif share > flatness:
            short = length
        else:
            return point, length
        if short == 0 or long == math.inf:
            length, stride = length * stride if short else length / stride, stride * 2
        else:
            length = short * math.sqrt(long / short) if long > 4 * short else (short + long) / 2
        if not short < length < long:
            break
    return start, 0.0
