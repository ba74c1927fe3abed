"""What a submission can reach: files, a server and a variable that this test sets up for it."""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid

import psutil
import pytest
from class_work import GAP, Work, read_marks

from tools import ROOT
from tools.course import handouts
from tools.course.grade.__main__ import main
from tools.course.lectures import lectures
from tools.notebooks import pages

pytestmark = pytest.mark.usefixtures("sandbox")
TRIES = """
import os, pathlib, socket, subprocess, sys
raise Exception("read " + open({secret!r}).read())
raise Exception("variable " + os.environ["LECTURERS_KEY"])
raise Exception("listed " + str(os.listdir({book!r})))
open({outside!r}, "w").close()
socket.create_connection(("127.0.0.1", {port}), 2).close()
sleeper = [sys.executable, "-c", "import os, time; os.fork() or time.sleep(60)", {token!r}]
subprocess.run(sleeper, start_new_session=True)
pathlib.Path("own.txt").write_text("scratch works")
raise Exception(pathlib.Path("own.txt").read_text().upper())
"""


def running(token):
    return [p for p in psutil.process_iter(["cmdline"]) if token in (p.info["cmdline"] or [])]


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]], ids=["by default", "without it"])
def test_a_submission_reaches_nothing_of_the_lecturers(lecture, tmp_path, monkeypatch, options):
    """Without the sandbox each try succeeds, which shows that this test can fail."""
    monkeypatch.setenv("LECTURERS_KEY", "KEY-7919")
    secret, outside, token = tmp_path / "exam.txt", tmp_path / "marks.txt", uuid.uuid4().hex
    secret.write_text("EXAM-7919", encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as server:
        paths = {"secret": str(secret), "outside": str(outside), "book": str(ROOT / "book")}
        tries = TRIES.format(**paths, port=server.getsockname()[1], token=token)
        Work(lecture, {"2-1-starter": GAP}).add("-name", tries).save(tmp_path / "in" / "a.ipynb")
        main(["1", str(tmp_path / "in"), "--out", str(tmp_path / "out"), *options])
        server.setblocking(False)
        try:
            server.accept()[0].close()
            connected = True
        except BlockingIOError:
            connected = False
    left = running(token)
    for process in left:
        process.kill()
    feedback = (tmp_path / "out" / "feedback" / "a.html").read_text(encoding="utf-8")
    reached = [text in feedback for text in ("EXAM-7919", "KEY-7919", "teaching.ipynb")]
    assert [*reached, outside.exists(), connected, bool(left)] == [bool(options)] * 6
    assert "SCRATCH WORKS" in feedback
    assert read_marks(tmp_path / "out")[0]["ex 2.1 code"] == "1"


def test_only_the_scratch_folder_is_writable(lecture, tmp_path):
    tries = """
import os, sys, numpy, lossbook
places = ["/", "/dev/shm", "/usr/lib", sys.prefix, *numpy.__path__, *lossbook.__path__, "."]
raise Exception(f"writable: {[p for p in places if os.access(p, os.W_OK)] == ['.']}".upper())
"""
    Work(lecture, {"2-1-starter": GAP}).add("-name", tries).save(tmp_path / "in" / "a.ipynb")
    main(["1", str(tmp_path / "in"), "--out", str(tmp_path / "out")])
    assert "WRITABLE: TRUE" in (tmp_path / "out/feedback/a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("bwrap", "reason"),
    [(None, "bwrap was not found"), ("echo No permissions >&2; exit 1", "No permissions")],
    ids=["missing", "forbidden"],
)
def test_without_a_sandbox_nothing_is_run(lecture, tmp_path, monkeypatch, bwrap, reason):
    Work(lecture, {"2-1-starter": GAP}).save(tmp_path / "in" / "a.ipynb")
    monkeypatch.setenv("PATH", str(tmp_path))
    if bwrap:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{bwrap}\n", encoding="utf-8")
        (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(SystemExit, match=f"(?s){reason}.*apt install bubblewrap.*--no-sandbox"):
        main(["1", str(tmp_path / "in"), "--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()


def test_too_much_memory_costs_only_its_own_statement(lecture, tmp_path):
    greedy = "hoard = [bytearray(b'x') * 2**27 for _ in range(18)], __import__('time').sleep(60)"
    Work(lecture, {"2-1-starter": f"{greedy}\n{GAP}"}).save(tmp_path / "in" / "a.ipynb")
    main(["1", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--seconds", "60"])
    [row] = read_marks(tmp_path / "out")
    assert (row["ex 2.1 code"], row["status"]) == ("1", "look")
    assert "over 2 GB" in row["notes"]


def test_ctrl_c_keeps_the_marks_so_far(tmp_path):
    made = handouts.handout(lectures()[0])
    [starter] = [task.cells["starter"] for task in made.tasks if task.label == "1.4"]
    (tmp_path / "in").mkdir()
    for name, body in ("a", "return g @ X"), ("b", "while True: pass"):
        starter.source = f"def coefficient_slopes(X, g):\n    {body}"
        pages.write(made.notebook, tmp_path / "in" / f"{name}.ipynb")
    command = [sys.executable, "-m", "tools.course.grade", "1", tmp_path / "in", "--seconds", "600"]
    command += ["--exercises", "1.4", "--out", tmp_path / "out"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=ROOT, start_new_session=True, **pipes) as grader:
        assert any(line.startswith("[1/2] a: 1 of 1") for line in grader.stdout)
        time.sleep(0.5)
        workers = psutil.Process(grader.pid).children(recursive=True)
        os.killpg(grader.pid, signal.SIGINT)  # as a terminal does
        _, complaint = grader.communicate(timeout=120)
    assert complaint.startswith("Stopped. The marks so far are saved")
    assert psutil.wait_procs(workers, 10)[1] == []
    done, stopped = read_marks(tmp_path / "out")
    assert (done["code marks"], done["status"]) == ("1", "graded")
    assert (stopped["code marks"], stopped["status"]) == ("", "not graded")
