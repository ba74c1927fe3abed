"""The decks, unzipped somewhere else and presented with no network."""

import re
import shutil

import page_claims
import pytest
from bs4 import BeautifulSoup
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect

from tools.course import cues, handouts, slides
from tools.course.lectures import lectures
from tools.notebooks import pages

PROJECTOR = {"viewport": {"width": 1280, "height": 720}, "offline": True}
every_lecture = pytest.mark.parametrize("lecture", lectures(), ids=lambda lecture: lecture.name)
every_page = pytest.mark.parametrize(
    "page", [page for lecture in lectures() for page in lecture.pages], ids=pages.name
)

# Shows each slide in turn, and names those on which anything leaves the screen.
OVERFLOWING = """() => Reveal.getSlides().flatMap((slide, index) => {
  Reveal.slide(index);
  const parts = [...slide.querySelectorAll(":not(svg *, mjx-assistive-mml, mjx-assistive-mml *)")];
  const boxes = parts.map(part => part.getBoundingClientRect());
  const over = Math.max(...boxes.flatMap(b => [b.right - 1280, b.bottom - 700, -b.left, -b.top]));
  return over > 0 ? [`${index + 1} by ${over} px: ${slide.innerText.slice(0, 120)}`] : [];
})"""


def is_bare(slide):
    """Whether it has no sentence of five words outside its code, output, maths and figures."""
    body = BeautifulSoup(slide.body, "html.parser")
    for part in body.select("pre, code, .math, table, figure"):
        part.extract()
    texts = (part.text for part in body.select("p, li"))
    return all(len(re.findall(r"[^\W\d]+", text)) < 5 for text in texts)


def made(*cells):
    return slides.chapter(new_notebook(cells=[text("# Page\n\nOpening."), *cells]))[1:]


def text(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def code(*tags):
    printed = new_output("stream", text="printed")
    return new_code_cell("typed", outputs=[printed], metadata={"tags": list(tags)})


@pytest.fixture(scope="module")
def unzipped(tmp_path_factory):
    built, folder = tmp_path_factory.mktemp("built"), tmp_path_factory.mktemp("unzipped")
    slides.write_decks(built / "slides")
    shutil.unpack_archive(built / "slides.zip", folder)
    return folder / "slides"


@pytest.fixture
def present(unzipped, visit):
    def open_deck(lecture, **options):
        tab = visit((unzipped / f"{lecture.name}.html").as_uri(), **PROJECTOR, **options)
        tab.wait_for_selector(".reveal.ready")
        tab.evaluate("MathJax.startup.promise")
        return tab

    return open_deck


def go_to(part):
    """Show the slide that holds `part`, with no caption yet, and give its index."""
    return part.evaluate("""part => {
      Reveal.slide(Reveal.getSlides().indexOf(part.closest("section")), 0, -1);
      return Reveal.getIndices().h;
    }""")


def two_sliders(tab):
    return tab.locator("section", has_text="Noise σ (minutes)").last.locator("input").all()


@every_page
def test_each_slide_has_a_sentence_and_a_title_of_its_own(page):
    _, *found = slides.slides_of(page)
    assert [slide.title for slide in found if is_bare(slide)] == []
    titles = [slide.title for slide in found]
    assert [title for title in titles if titles.count(title) > 1] == []


@every_page
def test_each_slide_has_notes_and_none_holds_a_solution(page):
    found = slides.slides_of(page)
    assert all(slide.notes for slide in found)
    notes = "".join(paragraph for slide in found for paragraph in slide.notes)
    assert not re.search("<details|<!--|Exercise \\d+:", notes)


def test_comments_give_their_slides_titles_and_words_in_turn():
    queue = text(
        "## Heading\n\n<!-- Whole slide: Data\nRows.\n\nColumns.\n-->\n\n"
        "<!-- Next slide: First\nLead.\n-->\n<!-- Whole slide: Between\nWords. -->\n"
        "<!-- Next slide, output only: Second -->"
    )
    own = text("<!-- Next slide: Own\nAbove.\n-->\n\nBelow.", "slide")
    found = made(
        queue, code("slide"), text("More.", "slide-more"), code("slide"), own, code("slide")
    )
    assert [(s.title, BeautifulSoup(s.body, "html.parser").text.split()) for s in found] == [
        ("Data", ["Rows.", "Columns."]),
        ("First", ["Lead.", "typed", "printed", "More."]),
        ("Between", ["Words."]),
        ("Second", ["printed"]),
        ("Own", ["Above.", "Below."]),
        ("Heading", ["typed", "printed"]),
    ]


@pytest.mark.parametrize(
    ("comment", "complaint"),
    [
        ("<!-- Next slide Title -->", "out of form"),
        ("<!-- next slide: Title -->", "out of form"),
        ("<!-- Next slide: -->", "out of form"),
        ("<!-- Whole slide: No words -->", "out of form"),
        ("Text <!-- Next slide: Title -->", "out of form"),
        ("<!-- Next slide: Title --> text", "out of form"),
        ("<!-- Next slide: Open\n\n<!-- Next slide: Title -->", "Open' is out of form"),
        ("<!-- Next slide: One -->\n<!-- Next slide: Two -->", "'Two' is not used"),
    ],
)
def test_a_malformed_or_unused_comment_is_an_error(comment, complaint):
    with pytest.raises(ValueError, match=complaint):
        made(text(comment), code("slide"))


def test_notes_are_the_prose_that_leads_to_a_slide_and_explains_it():
    first, second = made(
        text("## One\n\nLeads."),
        code("slide"),
        text("Explains.\n\nNext."),
        code("slide"),
        text("Closes."),
        text("Task.", "exercise"),
        text("Answer.", "solution"),
        text("## Two\n\nElsewhere."),
    )
    assert first.notes == ["<p>Leads.</p>\n", "<p>Explains.</p>\n"]
    assert second.notes == ["<p>Next.</p>\n", "<p>Closes.</p>\n"]


def test_a_false_number_on_a_slide_fails_the_pages_claims():
    page = pages.BOOK / "regression/mse.ipynb"
    notebook = pages.read(page)
    notebook.cells.append(text("<!-- Whole slide: Title\nThe loss is 12.34.\n-->"))
    with pytest.raises(CellExecutionError, match=r"no claim checks them:\n12\.34"):
        page_claims.run(notebook, page_claims.claims_file(page))


def test_stripping_comments_leaves_the_text_as_it_was():
    comment = "<!-- Next slide: Title\nWords.\n-->"
    assert cues.strip(f"{comment}\n\nOne.\n\n{comment}\n\nTwo.\n\n{comment}") == "One.\n\nTwo."


@every_lecture
def test_a_handout_holds_no_words_for_slides(lecture):
    assert not any(cues.CUE.search(c.source) for c in handouts.handout(lecture).notebook.cells)


@every_lecture
def test_every_tagged_cell_is_a_slide_that_fits_with_its_maths_typeset(lecture, present):
    tab = present(lecture)
    cells = [cell for page in lecture.pages for cell in pages.read(page).cells]
    assert tab.locator("section:not(.cover)").count() == sum(
        ("slide" in pages.tags(c)) + c.source.count("<!-- Whole slide:") for c in cells
    )
    assert tab.locator("section:not(:has(aside.notes :is(p, li)))").count() == 0
    assert tab.locator("mjx-container").count() > 0
    assert tab.locator(".math:not(:has(mjx-container)), [data-mjx-error], details").count() == 0
    assert tab.evaluate(OVERFLOWING) == []


@every_lecture
def test_sliders_move_their_figure_and_the_caption_waits_for_a_key(lecture, present):
    tab = present(lecture)
    sliders = tab.locator(".lb-slider input").all()
    assert sliders
    for slider in sliders:
        go_to(slider)
        picture, start = tab.locator("section.present div[role=img]"), slider.input_value()
        slider.click(position={"x": 2, "y": 10})
        before = picture.inner_html()
        slider.click(position={"x": slider.bounding_box()["width"] - 2, "y": 10})
        assert picture.inner_html() != before
        expect(tab.locator("section.present figcaption")).to_be_hidden()
        tab.keyboard.press("PageDown")
        expect(tab.locator("section.present figcaption")).to_be_visible()
        slider.evaluate("(s, start) => s.value = start", start)


@pytest.mark.parametrize("way", ["drag", "touch", "tab"])
def test_a_clicker_turns_the_slide_while_a_slider_has_the_focus(way, present):
    tab = present(lectures()[0], has_touch=True)
    slider, _ = two_sliders(tab)
    for key in "PageDown", "ArrowRight", "ArrowDown", "PageUp", "ArrowLeft", "ArrowUp":
        index, forward = go_to(slider), key in ("PageDown", "ArrowRight", "ArrowDown")
        if forward:
            tab.evaluate("Reveal.nextFragment()")
        if way == "drag":
            slider.drag_to(slider, target_position={"x": 100, "y": 10})
        elif way == "touch":
            slider.tap()
        for _ in range(10 * (way == "tab")):
            if not tab.evaluate("document.activeElement.matches('input')"):
                tab.keyboard.press("Tab")
        value = slider.input_value()
        tab.keyboard.press(key)
        assert tab.evaluate("Reveal.getIndices().h") == index + (1 if forward else -1), key
        assert slider.input_value() == value


def test_plus_and_minus_move_the_first_slider_or_the_one_in_focus(present):
    tab = present(lectures()[0])
    first, second = two_sliders(tab)
    go_to(first)
    tab.keyboard.press("+")
    first.focus()
    tab.keyboard.press("Tab")
    tab.keyboard.press("-")
    expect(tab.locator("section.present .lb-value")).to_have_text(["29", "2.5"])
    expect(second).to_be_focused()


def test_the_speaker_view_shows_notes_with_maths_and_moves_the_projectors_sliders(present):
    tab = present(lectures()[0])
    slider, _ = two_sliders(tab)
    go_to(slider)
    with tab.expect_popup() as opened:
        tab.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes .value")
    expect(notes).to_contain_text("Find the best promise", timeout=60_000)
    assert notes.locator("mjx-container use").first.bounding_box()["width"] > 5
    expect(notes.locator("mjx-assistive-mml").first).to_be_hidden()
    preview = opened.value.frame_locator("#current-slide iframe")
    preview.locator("section.present input").first.press("+")
    expect(tab.locator("section.present .lb-value").first).to_have_text("29")
    opened.value.keyboard.press("PageDown")
    expect(tab.locator("section.present figcaption")).to_be_visible()
