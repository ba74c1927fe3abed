import struct
import unicodedata
import zipfile
import zlib

import pytest
from handing_in import Class, picture, zipped

from tools.course.grade import files

FIRST, SECOND = "attempt_2027-01-05-10-00-00", "attempt_2027-01-06-09-30-00"
NO_TEXT = "There is no student submission text data for this assignment."
NO_COMMENTS = "There are no student comments for this assignment."


@pytest.fixture
def students(tmp_path, monkeypatch):
    return Class(tmp_path, monkeypatch)


def receipt(username, text=NO_TEXT, comments=NO_COMMENTS):
    return (
        f"Name: A Student ({username})\r\nAssignment: HW_1\r\nCurrent Grade: Needs Grading\r\n\r\n"
        f"Submission Field:\r\n{text}\r\n\r\nComments:\r\n{comments}\r\n\r\n"
        "Files:\r\n\tOriginal filename: a.ipynb\r\n"
    ).encode()


def from_windows(name, encoding, content, stated=False):
    """A zip with a name in a code page, which zipfile cannot write."""
    raw = name.encode(encoding)
    member = zipfile.ZipInfo("?" * len(raw))
    if stated:
        field = struct.pack("<BI", 1, zlib.crc32(raw)) + name.encode()
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    return zipped({member: content}).replace(b"?" * len(raw), raw)


CANVAS = {
    "kimminji_48213_991234_lecture1-1.ipynb": "kimminji_48213",
    "kimminji_LATE_48214_991235_lecture1.ipynb": "kimminji_48214",
    "kim-lee--j_late_48215_991236_lecture1.ipynb": "kim-lee--j_48215",
    "student2_7_31_hw_2027_01_final.ipynb": "student2_7",
    "शर्मा_8_32_a.ipynb": "शर्मा_8",
    "anon_aB3xZ_33_a.ipynb": "anon_aB3xZ",
    "LATE_anon_Ab3xZ_34_a.ipynb": "anon_Ab3xZ",
    "sent by mail.ipynb": "sent by mail",
}
MOODLE = {
    "Kim J_77_assignsubmission_file/a.ipynb": "Kim J_77",
    "Kim J_78_assignsubmission_file_/a.ipynb": "Kim J_78",
    "Lee J_79_assignsubmission_file_lecture_1.ipynb": "Lee J_79",
    "Participant_80_assignsubmission_file/a.ipynb": "Participant_80",
    "Default group_assignsubmission_file/a.ipynb": "Default group",
}
BLACKBOARD = {f"Homework 1_{who}_{FIRST}_a_1.ipynb": who for who in ("kim_j", "lee_j", "j")}
PLAIN = {f"{name}.ipynb": name for name in ("J. Kim", "hw_1_2027_kim", "hw_1_2027_lee")}
NUMBERED = {f"{name}.ipynb": name for name in ("hw_1_20271_kim", "hw_1_20272_lee")}


@pytest.mark.parametrize("names", [CANVAS, MOODLE, BLACKBOARD, PLAIN, NUMBERED])
@pytest.mark.parametrize("given", ["unpacked", "as a zip", "as a zip of its folder"])
def test_each_student_of_an_export_has_one_row(students, names, given):
    folder = "export/" if given == "as a zip of its folder" else ""
    export = {folder + name: students.notebook("Mine") for name in names}
    if given == "unpacked":
        rows = students.grade(export)
    else:
        rows = students.grade({"export.zip": zipped(export)}, "in/export.zip")
    assert {row.file: row.student for row in rows} == {folder + n: s for n, s in names.items()}
    assert {row.status for row in rows} == {"graded"}
    assert len({row.feedback.casefold() for row in rows}) == len(names)


def test_exports_among_other_submissions(students):
    rows = students.grade(
        {"all.zip": zipped({f"week 1/{name}": students.notebook() for name in MOODLE})}
        | {f"evening class/{name}": students.notebook() for name in BLACKBOARD}
        | {"wang/hw_1_2_final.ipynb": students.notebook()}
    )
    assert {row.student for row in rows} == {*MOODLE.values(), *BLACKBOARD.values(), "wang"}


def test_text_typed_into_canvas_or_moodle_stays_with_its_student(students):
    rows = students.grade(
        {
            "kim_7_text.html": b"<p>Sorry</p>",
            "Lee_9_assignsubmission_file/a.ipynb": students.notebook(),
            "Lee_9_assignsubmission_onlinetext/onlinetext.html": b"<p>Sorry</p>",
        }
    )
    assert {r.student: r.status for r in rows} == {"kim_7": "not graded", "Lee_9": "look"}


def test_blackboards_receipts(students):
    export = {f"HW_1_{who}_{FIRST}_a.ipynb": students.notebook() for who in ("kim_j", "lee_j")}
    export[f"HW_1_kim_j_{FIRST}.txt"] = receipt("kim_j")
    export[f"HW_1_lee_j_{FIRST}.txt"] = receipt("lee_j", comments="I was ill.")
    export[f"HW_1_park_{FIRST}.txt"] = receipt("park", text="It is the mean.")
    export[f"HW_1_wang_{FIRST}.txt"] = receipt("wang")
    kim, lee, park, wang = students.grade(export)
    assert (kim.student, kim.status, kim.notes) == ("kim_j", "graded", "")
    assert (lee.student, lee.notes) == ("lee_j", "Typed into Blackboard: I was ill.")
    assert (park.student, wang.student) == ("park", "wang")
    assert park.status == wang.status == "not graded"
    assert "It is the mean." in park.notes


def test_each_attempt_has_a_row_and_its_own_picture(students):
    export = {}
    for attempt, width in (FIRST, 8), (SECOND, 9):
        export[f"HW_kim_{attempt}.txt"] = receipt("kim")
        export[f"HW_kim_{attempt}_a.ipynb"] = students.notebook("![](photo.png)")
        export[f"HW_kim_{attempt}_photo.png"] = picture(width)
    first, second = students.grade(export)
    assert first.student == second.student == "kim"
    assert "2 notebooks" in first.notes
    assert first.page.img["src"] != second.page.img["src"]


def test_names_keep_their_marks(students):
    names = ["किरण", "करण", "น้ำ", "Zoë", "김민지"]
    handed_in = {unicodedata.normalize("NFD", f"{n}.ipynb"): students.notebook() for n in names}
    rows = students.grade(handed_in)
    assert {r.student: r.feedback for r in rows} == {n: f"feedback/{n}.html" for n in names}


@pytest.mark.parametrize(
    ("name", "encoding", "stated", "guess"),
    [
        ("과제1.ipynb", "cp949", False, " (name read as Korean)"),
        ("作业1.ipynb", "gbk", False, " (name read as Chinese)"),
        ("作業一.ipynb", "cp950", False, " (name read as Chinese)"),
        ("Übung.ipynb", "cp437", False, " (name read as Western European)"),
        ("과제1.ipynb", "utf-8", False, ""),
        ("課題1.ipynb", "cp932", True, ""),
    ],
)
def test_names_in_a_zip_from_windows(students, name, encoding, stated, guess):
    (row,) = students.grade({"a.zip": from_windows(name, encoding, students.notebook(), stated)})
    assert (row.file, row.status) == (f"a.zip/{name}{guess}", "graded")


def test_a_students_name_that_was_guessed_is_noted(students):
    export = from_windows("김민지.ipynb", "cp949", students.notebook())
    (row,) = students.grade({"all.zip": export}, "in/all.zip")
    assert (row.student, row.notes) == ("김민지", "Check the name, which was read as Korean.")


def test_zips_in_zips_within_limits(students, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_ZIP", 10**6)
    monkeypatch.setattr(files, "MOST", 5)
    twice = zipped({"work\\inner.zip": zipped({"a.ipynb": students.notebook()})})
    big, deep, many, nested = students.grade(
        {
            "big.zip": zipped({f"{n}.zip": zipped({"a": bytes(600_000)}) for n in range(2)}),
            "deep.zip": zipped({"b.zip": zipped({"c.zip": twice})}),
            "many.zip": zipped({str(n): "x" for n in range(6)}),
            "nested.zip": twice,
        }
    )
    assert (nested.file, nested.status) == ("nested.zip/work/inner.zip/a.ipynb", "graded")
    assert big.notes == many.notes == "It holds more than 1 MB or 5 files."
    assert deep.notes == "It is a zip inside 3 others."


def test_a_damaged_export_is_refused(students):
    with pytest.raises(SystemExit, match="could not be opened"):
        students.grade({"all.zip": b"PK"}, "in/all.zip")
