"""Published figures, reproduced with lossbook's own losses, data and fit."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from loss_catalogue import Poisson

import lossbook as lb
from lossbook import datasets

pytestmark = pytest.mark.filterwarnings("error")


def printed(model, places):
    return [round(float(number), places) for number in (model.intercept, *model.coefficients)]


def test_longley_least_squares_from_nist():
    data = datasets.longley()
    assert lb.fit(lb.mse, data.X, data.y).intercept == pytest.approx(-3482258.63459582, rel=1e-11)


def test_stack_loss_least_absolute_deviations():
    data = datasets.stack_loss()
    model = lb.fit(lb.mae, data.X, data.y)
    assert printed(model, 6) == [-39.689855, 0.831884, 0.573913, -0.060870]
    assert round(lb.mae(data.y, model.predict(data.X), reduction="sum"), 8) == 42.08115942


def test_stack_loss_huber_with_a_re_estimated_scale():
    data = datasets.stack_loss()
    model = lb.fit(lb.mse, data.X, data.y)
    for _ in range(50):
        scale = np.median(np.abs(data.y - model.predict(data.X))) / NormalDist().inv_cdf(0.75)
        model = lb.fit(lb.Huber(1.345 * scale), data.X, data.y)
    assert round(scale, 6) == 2.440536
    assert printed(model, 6) == [-41.026498, 0.829384, 0.926066, -0.127847]


def test_engel_median_regression():
    data = datasets.engel()
    assert printed(lb.fit(lb.Quantile(0.5), data.X, data.y), 5) == [81.48225, 0.56018]


def test_anes_multinomial_logit():
    data, loss = datasets.anes96(), lb.categorical_cross_entropy_with_logits
    logits = lb.fit(loss, data.X, data.y).predict(data.X)
    assert round(-loss(data.y, logits, reduction="sum"), 6) == -1461.922747


def test_rand_poisson_model():
    data, loss = datasets.rand_hie(), Poisson()
    scores = lb.fit(loss, data.X, data.y).predict(data.X)
    log_factorials = sum(math.lgamma(count + 1) for count in data.y)
    assert round(-loss(data.y, scores, reduction="sum") - log_factorials, 5) == -62419.58856


def test_cs231n_hinge_and_softmax():
    scores = [-2.85, 0.86, 0.28]
    assert round(lb.multiclass_hinge(2, scores), 2) == 1.58
    assert round(lb.categorical_cross_entropy_with_logits(2, scores), 2) == 1.04


def test_focal_loss_of_lin_et_al():
    plain, focal = lb.binary_cross_entropy, lb.Focal(lb.binary_cross_entropy, gamma=2)
    assert plain(1, 0.9) / focal(1, 0.9) == pytest.approx(100)
    assert round(plain(1, 0.968) / focal(1, 0.968), 1) == 976.6
    prior = lb.fit(lb.binary_cross_entropy_with_logits, np.zeros(100), np.arange(100) < 1)
    assert round(prior.intercept, 3) == -4.595
