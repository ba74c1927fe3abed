"""Find who handed in what, and read it. Nothing here writes to a submission."""

import json
import re
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, Any

LARGEST = 100_000_000  # bytes
LITTER = re.compile(r"\.ipynb_checkpoints|\.git|__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini")
EXPORTED_NAMES = (
    r"(.+_\d+)_assignsubmission_\w+.*",  # Moodle
    r"([^\W\d_]+(?:_LATE)?_\d{4,})_\d{4,}_.+",  # Canvas
    r".+_([^_]+)_attempt_\d{4}(?:-\d\d){5}.*",  # Blackboard
)


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    ids: tuple[str, ...] = ()  # nbgrader's and Jupyter's: an editor may drop either
    pictures: tuple[str, ...] = ()  # as data URLs
    printed: str = ""  # the text of its stored output


@dataclass
class Submission:
    """One file, and its cells or why it has none. `notes` are for the lecturer."""

    student: str
    file: str
    cells: list[Cell] = field(default_factory=list)
    refusal: str = ""
    notes: list[str] = field(default_factory=list)


def by_student(folder: Path) -> dict[str, list[Submission]]:
    """Every file in `folder`. Each file or folder directly inside it names a student."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder. If it is an archive, unpack it first.")
    found: dict[str, list[Submission]] = defaultdict(list)
    for entry in sorted(folder.iterdir()):
        if _is_litter(entry.relative_to(folder)):
            continue
        student = _student(entry)
        inside = sorted(entry.rglob("*")) if entry.is_dir() else [entry]
        files = [
            submission
            for path in inside
            if not path.is_dir() and not _is_litter(path.relative_to(folder))
            for submission in _open(student, path, _text(path.relative_to(folder).as_posix()))
        ]
        found[student] += files or [Submission(student, _text(entry.name), [], "It is empty.")]
    if not found:
        raise ValueError(f"There is nothing in {folder}.")
    return dict(found)


def _is_litter(path: PurePath) -> bool:
    return any(LITTER.fullmatch(part) for part in path.parts)


def _text(text: str) -> str:
    """Text that can be written out, with Hangul composed again after macOS took it apart."""
    return unicodedata.normalize("NFC", text).encode(errors="backslashreplace").decode()


def _student(entry: Path) -> str:
    name = _text(entry.name)
    if not entry.is_dir():
        name = re.sub(r"(?i)(?<=.)(\.ipynb)*(\.(ipynb|json|txt|zip|pdf|html|py|docx))$", "", name)
    for pattern in EXPORTED_NAMES:
        if exported := re.fullmatch(pattern, name):
            return exported[1].replace("_LATE_", "_")
    return name


def _open(student: str, path: Path, shown: str) -> Iterator[Submission]:
    try:
        if not path.is_file():
            raise OSError("it is not an ordinary file")
        if path.suffix.lower() != ".zip":
            with path.open("rb") as file:
                yield _read(student, shown, file)
            return
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if not member.is_dir() and not _is_litter(PurePath(member.filename)):
                    with archive.open(member) as packed:
                        yield _read(student, f"{shown}/{_text(member.filename)}", packed)
    except Exception as error:  # a damaged or encrypted archive can raise nearly anything
        yield Submission(student, shown, refusal=_text(f"It could not be opened: {error}."))


def _read(student: str, shown: str, file: IO[bytes]) -> Submission:
    """A file is a notebook by what it holds, whatever it is called."""
    content = file.read(LARGEST + 1)
    if not content.strip():
        refusal = "The file is empty."
    elif len(content) > LARGEST:
        refusal = f"The file is larger than {LARGEST // 10**6} MB."
    else:
        try:
            return Submission(student, shown, [_cell(c) for c in json.loads(content)["cells"]])
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            damaged = b'"cell_type"' in content
            refusal = f"The notebook is damaged ({error})." if damaged else "It is not a notebook."
    return Submission(student, shown, refusal=refusal)


def _cell(cell: Any) -> Cell:
    """Only what marking needs, so that a notebook with faulty metadata or outputs still counts."""
    nbgrader = (cell.get("metadata") or {}).get("nbgrader") or {}
    pictures = [
        f"data:{kind};base64,{''.join(data)}"
        for attachment in (cell.get("attachments") or {}).values()
        for kind, data in attachment.items()
        if kind in ("image/png", "image/jpeg", "image/gif", "image/webp")
    ]
    source = "".join(cell["source"]).replace("\r\n", "\n").encode(errors="replace").decode()
    ids = (str(nbgrader.get("grade_id")), str(cell.get("id")))
    printed = "".join("".join(output.get("text", "")) for output in cell.get("outputs") or [])
    return Cell(cell["cell_type"] == "code", source, ids, tuple(pictures), printed)
