"""The command that starts a worker: under bubblewrap, with nothing in reach but Python itself."""

import os
import shutil
import sys
from pathlib import Path

from tools import ROOT

WORKER = Path(__file__).with_name("worker.py")
PYTHON = [sys.executable, "-P", str(WORKER)]
SCRATCH_BYTES = 2**29
UNAVAILABLE = """\
Nothing was graded, because the sandbox for students' code did not start: {reason}

It needs Linux and bubblewrap 0.7 or newer: `sudo apt install bubblewrap` on Debian or Ubuntu.
On Windows, grade inside WSL 2, and on macOS in a Linux virtual machine. If bubblewrap is there
but not permitted, see "The sandbox" in docs/grading.md.

To grade without it, add --no-sandbox. Students' code can then do anything that you can."""


def confined() -> tuple[list[str], dict[str, str]]:
    """The command and its variables. Its one writable folder is in memory, and ends with it."""
    if not (bwrap := shutil.which("bwrap")):
        raise ValueError(UNAVAILABLE.format(reason="bwrap was not found."))
    readable = [
        Path(prefix, part)
        for prefix in ("/usr", "/", sys.base_prefix, sys.prefix)
        for part in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    readable += [Path("/etc/ld.so.cache"), Path("/etc/alternatives"), *_packages()]
    readable += [ROOT / "lossbook", WORKER]
    command = [
        bwrap,
        *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *(word for path in readable for word in ("--ro-bind-try", str(path), str(path))),
        *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"),
        *("--size", str(SCRATCH_BYTES), "--tmpfs", "/scratch", "--chdir", "/scratch"),
        *("--remount-ro", "/", "--", *PYTHON),
    ]
    return command, _variables("/scratch") | {"HOME": "/scratch", "PATH": "/usr/bin:/bin"}


def unconfined(scratch: str) -> tuple[list[str], dict[str, str]]:
    return PYTHON, os.environ | _variables(scratch)


def _packages() -> list[Path]:
    return [path for path in map(Path, sys.path) if path.name in ("site-packages", "dist-packages")]


def _variables(scratch: str) -> dict[str, str]:
    return {
        "PYTHONPATH": os.pathsep.join(map(str, [ROOT, *_packages()])),
        "PYTHONUTF8": "1",
        "TMPDIR": scratch,
        "IPYTHONDIR": os.path.join(scratch, ".ipython"),
        "OMP_NUM_THREADS": "1",
        "MPLBACKEND": "agg",
    }
