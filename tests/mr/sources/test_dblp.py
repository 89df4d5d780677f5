import datetime
import json
from collections import Counter

import pytest
from lxml import etree

from tests.pipeline import tables


def dblp(*records):
    return tables(f"<dblp>{''.join(records)}</dblp>")


def paper(key, *authors, year=2020):
    return f"<article key='{key}'>{''.join(f'<author>{a}</author>' for a in authors)}<year>{year}</year></article>"


def person(key, *names):
    return f"<www key='homepages/{key}'>{''.join(f'<author>{name}</author>' for name in names)}</www>"


def values(rows):
    return [tuple(row.values()) for row in rows]


def test_a_publication():
    rows = dblp("""<inproceedings mdate="2021-02-03" key="conf/vldb/M20" publtype="informal">
        <editor>E One</editor><author orcid="0000-0001">J&uuml;rgen  M&#252;ller 0001</author><author> </author>
        <author>B</author><editor>E Two</editor>
        <title>H<sub>2</sub>O
           &amp; <i>more</i></title><title>Second</title><pages>1-9</pages><year>2020</year><year>2021</year>
        <publisher>P</publisher><journal/><booktitle>VLDB</booktitle><volume>007</volume>
        <ee type="oa" label='a "b"'>https://example.org/x</ee><ee>https://doi.org/10.1/AB%3C%C3%89</ee>
        <ee>https://doi.org/10.1/later</ee><url>db/x.html</url></inproceedings>""")
    assert rows["publications"] == [
        {
            **{"id": "conf/vldb/M20", "source": "dblp", "type": "inproceedings", "subtype": "informal"},
            **{"title": "H2O & more", "year": 2020, "venue": "VLDB", "venue_key": "conf/vldb", "volume": "007"},
            **{"number": None, "pages": "1-9", "doi": "10.1/ab<é", "url": "https://example.org/x", "abstract": None},
            **{"modified": datetime.date(2021, 2, 3), "duplicate_of": None, "cited_by": None},
        }
    ]
    assert [row[1:6] for row in values(rows["authorships"])] == [
        ("editor", 1, "E One", None, None),
        ("author", 1, "Jürgen Müller 0001", "0000-0001", None),
        ("author", 2, "B", None, None),
        ("editor", 2, "E Two", None, None),
    ]
    assert [row[1:] for row in values(rows["extras"])] == [
        (3, "author", None, None),
        (7, "title", "Second", None),
        (10, "year", "2021", None),
        (11, "publisher", "P", None),
        (12, "journal", None, None),
        (15, "ee", "https://example.org/x", json.dumps({"type": "oa", "label": 'a "b"'})),
        (16, "ee", "https://doi.org/10.1/AB%3C%C3%89", None),
        (17, "ee", "https://doi.org/10.1/later", None),
        (18, "url", "db/x.html", None),
    ]


def test_cites_are_citations_and_no_extras():
    rows = dblp(
        "<book key='a'><cite label='Codd70'>journals/cacm/Codd70</cite><note>n</note><cite>...</cite></book>",
        f"<book key='b'><cite>{'x' * 501}</cite><cite>a</cite></book>",
        "<www key='homepages/1'><cite>a</cite></www>",
    )
    assert values(rows["citations"]) == [
        ("a", 1, "journals/cacm/Codd70", None, "Codd70"),
        ("a", 2, None, None, None),
        ("b", 1, "a", None, None),
    ]
    assert [row[:3] for row in values(rows["extras"])] == [
        ("a", 2, "note"),
        ("b", 1, "cite"),
        ("homepages/1", 1, "cite"),
    ]


def test_a_home_page_is_a_person_and_any_keyed_element_is_a_record():
    rows = dblp(
        "<www key='homepages/1' publtype='disambiguation'><author>A</author><author>B</author><note>n</note></www>",
        "<www key='homepages/2'><crossref>homepages/1</crossref></www>",
        "<software key='conf/x'><title>New kind</title></software>",
    )
    assert values(rows["persons"]) == [("homepages/1", "A", "disambiguation"), ("homepages/2", None, None)]
    assert values(rows["person_names"]) == [("homepages/1", 1, "A"), ("homepages/1", 2, "B")]
    assert [(row["type"], row["venue_key"]) for row in rows["publications"]] == [("software", None)]


def test_a_year_that_cannot_be_read_is_kept_in_extras():
    rows = dblp(paper("a/1", "A", year="1999/2000"))
    assert values(rows["extras"]) == [("a/1", 2, "year", "1999/2000", None)]
    assert values(rows["author_year"]) == [("A", None, 1, 1, 1.0)]


def test_aliases_fold_only_where_one_person_lists_the_name():
    rows = dblp(
        paper("a/1", "Old", "Shared", "Other"),
        paper("a/2", "other", "New"),
        person(1, "New", "Old", "Shared", "Other"),
        person(2, "Second", "Shared"),
        person(3, "Other"),
    )
    assert values(rows["author_year"]) == [
        ("New", 2020, 2, 1, 0.833333333),
        ("Other", 2020, 1, 0, 0.333333333),
        ("Shared", 2020, 1, 0, 0.333333333),
        ("other", 2020, 1, 1, 0.5),
    ]


def test_author_year_is_the_same_when_summed_in_partitions(monkeypatch):
    records = [paper(f"a/{n}", f"A{n % 7}", f"B{n % 5}", year=2000 + n % 3) for n in range(60)] + [
        person(1, "A1", "B2")
    ]
    whole = dblp(*records)["author_year"]
    monkeypatch.setattr("mr.pipeline.author_year.PARTITION", 10)
    assert dblp(*records)["author_year"] == whole and len(whole) == 33


def test_the_last_record_of_a_key_wins():
    first = f"<dblp>{paper('a/1', 'Gone')}{person(1, 'Gone', 'Kept')}</dblp>"
    rows = tables([first, f"<dblp>{paper('a/1', 'Lost')}{paper('a/1', 'Kept', year=2001)}{person(1, 'Kept')}</dblp>"])
    assert values(rows["author_year"]) == [("Kept", 2001, 1, 1, 1.0)]
    assert len(rows["publications"]) == len(rows["authorships"]) == len(rows["person_names"]) == 1


@pytest.mark.parametrize("name", ["bfg-2019", "demo-2020", "new-layout-head", "old-layout-3.7mb", "som-2023"])
def test_every_field_of_a_real_file_is_in_some_table(shared_data, name):
    path = shared_data / "dblp" / f"{name}.xml"
    body = path.read_bytes().split(b'"dblp.dtd">')[-1]
    xml = f'<!DOCTYPE x SYSTEM "{path.with_name("dblp.dtd")}"><x>'.encode() + body + b"</x>"
    root = etree.fromstring(xml, etree.XMLParser(load_dtd=True, resolve_entities=True))
    records = {record.get("key"): record for record in root.iterfind(".//*[@key]")}
    written = Counter((key, field.xpath("normalize-space()")) for key, record in records.items() for field in record)

    rows = tables(path, split_size=150_000)
    stored = Counter((row["record_id"], row["value"] or "") for row in rows["extras"])
    stored.update((row["publication_id"], row["name"]) for row in rows["authorships"])
    stored.update((row["person_id"], row["name"]) for row in rows["person_names"])
    stored.update((row["publication_id"], row["cited_id"] or "...") for row in rows.get("citations", ()))
    columns = ("title", "year", "venue", "volume", "number", "pages")
    stored.update((row["id"], str(row[c])) for row in rows["publications"] for c in columns if row[c] is not None)
    assert stored == written
