"""The limits of docs/inputs.md at their real values, through the command, under a cap on memory and time."""

import bz2
import contextlib
import gzip
import io
import lzma
import subprocess
import sys
import time
import zipfile

import duckdb
import psutil
import pytest
from xopen import xopen

import bibmill
from mr.inputs import files as inputs

MB = 1 << 20
MEMORY, SECONDS = 2048 * MB, 120  # resident, since Arrow and DuckDB reserve far more than they touch


def each(form, count):
    return "".join(map(form.format, range(count)))


def article(body, key="a/1"):
    return f'<article key="{key}">{body}</article>\n'


def dblp(records, entities=""):
    return f"<!DOCTYPE dblp [{entities}]><dblp>\n{article('', 'a/first')}{records}{article('', 'a/last')}</dblp>\n"


def items(records):
    return f"<items><item><a>1</a></item><item><a>2</a></item>{records}<item><a>3</a></item></items>"


def nested(depth, inside="x"):
    return "<n>" * depth + inside + "</n>" * depth


def ris(lines):
    return f"TY  - JOUR\nTI  - A\n{lines}\nER  - \n"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The bytes of a database that has one paper."""
    folder = tmp_path_factory.mktemp("stored")
    (folder / "one.ris").write_text(ris("DO  - 10.1000/stored"))
    bibmill.load(folder / "one.ris", folder / "db.duckdb")
    return (folder / "db.duckdb").read_bytes()


class Command:
    def __init__(self, folder, stored):
        self.input, self.db, self.messages, self.stored = folder / "in", folder / "db.duckdb", folder / "err", stored
        self.db.write_bytes(stored)

    def run(self, content, options):
        self.input.write_bytes(content if isinstance(content, bytes) else content.encode())
        command = [sys.executable, "-m", "bibmill", "load", self.input, "--db", self.db, "--workers", "2", *options]
        with self.messages.open("wb") as messages:
            process = psutil.Popen(command, stdout=messages, stderr=subprocess.STDOUT)
        deadline = time.monotonic() + SECONDS
        try:
            while process.poll() is None:
                assert time.monotonic() < deadline
                with contextlib.suppress(psutil.Error):
                    assert process.memory_info().rss < MEMORY
                time.sleep(0.01)
        finally:
            if process.poll() is None:
                process.kill()
                process.wait()
            self.input.unlink()
        return process.returncode, self.messages.read_text("utf-8")

    def refuses(self, content, message, *options):
        status, said = self.run(content, options)
        assert (status, message in said, len(said.splitlines()) <= 2) == (1, True, True), said[-1000:]
        assert self.db.read_bytes() == self.stored

    def loads(self, content, query, *options):
        status, said = self.run(content, options)
        assert status == 0, said[-1000:]
        with duckdb.connect(self.db, read_only=True) as db:
            return db.sql(query).fetchall()[0][0]


@pytest.fixture
def command(tmp_path, stored):
    command = Command(tmp_path, stored)
    yield command
    command.db.unlink()


def test_the_size_of_a_record(command):
    command.refuses(dblp(article(f"<title>{'x' * 129 * MB}</title>")), "128 MB, the limit for a record")
    below = dblp(article(f"<title>{'x' * 127 * MB}</title>"))
    assert command.loads(below, "SELECT max(strlen(title)) FROM publications") == 127 * MB


def test_the_markup_in_a_record(command):
    command.refuses(items(f"<item>{'<b/>' * 10_000_000}</item>"), "more than 10,000,000 tags", "--record", "item")
    below = items(f"<item>{'<b/>' * 9_999_998}</item>")
    assert command.loads(below, "SELECT count(*) FROM item_b", "--record", "item") == 9_999_998


def test_nesting(command):
    command.refuses(dblp(article(nested(251))), "nested more than 250 deep")
    command.refuses(nested(100_000, "<item/>"), "nested more than 250 deep outside", "--record", "item")
    deepest = nested(250, f"<item>{nested(250)}</item>")
    assert command.loads(deepest, "SELECT COLUMNS('^n_') FROM item", "--record", "item") == "x"


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
LONG = f'<!ENTITY e "{"x" * 100_000}">'


@pytest.mark.parametrize(
    ("records", "entities"),
    [
        (article("&e9;"), LAUGHS),
        (each(article("<title>&e;</title>", "b/{}"), 50_000), LONG),
        (article(each("&f{};", 1000)), LONG + each('<!ENTITY f{} "&e;">', 1000)),
    ],
    ids=["in each other", "in many records", "under many names"],
)
def test_entities_that_expand_too_far(command, records, entities):
    command.refuses(dblp(records, entities), "entities expand to more than 5 times", "--skip-bad")


def test_entities_that_are_many_or_expand_within_the_limit(command):
    records = each(f"<item><b>&e{{}};</b><c>{'&long;' * 10}</c></item>", 50_000)
    entities = each('<!ENTITY e{0} "{0}">', 50_000) + f'<!ENTITY long "{"x" * 10}">'
    query = "SELECT sum(b + length(c)) FROM item"
    assert command.loads(f"<!DOCTYPE items [{entities}]>{items(records)}", query) == sum(range(100, 50_100))


def test_columns_tables_and_paths(command):
    command.refuses(items(f"<item>{each('<c{}/>', 5000)}</item>"), "more than 5,000 columns")
    command.refuses(items(f"<item>{each('<t{0}/><t{0}/>', 1000)}</item>"), "more than 1,000 tables")
    command.refuses(items(f"<item>{each('<c{}/>', 50_000)}</item>"), "more than 50,000 distinct paths")
    long = "n" * MB
    command.refuses(items(f"<item><{long}>{each('<c{}/>', 40_000)}</{long}></item>"), "20,000,000 characters")
    widest = items(f"<item>{each('<c{0}>{0}</c{0}>', 4999)}</item>")
    assert command.loads(widest, "SELECT count(*) FROM bibmill_paths WHERE column_name NOT IN ('_id', '_load')") == 5000


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("in.xml", data)
    return buffer.getvalue()


def zstd(data):
    with xopen(buffer := io.BytesIO(), "wb", format="zst", threads=0) as file:
        file.write(data)
    return buffer.getvalue()


def test_decompression(command):
    start, end = (gzip.compress(part.encode()) for part in dblp("|").split("|"))
    bomb = start + gzip.compress(b" " * 4 * MB + b"<x/>") * 5000 + end
    command.refuses(bomb, "inflates more than 1000 times")


def test_the_size_of_a_dtd(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("in.xml", f'<!DOCTYPE dblp SYSTEM "a.dtd"><dblp>{article("")}</dblp>')
        archive.writestr("a.dtd", " " * (16 * MB + 1))
    with pytest.raises(bibmill.BibmillError, match="a.dtd, beside .* is larger than 16 MB"):
        bibmill.load(tmp_path / "in.zip", tmp_path / "db.duckdb")


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress, zstd, zipped], ids=["bz2", "xz", "zst", "zip"])
def test_the_other_compressions_with_less_that_is_free(compress, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "FREE_INFLATION", MB)
    (tmp_path / "bomb").write_bytes(compress(dblp(" " * 16 * MB).encode()))
    with pytest.raises(bibmill.BibmillError, match="inflates more than 1000 times"):
        bibmill.load(tmp_path / "bomb", tmp_path / "db.duckdb")
    (tmp_path / "sound").write_bytes(compress(dblp(each(article(" " * 300, "b/{}"), 4000)).encode()))
    assert bibmill.load(tmp_path / "sound", tmp_path / "db.duckdb").added == 4002


def test_the_size_of_an_export_and_of_its_records(command):
    command.refuses(b'[{"type": "book", "title": "A"}]'.ljust(256 * MB + 1), "256 MB, the limit for its format")
    command.refuses(ris("N1  - " + "x" * 8 * MB), "8 MB, the limit for a record")
    command.refuses("@book{a, title = {" + f"{'x' * 1023}\n" * 8193, "8 MB, the limit for a record")
    below = each(ris("DO  - 10.1000/{}\nAB  - " + "x" * (8 * MB - 100)), 2)
    assert command.loads(below, "SELECT count(abstract) FROM publications") == 2


@pytest.mark.parametrize(
    "bibtex",
    [
        '@string{a = "x"}\n' + "@string{a = a # a}\n" * 60 + "@book{b, title = a}",
        f'@string{{a = "{"x" * 9000}"}}\n@book{{b, title = {{B}}, {"note = a," * 50_000}}}',
        f"@book{{all, editor = {{{each('E{} and ', 5000)}}}}}\n" + "@book{b, title = {B}, crossref = {all}}\n" * 5000,
    ],
    ids=["doubling", "repeating", "crossref"],
)
def test_bibtex_that_expands_too_far(command, bibtex):
    command.refuses(bibtex, "expand to more than 10 times")


def test_what_is_never_closed_is_followed_once(command):
    bad = "<item/>".join(kind * 5000 for kind in ("<item><a>1</a>", "<item><![CDATA[1</item>", "<!-- <item></item>"))
    assert command.loads(items(bad), "SELECT count(*) FROM rejects", "--record", "item", "--skip-bad") == 15_000


def test_only_the_first_of_many_bad_records_is_sought(command):
    command.refuses(items("<item>&nosuch;</item>" * 60_000), "bad record at byte 49", "--record", "item")


def test_many_attributes_and_prefixes(command):
    prose = "<p>x" + each('<n{0}:b xmlns:n{0}="urn:{0}"/>', 30_000) + "<q " + each('a{}="1" ', 50_000) + "/></p>"
    assert (
        command.loads(items(f"<item>{prose}</item>"), "SELECT max(p_xml) FROM item", "--record", "item").count("=")
        == 80_000
    )
