"""Examples are judged together, and advice is given only where the results support it."""

import numpy as np
import pytest

import lossbook as lb
from lossbook.checks import (
    CheckError,
    attempt,
    check_call,
    check_examples,
    check_gradient,
    check_loss,
)

DIE = [0.5, 0.3, 0.2]
ROLLS = [[1], [0, 2, 2], [1, 0], [2, 1, 1, 0, 2]]
LONG = "A product of so many chances rounds to 0."


def surprise(rolls, chances):
    return -np.log(chances[rolls])


def die_verdict(answer):
    with pytest.raises(CheckError) as caught, attempt(answer) as fn:  # noqa: PT012
        check_examples(fn, ([1] * 2000, DIE, -np.log(0.3)), hint=LONG)
        check_examples(fn, *[(r, DIE, surprise(r, np.array(DIE)).mean()) for r in ROLLS])
    return str(caught.value)


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (lambda r, c: -surprise(r, c).mean(), "Likely mistake: the sign."),
        (lambda r, c: surprise(r, c).sum(), "a sum in place of a mean. The result is len(r) times"),
        (lambda r, c: -surprise(r, c).sum(), "too large.\nAnd also: the sign."),
        (lambda r, c: surprise(r, c).mean() / len(r), "an extra division by len(r)"),
        (lambda r, c: surprise(r, c).mean() / 2, "0.5 times what it should be"),
        (lambda r, c: -np.log2(c[r]).mean(), "It uses base 2"),
        (lambda r, c: 1 - surprise(r, c).mean(), "1 minus what it should be"),
        (lambda r, c: surprise(r, c).mean() + 3, "always off by 3"),
        (lambda r, c: surprise(r, c).mean().round(3), "close, but not exact"),
        (lambda r, c: surprise(r, c), "Take the mean"),
        (lambda r, c: c[r].mean(), "No common mistake explains it."),
        (lambda r, c: np.median(surprise(r, c)), "No common mistake explains it."),
        (lambda r, c: c[r][:, 0], "Here r has shape (1,), c has shape (3,)."),
        (lambda r, c: None, "Is a `return` missing?"),
    ],
)
def test_the_mistake_is_named_and_a_hint_without_evidence_is_not_shown(answer, says):
    verdict = die_verdict(answer)
    assert says in verdict
    assert LONG not in verdict
    assert "2000 in all" not in verdict


def test_a_hint_is_shown_when_only_its_examples_fail():
    verdict = die_verdict(lambda r, c: -np.log(np.prod(c[r])) / len(r))
    assert verdict.endswith(f"It is right on ordinary input. {LONG}")


def test_no_hint_is_picked_when_examples_with_different_hints_all_fail():
    with pytest.raises(CheckError) as caught, attempt(lambda x: 7) as fn:  # noqa: PT012
        check_call(fn, 1, expect=2, hint="First.")
        check_call(fn, 2, expect=5, hint="Second.")
    assert "First" not in str(caught.value)
    assert "Second" not in str(caught.value)


def test_a_passed_loss_check_is_evidence_for_a_hint():
    with pytest.raises(CheckError) as caught, attempt(lambda y, p: np.mean((p - y) ** 2)) as fn:  # noqa: PT012
        check_loss(fn, lb.mse)
        check_examples(fn, ([1, 2], [[1], [2]], 0), hint="Here p is a column.")
        check_examples(fn, ([[1], [2]], [1, 2], 0), hint="Here y is a column.")
    assert str(caught.value).endswith("It is right on ordinary input. Here p is a column.")


def test_an_exercise_speaks_of_the_arguments_by_their_own_names():
    with pytest.raises(CheckError) as caught, attempt(lambda truth, guess: truth.sum()) as fn:
        check_loss(fn, lb.mse)
    assert "\n  truth     [3]\n  guess     [5]\n" in str(caught.value)
    assert "does not depend on guess" in str(caught.value)


@pytest.mark.parametrize(
    ("answer", "named"), [(lambda y: y.min(), True), (lambda y: y[0], False)], ids=["made", "alike"]
)
def test_a_known_mistake_is_named_only_if_all_its_results_are_returned(answer, named):
    with pytest.raises(CheckError) as caught:
        check_examples(answer, ([1, 3], 3), ([5, 2], 5), mistakes={"It is the least.": [1, 2]})
    assert ("It is the least." in str(caught.value)) == named


def test_a_known_mistake_comes_before_a_later_verdict():
    def unsquared(y, p):
        return abs(p - y).mean()

    with pytest.raises(CheckError, match="No square"), attempt(unsquared) as fn:  # noqa: PT012
        check_examples(fn, ([0], [2], 4), ([0], [3], 9), mistakes={"No square.": [2, 3]})
        check_loss(fn, lb.mse)


def truncates(y, p):
    slopes = np.zeros_like(p)
    slopes[:] = 2 * (p - y) / len(y)
    return slopes


def refuses_integers(y, p):
    slopes = p - y
    slopes /= len(y) / 2
    return slopes


@pytest.mark.parametrize(
    "check",
    [
        lambda fn: check_gradient(fn, lb.mse),
        lambda fn: check_examples(fn, ([1.5, 0, 3], [2.5, 2, 3], [2 / 3, 4 / 3, 0])),
    ],
    ids=["loss", "examples"],
)
def test_an_exercise_fails_a_quietly_wrong_result_on_integers(check, capsys):
    check(truncates)
    with pytest.raises(CheckError, match="here they are integers"), attempt(truncates) as fn:
        check(fn)
    with attempt(refuses_integers) as fn:
        check(fn)
    assert capsys.readouterr().out == "refuses_integers: correct\n"


def test_an_argument_may_be_a_list_in_one_call_and_a_number_in_the_next():
    with pytest.raises(CheckError, match="the sign"), attempt(lambda y: -np.sum(y)) as fn:  # noqa: PT012
        check_call(fn, [1, 2], expect=3)
        check_call(fn, 5, expect=5)


def test_a_lone_example_keeps_its_hint():
    with pytest.raises(CheckError, match=r"Double it\.$"), attempt(lambda x: 7) as fn:
        check_call(fn, 1, expect=2, hint="Double it.")


@pytest.mark.parametrize(
    ("result", "expect", "says"),
    [
        (-2.5, 2.5, "the sign"),
        (7.5, 2.5, "a sum in place of a mean"),
        ([2, 4, 10], [1, 2, 5], "2 times what it should be"),
        ((0.25, 0.5), (0.5, 0.25), "swapped results"),
        (([1, 2], [-3, 4]), ([1, 2], [3, -4]), "result 2 of 2. Likely mistake: the sign"),
        (0.5, (0.5, 0.25), "should return 2 results"),
        (3.1, 2.5, "No common mistake"),  # any number is some multiple of another
        (0, 2.5, "No common mistake"),
        (np.nan, 2.5, "No common mistake"),
    ],
)
def test_one_call_is_diagnosed_as_far_as_it_can_be(result, expect, says):
    with pytest.raises(CheckError, match=says):
        check_call(lambda y: result, np.zeros(3), expect=expect)


def test_lists_become_arrays_and_other_arguments_stay_as_they_are():
    check_examples(lambda y, loss, k: loss(y, k * y), ([1, 2], lb.mse, 2, 2.5))


@pytest.mark.parametrize("examples", [(), ([1, 2],), ((),)])
def test_examples_must_be_tuples(examples):
    with pytest.raises(ValueError, match="as a tuple"):
        check_examples(abs, *examples)


def test_a_wrong_result_is_reported_before_an_error_that_follows_from_it():
    with pytest.raises(CheckError, match="returned  None"), attempt(lambda: None) as fn:  # noqa: PT012
        check_call(fn, expect=[1])
        fn()[0]


def test_a_failure_in_one_block_does_not_reach_the_next(capsys):
    with pytest.raises(CheckError), attempt(abs) as fn:
        check_call(fn, -1, expect=2)
    with attempt(abs) as fn:
        check_call(fn, -1, expect=1)
    assert capsys.readouterr().out == "abs: correct\n"


def test_a_result_is_judged_as_it_was_returned():
    shared = np.zeros(1)

    def reuses_its_array(x):
        shared[0] = x
        return shared

    with pytest.raises(CheckError, match=r"returned  \[1\]"), attempt(reuses_its_array) as fn:
        check_examples(fn, (1, [5]), (5, [5]))


def bare(x):
    """The starter."""
    raise NotImplementedError("Write it, and return the result.")


def raise_below(x):
    double = 2 * x  # noqa: F841
    raise NotImplementedError


def raise_above(x):
    raise NotImplementedError
    return x + x


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [(bare, "not attempted"), (raise_below, "not finished"), (raise_above, "not finished")],
)
def test_a_leftover_raise_is_told_from_an_untouched_starter(answer, verdict, capsys):
    with attempt(answer) as fn:
        check_examples(fn, (1, 2))
    assert capsys.readouterr().out.startswith(f"{answer.__name__}: {verdict}")
