"""Run students' code with nbgrader, in a scratch folder, until every check has a result."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.preprocessors import Execute
from nbgrader.utils import determine_grade

from tools import ROOT

KERNEL = "__import__('importlib').import_module('tools.course.grade.kernel')"
BOOK_SECONDS = 120  # for the book's own code, which the student's time limit does not cover
MOST_RESTARTS = 20
LONGEST_MESSAGE = 2000


@dataclass(frozen=True, eq=False)
class Step:
    """A cell to run: the book's, or one that a student wrote, or a check."""

    code: str
    label: str = ""  # the exercise that it belongs to
    written: bool = False
    quiet: bool = False  # its error is reported only if it stops the kernel
    check: NotebookNode | None = None  # the handout's check cell, whose metadata has the marks


@dataclass(frozen=True)
class Outcome:
    score: float = 0
    error: str = ""
    fatal: bool = False  # it took the kernel with it


class QuietExecute(Execute):  # type: ignore[misc]
    """nbgrader's runner, keeping only errors: it would score a harmless warning as a failure."""

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if msg["msg_type"] in ("status", "error"):
            return super().process_message(msg, cell, cell_index)
        return None


def run(steps: Sequence[Step], seconds: int) -> dict[Step, Outcome]:
    """The outcome of each step up to the last check.

    A step that overruns or kills the kernel is left out, and the rest are run in a new one.
    Interrupting it would not do, since a loop can catch the interruption.
    """
    outcomes: dict[Step, Outcome] = {}
    for _ in range(MOST_RESTARTS + 1):
        left = [
            step
            for step in steps
            if step not in outcomes or not (step.check or outcomes[step].fatal)
        ]
        while left and not left[-1].check:
            left.pop()
        if not left or _run_in_one_kernel(left, seconds, outcomes):
            return outcomes
    raise RuntimeError(f"more than {MOST_RESTARTS} cells ran out of time or stopped Python")


def _run_in_one_kernel(steps: list[Step], seconds: int, outcomes: dict[Step, Outcome]) -> bool:
    """Add to `outcomes`, and say whether the kernel lasted."""
    runner = QuietExecute(
        kernel_name="python3",
        interrupt_on_timeout=False,
        shutdown_kernel="immediate",
        record_timing=False,
        iopub_timeout=BOOK_SECONDS,
    )
    runner.nb = new_notebook(cells=[new_code_cell()])
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        variables = {
            "PYTHONPATH": str(ROOT),
            "IPYTHONDIR": os.path.join(folder, ".ipython"),
            "OMP_NUM_THREADS": "1",
            "MPLBACKEND": "agg",
        }
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with runner.setup_kernel(cwd=folder, env=os.environ | variables, **quiet):
            started = _run_step(runner, Step(f"{KERNEL}.start()"), seconds)
            if started.error:
                raise RuntimeError(f"the kernel did not start: {started.error}")
            for step in steps:
                outcomes[step] = _run_step(runner, step, seconds)
                if outcomes[step].fatal:
                    return False
    return True


def _run_step(runner: QuietExecute, step: Step, seconds: int) -> Outcome:
    runner.timeout = seconds if step.written or step.check else max(seconds, BOOK_SECONDS)
    cell = new_code_cell(step.code, metadata=step.check.metadata if step.check else {})
    try:
        runner.execute_cell(cell, 0, store_history=False)
    except CellTimeoutError:
        return Outcome(error=f"It was stopped after {runner.timeout} seconds.", fatal=True)
    except DeadKernelError:
        return Outcome(error="It crashed Python, or used too much memory.", fatal=True)
    error = "".join(f"{output.ename}: {output.evalue}" for output in cell.outputs[:1])
    error = re.sub(r"^CheckError: |(?<=\()\d+\.py, ", "", error)  # the latter names no real file
    return Outcome(determine_grade(cell)[0] if step.check else 0, error[:LONGEST_MESSAGE])
