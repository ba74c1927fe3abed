"""The frame round an exercise's checks, which keeps lossbook from answering for the learner."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import itertools
import os
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import Any

from .._engine import blocks
from ..losses.base import Loss
from ._feedback import CheckError, Function, NotAttemptedError, describe_error, exercise, name_of

HARMLESS = {"<module>", "__init__", "__post_init__"}  # importing and constructing compute nothing


@contextlib.contextmanager
def attempt(fn: Any, allow: Iterable[Any] = ()) -> Iterator[Any]:
    """Run an exercise's checks on the learner's function or class, and print the verdict::

        with attempt(my_mse) as fn:
            check_loss(fn, lb.mse)

    This prints "my_mse: correct", or raises an AssertionError that says what is wrong. A starter
    that still raises NotImplementedError prints "my_mse: not attempted", and the notebook carries
    on, unless the environment variable LOSSBOOK_GRADING is set: then that raises too.

    The function may not call into lossbook, except for the functions, losses, classes and modules
    in `allow`, what those return, and what the check hands it as an argument. That stops
    lossbook's answer from being passed off as one's own. It is no sandbox.
    """
    __tracebackhide__ = True
    watch = Watch(name_of(fn), list(allow) if isinstance(allow, Iterable) else [allow])
    if not callable(fn):
        raise CheckError("This exercise needs a function. Has its name been reused for a value?")
    token = exercise.set(watch.name)
    try:
        yield watch.guard(fn)
    except (NotImplementedError, NotAttemptedError):
        if "LOSSBOOK_GRADING" in os.environ:
            raise NotAttemptedError(watch.name) from None
        print(NotAttemptedError(watch.name))
        return
    except CheckError:
        raise
    except (Exception, SystemExit) as error:
        if not watch.called:  # a fault of the check, then, and not of the learner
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


class Watch:
    """Notes whether the learner's code ran, and whether it called into lossbook."""

    def __init__(self, name: str, allowed: list[Any]) -> None:
        self.name, self.allowed = name, allowed
        self.handed: list[Any] = []
        self.frame: FrameType | None = None  # while the learner's code runs, what called it
        self.called = False
        self.borrowed = ""

    def guard(self, fn: Any, method: bool = False) -> Any:
        """A stand-in for a function, a class or a loss, that runs under watch."""
        if isinstance(fn, Loss):
            stand_in = copy.copy(fn)
            object.__setattr__(stand_in, "__class__", self.guard(type(fn)))
            return stand_in
        if not isinstance(fn, type):
            return functools.wraps(fn)(lambda *args, **named: self.call(fn, method, args, named))
        # What every loss inherits is not the learner's work: only their own methods are watched.
        methods = {
            name: self.guard(member, method=True)
            for name in dir(fn)
            if inspect.isfunction(member := inspect.getattr_static(fn, name))
            and member is not getattr(Loss, name, None)
            and (name == "__call__" or not name.startswith("__"))
        }
        return type(fn.__name__, (fn,), methods)

    def call(self, fn: Function, method: bool, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        if self.frame:
            return fn(*args, **named)
        given = [*(args[1:] if method else args), *named.values()]
        self.handed = [arg for arg in given if callable(arg) or _is_ours(type(arg).__module__)]
        self.called, self.frame = True, inspect.currentframe()
        before, threads_before = sys.getprofile(), threading.getprofile()
        threading.setprofile(self.notice)
        sys.setprofile(self.notice)
        try:
            result = fn(*args, **named)
        finally:
            sys.setprofile(before)
            threading.setprofile(threads_before)
            self.frame = None
            self.refuse_borrowing()
        return self.guard(result) if callable(result) else result

    def notice(self, frame: FrameType, event: str, result: Any) -> None:
        """Look at each call that crosses into lossbook from outside."""
        if not self.frame:  # a thread that has outlived the call
            sys.setprofile(None)
            return
        if event not in ("call", "return") or not _inside(frame) or _inside(frame.f_back):
            return
        stack = (caller for caller, _ in traceback.walk_stack(frame))
        callers = list(itertools.takewhile(lambda caller: caller is not self.frame, stack))
        # Work that lossbook shares out to its own threads was judged where it began.
        permitted = [blocks, *self.allowed, *self.handed]
        if any(_runs(caller, part) for caller in callers for part in permitted):
            if event == "return" and _is_ours(type(result).__module__):
                self.handed.append(result)
        elif not any(_inside(caller) and caller.f_code.co_name in HARMLESS for caller in callers):
            owner = frame.f_locals.get("self")
            name = owner.name if isinstance(owner, Loss) else frame.f_code.co_name
            self.borrowed = self.borrowed or name

    def refuse_borrowing(self) -> None:
        if self.borrowed:
            names = ", ".join(map(name_of, self.allowed))
            raise CheckError(
                f"{self.name} gets its answer from lossbook's {self.borrowed}. Work it out "
                f"yourself, with NumPy{f' and {names}' if names else ''}."
            ) from None


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == "lossbook" and module != __name__


def _inside(frame: FrameType | None) -> bool:
    return frame is not None and _is_ours(frame.f_globals.get("__name__", ""))


def _runs(frame: FrameType, part: Any) -> bool:
    """Whether the frame belongs to this module, class, method, function or object."""
    owner = frame.f_locals.get("self")
    if inspect.ismodule(part):
        return bool(frame.f_globals.get("__name__") == part.__name__)
    if isinstance(part, type):
        return isinstance(owner, part)
    if inspect.ismethod(part):
        return _runs(frame, part.__func__) and _runs(frame, part.__self__)
    if inspect.isfunction(part):
        return frame.f_code is inspect.unwrap(part).__code__
    if isinstance(part, functools.partial):
        return _runs(frame, part.func)
    return owner is part or (isinstance(part, Loss) and type(owner) is type(part) and owner == part)
