import re

import course
import nbformat
import pytest

from tools import ROOT, SITE
from tools.course import handouts, private
from tools.course.lectures import lectures
from tools.notebooks import execute, pages

STARTER = "def ratio(y, p):\n    {}\n    raise NotImplementedError"
REAL = pytest.mark.parametrize("real", lectures(), ids=lambda lecture: lecture.name)


def strings(value):
    """Every string in a notebook: its sources, outputs and metadata."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return "\n".join(map(strings, value)) if isinstance(value, list) else str(value)


def test_only_what_a_student_should_see_is_written(lecture, tmp_path):
    first, second = handouts.write_handouts(tmp_path / "out")
    assert (first.name, second.name) == ("lecture1.ipynb", "lecture2.ipynb")
    nbformat.validate(pages.read(first))
    written = strings(pages.read(first))
    for secret in "WRITTEN SOLUTION", course.SQUARES, "BARE ASSERTION", "STORED", "METADATA":
        assert secret in strings(course.first_page())
        assert secret not in written
    assert "check_loss(fn, lb.mse)" in written


def test_pages_become_one_document(lecture):
    made = handouts.handout(lecture)
    prose = "\n".join(c.source for c in made.notebook.cells if c.cell_type == "markdown")
    assert re.findall(r"(?m)^#.*", prose) == [
        "# Lecture 1: Small",
        "## 1. Squares",
        "### A heading",
        "# a comment",
        "#### Exercise 1.1: Why",
        "#### Exercise 1.2: On squares",
        "## 2. Gaps",
        "#### Exercise 2.1: On gap",
    ]
    assert "See the next page, this and exercise 1.2." in prose
    assert "[NumPy](https://numpy.org/a.html)" in prose
    assert re.findall("Your answer to (.+):", prose) == ["1.1"]


@pytest.mark.parametrize("address", ["https://example.org/ml", "https://example.org/ml/"])
def test_links_lead_to_the_site_if_its_address_is_known(lecture, address, monkeypatch):
    monkeypatch.setenv("LOSSBOOK_ADDRESS", address)
    own = course.save(private.FOLDER / "lecture1.ipynb", [course.text("See [mine](mine.ipynb).")])
    written = strings(handouts.handout(lecture, [pages.read(own)]).notebook)
    assert "[the next page](https://example.org/ml/book/second.html#top)" in written
    assert "[this](https://example.org/ml/book/first.html#squares)" in written
    assert "%pip install -r https://example.org/ml/requirements.txt\n" in written
    assert "See mine." in written


@pytest.mark.parametrize(
    "address",
    ["example.org", "file:///book/", "https://"]
    + [f"https://example.org/{end}" for end in ("index.html", "?p=1", "#top", "my book", "a&b")],
)
def test_a_bad_address_is_refused(lecture, address, tmp_path, monkeypatch):
    monkeypatch.setenv("LOSSBOOK_ADDRESS", address)
    with pytest.raises(SystemExit, match=r"LOSSBOOK_ADDRESS is .* such as https://"):
        handouts.main(["--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()


def test_the_wheel_that_a_handout_names_is_written_beside_it(lecture, tmp_path):
    handouts.main(["1", "--out", str(tmp_path / "out")])
    [wheel] = (tmp_path / "out").glob("*.whl")
    written = strings(pages.read(tmp_path / "out" / "lecture1.ipynb"))
    assert f'%pip install "./{wheel.name}[notebook]"' in written


def test_private_exercises_reach_the_class_but_not_the_site(lecture, tmp_path):
    course.save(private.FOLDER / "lecture1-exam.ipynb", course.private_page())
    handouts.main(["--out", str(tmp_path / "class")])
    written = strings(pages.read(tmp_path / "class" / "lecture1.ipynb"))
    assert "Exercise 3.1: On ratio" in written
    assert "7919" not in written
    assert course.RATIO not in written
    for public in [*handouts.write_handouts(tmp_path / "site"), tmp_path / "class/lecture2.ipynb"]:
        assert "On ratio" not in strings(pages.read(public))


@pytest.mark.parametrize("place", [SITE / "handouts", ROOT / "book" / "exam", ROOT / "docs"])
def test_private_exercises_are_not_written_where_they_would_be_published(lecture, place):
    course.save(private.FOLDER / "lecture1.ipynb", course.private_page())
    with pytest.raises(SystemExit, match="could be committed or published"):
        handouts.main(["--out", str(place)])


def test_git_ignores_the_lecturers_folders():
    ignored = (ROOT / ".gitignore").read_text(encoding="utf-8").splitlines()
    assert {f"/{name}/" for name in private.IGNORED_BY_GIT} <= set(ignored)


@pytest.mark.parametrize(
    ("index", "change", "message"),
    [
        (3, {"metadata": {"tags": []}}, "part of no exercise"),
        (3, {"metadata": {"tags": ["hidden_check"]}}, "unknown tag hidden_check"),
        (4, {"metadata": {"tags": []}}, "needs cells tagged"),
        (1, {"source": "def ratio(y, p):\n    return p / y"}, "may hold the answer"),
        (1, {"source": STARTER.format("return p / y")}, "has code beside its `raise`"),
        (1, {"source": STARTER.format("result = p / y")}, "has code beside its `raise`"),
        (1, {"source": STARTER.format("# return p / y")}, "answer in a comment"),
        (1, {"source": STARTER.format("#result = np.divide(p, y)")}, "answer in a comment"),
        (1, {"source": STARTER.format('"""\n    return p / y\n    """')}, "answer in a comment"),
        (1, {"source": STARTER.format("") + "\n    return p / y"}, "has code beside its `raise`"),
        (1, {"source": "def ratio(y, p): return p / y\n" + STARTER.format("")}, "ratio twice"),
        (1, {"metadata": {"tags": ["starter", "remove-cell"]}}, "its question is not"),
        (1, {"source": STARTER.format("# np.divide(p, y).copy()")}, "answer in a comment"),
        (4, {"source": "It is p over y."}, "has no solution"),
        (4, {"metadata": {"tags": ["Solution"]}}, "unknown tag Solution"),
        (2, {"source": "def ratio(y, p): return 2"}, "defines ratio"),
        (2, {"source": "### BEGIN HIDDEN TESTS"}, "handed out whole"),
    ],
)
def test_a_slip_that_would_leak_is_refused(lecture, tmp_path, index, change, message):
    cells = course.private_page()
    cells[index].update(change)
    course.save(tmp_path / "mine" / "lecture1.ipynb", cells)
    with pytest.raises(SystemExit, match=f"lecture1.ipynb: .*{message}"):
        handouts.main(["--out", str(tmp_path / "out"), "--private", str(tmp_path / "mine")])
    assert not (tmp_path / "out").exists()


def hand_out(tmp_path, cells):
    course.save(private.FOLDER / "lecture1.ipynb", cells)
    handouts.main(["1", "--out", str(tmp_path / "out")])
    return strings(pages.read(tmp_path / "out" / "lecture1.ipynb"))


@pytest.mark.parametrize("index", range(4), ids=["set-up", "question", "starter", "check"])
def test_the_solutions_code_is_refused_in_any_cell_under_any_names(lecture, tmp_path, index):
    cells = [course.code("k = 1"), *course.code_exercise(1, "worst", "fn", "np.max((p - y) ** 2)")]
    cells[index].source += "\nmodel = lambda a, b: np.max((b-a)**2)"
    with pytest.raises(SystemExit, match="holds the solution's code for worst"):
        hand_out(tmp_path, cells)


def test_a_check_above_the_exercises_is_refused(lecture, tmp_path):
    cells = course.private_page()
    with pytest.raises(SystemExit, match="part of no exercise"):
        hand_out(tmp_path, [course.code(cells.pop(3).source), *cells])


def test_a_starter_may_hold_advice_and_given_code(lecture, tmp_path):
    cells = course.private_page()
    advice = [
        '"""Return the ratio (p to y).\n\n    return a non-negative float\n    """',
        *("# N = number of samples", "# shape = (n,)", "# return a single number (a float)"),
    ]
    given = "def size(y):\n    return 2 * len(y)\n\n"
    cells[1].source = given + STARTER.format("\n    ".join(advice))
    assert "N = number of samples" in hand_out(tmp_path, cells)


def test_a_comment_that_its_author_cannot_see_is_not_handed_out(lecture, tmp_path):
    cells = course.private_page()
    cells[0].source += "\n\n<!-- It comes to\n\n7919 -->"
    assert "7919" not in hand_out(tmp_path, cells)


@pytest.mark.parametrize("tagged", [1, 5], ids=["the question", "throughout"])
def test_an_exercise_tagged_remove_cell_is_held_back(lecture, tmp_path, tagged):
    draft = course.code_exercise(2, "draft", "check_call(fn, 1, 1, expect=1)", "1", "pass")
    for cell in draft[:tagged]:
        cell.metadata.tags.append("remove-cell")
    course.save(private.FOLDER / "lecture1.ipynb", [*draft, *course.private_page()])
    course.save(private.FOLDER / "lecture1-exam.ipynb", [course.text("# Next year's exam"), *draft])
    handouts.main(["--out", str(tmp_path / "class")])
    written = strings(pages.read(tmp_path / "class" / "lecture1.ipynb"))
    assert "Exercise 3.1: On ratio" in written
    assert "draft" not in written
    assert "Next year" not in written


def test_adding_an_exam_keeps_the_homeworks_numbers(lecture):
    course.save(private.FOLDER / "lecture1.ipynb", course.private_page())
    course.save(private.FOLDER / "lecture1-exam.ipynb", course.code_exercise(1, "exam", "fn", "1"))
    made = handouts.handout(lecture, private.notebooks(lecture, None))
    assert [(t.label, t.exercise.title) for t in made.tasks[-2:]] == [
        ("3.1", "On ratio"),
        ("4.1", "On exam"),
    ]


@REAL
def test_a_real_handout_says_which_exercises_are_homework(real):
    cells = handouts.handout(real).notebook.cells
    assert f"Hand in exercises {', '.join(real.homework[:-1])} and " in cells[0].source
    marked = re.findall(r"Exercise (\S+):.*\n\n.*\*\*Homework", "\n".join(c.source for c in cells))
    assert tuple(marked) == real.homework


def test_the_mark_of_homework_stays_out_of_a_title_that_ends_in_a_star(lecture, tmp_path):
    cells = course.private_page()
    cells[0].source = cells[0].source.replace("On ratio", "Find w*")
    assert "Find w*\n\n*Code · easy* · **Homework**\n" in hand_out(tmp_path, cells)


def test_private_exercises_are_never_silently_left_out(lecture, tmp_path):
    with pytest.raises(SystemExit, match="not a folder with notebooks"):
        handouts.main(["--out", str(tmp_path / "out"), "--private", str(tmp_path / "typo")])
    course.save(private.FOLDER / "exam.ipynb", course.private_page())
    with pytest.raises(SystemExit, match="Which lecture"):
        handouts.main(["--out", str(tmp_path / "out")])


def test_an_untouched_handout_is_replaced_and_an_edited_one_never(lecture, tmp_path):
    path, _ = handouts.write_handouts(tmp_path / "out")
    course.save(lecture.pages[1], [*course.second_page(), course.text("An afterthought")])
    handouts.write_handouts(tmp_path / "out")
    notebook = pages.read(path)
    assert notebook.cells[-1].source == "An afterthought"
    notebook.cells[1].source += " 김민지"
    for work in nbformat.writes(notebook), "not a notebook", "[]":
        path.write_text(work, encoding="utf-8")
        with pytest.raises(FileExistsError, match=r"lecture1\.ipynb"):
            handouts.write_handouts(tmp_path / "out")
        assert path.read_text(encoding="utf-8") == work


@REAL
def test_no_solution_is_in_a_real_handout(real, tmp_path):
    notebook = pages.read(*handouts.write([handouts.handout(real)], tmp_path))
    written = strings(notebook)
    assert "<details" not in written
    assert not any(cell.get("outputs") for cell in notebook.cells)
    cells = [cell for page in real.pages for cell in pages.read(page).cells]
    hidden = [cell for cell in cells if {"solution", "remove-cell"} & set(pages.tags(cell))]
    shown = "\n".join(cell.source for cell in cells if cell not in hidden)
    secrets = {line.strip() for cell in hidden for line in cell.source.splitlines()}
    secrets = {line for line in secrets if len(line) > 15 and line not in shown}
    assert len(secrets) > 20
    assert [line for line in secrets if line in written] == []
    # Nor does the page itself give a code exercise's whole answer under the same name.
    for task in handouts.handout(real).tasks:
        for block in pages.python_blocks(task.exercise.cells["solution"].source):
            assert block.strip() not in written, task.label


@REAL
def test_a_real_handout_runs_from_an_empty_folder(real):
    made = handouts.handout(real)
    executed = {cell.id: cell for cell in execute.run(made.notebook).cells}
    checks = [task.cells["check"].id for task in made.tasks if task.is_code]
    assert checks
    for check in checks:
        assert "not attempted" in strings(executed[check].outputs), check
