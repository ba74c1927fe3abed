"""From a submission to its marks, each with its reason."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tools.course.grade import layout, program, running
from tools.course.grade.layout import Placed
from tools.course.grade.submissions import Cell, Submission
from tools.course.handouts import Handout, Task
from tools.notebooks import pages


@dataclass
class Mark:
    """How one exercise went. A written answer has no score: that is the lecturer's to give."""

    verdict: str
    score: float | None = None
    detail: str = ""
    work: list[Cell] = field(default_factory=list)


@dataclass
class Result:
    submission: Submission
    name: str = ""  # as typed into the notebook
    marks: dict[str, Mark] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # from the student's own cells
    elsewhere: list[Cell] = field(default_factory=list)  # their work that is under no set exercise

    @property
    def total(self) -> float:
        return sum(mark.score or 0 for mark in self.marks.values())

    @property
    def status(self) -> str:
        if self.submission.refusal:
            return "not graded"
        return "look" if self.submission.notes else "graded"


def choose(files: list[Submission], handout: Handout) -> list[Submission]:
    """Which of a student's files get a row. Of two that could be the answer, both do."""
    for file in files:
        file.refusal = file.refusal or _not_this_handout(file.cells, handout)
    usable = [file for file in files if not file.refusal]
    if not usable:
        return files
    for file in usable:
        if len(usable) > 1:
            file.notes.append(f"This student has {len(usable)} notebooks, a row each: keep one.")
        file.notes += [
            f"Also handed in, and not graded: {other.file}. {other.refusal}"
            for other in files
            if other.refusal
        ]
    return usable


def _not_this_handout(cells: Sequence[Cell], handout: Handout) -> str:
    placed = layout.place(cells, handout)
    if any(p.role == "exercise" for p in placed):
        return ""
    for cell in cells:
        title = re.match(r"# Lecture (\d+):", cell.source)
        if title and int(title[1]) != handout.lecture.number:
            return f"It is the handout of lecture {title[1]}, not {handout.lecture.number}."
    code = [task for task in handout.tasks if task.is_code]
    if any(p.label for p in placed) or any(layout.definitions(placed, t, code) for t in code):
        return ""
    return f"It has none of the exercises of lecture {handout.lecture.number}."


def mark(submission: Submission, handout: Handout, tasks: Sequence[Task], seconds: int) -> Result:
    """Mark these `tasks` of the handout. Whatever goes wrong stays with this submission."""
    if not submission.refusal:
        try:
            return _mark(submission, handout, tasks, seconds)
        except Exception as error:
            submission.refusal = f"Marking it failed: {type(error).__name__}: {error}."
    return Result(submission)


def _mark(submission: Submission, handout: Handout, tasks: Sequence[Task], seconds: int) -> Result:
    placed = layout.place(submission.cells, handout)
    result = Result(submission, layout.student_name(placed))
    result.marks = {task.label: _before_running(placed, handout, task) for task in tasks}
    if attempted := [task for task in tasks if not result.marks[task.label].verdict]:
        _run_checks(result, program.steps(placed, handout, attempted), seconds)
    # Hidden checks get a later kernel and folder, of which only the scores are kept. So neither
    # a message nor anything that the student's code remembers can carry their inputs out.
    if further := [
        task
        for task in attempted
        if "hidden-check" in task.exercise.cells and result.marks[task.label].score
    ]:
        outcomes = running.run(program.steps(placed, handout, further, hidden=True), seconds)
        for step, outcome in outcomes.items():
            if step.check and not outcome.score:
                lost = result.marks[step.label]
                lost.score, lost.verdict = 0, "failed a hidden check"
                lost.detail = "It passes the check in the handout, but not the further ones."
                if outcome.fatal:
                    submission.notes.append(f"The hidden check of {step.label}: {outcome.error}")
    submission.notes += _doubts(placed, handout, tasks, result)
    return result


def _before_running(placed: Sequence[Placed], handout: Handout, task: Task) -> Mark:
    """The mark, if no code need run for it, and otherwise one with no verdict yet."""
    work = list(layout.written_answer(placed, task))
    present = any(p.label == task.label for p in placed)
    if not task.is_code:
        return Mark("to mark" if work else "no answer" if present else "missing", work=work)
    if defined := layout.definitions(placed, task, handout.tasks):
        return Mark("", 0, work=[placed[index].cell for index in defined])
    # The question and the check are left out: in an older handout they differ from today's.
    own = [p for p in placed if p.label == task.label and p.role not in ("exercise", "check")]
    if any(p.role == "starter" for p in own) and not any(p.is_written for p in own):
        return Mark("not attempted", 0)
    return Mark("missing", 0, f"No code cell of yours defines {layout.asked_for(task)}.", work)


def _run_checks(result: Result, steps: list[running.Step], seconds: int) -> None:
    errors: dict[str, list[str]] = {}
    for step, outcome in running.run(steps, seconds).items():
        if step.check:
            mark = result.marks[step.label]
            mark.score, mark.detail = outcome.score, outcome.error
            mark.verdict = "correct" if outcome.score else "wrong"
            if outcome.error.startswith("NotAttemptedError"):
                mark.verdict, mark.detail = "not attempted", "It still raises NotImplementedError."
            elif outcome.fatal or outcome.error.startswith("NameError"):
                mark.verdict = "did not run"
                mark.detail = "\n".join([*errors.get(step.label, []), outcome.error])
                result.submission.notes.append(f"{step.label} did not run. {mark.detail}")
        elif outcome.error and ((step.written and not step.quiet) or outcome.fatal):
            errors.setdefault(step.label, []).append(outcome.error)
            first = step.code.strip().partition("\n")[0][:60]
            result.errors.append(f"The cell that starts {first!r}: {outcome.error}")
            if outcome.fatal:
                result.submission.notes.append(result.errors[-1])


def _doubts(
    placed: Sequence[Placed], handout: Handout, tasks: Sequence[Task], result: Result
) -> list[str]:
    """Reasons for the lecturer to open this notebook."""
    doubts = []
    for task in tasks:
        mark = result.marks[task.label]
        if mark.verdict == "missing":
            what = f"no code cell defines {layout.asked_for(task)}" if task.is_code else "no cell"
            doubts.append(f"{task.label} is missing: {what}.")
        defined = layout.definitions(placed, task, handout.tasks) if mark.score == 0 else []
        if defined and defined[-1] > layout.check_position(placed, task, defined):
            doubts.append(f"{task.label} is defined again below its check, too late to count.")
    questions = {task.cells["exercise"].source.partition("\n")[0] for task in handout.tasks}
    for p in placed:
        heading = p.cell.source.partition("\n")[0]
        if (other := re.match(r"#### Exercise (\d+\.\d+):", heading)) and heading not in questions:
            doubts.append(
                f"Its exercise {other[1]} is not in today's handout. Has the book changed, or "
                "is --private missing?"
            )
    if not result.total and any(task.is_code for task in tasks):
        doubts.append("No code exercise earned a mark.")
    return doubts


def flag_lookalikes(results: Sequence[Result]) -> None:
    """Note rows that may be one student's, such as kim.ipynb and kim (1).ipynb."""
    for pair in itertools.combinations(results, 2):
        short, long = sorted(result.submission.student for result in pair)
        alike = re.match(rf"(?i){re.escape(short)}[\W_]", long)
        if short != long and (alike or (pair[0].name and pair[0].name == pair[1].name)):
            for one, other in pair, pair[::-1]:
                one.submission.notes.append(f"Is {other.submission.file} by the same student?")


def require_model_passes(handout: Handout, tasks: Sequence[Task], seconds: int) -> None:
    """Mark the solutions first, so that no student loses a mark to a faulty check."""
    solutions = {
        task.cells["starter"].id: _solution(task) for task in handout.tasks if task.is_code
    }
    cells = [
        Cell(cell.cell_type == "code", solutions.get(cell.id, cell.source), (cell.id,))
        for cell in handout.notebook.cells
    ]
    model = mark(Submission("", "", cells), handout, tasks, seconds)
    faults = [
        f"Exercise {label}: {mark.verdict}. {mark.detail}"
        for label, mark in model.marks.items()
        if mark.score == 0
    ]
    if faults or model.submission.refusal:
        lines = [model.submission.refusal, *faults, *model.errors]
        raise ValueError(
            "Nothing was graded, because the solutions themselves do not get full marks.\n"
            + "\n".join(filter(None, lines))
        )


def _solution(task: Task) -> str:
    """A solution's code as far as the answer. Later blocks only try it out, at some cost."""
    blocks = pages.python_blocks(task.exercise.cells["solution"].source)
    name = layout.asked_for(task)
    last = max((i for i, block in enumerate(blocks) if layout.defines(block, name)), default=0)
    return "\n".join(blocks[: last + 1])
