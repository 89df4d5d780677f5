"""The parts of the report that depend on the sources."""

import lxml.html

import bibmill
from bibmill.queries.reader import Reader
from bibmill.queries.selection import Selection
from bibmill.report.facts import gather
from bibmill.report.prisma import prisma
from bibmill.report.topics import Topics, topics
from mr.model.publication import Affiliation, Citation, Publication
from tests.library import MARKUP, ROOT, SAMPLE, store

WOS = ROOT / "examples" / "wos-sample.txt"
SECOND_SEARCH = """title,authors,year,doi
Counting floes from orbit,"Marrowgate, Ilse",2020,10.5555/ice.3
Brine channels in young ice,"Marrowgate, Ilse",2022,10.5555/ice.9
"""


def rows(page, section):
    lines = page.xpath(f"//section[@id='{section}']//tr[td]")
    return [[text for cell in line if (text := cell.text_content().strip())] for line in lines]


def caption(page, section):
    return " ".join(page.xpath(f"//section[@id='{section}']/p")[0].text_content().split())


def test_two_searches(db, tmp_path):
    (tmp_path / "second.csv").write_text(SECOND_SEARCH)
    bibmill.load([WOS, tmp_path / "second.csv"], db)
    with bibmill.connect(db) as library:
        page = lxml.html.parse(library.report(tmp_path / "report.html"))
        selection = Selection(Reader(library.database), years="-2021")
        keywords = topics(selection, gather(selection)).keywords
    assert page.xpath("//ol[@class='flow']//b/text()") == ["7", "1", "6"]
    assert rows(page, "prisma") == [["1 wos-sample.txt", *"554–1"], ["2 second.csv", *"2211–"]]
    assert [row[-1] for row in rows(page, "cited")] == ["41", "17", "9", "3", "2"]
    assert rows(page, "countries") == [["Denmark", "3"], ["Canada", "2"]]
    assert rows(page, "institutions") == [["Univ Nordhavn", "3"], ["Lakeshore Inst Technol", "2"]]
    for section in ("cited", "keywords", "countries", "institutions"):
        assert "5 of the 6 publications" in caption(page, section)
    assert "dblp" not in page.getroot().text_content()
    assert (keywords.papers, keywords.links) == ({"sea ice": 3, "tides": 3}, {("sea ice", "tides"): 2})
    assert [keywords.per_year["tides", year] for year in range(2018, 2022)] == [1, 1, 0, 1]


def test_captions_name_local_citations_and_index_terms_and_a_rare_field_is_left_out(duckdb_db, tmp_path):
    terms = [(MARKUP, "mesh"), ("Humans", "mesh")]
    works = [Publication("file", id=f"w{n}", year=2020, keywords=terms, citations=[Citation("old")]) for n in range(25)]
    works.append(Publication("file", id="old", title=MARKUP, affiliations=[Affiliation(None, "Tide Lab", "DK")]))
    with bibmill.connect(store(duckdb_db, works)) as library:
        page = lxml.html.parse(library.report(tmp_path / "report.html"))
    assert page.xpath("//section/@id") == ["years", "cited", "keywords", "clusters", "quality"]
    assert rows(page, "cited") == [[MARKUP, "25"]]
    assert "in this database only" in caption(page, "cited")
    assert "index terms" in caption(page, "keywords")
    assert not page.xpath("//script | //img")


def test_dblp_is_asked_nothing_more(duckdb_db):
    bibmill.load(SAMPLE, duckdb_db)
    with bibmill.connect(duckdb_db) as library:
        selection = Selection(Reader(library.database))
        facts = gather(selection)
    # The connection is closed, so any query would fail.
    assert (topics(selection, facts), prisma(selection.reader, facts)) == (Topics(), None)
