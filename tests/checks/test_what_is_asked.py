"""`labels` and `extreme` make a check feed what a task states, and no more."""

import numpy as np
import pytest

import lossbook as lb
from lossbook.checks import CheckError, check_gradient, check_loss

BCE, CE = lb.binary_cross_entropy, lb.categorical_cross_entropy
CE_LOGITS = lb.categorical_cross_entropy_with_logits


def by_mask(y, p):
    return -np.log(p[y == 1]).mean()


def by_index(y, p):
    return -np.log(p[np.arange(len(y)), y]).mean()


def plain_softmax_loss(y, z, axis=1):
    return by_mask(y, np.exp(z) / np.exp(z).sum(axis, keepdims=True))


@pytest.mark.parametrize(
    "answer",
    [
        lambda y, p: -np.log(np.where(y == 1, p, 1 - p)).mean(),
        lambda y, p: -np.log(np.stack([1 - p, p])[y, np.arange(len(y))]).mean(),
    ],
    ids=["selects", "needs integers"],
)
def test_hard_labels_are_never_soft(answer):
    check_loss(answer, BCE, labels="hard")
    with pytest.raises(CheckError):
        check_loss(answer, BCE)


@pytest.mark.parametrize(
    ("answer", "right", "wrong", "says"),
    [
        (by_mask, "one-hot", "indices", "right for one-hot rows, but the labels are class indices"),
        (by_index, "indices", "one-hot", "right for class indices, but the labels are one-hot"),
    ],
)
def test_only_the_stated_form_of_labels_passes(answer, right, wrong, says):
    check_loss(answer, CE, labels=right)
    check_loss(answer, CE, labels="hard")
    with pytest.raises(CheckError, match=says):
        check_loss(answer, CE, labels=wrong)


def test_extremes_are_fed_only_if_asked_for():
    check_loss(plain_softmax_loss, CE_LOGITS, labels="one-hot", extreme=False)
    with pytest.raises(CheckError, match="overflow"):
        check_loss(plain_softmax_loss, CE_LOGITS, labels="one-hot")


def test_a_softmax_along_the_wrong_axis_is_named():
    with pytest.raises(CheckError, match="the wrong axis") as caught:
        check_loss(lambda y, z: plain_softmax_loss(y, z, 0), CE_LOGITS, labels="one-hot")
    assert "does not depend" not in str(caught.value)


def test_a_result_that_is_constant_only_for_one_sample_still_depends_on_the_prediction():
    def gradient(y, z):
        return (np.exp(z) / np.exp(z).sum(0) - y) / len(y)

    with pytest.raises(CheckError) as caught:
        check_gradient(gradient, CE_LOGITS, labels="one-hot")
    assert "does not depend" not in str(caught.value)


@pytest.mark.parametrize(
    ("loss", "labels"), [(lb.mse, "hard"), (BCE, "indices"), (CE, "onehot"), (CE, None)]
)
def test_a_form_that_the_loss_does_not_have_is_refused(loss, labels):
    with pytest.raises(ValueError, match="must be one of 'any'"):
        check_loss(by_mask, loss, labels=labels)
