"""Trying a function on every case, and reporting on the first that it fails."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._engine.domains import Classes, Labels, Probabilities
from .._engine.inputs import Array
from ..losses.base import Loss
from ._cases import Case, cases
from ._diagnosis import Evidence, Formula, Trial, diagnose
from ._feedback import CheckError, Function, Outcome, numbers, report, run, show
from ._precision import Precision, precision_of

CLASS_FORMS = {"indices": "class indices", "one-hot": "one-hot rows"}


@dataclass
class Judge:
    """Holds a function of NumPy arrays to the mean of a loss, or to the gradient of that.

    Subclasses change how the function is called, or where the right answers come from.
    """

    reference: Loss
    gradient: bool
    labels: str = field(default="any", kw_only=True)
    extreme: bool = field(default=True, kw_only=True)

    finest = "float64"  # the type of the input

    def __post_init__(self) -> None:
        if not isinstance(self.reference, Loss):
            raise ValueError(
                f"reference is {show(self.reference)}, but it must be a loss that is ready to "
                "call, such as lb.mse or lb.Huber(1.0). Your own function comes first."
            )
        truth = self.reference.truth
        choices = ["any", *["hard"] * isinstance(truth, Classes | Labels | Probabilities)]
        choices += CLASS_FORMS if isinstance(truth, Classes) else []
        if self.labels not in choices:
            raise ValueError(
                f"labels is {self.labels!r}, but for {self.reference.name} it must be one of "
                f"{', '.join(map(repr, choices))}."
            )

    def cases(self) -> list[Case]:
        asked = {"ordinary": True, "soft": self.labels == "any", "extreme": self.extreme}
        return [case for case in cases(self.reference, self.gradient) if asked[case.kind]]

    def forms(self, cases: list[Case]) -> list[list[Case]]:
        """The cases in each form that the function may be written for. One has to pass."""
        indices = [c._replace(indices=True) for c in cases if c.kind != "soft"]
        if self.labels == "indices":
            return [indices]
        images = ((), (2, 3), (1, 2, 3)) if self.reference.sample_shape == (...,) else [()]
        forms = [
            [case._replace(image=image, whole=whole) for case in cases]
            for image in images
            for whole in ([False] if self.labels == "any" else [False, True])
        ]
        either = isinstance(self.reference.truth, Classes) and self.labels != "one-hot"
        return forms + [indices] * either

    def call(self, fn: Function, case: Case) -> tuple[Outcome, list[bool]]:
        """What came of the call, and whether it changed the truth and the prediction."""
        copies = [array.copy() for array in case.given]
        outcome = run(fn, copies)
        return outcome, [not np.array_equal(*pair) for pair in zip(case.given, copies, strict=True)]

    def formula(self, loss: Loss) -> Formula:
        """The right answer, with no check on the input: imitated mistakes break the rules."""
        if self.gradient:
            return lambda y, z: loss.slope(y, z) / len(z)
        return lambda y, z: np.mean(loss.value(y, z))

    def bounds(self, case: Case, precision: Precision) -> tuple[Any, Any]:
        """The least and greatest answer a rounding error away. They are far apart at a kink."""
        loss, z = self.reference, case.prediction
        each = loss.grad if self.gradient else loss
        hair = precision.hair * (z if loss.on_probabilities else np.maximum(1, np.abs(z)))
        low = high = here = each(case.y, z, reduction="none")
        for column in np.eye(z.shape[1]) if loss.sample_shape else [1]:
            nearby = [here]
            for sign in (1, -1):
                with contextlib.suppress(ValueError):  # past the edge of what the loss takes
                    nearby.append(each(case.y, z + sign * hair * column, reduction="none"))
            low, high = low + (np.min(nearby, 0) - here), high + (np.max(nearby, 0) - here)
        return (low / len(z), high / len(z)) if self.gradient else (low.mean(), high.mean())

    def advise(self, evidence: Evidence, failed: Trial) -> tuple[int, str]:
        """How sure the advice is, from 0 to 2, and the advice."""
        return diagnose(evidence, failed)

    def inputs(self, case: Case) -> dict[str, str]:
        return {"y_true": show(case.given[0], 10), "y_pred": show(case.given[1], 10)}

    @np.errstate(all="ignore")
    def check(self, fn: Function, name: str, arguments: Sequence[str] = ()) -> list[Case]:
        """Return the form that passes, or report on the one that the function was written for."""
        __tracebackhide__ = True
        verdicts = []
        for form in self.forms(self.cases()):
            evidence = self._gather(fn, form)
            failed = next((trial for trial in evidence.trials if not trial.passed), None)
            if failed is None:
                return form
            certainty, advice = self._misread(fn) or self.advise(evidence, failed)
            expected = failed.case.shaped(failed.case.expected)
            inputs = self.inputs(failed.case)
            if arguments:
                inputs = dict(zip(arguments, inputs.values(), strict=True))
                advice = re.sub("y_(true|pred)", lambda m: arguments[m[1] == "pred"], advice)
            message = report(name, inputs, failed.outcome, expected, advice)
            verdicts.append(((_progress(evidence), certainty), message))
            if failed.case.indices and all(trial.got is not None for trial in evidence.trials):
                break  # it takes indices, so being right on rows is no excuse
        raise CheckError(max(verdicts, key=lambda verdict: verdict[0])[1])

    def _misread(self, fn: Function) -> tuple[int, str] | None:
        """Advice for a function that would be right for the other form of labels."""
        if self.labels not in CLASS_FORMS:
            return None
        [form] = CLASS_FORMS.keys() - {self.labels}
        other = replace(self, labels=form, extreme=False)
        if not all(t.passed for t in other._gather(fn, other.forms(other.cases())[0]).trials):
            return None
        return 2, (
            f"It would be right for {CLASS_FORMS[form]}, but the labels are "
            f"{CLASS_FORMS[self.labels]}."
        )

    def _gather(self, fn: Function, form: list[Case]) -> Evidence:
        calls = [self.call(fn, case) for case in form]
        precision = precision_of([outcome for outcome, _ in calls], self.finest)
        typical = np.mean([np.abs(c.expected).max() for c in form if c.kind == "ordinary"][:8])
        negligible = precision.negligible * float(typical)
        evidence = Evidence(self.reference, self.gradient, self.formula, precision, negligible, [])
        for case, (outcome, changed) in zip(form, calls, strict=True):
            if precision.holds(case):
                evidence.trials.append(self._mark(evidence, case, outcome, changed))
        return evidence

    def _mark(self, evidence: Evidence, case: Case, outcome: Outcome, changed: list[bool]) -> Trial:
        spoilt = " and ".join(np.compress(changed, ["y_true", "y_pred"]))
        got: Array | None = numbers(outcome.result)
        shape = case.shaped(case.expected).shape
        if got is None or not (got.shape == shape if self.gradient else got.size == 1):
            return Trial(case, outcome, None, spoilt, kink=False, passed=False)
        got = got.reshape(case.expected.shape)
        low, high = self.bounds(case, evidence.precision)
        sharp = evidence.close(low, high, 1e-2) or np.all(high - low < 1e-4 * np.abs(got).max())
        kink = self.gradient and not sharp
        right = evidence.close(got, got.clip(low, high))
        return Trial(case, outcome, got, spoilt, kink, right and not spoilt)


def _progress(evidence: Evidence) -> tuple[int, int]:
    """How many ordinary inputs the function ran through, then how far it got before an error."""
    errors = [t.outcome.error for t in evidence.trials if t.case.kind == "ordinary"]
    error = next(filter(None, errors), None)
    trace = error.__traceback__ if error else None
    while trace and trace.tb_frame.f_globals.get("__package__") == __package__:
        trace = trace.tb_next
    return errors.count(None), trace.tb_lasti if trace else 0
