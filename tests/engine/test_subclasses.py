"""Losses and domains that a reader writes."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pytest
from loss_catalogue import BCE, assert_close, refused

import lossbook as lb

nan = np.nan


class Pooled:
    """A Dice loss over the whole input, in which every entry depends on all the others."""

    def value(self, y, p):
        return np.full(p.shape, 1 - 2 * (y * p).sum() / (y.sum() + p.sum()))

    def slope(self, y, p):
        return np.full(p.shape, p.sum())


class FromScratch(Pooled, lb.Loss):
    pass


class Mixed(Pooled, type(BCE)):
    pass


class Derived(type(lb.mse)):
    value, slope = Pooled.value, Pooled.slope


@pytest.mark.parametrize("loss", [FromScratch(), Mixed(), Derived()], ids=lambda loss: loss.name)
@pytest.mark.parametrize("side", [128, 512])
def test_a_loss_that_declares_nothing_sees_the_whole_input(loss, side):
    y = np.zeros((side, side))
    y[: side // 8] = 1
    assert_close(loss(y, y / 2), 1 / 3)
    assert_close(loss.grad(y, y / 2, reduction="sum"), np.full(y.shape, y.sum() / 2))
    y[-1] = 255
    assert_close(loss(y, y / 2, ignore=255), 1 / 3)
    with pytest.raises(NotImplementedError, match="has no hessian"):
        loss.hessian(0, 0)


def test_a_subclass_that_keeps_the_formulas_keeps_their_curvature():
    class Counts(type(lb.mse)):
        truth = lb.Interval(low=0)

    assert Counts().hessian(1, 3) == 2
    assert not Counts.separable


def test_a_declaration_survives_slots_and_other_base_classes():
    @dataclass(frozen=True, slots=True)
    class Mine(lb.Loss, Generic[TypeVar("T")], separable=True):
        name = "my own"

    assert Mine[float].separable
    assert Mine().__name__ == "my own"


@pytest.mark.parametrize(
    "formula",
    [
        lambda r: r / r.sum(axis=-1, keepdims=True),
        lambda r: r - r.mean(axis=0),
        lambda r: r * r.sum(axis=(1, 2), keepdims=True),
        lambda r: r * [1, 2, 3],
        lambda r: r * r[..., [2]],
    ],
)
def test_a_formula_along_an_axis_is_not_flattened_by_ignoring(formula):
    class Along(lb.Loss):
        def value(self, y, z):
            return formula(z - y)

    y = np.arange(12.0).reshape(2, 2, 3)
    with refused("Along works along an axis", "sample_shape = (...,)"):
        Along()(y, 20, ignore=4)


class Positive(lb.Domain):
    """It draws no samples, which only the checks need."""

    def holds(self, x):
        return bool((x > 0).all())

    def complaint(self, name, x):
        return f"{name} holds {x.min():g}."


class PositiveRows(Positive):
    per_class = True


@pytest.mark.parametrize("truth", [Positive(), PositiveRows()])
def test_a_readers_own_domains(truth):
    class Ratio(lb.Loss):
        prediction = PositiveRows()

        def value(self, y, z):
            return (y / z).sum(axis=1)

    Ratio.truth = truth
    y, z = np.array([[-1, -1], [1, 2], [3, 4]]), np.array([[nan, nan], [1, 1], [2, 2]])
    assert Ratio().per_class
    assert Ratio()(y[1:], z[1:]) == Ratio()(y, z, ignore=-1) == 3.25
    with refused("y_true holds -1"):
        Ratio()(y, z)
    z[2, 1] = -5
    with refused("y_pred holds -5"):
        Ratio()(y, z, ignore=-1)


@pytest.mark.parametrize(("keep", "shape", "kind"), [(True, (8,), "i"), (False, (8, 3), "f")])
def test_class_formulas_get_a_row_for_each_sample(keep, shape, kind):
    class Spy(lb.Loss):
        truth, prediction = lb.Classes(keep_indices=keep), lb.ClassScores()

        def value(self, y, z):
            assert (y.shape, y.dtype.kind, z.shape, z.dtype) == (shape, kind, (8, 3), float)
            return z[:, 0]

    assert Spy()(np.ones((2, 4), "f4"), np.ones((2, 4, 3), "f4")) == 1
