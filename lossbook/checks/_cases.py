"""Small inputs to try a function on, made from what its reference loss declares.

They are fair to any formula that is right on paper: no probability is exactly 0, and no class
is masked. They do reach far enough to expose overflow and clipping.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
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
    indices: bool = False  # whether the function is given class indices for y
    image: tuple[int, ...] = ()  # the shape in which it is given each mask, if not flat
    whole: bool = False  # whether it is given y as integers

    @property
    def given(self) -> tuple[Array, Array]:
        """The truth and the prediction, as the function gets them."""
        y = self.y.argmax(axis=1) if self.indices else self.shaped(self.y)
        return y.astype(int) if self.whole else y, self.shaped(self.prediction)

    def shaped(self, rows: Array) -> Array:
        return rows.reshape(-1, *self.image) if self.image and rows.ndim else rows


def cases(loss: Loss, gradient: bool, dtype: Any = float, sizes: Sequence[int] = ()) -> list[Case]:
    """Every input on which the loss is finite: the ordinary ones first, and the smallest first.

    Each is rounded to `dtype`. `sizes` may hold the one number of classes to try.
    """
    rng = np.random.default_rng(0)
    if loss.per_class:
        drafts = _class_drafts(loss, rng, sizes)
    else:
        drafts = (_row_drafts if loss.sample_shape else _entry_drafts)(loss, rng)
    found, refusal = [], ""
    for kind, *pair in _with_a_twin(drafts):
        y, prediction = (np.array(side, dtype).astype(float) for side in pair)
        y.flags.writeable = prediction.flags.writeable = False  # a formula must not change them
        try:
            expected = np.asarray((loss.grad if gradient else loss)(y, prediction))
        except ValueError as error:  # outside what this loss takes, unless the loss is at fault
            refusal = refusal or f"fails on its own input: {error}"
            continue
        rounded_away = (np.isin(prediction, (0, 1)) != np.isin(pair[1], (0, 1))).any()
        if np.isfinite(expected).all() and not rounded_away:
            found.append(Case(kind, y, prediction, expected))
    if not any(case.kind == "ordinary" for case in found):
        fault = refusal or "is not finite on any input that it declares. Mend it first."
        raise ValueError(f"{loss.name} {fault}")
    order = ["ordinary", "soft", "extreme"]
    return sorted(found, key=lambda case: (order.index(case.kind), len(case.y)))


def parameters(loss: Loss) -> dict[str, Any]:
    """The settings of a loss, such as a threshold or a weight for each class."""
    kinds = (int, float, tuple, list, np.ndarray, type(None))
    return {name: value for name, value in vars(loss).items() if isinstance(value, kinds)}


def _with_a_twin(drafts: Iterator[Draft]) -> list[Draft]:
    """Add the last batch with other predictions, to show whether they matter."""
    found = list(drafts)
    kind, y, prediction = [d for d in found if d[0] == "ordinary" and len(d[1]) > 1][-1]
    return [*found, (kind, y, prediction[:1].repeat(len(y), axis=0))]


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


def _row_drafts(loss: Loss, rng: np.random.Generator) -> Iterator[Draft]:
    """For a sample that is a mask, or one number of truth and several of prediction."""
    mask = loss.sample_shape == (...,)
    width = 6 if mask else loss.sample_shape[0]
    labels = Labels(0, 1) if isinstance(loss.truth, Probabilities) else loss.truth
    for n in (1, 1, 1, 1, 1, 1, 2, 3, 5):
        prediction = _draw(loss.prediction, rng, (n, width))
        y = _draw(labels, rng, (n, width) if mask else (n,))
        yield "ordinary", y, prediction
        if labels is not loss.truth:
            yield "soft", _draw(loss.truth, rng, y.shape), prediction
    if mask:  # an empty and a full one, with nothing predicted
        yield from (("extreme", [[label] * width], [[1e-20] * width]) for label in (0, 1))
    else:  # beyond a clamp on a log scale, but not so far that the scale's square overflows
        yield from (("extreme", y[:1], [far * row]) for row in np.eye(width) for far in (15, -15))


def _class_drafts(loss: Loss, rng: np.random.Generator, sizes: Sequence[int]) -> Iterator[Draft]:
    fixed = [len(value) for value in parameters(loss).values() if np.ndim(value) == 1]
    for k in fixed[:1] or sizes[:1] or (3, 4, 2):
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
