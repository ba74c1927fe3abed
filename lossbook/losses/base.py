"""The base class of every loss: what a loss declares, and how it is called."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable
from typing import Any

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

    The formulas receive checked float arrays, and must not change them. If a sample is more than
    one number, they get a row for each sample, and `value` returns one number a row.
    """

    truth: Domain = Interval()
    """What `y_true` may be."""

    prediction: Domain = Interval()
    """What `y_pred` may be."""

    with_logits: Loss | None = None
    """For a loss on probabilities, its twin that takes logits."""

    separable: bool = False
    """Whether each sample's loss depends on that sample alone. Only then is a large input worked
    through in blocks. Declare it as `class Mine(lb.Loss, separable=True)`. It is not inherited."""

    def __init_subclass__(cls, separable: bool = False, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.separable = vars(cls).get("separable", separable)
        # A curvature from further up than the value or the slope belongs to another formula.
        formulas = {"value", "slope", "curvature"}
        nearest = next(vars(kind) for kind in cls.__mro__ if vars(kind).keys() & formulas)
        if "curvature" not in nearest:
            cls.curvature = Loss.curvature  # type: ignore[method-assign]

    def value(self, y: Array, prediction: Array, /) -> Any:
        """The formula: the loss ℓ of each sample."""
        raise NotImplementedError(f"{type(self).__name__} needs a method value(y, prediction).")

    def slope(self, y: Array, prediction: Array, /) -> Any:
        """The formula's derivative: ∂ℓ/∂prediction for each entry."""
        raise NotImplementedError(f"{type(self).__name__} needs a method slope(y, prediction).")

    def curvature(self, y: Array, prediction: Array, /) -> Any:
        """The second derivative: ∂²ℓ/∂prediction² for each entry. Only `hessian` needs it."""
        raise NotImplementedError(
            f"{type(self).__name__} has no hessian: it needs a method curvature(y, prediction)."
        )

    def __call__(
        self,
        y_true: Numbers,
        y_pred: Numbers,
        *,
        weights: Numbers = None,
        ignore: float | None = None,
        reduction: str = "mean",
    ) -> Any:
        """The loss of the predictions `y_pred` when the truth is `y_true`.

        `weights` holds one weight a row, or one a sample. A sample whose label is `ignore`, such
        as −100 for padding, adds 0 and is not counted, and its prediction is not looked at.

        With `reduction="mean"` the result is the weighted mean and with `"sum"` the weighted
        sum, both as a float. With `"none"` it is an array of weight × loss for each sample.
        """
        return evaluate(self, "value", y_true, y_pred, weights, ignore, reduction)

    def grad(
        self,
        y_true: Numbers,
        y_pred: Numbers,
        *,
        weights: Numbers = None,
        ignore: float | None = None,
        reduction: str = "mean",
    ) -> Any:
        """The derivative of the same call with respect to `y_pred`, in the shape of `y_pred`.

        With `reduction="none"` each entry gets the slope of its own weighted loss. At a kink
        the slope is 0.
        """
        return evaluate(self, "slope", y_true, y_pred, weights, ignore, reduction)

    def hessian(
        self,
        y_true: Numbers,
        y_pred: Numbers,
        *,
        weights: Numbers = None,
        ignore: float | None = None,
        reduction: str = "mean",
    ) -> Any:
        """Each entry's own second derivative of the same call, in the shape of `y_pred`.

        That is the diagonal of the Hessian matrix. It is 0 at a kink, and negative where the
        loss is concave. For a boosting library, pass `reduction="none"` here and to `grad`.
        """
        return evaluate(self, "curvature", y_true, y_pred, weights, ignore, reduction)

    @property
    def sample_shape(self) -> tuple[Any, ...]:
        """The shape of one sample's prediction: `()`, or `("K",)` for classes.

        A loss may set it to a fixed length such as `(2,)`, with one number of truth a sample, or
        to `(...,)` if each row of both arguments is one sample, such as a mask.
        """
        return ("K",) if self.prediction.per_class else ()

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
        fields: Any = dataclasses.fields(self) if dataclasses.is_dataclass(self) else ()
        values = {field.name: getattr(self, field.name) for field in fields if field.repr}
        if not values:
            return re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", kind).lower()
        shown = (v.name if isinstance(v, Loss) else f"{k}={v!r}" for k, v in values.items())
        return f"{kind}({', '.join(shown)})"

    # What libraries that expect a function call it, as `sklearn.metrics.make_scorer` does.
    __name__: Any = property(lambda self: self.name)

    def require(self, parameter: str, rule: str, holds: Callable[[float], bool]) -> None:
        """In `__post_init__`, refuse a parameter that breaks a rule, and store it as a float."""
        number = as_parameter(getattr(self, parameter), parameter, rule, holds)
        object.__setattr__(self, parameter, number)
