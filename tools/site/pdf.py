"""The whole book as one PDF, printed by Chromium, with the solutions at the back."""

import io
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from pypdf import PdfReader

from tools.course import cues, render, wheel
from tools.notebooks import pages
from tools.notebooks.executed import executed
from tools.site import prose
from tools.site.browser import chromium


@dataclass(frozen=True)
class Chapter:
    anchor: str
    title: str
    body: str
    solutions: str


def anchor(page: Path) -> str:
    return pages.name(page.resolve()).replace("/", "-")


def chapter(page: Path) -> Chapter:
    def links(link: str) -> str | None:
        file = link.partition("#")[0]
        return f"#{anchor(page.parent / file)}" if file.endswith(".ipynb") else None

    notebook = executed(page)
    install = wheel.instructions()
    body, solutions = [], []
    for cell in notebook.cells:
        cell.source = prose.for_reading(cues.strip(cell.source), install)
    for exercise in pages.exercises(notebook):
        text = re.sub(r"</?details>|<summary>.*</summary>", "", exercise.cells["solution"].source)
        heading = f"### Exercise {exercise.number}: {exercise.title}\n"
        place = f"{anchor(page)}-solution-{exercise.number}"
        html = render.markdown(heading + text, links)
        solutions.append(html.replace("<h3>", f'<h3 id="{place}">', 1))
        # On a line with room to spare, so that filling the number in moves nothing.
        pointer = f'<a class="to-solution" href="#{place}">solution on page <span></span></a>'
        task, kind = exercise.cells["exercise"], exercise.kind_line
        task.source = task.source.replace(kind, f"{kind[:-1]} · {pointer}*", 1)
    for cell in notebook.cells:
        if not {"solution", "check"}.intersection(pages.tags(cell)):
            body.append(render.cell(cell, links))
    # A still has no use for the frames that its sliders would show.
    still = re.sub(r'<script type="application/json">.*?</script>', "", "\n".join(body))
    return Chapter(anchor(page), render.headings(notebook.cells[0])[0], still, "\n".join(solutions))


def write_pdf(file: Path) -> None:
    parts = {caption: list(map(chapter, part)) for caption, part in pages.contents().items()}
    html = render.document("print.html", parts=parts, mathjax=render.MATHJAX.as_uri())
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        source = Path(folder) / "book.html"
        source.write_text(html, encoding="utf-8")
        tab = browser.new_page()
        tab.goto(source.as_uri(), timeout=300_000)
        tab.evaluate("MathJax.startup.promise.then(() => document.fonts.ready)")
        # Chromium cannot look a page number up, so a first printing finds them.
        draft = PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))
        numbers = {
            name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
            for name, place in draft.named_destinations.items()
        }
        tab.evaluate("numbers => fillPageNumbers(numbers)", numbers)
        tab.pdf(
            path=file, prefer_css_page_size=True, print_background=True, outline=True, tagged=True
        )
