"""What can fairly be asked of a function that computes in a given floating-point type."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ._cases import Case
from ._feedback import Outcome, numbers


class Precision(NamedTuple):
    rtol: float
    negligible: float  # an absolute error, as a share of a typical answer
    hair: float  # how far rounding may move a prediction, as a share of its size
    largest: float

    def holds(self, case: Case) -> bool:
        """Whether the type has room for the answer, and can tell the prediction from 0 and 1."""
        z = np.abs(case.prediction)
        lost = ((z > 0) & (z < 1 / self.largest)) | ((z < 1) & (z > 1 - self.hair))
        return not lost.any() and bool((np.abs(case.expected) < self.largest).all())


PRECISIONS = {  # the coarsest first
    "bfloat16": Precision(3e-2, 1e-2, 8e-3, 3.3e38),
    "float16": Precision(4e-3, 2e-3, 1e-3, 65504),
    "float32": Precision(1e-5, 4e-6, 3e-7, 3.4e38),
    "float64": Precision(1e-5, 1e-7, 1e-12, 1.79e308),
}


def precision_of(outcomes: list[Outcome], finest: str) -> Precision:
    """That of the results' type. A float32 is known by its value too, as `.item()` hides it."""
    types = {finest} | {outcome.dtype.removeprefix("torch.") for outcome in outcomes}
    arrays = [a for outcome in outcomes if (a := numbers(outcome.result)) is not None]
    if arrays and all(np.array_equal(a, a.astype(np.float32), equal_nan=True) for a in arrays):
        types.add("float32")
    return next(precision for name, precision in PRECISIONS.items() if name in types)
