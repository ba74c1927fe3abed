"""The frame round an exercise's checks, which keeps lossbook from answering for the learner."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from typing import Any

from ._calls import together
from ._feedback import CheckError, describe_error, exercise, name_of, unwritten
from ._watch import Watch, diverted


@contextlib.contextmanager
def attempt(fn: Any, allow: Iterable[Any] = ()) -> Iterator[Any]:
    """Run an exercise's checks on the learner's function or class, and print the verdict::

        with attempt(my_mse) as fn:
            check_loss(fn, lb.mse)

    This prints "my_mse: correct", or raises an AssertionError that says what is wrong. A starter
    that still raises NotImplementedError prints "my_mse: not attempted", or "not finished" if it
    has other code too. The notebook then carries on, unless the environment variable
    LOSSBOOK_GRADING is set: then that raises too.

    The function may not call lossbook's losses, functions or data sets, except for the functions,
    losses, classes and modules in `allow`, and what the check hands it as an argument. That stops
    lossbook's answer from being passed off as one's own. It is no sandbox.
    """
    __tracebackhide__ = True
    watch = Watch(name_of(fn), list(allow) if isinstance(allow, Iterable) else [allow])
    if not callable(fn):
        raise CheckError("This exercise needs a function. Has its name been reused for a value?")
    token = exercise.set(watch.name)
    try:
        with together(), diverted(watch.notice):
            yield watch.guard(fn)
    except (Exception, SystemExit) as error:
        if unfinished := unwritten(error, watch.name):
            if "LOSSBOOK_GRADING" in os.environ:
                raise unfinished from None
            print(unfinished)
            return
        if isinstance(error, CheckError) or not watch.called:  # a verdict, or the check's own fault
            raise
        fault = f"  raised    {describe_error(error)}"
        if isinstance(error, AssertionError) and error.args:
            fault = str(error)
        raise CheckError(f"{watch.name} is not right yet.\n{fault}") from None
    finally:
        exercise.reset(token)
    watch.refuse_borrowing()
    if not watch.called:
        raise CheckError(
            f"{watch.name} was never called, so nothing was checked. "
            f"In `with attempt({watch.name}) as fn:`, give the checks `fn`."
        )
    print(f"{watch.name}: correct")
