"""Results that fit in a float64, though a step on the way to them does not."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from loss_catalogue import (
    BCE,
    CCE_LOGITS,
    CROSS_ENTROPIES,
    LOSSES,
    Poisson,
    assert_close,
    calls,
    draw,
    each,
    focal,
)
from scipy.special import gammaln

import lossbook as lb
from lossbook._engine import evaluation


@pytest.fixture(params=[np.longdouble, np.float64], ids=["this machine", "no long double"])
def has_range(request, monkeypatch):
    """Run once as here, and once as on Windows, whose long double is a float64."""
    monkeypatch.setattr(evaluation, "WIDE", np.dtype(request.param))
    return np.finfo(request.param).maxexp > 1024


def test_a_mean_whose_sum_overflows(has_range):
    for n in (3, 20_000, 250_000):
        assert_close(lb.mae(0, np.full(n, 1.5e308)), 1.5e308)
        assert lb.mae(0, np.full(n, 1.5e308), reduction="sum") == math.inf
    assert_close(lb.mae(0, [1.5e308] * 3, weights=[1, 2, 3]), 1.5e308)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: lb.mse(0, [2e154, 0, 0, 0]), 1e308),
        (lambda: lb.mae([-1e308, 0], [1e308, 0]), 1e308),
        (lambda: lb.log_cosh([-1e308, 0], [1e308, 0]), 1e308),
        (lambda: lb.Huber(0.25)(-1e308, 1e308), 5e307),
        (lambda: lb.Quantile(0.75)(-1e308, 1e308), 5e307),
        (lambda: lb.mse.grad(0, [1e308, 0, 0, 0])[0], 5e307),
        (lambda: lb.exponential([1, 1], [-710, 0]), math.exp(709) * (math.e / 2)),
        (lambda: lb.mse(0, 1e200, weights=[1e-300], reduction="sum"), 1e100),
        (lambda: CCE_LOGITS([0.75, 0.25], [1e308, -1e308]), 5e307),
        (lambda: -lb.Focal(BCE, 2, alpha=2**-20).grad(1, 2**-1030), 2.0**1010),
    ],
)
def test_an_overflow_on_the_way(has_range, call, expected):
    assert_close(call(), expected if has_range else math.inf)


def test_an_underflow_that_a_weight_undoes(has_range):
    actual = lb.mse(0, 1e-200, weights=[1e300], reduction="sum")
    assert_close(actual, 1e-100 if has_range else 0.0)
    actual = lb.mae(0, [0, 1e300], weights=[1e200, 1e-200])
    assert_close(actual, 1e-100 if has_range else 0.0)


@each(LOSSES)
@pytest.mark.parametrize("scale", [2.0**-1070, 2.0**-600, 2.0**1020])
def test_the_mean_ignores_the_scale_of_the_weights(has_range, loss, scale):
    y, z = draw(loss)
    weights = np.array([1, 2, 0, 7, 8, 3.0])
    for call in calls(loss):
        assert_close(call(y, z, weights=weights * scale), call(y, z, weights=weights))


@each([*LOSSES, *(focal(loss, gamma) for loss in CROSS_ENTROPIES for gamma in (0, 0.01, 1, 5))])
def test_extreme_input_gives_no_nan(has_range, loss):
    if loss.on_probabilities:
        z = np.array([0.0, -0.0, 5e-324, 1e-310, 1e-307, 1e-200, 0.5, 1.0])
        rows = np.stack([z, 1 - z, 0 * z], axis=1) if loss.per_class else np.tile(z, (4, 1)).T
    else:
        z = np.array([-1.7e308, -1e200, -800, -720, 5e-324, 720, 800, 1e200, 1.7e308])
        rows = np.stack([z, -z, z], axis=1)
    if loss is lb.gaussian_nll:
        rows = np.stack(np.meshgrid(z, z), axis=-1).reshape(-1, 2)
    z = rows if loss.sample_shape else z
    if isinstance(loss, Poisson):
        z = z[1:-1]  # a reader's own formula may subtract one infinity from another
    truths = [draw(loss, len(z), seed)[0] for seed in range(8)]
    if isinstance(loss.truth, lb.Interval) and not isinstance(loss, Poisson):
        ends = [loss.truth.low, 1e-300, loss.truth.high]
        truths += [np.full(truths[0].shape, end) for end in ends]
    for y in truths:
        for call in calls(loss):
            for weights in (None, np.arange(len(z)) % 2):
                assert not np.isnan(call(y, z, weights=weights, reduction="none")).any()
                assert not np.isnan(call(y, z, weights=weights)).any()


def test_the_weight_of_an_ignored_sample_sets_no_scale(has_range):
    assert_close(lb.mae([0, -1], [3, 3], weights=[1e-200, 1e200], ignore=-1), 3.0)


def test_a_focal_curvature_that_underflows_is_not_infinite(has_range):
    assert abs(lb.Focal(CCE_LOGITS, 0.01).hessian(0, [720, 0])).max() < 1e-300


def test_a_formula_that_cannot_take_long_doubles():
    @dataclass(frozen=True)
    class FullPoisson(lb.Loss):
        def value(self, y, z):
            return np.exp(z) - y * z + gammaln(y + 1)

    assert_close(FullPoisson()([2, 2], [0, 800], reduction="none"), [1 + math.log(2), math.inf])
