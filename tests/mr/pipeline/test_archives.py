import gzip
import io
import random
import tarfile
import zipfile

import duckdb
import pytest

import bibmill
from mr.inputs import archives, files
from mr.pipeline import archives as archive_source


def tar(members, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content := content.encode() if isinstance(content, str) else content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def dblp(*keys, title="T"):
    return "<dblp>" + "".join(f'<article key="a/{k}"><title>{title}</title></article>\n' for k in keys) + "</dblp>"


def ris(title):
    return f"TY  - JOUR\nTI  - {title}\nER  - \n"


class Notices(bibmill.Progress):
    def __init__(self):
        self.said = []

    def say(self, notice):
        self.said.append(notice)


@pytest.fixture
def load(tmp_path):
    def load(content, sql="SELECT title FROM publications ORDER BY id", **options):
        (tmp_path / "in").write_bytes(content)
        load.summary = bibmill.load(tmp_path / "in", tmp_path / "db.duckdb", progress=(notices := Notices()), **options)
        load.said = "\n".join(notices.said)
        with duckdb.connect(tmp_path / "db.duckdb") as db:
            return [row[0] for row in db.sql(sql).fetchall()]

    return load


PACKS = {
    "tar": tar,
    "tar.gz": lambda members: tar(members, "w:gz"),
    "tar.xz": lambda members: tar(members, "w:xz"),
    "zip in zip": lambda members: zipped({"inner.zip": zipped(members)}),
    "zip in tar.gz": lambda members: tar({"inner.zip": zipped(members)}, "w:gz"),
    "tar.gz in zip": lambda members: zipped({"inner.tgz": tar(members, "w:gz")}),
}


@pytest.mark.parametrize("pack", PACKS.values(), ids=PACKS)
def test_small_and_large_files_of_several_sources(load, pack, monkeypatch):
    monkeypatch.setattr(archives, "_HELD", 1 << 12)
    monkeypatch.setattr(archives, "_HELD_ZIP", 0)
    members = {
        "a.xml": dblp(0, 1, title="first"),
        "b.xml": dblp(*range(1, 5000), title="second"),
        "c.xml.gz": gzip.compress(dblp(*range(2, 5000), title="third").encode()),
        "d.xml": '<!DOCTYPE dblp SYSTEM "own.dtd">' + dblp(3, title="&last;"),
        "own.dtd": '<!ENTITY last "fourth">',
        "e.ris": ris("export"),
        "picture.png": random.Random(1).randbytes(50_000),
    }
    sql = "SELECT title || count(*) FROM publications GROUP BY title ORDER BY 1"
    assert load(pack(members), sql) == ["export1", "first1", "fourth1", "second1", "third4997"]
    assert (load.summary.inputs, load.summary.profiles) == (1, ["dblp", "ris"])
    assert "picture.png" in load.said


def test_a_large_file_that_a_worker_reads_whole(load, monkeypatch):
    monkeypatch.setattr(archives, "_HELD", 1 << 12)
    members = {
        f"{n}.json": f'[{{"type": "book", "title": "T{n}", "issued": {{}}, "note": "{"x" * 200_000}"}}]'
        for n in range(6)
    }
    assert sorted(load(tar(members, "w:gz"))) == [f"T{n}" for n in range(6)]


def test_files_past_the_sample_are_flattened_too(load, monkeypatch):
    monkeypatch.setattr(archive_source, "SAMPLE_FILES", 3)
    members = {f"{n}.xml": f"<item><n>{n}</n></item>" for n in range(9)} | {"z.xml": "<error><n>9</n></error>"}
    assert load(tar(members), "SELECT n FROM item UNION ALL SELECT n FROM error ORDER BY 1") == list(range(10))
    assert load.summary.records == 10


def test_a_source_past_the_sample_is_an_error(load, monkeypatch):
    monkeypatch.setattr(archive_source, "SAMPLE_FILES", 1)
    with pytest.raises(bibmill.BibmillError, match="in/b.ris is ris, unlike the first files"):
        load(tar({"a.xml": dblp(1), "b.ris": ris("T")}))


def test_a_bad_record_is_named_by_its_file_and_line(load, monkeypatch):
    monkeypatch.setattr(archives, "_HELD", 1 << 12)
    bad = dblp(*range(9000)).replace('"a/8000">', '"a/8000">&nosuch;')
    with pytest.raises(bibmill.BibmillError, match="in/b.xml: bad record at byte .*, line 8001"):
        load(tar({"a.xml": dblp(1), "b.xml": bad}, "w:gz"))


@pytest.mark.parametrize("length", [700, 1024, 1100, 2048])
def test_a_tar_that_is_cut_off(load, length):
    with pytest.raises(bibmill.BibmillError, match="cut off"):
        load(tar({"a.xml": dblp(*range(9)), "b.xml": dblp(2)})[:length])


def test_a_damaged_header_is_not_the_end(load):
    content = bytearray(tar({"a.xml": dblp(1), "b.xml": dblp(2)}))
    content[1030] ^= 1
    with pytest.raises(bibmill.BibmillError, match="damaged"):
        load(content)


def test_files_that_inflate_too_far_together(load, monkeypatch):
    monkeypatch.setattr(files, "FREE_INFLATION", 1 << 20)
    each = gzip.compress(dblp(1, title=" " * 100_000).encode())
    with pytest.raises(bibmill.BibmillError, match="inflates more than 1000 times"):
        load(
            zipped(
                {"a.zip": zipped({f"{n}.tgz": tar({f"{m}.xml.gz": each for m in range(30)}, "w:gz") for n in range(9)})}
            )
        )


def test_the_depth_of_archives(load):
    content = tar({"a.xml": dblp(1)})
    for _ in range(archives.MAX_NESTING):
        content = tar({"a.tar": content})
    with pytest.raises(bibmill.BibmillError, match="archives, the limit"):
        load(content)


def test_inspect_and_records(tmp_path):
    (tmp_path / "a.tgz").write_bytes(tar({"a.xml": dblp(1, 2), "b.xml": dblp(3)}, "w:gz"))
    assert [record.get("key") for record in bibmill.records(tmp_path / "a.tgz")] == ["a/1", "a/2", "a/3"]
    [found] = bibmill.inspect(tmp_path / "a.tgz")
    assert (found.format, found.files, found.records, found.sample) == ("dblp", 2, 3, None)


def test_each_file_is_a_document_of_its_own(load):
    members = {f"{n}.xml": f'<items day="{n}"><item><n>{n}</n></item><item><n>{n}</n></item></items>' for n in range(3)}
    sql = "SELECT n = day FROM item JOIN item_document d ON d._id = item._document_id"
    assert load(tar(members), sql, record="item") == [True] * 6


@pytest.mark.parametrize("format", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_the_files_of_a_tar_are_those_that_tarfile_finds(format):
    draw = random.Random(format)
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", format=format) as archive:
        for number in range(200):
            name = draw.choice(["", "é/", "f" * 90 + "/"]) + str(number).ljust(draw.choice([3, 20, 99]), "n")
            entry = tarfile.TarInfo(name)
            entry.type = draw.choice([tarfile.REGTYPE] * 4 + [tarfile.AREGTYPE, tarfile.DIRTYPE, tarfile.SYMTYPE])
            entry.mtime = draw.choice([1, 1.5])  # a fraction takes a pax header
            entry.size = draw.choice([0, 1, 511, 512, 513, 3000]) * entry.isfile()
            archive.addfile(entry, io.BytesIO(b"<" + draw.randbytes(entry.size)))
    with tarfile.open(fileobj=io.BytesIO(buffer.getvalue())) as archive:
        expected = [(f"a/{entry.name}", archive.extractfile(entry).read()) for entry in archive if entry.isfile()]
    found = archives.members(archives.Unpacking(files.Input("a", "a", content=buffer.getvalue())))
    assert [(member.name, member.content) for member in found] == expected
