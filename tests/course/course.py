"""A small lecture for the tests of handouts and grading."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools.course.lectures import lectures
from tools.notebooks import pages


def text(source, *tags):
    return new_markdown_cell(source, metadata={"tags": list(tags)})


def code(source, *tags):
    stored = [new_output("stream", text="STORED OUTPUT")]
    return new_code_cell(source, metadata={"tags": list(tags), "note": "METADATA"}, outputs=stored)


def solution(body):
    return text(f"<details>\n<summary>Solution</summary>\n\n{body}\n\n</details>", "solution")


def code_exercise(number, name, check, body, hidden=None):
    return [
        text(f"### Exercise {number}: On {name}\n\n*Code · easy*\n\nWrite it.", "exercise"),
        code(f'def {name}(y, p):\n    """Write me."""\n    raise NotImplementedError', "starter"),
        code(f"with attempt({name}) as fn:\n    {check}", "check"),
        *([code(hidden, "hidden-check")] if hidden else []),
        solution(f"```python\ndef {name}(y, p):\n    return {body}\n```"),
    ]


IMPORTS = (
    "import numpy as np\n\nimport lossbook as lb\n"
    "from lossbook.checks import attempt, check_call, check_loss"
)
SQUARES, GAP, RATIO = "np.mean((p - y) ** 2)", "np.max(p) - np.min(y)", "p / y"


def first_page():
    return [
        text(
            "# Squares\n\nSee [the next page](second.ipynb#top), [this](#squares) and exercise 2."
        ),
        code(IMPORTS),
        text("## A heading\n\n```python\n# a comment\n```\n\n[NumPy](https://numpy.org/a.html)"),
        code("times = np.array([1.0, 2.0])"),
        code("assert times.sum() == 3  # BARE ASSERTION", "remove-cell"),
        text("### Exercise 1: Why\n\n*Derive · easy*\n\nSay [why](second.ipynb).", "exercise"),
        solution("WRITTEN SOLUTION"),
        text("Now read [on](second.ipynb)."),
        *code_exercise(2, "squares", "check_loss(fn, lb.mse)", SQUARES),
    ]


def second_page():
    return [
        text("# Gaps"),
        code(IMPORTS),
        code("times = np.array([3.0, 5.0])\ntimes[1] += 4"),
        *code_exercise(1, "gap", "check_call(fn, times, times, expect=6.0)", GAP),
    ]


def private_page():
    hidden = "with attempt(ratio) as fn:\n    check_call(fn, 7919.0, 23757.0, expect=3.0)"
    return code_exercise(1, "ratio", "check_call(fn, 2.0, 4.0, expect=2.0)", RATIO, hidden)


def save(path, cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)
    return path


def install(folder, monkeypatch, homework=""):
    """Stand two small lectures in for the book's, and return the first."""
    syllabus = [
        text(
            "## Lecture 1: Small\n\n**Reading.** [a](first.ipynb), [b](second.ipynb)"
            f"\n\n**Homework.** {homework}"
        ),
        text("## Lecture 2: Smaller\n\n**Reading.** [b](second.ipynb)"),
    ]
    save(folder / "first.ipynb", first_page())
    save(folder / "second.ipynb", second_page())
    monkeypatch.delenv("LOSSBOOK_ADDRESS", raising=False)
    monkeypatch.setattr(pages, "BOOK", folder)
    monkeypatch.setattr("tools.course.lectures.TEACHING", save(folder / "teaching.ipynb", syllabus))
    monkeypatch.setattr("tools.course.grade.__main__.MARKS", folder.parent / "marks")
    monkeypatch.setattr("tools.course.private.FOLDER", folder.parent / "private")
    return lectures()[0]
