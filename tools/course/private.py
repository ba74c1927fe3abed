"""A lecturer's own exercises: where they are kept, and what stops them from getting out."""

import argparse
import re
from pathlib import Path

from nbformat import NotebookNode, ValidationError

from tools import ROOT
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


def notebooks(lecture: Lecture, folder: Path | None) -> list[NotebookNode]:
    """The lecture's private notebooks in `folder`, or in private/, in the order of their names."""
    if folder and not any(folder.glob("*.ipynb")):
        raise ValueError(f"{folder} is not a folder with notebooks in it.")
    folder = folder or FOLDER
    require_unpublished(folder)
    found = []
    for path in sorted(folder.glob("[!.]*.ipynb")):
        owner = re.match(r"lecture\d+", path.name.lower())
        if not owner or owner[0] not in {known.name for known in lectures()}:
            raise ValueError(
                f"Which lecture is {path} for? Start its name with one, as in lecture1-exam.ipynb."
            )
        if owner[0] == lecture.name:
            try:
                found.append(pages.read(path))
                require_no_leak(found[-1])
            except (ValueError, AttributeError, ValidationError) as error:
                raise ValueError(f"{path}: {error}") from error
    return found


def require_no_leak(notebook: NotebookNode) -> None:
    """Refuse the slips by which an answer or a hidden check would end up in a handout."""
    if not pages.exercises(notebook):
        raise ValueError("No cell is tagged exercise.")
    started = False
    for cell in notebook.cells:
        tags = set(pages.tags(cell))
        parts = tags.intersection(pages.PARTS)
        started = started or bool(parts)
        if tags - KNOWN_TAGS:
            fault = f"has the unknown tag {min(tags - KNOWN_TAGS)}"
        elif len(parts) > 1:
            fault = f"is tagged both {' and '.join(sorted(parts))}"
        elif not cell.source.strip() or pages.is_withheld(cell):
            continue
        elif started and not parts:
            fault = "is part of no exercise. Move it above the first one, or tag it remove-cell"
        elif "starter" in tags and not re.search(r"(?m)^ +raise NotImplementedError", cell.source):
            fault = "is a starter without `raise NotImplementedError`, so it may hold the answer"
        elif re.search("BEGIN (SOLUTION|HIDDEN TESTS)|<summary>Solution", cell.source):
            fault = "would be handed out whole. Use a cell tagged solution or hidden-check"
        else:
            continue
        raise ValueError(f"The cell that starts {cell.source[:40]!r} {fault}.")
