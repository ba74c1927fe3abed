"""Mark a folder of submissions. The students' code runs in a sandbox: see docs/grading.md."""

import argparse
import itertools
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import ROOT
from tools.course import handouts, private
from tools.course.grade import doubts, marking, reports, submissions
from tools.course.grade.results import Result
from tools.course.grade.running import Runner

MARKS = ROOT / "marks"


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools grade", description=__doc__)
    parser.add_argument("lecture", type=handouts.lecture_named, help="its number")
    parser.add_argument("submissions", type=Path, help="a folder or a zip of the class's work")
    handouts.add_exercises_option(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="a new folder (default: marks/lectureN)"
    )
    parser.add_argument(
        "--seconds", type=int, default=20, help="the limit of a statement or a check (default: 20)"
    )
    parser.add_argument(
        "--no-sandbox", action="store_true", help="run students' code as you, with all your access"
    )
    private.add_option(parser)
    options = parser.parse_args(arguments)
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    return options


def destination(options: argparse.Namespace) -> Path:
    """A folder with nothing in it, so that no run overwrites marks that were entered by hand."""
    name = options.lecture.name
    numbered = (MARKS / (f"{name}-{n}" if n > 1 else name) for n in itertools.count(1))
    folder: Path = options.out or next(path for path in numbered if not path.exists())
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise ValueError(f"{folder} is in use, and marks are never overwritten. Change --out.")
    if folder.resolve().is_relative_to(options.submissions.resolve()):
        raise ValueError(
            f"{folder} is among the submissions, which stay as they are. Change --out."
        )
    private.require_unpublished(folder)
    return folder


def mark_all(
    files: Sequence[submissions.Submission], handout: handouts.Handout, runner: Runner
) -> list[Result]:
    """A result for every file. After Ctrl+C, those that are not yet marked are refused."""
    out_of = sum(task.is_code for task in handout.homework)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        jobs = [pool.submit(marking.mark, file, handout, runner) for file in files]
        previous = signal.signal(signal.SIGINT, lambda *_: runner.stopped.set())
        for count, result in enumerate((job.result() for job in jobs), start=1):
            outcome = f"{result.total:g} of {out_of}" if result.marks else result.status
            if result.marks or not runner.stopped.is_set():
                student = reports.printable(result.submission.student)
                print(f"[{count}/{len(files)}] {student}: {outcome}", flush=True)
    signal.signal(signal.SIGINT, previous)
    return [job.result() for job in jobs]


def grade(options: argparse.Namespace) -> None:
    lecture = options.lecture
    own = private.notebooks(lecture, options.private)
    handout = handouts.handout(lecture, own, options.exercises)
    students = submissions.by_student(options.submissions)
    files = [file for each in students.values() for file in marking.choose(each, handout)]
    folder = destination(options)
    runner = Runner(options.seconds, sandboxed=not options.no_sandbox)
    if runner.sandboxed and any(task.is_code for task in handout.homework):
        runner.require_sandbox()
    print(f"Marking {handouts.listed(handout.homework)}, and first the solutions.", flush=True)
    marking.require_model_passes(handout, runner)
    folder.mkdir(parents=True, exist_ok=True)
    results = mark_all(files, handout, runner)
    doubts.flag_lookalikes(results)
    if not options.exercises:
        doubts.flag_other_homework(results, handout)
    reports.write(folder, lecture, handout.homework, results)

    for status, heading in ("not graded", "Not graded"), ("look", "Graded, but have a look"):
        if listed := [result for result in results if result.status == status]:
            print(f"\n{heading}:")
            for result in listed:
                print(f"  {reports.printable(result.submission.file)}: {reports.notes(result)}")
    print(f"\nMarks: {folder / 'marks.csv'}\nFeedback: {folder / 'feedback'}")
    if written := sum(m.verdict == "to mark" for r in results for m in r.marks.values()):
        print(f"Written answers for you to mark ({written}): {folder / 'answers.html'}")
    if runner.stopped.is_set():
        sys.exit("Stopped. The marks so far are saved, and the other rows say `not graded`.")


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        grade(parse(arguments))
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped.")


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    warnings.filterwarnings("ignore", category=SyntaxWarning)  # from parsing students' code
    main()
