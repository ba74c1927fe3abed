import course
import pytest

from tools.course.grade.running import Runner

collect_ignore = ["version1"]  # notebooks to be graded, not pages for nbval


@pytest.fixture
def lecture(tmp_path, monkeypatch):
    """The first of two small lectures that stand in for the book's."""
    return course.install(tmp_path / "book", monkeypatch)


@pytest.fixture(scope="session")
def sandbox():
    try:
        Runner(1).require_sandbox()
    except ValueError as error:
        pytest.skip(str(error))
