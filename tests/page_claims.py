"""Weaves a page's claims, from tests/claims, into the page with its solutions filled in."""

import re

from nbformat.v4 import new_code_cell

from tools import ROOT
from tools.notebooks import execute, pages

CLAIMS = ROOT / "tests" / "claims"


def claims_file(page):
    return CLAIMS / f"{pages.name(page)}.py"


def sections(file):
    """Each `# %% text` line's text, and the code below it at its own line numbers."""
    source = file.read_text(encoding="utf-8")
    for match in re.finditer(r"(?ms)^# %% (.+?)$(.*?)(?=^# %%|\Z)", source):
        yield match[1], "\n" * source.count("\n", 0, match.start()) + match[2]


def position(notebook, text):
    """The one cell that holds `text`. For an exercise, that is its last cell."""
    found = [index for index, cell in enumerate(notebook.cells) if text in cell.source]
    assert len(found) == 1, f"{len(found)} cells hold {text!r}, and a claim needs exactly one."
    for exercise in pages.exercises(notebook):
        if any(cell is notebook.cells[found[0]] for cell in exercise.cells.values()):
            return notebook.cells.index(exercise.cells["solution"])
    return found[0]


def prose_and_known(notebook):
    prose, known = [], []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            prose.append(re.sub(r"(?ms)^```.*?^```|(?<=\])\([^)\s]*\)", "", cell.source))
            known += pages.python_blocks(cell.source)
        elif "check" not in pages.tags(cell):
            known.append(cell.source)
            known += [o.get("text") or o.data.get("text/plain", "") for o in cell.outputs]
    return "\n\n".join(prose), "\n".join(known)


def run(notebook, file):
    """Run the page, its solutions and its claims. A claim cannot rebind the page's names."""
    woven = pages.solved(notebook)
    after = [[cell] for cell in woven.cells]
    for text, code in sections(file):
        program = f"compile({code!r}, {str(file)!r}, 'exec')"
        after[position(notebook, text)].append(
            new_code_cell(f"exec({program}, globals() | {{'says': _prose.says}})")
        )
    opening = f"""
import runpy as _runpy
_prose = _runpy.run_path({str(ROOT / "tests" / "prose.py")!r})["Prose"](
    *{prose_and_known(notebook)!r}
)"""
    cells = [cell for group in after for cell in group]
    woven.cells = [new_code_cell(opening), *cells, new_code_cell("_prose.require_all_checked()")]
    return execute.run(woven, LOSSBOOK_GRADING="1")
