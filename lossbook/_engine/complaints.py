"""Once a quick test has failed: finding the fault in the arguments as the caller shaped them."""

from __future__ import annotations

from typing import Any

import numpy as np

from .domains import Classes, Distributions, Domain, Labels
from .inputs import Array, counted
from .shapes import pair


@np.errstate(all="ignore")
def complaint(loss: Any, y_true: Array, y_pred: Array, ignore: float | None) -> str:
    """Name the first entry that the loss refuses, and the fix. Ignored samples are passed over."""
    y, z, _ = pair(y_true, y_pred, loss.sample_shape, isinstance(loss.truth, Classes))
    void = np.False_
    if ignore is not None:
        void = ~counted(y, ignore, loss.truth.per_class and y.ndim == z.ndim)

    if loss.truth.per_class and y.ndim < z.ndim:
        labels = _mended(y_true, y, void, Labels(0, 1))
        if not Classes.holds_indices(labels, z.shape[-1]):
            return Classes.index_complaint("y_true", labels, z.shape[-1])
    elif not loss.truth.holds(truth := _mended(y_true, y, void, loss.truth)):
        return _wrong_axis(loss.truth, truth) or str(loss.truth.complaint("y_true", truth))

    prediction = _mended(y_pred, z, void, loss.prediction)
    message = str(loss.prediction.complaint("y_pred", prediction))
    if loss.with_logits is None or np.isnan(prediction).any():
        return message
    if axis := _wrong_axis(loss.prediction, prediction):
        return axis
    if isinstance(loss.truth, Distributions):
        return f"{message} If these are logits or log-probabilities, apply softmax first."
    return f"{message} If these are logits, use {loss.with_logits.name}."


def _mended(given: Array, paired: Array, void: Any, domain: Domain) -> Array:
    """An argument as floats, with something valid in place of each ignored sample."""
    if not (void.any() and given.ndim):
        return given.astype(float)
    x = paired.astype(float)
    if domain.per_class:
        x[void] = np.arange(x.shape[-1]) == 0
    else:
        x[void] = domain.sample(np.random.default_rng(0), (1,))
    return x.reshape(given.shape)


def _wrong_axis(domain: Domain, x: Array) -> str:
    if domain.per_class and x.ndim > 2 and domain.holds(np.moveaxis(x, 1, -1)):
        return (
            f"The probabilities of shape {x.shape} sum to 1 along axis 1, but the classes must "
            "lie on the last axis. Use np.moveaxis(y_pred, 1, -1), and the same for rows in y_true."
        )
    return ""
