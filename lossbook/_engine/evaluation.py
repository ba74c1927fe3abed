"""One call of a loss, from the caller's arguments to the result."""

from __future__ import annotations

import contextlib
import contextvars
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import blocks
from .domains import Classes, Distributions
from .inputs import Array, Numbers, as_numbers, as_weights, pair_entries, pair_rows
from .numerics import times, total

if TYPE_CHECKING:
    from ..losses.base import Loss

FLOAT = np.dtype(np.float64)
WIDE: np.dtype[Any] = np.dtype(np.longdouble)


def _floating_point_policy(**policy: Any) -> contextvars.Context:
    """What np.errstate does, made once: entering one costs as much as a small formula."""
    context = contextvars.Context()
    context.run(np.seterr, all="ignore", **policy)
    return context


QUIET = _floating_point_policy()
UNWEIGHTED = _floating_point_policy(over="raise")
WEIGHTED = _floating_point_policy(over="raise", under="raise")  # a weight can undo an underflow


class InvalidBlockError(Exception):
    """A block failed its quick test. The message is worked out later, from the whole input."""


def evaluate(
    loss: Loss, gradient: bool, y_true: Numbers, y_pred: Numbers, weights: Numbers, reduction: str
) -> Any:
    """Pair the arguments, run the loss's value or slope over them, and shape the result."""
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f'reduction is {reduction!r}. Use "mean", "sum" or "none".')
    y_true, y_pred = as_numbers(y_true, "y_true"), as_numbers(y_pred, "y_pred")
    if per_class := loss.prediction.per_class:
        y, z = pair_rows(y_true, y_pred, isinstance(loss.truth, Classes))
        samples, count = z.shape[:1], len(z)
    else:
        y, z = pair_entries(y_true, y_pred)
        samples, count = z.shape, z.size
    shape = z.shape if gradient else samples

    job = Job(loss, gradient, float(count) if reduction == "mean" else 1.0)
    if weights is not None:
        weights = as_weights(weights, len(z))
        if reduction == "mean":
            QUIET.copy().run(job.divide_by, weights)
        weights = np.broadcast_to(weights.reshape(-1, *[1] * (len(shape) - 1)), shape)
    # A single prediction that serves every sample gets the sum of their slopes.
    out = np.empty(shape) if reduction == "none" or (gradient and y_pred.ndim) else None

    try:
        if z.size <= blocks.ENTRIES:
            result = job.run(y, z, weights, out)
        else:
            pieces = blocks.cut(samples, blocks.ENTRIES * count // z.size)
            result = blocks.run(job.run, pieces, y, z, weights, out)
    except InvalidBlockError:
        raise ValueError(_complaint(loss, y_true, y_pred, y.ndim < z.ndim)) from None

    if out is None:
        return np.float64(result) if gradient else result
    if gradient and y_pred.ndim:
        return out if z is y_pred else out.reshape(y_pred.shape)
    one_sample = y_pred.ndim == 1 if per_class else y_true.ndim == y_pred.ndim == 0
    return out[0] if one_sample else out


@dataclass(slots=True)
class Job:
    """What to work out for each block: formula × (weight / `unit`) / `divisor`."""

    loss: Loss
    gradient: bool
    divisor: float
    unit: float = 1.0

    def divide_by(self, weights: Array) -> None:
        """Count rows by weight, in a unit near the largest so that their sum cannot overflow."""
        self.unit = 2.0 ** min(math.frexp(weights.max())[1], 1023)  # a power of 2 divides exactly
        pieces = blocks.cut(weights.shape, blocks.ENTRIES)
        mass = sum(total(weights[block].astype(FLOAT) / self.unit) for block in pieces)
        self.divisor = self.divisor / len(weights) * float(mass)

    def run(self, y: Array, z: Array, weights: Array | None, out: Array | None) -> float:
        """Fill `out` with one block's results, or return their sum if there is no `out`."""
        policy = UNWEIGHTED if weights is None else WEIGHTED
        try:
            return policy.copy().run(self._compute, y, z, weights, out, FLOAT)
        except FloatingPointError:
            # A step left float64's range, though the result may not: (1.5e154)² / 10 fits.
            with contextlib.suppress(TypeError):  # SciPy's functions refuse long doubles
                return QUIET.copy().run(self._compute, y, z, weights, out, WIDE)
            return QUIET.copy().run(self._compute, y, z, weights, out, FLOAT)

    def _compute(
        self, truth: Array, z: Array, weights: Array | None, out: Array | None, dtype: np.dtype[Any]
    ) -> float:
        loss = self.loss
        z = np.asarray(z, FLOAT)
        y = loss.truth.admit(truth, z)
        if y is None or not loss.prediction.holds(z):
            raise InvalidBlockError
        if dtype is not FLOAT:
            y, z = y.astype(dtype) if y.dtype == FLOAT else y, z.astype(dtype)

        values = loss.slope(y, z) if self.gradient else loss.value(y, z)
        shape = z.shape[:1] if loss.prediction.per_class and not self.gradient else z.shape
        if getattr(values, "shape", None) != shape:
            raise ValueError(
                f"{type(loss).__name__}.{'slope' if self.gradient else 'value'} must return an "
                f"array of shape {shape}, and leave the averaging to Loss. "
                f"It gave {type(values).__name__} of shape {np.shape(values)}."
            )
        if weights is not None:
            values = times(np.divide(weights, self.unit, dtype=dtype), values)

        if out is not None:
            np.divide(values, self.divisor, out)
            out += 0.0  # turns −0.0 into 0.0
            return 0.0
        result = float(total(values)) / self.divisor + 0.0
        return result if math.isfinite(result) else float(total(values / self.divisor))


@np.errstate(all="ignore")
def _complaint(loss: Loss, y_true: Array, y_pred: Array, indices: bool) -> str:
    """Find the fault in the arguments as the caller shaped them."""
    y, z = y_true.astype(FLOAT), y_pred.astype(FLOAT)
    if indices and not Classes.holds_indices(y, z.shape[-1]):
        return Classes.index_complaint("y_true", y, z.shape[-1])
    if not indices and not loss.truth.holds(y):
        return loss.truth.complaint("y_true", y)
    message = loss.prediction.complaint("y_pred", z)
    if loss.with_logits is None or np.isnan(z).any():
        return message
    if isinstance(loss.truth, Distributions):
        return f"{message} If these are logits or log-probabilities, apply softmax first."
    return f"{message} If these are logits, use {loss.with_logits.name}."
