"""The docs' examples run, and what they derive from the code is current."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import pages
from mr.inputs.files import Input
from mr.pipeline.mapper import Mapper
from mr.pipeline.plan import plan
from mr.pipeline.spec import Options

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def test_the_references_are_current():
    assert [page.name for page, text in pages().items() if page.read_text("utf-8") != text] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name}: {file}"
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    assert all(f"(docs/{page.name})" in PAGES[0].read_text("utf-8") for page in PAGES[1:])


def test_the_readmes_tour_of_the_sample(checkout):
    (tour,) = (block for block in blocks("README.md", "sh") if block.startswith("bibmill load examples/"))
    for line in tour.splitlines():
        subprocess.run([sys.executable, "-m", *shlex.split(line, comments=True)], check=True, capture_output=True)
    assert "<svg" in Path("report.html").read_text("utf-8")


def test_the_python_example(checkout, capsys):
    exec(blocks("docs/commands.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("69\n")


def test_the_example_of_a_source():
    exec(blocks("docs/architecture.md", "python")[0], example := {})
    xml = b"<shelf><book isbn='1'><title>T</title><year>1999</year><credits><editor>E</editor></credits></book></shelf>"
    (batch,) = Mapper().whole(plan([Input("", "", content=xml)], Options(), [example["PROFILE"]])).batches
    assert batch["publications"].select(["id", "title", "year"]).to_pylist() == [
        {"id": "1", "title": "T", "year": 1999}
    ]
    assert batch["authorships"].select(["role", "name"]).to_pylist() == [{"role": "editor", "name": "E"}]
