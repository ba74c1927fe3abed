"""A figure's outputs in a notebook, which must still read well once their kernel has gone.

A saved widget is only a reference to its kernel, and JupyterLab prefers it to any picture in the
same output. So the widget, a still picture and the text are three outputs in a row, and a style
sheet shows either the widget or the still. Where styles are stripped, as in an untrusted notebook
or on GitHub, no widget is drawn either, which leaves the still.
"""

from html import escape
from typing import Any

WAKE = "This picture is a still. Run all cells to wake the slider."

_LIVE = ".lb-live:not(.jupyter-widgets-disconnected) > .widget-html"  # connected, and drawn
_LIVE_OUTPUT = f":has({_LIVE}):not(:has(.lb-still))"  # whatever a front end wraps the widget in
_HIDDEN = [
    f"{_LIVE_OUTPUT} + * img",
    f"{_LIVE_OUTPUT} + * + * .lb-still",
    ".lb-live.jupyter-widgets-disconnected",
    ".jp-OutputArea-child:has(+ * + * .lb-still):not(:has(.lb-live))",  # "model not found"
]


def still(png: bytes, summary: str, readout: str, caption: str) -> list[dict[str, Any]]:
    """The outputs of a figure with no sliders."""
    return [_picture(png, summary), {"text/html": _line(readout) + _caption(caption)}]


def live(widget: Any, png: bytes, summary: str, readout: str, caption: str) -> list[dict[str, Any]]:
    """The outputs of a figure that is `widget` while its kernel runs, and `png` at other times."""
    view = {
        "version_major": 2,
        "version_minor": 0,
        "model_id": widget.add_class("lb-live").model_id,
    }
    text = (
        f"<style>{', '.join(_HIDDEN)} {{display: none !important}}</style>"
        f'<div class="lb-still">{_line(readout)}{_line(WAKE)}</div>{_caption(caption)}'
    )
    return [
        {"application/vnd.jupyter.widget-view+json": view, "text/plain": ""},
        _picture(png, summary),
        {"text/html": text},
    ]


def _picture(png: bytes, summary: str) -> dict[str, Any]:
    return {"image/png": png, "text/plain": summary}


def _line(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _caption(text: str) -> str:
    return f'<p style="max-width: 48em"><em>{escape(text)}</em></p>'
