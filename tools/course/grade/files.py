"""The files in a folder or a zip, and in the zips that it holds. Nothing is unpacked to disk."""

import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile, ZipInfo

LARGEST = 100_000_000  # bytes in a file
LARGEST_ZIP = 500_000_000  # bytes in a student's zip, unpacked
MOST = 2000  # files in a student's zip
DEEPEST = 3  # zips within each other
LITTER = re.compile(
    r"\.ipynb_checkpoints|\.git|\.venv|__pycache__|__MACOSX|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini"
    r"|\.vscode|\.idea|lossbook-.*\.whl"
)
# Windows does not say how the names in its zips are encoded. The first of these that fits is taken.
ENCODINGS = {
    "utf-8": ("", r"(?s).*"),
    "euc-kr": ("Korean", r"[ -~가-힣]*"),
    "gb2312": ("Chinese", r".*"),
    "big5": ("Chinese", r".*"),
    "cp437": ("Western European", r"(?s).*"),
}


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # with each zip as a folder
    content: bytes = b""
    refusal: str = ""
    guess: str = ""  # the language that its name was taken to be in


def inside(top: Path) -> Iterator[File]:
    if top.is_dir():
        return _folder(top, PurePosixPath())
    if top.suffix.lower() != ".zip" or not top.is_file():
        raise ValueError(f"{top} is not a folder or a zip.")
    return _zip(top, PurePosixPath(), 0)


def _text(name: str) -> str:
    """Text that can be written out, with Hangul composed again after macOS took it apart."""
    return unicodedata.normalize("NFC", name).encode(errors="backslashreplace").decode()


def _folder(folder: Path, shown: PurePosixPath) -> Iterator[File]:
    for entry in sorted(folder.iterdir()):
        path = shown / _text(entry.name)
        if LITTER.fullmatch(entry.name):
            continue
        try:
            if entry.is_symlink() or not (entry.is_dir() or entry.is_file()):
                raise OSError("it is a link, or not an ordinary file")
            if entry.is_dir():
                found = list(_folder(entry, path))
            else:
                with entry.open("rb") as file:
                    found = _file(file, path, 0)
        except OSError as error:
            found = [_unopened(path, error)]
        if not found and len(path.parts) == 1:
            yield File(path, refusal="It is empty.")
        yield from found


def _file(file: IO[bytes], path: PurePosixPath, depth: int) -> list[File]:
    content = file.read(LARGEST + 1)
    if len(content) > LARGEST:
        return [File(path, refusal=f"The file is larger than {LARGEST // 10**6} MB.")]
    if path.suffix.lower() != ".zip":
        return [File(path, content)]
    if depth == DEEPEST:
        return [File(path, refusal=f"It is a zip inside {DEEPEST} others.")]
    found, size = [], 0
    for member in _zip(io.BytesIO(content), path, depth + 1):
        found.append(member)
        size += len(member.content)
        if size > LARGEST_ZIP or len(found) > MOST:
            limits = f"{LARGEST_ZIP // 10**6} MB or {MOST} files"
            return [File(path, refusal=f"It holds more than {limits}.")]
    return found or [File(path, refusal="It is empty.")]


def _zip(source: Path | IO[bytes], shown: PurePosixPath, depth: int) -> Iterator[File]:
    try:
        archive = ZipFile(source)
    except Exception as error:  # a damaged or encrypted archive can raise nearly anything
        if not depth:
            raise ValueError(f"{source} could not be opened: {error}.") from error
        yield _unopened(shown, error)
        return
    with archive:
        for member, name, guess in sorted(_names(archive.infolist()), key=lambda m: m[1]):
            parts = re.split(r"[/\\]", _text(name))
            if not parts[-1].strip(".") or any(map(LITTER.fullmatch, parts)):
                continue
            path = shown.joinpath(*parts)
            try:
                with archive.open(member) as file:
                    found = _file(file, path, depth)
            except Exception as error:
                found = [_unopened(path, error)]
            yield from (replace(each, guess=each.guess or guess) for each in found)


def _unopened(path: PurePosixPath, error: Exception) -> File:
    return File(path, refusal=_text(f"It could not be opened: {error}."))


def _names(members: list[ZipInfo]) -> Iterator[tuple[ZipInfo, str, str]]:
    """Each member, its name, and the language of that name if it had to be guessed."""
    unknown = {}
    for member in members:
        if member.flag_bits & 0x800 or member.orig_filename.isascii():
            yield member, member.filename, ""
            continue
        raw = member.orig_filename.encode("cp437")
        # Info-ZIP's Unicode path field, which zipfile reads only from Python 3.12.
        checksum = re.escape(zlib.crc32(raw).to_bytes(4, "little"))
        if field := re.search(rb"(?s)up(..)\x01" + checksum + rb"(.*)", member.extra):
            name = field[2][: int.from_bytes(field[1], "little") - 5]
            yield member, name.decode(errors="replace"), ""
        else:
            unknown[member] = raw
    for encoding, (language, pattern) in ENCODINGS.items():
        with suppress(UnicodeDecodeError):
            if re.fullmatch(pattern, b"/".join(unknown.values()).decode(encoding)):
                yield from ((m, raw.decode(encoding), language) for m, raw in unknown.items())
                return
