from dataclasses import dataclass

import numpy as np
import pytest
from loss_catalogue import CROSS_ENTROPIES, LOSSES, each, loss_of

import lossbook as lb
from lossbook.checks import NotAttemptedError, check_slope


def square(y, z):
    return (z - y) ** 2


def root(y, z):
    return np.abs(z - y) ** 0.5


def coupled_dice(y, p):
    return np.full_like(p, 1 - (2 * y @ p + 1) / (y.sum() + p.sum() + 1))


def coupled_dice_slope(y, p):
    total = y.sum() + p.sum() + 1
    return len(p) * ((2 * y @ p + 1) / total**2 - 2 * y / total)


MASKS = {"truth": lb.Probabilities(), "prediction": lb.Probabilities()}

RIGHT = [
    *LOSSES,
    *(lb.Huber(delta) for delta in (1e-3, 300)),
    *(lb.Tweedie(power) for power in (1.01, 1.5, 2)),
    *(lb.Focal(loss, gamma) for loss in CROSS_ENTROPIES for gamma in (0, 0.5, 5)),
    lb.Dice(),
    lb.Dice(0),
    lb.Tversky(0.3, 0.7),
    loss_of(coupled_dice, coupled_dice_slope, **MASKS),
    loss_of(
        lambda y, z: root(y, z) ** 3,
        lambda y, z: 1.5 * np.sign(z - y) * root(y, z),
        lambda y, z: 0.75 / root(y, z),
    ),
    loss_of(lambda y, z: 1.0 * (y * z <= 0), lambda y, z: 0 * z, truth=lb.Labels(-1, 1)),
    loss_of(lambda y, z: 1e-12 * square(y, z), lambda y, z: 2e-12 * (z - y)),
    loss_of(
        lambda y, z: 1 - np.exp(-square(y, z)), lambda y, z: 2 * (z - y) / np.exp(square(y, z))
    ),
    loss_of(
        lambda y, z: z - y * np.log(z),
        lambda y, z: 1 - y / z,
        lambda y, z: y / z**2,
        truth=lb.Interval(low=0),
        prediction=lb.Interval(low=0),
    ),
]


@each(RIGHT)
def test_a_right_loss_passes(loss):
    check_slope(loss)


@each([*LOSSES, lb.Dice(), lb.Tweedie(2)])
def test_a_slope_that_is_slightly_off_fails(loss):
    declared = {name: getattr(loss, name) for name in ("truth", "prediction", "sample_shape")}
    declared |= {"__init__": lambda self: vars(self).update(vars(loss))}  # for class weights
    with pytest.raises(AssertionError, match=r"(?s)^Mine\.slope is not right.*1\.001 times"):
        check_slope(loss_of(loss.value, lambda y, z: 1.001 * loss.slope(y, z), **declared))


@dataclass(frozen=True)
class FixedDelta(lb.Huber):
    def slope(self, y, z):
        return (z - y).clip(-1, 1)


class Bent(type(lb.gaussian_nll)):
    def curvature(self, y, z):
        return super().curvature(y, z) * [1, 0.5]


@pytest.mark.parametrize(
    ("loss", "says"),
    [
        (loss_of(square, lambda y, z: 2 * (y - z)), "(?s)derivative of `value`.*the sign"),
        (loss_of(square, lambda y, z: 2 * (z - y) / len(z)), "number of samples twice"),
        (loss_of(square, lambda y, z: 2 * np.mean(z - y)), "slope of its own"),
        (loss_of(square, lambda y, z: 2 * np.subtract(z, y, out=z)), "changes its input"),
        (loss_of(square, lambda y, z: 2 * (z - y), lambda y, z: 0 * z + 1),
         "(?s)Mine.curvature.*returned  .1.*expected  .2.*derivative of `slope`.*0.5 times"),
        (loss_of(lb.hinge.value, lb.hinge.slope, lambda y, z: 0 * z + 0.01, truth=lb.hinge.truth),
         "Mine.curvature"),
        (loss_of(lb.mae.value, lambda y, z: (z - y) / abs(z - y)), "except at a kink"),
        (loss_of(lb.mae.value, lambda y, z: 1.0 * (z > y)), "y_pred is too low"),
        (loss_of(lb.log_cosh.value, lambda y, z: np.sinh(z - y) / np.cosh(z - y)), "overflow"),
        (loss_of(coupled_dice, lambda y, p: coupled_dice_slope(y, p) / len(p), **MASKS), "twice"),
        (FixedDelta(2), "as if delta were 1, but delta is 2"),
        (Bent(), "Bent.curvature"),
    ],
)  # fmt: skip
def test_a_slip_is_named(loss, says):
    with pytest.raises(AssertionError, match=says):
        check_slope(loss)


def test_misuse_is_named():
    with pytest.raises(ValueError, match=r"loss is Huber.*ready to call"):
        check_slope(lb.Huber)
    with pytest.raises(ValueError, match="leave the averaging to Loss"):
        check_slope(loss_of(lambda y, z: square(y, z).mean(), square))
    with pytest.raises(ValueError, match="read-only"):
        check_slope(loss_of(lambda y, z: np.subtract(z, y, out=z) ** 2, square))
    with pytest.raises(NotAttemptedError):
        check_slope(type("Mine", (lb.Loss,), {"value": staticmethod(square)})())


def test_a_flat_stretch_is_not_called_a_kink():
    ramp = loss_of(lambda y, z: np.clip(1 - y * z, 0, 2), lambda y, z: -y * (abs(z) < 1))
    with pytest.raises(AssertionError, match="derivative of `value`") as caught:
        check_slope(ramp)
    assert "kink" not in str(caught.value)
