"""The marks, the written answers and the feedback. Whatever a student typed stays text."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from tools.course.grade.marking import Result
from tools.course.handouts import Task
from tools.course.lectures import Lecture

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write(folder: Path, lecture: Lecture, tasks: Sequence[Task], results: Sequence[Result]) -> None:
    (folder / "feedback").mkdir()
    out_of = sum(task.is_code for task in tasks)

    def render(template: str, path: str, **values: object) -> None:
        page = TEMPLATES.get_template(template).render(lecture=lecture, tasks=tasks, **values)
        (folder / path).write_text(page, encoding="utf-8", errors="replace")

    header = ["student", "name in notebook", "status", "code marks", "out of"]
    header += [f"ex {task.label} {'code' if task.is_code else 'written'}" for task in tasks]
    rows = [[*header, "marks lost", "notes", "file", "feedback"]]
    for result, name in zip(results, _file_names(results), strict=True):
        feedback = f"feedback/{name}.html"
        render("feedback.html", feedback, result=result, out_of=out_of)
        rows.append([*_row(result, tasks, out_of), feedback])
    render("answers.html", "answers.html", results=[result for result in results if result.marks])
    # Without the byte-order mark, Excel garbles Korean and Chinese.
    with (folder / "marks.csv").open(
        "w", encoding="utf-8-sig", errors="replace", newline=""
    ) as file:
        csv.writer(file).writerows([map(as_text, row) for row in rows])


def _row(result: Result, tasks: Sequence[Task], out_of: int) -> list[str]:
    submission = result.submission
    marks = [m.verdict if m.score is None else f"{m.score:g}" for m in result.marks.values()]
    lost = [f"ex {label} {mark.verdict}" for label, mark in result.marks.items() if mark.score == 0]
    return [
        submission.student,
        result.name,
        result.status,
        "" if submission.refusal else f"{result.total:g}",
        str(out_of),
        *(marks or [""] * len(tasks)),
        "; ".join(lost),
        notes(result),
        submission.file,
    ]


def notes(result: Result) -> str:
    """What the lecturer should know, on one line that is safe to print."""
    return printable(result.submission.refusal or " | ".join(result.submission.notes))[:4000]


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def as_text(value: str) -> str:
    """Put an apostrophe before what a spreadsheet would run, or rewrite as a number or date."""
    value = printable(value).strip()
    formula = value.startswith(tuple("=+-@＝＋－＠"))
    numeric = re.fullmatch(r"[\d.][\d\s.,:/%Ee+-]*", value)
    survives = re.fullmatch(r"0|[1-9]\d{0,10}", value)
    return f"'{value}" if formula or (numeric and not survives) else value


def _file_names(results: Sequence[Result]) -> list[str]:
    """One for each result, valid and distinct on every system."""
    names: dict[str, str] = {}
    for result in results:
        stem = re.sub(r"[^\w-]+", "_", result.submission.student).strip("_-")[:50] or "student"
        if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem):  # devices on Windows
            stem += "_"
        name, copy = stem, 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem}-{copy}"
        names[name.casefold()] = name
    return list(names.values())
