"""hdfs:// addresses, against a real name node and data node."""

import random
import socket

import pytest

import bibmill
from mr.errors import BibmillError
from mr.inputs import hdfs as client
from mr.pipeline.discover import find_inputs
from tests.jobs import SAMPLE, article

pytestmark = pytest.mark.xdist_group("cluster")  # so that only one is started


def test_any_range_of_a_file_is_read_exactly(hdfs):
    chance = random.Random(1)
    content = chance.randbytes(3_000_000)
    (file := hdfs / "a b#ü?%41.xml").write(content)
    with file.open() as stream:
        for offset, size in ((chance.randrange(3_100_000), chance.randrange(300_000)) for _ in range(20)):
            stream.seek(offset)
            assert stream.read(size) == content[offset : offset + size]
    assert hdfs.sizes() == {"a b#ü?%41.xml": 3_000_000}


def test_a_local_load_reads_a_folder_with_its_dtd_and_knows_it_again(hdfs, duckdb_db):
    (hdfs / "own.dtd").write(b'<!ENTITY who "Zoe">')
    (hdfs / "d.xml").write(f'<!DOCTYPE dblp SYSTEM "own.dtd"><dblp>{article(1, "&who;")}</dblp>'.encode())
    assert bibmill.load(hdfs.address, duckdb_db).records == 1
    assert bibmill.load(f"{hdfs}/*.xml", duckdb_db).skipped == 1
    with bibmill.connect(duckdb_db) as database:
        assert database.sql("SELECT name FROM authorships").to_pylist() == [{"name": "Zoe"}]
    with pytest.raises(BibmillError, match="no such file"):
        find_inputs([f"{hdfs}/missing.xml"])


def test_the_name_node_that_answers_is_used(hdfs, monkeypatch, tmp_path):
    (hdfs / "d.xml").write(SAMPLE.read_bytes())
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        down = f"127.0.0.1:{silent.getsockname()[1]}"
        settings = {
            "fs.defaultFS": "hdfs://pair",
            "dfs.ha.namenodes.pair": "one, two",
            "dfs.namenode.http-address.pair.one": down,
            "dfs.namenode.http-address.pair.two": client.setting("dfs.namenode.http-address"),
            "dfs.ha.namenodes.gone": "one",
            "dfs.namenode.http-address.gone.one": down,
        }
        entries = "".join(f"<property><name>{n}</name><value>{v}</value></property>" for n, v in settings.items())
        (tmp_path / "hdfs-site.xml").write_text(f"<configuration>{entries}</configuration>")
        monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
        assert (hdfs / "d.xml").read() == SAMPLE.read_bytes()
        with pytest.raises(BibmillError, match=f"HDFS cannot be reached at http://{down}: no answer"):
            find_inputs(["hdfs://gone/d.xml"])


def test_without_a_configured_cluster_the_remedy_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    with pytest.raises(BibmillError, match="Set HADOOP_CONF_DIR"):
        find_inputs(["hdfs:///d.xml"])
