"""Each faulty function of "Find the bug" is the one its solution explains, and fails its check."""

import ast

import numpy as np
import pytest

import lossbook as lb
from lossbook import checks
from tools.notebooks import pages

PUZZLES = pages.exercises(pages.read(pages.BOOK / "practice" / "find_the_bug.ipynb"))
every_puzzle = pytest.mark.parametrize("puzzle", PUZZLES, ids=lambda puzzle: puzzle.title)


def first_function(cell):
    return ast.parse(pages.python_blocks(cell.source)[0]).body[0]


@every_puzzle
def test_the_solution_dissects_the_function_that_the_task_shows(puzzle):
    shown, dissected = (first_function(puzzle.cells[part]) for part in ("exercise", "solution"))
    assert ast.unparse(shown) == ast.unparse(dissected)


@every_puzzle
def test_the_faulty_function_runs_and_fails_its_check(puzzle):
    faulty = first_function(puzzle.cells["exercise"])
    faulty.name = f"mended_{faulty.name}"
    names = {"np": np, "lb": lb} | {name: getattr(checks, name) for name in checks.__all__}
    exec(ast.unparse(faulty), names)
    with pytest.raises(checks.CheckError, match=r"is not right yet(.|\n)*returned"):
        exec(puzzle.cells["check"].source, names)
