"""The few places where a page reads differently once it is published.

A page is written to be true in JupyterLab before any build. So it names built files without
linking them, and leaves a mark where the way to install the package goes.
"""

import re
from collections.abc import Callable

INSTALL = "<!-- how to install -->"
NOTEBOOK_ONLY = re.compile(r' ?<span class="notebook-only">.*?</span>')
BUILT_FILE = re.compile(r"`((?:slides|handouts)/\w+\.\w+|slides\.zip|lossbook\S*\.(?:pdf|whl))`")


def for_reading(markdown: str, install: str) -> str:
    """The text for the site and the PDF, where there is no kernel."""
    return NOTEBOOK_ONLY.sub("", markdown).replace(INSTALL, install)


def link_files(markdown: str, link: Callable[[str], str]) -> str:
    """Replace each name of a built file with `link` of its path in the site."""
    return BUILT_FILE.sub(lambda match: link(match[1]), markdown)
