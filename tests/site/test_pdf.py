"""The printed book."""

import re
import unicodedata

import pytest
from pypdf import PdfReader

from tools.notebooks import pages

ORDERED = [page for part in pages.contents().values() for page in part]


def squeezed(text):
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", text)).replace("’", "'")


@pytest.fixture(scope="module")
def sheets(browser, site):
    return [squeezed(sheet.extract_text()) for sheet in PdfReader(site / "lossbook.pdf").pages]


def test_the_contents_give_the_page_on_which_each_chapter_starts(sheets):
    titles = [
        pages.read(page).cells[0].source.splitlines()[0].removeprefix("# ") for page in ORDERED
    ]
    numbers = []
    for title in map(squeezed, [*titles, "Solutions"]):
        numbers.append(int(re.search(re.escape(title) + r"(\d+)", sheets[1])[1]))
        assert sheets[numbers[-1] - 1].startswith(f"{numbers[-1]}{title}")
    assert numbers == sorted(numbers)


def test_every_exercise_is_set_and_then_solved(sheets):
    book = "".join(sheets)
    total = sum(len(pages.exercises(pages.read(page))) for page in ORDERED)
    assert len(re.findall(r"Exercise\d+:", book)) == 2 * total
    assert "SquarederrorprefersA" in book


def test_it_says_how_to_install_the_package(sheets):
    assert "%pipinstall" in "".join(sheets[:6])
    assert "pictureisstill" not in "".join(sheets[:6])


def test_maths_is_typeset_and_figures_are_drawn(sheets):
    book = "".join(sheets)
    assert not re.search(r"\\frac|\\hat|\\sum|\$\D", book)
    assert "fitwithnodelay" in book
