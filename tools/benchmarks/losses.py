"""Time the losses beside scikit-learn and PyTorch, and measure memory and import time."""

import argparse
import math
import os
import platform
import re
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

import lossbook as lb
from tools import ROOT

DOCUMENT = ROOT / "docs" / "benchmarks.md"
RESULTS = re.compile(r"(<!-- losses: start -->\n).*(<!-- losses: end -->)", re.DOTALL)
SIZES = (100, 10_000, 1_000_000, 10_000_000)
CLASSES = (3, 30, 1000)
ROUNDS = 4
BURST = 0.01  # seconds

Call = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """A loss and its equivalents. PyTorch's takes (prediction, truth), scikit-learn's (y, ŷ)."""

    label: str
    loss: lb.Loss
    torch: Call | None
    sklearn: Call | None = None
    classes: int = 1


@dataclass(frozen=True)
class Row:
    """Seconds a call for each library, and lossbook's peak of extra memory in bytes."""

    label: str
    kind: str
    entries: int
    seconds: dict[str, float]
    memory: int

    def ratio(self, peer: str) -> float:
        return self.seconds[peer] / self.seconds["lossbook"]


def cases() -> Iterator[Case]:
    """Every loss that `torch.nn.functional` or `sklearn.metrics` has, and the usual focal loss."""
    import torch
    from sklearn import metrics
    from torch.nn import functional as f

    zero = torch.zeros(1, dtype=torch.float64)
    with_logits = lb.binary_cross_entropy_with_logits

    def focal(z: Any, y: Any) -> Any:
        loss = f.binary_cross_entropy_with_logits(z, y, reduction="none")
        return ((1 - torch.exp(-loss)) ** 2 * loss).mean()

    def hinge(z: Any, y: Any) -> Any:
        return f.margin_ranking_loss(z, zero, y, margin=1)

    yield Case("mse", lb.mse, f.mse_loss, metrics.mean_squared_error)
    yield Case("mae", lb.mae, f.l1_loss, metrics.mean_absolute_error)
    yield Case("Huber", lb.Huber(1.5), partial(f.huber_loss, delta=1.5))
    yield Case("Quantile", lb.Quantile(0.9), None, partial(metrics.mean_pinball_loss, alpha=0.9))
    yield Case("hinge", lb.hinge, hinge, metrics.hinge_loss)
    yield Case("logistic", lb.logistic, f.soft_margin_loss)
    yield Case("binary CE", lb.binary_cross_entropy, f.binary_cross_entropy, metrics.log_loss)
    yield Case("binary CE, logits", with_logits, f.binary_cross_entropy_with_logits)
    yield Case("Focal, logits", lb.Focal(with_logits), focal)
    for k in CLASSES:
        case = partial(Case, classes=k)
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


def draw(case: Case, entries: int) -> tuple[Any, Any]:
    """Seeded float64 input with hard labels, of about this many entries."""
    rng, loss = np.random.default_rng(0), case.loss
    shape = (entries // case.classes, case.classes) if loss.per_class else (entries,)
    squash = lb.softmax if loss.per_class else lb.sigmoid
    z = 2 * rng.standard_normal(shape)
    if isinstance(loss.truth, lb.Probabilities):
        y = lb.Labels(0, 1).sample(rng, shape)
    elif isinstance(loss.truth, lb.Distributions):
        y = squash(rng.standard_normal(shape))
    elif isinstance(loss.truth, lb.Interval):
        y = rng.standard_normal(shape)
    else:
        y = loss.truth.sample(rng, shape)
    return y, squash(z) if loss.on_probabilities else z


def contenders(case: Case, kind: str, y: Any, z: Any) -> dict[str, Call]:
    """The calls to time. Tensors are made here, outside the timing."""
    import torch

    calls: dict[str, Call] = {
        "lossbook": partial(case.loss if kind == "value" else case.loss.grad, y, z)
    }
    if peer := case.torch:
        target, tensor = torch.from_numpy(y), torch.from_numpy(z).requires_grad_(kind != "value")
        calls["PyTorch"] = (
            partial(peer, tensor, target)
            if kind == "value"
            else lambda: torch.autograd.grad(peer(tensor, target), tensor)[0]
        )
    if case.sklearn and kind == "value":
        calls["scikit-learn"] = partial(case.sklearn, y, z)
    return calls


def race(calls: dict[str, Call]) -> dict[str, float]:
    """Check that the calls agree, then time them in turns and keep each one's best burst.

    PyTorch runs on all cores and on one, and keeps the better time. Its threads stall when
    another program takes a core, which would flatter lossbook a hundredfold.
    """
    import torch

    cores = torch.get_num_threads()
    expected = calls["lossbook"]()
    for name, call in calls.items():
        gap = np.abs(np.asarray(call()) - expected).max()
        if not gap <= 1e-8 * np.abs(expected).max():
            raise SystemExit(f"{name} differs from lossbook by {gap}: the race would be unfair.")
    best = dict.fromkeys(calls, math.inf)
    turns = [(name, cores) for name in calls] + [("PyTorch", 1)] * ("PyTorch" in calls)
    for _ in range(ROUNDS):
        for name, threads in turns:
            torch.set_num_threads(threads)
            time.sleep(BURST)  # the last library's idle threads spin for a while
            best[name] = min(best[name], burst(calls[name]))
    torch.set_num_threads(cores)
    return best


def burst(call: Call) -> float:
    """Seconds a call, over one call or as many as fill a burst."""
    count, start = 0, time.perf_counter()
    while True:
        call()
        count += 1
        if (elapsed := time.perf_counter() - start) >= BURST:
            return elapsed / count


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
            if only not in case.label or entries < case.classes:
                continue
            print(f"{case.label}: {entries:,} entries", file=sys.stderr)
            y, z = draw(case, entries)
            for kind in ("value", "gradient"):
                calls = contenders(case, kind, y, z)
                yield Row(case.label, kind, entries, race(calls), extra_memory(calls["lossbook"]))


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


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"


def summary(rows: list[Row]) -> Iterator[str]:
    yield "| Measure | Result |\n|---|---|"
    for peer, kinds in (
        ("scikit-learn", ["value"]),
        ("PyTorch", ["value", "gradient"]),
        ("PyTorch", ["value"]),
        ("PyTorch", ["gradient"]),
    ):
        if ratios := [row.ratio(peer) for row in rows if peer in row.seconds and row.kind in kinds]:
            yield (
                f"| Speed against {peer}, {' and '.join(kinds)} "
                f"| {statistics.geometric_mean(ratios):.2f}× in geometric mean; "
                f"worst {min(ratios):.2f}×; slower on {sum(r < 1 for r in ratios)} "
                f"of {len(ratios)} rows |"
            )
    ours = {(row.label, row.kind, row.entries): row.seconds["lossbook"] for row in rows}
    if growth := [
        seconds / ours[label, kind, entries // 10]
        for (label, kind, entries), seconds in ours.items()
        if (label, kind, entries // 10) in ours
    ]:
        yield (
            f"| Time for ten times the entries | {statistics.median(growth):.1f}× in the median; "
            f"{min(growth):.1f}× to {max(growth):.1f}× |"
        )
    yield f"| Most extra memory in any row | {max(row.memory for row in rows) / 1e6:.1f} MB |"
    imports = import_seconds()
    yield (
        f"| `import lossbook` | {imports['lossbook'] / imports['numpy']:.2f}× `import numpy` "
        f"({duration(imports['lossbook'])} against {duration(imports['numpy'])}) |"
    )


def report(rows: list[Row]) -> Iterator[str]:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "torch", "scikit-learn"))
    yield (
        f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores: "
        f"Python {platform.python_version()}, {libraries}.\n"
    )
    yield from summary(rows)
    yield "\n| Loss | Entries | Of | lossbook | PyTorch | Ratio | scikit-learn | Ratio |"
    yield "|---|--:|---|--:|--:|--:|--:|--:|"
    for row in rows:
        cells = [row.label, f"{row.entries:,}", row.kind, duration(row.seconds["lossbook"])]
        for peer in ("PyTorch", "scikit-learn"):
            if peer in row.seconds:
                bold = "**" if row.ratio(peer) < 1 else ""
                cells += [duration(row.seconds[peer]), f"{bold}{row.ratio(peer):.2f}×{bold}"]
            else:
                cells += ["", ""]
        yield f"| {' | '.join(cells)} |"


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m tools benchmark-losses", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="numbers of entries")
    parser.add_argument("--only", default="", help="time only the losses with this in their name")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    options = parser.parse_args(argv)
    if options.write and (options.only or options.sizes != SIZES):
        parser.error("--write records a full run, so leave out --sizes and --only")
    try:
        rows = list(measure(options.sizes, options.only))
    except ModuleNotFoundError as error:
        raise SystemExit(f"{error}. Install the peers: python -m tools install peers") from None
    if not rows:
        parser.error("no loss matches --only at these sizes")
    table = "\n".join(report(rows)) + "\n"
    if options.write:
        text = DOCUMENT.read_text(encoding="utf-8")
        text, found = RESULTS.subn(lambda match: match[1] + table + match[2], text)
        DOCUMENT.write_text(text, encoding="utf-8")
        if not found:
            raise SystemExit(f"{table}\n{DOCUMENT} has lost its two 'losses:' marker comments.")
    print(table)


if __name__ == "__main__":
    main()
