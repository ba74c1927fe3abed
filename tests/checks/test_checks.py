import math
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from loss_catalogue import Poisson
from numpy import abs, exp, log, maximum, mean, where
from scipy.special import expit, log_softmax, logsumexp, rel_entr, softmax, xlogy
from scipy.stats import norm

import lossbook as lb
from lossbook.checks import NotAttemptedError, check_call, check_gradient, check_loss

BCE, BCE_LOGITS = lb.binary_cross_entropy, lb.binary_cross_entropy_with_logits
CE, CE_LOGITS = lb.categorical_cross_entropy, lb.categorical_cross_entropy_with_logits
KL = lb.kl_divergence


class Tube(lb.Loss):
    """A reader's loss that is no dataclass."""

    def __init__(self, width):
        self.width = width

    def value(self, y, z):
        return maximum(0, abs(z - y) - self.width)

    def slope(self, y, z):
        return np.sign(z - y) * (abs(z - y) > self.width)


LOSSES = [
    *(value for value in vars(lb).values() if isinstance(value, lb.Loss)),
    *(lb.Huber(delta) for delta in (1e-3, 1, 2.5, 300)),
    lb.Quantile(0.9),
    lb.Focal(BCE, 0.5),
    lb.Focal(BCE_LOGITS, alpha=0.25),
    lb.Focal(CE),
    lb.Focal(CE_LOGITS, alpha=[1, 2, 3, 4, 5, 6]),
    lb.Tweedie(1.5),
    lb.Tweedie(2),
    lb.Dice(),
    lb.Tversky(0.3, 0.7, smooth=0),
    Poisson(),
    Tube(0.3),
]


def pick(y, rows):
    return rows[np.arange(len(y)), y]


def bce(y, p):
    return -mean(y * log(p) + (1 - y) * log(1 - p))


def huber(r, delta):
    return where(abs(r) <= delta, r**2 / 2, delta * (abs(r) - delta / 2))


def smooth_l1(r, beta):
    return where(abs(r) < beta, r**2 / (2 * beta), abs(r) - beta / 2)


def focal(y, p, gamma, alpha_t=1):
    p_t = where(y == 1, p, 1 - p)
    return -mean(alpha_t * (1 - p_t) ** gamma * log(p_t))


def naive_softmax(z):
    return exp(z) / exp(z).sum(axis=1, keepdims=True)


def one_shift_for_all_rows(y, z):
    z = z - z.max()
    return mean(log(exp(z).sum(axis=1)) - pick(y, z))


def central_differences(y, z):
    return np.array([lb.mse(y, z + h) - lb.mse(y, z - h) for h in 1e-5 * np.eye(len(z))]) / 2e-5


def message(check, *args, **named):
    with pytest.raises(AssertionError) as caught:
        check(*args, **named)
    return str(caught.value)


RIGHT_LOSSES = [
    (lb.mse, lambda y, z: sum((a - b) ** 2 for a, b in zip(y, z, strict=True)) / len(y)),
    (lb.mse, lambda y, z: (y @ y - 2 * y @ z + z @ z) / y.size),
    (lb.mse, lambda y, z: mean((y.astype("f4") - z.astype("f4")) ** 2)),
    (lb.mse, lambda y, z: pd.Series(y - z).pow(2).mean()),
    (lb.mse, lambda y, z: mean((y - z) ** 2, keepdims=True)),
    (lb.mae, lambda y, z: mean(np.sqrt((y - z) ** 2))),
    (lb.log_cosh, lambda y, z: mean(np.logaddexp(z - y, y - z) - log(2))),
    (lb.Huber(2), lambda y, z: mean(huber(y - z, 2))),
    (lb.Huber(1), lambda y, z: mean(smooth_l1(y - z, 1))),
    (lb.Quantile(0.9), lambda y, z: mean((y - z) * (0.9 - (y < z)))),
    (lb.hinge, lambda y, z: np.clip(1 - y * z, 0, None).mean()),
    (lb.logistic, lambda y, z: mean(maximum(0, -y * z) + log(1 + exp(-abs(z))))),
    (lb.exponential, lambda y, z: mean([math.exp(-m) for m in y * z])),
    (lb.multiclass_hinge, lambda y, z: mean(maximum(0, 1 + z.T - pick(y, z)).sum(axis=0) - 1)),
    (BCE, bce),
    (BCE, lambda y, p: -log(np.prod(p**y * (1 - p) ** (1 - y))) / len(y)),
    (BCE, lambda y, p: -mean(xlogy(y, p) + xlogy(1 - y, 1 - p))),
    (BCE_LOGITS, lambda y, z: mean(np.logaddexp(0, z) - y * z)),
    (CE, lambda y, p: -mean(np.sum(y * log(p), axis=1))),
    (CE, lambda y, p: -mean(log(pick(y, p)))),
    (CE_LOGITS, lambda y, z: mean(logsumexp(z, axis=1) - pick(y, z))),
    (CE_LOGITS, lambda y, z: -np.sum(y * log_softmax(z, axis=1)) / len(y)),
    (KL, lambda p, q: mean(np.sum(p * log(p / q), axis=1))),
    (KL, lambda p, q: rel_entr(p, q).sum() / len(p)),
    (lb.Focal(BCE), lambda y, p: focal(y, p, 2)),
    (lb.Focal(BCE, 2, 0.25), lambda y, p: focal(y, p, 2, where(y == 1, 0.25, 0.75))),
    (Poisson(), lambda y, z: mean(exp(z) - y * z)),
    (lb.poisson, lambda y, z: mean(exp(z) - y * z + xlogy(y, y) - y)),
    (lb.Tweedie(2), lambda y, z: mean(z - log(y) + y * exp(-z) - 1)),
    (lb.gaussian_nll, lambda y, z: -mean(norm.logpdf(y, z[:, 0], exp(z[:, 1])))),
    (lb.Dice(), lambda y, p: mean(1 - (2 * (y * p).sum(1) + 1) / ((y + p).sum(1) + 1))),
    (lb.Dice(0), lambda y, p: mean(1 - 2 * (y * p).sum((1, 2)) / (y + p).sum((1, 2)))),
    (BCE, lambda y, p: bce(y.astype("f4"), p.astype("f4"))),
]

RIGHT_GRADIENTS = [
    (lb.mse, lambda y, z: [2 * (b - a) / len(y) for a, b in zip(y, z, strict=True)]),
    (lb.mse, central_differences),
    (lb.mae, lambda y, z: where(z >= y, 1, -1) / len(y)),
    (lb.mae, lambda y, z: where(z > y, 1, -1) / len(y)),
    (lb.Quantile(0.9), lambda y, z: ((z > y) - 0.9) / len(y)),
    (lb.hinge, lambda y, z: where(y * z <= 1, -y, 0) / len(y)),
    (lb.logistic, lambda y, z: -y / (1 + exp(y * z)) / len(y)),
    (BCE, lambda y, p: (p - y) / (p * (1 - p)) / len(y)),
    (BCE_LOGITS, lambda y, z: (1 / (1 + exp(-z)) - y) / len(y)),
    (CE_LOGITS, lambda y, z: (softmax(z, axis=1) - y) / len(y)),
    (CE_LOGITS, lambda y, z: (softmax(z, axis=1) - np.eye(z.shape[1])[y]) / len(y)),
    (Tube(0.5), lambda y, z: np.sign(z - y) * (abs(z - y) >= 0.5) / len(y)),
]

WRONG_LOSSES = [
    (lb.mse, lambda y, z: mean((y - z) ** 2) / 2, "constant factor. The result is 0.5 times"),
    (lb.mse, lambda y, z: np.sum((y - z) ** 2), "a sum in place of the mean"),
    (lb.mse, lambda y, z: np.sum((y - z) ** 2) / 2, "(?s)a sum in place.*0.5 times"),
    (lb.mse, lambda y, z: mean((y - z) ** 2) / len(y), "number of samples twice"),
    (lb.mse, lambda y, z: mean((z[:, None] - y) ** 2), "mistake: broadcasting"),
    (lb.mse, lambda y, z: (z[:, None] - y) ** 2, "mistake: broadcasting"),
    (lb.mse, lambda y, z: mean((y - z) ** 2) ** 0.5, "square root"),
    (lb.mse, lambda y, z: mean(y - z) ** 2, "right for one sample"),
    (lb.mse, lambda y, z: (y - z) ** 2, r"shape \(2,\).*Take the mean"),
    (lb.mse, lambda y, z: round(mean((y - z) ** 2), 2), "close, but not exact"),
    (lb.mse, lambda y, z: mean(abs(y - z)), "No common mistake"),
    (lb.mse, lambda y, z: 4.0, "returned  4\n"),
    (lb.mse, lambda y, z: "4.0", "should return the mean loss"),
    (lb.mse, lambda y, z: print(mean((y - z) ** 2)), "(?s)printed   4.0.*`return` missing"),
    (lb.mse, lambda y: 0, "raised    TypeError"),
    (lb.mae, lambda y, z: mean(z - y), "the sign.*only when y_pred is too low"),
    (lb.mae, lambda y, z: np.median(abs(z - y)), "right for one sample"),
    (lb.log_cosh, lambda y, z: mean(log(np.cosh(z - y))), "overflow"),
    (lb.log_cosh, lambda y, z: mean([log(math.cosh(r)) for r in z - y]), "mistake: overflow"),
    (lb.log_cosh, lambda y, z: mean(np.logaddexp(z - y, y - z)), "always off by 0.6931"),
    (lb.Huber(2), lambda y, z: mean(smooth_l1(y - z, 2)), "0.5 times.*divided by delta"),
    (lb.Huber(2), lambda y, z: mean(smooth_l1(y - z, 1)), "as if delta were 1, but delta is 2"),
    (lb.Huber(2), lambda y, z: mean(where(abs(y - z) <= 2, (y - z) ** 2 / 2, 2 * abs(y - z))),
     "except when the error is large"),
    (lb.Huber(2), lambda y, z: mean(where(z - y <= 2, (y - z) ** 2 / 2, 2 * (z - y - 1))),
     "too low"),
    (lb.Huber(300), lambda y, z: mean((y - z) ** 2 / 2), "returned"),
    (lb.Huber(1e-3), lambda y, z: mean(1e-3 * (abs(y - z) - 5e-4)), "error is small"),
    (lb.Quantile(0.9), lambda y, z: lb.Quantile(0.9)(z, y), "swapped arguments"),
    (lb.Quantile(0.9), lambda y, z: lb.Quantile(0.75)(y, z), "as if tau were 0.75"),
    (lb.hinge, lambda y, z: mean(1 - y * z), "when the answer should be 0"),
    (lb.hinge, lambda y, z: mean(maximum(0, 1 + y * z)), "classes swapped"),
    (lb.hinge, lambda y, z: mean(maximum(0, 1 - (2 * y - 1) * z)), "coding of the labels"),
    (lb.hinge, lambda y, z: max(0, 1 - y * z), "raised    ValueError"),
    (lb.logistic, lambda y, z: mean(log(1 + exp(-y * z))), "overflow"),
    (lb.multiclass_hinge, lambda y, z: mean(maximum(0, 1 + z.T - pick(y, z)).sum(axis=0)),
     "always off by 1"),
    (BCE, lambda y, p: -mean(y * log(p) - (1 - y) * log(1 - p)),
     "(?s)returned  -2.303\n  expected  2.303.*the sign.*only when y_true is 0"),
    (BCE, lambda y, p: -mean(y * log(p)), "except when y_true is 0"),
    (BCE, lambda y, p: -bce(y, p), "mistake: the sign"),
    (BCE, lambda y, p: bce(p, y), "(?s)expected  0.1054.*swapped arguments"),
    (BCE, lambda y, p: bce(p, y.clip(1e-9, 1 - 1e-9)), "swapped arguments"),
    (BCE, lambda y, p: bce(y, p) / log(2), "base 2"),
    (BCE, lambda y, p: bce(y, p) / log(2) * len(y), "(?s)a sum in place.*base 2"),
    (BCE, lambda y, p: bce(y, p.clip(1e-15, 1 - 1e-15)), "clipping"),
    (BCE, lambda y, p: -mean(y * log(p + 1e-7) + (1 - y) * log(1 - p + 1e-7)), "epsilon"),
    (BCE, lambda y, p: bce(y, expit(p)), "one sigmoid too many"),
    (BCE, lambda y, p: focal(y, p, 0), "labels in between"),
    (BCE_LOGITS, lambda y, z: bce(y, expit(z)), r"(?s)\[800\].*overflow"),
    (BCE_LOGITS, lambda y, z: bce(y, expit(z).clip(1e-12, 1 - 1e-12)), "clipping"),
    (BCE_LOGITS, bce, "negative number"),
    (CE, lambda y, p: -mean(np.log10(pick(y, p))), "base 10"),
    (CE, lambda y, p: -mean(y * log(p)), "a mean over the classes"),
    (CE, lambda y, p: -mean(log(p[:, y])), "mistake: broadcasting"),
    (CE, lambda y, p: -np.sum(p * log(y)) / len(y), "swapped arguments"),
    (CE, lambda y, p: -log(pick(y, p)), "Take the mean"),
    (CE, lambda y, p: print(pick(y, p)), "`return` missing"),
    (CE, lambda y, p: pick(y, p).meen(), "no attribute 'meen'"),
    (CE, lambda y, p: np.sum(y * p) / len(y), r"y_true    \[\["),
    (CE, lambda y, p: -mean(log(pick(y, p) + 1e-12)), "epsilon"),
    (CE, lambda y, p: CE_LOGITS(y, p), "one softmax too many"),
    (CE_LOGITS, lambda y, z: -mean(log(pick(y, naive_softmax(z)))), "overflow"),
    (CE_LOGITS, lambda y, z: -mean(log(pick(y, softmax(z, axis=1)))), "underflow"),
    (CE_LOGITS, one_shift_for_all_rows, "underflow"),
    (CE_LOGITS, lambda y, z: -mean(pick(y, log_softmax(z))), "its axis"),
    (CE_LOGITS, lambda y, z: -mean(pick(y, z - logsumexp(z, axis=1))), "broadcasting"),
    (CE_LOGITS, lambda y, z: CE_LOGITS(y, softmax(z, axis=1)), "one softmax too many"),
    (KL, lambda p, q: rel_entr(p, q).sum(), "a sum in place of the mean"),
    (KL, lambda p, q: rel_entr(p, q).sum(axis=0).mean(), "axes mixed up"),
    (KL, lambda p, q: KL(q, p), "swapped arguments"),
    (lb.Focal(BCE), lambda y, p: focal(y, p, 1), "as if gamma were 1, but gamma is 2"),
    (lb.Focal(BCE), bce, "as if gamma were 0"),
    (lb.Focal(BCE, 2, 0.25), lambda y, p: focal(y, p, 2), "alpha were left out"),
    (lb.Focal(BCE, 2, 0.25), lambda y, p: focal(y, p, 2, 0.25), "Class 0 takes 1 − alpha"),
    (lb.Focal(BCE, 2, 0.25), lb.Focal(BCE, 2, 0.75), "alpha were 0.75"),
    (Poisson(), lambda y, z: np.sum(exp(z) - y * z), "a sum in place of the mean"),
    (Poisson(), lambda y, z: mean(exp(y) - y * z), "swapped arguments"),
    (lb.poisson, Poisson(), "a term in y_true alone"),
    (lb.gaussian_nll, lambda y, z: lb.gaussian_nll(y, z.clip(-7, None)), "clipping"),
    (lb.Tversky(0.3, 0.7), lb.Tversky(0.3, 0.5), "as if beta were 0.5"),
    (BCE, lambda y, p: bce(y, p.clip(1e-7, 1 - 1e-7)).astype("f4"), "clipping"),
    (lb.mse, lambda y, z: np.ma.array(y).tofile(""), "raised    NotImpl"),
    (lb.mse, lambda y, z: next(Path().glob("/a")), "raised    NotImpl"),
    (Tube(0.3), Tube(0.5), "as if width were 0.5"),
]  # fmt: skip

WRONG_GRADIENTS = [
    (lb.mse, lambda y, z: 2 * (y - z) / len(y), "mistake: the sign"),
    (lb.mse, lambda y, z: (z - y) / len(y), "0.5 times"),
    (lb.mse, lambda y, z: 2 * (z - y), "a sum in place of the mean"),
    (lb.mse, lambda y, z: 2 * mean(z - y), "slope of its own"),
    (lb.mae, lambda y, z: (z - y) / abs(z - y) / len(y), "except at a kink"),
    (lb.mae, lambda y, z: where(z == y, 2, np.sign(z - y)) / len(y), "except at a kink"),
    (lb.mae, lambda y, z: where(z >= y, 1, -1), "a sum in place of the mean"),
    (lb.hinge, lambda y, z: -y / len(y), "does not depend on y_pred"),
    (lb.Huber(2), lambda y, z: (z - y).clip(-1, 1) / len(y), "as if delta were 1"),
    (BCE, lambda y, p: (p - y) / len(y), "with respect to the logit"),
    (BCE_LOGITS, lambda y, z: (exp(z) / (1 + exp(z)) - y) / len(y), "overflow"),
    (CE_LOGITS, lambda y, z: (naive_softmax(z) - y) / len(y), "overflow"),
    (CE_LOGITS, lambda y, z: (softmax(z, axis=1) - y) / y.size, "a mean over the classes"),
]


@pytest.mark.parametrize("loss", LOSSES, ids=lambda loss: loss.name)
def test_any_loss_passes_against_itself_and_fails_when_slightly_off(loss):
    assert check_loss(loss, loss) is None
    assert check_gradient(loss.grad, loss) is None
    assert "1.001 times" in message(check_loss, lambda y, z: 1.001 * loss(y, z), loss)
    assert "the sign" in message(check_gradient, lambda y, z: -loss.grad(y, z), loss)
    assert "a sum in" in message(check_loss, lambda y, z: loss(y, z, reduction="sum"), loss)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("check", "reference", "fn"),
    [(check_loss, *row) for row in RIGHT_LOSSES] + [(check_gradient, *r) for r in RIGHT_GRADIENTS],
)
def test_a_right_answer_passes_quietly_however_it_is_written(check, reference, fn, capsys):
    assert check(fn, reference) is None
    assert capsys.readouterr() == ("", "")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("check", "reference", "fn", "diagnosis"),
    [(check_loss, *row) for row in WRONG_LOSSES] + [(check_gradient, *r) for r in WRONG_GRADIENTS],
)
def test_a_wrong_answer_is_diagnosed(check, reference, fn, diagnosis):
    with pytest.raises(AssertionError, match=diagnosis):
        check(fn, reference)


def test_the_whole_message():
    def my_mse(y_true, y_pred):
        return mean((y_true - y_pred) ** 2) / 2

    assert message(check_loss, my_mse, lb.mse) == (
        "my_mse is not right yet.\n"
        "  y_true    [3]\n"
        "  y_pred    [5]\n"
        "  returned  2\n"
        "  expected  4\n"
        "Likely mistake: a constant factor. The result is 0.5 times what it should be."
    )


def test_changing_the_input_fails_even_with_the_right_result():
    def in_place(y, z):
        z -= y
        return mean(z**2)

    text = message(check_loss, in_place, lb.mse)
    assert "changes its input y_pred" in text
    assert "y_pred    [5]" in text


def test_an_error_is_shown_with_the_learners_line_and_no_traceback():
    def typo(y, z):
        return np.meen(y - z)

    with pytest.raises(AssertionError) as caught:
        check_loss(typo, lb.mse)
    error = caught.value
    assert "AttributeError" in str(error)
    assert "in the line: return np.meen(y - z)" in str(error)
    assert error._render_traceback_() == str(error).splitlines()
    assert error.__context__ is None
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize("check", [check_loss, check_gradient])
def test_an_untouched_starter_is_not_attempted(check):
    def starter(y, z):
        raise NotImplementedError

    with pytest.raises(NotAttemptedError, match=r"^starter: not attempted$"):
        check(starter, lb.mse)


def test_misuse_is_named():
    with pytest.raises(ValueError, match=r"reference is Huber.*ready to call"):
        check_loss(bce, lb.Huber)
    with pytest.raises(ValueError, match="Your own function comes first"):
        check_loss(BCE, bce)
    assert "without calling it" in message(check_loss, 0.5, lb.mse)


@pytest.mark.parametrize(
    ("result", "expect"),
    [
        (29, 29.0),
        (np.float32(0.1), 0.1),
        ([1, 2], np.array([1.0, 2.0])),
        (pd.Series([1, 2]), [1, 2]),
        (np.array([1.0, 2.0]), (1, 2)),
        ((1.0, np.array([2, 3])), (1, [2, 3])),
        ([[1], [2, 3]], [[1], [2, 3]]),
        ({"a": 1 + 1e-9}, {"a": 1}),
        (np.array(["mse", "mae"]), ["mse", "mae"]),
        (np.True_, True),
        (1e-17, 0),
        ([1, 1e-17], [1, 0]),
        ([np.inf, np.nan], [np.inf, np.nan]),
        (np.array([]), []),
        (None, None),
    ],
)
def test_check_call_accepts(result, expect):
    assert check_call(lambda: result, expect=expect) is None


@pytest.mark.parametrize(
    ("result", "expect", "says"),
    [
        (1.00001, 1, "returned  1.00001\n  expected  1"),
        (0.0, 4.2e-18, "expected  4.2e-18"),
        (np.nan, 1, "returned  nan"),
        (1e308, np.inf, "expected  inf"),
        (2, [2, 2], "should have shape (2,)"),
        ([[1], [2]], [1, 2], "has shape (2, 1)"),
        ((1, 2, 3), (1, 2), "returned  (1, 2, 3)"),
        ((1, [2, 4]), (1, [2, 3]), "expected  (1, [2, 3])"),
        ({"b": 1}, {"a": 1}, "expected  {'a': 1}"),
        ("29", 29, "returned  '29'"),
        (np.array([1, 2]), "mse", "expected  'mse'"),
        (None, 1, "`return` missing"),
        ((x for x in [1]), [1], "returned  a generator"),
    ],
)
def test_check_call_refuses(result, expect, says):
    assert says in message(check_call, lambda: result, expect=expect)


def test_check_call_copies_and_shows_the_arguments():
    def spoil(times, loss):
        times.clear()
        return 0

    times = [28, 30.5]
    text = message(check_call, spoil, times, lb.mse, expect=29.25, hint="Average them.")
    assert times == [28, 30.5]
    assert "times     [28, 30.5]\n  loss      mse" in text
    assert text.endswith("\nAverage them.")


def test_check_call_takes_tolerances():
    check_call(lambda: 1.05, expect=1, rtol=0.1)
    check_call(lambda: 0.05, expect=0, atol=0.1)
    assert "returned  1e-17" in message(check_call, lambda: 1e-17, expect=0, atol=0)
