"""What is prepared for Hadoop and can be tried without it."""

import gzip
import io
import pickle
import random
import re
import subprocess
import sys
import tarfile
from collections import Counter

import pytest

from mr.errors import BibmillError
from mr.inputs import hdfs
from mr.job import shipping, staging
from mr.job.folder import Folder
from mr.job.splits import Report, cut
from mr.job.stock import Stock, stock_specs
from mr.pipeline.discover import find_inputs
from mr.pipeline.mapper import Mapper
from mr.pipeline.plan import plan
from mr.pipeline.spec import Options
from tests.jobs import ROOT, SAMPLE, article, dump

ARTICLES = [article(number, "Zoë") for number in range(200)]


def specs_of(*files):
    return plan(find_inputs(map(str, files)), Options())


def staged(tmp_path, *files, split_size=1000):
    return staging.stage(specs_of(*files), Folder.at(tmp_path / "staged"), split_size, print)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_huge_compressed_file_becomes_one_that_can_be_read_anywhere(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(staging, "PIECE", 1000)
    text = f"<dblp>{''.join(ARTICLES)}</dblp>"
    (tmp_path / "d.xml.gz").write_bytes(gzip.compress(text.encode(encoding)))
    (spec,) = staged(tmp_path, tmp_path / "d.xml.gz")
    assert len(cut([spec], 5000)) == 4
    chance = random.Random(1)
    with spec.byte_source() as byte_source:
        for offset, size in ((chance.randrange(20_000), chance.randrange(4000)) for _ in range(100)):
            assert byte_source.read(offset, size) == text.encode()[offset : offset + size]


def test_a_copy_keeps_its_name_and_its_dtd(tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY who "Zoe">')
    (spec,) = staged(tmp_path, dump(tmp_path / "a:b.xml", article(1, "&who;")))
    assert spec.input.name.endswith("a:b.xml")
    assert spec.input.address.startswith(str(tmp_path / "staged"))
    assert spec.input.beside("own.dtd") == b'<!ENTITY who "Zoe">'


def test_compressed_files_get_a_mapper_each_unless_they_are_tiny(tmp_path):
    files = [tmp_path / f"{number}.xml.gz" for number in range(6)]
    for file in files:
        file.write_bytes(gzip.compress(SAMPLE.read_bytes()))
    assert [len(split.specs) for split in cut(specs_of(*files), 100_000)] == [1] * 6
    assert [len(split.specs) for split in cut(specs_of(*files), 256 << 20)] == [6]


def test_the_client_reads_only_data_from_a_report():
    report = Report(records=Counter({0: 5}), begin=specs_of(SAMPLE)[0].start)
    assert Report.read(pickle.dumps(report)) == report
    with pytest.raises(pickle.UnpicklingError):
        Report.read(pickle.dumps(print))


def test_only_what_the_nodes_need_is_shipped(tmp_path):
    needed = shipping.distributions()
    names = {name.lower() for name in needed}
    assert names >= {"lxml", "pyarrow", "mrjob", "pyyaml", "urllib3"}
    assert not names & {"bibmill", "matplotlib", "pymysql", "pytest"}
    shipping.pack({"mrjob": needed["mrjob"]}, tmp_path / "packed.tar.gz")
    with tarfile.open(tmp_path / "packed.tar.gz") as archive:
        assert "mrjob/job.py" in archive.getnames()
        assert not any(name.startswith("..") for name in archive.getnames())


def test_variables_in_the_site_files_are_expanded(tmp_path, monkeypatch):
    settings = {
        "head": "${env.HEAD_NODE}.${env.NO_DOMAIN:-test}",
        "fs.default.name": "hdfs://${head}:8020",
        "dfs.namenode.http-address": "${head}:50070",
        "circle": "${circle}",
    }
    entries = "".join(f"<property><name>{n}</name><value>{v}</value></property>" for n, v in settings.items())
    (tmp_path / "core-site.xml").write_text(f"<configuration>{entries}</configuration>")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path))
    monkeypatch.setenv("HEAD_NODE", "one")
    assert (hdfs._name_nodes(""), hdfs.setting("circle")) == (["http://one.test:50070"], "${circle}")


def test_the_launcher_says_when_the_libraries_do_not_load(tmp_path):
    program = "import runpy, sys; runpy.run_path(sys.argv[1])['_run']()"
    command = [sys.executable, "-I", "-S", "-c", program, ROOT / "mr/launch.py"]
    done = subprocess.run(command, env={"BIBMILL_PYTHON": shipping.python_kind()}, cwd=ROOT, capture_output=True)
    assert b"A library that bibmill ships does not load on the nodes: No module named" in done.stderr


@pytest.mark.parametrize(
    ("content", "tags", "message"),
    [
        (gzip.compress(SAMPLE.read_bytes()), ("article",), "is compressed"),
        (f"<dblp>{ARTICLES[0]}</dblp>".encode("utf-16"), ("article",), "an encoding like ASCII"),
        (SAMPLE.read_bytes()[:-200], ("article",), "cut off"),
        (SAMPLE.read_bytes(), ("article", "book"), "takes one tag"),
        (SAMPLE.read_bytes(), (), "takes one tag"),
    ],
    ids=["gzip", "UTF-16", "cut off", "two tags", "no tag"],
)
def test_what_the_stock_reader_gets_wrong_is_refused_at_the_start(tmp_path, content, tags, message):
    (tmp_path / "d.xml").write_bytes(content)
    with pytest.raises(BibmillError, match=message):
        stock_specs(find_inputs([str(tmp_path / "d.xml")]), Options(record=tags))


def through_stock(file):
    """One mapper, fed what lies between the two strings, as by Hadoop's reader."""
    reader, report, content = Stock("article", specs_of(file)), Report(), file.read_bytes()
    stdin = io.BytesIO(b"".join(chunk + b"\t\n" for chunk in re.findall(rb"(?s)<article.*?</article>", content)))
    for mapped in reader.map(reader.split(str(file), 0, len(content)), stdin, Mapper(), report):
        report.add(mapped)
    return report


def test_a_stock_mapper_passes_over_chunks_that_are_no_records(tmp_path):
    book = '<book key="b/1"><articleTitle>T</articleTitle></book>'
    report = through_stock(dump(tmp_path / "d.xml", f"<!--{ARTICLES[0]}-->", ARTICLES[1], book, ARTICLES[2]))
    assert (report.records.total(), report.left_out) == (2, {"book": 1})


def test_a_stock_mapper_fails_on_a_record_that_does_not_come_whole(tmp_path):
    file = dump(tmp_path / "d.xml", article(1, more="<note><![CDATA[</article>]]></note>"))
    with pytest.raises(BibmillError, match="byte 7: Hadoop's reader does not deliver this <article> whole"):
        through_stock(file)
