"""The columns of a linear model, in coordinates that are safe to compute with."""

from __future__ import annotations

import math

import numpy as np

from .._engine.inputs import Array

ROWS = 2048  # at a time, so that no copy of a large X is made
MOST_INFLATION = 1e5  # how many times the other columns may inflate a coefficient's variance


class Design:
    """Turns parameters θ, one row an output with its intercept first, into scores (outputs, n).

    Columns that are nearly dependent are replaced by combinations that are not. `stiffness` is
    roughly the loss's curvature, which says how much the penalty counts beside the data.
    """

    def __init__(
        self, x: Array, shares: Array, intercept: bool, l2: float = 0.0, stiffness: float = 1.0
    ) -> None:
        self.shares, self.one, self.l2 = shares, float(intercept), l2
        self.centre, self.basis = np.zeros(x.shape[1]), None
        if x.shape[1] < len(x):
            self._use(x, l2 * np.eye(x.shape[1]))
            gram = self.gram + self.penalty / stiffness
            inflation = inverse(gram).diagonal() * gram.diagonal()
            if ((inflation > 0) & (inflation < MOST_INFLATION)).all():
                return
        self.centre = shares @ x * self.one
        spread = x - self.centre
        if intercept:
            spread[:, x.min(axis=0) == x.max(axis=0)] = 0.0
        self.basis = _whitening(spread, np.abs(x).max(axis=0), shares, l2 / stiffness)
        root = math.sqrt(l2) * self.basis
        self._use(spread @ self.basis, root.T @ root)

    def _use(self, x: Array, penalty: Array) -> None:
        self.x = np.asfortranarray(x) if x.shape[1] < 16 else x  # NumPy is slow along short rows
        self.parts = [slice(i, i + ROWS) for i in range(0, len(x), ROWS)]
        self.penalty = np.zeros((x.shape[1] + 1,) * 2)
        self.penalty[0, 0], self.penalty[1:, 1:] = 1 - self.one, penalty  # holds no intercept at 0
        self.gram = self.weighted_gram(1.0)
        self.sizes = np.sqrt(self.gram.diagonal())

    def scores(self, theta: Array) -> Array:
        return theta[:, 1:] @ self.x.T + self.one * theta[:, :1]

    def gradient(self, slopes: Array) -> Array:
        """The chain rule: from each score's slope to the mean loss's slope in each parameter."""
        shared = slopes * self.shares
        return np.concatenate([self.one * shared.sum(1, keepdims=True), shared @ self.x], axis=1)

    def weighted_gram(self, curvature: Array | float) -> Array:
        """The same for second derivatives: Xᵀ diag(curvature × share) X, with X's column of 1s."""
        x, weights, gram = self.x, curvature * self.shares, np.empty_like(self.penalty)
        if is_level(weights):
            gram[1:, 1:] = weights[0] * (x.T @ x)
        elif len(self.parts) > 1 and weights.min() >= 0:  # a.T @ a takes half the work
            halves = (x[rows] * np.sqrt(weights[rows, None]) for rows in self.parts)
            gram[1:, 1:] = sum(half.T @ half for half in halves)
        else:
            gram[1:, 1:] = sum(x[rows].T * weights[rows] @ x[rows] for rows in self.parts)
        gram[0, 1:] = gram[1:, 0] = self.one * (weights @ x)
        gram[0, 0] = self.one * weights.sum()
        return gram

    def unexplained(self, excess: Array, doubts: Array) -> Array:
        """What is left of a gradient's entries, beyond what such errors in the slopes can cause."""
        excess = excess.copy()
        for rows in self.parts:
            if excess.max() <= 0:
                break
            shifts = np.abs(doubts[:, rows]) * self.shares[rows]
            excess[:, 0] -= shifts.sum(axis=1)
            excess[:, 1:] -= shifts @ np.abs(self.x[rows])
        return excess

    def rounding(self, theta: Array) -> Array:
        """How far rounding may have moved each score."""
        size = 1e-15 * np.abs(theta)
        return (
            np.hstack([size[:, 1:] @ np.abs(self.x[rows]).T for rows in self.parts]) + size[:, :1]
        )

    def model(self, theta: Array) -> tuple[Array, Array]:
        """The intercepts, and the coefficients of the caller's own columns: (columns, outputs)."""
        coefficients = theta[:, 1:].T if self.basis is None else self.basis @ theta[:, 1:].T
        return self.one * theta[:, 0] - self.centre @ coefficients, coefficients


def is_level(x: Array) -> bool:
    return bool(x[0] == x[-1] and (x == x[0]).all())


def scaled(matrix: Array) -> tuple[Array, Array]:
    """The matrices with 1s on their diagonals, and never quite singular; and their divisors."""
    size = np.sqrt(matrix.diagonal(0, -2, -1))
    size[size == 0] = 1.0
    unit = matrix / size[..., None] / size[..., None, :]
    np.einsum("...ii->...i", unit)[...] = 1 + 1e-14
    return unit, size


def inverse(matrix: Array) -> Array:
    unit, size = scaled(matrix)
    return np.linalg.inv(unit) / size[..., None] / size[..., None, :]


def _whitening(spread: Array, size: Array, shares: Array, ridge: float) -> Array:
    """Combinations of the columns, along each of which the objective curves about equally.

    Combinations that are 0, to within the rounding of columns of this `size`, are left out.
    """
    varies = spread.any(axis=0)
    spread, size = spread[:, varies] * np.sqrt(shares)[:, None], size[varies]
    span = None
    if ridge and len(size) > len(spread):  # the penalised optimum lies in the span of the rows
        span = np.linalg.qr(spread.T).Q
        spread, size = spread @ span, size @ np.abs(span)
    if ridge:
        spread = np.vstack([spread, math.sqrt(ridge) * np.eye(len(size))])
        size = np.hypot(size, math.sqrt(ridge))
    _, lengths, axes = np.linalg.svd(np.linalg.qr(spread / size, "r"), full_matrices=False)
    real = lengths > 2e-15 * math.sqrt(len(size))
    combinations = axes[real].T / lengths[real] / size[:, None]
    result = np.zeros((varies.size, real.sum()))
    result[varies] = combinations if span is None else span @ combinations
    return result
