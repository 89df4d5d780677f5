import itertools

import pytest

from bibmill.progress import Progress


@pytest.fixture
def file(tmp_path):
    """Writes records under the root `rs`, or any other text."""
    numbers = itertools.count()

    def file(text, suffix="xml", root="rs"):
        path = tmp_path / f"{next(numbers)}.{suffix}"
        path.write_text(f"<{root}>{text}</{root.split()[0]}>" if suffix == "xml" else text, "utf-8")
        return path

    return file


class Notices(Progress):
    def __init__(self):
        self.said = []

    def say(self, notice):
        self.said.append(notice)


@pytest.fixture
def notices():
    return Notices()
