"""The values that each service's records give, from invented awkward ones and from recorded replies."""

import pyarrow as pa
import pytest

from bibmill import harvest
from mr.errors import BibmillError
from mr.sources.json import items
from tests.bibmill.harvest import replicas
from tests.bibmill.harvest.web import Response, rows

COLUMNS = "SELECT id, type, subtype, title, year, venue, pages, doi, abstract FROM publications ORDER BY id"
PEOPLE = "SELECT role, name, orcid, affiliation FROM authorships ORDER BY role, position"


@pytest.fixture
def given(web, tune, duckdb_db):
    """Harvests some replies, and gives a function for the rows of a query."""

    def given(source, *replies, limit=None):
        tune(source)
        web.script = dict(enumerate(replies, 1))
        harvest.search("tides", source, duckdb_db, limit=limit)
        return lambda sql: rows(duckdb_db, sql)

    return given


@pytest.fixture
def recorded(shared_data):
    return lambda name: (shared_data / "web/api" / name).read_bytes()


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("<jats:title>Abstract</jats:title><jats:p>One.</jats:p><jats:p>Two.</jats:p>", "One. Two."),
        ("H&lt;sub&gt;2&lt;/sub&gt;O &amp; <i>ice</i>", "H2O & ice"),
        ("if a <b and c> d, p<0.05 in R&D&notes", "if a <b and c> d, p<0.05 in R&D&notes"),
    ],
)
def test_markup_goes_and_text_stays(marked, plain):
    assert items.plain(pa.array([marked]))[0].as_py() == plain


def test_crossref(given):
    chapter = {
        "DOI": "10.5555/AB<1>",
        "type": "book-chapter",
        "title": ["CO<sub>2</sub> at sea"],
        "subtitle": ["A survey"],
        "container-title": ["Notes on Coasts", "Salt &amp; Sand"],
        "issued": {"date-parts": [[None]]},
        "published": {"date-parts": [[2019, 4]]},
        "updated-by": [{"type": "retraction"}],
        "page": "3-9",
        "author": [
            {"given": "Ada", "family": "Quill", "suffix": "Jr.", "ORCID": "https://orcid.org/0000-0002-1825-0097"},
            {"given": "小明", "family": "王", "affiliation": [{"name": "Port A"}, {"id": []}, {"name": "Port B"}]},
            {"name": "The Tide Group"},
            {"family": "Ōta"},
        ],
        "editor": [{"given": "Bø", "family": "Reed"}],
    }
    bare = {"DOI": "10.5555/z", "title": ["Half \ud83d"]}
    query = given("crossref", {"message": {"total-results": 2, "next-cursor": "c", "items": [chapter, bare]}})
    assert query(COLUMNS)[0][:3] == ("crossref:10.5555/ab<1>", "incollection", "retracted")
    assert [row[3:5] for row in query(COLUMNS)] == [("CO2 at sea: A survey", 2019), ("Half \ufffd", None)]
    assert [row[5:8] for row in query(COLUMNS)] == [("Salt & Sand", "3-9", "10.5555/ab<1>"), (None, None, "10.5555/z")]
    assert query(PEOPLE) == [
        ("author", "Ada Quill Jr.", "0000-0002-1825-0097", None),
        ("author", "王小明", None, "Port A; Port B"),
        ("author", "The Tide Group", None, None),
        ("author", "Ōta", None, None),
        ("editor", "Bø Reed", None, None),
    ]


def test_openalex(given):
    work = {
        "id": "https://openalex.org/W7",
        "doi": None,
        "title": "Tides",
        "type": "article",
        "is_retracted": True,
        "publication_year": 2021,
        "primary_location": {"source": {"type": "conference", "display_name": "TIDES"}},
        "biblio": {"first_page": "5", "last_page": "5"},
        "abstract_inverted_index": {"tide": [1, 4], "The": [0], "follows": [2], "the": [3]},
        "authorships": [{"author": None, "raw_author_name": "Quill, Ada", "institutions": [{"display_name": "Port"}]}],
        "keywords": [{"display_name": "Tide"}],
        "mesh": [{"descriptor_name": "Oceans"}, {"descriptor_name": "Oceans"}],
    }
    query = given("openalex", {"meta": {"count": 1, "next_cursor": None}, "results": [work]})
    assert query(COLUMNS) == [
        ("openalex:W7", "inproceedings", "retracted", "Tides", 2021, "TIDES", "5", None, "The tide follows the tide")
    ]
    assert query(PEOPLE) == [("author", "Ada Quill", None, "Port")]
    assert query("SELECT keyword, scheme FROM keywords ORDER BY position") == [("Tide", "openalex"), ("Oceans", "mesh")]


def test_openalex_is_asked_for_the_authors_that_a_list_leaves_out(given):
    def work(count):
        return {"id": "https://openalex.org/W7", "authorships": [{"raw_author_name": f"A B{n}"} for n in range(count)]}

    query = given("openalex", {"meta": {"count": 1, "next_cursor": None}, "results": [work(100)]}, work(130))
    assert query("SELECT count(*) FROM authorships") == [(130,)]


def test_dblp(given):
    infos = [
        "<authors><author>Bo O&amp;apos;Reed 0001</author></authors><title>Salt &amp;amp; Sand</title>"
        "<venue>TIDES</venue><type>Editorship</type><key>conf/tides/2020</key><ee>http://a.test/?a=1&amp;para=2</ee>",
        "<type>Books and Theses</type><key>phd/xx/Quill20</key>",
    ]
    query = given("dblp", replicas.dblp_result(2, infos))
    assert query("SELECT type, title, venue_key, url FROM publications ORDER BY id") == [
        ("proceedings", "Salt & Sand", "conf/tides", "http://a.test/?a=1&para=2"),
        ("phdthesis", None, None, None),
    ]
    assert query(PEOPLE) == [("editor", "Bo O'Reed 0001", None, None)]


@pytest.mark.parametrize(
    ("source", "names", "count", "sample"),
    [
        ("crossref", [f"crossref_cursor_p{n}.json" for n in (1, 2, 3)], 60, None),
        ("crossref", ["crossref_search.json"], 3, ("crossref:10.36948/ijfmr.2021.v03i04.42911", 2021, "Jwalin Thaker")),
        ("openalex", ["openalex_search.json"], 3, ("openalex:W3212386989", 2022, "Meng-Hao Guo")),
        ("arxiv", ["arxiv_p1.xml", "arxiv_p2.xml"], 20, None),
        ("pubmed", ["pubmed_esearch.json", "pubmed_efetch.xml"], 3, None),
        ("dblp", ["dblp_search.xml"], 3, ("journals/npl/WangSLZWWLL25", 2025, "Xiaohui Wang")),
    ],
)
def test_recorded_replies(given, recorded, source, names, count, sample):
    query = given(source, *map(recorded, names), limit=count)
    assert query("SELECT count(*), count(title) FILTER (title NOT LIKE '%</%') FROM publications") == [(count, count)]
    firsts = "SELECT id, year, name FROM publications JOIN authorships ON id = publication_id AND position = 1"
    assert sample is None or sample in query(firsts)


@pytest.mark.parametrize(
    ("source", "name", "status", "message"),
    [
        ("arxiv", "arxiv_error.xml", 400, "incorrect id format for abc"),
        ("arxiv", "arxiv_error.xml", 200, "incorrect id format for abc"),
        ("crossref", "crossref_bad_cursor.json", 404, "Cursor specified but it is invalid"),
    ],
)
def test_recorded_errors(given, recorded, source, name, status, message):
    with pytest.raises(BibmillError, match=message):
        given(source, Response(recorded(name), status))
