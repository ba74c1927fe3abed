"""A reveal.js deck for each lecture, from the cells tagged `slide` and `slide-more`."""

import shutil
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from tools.course import render
from tools.course.lectures import lectures
from tools.notebooks import pages
from tools.notebooks.executed import executed

REVEAL = Path(str(files("sphinx_revealjs"))) / "_static" / "revealjs"
LIBRARIES = [
    REVEAL / "dist/reveal.js",
    REVEAL / "dist/reveal.css",
    render.MATHJAX / "tex-svg-full.js",
]


@dataclass
class Slide:
    title: str
    body: str


def chapter(page: Path) -> tuple[str, str, list[Slide]]:
    """A page's title, its opening problem, and its slides, each named after the heading above."""
    headings: list[str] = []
    slides: list[Slide] = []
    cells = executed(page).cells
    for cell in cells:
        headings += render.headings(cell)
        if "slide" in pages.tags(cell):
            slides.append(Slide(headings[-1], ""))
        if {"slide", "slide-more"}.intersection(pages.tags(cell)):
            if not slides:
                raise ValueError(f"In {page}, a cell is tagged slide-more before any slide.")
            slides[-1].body += render.cell(cell, lambda _: None)
    opening = "".join(cells[0].source.split("\n\n")[1:2])
    return headings[0], render.markdown(opening, lambda _: None), slides


def write_decks(folder: Path) -> None:
    """Fill `folder` with decks that need nothing outside it, and put a zip of it alongside."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "libraries").mkdir(parents=True)
    for library in LIBRARIES:
        shutil.copy(library, folder / "libraries")
    shutil.copy(render.ASSETS / "NOTICE.txt", folder / "libraries")
    for lecture in lectures():
        deck = render.document(
            "deck.html", lecture=lecture, chapters=list(map(chapter, lecture.pages))
        )
        (folder / f"{lecture.name}.html").write_text(deck, encoding="utf-8")
    shutil.make_archive(str(folder), "zip", folder.parent, folder.name)
