"""`converged` is true at any scale: the model is right, or else `fit` says that it is not."""

import warnings

import numpy as np
import pytest
from loss_catalogue import each, loss_of
from scipy.optimize import linprog, minimize, nnls

import lossbook as lb
from lossbook import datasets
from lossbook.train import ConvergenceWarning

pytestmark = pytest.mark.filterwarnings("error")

rng = np.random.default_rng(0)
X = rng.normal(size=(200, 3))
Y = X @ [1, 2, 3] + 0.1 * rng.normal(size=200)
SIGNS = np.sign(Y + 2 * rng.normal(size=200))


TUBE = loss_of(
    lambda y, z: np.maximum(0, abs(z - y) - 0.05),
    lambda y, z: np.sign(z - y) * (abs(z - y) > 0.05),
    name="Tube",
)
ROBUST = [lb.mae, lb.Huber(1), lb.log_cosh, lb.Quantile(0.3), TUBE]


def changed(array, place, value):
    array = array.copy()
    array[place] = value
    return array


def assert_right_or_flagged(expected, loss, x, y, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        model = lb.fit(loss, x, y, **options)
    assert [warning.category for warning in caught] == [ConvergenceWarning] * (not model.converged)
    if model.converged:
        np.testing.assert_allclose(model.coefficients[: len(expected)], expected, rtol=1e-4)


def widest_margin(x, y):
    """The hard-margin coefficients, from the closest points of the two classes' convex hulls."""
    sums = 1e4 * np.array([y > 0, y < 0])
    shares = nnls(np.vstack([x.T * y, sums]), np.r_[np.zeros(x.shape[1]), 1e4, 1e4])[0]
    gap = shares * y @ x
    return 2 * gap / (gap @ gap)


@each(ROBUST)
@pytest.mark.parametrize("fill", [1e20, -9.97e36, 1.7e308])
@pytest.mark.parametrize("rows", [1, 40])
def test_a_fill_value_in_y_pulls_no_harder_than_any_outlier(loss, fill, rows):
    mild = lb.fit(loss, X, changed(Y, slice(rows), np.copysign(1000, fill)))
    wild = lb.fit(loss, X, changed(Y, slice(rows), fill))
    assert wild.converged
    np.testing.assert_allclose(wild.coefficients, mild.coefficients, rtol=1e-7)
    np.testing.assert_allclose(wild.coefficients, [1, 2, 3], atol=0.2)


@each([lb.mse, *ROBUST])
def test_a_fill_value_that_has_a_column_to_itself(loss):
    without = lb.fit(loss, X[1:], Y[1:]).coefficients
    assert_right_or_flagged(without, loss, np.c_[X, np.arange(200) == 0], changed(Y, 0, 1e20))


@each([lb.logistic, lb.hinge, lb.squared_hinge])
@pytest.mark.parametrize("fill", [1e8, 1e20, 1e37])
def test_a_fill_value_in_x_on_the_right_side_of_the_boundary(loss, fill):
    without = lb.fit(loss, X[1:], SIGNS[1:]).coefficients
    assert_right_or_flagged(without, loss, changed(X, (0, 0), fill * SIGNS[0]), SIGNS)


@each([lb.mse, lb.mae])
def test_a_whole_row_of_fill_values_in_x_is_named(loss):
    with pytest.warns(ConvergenceWarning, match="missing values"):
        assert not lb.fit(loss, changed(X, 0, 1e20), Y).converged


@pytest.mark.parametrize("scale", [1, 1e5, 1e12])
@pytest.mark.parametrize("seed", range(5))
def test_separable_classes_in_huge_units_get_the_widest_margin(scale, seed):
    x, y = np.random.default_rng(seed).normal(size=(20, 50)), np.resize([1, -1, -1], 20)
    best = widest_margin(x, y) / scale
    model = lb.fit(lb.hinge, x * scale, y, l2=1e-4)
    assert model.converged
    np.testing.assert_allclose(model.coefficients, best, rtol=1e-4)
    penalty = 0.5e-4 * model.coefficients @ model.coefficients
    assert penalty == pytest.approx(0.5e-4 * best @ best, rel=1e-6, abs=0)
    assert lb.hinge(y, model.predict(x * scale)) <= 1e-6 * penalty
    assert_right_or_flagged(best, lb.squared_hinge, x * scale, y, l2=1e-9)


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_amounts_of_any_size(scale):
    for loss in (lb.poisson, lb.Tweedie(1.5), lb.Tweedie(2)):
        model = lb.fit(loss, X, scale * np.exp(X @ [1, 1, 0.5]))
        assert (model.intercept, *model.coefficients) == pytest.approx((np.log(scale), 1, 1, 0.5))


def test_a_readers_loss_with_both_a_kink_and_a_curve():
    both = loss_of(
        lambda y, z: abs(z - y) + (z - y) ** 2,
        lambda y, z: np.sign(z - y) + 2 * (z - y),
        name="Both",
    )
    # First the slopes add up to 2 (4c − 9) + 2. Then, at the kink c = 1, they jump across 0.
    for y, best in ([0, 0, 1, 8], 2), ([0, 1, 1, 2.5], 1):
        assert lb.fit(both, np.zeros(4), y).intercept == pytest.approx(best, abs=1e-4)


def test_crammer_singer_on_two_classes_is_the_hinge():
    crammer_singer = loss_of(
        lambda y, z: np.max(z + 1 - y, axis=1) - np.sum(y * z, axis=1),
        lambda y, z: np.eye(z.shape[1])[np.argmax(z + 1 - y, axis=1)] - y,
        name="CrammerSinger",
        truth=lb.Classes(),
        prediction=lb.ClassScores(),
    )
    two = lb.fit(crammer_singer, X, SIGNS > 0, l2=0.2).coefficients
    np.testing.assert_allclose(two @ [-1, 1], lb.fit(lb.hinge, X, SIGNS, l2=0.1).coefficients)


def test_one_class_alone_under_the_hinge_needs_only_the_intercept():
    model = lb.fit(lb.hinge, X, np.ones(200), l2=1)
    assert model.converged
    assert model.intercept >= 1
    assert not model.coefficients.any()


def test_the_top_of_a_ridge_is_no_minimum():
    cauchy = loss_of(
        lambda y, z: np.log1p((z - y) ** 2),
        lambda y, z: 2 * (z - y) / (1 + (z - y) ** 2),
        name="Cauchy",
    )
    with pytest.warns(ConvergenceWarning, match="not convex"):
        assert not lb.fit(cauchy, [0, 0], [-5, 5]).converged
    assert lb.fit(cauchy, X, changed(Y, 0, 1e6)).coefficients == pytest.approx([1, 2, 3], abs=0.05)


@pytest.mark.parametrize("y", [np.ones(200), X @ [1, 2, 3]], ids=["constant", "exact"])
def test_without_noise_a_gaussian_has_no_best_sigma(y):
    with pytest.warns(ConvergenceWarning):
        assert not lb.fit(lb.gaussian_nll, X, y).converged


@pytest.mark.parametrize("seed", range(40))
def test_separable_classes_are_flagged_even_if_the_slopes_underflow(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(12, 12)) + 100
    with pytest.warns(ConvergenceWarning, match="separable"):
        lb.fit(lb.categorical_cross_entropy_with_logits, x, np.arange(12) % 4)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("seed", range(10))
def test_a_category_that_lacks_a_class_leaves_softmax_no_minimum(classes, seed):
    rng = np.random.default_rng(seed)
    group, y = np.arange(150) % 3, rng.permutation(np.arange(150) % classes)
    x = np.c_[np.eye(3)[group], rng.normal(size=150)]
    assert lb.fit(lb.categorical_cross_entropy_with_logits, x, y).converged
    y[(group == 0) & (y == 1)] = 0
    with pytest.warns(ConvergenceWarning, match="separable"):
        lb.fit(lb.categorical_cross_entropy_with_logits, x, y)


@pytest.mark.parametrize("seed", range(10))
def test_so_do_two_pairs_of_classes_that_a_line_separates(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(120, 3))
    y = 2 * (x @ [1, 1, 0] > 0) + rng.integers(2, size=120)
    with pytest.warns(ConvergenceWarning, match="separable"):
        lb.fit(lb.categorical_cross_entropy_with_logits, x, y)


@pytest.mark.parametrize("seed", range(10))
def test_a_bounded_loss_is_not_left_on_a_far_plateau(seed):
    bounded = loss_of(
        lambda y, z: 1 / (1 + np.exp(y * z)),
        lambda y, z: -y / (2 + 2 * np.cosh(z)),
        name="Sigmoid",
        truth=lb.Labels(-1, 1),
    )
    y = np.sign(X @ [1, -1, 0.5] + np.random.default_rng(seed).normal(size=200))
    best = minimize(lambda v: bounded(y, v[0] + X @ v[1:]) + 0.005 * v[1:] @ v[1:], np.zeros(4))
    assert lb.fit(bounded, X, y, l2=0.01).history[-1] == pytest.approx(best.fun)


@pytest.mark.parametrize("offset", [0, 10, 30, 1000])
def test_a_loss_that_gives_up_on_far_samples_still_finds_them(offset):
    welsch = loss_of(
        lambda y, z: -np.expm1(-((z - y) ** 2) / 2),
        lambda y, z: (z - y) * np.exp(-((z - y) ** 2) / 2),
        name="Welsch",
    )
    model = lb.fit(welsch, X, Y + offset)
    assert (model.intercept, *model.coefficients) == pytest.approx((offset, 1, 2, 3), abs=0.05)
    with pytest.warns(ConvergenceWarning, match="flat"):
        lb.fit(welsch, X, Y + 1000, intercept=False)


def test_a_loss_whose_samples_depend_on_each_other():
    variance = loss_of(
        lambda y, z: (z - y - np.mean(z - y)) ** 2,
        lambda y, z: 2 * (z - y - np.mean(z - y)),
        name="Variance",
    )
    expected = lb.fit(lb.mse, X, Y).coefficients
    np.testing.assert_allclose(lb.fit(variance, X, Y).coefficients, expected, rtol=1e-6)


@pytest.mark.parametrize(
    "loss",
    [
        loss_of(
            lambda y, z: np.float32(z - y) ** 2, lambda y, z: 2 * np.float32(z - y), name="Single"
        ),
        loss_of(lb.mse.value, lb.mse.slope, name="Flat", curvature=lambda y, z: 2.0),
        loss_of(lb.mse.value, lb.mse.slope, name="Slipped", curvature=lambda y, z: -2 + 0 * z),
    ],
)
def test_a_coarse_formula_or_an_odd_curvature_changes_nothing(loss):
    expected = lb.fit(lb.mse, X, Y).coefficients
    np.testing.assert_allclose(lb.fit(loss, X, Y).coefficients, expected, rtol=1e-6)


@pytest.mark.parametrize("tau", [0.9, 0.99])
def test_an_extreme_quantile_of_two_rows(tau):
    model = lb.fit(lb.Quantile(tau), [0.6, -4], [-1, 3], l2=0.01)
    assert model.predict([0.6, -4]) == pytest.approx([-1, 3])


def test_an_extreme_quantile_of_many_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(20_000, 10))
    y, loss = x[:, 0] + rng.standard_t(2, 20_000), lb.Quantile(0.999)
    design = np.c_[np.ones(20_000), x]
    dual = linprog(-y, A_eq=design.T, b_eq=np.zeros(11), bounds=(-0.001, 0.999))
    assert lb.fit(loss, x, y).history[-1] == pytest.approx(-dual.fun / 20_000, rel=1e-9)


def test_fill_values_in_x_are_named_and_leave_no_worse_a_model_than_zeros():
    x, y = changed(X, (slice(4), 0), 1e20), np.digitize(Y + 3 * SIGNS * X[:, 0], [-1, 1])
    with pytest.warns(ConvergenceWarning, match="missing values"):
        model = lb.fit(lb.multiclass_hinge, x, y, l2=0.01)
    assert model.history[0] == pytest.approx(2)


def test_the_multiclass_hinge_with_no_penalty_and_pixels_that_are_rarely_lit():
    digits = datasets.digits()
    x, y, classes = digits.X[:300, 16:32], digits.y[:300], np.eye(10)
    pairs = [(row, t, k) for row, t in zip(x, y, strict=True) for k in range(10) if k != t]
    margins = np.array([np.kron([1, *row], classes[t] - classes[k]) for row, t, k in pairs])
    dual = linprog(-np.ones(len(pairs)), A_eq=margins.T, b_eq=np.zeros(170), bounds=(0, 1))
    assert lb.fit(lb.multiclass_hinge, x, y).history[-1] == pytest.approx(-dual.fun / 300)
