"""Results that fit in a float64, though a step on the way to them does not."""

import math
from dataclasses import dataclass

import numpy as np
import pytest
from loss_catalogue import BCE, CCE_LOGITS, LOSSES, assert_close, draw, each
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
    for call in (loss, loss.grad):
        assert_close(call(y, z, weights=weights * scale), call(y, z, weights=weights))


@each(LOSSES)
def test_extreme_input_gives_no_nan(has_range, loss):
    if loss.on_probabilities:
        z = np.array([0.0, -0.0, 5e-324, 1e-310, 0.5, 1.0])
        z = np.stack([z, 1 - z, 0 * z], axis=1) if loss.per_class else z
    else:
        z = np.array([-1.7e308, -1e200, -800, 5e-324, 800, 1e200, 1.7e308])
        z = np.stack([z, -z, z], axis=1) if loss.per_class else z
    if type(loss).__name__ == "Poisson":
        z = z[1:-1]  # a reader's own formula may subtract one infinity from another
    for seed in range(8):
        y, _ = draw(loss, len(z), seed)
        for call in (loss, loss.grad):
            for weights in (None, np.arange(len(z)) % 2):
                assert not np.isnan(call(y, z, weights=weights, reduction="none")).any()
                assert not np.isnan(call(y, z, weights=weights)).any()


def test_a_formula_that_cannot_take_long_doubles():
    @dataclass(frozen=True)
    class FullPoisson(lb.Loss):
        def value(self, y, z):
            return np.exp(z) - y * z + gammaln(y + 1)

    assert_close(FullPoisson()([2, 2], [0, 800], reduction="none"), [1 + math.log(2), math.inf])
