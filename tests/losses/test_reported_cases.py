"""Input of the kinds that people have reported against other libraries, with the right results."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from loss_catalogue import assert_close

import lossbook as lb

CASES = json.loads(Path(__file__).with_name("reported_cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_a_reported_case(case):
    names = {"lb": lb, "np": np, "pd": pd}
    if case["expect"] == "ValueError":
        with pytest.raises(ValueError, match=r"y_true|Every sample"):
            eval(case["call"], names)
    else:
        assert_close(eval(case["call"], names), case["expect"], rtol=1e-12)
