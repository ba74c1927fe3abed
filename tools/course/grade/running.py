"""Run steps in a worker, within limits of time and memory, until every check has a result."""

import contextlib
import json
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

import psutil

from tools.course.grade import sandbox

BOOK_SECONDS = 120  # for the book's own code, which the student's time limit does not cover
MEMORY_BYTES = 2 * 2**30
MOST_RESTARTS = 20


@dataclass(frozen=True, eq=False)
class Step:
    """A call of one of the worker's methods: run, prepare or check."""

    action: str
    code: str
    names: Sequence[str] = ()
    label: str = ""  # the exercise that it belongs to
    written: bool = False  # by the student

    @property
    def is_check(self) -> bool:
        return self.action == "check"


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    fatal: bool = False  # it took the worker with it


@dataclass(frozen=True)
class Runner:
    seconds: int
    sandboxed: bool = True
    stopped: threading.Event = field(default_factory=threading.Event)

    def require_sandbox(self) -> None:
        """Raise a ValueError that says what to do, unless a worker starts in the sandbox."""
        command, variables = sandbox.confined()
        tried = subprocess.run(command, env=variables, input=b"", capture_output=True)
        if tried.returncode:
            reason = tried.stderr.decode(errors="replace").strip()
            raise ValueError(sandbox.UNAVAILABLE.format(reason=reason))

    def run(self, steps: Sequence[Step]) -> dict[Step, Outcome]:
        """The outcome of each step up to the last check.

        A step that overruns or kills the worker is left out, and the rest are run in a new one.
        Interrupting it would not do, since a loop can catch the interruption.
        """
        outcomes: dict[Step, Outcome] = {}
        for _ in range(MOST_RESTARTS + 1):
            left = [s for s in steps if s not in outcomes or not (s.is_check or outcomes[s].fatal)]
            while left and not left[-1].is_check:
                left.pop()
            if not left:
                return outcomes
            with ThreadPoolExecutor(1) as messenger, self._worker() as worker:
                for step in left:
                    outcomes[step] = self._await(messenger, worker, step)
                    if outcomes[step].fatal:
                        break
        raise RuntimeError(f"more than {MOST_RESTARTS} statements ran too long or stopped Python")

    @contextlib.contextmanager
    def _worker(self) -> Iterator[psutil.Popen]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            command, env = sandbox.confined() if self.sandboxed else sandbox.unconfined(folder)
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
            # In a session of its own, Ctrl+C does not reach it and look like a student's crash.
            with psutil.Popen(command, env=env, cwd=folder, start_new_session=True, **pipes) as it:
                try:
                    yield it
                finally:
                    for process in _family(it):
                        with contextlib.suppress(psutil.Error):
                            process.kill()

    def _await(self, messenger: ThreadPoolExecutor, worker: psutil.Popen, step: Step) -> Outcome:
        limit = self.seconds if step.written or step.is_check else max(self.seconds, BOOK_SECONDS)
        deadline = time.monotonic() + limit
        reply = messenger.submit(_ask, worker, step)
        while not self.stopped.is_set():
            if wait([reply], 0.1).done:
                return reply.result()
            if time.monotonic() > deadline:
                return Outcome(f"It was stopped after {limit} seconds.", fatal=True)
            if _memory(worker) > MEMORY_BYTES:
                return Outcome(f"It used over {MEMORY_BYTES >> 30} GB of memory.", fatal=True)
        raise CancelledError


def _ask(worker: Any, step: Step) -> Outcome:
    try:
        worker.stdin.write(json.dumps([step.action, step.code, *step.names]).encode() + b"\n")
        error = json.loads(worker.stdout.readline(100_000))
        return Outcome(re.sub(r"^CheckError: |<ipython-input-[^>]*>, ", "", error))
    except (OSError, ValueError, TypeError):
        return Outcome("It crashed Python.", fatal=True)


def _family(worker: psutil.Popen) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return [worker, *worker.children(recursive=True)]
    return []


def _memory(worker: psutil.Popen) -> int:
    total = 0
    for process in _family(worker):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total
