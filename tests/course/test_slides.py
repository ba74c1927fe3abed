"""The decks, unzipped somewhere else and presented with no network."""

import shutil

import pytest
from playwright.sync_api import expect

from tools.course.lectures import lectures
from tools.notebooks import pages

PROJECTOR = {"viewport": {"width": 1280, "height": 720}, "offline": True}

# Shows each slide in turn, and names those on which anything leaves the screen.
OVERFLOWING = """() => Reveal.getSlides().flatMap((slide, index) => {
  Reveal.slide(index);
  const parts = [...slide.querySelectorAll(":not(svg *, mjx-assistive-mml, mjx-assistive-mml *)")];
  const boxes = parts.map(part => part.getBoundingClientRect());
  const over = Math.max(...boxes.flatMap(b => [b.right - 1280, b.bottom - 700, -b.left, -b.top]));
  return over > 0 ? [`${index + 1} by ${over} px: ${slide.innerText.slice(0, 120)}`] : [];
})"""


@pytest.fixture
def present(site, tmp_path, visit):
    shutil.unpack_archive(site / "slides.zip", tmp_path)

    def open_deck(lecture):
        tab = visit((tmp_path / "slides" / f"{lecture.name}.html").as_uri(), **PROJECTOR)
        tab.wait_for_selector(".reveal.ready")
        tab.evaluate("MathJax.startup.promise")
        return tab

    return open_deck


@pytest.mark.parametrize("lecture", lectures(), ids=lambda lecture: lecture.name)
def test_every_tagged_cell_is_a_slide_that_fits_with_its_maths_typeset(lecture, present):
    tab = present(lecture)
    cells = [cell for page in lecture.pages for cell in pages.read(page).cells]
    assert tab.locator("section:not(.cover)").count() == sum(
        "slide" in pages.tags(c) for c in cells
    )
    assert tab.locator("mjx-container").count() > 0
    assert tab.locator(".math:not(:has(mjx-container)), [data-mjx-error], details").count() == 0
    assert tab.evaluate(OVERFLOWING) == []


@pytest.mark.parametrize("lecture", lectures(), ids=lambda lecture: lecture.name)
def test_sliders_move_their_figure_and_a_clicker_still_turns_the_page(lecture, present):
    tab = present(lecture)
    sliders = tab.locator(".lb-slider input").all()
    assert sliders
    for slider in sliders:
        index = slider.evaluate("s => Reveal.getSlides().indexOf(s.closest('section'))")
        tab.evaluate("index => Reveal.slide(index)", index)
        picture, start = tab.locator("section.present [role=img]"), slider.input_value()
        slider.click(position={"x": 2, "y": 10})
        before = picture.inner_html()
        slider.click(position={"x": slider.bounding_box()["width"] - 2, "y": 10})
        assert picture.inner_html() != before
        tab.keyboard.press("PageUp")
        expect(tab.locator(".slide-number-a")).to_have_text(str(index))
        slider.evaluate("(s, start) => s.value = start", start)
