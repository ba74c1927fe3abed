"""The marks, the written answers and the feedback."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from tools.course.grade.markup import Writer
from tools.course.grade.pictures import attachments
from tools.course.grade.results import Result
from tools.course.grade.submissions import Cell
from tools.course.handouts import Task
from tools.course.lectures import Lecture

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["without_data"] = lambda text: re.sub(r"(?<=;base64,)[\w+/=]+", "…", text)


@dataclass
class Work:
    """A student's work as HTML, for their feedback and for the lecturer alike."""

    result: Result
    answers: dict[str, Markup]
    elsewhere: Markup


def write(folder: Path, lecture: Lecture, tasks: Sequence[Task], results: Sequence[Result]) -> None:
    (folder / "feedback").mkdir()
    out_of = sum(task.is_code for task in tasks)

    def render(template: str, path: str, **values: object) -> None:
        page = TEMPLATES.get_template(template).render(lecture=lecture, tasks=tasks, **values)
        (folder / path).write_text(page, encoding="utf-8", errors="replace")

    header = ["student", "name in notebook", "status", "code marks", "out of"]
    header += [f"ex {task.label} {'code' if task.is_code else 'written'}" for task in tasks]
    rows = [[*header, "marks lost", "notes", "file", "feedback"]]
    works = [_work(result) for result in results]
    for work, name in zip(works, _file_names(results), strict=True):
        feedback = f"feedback/{name}.html"
        render("feedback.html", feedback, work=work, result=work.result, out_of=out_of)
        rows.append([*_row(work.result, tasks, out_of), feedback])
    marked = [work for work in works if work.result.marks]
    render("answers.html", "answers.html", works=marked, question=_question)
    # Without the byte-order mark, Excel garbles Korean and Chinese.
    with (folder / "marks.csv").open(
        "w", encoding="utf-8-sig", errors="replace", newline=""
    ) as file:
        csv.writer(file).writerows([map(as_text, row) for row in rows])


def _work(result: Result) -> Work:
    """Also notes each picture that the lecturer might otherwise miss."""
    submission, writer = result.submission, Writer(result.submission.beside)

    def show(cells: Sequence[Cell]) -> Markup:
        return Markup(TEMPLATES.get_template("cells.html").render(cells=cells, writer=writer))

    elsewhere = show(result.elsewhere)  # first, for macros that are defined at the top
    answers = {label: show(mark.work) for label, mark in result.marks.items()}
    for picture in submission.beside:
        if result.marks and picture not in writer.shown:
            elsewhere += Markup("<p>{}<br>{}</p>").format(picture.name, writer.picture(picture))
            if picture.address:
                submission.notes.append(f"No answer refers to {picture.name}: see answers.html.")
    submission.notes += dict.fromkeys(writer.faults)
    return Work(result, answers, elsewhere)


def _question(task: Task) -> Markup:
    """The question, less its heading, and the solution."""
    writer, shown = Writer(), Markup()
    for cell in task.cells["exercise"], task.exercise.cells["solution"]:
        text = re.sub(r"\A#+ Exercise .*", "", cell.source)
        shown += writer.markdown(text, attachments(cell))
    return shown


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
    lines = [result.submission.refusal, *result.submission.notes]
    return printable(" | ".join(filter(None, lines)))[:4000]


def printable(text: str) -> str:
    """Keeps the joiners, which are part of the spelling of Indic and Persian names."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text)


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
        student = result.submission.student
        kept = (c if unicodedata.category(c)[0] in "LMN" or c == "-" else " " for c in student)
        stem = "_".join("".join(kept).split()).strip("-")[:50] or "student"
        if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", stem):  # devices on Windows
            stem += "_"
        name, copy = stem, 1
        while name.casefold() in names:
            copy += 1
            name = f"{stem}-{copy}"
        names[name.casefold()] = name
    return list(names.values())
