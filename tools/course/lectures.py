"""The lectures, read from the teaching page so that the syllabus is written only once."""

import re
from dataclasses import dataclass
from pathlib import Path

from tools.notebooks import pages

TEACHING = pages.BOOK / "teaching.ipynb"


@dataclass(frozen=True)
class Lecture:
    number: int
    title: str
    pages: tuple[Path, ...]

    @property
    def name(self) -> str:
        """What its deck and its handout are called."""
        return f"lecture{self.number}"


def lectures() -> list[Lecture]:
    """One for each cell headed `## Lecture N: Title`, with the pages under **Reading.**."""
    found = []
    for cell in pages.read(TEACHING).cells:
        if heading := re.match(r"## Lecture (\d+): (.+)", cell.source):
            reading = cell.source.partition("**Reading.**")[2].partition("\n\n")[0]
            links = re.findall(r"\]\(([^)]+\.ipynb)\)", reading)
            if not links:
                raise ValueError(f"{heading[0]!r} has no **Reading.** paragraph that links pages.")
            found.append(Lecture(int(heading[1]), heading[2], tuple(pages.BOOK / x for x in links)))
    return found
