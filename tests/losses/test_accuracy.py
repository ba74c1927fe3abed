"""Every value, slope and curvature against the textbook formula, by mpmath to 1,350 digits.

The true derivatives are central differences of that formula, and owe nothing to our derivations.
"""

import functools
import itertools
import math
import sys

import mpmath
import numpy as np
import pytest
from loss_catalogue import BUILT_IN, CROSS_ENTROPIES, MASK_LOSSES, calls, each, focal
from scipy.optimize import brentq

import lossbook as lb

mp = mpmath.mp.clone()
mp.dps = 1350
exp, log = functools.cache(mp.exp), functools.cache(mp.log)
STEP = mp.mpf(10) ** -345
TINY, HUGE, EPSILON = sys.float_info.min, sys.float_info.max, sys.float_info.epsilon

SIZES = [1e-300, 3e-154, 1e-17, 1e-8, 0.3, 1 - 2**-53, 1.1, 19.5, 20.5, 37, 52, 700, 709, 745, 800]
SIZES += [2e4, 1e150, 1e300]
SCORES = [0.0, *SIZES, *(-size for size in SIZES)]
PROBABILITIES = [1e-300, 1e-100, 1e-17, 1e-8, 0.1, 0.5, 0.9, 1 - 1e-8, 1 - 1e-16]
LOGIT_ROWS = [
    *([gap, 0.0, -1.5] for gap in SCORES if abs(gap) > 1e-9),
    [0.0, 0.0, 0.0],
    [5.0, 5.0, -40.0],
    [1e-17, 0.0, -40.0],
    [1e15, 1e15 - 40, 1e15 - 700],
    [-900.0, -940.1, -1600.3],
    [0.1, -699.3, -680.7],
]
PROBABILITY_ROWS = [[p, (1 - p) / 4, (1 - p) * 3 / 4] for p in PROBABILITIES]
SOFT_ROWS = [[0.25, 0.0, 0.75], [0.9, 0.05, 0.05], [1.0, 1e-30, 1e-200], [0.0, 1.0, 0.0]]
TWEEDIES = [loss for loss in BUILT_IN if isinstance(loss, lb.Tweedie)]


def sigmoid(z):
    return 1 / (1 + exp(-z))


def softmax(z):
    powers = [exp(score) for score in z]
    return [power / sum(powers) for power in powers]


def class_probabilities(loss, y, z):
    """The true and the predicted distribution, for any cross-entropy."""
    if loss.per_class:
        return y, z if loss.on_probabilities else softmax(z)
    return [1 - y, y], [1 - z, z] if loss.on_probabilities else [sigmoid(-z), sigmoid(z)]


def textbook(loss, y, z):
    if loss in CROSS_ENTROPIES:
        pairs = zip(*class_probabilities(loss, y, z), strict=True)
        return -sum(a * log(p) for a, p in pairs if a)
    if isinstance(loss, lb.Focal):
        y, p = class_probabilities(loss.cross_entropy, y, z)
        alpha = loss.alpha if loss.per_class else (1 - loss.alpha, loss.alpha)
        true = y.index(1)
        return -alpha[true] * (1 - p[true]) ** loss.gamma * log(p[true])
    if isinstance(loss, lb.Huber):
        r, delta = abs(z - y), mp.mpf(loss.delta)
        return r**2 / 2 if r <= delta else delta * (r - delta / 2)
    if isinstance(loss, lb.Quantile):
        return loss.tau * (y - z) if z < y else (1 - mp.mpf(loss.tau)) * (z - y)
    if isinstance(loss, lb.Tweedie):
        p = mp.mpf(loss.power)
        if p == 1:
            return exp(z) - y - (y * (z - log(y)) if y else 0)
        if p == 2:
            return z - log(y) + y * exp(-z) - 1
        least = exp((2 - p) * log(y)) / ((1 - p) * (2 - p)) if y else 0
        return least - y * exp((1 - p) * z) / (1 - p) + exp((2 - p) * z) / (2 - p)
    if isinstance(loss, lb.Tversky):
        tp = mp.fdot(y, z)
        errors = loss.alpha * (sum(z) - tp) + loss.beta * (sum(y) - tp)
        return 1 - (2 * tp + loss.smooth) / (2 * tp + 2 * errors + loss.smooth)
    return {
        lb.gaussian_nll: lambda: ((z[0] - y) * exp(-z[1])) ** 2 / 2 + z[1] + log(2 * mp.pi) / 2,
        lb.mse: lambda: (z - y) ** 2,
        lb.mae: lambda: abs(z - y),
        lb.log_cosh: lambda: log(mp.cosh(z - y)),
        lb.hinge: lambda: max(0, 1 - y * z),
        lb.squared_hinge: lambda: max(0, 1 - y * z) ** 2,
        lb.logistic: lambda: log(1 + exp(-y * z)),
        lb.exponential: lambda: exp(-y * z),
        lb.multiclass_hinge: lambda: sum(
            max(0, 1 + score - z[y.index(1)]) for a, score in zip(y, z, strict=True) if not a
        ),
        lb.kl_divergence: lambda: sum(p * log(p / q) for p, q in zip(y, z, strict=True) if p),
    }[loss]()


def exact(loss, y, z):
    """The true value, and the true slope and curvature for each entry of z."""
    y = np.eye(len(z))[y] if loss.per_class and isinstance(y, int) else y
    y = [mp.mpf(a) for a in y] if np.ndim(y) else mp.mpf(y)
    z = [mp.mpf(float(score)) for score in np.ravel(z)]

    def moved(k, step):
        point = [*z[:k], z[k] + step, *z[k + 1 :]]
        return textbook(loss, y, point if loss.sample_shape else point[0])

    value = moved(0, 0)
    slopes, curvatures = [], []
    for k, score in enumerate(z):
        step = STEP * max(1, abs(score))
        up, down = moved(k, step), moved(k, -step)
        slopes.append((up - down) / (2 * step))
        curvatures.append((up - 2 * value + down) / step**2)
    return [value], slopes, curvatures


def assert_exact(actual, truth, where, slack=0.0):
    if abs(truth) > HUGE:
        assert actual == mp.sign(truth) * mp.inf, where
    else:
        allowed = 1e-12 * max(abs(truth), mp.mpf(TINY)) + slack
        assert abs(mp.mpf(float(actual)) - truth) <= allowed, (where, actual, float(truth))


def assert_sample_exact(loss, y, z, slope_slack=0.0, value_slack=0.0, curvature_slack=0.0):
    slacks = value_slack, slope_slack, curvature_slack
    for order, (call, truths) in enumerate(zip(calls(loss), exact(loss, y, z), strict=False)):
        allowed = np.broadcast_to(slacks[order], len(truths))
        for actual, truth, slack in zip(np.ravel(call(y, z)), truths, allowed, strict=True):
            assert_exact(actual, truth, ("derivative", order, y, z), mp.mpf(slack))


def hard_samples(loss):
    if loss is lb.kl_divergence:
        return itertools.product([*SOFT_ROWS, *np.roll(PROBABILITY_ROWS, 1, 1)], PROBABILITY_ROWS)
    if loss.per_class:
        return itertools.product([0, 1], PROBABILITY_ROWS if loss.on_probabilities else LOGIT_ROWS)
    if loss.truth == lb.Interval():
        return [*((0.0, z) for z in SCORES if z), (1e9, 1e9 + 1e-6), (-3e-200, 4e-200), (2.5, -7.1)]
    labels = [-1, 1] if loss.truth == lb.Labels(-1, 1) else [0, 1]
    return itertools.product(labels, PROBABILITIES if loss.on_probabilities else SCORES)


@each(
    [
        *(loss for loss in BUILT_IN if loss not in (*TWEEDIES, *MASK_LOSSES, lb.gaussian_nll)),
        *(lb.Huber(delta) for delta in (1e-200, 1e200)),
        *(lb.Quantile(tau) for tau in (1e-20, 1 - 1e-15)),
        *(focal(loss, gamma) for loss in CROSS_ENTROPIES for gamma in (0, 0.01, 0.5, 1, 2, 5)),
    ]
)
def test_within_1e_12_at_the_extremes(loss):
    for y, z in hard_samples(loss):
        assert_sample_exact(loss, y, z)


@each(CROSS_ENTROPIES)
def test_soft_labels(loss):
    """The slope is a difference of two terms, and ill-conditioned where they nearly meet.

    Rounding y by ε moves it by ε times the size of y's term, so a few of those are allowed.
    """
    if loss.per_class:
        samples = SOFT_ROWS, PROBABILITY_ROWS if loss.on_probabilities else LOGIT_ROWS
    else:
        samples = [1e-20, 0.1, 0.5, 1 - 1e-12], PROBABILITIES if loss.on_probabilities else SCORES
    for y, z in itertools.product(*samples):
        if loss.per_class:  # the likeliest class's term is as large as the others' together
            term = [0 if loss.on_probabilities else min(a, sum(y) - a) for a in y]
        else:
            term = min(y / z, (1 - y) / (1 - z)) if loss.on_probabilities else min(y, 1 - y)
        assert_sample_exact(loss, y, z, [8 * EPSILON * float(t) for t in np.ravel(term)])


@each([*TWEEDIES, lb.Tweedie(1 + 2**-52), lb.Tweedie(2 - 2**-52), lb.Tweedie(1.9)])
def test_tweedie_far_from_and_near_to_a_perfect_prediction(loss):
    """Near ŷ = y the value and the slope are ill-conditioned: rounding z or log y moves r."""
    for y in [0.0] * (loss.power < 2) + [1e-300, 1e-8, 0.3, 1.0, 7.0, 1e15, 1e300]:
        for z in (-1e300, -2e4, -800, -700, -37, -0.5, 0.5, 19.5, 700, 800, 2e4, 1e300):
            assert_sample_exact(loss, y, z)
        for r in [0, 1e-15, 1e-8, -1e-5, 1e-3, -0.03, 0.2, -1] * (y > 0):
            z = math.log(y) + r
            blur, size = 8 * EPSILON * (1 + abs(z)), mp.mpf(y) ** (2 - loss.power)
            assert_sample_exact(loss, y, z, blur * size, blur * size * (abs(r) + blur))


def test_a_gaussian_of_any_width():
    for y, mean in [(0.0, 0.0), (0.0, 1e-300), (2.5, -7.1), (1e9, 1e9 + 1e-6), (-1e300, 1e300)]:
        for log_sigma in (-2e4, -1000, -700, -354, -37, 0.0, 1e-8, 19.5, 354, 700, 1400, 1e300):
            assert_sample_exact(lb.gaussian_nll, y, [mean, log_sigma])


@pytest.mark.parametrize("log_sigma", [-600, -37, -5.5, -0.9189385332046727, 0.3, 600])
def test_a_gaussian_where_the_value_or_a_slope_crosses_0(log_sigma):
    """½t² cancels log σ in the value, and t² cancels 1 in the slope for log σ."""
    for t in (1, math.sqrt(abs(2 * log_sigma + math.log(2 * math.pi)))):
        z = [t * math.exp(log_sigma), log_sigma]
        slack = 16 * EPSILON * (1 + abs(log_sigma))
        assert_sample_exact(lb.gaussian_nll, 0.0, z, [0, 16 * EPSILON], slack)


@each([*MASK_LOSSES, lb.Tversky(0, 1, 1e-300), lb.Tversky(1e6, 1e-6, 0), lb.Dice(1e6)])
def test_overlap(loss):
    """At a soft label the slope is a difference, and is held to the size of its terms."""
    masks = [[0, 0, 0], [1, 0, 1], [1, 1, 1], [0.25, 0.5, 1]]
    predictions = [row for p in PROBABILITIES for row in ([p, p, p], [p, 1e-20, p], [1, p, 1])]
    for y, p in itertools.product(masks, predictions):
        with np.errstate(all="ignore"):
            total = float(loss.counts(np.array([y], float), np.array([p]))[2][0])
        term = [(0 < a < 1) * (1 + loss.alpha + loss.beta) / total for a in y]
        assert_sample_exact(loss, y, p, [8 * EPSILON * float(t) for t in term])


@pytest.mark.parametrize("gamma", [0.5, 2, 5])
def test_a_focal_curvature_where_it_crosses_0(gamma):
    """On logits, focal loss turns concave on the far wrong side. There two terms cancel."""
    loss = focal(lb.binary_cross_entropy_with_logits, gamma)
    z = brentq(lambda z: loss.hessian(1, z), -20, 0, xtol=1e-15)
    assert_sample_exact(loss, 1, z, curvature_slack=8 * EPSILON)


@pytest.mark.parametrize("gap", [1e-3, 1e-6, 1e-9, 1e-12, 1e-15])
def test_kl_of_nearly_equal_rows(gap):
    """Terms of size `gap` cancel to gap², so KL is ill-conditioned: rounding q moves it by ε.

    The error is far below even that, at a few ε times the size of the terms.
    """
    p, q = [0.3, 0.2, 0.5], [0.3 + gap, 0.2 - gap, 0.5]
    assert_sample_exact(lb.kl_divergence, p, q, value_slack=8 * EPSILON * gap)


@pytest.mark.parametrize("small", [5e-324, 1e-310, 1e-17, 1e-16, 3e-16, 1e-12])
def test_kl_with_ratios_beyond_the_range_of_a_float(small):
    for p, q in itertools.permutations([[small, 1.0], [1e-25, 1.0], [0.5, 0.5]], 2):
        assert_sample_exact(lb.kl_divergence, p, q)


@pytest.mark.parametrize("classes", [2, 48, 49, 1000, 10_001, 150_000])
@pytest.mark.parametrize("gap", [3.0, 60.0])
def test_many_classes(classes, gap):
    z = np.zeros((2, classes))
    z[:, 1] = gap
    rest = (classes - 1) * exp(-gap)
    loss = lb.categorical_cross_entropy_with_logits
    right, wrong = loss([1, 0], z, reduction="none")
    assert_exact(right, log(1 + rest), "right class")
    assert_exact(wrong, gap + log(1 + rest), "wrong class")
    assert_exact(loss.grad([1, 0], z, reduction="sum")[0, 1], -rest / (1 + rest), "slope")
    assert_exact(loss.hessian(1, z[0])[1], rest / (1 + rest) ** 2, "curvature")


@pytest.mark.parametrize("n", [10_000, 1_000_003])
def test_a_long_mean_gathers_no_rounding_error(n):
    for weights in (None, np.full(n, 0.3)):
        assert_exact(lb.mae(0, np.full(n, 0.1), weights=weights), mp.mpf(0.1), n)


def test_sigmoid_softmax_and_entropy():
    for z in SCORES:
        truth = sigmoid(mp.mpf(z))
        assert_exact(lb.sigmoid(z), truth, z, slack=TINY if truth < TINY else 0)
    for z in LOGIT_ROWS:
        for actual, truth in zip(lb.softmax(z), softmax(z), strict=True):
            assert_exact(actual, truth, z)
    for row in PROBABILITY_ROWS + SOFT_ROWS:
        assert_exact(lb.entropy(row), -sum(p * log(p) for p in row if p), row)
