"""The code to run for a submission: the student's own, the handout's checks, and what they need."""

import ast
import re
from collections.abc import Iterator, Sequence

from tools.course.grade import layout
from tools.course.grade.layout import Placed
from tools.course.grade.needs import DEFINITIONS, IMPORTS, Statement, needed, statements
from tools.course.grade.running import KERNEL, Step
from tools.course.handouts import Handout, Task

INSTALLS = re.compile(r"(?m)^( *)[!%].*\b(pip3?|conda|mamba|uv) +(install|uninstall|add)\b.*")


def steps(
    placed: Sequence[Placed], handout: Handout, tasks: Sequence[Task], *, hidden: bool = False
) -> list[Step]:
    """The steps that check these `tasks`, for each of which the student has defined something."""
    defined = {task.label: layout.definitions(placed, task, handout.tasks) for task in tasks}
    position = {t.label: layout.check_position(placed, t, defined[t.label]) for t in tasks}
    program: list[tuple[Step | None, Statement, bool]] = []

    def require(step: Step, parts: Sequence[Statement] = ()) -> None:
        program.extend((None, part, True) for part in parts)
        program.append((step, Statement("", frozenset()), True))

    for index, p in enumerate(placed[: max(position.values()) + 1]):
        for task in tasks:
            if index == defined[task.label][0]:  # so that no earlier namesake stands in for it
                require(Step(f"globals().pop({layout.asked_for(task)!r}, None);"))
        if p.cell.is_code and p.is_written:
            code = INSTALLS.sub(r"\1pass", p.cell.source)
            # What an edited or older check complains of is no error of the student's.
            quiet = p.role == "check" and index not in defined.get(p.label, [])
            require(Step(code, p.label, written=True, quiet=quiet), statements(code))
        elif p.cell.is_code:
            program += [(Step(s.source), s, False) for s in _background(p.cell.source, p.role)]
        for task in tasks:
            if index == position[task.label]:
                prepare, check, names = _check(handout, task, hidden)
                require(prepare)
                require(check, [Statement("", frozenset(names))])
    keep = needed([(statement, required) for _, statement, required in program])
    return [step for (step, _, _), kept in zip(program, keep, strict=True) if step and kept]


def _background(code: str, role: str) -> Iterator[Statement]:
    """What a handout's cell leaves for later ones. Of a check, that is only what it sets up."""
    for statement in statements(code):
        if role != "check" or statement.kind in (ast.Assign, *DEFINITIONS, *IMPORTS):
            yield statement


def _check(handout: Handout, task: Task, hidden: bool) -> tuple[Step, Step, list[str]]:
    """The steps that prepare and run a check, and the names that it takes from the student."""
    cell = task.cells["check"]
    code = cell.source + ("\n" + task.exercise.cells["hidden-check"].source if hidden else "")
    roles = {c.id: role for each in handout.tasks for role, c in each.cells.items()}
    before: list[Statement] = []
    students: set[str] = set()
    for earlier in handout.notebook.cells[: handout.notebook.cells.index(cell)]:
        if earlier.cell_type == "code":
            role = roles.get(earlier.id, "book")
            for statement in _background(earlier.source, role):
                before.append(statement)
                if role == "starter" and "NotImplementedError" in statement.source:
                    students |= statement.binds
                else:
                    students -= statement.binds
    own = statements(code)
    keep = needed([(s, False) for s in before] + [(s, True) for s in own])
    setup = "\n".join(s.source for s, kept in zip(before, keep, strict=False) if kept)
    names = sorted(students & {name for s in own for name in s.reads})
    return (
        Step(f"{KERNEL}.prepare({setup!r})", task.label),
        Step(f"{KERNEL}.check({code!r}, {names!r})", task.label, check=cell),
        names,
    )
