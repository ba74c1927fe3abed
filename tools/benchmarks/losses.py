"""Time the losses beside scikit-learn and PyTorch, and measure memory and import time."""

import argparse
import math
import os
import subprocess
import sys
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn import metrics
from torch.nn import functional as f

import lossbook as lb
from tools import ROOT
from tools.benchmarks.timing import ROUNDS, Call, duration, publish, race, verdict

SIZES = (100, 10_000, 1_000_000, 10_000_000)
CLASSES = (3, 30, 1000)
TOKENS = ((1, 64, 32_000), (4, 128, 50_257), (8, 512, 50_257), (2, 128, 128_256))
WORST = 3  # rows to report in each race

Input = tuple[Any, Any]


@dataclass(frozen=True)
class Case:
    """A loss and its equivalents. PyTorch's takes (prediction, truth), scikit-learn's (y, ŷ)."""

    label: str
    loss: lb.Loss
    torch: Call | None
    sklearn: Call | None = None
    width: int = 0  # of a sample, if it is more than one number
    ignore: int | None = None


@dataclass(frozen=True)
class Row:
    """Seconds a call for lossbook and one peer, and lossbook's peak of extra memory in bytes."""

    race: str
    label: str
    ours: float
    theirs: float
    memory: int

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def cases() -> Iterator[Case]:
    """Every loss that `torch.nn.functional` or `sklearn.metrics` has, and the usual recipes."""
    zero = torch.zeros(1)
    with_logits = lb.binary_cross_entropy_with_logits

    def focal(z: Any, y: Any) -> Any:
        loss = f.binary_cross_entropy_with_logits(z, y, reduction="none")
        return ((1 - torch.exp(-loss)) ** 2 * loss).mean()

    def hinge(z: Any, y: Any) -> Any:
        return f.margin_ranking_loss(z, zero, y, margin=1)

    def poisson(z: Any, y: Any) -> Any:
        return f.poisson_nll_loss(z, y) + (torch.xlogy(y, y) - y).mean()

    def tweedie(z: Any, y: Any) -> Any:
        return (y**0.4 / -0.24 + y * torch.exp(-0.6 * z) / 0.6 + torch.exp(0.4 * z) / 0.4).mean()

    def half_deviance(y: Any, z: Any, power: float) -> Any:
        return metrics.mean_tweedie_deviance(y, np.exp(z), power=power) / 2

    def gaussian(z: Any, y: Any) -> Any:
        return f.gaussian_nll_loss(z[:, 0], y, torch.exp(2 * z[:, 1]), full=True, eps=0)

    def dice(p: Any, y: Any) -> Any:
        return (1 - (2 * (y * p).sum(1) + 1) / (y.sum(1) + p.sum(1) + 1)).mean()

    yield Case("mse", lb.mse, f.mse_loss, metrics.mean_squared_error)
    yield Case("mae", lb.mae, f.l1_loss, metrics.mean_absolute_error)
    yield Case("Huber", lb.Huber(1.5), partial(f.huber_loss, delta=1.5))
    yield Case("Quantile", lb.Quantile(0.9), None, partial(metrics.mean_pinball_loss, alpha=0.9))
    yield Case("hinge", lb.hinge, hinge, metrics.hinge_loss)
    yield Case("logistic", lb.logistic, f.soft_margin_loss)
    yield Case("binary CE", lb.binary_cross_entropy, f.binary_cross_entropy, metrics.log_loss)
    yield Case("binary CE, logits", with_logits, f.binary_cross_entropy_with_logits)
    yield Case("Focal, logits", lb.Focal(with_logits), focal)
    yield Case("poisson", lb.poisson, poisson, partial(half_deviance, power=1))
    yield Case("Tweedie", lb.Tweedie(1.6), tweedie, partial(half_deviance, power=1.6))
    yield Case("gaussian_nll", lb.gaussian_nll, gaussian, width=2)
    yield Case("Dice, 64 × 64", lb.Dice(), dice, width=64 * 64)
    for k in CLASSES:
        case = partial(Case, width=k)
        yield case(
            f"categorical CE, K = {k}",
            lb.categorical_cross_entropy,
            lambda p, y: f.nll_loss(p.log(), y),
            partial(metrics.log_loss, labels=np.arange(k)),
        )
        yield case(
            f"categorical CE, logits, K = {k}",
            lb.categorical_cross_entropy_with_logits,
            f.cross_entropy,
        )
        yield case(
            f"KL, K = {k}",
            lb.kl_divergence,
            lambda q, p: f.kl_div(q.log(), p, reduction="batchmean"),
        )
        yield case(
            f"multiclass hinge, K = {k}",
            lb.multiclass_hinge,
            lambda z, y: f.multi_margin_loss(z, y) * z.shape[1],
        )


def draw(case: Case, entries: int) -> Input:
    """Seeded float64 input with hard labels, of about this many entries."""
    rng, loss = np.random.default_rng(0), case.loss
    shape = (entries // case.width, case.width) if case.width else (entries,)
    squash = lb.softmax if loss.per_class else lb.sigmoid
    z = 2 * rng.standard_normal(shape)
    if isinstance(loss.truth, lb.Probabilities):
        y = lb.Labels(0, 1).sample(rng, shape)
    elif isinstance(loss.truth, lb.Distributions):
        y = squash(rng.standard_normal(shape))
    elif isinstance(loss, lb.Tweedie):
        y = rng.poisson(1.5, shape).astype(float)
    elif isinstance(loss.truth, lb.Interval):
        y = rng.standard_normal(shape[:1])
    else:
        y = loss.truth.sample(rng, shape)
    return y, squash(z) if loss.on_probabilities else z


def padded(shape: tuple[int, ...], dtype: type[Any]) -> Input:
    """Logits over a vocabulary, for sequences that are from half full to full."""
    rng = np.random.default_rng(0)
    y = rng.integers(shape[-1], size=shape[:-1])
    y[np.arange(shape[1]) >= rng.integers(shape[1] // 2, shape[1], (shape[0], 1))] = -100
    return y, rng.standard_normal(shape, dtype)


def time_case(name: str, case: Case, y: Any, z: Any, sklearn: bool = False) -> Iterator[Row]:
    """The value and the gradient, once the libraries are seen to agree on them."""
    print(f"{name}: {case.label}, {z.shape}", file=sys.stderr)
    for kind, ours in (("value", case.loss), ("gradient", case.loss.grad)):
        calls: dict[str, Call] = {"lossbook": partial(ours, y, z, ignore=case.ignore)}
        if case.torch:
            tensor = torch.from_numpy(z).requires_grad_(kind == "gradient")
            calls[name] = partial(in_torch, case.torch, tensor, torch.from_numpy(y))
        if sklearn and case.sklearn and kind == "value":
            calls["scikit-learn, values"] = partial(case.sklearn, y, z)
        if len(calls) == 1:
            continue
        expected = calls["lossbook"]()
        for peer, call in calls.items():
            gap = np.abs(np.asarray(call()) - expected).max() / np.abs(expected).max()
            if not gap <= (1e-8 if z.dtype == float else 1e-3):
                raise SystemExit(f"{peer} differs from lossbook by {gap}: the race is unfair.")
        seconds = race(calls, torch.set_num_threads)
        label = f"{case.label}, {kind}, {' × '.join(f'{n:,}' for n in z.shape)}"
        ours_took, memory = seconds.pop("lossbook"), extra_memory(calls["lossbook"])
        yield from (Row(peer, label, ours_took, took, memory) for peer, took in seconds.items())


def in_torch(loss: Call, z: Any, y: Any) -> Any:
    return torch.autograd.grad(loss(z, y), z)[0] if z.requires_grad else loss(z, y)


def extra_memory(call: Call) -> int:
    """The most memory in use during a call, apart from its inputs and its result."""
    tracemalloc.start()
    result = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak - int(np.asarray(result).nbytes)


def measure(sizes: list[int], only: str) -> Iterator[Row]:
    for case in cases():
        for entries in sizes:
            if only in case.label and entries >= case.width:
                y, z = draw(case, entries)
                yield from time_case("PyTorch, float64", case, y, z, sklearn=True)
                y = y.astype(np.float32) if y.dtype == float else y
                z = np.minimum(z, 1 - 1e-6) if case.loss.on_probabilities else z
                yield from time_case("PyTorch, float32", case, y, z.astype(np.float32))
    tokens = Case(
        "padded tokens",
        lb.categorical_cross_entropy_with_logits,
        lambda z, y: f.cross_entropy(z.flatten(0, 1), y.flatten()),
        ignore=-100,
    )
    for dtype in (np.float64, np.float32) if only in tokens.label else ():
        for shape in TOKENS:
            name = f"PyTorch, a vocabulary, {dtype.__name__}"
            yield from time_case(name, tokens, *padded(shape, dtype))


def import_seconds() -> dict[str, float]:
    """The best time of each import statement, in fresh interpreters that take turns."""
    best = {"numpy": math.inf, "lossbook": math.inf}
    cached = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    for _ in range(2 * ROUNDS):
        for name in best:
            code = (
                f"from time import perf_counter as now; t = now(); import {name}; print(now() - t)"
            )
            output = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=cached)
            best[name] = min(best[name], float(output))
    return best


def report(rows: list[Row], worst: int | None) -> Iterator[str]:
    races = {row.race: [other for other in rows if other.race == row.race] for row in rows}
    yield "| Against | Result | Most extra memory |\n|---|---|--:|"
    for name, among in races.items():
        memory = max(row.memory for row in among) / 1e6
        yield f"| {name} | {verdict([row.ratio for row in among])} | {memory:.1f} MB |"
    imports = import_seconds()
    yield (
        f"\n`import lossbook` takes {imports['lossbook'] / imports['numpy']:.2f}× as long as "
        f"`import numpy` ({duration(imports['lossbook'])} against {duration(imports['numpy'])}).\n"
    )
    yield f"| Against | {'Worst rows' if worst else 'Row'} | lossbook | Peer | Ratio |"
    yield "|---|---|--:|--:|--:|"
    for name, among in races.items():
        for row in sorted(among, key=lambda row: row.ratio)[:worst] if worst else among:
            times = f"{duration(row.ours)} | {duration(row.theirs)}"
            yield f"| {name} | {row.label} | {times} | {row.ratio:.2f}× |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools benchmark-losses", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="numbers of entries")
    parser.add_argument("--only", default="", help="time only the losses with this in their name")
    parser.add_argument("--all", action="store_true", help="list every row, not only the worst")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    options = parser.parse_args()
    if options.write and (options.only or options.all or options.sizes != SIZES):
        parser.error("--write records a full run, so give it no other option")
    rows = list(measure(options.sizes, options.only))
    if not rows:
        parser.error("no loss matches --only at these sizes")
    publish("losses", report(rows, None if options.all else WORST), options.write)


if __name__ == "__main__":
    main()
