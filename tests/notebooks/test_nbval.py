"""A green nbval means something: each way of being wrong turns a copy of the project red."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest

from tools import ROOT
from tools.notebooks import pages

PAGE = "book/regression/mse.ipynb"


@pytest.fixture
def project(tmp_path):
    shutil.copytree(ROOT / "lossbook", tmp_path / "lossbook")
    for file in (PAGE, "conftest.py", "pyproject.toml"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, tmp_path / file)
    return tmp_path


def run_pytest(project, *arguments, **variables):
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-x", *(arguments or ["book"])],
        cwd=project,
        env={**os.environ, "PYTHONPATH": str(project), "PYTHONUTF8": "1", **variables},
        capture_output=True,
        encoding="utf-8",
    )


def assert_red(project, reason):
    result = run_pytest(project)
    assert result.returncode == pytest.ExitCode.TESTS_FAILED, result.stdout
    assert reason in result.stdout


def replace(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_the_untouched_copy_is_green(project):
    result = run_pytest(project)
    assert result.returncode == pytest.ExitCode.OK, result.stdout


def test_a_changed_loss_is_red(project):
    with (project / "lossbook/losses/regression.py").open("a", encoding="utf-8") as file:
        file.write("type(mse).value = lambda self, y, y_hat: 0.5 * (y_hat - y) ** 2\n")
    assert_red(project, "lossbook 7.8")


def test_a_changed_stored_number_is_red(project):
    replace(project / PAGE, "lossbook 15.6", "lossbook 15.7")
    assert_red(project, "lossbook 15.7")


def test_a_figure_drawn_from_a_wrong_formula_is_red(project):
    replace(project / "lossbook/plots.py", "ax.plot(y_pred, slopes,", "ax.plot(y_pred, -slopes,")
    assert_red(project, "mismatch 'text/plain'")


def test_a_stripped_notebook_is_red(project):
    notebook = pages.read(project / PAGE)
    for cell in pages.code_cells(notebook):
        cell.outputs, cell.execution_count = [], None
    nbformat.write(notebook, project / PAGE)
    assert_red(project, "no stored output")


def test_a_cell_excused_from_comparison_is_red(project):
    replace(project / PAGE, "import numpy as np", r"# NBVAL_IGNORE_OUTPUT\nimport numpy as np")
    assert_red(project, "remove the nbval marker")


@pytest.mark.parametrize(("ci", "code"), [("", pytest.ExitCode.OK), ("true", 1)])
def test_a_skip_is_red_in_ci_only(project, ci, code):
    (project / "test_skip.py").write_text("import pytest\ndef test(): pytest.skip('no browser')\n")
    assert run_pytest(project, "test_skip.py", CI=ci).returncode == code
