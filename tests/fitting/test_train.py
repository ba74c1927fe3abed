import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from loss_catalogue import Poisson, loss_of
from scipy.optimize import LinearConstraint, linprog, minimize

import lossbook as lb
from lossbook import datasets
from lossbook.train import ConvergenceWarning

pytestmark = pytest.mark.filterwarnings("error")

BCE, CE = lb.binary_cross_entropy_with_logits, lb.categorical_cross_entropy_with_logits


SQUARED = loss_of(lambda y, z: (z - y) ** 2, lambda y, z: 2 * (z - y))


def problem(loss, seed, n=80, columns=4):
    """Tidy columns, and a noisy truth of the kind that the loss takes."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, columns)).round(seed % 2 * 8)  # whole numbers put many rows on a kink
    signal = x @ rng.normal(size=columns) / 3
    if loss.per_class:
        return x, (np.outer(signal, [-1, 0, 1]) + rng.gumbel(size=(n, 3))).argmax(axis=1)
    if isinstance(loss.truth, lb.Labels):
        positive = signal + rng.logistic(size=n) > 0
        return x, np.where(positive, loss.truth.positive, loss.truth.negative)
    if isinstance(loss, Poisson | lb.Tweedie):
        return x, rng.poisson(np.exp(signal) * 10.0**seed) + (loss == lb.Tweedie(2))
    y = (signal + rng.standard_t(2, n)).round(seed % 2 * 8)
    return x, lb.sigmoid(y) if loss is BCE else y


def wild(x):
    """The same columns, in units from 1e-9 to 1e9 and far from zero."""
    return (x + 1000) * np.logspace(-9, 9, x.shape[1])


def objective(loss, model, x, y, l2=0.0):
    return loss(y, model.predict(x)) + l2 / 2 * np.sum(model.coefficients**2)


def smooth_optimum(loss, x, y, l2):
    design = np.c_[np.ones(len(x)), x]
    shape = (design.shape[1], *((3,) if loss.per_class else loss.sample_shape))

    def value_and_gradient(flat):
        theta = flat.reshape(shape)
        penalised = theta.copy()
        penalised[0] = 0
        gradient = design.T @ loss.grad(y, design @ theta) + l2 * penalised
        return loss(y, design @ theta) + l2 / 2 * np.sum(penalised**2), gradient.ravel()

    return minimize(value_and_gradient, np.zeros(shape).ravel(), jac=True, tol=1e-10).fun


def kinked_optimum(loss, x, y, l2):
    """Each kinked loss is a sum of terms max(0, a·θ + b): a linear or quadratic programme."""
    design = np.c_[np.ones(len(x)), x]
    if loss is lb.multiclass_hinge:
        unit = np.eye(3)
        pairs = [(row, t, k) for row, t in zip(design, y, strict=True) for k in range(3) if k != t]
        a = np.array([np.kron(row, unit[k] - unit[t]) for row, t, k in pairs])
        b = np.ones(len(a))
    elif loss is lb.hinge:
        a, b = -y[:, None] * design, np.ones(len(y))
    else:
        low, high = (1, 1) if loss is lb.mae else (loss.tau, 1 - loss.tau)
        a, b = np.r_[-low * design, high * design], np.r_[low * y, -high * y]
    terms, size = a.shape
    cost, rules = np.r_[np.zeros(size), np.ones(terms) / len(y)], np.c_[a, -np.eye(terms)]
    bounds = [(None, None)] * size + [(0, None)] * terms
    linear = linprog(cost, rules, -b, bounds=bounds)
    if not l2:
        return linear.fun
    ridge = l2 * np.isin(np.arange(len(cost)), range(size // design.shape[1], size))
    return minimize(
        lambda v: (cost @ v + ridge @ v**2 / 2, cost + ridge * v),
        linear.x,
        jac=True,
        method="SLSQP",
        bounds=bounds,
        constraints=LinearConstraint(rules, ub=-b),
        options={"ftol": 1e-14, "maxiter": 1000},
    ).fun


KINKED = [lb.mae, lb.Quantile(0.95), lb.hinge, lb.multiclass_hinge]
SMOOTH = [lb.mse, lb.log_cosh, lb.Huber(0.1), lb.squared_hinge, lb.logistic, lb.exponential]
SMOOTH += [BCE, CE, Poisson(), lb.Focal(BCE, alpha=0.25), lb.Focal(CE)]
SMOOTH += [lb.poisson, lb.Tweedie(1.5), lb.Tweedie(2), lb.gaussian_nll]
every_loss = pytest.mark.parametrize("loss", KINKED + SMOOTH, ids=lambda loss: loss.name)


@every_loss
@pytest.mark.parametrize("l2", [0, 0.05])
@pytest.mark.parametrize("seed", range(3))
def test_it_reaches_the_optimum_that_scipy_finds(loss, l2, seed):
    x, y = problem(loss, seed, n=40 if l2 else 80)
    best = (kinked_optimum if loss in KINKED else smooth_optimum)(loss, x, y, l2)
    x = x if l2 else wild(x)  # without a penalty, the units cannot matter
    model = lb.fit(loss, x, y, l2=l2)
    assert model.converged
    assert objective(loss, model, x, y, l2) == pytest.approx(best, rel=1e-7)
    assert model.history[-1] == pytest.approx(best, rel=1e-7)
    assert np.diff(model.history).max() <= 1e-14 * abs(best)


@every_loss
def test_weights_are_repeated_rows_and_a_row_of_weight_zero_is_absent(loss):
    x, y = problem(loss, 1)
    counts = np.arange(len(x)) % 3
    x[0] = 1e300
    weighted = lb.fit(loss, x, y, weights=counts * 1e200, l2=0.1)
    repeated = lb.fit(loss, x.repeat(counts, axis=0), y.repeat(counts), l2=0.1)
    assert weighted.history[-1] == pytest.approx(repeated.history[-1], rel=1e-8)
    np.testing.assert_allclose(weighted.coefficients, repeated.coefficients, atol=1e-3)


@pytest.mark.parametrize("loss", [lb.mse, lb.mae, lb.Quantile(0.1)])
@pytest.mark.parametrize(("scale", "offset"), [(1e-100, 0), (1e100, 0), (1, 1e9), (1e-6, -50)])
def test_the_units_of_y_do_not_matter(loss, scale, offset):
    x, y = problem(loss, 1, n=81)
    plain, moved = lb.fit(loss, x, y), lb.fit(loss, x, y * scale + offset)
    assert moved.converged
    np.testing.assert_allclose((moved.predict(x) - offset) / scale, plain.predict(x), atol=1e-4)


def test_counts_in_the_millions_do_not_overflow():
    x = np.arange(10.0)
    model = lb.fit(Poisson(), x, np.exp(12 + 0.8 * x))
    assert (model.intercept, *model.coefficients) == pytest.approx((12, 0.8))


def test_a_loss_may_start_at_zero_and_go_below_it():
    class Shifted(Poisson):
        def value(self, y, z):
            return super().value(y, z) - 1

    model = lb.fit(Shifted(), [0, 1], [2, 6])
    assert (model.intercept, *model.coefficients) == pytest.approx(np.log([2, 3]))


@pytest.mark.parametrize("shape", [(50, 5), (10, 60)])
def test_ridge_on_raw_columns_matches_its_closed_form(shape):
    x, y = problem(lb.mse, 1, *shape)
    x = x * np.logspace(-3, 3, shape[1]) + 100
    stacked = np.r_[x - x.mean(axis=0), np.sqrt(len(x) * 0.3 / 2) * np.eye(shape[1])]
    exact = np.linalg.lstsq(stacked, np.r_[y - y.mean(), np.zeros(shape[1])])[0]
    np.testing.assert_allclose(lb.fit(lb.mse, x, y, l2=0.3).coefficients, exact, atol=1e-11)


@pytest.mark.parametrize("loss", [lb.mse, lb.mae, lb.logistic])
def test_constant_and_repeated_columns_change_nothing(loss):
    x, y = problem(loss, 1, n=81, columns=2)
    plain = lb.fit(loss, x, y)
    padded = np.c_[x, x[:, 0], np.full(len(x), 0.1), np.zeros(len(x))]
    a, b = plain.coefficients
    expected = [a / 2, b, a / 2, 0, 0]
    np.testing.assert_allclose(lb.fit(loss, padded, y).coefficients, expected, atol=1e-7)
    converted = np.c_[x, 1.8 * x[:, 0] + 1e6]  # the same column again, but for rounding
    scores = lb.fit(loss, converted, y).predict(converted)
    np.testing.assert_allclose(scores, plain.predict(x), atol=1e-6)


@pytest.mark.parametrize("l2", [0, 1])
@pytest.mark.parametrize(("loss", "best"), [(lb.mse, 60), (lb.mae, 31), (lb.Quantile(0.1), 28)])
def test_with_no_useful_column_it_finds_the_best_constant(loss, best, l2):
    model = lb.fit(loss, np.ones(5), [28, 30, 31, 31, 180], l2=l2)
    assert (model.intercept, *model.coefficients) == pytest.approx((best, 0), abs=1e-9)


@pytest.mark.parametrize("loss", [lb.mse, lb.mae, lb.log_cosh, lb.Huber(1)])
@pytest.mark.parametrize(("n", "scale"), [(1, 1), (6, 1), (6, 0)])
def test_more_columns_than_rows_fit_exactly(loss, n, scale):
    x, y = problem(loss, 1, n, columns=40)
    np.testing.assert_allclose(lb.fit(loss, x, y * scale).predict(x), y * scale, atol=1e-9)


@pytest.mark.parametrize("seed", range(1, 8, 2))
def test_a_tiny_penalty_on_separable_classes_gives_the_widest_margin(seed):
    x, y = problem(lb.multiclass_hinge, seed, n=20, columns=18)
    widest = lb.fit(lb.multiclass_hinge, x, y, l2=1e-3)
    assert lb.multiclass_hinge(y, widest.predict(x)) < 1e-9  # so a smaller l2 changes nothing
    tiny = lb.fit(lb.multiclass_hinge, x, y, l2=1e-6)
    assert tiny.history[-1] * 1000 == pytest.approx(widest.history[-1], rel=1e-5)


def test_thousands_of_parameters():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(200, 100)), np.arange(200) % 20
    model = lb.fit(CE, x, y, l2=0.01)
    gradient = x.T @ CE.grad(y, model.predict(x)) + 0.01 * model.coefficients
    assert np.abs(gradient).max() < 1e-6


@pytest.mark.parametrize(
    ("loss", "x", "y", "cause"),
    [
        (lb.logistic, [1, 2, 3, 4], [-1, -1, 1, 1], "separable"),
        (lb.exponential, [1, 2, 2, 3], [-1, -1, 1, 1], "separable"),
        (lb.Focal(BCE), [1, 2, 3, 4], [0, 0, 1, 1], "separable"),
        (CE, [0, 1, 0, 1, 5, 6], [0, 0, 1, 1, 2, 2], "separable"),
        (CE, datasets.penguins().X, datasets.penguins().y, "separable"),
        (BCE, datasets.breast_cancer().X, datasets.breast_cancer().y, "separable"),
        (Poisson(), [0, 0, 1, 1], [0, 0, 2, 3], "no minimum"),
        (BCE, [1, 2, 3], [1, 1, 1], "class has no rows"),
        (CE, [1, 2, 3, 4], [1, 2, 1, 2], "Number the classes from 0"),
    ],
)
def test_it_says_when_there_is_no_minimum(loss, x, y, cause):
    with pytest.warns(ConvergenceWarning, match=cause) as caught:
        model = lb.fit(loss, x, y)
    assert not model.converged
    assert np.isfinite(model.predict(x)).all()
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("loss", "l2"), [(lb.hinge, 0), (lb.squared_hinge, 0), (lb.logistic, 1e-9)]
)
def test_separable_classes_are_fine_when_a_minimum_exists(loss, l2):
    data = datasets.breast_cancer()
    x, y = data.X / data.X.std(axis=0), 2 * data.y - 1
    model = lb.fit(loss, x, y, l2=l2)
    assert model.converged
    assert np.mean(np.sign(model.predict(x)) == y) > 0.99


@pytest.mark.parametrize(
    ("value", "slope"),
    [
        (lambda y, z: (z - y) ** 2, lambda y, z: 2 * (y - z)),
        (lambda y, z: (z - y) ** 2, lambda y, z: z - y),
        (lambda y, z: np.exp(z) - y * z, lambda y, z: np.exp(z) - 1 / y),
        (lambda y, z: -y * z, lambda y, z: -y),
    ],
)
def test_a_faulty_loss_is_never_reported_as_converged(value, slope):
    with pytest.warns(ConvergenceWarning):
        assert not lb.fit(loss_of(value, slope), [1, 2, 3, 4], [2, 3, 7, 9]).converged


def test_input_in_every_usual_form_gives_the_same_model_and_is_left_alone():
    x, y = np.array([[1.0], [2], [4], [7], [200]]), np.array([2.0, 3, 9, 13, 250])
    x.flags.writeable = y.flags.writeable = False
    clean = lb.fit(lb.mae, x, y)
    for other in (
        lb.fit(lb.mae, x.ravel().tolist(), y[:, None]),
        lb.fit(lb.mae, x.astype(np.uint8), y.astype(np.float16)),
        lb.fit(lb.mae, pd.DataFrame(x), pd.Series(y, index=[4, 3, 2, 1, 0])),
    ):
        assert other.intercept == clean.intercept
        assert other.coefficients.tolist() == clean.coefficients.tolist()
    assert type(clean.intercept) is float


def test_classes_may_be_indices_one_hot_rows_or_soft_labels():
    x, y = problem(CE, 1)
    model = lb.fit(CE, x, y)
    assert (model.intercept.shape, model.coefficients.shape) == ((3,), (4, 3))
    np.testing.assert_allclose(model.coefficients.sum(axis=1), 0, atol=1e-9)
    np.testing.assert_array_equal(lb.fit(CE, x, np.eye(3)[y]).coefficients, model.coefficients)
    student = lb.fit(CE, x, lb.softmax(model.predict(x)))
    np.testing.assert_allclose(student.coefficients, model.coefficients, atol=1e-7)


def test_several_outputs_are_fitted_side_by_side():
    x, y = problem(lb.mse, 1, n=81)
    for loss, factor in (lb.mse, -2), (lb.mae, 1e12), (SQUARED, -2):
        pair = np.c_[y, 5 + factor * y]
        one, both = lb.fit(loss, x, y), lb.fit(loss, x, pair)
        np.testing.assert_allclose(both.coefficients, np.outer(one.coefficients, [1, factor]))
        assert both.history[-1] == pytest.approx(loss(pair, both.predict(x)))
    ridges = [lb.fit(loss, x, pair, l2=0.3) for loss in (lb.mse, SQUARED)]
    np.testing.assert_allclose(ridges[0].coefficients, ridges[1].coefficients)
    assert ridges[0].history[-1] == pytest.approx(objective(lb.mse, ridges[0], x, pair, 0.3))


@pytest.mark.parametrize("loss", [lb.mse, lb.mae, lb.logistic, lb.hinge, CE, lb.poisson])
@pytest.mark.parametrize("offset", [0, 1e4])
def test_without_an_intercept_a_column_of_ones_takes_its_place(loss, offset):
    x, y = problem(loss, 1, n=81)
    ones = np.c_[np.ones(81), x + offset]
    plain, bare = lb.fit(loss, x, y), lb.fit(loss, ones, y, intercept=False)
    assert bare.converged
    assert not np.any(bare.intercept)
    np.testing.assert_allclose(bare.predict(ones), plain.predict(x), atol=1e-5)


def test_without_an_intercept_every_column_is_penalised():
    x, y = problem(lb.mse, 1)
    x, y = np.c_[np.ones(80), x + 3], y + 10
    exact = np.linalg.solve(x.T @ x / 80 + 0.25 * np.eye(5), x.T @ y / 80)
    np.testing.assert_allclose(lb.fit(lb.mse, x, y, l2=0.5, intercept=False).coefficients, exact)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_gaussian_nll_finds_each_groups_mean_and_spread(scale):
    group = np.arange(60) % 2
    y = scale * (100 + np.random.default_rng(0).normal(3 * group, 1 + 20 * group))
    mean, log_sigma = lb.fit(lb.gaussian_nll, group, y).predict([0, 1]).T
    np.testing.assert_allclose(mean, [y[::2].mean(), y[1::2].mean()], rtol=1e-6)
    np.testing.assert_allclose(np.exp(log_sigma), [y[::2].std(), y[1::2].std()], rtol=1e-6)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_any_library_s_table_is_fitted_and_predicted(make):
    a, b = [0, 1, 0], [0.0, 0.0, 1.0]
    model = lb.fit(lb.mse, make({"a": a, "b": b}), [1, 3, 4])
    assert model.columns == ("a", "b")
    assert model.predict(make({"a": a[::-1], "b": b[::-1]})) == pytest.approx([4, 3, 1])
    with pytest.raises(ValueError, match="in that order"):
        model.predict(make({"b": b, "a": a}))
    with pytest.raises(ValueError, match=r"X\[0, 1\] is a date"):
        model.predict(make({"a": a, "b": [datetime.date(2020, 1, 1)] * 3}))


def test_predict_takes_rows_and_refuses_other_columns():
    frame = pd.DataFrame({"a": [0, 1, 0], "b": [0, 0, 1]})
    model = lb.fit(lb.mse, frame, [1, 3, 4])
    assert model.predict([1, 1]) == pytest.approx(6)
    assert model.predict(frame) == pytest.approx([1, 3, 4])
    assert lb.fit(lb.mse, [0, 1], [1, 3]).predict([2, 3]) == pytest.approx([5, 7])
    with pytest.raises(ValueError, match="in that order"):
        model.predict(frame[["b", "a"]])
    with pytest.raises(ValueError, match=r"X has shape \(1, 3\)"):
        model.predict([[1, 2, 3]])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"loss": lb.binary_cross_entropy}, "Use binary_cross_entropy_with_logits"),
        ({"loss": lb.Focal(lb.categorical_cross_entropy)}, r"Focal\(categorical.*_with_logits"),
        ({"loss": lb.kl_divergence}, "categorical_cross_entropy_with_logits"),
        ({"loss": lb.Huber}, "loss is Huber.*ready to call"),
        ({"loss": lb.hinge}, r"y\[0\] is 0.*2\*y - 1"),
        ({"loss": CE, "y": [0, 1.5, 1]}, r"y\[1\] is 1.5"),
        ({"loss": CE, "y": [0, -1, 1]}, r"y\[1\] is -1"),
        ({"loss": CE, "y": [0, 1, 1e12]}, r"y\[2\]"),
        ({"loss": lb.multiclass_hinge, "y": [[0.5, 0.5]] * 3}, "hard labels"),
        ({"X": [[1, 2], [3, np.nan], [5, 6]]}, r"X\[1, 1\] is NaN"),
        ({"X": [1, np.inf, 2]}, r"X\[1\] is inf"),
        ({"X": pd.DataFrame({"a": [1, 2, 3], "b": list("xyz")})}, r"X\[0, 1\] is the text"),
        ({"X": np.ones((3, 2, 2))}, "Flatten"),
        ({"X": []}, "X is empty"),
        ({"y": [1, 2]}, "X has 3 rows"),
        ({"y": [1, None, 2]}, r"y\[1\] is missing"),
        ({"weights": [1, -1, 1]}, r"weights\[1\]"),
        ({"weights": [0, 0, 0]}, "all zero"),
        ({"y": [1e200, 0, 1]}, "Rescale y"),
        ({"l2": -1}, "l2 is -1"),
        ({"intercept": 2.5}, "intercept is 2.5"),
        ({"loss": lb.Dice()}, "Dice.*masks"),
        ({"loss": lb.gaussian_nll, "y": [[0, 1]] * 3}, "one number a row"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        lb.fit(**{"loss": lb.mse, "X": [1, 2, 3], "y": [0, 1, 1], **changes})
