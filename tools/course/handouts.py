"""Write a student notebook for each lecture: its pages, with the solutions taken out."""

import argparse
import hashlib
import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import ROOT
from tools.course import cues, links, private, wheel
from tools.course.lectures import Lecture, lectures
from tools.notebooks import pages

INSTRUCTIONS = """\
# Lecture {number}: {title}

{contents}

**Homework.** Hand in {homework}. Only these are marked, and any others are for practice.

{install}

**To start,** choose *Run → Run All Cells* (in Colab, *Runtime → Run all*), which draws the figures.

**Code exercises.** Replace `raise NotImplementedError` with your own code, keep the name as it \
is, and run the check below it. The check says *not attempted*, *correct* or what went wrong. \
Your code may not call `lossbook`, except where the exercise allows it.

**Other exercises.** Double-click the cell that starts *Your answer* and write there, with maths \
between dollar signs. You can add cells below it, or paste in a photograph of your working.

**Going back.** The parts of this notebook reuse names. If you return to an earlier part, run its \
cells again from its heading.

**To hand in,** double-click the cell below and add your name. Choose *Kernel → Restart Kernel \
and Run All Cells*, since your work is marked from top to bottom. That stops at a wrong answer, \
but marking carries on. Then save, and hand in this `.ipynb` file, not a PDF of it."""
NAME = "**Your name and student number:**"
ANSWER = "**Your answer to {label}:**"
HOMEWORK_MARK = " · **Homework**"


@dataclass(frozen=True)
class Task:
    """An exercise as a handout sets it. `label` is its part and its number, such as 2.4."""

    label: str
    exercise: pages.Exercise
    cells: dict[str, NotebookNode]  # the handout's: exercise, then starter and check, or answer

    @property
    def is_code(self) -> bool:
        return "starter" in self.cells


@dataclass(frozen=True)
class Handout:
    lecture: Lecture
    notebook: NotebookNode
    tasks: list[Task]
    homework: list[Task]


def handout(
    lecture: Lecture, extra: Iterable[NotebookNode] = (), chosen: Sequence[str] = ()
) -> Handout:
    """The handout made of a lecture's pages, followed by the `extra` notebooks.

    Its homework is the `chosen` exercises, or else the teaching page's and all the extra ones.
    """
    cells: list[NotebookNode] = []
    tasks: list[Task] = []
    contents = []
    sources = [*((pages.read(path), path) for path in lecture.pages), *((x, None) for x in extra)]
    for part, (page, path) in enumerate(sources, start=1):
        title, section, set_here = _section(page, path, lecture, part)
        cells += section
        tasks += set_here
        labels = ", ".join(task.label for task in set_here)
        contents.append(f"{part}. {title}" + (f" (exercises: {labels})" if labels else ""))
    homework = _homework(lecture, tasks, chosen)
    for task in homework:
        question, kind = task.cells["exercise"], task.exercise.kind_line
        question.source = question.source.replace(kind, kind + HOMEWORK_MARK, 1)
    opening = INSTRUCTIONS.format(
        homework=listed(homework),
        number=lecture.number,
        title=lecture.title,
        contents="\n".join(contents),
        install=wheel.instructions(),
    )
    cells = [
        new_markdown_cell(opening, id=f"{lecture.name}-title"),
        new_markdown_cell(NAME, id=f"{lecture.name}-name"),
        *cells,
    ]
    metadata = {**pages.METADATA, "lossbook": {"digest": _digest(cells)}}
    return Handout(lecture, new_notebook(cells=cells, metadata=metadata), tasks, homework)


def _homework(lecture: Lecture, tasks: list[Task], chosen: Sequence[str]) -> list[Task]:
    labels = [task.label for task in tasks]
    extra = filter(lecture.is_extra, labels)
    wanted = " ".join(chosen).replace(",", " ").split() or [*(lecture.homework or labels), *extra]
    if unknown := [label for label in wanted if label not in [*labels, "all"]]:
        raise ValueError(
            f"Lecture {lecture.number} has no exercise {unknown[0]}. "
            f"Choose from {' '.join(labels)}, or all."
        )
    return [task for task in tasks if task.label in wanted or "all" in wanted]


def listed(tasks: Sequence[Task]) -> str:
    """The tasks' labels as a phrase: exercises 1.1, 1.4 and 2.1."""
    labels = " and ".join(", ".join(task.label for task in tasks).rsplit(", ", 1))
    return f"exercise{'s' * (len(tasks) > 1)} {labels}"


def _section(
    page: NotebookNode, path: Path | None, lecture: Lecture, part: int
) -> tuple[str, list[NotebookNode], list[Task]]:
    """A page's title, cells and tasks. Cells are made anew: no output or metadata comes along."""
    exercises = iter(pages.exercises(page))
    heading = re.match(r"# (.+)", page.cells[0].source)
    if page.cells[0].cell_type != "markdown" or pages.is_withheld(page.cells[0]):
        heading = None
    title = heading[1] if heading else "Further exercises"
    cells: list[NotebookNode] = []
    tasks: list[Task] = []
    if not heading:
        cells.append(new_markdown_cell(f"## {part}. {title}", id=f"{lecture.name}-{part}"))

    def add(role: str, cell: NotebookNode) -> None:
        cell.id = f"{lecture.name}-{tasks[-1].label.replace('.', '-')}-{role}"
        cell.metadata = _nbgrader_metadata(role, cell.id)
        tasks[-1].cells[role] = cell
        cells.append(cell)

    for index, original in enumerate(page.cells):
        tags = pages.tags(original)
        role = next((tag for tag in tags if tag in pages.PARTS), None)
        if role == "solution" and not tasks[-1].is_code:
            add("answer", new_markdown_cell(ANSWER.format(label=tasks[-1].label)))
        if pages.is_withheld(original):
            continue
        if original.cell_type == "code":
            cell = new_code_cell(original.source)
        else:
            cell = new_markdown_cell(links.to_site(_prose(original.source, part), path))
            if index == 0 and heading:
                cell.source = cell.source.replace("## ", f"## {part}. ", 1)
            if used := {
                name: picture
                for name, picture in original.get("attachments", {}).items()
                if f"attachment:{name}" in cell.source
            }:
                cell.attachments = used
        if role == "exercise":
            exercise = next(exercises)
            tasks.append(Task(f"{part}.{exercise.number}", exercise, {}))
            if [task.label for task in tasks].count(tasks[-1].label) > 1:
                raise ValueError(f"{title!r} has two exercises numbered {exercise.number}.")
        if role:
            add(role, cell)
        elif cell.source.strip():
            cell.id = f"{lecture.name}-{part}-cell{index}"
            cells.append(cell)
        if pages.FOLDED.intersection(tags):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return title, cells, tasks


def _nbgrader_metadata(role: str, grade_id: str) -> dict[str, object]:
    """What nbgrader knows a cell by, and what stops Jupyter from changing it by accident."""
    editable, graded = role in ("starter", "answer"), role in ("check", "answer")
    nbgrader = {
        "schema_version": 3,
        "grade_id": grade_id,
        "grade": graded,
        "solution": editable,
        "locked": not editable,
    }
    return {
        "deletable": False,
        "editable": editable,
        "nbgrader": nbgrader | ({"points": 1} if graded else {}),
    }


def _prose(markdown: str, part: int) -> str:
    """A page's text as part of a longer notebook."""

    def renumber(mention: re.Match[str]) -> str:
        return re.sub(r"\d+", rf"{part}.\g<0>", mention[0])

    pieces = links.FENCED.split(cues.strip(markdown))
    for index in range(0, len(pieces), 2):  # the odd pieces are fenced code
        text = re.sub(r"(?s)\n*<!--.*?-->", "", pieces[index])  # its author cannot see a comment
        text = re.sub(r"(?m)^#{1,5} ", r"#\g<0>", text)
        pieces[index] = re.sub(
            r"\b[Ee]xercise \d+\b|\b[Ee]xercises \d+((, | and | to )\d+)+", renumber, text
        )
    return "".join(pieces)


def _digest(cells: Iterable[NotebookNode]) -> str:
    return hashlib.sha256(json.dumps([cell.source for cell in cells]).encode()).hexdigest()


def _is_untouched(path: Path) -> bool:
    try:
        notebook = pages.read(path)
        return bool(notebook.metadata.lossbook.digest == _digest(notebook.cells))
    except (ValueError, AttributeError, nbformat.ValidationError):
        return False


def write(handouts: Iterable[Handout], folder: Path) -> list[Path]:
    """Write the handouts into `folder`, or none of them if that would undo someone's work."""
    files = {folder / f"{each.lecture.name}.ipynb": each.notebook for each in handouts}
    if edited := [str(path) for path in files if path.exists() and not _is_untouched(path)]:
        raise FileExistsError(
            f"Nothing was written, because someone has edited {', '.join(edited)}. "
            "Move that work away, or choose another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for path, notebook in files.items():
        pages.write(notebook, path)
    return list(files)


def write_handouts(folder: Path) -> list[Path]:
    """Write the public handouts, as the site carries them: never with private exercises."""
    return write(map(handout, lectures()), folder)


def lecture_named(text: str) -> Lecture:
    """The lecture that a command line calls 3 or lecture3."""
    for lecture in (known := lectures()):
        if text.lower() in (str(lecture.number), lecture.name):
            return lecture
    numbers = ", ".join(str(lecture.number) for lecture in known)
    raise argparse.ArgumentTypeError(f"there is no lecture {text!r}; choose from {numbers}")


def add_exercises_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exercises",
        nargs="+",
        default=(),
        metavar="N.M",
        help="the homework, as in 1.2 3.4, or all (default: the teaching page's, and your own)",
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m tools handouts", description=__doc__)
    parser.add_argument("lecture", nargs="*", type=lecture_named, help="numbers (default: all)")
    parser.add_argument(
        "--out", type=Path, default=ROOT / "handouts", metavar="FOLDER", help="default: handouts/"
    )
    add_exercises_option(parser)
    private.add_option(parser)
    options = parser.parse_args(arguments)
    if options.exercises and len(options.lecture) != 1:
        parser.error("--exercises is for one lecture, as in: handouts 1 --exercises 1.2 3.4")
    try:
        extra = {
            lecture: private.notebooks(lecture, options.private, to_hand_out=True)
            for lecture in options.lecture or lectures()
        }
        if any(extra.values()):
            private.require_unpublished(options.out)
        if options.out.resolve() == (options.private or private.FOLDER).resolve():
            raise ValueError("Keep the handouts apart from the private exercises: change --out.")
        made = [handout(lecture, own, options.exercises) for lecture, own in extra.items()]
        for each, path in zip(made, write(made, options.out), strict=True):
            own = sum(len(pages.exercises(notebook)) for notebook in extra[each.lecture])
            count = f"{len(each.tasks)} exercises" + (f", {own} private" if own else "")
            print(f"{path}: {count}. The homework is {listed(each.homework)}.")
        print(f"{wheel.write(options.out)}: the package, to hand out with them")
    except (ValueError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
