"""What must hold of every loss on any input."""

import pickle

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from loss_catalogue import CLASS_LOSSES, CROSS_ENTROPIES, LOSSES, assert_close, calls, draw, each

import lossbook as lb

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=15)
seeds = st.integers(0, 2**32 - 1)
counts = st.lists(st.integers(0, 4), min_size=1, max_size=9).filter(any)
logit_rows = arrays(float, (4, 5), elements=st.floats(-300, 300))


@each(LOSSES)
@seeded
@given(seeds, counts, st.sampled_from(["mean", "sum"]))
def test_weights_are_repeated_rows(loss, seed, counts, reduction):
    y, z = draw(loss, len(counts), seed)
    rows = np.repeat(np.arange(len(counts)), counts)
    weighted = loss(y, z, weights=counts, reduction=reduction)
    assert_close(weighted, loss(y[rows], z[rows], reduction=reduction), atol=1e-14)
    gathered = np.zeros(z.shape)
    np.add.at(gathered, rows, loss.grad(y[rows], z[rows], reduction=reduction))
    assert_close(loss.grad(y, z, weights=counts, reduction=reduction), gathered)


@each(LOSSES)
@seeded
@given(seeds, st.permutations(range(7)))
def test_rows_are_independent_and_their_order_is_irrelevant(loss, seed, order):
    y, z = draw(loss, 7, seed)
    assert_close(loss(y[order], z[order]), loss(y, z), atol=1e-14)
    for call in calls(loss):
        alone = [call(y[[i]], z[[i]], reduction="none")[0] for i in order]
        assert_close(alone, call(y, z, reduction="none")[order], atol=1e-15)


@each(LOSSES)
@seeded
@given(seeds)
def test_the_gradient_matches_finite_differences(loss, seed):
    rng = np.random.default_rng(seed)
    y, z = draw(loss, 5, seed)
    direction, weights = rng.normal(size=z.shape), rng.uniform(0.1, 2, 5)
    if not loss.on_probabilities:
        z = z + rng.uniform(0.01, 0.04, z.shape).cumsum(-1) / 5  # away from the kinks
    elif loss.per_class:
        direction -= direction.mean(axis=1, keepdims=True)  # rows still sum to 1
    up, down = (loss(y, z + step * direction, weights=weights) for step in (1e-6, -1e-6))
    slope = (loss.grad(y, z, weights=weights) * direction).sum()
    assert_close(slope, (up - down) / 2e-6, rtol=1e-6, atol=1e-7)


@each(CROSS_ENTROPIES)
@seeded
@given(seeds)
def test_focal_at_gamma_0_is_its_cross_entropy(loss, seed):
    focal = lb.Focal(loss, gamma=0)
    y, z = draw(focal, seed=seed)
    assert focal(y, z) == loss(y, z)
    assert np.array_equal(focal.grad(y, z), loss.grad(y, z))


@each([loss for loss in CLASS_LOSSES if isinstance(loss.truth, lb.Classes)])
@seeded
@given(seeds)
def test_one_hot_rows_are_indices(loss, seed):
    y, z = draw(loss, seed=seed)
    for call in calls(loss):
        assert_close(call(np.eye(3)[y], z, reduction="none"), call(y, z, reduction="none"))


@seeded
@given(logit_rows, logit_rows, st.sampled_from([1, 1e-3, 1e-8, 1e-14]))
def test_kl_is_never_negative_beyond_rounding(z, change, size):
    with np.errstate(under="ignore"):
        p, q = lb.softmax(z), lb.softmax(z + size * change)
    assert lb.kl_divergence(p, q, reduction="none").min() >= -1e-15
    assert lb.kl_divergence(p, p) == 0


@seeded
@given(logit_rows, logit_rows)
def test_cross_entropy_is_entropy_plus_kl(a, b):
    p, q = lb.softmax(a), lb.softmax(b)
    total = lb.entropy(p) + lb.kl_divergence(p, q, reduction="none")
    assert_close(lb.categorical_cross_entropy(p, q, reduction="none"), total, atol=1e-15)
    from_logits = lb.categorical_cross_entropy_with_logits(p, b, reduction="none")
    assert_close(from_logits, total, atol=1e-15)


@each(LOSSES)
def test_a_loss_is_a_value(loss):
    copy = pickle.loads(pickle.dumps(loss))
    assert {loss: "found"}[copy] == "found"
    assert copy(*draw(loss)) == loss(*draw(loss))
