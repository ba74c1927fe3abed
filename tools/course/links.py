"""Links between the book's pages, for a notebook that has left the book."""

import os
import posixpath
import re
from pathlib import Path

from tools.notebooks import pages

RELATIVE = re.compile(r"\[([^][]+)\]\(([\w./-]+\.(?:ipynb|md|html|pdf)|(?=#))(#[^)\s]*|)\)")
PUBLISHED = re.compile(r"\[([^][]+)\]\(https?://[^)\s]+/book/[\w/-]+\.html(?:#[^)\s]*)?\)")
FENCED = re.compile(r"(?ms)(^```.*?^```)")


def address() -> str:
    """Where the site is published, with a final slash, or nothing if we have not been told."""
    given = os.environ.get("LOSSBOOK_ADDRESS", "")
    # It is written into Markdown and a command line, so it holds nothing special to either.
    plain = re.fullmatch(r"(?a)https?://[\w.-]+(:\d+)?(/[\w.~%/-]*)?(?<!\.html)", given)
    if given and not plain:
        raise ValueError(
            f"LOSSBOOK_ADDRESS is {given!r}. It should be the address of the site's top folder, "
            "such as https://example.org/lossbook/, with no page, query or space in it."
        )
    return given and given.rstrip("/") + "/"


def to_site(markdown: str, page: Path | None) -> str:
    """Point the links in a page's text at the site, or keep only their words if it is unknown.

    `page` is None for a notebook that is not on the site.
    """

    def link(match: re.Match[str]) -> str:
        words, file, anchor = match.groups()
        if not (page and address()):
            return words
        target = posixpath.normpath(f"book/{pages.name(page)}/../{file or page.name}")
        return f"[{words}]({address()}{posixpath.splitext(target)[0]}.html{anchor})"

    pieces = FENCED.split(markdown)
    pieces[::2] = [RELATIVE.sub(link, text) for text in pieces[::2]]
    return "".join(pieces)


def unlinked(markdown: str) -> str:
    """What `to_site` would have given without an address, whichever one it had."""
    return PUBLISHED.sub(r"\1", markdown)
