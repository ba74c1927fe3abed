"""The base class of every loss: validation, blocking, weights and reduction, written once."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable
from typing import Any, Literal, overload

from .._engine.domains import Distributions, Domain, Interval, Probabilities
from .._engine.evaluation import evaluate
from .._engine.inputs import Array, Numbers, as_parameter


class Loss:
    """A loss function. Call it for the loss, and call `grad` for the gradient.

    To make a new one, write its `value` and `slope`, and declare `truth` and `prediction` if
    they are not just any real numbers. Parameters are dataclass fields::

        @dataclass(frozen=True)
        class Poisson(lb.Loss):
            truth = lb.Interval(low=0)

            def value(self, y, z):
                return np.exp(z) - y * z

            def slope(self, y, z):
                return np.exp(z) - y

    Both formulas receive checked float arrays of one shape, some rows at a time, and must not
    change them. For a class loss that shape is (n, K), and `value` returns one number a row.
    """

    truth: Domain = Interval()
    """What `y_true` may be."""

    prediction: Domain = Interval()
    """What `y_pred` may be."""

    with_logits: Loss | None = None
    """For a loss on probabilities, its twin that takes logits."""

    def value(self, y: Array, prediction: Array, /) -> Any:
        """The formula: the loss ℓ of each sample."""
        raise NotImplementedError(f"{type(self).__name__} needs a method value(y, prediction).")

    def slope(self, y: Array, prediction: Array, /) -> Any:
        """The formula's derivative: ∂ℓ/∂prediction for each entry."""
        raise NotImplementedError(f"{type(self).__name__} needs a method slope(y, prediction).")

    @overload
    def __call__(
        self,
        y_true: Numbers,
        y_pred: Numbers,
        *,
        weights: Numbers = None,
        reduction: Literal["mean", "sum"] = "mean",
    ) -> float: ...
    @overload
    def __call__(
        self, y_true: Numbers, y_pred: Numbers, *, weights: Numbers = None, reduction: str
    ) -> Any: ...
    def __call__(
        self, y_true: Numbers, y_pred: Numbers, *, weights: Numbers = None, reduction: str = "mean"
    ) -> Any:
        """The loss of the predictions `y_pred` when the truth is `y_true`.

        `weights` holds one weight a row. With `reduction="mean"` the result is the weighted
        mean and with `"sum"` the weighted sum, both as a float. With `"none"` it is an array of
        weight × loss for each entry, or for each row of a class loss.
        """
        return evaluate(self, False, y_true, y_pred, weights, reduction)

    def grad(
        self, y_true: Numbers, y_pred: Numbers, *, weights: Numbers = None, reduction: str = "mean"
    ) -> Any:
        """The derivative of the same call with respect to `y_pred`, in the shape of `y_pred`.

        With `reduction="none"` each entry gets the slope of its own weighted loss. At a kink
        the slope is 0.
        """
        return evaluate(self, True, y_true, y_pred, weights, reduction)

    @property
    def per_class(self) -> bool:
        """Whether a prediction is a row of K numbers, one for each class."""
        return self.prediction.per_class

    @property
    def on_probabilities(self) -> bool:
        """Whether predictions are probabilities, as against raw scores."""
        return isinstance(self.prediction, Probabilities | Distributions)

    @property
    def name(self) -> str:
        """The loss as it is written in code: `mse`, `Huber(delta=1.0)`."""
        kind = type(self).__name__
        fields = dataclasses.fields(self) if dataclasses.is_dataclass(self) else ()
        if not fields:
            return re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", kind).lower()
        values = {field.name: getattr(self, field.name) for field in fields}
        shown = (v.name if isinstance(v, Loss) else f"{k}={v!r}" for k, v in values.items())
        return f"{kind}({', '.join(shown)})"

    def require(self, parameter: str, rule: str, holds: Callable[[float], bool]) -> None:
        """In `__post_init__`, refuse a parameter that breaks a rule, and store it as a float."""
        number = as_parameter(getattr(self, parameter), parameter, rule, holds)
        object.__setattr__(self, parameter, number)
