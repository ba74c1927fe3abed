from dataclasses import replace
from math import inf, log

import pytest
from loss_catalogue import BCE, BCE_LOGITS, CCE, CCE_LOGITS, assert_close

import lossbook as lb


def test_the_weight_is_one_minus_p_t_to_the_gamma():
    assert_close(lb.Focal(BCE)(1, 0.99) / BCE(1, 0.99), 1e-4)


def test_alpha_weighs_the_true_class_and_stays_out_of_the_denominator():
    assert_close(lb.Focal(BCE, 0, 0.25)([1, 0, 0], 0.5), (0.25 + 0.75 + 0.75) / 3 * log(2))
    assert_close(lb.Focal(CCE, 0, [3, 5])([0, 1], [[0.5, 0.5]] * 2), 4 * log(2))


@pytest.mark.parametrize("gamma", [0.01, 0.5, 1, 2, 5])
def test_the_limits_at_certainty(gamma):
    y, p = [1, 0, 1, 0], [1, 0, 0, 1]
    assert_close(lb.Focal(BCE, gamma)(y, p, reduction="none"), [0, 0, inf, inf])
    assert_close(lb.Focal(BCE, gamma).grad(y, p, reduction="none"), [0, 0, -inf, inf])
    assert_close(lb.Focal(BCE_LOGITS, gamma).grad(0, [-900, 900], reduction="none"), [0, 1])
    assert_close(lb.Focal(CCE, gamma).grad(0, [1, 0]), [0, 0])
    assert_close(lb.Focal(CCE, gamma).grad(1, [1, 0]), [0, -inf])
    assert_close(lb.Focal(CCE_LOGITS, gamma).grad(0, [3, -inf]), [0, 0])
    assert_close(lb.Focal(CCE_LOGITS, gamma).grad(1, [3, -inf]), [1, -1])


def test_gamma_0_keeps_the_slope_at_certainty():
    assert lb.Focal(BCE, 0).grad(1, 1) == -1


def test_a_class_of_alpha_0_costs_nothing_even_when_it_is_ruled_out():
    assert lb.Focal(BCE, 2, 0)(1, 0) == lb.Focal(BCE, 2, 0).grad(1, 0) == 0
    assert lb.Focal(CCE, 2, [1, 0])(1, [1, 0]) == 0
    assert_close(lb.Focal(CCE, 2, [1, 0]).grad(1, [1, 0]), [0, 0])


def test_parameters_are_copied_and_can_be_replaced():
    alpha = [1, 2]
    focal = lb.Focal(CCE, 2, alpha)
    alpha[0] = 9
    assert replace(focal, gamma=1) == lb.Focal(CCE, 1, (1, 2))


@pytest.mark.parametrize(("gamma", "when_right"), [(0, 1), (0.5, inf), (1, 2), (1.5, 0), (5, 0)])
def test_the_curvature_at_certainty(gamma, when_right):
    actual = lb.Focal(BCE, gamma).hessian([1, 0, 1, 0], [1, 0, 0, 1], reduction="none")
    assert_close(actual, [when_right, when_right, inf, inf])
    assert_close(lb.Focal(CCE, gamma).hessian(0, [1, 0]), [when_right, 0])
    for y in (0, 1):
        assert_close(lb.Focal(CCE_LOGITS, gamma).hessian(y, [3, -inf]), [0, 0])
