"""Whatever happens to a change, the database is as before or wholly as after, and no work is left for good."""

import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest

import loaders
from loaders import target as targets
from loaders.views import VIEWS
from mr.errors import BibmillError
from mr.model.tables import EXTRAS, Table
from tests.loaders.changes import CHANGES, change
from tests.loaders.migrations.test_format_1 import restore
from tests.loaders.records import CONTENT, Paper, ask, content, load, origins_of, reduced
from tests.loaders.victim import release
from tests.servers import Server

ROOT = Path(__file__).parents[2]
STORED = [name for name in CONTENT if name != "documents"]


def victim(db, mode, *more, module="victim"):
    command = [sys.executable, "-m", f"tests.loaders.{module}", str(db), mode, *map(str, more)]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "storing\n", process.stderr.read()
    return process


def state(db):
    """None for a database without a load."""
    try:
        with loaders.connect(db) as database:
            return content(db, names=STORED) if database.tables() else None
    except BibmillError as error:
        assert "There is no database" in str(error)
        return None


def assert_no_work_tables(db):
    with loaders.connect(db) as database:
        listed = database.query("SELECT name FROM bibmill_tables").read_all()[0].to_pylist()
        assert sorted(database.existing()) == sorted({*listed, *VIEWS})


def assert_no_leftovers(db):
    assert_no_work_tables(db)
    if db.endswith(".duckdb"):
        assert list(Path(db).parent.iterdir()) == [Path(db)]


@pytest.fixture(scope="module")
def after(tmp_path_factory):
    """What release 1 makes of release 0, by mode."""
    db, states = tmp_path_factory.mktemp("after") / "db", {}
    release(db, 0, None)
    release(db, 1, "merge")
    states["merge"] = state(db)
    release(db, 1, "replace")
    return states | {"replace": state(db)}


def disturb(db, after, chance, kinds):
    for kind, sign in kinds:
        mode = "merge" if kind == "merge" else "replace"
        times = [time.monotonic()] * 2
        if kind != "first":
            release(db, 0, "replace", ready=lambda times=times: times.append(time.monotonic()))
        before, usual = state(db), time.monotonic() - times[-1] if kind != "first" else 0.3
        process = victim(db, mode)
        time.sleep(chance.random() * usual)
        process.send_signal(sign)
        _, complaints = process.communicate(timeout=60)
        assert process.returncode in (0, 130, -sign), complaints
        assert state(db) in (before, after[mode])
        if process.returncode == 130 and before:
            assert_no_leftovers(db)
        release(db, 1, mode)
        assert state(db) == after[mode]
        assert_no_leftovers(db)


def test_kill_and_ctrl_c_at_random_moments(db, after, request):
    chance = random.Random(request.node.name)
    signs = [signal.SIGKILL, signal.SIGINT]
    chance.shuffle(signs)
    disturb(db, after, chance, [("first", signal.SIGKILL), *zip(("replace", "merge"), signs, strict=True)])


def prepare(db, name):
    """A database for one of CHANGES. Gives its state, or None where reading it would upgrade it."""
    if name == "upgrade":
        return restore(db)
    papers = [Paper(f"hash:{n}", "file", f"Silt {n}", (f"Ann Vell{'abc'[n % 3]}", "Bo Tarn")) for n in range(60)]
    load(db, papers[:40])
    load(db, [paper._replace(id=f"pmid:{n}", source="pubmed") for n, paper in enumerate(papers[20:])])
    return state(db)


@pytest.fixture(scope="module")
def changed(tmp_path_factory):
    """By name, the state that each of CHANGES leaves, and the seconds that it takes."""
    found = {}
    for name in CHANGES:
        db = str(tmp_path_factory.mktemp(name) / "db.duckdb")
        before, start = prepare(db, name), time.monotonic()
        change(db, name)
        seconds = time.monotonic() - start
        found[name] = state(db), seconds
        assert found[name][0] != before
    return found


@pytest.mark.parametrize(
    ("db", "name"),
    [
        (kind, name)
        for kind in ("duckdb", "mariadb", "mysql", "postgresql")
        for name in CHANGES
        if (kind, name) != ("postgresql", "upgrade")  # which release 0.1.0 could not load into
    ],
    indirect=["db"],
)
def test_a_removal_a_decision_or_an_upgrade_that_is_stopped(db, changed, name, request):
    chance, before, (after, seconds) = random.Random(request.node.name), prepare(db, name), changed[name]
    process, sign = victim(db, name, module="changes"), chance.choice([signal.SIGINT, signal.SIGKILL])
    time.sleep(chance.random() * seconds)
    process.send_signal(sign)
    _, complaints = process.communicate(timeout=60)
    assert process.returncode in (0, 130, -sign), complaints
    if not before or state(db) == before:
        change(db, name)
        assert_no_leftovers(db)
    assert state(db) == after


@pytest.mark.parametrize("name", CHANGES)
def test_a_full_disk_under_a_removal_a_decision_or_an_upgrade(duckdb_db, name):
    before, written = prepare(duckdb_db, name), Path(duckdb_db).read_bytes()
    _, complaint = victim(duckdb_db, name, 2000, module="changes").communicate(timeout=60)
    assert complaint.startswith("Cannot write to ") and complaint.count("\n") == 1
    assert state(duckdb_db) == before if before else Path(duckdb_db).read_bytes() == written


@pytest.mark.parametrize("mode", ["replace", "merge"])
def test_an_output_that_fails_midway_changes_nothing(db, mode):
    class Failing:
        def __init__(self, output):
            self.tables, self._output = output.tables, output

        def rows(self, table):
            def batches():
                yield from self._output.rows(table)
                if table == EXTRAS:
                    raise BibmillError("a part file is cut off")

            return pa.RecordBatchReader.from_batches(table.schema, batches())

    load(db, [Paper("a")])
    before, papers = content(db), [Paper("a", title="New"), Paper("b")]
    with loaders.open_target(db) as target, pytest.raises(BibmillError, match="^a part file is cut off$"):
        output = reduced(target.scratch, papers)
        failing = Failing(output)
        loaders.store(target, failing, origins_of(papers), mode)
    assert content(db) == before
    assert not target.scratch.exists()
    assert_no_leftovers(db)


@pytest.mark.parametrize("mode", [None, "replace", "merge"])
def test_a_full_disk_under_duckdb(duckdb_db, mode):
    if mode:
        release(duckdb_db, 0, None, size=10)
    before = state(duckdb_db)
    process = victim(duckdb_db, mode or "replace", 100_000)
    _, complaint = process.communicate(timeout=60)
    assert complaint.startswith(f"Cannot write to {duckdb_db}") and complaint.count("\n") == 1
    assert state(duckdb_db) == before


@pytest.mark.usefixtures("mariadb_server")  # which skips if there is none
def test_a_server_that_fills_up():
    small = ("--innodb-file-per-table=0", "--innodb-data-file-path=ibdata1:12M:autoextend:max:20M")
    with Server("mariadb", *small, durable=False) as server:
        db = server.url()
        release(db, 0, None, size=100)
        before = state(db)
        for mode in ("replace", "merge"):
            with pytest.raises(BibmillError, match="is full"):
                release(db, 1, mode, size=30_000)
            assert state(db) == before
            assert_no_leftovers(db)
        with loaders.open_target(server.url()) as target, pytest.raises(BibmillError, match="is full"):
            many = {Table(f"t{number}", "", EXTRAS.columns): () for number in range(2000)}
            with target.explained(), target.rebuild(many, ()):  # the room ends at a CREATE TABLE
                pass


@pytest.mark.usefixtures("mariadb_server")
def test_a_server_that_goes_away():
    with Server("mariadb", durable=False) as server:
        db = server.url()
        release(db, 0, None, size=100)
        before = state(db)
        with loaders.open_target(db) as target, pytest.raises(BibmillError, match="connection to .* was lost"):
            papers = [Paper("a")]
            loaders.store(
                target, reduced(target.scratch, papers), origins_of(papers), "replace", lambda *_: server.kill()
            )
        with pytest.raises(BibmillError, match="Cannot reach"):
            load(db, papers, "replace")
        server.start()
        assert state(db) == before
        load(db, papers, "replace")
        assert_no_leftovers(db)


def test_a_second_load_waits_its_turn_and_then_gives_up(db, monkeypatch):
    waiting = threading.Event()
    with ThreadPoolExecutor() as pool:
        with loaders.open_target(db) as target:
            with monkeypatch.context() as patch, pytest.raises(BibmillError, match="Another load is writing"):
                patch.setattr(targets, "LOCK_TIMEOUT", 0.1)
                load(db, [Paper("never")])
            second = pool.submit(load, db, [Paper("b", "file", "Other")], say=lambda notice: waiting.set())
            assert waiting.wait(30)
            loaders.store(target, reduced(target.scratch, [Paper("a")]), origins_of([Paper("a")]), None)
        second.result()
    assert ask(db, "SELECT * FROM author_year") == [("Ann", 2020, 2, 2, 2.0)]
    assert_no_leftovers(db)


@pytest.mark.parametrize("mode", ["replace", "merge"])
def test_a_reader_sees_before_or_after(db, mode):
    release(db, 0, None)
    sql = """SELECT (SELECT COUNT(*) FROM publications) AS p, (SELECT COUNT(*) FROM credits) AS c,
                    (SELECT SUM(papers * year) FROM author_year) AS y, (SELECT MAX(number) FROM loads) AS n"""
    seen, process = ask(db, sql), victim(db, mode)
    while process.poll() is None:
        seen += ask(db, sql)
        time.sleep(0.01)
    assert process.communicate()[1] == ""
    final = ask(db, sql)
    assert set(seen + final) == {seen[0], final[0]} and seen[0] != final[0]
