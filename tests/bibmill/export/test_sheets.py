import csv

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import bibmill
from bibmill.export import xlsx
from mr.errors import BibmillError
from mr.model.publication import Author, Publication
from tests.library import TEX, store


def test_csv_is_marked_as_utf8_and_starts_no_formula(library, tmp_path):
    path = library.export(tmp_path / "papers.csv").path
    assert path.read_bytes().startswith(b'\xef\xbb\xbf"id",')
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert len(rows) == 73
    assert (rows["zh:1"]["authors"], rows["zh:1"]["keywords"]) == ("王示例; 李样本", "实体识别; 深度学习")
    assert rows["odd:{a, b}"]["title"] == TEX
    assert [rows["odd:formula"][column][:2] for column in ("title", "authors", "venue")] == ["'=", "'+", "'@"]


def test_xlsx_keeps_text_as_text(library, tmp_path):
    header, *rows = openpyxl.load_workbook(library.export(tmp_path / "papers.xlsx").path)["papers"].rows
    rows = {row[0].value: {name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows}
    assert len(rows) == 73
    assert [rows["zh:1"][column].value for column in ("pages", "volume", "year")] == ["7-12", "007", 2021]
    assert rows["zh:1"]["pages"].number_format == "@"
    formula = rows["odd:formula"]["title"]
    assert (formula.value, formula.data_type) == ('=HYPERLINK("https://example.org")', "s")


def test_text_too_long_for_a_cell_continues_on_another_sheet(duckdb_db, tmp_path):
    names = [f"Physicist Number{n}" for n in range(4000)]
    store(duckdb_db, [Publication("file", id="big", title="<r>a & b</r>", authors=list(map(Author, names)))])
    with bibmill.connect(duckdb_db) as library:
        book = openpyxl.load_workbook(library.export(tmp_path / "papers.xlsx").path)
    _, *rest = book["continued"].values
    assert book["papers"]["B2"].value == "<r>a & b</r>"
    assert book["papers"]["C2"].value + "".join(text for _, _, text in rest) == "; ".join(names)


def test_xlsx_keeps_what_xml_cannot_hold(duckdb_db, tmp_path):
    titles = ["<b>", "a\x01b\ufffe", "_x0041_ and a_b", "]]> </sheetData> &amp;", "𝔘 王"]
    store(duckdb_db, [Publication("file", id=f"w{n}", title=title) for n, title in enumerate(titles)])
    with bibmill.connect(duckdb_db) as library:
        book = CalamineWorkbook.from_path(library.export(tmp_path / "papers.xlsx").path)
    assert openpyxl.load_workbook(tmp_path / "papers.xlsx", read_only=True)["papers"].max_row == 6
    _, *rows = book.get_sheet_by_name("papers", load_merged_cells=False).to_python()
    assert [row[1] for row in rows] == titles


def test_more_papers_than_a_sheet_holds_are_refused(library_file, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_PAPERS", 72)
    with bibmill.connect(library_file) as library, pytest.raises(BibmillError, match="these are 73. Add a filter"):
        library.export(tmp_path / "papers.xlsx")
    assert not list(tmp_path.iterdir())
