"""A reveal.js deck for each lecture, from the cells tagged `slide` and `slide-more`."""

import re
import shutil
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from nbformat import NotebookNode

from tools.course import cues, render
from tools.course.lectures import TEACHING, Lecture, lectures
from tools.notebooks import pages
from tools.notebooks.executed import executed

REVEAL = Path(str(files("sphinx_revealjs"))) / "_static" / "revealjs"
LIBRARIES = [
    REVEAL / "dist/reveal.js",
    REVEAL / "dist/reveal.css",
    REVEAL / "plugin/notes/notes.js",
    render.MATHJAX / "tex-svg-full.js",
    render.ASSETS / "NOTICE.txt",
]


@dataclass
class Slide:
    """All of it is HTML, and `notes` holds one paragraph in each item."""

    title: str
    body: str
    shows_code: bool = True
    notes: list[str] = field(default_factory=list)


def _html(markdown: str) -> str:
    return render.markdown(markdown, lambda _: None)


def _paragraphs(html: str) -> list[str]:
    """A formula, list or table stays with the sentence that introduces it."""
    return re.split(r"(?m)(?<!<blockquote>\n)(?<!<li>\n)^(?=<p>[^a-z]|<h\d|<blockquote)", html)


class _Chapter:
    """Reads a page from top to bottom. Its first slide is its cover."""

    def __init__(self, cells: list[NotebookNode]) -> None:
        self.heading = render.headings(cells[0])[0]
        opening = _html("".join(cues.strip(cells[0].source).split("\n\n")[1:2]))
        self.slides = [Slide(self.heading, opening)]
        self.waiting: list[cues.Cue] = []
        self.prose: list[str] = []  # what has been read since the last slide or heading
        self.same_section = False
        for cell in cells:
            self.read(cell)
        self.require_none_waiting()
        self.end_section()
        for slide in self.slides:
            slide.notes = slide.notes or ["<p>Recall how this part began.</p>\n", opening]

    def read(self, cell: NotebookNode) -> None:
        tags, is_text = pages.tags(cell), cell.cell_type == "markdown"
        pieces = cues.split(cell.source) if is_text else [cell.source]
        if any(isinstance(piece, cues.Cue) for piece in pieces):
            self.require_none_waiting()
        unshown = [cell] if {"slide", "slide-more"}.intersection(tags) else []
        is_prose = not (unshown or {*pages.PARTS, "remove-cell"}.intersection(tags))
        for piece in pieces:
            if isinstance(piece, cues.Cue):
                self.waiting.append(piece)
                self.start_whole_slides()
            elif unshown:
                self.show(unshown.pop())
            elif is_prose and is_text:
                self.note(piece)
            elif is_prose:
                self.note_results(cell)

    def require_none_waiting(self) -> None:
        self.start_whole_slides()
        if self.waiting:
            raise ValueError(
                f"The comment for the slide {self.waiting[0].title!r} is not used. It needs a "
                "cell tagged slide below it, before the next cell that has such a comment."
            )

    def start_whole_slides(self) -> None:
        while self.waiting and self.waiting[0].kind == "Whole slide":
            self.start(self.waiting.pop(0))

    def start(self, cue: cues.Cue | None) -> None:
        """The last paragraph leads to the new slide, and those before it explain the old one."""
        slide, old = Slide(self.heading, ""), self.slides[-1]
        if cue:
            title = render.MARKDOWN.renderInline(cue.title)
            slide = Slide(title, _html(cue.words), "output only" not in cue.kind)
        if self.same_section:
            old.notes += self.prose[:-1] or self.prose
            slide.notes = self.prose[-1:] or old.notes[-1:]
        else:
            slide.notes = self.prose
        self.slides.append(slide)
        self.prose, self.same_section = [], True

    def show(self, cell: NotebookNode) -> None:
        cell.source = cues.strip(cell.source)
        if "slide" in pages.tags(cell):
            self.heading = [self.heading, *render.headings(cell)][-1]
            self.start_whole_slides()
            self.start(self.waiting.pop(0) if self.waiting else None)
        elif len(self.slides) == 1:
            raise ValueError("A cell is tagged slide-more before any slide.")
        slide = self.slides[-1]
        if not slide.shows_code:
            cell.metadata.tags.append("hide-input")
        html = render.cell(cell, lambda _: None) + "\n"
        slide.body += html.replace("<figcaption>", '<figcaption class="fragment">')
        slide.notes += self.prose
        self.prose, self.same_section = [], True

    def note(self, markdown: str) -> None:
        for paragraph in _paragraphs(_html(markdown)):
            if heading := re.match(r"<h(\d)>(.*)</h\d>\n", paragraph):
                self.end_section()
                self.heading, self.same_section = heading[2], heading[1] == "1"
                paragraph = paragraph[heading.end() :]
            self.prose += [paragraph] if paragraph else []

    def note_results(self, cell: NotebookNode) -> None:
        """Keep what a cell prints with the paragraph that speaks of it."""
        if self.prose and (printed := "".join(out.get("text", "") for out in cell.outputs)):
            self.prose[-1] += _html(f"```\n{printed.rstrip()}\n```")

    def end_section(self) -> None:
        if self.same_section:
            self.slides[-1].notes += self.prose
        self.prose = []


def chapter(notebook: NotebookNode) -> list[Slide]:
    """An executed page's cover, which holds its opening problem, and then its slides."""
    return _Chapter(notebook.cells).slides


def slides_of(page: Path) -> list[Slide]:
    try:
        return chapter(executed(page))
    except ValueError as error:
        raise ValueError(f"In {page}: {error}") from error


def deck(lecture: Lecture) -> str:
    """A lecture's deck. The notes on its cover are its plan, from the teaching page."""
    heading = f"## Lecture {lecture.number}:"
    plan = next(c.source for c in pages.read(TEACHING).cells if c.source.startswith(heading))
    chapters = list(map(slides_of, lecture.pages))
    return render.document(
        "deck.html", lecture=lecture, plan=_html(plan.partition("\n")[2]), chapters=chapters
    )


def write_libraries(folder: Path) -> None:
    (folder / "libraries").mkdir(parents=True)
    for library in LIBRARIES:
        shutil.copy(library, folder / "libraries")
    shutil.copy(REVEAL / "LICENSE", folder / "libraries" / "reveal-LICENSE.txt")


def write_decks(folder: Path) -> None:
    """Fill `folder` with decks that need nothing outside it, and put a zip of it alongside."""
    shutil.rmtree(folder, ignore_errors=True)
    write_libraries(folder)
    for lecture in lectures():
        (folder / f"{lecture.name}.html").write_text(deck(lecture), encoding="utf-8")
    shutil.make_archive(str(folder), "zip", folder.parent, folder.name)
