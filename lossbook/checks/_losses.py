"""Checking a learner's loss or gradient against a reference loss."""

from __future__ import annotations

import contextlib

import numpy as np

from .._engine.domains import Classes
from .._engine.inputs import Array
from ..losses.base import Loss
from ._cases import Case, cases
from ._diagnosis import Evidence, Trial, diagnose
from ._feedback import CheckError, Function, numbers, report, run, show, subject


def check_loss(fn: Function, reference: Loss) -> None:
    """Check that `fn(y_true, y_pred)` returns the mean of the loss `reference`.

    `fn` gets small NumPy arrays of one shape, (n,) or (n, K). For a loss on classes it may read
    `y_true` as one-hot rows or as n integer indices: both are tried, and either passes.

    Returns None, or raises an AssertionError with a failing input and the likely mistake. Any
    formula that is right on paper passes, unless it overflows or clips at extreme predictions.
    """
    __tracebackhide__ = True
    if message := _judge(fn, reference, gradient=False):
        raise CheckError(message)


def check_gradient(fn: Function, reference: Loss) -> None:
    """Check that `fn(y_true, y_pred)` returns the gradient of the mean loss, in y_pred's shape.

    It works as `check_loss` does. At a kink, any slope between those on either side passes.
    """
    __tracebackhide__ = True
    if message := _judge(fn, reference, gradient=True):
        raise CheckError(message)


@np.errstate(all="ignore")
def _judge(fn: Function, reference: Loss, gradient: bool) -> str:
    """What is wrong with `fn`, or nothing."""
    if not isinstance(reference, Loss):
        raise ValueError(
            f"reference is {show(reference)}, but it must be a loss that is ready to call, such "
            "as lb.mse or lb.Huber(1.0). Your own function comes first."
        )
    inputs = cases(reference, gradient)
    typical = np.mean([np.abs(c.expected).max() for c in inputs if c.kind == "ordinary"][:8])
    verdicts = []
    for indices in (False, True) if isinstance(reference.truth, Classes) else (False,):
        evidence = Evidence(reference, gradient, 1e-7 * float(typical), [])
        for case in inputs:
            if not (indices and case.kind == "soft"):
                evidence.trials.append(_try(fn, case, indices, evidence))
        failed = next((trial for trial in evidence.trials if not trial.passed), None)
        if failed is None:
            return ""
        certainty, advice = diagnose(evidence, failed)
        shown = {"y_true": show(failed.y, 10), "y_pred": show(failed.case.prediction, 10)}
        message = report(subject(fn), shown, failed.outcome, failed.case.expected, advice)
        verdicts.append(((_progress(evidence), certainty), message))
    # Report on the form of y_true that the function was most plausibly written for.
    return max(verdicts, key=lambda verdict: verdict[0])[1]


def _progress(evidence: Evidence) -> tuple[int, int]:
    """How many ordinary inputs the function ran through, then how far it got before an error."""
    errors = [t.outcome.error for t in evidence.trials if t.case.kind == "ordinary"]
    error = next(filter(None, errors), None)
    trace = error.__traceback__ if error else None
    while trace and trace.tb_frame.f_globals.get("__package__") == __package__:
        trace = trace.tb_next
    return errors.count(None), trace.tb_lasti if trace else 0


def _try(fn: Function, case: Case, indices: bool, evidence: Evidence) -> Trial:
    given = (case.y.argmax(axis=1) if indices else case.y, case.prediction)
    copies = [array.copy() for array in given]
    outcome = run(fn, copies)
    changed = [
        name
        for name, before, after in zip(("y_true", "y_pred"), given, copies, strict=True)
        if not np.array_equal(before, after)
    ]
    got = numbers(outcome.result)
    if got is not None and not evidence.gradient and got.size == 1:
        got = got.reshape(())
    if got is not None and got.shape != case.expected.shape:
        got = None
    right = got is not None and evidence.close(got, case.expected)
    kink = False
    if got is not None and evidence.gradient:
        low, high = _slopes_nearby(evidence.reference, case)
        kink = not evidence.close(low, high, 1e-2)
        right = right or (kink and evidence.close(got, got.clip(low, high)))
    return Trial(case, given[0], outcome, got, " and ".join(changed), kink, right and not changed)


def _slopes_nearby(reference: Loss, case: Case) -> tuple[Array, Array]:
    """The least and greatest gradient a hair away. They differ only at a kink."""
    z = case.prediction
    hair = 1e-12 * (z if reference.on_probabilities else np.maximum(1, np.abs(z)))
    slopes = [case.expected]
    for column in np.eye(z.shape[1]) if reference.per_class else [1]:
        for sign in (1, -1):
            with contextlib.suppress(ValueError):  # past the edge of what the loss takes
                slopes.append(reference.grad(case.y, z + sign * hair * column))
    return np.min(slopes, axis=0), np.max(slopes, axis=0)
