"""lossbook against PyTorch, scikit-learn and Keras, and each claim of the page on conventions."""

import importlib.util
import re

import numpy as np
import pytest

import lossbook as lb
from tools.notebooks import pages

PAGE = pages.read(pages.BOOK / "reference" / "conventions.ipynb")
SET_UP, *CLAIMS = [block for cell in PAGE.cells for block in pages.python_blocks(cell.source)]

PUBLIC = {name: getattr(lb, name) for name in lb.__all__ if name != "Loss"}
KINDS = {name: thing if isinstance(thing, type) else type(thing) for name, thing in PUBLIC.items()}
LOSSES = {name: kind for name, kind in KINDS.items() if issubclass(kind, lb.Loss)}


@pytest.fixture(scope="module")
def names(tmp_path_factory):
    """What the page's first block defines."""
    if not all(map(importlib.util.find_spec, ["torch", "sklearn", "keras"])):
        pytest.skip("Needs PyTorch, scikit-learn and Keras. Run: python -m tools install peers")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERAS_HOME", str(tmp_path_factory.mktemp("keras")))  # default settings
        patch.setenv("KERAS_BACKEND", "torch")
        defined = {}
        exec(SET_UP, defined)
        yield defined


def run(claim, names):
    """Run one block after the set-up alone, as the page says that a reader can."""
    if "# warns" in claim:
        with pytest.warns(UserWarning, match="broadcasting|batchmean"):
            exec(claim, dict(names))
    else:
        exec(claim, dict(names))


def claims_about(name):
    return [claim for claim in CLAIMS if re.search(rf"\blb\.{name}\(", claim)]


def test_every_block_of_the_page_is_found_and_asserts():
    fences = sum(cell.source.count("```") for cell in PAGE.cells)
    assert fences == 2 * (1 + len(CLAIMS))
    assert all("assert " in claim for claim in CLAIMS)


@pytest.mark.parametrize("name", LOSSES)
def test_the_page_has_every_public_loss(name):
    assert claims_about(name)


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.splitlines()[0][:60])
def test_the_page_is_true(claim, names):
    run(claim, names)


@pytest.mark.parametrize("name", LOSSES)
def test_the_page_would_notice_a_loss_that_was_slightly_off(name, names, monkeypatch):
    right = LOSSES[name].value
    monkeypatch.setattr(LOSSES[name], "value", lambda *arguments: 1.001 * right(*arguments))
    with pytest.raises(AssertionError):  # noqa: PT012
        for claim in claims_about(name):
            run(claim, names)


def hinge(F, y, z):
    return F.margin_ranking_loss(z, 0 * y, y, margin=1.0, reduction="none")


def focal(each, gamma, alpha_t):
    return alpha_t * (1 - (-each).exp()) ** gamma * each


ALPHA = (0.5, 1.0, 2.0, 0.25, 4.0)
NONE = {"reduction": "none"}

# The loss of each sample in PyTorch, from `F`, the truth and the prediction.
IN_TORCH = {
    lb.mse: lambda F, y, x: F.mse_loss(x, y, **NONE),
    lb.mae: lambda F, y, x: F.l1_loss(x, y, **NONE),
    lb.log_cosh: lambda F, y, x: (x - y).cosh().log(),
    lb.Huber(0.7): lambda F, y, x: F.huber_loss(x, y, delta=0.7, **NONE),
    lb.Quantile(0.8): lambda F, y, x: 0.8 * F.relu(y - x) + 0.2 * F.relu(x - y),
    lb.hinge: hinge,
    lb.squared_hinge: lambda F, y, z: hinge(F, y, z).square(),
    lb.logistic: lambda F, y, z: F.soft_margin_loss(z, y, **NONE),
    lb.exponential: lambda F, y, z: (-y * z).exp(),
    lb.multiclass_hinge: lambda F, y, z: z.shape[1] * F.multi_margin_loss(z, y, **NONE),
    lb.binary_cross_entropy: lambda F, y, p: F.binary_cross_entropy(p, y, **NONE),
    lb.binary_cross_entropy_with_logits: lambda F, y, z: F.binary_cross_entropy_with_logits(
        z, y, **NONE
    ),
    lb.categorical_cross_entropy: lambda F, y, p: F.nll_loss(p.log(), y, **NONE),
    lb.categorical_cross_entropy_with_logits: lambda F, y, z: F.cross_entropy(z, y, **NONE),
    lb.kl_divergence: lambda F, p, q: F.kl_div(q.log(), p, **NONE).sum(1),
}
IN_TORCH |= {
    lb.Focal(inner, gamma, ALPHA if inner.per_class else 0.3): (
        lambda F, y, x, inner=inner, gamma=gamma: focal(
            IN_TORCH[inner](F, y, x),
            gamma,
            x.new_tensor(ALPHA)[y] if inner.per_class else 0.7 - 0.4 * y,
        )
    )
    for inner in IN_TORCH
    if "cross_entropy" in inner.name
    for gamma in (0.5, 2.0)
}


def test_autograd_is_compared_with_every_public_loss():
    assert set(map(type, IN_TORCH)) == set(LOSSES.values())


@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("loss", IN_TORCH, ids=lambda loss: loss.name)
def test_value_and_gradient_match_autograd(loss, weighted, reduction, names):
    tensor, rng = names["tensor"], np.random.default_rng(0)
    shape = (200, len(ALPHA)) if loss.per_class else (200,)
    truth, prediction = loss.truth.sample(rng, shape), rng.normal(0, 2, shape)
    if loss.on_probabilities:
        prediction = lb.softmax(prediction) if loss.per_class else lb.sigmoid(prediction)
    weights = rng.uniform(0, 3, 200) if weighted else np.ones(200)

    leaf = tensor(prediction, requires_grad=True)
    each = tensor(weights) * IN_TORCH[loss](names["F"], tensor(truth), leaf)
    theirs = {"mean": each.sum() / weights.sum(), "sum": each.sum(), "none": each}[reduction]
    theirs.sum().backward()

    options = {"weights": weights if weighted else None, "reduction": reduction}
    close = {"rtol": 1e-10, "atol": 1e-15}
    np.testing.assert_allclose(loss(truth, prediction, **options), theirs.detach().numpy(), **close)
    np.testing.assert_allclose(loss.grad(truth, prediction, **options), leaf.grad.numpy(), **close)
