"""Small machines and odd surroundings give a result or a message, and never a traceback."""

import os
import resource
import subprocess
import sys

import pytest

import bibmill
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
