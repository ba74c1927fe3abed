"""The Sphinx extension that adds the decks, the handouts and the PDF to the built site."""

import os
import re
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from tools.course.handouts import write_handouts
from tools.course.slides import write_decks
from tools.site.pdf import write_pdf

PDF = "lossbook.pdf"


def link_material(app: Sphinx, docname: str, source: list[str]) -> None:
    """For JupyterLab the teaching page links into _build/html. On the site that is the root."""

    def link(match: re.Match[str]) -> str:
        text, file = match.groups()
        if file == PDF and not app.config.lossbook_pdf:
            return f"{text} (not in this build)"
        return f"<a href='../{file}'{'' if file.endswith('.html') else ' download'}>{text}</a>"

    if docname == "book/teaching":
        source[0] = re.sub(r"\[([^]\n]+)\]\(\.\./_build/html/([^)]+)\)", link, source[0])


def write_material(app: Sphinx, error: Exception | None) -> None:
    site = Path(app.outdir)
    (site / PDF).unlink(missing_ok=True)  # so that an old one is never published
    if error is None:
        write_handouts(site / "handouts")
        write_decks(site / "slides")
        if app.config.lossbook_pdf:
            write_pdf(site / PDF)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("lossbook_pdf", bool(os.environ.get("LOSSBOOK_PDF")), "env")
    app.connect("source-read", link_material)
    app.connect("build-finished", write_material)
    return {"parallel_read_safe": True}
