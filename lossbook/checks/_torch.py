"""Checking a loss written in PyTorch, which is imported only when one is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..losses.base import Loss
from ._cases import Case, cases
from ._diagnosis import Evidence, Trial, diagnose
from ._feedback import Function, Outcome, run, show, subject
from ._judge import Judge

FLOOR = 1e-12  # below this probability, the slope of PyTorch's own binary_cross_entropy is off
WORDING = {
    "The truth y_true comes first and the prediction y_pred second": "The prediction comes first",
    "NumPy arrays": "tensors, as fn(input, target)",
    "its input y_": "its argument y_",
    "y_true": "target",
    "y_pred": "input",
    "np.log": "torch.log",
}


def check_torch(fn: Function, reference: Loss) -> None:
    """Check a PyTorch loss `fn(input, target)`, a function or a module, against `reference`::

        check_torch(torch.nn.HuberLoss(delta=2), lb.Huber(2))

    The prediction comes first, as in PyTorch. It is a float32 tensor on the CPU. The target is
    float32 too, or for a loss on classes int64 indices, or rows if `fn` cannot take those.

    `fn` must return the mean loss, and autograd must find the right gradient from it, on ordinary
    and on extreme input. The tolerance goes by the type of the result, and input too extreme for
    that type is left out. A failure is reported as `check_loss` reports it.
    """
    __tracebackhide__ = True
    if isinstance(fn, type):
        raise ValueError(f"{fn.__name__} is a class. Pass one made from it: {fn.__name__}().")
    # A module that holds a weight for each class takes no other number of classes.
    sizes = [len(b) for b in getattr(fn, "buffers", list)() if b.ndim == 1 and len(b) > 1]
    TorchJudge(reference, False, sizes).check(fn, subject(fn))
    TorchJudge(reference, True, sizes).check(fn, f"The gradient of {subject(fn)}")


def takes_tensors(fn: Function, reference: Loss) -> bool:
    """Whether `fn` raises on NumPy arrays, but runs on tensors in one order or the other."""
    arrays, tensors = Judge(reference, False), TorchJudge(reference, False, [])
    firsts = [form[0] for form in arrays.forms(arrays.cases())]
    orders = (fn, lambda prediction, target: fn(target, prediction))
    return all(arrays.call(fn, case)[0].error for case in firsts) and any(
        not tensors.call(order, case)[0].error for case in firsts for order in orders
    )


@dataclass
class TorchJudge(Judge):
    """Calls the function as PyTorch does, and asks autograd for the gradient."""

    sizes: list[int]

    finest = "float32"

    def cases(self) -> list[Case]:
        found = cases(self.reference, self.gradient, np.float32, self.sizes)
        if self.gradient and self.reference.on_probabilities:
            return [case for case in found if case.prediction.min() > FLOOR]
        return found

    def forms(self, cases: list[Case]) -> list[list[Case]]:
        return sorted(super().forms(cases), key=lambda form: not form[0].indices)

    def call(self, fn: Function, case: Case) -> tuple[Outcome, list[bool]]:
        import torch

        with torch.inference_mode(False), torch.enable_grad():
            y, z = case.given
            target = torch.tensor(y, dtype=torch.int64 if case.indices else torch.float32)
            leaf = torch.tensor(z, dtype=torch.float32, requires_grad=True)
            copies = [target.clone(), leaf.clone()]
            outcome = run(fn, copies[::-1])
            changed = [not torch.equal(*pair) for pair in zip((target, leaf), copies, strict=True)]
            if self.gradient and not outcome.error:
                value = torch.as_tensor(outcome.result)
                slopes = run(lambda: torch.autograd.grad(value, leaf)[0], [])
                outcome = slopes._replace(dtype=outcome.dtype)
        return outcome, changed

    def inputs(self, case: Case) -> dict[str, str]:
        return {"input": show(case.given[1], 7), "target": show(case.given[0], 7)}

    def advise(self, evidence: Evidence, failed: Trial) -> tuple[int, str]:
        if self.gradient:
            return 2, f"The value is right. Likely mistake: {_misled_autograd(failed)}"
        certainty, advice = diagnose(evidence, failed)
        for ours, pytorchs in WORDING.items():
            advice = advice.replace(ours, pytorchs)
        return certainty, advice


def _misled_autograd(failed: Trial) -> str:
    """Why a right value has a wrong gradient."""
    if failed.got is None:
        return (
            "a step that autograd cannot follow back to the input, such as .item(), .detach(), "
            ".numpy(), torch.tensor(...), no_grad, or a change in place."
        )
    if not np.isfinite(failed.got).all():
        return (
            "a step with an infinite slope, which gives NaN even where it is multiplied by 0. "
            "Look for a square root or a power below 1 of 0, an overflow, or a branch of "
            "torch.where that is not taken. Make that step's argument safe first."
        )
    return (
        "a .detach(), .data or no_grad that hides part of the formula from autograd, a wrong "
        "backward, or a clamp, abs or maximum that switches at this very input."
    )
