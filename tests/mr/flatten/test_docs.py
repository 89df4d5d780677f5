import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bibmill.cli import app
from tests.jobs import ROOT


def untimed(text):
    return re.sub(r"in [0-9.]+ s|(Reading|Storing): .*\n", "", text)


@pytest.mark.parametrize("name", ["flattening.md", "mappings.md"])
def test_each_command_prints_what_the_page_shows(name, tmp_path, monkeypatch):
    page = (ROOT / "docs" / name).read_text("utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    Path("books.toml").write_text("".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL)))
    commands = re.findall(r"^\$ bibmill (.*?)\n(.*?)(?=^\$ |^```)", page, re.DOTALL | re.MULTILINE)
    assert commands
    for command, shown in commands:
        assert untimed(CliRunner().invoke(app, shlex.split(command), catch_exceptions=False).output) == untimed(shown)
