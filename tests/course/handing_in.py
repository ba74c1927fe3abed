"""Notebooks, pictures and zips as students hand them in, and the command that grades them."""

import io
import zipfile
from types import SimpleNamespace

import course
import nbformat
from bs4 import BeautifulSoup
from class_work import Work, read_marks
from nbformat.v4 import new_markdown_cell
from PIL import Image

from tools.course.grade.__main__ import main


def picture(width=8, kind="PNG", **options):
    """Its width tells it from the others."""
    Image.new("RGB", (width, 5), "teal").save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


class Class:
    """Hands in answers to the small lecture's written exercise."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self.lecture = course.install(folder / "book", monkeypatch)

    def notebook(self, *answer):
        cells = (new_markdown_cell(c) if isinstance(c, str) else c for c in answer)
        return nbformat.writes(Work(self.lecture).add("answer", *cells).notebook).encode()

    def grade(self, files, top="in"):
        for name, content in files.items():
            (path := self.folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        out = self.folder / "out"
        main(["1", str(self.folder / top), "--exercises", "1.1", "--out", str(out)])
        return [SimpleNamespace(**row, page=self.page(row["feedback"])) for row in read_marks(out)]

    def page(self, name="answers.html"):
        text = (self.folder / "out" / name).read_text(encoding="utf-8")
        return BeautifulSoup(text, "html.parser")
