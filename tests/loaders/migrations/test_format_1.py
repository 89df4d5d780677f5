"""What release 0.1.0 stored. It wrote the files in format-1/ from those in format-1/inputs/: never write them again."""

import gzip
import os
import shutil
import tarfile
from pathlib import Path

import pytest

import bibmill
from loaders.migrations import format_1
from loaders.target import NotWritable
from tests.library import run
from tests.loaders.records import Paper, as_user, ask, content, load

FOLDER = Path(__file__).parent / "format-1"
INPUTS = ["dblp.xml", "pubmed.xml", "chapters.ris", "library.bib"]


@pytest.fixture(params=["duckdb", "mariadb", "mysql"])
def db(request):
    """Release 0.1.0 had no other targets."""
    return request.getfixturevalue(f"{request.param}_db")


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FOLDER / "inputs", tmp_path / "inputs"))


def restore(db, name="mixed"):
    if db.endswith(".duckdb"):
        Path(db).write_bytes(gzip.decompress((FOLDER / f"{name}.duckdb.gz").read_bytes()))
    else:
        as_user(db, "SELECT 1")
        kind = "mariadb" if "MariaDB" in ask(db, "SELECT VERSION()")[0][0] else "mysql"
        as_user(db, *(FOLDER / f"{name}.{kind}.sql").read_text("utf-8").split(";\n")[:-1])


def check_upgraded(db):
    assert ask(db, "SELECT title FROM works ORDER BY title") == [
        ("Eels of the east weir.",),
        ("Mussels of the inner lagoon in winter.",),
        ("Sandbanks of the north",),
        ("Tides and silt at the outer bar.",),
    ]
    assert ask(db, "SELECT * FROM citations ORDER BY publication_id, position") == [
        ("conf/tide/VellT20", 1, "journals/weir/Orm99", None, "Orm 99"),
        ("conf/tide/VellT20", 2, None, None, None),
        ("pmid:7", 1, "pmid:5", "10.5555/eel.9", "Orm C. Eels. 1999."),
        ("pmid:7", 2, None, None, "Tarn B. Sand."),
    ]
    assert ask(db, "SELECT name FROM extras WHERE name = 'cite' OR name LIKE 'Reference%'") == []
    assert ask(db, "SELECT * FROM affiliations") == [("pmid:7", 1, "University of Marsh", "DE", None)]
    assert ask(db, "SELECT author, papers, fractional_papers FROM author_year ORDER BY author") == [
        ("Ann Vell", 1, 0.5),
        ("Bo Tarn", 1, 0.5),
        ("Cy Orm", 1, 1.0),
        ("Dörte Quill", 1, 1.0),
        ("Finn Marsh", 1, 1.0),
    ]
    assert ask(db, "SELECT * FROM bibmill_versions") == [("pmid:7", 2)]
    assert ask(db, "SELECT name, size FROM part ORDER BY size") == [("oar", 9), ("net", 10)]


def test_a_question_upgrades_and_old_files_bring_back_what_was_lost(db, tmp_path, capsys):
    restore(db)
    as_user(db, "CREATE TABLE mine (note TEXT)", "INSERT INTO mine VALUES ('kept')")
    check_upgraded(db)
    assert capsys.readouterr().err.count("from format 1 to 2") == 1
    assert ask(db, "SELECT * FROM mine") == [("kept",)]
    assert ask(db, "SELECT input FROM record_inputs WHERE record_id = 'pmid:7'") == [("pubmed.xml",)]
    with pytest.raises(bibmill.BibmillError, match="did not note which file records"):
        bibmill.remove("chapters.ris", db)

    bibmill.load("chapters.ris", db)
    assert len(ask(db, "SELECT id FROM publications WHERE doi = '10.5555/atlas'")) == 2
    assert len(ask(db, "SELECT id FROM publications WHERE source = 'file'")) == 3
    assert (bibmill.load(INPUTS, db).inputs, bibmill.load([*INPUTS, "parts.xml"], db).inputs) == (3, 0)
    bibmill.load(INPUTS, fresh := tmp_path / "fresh.duckdb")
    assert content(db) == content(fresh)


def test_a_database_without_the_table_of_aliases(db):
    restore(db, "small")
    assert ask(db, "SELECT * FROM credits") == [("conf/a", 1, "Ann Lee", "homepages/1")]
    stored = load(db, [Paper("pmid:1", "pubmed", version=1), Paper("hash:1", "file", "Other")])
    assert (stored.added, stored.replaced) == (1, 0)
    assert ask(db, "SELECT * FROM bibmill_aliases") == [("A. Lee", "Ann Lee")]


def test_a_failed_upgrade_changes_nothing(db, monkeypatch):
    def failing(self, table):
        yield from original(self, table)
        raise OSError(28, "No space left on device")

    restore(db)
    original = format_1.Matched.rows
    with monkeypatch.context() as patch, pytest.raises(bibmill.BibmillError, match="No space"):
        patch.setattr(format_1.Matched, "rows", failing)
        bibmill.connect(db)
    check_upgraded(db)


def test_a_users_table_with_a_new_name_stops_the_upgrade(duckdb_db):
    restore(duckdb_db)
    as_user(duckdb_db, "CREATE TABLE works (note TEXT)")
    with pytest.raises(bibmill.BibmillError, match="the table works.*Nothing was changed"):
        bibmill.connect(duckdb_db)
    as_user(duckdb_db, "ALTER TABLE works RENAME TO my_works")
    assert "from format 1 to 2" in run("top", "--db", duckdb_db).stderr


def test_who_may_not_write_is_told_who_can_upgrade(duckdb_db, monkeypatch):
    restore(duckdb_db)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root may write to any file
    with pytest.raises(NotWritable, match="has format 1.*Whoever may write.*bibmill info"):
        bibmill.connect(duckdb_db)


def test_a_jobs_output(duckdb_db, tmp_path):
    with tarfile.open(FOLDER / "jobs.tar.gz") as archive:
        archive.extractall(filter="data")
    assert bibmill.load("job", duckdb_db).added == 8
    check_upgraded(duckdb_db)
    assert bibmill.load("job", duckdb_db).inputs == 0
    bibmill.load("dblp-job", old := tmp_path / "old.duckdb")
    bibmill.load("dblp.xml", new := tmp_path / "new.duckdb")
    assert content(old) == content(new)


@pytest.mark.parametrize("others", [[], ["x_authorships_marks"]])
def test_a_question_upgrades_a_large_duckdb_file_and_drops_its_marks(duckdb_db, others):
    restore(duckdb_db)
    names = ["authorships_marks", "publications_marks", *others]
    as_user(duckdb_db, "CREATE SCHEMA bibmill_marks", *(f"CREATE TABLE bibmill_marks.{n} (mark INT)" for n in names))
    assert "Ann Vell" in run("top", "--db", duckdb_db).stdout
    left = "SELECT table_name FROM duckdb_schemas() LEFT JOIN duckdb_tables() USING (schema_name) WHERE schema_name = ?"
    assert ask(duckdb_db, left, "bibmill_marks") == [(name,) for name in others]
