"""Tables and other containers give their numbers or an error, and never a number for a gap."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from loss_catalogue import assert_close, refused
from scipy import sparse

import lossbook as lb

DAY = datetime.date(2020, 1, 1)
LIBRARIES = {
    "pandas": lambda table: table.to_pandas(),
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "polars struct": lambda table: pl.from_arrow(table).to_struct(),
    "Arrow": lambda table: table,
    "Arrow batch": lambda table: pa.record_batch(table.to_pydict(), table.schema),
}
each_library = pytest.mark.parametrize("make", LIBRARIES.values(), ids=LIBRARIES)


class FileVariable:
    """Like a netCDF variable, which masks its fill value only as it is read."""

    def __array__(self, dtype=None, copy=None):
        return np.ma.masked_equal([1, 9e36], 9e36)


def read(data):
    return lb.mse.grad(0, data, reduction="sum") / 2


@each_library
def test_mixed_columns_keep_their_values(make):
    columns = {
        "flag": [True, False],
        "large": pa.array([2**63, 1], pa.uint64()),
        "small": pa.array([-3, 4], pa.int8()),
        "single": pa.array([0.5, 0.25], pa.float32()),
        "category": pa.array([70, 50]).dictionary_encode(),
    }
    table = make(pa.table(columns))
    expected = np.array([[1, 2.0**63, -3, 0.5, 70], [0, 1, 4, 0.25, 50]])
    assert_close(read(table), expected)
    assert_close(read([table, table]), np.stack([expected, expected]))


@each_library
def test_one_column_and_no_rows(make):
    assert lb.mae(make(pa.table({"a": [1, 2]})), [2, 4]) == 1.5
    with refused("y_pred is empty"):
        read(make(pa.table({"a": pa.array([], pa.float64())})))


@each_library
@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pa.array([1, None]), "1, 1] is (NaN|missing)"),
        (pa.array([True, None]), "1, 1] is (NaN|missing)"),
        (pa.array([1, None]).dictionary_encode(), "1, 1] is (NaN|missing)"),
        (pa.array([DAY, DAY]), "0, 1] is a date"),
        (pa.array([1, 2], pa.timestamp("ns")), "0, 1] is a date"),
        (pa.array([1, 2], pa.timestamp("us", "UTC")), "0, 1] is a date"),
        (pa.array([1, 2], pa.duration("ns")), "0, 1] is a date or a duration"),
        (pa.array(["1", "2"]), "0, 1] is the text '1'"),
        (pa.array(["1", "2"]).dictionary_encode(), "0, 1] is the text '1'"),
        (pa.array([[1], [2]]), "0, 1] is a row of its own"),
    ],
)
def test_a_column_that_is_not_all_numbers(make, column, message):
    table = make(pa.table({"a": [1, 2], "b": column}))
    with pytest.raises(ValueError, match=rf"y_pred\[{message}"):
        read(table)
    with pytest.raises(ValueError, match=rf"y_pred\[1, {message}"):
        read([np.ones((2, 2)), table])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pd.DataFrame({"a": 1, "b": pd.Categorical([1, None])}), "[1, 1] is NaN"),
        (pd.Series([1, None], dtype="Sparse[float]"), "[1] is NaN"),
        (sparse.csr_array([[1.0]]), " is sparse. Make it dense with .toarray()"),
        (np.array([(1, 2)], "f8, f8"), "[0] is a record"),
        (np.ma.array([(1, 2)], "f8, f8", mask=[(0, 1)]), "[0] is a record"),
        (np.array([b"12"], "V2"), "[0] is a record"),
        (FileVariable(), "[1] is masked"),
        ([[1, 2], FileVariable()], "[1, 1] is masked"),
        ([np.ones(1), np.ones(1, "datetime64[ns]")], "[1, 0] is a date"),
        ([np.ones(1), np.ones(1, "timedelta64[ns]")], "[1, 0] is a date"),
        ([pl.Series([1.5]), pl.Series([1], dtype=pl.Datetime("ns"))], "[1, 0] is a date"),
        ([[1, 2], [3, "4"]], "[1, 1] is the text '4'"),
        (list(pa.array(["1", "2"])), "[0] is the text '1'"),
        (list(pa.array([1, None])), "[1] is missing"),
    ],
)
def test_what_numpy_alone_would_misread(data, message):
    with refused(f"y_pred{message}"):
        read(data)


def test_a_matrix_and_sparse_columns_are_plain_arrays():
    x = np.array([[1.0, 0], [3, 4]])
    for form in (x.view(np.matrix), pd.DataFrame(x).astype(pd.SparseDtype(float, 0))):
        assert_close(lb.mse(0, form, reduction="none"), x * x)
