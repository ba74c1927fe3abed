"""Fitting a linear model under any loss on scores."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._engine.domains import Classes, Interval, blame
from ._engine.inputs import Array, Numbers, as_numbers, as_parameter, as_weights, column_names
from .fitting import solve
from .losses.base import Loss


class ConvergenceWarning(UserWarning):
    """`fit` returned a model that does not minimise the loss."""


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A fitted model, whose scores are `X @ coefficients + intercept`."""

    intercept: Any
    """A float, or one for each class or other output."""

    coefficients: Array
    """One for each column of X; with K classes or other outputs, (columns, K)."""

    converged: bool
    """Whether this is a minimum. If it is not, `fit` has warned and said why."""

    history: Array = field(repr=False)
    """The mean loss plus the penalty at each step, from a constant model to this one."""

    columns: tuple[Any, ...] = field(default=(), repr=False)
    """The names of the columns, if X was a table with headings."""

    def predict(self, X: Numbers) -> Any:
        """The raw scores of the rows of X: logits, if the loss took logits."""
        names, width = column_names(X), len(self.coefficients)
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
    loss: Loss,
    X: Numbers,
    y: Numbers,
    *,
    weights: Numbers = None,
    l2: float = 0.0,
    intercept: bool = True,
) -> LinearModel:
    """Find the linear model with the least mean `loss` + ½ · `l2` · ‖coefficients‖².

    X has a row for each sample, in any units; a 1-D X is a single column. y is what `loss` takes
    as `y_true`, and `weights` holds one weight a row. The intercept is never penalised, and with
    `intercept=False` it is 0. Nothing needs tuning, and the same input gives the same model.

    If there is no minimum to find, as with separable classes and no penalty, or if it is not
    reached, `fit` warns and the model's `converged` is False.
    """
    _require_scores(loss)
    l2 = as_parameter(l2, "l2", "at least 0", lambda l2: l2 >= 0)
    if not isinstance(intercept, bool | np.bool_):
        raise ValueError(f"intercept is {intercept!r}, but it must be True or False.")
    x = _as_features(X)
    x = x if x.ndim == 2 else x.reshape(-1, 1)
    truth = _as_truth(loss, y, len(x))
    shares = np.ones(len(x))
    if weights is not None:
        shares = as_weights(weights, x.shape[:1]).astype(float)
        shares /= shares.max()
        x, truth, shares = (array[shares > 0] for array in (x, truth, shares))
    intercepts, coefficients, history, trouble = solve(
        loss, x, truth, shares / shares.sum(), l2, intercept
    )
    if trouble:
        warnings.warn(f"fit has not converged: {trouble}", ConvergenceWarning, stacklevel=2)
    if len(intercepts) == 1:
        intercepts, coefficients = intercepts.item(), coefficients[:, 0]
    return LinearModel(intercepts, coefficients, not trouble, history, column_names(X))


def _require_scores(loss: Loss) -> None:
    if not isinstance(loss, Loss):
        raise ValueError(
            f"loss is {getattr(loss, '__name__', type(loss).__name__)}, but fit needs a loss that "
            "is ready to call, such as lb.mse, lb.Huber(1.0) or an instance of your own lb.Loss."
        )
    if loss.sample_shape == (...,):
        raise ValueError(f"{loss.name} judges whole masks, but fit needs a loss on rows of scores.")
    bounded = isinstance(loss.prediction, Interval) and loss.prediction != Interval()
    if loss.on_probabilities or bounded:
        takes = "probabilities" if loss.on_probabilities else "predictions in a limited range"
        twin = loss.with_logits.name if loss.with_logits else "a loss on raw scores"
        raise ValueError(
            f"{loss.name} takes {takes}, but a linear model's score can be any number. Use {twin}."
        )


def _as_features(X: Numbers) -> Array:
    x = np.asarray(as_numbers(X, "X"), float, order="C")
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
    if loss.sample_shape and not loss.per_class and truth.ndim > 1:
        raise ValueError(f"y has shape {truth.shape}. Give it one number a row: ({n},).")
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
