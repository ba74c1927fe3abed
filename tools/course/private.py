"""A lecturer's own exercises: where they are kept, and what stops them from getting out."""

import argparse
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, ValidationError

from tools import ROOT
from tools.course import leaks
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
                notebook = _read(path)
                if to_hand_out:
                    leaks.require_none(notebook)
                found += [notebook] if pages.exercises(notebook) else []
            except (ValueError, SyntaxError, AttributeError, ValidationError) as error:
                raise ValueError(f"{path}: {error}") from error
    return found


def _read(path: Path) -> Any:
    """The notebook, with each exercise whose question is tagged remove-cell withheld as a draft."""
    notebook, is_draft = pages.read(path), False
    if not any("exercise" in pages.tags(cell) for cell in notebook.cells):
        raise ValueError("No cell is tagged exercise.")
    for cell in notebook.cells:
        tags = set(pages.tags(cell))
        parts, start = tags.intersection(pages.PARTS), f"The cell that starts {cell.source[:40]!r}"
        if tags - KNOWN_TAGS:
            raise ValueError(f"{start} has the unknown tag {min(tags - KNOWN_TAGS)}.")
        if len(parts) > 1:
            raise ValueError(f"{start} is tagged both {' and '.join(sorted(parts))}.")
        is_draft = "remove-cell" in tags if "exercise" in tags else is_draft
        if is_draft and parts:
            cell.metadata.tags = ["remove-cell", "draft"]
    return notebook
