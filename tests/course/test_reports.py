import base64
import io

import pytest
from bs4 import BeautifulSoup
from handing_in import Class, picture, zipped
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image

from tools.course import handouts
from tools.course.grade import reports
from tools.course.grade.markup import Writer
from tools.course.grade.results import Mark, Result
from tools.course.grade.submissions import Cell, Submission
from tools.course.lectures import lectures


@pytest.fixture
def students(tmp_path, monkeypatch):
    return Class(tmp_path, monkeypatch)


def shown(text):
    return BeautifulSoup(Writer().markdown(text), "html.parser")


def encoded(width):
    return base64.b64encode(picture(width)).decode()


def widths(page):
    contents = [base64.b64decode(img["src"].partition(",")[2]) for img in page("img")]
    return [Image.open(io.BytesIO(content)).width for content in contents]


@pytest.mark.parametrize(
    "text",
    [
        r"$ \frac{a*b}{c*d} $",
        "So $$\n\\frac12\n\n- x\n=\ny\n$$",
        r"\( \frac12 \)",
        r"\\( \frac12 \\)",
        r"\[ \frac12 \tag{1} \]",
        "\\begin{align}\na &= \\frac12 \\\\[2pt]\n&< b \\nonumber\n\\end{align}",
        r"\begin{eqnarray} a &=& \frac12 \end{eqnarray}",
        r"\begin{equation}\begin{split} a &= \frac12 \end{split}\end{equation}",
        r"$$\begin{cases} \frac12 & \text{if $x>0$} \end{cases}$$",
        r"$50% \mbox{ is } \frac12 \argmin \R$",
        "| a |\n|---|\n| $|\\frac12|$ |",
        r"$\newcommand{\half}[1]{\frac{#1}{2}}$ and $\half{x}$",
        r"`$` costs \$5, or $\frac12$",
    ],
)
def test_maths_is_rendered(text):
    page = shown(text)
    assert page.mfrac
    assert "\\" not in page.text


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{1}{$",
        r"$\nosuchcommand <b>$",
        r"$\def\a#1{\a{#1#1}}\a x$",
        "$" + "{" * 30_000 + "$",
        "a <b and c> d",
        "<script>alert(1)</script>",
        "<style>p { display: none }</style>",
        "<!-- never closed",
        "<math><mi>x</mi></math> @@0@@",
        '<iframe src="a.html">',
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_rendered_is_shown_as_typed(text):
    assert shown(text).text.strip() == text


@pytest.mark.parametrize("form", ["`{}`", "```python\n{}\n```", "    {}"])
def test_code_is_left_alone(form):
    assert shown(form.format("a < $b$ <b>")).code.text.strip() == "a < $b$ <b>"


@pytest.mark.parametrize("lecture", lectures(), ids=lambda lecture: lecture.name)
def test_the_books_questions_and_solutions_are_rendered(lecture, tmp_path):
    reports.write(tmp_path, lecture, handouts.handout(lecture).tasks, [])
    page = BeautifulSoup((tmp_path / "answers.html").read_text(encoding="utf-8"), "html.parser")
    assert page.math
    assert not [text for text in page.strings if "$" in text or "\\frac" in text]
    assert not page.select(".lost")


def test_one_answer_cannot_affect_another(students):
    untidy = (
        '</section></div><div style="position: fixed" onclick="x()" id="other-1"><b><table><td>'
        r'<a href="javascript:x()">link</a> $\renewcommand{\alpha}{z}$ <plaintext>'
    )
    students.grade(
        {"a.ipynb": students.notebook(untidy), "b.ipynb": students.notebook(r"$\alpha$")}
    )
    _, first, second = students.page()("section")
    assert not any(tag.attrs.keys() - {"rel"} for tag in first())
    assert (second.parent.name, second.div.text.strip()) == ("html", "α")


def test_what_markdown_drops_can_be_read_as_typed(students):
    answer = "[a]: 3.4\n\nw*x*2"
    [row] = students.grade({"a.ipynb": students.notebook(answer)})
    assert answer in row.page.select_one("details pre").text


def test_pictures_are_shown_however_they_came(students):
    attached = new_markdown_cell("![](attachment:a%20b.png)")
    attached.attachments = {"a b.png": {"image/png": encoded(1)}, "c": {"image/png": encoded(2)}}
    outputs = [
        new_output("stream", text="<b>printed"),
        new_output("execute_result", {"text/plain": "0.25"}),
        new_output("display_data", {"image/png": encoded(6), "text/plain": "<Figure>"}),
    ]
    notebook = students.notebook(
        attached,
        f"![image.png](data:image/png;base64,{encoded(3)})",
        "![](../photos/사진.JPG) <IMG width=50 src='five.png'>",
        new_code_cell("print('*a* <b>')", outputs=outputs),
    )
    own = {"hw/a.ipynb": notebook, "photos/사진.jpg": picture(4, "JPEG"), "hw/five.png": picture(5)}
    rows = students.grade(
        {"zipped.zip": zipped(own)}
        | {f"folder/{name}": content for name, content in own.items()}
        | {f"kim_7_{n}_{name.split('/')[1]}": own[name] for n, name in enumerate(own, start=1)}
    )
    for row in rows:
        assert (row.status, widths(row.page)) == ("graded", [1, 2, 3, 4, 5, 6])
        code = [pre.text for pre in row.page.select("section > pre")]
        assert code == ["print('*a* <b>')", "<b>printed0.25\n"]
    assert widths(students.page()) == [1, 2, 3, 4, 5, 6] * 3


@pytest.mark.parametrize(
    "source",
    [
        "missing.png",
        "photo.heic",
        "scan.pdf",
        "https://example.org/a.png",
        "attachment:gone.png",
        "../lee/a.png",
        "link.png",
        "{folder}/in/lee/a.png",
    ],
)
def test_a_picture_that_cannot_be_shown_is_noted(students, tmp_path, source):
    source = source.format(folder=tmp_path)
    handed_in = {"kim/a.ipynb": students.notebook(f"![]({source})"), "lee/a.png": picture()}
    if source in ("photo.heic", "scan.pdf"):
        handed_in[f"kim/{source}"] = b"\0\xff"
    if source == "link.png":
        (tmp_path / "in/kim").mkdir(parents=True)
        (tmp_path / "in/kim/link.png").symlink_to(tmp_path / "in/lee/a.png")
    kim, lee = students.grade(handed_in)
    assert (kim.status, lee.status) == ("look", "not graded")
    for text in kim.notes, kim.page.text, students.page().text:
        assert text.count(f"Not shown: {source}") == 1
    assert not kim.page.img


def test_a_photo_that_nothing_refers_to_is_shown_upright_and_small(students):
    exif = Image.Exif()
    exif[0x0112] = 6  # turned by a quarter
    photos = {"kim/a.jpg": picture(9, "JPEG", exif=exif), "kim/b.png": picture(4000)}
    (row,) = students.grade({"kim/a.ipynb": students.notebook(), **photos})
    assert "No answer refers to a.jpg" in row.notes
    assert widths(row.page) == widths(students.page()) == [5, 1600]


def test_work_under_no_exercise_is_linked_from_those_left_unanswered(students, tmp_path):
    task = handouts.handout(students.lecture).tasks[0]
    answered = Mark("to mark", work=[Cell(False, "Here")])
    results = [
        Result(Submission(name, name), marks={task.label: mark}, elsewhere=[Cell(False, text)])
        for name, mark, text in [("kim", answered, "A note"), ("lee", Mark("no answer"), "*Mine*")]
    ]
    (tmp_path / "out").mkdir()
    reports.write(tmp_path / "out", students.lecture, [task], results)
    page = students.page()
    (link,) = page.select("a[href^='#']")
    assert page.select_one(link["href"]).find_next("section").em.text == "Mine"
    assert students.page("feedback/lee.html").em.text == "Mine"


def test_spreadsheet_cells():
    for risky in "=A1", "+1", "-x", "@a", "00123", "1-2", "12E3", "202712345678901":
        assert reports.as_text(risky) == "'" + risky
    assert reports.as_text("\t=A1") == "'=A1"
    for plain in "0", "20271234", "王伟", "O'Neill", "क्\u200dष":
        assert reports.as_text(plain) == plain
