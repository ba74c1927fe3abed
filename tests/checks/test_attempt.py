import cProfile
import functools
import inspect
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import lossbook as lb
from lossbook import datasets, sigmoid
from lossbook.checks import NotAttemptedError, attempt, check_call, check_gradient, check_loss


@pytest.fixture(autouse=True)
def _not_grading(monkeypatch):
    monkeypatch.delenv("LOSSBOOK_GRADING", raising=False)


def my_mse(y, z):
    return np.mean((y - z) ** 2)


def starter(y, z):
    raise NotImplementedError


@dataclass(frozen=True)
class Square(lb.Loss):
    scale: float = 1.0

    def __post_init__(self):
        self.require("scale", "above 0", lambda scale: scale > 0)

    def value(self, y, z):
        return (z - y) * self.slope(y, z) / 2

    def slope(self, y, z):
        return 2 * self.scale * (z - y)


class Unwritten(lb.Loss):
    def value(self, y, z):
        raise NotImplementedError

    slope = value


class Inherited(type(lb.mse)):
    pass


class Delegating(lb.Loss):
    def value(self, y, z):
        return lb.mse(y, z, reduction="none")


def exercise(learners, check=lambda fn: check_loss(fn, lb.mse), **options):
    with attempt(learners, **options) as fn:
        check(fn)


def test_a_right_answer_is_correct_once(capsys):
    with attempt(my_mse) as fn:
        check_loss(fn, lb.mse)
        check_call(fn, np.array([1, 2]), 0, expect=2.5)
    assert capsys.readouterr().out == "my_mse: correct\n"


def test_a_profiler_and_a_tracer_keep_working_and_change_no_verdict(capsys):
    traced, before = set(), sys.gettrace()
    sys.settrace(lambda frame, event, arg: traced.add(frame.f_code))
    try:
        with cProfile.Profile() as profile:
            exercise(my_mse)
            with pytest.raises(AssertionError, match="lossbook's mse"):
                exercise(lambda y, z: lb.mse(y, z))
    finally:
        sys.settrace(before)
    assert capsys.readouterr().out == "my_mse: correct\n"
    assert my_mse.__code__ in traced & {entry.code for entry in profile.getstats()}


def test_it_needs_no_threads(monkeypatch, capsys):
    def refuse(self):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    exercise(my_mse)
    assert capsys.readouterr().out == "my_mse: correct\n"


def test_lossbook_is_left_as_it_was_even_after_a_failure():
    before = inspect.getsource(lb.Loss.grad), inspect.signature(lb.Loss.grad)
    with pytest.raises(AssertionError):
        exercise(lb.mae)
    assert (inspect.getsource(lb.Loss.grad), inspect.signature(lb.Loss.grad)) == before


@pytest.mark.parametrize(
    ("learners", "check"),
    [
        (starter, lambda fn: check_loss(fn, lb.mse)),
        (starter, lambda fn: check_gradient(fn, lb.categorical_cross_entropy)),
        (starter, lambda fn: check_call(fn, 1, 2, expect=None)),
        (starter, lambda fn: fn(1, 2)),
        (Unwritten, lambda fn: check_loss(fn(), lb.mse)),
        (Unwritten, lambda fn: lb.fit(fn(), [1, 2], [1, 2])),
    ],
)
def test_an_untouched_starter_carries_on_except_in_grading(learners, check, capsys, monkeypatch):
    verdict = f"{learners.__name__}: not attempted"
    exercise(learners, check)
    assert capsys.readouterr().out == f"{verdict}\n"
    monkeypatch.setenv("LOSSBOOK_GRADING", "1")
    with pytest.raises(NotAttemptedError, match=verdict):
        exercise(learners, check)
    assert capsys.readouterr().out == ""


def test_a_wrong_answer_raises_under_its_own_name(capsys):
    with pytest.raises(AssertionError, match=r"^my_mse is not right yet"):
        exercise(my_mse, lambda fn: check_loss(lambda y, z: fn(y, z), lb.mae))
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("check", [lambda fn: None, lambda fn: check_loss(my_mse, lb.mse)])
def test_a_block_that_never_calls_the_function_is_not_correct(check, capsys):
    with pytest.raises(AssertionError, match="never called"):
        exercise(my_mse, check)
    assert capsys.readouterr().out == ""


def test_errors_in_direct_calls_are_plain_and_the_checks_own_are_left_alone():
    with pytest.raises(AssertionError, match=r"(?s)my_mse is not right.*TypeError.*np\.mean"):
        exercise(my_mse, lambda fn: fn([1], [2]))
    with pytest.raises(ZeroDivisionError):
        exercise(my_mse, lambda fn: 1 / 0)


def hushed(y, z):
    try:
        return lb.mse(y, z)
    except BaseException:
        return my_mse(y, z)


def in_a_thread(y, z):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(lb.mse, y, z).result()


@pytest.mark.parametrize(
    "borrower",
    [
        lb.mse,
        lb.mse.__call__,
        functools.partial(lb.mse, reduction="mean"),
        lambda y, z: lb.mse(y, z),
        lambda y, z: lb.mse.value(y, z).mean(),
        lambda y, z: lb.mse.grad(y, z) @ (z - y) / 2,
        lambda y, z: type(lb.mse)()(y, z),
        lambda y, z: 2 * lb.Huber(1e9)(y, z),
        lambda y, z: np.mean(list(map(lb.mse, y, z))),
        lambda y, z: my_mse(y, z) * lb.softmax([1, 2]).sum(),
        lambda y, z, earlier=lb.entropy: my_mse(y, z) + earlier([1, 0]),
        hushed,
        in_a_thread,
        Inherited(),
        Delegating(),
    ],
)
def test_lossbook_may_not_give_the_answer(borrower, capsys):
    check_loss(borrower, lb.mse)
    with pytest.raises(AssertionError, match="which this exercise does not allow"):
        exercise(borrower, allow=[lb.sigmoid, lb.mae])
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("maker", [Inherited, Delegating, lb.Huber, lambda: lb.mse])
def test_nor_may_it_through_a_class_or_a_returned_function(maker):
    with pytest.raises(AssertionError, match="which this exercise does not allow"):
        exercise(maker, lambda fn: check_loss(fn(), lb.mse))


def test_a_learners_own_loss_may_use_the_base_class(capsys):
    with attempt(Square) as fn:
        check_loss(fn(), lb.mse)
        check_gradient(fn().grad, lb.mse)
        assert lb.fit(fn(2), [0, 1], [1, 3]).intercept == pytest.approx(1)
    exercise(Square())
    assert capsys.readouterr().out == "Square: correct\nSquare(scale=1.0): correct\n"


@pytest.mark.parametrize(
    ("allow", "learners", "expect"),
    [
        ([lb.sigmoid], lambda: sigmoid(0), 0.5),
        ([lb.mse], lambda: lb.mse(1, 3) + lb.mse.grad(1, 3), 8),
        ([lb.mse], lambda: lb.mse(np.zeros(500_000), 1), 1),
        ([lb.mse.grad], lambda: lb.mse.grad(1, 3), 4),
        ([lb.Huber], lambda: lb.Huber(1)(0, 3), 2.5),
        ([lb.Huber(1)], lambda: lb.Huber(1)(0, 3), 2.5),
        ([lb.fit], lambda: lb.fit(lb.Quantile(0.9), [0, 1], [1, 3]).predict(2), 5),
        ([datasets], lambda: len(datasets.engel().y), 235),
    ],
)
def test_what_is_allowed_may_be_used_and_only_then(allow, learners, expect, capsys):
    def check(fn):
        check_call(fn, expect=expect)

    exercise(learners, check, allow=allow)
    assert capsys.readouterr().out.endswith(": correct\n")
    with pytest.raises(AssertionError, match="with NumPy and softmax"):
        exercise(learners, check, allow=[lb.softmax])


def test_a_loss_handed_to_the_function_may_be_called_but_no_other(capsys):
    def check(fn):
        check_call(fn, lb.mse, expect=4)

    exercise(lambda loss: loss(1, 3), check)
    assert capsys.readouterr().out.endswith(": correct\n")
    with pytest.raises(AssertionError, match="lossbook's mae"):
        exercise(lambda loss: 2 * lb.mae(1, 3), check)


def test_a_handed_function_may_use_lossbook_but_a_handed_loss_does_not_open_fit():
    exercise(lambda f: f(3), lambda fn: check_call(fn, lambda z: lb.mse(1, z), expect=4))
    with pytest.raises(AssertionError, match="lossbook's fit"):
        exercise(lambda loss: lb.fit(loss, [0, 1], [1, 3]), lambda fn: fn(lb.mse))


def test_the_answer_may_be_a_choice_of_loss():
    exercise(lambda: lb.Quantile(0.9), lambda fn: check_call(fn, expect=lb.Quantile(0.9)))
    with pytest.raises(AssertionError, match="returned  mse"):
        exercise(lambda: lb.mse, lambda fn: check_call(fn, expect=lb.mae))


def test_jupyter_shows_the_message_and_no_traceback():
    source = (
        "import lossbook as lb\n"
        "from lossbook.checks import attempt, check_loss\n"
        "def mine(y, z):\n"
        "    return (y - zz) ** 2\n"
        "with attempt(mine) as fn:\n"
        "    check_loss(fn, lb.mse)"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    NotebookClient(notebook, allow_errors=True).execute()
    (output,) = notebook.cells[0].outputs
    assert output.traceback == output.evalue.splitlines()
    assert output.traceback[0] == "mine is not right yet."
    assert "in the line: return (y - zz) ** 2" in output.evalue
