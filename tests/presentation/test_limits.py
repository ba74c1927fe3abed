"""Limits grow to hold the data, and otherwise stay as the author set them."""

import numpy as np
import pytest
from bs4 import BeautifulSoup

from lossbook.widgets import Figure, Slider


def drawn(draw, **settings):
    """The axes of a figure whose author asked for limits of 0 to 4."""

    def panel(ax):
        draw(ax)
        ax.set(**{"xlim": (0, 4), "ylim": (0, 4), **settings})

    return Figure(panel, {}, "", "", 3).panels[0].ax


def pictures(heights, order):
    """The axes and the dot of a live figure, as its slider goes through `order`."""

    def draw(ax, height):
        ax.plot(1, height, "o")
        ax.set(xlim=(0, 4), ylim=(0, 4))

    picture, slider = Figure(draw, {"height": Slider("", heights)}, "", "", 3).widget().children
    for slider.index in order:
        svg = BeautifulSoup(picture.value, "html.parser").svg
        [dot] = svg.select(".lb-shapes use")
        assert 0 < float(dot["y"]) < 3 * 72
        yield svg.select(":scope > :not(.lb-shapes)"), dot


@pytest.mark.parametrize("far", [-380, 5, 380, 1e30])
@pytest.mark.parametrize(
    "draw",
    [
        lambda ax, y: ax.plot([1, 2], y, "o-"),
        lambda ax, y: ax.scatter([1, 2], y),
        lambda ax, y: ax.bar([1, 2], y),
        lambda ax, y: ax.stem([1, 2], y),
        lambda ax, y: ax.vlines([1, 2], 0, y),
        lambda ax, y: ax.stairs(y, [1, 2, 3]),
        lambda ax, y: ax.plot([1, 2], [y[1], y[1]]),
        lambda ax, y: ax.axhline(y[1]),
    ],
    ids=["markers", "scatter", "bars", "stems", "vlines", "histogram", "lost curve", "lost level"],
)
def test_only_the_side_that_data_has_crossed_moves(draw, far):
    ax = drawn(lambda ax: draw(ax, [1, far]))
    low, high = ax.get_ylim()
    assert low < far < high
    assert high - low < 1.1 * (abs(far) + 4)
    assert low == 0 or high == 4
    assert ax.get_xlim() == (0, 4)


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: ax.plot([1, 2], [1, 380]),
        lambda ax: ax.plot([-9, 9], [-9, 9]),
        lambda ax: ax.axvspan(-9, 9),
        lambda ax: ax.plot([0, 4], [0, 4], "o"),
        lambda ax: ax.plot([1, 2], [np.inf, np.nan], "o"),
        lambda ax: ax.stairs([0, 1], [-9, 1, 2]),
        lambda ax: ax.quiver([1], [1], [1], [1]),
        lambda ax: ax.annotate("far", (9, 9)),
    ],
    ids=[
        "runs off",
        "crosses",
        "covers",
        "on the edge",
        "not finite",
        "empty bin",
        "arrow",
        "text",
    ],
)
def test_limits_stay_when_no_data_is_lost(draw):
    assert drawn(draw).axis() == (0, 4, 0, 4)


def test_numbered_ticks_spread_and_named_ticks_stay():
    ax = drawn(lambda ax: ax.plot(380, 380, "o"), xticks=[1, 2], xticklabels="ab", yticks=[1, 2])
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b"]
    assert {0, 100, 400} <= set(ax.get_yticks())


def test_a_log_axis_grows_by_powers_but_not_to_zero():
    log = {"yscale": "log", "ylim": (0.1, 10), "yticks": [1], "yticklabels": ["1"]}
    ax = drawn(lambda ax: ax.plot([1, 2], [0, 1000], "o"), **log)
    assert ax.get_ylim() == (0.1, pytest.approx(1700, rel=0.1))
    assert "1000" in [label.get_text() for label in ax.get_yticklabels()]


def test_a_reversed_axis_stays_reversed():
    low, high = drawn(lambda ax: ax.plot(1, 9, "o"), ylim=(4, 0)).get_ylim()
    assert low > 9 > high == 0


def test_the_axes_make_room_beforehand_for_the_ends_of_a_slider():
    (first, _), (last, _) = pictures([1, 9], [0, 1])
    assert first == last


def test_a_far_position_gets_its_own_axes_and_does_not_squash_the_others():
    usual = list(pictures([1, 2, 3], [0, 2]))
    first, _middle, _end, later = pictures([1, 50, 3, 1e9], [0, 1, 3, 2])
    assert [first, later] == usual
