"""Files as people have them, and files that are broken."""

import bz2
import codecs
import gzip
import lzma
import re
import zipfile
from pathlib import Path

import pytest

from mr.errors import BibmillError
from mr.pipeline.discover import find_inputs
from mr.pipeline.mapper import Mapper
from mr.pipeline.runner import SPLIT, Runner
from mr.xmlscan import record_reader as reader
from tests.pipeline import run, specs_of, tables

SAMPLE = Path(__file__).parents[3] / "examples" / "dblp-sample.xml"
TEXT = SAMPLE.read_text("latin-1")
BODY = TEXT[TEXT.index("<dblp>") + len("<dblp>") : TEXT.rindex("</dblp>")]


def article(number, title="T"):
    return f'<article key="a/{number}"><author>A</author><title>{title}</title><year>2020</year></article>\n'


def dump(*records, head=""):
    return f"{head}<dblp>\n{''.join(records)}</dblp>\n"


def titles(source, **options):
    return [row["title"] for row in tables(source, **options)["publications"]]


@pytest.fixture(scope="module")
def clean():
    return tables(SAMPLE)


@pytest.mark.parametrize("split_size", [700, 4096, 20_000])
def test_every_split_size_gives_the_same_rows(clean, split_size):
    assert tables(SAMPLE, split_size=split_size) == clean


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?><dblp>{BODY}</dblp>'


VARIANTS = {
    "no doctype": f"<dblp>{BODY}</dblp>",
    "another doctype": f'<!DOCTYPE dblp SYSTEM "http://localhost:1/dblp-2019-11-22.dtd"><dblp>{BODY}</dblp>',
    "no root": BODY,
    "another root": f"<list>{BODY}</list>",
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "one line": TEXT.replace("\n", " "),
    "indented": re.sub(r"<(author|title)>", r"\n\t<\1>\n\t\t", TEXT),
    "single quotes": re.sub(r'(key|mdate)="([^"]*)"', r"\1 = '\2'", TEXT),
    "cdata": re.sub(r"<year>(\d+)", r"<year><![CDATA[\1]]>", TEXT),
    "blank line first": "\n" + TEXT,
    "utf-8 mark": codecs.BOM_UTF8 + TEXT.replace("&uuml;", "ü").encode(),
    "latin-1": declared("ISO-8859-1").replace("&uuml;", "ü").encode("latin-1"),
    "gbk as gb2312": declared("GB2312").replace("&uuml;", "ü").encode("gb18030"),
    "utf-16": declared("ISO-8859-1").replace("&uuml;", "ü").encode("utf-16"),
    "utf-16 without a mark": declared("UTF-16").encode("utf-16-be"),
    "utf-8 labelled utf-16": declared("utf-16").replace("&uuml;", "ü").encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "two gzip members": gzip.compress(TEXT[:5000].encode()) + gzip.compress(TEXT[5000:].encode()),
    "bz2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "twice, end to end": TEXT + TEXT,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_have_it_gives_the_same_rows(clean, variant):
    assert tables(VARIANTS[variant]) == clean
    assert tables(VARIANTS[variant], split_size=7000) == clean


def test_ranges_that_start_with_a_guess_chain_and_have_each_record_once(tmp_path):
    path = tmp_path / "dump.xml"
    path.write_text(dump(*map(article, range(600))))
    (spec,) = specs_of(path)
    with spec.byte_source() as byte_source:
        place = first = Mapper().by_ranges(spec).first_record(spec, byte_source).end
    count = 0
    for start in range(0, path.stat().st_size, 9001):
        for mapped in Runner(split_size=4000).map_range(spec, start, start + 9001, first, exact=start == 0):
            assert mapped.begin == place
            place, count = mapped.end, count + mapped.records.total()
    assert (count, place.offset) == (600, path.stat().st_size)


@pytest.mark.parametrize("hiding", ["<!--{}-->", "<article key='a/x'><note><![CDATA[{}]]></note></article>"])
def test_records_in_comments_and_cdata_are_not_records(hiding):
    hidden = hiding.format("".join(article(number, "hidden") for number in range(900, 1200)))
    found = titles(dump(*map(article, range(300)), hidden, *map(article, range(300, 600))), split_size=5000)
    assert found.count("T") == 600 and "hidden" not in found


def test_a_long_stretch_without_records_is_passed_in_steps(monkeypatch):
    monkeypatch.setattr(reader, "_PAUSE", 1000)
    others = "<other><x>1</x></other>" * 8000
    rows, totals = run(f"<all>{others}<r>a</r>{others}<r>b</r>{others}</all>", split_size=30_000, record=("r",))
    assert [row["r"] for row in rows["r"]] == ["a", "b"]
    assert (len(rows["r_document_other"]), totals.outside) == (24_000, {})


BAD = {
    "<article key='a/x'><title>a & b</title></article>": "xmlParseEntityRef: no name",
    "<article key='a/x'><title>&nosuch;</title></article>": "Entity 'nosuch' not defined",
    "<article key='a/x'>\n<title><i>a</title></article>": r"tag mismatch: i and title \(line 303\)",
    "<article key='a/x'><title>\x0b</title></article>": "invalid Char value 11",
    "<article key='a/x'><title>\udce9</title></article>": "not valid utf-8.*--encoding",
    "<article key='a/x'><title>a</title>": "<article> has no end tag",
    "<article key='a/x'><title>a</title></articel>": "<article> has no end tag",
    "<article key='a/x'><title><!-- a</title></article>": "<article> has no end tag",
    "<article key='a/x><title>a</title></article>": "not allowed in attributes values",
    "<title>a</title></article>": "</article> has no begin tag",
    "<article key='a/x'>" + "<i>" * 3000 + "</i>" * 3000 + "</article>": "nested more than 250 deep",
    "<article><title>a</title></article>": "it has no id",
    f"<article key='{'x' * 501}'/>": "longer than 500",
    "<article key='a/x'>" + "<i>" * 300 + "</i>" * 300 + "</article>": "nested more than 250 deep",
}


@pytest.mark.parametrize("split_size", [3000, 1 << 20])
@pytest.mark.parametrize("bad", BAD, ids=lambda bad: ascii(bad[:50]))
def test_a_bad_record_is_named_or_alone_set_aside(bad, split_size):
    xml = dump(*map(article, range(300)), bad + "\n", *map(article, range(300, 600))).encode("utf-8", "surrogateescape")
    offset = len(dump(*map(article, range(300)))) - len("</dblp>\n")
    with pytest.raises(BibmillError, match=f"in.xml: bad record at byte {offset}, line 302: .*{BAD[bad]}"):
        tables(xml, split_size=split_size)
    rows = tables(xml, split_size=split_size, skip_bad=True)
    assert [row["id"] for row in rows["publications"]] == [f"a/{number}" for number in range(600)]
    assert [(row["offset"], row["text"].strip()) for row in rows["rejects"]] == [
        (offset, bad.replace("\udce9", r"\xe9"))
    ]


def test_the_last_record_can_be_set_aside_too():
    rows = tables(dump(article(1), "<article key='a/x'><title>a</title>"), skip_bad=True)
    assert (len(rows["publications"]), len(rows["rejects"])) == (1, 1)


@pytest.mark.parametrize("root", [True, False])
def test_a_file_cut_anywhere_is_an_error_even_when_bad_records_are_skipped(root):
    xml = dump(article(1), article(2)) if root else article(1) + article(2)
    for size in range(xml.index("</article>") + (0 if root else 12), len(xml) - 1):
        with pytest.raises(BibmillError, match="cut off"):
            tables(xml[:size], skip_bad=True)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_off_archive_is_an_error(compress):
    with pytest.raises(BibmillError, match="cut off or damaged"):
        tables(compress(dump(*map(article, range(5000))).encode())[:-6])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ("id,size\n1,2\n", "a table with the columns id, size"),
        ("<dblp></dblp>", "has no dblp record"),
        ('<?xml version="1.0" encoding="klingon"?><dblp/>', "'klingon' is unknown"),
        (dump(article(1)) + "trailing words", "text outside the root"),
    ],
)
def test_what_is_no_dump_gets_its_message(content, message):
    with pytest.raises(BibmillError, match=message):
        tables(content)


def test_entities_come_from_the_doctype_then_a_dtd_beside_the_file_then_html(tmp_path):
    (tmp_path / "my.dtd").write_text(
        '<!ENTITY % more SYSTEM "more.ent">%more;<!ENTITY own "lost"><!ENTITY % ouml "pe">'
    )
    (tmp_path / "more.ent").write_text('<!ENTITY beside "B<sub>&eacute;</sub>"><!ENTITY auml "mine">')
    head = '<!DOCTYPE dblp SYSTEM "https://localhost:1/my.dtd" [<!ENTITY own "O&uuml;">]>'
    (tmp_path / "in.xml").write_text(dump(article(1, "&own; &beside; &auml; &ouml;"), head=head))
    assert titles(tmp_path / "in.xml") == ["Oü Bé mine ö"]


@pytest.mark.parametrize("split_size", [60, SPLIT])
@pytest.mark.parametrize("head", ["", '<?xml version="1.0"?>', '<!DOCTYPE dblp SYSTEM "gone.dtd" [<!ENTITY x "y">]>'])
@pytest.mark.parametrize("root", ["<dblp>{}</dblp>", "{}"])
def test_a_dtd_beside_the_file_need_not_be_named(tmp_path, head, root, split_size):
    (tmp_path / "a broken.dtd").write_text("<!ENTITY own")
    (tmp_path / "my.dtd").write_text('<!ENTITY own "Zo&euml;"><!ENTITY auml "mine">')
    (tmp_path / "more.ent").write_text('<!ENTITY own "lost"><!ENTITY more "M">')
    records = "".join(article(number, "&own; &more; &auml; &ouml;") for number in range(3))
    (tmp_path / "in.xml").write_text(head + root.format(records))
    assert titles(tmp_path / "in.xml", split_size=split_size) == ["Zoë M mine ö"] * 3


@pytest.mark.parametrize("head", ["", '<!DOCTYPE dblp [<!ENTITY own "x">]>'])
def test_the_iso_greek_entities_need_no_dtd(head):
    assert titles(dump(article(1, "&agr;&OHgr;&sfgr;&EEacgr;&udiagr;"), head=head)) == ["αΩςΉΰ"]


@pytest.mark.parametrize("name", ["secret.txt", "secret.ent"])
@pytest.mark.parametrize("way", ['<!ENTITY e SYSTEM "{}">', '<!ENTITY f SYSTEM "{}"><!ENTITY e "&f;">'])
def test_an_entity_that_names_a_file_is_an_error(tmp_path, name, way):
    (tmp_path / name).write_text("secret")
    (tmp_path / "in.xml").write_text(dump(article(1, "&e;"), head=f"<!DOCTYPE dblp [{way.format(tmp_path / name)}]>"))
    with pytest.raises(BibmillError, match="&e; names a file"):
        tables(tmp_path / "in.xml")


def test_a_dtd_may_have_conditional_sections_and_entities_that_lean_on_others(tmp_path):
    dtd = '<?xml version="1.0" encoding="ISO-8859-1"?><!ENTITY % on "INCLUDE"><!ENTITY % own "é"><!ENTITY bad "&none;">'
    dtd += '<![IGNORE[<!ENTITY e "old">]]><![%on;[<!ENTITY e "%own;&ouml;">]]><!ENTITY empty ""><!ENTITY open "<i>">'
    (tmp_path / "my.dtd").write_text(dtd, "latin-1")
    records = (article(number, title) for number, title in enumerate(["&e;&empty;<!-- &open; -->", "&bad;", "&own;"]))
    (tmp_path / "in.xml").write_text(dump(*records, head="<!DOCTYPE dblp PUBLIC 'a' 'my.dtd'>"))
    rows = tables(tmp_path / "in.xml", skip_bad=True)
    assert [row["title"] for row in rows["publications"]] == ["éö"]
    assert [row["reason"] for row in rows["rejects"]] == ["Entity 'none' not defined", "Entity 'own' not defined"]


def test_a_record_may_span_many_splits_but_not_pass_the_limit(monkeypatch):
    xml = dump(article(1), article(2, "x" * 900_000), article(3))
    assert list(map(len, titles(xml, split_size=50_000))) == [1, 900_000, 1]
    monkeypatch.setattr(reader, "MAX_RECORD", 300_000)
    with pytest.raises(BibmillError, match="the limit for a record"):
        tables(xml, split_size=50_000)


def test_a_limit_takes_exactly_the_first_records_and_ignores_later_faults():
    xml = dump(*map(article, range(600)), "<article>&</article>")
    for split_size in (3000, 1 << 20):
        assert len(titles([dump(article("x")), xml], limit=401, split_size=split_size)) == 401


def test_folders_globs_and_archives_are_read_in_natural_order(tmp_path):
    for name in ("u10.xml", "u9.XML.gz", "sub/u1.xml", ".hidden.xml", "dump", "README", "x.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("notes" if name in ("README", "x.png") else dump(article(1)))
    with zipfile.ZipFile(tmp_path / "z.zip", "w") as archive:
        for name in ("b.xml", "a.xml", "__MACOSX/a.xml"):
            archive.writestr(name, dump(article(1)))

    def names(address, notices=None):
        found = find_inputs([f"{tmp_path}/{address}"], ([] if notices is None else notices).append)
        return [input.name.removeprefix(f"{tmp_path}/") for input in found]

    assert names("", notices := []) == ["dump", "sub/u1.xml", "u9.XML.gz", "u10.xml", "z.zip/a.xml", "z.zip/b.xml"]
    assert ".hidden.xml, README, x.png" in notices[0]
    assert names("u*") == ["u9.XML.gz", "u10.xml"]
    with pytest.raises(BibmillError, match="no such file"):
        names("nothing*")
