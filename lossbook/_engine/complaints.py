"""Once a quick test has failed: finding the fault in the arguments as the caller shaped them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .domains import Classes, Distributions, Domain
from .inputs import Array, counted, first, place
from .shapes import pair


@np.errstate(all="ignore")
def complaint(loss: Any, y_true: Array, y_pred: Array, ignore: float | None) -> str:
    """Name the first entry that the loss refuses, and the fix. Ignored samples are passed over."""
    sample = loss.sample_shape
    y, z, samples = pair(y_true, y_pred, sample, isinstance(loss.truth, Classes))
    axes = 0 if sample == (...,) else y.ndim - len(samples)  # a mask is ignored pixel by pixel
    kept = np.True_ if ignore is None else counted(y, ignore, axes)

    fault: Callable[[str, Array], str] = partial(_fault, loss.truth)
    if isinstance(loss.truth, Classes) and y.ndim < z.ndim:
        fault = partial(_index_fault, z.shape[-1])
    if message := _among(kept, fault, "y_true", y_true, rows=y.ndim > kept.ndim > 0):
        return message

    fault = partial(_fault, loss.prediction)
    message = _among(kept, fault, "y_pred", y_pred, rows=z.ndim > kept.ndim > 0)
    if loss.with_logits is None or " is NaN" in message or "np.moveaxis" in message:
        return message
    if isinstance(loss.truth, Distributions):
        return f"{message} If these are logits or log-probabilities, apply softmax first."
    return f"{message} If these are logits, use {loss.with_logits.name}."


def _among(kept: Any, fault: Callable[[str, Array], str], name: str, x: Array, rows: bool) -> str:
    """Look for a fault, with a copy of the first sample that counts in each ignored place."""
    x = x.astype(float)
    if kept.all() or not x.ndim:
        return fault(name, x)
    kept = kept.reshape(x.shape[:-1] if rows else x.shape)
    index = first(kept)
    if message := fault(place(name, index), np.asarray(x[index])):
        return message
    x[~kept] = x[index]
    return fault(name, x)


def _index_fault(classes: int, name: str, x: Array) -> str:
    return "" if Classes.holds_indices(x, classes) else Classes.index_complaint(name, x, classes)


def _fault(domain: Domain, name: str, x: Array) -> str:
    if domain.holds(x):
        return ""
    sums_to_one = isinstance(domain, Classes | Distributions)
    if sums_to_one and x.ndim > 2 and domain.holds(np.moveaxis(x, 1, -1)):
        return (
            f"{name}, of shape {x.shape}, sums to 1 along axis 1, but the classes must lie on the "
            "last axis. Use np.moveaxis(y_pred, 1, -1), and the same for rows in y_true."
        )
    return domain.complaint(name, x)
