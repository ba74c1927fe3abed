from math import inf, log, pi

import numpy as np
from loss_catalogue import assert_close, calls, draw, each

import lossbook as lb


def test_poisson_is_tweedie_at_power_1():
    y, z = [0, 0, 1, 4, 9], [-800, 2, 0.5, -3, 30]
    for ours, general in zip(calls(lb.poisson), calls(lb.Tweedie(1)), strict=True):
        assert_close(ours(y, z, reduction="none"), general(y, z, reduction="none"))


@each([lb.poisson, *(lb.Tweedie(power) for power in (1, 1.01, 1.5, 1.99, 2))])
def test_a_perfect_prediction_costs_nothing_and_none_costs_less(loss):
    y, _ = draw(loss, 200)
    assert loss(y, np.log(y)) == 0
    for miss in (1e-16, -1e-15, 1e-12, -1e-8):
        assert loss(y, np.log(y) + miss, reduction="none").min() >= 0


def test_the_gaussian_keeps_its_constant_and_is_never_clamped():
    assert_close(lb.gaussian_nll(3, [5, log(2)]), 0.5 + log(2) + 0.5 * log(2 * pi))
    assert lb.gaussian_nll(3, [3, -1e300]) == -1e300
    assert_close(lb.gaussian_nll.grad(3, [3, -1e300]), [0, 1])
    assert lb.gaussian_nll(3, [4, -1e300]) == inf
