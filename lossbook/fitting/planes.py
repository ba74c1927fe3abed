"""Losses with kinks, where Newton's method has no curvature to go by.

A convex loss is the upper edge of its tangents, and a piecewise linear one needs only a few. With
those in its place the problem is a linear or quadratic programme, which an interior-point method
solves. Wherever the loss then turns out to lie above its tangents, one more is added.

Arrays have an axis for the tangents first: (tangents, outputs, n) or (tangents, n).
"""

from __future__ import annotations

import numpy as np

from .._engine.inputs import Array
from ..losses.base import Loss
from .interior import interior_path
from .problem import Point, Problem, Verdict, reaches, typical


def is_straight(point: Point) -> bool:
    """Whether the loss seems piecewise linear. A smooth one bends as it comes close to 0."""
    rows = point.rows
    if type(rows.loss).curvature is not Loss.curvature and point.curvatures.any():
        return False
    way = point.slopes * point.values / (point.slopes**2).sum(axis=0)
    way[~np.isfinite(way)] = 0.0
    pairs = [(-way * (1 - 1e-7), -way * (1 - 1e-9)), (rows.zeros + 1.3, rows.zeros + 1.3001)]
    return bool(way.any()) and all(
        (rows.slopes(a) == rows.slopes(b)).mean() > 0.99 for a, b in pairs
    )


class Tangents:
    """Planes that touch each sample's loss, at first on both sides of each of its scores."""

    def __init__(self, point: Point) -> None:
        rows, found = point.rows, []
        first_reach = 2 * reaches(point.values, point.slopes) + rows.unit
        for way in np.kron(np.eye(len(point.scores)), [[1], [-1]])[..., None]:
            reach = first_reach.copy()
            for _ in range(20):  # go on until the loss has stopped falling
                scores = point.scores + reach * way
                slopes = rows.slopes(scores)
                if not (falling := (slopes * way).sum(axis=0) < 0).any():
                    break
                reach[falling] *= 4
            found.append((scores, rows.values(scores), slopes))
        self.scores, self.values, self.slopes = map(np.array, zip(*found, strict=True))
        self.mend(point)

    def gaps(self, point: Point) -> tuple[Array, Array]:
        """How far the loss lies above each tangent, and how much of that may be rounding."""
        heights = self.values + (self.slopes * (point.scores - self.scores)).sum(axis=1)
        sizes = (np.abs(self.slopes) * (np.abs(point.scores) + np.abs(self.scores))).sum(axis=1)
        rounding = 2e-15 * (sizes + np.abs(self.values) + np.abs(point.values))
        same = (self.slopes == point.slopes).all(axis=1)  # then it is the tangent at this point too
        return np.where(same, 0, point.values - heights), rounding

    def mend(self, point: Point) -> None:
        """Replace by the tangent here any that cuts through the loss, which is then not convex."""
        gaps, rounding = self.gaps(point)
        wrong = ~(np.isfinite(gaps) & (gaps >= -rounding))
        self.values = np.where(wrong, point.values, self.values)
        self.scores = np.where(wrong[:, None], point.scores, self.scores)
        self.slopes = np.where(wrong[:, None], point.slopes, self.slopes)

    def add(self, point: Point) -> None:
        self.values = np.append(self.values, [point.values], axis=0)
        self.scores = np.append(self.scores, [point.scores], axis=0)
        self.slopes = np.append(self.slopes, [point.slopes], axis=0)
        self.mend(point)

    def steepness(self, point: Point, mix: Array | None = None) -> Array:
        """How far each tangent, or a mix of them, rises over the length of a sample's scores."""
        middle = np.sort(point.scores)[:, point.scores.shape[1] // 2, None]
        length = np.abs(point.scores - middle).min(axis=0) + point.rows.unit
        rises = np.abs(self.slopes).sum(axis=1) * length
        return rises if mix is None else (mix * rises).sum(axis=0)

    def prove(self, point: Point, mix: Array) -> bool:
        """The evidence of a minimum: a `mix` of the tangents that touch here has no slope left."""
        gaps, rounding = self.gaps(point)
        hair = 1e-7 * (self.steepness(point) + self.steepness(point, mix))
        mix = mix * (np.abs(gaps) <= rounding + hair)
        # Where the loss is not convex, a tangent may touch it here only to cut through it.
        turns = self.slopes - point.slopes
        moves = 1e-6 * np.sign(turns) * (np.abs(point.scores) + point.rows.unit)
        rises = np.array([point.rows.values(point.scores + move) for move in moves]) - point.values
        slack = gaps + rounding + 0.01 * (turns * moves).sum(axis=1)
        mix *= rises >= (self.slopes * moves).sum(axis=1) - slack

        terms = (mix / mix.sum(axis=0))[:, None] * self.slopes
        gradient = point.design.gradient(terms.sum(axis=0)) + point.pull
        excess, doubts = point.excess(gradient, 1e-6), 1e-6 * np.abs(terms).sum(0)
        return bool(point.design.unexplained(excess, doubts).max() <= 0)


def cutting_planes(problem: Problem, here: Point) -> tuple[Point, Verdict]:
    """A minimum, or else the lowest point that was met.

    The `doubt` is how far the tangents' mean might still fall, and the `misfit` how far the loss
    lies from it. Both must reach a `goal`. A look at them is taken as the doubt passes `look`.
    """
    shares, best = problem.design.shares, here
    tangents = Tangents(here)
    gaps, _ = tangents.gaps(here)
    barrier = typical(gaps.max(axis=0) - gaps.min(axis=0))
    radius = 100 * (typical(reaches(here.values, here.slopes)) + problem.rows.unit)
    for _ in range(40):
        look, misfit, scale = barrier / 100, 0.0, 0.0
        close: list[tuple[Point, Array]] = []
        for theta, mix, doubt in interior_path(
            problem, here.theta, tangents.slopes, gaps, barrier, radius
        ):
            if doubt > look:
                continue
            here = problem.at(theta)
            problem.history.append(here.value)
            best = here if here.value <= best.value else best
            if floor := _on_the_floor(problem, here):
                return floor, "minimum"
            gaps, rounding = tangents.gaps(here)
            above, below = (gaps - rounding).min(axis=0), (gaps + rounding).min(axis=0)
            misfit = np.maximum(above, -below).clip(0) @ shares
            scale = float(tangents.steepness(here, mix) @ shares)
            goal = min(max(1e-9 * abs(here.value), 1e-16 * scale), 1e-11 * scale)
            if doubt < 1000 * goal and misfit < 10 * goal:
                close.append((here, mix))
            # The closest may be rounded to the wrong side of a kink, so try earlier ones too.
            while close and doubt < goal:
                if tangents.prove(*(candidate := close.pop())):
                    return candidate[0], "minimum"
            if doubt < 0.1 * misfit or doubt < 1e-30 * scale:
                break
            look = max(doubt / 1000, min(doubt, 1000 * goal))
        if not (misfit and np.isfinite(here.value)):  # another tangent would change nothing
            break
        tangents.add(here)
        gaps, barrier = tangents.gaps(here)[0], max(min(10 * misfit, barrier), 1e-4 * scale)
    return best, "stuck"


def _on_the_floor(problem: Problem, point: Point) -> Point | None:
    """A point where no sample has any slope, and nor has the penalty, if this one leads to one."""
    if not problem.design.l2 and point.slopes.any():  # perhaps the classes are already separated
        point = problem.at(10 * point.theta)
    elif not point.slopes.any() and point.pull.any():  # perhaps the intercept is enough
        point = problem.at(point.theta * (np.arange(point.theta.shape[1]) == 0))
    return None if point.slopes.any() or point.value > min(problem.history) else point
