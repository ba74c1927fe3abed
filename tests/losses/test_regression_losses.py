import math

import numpy as np
from loss_catalogue import assert_close, each

import lossbook as lb


def test_squared_error_has_no_half():
    assert lb.mse([28, 30], [31, 29]) == 5
    assert_close(lb.mse.grad([28, 30], [31, 29]), [3, -1])


def test_a_perfect_column_of_predictions_costs_nothing():
    assert lb.mse([1, 2, 3], [[1], [2], [3]]) == 0


def test_pixels_do_not_wrap_around():
    assert lb.mae(np.uint8([0, 255]), np.uint8([255, 1])) == 254.5


def test_the_weighted_mean_divides_by_the_sum_of_the_weights():
    assert lb.mae([0, 0, 0], [1, 4, 100], weights=[6, 2, 0]) == 1.75


def test_log_cosh_neither_overflows_nor_rounds_to_zero():
    expected = [1000 - math.log(2), 5e-21, 2000 - math.log(2)]
    assert_close(lb.log_cosh(0, [1000, 1e-10, -2000], reduction="none"), expected)


def test_huber_has_two_straight_tails_and_is_not_smooth_l1():
    r = [-10, -3, 1, 3, 10]
    assert_close(lb.Huber(3)(0, r, reduction="none"), [25.5, 4.5, 0.5, 4.5, 25.5])
    assert_close(lb.Huber(3).grad(0, r, reduction="none"), [-3, -3, 1, 3, 3])


def test_quantile_charges_tau_for_each_unit_too_low():
    assert_close(lb.Quantile(0.75)(10, [6, 14], reduction="none"), [3, 1])
    assert_close(lb.Quantile(0.75).grad(10, [6, 14], reduction="none"), [-0.75, 0.25])


@each([lb.mse, lb.mae, lb.log_cosh, lb.Huber(2), lb.Quantile(0.9)])
def test_a_perfect_prediction_has_no_loss_and_no_slope(loss):
    assert loss(2.5, 2.5) == loss.grad(2.5, 2.5) == 0


def test_huber_is_curved_only_between_its_joins():
    assert_close(lb.Huber(3).hessian(0, [-4, -3, 0, 2.9, 3], reduction="none"), [0, 0, 1, 1, 0])
