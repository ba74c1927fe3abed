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
    homework: tuple[str, ...]  # labels, such as 2.4

    @property
    def name(self) -> str:
        """What its deck and its handout are called."""
        return f"lecture{self.number}"

    def is_extra(self, label: str) -> bool:
        """Whether the exercise with this label comes after the book's pages in the handout."""
        return int(label.partition(".")[0]) > len(self.pages)


def lectures() -> list[Lecture]:
    """One for each cell headed `## Lecture N: Title`, with its **Reading.** and **Homework.**."""
    found = []
    for cell in pages.read(TEACHING).cells:
        if heading := re.match(r"## Lecture (\d+): (.+)", cell.source):
            reading, homework = (
                cell.source.partition(f"**{word}.**")[2].partition("\n\n")[0]
                for word in ("Reading", "Homework")
            )
            links = re.findall(r"\]\(([^)]+\.ipynb)\)", reading)
            if not links:
                raise ValueError(f"{heading[0]!r} has no **Reading.** paragraph that links pages.")
            paths, labels = (pages.BOOK / x for x in links), re.findall(r"\d+\.\d+", homework)
            found.append(Lecture(int(heading[1]), heading[2], tuple(paths), tuple(labels)))
    return found
