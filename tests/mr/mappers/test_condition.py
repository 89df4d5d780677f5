import gzip
import json

import duckdb
import pytest

import bibmill
from mr.errors import UsageError
from mr.sources.json import crossref, openalex
from tests.pipeline import tables

WORKS = "".join(
    json.dumps(
        {
            "id": f"https://openalex.org/W{n}",
            "title": f"Title {n}",
            "publication_year": 2000 + n if n else None,
            "abstract_inverted_index": {f"word{n}": [0]},
            "authorships": [
                {"raw_author_name": f"A{n}", "institutions": [{"display_name": f"U{n}", "country_code": country}]}
            ],
            "keywords": [{"display_name": "Tides"}] * (n % 2),
            "topics": [{"display_name": "Surf", "field": {"display_name": f"Field {n}"}}],
        }
    )
    + "\n"
    for n, country in enumerate(["NL", "NL", "BE", None])
)
DBLP = (
    "<dblp>"
    + "".join(f'<article key="a/{n}"><author>A</author><title>T</title><year>200{n}</year></article>' for n in range(4))
    + '<www key="homepages/1"><author>A</author><title>Home Page</title></www></dblp>'
)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"years": "2002-"}, [2, 3]),
        ({"years": "-2001"}, [1]),
        ({"keep": "'NL' IN countries"}, [0, 1]),
        ({"keep": "'NL' NOT IN countries", "years": (2001, 2002)}, [2]),
        ({"keep": "list_contains(keywords, 'Tides') AND institutions[1] <> 'U1'"}, [3]),
        ({"keep": "abstract LIKE '%2' OR 'Field 0' IN topics OR 'A3' IN authors"}, [0, 2, 3]),
        ({"keep": "year > 2050"}, []),
    ],
)
def test_which_records_are_kept(options, kept):
    rows = tables(WORKS, **options)
    assert [(row["id"], row["abstract"]) for row in rows["publications"]] == [
        (f"openalex:W{n}", f"word{n}") for n in kept
    ]
    assert [row["name"] for row in rows["authorships"]] == [f"A{n}" for n in kept]


def test_an_export():
    ris = "".join(f"TY  - JOUR\nTI  - T{n}\nKW  - k{n}\nER  - \n" for n in range(3))
    assert [row["title"] for row in tables(ris, keep="'k1' IN keywords")["publications"]] == ["T1"]


def test_a_load_remembers_its_condition(tmp_path, duckdb_db):
    (dump := tmp_path / "dblp.xml").write_text(DBLP)
    first = bibmill.load(dump, duckdb_db, years=2001)
    assert (first.records, first.added, first.filtered, first.repeated, first.outside) == (5, 2, 3, 0, {})
    assert bibmill.load(dump, duckdb_db, years="2001-2001").skipped == 1
    assert bibmill.load(dump, duckdb_db, keep="year = 2003").added == 1
    with pytest.raises(bibmill.BibmillError, match="--replace would leave none"):
        (other := tmp_path / "works.jsonl").write_text(WORKS)
        bibmill.load(other, duckdb_db, years=1900, replace=True)
    assert bibmill.load(other, duckdb_db, years=1900).filtered == 4
    with duckdb.connect(duckdb_db) as db:
        assert db.sql("SELECT year FROM publications ORDER BY 1").fetchall() == [(2001,), (2003,)]
        assert db.sql("SELECT kept FROM loads WHERE number = 2").fetchall() == [("year = 2003",)]


def test_a_first_load_that_keeps_nothing(tmp_path, duckdb_db):
    (dump := tmp_path / "works.jsonl").write_text(WORKS)
    assert bibmill.load(dump, duckdb_db, years=1900).added == 0


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ("yaer = 1", "It has the columns"),
        ("title", "is no condition"),
        ("true; DROP TABLE x", "cannot be applied"),
        ("title::INTEGER > 0", "Could not convert"),
    ],
)
def test_a_wrong_condition(keep, message):
    with pytest.raises(UsageError, match=message):
        tables(WORKS, keep=keep)


def test_flattened_xml_has_no_condition():
    with pytest.raises(UsageError, match="would be flattened"):
        tables("<items><item><year>1</year></item></items>", years=2000)


@pytest.mark.parametrize(
    "keep", ["year % 2 = 0", "abstract LIKE '%the%'", "len(rors) > 1", "len(keywords) > 2", "len(topics) > 2"]
)
@pytest.mark.parametrize("sample", ["openalex-works.jsonl.gz", "crossref/*.json.gz"])
def test_skipping_the_large_fields_does_not_change_what_is_kept(shared_data, monkeypatch, sample, keep):
    content = gzip.decompress(min((shared_data / "json").glob(sample)).read_bytes())
    kept = tables(content, keep=keep)
    for source in (openalex.SOURCE, crossref.SOURCE):
        monkeypatch.setattr(source.fields, "costly", {})
    assert kept == tables(content, keep=keep)
