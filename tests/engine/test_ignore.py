"""An ignored sample is as good as absent, whatever the loss, the layout and the reduction."""

import itertools

import numpy as np
import pytest
from loss_catalogue import (
    BCE,
    CCE,
    CCE_LOGITS,
    CLASS_LOSSES,
    ENTRY_LOSSES,
    LOSSES,
    MASK_LOSSES,
    assert_close,
    calls,
    draw,
    each,
    refused,
)

import lossbook as lb

nan = np.nan
REDUCTIONS = ("mean", "sum", "none")
KEPT = np.array([[0, 1, 1, 0, 1], [0, 0, 0, 0, 0], [1, 1, 1, 1, 1], [1, 0, 0, 1, 0]], bool)


def padded(y, z, kept, label):
    y, z = y.astype(float), z.copy()
    y[~kept], z[~kept] = label, nan
    return y, z


def assert_as_if_dropped(loss, y, z, kept, label):
    rng = np.random.default_rng(0)
    given = padded(y, z, kept, label)
    options = [None, rng.uniform(1, 2, len(kept)), rng.uniform(1, 2, kept.shape)]
    for call, weights, reduction in itertools.product(calls(loss), options, REDUCTIONS):
        left = None if weights is None else np.broadcast_to(weights.T, kept.T.shape).T[kept]
        expected = call(y[kept], z[kept], weights=left, reduction=reduction)
        actual = call(*given, weights=weights, ignore=label, reduction=reduction)
        if np.ndim(expected):
            assert not actual[~kept].any()
            actual = actual[kept]
        assert_close(actual, expected, atol=1e-15)


@each(LOSSES)
@pytest.mark.parametrize(("label", "cut"), [(-100, False), (nan, True)])
def test_ignoring_is_dropping(loss, label, cut, request):
    if cut:
        request.getfixturevalue("small_blocks")
    for kept in [KEPT.ravel()] + [KEPT] * (loss not in MASK_LOSSES):
        y, z = draw(loss, shape=kept.shape)
        assert_as_if_dropped(loss, y, z, kept, label)
    if isinstance(loss.truth, lb.Classes):
        assert_as_if_dropped(loss, np.eye(3)[y], z, kept, label)


@each(MASK_LOSSES)
@pytest.mark.parametrize("cut", [False, True])
def test_an_ignored_pixel_leaves_its_mask(loss, cut, request):
    if cut:
        request.getfixturevalue("small_blocks")
    kept = np.stack([KEPT, KEPT & False, ~KEPT, KEPT | True])
    rng, weights = np.random.default_rng(0), np.array([1, 9, 2, 5])
    y, p = rng.integers(2, size=kept.shape), rng.random(kept.shape)
    given = np.where(kept, y, 255).astype("u1"), np.where(kept, p, nan)
    values, slopes = np.zeros(4), np.zeros(p.shape)
    for i in (0, 2, 3):
        alone = y[i][kept[i]], p[i][kept[i]]
        values[i], slopes[i][kept[i]] = loss(*alone), loss.grad(*alone)
    assert_close(loss(*given, ignore=255, reduction="none"), values)
    assert_close(loss(*given, ignore=255), values.sum() / 3)
    assert_close(loss(*given, ignore=255, weights=weights), values @ weights / 8)
    assert_close(loss.grad(*given, ignore=255, weights=weights), (slopes.T * weights).T / 8)


@each(LOSSES)
def test_when_nothing_or_everything_is_ignored(loss):
    y, z = draw(loss)
    void = padded(y, z, np.zeros(6, bool), -100)
    for call in calls(loss):
        assert_close(call(y, z, ignore=-100), call(y, z))
        for reduction in ("sum", "none"):
            nothing = np.zeros_like(call(y, z, reduction=reduction))
            assert_close(call(*void, ignore=-100, reduction=reduction), nothing)
        with refused("Every sample has the ignored label -100", 'reduction="sum"'):
            call(*void, ignore=-100)
        with refused("Every sample of positive weight"):
            call(*padded(y, z, np.arange(6) > 0, -100), ignore=-100, weights=np.arange(6) == 0)


@each(ENTRY_LOSSES)
def test_with_scalars_and_columns(loss):
    kept = KEPT[0]
    y, z = draw(loss, 5)
    labels, predictions = padded(y, z, kept, -100)
    for call in calls(loss):
        assert_close(call(labels, z[0], ignore=-100), call(y[kept], z[0]), atol=1e-15)
        assert call(-100, nan, ignore=-100, reduction="none") == 0
        expected = call(labels, predictions, ignore=-100)
        assert_close(call(labels[:, None], predictions, ignore=-100), expected)
        assert_close(np.squeeze(call(labels, predictions[:, None], ignore=-100)), expected)


@pytest.mark.parametrize(
    ("kind", "label"),
    [("u1", 255), ("i1", -100), ("u8", 2**64 - 1), ("f2", 255), ("f4", 1e20), ("O", -1), ("?", 0)],
)
def test_labels_of_any_type(kind, label):
    y, z = np.array([1, label], kind), np.array([[1.0, 2.0], [nan, nan]])
    assert CCE_LOGITS(y, z, ignore=label) == CCE_LOGITS(1, z[0])
    assert CCE_LOGITS(y[:, None], z, ignore=np.array(label)) == CCE_LOGITS(1, z[0])
    assert lb.mse(y, [3, nan], ignore=label) == 4


def test_a_label_that_the_type_cannot_hold_matches_nothing():
    assert lb.mae(np.uint8([156, 0]), 0, ignore=-100) == 78
    assert lb.mae(np.int8([-1, 3]), 0, ignore=255) == 2


@pytest.mark.parametrize("label", [-100, 255, 0])
@pytest.mark.parametrize("reduction", REDUCTIONS)
def test_against_pytorchs_ignore_index(label, reduction):
    torch = pytest.importorskip("torch", reason='needs PyTorch: pip install -e ".[peers]"')
    rng = np.random.default_rng(0)
    y = np.where(KEPT, rng.integers(3, size=(2, 4, 5)), label)
    by_class = np.array([0.5, 1, 3])
    logits = torch.tensor(rng.normal(size=(2, 3, 4, 5)), requires_grad=True)
    expected = torch.nn.functional.cross_entropy(
        logits, torch.tensor(y), torch.tensor(by_class), ignore_index=label, reduction=reduction
    )
    expected.sum().backward()
    options = {"weights": by_class[y % 3], "ignore": label, "reduction": reduction}
    z = logits.movedim(1, -1)
    assert_close(CCE_LOGITS(y, z, **options), expected.detach().numpy())
    assert_close(CCE_LOGITS.grad(y, z, **options), logits.grad.movedim(1, -1).numpy(), atol=1e-15)


@each(LOSSES)
@pytest.mark.parametrize("where", [(0, 1), (3, 3)], ids=["first that counts", "last"])
def test_a_fault_is_named_by_its_place_among_the_ignored(loss, where, small_blocks):
    for k, name in enumerate(["y_true", "y_pred"]):
        given = padded(*draw(loss, shape=KEPT.shape), KEPT, -100)
        index = (*where, 1)[: given[k].ndim]
        given[k][index] = np.inf
        with refused(f"{name}{list(index)} is inf"):
            loss(*given, ignore=-100)


@pytest.mark.parametrize(
    ("loss", "y", "z", "parts"),
    [
        (lb.hinge, [-100, 1, 0], 0, ["y_true[2] is 0", "2*y - 1"]),
        (lb.hinge, [-100, 0, 1], 0, ["y_true[1] is 0", "2*y - 1"]),
        (BCE, [[-100], [1], [-1]], [0, 0, 0], ["y_true[2, 0] is -1", "(y + 1) / 2"]),
        (BCE, [-100, 1], [[nan], [3]], ["y_pred[1, 0] is 3", "with_logits"]),
        (BCE, [-100, 1], 3, ["y_pred is 3"]),
        (CCE, [-100, 0], [[0, 0], [0.5, 0.6]], ["y_pred[1] sums to 1.1"]),
        (CCE, [[-100], [2]], [[0, 0], [0, 1]], ["y_true[1, 0] is 2", "0 to 1"]),
        (CCE, [[-100, -100], [-100, 1]], [[0, 0], [0, 1]], ["y_true[1, 0] is -100"]),
        (CCE_LOGITS, [-100, 0], np.full((2, 2), -np.inf), ["y_pred[1] has every class masked"]),
        (lb.Dice(), [-100, 1], [7, 2], ["y_pred[1] is 2"]),
    ],
)
def test_the_fix_is_the_same_as_without_padding(loss, y, z, parts):
    with refused(*parts):
        loss(y, z, ignore=-100)


@pytest.mark.parametrize("label", [[1, 2], True, np.array([True, False]), "void", 1j])
def test_ignore_is_one_number(label):
    with pytest.raises(ValueError, match=r"^ignore is"):
        lb.mse([1, 2], [1, 2], ignore=label)


@each(CLASS_LOSSES)
def test_a_class_cannot_be_ignored_among_rows(loss):
    with refused("ignore is 0, which is a class"):
        loss(np.eye(3), np.eye(3), ignore=0)
