"""No check passes on the untouched starter, and the solutions' code is tidy."""

import subprocess
import sys

import nbformat
import pytest

from tools import ROOT
from tools.notebooks import pages

WITH_EXERCISES = [page for page in pages.notebooks() if pages.exercises(pages.read(page))]
every_page = pytest.mark.parametrize("page", WITH_EXERCISES, ids=pages.name)


def verdicts(notebook):
    checks = [cell for cell in notebook.cells if "check" in pages.tags(cell)]
    return ["".join(output.text for output in cell.outputs).strip() for cell in checks]


@every_page
def test_starters_are_not_attempted(page):
    """These are the stored outputs, which nbval holds to a real run."""
    assert all(verdict.endswith(": not attempted") for verdict in verdicts(pages.read(page)))


def test_solutions_pass_the_linter(tmp_path):
    for page in WITH_EXERCISES:
        nbformat.write(pages.solved(pages.read(page)), tmp_path / f"{page.parent.name}_{page.name}")
    ruff = [sys.executable, "-m", "ruff", "check", "--config", "pyproject.toml", tmp_path]
    result = subprocess.run(ruff, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout
