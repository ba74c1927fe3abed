"""Figures in a real kernel, spoken to as a front end would. CI repeats these on ipywidgets 7.7."""

import pytest
from bs4 import BeautifulSoup
from jupyter_client.manager import run_kernel

from tools.notebooks import pages

VIEW = "application/vnd.jupyter.widget-view+json"
IMPORTS = """
import numpy as np
import lossbook as lb
from lossbook import plots
from lossbook.widgets import Slider, figure
"""


@pytest.fixture(scope="module")
def kernel():
    with run_kernel() as client:
        run(client, IMPORTS)
        yield client


def replies(kernel, request):
    """The contents of all that the kernel publishes in answer to a request."""
    contents = []
    while {"execution_state": "idle"} not in contents:
        message = kernel.get_iopub_msg(timeout=120)
        if message["parent_header"].get("msg_id") == request:
            assert message["msg_type"] not in ("error", "stream"), message["content"]
            contents.append(message["content"])
    return contents


def run(kernel, code):
    """The outputs of `code`, and the state of each widget that it makes, by id."""
    outputs, widgets = [], {}
    for content in replies(kernel, kernel.execute(code)):
        if "comm_id" in content:
            widgets.setdefault(content["comm_id"], {}).update(content["data"]["state"])
        elif "data" in content:
            outputs.append(content["data"])
    return outputs, widgets


def move(kernel, slider, index):
    """The picture that comes back when a slider is moved."""
    data = {"method": "update", "state": {"index": index}, "buffer_paths": []}
    message = kernel.session.msg("comm_msg", {"comm_id": slider, "data": data})
    kernel.shell_channel.send(message)
    updates = [c["data"]["state"] for c in replies(kernel, message["msg_id"]) if "data" in c]
    [picture] = [state["value"] for state in updates if "value" in state]
    return BeautifulSoup(picture, "html.parser")


def bell(kernel, last):
    """The MSE page's figure of five deliveries: its first picture, and its first slider."""
    cells = pages.code_cells(pages.read(pages.BOOK / "regression/mse.ipynb"))
    [code] = [cell.source for cell in cells if "def bell" in cell.source]
    outputs, widgets = run(kernel, f"times = np.array([28, 30, 31, 33, {last}])\n{code}")
    children = widgets[outputs[0][VIEW]["model_id"]]["children"]
    picture, slider, _ = (child.removeprefix("IPY_MODEL_") for child in children)
    return BeautifulSoup(widgets[picture]["value"], "html.parser"), slider


def dots_in_view(panel):
    _, _, width, height = map(float, panel["viewbox"].split())
    dots = panel.select(".lb-shapes use")
    return sum(0 < float(dot["x"]) < width and 0 < float(dot["y"]) < height for dot in dots)


def test_a_figure_draws_and_a_slider_redraws_it(kernel):
    first, slider = bell(kernel, 38)
    moved = move(kernel, slider, 6)
    assert first.select(".lb-shapes") != moved.select(".lb-shapes")
    assert first.p.string != moved.p.string
    assert move(kernel, slider, 2) == first


@pytest.mark.parametrize("last", [3, 60, 100])
def test_changed_data_stays_on_axes_that_hold_still(kernel, last):
    first, slider = bell(kernel, last)
    for picture in first, *(move(kernel, slider, index) for index in range(13)):
        assert list(map(dots_in_view, picture.select("svg"))) == [5, 1]
        axes = "svg > :not(.lb-shapes)"
        assert picture.select(axes) == first.select(axes)


def test_a_figure_with_no_sliders_is_only_a_picture_and_its_text(kernel):
    code = "@figure(caption='A point.', alt='A dot.')\ndef still(ax): return 'One.'"
    [picture, text], widgets = run(kernel, code)
    assert not widgets
    assert set(picture) == {"image/png", "text/plain"}
    assert BeautifulSoup(text["text/html"], "html.parser").get_text(" ") == "One. A point."
