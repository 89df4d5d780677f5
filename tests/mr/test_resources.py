"""Small machines and odd surroundings give a result or a message, and never a traceback."""

import itertools
import mmap
import os
import resource
import subprocess
import sys

import pytest

import bibmill
from benchmarks.generate_pubmed import generate
from mr import resources
from tests.library import SAMPLE, run
from tests.loaders.records import ask


def test_buffers_follow_the_memory_that_is_given(monkeypatch):
    monkeypatch.setattr(resources, "_available", lambda: 16 << 30)
    with resources.limited_to("1GB"):
        assert (resources.memory(), resources.buffer_size(700) >> 20, resources.cores() <= 2) == (10**9, 175, True)
    with resources.limited_to("1.5 GiB"):
        assert resources.memory() == 1536 << 20
    assert resources.buffer_size(700) == 700 << 20


@pytest.mark.parametrize(("size", "message"), [("500MB", "at least 1 GB"), ("lots", "Write it as 2GB")])
def test_a_size_that_will_not_do(duckdb_db, size, message):
    with pytest.raises(bibmill.BibmillError, match=message):
        bibmill.load(SAMPLE, duckdb_db, memory=size)
    assert bibmill.load(SAMPLE, duckdb_db, memory="1GB").added == 89


def test_small_memory_gives_the_same_works_and_persons(tmp_path, monkeypatch):
    monkeypatch.setattr("mr.pipeline.by_person.MENTIONS_PER_PARTITION", 1000)
    generate(path := tmp_path / "pubmed.xml", 1, records=200)
    found = []
    for memory in ("1GB", None):
        bibmill.load([path, SAMPLE], db := tmp_path / f"{memory}.duckdb", memory=memory)
        found.append([sorted(ask(db, f"SELECT * FROM {table}"), key=str) for table in ("credits", "author_year")])
    assert found[0] == found[1] and all(found[0])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what a process holds")
def test_only_what_a_load_adds_counts_against_its_memory(monkeypatch):
    monkeypatch.setattr(resources, "LEAST_MEMORY", 0)
    with mmap.mmap(-1, 200 << 20, mmap.MAP_PRIVATE) as taken:
        taken.write(bytes(100 << 20))
        with resources.limited_to("50MB"):
            resources.check_memory()
            taken.write(bytes(100 << 20))
            with pytest.raises(bibmill.BibmillError, match="needs more than"):
                resources.check_memory()
        resources.check_memory()


def test_a_load_that_outgrows_its_memory_says_so_and_stores_nothing(duckdb_db, tmp_path, monkeypatch):
    bibmill.load(SAMPLE, duckdb_db)
    before = ask(duckdb_db, "SELECT count(*) FROM publications")
    generate(path := tmp_path / "pubmed.xml", 1, records=20)
    monkeypatch.setattr(resources, "_held", itertools.count(0, 10**9).__next__)
    monkeypatch.setattr("bibmill.loading.load._IN_MEMORY", 0)
    with pytest.raises(bibmill.BibmillError, match=r"needs more than 1\.0 GB"):
        bibmill.load(path, duckdb_db, memory="1GB")
    assert ask(duckdb_db, "SELECT count(*) FROM publications") == before


def test_a_file_name_that_is_not_utf8(duckdb_db, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.xml")
    path.write_text('<dblp><article key="a/1"><title>T</title></article><article key="a/2">&</article></dblp>')
    bibmill.load(path, duckdb_db, skip_bad=True)
    assert ask(duckdb_db, "SELECT input FROM loads UNION SELECT input FROM rejects") == [(f"{tmp_path}/caf\\xe9.xml",)]
    assert bibmill.remove(path, duckdb_db).deleted == 1
    with pytest.raises(bibmill.BibmillError, match="not UTF-8"):
        bibmill.load(SAMPLE, path.with_suffix(".duckdb"))


@pytest.mark.parametrize("command", ["top", "info"])
def test_a_full_disk_under_stdout(duckdb_db, command):
    bibmill.load(SAMPLE, duckdb_db)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        arguments = [sys.executable, "-m", "bibmill", command, "--db", duckdb_db]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "bibmill: Cannot write the output: No space left on device.\n")


def test_a_limit_on_address_space(duckdb_db):
    done = run(
        "load", SAMPLE, "--db", duckdb_db, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (4 * 10**8,) * 2)
    )
    assert done.returncode == 1 and "ulimit" in done.stderr and "Traceback" not in done.stderr
