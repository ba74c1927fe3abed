"""One panel of a figure, as SVG. Its axes are rendered once; only what is drawn on them changes."""

import copy
import io
import re
from collections.abc import Iterable
from xml.etree import ElementTree

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from PIL import Image

from lossbook.plots import DARK, PAPER
from lossbook.widgets import _limits

WIDTH = 4.4  # inches
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
HALO = f"; paint-order: stroke; stroke: {PAPER}; stroke-width: 3px"  # keeps text clear of lines


class Panel:
    """Matplotlib axes that hold still. `key` keeps its SVG ids apart from other panels' ids."""

    def __init__(self, height: float, key: str) -> None:
        self.figure = Figure((WIDTH, height), dpi=72)
        self.ax = self.figure.add_subplot()
        self.key = key
        self._furniture = set(self.ax.get_children())

    def drawn(self) -> list[Artist]:
        """What has been drawn on the axes, from back to front."""
        artists = [artist for artist in self.ax.get_children() if artist not in self._furniture]
        return sorted(artists, key=Artist.get_zorder)

    def adopt_limits(self) -> None:
        """Take the present limits as the ones to hold."""
        self.limits = self._first_limits = self.ax.get_xlim(), self.ax.get_ylim()
        self.ax.set_autoscale_on(False)

    def grow(self, most: float = np.inf) -> None:
        """Widen the limits to hold what is drawn, unless an axis would grow over `most` times."""
        self.limits = _limits.holding(self.ax, self.drawn(), most)
        self.hold_still()

    def roomy(self) -> "Panel":
        """This panel if it holds what is drawn, and otherwise a wider copy."""
        if _limits.holding(self.ax, self.drawn()) == self.limits:
            return self
        wider = copy.deepcopy(self)
        wider.grow()
        wider.freeze()
        return wider

    def freeze(self) -> None:
        """Fix the layout, ticks and axis labels as they now are."""
        self.figure.set_layout_engine("constrained")
        self.figure.draw_without_rendering()
        self.figure.set_layout_engine("none")
        furniture = [self.ax.xaxis, self.ax.yaxis, *self.ax.spines.values()]
        self._axes = "".join(self._render(furniture if self.ax.axison else []))

    def wipe(self) -> None:
        """Remove what was drawn. This is many times quicker than `Axes.clear`."""
        for artist in self.drawn():
            artist.remove()
        self.ax.containers.clear()
        self.ax.title.set_text("")
        self.ax.set_prop_cycle(None)

    def hold_still(self) -> None:
        """Undo any change of limits by the drawing, so that it matches the ticks."""
        self.ax.set_xlim(self.limits[0])
        self.ax.set_ylim(self.limits[1])
        axes = self.ax.xaxis, self.ax.yaxis
        for axis, now, first in zip(axes, self.limits, self._first_limits, strict=True):
            if now != first:
                _limits.spread_ticks(axis)

    def shapes(self) -> list[str]:
        """The drawing, as one SVG element for each artist."""
        return self._render([*self.drawn(), self.ax.title])

    def svg(self, shapes: Iterable[str]) -> str:
        """A whole picture: the axes, then `shapes` in a group that a script can refill."""
        width, height = self.figure.bbox.size
        return (
            f'<svg viewBox="0 0 {width:.1f} {height:.1f}" fill="currentColor" aria-hidden="true" '
            'stroke-linejoin="round" style="flex: 1 1 300px; min-width: 0; max-width: 480px">'
            f'{self._axes}<g class="lb-shapes">{"".join(shapes)}</g></svg>'
        )

    def bitmap(self) -> Image.Image:
        """The panel on white paper."""
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format="png", dpi=100, facecolor=PAPER)
        return Image.open(buffer)

    def fingerprint(self) -> float:
        """One number that changes when any line, point or shape moves, and ignores fonts."""
        total = 0.0
        for artist in self.drawn():
            points = _limits.points(self.ax, artist)
            points = points[np.isfinite(points).all(axis=1)].clip(-1, 2)
            if len(points):
                mixed = np.exp(points @ [0.5, 1])  # not linear, or bars that sum to 1 would cancel
                total += np.average(mixed, weights=np.linspace(1, 3, len(points)))
        return total

    def _render(self, artists: Iterable[Artist]) -> list[str]:
        text = io.StringIO()
        renderer = RendererSVG(*self.figure.bbox.size, text, metadata=NO_METADATA)
        for artist in artists:
            artist.draw(renderer)
        renderer.finalize()
        plain = re.sub(
            r' xmlns(:xlink)?="[^"]*"|xlink:(?=href)|(?<=<g) id="[^"]*"', "", text.getvalue()
        )
        _page_wide_style, *elements = ElementTree.fromstring(plain)
        return [self._for_the_web(element) for element in elements]

    def _for_the_web(self, element: ElementTree.Element) -> str:
        """Shorten an element, and let it take the page's font and light or dark colours."""
        for node in element.iter():
            style = re.sub(r"font-family:[^;]*;? ?", "", node.get("style", ""))
            if node.tag == "text" and PAPER not in style:
                style += HALO
            if style:
                node.set("style", re.sub(r"#[0-9a-f]{6}", _light_or_dark, style))
            for name, value in node.items():
                if name in ("d", "x", "y"):
                    short = re.sub(r"(?<=\.\d\d)\d+", "", value)
                    node.set(name, " ".join(short.split()))
                elif name == "id":
                    node.set(name, self.key + value)
                elif name in ("href", "clip-path"):
                    node.set(name, value.replace("#", "#" + self.key))
        return re.sub(r">\s*\n\s*", ">", ElementTree.tostring(element, encoding="unicode"))


def _light_or_dark(match: re.Match[str]) -> str:
    light = match[0]
    return f"light-dark({light},{DARK[light]})" if light in DARK else light
