"""Cutting a large input into blocks that stay in the processor's cache, and sharing them out."""

from __future__ import annotations

import contextlib
import functools
import math
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .inputs import Array

if TYPE_CHECKING:
    from concurrent.futures import Executor

Index = tuple[Any, ...]

ENTRIES = 170_000  # in smaller blocks, two threads spend their time handing over Python's lock

# glibc gives freed memory back to the system after every block, which triples the time, until it
# has once seen a larger array freed. This one is never touched, so it takes no real memory.
np.empty(16 * ENTRIES)


def cut(shape: tuple[int, ...], most: int) -> list[Index]:
    """Indices that cover an array of this shape in order, with no more than `most` entries each."""
    row, most = math.prod(shape[1:]), max(most, 1)
    if row > most:
        return [(i, *rest) for i in range(shape[0]) for rest in cut(shape[1:], most)]
    step = most // row
    return [(slice(start, start + step),) for start in range(0, shape[0], step)]


def share(samples: tuple[int, ...], entries: int) -> list[Index]:
    """Cut samples that hold this many entries in all, so that two threads get equal shares."""
    pairs = math.ceil(entries / ENTRIES / 2)
    return cut(samples, math.ceil(math.prod(samples) / pairs / 2))


@functools.cache
def _second_thread(process: int) -> Executor | None:
    """One for each process, since a thread does not survive a fork. A browser has none."""
    try:
        from concurrent.futures import ThreadPoolExecutor  # too slow to import with the package

        pool = ThreadPoolExecutor(1, "lossbook")
        pool.submit(int)  # a pool that cannot start its thread would keep all work queued for ever
    except RuntimeError:
        return None
    return pool


def run(work: Callable[..., float], blocks: list[Index], *arrays: Array | None) -> float:
    """Call `work` on each block of the arrays, and add up the results in the blocks' order."""
    totals = [0.0] * len(blocks)
    queue = iter(range(len(blocks)))

    def drain() -> None:
        try:
            for i in queue:
                totals[i] = work(*(None if a is None else a[blocks[i]] for a in arrays))
        finally:
            list(queue)  # after an error, leave the other thread nothing to do

    other = None
    if pool := _second_thread(os.getpid()):
        with contextlib.suppress(RuntimeError):  # it takes no more work once Python is exiting
            other = pool.submit(drain)
    drain()
    if other and not other.cancel():
        other.result()
    return sum(totals)
