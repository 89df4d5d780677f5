"""The job on real HDFS and YARN. Each step takes a quarter of a minute, so each test shows several things."""

import gzip
import ipaddress
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

import bibmill
from mr.errors import BibmillError
from mr.inputs.files import filesystem
from mr.inputs.hdfs import user
from mr.job import open_output, shipping
from mr.job.folder import Folder
from tests.jobs import EXTRACT, ROOT, SAMPLE, article, dump, extract, local_rows, megabytes, rows_of

pytestmark = pytest.mark.xdist_group("cluster")  # so that only one is started

TABLES = ("publications", "authorships", "persons", "person_names", "extras", "author_year")
ONE_ATTEMPT = ("-r", "hadoop", "-D", "mapreduce.map.maxattempts=1")


def stored(db):
    with bibmill.connect(db) as database:
        return {table: sorted(map(str, database.sql(f"SELECT * FROM {table}").to_pylist())) for table in TABLES}


def work_folders():
    return [name for name in Folder(f"hdfs:///user/{user()}/tmp/mrjob/bibmill").sizes() if "libraries" not in name]


def test_from_hdfs_into_mariadb_with_tasks_that_are_killed(hdfs, tmp_path, capsys, mariadb_db, duckdb_db):
    (hdfs / "sample.xml").write(SAMPLE.read_bytes())
    (tmp_path / "own.dtd").write_text('<!ENTITY who "Zo&#235;">')
    more = dump(tmp_path / "more.xml", *(article(n % 400, "&who;", f"B{n}") for n in range(450)))
    packed = tmp_path / "more.xml.gz"
    packed.write_bytes(gzip.compress(b'<!DOCTYPE dblp SYSTEM "own.dtd">' + more.read_bytes()))
    # The first attempt of step 1's first mapper and reducer does all its work, writes its files, and is then killed.
    python = tmp_path / "python"
    python.write_text(
        f'#!/bin/sh\n{shlex.quote(sys.executable)} "$@" || exit\n'
        'case "$mapreduce_job_name $mapreduce_task_attempt_id" in *"1 "*_000000_0) kill -9 $$;; esac\n'
    )
    python.chmod(0o755)

    options = ("-r", "hadoop", "--python-bin", python, "--split-size", megabytes(30_000), "--reducers", 2)
    output = extract(hdfs / "out", hdfs / "sample.xml", packed, *options)

    said = capsys.readouterr().err
    assert len(set(re.findall(r"application_\d+_\d+", said))) == 2
    assert "map 100% reduce 100%" in said
    assert re.search(r"Step 1: 539 records.* 1 failed map tasks, 1 failed reduce tasks, 5 launched map tasks", said)
    assert {part.partition for part in output.manifest.parts if part.table == "author_year"} == {0, 1}
    bibmill.load((hdfs / "out").address, mariadb_db)
    bibmill.load([SAMPLE, packed], duckdb_db)
    assert stored(mariadb_db) == stored(duckdb_db)


def test_load_runs_the_job_and_keeps_the_password_from_it(hdfs, mini_cluster, mariadb_server, duckdb_db, monkeypatch):
    secret = "very-secret-word"
    mariadb_server.run(
        f"CREATE USER miller@'127.0.0.1' IDENTIFIED BY '{secret}'", "GRANT ALL ON *.* TO miller@'127.0.0.1'"
    )
    db = mariadb_server.url().replace("root@", f"miller:{secret}@")
    monkeypatch.setenv("BIBMILL_DB", db)
    command = [sys.executable, "-m", "bibmill", "load", SAMPLE, "-r", "hadoop", "--db", db]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "application_" in done.stderr
    bibmill.load(SAMPLE, duckdb_db)
    assert stored(db) == stored(duckdb_db)
    assert not work_folders()

    files, _ = filesystem("hdfs:///")
    settings = [files.cat_file(name) for name in files.find("/") if name.endswith("conf.xml")]
    cluster = Path(mini_cluster.environment["HADOOP_CONF_DIR"]).parent
    logs = [file.read_bytes() for name in ("stderr", "syslog", "*.log", "*.sh") for file in cluster.rglob(name)]
    assert any(b"bibmill, step 2" in text for text in settings) and any(b"reduce" in text for text in logs)
    assert not any(secret.encode() in text for text in [*settings, *logs, done.stderr.encode()])


def test_the_stock_reader_gives_the_articles_and_says_what_it_left_out(hdfs, tmp_path, capsys):
    options = ("--reader", "stock", "--record", "article", "--split-size", megabytes(SAMPLE.stat().st_size // 2))
    output = extract(hdfs / "out", SAMPLE, *ONE_ATTEMPT, *options)
    said = capsys.readouterr().err
    assert "2 launched map tasks" in said
    assert re.search(r"other record types were left out: .*\d+ www", said)
    articles = tmp_path / "articles.xml"
    articles.write_bytes(b"<dblp>%s</dblp>" % b"".join(re.findall(rb"(?s)<article .*?</article>", SAMPLE.read_bytes())))
    assert rows_of(output) == local_rows(articles)


def test_the_stock_reader_flattens_a_hadoop_configuration(hdfs):
    site = ROOT / "hadoop-conf" / "site" / "yarn-site.xml"
    rows = rows_of(extract(hdfs / "out", site, *ONE_ATTEMPT, "--reader", "stock", "--record", "property"))
    assert rows["property"].total() == site.read_text().count("<property>")
    assert any({"yarn.nodemanager.aux-services", "mapreduce_shuffle"} <= set(row) for row in rows["property"])


def test_a_bad_record_reaches_the_user(hdfs, tmp_path):
    file = dump(tmp_path / "d.xml", article(1), '<article key="bad"><title>x</titel></article>')
    with pytest.raises(BibmillError, match=f"^{file}: bad record at byte {7 + len(article(1))}, line 3"):
        extract(hdfs / "out", file, *ONE_ATTEMPT)
    with pytest.raises(BibmillError, match="a job that failed"):
        open_output((hdfs / "out").address)
    assert not work_folders()


def test_another_python_on_the_nodes_is_named(hdfs, monkeypatch):
    ours = shipping.python_kind()
    monkeypatch.setattr(shipping, "python_kind", lambda: "cpython-399-riscv64-linux-gnu")
    monkeypatch.setattr(shipping, "distributions", dict)
    with pytest.raises(BibmillError, match=f"The nodes' Python is {ours}, and the libraries .* for cpython-399"):
        extract(hdfs / "out", SAMPLE, *ONE_ATTEMPT, "--python-bin", sys.executable)


def test_no_python_on_the_nodes_is_named(hdfs):
    with pytest.raises(BibmillError, match="The nodes have no python9"):
        extract(hdfs / "out", SAMPLE, "-r", "hadoop", "-D", "mapreduce.map.maxattempts=2", "--python-bin", "python9")


def test_a_running_job_listens_on_loopback_only_and_ends_with_ctrl_c(hdfs, mini_cluster):
    command = [*EXTRACT, "-r", "hadoop", SAMPLE, "--output-dir", str(hdfs / "out")]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background jobs ignore it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as job:
        application = next(line for line in job.stderr if "application_" in line).split()[-1]
        next(line for line in job.stderr if "map 0%" in line)
        listening = {}
        for process in [mini_cluster, *mini_cluster.children(recursive=True)]:
            with suppress(psutil.Error):
                listening |= {c.laddr: process.pid for c in process.net_connections() if c.status == psutil.CONN_LISTEN}
        job.send_signal(signal.SIGINT)
        assert "Traceback" not in job.stderr.read()
    assert len(set(listening.values())) > 1, "the application master was not seen"
    assert all(ipaddress.ip_address(address.ip).is_loopback for address in listening)

    assert job.returncode == 130
    jobs = subprocess.run(["hadoop", "job", "-list", "all"], capture_output=True, text=True, check=True).stdout
    assert re.search(rf"{application.replace('application', 'job')}.*KILLED", jobs), jobs
    assert not work_folders()


def test_works_and_persons_as_parquet(hdfs, duckdb_db):
    folder = ROOT / "tests/loaders/migrations/format-1/inputs"
    inputs = [folder / name for name in ("dblp.xml", "pubmed.xml", "library.bib")]
    output = extract(hdfs / "out", "-r", "hadoop", "--output-format", "parquet", "--reducers", "1", *inputs)
    assert rows_of(output) == local_rows(*inputs)
    assert bibmill.load((hdfs / "out").address, duckdb_db).duplicates == 1
