"""Bad input gets a ValueError that names the argument, the place and the fix."""

import numpy as np
import pandas as pd
import pytest
from loss_catalogue import (
    BCE,
    BCE_LOGITS,
    CCE,
    CCE_LOGITS,
    LOSSES,
    Poisson,
    calls,
    draw,
    each,
    refused,
)

import lossbook as lb

inf, nan = np.inf, np.nan
HALVES = [[0.5, 0.5], [0.5, 0.5]]


@each(LOSSES)
@pytest.mark.parametrize("n", [5, 40_000])
def test_nan_and_infinity_are_found_even_in_a_row_of_weight_0(loss, n):
    clean = dict(zip(("y_true", "y_pred"), draw(loss, n), strict=True))
    weights = np.arange(n) != n - 2
    for name, x in clean.items():
        for bad in (nan, inf, -inf):
            if bad == -inf and name == "y_pred" and loss.prediction == lb.ClassScores(True):
                continue
            spoilt = x.astype(float)
            spoilt[(n - 2, 1)[: x.ndim]] = bad
            where = f"{name}[{n - 2}{', 1' * (x.ndim - 1)}] is {'NaN' if bad is nan else bad}"
            for call in calls(loss):
                with refused(where):
                    call(**{**clean, name: spoilt}, weights=weights)


@each(LOSSES)
def test_mismatched_shapes(loss):
    y, z = draw(loss)
    for fewer in (y[:1], y[:5]):
        with refused(f"y_true has shape {fewer.shape} and y_pred has shape {z.shape}"):
            loss(fewer, z)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, None], "[1] is missing"),
        (None, " is missing"),
        ([1, pd.NA], "[1] is missing"),
        (pd.array([True, None], dtype="boolean"), "[1] is missing"),
        (pd.Series([1, None], dtype="Int64"), "[1] is "),
        (pd.Series([1, None], dtype="category"), "[1] is NaN"),
        (np.ma.array([1, 2], mask=[0, 1]), "[1] is masked"),
        ([1, np.ma.masked], "[1] is masked"),
        ([np.ma.array([1]), np.ma.array([2], mask=True)], "[1, 0] is masked"),
        ([1, "2"], "[1] is the text '2'"),
        ("12", " is the text '12'"),
        (np.array([b"1", b"2"]), "[0] is the text"),
        (np.array(["1", "2"], dtype="T"), "[0] is the text '1'"),
        (pd.Series(["1.5", "2"]), "[0] is the text '1.5'"),
        (pd.Series(["cat", "dog"], dtype="category"), "[0] is the text 'cat'"),
        ([1, 2j], "[1] is the complex number 2j"),
        (np.ones(2, complex), "[0] is the complex number"),
        (np.array([1, 2], "datetime64[ns]"), "[0] is a date or a duration"),
        (pd.to_timedelta([1, 2], "s"), "[0] is a date or a duration"),
        ([1, 10**400], "[1] is too large"),
        (pd.Series([[1], [2]]), "[0] is a row of its own"),
        ({1, 2}, " is of type set"),
        (iter([1, 2]), " is of type list_iterator"),
        ([[1], [1, 2]], " is not an array of numbers"),
        ([], " is empty"),
        (np.zeros((2, 0)), " is empty"),
    ],
)
def test_things_that_are_not_real_numbers(data, message):
    with refused(f"y_true{message}"):
        lb.mse(data, [1, 2])
    with refused(f"y_pred{message}"):
        lb.mse([1, 2], data)
    with refused(f"z{message}"):
        lb.sigmoid(data)
    if data is not None:
        with refused(f"weights{message}"):
            lb.mse([1, 2], [1, 2], weights=data)


@pytest.mark.parametrize(
    ("loss", "y", "z", "parts"),
    [
        (lb.mse, [[1, 2]], [1, 2], ["(1, 2)", "(2,)", "same shape"]),
        (lb.mse, [[1], [2]], HALVES, ["(2, 1)", "(2, 2)"]),
        (lb.mse, [1, 2], HALVES, ["(2,)", "(2, 2)"]),
        (lb.hinge, [1, 0], [1, 2], ["y_true[1] is 0", "use 2*y - 1"]),
        (lb.logistic, [True, False], [1, 2], ["y_true[1] is 0", "use 2*y - 1"]),
        (lb.exponential, [1, 2], [1, 2], ["y_true[1] is 2", "labels are -1 and 1"]),
        (lb.squared_hinge, [[1], [0.5]], [1, 2], ["y_true[1, 0] is 0.5"]),
        (BCE_LOGITS, [1, -1], [1, 2], ["y_true[1] is -1", "(y + 1) / 2"]),
        (BCE, 1, [0, 1, 3.7], ["y_pred[2] is 3.7", "use binary_cross_entropy_with_logits"]),
        (BCE, 1, 1 + 2**-52, ["y_pred is 1.0000000000000002", "[0, 1]"]),
        (CCE, 0, [1.5, -0.5], ["y_pred[0] is 1.5", "use categorical_cross_entropy_with_logits"]),
        (CCE, 0, [0.8, 0.2, 0.1], ["y_pred sums to 1.1", "Divide each row"]),
        (CCE, [0, 0], [[0.5, 0.5], [0.3, 0.699]], ["y_pred[1] sums to 0.999"]),
        (CCE, 0, np.float32([0.3, 0.699]), ["y_pred sums to 0.999"]),
        (CCE, 0, np.float16([0.5, 0.48]), ["y_pred sums to 0.97"]),
        (CCE, 0, np.full(50_000, 1.001 / 50_000), ["y_pred sums to 1.001"]),
        (CCE, [1, 2], HALVES, ["y_true[1] is 2", "2 classes", "0 to 1"]),
        (CCE, [0, -1], HALVES, ["y_true[1] is -1"]),
        (CCE, [[0], [0.5]], HALVES, ["y_true[1, 0] is 0.5", "integers"]),
        (CCE, [[1, 0], [1, 1]], HALVES, ["y_true[1] sums to 2"]),
        (CCE_LOGITS, [0, 0], [[1], [2]], ["y_pred has shape (2, 1)", "binary loss"]),
        (CCE_LOGITS, 0, 1.0, ["y_pred has shape ()"]),
        (CCE_LOGITS, [0, 1], np.ones((2, 2, 2)), ["y_pred has shape (2, 2, 2)", "sample: (2, 2)"]),
        (CCE_LOGITS, [0, 1], [[0, -inf], [-inf, -inf]], ["y_pred[1] has every class masked"]),
        (lb.multiclass_hinge, HALVES, HALVES, ["y_true[0, 0] is 0.5", "hard labels"]),
        (lb.kl_divergence, [0, 1], HALVES, ["y_true has shape (2,)"]),
        (lb.kl_divergence, HALVES, np.log(HALVES), ["y_pred[0, 0]", "log-probabilities"]),
        (lb.Focal(BCE), 0.9, 0.5, ["y_true is 0.9", "labels are 0 and 1"]),
        (lb.Focal(BCE), 1, -2, ["use Focal(binary_cross_entropy_with_logits, gamma=2.0"]),
        (lb.Focal(CCE), HALVES, HALVES, ["y_true[0, 0] is 0.5", "hard labels"]),
        (lb.Focal(CCE, 2, [1, 2, 3]), [0, 1], HALVES, ["alpha has 3 weights", "2 classes"]),
        (lb.poisson, [2, -1], [0, 0], ["y_true[1] is -1", "at least 0"]),
        (lb.Tweedie(2), [2, 0], [0, 0], ["y_true[1] is 0", "above 0"]),
        (lb.gaussian_nll, [1, 2, 3], [1, 2, 3], ["(3,)", "2 numbers a sample", "np.stack"]),
        (lb.gaussian_nll, HALVES, HALVES, ["one number a sample: (2,)"]),
        (lb.Dice(), [[1], [0]], [[1], [0]], ["(2, 1)", "a flat array"]),
        (lb.Dice(), 1, 0.5, ["y_pred has shape ()"]),
        (lb.Dice(), [0, 255], [1, 1], ["y_true[1] is 255", "divide by 255", "ignore=255"]),
        (lb.Dice(), [0, 1], [1, 2], ["y_pred[1] is 2", "[0, 1]"]),
        (lb.mse, [0, nan], [1, 2], ["y_true[1] is NaN", "ignore=np.nan"]),
        (CCE, [0, -100], HALVES, ["y_true[1] is -100", "ignore=-100"]),
        (CCE, [[1, 0], [0, 0]], HALVES, ["y_true[1] sums to 0", "ignore=-100"]),
        (CCE_LOGITS, [[0]], [[[1]]], ["y_pred has shape (1, 1, 1)", "binary loss"]),
        (Poisson(), [2, -1], [0, 0], ["y_true[1] is -1", "at least 0"]),
    ],
)
def test_input_outside_a_losss_domain(loss, y, z, parts):
    for call in calls(loss):
        with refused(*parts):
            call(y, z)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -2]}, "weights[1] is -2"),
        ({"weights": [nan, 1]}, "weights[0] is NaN"),
        ({"weights": [1, inf]}, "weights[1] is inf"),
        ({"weights": [0, 0], "reduction": "none"}, "weights are all zero"),
        ({"weights": [1, 2, 3]}, "one weight a row: (2,)"),
        ({"weights": [[1, 2]]}, "one weight a row: (2,), or one a sample: (2, 2)"),
        ({"weights": 2}, "one weight a row: (2,)"),
        ({"reduction": "batchmean"}, "reduction is 'batchmean'"),
        ({"reduction": None}, "reduction is None"),
    ],
)
def test_bad_options(options, message):
    with refused(message):
        lb.mse(HALVES, HALVES, **options)


@pytest.mark.parametrize(
    ("make", "name", "values"),
    [
        (lb.Huber, "delta", [0, -1, inf, nan, "1", None, [1, 2]]),
        (lb.Quantile, "tau", [0, 1, 90, nan]),
        (lb.Tweedie, "power", [0, 0.99, 2.01, nan, None]),
        (lb.Dice, "smooth", [-1, inf, nan]),
        (lambda alpha: lb.Tversky(alpha, 1), "alpha", [-1, inf, nan]),
        (lambda beta: lb.Tversky(1, beta), "beta", [-1, inf, nan]),
        (lb.Focal, "cross_entropy", [lb.mse, lb.kl_divergence, lb.Focal(BCE), 2.0, np.ones(2)]),
        (lambda gamma: lb.Focal(BCE, gamma), "gamma", [-0.5, inf, nan]),
        (lambda alpha: lb.Focal(BCE, 2, alpha), "alpha", [-0.1, 1.1, nan, [0.25, 0.75]]),
        (lambda alpha: lb.Focal(CCE, 2, alpha), "alpha", [0.25, [1, -1], [1, nan], [0, 0], HALVES]),
        (lambda low: lb.Interval(low, 1), "low", [1, 2, nan]),
    ],
)
def test_bad_parameters(make, name, values):
    for value in values:
        with pytest.raises(ValueError, match=f"^{name}"):
            make(value)


def test_a_formula_that_averages_for_itself_is_caught():
    class Averaged(lb.Loss):
        def value(self, y, z):
            return np.mean((z - y) ** 2)

    with refused("Averaged.value must return an array of shape (2,)"):
        Averaged()([1, 2], [3, 4])
    with pytest.raises(NotImplementedError, match="Averaged needs a method slope"):
        Averaged().grad([1, 2], [3, 4])


def test_softmax_and_entropy_check_their_input():
    with refused("z[1] has every class masked"):
        lb.softmax([[0, 1], [-inf, -inf]])
    with refused("z[1] is inf"):
        lb.softmax([0, inf])
    with refused("z is a single number"):
        lb.softmax(3)
    with refused("p sums to 1.1"):
        lb.entropy([0.8, 0.2, 0.1])
