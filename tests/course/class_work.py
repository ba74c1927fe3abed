"""Students' notebooks for the tests of grading, and the marks that come of them."""

import csv

import course
import nbformat
from nbformat.v4 import new_code_cell

from tools.course import handouts, private

SQUARES = f"def squares(y, p):\n    return {course.SQUARES}"
GAP = f"def gap(y, p):\n    return {course.GAP}"
RATIO = f"def ratio(y, p):\n    return {course.RATIO}"


class Work:
    """A handout in a student's hands. A cell is named by the end of its id."""

    def __init__(self, lecture, answers=None):
        self.notebook = handouts.handout(lecture, private.notebooks(lecture, None)).notebook
        for key, source in (answers or {}).items():
            self.notebook.cells[self.index(key)].source = source

    def index(self, key):
        return next(i for i, cell in enumerate(self.notebook.cells) if cell.id.endswith(key))

    def add(self, key, *cells):
        after = self.index(key) + 1
        made = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        self.notebook.cells[after:after] = made
        return self

    def remove(self, key):
        del self.notebook.cells[self.index(key)]
        return self

    def save(self, path, encoding="utf-8"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(nbformat.writes(self.notebook), encoding=encoding)
        return path


def read_marks(folder):
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
