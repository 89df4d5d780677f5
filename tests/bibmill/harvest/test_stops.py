"""The command under kill -9, Ctrl-C and other mishaps: nothing lost, nothing doubled, no process left."""

import json
import os
import random
import signal
import threading
import time
from collections import Counter

import psutil
import pytest

from bibmill import harvest
from bibmill.harvest.crawler.papers import Papers
from bibmill.harvest.journal import Journal
from mr.errors import BibmillError
from tests import processes
from tests.bibmill.harvest import replicas
from tests.bibmill.harvest.web import crawl, dois, journal, rows, stored_dois
from tests.processes import finish


def start(*words):
    return processes.start("-m", "bibmill", "harvest", *words)


def await_requests(web, count, process):
    while len(web.requests) < count and process.poll() is None:
        time.sleep(0.001)


CASES = {
    "crawl": (lambda: journal(200, per_page=10), ["{}/contents", "--delay", 0.001], 200, 220),
    "oai": (lambda: replicas.Repository(200, per_page=5), ["{}/oai", "--delay", 0.01], 200, 40),
    "search": (lambda: replicas.Crossref(5500), ["tides", "--source", "crossref", "--limit", 0], 5500, 6),
}


@pytest.mark.parametrize("name", CASES)
def test_stops_at_random_moments(web, duckdb_db, name):
    answer, arguments, count, requests = CASES[name]
    web.answer, rng = answer(), random.Random(name)
    words = [name, *(str(word).format(web.url) for word in arguments), "--db", duckdb_db]
    stops = [signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL]
    # The last comes after the last request, while the records are stored.
    shares = [rng.uniform(0.1, 0.3), rng.uniform(0.4, 0.5), rng.uniform(0.6, 0.8), 1]
    for stop, share in zip(stops, shares, strict=True):
        process = start(*words)
        await_requests(web, max(len(web.requests) + 1, share * requests), process)
        time.sleep(rng.uniform(0, 0.15 if share == 1 else 0.01))
        if stop == signal.SIGINT:
            os.killpg(process.pid, stop)  # as a terminal does
        else:
            process.kill()
        status, _, err = finish(process)
        assert status == (130 if stop == signal.SIGINT else -stop) or status == 0
        assert status != 130 or "The same command resumes" in err
    assert finish(start(*words))[0] == 0

    assert rows(duckdb_db, "SELECT count(*), count(DISTINCT title) FROM publications") == [(count, count)]
    assert rows(duckdb_db, "SELECT count(*) FROM authorships") == [(2 * count,)]
    assert rows(duckdb_db, "SELECT sum(papers) FROM author_year") == [(2 * count,)]
    repeated = sum(Counter(web.targets("/article")).values()) - count
    assert repeated <= len(stops) * 16  # only what was under way


def test_status_while_it_runs_and_no_second_run(web, duckdb_db):
    release = threading.Event()
    web.answer = journal(3, pages={"/article/1": None, "/article/2": lambda request: release.wait(50) and None})
    process = start("crawl", web.url + "/contents", "--delay", 0, "--concurrency", 1, "--db", duckdb_db)
    try:
        await_requests(web, 5, process)
        with pytest.raises(BibmillError, match="running already"):
            crawl(web, duckdb_db)
        web.script = {6: replicas.Repository(1)}
        assert harvest.oai(web.url, duckdb_db).added == 1  # the crawl does not keep the database locked
        lines = finish(start("status", "--db", duckdb_db))[1].splitlines()
    finally:
        release.set()
    assert lines[:4] == [
        f"bibmill harvest crawl {web.url}/contents",
        "  running: 1 record",
        "  Pages: 2 done, 1 waiting, 1 failed, 0 skipped.",
        f"    failed {web.url}/article/1: HTTP 404 Not Found",
    ]
    status, out, err = finish(process)
    assert (status, out) == (0, "") and "1 added" in err and "--retry-failed" in err
    crawled = json.loads(finish(start("status", "--json", "--db", duckdb_db))[1])[0]
    assert (crawled["state"], crawled["pages"]["failed"], crawled["problems"][0]["state"]) == ("finished", 2, "failed")


def test_a_worker_that_dies_is_replaced(web, duckdb_db):
    def kill_workers(request):
        for child in psutil.Process().children():
            if child.status() != psutil.STATUS_ZOMBIE and "LokyProcess" in " ".join(child.cmdline()):
                child.kill()
                killed.append(child)
        return web.answer(request)

    web.answer, web.script, killed = journal(40, per_page=20), {15: kill_workers}, []
    assert crawl(web, duckdb_db).problems == [] and killed
    assert stored_dois(duckdb_db) == dois(range(40))


def test_a_worker_that_cannot_be_started_is_no_hang(web, duckdb_db, monkeypatch):
    def unable(*arguments, **options):
        raise NotImplementedError

    web.answer = journal(1)
    monkeypatch.setattr("loky.ProcessPoolExecutor", unable)
    with pytest.raises(NotImplementedError):
        crawl(web, duckdb_db)


def test_a_database_that_fails_at_the_end_costs_no_request(web, duckdb_db, monkeypatch):
    def gone(*arguments):
        raise BibmillError("the server has gone away")

    web.answer = replicas.Repository(10)
    with monkeypatch.context() as patch, pytest.raises(BibmillError, match="gone away\nWhat was harvested is kept"):
        patch.setattr("loaders.store", gone)
        harvest.oai(web.url, duckdb_db, delay=0)
    assert harvest.status(duckdb_db)[0].unstored
    assert (harvest.oai(web.url, duckdb_db, delay=0).added, len(web.requests)) == (10, 3)


def test_a_second_ctrl_c_waits_for_the_commit(web, duckdb_db, monkeypatch):
    def interrupted(papers, publications, add=Papers.add):
        if publications and not stops:
            for _ in range(2):
                stops.append(signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
                time.sleep(0.2)
            overtaken.append(papers._db.execute("SELECT value FROM notes WHERE name = 'stopped'").fetchone())
        add(papers, publications)

    web.answer, stops, overtaken = journal(9), [], []
    monkeypatch.setattr(Papers, "add", interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            crawl(web, duckdb_db)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert overtaken == [("null",)]
    assert crawl(web, duckdb_db).state == "finished" and stored_dois(duckdb_db) == dois(range(9))


def test_a_full_disk_under_the_journal(web, duckdb_db, monkeypatch):
    def cramped(journal, path, open_it=Journal.__init__):
        open_it(journal, path)
        journal.db.execute("PRAGMA max_page_count = 20")

    web.answer = journal(150, per_page=10)
    with monkeypatch.context() as patch, pytest.raises(BibmillError, match="disk is full"):
        patch.setattr(Journal, "__init__", cramped)
        crawl(web, duckdb_db)
    assert crawl(web, duckdb_db).state == "finished" and stored_dois(duckdb_db) == dois(range(150))


def test_a_damaged_journal_is_named(web, duckdb_db, tmp_path):
    web.answer = replicas.Repository(1)
    harvest.oai(web.url, duckdb_db)
    (path,) = tmp_path.glob("*.harvests/*.sqlite")
    path.write_bytes(b"x" * 5000)
    for call in (lambda: harvest.status(duckdb_db), lambda: harvest.oai(web.url, duckdb_db)):
        with pytest.raises(BibmillError, match=f"{path.name} is damaged; delete it"):
            call()
