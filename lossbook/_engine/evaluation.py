"""One call of a loss, from the caller's arguments to the result."""

from __future__ import annotations

import contextlib
import math
import operator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np

from . import blocks
from .complaints import complaint
from .domains import Classes, Domain
from .inputs import Array, Numbers, as_label, as_numbers, as_weights, counted
from .numerics import times, total
from .shapes import Shape, pair

Formula = Literal["value", "slope", "curvature"]

FLOAT = np.dtype(np.float64)
WIDE: np.dtype[Any] = np.dtype(np.longdouble)

# Ways to call a function, whatever the caller's own np.seterr says. A weight can undo an underflow.
quiet = np.errstate(all="ignore")(operator.call)
unweighted = np.errstate(all="ignore", over="raise")(operator.call)
weighted = np.errstate(all="ignore", over="raise", under="raise")(operator.call)


class Formulas(Protocol):
    """What a loss declares. It also has a method for each `Formula`."""

    truth: Domain
    prediction: Domain
    with_logits: Any
    separable: bool

    @property
    def sample_shape(self) -> Shape: ...


class InvalidBlockError(Exception):
    """A block failed its quick test. The message is worked out later, from the whole input."""


def evaluate(
    loss: Formulas,
    formula: Formula,
    y_true: Numbers,
    y_pred: Numbers,
    weights: Numbers,
    ignore: Numbers,
    reduction: str,
) -> Any:
    """Pair the arguments, run one of the loss's formulas over them, and shape the result."""
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f'reduction is {reduction!r}. Use "mean", "sum" or "none".')
    y_true, y_pred = as_numbers(y_true, "y_true"), as_numbers(y_pred, "y_pred")
    sample, derivative = loss.sample_shape, formula != "value"
    y, z, samples = pair(y_true, y_pred, sample, isinstance(loss.truth, Classes))

    divisor = math.prod(samples) if reduction == "mean" else 1
    job = Job(loss, formula, sample, z.ndim - len(samples), divisor)
    if weights is not None:
        weights = as_weights(weights, samples)
    if ignore is not None:
        job.ignore = as_label(ignore, z.shape[-1] if sample == ("K",) and y.ndim == z.ndim else 0)
    if reduction == "mean" and not (weights is None and ignore is None):
        job.count(y, weights, samples)
    # A single prediction that serves every sample gets the sum of their derivatives.
    itemised = reduction == "none" or (derivative and y_pred.ndim > 0)
    out = np.empty(z.shape if derivative else samples) if itemised else None

    try:
        if z.size > 0.6 * blocks.ENTRIES and loss.separable:
            result = blocks.run(job.run, blocks.share(samples, z.size), y, z, weights, out)
        else:
            result = job.run(y, z, weights, out)
    except InvalidBlockError:
        raise ValueError(complaint(loss, y_true, y_pred, job.ignore)) from None

    if out is None:
        return np.float64(result) if derivative else result
    if derivative and y_pred.ndim:
        return out if z is y_pred else out.reshape(y_pred.shape)
    one_sample = y_pred.ndim == 1 if sample else y_true.ndim == y_pred.ndim == 0
    return out[0] if one_sample else out


@dataclass(slots=True)
class Job:
    """What to work out for each block: formula × (weight / `unit`) / `divisor`."""

    loss: Formulas
    formula: Formula
    sample: Shape
    axes: int  # how many of the prediction's axes belong to one sample
    divisor: float
    unit: float = 1.0
    ignore: float | None = None

    @np.errstate(all="ignore")
    def count(self, y: Array, weights: Array | None, samples: Shape) -> None:
        """Add up the samples by weight, in a unit near the largest so that it cannot overflow."""
        pieces = blocks.cut(samples, blocks.ENTRIES * math.prod(samples) // y.size)

        def shares(block: blocks.Index) -> Any:
            share = 1.0 if weights is None else weights[block]
            if self.ignore is None:
                return share
            return share * counted(y[block], self.ignore, y.ndim - len(samples))

        if weights is not None:  # a power of 2 divides exactly
            largest = max(shares(block).max() for block in pieces)
            self.unit = 2.0 ** min(math.frexp(largest)[1], 1023)
        parts = (np.divide(shares(block), self.unit, dtype=FLOAT) for block in pieces)
        self.divisor = float(sum(map(total, parts)))
        if not self.divisor:
            raise ValueError(
                f"Every sample{' of positive weight' * (weights is not None)} has the ignored "
                f'label {self.ignore:g}, so there is no mean. With reduction="sum" the loss is 0.'
            )

    def run(self, y: Array, z: Array, weights: Array | None, out: Array | None) -> float:
        """Fill `out` with one block's results, or return their sum if there is no `out`."""
        if self.sample and z.ndim != 2:  # formulas get one sample a row
            n = math.prod(z.shape[: -self.axes])
            y, z = y.reshape((n, -1) if y.ndim == z.ndim else n), z.reshape(n, -1)
            weights = None if weights is None else weights.reshape(n)
            out = None if out is None else out.reshape(n if self.formula == "value" else z.shape)
        compute = self._all if self.ignore is None else self._counted
        try:
            return (unweighted if weights is None else weighted)(compute, y, z, weights, out, FLOAT)
        except FloatingPointError:
            # A step left float64's range, though the result may not: (1.5e154)² / 10 fits.
            with contextlib.suppress(TypeError):  # SciPy's functions refuse long doubles
                return quiet(compute, y, z, weights, out, WIDE)
            return quiet(compute, y, z, weights, out, FLOAT)

    def _counted(
        self, y: Array, z: Array, weights: Array | None, out: Array | None, dtype: np.dtype[Any]
    ) -> float:
        """Give the formula only what is not ignored, and put its results back in their places."""
        assert self.ignore is not None
        kept = counted(y, self.ignore, y.ndim - 1 if self.sample == ("K",) else 0)
        if kept.all():
            return self._all(y, z, weights, out, dtype)
        # Each part is some rows, and some entries in them. Masks lose pixels, so they go singly.
        parts: list[tuple[Any, Any]] = [(kept, kept)] if kept.any() else []
        if self.sample == (...,):
            rows = (slice(i, i + 1) for i in np.flatnonzero(kept.any(axis=1)))
            parts = [(row, (row, kept[row][0])) for row in rows]
        elif parts and kept.ndim > 1 and not self.loss.separable:
            self._require_no_axes(y[kept], z[kept])
        if out is not None:
            out[...] = 0.0
        result = 0.0
        for rows, entries in parts:
            place = rows if self.formula == "value" else entries
            part = None if out is None else out[place]
            shares = None if weights is None else weights[rows]
            result += self._all(y[entries], z[entries], shares, part, dtype)
            if out is not None:
                out[place] = part
        return result

    def _require_no_axes(self, y: Array, z: Array) -> None:
        """Dropping entries flattens them, which must not change what the formula means."""
        with contextlib.suppress(IndexError, ValueError):  # such as an axis that is not there
            row = self._apply(y[None], z[None], FLOAT)
            column = self._apply(y[:, None], z[:, None], FLOAT)
            if np.allclose(row, column.T, rtol=1e-9, atol=0, equal_nan=True):
                return
        raise ValueError(
            f"{type(self.loss).__name__} works along an axis, which the ignored entries would "
            "break up. If each row is one sample, declare sample_shape = (...,)."
        )

    def _all(
        self, y: Array, z: Array, weights: Array | None, out: Array | None, dtype: np.dtype[Any]
    ) -> float:
        values = self._apply(y, z, dtype)
        if weights is not None:
            shares = np.divide(weights, self.unit, dtype=dtype)
            values = times(shares if shares.ndim == values.ndim else shares[:, None], values)
        if out is not None:
            np.divide(values, self.divisor, out)
            out += 0.0  # turns −0.0 into 0.0
            return 0.0
        result = float(total(values)) / self.divisor + 0.0
        return result if math.isfinite(result) else float(total(values / self.divisor))

    def _apply(self, truth: Array, z: Array, dtype: np.dtype[Any]) -> Array:
        """Check the input, run the formula on it, and check the shape of what comes back."""
        loss = self.loss
        z = np.asarray(z, FLOAT)
        y = loss.truth.admit(truth, z)
        if y is None or not loss.prediction.holds(z):
            raise InvalidBlockError
        if dtype is not FLOAT:
            y, z = y.astype(dtype) if y.dtype == FLOAT else y, z.astype(dtype)

        values: Array = getattr(loss, self.formula)(y, z)
        shape = z.shape[:1] if self.sample and self.formula == "value" else z.shape
        if getattr(values, "shape", None) != shape:
            raise ValueError(
                f"{type(loss).__name__}.{self.formula} must return an array of shape {shape}, "
                f"and leave the averaging to Loss. It gave {type(values).__name__} of shape "
                f"{np.shape(values)}."
            )
        return values
