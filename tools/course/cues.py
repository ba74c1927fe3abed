"""Words for the slides alone, which a page keeps in HTML comments. See docs/authoring.md."""

import re
from dataclasses import dataclass

CUE = re.compile(
    r"(?ms)\n*^<!-- (Next slide|Next slide, output only|Whole slide): +(\S[^\n]*?)"
    r"(?: *|\n((?:(?!<!--).)*?))--> *$"
)
LOOKS_LIKE_ONE = re.compile(r"(?i)<!--\s*[^\n>]*(?:slide|next|whole).*")


@dataclass(frozen=True)
class Cue:
    kind: str
    title: str
    words: str


def strip(markdown: str) -> str:
    """A cell's text as everything but a deck shows it."""
    text, count = CUE.subn("", markdown)
    return text.lstrip("\n") if count else text


def split(markdown: str) -> list[str | Cue]:
    """A cell's text and its cues, in order. A cue that is out of form raises a ValueError."""
    pieces: list[str | Cue] = []
    wrong, end = LOOKS_LIKE_ONE.findall(strip(markdown)), 0
    for match in CUE.finditer(markdown):
        cue = Cue(match[1], match[2], (match[3] or "").strip())
        if "-->" in cue.title + cue.words or (cue.kind == "Whole slide" and not cue.words):
            wrong.append(match[0].strip().splitlines()[0])
        pieces += [markdown[end : match.start()], cue]
        end = match.end()
    if wrong:
        raise ValueError(
            f"{wrong[0]!r} is out of form. Start a line with '<!-- Next slide: Title', "
            "'<!-- Next slide, output only: Title' or '<!-- Whole slide: Title', put the words "
            "on the lines below, and end the last line with '-->'."
        )
    return [piece for piece in [*pieces, markdown[end:]] if piece]
