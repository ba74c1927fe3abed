"""Finding the samples in the arguments, from the shape that a loss declares for one of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from .inputs import Array

Shape = tuple[Any, ...]
Paired = tuple[Array, Array, Shape]


def pair(y: Array, z: Array, sample: Shape, indices: bool) -> Paired:
    """Views of the truth and the prediction, and the leading axes that count samples in both.

    There is always at least one such axis. With `indices`, the truth may name a row's class.
    """
    if not sample:
        return _entries(y, z)
    if sample == (...,):
        return _masks(y, z)
    if sample == ("K",):
        if z.ndim == 0 or (indices and z.shape[-1] == 1 and not _classes_first(y, z)):
            raise ValueError(
                f"y_pred has shape {z.shape}, but this loss takes two or more classes along the "
                "last axis: (..., K). If there is one number a sample, use a binary loss."
            )
        return _rows(y, z, numbers=indices, rows=True)
    if z.shape[-1:] != sample:
        raise ValueError(
            f"y_pred has shape {z.shape}, but this loss takes {sample[0]} numbers a sample, along "
            "the last axis. Join them with np.stack([...], axis=-1)."
        )
    return _rows(y, z, numbers=True, rows=False)


def _entries(y: Array, z: Array) -> Paired:
    if y.shape == z.shape and y.ndim:
        return y, z, z.shape
    if y.ndim == 0 or z.ndim == 0:
        shape = y.shape or z.shape or (1,)
        return np.broadcast_to(y, shape), np.broadcast_to(z, shape), shape
    if {y.shape, z.shape} == {(y.size,), (y.size, 1)}:
        return y.reshape(-1), z.reshape(-1), (y.size,)
    raise _mismatch(y, z, "Give them the same shape, or make one of them a single number.")


def _rows(y: Array, z: Array, numbers: bool, rows: bool) -> Paired:
    """The prediction is a row for each sample. The truth may be `numbers`, or `rows` too."""
    table = z if z.ndim > 1 else z[None]
    samples = table.shape[:-1]
    if numbers and y.shape == samples:
        return y, table, samples
    if rows and (y.shape == table.shape or (y.ndim == 1 and y.size == z.size == z.shape[-1])):
        return y.reshape(table.shape), table, samples
    if numbers and y.shape in ((*samples, 1), ()):
        return np.broadcast_to(y[..., 0] if y.ndim else y, samples), table, samples
    if rows and _classes_first(y, z):
        raise _mismatch(y, z, "The classes must lie on the last axis: np.moveaxis(y_pred, 1, -1).")
    forms = ["the shape of y_pred"] * rows + [f"one number a sample: {samples}"] * numbers
    raise _mismatch(y, z, f"Give y_true {', or '.join(forms)}.")


def _classes_first(y: Array, z: Array) -> bool:
    """Whether the shapes would fit, were the classes on axis 1 as they are in PyTorch."""
    if z.ndim < 3 or z.shape[1] == 1:
        return False
    n, classes, *rest = z.shape
    return y.shape in ((n, *rest), (n, *rest, classes), (n, 1, *rest))


def _masks(y: Array, z: Array) -> Paired:
    """Each row is a sample, of any shape. A flat array is one sample."""
    if z.ndim == 0 or (1 < z.size == len(z) and z.ndim > 1):
        raise ValueError(
            f"y_pred has shape {z.shape}, but this loss takes a whole mask in each row: (n, ...). "
            "Give a single mask as a flat array, or as mask[None]."
        )
    if y.ndim and y.shape != z.shape:
        raise _mismatch(y, z, "Give them the same shape.")
    masks = z if z.ndim > 1 else z[None]
    return np.broadcast_to(y, masks.shape), masks, masks.shape[:1]


def _mismatch(y: Array, z: Array, fix: str) -> ValueError:
    return ValueError(f"y_true has shape {y.shape} and y_pred has shape {z.shape}. {fix}")
