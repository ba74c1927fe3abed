"""Pages as the site shows them: executed, with every frame of every figure, and cached.

Jupyter Book's own cache is keyed on a notebook's cells alone, so it would miss a change in
`lossbook`, and it runs one page at a time.
"""

import functools
import hashlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import nbformat

from tools import ROOT
from tools.notebooks import execute, pages


def folder_digest(folder: Path) -> str:
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


@functools.cache
def package_digest() -> str:
    """Changes whenever `lossbook`, its data or the libraries it computes and draws with do."""
    return f"{folder_digest(ROOT / 'lossbook')} {version('numpy')} {version('matplotlib')}"


def executed(page: Path) -> Any:
    """The notebook at `page`, with its prose as it is now and outputs that are never stale."""
    notebook = pages.read(page)
    cells = pages.code_cells(notebook)
    if not cells:
        return notebook
    code = json.dumps([package_digest(), *(cell.source for cell in cells)])
    cache = ROOT / "_build" / "executed" / f"{hashlib.sha256(code.encode()).hexdigest()}.json"
    if not cache.exists():
        ran = execute.run(notebook, LOSSBOOK_SITE="1")
        cache.parent.mkdir(parents=True, exist_ok=True)
        partial = cache.with_suffix(".partial")
        partial.write_text(json.dumps([c.outputs for c in pages.code_cells(ran)]), encoding="utf-8")
        partial.replace(cache)
    for cell, outputs in zip(cells, json.loads(cache.read_bytes()), strict=True):
        cell.outputs = nbformat.from_dict(outputs)
    return notebook
