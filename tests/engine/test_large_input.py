"""Blocks and the second thread change nothing but the time and the memory."""

import os
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from loss_catalogue import BCE, CCE_LOGITS, LOSSES, assert_close, calls, draw, each

import lossbook as lb
from lossbook._engine import blocks


def every_result(loss, y, z):
    return [
        call(y, z, weights=weights, reduction=reduction)
        for call in calls(loss)
        for weights in (None, np.arange(len(z)) % 4 + 0.5)
        for reduction in ("mean", "sum", "none")
    ]


@each(LOSSES)
def test_blocks_and_threads_do_not_change_the_result(loss, request, monkeypatch):
    samples = [draw(loss, shape=shape) for shape in [(23,), (9, 2), (2, 2, 9)]]
    whole = [result for sample in samples for result in every_result(loss, *sample)]
    request.getfixturevalue("small_blocks")
    shared = [result for sample in samples for result in every_result(loss, *sample)]
    monkeypatch.setattr(blocks, "_second_thread", lambda process: None)
    alone = [result for sample in samples for result in every_result(loss, *sample)]
    for a, b, c in zip(whole, shared, alone, strict=True):
        assert_close(b, a, atol=1e-15)
        assert np.array_equal(b, c)


def test_the_second_thread_is_silent_and_its_errors_reach_the_caller(small_blocks):
    both = threading.Barrier(2, timeout=60)
    caller = threading.current_thread()

    class Failing(lb.Loss, separable=True):
        def value(self, y, z):
            both.wait()
            return np.log(y)

        def slope(self, y, z):
            both.wait()
            return z if threading.current_thread() is caller else {}["in the second thread"]

    assert Failing()(0, np.zeros(14)) == -np.inf
    with pytest.raises(KeyError, match="in the second thread"):
        Failing().grad(0, np.zeros(14))


def test_nothing_is_kept_where_threads_cannot_start():
    code = """
import threading, weakref, numpy as np, lossbook as lb
def start(self): raise RuntimeError("can't start new thread")
threading.Thread.start = start
for _ in range(3):
    z = np.ones(400_000)
    print(lb.mse(0, z), lb.mse.grad(0, z, reduction="sum").mean())
    z = weakref.ref(z)
    assert z() is None
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["1.0", "2.0"] * 3, "")


def test_padded_logits_over_a_vocabulary_take_under_64_mb():
    z = np.broadcast_to(np.float32(0), (8, 512, 50257))
    y = np.where(np.arange(512) < 10 * np.arange(1, 9)[:, None], 7, -100)
    tracemalloc.start()
    value = CCE_LOGITS(y, z, ignore=-100, weights=np.arange(8))
    with pytest.raises(ValueError, match="ignore=-100"):
        CCE_LOGITS(y, z)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_close(value, np.log(50257))
    assert peak < 64e6


def test_the_first_fault_is_named_by_its_place_in_the_whole_array(small_blocks):
    p = np.full((4, 30), 0.5)
    p[2, 17], p[3, 29] = 3.7, -1
    with pytest.raises(ValueError, match=r"y_pred\[2, 17\] is 3.7"):
        BCE(1, p)


def test_many_callers_at_once(small_blocks):
    with ThreadPoolExecutor(4) as pool:
        means = list(pool.map(lambda k: lb.mae(0, np.full(64, k), reduction="sum"), range(20)))
    assert means == [64 * k for k in range(20)]


def test_after_a_fork_and_at_exit():
    code = """
import atexit, os, numpy as np, lossbook as lb
def show(): print(lb.mse(0, np.ones(400_000)), flush=True)
show()
atexit.register(show)
if hasattr(os, "fork"):
    if os.fork():
        os.wait()
    else:
        show()
        os._exit(0)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["1.0"] * (2 + hasattr(os, "fork")), done.stderr


@pytest.mark.parametrize(
    ("loss", "shape", "kind"),
    [
        (lb.mse, (10**7,), "f8"),
        (lb.log_cosh, (2, 5 * 10**6), "f4"),
        (lb.Focal(BCE, 1.5, 0.25), (10**7,), "f8"),
        (CCE_LOGITS, (5 * 10**6, 2), "f8"),
        (lb.Dice(), (100, 10**5), "f4"),
        (lb.kl_divergence, (10**4, 1000), "f8"),
    ],
)
def test_a_reduced_loss_on_1e7_entries_takes_under_32_mb(loss, shape, kind):
    z = np.full(shape, 1 / shape[-1], kind, order="F")
    y = z if loss is lb.kl_divergence else np.ones(shape[:1] if loss.per_class else shape, "i1")
    for weights in (None, np.ones(len(z))):
        tracemalloc.start()
        loss(y, z, weights=weights)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert 1e5 < peak < 32e6
