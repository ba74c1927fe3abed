"""The Sphinx extension that adds the decks, handouts, PDF and downloads to the built site."""

import os
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from tools.course import wheel
from tools.course.handouts import write_handouts
from tools.course.slides import write_decks
from tools.site import downloads, prose
from tools.site.pdf import write_pdf

PDF = "lossbook.pdf"


def publish_prose(app: Sphinx, docname: str, source: list[str]) -> None:
    """Give the landing page and the teaching page what only a build can."""

    def link(file: str) -> str:
        if file == PDF and not app.config.lossbook_pdf:
            return f"`{file}` (not in this build)"
        return f"<a href='../{file}'{'' if file.endswith('.html') else ' download'}>{file}</a>"

    if docname in ("book/index", "book/teaching"):
        notebook = nbformat.reads(source[0], as_version=4)
        for cell in notebook.cells:
            text = prose.for_reading(cell.source, app.config.lossbook_install)
            cell.source = prose.link_files(text, link)
        source[0] = nbformat.writes(notebook)


def write_material(app: Sphinx, error: Exception | None) -> None:
    site = Path(app.outdir)
    (site / PDF).unlink(missing_ok=True)  # so that an old one is never published
    if error is None:
        write_handouts(site / "handouts")
        write_decks(site / "slides")
        if app.config.lossbook_pdf:
            write_pdf(site / PDF)
        downloads.write_package(site)
        downloads.write_notebooks(site)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("lossbook_pdf", bool(os.environ.get("LOSSBOOK_PDF")), "env")
    app.add_config_value("lossbook_install", wheel.instructions(source=""), "env")
    app.connect("source-read", publish_prose)
    app.connect("build-finished", write_material)
    return {"parallel_read_safe": True}
