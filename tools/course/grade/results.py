"""What marking a submission comes to."""

from dataclasses import dataclass, field

from tools.course.grade.submissions import Cell, Submission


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
