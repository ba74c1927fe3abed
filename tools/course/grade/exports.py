"""Whose file is whose, from the names that Moodle, Canvas and Blackboard give them."""

import re
from collections.abc import Iterable, Mapping

from tools.course.grade import pictures

MOODLE = re.compile(r"(?P<who>.+?)_assignsubmission_[a-z]*_?(?P<file>.*)")
BLACKBOARD = re.compile(r"(?P<who>.+?_.+?)_attempt_(?P<when>\d{4}(?:-\d\d){5})_?(?P<file>.*)")
CANVAS = re.compile(
    r"(?:(?P<name>[^\sA-Z]+?)_)??(?:LATE_|late_)?(?P<user>(?(name)[1-9]\d*|anon_[^\W_]{5}))"
    r"_(?:(?P<upload>[1-9]\d*)_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
SUFFIX = re.compile(rf"(?i)(?<=.)(\.ipynb)*\.(ipynb|json|txt|zip|html|py|docx|{pictures.KINDS})$")
NOTHING_TYPED = re.compile(
    r"(?ms)\A.*?^Submission Field:|^Comments:|^Files:.*"
    r"|There (is no student submission text data|are no student comments) for this assignment\.?"
)


def is_receipt(name: str) -> bool:
    """Whether it is the text file that Blackboard adds to each attempt."""
    return bool(re.fullmatch(r".+_attempt_\d{4}(-\d\d){5}\.txt", name))


def typed_in(receipt: str) -> str:
    return " ".join(NOTHING_TYPED.sub("", receipt).split())


def owners(names: Iterable[str], receipts: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    """For each of `names` that an export made: the student, and their own name for the file."""
    found, canvas = {}, []
    for name in names:
        if match := MOODLE.fullmatch(name):
            found[name] = match["who"], match["file"]
        elif match := BLACKBOARD.fullmatch(name):
            found[name] = _username(match["who"], receipts), f"{match['when']}/{match['file']}"
        elif match := CANVAS.fullmatch(name):
            canvas.append(match)
    # hw_1_2027_kim.ipynb and hw_1_2027_lee.ipynb have Canvas's form, but not its distinct numbers.
    uploads = [m.group("user", "upload") for m in canvas if m["file"].endswith((".ipynb", ".zip"))]
    several = len({match["user"] for match in canvas}) > 1
    if len(uploads) < 2 or (several and len(set(uploads)) == len(uploads)):
        for match in canvas:
            found[match[0]] = "_".join(filter(None, match.group("name", "user"))), match["file"]
    return found


def _username(who: str, receipts: Mapping[str, str]) -> str:
    """`who` is TITLE_USERNAME, and either may hold underscores: only a receipt tells them apart."""
    for name, text in receipts.items():
        stated = re.match(r".*\((.+)\)", text)
        if stated and name.startswith(f"{who}_attempt_") and who.endswith(f"_{stated[1]}"):
            return stated[1]
    return who.partition("_")[2]
