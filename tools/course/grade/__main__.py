"""Mark a folder of submissions. This runs the students' code: see docs/grading.md."""

import argparse
import itertools
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import ROOT
from tools.course import handouts, private
from tools.course.grade import marking, reports, submissions

MARKS = ROOT / "marks"


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools grade", description=__doc__)
    parser.add_argument("lecture", type=handouts.lecture_named, help="its number")
    parser.add_argument("submissions", type=Path, help="holds a file or a folder for each student")
    parser.add_argument(
        "--exercises", nargs="+", metavar="N.M", help="those that you set, as in 1.2 3.4"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="a new folder (default: marks/lectureN)"
    )
    parser.add_argument(
        "--seconds", type=int, default=20, help="the time limit of a cell or a check (default: 20)"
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


def grade(options: argparse.Namespace) -> None:
    lecture = options.lecture
    handout = handouts.handout(lecture, private.notebooks(lecture, options.private))
    labels = [task.label for task in handout.tasks]
    chosen = " ".join(options.exercises or labels).replace(",", " ").split()
    if unknown := [label for label in chosen if label not in labels]:
        raise ValueError(f"There is no exercise {unknown[0]}. Choose from {' '.join(labels)}.")
    tasks = [task for task in handout.tasks if task.label in chosen]
    students = submissions.by_student(options.submissions)
    files = [file for own in students.values() for file in marking.choose(own, handout)]
    folder = destination(options)
    print("Checking that the solutions get full marks.", flush=True)
    marking.require_model_passes(handout, tasks, options.seconds)
    folder.mkdir(parents=True, exist_ok=True)

    results = []
    out_of = sum(task.is_code for task in tasks)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        for result in pool.map(lambda f: marking.mark(f, handout, tasks, options.seconds), files):
            results.append(result)
            outcome = f"{result.total:g} of {out_of}" if result.marks else result.status
            student = reports.printable(result.submission.student)
            print(f"[{len(results)}/{len(files)}] {student}: {outcome}", flush=True)
    marking.flag_lookalikes(results)
    reports.write(folder, lecture, tasks, results)

    for status, heading in ("not graded", "Not graded"), ("look", "Graded, but have a look"):
        if listed := [result for result in results if result.status == status]:
            print(f"\n{heading}:")
            for result in listed:
                print(f"  {reports.printable(result.submission.file)}: {reports.notes(result)}")
    print(f"\nMarks: {folder / 'marks.csv'}\nFeedback: {folder / 'feedback'}")
    if written := sum(m.verdict == "to mark" for r in results for m in r.marks.values()):
        print(f"Written answers for you to mark ({written}): {folder / 'answers.html'}")


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        grade(parse(arguments))
    except (ValueError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    logging.getLogger("traitlets").disabled = True  # nbclient logs each overrun, without a name
    warnings.filterwarnings("ignore", category=SyntaxWarning)  # from parsing students' code
    main()
