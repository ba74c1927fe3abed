"""What every loss takes, and the shape of what it gives back."""

import copy
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from loss_catalogue import (
    CCE,
    CLASS_LOSSES,
    ENTRY_LOSSES,
    LOSSES,
    Poisson,
    assert_close,
    calls,
    draw,
    each,
)

import lossbook as lb


def labelled(x):
    """A pandas object whose index would scramble it, if anything paired by label."""
    index = np.random.default_rng(x.size + int(x.sum())).permutation(len(x))
    return (pd.Series if x.ndim == 1 else pd.DataFrame)(x, index=index)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


FORMS = {
    "list": np.ndarray.tolist,
    "tuple of rows": tuple,
    "pandas": labelled,
    "nullable": lambda x: labelled(x).astype("Float64"),
    "categorical": lambda x: labelled(x).astype("category"),
    "objects": lambda x: x.astype(object),
    "Fortran order": np.asfortranarray,
    "strided": lambda x: np.repeat(x[::-1], 2, axis=0)[::-2],
    "big-endian": lambda x: x.astype(">f8"),
    "long double": lambda x: x.astype(np.longdouble),
    "read-only": read_only,
    "nothing masked": lambda x: np.ma.array(x, mask=False),
}


@each(LOSSES)
def test_any_form_gives_the_same_result_and_is_left_unchanged(loss):
    clean = [*draw(loss), np.arange(6.0)]
    for name, form in FORMS.items():
        y, z, weights = given = [form(x) for x in clean]
        before = copy.deepcopy(given)
        for call in calls(loss):
            expected = call(*clean[:2], weights=clean[2])
            assert_close(call(y, z, weights=weights), expected, atol=1e-16)
        assert all(np.array_equal(*pair) for pair in zip(given, before, strict=True)), name


@each(LOSSES)
@pytest.mark.parametrize("kind", ["float16", "bfloat16", "float32", "float64"])
def test_tensors_even_those_that_record_gradients(loss, kind):
    torch = pytest.importorskip("torch", reason='needs PyTorch: pip install -e ".[peers]"')
    y, z = draw(loss)
    tensor = torch.tensor(z, dtype=getattr(torch, kind), requires_grad=True)
    assert loss(torch.tensor(y), tensor) == loss(y, tensor.tolist()) == loss(y, list(tensor))


@pytest.mark.parametrize("kind", ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8"])
def test_integers_do_not_wrap(kind):
    low, high = np.iinfo(kind).min, np.iinfo(kind).max
    y, z = np.array([low, high], kind), np.array([high, low], kind)
    assert_close(lb.mse(y, z), float(high - low) ** 2)
    assert_close(lb.mae.grad(y, z), [0.5, -0.5])
    assert_close(lb.mae([0, 0], [1, 3], weights=np.array([high, high], kind)), 2.0)
    many = np.full((1, 300), 1 / 300)
    assert_close(CCE(np.array([100], kind), many), np.log(300))


def test_small_floats_are_computed_in_float64():
    big = np.array([60000, -60000], np.float16)
    assert lb.mse(big, -big, weights=abs(big)) == 120000.0**2
    assert lb.mse.grad(big, -big).dtype == np.float64
    assert lb.exponential(np.int8(-1), np.float32(100)) == pytest.approx(np.exp(100), rel=1e-14)


def test_booleans_and_exact_numbers():
    assert lb.mse([True, False], [False, False], weights=[True, True]) == 0.5
    assert_close(CCE([True, False], [[0.5, 0.5], [0.5, 0.5]]), np.log(2))
    assert lb.mae([Decimal("0.5"), 10**30], [Fraction(1, 4), 10**30]) == 0.125
    assert lb.mae(range(3), pd.array([1, 2, 3], dtype="Int64")) == 1


@each(LOSSES)
def test_reductions(loss):
    y, z = draw(loss)
    weights = np.array([2, 0, 1, 0.5, 3, 1])
    each_loss, each_slope = loss(y, z, reduction="none"), loss.grad(y, z, reduction="none")
    assert (each_loss.shape, each_slope.shape) == ((6,), z.shape)
    assert type(loss(y, z)) is type(loss(y, z, weights=weights, reduction="sum")) is float
    assert_close(loss(y, z), each_loss.mean())
    assert_close(loss(y, z, reduction="sum"), each_loss.sum())
    assert_close(loss(y, z, weights=weights), each_loss @ weights / 7.5)
    assert_close(loss(y, z, weights=weights, reduction="none"), each_loss * weights)
    for call in calls(loss)[1:]:
        entries = call(y, z, reduction="none")
        assert_close(call(y, z), entries / 6)
        assert_close(call(y, z, weights=weights, reduction="none"), (entries.T * weights).T)
        assert_close(call(y, z, weights=weights), (entries.T * weights).T / 7.5)


@each(ENTRY_LOSSES)
def test_a_column_is_the_same_samples_as_a_vector(loss):
    y, z = draw(loss)
    weights = np.arange(6.0)
    for a, b in [(y, z[:, None]), (y[:, None], z), (y[:, None], z[:, None])]:
        assert loss(a, b, weights=weights[:, None]) == loss(y, z, weights=weights)
        assert_close(loss.grad(a, b), loss.grad(y, z).reshape(b.shape))
        assert loss(a, b, reduction="none").shape == min(a.shape, b.shape)


@each(ENTRY_LOSSES)
def test_a_scalar_pairs_with_every_entry(loss):
    y, z = draw(loss)
    same_y, same_z = np.full(6, y[0]), np.full(6, z[0])
    assert_close(loss(y[0], z), loss(same_y, z))
    assert_close(loss(y, z[0], weights=range(6)), loss(y, same_z, weights=range(6)))
    assert_close(loss.grad(y[0], z), loss.grad(same_y, z))
    assert_close(loss.grad(y, z[0]), loss.grad(y, same_z).sum(), atol=1e-15)
    assert_close(loss.grad(y, z[0], reduction="none"), loss.grad(y, same_z, reduction="none"))
    for call in calls(loss):
        assert_close(call(y[0], z[0], reduction="none"), call(y, z, reduction="none")[0])


@each(ENTRY_LOSSES)
def test_any_number_of_dimensions_with_one_weight_a_row(loss):
    y, z = draw(loss, shape=(3, 3, 3))
    weights = np.array([1.0, 0, 4])
    flat = {"y_true": y.ravel(), "y_pred": z.ravel(), "weights": np.repeat(weights, 9)}
    assert_close(loss(y, z, weights=weights), loss(**flat))
    assert_close(loss.grad(y, z, weights=weights), loss.grad(**flat).reshape(3, 3, 3))


@each(CLASS_LOSSES)
def test_a_vector_of_classes_is_one_sample(loss):
    y, z = draw(loss, 1)
    for truth in (y, y[0]):
        assert loss(truth, z[0]) == loss(truth, z) == loss(y, z)
        assert_close(loss(truth, z[0], reduction="none"), loss(y, z))
        assert_close(loss.grad(truth, z[0], weights=[3]), loss.grad(y, z)[0])


def test_class_indices_as_a_column_floats_or_one_for_all():
    p = [[0.5, 0.25, 0.25]] * 3  # square, and yet a vector of truths is one index a row
    assert_close(CCE([0, 1, 0], p), np.log(2) * 4 / 3)
    assert CCE([[0], [1], [0]], p) == CCE([0.0, 1.0, 0.0], p) == CCE([0, 1, 0], p)
    assert_close(CCE(1, p), np.log(4))


@pytest.mark.parametrize("kind", [np.float32, np.float16])
@pytest.mark.parametrize("classes", [3, 1000, 50_000])
def test_a_low_precision_softmax_sums_to_one_closely_enough(kind, classes):
    with np.errstate(under="ignore"):
        z = np.random.default_rng(0).normal(0, 2, (20, classes)).astype(kind)
        powers = np.exp(z - z.max(axis=1, keepdims=True))
        p = powers / powers.sum(axis=1, keepdims=True)
    y = p.argmax(axis=1)
    expected = -np.log(p.max(axis=1).astype(float))
    assert_close(CCE(y, p), expected.mean())
    assert_close(CCE(y[:3], p[:3].tolist()), expected[:3].mean())


@each(LOSSES)
def test_no_negative_zero_is_ever_printed(loss):
    y, z = draw(loss, 40)
    for call in calls(loss):
        result = call(y, z, weights=np.arange(40) % 2, reduction="none")
        assert not np.signbit(result[result == 0]).any()


def test_the_callers_floating_point_settings_are_left_alone():
    before = np.geterr()
    assert lb.exponential(1, -1000) == np.inf
    assert np.geterr() == before


def test_what_a_loss_declares():
    focal = lb.Focal(lb.binary_cross_entropy, 1, 0.25)
    assert (lb.mse.name, lb.kl_divergence.name) == ("mse", "kl_divergence")
    assert focal.name == "Focal(binary_cross_entropy, gamma=1.0, alpha=0.25)"
    assert repr(lb.Huber(2)) == lb.Huber(2).name == "Huber(delta=2.0)"
    assert focal.with_logits == lb.Focal(lb.binary_cross_entropy_with_logits, 1, 0.25)
    for name, loss in vars(lb).items():
        if isinstance(loss, lb.Loss):
            assert loss.name == name
            assert loss.on_probabilities == (loss.with_logits is not None)


def test_a_readers_own_loss():
    assert_close(Poisson()([0, 3], [0, 1], weights=[1, 3]), (1 + 3 * (np.e - 3)) / 4)
    assert Poisson().name == "poisson"


def test_importing_loads_nothing_but_numpy():
    code = (
        "import sys, numpy; before = set(sys.modules); import lossbook;"
        "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert loaded.strip() == "{'lossbook'}"
