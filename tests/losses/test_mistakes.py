"""The right value for each mistake that popular notes on loss functions repeat."""

import math

import numpy as np
import pytest

import lossbook as lb


def test_the_two_terms_of_binary_cross_entropy_are_added():
    assert lb.binary_cross_entropy(0, 0.9) == pytest.approx(2.303, abs=5e-4)
    # A soft label switches both terms on, so a minus between them would give 0 here.
    assert lb.binary_cross_entropy(0.5, 0.5) == pytest.approx(math.log(2))


def test_log_zero_is_minus_infinity_so_the_loss_is_plus_infinity():
    assert lb.binary_cross_entropy(0, 1) == math.inf
    assert lb.binary_cross_entropy(1, 0) == math.inf
    assert lb.categorical_cross_entropy(0, [0, 0.5, 0.5]) == math.inf
    assert lb.binary_cross_entropy(0, 0) == 0


def test_cross_entropy_grows_logarithmically_and_not_exponentially():
    tenfold_less_probable = 10.0 ** -np.arange(1, 13)
    losses = lb.binary_cross_entropy(1, tenfold_less_probable, reduction="none")
    assert np.diff(losses) == pytest.approx(math.log(10))

    wrong_logits = np.array([10.0, 20.0, 40.0, 80.0])
    losses = lb.binary_cross_entropy_with_logits(0, wrong_logits, reduction="none")
    assert losses == pytest.approx(wrong_logits, abs=5e-5)


def test_a_prediction_sums_to_one():
    with pytest.raises(ValueError, match=r"sums to 1\.1"):
        lb.categorical_cross_entropy(0, [0.8, 0.2, 0.1])
    assert lb.categorical_cross_entropy(0, [0.8, 0.1, 0.1]) == pytest.approx(-math.log(0.8))


@pytest.mark.parametrize(
    ("prediction", "nats", "bits", "base_ten"),
    [([0.8, 0.1, 0.1], 0.2231, 0.3219, 0.097), ([0.2, 0.4, 0.4], 1.6094, 2.3219, 0.699)],
)
def test_losses_are_in_nats_and_not_base_ten(prediction, nats, bits, base_ten):
    loss = lb.categorical_cross_entropy(0, prediction)
    assert loss == pytest.approx(nats, abs=5e-5)
    assert loss / math.log(2) == pytest.approx(bits, abs=5e-5)
    assert loss / math.log(10) == pytest.approx(base_ten, abs=5e-4)


def test_kl_is_summed_over_classes_and_averaged_over_samples():
    p = [[0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]
    q = [[0.7, 0.2, 0.1], [0.3, 0.3, 0.4]]
    assert lb.kl_divergence(p, q, reduction="none") == pytest.approx([0.1166, 0.3348], abs=5e-5)
    assert lb.kl_divergence(p, q) == pytest.approx(0.2257, abs=5e-5)
    assert lb.kl_divergence(p + p, q + q) == pytest.approx(lb.kl_divergence(p, q))


@pytest.mark.parametrize(("gamma", "weight"), [(1, 1e-2), (2, 1e-4), (3, 1e-6)])
def test_the_focal_weight_is_raised_to_gamma(gamma, weight):
    focal = lb.Focal(lb.binary_cross_entropy, gamma=gamma)
    assert focal(1, 0.99) / lb.binary_cross_entropy(1, 0.99) == pytest.approx(weight)


def test_the_log_is_of_the_prediction_and_not_the_label():
    assert lb.binary_cross_entropy(1, 0.9) == pytest.approx(0.1054, abs=5e-5)
    assert lb.categorical_cross_entropy([0, 1], [0.1, 0.9]) == pytest.approx(0.1054, abs=5e-5)


def test_the_default_is_the_mean_in_nats():
    classes, predictions = [0, 2], [[0.8, 0.1, 0.1], [0.3, 0.2, 0.5]]
    total = lb.categorical_cross_entropy(classes, predictions, reduction="sum")
    assert total == pytest.approx(0.9163, abs=5e-5)
    assert lb.categorical_cross_entropy(classes, predictions) == pytest.approx(0.4581, abs=5e-5)


@pytest.mark.parametrize("loss", [lb.mse, lb.mae], ids=lambda loss: loss.name)
def test_a_column_of_predictions_is_not_broadcast(loss):
    truth = np.array([28, 30, 32])
    column = truth[:, None]
    assert loss(truth, column) == 0
    assert loss(truth, column + 1) == 1
    assert loss.grad(truth, column).shape == (3, 1)
