"""Whether a function's results on examples are right, and if not, what they have in common."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from .._engine.inputs import Array
from ..losses.base import Loss
from ._diagnosis import name_factor
from ._feedback import Function, Outcome, numbers, show


class Example(NamedTuple):
    fn: Function
    given: dict[str, Any]  # the arguments, by name
    outcome: Outcome
    expect: Any
    hint: str
    rtol: float
    atol: float | None
    passed: bool = False
    mistake: str = ""  # the advice for a known mistake that gives the same results

    def settled(self) -> Example:
        """With its verdict, and its numbers as they are now: a later call may change them."""
        passed = not self.outcome.error and self.accepts(self.outcome.result)
        result = self.outcome.result
        kept = deepcopy(result) if isinstance(result, np.ndarray) else result
        return self._replace(passed=passed, outcome=self.outcome._replace(result=kept))

    def accepts(self, result: Any) -> bool:
        return _same(result, self.expect, self.rtol, self.atol)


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


@np.errstate(all="ignore")
def explain(failed: Example, examples: list[Example]) -> str:
    """A mistake that accounts for the result of every example, or of every one with no hint."""
    if failed.outcome.error or failed.outcome.result is None:
        return ""
    plain = [example for example in examples if not example.hint or example is failed]
    return failed.mistake or _shared(failed, examples) or _shared(failed, plain)


def _shared(failed: Example, examples: list[Example]) -> str:
    if not isinstance(failed.expect, tuple):
        return _in_the_numbers(failed, examples)
    count = len(failed.expect)
    if _parts(failed.outcome.result, count) is None:
        return f"It should return {count} results, as a tuple."
    results = [_parts(example.outcome.result, count) for example in examples]
    whole = [
        (example, parts)
        for example, parts in zip(examples, results, strict=True)
        if parts and _parts(example.expect, count)
    ]
    if all(example.accepts(parts[::-1]) for example, parts in whole):
        return "Likely mistake: swapped results. They are right, but in the reverse order."
    advice = []
    for place in range(count):
        each = [
            e._replace(outcome=e.outcome._replace(result=parts[place]), expect=e.expect[place])
            for e, parts in whole
        ]
        if wrong := [example for example in each if not example.accepts(example.outcome.result)]:
            mistake = _in_the_numbers(wrong[0], each)
            advice += [f"Look at result {place + 1} of {count}. {mistake}"] * bool(mistake)
    return "\n".join(advice)


def _parts(result: Any, count: int) -> list[Any] | None:
    several = isinstance(result, tuple | list) or getattr(result, "ndim", 0) > 0
    return list(result) if several and len(result) == count else None


def _in_the_numbers(failed: Example, examples: list[Example]) -> str:
    got, wanted = numbers(failed.outcome.result), numbers(failed.expect)
    if got is None or wanted is None:
        return ""
    if got.shape != wanted.shape:
        right = f"have shape {wanted.shape}" if wanted.ndim else "be one number"
        results = [(e, numbers(e.outcome.result)) for e in examples]
        means = [
            e.accepts(each.mean()) for e, each in results if each is not None and each.size > 1
        ]
        averaged = bool(means) and all(means)
        return (
            f"The result has shape {got.shape}, and should {right}." + " Take the mean." * averaged
        )
    pairs = [(numbers(e.outcome.result), numbers(e.expect)) for e in examples]
    flat = [(a.ravel(), b.ravel()) for a, b in pairs if a is not None and b is not None]
    if len(flat) < len(pairs) or any(a.shape != b.shape for a, b in flat):
        return ""
    got, wanted = (np.concatenate(side) for side in zip(*flat, strict=True))
    if not np.isfinite(got - wanted).all():
        return ""
    # Any one number is a multiple of any other, so a free constant needs three that differ.
    plenty = len(np.unique(np.abs(wanted[wanted != 0]))) >= 3
    explanations = []
    for fault, sizes in _reductions(examples):
        made = wanted * np.repeat(sizes, [len(a) for a, _ in flat])
        factor = float(got @ made / (made @ made))
        for guess in (1, -1, *[factor] * plenty):
            if guess and _close(got, guess * made):
                explanations.append([fault] * bool(fault) + name_factor(guess, {}))
    if faults := min(explanations, key=len, default=None):
        return "Likely mistake: " + "\nAnd also: ".join(faults)
    if np.all(np.abs(got - wanted) <= 1e-3 * np.minimum(np.abs(wanted), 10)):
        return "The result is close, but not exact. Look for rounding, or an added epsilon."
    if plenty and _close(got, 1 - wanted):
        return "Likely mistake: the complement. The result is always 1 minus what it should be."
    if plenty and _close(got - wanted, np.mean(got - wanted)):
        gap = show(np.mean(got - wanted))
        return f"Likely mistake: a constant term. The result is always off by {gap}."
    return ""


def _reductions(examples: list[Example]) -> Iterator[tuple[str, Array]]:
    """What the size of an argument may multiply each example's result by, and how to say so."""
    for name in examples[0].given:
        args = [example.given.get(name) for example in examples]
        shapes = [(len(a),) if isinstance(a, list) else getattr(a, "shape", ()) for a in args]
        for axis in range(min(map(len, shapes))):
            size = f"{name}.shape[{axis}]" if axis else f"len({name})"
            sizes = np.array([shape[axis] for shape in shapes], float)
            if (sizes > 1).any():
                yield f"a sum in place of a mean. The result is {size} times too large.", sizes
                yield f"an extra division by {size}, or a mean that is not wanted.", 1 / sizes
    yield "", np.ones(len(examples))


def _close(a: Array, b: Any) -> bool:
    return bool(np.allclose(a, b, rtol=1e-4, atol=0))
