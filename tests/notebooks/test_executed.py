"""The site's cache of executed pages: reused after a prose edit, and never after a code change."""

import shutil
import subprocess
import sys

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import ROOT

SHOW = """
from pathlib import Path
from tools.notebooks.executed import executed
prose, code = executed(Path("page.ipynb")).cells
print(prose.source, code.outputs[0].text)
"""


def test_a_change_to_the_package_reruns_a_page_and_a_change_of_prose_does_not(
    tmp_path, monkeypatch
):
    for folder in ("lossbook", "tools"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    code = "import os, lossbook as lb; print(lb.mse(0, 3), os.getpid())"

    def shown(prose):
        cells = [new_markdown_cell(prose), new_code_cell(code)]
        nbformat.write(new_notebook(cells=cells), tmp_path / "page.ipynb")
        return subprocess.check_output(
            [sys.executable, "-c", SHOW], cwd=tmp_path, text=True
        ).split()

    _, loss, kernel = shown("first")
    assert loss == "9.0"
    assert shown("second") == ["second", loss, kernel]
    with (tmp_path / "lossbook/losses/regression.py").open("a", encoding="utf-8") as file:
        file.write("type(mse).value = lambda self, y, y_hat: 0.5 * (y_hat - y) ** 2\n")
    assert shown("second")[1] == "4.5"
