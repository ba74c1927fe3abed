"""The process in which a student's code runs. It answers each line of JSON with one of its own.

It is started as a script, since the sandbox holds nothing else of `tools`.
"""

import json
import os
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import lossbook
import lossbook.checks

LONGEST_MESSAGE = 2000
SET_UP_MAGICS = ("pip", "conda", "mamba", "uv", "matplotlib")


class Worker:
    def __init__(self) -> None:
        self.shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        self.shell.user_ns.update(exit=sys.exit, quit=sys.exit, input=_no_input)
        # Installing and drawing are no part of an answer, and tracebacks are slow to format.
        vars(self.shell).update(system=_nothing, showtraceback=_nothing)
        for name in SET_UP_MAGICS:
            self.shell.register_magic_function(_nothing, magic_name=name)
        self.modules = {module: dict(vars(module)) for module in (lossbook, lossbook.checks)}
        self.book: dict[str, Any] = {}

    def run(self, code: str) -> None:
        """Run code among the student's names."""
        self.shell.run_cell(code, silent=True).raise_error()

    def prepare(self, code: str) -> None:
        """Run the book's code that a check needs, apart from every name of the student's."""
        for module, contents in self.modules.items():
            vars(module).update(contents)
        os.environ["LOSSBOOK_GRADING"] = "1"
        self.book = {"__name__": "__main__"}
        exec(code, self.book)

    def check(self, code: str, *names: str) -> None:
        """Run a check on the student's definitions of `names`."""
        for name in names:
            if name not in self.shell.user_ns:
                raise NameError(f"{name} is not defined")
            self.book[name] = self.shell.user_ns[name]
        exec(code, self.book)


def _nothing(*_: object, **__: object) -> None:
    pass


def _no_input(prompt: str = "") -> str:
    raise EOFError("nobody is there to answer input() during marking")


def main() -> None:
    worker = Worker()
    with open(os.dup(0), "rb") as requests, open(os.dup(1), "wb", buffering=0) as replies:
        for stream in (0, 1, 2):  # whatever the student prints is thrown away
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        for request in requests:
            action, *arguments = json.loads(request)
            reply = ""
            try:
                getattr(worker, action)(*arguments)
            except BaseException as error:
                reply = f"{type(error).__name__}: {error}"[:LONGEST_MESSAGE]
            replies.write(json.dumps(reply).encode() + b"\n")


if __name__ == "__main__":
    main()
