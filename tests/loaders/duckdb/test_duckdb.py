"""What only a file has: paths, permissions and other programs that hold it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pytest

import loaders
from loaders.target import NotWritable
from mr.errors import BibmillError, UsageError
from mr.model.tables import Column, Kind, Table
from tests.loaders.records import Paper, Person, as_user, ask, load
from tests.loaders.test_contract import batches


def test_the_default_and_the_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load(None, [Paper("a")])
    monkeypatch.setenv("BIBMILL_DB", "it's 图 [1].db")
    load(None, [Paper("b")])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bibmill.duckdb", "it's 图 [1].db"]
    assert ask(None, "SELECT id FROM publications") == [("b",)]


def test_opening_alone_leaves_nothing(duckdb_db, tmp_path):
    with loaders.open_target(duckdb_db) as target:
        assert target.scratch.parent == tmp_path
    assert list(tmp_path.iterdir()) == []


def test_paths_that_cannot_be_a_database(tmp_path):
    (tmp_path / "dblp.csv").write_text("a,b\n1,2\n")
    for name, message in (("", "is a folder"), ("no/db", "does not exist"), ("dblp.csv", "not a valid DuckDB")):
        with pytest.raises(BibmillError, match=message), loaders.open_target(tmp_path / name):
            pass
        with pytest.raises(BibmillError):
            loaders.connect(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["a,b\n1,2\n"]


def test_a_swap_keeps_the_link_the_permissions_and_the_users_objects(tmp_path):
    real, link = tmp_path / "real.duckdb", tmp_path / "link.duckdb"
    real.touch(0o600)
    link.symlink_to(real)
    load(link, [Paper("a")])
    as_user(real, "CREATE SCHEMA mine", "CREATE VIEW mine.ids AS SELECT id FROM main.publications")
    load(link, [Paper("b")], "replace")
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert ask(link, "FROM mine.ids") == [("b",)]
    with duckdb.connect(real) as plain:
        assert plain.sql("SELECT tags.storage_version FROM duckdb_databases() WHERE NOT internal").fetchall() == [
            ("v1.0.0+",)
        ]


def test_another_programs_writes_are_never_lost(duckdb_db):
    load(duckdb_db, [Paper("a")])
    script = (
        f"import duckdb; c = duckdb.connect({duckdb_db!r}); c.execute('CREATE TABLE t AS SELECT 1'); print(); input()"
    )
    with subprocess.Popen([sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        with pytest.raises(BibmillError, match="open for writing in another program"):
            load(duckdb_db, [Paper("b")], "replace")
        writer.kill()
    assert Path(f"{duckdb_db}.wal").exists()
    with loaders.connect(duckdb_db) as reader, pytest.raises(BibmillError, match="unfinished log"):
        reader.tables()
        load(duckdb_db, [Paper("b")], "replace")
    load(duckdb_db, [Paper("b")], "replace")
    assert ask(duckdb_db, "SELECT id, t.* FROM publications, t") == [("b", 1)]


def test_a_reader_keeps_other_programs_from_writing_under_it(duckdb_db):
    load(duckdb_db, [Paper("a")])
    with loaders.connect(duckdb_db) as reader:
        writer = subprocess.run(
            [sys.executable, "-c", f"import duckdb; duckdb.connect({duckdb_db!r})"], stderr=subprocess.PIPE
        )
        assert b"lock" in writer.stderr
        load(duckdb_db, [Paper("b")], "merge")
        assert reader.query("SELECT id FROM publications").read_all().num_rows == 2


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data.replace(b"conf/", b"xxxx/")])
def test_a_damaged_file_is_an_error(duckdb_db, damage):
    load(duckdb_db, [Paper("conf/a")])
    Path(duckdb_db).write_bytes(damage(Path(duckdb_db).read_bytes()))
    with pytest.raises(BibmillError):
        ask(duckdb_db, "SELECT * FROM publications")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("x.sqlite", "--format sqlite"),
        ("X.Parquet", "--format parquet"),
        (":memory:", "Name a file"),
        ("a.csv", "export"),
    ],
)
def test_a_name_that_means_something_else_is_refused_unless_it_is_a_database(name, advice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for attempt in (lambda: load(name, [Paper("a")]), lambda: loaders.connect(name)):
        with pytest.raises(UsageError, match=advice):
            attempt()
    assert list(tmp_path.iterdir()) == []
    load("a.duckdb", [Paper("a")])
    Path("a.duckdb").rename(name)
    load(name, [Paper("b")], "replace")
    assert ask(name, "SELECT id FROM publications") == [("b",)]


@pytest.mark.skipif(os.name != "posix", reason="owners are numbers only there")
def test_a_swap_keeps_the_owner_and_the_group(duckdb_db):
    load(duckdb_db, [Paper("a")])
    owner, group = (1234, 5678) if os.getuid() == 0 else (os.getuid(), os.getgroups()[-1])
    os.chown(duckdb_db, owner, group)
    load(duckdb_db, [Paper("b")], "replace")
    assert (Path(duckdb_db).stat().st_uid, Path(duckdb_db).stat().st_gid) == (owner, group)


@pytest.mark.skipif(not hasattr(os, "setresuid"), reason="it changes the user")
@pytest.mark.parametrize("locked", ["", "a.duckdb"])
def test_who_may_not_write_is_told_so(locked):
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "a.duckdb")
        load(db, [Paper("a")])
        Path(folder).chmod(0o777)
        db.chmod(0o666)
        Path(folder, locked).chmod(0o555)
        user = os.getuid()
        os.setresuid(user or 1234, user or 1234, user)  # root may write anywhere
        try:
            with pytest.raises(NotWritable, match="read-only|Permission denied"), loaders.open_target(db):
                pass
        finally:
            os.setresuid(user, user, user)


def test_small_merges_do_not_pile_up(duckdb_db):
    load(duckdb_db, [Paper("a"), Person("h/1", ("Ann",))])
    fresh = Path(duckdb_db).stat().st_size
    for number in range(6):
        load(duckdb_db, [Paper(str(number))], "merge")
        assert Path(duckdb_db).stat().st_size <= 2 * fresh


def test_many_small_tables_make_a_small_file(duckdb_db):
    tables = [Table(f"t{number}", "", (Column("n", Kind.INTEGER),)) for number in range(120)]
    with loaders.open_target(duckdb_db) as target, target.rebuild({t: batches(t, [(1,), (5,)]) for t in tables}, ()):
        pass
    assert Path(duckdb_db).stat().st_size < 30_000 * len(tables)
    assert ask(duckdb_db, "SELECT sum(n) FROM t119") == [(6,)]
