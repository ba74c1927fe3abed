"""Checking a loss against itself, by finite differences."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._engine.domains import Distributions, Probabilities
from .._engine.inputs import Array
from ..losses.base import Loss
from ._cases import Case, cases
from ._diagnosis import Evidence, Formula, Trial
from ._feedback import show
from ._judge import Judge
from ._precision import Precision


def check_slope(loss: Loss) -> None:
    """Check that a loss's `slope` is the derivative of its `value`, by finite differences.

    If it has a `curvature`, that must be the derivative of its `slope`. No reference is needed,
    so this is the check for a new subclass of `lb.Loss`. It cannot tell whether `value` is the
    loss that you meant. At a kink, any slope between those on either side passes.

    Returns None, or raises an AssertionError with a failing input and the likely mistake.
    """
    __tracebackhide__ = True
    if not isinstance(loss, Loss):
        raise ValueError(
            f"loss is {show(loss)}, but it must be a loss that is ready to call, such as "
            "lb.Huber(1.0). To check a plain function, use check_gradient or check_torch."
        )
    Differences(loss, True, "value").check(loss.slope, f"{type(loss).__name__}.slope")
    if type(loss).curvature is not Loss.curvature:
        Differences(loss, True, "slope").check(loss.curvature, f"{type(loss).__name__}.curvature")


@dataclass
class Differences(Judge):
    """Takes the right answers from small steps in the formula named `source`."""

    source: str

    def cases(self) -> list[Case]:
        measure = self.formula(self.reference)
        found = cases(self.reference, gradient=False)
        return [case._replace(expected=measure(case.y, case.prediction)) for case in found]

    def forms(self, cases: list[Case]) -> list[list[Case]]:
        return [cases]

    def formula(self, loss: Loss) -> Formula:
        def measure(y: Array, z: Array) -> Any:
            low, high = self._measure(loss, y, z)
            return np.nan_to_num((low + high) / 2, posinf=0, neginf=0)

        return measure

    def bounds(self, case: Case, precision: Precision) -> tuple[Any, Any]:
        return self._measure(self.reference, case.y, case.prediction)

    def advise(self, evidence: Evidence, failed: Trial) -> tuple[int, str]:
        certainty, advice = super().advise(evidence, failed)
        return certainty, f"It should be the derivative of `{self.source}`.\n{advice}"

    def _measure(self, loss: Loss, y: Array, z: Array) -> tuple[Array, Array]:
        """Bounds on each derivative, which are infinite where the differences do not settle."""
        domain = Probabilities() if isinstance(loss.prediction, Distributions) else loss.prediction
        low, high = getattr(domain, "low", -np.inf), getattr(domain, "high", np.inf)
        step = 1e-6 * np.min([np.maximum(1, np.abs(z)), z - low, high - z], axis=0)
        formula = getattr(loss, self.source)
        here = formula(y, z)

        # Long and short steps, to the left and to the right, in each entry on its own.
        quotients = np.empty((4, *z.shape))
        for entry in np.ndindex(z.shape):
            for i, share in enumerate((-1, 1, -0.25, 0.25)):
                moved = z.copy()
                moved[entry] += share * step[entry]
                rise = formula(y, moved) - here
                rise = rise.sum() if self.source == "value" else rise[entry]
                quotients[i][entry] = rise / (moved[entry] - z[entry])

        drift = np.abs(quotients[:2] - quotients[2:]).max(axis=0)
        settled = drift <= 0.1 * np.abs(quotients).max(axis=0)
        noise = 1e-14 * (np.abs(here).sum() + 1e-3) / step
        slack = np.where(settled & np.isfinite(drift), drift + noise, np.inf)
        quotients = np.nan_to_num(quotients)
        return quotients.min(axis=0) - slack, quotients.max(axis=0) + slack
