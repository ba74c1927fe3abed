"""What a student takes from the site to run a page: its notebook, and the package."""

from pathlib import Path

from nbformat.v4 import new_markdown_cell

from tools.course import cues, links, wheel
from tools.notebooks import pages
from tools.site import prose


def write_package(site: Path) -> None:
    for old in [*site.glob("lossbook-*.whl"), *site.glob(wheel.REQUIREMENTS)]:
        old.unlink()
    file = wheel.write(site)
    if address := links.address():
        requirement = f"lossbook[notebook] @ {address}{file.name}\n"
        (site / wheel.REQUIREMENTS).write_text(requirement, encoding="utf-8")


def write_notebooks(site: Path) -> None:
    """Put a notebook that works alone behind each page's download button."""
    address, install = links.address(), wheel.instructions()

    def link(file: str) -> str:
        return f"[`{file}`]({address}{file})" if address and (site / file).exists() else f"`{file}`"

    for page in pages.notebooks():
        notebook = pages.read(page)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                text = links.to_site(cues.strip(cell.source), page)
                cell.source = prose.link_files(text, link)
        notebook.cells.insert(0, new_markdown_cell(install, id="install"))
        download = site / "_sources" / "book" / page.relative_to(pages.BOOK)
        download.parent.mkdir(parents=True, exist_ok=True)
        pages.write(notebook, download)
