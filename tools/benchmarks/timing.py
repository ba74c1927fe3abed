"""Timing calls side by side, and recording the results."""

import math
import os
import platform
import re
import statistics
import time
from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Any

from tools import ROOT

DOCUMENT = ROOT / "docs" / "benchmarks.md"
ROUNDS = 4
BURST = 0.01  # seconds

Call = Callable[..., Any]


def race(calls: dict[str, Call], threads: Callable[[int], object]) -> dict[str, float]:
    """Seconds a call. The calls take turns, and each keeps its best burst.

    Each runs with its library's `threads` set to all cores and to one. Threads stall when another
    program takes a core, which could flatter lossbook a hundredfold.
    """
    best = dict.fromkeys(calls, math.inf)
    for _ in range(ROUNDS):
        for count in (1, os.cpu_count() or 1):
            threads(count)
            for name, call in calls.items():
                time.sleep(BURST)  # the last library's idle threads spin for a while
                best[name] = min(best[name], _burst(call))
    return best


def _burst(call: Call) -> float:
    count, start = 0, time.perf_counter()
    while True:
        call()
        count += 1
        if (elapsed := time.perf_counter() - start) >= BURST:
            return elapsed / count


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:,.1f} ms"


def verdict(ratios: list[float]) -> str:
    return (
        f"{statistics.geometric_mean(ratios):.2f}× in geometric mean; worst {min(ratios):.2f}×; "
        f"slower on {sum(r < 1 for r in ratios)} of {len(ratios)} rows"
    )


def publish(section: str, lines: Iterable[str], write: bool) -> None:
    """Print the results, and if asked put them between the section's marks in the document."""
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "torch", "scikit-learn"))
    text = (
        f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} cores: "
        f"Python {platform.python_version()}, {libraries}.\n\n" + "\n".join(lines) + "\n"
    )
    print(text)
    if write:
        marks = re.compile(rf"(<!-- {section}: start -->\n).*(<!-- {section}: end -->)", re.DOTALL)
        new, found = marks.subn(lambda m: m[1] + text + m[2], DOCUMENT.read_text(encoding="utf-8"))
        if not found:
            raise SystemExit(f"{DOCUMENT} has lost its two '{section}:' marker comments.")
        DOCUMENT.write_text(new, encoding="utf-8")
