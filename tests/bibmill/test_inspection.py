import gzip
import io
import re
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

import bibmill
from bibmill import inspection
from bibmill.cli import app
from bibmill.inspection import inspect, mapping_for
from mr.errors import BibmillError
from tests.flat_model import stored
from tests.jobs import SAMPLE, extract

# Sorted, as dblp is: the start shows one kind of record, and only numbers.
SORTED = "".join(f'<a n="{n:05}"><v>{n}</v></a>\n' for n in range(6000)) + '<b n="00000"><v>last</v></b>\n' * 6000
SORTED = f"<all>\n{SORTED}</all>\n".encode()


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(inspection, "SAMPLE", 72_000)
    monkeypatch.setattr(inspection, "RANGES", 12)


def shown(*arguments):
    result = CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False)
    return result.stdout


def written(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def test_a_plain_file_is_sampled_all_through(tmp_path, small_sample):
    [found] = inspect(written(tmp_path / "a.xml", SORTED))
    assert found.sample.startswith("12 ranges")
    assert (found.shape["a/v"].forms[0], found.shape["b/v"].example) == ("integer", "last")
    assert found.records < 3000
    assert found.estimate == pytest.approx(12_000, 0.05)
    assert re.search(r"Sampled: +12 ranges.*\nRecords: .* read, of about 1\d,\d00 ", shown(tmp_path / "a.xml"))


def test_a_packed_file_is_sampled_at_its_start(tmp_path, small_sample):
    [found] = inspect(written(tmp_path / "a.xml.gz", gzip.compress(SORTED)))
    assert (found.compressions, sorted(found.shape)) == (["gz"], ["a", "a/@n", "a/v"])
    assert found.sample.startswith("the first")


def test_a_file_that_fits_is_read_whole(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.xml", SORTED.decode().encode("utf-16"))
    [found] = inspect(tmp_path / "a.zip")
    assert (found.records, found.sample, found.encodings, found.compressions) == (12_000, None, ["utf-16"], ["zip"])


def test_many_files_are_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr(inspection, "MOST_FILES", 10)
    for number in range(100, 150):
        written(tmp_path / f"{number}.xml", f"<r><n>{number}</n></r>")
    [found] = inspect(tmp_path)
    assert (found.files, found.sample, found.estimate) == (50, "10 of 50 files", 50)


def test_a_pipe_is_read_only_at_its_start(monkeypatch, small_sample):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SORTED)))
    [found] = inspect("-")
    assert (found.sample[:9], found.estimate, found.fault) == ("the first", None, None)
    assert sys.stdin.buffer.tell() < len(SORTED) / 2


def test_a_download_stops_when_it_has_a_sample(tmp_path, small_sample):
    written(tmp_path / "long.xml", SORTED.replace(b"</v>", b"</v>" + b" " * 200))
    written(tmp_path / "short.xml", "<all><r>1</r><r>2</r></all>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            [long], [short] = (inspect(f"http://127.0.0.1:{server.server_port}/{n}.xml") for n in ("long", "short"))
        finally:
            server.shutdown()
    assert (long.sample[:9], long.fault, short.sample, short.records) == ("the first", None, None, 2)


def test_exports_pages_and_dumps_side_by_side(tmp_path):
    written(tmp_path / "a.ris", "TY  - JOUR\nTI  - One\nER  - \n\nTY  - JOUR\nTI  - Two\nER  - \n")
    tags = '<meta name="citation_title" content="A title"><meta name="citation_author" content="A. Name">'
    written(tmp_path / "b.html", f"<!DOCTYPE html><html><head>{tags}</head><body></body></html>")
    written(tmp_path / "c.xml", '<dblp><article key="a/b"><title>T</title></article></dblp>')
    assert [(found.format, found.records) for found in inspect(tmp_path)] == [("ris", 2), ("page", 1), ("dblp", 1)]
    with pytest.raises(BibmillError, match="A mapping is for XML, and this input is ris"):
        shown(tmp_path, "--mapping")


def test_a_jobs_output(tmp_path):
    extract(tmp_path / "out", SAMPLE)
    [found] = inspect(tmp_path / "out")
    assert (found.format, found.records) == ("a job's output (dblp)", inspect(SAMPLE)[0].records)


def test_bad_records_and_a_missing_end_are_told(tmp_path, monkeypatch):
    assert "Bad:      1," in shown(written(tmp_path / "a.xml", "<rs><r><a>1</a></r><r><a>&no;</a></r></rs>"))
    monkeypatch.setattr(inspection, "RANGES", 500)
    [found] = inspect(written(tmp_path / "b.xml", SORTED[:-500]))
    assert "cut off" in found.fault
    assert "b/v" in found.shape


def test_record_and_encoding(tmp_path):
    file = written(tmp_path / "a.xml", "<rs><r><t><w>专利</w></t></r><r><t><w>二</w></t></r></rs>".encode("gb18030"))
    assert re.search(r"gb18030\nRecords: +2 \(<t>\)[\s\S]*专利", shown(file, "--record", "t", "--encoding", "gb18030"))
    with pytest.raises(BibmillError, match="no <x> record. Likely ones: r"):
        inspect(file, record=["t", "x"], encoding="gb18030")
    with pytest.raises(BibmillError, match="--encoding"):
        inspect(file)


def test_named_fields_are_shown_and_mapped_as_columns(tmp_path, duckdb_db):
    row = """<r><field name="it's">x</field><field name="size" unit="m">9.5</field></r>"""
    file = written(tmp_path / "a.xml", f"<rs>{row * 2}</rs>")
    assert "field[@name='size']" in shown(file)
    bibmill.load(file, duckdb_db, mapping=written(tmp_path / "m.toml", shown(file, "--mapping")))
    assert stored(duckdb_db)[1]["r"][0] == {"_id": 1, "it_s": "x", "size": 9.5, "size_unit": "m", "_load": 1}


def test_text_stays_text(tmp_path, duckdb_db):
    value = '"\n[tables.evil]\n\x9b31m\u202e[bold]\\'
    file = written(tmp_path / "a.xml", f"<rs><r><a\u200d>{value}</a\u200d><名.b>1</名.b></r></rs>")
    mapping = shown(file, "--mapping")
    assert all(line.isprintable() for line in (shown(file) + mapping).split("\n"))
    bibmill.load(file, duckdb_db, mapping=written(tmp_path / "m.toml", mapping))
    assert stored(duckdb_db)[1] == {"r": [{"_id": 1, "a\u200d": value, "名_b": 1, "_load": 1}]}


def test_a_starter_mapping_from_a_sample_takes_any_value(tmp_path, duckdb_db, small_sample):
    file = written(tmp_path / "a.xml", SORTED.replace(b"<v>500</v>", b"<v>n/a</v>"))
    mapping = mapping_for(inspect(file))
    assert 'v = "v"  # integer: 0' in mapping
    assert bibmill.load(file, duckdb_db, mapping=written(tmp_path / "m.toml", mapping)).added == 12_000


def test_a_starter_mapping_gives_the_flattened_tables(tmp_path):
    record = '<r id="1" x:id="2"><x:t>a</x:t><t>b</t><g><i>1.5</i><i>2.5</i></g><g/><loads>c</loads><_id>d</_id></r>'
    file = written(tmp_path / "a.xml", f'<rs xmlns="urn:a" xmlns:x="urn:x">{record * 2}</rs>')
    bibmill.load(file, tmp_path / "flat.duckdb")
    bibmill.load(file, tmp_path / "own.duckdb", mapping=written(tmp_path / "m.toml", shown(file, "--mapping")))
    assert stored(tmp_path / "own.duckdb")[1] == stored(tmp_path / "flat.duckdb")[1]


@pytest.mark.parametrize("folder", ["acl", "discogs", "jats", "mediawiki", "oai-pmh", "patents", "uspto"])
def test_the_starter_mapping_of_a_real_file_loads(tmp_path, duckdb_db, shared_data, folder):
    [found] = inspect(shared_data / folder)
    summary = bibmill.load(shared_data / folder, duckdb_db, mapping=written(tmp_path / "m.toml", mapping_for([found])))
    assert summary.added == found.records
    prose = tuple(f"{re.sub(r'{.*?}', '', path)}/" for path, facts in found.shape.items() if facts.prose)
    assert {
        path for path in summary.outside if path.split("/")[0] in found.shape and not path.startswith(prose)
    } == set()
