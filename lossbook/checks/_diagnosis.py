"""Naming the likely mistake, by making each one in the reference and comparing the results."""

from __future__ import annotations

import contextlib
import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._engine import numerics
from .._engine.domains import Labels, Probabilities
from .._engine.inputs import Array
from ..losses.base import Loss
from ..losses.focal import Focal
from ._cases import Case, parameters
from ._feedback import Outcome, numbers, show
from ._precision import Precision

Formula = Callable[[Array, Array], Any]

UNEXPLAINED = "No common mistake explains it. Work this input by hand, and compare each step."
BROADCASTING = (
    "broadcasting. Every prediction is being paired with every truth, as when a column (n, 1) "
    "meets a flat array (n,)."
)
# What the size of the input may contribute to a factor: the powers of N and of K.
REDUCTIONS = {
    (0, 0): "",
    (1, 0): "a sum in place of the mean. Divide by the number of samples.",
    (-1, 0): "dividing by the number of samples twice.",
    (0, -1): "a mean over the classes. Sum over the classes, and average over the samples only.",
    (1, -1): "the axes mixed up. Sum over the classes, and take the mean over the samples.",
}


class Trial(NamedTuple):
    case: Case
    outcome: Outcome
    got: Array | None  # the result, if it is numbers of the right shape
    changed: str
    kink: bool
    passed: bool


class Evidence(NamedTuple):
    reference: Loss
    gradient: bool
    formula: Callable[[Loss], Formula]  # the right answer, had the reference been this loss
    precision: Precision
    negligible: float
    trials: list[Trial]

    def close(self, a: Any, b: Any, rtol: float = 0.0) -> bool:
        allowance = self.negligible + max(rtol, self.precision.rtol) * np.abs(b)
        return bool(np.all((a == b) | (np.isfinite(b) & (np.abs(a - b) <= allowance))))


def diagnose(evidence: Evidence, failed: Trial) -> tuple[int, str]:
    """How sure the advice is, from 0 to 2, and the advice."""
    if failed.changed:
        return 1, (
            f"It changes its input {failed.changed}, which the caller still needs. "
            "Make a new array: write a = a - b, not a -= b or a[i] = b."
        )
    if failed.case.kind == "extreme":
        mistake = _at_the_extremes(evidence, failed)
        return 2, f"It is right on ordinary input. Likely mistake: {mistake}"
    if failed.got is None:
        return _unusable(evidence, failed)
    if failed.case.kind == "soft":
        return 2, (
            "It is right for labels of 0 and 1, but this loss also takes labels in between. "
            "Multiply each term by its label, and do not select one."
        )
    if failed.kink and all(
        t.passed or t.kink or t.case.kind != "ordinary" for t in evidence.trials
    ):
        return 2, "It is right except at a kink. There, return the slope that is expected above."
    usable = [t for t in evidence.trials if t.case.kind != "extreme" and not t.kink]
    hard = [t for t in usable if t.case.kind == "ordinary"]
    if _ignores_the_prediction(hard):
        return 1, "The result does not depend on y_pred. Is a term, or a case, missing?"
    mistake = _imitated(evidence, hard) or _imitated(evidence, usable)
    if mistake := mistake or _pattern(evidence, hard):
        return 2, f"Likely mistake: {mistake}"
    if not np.isfinite(failed.got).all():
        return 0, (
            "The result is not finite. Look for a division by 0, a mean of no entries, or a log of "
            "0 or of a negative number."
        )
    if len(failed.case.y) > 1:
        return 1, (
            "It is right for one sample, but not for several. Look at how the samples are "
            "combined: each sum, mean or maximum, its axis, and any broadcasting."
        )
    return 0, UNEXPLAINED


def _at_the_extremes(evidence: Evidence, failed: Trial) -> str:
    if failed.got is not None and np.isfinite(failed.got).all():
        return (
            "clipping, or an added epsilon, which changes the answer for an extreme prediction. "
            "Leave it out, and rearrange the formula if it then overflows."
        )
    if evidence.reference.on_probabilities:
        return (
            "underflow, or rounding. A tiny probability is lost when it is added to 1 or taken "
            "from 1, or multiplied by others, and 0 has no finite log."
        )
    return (
        "overflow or underflow. An exponential overflows beyond about "
        f"{int(math.log(evidence.precision.largest))}, and a probability that rounds to 0 has no "
        "finite log. Rearrange the formula so that neither is computed."
    )


def _unusable(evidence: Evidence, failed: Trial) -> tuple[int, str]:
    """Advice for a function that raised, or returned the wrong kind of thing."""
    if failed.outcome.error:
        if "broadcast" in str(failed.outcome.error):
            return 0, "Likely mistake: broadcasting. Check each shape, and any axis and keepdims."
        return 0, "It is given NumPy arrays, and should return a result for any valid input."
    wanted = "the gradient, in y_pred's shape" if evidence.gradient else "the mean loss, one number"
    got, z = numbers(failed.outcome.result), failed.case.prediction
    if got is None:
        return 0, f"It should return {wanted}."
    advice = f"The result has shape {got.shape}. It should be {wanted}."
    if got.shape == (len(z), len(z)) != z.shape and len(z) > 1:
        return 0, f"{advice} Likely mistake: {BROADCASTING}"
    if evidence.gradient:
        return 0, f"{advice} Each prediction has a slope of its own."
    each = evidence.reference(failed.case.y, z, reduction="none")
    return int(got.shape == each.shape and evidence.close(got, each)), f"{advice} Take the mean."


def _ignores_the_prediction(trials: list[Trial]) -> bool:
    """Whether each truth, for one sample and for several, gets one result for all predictions."""
    truths = {(show(t.case.y), t.case.prediction.shape) for t in trials}
    results = {(show(t.case.y), t.case.prediction.shape, show(t.got)) for t in trials}
    answers = {(show(t.case.y), t.case.prediction.shape, show(t.case.expected)) for t in trials}
    usable = all(t.got is not None and np.isfinite(t.got).all() for t in trials)
    return usable and len(results) == len(truths) < len(answers)


def _imitated(evidence: Evidence, trials: list[Trial]) -> str:
    """The simplest combination of a changed formula and a factor that gives the same results."""
    explanations = []
    for fault, formula in _variants(evidence):
        with contextlib.suppress(ValueError, TypeError, IndexError):  # a senseless variant
            if (scaling := _scaling(evidence, trials, formula)) is not None:
                explanations.append([fault] * bool(fault) + scaling)
    explanations.sort(key=len)
    return "\nAnd also: ".join(explanations[0]) if explanations else ""


def _variants(evidence: Evidence) -> Iterator[tuple[str, Formula]]:
    """The reference, then the reference with one mistake made in it."""
    loss = evidence.reference
    right = evidence.formula(loss)
    yield "", right
    yield (
        "swapped arguments. The truth y_true comes first and the prediction y_pred second: "
        "check which one each log, ratio or subtraction is applied to.",
        lambda y, z: right(z, y),
    )
    if not evidence.gradient:
        yield BROADCASTING, lambda y, z: right(y.repeat(len(y), 0), np.concatenate([z] * len(z)))
        yield "a square root, which this loss does not take.", lambda y, z: np.sqrt(right(y, z))
    if isinstance(loss.truth, Labels | Probabilities):
        ends = sum(vars(loss.truth).values())
        yield "the two classes swapped.", lambda y, z: right(ends - y, z)
        recoded = "the coding of the labels. Use them as they are given."
        yield recoded, lambda y, z: right(2 * y - 1, z)
        yield recoded, lambda y, z: right((y + 1) / 2, z)
    if not loss.on_probabilities:
        yield "the sign of the prediction, inside the formula.", lambda y, z: right(y, -z)
    name = "softmax" if loss.per_class else "sigmoid"
    squash = numerics.softmax if loss.per_class else numerics.sigmoid
    yield f"one {name} too many, applied to y_pred.", lambda y, z: right(y, squash(z))
    if loss.per_class and not loss.on_probabilities and not evidence.gradient:
        yield (
            "the wrong axis. It compares each class across the samples, where it should compare "
            "the classes within each row.",
            lambda y, z: right(y.T, z.T) * z.shape[1] / len(z),
        )
    if loss.on_probabilities and loss.per_class:
        yield (
            "a missing log. Here y_pred is the probability itself.",
            lambda y, p: right(y, np.exp(p)),
        )
    if evidence.gradient and loss.with_logits:
        twin = evidence.formula(loss.with_logits)
        yield (
            "the gradient with respect to the logit. Here y_pred is the probability itself.",
            lambda y, p: twin(y, np.log(p if loss.per_class else p / (1 - p))),
        )
    if isinstance(loss, Focal) and loss.alpha is not None:
        yield (
            "dividing by the sum of the class weights, as PyTorch's cross_entropy does. "
            "The reference divides by the number of samples.",
            lambda y, z: right(y, z) / np.mean(loss.alpha_t(y, z)),
        )
    if isinstance(loss, Focal) and isinstance(alpha := loss.alpha, float):
        plain = evidence.formula(replace(loss, alpha=None))
        yield (
            "one weight for both classes. Class 0 takes 1 − alpha.",
            lambda y, z: alpha * plain(y, z),
        )
    for name, value in parameters(loss).items():
        guesses = [None, *np.arange(21) / 20, *np.arange(5, 41) / 4, 0.01, 0.99, 20, 50, 100]
        if isinstance(value, int | float) and value:
            guesses += [1 - value, 1 / value, value / 2, 2 * value, value**2, -value]
        for guess in guesses:
            other = copy.copy(loss)
            object.__setattr__(other, name, guess)
            acts = f"{name} were {'left out' if guess is None else show(guess)}"
            fault = f"a wrong parameter. It acts as if {acts}, but {name} is {show(value)}."
            yield fault, evidence.formula(other)


def _scaling(evidence: Evidence, trials: list[Trial], formula: Formula) -> list[str] | None:
    """The faults of scale that turn the formula's results into the function's, if any do."""
    pairs = [(t, formula(t.case.y, t.case.prediction)) for t in trials]
    pairs = [(t, made) for t, made in pairs if np.isfinite(made).all()]
    if len(pairs) < 4 or any(t.got is None for t, _ in pairs):
        return None
    got = np.concatenate([np.ravel(t.got) for t, _ in pairs if t.got is not None])
    for (samples, classes), fault in REDUCTIONS.items():
        made = np.concatenate(
            [np.ravel(m) * len(t.case.y) ** samples * t.case.y[0].size ** classes for t, m in pairs]
        )
        if factor := _factor(evidence, got, made):
            return [fault] * bool(fault) + name_factor(factor, parameters(evidence.reference))
    return None


def _factor(evidence: Evidence, got: Array, made: Array) -> float:
    """The one number that `made` must be multiplied by to give `got`, or 0 if there is none."""
    factor = float(got @ made / (made @ made))
    if abs(abs(factor) - 1) < evidence.precision.rtol:
        factor = round(factor)
    return factor if math.isfinite(factor) and evidence.close(got, factor * made, 1e-4) else 0.0


def name_factor(factor: float, settings: dict[str, Any]) -> list[str]:
    """The mistakes that multiply a result by `factor`."""
    faults = ["the sign. The result is the negative of what it should be."] * (factor < 0)
    size = abs(factor)
    for base in (2, 10):
        if math.isclose(size, 1 / math.log(base), rel_tol=1e-4):
            return [*faults, f"the base of the log. It uses base {base}: use np.log, for base e."]
    if math.isclose(size, 1, rel_tol=1e-4):
        return faults
    fault = f"a constant factor. The result is {show(size)} times what it should be"
    for name, value in settings.items():
        for power, effect in ((1, "multiplied"), (-1, "divided")):
            if (
                isinstance(value, float)
                and value
                and math.isclose(size, value**power, rel_tol=1e-4)
            ):
                return [*faults, f"{fault}, as if {effect} by {name}."]
    return [*faults, f"{fault}."]


def _pattern(evidence: Evidence, trials: list[Trial]) -> str:
    """Describe where single samples go wrong, when no imitation fits them all."""
    if all(t.got is not None and evidence.close(t.got, t.case.expected, 2e-2) for t in trials):
        return "rounding, or an added epsilon. The result is close, but not exact."
    singles = [(t, t.got) for t in trials if len(t.case.y) == 1 and t.got is not None]
    if all(t.passed for t, _ in singles):
        return ""
    got = np.concatenate([result.ravel() for _, result in singles])
    expected = np.concatenate([t.case.expected.ravel() for t, _ in singles])
    if evidence.close(got, expected + (got - expected)[0]):
        return f"a constant term. The result is always off by {show((got - expected)[0])}."
    if evidence.reference.sample_shape:
        return ""
    y = np.concatenate([t.case.y for t, _ in singles])
    z = np.concatenate([t.case.prediction for t, _ in singles])
    offsets = [(got - expected)[y == truth] for truth in np.unique(y)]
    if not evidence.gradient and all(evidence.close(gaps, gaps[0], 1e-2) for gaps in offsets):
        return "a term in y_true alone, added or left out. It does not change the gradient."
    wrong = np.array([not t.passed for t, _ in singles])
    regions = {"the answer should be 0": expected == 0}
    if isinstance(evidence.reference.truth, Labels | Probabilities):
        regions |= {f"y_true is {show(label)}": y == label for label in np.unique(y)}
    else:
        gap = np.abs(z - y).round(9)
        least, most = gap[wrong].min(), gap[wrong].max()
        regions |= {"y_pred is too low": z < y, "y_pred is too high": z > y}
        regions |= {"the error is large": gap >= least, "the error is small": gap <= most}
    # Of the regions that hold every failure, the one with the fewest successes in it.
    fitting = [(where, inside) for where, inside in regions.items() if not (wrong & ~inside).any()]
    for where, inside in sorted(fitting, key=lambda region: region[1].sum()):
        if (expected[~inside] != 0).any() and wrong[inside].mean() > 0.25 and inside.mean() < 0.85:
            factor = _factor(evidence, got[inside], expected[inside]) or 1
            if faults := name_factor(factor, parameters(evidence.reference)):
                return f"{faults[0].removesuffix('.')}, but only when {where}: check that term."
            return f"one case of the formula. It is right except when {where}."
    return ""
