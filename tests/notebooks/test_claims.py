"""Each page runs with its solutions filled in, and every number that it states is true."""

import ast

import page_claims
import pytest
from nbclient.exceptions import CellExecutionError

from tools.notebooks import pages

MSE = pages.BOOK / "regression/mse.ipynb"
CLAIMED = [
    page
    for page in pages.notebooks()
    if pages.exercises(pages.read(page)) or page_claims.claims_file(page).exists()
]


@pytest.mark.parametrize("page", CLAIMED, ids=pages.name)
def test_solutions_pass_and_claims_hold(page):
    notebook = page_claims.run(pages.read(page), page_claims.claims_file(page))
    for cell in pages.code_cells(notebook):
        assert not any(output.get("name") == "stderr" for output in cell.outputs), cell.source
        if "check" in pages.tags(cell):
            assert cell.outputs[0].text.strip().endswith(": correct")


def test_every_file_of_claims_has_a_page():
    assert set(page_claims.CLAIMS.rglob("*.py")) == set(map(page_claims.claims_file, CLAIMED))


@pytest.mark.parametrize("page", pages.notebooks(), ids=pages.name)
def test_a_reader_meets_no_assertion(page):
    for cell in pages.code_cells(pages.solved(pages.read(page))):
        assert not any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(cell.source)))
        assert "np.testing" not in cell.source


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("makes that 4.9", "makes that 4.8", "4.8 is really 4.857"),
        ("25/4 = 6.25", "25/4 = 6.35", "6.35 is really 6.25"),
        ("loss settles at 11.6", "loss settles at 11.7", "no claim checks them:\n11.7"),
        ("31, 33, 38])", "31, 33, 40])", "is really"),
        ("return 2 * (y_pred - y_true)", "return (y_pred - y_true)", "mse_gradient is not right"),
    ],
    ids=["prose", "solution", "printed number", "data", "solution's code"],
)
def test_a_false_number_fails(old, new, reason):
    notebook = pages.read(MSE)
    [cell] = [cell for cell in notebook.cells if old in cell.source]
    cell.source = cell.source.replace(old, new)
    with pytest.raises(CellExecutionError) as caught:
        page_claims.run(notebook, page_claims.claims_file(MSE))
    assert reason in caught.value.evalue
