import pytest
from loss_catalogue import assert_close, each

import lossbook as lb


def test_hinge_beyond_on_inside_and_across_the_margin():
    y, z = [1, -1, 1, -1], [2, -1, 0.25, 2]
    assert_close(lb.hinge(y, z, reduction="none"), [0, 0, 0.75, 3])
    assert_close(lb.hinge.grad(y, z, reduction="none"), [0, 0, -1, 1])
    assert_close(lb.squared_hinge(y, z, reduction="none"), [0, 0, 0.5625, 9])
    assert_close(lb.squared_hinge.grad(y, z, reduction="none"), [0, 0, -1.5, 6])


@each([lb.hinge, lb.squared_hinge, lb.logistic, lb.exponential])
def test_labels_0_and_1_are_never_guessed_at(loss):
    with pytest.raises(ValueError, match=r"y_true\[2\] is 0.*use 2\*y - 1"):
        loss([1, 1, 0], [0.5, 2, -1])


def test_logistic_is_binary_cross_entropy_with_other_labels():
    z = [-50, 0.3, 50]
    expected = lb.binary_cross_entropy_with_logits([0, 0, 1], z, reduction="none")
    assert_close(lb.logistic([-1, -1, 1], z, reduction="none"), expected)


def test_multiclass_hinge_sums_over_the_wrong_classes():
    z = [3, 2.5, 2, 1.5]  # the last class sits exactly on the kink
    assert lb.multiclass_hinge(1, z) == 1.5 + 0.5
    assert_close(lb.multiclass_hinge.grad(1, z), [1, -2, 1, 0])


def test_multiclass_hinge_keeps_its_margin_beside_huge_scores():
    assert lb.multiclass_hinge(0, [1e20, 1e20]) == 1


@each([lb.hinge, lb.squared_hinge])
def test_no_curvature_at_the_kink(loss):
    assert loss.hessian(1, 1) == 0
