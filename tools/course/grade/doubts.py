"""Reasons for the lecturer to open a notebook: whatever may have been lost, or failed unseen."""

import itertools
import re
from collections.abc import Iterator, Sequence

from tools.course.grade import layout
from tools.course.grade.layout import Placed
from tools.course.grade.results import Mark, Result
from tools.course.grade.submissions import Cell
from tools.course.handouts import Handout, Task, listed


def about(placed: Sequence[Placed], handout: Handout, result: Result) -> Iterator[str]:
    for task in handout.homework:
        mark = result.marks[task.label]
        if mark.verdict == "missing":
            what = f"no code cell defines {layout.asked_for(task)}" if task.is_code else "no cell"
            yield f"{task.label} is missing: {what}."
        elif mark.score == 0 and mark.verdict != "not attempted":
            yield from _about_a_lost_mark(placed, handout, task, mark, result.errors)
    # A cell that is added at the end of the notebook seems to belong to the last exercise.
    last = [p.work for p in placed if p.label == handout.tasks[-1].label and not (p.role or p.code)]
    if misplaced := [
        task
        for task in handout.homework
        if result.marks[task.label].verdict in ("no answer", "not attempted")
        if any(_may_answer(p, task, result.elsewhere + last) for p in placed if p.is_written)
    ]:
        yield f"There is no answer under {listed(misplaced)}, but there is writing elsewhere."
    questions = {task.cells["exercise"].source.partition("\n")[0] for task in handout.tasks}
    for heading in filter(None, (layout.HEADING.match(p.cell.source) for p in placed)):
        if heading[0].strip() not in questions:
            yield (
                f"Its exercise {heading[1]} is not in today's handout. Has the book changed, or "
                "is --private missing?"
            )
    if not result.total and any(task.is_code for task in handout.homework):
        yield "No code exercise earned a mark."


def _may_answer(p: Placed, task: Task, stray: Sequence[Cell]) -> bool:
    """Whether this writing could be the answer to `task`, put in the wrong place."""
    if re.search(rf"(?im)(^\W*|ex\w*\W*|answer to ){re.escape(task.label)}(?!\.?\d)", p.own):
        return True
    if task.is_code:
        return layout.asked_for(task) in p.own or (p.work in stray and "def " in p.own)
    return p.work in stray and not (p.cell.is_code and p.role)  # not the handout's own code


def _about_a_lost_mark(
    placed: Sequence[Placed], handout: Handout, task: Task, mark: Mark, errors: Sequence[str]
) -> Iterator[str]:
    name = layout.asked_for(task)
    defined = layout.definitions(placed, task, handout.tasks)
    if mark.verdict in ("did not run", "not finished"):
        yield f"{task.label} {mark.verdict}. {mark.detail}"
    elif errors or "NameError" in mark.detail:
        yield f"{task.label} failed, perhaps because of this: {[*errors, mark.detail][0]}"
    if defined[-1] > layout.check_position(placed, task, defined):
        yield f"{task.label} is defined again below its check, too late to count."
    elif len({s for i in defined for s in placed[i].code if layout.defines(s, name)}) > 1:
        yield f"{task.label} is defined in more than one way, and the last one fails."
    if mark.verdict == "wrong" and any(f"{name}: correct" in p.cell.printed for p in placed):
        yield f"{task.label} fails now, though its check in the notebook says correct."


def flag_lookalikes(results: Sequence[Result]) -> None:
    """Note rows that may be one student's, such as kim.ipynb and kim (1).ipynb."""
    for pair in itertools.combinations(results, 2):
        short, long = sorted(result.submission.student for result in pair)
        alike = re.match(rf"(?i){re.escape(short)}[\W_]", long)
        if short != long and (alike or (pair[0].name and pair[0].name == pair[1].name)):
            for one, other in pair, pair[::-1]:
                one.submission.notes.append(f"Is {other.submission.file} by the same student?")


def flag_other_homework(results: Sequence[Result], handout: Handout) -> None:
    """Note notebooks that told their student to do other exercises than were marked."""
    for submission in (result.submission for result in results):
        told = re.search(
            r"(?m)^\*\*Homework\.\*\* .*", "\n".join(c.source for c in submission.cells)
        )
        labels = re.findall(r"\d+\.\d+", told[0]) if told else []
        if labels and labels != [task.label for task in handout.homework]:
            submission.notes.append(f"Its homework was another. Use --exercises {' '.join(labels)}")
