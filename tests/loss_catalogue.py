"""Every loss, a reader's own among them, and valid input for any of them."""

import inspect
import re
import textwrap
import warnings
from dataclasses import dataclass

import numpy as np
import pytest

import lossbook as lb
from lossbook._engine import blocks

BCE, BCE_LOGITS = lb.binary_cross_entropy, lb.binary_cross_entropy_with_logits
CCE, CCE_LOGITS = lb.categorical_cross_entropy, lb.categorical_cross_entropy_with_logits
CROSS_ENTROPIES = [BCE, BCE_LOGITS, CCE, CCE_LOGITS]


# The example in Loss's docstring is run as it stands, so it cannot go stale.
EXAMPLE = re.search(r"(?s)::\n(.*?)\n\S", inspect.getdoc(lb.Loss))[1]
exec(textwrap.dedent(EXAMPLE))
Poisson = globals()["Poisson"]


@dataclass(frozen=True)
class Brier(lb.Loss):
    truth = lb.Classes()
    prediction = lb.Distributions()

    def value(self, y, p):
        return ((p - y) ** 2).sum(axis=1)

    def slope(self, y, p):
        return 2 * (p - y)


def focal(cross_entropy, gamma):
    return lb.Focal(cross_entropy, gamma, (0.5, 2, 1) if cross_entropy.per_class else 0.25)


BUILT_IN = [
    *(loss for loss in vars(lb).values() if isinstance(loss, lb.Loss)),
    lb.Huber(0.7),
    lb.Quantile(0.8),
    *(focal(loss, 1.5) for loss in CROSS_ENTROPIES),
    *(lb.Tweedie(power) for power in (1, 1 + 1e-9, 1.5, 2 - 1e-9, 2)),
    lb.Dice(),
    lb.Dice(smooth=0),
    lb.Tversky(0.3, 0.9, 0.5),
]
LOSSES = [*BUILT_IN, Poisson(), Brier()]
CLASS_LOSSES = [loss for loss in LOSSES if loss.per_class]
ENTRY_LOSSES = [loss for loss in LOSSES if not loss.sample_shape]
MASK_LOSSES = [loss for loss in LOSSES if loss.sample_shape == (...,)]


def each(losses):
    return pytest.mark.parametrize("loss", losses, ids=lambda loss: loss.name)


def calls(loss):
    """The loss, its gradient, and its hessian if it has one."""
    return [loss, loss.grad] + [loss.hessian] * (type(loss).curvature is not lb.Loss.curvature)


def draw(loss, n=6, seed=0, shape=None):
    """Valid input of n samples, or of samples laid out in this shape."""
    rng, samples = np.random.default_rng(seed), shape or (n,)
    shape = samples + {("K",): (3,), (...,): (4,)}.get(loss.sample_shape, loss.sample_shape)
    truth = loss.truth.sample(rng, samples if loss is lb.gaussian_nll else shape)
    return truth, loss.prediction.sample(rng, shape)


def loss_of(value, slope, curvature=None, name="Mine", **declared):
    """A reader's own loss, from plain functions of (y, z)."""
    formulas = {"value": value, "slope": slope} | ({"curvature": curvature} if curvature else {})
    members = {key: staticmethod(formula) for key, formula in formulas.items()}
    return type(name, (lb.Loss,), members | declared)()


def refused(*parts):
    """Expect a ValueError whose message holds these parts, in order."""
    return pytest.raises(ValueError, match=".*".join(map(re.escape, parts)))


def assert_close(actual, expected, rtol=1e-13, atol=0.0):
    """Unlike pytest.approx, this has no absolute tolerance to hide a lost tiny number."""
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=rtol, atol=atol, equal_nan=False)


@pytest.fixture(autouse=True)
def no_warnings():
    """Every test here also shows that lossbook is silent under the strictest settings."""
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        yield


@pytest.fixture
def small_blocks(monkeypatch):
    """Send even a small input down the path of a large one."""
    monkeypatch.setattr(blocks, "ENTRIES", 7)
