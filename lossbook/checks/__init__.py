"""Checks for your own code, which pass quietly or say what is probably wrong.

>>> import lossbook as lb
>>> check_loss(lambda y, y_hat: ((y_hat - y) ** 2).mean(), lb.mse)
"""

from ._attempt import attempt
from ._calls import check_call, check_examples
from ._feedback import CheckError, NotAttemptedError
from ._losses import check_gradient, check_loss
from ._slope import check_slope
from ._torch import check_torch

__all__ = [
    "CheckError",
    "NotAttemptedError",
    "attempt",
    "check_call",
    "check_examples",
    "check_gradient",
    "check_loss",
    "check_slope",
    "check_torch",
]
