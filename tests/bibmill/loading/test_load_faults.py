"""The whole command under signals, a full disk and a rival. tests/loaders/test_faults.py aims at the storing."""

import os
import random
import signal
import time

import pytest

import bibmill
from tests.jobs import article, dump
from tests.loaders.records import ask
from tests.loaders.test_faults import assert_no_work_tables
from tests.processes import finish, start

SIZE = 3000
COUNTS = "SELECT (SELECT COUNT(*) FROM publications), (SELECT COUNT(*) FROM credits), SUM(papers) FROM author_year"


@pytest.fixture(params=["duckdb", "mariadb", "postgresql"])
def db(request, tmp_path, monkeypatch):
    """A loaded database. Every work file lies in `tmp_path`."""
    db = request.getfixturevalue(f"{request.param}_db")
    monkeypatch.setattr("tempfile.tempdir", None)
    for name in ("TMPDIR", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    bibmill.load(dump(tmp_path / "old.xml", article("old", "Ann")), db)
    return db


@pytest.fixture
def files(tmp_path):
    return [dump(tmp_path / f"{f}.xml", *(article(f"{f}{n}", f"Bo {n % 99}") for n in range(SIZE))) for f in "ab"]


def load(db, *words, **options):
    return start("-m", "bibmill", "load", *words, "--db", db, **options)


def papers(db):
    """Their number, on which three tables must agree."""
    (count,) = set(ask(db, COUNTS)[0])
    return count


def assert_no_leftovers(db, folder):
    assert {path.suffix for path in folder.rglob("*") if path.is_file()} <= {".xml", ".duckdb"}
    assert_no_work_tables(db)


def test_signals_at_random_moments(db, files, tmp_path, request):
    chance = random.Random(request.node.name)
    for mode, count in (("--merge", 2 * SIZE + 1), ("--replace", 2 * SIZE)):
        for stop in (signal.SIGINT, signal.SIGKILL):
            before, process = papers(db), load(db, *files, mode)
            while process.poll() is None and not any("spool.arrows" in names for _, _, names in os.walk(tmp_path)):
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.25))
            process.send_signal(stop)
            assert finish(process)[0] in (0, 130, -stop)
            assert papers(db) in (before, count)
        bibmill.load(files, db, **{mode[2:]: True})
        assert papers(db) == count
        assert_no_leftovers(db, tmp_path)


def test_a_full_disk_under_the_work_files(db, files, tmp_path):
    status, _, err = finish(load(db, *files, "--merge", room=50_000))
    assert status == 1 and err.startswith("bibmill: Cannot write to") and err.count("\n") == 1
    assert papers(db) == 1
    assert_no_leftovers(db, tmp_path)


def test_two_loads_at_once_and_a_reader(db, files, tmp_path):
    loads, seen = [load(db, file, "--merge") for file in files], set()
    while any(process.poll() is None for process in loads):
        seen.add(papers(db))
        time.sleep(0.05)
    assert [finish(process)[0] for process in loads] == [0, 0]
    assert seen <= {1, SIZE + 1, 2 * SIZE + 1} and papers(db) == 2 * SIZE + 1
    assert_no_leftovers(db, tmp_path)
