"""Journals that release 0.1.0 left when it was killed, with records that it had not stored yet."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bibmill import harvest
from bibmill.harvest import journal_migration
from bibmill.harvest.journal_files import journal_path
from mr.errors import BibmillError
from tests.bibmill.harvest import replicas
from tests.bibmill.harvest.web import crawl, dois, journal, rows, stored_dois


@pytest.fixture
def frozen(web, duckdb_db, tmp_path):
    """Puts a journal where the release had it, with the port of this test's server."""

    def thaw(name):
        path = tmp_path / "old.sqlite"
        path.write_bytes(gzip.decompress((Path(__file__).parent / "format-1" / f"{name}.sqlite.gz").read_bytes()))
        with closing(sqlite3.connect(path)) as db, db:
            db.create_function("moved", 1, lambda text: re.sub(r"127\.0\.0\.1:\d+", web.url[7:], text))
            db.execute("UPDATE notes SET value = moved(value)")
            db.execute("UPDATE pages SET key = moved(key), url = moved(url), host = moved(host)")
            command = json.loads(db.execute("SELECT value FROM notes WHERE name = 'command'").fetchone()[0])
        (place := journal_path(duckdb_db, "", command)).parent.mkdir()
        return path.rename(place)

    return thaw


def test_a_search_resumes_and_its_references_become_citations(web, frozen, duckdb_db):
    assert frozen("search").name == "98dc5a8bc7e97c33.sqlite"  # as the release named it
    assert [(each.records, each.unstored) for each in harvest.status(duckdb_db)] == [(100, True)]
    web.answer = replicas.openalex(130)
    assert harvest.search("tides", "openalex", duckdb_db).added == 130
    assert web.requests[0].query["cursor"] == "Il+100"
    of_one = "WHERE publication_id = 'openalex:W7' ORDER BY position"
    assert rows(duckdb_db, f"SELECT cited_id FROM citations {of_one}") == [("openalex:W1",), ("openalex:W2",)]
    assert rows(duckdb_db, f"SELECT position, institution, country FROM affiliations {of_one}") == [
        (1, "Reef University", "IE")
    ]
    assert rows(duckdb_db, f"SELECT name FROM authorships {of_one}") == [("Ada Quill",), ("Bo Reed",)]
    assert rows(duckdb_db, "SELECT sum(cited_by) FROM publications") == [(300,)]
    assert rows(duckdb_db, "SELECT name FROM extras WHERE name LIKE 'cite%'") == []


def test_a_crawl_resumes(web, frozen, duckdb_db):
    frozen("crawl")
    web.answer = journal(12)
    assert crawl(web, duckdb_db).state == "finished"
    assert (stored_dois(duckdb_db), len(web.targets("/article"))) == (dois(range(12)), 8)
    assert rows(duckdb_db, "SELECT DISTINCT id[:5] FROM publications") == [("hash:",)]


def test_a_migration_that_is_stopped_changes_nothing(frozen, duckdb_db, monkeypatch):
    def stopped(*arguments):
        raise KeyboardInterrupt

    def dump():
        with closing(sqlite3.connect(path)) as db:
            return [*db.iterdump(), *db.execute("PRAGMA user_version")]

    path = frozen("search")
    before = dump()
    monkeypatch.setattr(journal_migration, "save_batch", stopped)
    with pytest.raises(KeyboardInterrupt):
        harvest.status(duckdb_db)
    assert dump() == before


def test_a_newer_journal_is_refused(frozen, duckdb_db):
    with closing(sqlite3.connect(frozen("search"))) as db:
        db.execute("PRAGMA user_version = 3")
    with pytest.raises(BibmillError, match="newer bibmill"):
        harvest.search("tides", "openalex", duckdb_db)
