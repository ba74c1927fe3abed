"""Running a learner's function, and saying plainly what it did."""

from __future__ import annotations

import contextlib
import io
import linecache
import textwrap
import traceback
import warnings
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from .._engine.inputs import Array, as_numbers
from ..losses.base import Loss

Function = Callable[..., Any]

exercise: ContextVar[str] = ContextVar("exercise", default="")
"""The name of the function under `attempt`, which a check may only see through a lambda."""


class CheckError(AssertionError):
    """A check failed. Jupyter shows the message alone, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


class NotAttemptedError(CheckError):
    """The function still raises NotImplementedError."""

    def __str__(self) -> str:
        return f"{self.args[0]}: not attempted"


class Outcome(NamedTuple):
    result: Any
    error: BaseException | None
    printed: str


def name_of(fn: Any) -> str:
    name = fn.name if isinstance(fn, Loss) else getattr(fn, "__name__", "")
    return name if name and name != "<lambda>" else "your function"


def subject(fn: Any) -> str:
    return exercise.get() or name_of(fn)


def run(fn: Function, args: Sequence[Any]) -> Outcome:
    """Call `fn` quietly. It is judged on its result, so a harmless overflow is no fault."""
    if not callable(fn):
        raise CheckError(f"Pass the function itself, without calling it: this is {show(fn)}.")
    with (
        contextlib.redirect_stdout(io.StringIO()) as printed,
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
    ):
        try:
            return Outcome(fn(*args), None, printed.getvalue())
        except CheckError:
            raise
        except NotImplementedError:
            raise NotAttemptedError(subject(fn)) from None
        except (Exception, SystemExit) as error:
            return Outcome(None, error, printed.getvalue())


def numbers(result: Any) -> Array | None:
    """The result as an array of floats, if it is one."""
    try:
        return as_numbers(result, "result").astype(float)
    except ValueError:
        return None


def show(value: Any, digits: int = 4) -> str:
    """Write a value on one line, rounded so that it reads the same on every machine."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k!r}: {show(v, digits)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = [show(item, digits) for item in value[:10]]
        items += [f"… {len(value)} in all"] * (len(value) > 10)
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(items))
    if callable(value):
        return value.name if isinstance(value, Loss) else getattr(value, "__name__", "a function")
    if hasattr(value, "__array__") and (array := numbers(value)) is not None:
        return show(array, digits)
    text = repr(value)
    return f"a {type(value).__name__}" if " at 0x" in text or "\n" in text else text


def describe_error(error: BaseException) -> str:
    """The error, and the last line of the learner's own code that it passed through."""
    text = traceback.format_exception_only(error)[0].strip()
    lines = [
        linecache.getline(frame.f_code.co_filename, number).strip()
        for frame, number in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] != "lossbook"
        and "site-packages" not in frame.f_code.co_filename
    ]
    return f"{text}\n            in the line: {lines[-1]}" if lines and lines[-1] else text


def report(name: str, inputs: dict[str, str], outcome: Outcome, expected: Any, advice: str) -> str:
    """The message of a failed check: the input, what came of it, and what to look at."""
    digits = next((d for d in range(4, 17) if show(outcome.result, d) != show(expected, d)), 4)
    rows = dict(inputs)
    if outcome.error:
        rows["raised"] = describe_error(outcome.error)
    else:
        rows["returned"] = show(outcome.result, digits)
    rows["expected"] = show(expected, digits)
    if outcome.printed.strip():
        rows["printed"] = textwrap.shorten(outcome.printed, 200)
    if outcome.result is None and not outcome.error and expected is not None:
        advice = f"It returns None. Is a `return` missing? {advice}".strip()
    table = (f"  {label:9} {text}" for label, text in rows.items())
    return "\n".join([f"{name} is not right yet.", *table, *advice.splitlines()])
