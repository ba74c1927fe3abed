"""The shapes that networks produce: sequences, images and masks."""

import numpy as np
import pytest
from loss_catalogue import (
    CCE,
    CCE_LOGITS,
    CLASS_LOSSES,
    LOSSES,
    MASK_LOSSES,
    assert_close,
    calls,
    draw,
    each,
    refused,
)

import lossbook as lb


def channels_first(x):
    """The same array, stored with its last axis second."""
    return np.moveaxis(np.moveaxis(x, -1, 1).copy(), 1, -1)


@each([loss for loss in LOSSES if loss not in MASK_LOSSES])
@pytest.mark.parametrize("cut", [False, True])
def test_each_position_is_a_sample_however_it_is_stored(loss, cut, request):
    shape = (3, 2, 3)
    y, z = draw(loss, shape=shape)
    flat = y.reshape(18, *y.shape[3:]), z.reshape(18, *z.shape[3:])
    rows, samples = np.array([1.0, 0, 4]), np.arange(18.0)
    if cut:
        request.getfixturevalue("small_blocks")
    options = [(None, None), (rows, rows.repeat(6)), (samples.reshape(shape), samples)]
    for call in calls(loss):
        for weights, spread in options:
            for reduction in ("mean", "none"):
                expected = call(*flat, weights=spread, reduction=reduction)
                if np.ndim(expected):
                    expected = expected.reshape(shape if call is loss else z.shape)
                for store in (np.asarray, channels_first, np.asfortranarray):
                    actual = call(store(y), store(z), weights=weights, reduction=reduction)
                    assert_close(actual, expected, atol=1e-15)


@each(MASK_LOSSES)
def test_a_mask_has_any_shape_and_a_flat_array_is_one(loss):
    y, p = draw(loss, shape=(3, 2, 5))
    flat = y.reshape(3, -1), p.reshape(3, -1)
    values, slopes = loss(*flat, reduction="none"), loss.grad(*flat, reduction="none")
    assert_close(loss(y, channels_first(p), reduction="none"), values)
    assert_close(loss.grad(y, channels_first(p), reduction="sum"), slopes.reshape(p.shape))
    assert_close(loss(y[0].ravel(), p[0].ravel(), reduction="none"), values[0])
    assert_close(loss.grad(y[0].ravel(), p[0].ravel()), slopes[0])
    assert_close(loss(1, p), loss(np.ones(p.shape), p))
    with refused("one weight a row: (3,)"):
        loss(y, p, weights=y)
    with pytest.raises(NotImplementedError, match="has no hessian"):
        loss.hessian(y, p)


def test_a_gaussian_takes_one_pair_or_a_column_of_truths():
    y, z = draw(lb.gaussian_nll)
    for call in calls(lb.gaussian_nll):
        assert_close(call(y[0], z[0]), call(y, z, reduction="none")[0])
        assert_close(call(y[:, None], z), call(y, z))
        assert_close(call(y[0], z), call(np.full(6, y[0]), z))


@each(CLASS_LOSSES)
@pytest.mark.parametrize("shape", [(2, 4, 5), (2, 7), (2, 4, 1)])
def test_classes_on_axis_1_are_told_to_move(loss, shape):
    y, z = draw(loss, shape=shape)
    first = np.moveaxis(z, -1, 1)
    truths = [y] if y.ndim == z.ndim else [y, y[:, None], np.eye(3)[y]]
    if shape[-1] > 1:
        truths.append(np.moveaxis(truths[-1], -1, 1))
    for truth in truths:
        with refused("np.moveaxis(y_pred, 1, -1)"):
            loss(truth, first)


def test_classes_on_axis_1_when_the_shapes_happen_to_fit():
    y, p = draw(CCE, shape=(2, 3, 3))
    for options in ({}, {"ignore": 255}):
        with refused("y_pred", "along axis 1", "np.moveaxis"):
            CCE(y, np.moveaxis(p, -1, 1), **options)
    with refused("y_true[0, 0] is 4", "np.moveaxis"):
        CCE_LOGITS(np.full((2, 5), 4), np.zeros((2, 5, 3)))
