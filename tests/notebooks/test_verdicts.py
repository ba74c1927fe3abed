"""Each exercise's check passes right answers, fails wrong ones, and names only true mistakes.

The answers are in tests/answers, in a file for each page and a table for each function.
"""

import ast
import contextlib
import functools
import io
import tomllib

import pytest
from mutants import mutants

from lossbook.checks import CheckError
from tools import ROOT
from tools.notebooks import pages

ANSWERS = ROOT / "tests" / "answers"


class Exercise:
    def __init__(self, page, cells):
        self.page, self.cells = page, cells
        self.name = ast.parse(cells["starter"].source).body[0].name

    def __str__(self):
        return f"{pages.name(self.page)}:{self.name}"

    @property
    def answers(self):
        file = ANSWERS / f"{pages.name(self.page)}.toml"
        return tomllib.loads(file.read_text(encoding="utf-8"))[self.name]

    @property
    def solution(self):
        code = ast.parse("\n".join(pages.python_blocks(self.cells["solution"].source)))
        return next(node for node in code.body if getattr(node, "name", "") == self.name)

    @functools.cached_property
    def imports(self):
        """A check may use the page's imports, but none of its data, which a reader may change."""
        first = ast.parse(pages.code_cells(pages.read(self.page))[0].source)
        first.body = [node for node in first.body if isinstance(node, ast.Import | ast.ImportFrom)]
        names = {"__name__": "__main__"}
        exec(ast.unparse(first), names)
        return names

    def verdict(self, answer):
        names = dict(self.imports)
        exec(answer, names)
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(self.cells["check"].source, names)
        except CheckError as error:
            return str(error)
        return printed.getvalue().strip()

    def passes(self, answer):
        return self.verdict(answer) == f"{self.name}: correct"


EXERCISES = [
    Exercise(page, exercise.cells)
    for page in pages.notebooks()
    for exercise in pages.exercises(pages.read(page))
    if exercise.kind == "Code"
]
every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=str)


@every_exercise
def test_every_mutant_of_the_solution_fails_or_is_equivalent(exercise):
    assert exercise.passes(ast.unparse(exercise.solution))
    changed = mutants(exercise.solution)
    assert changed
    survivors = {line for line, source in changed.items() if exercise.passes(source)}
    reasons = exercise.answers.get("equivalent", {})
    assert survivors == set(reasons)
    assert all(reasons.values())


@every_exercise
def test_differently_written_right_answers_pass(exercise):
    assert exercise.answers["right"]
    for answer in exercise.answers["right"]:
        assert ast.unparse(ast.parse(answer)) != ast.unparse(exercise.solution)
        assert exercise.verdict(answer) == f"{exercise.name}: correct", answer


@every_exercise
def test_wrong_answers_fail_with_fitting_advice(exercise):
    assert exercise.answers["wrong"]
    for answer in exercise.answers["wrong"]:
        verdict = exercise.verdict(answer["code"])
        assert verdict.startswith(f"{exercise.name} is not right yet."), answer["code"]
        assert answer["says"] in verdict, answer["code"]


@every_exercise
def test_a_leftover_raise_is_named(exercise):
    unfinished = exercise.solution
    unfinished.body[-1:] = ast.parse("result = 0\nraise NotImplementedError").body
    assert "Delete that line" in exercise.verdict(ast.unparse(unfinished))


@every_exercise
def test_a_check_leaves_the_readers_variables_alone(exercise):
    check = ast.parse(exercise.cells["check"].source)
    stored = [n for n in ast.walk(check) if isinstance(getattr(n, "ctx", None), ast.Store)]
    assert [ast.unparse(node) for node in stored] == ["fn"]
