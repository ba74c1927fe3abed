"""What runs inside a student's kernel, round their code."""

import os
import sys
import threading
import time
from typing import Any

import psutil
from IPython.core.getipython import get_ipython

import lossbook
import lossbook.checks

MEMORY_LIMIT = 2 * 2**30  # bytes
_student: dict[str, Any] = {}
_book: dict[str, Any] = {}
_modules = {module: dict(vars(module)) for module in (lossbook, lossbook.checks)}


def start() -> None:
    """Throw all output away, however much there is, and watch the memory."""
    global _student
    shell: Any = get_ipython()
    _student = shell.user_ns
    _student.update(exit=sys.exit, quit=sys.exit)  # IPython's own would stop the kernel
    _student["input"] = _no_input  # IPython's raises the same error as an untouched starter
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    shell.display_pub.publish = shell.display_pub.clear_output = lambda *_, **__: None
    threading.Thread(target=_watch_memory, daemon=True).start()


def _no_input(prompt: str = "") -> str:
    raise EOFError("nobody is there to answer input() during marking")


def _watch_memory() -> None:
    process = psutil.Process()
    while process.memory_info().rss < MEMORY_LIMIT:
        time.sleep(0.1)
    os._exit(1)


def prepare(code: str) -> None:
    """Run the book's code that a check needs, apart from every name that the student has bound."""
    for module, contents in _modules.items():
        vars(module).update(contents)
    os.environ["LOSSBOOK_GRADING"] = "1"
    _book.clear()
    _book["__name__"] = "__main__"
    exec(code, _book)


def check(code: str, names: list[str]) -> None:
    """Run a check on the student's definitions of `names`."""
    for name in names:
        if name not in _student:
            raise NameError(f"{name} is not defined")
        _book[name] = _student[name]
    exec(code, _book)
