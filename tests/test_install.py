"""The package outside the checkout, in new environments that pip fills from the network."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from tools import ROOT
from tools.notebooks import pages

NUMPY_ALONE = """
import importlib.metadata, lossbook as lb, lossbook.checks, lossbook.datasets
installed = {package.name for package in importlib.metadata.distributions()}
assert installed - {"pip", "setuptools"} == {"lossbook", "numpy"}, installed
data = lossbook.datasets.stack_loss()
print(round(lb.fit(lb.mae, data.X, data.y).intercept, 4))
"""


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, errors="replace")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("*.whl")).as_uri()


def git_url(folder):
    """A repository of the files as they are now, so that uncommitted changes are tested too."""
    source = folder / "source"
    shutil.copytree(ROOT / "lossbook", source / "lossbook")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        shutil.copy(ROOT / name, source)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=0"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        run("git", *arguments, cwd=source)
    return source.as_uri().replace("file://", "git+file://localhost")  # pip 23 wants a host


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_it_installs_with_numpy_alone_and_runs_a_page_with_its_extra(origin, tmp_path):
    address = origin(tmp_path)
    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    install = [python, "-m", "pip", "install", "--no-compile"]

    run(*install, f"lossbook @ {address}", cwd=tmp_path)
    assert run(python, "-c", NUMPY_ALONE, cwd=tmp_path).strip() == "-39.6899"

    run(*install, f"lossbook[notebook] @ {address}", "nbclient", cwd=tmp_path)
    shutil.copy(pages.BOOK / "regression/lab.ipynb", tmp_path)
    run(python.with_name("jupyter-execute"), "lab.ipynb", cwd=tmp_path)
