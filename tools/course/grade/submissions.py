"""Find who handed in what, and read it. Nothing here writes to a submission."""

import base64
import json
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from tools.course.grade import exports, files, pictures
from tools.course.grade.pictures import Picture

COLAB_BADGE = re.compile(r'<a href="[^"]*"[^<>]*><img src="[^"]*/colab-badge\.svg"[^<>]*></a>\s*')


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    ids: tuple[str, ...] = ()  # nbgrader's and Jupyter's: an editor may drop either
    pictures: tuple[Picture, ...] = ()  # its attachments
    printed: str = ""  # the text of its stored output
    displayed: str = ""  # the pictures and formulas of its stored output, as Markdown


@dataclass
class Submission:
    """One file, and its cells or why it has none. `notes` are for the lecturer."""

    student: str
    file: str
    cells: list[Cell] = field(default_factory=list)
    refusal: str = ""
    notes: list[str] = field(default_factory=list)
    beside: list[Picture] = field(default_factory=list)  # the student's, by their paths from here


@dataclass
class _Found:
    """A file that has been read, before it is known whose it is."""

    parts: tuple[str, ...]
    guess: str
    submission: Submission
    picture: str | None = None
    receipt: str | None = None


def by_student(top: Path) -> dict[str, list[Submission]]:
    """What is in a folder or a zip. Each file or folder directly inside it names a student."""
    found = [_read(file) for file in files.inside(top)]
    if not found:
        raise ValueError(f"There is nothing in {top}.")
    receipts = {f.parts[-1]: f.receipt for f in found if f.receipt is not None}
    _unwrap(found, top.is_file())
    owners = exports.owners({each.parts[0] for each in found}, receipts)
    students: dict[str, list[_Found]] = defaultdict(list)
    for each in found:
        name, *rest = each.parts
        student, own_name = owners.get(name, (exports.SUFFIX.sub("", name), name))
        each.submission.student, each.parts = student, (own_name, *rest)
        if each.guess and not student.isascii() and top.is_file():
            each.submission.notes.append(f"Check the name, which was read as {each.guess}.")
        students[student].append(each)
    return {student: _gather(own) for student, own in students.items()}


def _unwrap(found: list[_Found], zipped: bool) -> None:
    """Leave out the folders and zips that hold a whole class, and so name no student."""
    names: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for parts in (each.parts for each in found if each.submission.cells):
        for depth, name in enumerate(parts):
            names[parts[:depth]].add(name)
    classes = [
        folder
        for folder, inside in names.items()
        if len({student for student, _ in exports.owners(inside, {}).values()}) > 1
    ]
    if zipped and len(names[()]) == 1 and not exports.owners(names[()], {}):
        classes.append(tuple(names[()]))
    for each in found:
        depths = (len(folder) for folder in classes if each.parts[:-1][: len(folder)] == folder)
        each.parts = each.parts[max(depths, default=0) :]


def _gather(own: list[_Found]) -> list[Submission]:
    """A student's files, less the pictures and receipts, which go with their notebooks."""
    handed_in = [each for each in own if each.receipt is None] or own
    if any(not each.submission.refusal for each in own):
        handed_in = [each for each in handed_in if each.picture is None]
    typed = [text for each in own if (text := exports.typed_in(each.receipt or ""))]
    for each in handed_in:
        each.submission.notes += [f"Typed into Blackboard: {text}" for text in typed]
        here = PurePosixPath("/", *each.parts).parent
        each.submission.beside = [
            Picture(posixpath.relpath(PurePosixPath("/", *other.parts), here), other.picture)
            for other in own
            if other.picture is not None
        ]
    return [each.submission for each in handed_in]


def _read(file: files.File) -> _Found:
    """A file is a notebook by what it holds, whatever it is called."""
    shown = f"{file.path} (name read as {file.guess})" if file.guess else str(file.path)
    found = _Found(file.path.parts, file.guess, Submission("", shown))
    if file.refusal or not file.content.strip():
        found.submission.refusal = file.refusal or "The file is empty."
        return found
    try:
        cells = map(_cell, json.loads(file.content)["cells"])
        found.submission.cells = [cell for cell in cells if not COLAB_BADGE.fullmatch(cell.source)]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        found.submission.refusal = "It is not a notebook."
        if exports.is_receipt(file.path.name):
            found.receipt = file.content.decode("utf-8-sig", errors="replace")
            found.submission.refusal = "It is Blackboard's receipt, and no file came with it."
        elif re.fullmatch(rf"(?i)\.({pictures.KINDS})", file.path.suffix):
            found.picture = pictures.address(file.content)
        elif b'"cell_type"' in file.content:
            found.submission.refusal = f"The notebook is damaged ({error})."
    return found


def _cell(cell: Any) -> Cell:
    """Only what marking needs, so that a notebook with faulty metadata or outputs still counts."""
    nbgrader = (cell.get("metadata") or {}).get("nbgrader") or {}
    outputs = [_output(output) for output in cell.get("outputs") or []]
    return Cell(
        cell["cell_type"] == "code",
        _text(cell["source"]),
        (str(nbgrader.get("grade_id")), str(cell.get("id"))),
        pictures.attachments(cell),
        "".join(printed for printed, _ in outputs),
        "\n\n".join(displayed for _, displayed in outputs if displayed),
    )


def _output(output: Any) -> tuple[str, str]:
    """An output as plain text, or else as Markdown."""
    data = output.get("data") or {}
    for kind in sorted(data):  # pictures first
        if kind.startswith("image/"):
            text = _text(data[kind])
            encoded = base64.b64encode(text.encode()).decode() if "svg" in kind else text
            return "", f"![](data:{kind};base64,{''.join(encoded.split())})"
        if kind == "text/html" and (tags := re.findall(r"<img\s[^<>]*>", _text(data[kind]))):
            return "", "\n".join(tags)
        if kind in ("text/latex", "text/markdown"):
            return "", _text(data[kind])
    if "text/html" in data and " object>" in _text(data.get("text/plain", " object>")):
        return "", _text(data["text/html"])  # its plain text says nothing
    plain = _text(data.get("text/plain", ""))
    return _text(output.get("text", "")) + (plain and f"{plain}\n"), ""


def _text(lines: str | list[str]) -> str:
    return "".join(lines).replace("\r\n", "\n").encode(errors="replace").decode()
