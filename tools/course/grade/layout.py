"""Match a submission's cells to the handout's, however they were moved, copied or replaced."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tools.course import links
from tools.course.grade.needs import DEFINITIONS, statements
from tools.course.grade.submissions import Cell
from tools.course.handouts import NAME, Handout, Task


@dataclass(frozen=True)
class Placed:
    cell: Cell
    role: str  # exercise, starter, check, answer, name or book; empty for a cell that was added
    label: str  # the exercise that it is part of or follows, if any
    original: str | None  # its source in the handout

    @property
    def is_written(self) -> bool:
        """Whether it holds anything of the student's."""
        return self.cell.source.strip() not in ("", self.original) or bool(self.cell.pictures)


def place(cells: Sequence[Cell], handout: Handout) -> list[Placed]:
    """Know each cell by the label that it begins with, else by its id, else by its text."""
    roles = {c.id: (role, task.label) for task in handout.tasks for role, c in task.cells.items()}
    roles[f"{handout.lecture.name}-name"] = ("name", "")
    sources = {cell.id: links.unlinked(cell.source).strip() for cell in handout.notebook.cells}
    by_source: dict[str, list[str]] = {}
    for key, source in sources.items():
        by_source.setdefault(source, []).append(key)
    openings = {
        sources[key].partition("\n")[0]: key
        for key, (role, _) in roles.items()
        if role in ("exercise", "answer", "name")
    }
    order = {key: index for index, key in enumerate(sources)}
    placed, label, reached = [], "", 0
    for handed_in in cells:
        # The handout may have been made with another address for the site, or with none.
        cell = replace(handed_in, source=links.unlinked(handed_in.source))
        source = cell.source.strip()
        by_id = [key for key in cell.ids if key in sources]
        same = sorted(by_source.get(source, []), key=lambda key: order[key] < reached)
        by_opening = [key for opening, key in openings.items() if source.startswith(opening)]
        # The ids of the book's own cells are positions, which an edit to the page moves.
        candidates = by_opening + [key for key in by_id if key in roles] + same + by_id
        if not candidates:
            is_book = any(re.fullmatch(r"lecture\d+-\d+-cell\d+", key) for key in cell.ids)
            role, label = ("book", "") if is_book else ("", label)
            placed.append(Placed(cell, role, label, None))
            continue
        key = candidates[0]
        role, label = roles.get(key, ("book", ""))
        reached = order[key]
        placed.append(Placed(cell, role, label, sources[key]))
    return placed


def student_name(placed: Sequence[Placed]) -> str:
    typed = " ".join(p.cell.source.replace(NAME, "") for p in placed if p.role == "name")
    return " ".join(typed.split())[:200]


def written_answer(placed: Sequence[Placed], task: Task) -> Iterator[Cell]:
    """What the student wrote for an exercise: in its cell, in the question's, or in new ones."""
    for p in placed:
        if p.label == task.label and p.is_written:
            text = p.cell.source.replace(p.original or "", "", 1).strip()
            if text or p.role != "exercise":
                yield Cell(p.cell.is_code, text, pictures=p.cell.pictures)


def asked_for(task: Task) -> str:
    """The name of the function or class that a code exercise asks for."""
    checked = {name for s in statements(task.cells["check"].source) for name in s.reads}
    defined = [s for s in statements(task.cells["starter"].source) if s.kind in DEFINITIONS]
    names = [name for s in defined if "NotImplementedError" in s.source for name in s.binds]
    if not checked.intersection(names):
        raise ValueError(
            f"The check of exercise {task.label} uses nothing that its starter defines."
        )
    return next(name for name in names if name in checked)


def definitions(placed: Sequence[Placed], task: Task, tasks: Sequence[Task]) -> list[int]:
    """Where the student defines what `task` asks for: under the exercise, or else anywhere."""
    name = asked_for(task)
    namesakes = {other.label for other in tasks if other.is_code and asked_for(other) == name}
    found = [
        index
        for index, p in enumerate(placed)
        if p.cell.is_code and p.is_written and p.role != "book" and defines(p.cell.source, name)
    ]
    return [index for index in found if placed[index].label == task.label] or [
        index for index in found if placed[index].label not in namesakes
    ]


def defines(code: str, name: str) -> bool:
    """The pattern also finds a definition in a cell with a syntax error or a magic."""
    pattern = rf"(?m)^ *(def|class) +{name}\b"
    return any(name in s.binds for s in statements(code)) or bool(re.search(pattern, code))


def check_position(placed: Sequence[Placed], task: Task, defined: list[int]) -> int:
    """The cell after which to check: where Run All would, or else below the last definition."""
    for index in range(len(placed) - 1, defined[0] - 1, -1):
        if (placed[index].role, placed[index].label) == ("check", task.label):
            return index
    index = defined[-1]
    while index + 1 < len(placed) and not placed[index + 1].role:
        index += 1
    return index
