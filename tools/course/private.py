"""A lecturer's own exercises: where they are kept, and what stops them from getting out."""

import argparse
import copy
import re
from pathlib import Path

from nbformat import NotebookNode, ValidationError

from tools import ROOT
from tools.course import starters
from tools.course.lectures import Lecture, lectures
from tools.notebooks import pages

FOLDER = ROOT / "private"
IGNORED_BY_GIT = ("private", "handouts", "submissions", "marks")
KNOWN_TAGS = {*pages.PARTS, "hide-input", "remove-cell"}


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--private",
        type=Path,
        metavar="FOLDER",
        help="where your own exercises are, as lecture1.ipynb and so on (default: private/)",
    )


def require_unpublished(path: Path) -> None:
    """Refuse a place from which git or the site's build could carry a file off."""
    path = path.resolve()
    if path.is_relative_to(ROOT) and not any(path.is_relative_to(ROOT / n) for n in IGNORED_BY_GIT):
        raise ValueError(
            f"What is in {path} could be committed or published. Use a folder outside the "
            f"repository, or one that git ignores: {', '.join(IGNORED_BY_GIT)}."
        )


def notebooks(
    lecture: Lecture, folder: Path | None, *, to_hand_out: bool = False
) -> list[NotebookNode]:
    """The lecture's private notebooks in `folder`, or in private/, without their drafts.

    lecture1.ipynb comes first, and the others in the order of their names.
    """
    if folder and not any(folder.glob("*.ipynb")):
        raise ValueError(f"{folder} is not a folder with notebooks in it.")
    folder = folder or FOLDER
    require_unpublished(folder)
    found = []
    for path in sorted(folder.glob("[!.]*.ipynb"), key=lambda path: path.stem.lower()):
        owner = re.match(r"lecture\d+", path.name.lower())
        if not owner or owner[0] not in {known.name for known in lectures()}:
            raise ValueError(
                f"Which lecture is {path} for? Start its name with one, as in lecture1-exam.ipynb."
            )
        if owner[0] == lecture.name:
            try:
                notebook = pages.read(path)
                if not any("exercise" in pages.tags(cell) for cell in notebook.cells):
                    raise ValueError("No cell is tagged exercise.")
                kept = _without_drafts(notebook)
                found += [kept] if pages.exercises(kept) else []
                if to_hand_out:
                    _require_no_leak(notebook, kept)
            except (ValueError, AttributeError, ValidationError) as error:
                raise ValueError(f"{path}: {error}") from error
    return found


def _without_drafts(notebook: NotebookNode) -> NotebookNode:
    """Leave out every cell of each exercise whose question is tagged remove-cell."""
    kept, is_draft = copy.copy(notebook), False
    kept.cells = []
    for cell in notebook.cells:
        tags = pages.tags(cell)
        is_draft = "remove-cell" in tags if "exercise" in tags else is_draft
        if not (is_draft and set(tags).intersection(pages.PARTS)):
            kept.cells.append(cell)
    return kept


def _require_no_leak(notebook: NotebookNode, kept: NotebookNode) -> None:
    """Refuse the slips by which an answer or a hidden check would end up in a handout."""
    for exercise in pages.exercises(kept):
        if "starter" in exercise.cells:
            solution = "\n".join(pages.python_blocks(exercise.cells["solution"].source))
            if fault := starters.leak(exercise.cells["starter"].source, solution):
                raise ValueError(f"The starter of exercise {exercise.number} {fault}")
    started = False
    for cell in notebook.cells:
        tags = set(pages.tags(cell))
        parts = tags.intersection(pages.PARTS)
        started = started or bool(parts)
        if tags - KNOWN_TAGS:
            fault = f"has the unknown tag {min(tags - KNOWN_TAGS)}"
        elif len(parts) > 1:
            fault = f"is tagged both {' and '.join(sorted(parts))}"
        elif not cell.source.strip() or pages.is_withheld(cell) or cell not in kept.cells:
            continue
        elif started and not parts:
            fault = "is part of no exercise. Move it above the first one, or tag it remove-cell"
        elif "remove-cell" in tags:
            fault = "is tagged remove-cell, but its question is not. Tag both, or neither"
        elif re.search("BEGIN (SOLUTION|HIDDEN TESTS)|<summary>Solution", cell.source):
            fault = "would be handed out whole. Use a cell tagged solution or hidden-check"
        else:
            continue
        raise ValueError(f"The cell that starts {cell.source[:40]!r} {fault}.")
