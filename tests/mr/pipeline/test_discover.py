import io
import pickle
import zipfile

import pytest

import bibmill
from mr.inputs.files import Allowance, Input
from mr.pipeline.discover import find_inputs
from mr.pipeline.plan import plan
from mr.pipeline.spec import Options

RIS = "TY  - JOUR\nTI  - A title\nAU  - Vell, Ann\nPY  - 2020\nER  - \n"


def found(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    inputs = find_inputs([str(folder)], (notices := []).append)
    return [input.name.removeprefix(f"{folder}/") for input in inputs], "".join(notices)


def office(*names):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in ("[Content_Types].xml", *names):
            archive.writestr(name, "<a><b/></a>")
    return buffer.getvalue()


def test_only_a_saved_pages_own_folder_is_skipped(tmp_path):
    files = {"ris_files/a.ris": RIS, "page.html": "<html>", "page_files/frame.html": "<html>", "page_files/b.ris": RIS}
    names, notice = found(tmp_path, files)
    assert names == ["page.html", "ris_files/a.ris"]
    assert ": page_files/. " in notice


def test_every_file_that_is_passed_over_is_named(tmp_path):
    others = {"notes.txt": "Notes", "budget.csv": "a,b\n1,2", "p.json": '{"a": 1}', "blank.txt": "\n", ".x.ris": RIS}
    others |= {"a.pdf": "%PDF", "letter.docx": office("word/document.xml")}
    names, notice = found(tmp_path, {"a.txt": RIS, **others, **{f"{n}.md5": "" for n in range(30)}})
    assert names == ["a.txt"]
    assert [name for name in others if name not in notice] == []
    assert "30 files *.md5" in notice


def test_a_report_is_not_a_paper(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.ris").write_text(RIS)
    bibmill.load(folder, tmp_path / "a.duckdb")
    with bibmill.connect(tmp_path / "a.duckdb") as db:
        db.report(folder / "report.html")
    assert bibmill.load(folder, tmp_path / "b.duckdb").records == 1
    with pytest.raises(bibmill.BibmillError, match="a report that bibmill wrote"):
        bibmill.load(folder / "report.html", tmp_path / "c.duckdb")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"%PDF-1.7\n\xe2\xe3", "a PDF"),
        (office("word/document.xml"), "a text document"),
        (b"SQLite format 3\0", "Zotero"),
        (b"price;amount\n1;2\n3;4\n", "a table with the columns price, amount"),
        (b'{"name": "x"}', "JSON, but not"),
        (bytes(range(256)), "binary data"),
        ("Some notes".encode("utf-16-le"), "--encoding utf-16-le"),
        (b"Vell, A. (2020). A title.\n\nMore\n", 'plain text, starting "Vell'),
    ],
)
def test_an_unknown_file_is_described(content, words):
    with pytest.raises(bibmill.BibmillError, match=r"^x is in no format") as raised:
        plan([Input("x", "x", content=content)], Options())
    assert words in str(raised.value) and "\\x" not in str(raised.value)


def test_small_files_are_read_once_while_the_allowance_lasts(tmp_path):
    for name in ("a.ris", "b.ris"):
        (tmp_path / name).write_bytes(RIS.encode())
    kept, other = find_inputs([str(tmp_path)], allowance=Allowance(len(RIS) + 1))
    for name in ("a.ris", "b.ris"):
        (tmp_path / name).write_bytes(b"changed")
    assert (kept.head(1000), other.head(1000)) == (RIS.encode(), b"changed")
    assert pickle.loads(pickle.dumps(kept)).head(1000) == b"changed"
