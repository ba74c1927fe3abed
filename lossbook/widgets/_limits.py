"""How far the limits of a panel must grow to hold what is drawn on it, and its ticks after that."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch, StepPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox

Limits = tuple[tuple[float, float], tuple[float, float]]  # of x, and of y

SLACK = 0.002  # of a panel: a point less than a pixel beyond the edge is on it
MARGIN = 0.06  # of a panel, left beyond the farthest point
VAST = (-1e100, 1e100)  # no axis follows data beyond this, where its ticks would overflow
REACH = {"log": (1e-100, 1e100)}  # nor a log axis to 0


def holding(ax: Axes, artists: Iterable[Artist], most: float = np.inf) -> Limits:
    """The limits of `ax`, moved out to the data unless an axis would grow over `most` times."""
    data = np.concatenate([np.empty((0, 2)), *(_data(ax, artist) for artist in artists)])
    reach = np.transpose([REACH.get(scale, VAST) for scale in (ax.get_xscale(), ax.get_yscale())])
    low, high = np.sort((ax.transData - ax.transAxes).transform(reach), axis=0)
    data = data[((low <= data) & (data <= high)).all(axis=1)]
    low, high = data.min(axis=0, initial=0), data.max(axis=0, initial=1)
    beyond = np.array([low < -SLACK, high > 1 + SLACK]) & (max(high - low) <= most)
    ends = np.array([low, high]) + MARGIN * np.array([low - high, high - low])
    wanted = (ax.transAxes - ax.transData).transform(ends)
    (left, bottom), (right, top) = np.where(beyond, wanted, ax.viewLim).tolist()
    return (left, right), (bottom, top)


def spread_ticks(axis: Axis) -> None:
    """Number the whole of an axis that has grown. Ticks with names, such as classes, stay."""
    if axis.get_scale() == "log":
        axis.set_major_locator(ticker.LogLocator(numticks=6))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(ticker.NullFormatter())
    elif isinstance(axis.get_major_formatter(), ticker.ScalarFormatter):
        axis.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10]))


def points(ax: Axes, artist: Any) -> Any:
    """The points that define an artist, where the panel's corners are (0, 0) and (1, 1)."""
    if isinstance(artist, Collection) and artist.get_offset_transform() is ax.transData:
        return (ax.transData - ax.transAxes).transform(np.asarray(artist.get_offsets()))
    paths = []
    if isinstance(artist, Collection):
        paths = list(artist.get_paths() or [])
    elif isinstance(artist, Line2D | Patch):
        paths = [artist.get_path()]
    vertices = np.concatenate([np.empty((0, 2)), *(path.vertices for path in paths)])
    return (artist.get_transform() - ax.transAxes).transform(vertices)


def _data(ax: Axes, artist: Artist) -> Any:
    """The points to keep in view: every marker, bar and stem, and a curve if none of it shows."""
    found, is_line = points(ax, artist), isinstance(artist, Line2D)
    if isinstance(artist, StepPatch):  # a histogram, whose empty bins lie on its baseline
        return found[found[:, 1] != found[:1, 1]]
    is_data = (
        isinstance(artist, PathCollection | LineCollection)
        or (isinstance(artist, Line2D) and MarkerStyle(artist.get_marker()))
        or any(artist in bars for bars in ax.containers)
    )
    if is_data or not Path(found).intersects_bbox(Bbox.unit(), filled=not is_line):
        return found
    return found[:0]
