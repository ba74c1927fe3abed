"""Small inputs to try a function on, made from what its reference loss declares.

They are fair to any formula that is right on paper: no probability is exactly 0, and no class
is masked. They do reach far enough to expose overflow and clipping.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np

from .._engine.domains import Classes, Distributions, Domain, Interval, Labels, Probabilities
from .._engine.inputs import Array
from ..losses.base import Loss

Kind = Literal["ordinary", "soft", "extreme"]
Draft = tuple[Kind, Any, Any]


class Case(NamedTuple):
    kind: Kind
    y: Array  # for a class loss, always (n, K)
    prediction: Array
    expected: Array


def cases(loss: Loss, gradient: bool) -> list[Case]:
    """Every input on which the loss is finite: the ordinary ones first, and the smallest first."""
    rng = np.random.default_rng(0)
    found = []
    for kind, *pair in (_class_drafts if loss.per_class else _entry_drafts)(loss, rng):
        y, prediction = (np.array(side, float) for side in pair)
        with contextlib.suppress(ValueError):  # outside what this loss takes
            expected = np.asarray((loss.grad if gradient else loss)(y, prediction))
            if np.isfinite(expected).all():
                found.append(Case(kind, y, prediction, expected))
    if not any(case.kind == "ordinary" for case in found):
        raise ValueError(f"{loss.name} is not finite on any input that it declares. Mend it first.")
    order = ["ordinary", "soft", "extreme"]
    return sorted(found, key=lambda case: (order.index(case.kind), len(case.y)))


def parameters(loss: Loss) -> dict[str, Any]:
    """The settings of a loss, such as a threshold or a weight for each class."""
    kinds = (int, float, tuple, list, np.ndarray, type(None))
    return {name: value for name, value in vars(loss).items() if isinstance(value, kinds)}


def _draw(domain: Domain, rng: np.random.Generator, shape: tuple[int, ...]) -> Array:
    """A sample in numbers that are short to read, with class indices as one-hot rows."""
    sample = domain.sample(rng, shape)
    if isinstance(domain, Classes):
        return np.asarray(np.eye(shape[-1])[sample])
    if isinstance(domain, Distributions) and shape[-1] <= 5:
        sample = sample.round(2)
        sample[:, -1] += 1 - sample.sum(axis=-1)
    return sample.round(12)


def _entry_drafts(loss: Loss, rng: np.random.Generator) -> Iterator[Draft]:
    labels = Labels(0, 1) if isinstance(loss.truth, Probabilities) else loss.truth
    if isinstance(labels, Labels):
        truths = [labels.positive, labels.negative]
    else:
        truths = [3, -1.5, *_draw(labels, rng, (1,)), 0]
    # Both sides of any threshold that a parameter sets, and the threshold itself.
    sizes = [v for v in parameters(loss).values() if isinstance(v, int | float) and v]
    steps = [2, 0.5, 1, 3.5, 8, 0, *(size * share for size in sizes for share in (0.5, 1, 1.5))]
    far = [800.0, -800.0, 40.0, -40.0]
    if isinstance(loss.prediction, Interval):
        low, high = loss.prediction.low, loss.prediction.high
        far += [p for p in (low + 1e-20, low + 1e-100, high - 1e-9) if low < p < high]
    for y in truths:
        centre = 0 if isinstance(labels, Labels) or loss.prediction != Interval() else y
        near = [centre + sign * step for step in steps for sign in (1, -1)]
        if loss.on_probabilities:
            near = [0.9, 0.2, 0.5, 0.65, 0.4, 0.03, 0.99]
        yield from (("ordinary", [y], [prediction]) for prediction in dict.fromkeys(near))
        yield from (("extreme", [y], [prediction]) for prediction in far)
    for n in (2, 3, 3, 4, 5, 7):
        prediction = _draw(loss.prediction, rng, (n,))
        yield "ordinary", _draw(labels, rng, (n,)), prediction
        if labels is not loss.truth:
            yield "soft", _draw(loss.truth, rng, (n,)), prediction


def _class_drafts(loss: Loss, rng: np.random.Generator) -> Iterator[Draft]:
    fixed = [len(value) for value in parameters(loss).values() if np.ndim(value) == 1]
    for k in fixed[:1] or (3, 4, 2):
        for n in (1, 1, 1, 1, 2, 2, 5, 7):
            prediction = _draw(loss.prediction, rng, (n, k))
            yield "ordinary", _draw(loss.truth, rng, (n, k)), prediction
            if isinstance(loss.truth, Classes) and loss.truth.soft:
                yield "soft", _draw(Distributions(), rng, (n, k)), prediction
        first = np.eye(k)[:1]
        hard = isinstance(loss.truth, Classes)
        for y in (first, first[:, ::-1]) if hard else (_draw(loss.truth, rng, (1, k)),):
            for score in (800, -800, 40, -40):
                yield "extreme", y, score * first
            for tiny in (1e-20, 1e-100):
                yield "extreme", y, tiny * first + (1 - first) / (k - 1)
            # Rows far apart, which one shift for the whole batch cannot keep in range.
            apart = _draw(loss.prediction, rng, (2, k)) + np.array([[800], [-800]])
            yield "extreme", np.vstack([y, y]), apart
