"""Release 0.1.0 wrote these files from those in format-1/flattened-inputs/: never write them again."""

import gzip
import shutil
import tarfile
from pathlib import Path

import pytest

import bibmill
from mr.errors import BibmillError
from tests.flat_model import stored, values

FOLDER = Path(__file__).parent / "format-1"


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER / "flattened-inputs", tmp_path / "inputs"))
    Path("more.xml").write_text("<all><works><n>10</n><tag>c</tag><tag>d</tag></works></all>")


@pytest.fixture
def old(duckdb_db):
    Path(duckdb_db).write_bytes(gzip.decompress((FOLDER / "flattened.duckdb.gz").read_bytes()))
    return duckdb_db


def test_tables_keep_their_rows_and_give_way_to_those_of_publications(old):
    assert values(old) == {
        "works_xml": [
            (1, 9.5, "a", "xy", "<p>x<b>y</b></p>", None, None),
            (2, 2.25, None, None, None, None, ""),
            (3, 1.5, "b", None, None, None, None),
            (4, None, None, None, None, None, None),
        ],
        "citations_xml": [(1, "1"), (2, "2")],
        "works_l": [(1, 2, 1, 1), (2, 2, 2, 2)],
    }
    assert [rows[0]["_load"] for rows in stored(old)[1].values()] == [None, 4, None]
    with bibmill.connect(old) as connection:
        assert connection.sql("SELECT title FROM works").to_pylist() == [{"title": "Silt"}]


def test_they_take_merges_and_removals(old):
    before = values(old)
    bibmill.load("more.xml", old, merge=True)
    merged = stored(old)[1]
    assert [row["n"] for row in merged["works_xml"]] == [9.5, 2.25, 1.5, None, 10]
    assert [(row["_parent_id"], row["tag"]) for row in merged["works_tag"]] == [(1, "a"), (3, "b"), (5, "c"), (5, "d")]
    bibmill.remove("more.xml", old)
    assert values(old) == before
    with pytest.raises(BibmillError, match="did not note which rows are whose"):
        bibmill.remove("2.xml", old)
    Path("c.xml").write_text('<cs><c k="2"/></cs>')
    assert bibmill.load("c.xml", old, mapping="m.toml").replaced == 1


def test_the_output_of_a_job(duckdb_db):
    with tarfile.open(FOLDER / "flattened-job.tar.gz") as archive:
        archive.extractall(filter="data")
    bibmill.load("more.xml", duckdb_db)
    bibmill.load("flattened-job", duckdb_db, merge=True)
    assert [(row["n"], row["_load"]) for row in stored(duckdb_db)[1]["works"]] == [(10, 1), (9.5, 2), (2.25, 2)]
    assert [row[1:] for row in values(duckdb_db)["works_tag"]] == [(1, 1, "c"), (1, 2, "d"), (2, 1, "a")]
