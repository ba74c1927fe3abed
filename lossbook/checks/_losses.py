"""Checking a learner's loss or gradient against a reference loss."""

from __future__ import annotations

import sys
from typing import Literal

from ..losses.base import Loss
from ._calls import note_pass
from ._feedback import CheckError, Function, exercise, parameter_names, subject
from ._judge import Judge
from ._torch import takes_tensors

LabelForm = Literal["any", "hard", "indices", "one-hot"]


def check_loss(
    fn: Function, reference: Loss, *, labels: LabelForm = "any", extreme: bool = True
) -> None:
    """Check that `fn(y_true, y_pred)` returns the mean of the loss `reference`.

    `fn` gets small NumPy arrays, with a row for each sample. For a loss on classes it may read
    `y_true` as one-hot rows or as n integer indices: both are tried, and either passes. A
    function that computes in float32 is held to float32's precision and range.

    To ask for less, `labels="hard"` leaves out labels between 0 and 1, and `"indices"` or
    `"one-hot"` also fixes their form. `extreme=False` leaves out huge scores and tiny
    probabilities.

    Returns None, or raises an AssertionError with a failing input and the likely mistake. Any
    formula that is right on paper passes, unless it overflows or clips at extreme predictions.
    """
    __tracebackhide__ = True
    _check(fn, Judge(reference, gradient=False, labels=labels, extreme=extreme))


def check_gradient(
    fn: Function, reference: Loss, *, labels: LabelForm = "any", extreme: bool = True
) -> None:
    """Check that `fn(y_true, y_pred)` returns the gradient of the mean loss, in y_pred's shape.

    It works as `check_loss` does. At a kink, any slope between those on either side passes.
    """
    __tracebackhide__ = True
    _check(fn, Judge(reference, gradient=True, labels=labels, extreme=extreme))


def _check(fn: Function, judge: Judge) -> None:
    __tracebackhide__ = True
    # An exercise asks for NumPy, so there the error itself is the better help.
    if sys.modules.get("torch") and not exercise.get() and takes_tensors(fn, judge.reference):
        raise CheckError(
            f"{subject(fn)} takes PyTorch tensors, and this check passes NumPy arrays. Use "
            "check_torch(fn, reference), which calls fn(input, target) with the prediction first."
        )
    # In an exercise, the message speaks of the arguments as the task does.
    passed = judge.check(fn, subject(fn), parameter_names(fn, 2) if exercise.get() else ())
    note_pass(fn, [case.given for case in passed if case.kind == "ordinary"][-6:])
