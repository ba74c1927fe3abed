"""`graded` means that nothing was lost or failed unseen. Otherwise it is the mark, or `look`."""

import copy
from types import SimpleNamespace

import course
import pytest
from class_work import GAP, RATIO, SQUARES, Work, read_marks
from nbformat.v4 import new_markdown_cell, new_output

from tools.course import handouts, private
from tools.course.grade.__main__ import main

pytestmark = pytest.mark.usefixtures("sandbox")
TIDY = {"1-2-starter": SQUARES, "2-1-starter": GAP, "answer": "**Your answer to 1.1:** Because."}
UNANSWERED = {"answer": "**Your answer to 1.1:**"}
STARTER = "def gap(y, p):\n    raise NotImplementedError"
WRONG = "def gap(y, p):\n    return 0"
ESSAY = "My reason is here."


def students(lecture):
    def work(changes=None):
        return Work(lecture, TIDY | (changes or {}))

    def above_the_imports(line):
        return work(dict.fromkeys(["1-cell1", "2-cell1"], f"{line}\n{course.IMPORTS}"))

    def with_essay_in(key):
        made = work(UNANSWERED)
        made.notebook.cells[made.index(key)].source += f"\n\n{ESSAY}" * 3
        return made

    untouched = Work(lecture).notebook.cells[work().index("2-1-starter")].source
    saw_correct = work({"2-1-starter": WRONG})
    check = saw_correct.notebook.cells[saw_correct.index("2-1-check")]
    check.outputs = [new_output("stream", text="gap: correct\n")]
    merged, split = work(), work(UNANSWERED)
    question, answer = merged.notebook.cells[merged.index("1-1-exercise") :][:2]
    question.source = f"## A heading\n\n{question.source}\n\n{answer.source}"
    question.id, question.metadata = "merged", {}
    merged.remove("1-1-answer")
    question = split.notebook.cells[split.index("1-1-exercise")]
    question.source, _, rest = question.source.rpartition("\n\n")
    split.add("1-1-exercise", new_markdown_cell(rest))
    return {
        "tidy": work(),
        "colab": above_the_imports("from google.colab import drive\ndrive.mount('/content')"),
        "widget": above_the_imports("%matplotlib widget"),
        "pip": above_the_imports("!pip install \\\n    --quiet nothing"),
        "bare-pip": above_the_imports("pip install nothing").add("-name", "pip install nothing"),
        "above": work({"2-1-starter": untouched}).add("2-1-exercise", GAP),
        "below": work().add("2-1-starter", untouched, STARTER),
        "one-cell": work({"2-1-starter": f"{GAP}\n\n\n{untouched}"}),
        "at-the-top": work({"2-1-starter": untouched}).add("-name", GAP),
        "in-the-book": work({"2-1-starter": untouched, "2-cell1": f"{course.IMPORTS}\n\n{GAP}"}),
        "in-the-check": work({"2-1-starter": untouched, "2-1-check": GAP}),
        "longer-check": work({"2-1-check": f"k = 2\nk /= 2\n{GAP} * k"}),
        "mended-below": work({"2-1-starter": f"k = 2\n{GAP} * k"}).add("2-1-check", "k = 1"),
        "merged": merged,
        "installs": work(UNANSWERED).add("-name", "%pip install nothing"),
        "split": split,
        "wrong": work({"2-1-starter": WRONG}),
        "skipped": work(UNANSWERED).add("2-1-starter", "print(gap(times, times))"),
        "essay-top": work(UNANSWERED).add("-name", new_markdown_cell(ESSAY)),
        "essay-end": work(UNANSWERED).add("2-1-check", new_markdown_cell(ESSAY)),
        "essay-code": work(UNANSWERED).add("2-1-check", f"# {ESSAY}"),
        "essay-sum": work(UNANSWERED).add("1-2-exercise", f"print({ESSAY!r}, 3 / 4)"),
        "essay-title": with_essay_in("-title"),
        "essay-name": with_essay_in("-name"),
        "essay-book": with_essay_in("1-cell2"),
        "essay-comment": work(UNANSWERED | {"2-1-starter": f"# {ESSAY}\n{GAP}"}),
        "code-as-text": work({"2-1-starter": untouched}).add("-name", new_markdown_cell(GAP)),
        "raise-left": work({"2-1-starter": f"{STARTER}\n    return {course.GAP}"}),
        "two-tries": work().add("2-1-starter", WRONG),
        "lost-import": work({"2-1-starter": "import nothing\ndef gap(y, p): return nothing.gap"}),
        "saw-correct": saw_correct,
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory, sandbox):
    folder = tmp_path_factory.mktemp("untidy")
    with pytest.MonkeyPatch.context() as monkeypatch:
        for name, work in students(course.install(folder / "book", monkeypatch)).items():
            work.save(folder / "in" / f"{name}.ipynb")
        main(["1", str(folder / "in"), "--out", str(folder / "out")])
    return SimpleNamespace(
        out=folder / "out", row={r["student"]: r for r in read_marks(folder / "out")}
    )


@pytest.mark.parametrize(
    "student",
    [
        *("tidy", "colab", "widget", "pip", "bare-pip", "above", "below", "one-cell"),
        *("at-the-top", "in-the-book", "in-the-check", "longer-check", "mended-below", "merged"),
    ],
)
def test_right_work_gets_its_marks(graded, student):
    row = graded.row[student]
    assert (row["code marks"], row["ex 1.1 written"]) == ("2", "to mark"), row
    assert row["status"] == "graded", row


@pytest.mark.parametrize(
    ("student", "marks"), [("wrong", "1"), ("skipped", "2"), ("installs", "2"), ("split", "2")]
)
def test_a_plain_failure_needs_no_look(graded, student, marks):
    row = graded.row[student]
    assert (row["code marks"], row["status"]) == (marks, "graded"), row
    assert (row["ex 1.1 written"] == "no answer") == (marks == "2")


@pytest.mark.parametrize("place", ["top", "end", "code", "title", "name", "book", "comment", "sum"])
def test_an_answer_in_the_wrong_place_is_flagged_and_shown(graded, place):
    row = graded.row[f"essay-{place}"]
    assert "The answer to exercise 1.1 may be in the wrong place" in row["notes"]
    assert ESSAY in (graded.out / row["feedback"]).read_text(encoding="utf-8")
    assert ESSAY in (graded.out / "answers.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("code-as-text", "The answer to exercise 2.1 may be"),
        ("raise-left", "2.1 not finished. It still raises NotImplementedError"),
        ("two-tries", "2.1 is defined in more than one way"),
        ("lost-import", "other code raised an error. The code that starts 'import nothing'"),
        ("saw-correct", "in the notebook says correct"),
    ],
)
def test_a_doubtful_zero_is_flagged_with_its_reason(graded, student, reason):
    row = graded.row[student]
    assert (row["code marks"], row["status"]) == ("1", "look")
    assert reason in row["notes"]


def grade(tmp_path, *options):
    main(["1", str(tmp_path / "in"), "--out", str(tmp_path / "out"), *options])
    [row] = read_marks(tmp_path / "out")
    return row, (tmp_path / "out" / row["feedback"]).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("first", "second", "flagged"),
    [
        ("One.\n\nQuestion 3.2: Two.", "See above.", "exercise 3.2"),
        ("One.\n\nTwo.", "", "exercises 1.1 and 3.2"),
        ("One, which comes to 3.2.", "Two.", ""),
    ],
)
def test_answers_under_another_exercise(lecture, tmp_path, first, second, flagged):
    cells = []
    for number in (1, 2):
        question = f"### Exercise {number}: So\n\n*Derive · easy*\n\n![](attachment:a.svg)"
        cells += [course.text(question, "exercise"), course.solution("So.")]
        cells[-2].attachments = {"a.svg": {"image/svg+xml": "PHN2Zy8+"}}
    course.save(private.FOLDER / "lecture1.ipynb", cells)
    answers = {"3-1-answer": first, "3-2-answer": second}
    Work(lecture, answers).save(tmp_path / "in" / "a.ipynb")
    row, _ = grade(tmp_path, "--exercises", "1.1", "3.1", "3.2")
    assert row["notes"].startswith(f"The answer to {flagged} ") if flagged else not row["notes"]
    assert row["ex 3.2 written"] == ("to mark" if second else "no answer")


def test_exactly_the_homework_gets_full_marks_and_no_failure(tmp_path, monkeypatch):
    lecture = course.install(tmp_path / "book", monkeypatch, homework="Exercise 2.1.")
    Work(lecture, {"2-1-starter": GAP}).save(tmp_path / "in" / "a.ipynb")
    row, feedback = grade(tmp_path)
    assert (row["code marks"], row["out of"], row["status"]) == ("1", "1", "graded")
    assert "On gap" in feedback
    assert not any(text in feedback for text in ("On squares", "not attempted", "No answer"))


def test_every_exercise_can_still_be_marked(tmp_path, monkeypatch):
    lecture = course.install(tmp_path / "book", monkeypatch, homework="Exercise 2.1.")
    Work(lecture, TIDY).save(tmp_path / "in" / "a.ipynb")
    row, _ = grade(tmp_path, "--exercises", "all")
    assert (row["code marks"], row["out of"], row["status"]) == ("2", "2", "graded")


def test_a_handout_that_set_other_homework_is_noticed(lecture, tmp_path):
    handouts.main(["1", "--exercises", "1.1,", "2.1", "--out", str(tmp_path / "handouts")])
    (tmp_path / "in").mkdir()
    (tmp_path / "handouts" / "lecture1.ipynb").rename(tmp_path / "in" / "a.ipynb")
    assert "Use --exercises 1.1 2.1" in grade(tmp_path)[0]["notes"]


def test_homework_is_marked_after_another_private_notebook_has_renumbered_it(lecture, tmp_path):
    written = [course.text("### Exercise 2: So\n\n*Derive · easy*\n\nSay.", "exercise")]
    page = [*course.private_page(), *written, course.solution("So.")]
    course.save(private.FOLDER / "lecture1-week.ipynb", page)
    answers = {"3-1-starter": RATIO, "3-2-answer": f"**Your answer to 3.2:** {ESSAY}"}
    Work(lecture, answers).save(tmp_path / "in" / "a.ipynb")
    exam = copy.deepcopy(page[:5])
    for cell in exam:
        cell.source = cell.source.replace("ratio", "exam")
    course.save(private.FOLDER / "lecture1-exam.ipynb", exam)
    row, _ = grade(tmp_path, "--exercises", "4.1", "4.2")
    assert (row["ex 4.1 code"], row["ex 4.2 written"], row["status"]) == ("1", "to mark", "graded")
