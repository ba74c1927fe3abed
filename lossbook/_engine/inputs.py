"""Anything array-like in, arrays of real numbers with matching shapes out.

Arrays keep their own type and memory here: they become float64 later, a block at a time.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Numbers: TypeAlias = Any  # a number, a list, an array, a pandas object, a CPU tensor...


def place(name: str, index: Any) -> str:
    """Spell a position as the caller would write it: y_pred[2, 0]."""
    return f"{name}[{', '.join(str(i) for i in index)}]" if len(index) else name


def first(flags: Any) -> tuple[Any, ...]:
    """The position of the first true entry."""
    return np.unravel_index(np.argmax(flags), np.shape(flags))


def as_numbers(data: Numbers, name: str) -> Array:
    """Return `data` as a non-empty array of booleans, integers or floats."""
    array = data if type(data) is np.ndarray else _as_array(data, name)
    if not array.size:
        raise ValueError(f"{name} is empty. Pass at least one sample.")
    return array if array.dtype.kind in "fiub" else _from_objects(array, name)


def _as_array(data: Numbers, name: str) -> Array:
    if hasattr(type(data), "detach"):  # a tensor, which may record gradients
        data = data.detach()
        data = data.float() if str(data.dtype) == "torch.bfloat16" else data
    elif hasattr(type(data), "recordmask"):  # NumPy would drop the mask and use what it hides
        if np.ma.is_masked(data):
            raise ValueError(f"{place(name, first(data.mask))} is masked. Drop or fill it.")
    elif isinstance(data, list | tuple) and any(
        hasattr(kind, "detach") or hasattr(kind, "recordmask") for kind in set(map(type, data))
    ):
        data = [_as_array(item, place(name, [i])) for i, item in enumerate(data)]
    try:
        array = np.asarray(data)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(
            f"{name} is not an array of numbers. Give every row the same length, and keep "
            f"tensors on the CPU. ({error})"
        ) from None
    # One string in a list turns its neighbours into text too, and the blame would fall on them.
    return np.asarray(data, dtype=object) if array.dtype.kind in "USc" else array


def _from_objects(array: Array, name: str) -> Array:
    """Convert entry by entry, so that the first one that is no real number can be named."""
    if set(map(type, array.flat)) <= {float, int, bool}:  # as in a table of mixed columns
        with contextlib.suppress(OverflowError):
            return array.astype(float)
    result = np.empty(array.shape)
    for index, item in np.ndenumerate(array):
        if isinstance(item, str | bytes):
            fault = f"the text {str(item)!r}. Convert text to numbers first"
        elif isinstance(item, complex | np.complexfloating):
            fault = f"the complex number {item}. Take its real part or its modulus first"
        elif isinstance(item, np.datetime64 | np.timedelta64):
            fault = "a date or a duration. Convert it to a number in a unit of your choice"
        elif isinstance(item, list | tuple | np.ndarray):
            fault = "a row of its own. Join the rows into one array with np.stack"
        elif item is None or type(item).__name__ in ("NAType", "NaTType", "MaskedConstant"):
            fault = "missing. Drop or fill it"
        else:
            try:
                result[index] = float(item)
                continue
            except OverflowError:
                fault = "too large for float64. Rescale it"
            except (TypeError, ValueError):
                fault = f"of type {type(item).__name__}. Pass a list or an array of numbers"
        raise ValueError(f"{place(name, index)} is {fault}.")
    return result


def pair_entries(y: Array, prediction: Array) -> tuple[Array, Array]:
    """Give both arguments of an entry-wise loss one shape, without copying either."""
    if y.shape == prediction.shape and y.ndim:
        return y, prediction
    if y.ndim == 0 or prediction.ndim == 0:
        shape = y.shape or prediction.shape or (1,)
        return np.broadcast_to(y, shape), np.broadcast_to(prediction, shape)
    if {y.shape, prediction.shape} == {(y.size,), (y.size, 1)}:
        return y.reshape(-1), prediction.reshape(-1)
    raise ValueError(
        f"y_true has shape {y.shape} and y_pred has shape {prediction.shape}. "
        "Give them the same shape, or make one of them a single number."
    )


def pair_rows(y: Array, prediction: Array, indices: bool) -> tuple[Array, Array]:
    """Shape a class loss's prediction as (n, K), and its truth likewise or as n `indices`."""
    if prediction.ndim not in (1, 2) or (indices and prediction.shape[-1] == 1):
        raise ValueError(
            f"y_pred has shape {prediction.shape}, but this loss takes a column for each of two "
            "or more classes: (n, K), or (K,) for one sample. Reshape it, or use a binary loss "
            "if there is one number a sample."
        )
    rows = prediction if prediction.ndim == 2 else prediction[None]
    n, classes = rows.shape
    if indices and y.shape == (n,):
        return y, rows
    if y.shape == rows.shape or (n == 1 and y.shape == (classes,)):
        return y.reshape(n, classes), rows
    if indices and y.shape in ((n, 1), ()):
        return (y.reshape(n) if y.ndim else np.broadcast_to(y, n)), rows
    raise ValueError(
        f"y_true has shape {y.shape} and y_pred has shape {prediction.shape}. Give y_true the "
        f"shape of y_pred{f', or one class index a row: ({n},)' if indices else ''}."
    )


def as_weights(weights: Numbers, n: int) -> Array:
    """Return one checked weight for each of n rows."""
    array = as_numbers(weights, "weights")
    if array.size != n or array.shape not in ((n,), (n, 1), ()):
        raise ValueError(f"weights has shape {array.shape}. Give one weight a row: ({n},).")
    largest = float(array.max())
    if not (array.min() >= 0 and largest < math.inf):
        index = first(~((array >= 0) & (array.astype(float) < math.inf)))
        shown = "NaN" if np.isnan(array[index]) else array[index]
        raise ValueError(
            f"{place('weights', index)} is {shown}, but weights are finite and never negative. "
            "To leave a row out, give it weight 0."
        )
    if largest == 0:
        raise ValueError("weights are all zero. Give at least one row a positive weight.")
    return array.reshape(n)


def as_parameter(value: Numbers, name: str, rule: str, holds: Callable[[float], bool]) -> float:
    """Return a loss's parameter as a float, if it is one finite number for which `holds`."""
    array = as_numbers(value, name)
    if array.ndim or not (math.isfinite(array) and holds(float(array))):
        raise ValueError(f"{name} is {value}, but it must be one finite number, {rule}.")
    return float(array)
