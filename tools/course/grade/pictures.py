"""Pictures as `data:` addresses, small enough to mail."""

import base64
import io
import re
from typing import Any, NamedTuple

from PIL import Image, ImageOps

KINDS = "png|jpe?g|jfif|gif|webp|avif|bmp|tiff?|svg|hei[cf]|pdf"  # how a photo or a scan is named
FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
WIDEST, TALLEST = 1600, 3200  # pixels


class Picture(NamedTuple):
    name: str
    address: str  # empty if it cannot be shown


def address(content: bytes) -> str:
    """Empty if it is no picture. An SVG in an `<img>` runs no script and loads nothing."""
    if re.match(rb"(?s)\W*(<[?!].{,1000})?<svg", content[:2000]) and len(content) < 10**6:
        return "data:image/svg+xml;base64," + base64.b64encode(content).decode()
    try:
        image = ImageOps.exif_transpose(Image.open(io.BytesIO(content), formats=FORMATS))
        image = image.convert("RGBA")
        image.thumbnail((WIDEST, TALLEST))
        image.save(small := io.BytesIO(), "WEBP", quality=75, method=2)
    except Exception:  # each of Pillow's decoders has errors of its own
        return ""
    return "data:image/webp;base64," + base64.b64encode(small.getvalue()).decode()


def attachments(cell: Any) -> tuple[Picture, ...]:
    return tuple(
        Picture(name, from_base64("".join(next(iter(kinds.values()), ""))))
        for name, kinds in (cell.get("attachments") or {}).items()
    )


def from_base64(text: str) -> str:
    try:
        return address(base64.b64decode(text + "=="))
    except ValueError:
        return ""
