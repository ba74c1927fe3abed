"""Exact, readable loss functions: the package behind the Lossbook textbook.

>>> import lossbook as lb
>>> lb.mse([1, 2], [1, 4])
2.0
"""

from ._engine.domains import (
    Classes,
    ClassScores,
    Distributions,
    Domain,
    Interval,
    Labels,
    Probabilities,
)
from ._engine.functions import entropy, sigmoid, softmax
from .losses.base import Loss
from .losses.focal import Focal
from .losses.forecasting import Tweedie, gaussian_nll, poisson
from .losses.margin import exponential, hinge, logistic, multiclass_hinge, squared_hinge
from .losses.overlap import Dice, Tversky
from .losses.probabilistic import (
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    categorical_cross_entropy,
    categorical_cross_entropy_with_logits,
    kl_divergence,
)
from .losses.regression import Huber, Quantile, log_cosh, mae, mse
from .train import fit

__all__ = [
    "ClassScores",
    "Classes",
    "Dice",
    "Distributions",
    "Domain",
    "Focal",
    "Huber",
    "Interval",
    "Labels",
    "Loss",
    "Probabilities",
    "Quantile",
    "Tversky",
    "Tweedie",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "categorical_cross_entropy",
    "categorical_cross_entropy_with_logits",
    "entropy",
    "exponential",
    "fit",
    "gaussian_nll",
    "hinge",
    "kl_divergence",
    "log_cosh",
    "logistic",
    "mae",
    "mse",
    "multiclass_hinge",
    "poisson",
    "sigmoid",
    "softmax",
    "squared_hinge",
]
