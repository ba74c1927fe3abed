"""Checking any function on one input."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import numpy as np

from ..losses.base import Loss
from ._feedback import CheckError, Function, numbers, report, run, show, subject


def check_call(
    fn: Function,
    *args: Any,
    expect: Any,
    hint: str = "",
    rtol: float = 1e-6,
    atol: float | None = None,
) -> None:
    """Check that `fn(*args)` returns `expect`, or raise an AssertionError that ends with `hint`.

    `expect` may be a number, an array, text, or a tuple or dict of those. Shapes must match, and
    numbers must agree to within `atol` + `rtol` · |expected|. By default `atol` is 1e-12 of the
    array's largest entry, or 1e-12 if all are 0, so that 0 does not pass for a tiny answer.
    `fn` is given copies of the arguments.
    """
    __tracebackhide__ = True
    outcome = run(fn, [arg if callable(arg) else deepcopy(arg) for arg in args])
    if not outcome.error and _same(outcome.result, expect, rtol, atol):
        return
    got, wanted = numbers(outcome.result), numbers(expect)
    if got is not None and wanted is not None and got.shape != wanted.shape:
        hint = f"The result has shape {got.shape}, and should have shape {wanted.shape}.\n{hint}"
    inputs = {"given": ", ".join(show(arg, 10) for arg in args)} if args else {}
    raise CheckError(report(subject(fn), inputs, outcome, expect, hint))


def _same(got: Any, expect: Any, rtol: float, atol: float | None) -> bool:
    if isinstance(expect, Loss):
        return isinstance(got, Loss) and got.name == expect.name
    if isinstance(expect, dict):
        return (
            isinstance(got, dict)
            and got.keys() == expect.keys()
            and all(_same(got[key], expect[key], rtol, atol) for key in expect)
        )
    wanted = None if isinstance(expect, tuple) else numbers(expect)
    if wanted is not None:
        array = numbers(got)
        if atol is None:
            atol = 1e-12 * (np.abs(wanted[np.isfinite(wanted)]).max(initial=0) or 1)
        return (
            array is not None
            and array.shape == wanted.shape
            and np.allclose(array, wanted, rtol, atol, equal_nan=True)
        )
    got, expect = (x.tolist() if hasattr(x, "tolist") else x for x in (got, expect))
    if isinstance(expect, list | tuple):
        return (
            isinstance(got, list | tuple)
            and len(got) == len(expect)
            and all(_same(a, b, rtol, atol) for a, b in zip(got, expect, strict=True))
        )
    return bool(got == expect)
