"""Fitting a linear model under any loss on scores."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._engine.domains import Classes, Interval, blame
from ._engine.inputs import Array, Numbers, as_numbers, as_parameter, as_weights
from .fitting.descent import Path, Point, bfgs, minimise
from .losses.base import Loss


class ConvergenceWarning(UserWarning):
    """`fit` returned a model that does not minimise the loss."""


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A fitted model, whose scores are `X @ coefficients + intercept`."""

    intercept: Any
    """A float, or one for each class."""

    coefficients: Array
    """One for each column of X; with K classes, (columns, K)."""

    converged: bool
    """Whether this is a minimum. If it is not, `fit` has warned and said why."""

    history: Array = field(repr=False)
    """The mean loss plus the penalty at each step, from about the best constant to this model."""

    columns: tuple[Any, ...] = field(default=(), repr=False)
    """The names of the columns, if X was a DataFrame."""

    def predict(self, X: Numbers) -> Any:
        """The raw scores of the rows of X: logits, if the loss took logits."""
        names, width = _names(X), len(self.coefficients)
        if names and self.columns and names != self.columns:
            raise ValueError(
                f"X has the columns {list(names)}, but the model was fitted to "
                f"{list(self.columns)}. Pass those, in that order."
            )
        x = _as_features(X)
        if width == 1 and x.ndim < 2:
            x = x[..., None]
        if x.shape[-1:] != (width,):
            raise ValueError(f"X has shape {x.shape}. Give it the fitted columns: (n, {width}).")
        return x @ self.coefficients + self.intercept


def fit(
    loss: Loss, X: Numbers, y: Numbers, *, weights: Numbers = None, l2: float = 0.0
) -> LinearModel:
    """Find the linear model with the least mean `loss` + ½ · `l2` · ‖coefficients‖².

    X has a row for each sample, in any units; a 1-D X is a single column. y is what `loss` takes
    as `y_true`, and `weights` holds one weight a row. The intercept is never penalised. Nothing
    needs tuning, and the same input gives the same model.

    If there is no minimum to find, as with separable classes and no penalty, or if it is not
    reached, `fit` warns and the model's `converged` is False.
    """
    _require_scores(loss)
    l2 = as_parameter(l2, "l2", "at least 0", lambda l2: l2 >= 0)
    x = _as_features(X)
    x = x if x.ndim == 2 else x.reshape(-1, 1)
    truth = _as_truth(loss, y, len(x))
    shares = np.ones(len(x)) if weights is None else as_weights(weights, x.shape[:1]).astype(float)
    shares = shares / shares.max()
    used = shares > 0
    with np.errstate(all="ignore"):
        rows = _Rows(loss, truth[used], shares[used] / shares.sum())
        intercept, coefficients, history, trouble = _solve(rows, x[used], l2)
    if trouble:
        warnings.warn(f"fit has not converged: {trouble}", ConvergenceWarning, stacklevel=2)
    if truth.ndim == 1:
        return LinearModel(float(intercept[0]), coefficients[:, 0], not trouble, history, _names(X))
    return LinearModel(intercept, coefficients, not trouble, history, _names(X))


def _names(X: Numbers) -> tuple[Any, ...]:
    return tuple(getattr(X, "columns", ()))


def _require_scores(loss: Loss) -> None:
    if not isinstance(loss, Loss):
        raise ValueError(
            f"loss is {getattr(loss, '__name__', type(loss).__name__)}, but fit needs a loss that "
            "is ready to call, such as lb.mse, lb.Huber(1.0) or an instance of your own lb.Loss."
        )
    bounded = isinstance(loss.prediction, Interval) and loss.prediction != Interval()
    if loss.on_probabilities or bounded:
        takes = "probabilities" if loss.on_probabilities else "predictions in a limited range"
        twin = loss.with_logits.name if loss.with_logits else "a loss on raw scores"
        raise ValueError(
            f"{loss.name} takes {takes}, but a linear model's score can be any number. Use {twin}."
        )


def _as_features(X: Numbers) -> Array:
    x = np.array(as_numbers(X, "X"), float, order="C")
    if x.ndim > 2:
        raise ValueError(f"X has shape {x.shape}. Flatten each sample to a row: (n, columns).")
    if not Interval().holds(x):
        raise ValueError(Interval().complaint("X", x))
    return x


def _as_truth(loss: Loss, y: Numbers, n: int) -> Array:
    """The checked truth, as the loss's formulas take it: class indices become one-hot rows."""
    truth = as_numbers(y, "y").astype(float)
    if truth.ndim > 2 or truth.shape[:1] != (n,):
        raise ValueError(f"X has {n} rows, but y has shape {truth.shape}. Give y one row for each.")
    truth = truth[:, 0] if truth.shape == (n, 1) else truth
    if loss.per_class and truth.ndim == 1:
        if not isinstance(loss.truth, Classes):
            raise ValueError(f"y has shape {truth.shape}. Give it a column a class: ({n}, K).")
        wrong = ~((truth >= 0) & (truth < max(n, 1000)) & (truth == truth.round()))
        if wrong.any():
            raise ValueError(blame("y", truth, wrong, "classes are numbered 0, 1, 2 and so on."))
        truth = (truth[:, None] == np.arange(max(2, truth.max() + 1))).astype(float)
    if not loss.truth.holds(truth):
        raise ValueError(loss.truth.complaint("y", truth))
    return truth


class _Rows:
    """The weighted mean loss as a function of the scores, which have a row for each output."""

    def __init__(self, loss: Loss, truth: Array, shares: Array) -> None:
        self.loss, self.shares = loss, shares
        self.truth = np.asfortranarray(truth)
        self.outputs = truth.size // len(truth)
        self.entry_shares = shares if loss.per_class else shares / self.outputs

    def value(self, scores: Array) -> float:
        values = self.loss.value(self.truth, scores.T.reshape(self.truth.shape))
        return float((values.T * self.entry_shares).sum())

    def slopes(self, scores: Array) -> Array:
        slopes: Array = self.loss.slope(self.truth, scores.T.reshape(self.truth.shape))
        return slopes.T.reshape(scores.shape)


class _Objective:
    """The penalised loss as a function of parameters θ, whose scores are `base + θ @ design`."""

    def __init__(self, rows: _Rows, base: Array, design: Array, penalty: Array) -> None:
        self.rows, self.base, self.design, self.penalty = rows, base, design, penalty
        self.weighted = (design * rows.entry_shares).T

    def scores(self, flat: Array) -> Array:
        return np.asarray(self.base + flat.reshape(self.rows.outputs, -1) @ self.design)

    def __call__(self, flat: Array) -> Point:
        scores = self.scores(flat)
        pull = (flat.reshape(self.rows.outputs, -1) @ self.penalty).ravel()
        gradient = (self.rows.slopes(scores) @ self.weighted).ravel() + pull
        return Point(flat, self.rows.value(scores) + 0.5 * float(flat @ pull), gradient)


def _solve(rows: _Rows, x: Array, l2: float) -> tuple[Array, Array, Array, str]:
    """The intercept, the coefficients, the history and what, if anything, went wrong."""
    ones, zeros = np.ones((1, len(x))), np.zeros((rows.outputs, 1))
    # The best constant comes first: it absorbs any offset in y, and shows the scale of the scores.
    constant = _Objective(rows, zeros, ones, np.zeros((1, 1)))
    first_path = bfgs(constant, zeros.ravel())
    if not math.isfinite(first_path.start.value + np.sum(first_path.start.gradient**2)):
        raise ValueError(
            f"{rows.loss.name} or its slope is not finite when every score is 0. Rescale y if it "
            "is huge, or write the loss so that it takes any real score."
        )
    base = first_path.end.x[:, None]
    curvature, unit = _scales(rows, base * ones)

    centre = rows.shares @ x
    to_coefficients = _whitening(x, centre, rows.shares, l2 / curvature) / math.sqrt(curvature)
    design = np.vstack([ones / math.sqrt(curvature), ((x - centre) @ to_coefficients).T])
    penalty = np.zeros((len(design), len(design)))
    penalty[1:, 1:] = (math.sqrt(l2) * to_coefficients).T @ (math.sqrt(l2) * to_coefficients)
    objective = _Objective(rows, base, design, penalty)
    # The best constant often puts many rows exactly on a kink, where the slope misleads.
    start = np.zeros((rows.outputs, len(design)))
    start[:, 0] = np.linspace(-1, 1, rows.outputs) * 1e-3 * unit * math.sqrt(curvature)
    noise = 1e-15 * float(np.abs(base).max()) * unit * curvature  # rounding of scores × slope
    path = minimise(objective, start.ravel(), noise)

    theta = path.end.x.reshape(start.shape)
    coefficients = to_coefficients @ theta[:, 1:].T
    intercept = base[:, 0] + theta[:, 0] / math.sqrt(curvature) - centre @ coefficients
    trouble = ""
    if not _slope_fits_value(rows, base * ones, 1e-3 / curvature):
        trouble = "the loss's slope is not the derivative of its value, or one is not finite."
    elif _runs_away(constant, first_path):
        trouble = (
            "the loss keeps falling as the intercept grows, so it has no minimum. That happens "
            "when a class has no rows. Number the classes from 0, and include some of each."
        )
    elif not l2 and _runs_away(objective, path):
        trouble = (
            "the loss keeps falling as the coefficients grow, so it has no minimum. That happens "
            "when the classes, or some of them, are separable. Give l2 a positive value."
        )
    elif not path.rested:
        trouble = "the loss was still falling at the last step. Try a larger l2 or fewer columns."
    return intercept, coefficients, np.array(path.values), trouble


def _scales(rows: _Rows, scores: Array) -> tuple[float, float]:
    """Roughly the loss's curvature, and how far a score has to move. Exact for squared error."""
    value, slopes = rows.value(scores), rows.slopes(scores)
    steepness = float((slopes**2 * rows.entry_shares).sum())
    if not (steepness and value):
        return 1.0, 0.0
    reach = 2 * abs(value) / steepness
    for _ in range(60):  # a loss that is not 0 at its best, like Poisson's, overstates the reach
        near, far = (rows.value(scores - t * slopes) - value for t in (reach, 2 * reach))
        if math.isfinite(far) and not far > 3 * near > 0:
            break
        reach /= 2
    return 1 / reach, reach * math.sqrt(steepness)


def _slope_fits_value(rows: _Rows, scores: Array, reach: float) -> bool:
    """Whether a short move changes the value as the slopes at its two ends say that it should."""
    nudge = reach * rows.slopes(scores)
    low, high = scores - nudge, scores + nudge
    rises = [(rows.slopes(end) * (high - low) * rows.entry_shares).sum() for end in (low, high)]
    slack = 0.02 * np.abs(rises).max() + 1e-10 * abs(rows.value(scores))
    return bool(min(rises) - slack <= rows.value(high) - rows.value(low) <= max(rises) + slack)


def _whitening(x: Array, centre: Array, shares: Array, ridge: float) -> Array:
    """Combinations of the columns, along each of which the objective curves about equally.

    Combinations that are constant, to within the rounding of x, are left out.
    """
    varies = x.max(axis=0) > x.min(axis=0)
    spread = ((x - centre) * np.sqrt(shares)[:, None])[:, varies]
    size = np.abs(x).max(axis=0)[varies]
    span = None
    if ridge and len(size) > len(x):  # the penalised optimum lies in the span of the rows
        span = np.linalg.qr(spread.T).Q
        spread, size = spread @ span, size @ np.abs(span)
    if ridge:
        spread = np.vstack([spread, math.sqrt(ridge) * np.eye(len(size))])
        size = np.hypot(size, math.sqrt(ridge))
    _, lengths, axes = np.linalg.svd(np.linalg.qr(spread / size, "r"), full_matrices=False)
    real = lengths > 2e-15 * math.sqrt(len(size))
    combinations = axes[real].T / lengths[real] / size[:, None]
    result = np.zeros((x.shape[1], real.sum()))
    result[varies] = combinations if span is None else span @ combinations
    return result


def _runs_away(objective: _Objective, path: Path) -> bool:
    """Whether the descent ended by sliding down a tail that never quite reaches its floor.

    Over the last stretch the loss hardly fell. On a tail, some scores still moved far, and their
    tiny slopes fade again if the stretch is repeated. Past a minimum they would change sign.
    """
    end = path.end
    above = (
        p for p in reversed(path.latest) if not path.negligible(p.value - end.value, 1e-10, 1e-18)
    )
    earlier = next(above, path.latest[0])
    first, before, now, after = (
        objective.rows.slopes(objective.scores(x))
        for x in (path.start.x, earlier.x, end.x, 2 * end.x - earlier.x)
    )
    tiny = np.abs(now) < 1e-6 * np.abs(first).max()
    fading = (now / before > 0) & (now / before < 0.1) & (after / now > 0) & (after / now < 0.1)
    return bool(np.any(tiny & fading))
