"""Checking any function on examples whose results are known."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from contextvars import ContextVar
from copy import deepcopy
from typing import Any

import numpy as np

from ._diagnosis import UNEXPLAINED
from ._examples import Example, explain
from ._feedback import CheckError, Function, Outcome, parameter_names, report, run, show, subject

INTEGERS = (
    "It gives the expected result for these numbers as floats, but here they are integers. An "
    "array made like one of them, as by np.zeros_like or .copy(), drops the fraction of what is "
    "stored in it."
)
_held: ContextVar[list[Example] | None] = ContextVar("held", default=None)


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

    The message names a wrong sign, a factor, a sum for a mean or swapped results, where the
    numbers show one. Inside `attempt`, all the calls are judged together at the end of the block.
    """
    __tracebackhide__ = True
    _submit([_try(fn, args, expect, hint, rtol, atol)])


def check_examples(
    fn: Function,
    *examples: tuple[Any, ...],
    hint: str = "",
    mistakes: Mapping[str, Sequence[Any]] | None = None,
) -> None:
    """Check `fn` on several examples, each a tuple of its arguments and then the right result.

    It works as `check_call` does, to five digits, and an argument that is a list is passed as a
    NumPy array. `hint` says what is special about these examples. Inside `attempt` it is shown
    only if the function is right on all the examples that have no hint.

    `mistakes` maps a piece of advice to what that mistake returns on the first few examples, to
    four digits. The advice is shown only to a function that returns all of those.
    """
    __tracebackhide__ = True
    if not examples or not all(isinstance(example, tuple) and example for example in examples):
        raise ValueError("Give each example as a tuple: the arguments, and then the right result.")
    tried = []
    for *args, expect in examples:
        arrays = [np.array(arg) if isinstance(arg, list) else arg for arg in args]
        tried.append(_try(fn, arrays, expect, hint, rtol=1e-5, atol=None))
    for advice, results in (mistakes or {}).items():
        imitated = (e._replace(expect=r, rtol=1e-3) for e, r in zip(tried, results, strict=False))
        if all(example.settled().passed for example in imitated):
            tried = [example._replace(mistake=advice) for example in tried]
    _submit(tried)
    if not hint and all(example.passed for example in tried):
        note_pass(fn, [list(example.given.values()) for example in tried])


@contextlib.contextmanager
def together() -> Iterator[None]:
    """Hold back the verdict on the examples in this block, so that each is evidence on the rest."""
    __tracebackhide__ = True
    examples: list[Example] = []
    token = _held.set(examples)
    try:
        yield
    except Exception as error:
        # An earlier wrong result may be the cause of an error, or say more than a later verdict.
        if not isinstance(error, CheckError) or any(example.mistake for example in examples):
            _judge(examples)
        raise
    finally:
        _held.reset(token)
    _judge(examples)


def note_pass(fn: Function, inputs: Sequence[Sequence[Any]]) -> None:
    """Count another kind of check, passed on these inputs, as evidence in the present block."""
    if (held := _held.get()) is not None:
        held.append(Example(note_pass, {}, Outcome(None, None, ""), None, "", 0, None, passed=True))
        held += [failure for args in inputs for failure in _on_integers(fn, args)]


def _on_integers(fn: Function, args: Sequence[Any]) -> list[Example]:
    """A failure, if the function quietly gives another result when whole numbers are integers."""
    places = [
        place
        for place, arg in enumerate(args)
        if isinstance(arg, np.ndarray) and arg.dtype == float
        if (np.abs(arg) > 1).any() or (arg % 1 == 0).all()  # so, not probabilities
    ]
    floats, integers = (
        [arg.round().astype(kind) if place in places else arg for place, arg in enumerate(args)]
        for kind in (float, int)
    )
    if not places or (right := _try(fn, floats, None, "", 0, None).outcome).error:
        return []
    example = _try(fn, integers, right.result, INTEGERS, rtol=1e-5, atol=None)
    return [] if example.passed or example.outcome.error else [example]


def _try(
    fn: Function, args: Sequence[Any], expect: Any, hint: str, rtol: float, atol: float | None
) -> Example:
    given = dict(zip(parameter_names(fn, len(args)), args, strict=True))
    outcome = run(fn, [arg if callable(arg) else deepcopy(arg) for arg in args])
    return Example(fn, given, outcome, expect, hint, rtol, atol).settled()


def _submit(examples: list[Example]) -> None:
    __tracebackhide__ = True
    if (held := _held.get()) is None:
        _judge(examples, alone=True)
    else:
        held += examples


def _judge(examples: list[Example], alone: bool = False) -> None:
    """Report the plainest failure. A hint needs evidence, unless its examples are all there is."""
    __tracebackhide__ = True
    if not (failures := [example for example in examples if not example.passed]):
        return
    failed = next((example for example in failures if not example.hint), failures[0])
    mistake = explain(failed, [example for example in examples if example.fn is failed.fn])
    singled_out = len(failures) < len(examples) or all(e.hint == failed.hint for e in examples)
    hint = failed.hint if alone or (singled_out and not mistake) else ""
    if hint and not all(example.hint for example in examples):
        hint = f"It is right on ordinary input. {hint}"
    advice = "\n".join(filter(None, [mistake, hint])) or _without_a_clue(failed)
    inputs = {name: show(arg, 10) for name, arg in failed.given.items()}
    raise CheckError(
        report(subject(failed.fn), inputs, failed.outcome, failed.expect, advice)
    ) from None


def _without_a_clue(failed: Example) -> str:
    if isinstance(failed.outcome.error, ValueError | IndexError):  # how NumPy refuses a shape
        arrays = {name: arg for name, arg in failed.given.items() if isinstance(arg, np.ndarray)}
        shapes = ", ".join(f"{name} has shape {arg.shape}" for name, arg in arrays.items())
        return shapes and f"Here {shapes}."
    if failed.outcome.error or failed.outcome.result is None:
        return ""
    return UNEXPLAINED
