"""What a crawl visits and what it stores."""

import asyncio
import gzip
from pathlib import Path

import pytest

from bibmill import harvest
from mr.errors import BibmillError, UsageError
from tests.bibmill.harvest.web import Response, crawl, dois, journal, listing, paper, redirect, rows, stored_dois

ABSTRACT = "We measured the tides of an invented coast for a year, and found that they come in twice on most days."


def test_it_goes_through_the_pagination_to_the_papers_and_later_finds_the_new_ones(web, db):
    web.answer = journal(12)
    done = crawl(web, db)
    assert (done.state, done.records, done.added) == ("finished", 12, 12)
    assert done.pages == {"done": 15, "waiting": 0, "failed": 0, "skipped": 0}
    assert len(web.targets()) == len(set(web.targets())) == 16
    assert rows(db, "SELECT source, title, year, venue, url FROM publications WHERE doi = '10.5555/c.7'") == [
        ("web", "Tides of coast 7", 2020, "Coasts", web.url + "/article/7")
    ]

    web.answer, web.requests = journal(17), []
    assert crawl(web, db).added == 5
    assert sorted(web.targets("/article")) == [f"/article/{n}" for n in range(12, 17)]
    assert stored_dois(db) == dois(range(17))
    assert rows(db, "SELECT author, papers FROM author_year ORDER BY author") == [("Ada Quill", 17), ("Bo Reed", 17)]


def test_a_limit_is_exact_and_a_higher_one_resumes(web, duckdb_db):
    web.answer = journal(30)
    done = crawl(web, duckdb_db, limit=7)
    assert (done.state, stored_dois(duckdb_db), len(web.targets("/article"))) == ("stopped", dois(range(7)), 7)
    assert "--limit 7" in done.remarks[0]
    assert crawl(web, duckdb_db).state == "finished"
    assert len(stored_dois(duckdb_db)) == len(web.targets("/article")) == 30


@pytest.mark.parametrize(
    ("options", "papers"),
    [({}, []), ({"depth": 2}, [1, 2, 3]), ({"depth": 2, "follow": ["/issue/a", r"/article/\d"]}, [1, 2])],
)
def test_depth_and_follow(web, duckdb_db, options, papers):
    pages = {
        "/archive": '<html><a href="/issue/a">2019</a> <a href="/issue/b">2020</a>',
        "/issue/a": listing(["/article/1"], "/issue/a?page=2"),
        "/issue/a?page=2": listing(["/article/2"]),
        "/issue/b": listing(["/article/3"]),
    }
    web.answer = journal(0, pages=pages)
    done = crawl(web, duckdb_db, "/archive", **options)
    assert sorted(web.targets("/article")) == [f"/article/{n}" for n in papers]
    assert papers or "--depth 2" in done.remarks[0]


def test_it_leaves_menus_files_nofollow_and_a_papers_own_links(web, duckdb_db):
    more = '<a href="/about">About</a> <a href="/article/8.pdf">PDF</a> <a rel="nofollow" href="/article/9">Nine</a>'
    pages = {"/contents": listing(["/article/1"], more=more), "/article/1": paper(1, body=listing(["/article/2"]))}
    web.answer = journal(0, pages=pages)
    crawl(web, duckdb_db, depth=1)
    assert web.targets() == ["/robots.txt", "/contents", "/article/1"]


def test_nofollow_as_a_header(web, duckdb_db):
    page = Response(listing(["/article/1"]), headers={"X-Robots-Tag": "noindex, nofollow"})
    web.answer = journal(0, pages={"/contents": page})
    assert crawl(web, duckdb_db).pages["done"] == 1


def test_it_stays_on_its_hosts_unless_given_more(web, serve, duckdb_db):
    other = serve(journal(9))
    links = [other.url + "/article/1", other.url + "/article/4", "/article/2", "/article/3"]
    web.answer = journal(0, pages={"/contents": listing(links), "/article/2": redirect(other.url + "/article/2")})
    done = crawl(web, duckdb_db)
    assert (other.requests, stored_dois(duckdb_db)) == ([], dois([3]))
    assert "--host" in done.problems[0].reason and other.url.removeprefix("http://") in done.remarks[0]
    crawl(web, duckdb_db, hosts=other.url)
    assert stored_dois(duckdb_db) == dois([1, 2, 3, 4])


def test_a_start_page_may_have_moved_to_another_host(web, serve, duckdb_db):
    moved = serve(journal(7))
    web.answer = lambda request: redirect(moved.url + request.target)
    crawl(web, duckdb_db, limit=2)
    assert crawl(web, duckdb_db).records == 7


def test_a_redirect_that_sets_a_cookie_and_comes_back(web, duckdb_db):
    pages = {
        "/article/0": lambda request: paper(0) if request.headers.get("Cookie") == "ok=1" else redirect("/cookie"),
        "/cookie": redirect("/article/0", **{"Set-Cookie": "ok=1"}),
    }
    web.answer = journal(1, pages=pages)
    assert crawl(web, duckdb_db).records == 1


def refresh(content, more=""):
    return f'<html><head><meta HTTP-EQUIV="REFRESH" content="{content}"><title>Redirecting</title></head>{more}</html>'


def test_a_doi_leads_through_a_page_that_refreshes_to_its_paper(web, serve, duckdb_db):
    publisher = serve(journal(9))
    hub = {"/hub": refresh("2; url='/on?a=1&amp;b=2'"), "/on?a=1&b=2": redirect(publisher.url + "/article/7")}
    web.answer = journal(0, pages={"/10.5555/c.7": redirect("/hub"), **hub})
    assert crawl(web, duckdb_db, "/10.5555/c.7", depth=0).pages["done"] == 1
    assert rows(duckdb_db, "SELECT url FROM publications") == [(publisher.url + "/article/7",)]


def test_a_refresh_keeps_to_the_rules_of_a_redirect(web, serve, duckdb_db):
    other = serve(journal(9))
    pages = [
        Response("<html>", headers={"Refresh": "0;/article/20"}),
        paper(1, body=refresh("0; url=/article/21")),
        refresh(f"0; url={other.url}/article/2"),
        refresh("0; url=/private"),
        refresh("0; url=/loop"),
    ]
    more = {"/robots.txt": "User-agent: *\nDisallow: /private", "/loop": refresh("0; url=/article/4")}
    web.answer = journal(5, pages={f"/article/{n}": page for n, page in enumerate(pages)} | more)
    loop, elsewhere, private = (problem.reason for problem in crawl(web, duckdb_db).problems)
    assert "10 redirects" in loop and "--host" in elsewhere and "robots.txt" in private
    assert (stored_dois(duckdb_db), other.requests) == (dois([1, 20]), [])


def test_a_page_in_another_encoding_than_it_says_is_not_stored_garbled(web, duckdb_db):
    page = Response(paper(0, title="Über Gezeiten"), headers={"Content-Type": "text/html; charset=ISO-8859-1"})
    web.answer = journal(2, pages={"/article/0": page})
    (problem,) = crawl(web, duckdb_db).problems
    assert "its text is not cp1252" in problem.reason and stored_dois(duckdb_db) == dois([1])


def test_one_page_under_several_spellings_is_asked_for_once(web, duckdb_db):
    spellings = ["/article/1?a=1&b=2", "/x/../article/1?b=2&a=1#top", "/article/1?a=1&utm_source=z&b=2"]
    web.answer = journal(0, pages={"/contents": listing(spellings)})
    crawl(web, duckdb_db)
    assert web.targets("/article") == ["/article/1?a=1&b=2"]


@pytest.mark.parametrize(
    ("crawls", "doi"),
    [
        (["rich poor"], "10.5555/C.1"),
        (["rich", "poor"], "10.5555/C.1"),
        (["rich poor"], None),
        (["poor rich"], None),
        (["poor", "rich"], None),
    ],
)
def test_two_pages_of_a_paper_are_two_records_and_one_work(web, duckdb_db, crawls, doi):
    title = "Tidal mixing in nine shallow lagoons over three winters"
    rich = paper(1, title=title, abstract=ABSTRACT, keywords="tides; coasts", volume="4")
    poor = paper(1, title=title, authors=["Ada Quill"], issue="2", doi=doi)
    web.answer = journal(0, pages={"/rich": rich, "/poor": poor})
    for names in crawls:
        harvest.crawl([f"{web.url}/{name}" for name in names.split()], duckdb_db, delay=0, concurrency=1)
    assert rows(duckdb_db, "SELECT count(*) FROM publications WHERE id LIKE 'hash:%'") == [(2,)]
    assert rows(duckdb_db, "SELECT doi, abstract, volume, number FROM works") == [("10.5555/c.1", ABSTRACT, "4", "2")]
    assert rows(duckdb_db, "SELECT author FROM credits ORDER BY position") == [("Ada Quill",), ("Bo Reed",)]


def test_a_compressed_page_in_the_encoding_that_its_header_names(web, duckdb_db):
    page = paper(1, title="潮汐与海岸研究", authors=["王小明"]).replace('<meta charset="utf-8">', "").encode("gbk")
    headers = {"Content-Type": "text/html; charset=GBK", "Content-Encoding": "gzip"}
    web.answer = journal(1, pages={"/article/0": Response(gzip.compress(page), 200, headers)})
    crawl(web, duckdb_db)
    assert rows(duckdb_db, "SELECT doc_title, doc_authors FROM documents") == [("潮汐与海岸研究", "王小明")]


def test_a_sites_own_selectors(web, duckdb_db, tmp_path):
    (tmp_path / "site.toml").write_text('[coasts]\naddress = "/article/"\ntitle = ".x"\nauthors = ".y"\n')
    web.answer = journal(1, pages={"/article/0": '<html><p class="x">On tides</p><p class="y">Ada Quill</p>'})
    crawl(web, duckdb_db, sites=[tmp_path / "site.toml"])
    assert rows(duckdb_db, "SELECT doc_title, doc_authors FROM documents") == [("On tides", "Ada Quill")]


def test_pagination_without_an_end_is_left_and_reported(web, duckdb_db):
    def endless(request):
        following = f"/contents?page={int(request.query.get('page', 0)) + 1}"
        return listing(["/article/1"], following) if request.path == "/contents" else journal(2)(request)

    web.answer = endless
    done = crawl(web, duckdb_db)
    assert (done.records, len(web.targets("/contents"))) == (1, 27)
    assert "no new link" in done.problems[0].reason


def test_a_deleted_database_is_filled_again(web, duckdb_db):
    web.answer = journal(6)
    crawl(web, duckdb_db)
    Path(duckdb_db).unlink()
    assert crawl(web, duckdb_db).added == 6


def test_restart_reads_every_page_again(web, duckdb_db):
    web.answer = journal(2)
    crawl(web, duckdb_db)
    web.answer = journal(2, pages={"/article/1": paper(1, abstract=ABSTRACT)})
    assert crawl(web, duckdb_db, restart=True).added == 1
    assert rows(duckdb_db, "SELECT title, abstract FROM works ORDER BY title") == [
        ("Tides of coast 0", None),
        ("Tides of coast 1", ABSTRACT),
    ]


def test_a_database_that_cannot_be_written_shows_before_any_request(web, tmp_path):
    (tmp_path / "notes.duckdb").write_text("not a database")
    with pytest.raises(BibmillError, match="notes.duckdb"):
        crawl(web, tmp_path / "notes.duckdb")
    assert web.requests == [] and not list(tmp_path.glob("*.harvests"))


def test_it_runs_inside_a_notebooks_event_loop(web, duckdb_db):
    async def cell():
        return crawl(web, duckdb_db)

    web.answer = journal(1)
    assert asyncio.run(cell()).records == 1


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [("/", {"follow": "("}, "regular expression"), ("/", {"concurrency": 0}, "above 0"), ("x/", {}, "web address")],
)
def test_wrong_usage(web, duckdb_db, path, options, message):
    with pytest.raises(UsageError, match=message):
        crawl(web, duckdb_db, path, **options)


def test_real_landing_pages(web, duckdb_db, shared_data):
    pages = {f"/article/{n}": path.read_bytes() for n, path in enumerate((shared_data / "web/pages").iterdir())}
    web.answer = journal(len(pages), pages=pages)
    assert crawl(web, duckdb_db).added == len(pages)
