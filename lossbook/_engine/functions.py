"""Sigmoid, softmax and entropy, with the same care over input as the losses."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import numerics
from .domains import ClassScores, Distributions, Domain, blame
from .inputs import Array, Numbers, as_numbers


def _rows(data: Numbers, name: str, domain: Domain) -> Array:
    x = as_numbers(data, name).astype(float, copy=False)
    if x.ndim == 0:
        raise ValueError(f"{name} is a single number. Give one number for each class.")
    if not domain.holds(x):
        raise ValueError(domain.complaint(name, x))
    return x


@np.errstate(all="ignore")
def sigmoid(z: Numbers) -> Any:
    """Turn each logit into a probability: σ(z) = 1 / (1 + e^−z).

    Returns an array of z's shape, or a float for a single number.
    """
    x = as_numbers(z, "z").astype(float, copy=False)
    if np.isnan(x).any():
        raise ValueError(blame("z", x, np.isnan(x), "it must be a number."))
    p = numerics.sigmoid(x)
    return p if x.ndim else float(p)


@np.errstate(all="ignore")
def softmax(z: Numbers) -> Any:
    """Turn logits into probabilities that sum to 1 along the last axis: e^zₖ / Σⱼ e^zⱼ.

    A logit of −inf masks its class, which gets probability 0.
    """
    return np.ascontiguousarray(numerics.softmax(_rows(z, "z", ClassScores(maskable=True))))


@np.errstate(all="ignore")
def entropy(p: Numbers) -> Any:
    """The entropy in nats of each distribution along the last axis: −Σₖ pₖ log pₖ.

    0 · log 0 is 0. Returns a float for a single distribution.
    """
    x = _rows(p, "p", Distributions())
    nats = 0.0 - numerics.row_sum(numerics.times(x, np.log(x)))
    return nats if x.ndim > 1 else float(nats)
