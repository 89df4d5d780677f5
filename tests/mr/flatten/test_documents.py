"""What lies outside the records."""

import tarfile

import pytest

from mr.errors import BibmillError
from mr.flatten import documents
from tests.flat_model import without_load
from tests.pipeline import SPLIT, run, tables

RECORDS = "<r><v>1</v></r>" * 4


def flat(source, **options):
    return {name: rows for name, rows in without_load(tables(source, **options)).items() if rows}


@pytest.mark.parametrize("split_size", [7, 50, SPLIT])
@pytest.mark.parametrize("options", [{}, {"record": ("r",)}], ids=["found", "named"])
def test_each_document_has_a_row_to_which_its_records_point(split_size, options):
    head = '<?xml version="1.0" encoding="latin-1"?><!DOCTYPE feed [<!ENTITY us "Acme">]>'
    first = f"""{head}<feed xmlns:m="urn:m" day='é &us;'><header><m:by>&us;<![CDATA[ & co]]></m:by><!-- no --></header>
        <rs>{RECORDS}</rs><status>a</status><status>b</status></feed>"""
    others = f"<feed><rs>{RECORDS}</rs></feed><feed><rs>{RECORDS}</rs><status>c</status></feed>"
    found = flat([first.encode("latin-1"), others], split_size=split_size, **options)
    assert [row["_document_id"] for row in found.pop("r")] == [1] * 4 + [None] * 4 + [2] * 4
    assert found == {
        "r_document": [
            {"_id": 1, "day": "é Acme", "header_by": "Acme & co"},
            {"_id": 2, "day": None, "header_by": None},
        ],
        "r_document_status": [
            {"_id": number, "_parent_id": parent, "_position": position, "status": status}
            for number, parent, position, status in ((1, 1, 1, "a"), (2, 1, 2, "b"), (3, 2, 1, "c"))
        ],
    }


def test_the_files_of_an_archive_are_documents(tmp_path):
    with tarfile.open(tmp_path / "all.tar", "w") as archive:
        for number, attribute in enumerate([' n="1"', "", ' n="3"']):
            (tmp_path / "in.xml").write_text(f"<rs{attribute}>{RECORDS}</rs>")
            archive.add(tmp_path / "in.xml", f"{number}.xml")
    found = flat(tmp_path / "all.tar")
    assert [row["_document_id"] for row in found["r"][::4]] == [1, None, 2]
    assert [row["n"] for row in found["r_document"]] == [1, 3]


def test_a_limit_keeps_the_header():
    assert flat(f"<rs><title>t</title>{RECORDS}</rs>", limit=1)["r_document"] == [{"_id": 1, "title": "t"}]


def test_a_long_document_continues_in_further_rows(monkeypatch):
    monkeypatch.setattr(documents, "_SIZE", 100)
    found = flat("<all><in>" + "".join(f"{RECORDS}<o>{n}</o>" for n in range(30)) + "</in></all>", record=("r",))
    assert len(found["r_document"]) > 1
    assert [row["o"] for row in found["r_document_in_o"]] == list(range(30))
    assert {row["_document_id"] for row in found["r"]} == {1}


def test_a_fault_outside_the_records_is_a_bad_record():
    xml = f"<rs><title>&none;</title>{RECORDS}<total>4</total></rs>"
    with pytest.raises(BibmillError, match="Entity 'none' not defined"):
        flat(xml)
    rows, totals = run(xml, skip_bad=True, record=("r",))
    assert (len(rows["r"]), totals.rejected) == (4, 1)


@pytest.mark.parametrize("split_size", [50, SPLIT])
def test_the_rows_of_a_mysqldump_know_their_table(split_size):
    rows = '<row><field name="id">1</field><field name="{}">x</field></row>' * 2
    data = "".join(f'<table_data name="{name}">{rows.format(name, name)}</table_data>' for name in ("city", "land"))
    found = flat(f'<mysqldump><database name="world">{data}</database></mysqldump>', split_size=split_size)
    assert [(row["parent_name"], row["id"], row["city"]) for row in found["row"]] == [
        *[("city", 1, "x")] * 2,
        *[("land", 1, None)] * 2,
    ]
    assert found["row_document"] == [{"_id": 1, "database_name": "world"}]
