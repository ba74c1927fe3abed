"""Anything array-like in, arrays of real numbers out.

Arrays keep their own type and memory here: they become float64 later, a block at a time.
"""

from __future__ import annotations

import contextlib
import datetime
import math
import numbers
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Numbers: TypeAlias = Any  # a number, a list, an array, a pandas object, a CPU tensor...


def place(name: str, index: Any) -> str:
    """Spell a position as the caller would write it: y_pred[2, 0]. `name` may be a row's place."""
    if not len(index):
        return name
    return f"{name}[{', '.join(str(i) for i in index)}]".replace("][", ", ")


def first(flags: Any) -> tuple[Any, ...]:
    """The position of the first true entry."""
    return np.unravel_index(np.argmax(flags), np.shape(flags))


def as_numbers(data: Numbers, name: str) -> Array:
    """Return `data` as a non-empty array of booleans, integers or floats."""
    array = data if type(data) is np.ndarray else _as_array(data, name)
    if not array.size:
        raise ValueError(f"{name} is empty. Pass at least one sample.")
    return array if array.dtype.kind in "fiub" else _from_objects(array, name)


def column_names(table: Numbers) -> tuple[Any, ...]:
    """The headings of a pandas, polars or Arrow table. Other things have none."""
    return tuple(getattr(table, "column_names", getattr(table, "columns", ())))


def _as_array(data: Numbers, name: str, column: tuple[int, ...] = ()) -> Array:
    """Convert with NumPy, once anything that it would drop in silence has been seen to."""
    kind = type(data)
    if hasattr(kind, "detach"):  # a tensor, which may record gradients
        data = data.detach()
        data = data.float() if str(data.dtype) == "torch.bfloat16" else data
    elif hasattr(kind, "as_py"):  # one Arrow value. NumPy would read the bytes of its text
        data = data.as_py()
    elif hasattr(kind, "to_pylist") and hasattr(kind, "null_count") and data.null_count:  # Arrow
        where = place(name, first(data.is_null()) + column)
        raise ValueError(f"{where} is missing. Drop or fill it.")
    elif hasattr(kind, "columns") and hasattr(kind, "shape") and all(data.shape):
        return _from_table(data, name)
    elif hasattr(kind, "struct") and type(getattr(data, "dtype", None)).__name__ == "Struct":
        return _as_array(data.struct.unnest(), name)  # a polars table, packed into one column
    elif isinstance(data, list | tuple) and not _is_plain(data):
        return _from_rows(data, name)
    try:
        array = np.asanyarray(data)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(
            f"{name} is not an array of numbers. Give every row the same length, and keep "
            f"tensors on the CPU. ({error})"
        ) from None
    if type(array) is not np.ndarray and not array.dtype.names and np.ma.is_masked(array):
        raise ValueError(f"{place(name, first(np.ma.getmask(array)))} is masked. Drop or fill it.")
    if array.dtype.kind not in "fiub" and isinstance(data, list | tuple):
        return _from_rows(data, name)
    return np.asarray(array)


def _is_plain(items: Any) -> bool:
    """Whether a list, and the first list in it, hold nothing that needs the care given above."""
    kinds = set(map(type, items)) - {float, int, list, tuple, np.ndarray}
    if not all(issubclass(kind, numbers.Number | np.generic) for kind in kinds):
        return False
    return not (items and isinstance(items[0], list | tuple)) or _is_plain(items[0])


def _from_rows(rows: Any, name: str) -> Array:
    """Read each item alone. Together, one text makes all text, and a date may become a number."""
    return _as_array([as_numbers(row, place(name, [i])) for i, row in enumerate(rows)], name)


def _from_table(table: Any, name: str) -> Array:
    """Read each column alone. Forced into one type, a date or a gap would become a number."""
    if hasattr(type(table), "items"):  # pandas
        if all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in set(table.dtypes)):
            return np.asarray(table)
        columns = [series for _, series in table.items()]
    else:
        columns = table.columns if hasattr(table, "column_names") else list(table)
    arrays = [_as_array(column, name, (k,)) for k, column in enumerate(columns)]
    for k, array in enumerate(arrays):
        if array.ndim > 1:
            raise ValueError(f"{place(name, (0, k))} is a row of its own. Pass that column alone.")
        arrays[k] = array if array.dtype.kind in "fiub" else _from_objects(array, name, (k,))
    return np.stack(arrays).T


def _from_objects(array: Array, name: str, column: tuple[int, ...] = ()) -> Array:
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
        elif isinstance(item, np.datetime64 | np.timedelta64 | datetime.date | datetime.timedelta):
            fault = "a date or a duration. Convert it to a number in a unit of your choice"
        elif isinstance(item, list | tuple | np.ndarray):
            fault = "a row of its own. Join the rows into one array with np.stack"
        elif isinstance(item, np.void):
            fault = "a record. Pass one field, or join the fields with np.column_stack"
        elif hasattr(item, "toarray"):
            fault = "sparse. Make it dense with .toarray()"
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
        raise ValueError(f"{place(name, index + column)} is {fault}.")
    return result


def as_weights(weights: Numbers, samples: tuple[int, ...]) -> Array:
    """Return one checked weight for each sample, from one a sample or one a row."""
    array, n = as_numbers(weights, "weights"), samples[0]
    if array.shape != samples and (array.size != n or array.shape not in ((n,), (n, 1), ())):
        each = f", or one a sample: {samples}" if len(samples) > 1 else ""
        raise ValueError(f"weights has shape {array.shape}. Give one weight a row: ({n},){each}.")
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
    if array.shape == samples:
        return array
    return np.broadcast_to(array.reshape(n, *[1] * (len(samples) - 1)), samples)


def as_label(ignore: Numbers, classes: int) -> float:
    """Return the label to ignore. If the truth is a row for each sample, it has `classes`."""
    array = as_numbers(ignore, "ignore")
    if array.ndim or array.dtype == bool:
        raise ValueError(
            f"ignore is {ignore}, but it must be one label, such as -100. "
            "To leave samples out with a mask, pass the mask of those that count as weights."
        )
    if 0 <= float(array) < classes and float(array).is_integer():
        raise ValueError(
            f"ignore is {ignore}, which is a class, but y_true holds rows. Pass class indices, "
            "or fill the rows to be left out with a label such as -100."
        )
    return float(array)


@np.errstate(all="ignore")
def counted(y: Array, ignore: float, axes: int) -> Any:
    """Whether each sample, which takes up the last `axes` axes, holds any label but `ignore`."""
    kept = y == y if math.isnan(ignore) else y != ignore
    return kept.any(axis=tuple(range(-axes, 0))) if axes else kept


def as_parameter(value: Numbers, name: str, rule: str, holds: Callable[[float], bool]) -> float:
    """Return a loss's parameter as a float, if it is one finite number for which `holds`."""
    array = as_numbers(value, name)
    if array.ndim or not (math.isfinite(array) and holds(float(array))):
        raise ValueError(f"{name} is {value}, but it must be one finite number, {rule}.")
    return float(array)
