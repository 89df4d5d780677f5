"""The search services: paging, caps, rates and errors."""

import datetime
import json

import pytest

import bibmill
from bibmill import harvest
from bibmill.harvest.services import SEARCHES
from bibmill.harvest.services.arxiv_query import search_query
from mr.errors import BibmillError, UsageError
from tests.bibmill.harvest import replicas
from tests.bibmill.harvest.web import HANG_UP, Response, ids, rows

REPLICAS = {"crossref": replicas.Crossref, **{name: getattr(replicas, name) for name in list(SEARCHES)[1:]}}
KEY = "an-invented-key"


@pytest.fixture(params=SEARCHES)
def source(request, web, tune):
    """Each service with 25 hits, 10 a page."""
    tune(request.param, page_size=10)
    web.answer = REPLICAS[request.param](25)
    return request.param


@pytest.fixture
def search(duckdb_db):
    return lambda source, **options: harvest.search("tides", source, duckdb_db, **options)


def test_a_limit_is_exact_and_tells_how_many_there_are(search, source, duckdb_db):
    done = search(source, limit=13)
    assert (done.records, done.total, done.added, done.state) == (13, 25, 13, "finished")
    assert done.remarks == ["Stopped at --limit 13; --limit 0 takes all."]
    done = search(source)
    assert (done.records, done.added, done.replaced, done.remarks) == (25, 12, 13, [])
    assert rows(duckdb_db, "SELECT source, count(DISTINCT title) FROM publications GROUP BY ALL") == [(source, 25)]


@pytest.mark.parametrize(("years", "expected"), [("2011", [2011]), ("2011-", [2011, 2012]), ("-2011", [2010, 2011])])
def test_years(search, source, duckdb_db, years, expected):
    search(source, years=years)
    stored = [year for (year,) in rows(duckdb_db, "SELECT year FROM publications ORDER BY year")]
    assert stored == [year for n in range(25) if (year := replicas.day_of(n).year) in expected]


def test_no_hits(web, search, source):
    web.answer = REPLICAS[source](0)
    done = search(source)
    assert (done.records, done.total, done.state, done.remarks) == (0, 0, "finished", [])


def test_temporary_errors_lose_nothing(web, search, source):
    cut = Response('{"message": {"it', headers={"Content-Type": "application/json"})
    web.script = {2: Response("", 429, {"Retry-After": "0"}), 3: Response("<html>Oops", 502), 4: cut, 6: HANG_UP}
    assert search(source).added == 25


def test_a_failure_stores_what_came_and_the_same_call_resumes(web, search, source, duckdb_db):
    first_page = 2 if source == "pubmed" else 1
    web.script = dict.fromkeys(range(first_page + 1, first_page + 6), Response("", 500))
    with pytest.raises(BibmillError, match="HTTP 500.*the same command resumes"):
        search(source)
    assert len(ids(duckdb_db)) == 10 and harvest.status(duckdb_db)[0].state == "stopped"
    done = search(source)
    assert (done.records, done.added, done.replaced) == (25, 15, 0)


def test_a_check_for_bots_with_status_200_is_not_an_empty_list(web, search, source):
    web.answer = lambda request: "<!DOCTYPE html>\n<html><title>Making sure you're not a bot!</title></html>"
    with pytest.raises(BibmillError, match="check for bots"):
        search(source)
    assert len(web.requests) == 1


@pytest.mark.parametrize("name", ["arxiv", "pubmed", "dblp"])
def test_a_cap_is_worked_round(web, tune, search, name):
    tune(name, page_size=7, cap=12)
    web.answer = REPLICAS[name](40, cap=12)
    done = search(name, limit=None)
    assert (done.added, done.total, done.remarks) == (40, 40, [])


def test_a_cap_that_cannot_be_worked_round_is_reported(web, tune, search):
    tune("pubmed", cap=12)
    web.answer = replicas.pubmed(20, cap=12, day=lambda n: datetime.date(2015 + (n >= 15), 1, 1))
    assert search("pubmed").remarks == [
        "PubMed gives only 12 of the 15 hits of 2015-01-01; use narrower words.",
        "PubMed counts 20 records but gave 17.",
    ]


def test_a_page_of_full_size(web, search):
    padding = f"<summary>{'tide ' * 400}</summary></entry>"
    web.answer = lambda request: replicas.arxiv(1000)(request).replace("</entry>", padding)
    assert (search("arxiv").added, len(web.requests)) == (1000, 1)


def test_pages_that_are_shorter_than_asked_for(web, tune, search):
    tune("dblp")
    web.answer = replicas.dblp(25, most=4)
    assert search("dblp").added == 25


def test_an_empty_page_in_mid_list_is_not_the_end(web, tune, search):
    tune("arxiv", page_size=10)
    web.answer, web.script = replicas.arxiv(25), {2: replicas.arxiv_feed(25), 3: replicas.arxiv_feed(0)}
    assert search("arxiv").added == 25
    web.script = dict.fromkeys(range(len(web.requests) + 2, 99), replicas.arxiv_feed(25))
    with pytest.raises(BibmillError, match="an empty page at hit 11 of 25"):
        search("arxiv")


def test_a_count_that_is_a_little_high_is_reported(web, tune, search):
    tune("arxiv", page_size=10)
    web.answer = lambda request: replicas.arxiv(12)(request).replace("Results>12<", "Results>13<")
    assert search("arxiv").remarks == ["arXiv counts 13 records but gave 12."]


@pytest.mark.parametrize("limit", [None, 20])
@pytest.mark.parametrize("mishap", ["lost reply", "expired cursor"])
def test_crossrefs_cursor_is_not_trusted_after_a_mishap(web, tune, search, duckdb_db, mishap, limit):
    def second(request):
        if mishap == "expired cursor":
            web.answer.places.clear()
        response = web.answer(request)
        return response if mishap == "expired cursor" else Response("", 504)

    tune("crossref", page_size=10)
    web.answer, web.script = replicas.Crossref(35), {2: second}
    search("crossref", limit=limit)
    assert ids(duckdb_db) == sorted(f"crossref:10.5555/c.{n}" for n in range(limit or 35))


def test_crossref_gets_the_users_address_and_the_rate_that_it_asks_for(web, tune, search, monkeypatch):
    monkeypatch.setenv("BIBMILL_MAILTO", "ada+x@coasts.test")
    tune("crossref", page_size=10)
    web.answer = replicas.Crossref(25, per_second=5)
    search("crossref")
    assert web.requests[2].time - web.requests[0].time > 0.3
    assert (web.requests[1].query["mailto"], web.requests[1].query["sort"]) == ("ada+x@coasts.test", "score")


def test_openalexs_spent_budget_ends_the_run_at_once(web, search):
    web.answer = lambda request: Response({"error": "Rate limit exceeded"}, 429, {"X-RateLimit-Remaining": "0"})
    with pytest.raises(BibmillError, match="budget is spent.*OPENALEX_API_KEY"):
        search("openalex")
    assert len(web.requests) == 1


@pytest.mark.parametrize(("name", "variable"), [("openalex", "OPENALEX_API_KEY"), ("pubmed", "NCBI_API_KEY")])
@pytest.mark.parametrize("padding", [0, 275])
def test_a_key_is_sent_but_neither_shown_nor_stored(web, search, monkeypatch, tmp_path, name, variable, padding):
    monkeypatch.setenv(variable, KEY)
    complaint = "x" * padding + f"API key invalid: {KEY}"
    web.answer, web.script = REPLICAS[name](150), {2: Response({"error": complaint}, 401)}
    with pytest.raises(BibmillError, match="API key invalid") as error:
        search(name)
    assert all(request.query["api_key"] == KEY for request in web.requests) and KEY[:6] not in str(error.value)
    assert not any(KEY[:6].encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_an_error_inside_a_reply_with_status_200(web, tune, search):
    tune("pubmed")
    web.answer = lambda request: '{"esearchresult": {"ERROR": "Search Backend failed:\nno\x1b[2J connection"}}'
    with pytest.raises(BibmillError, match=r"PubMed: Search Backend failed: no \[2J connection"):
        search("pubmed")


def test_a_reply_of_another_shape_is_a_message(web, tune, search):
    tune("openalex")
    web.answer = lambda request: {"meta": {"count": 1}, "results": [{"title": ["no id"]}] * 2}
    with pytest.raises(BibmillError, match="OpenAlex: a reply of a form that bibmill does not know"):
        search("openalex")


@pytest.mark.parametrize("name", ["crossref", "openalex", "arxiv", "pubmed"])
def test_one_odd_record_does_not_bar_the_way(web, tune, search, duckdb_db, name):
    def answer(request):
        reply = replica(request)
        body = reply.body if isinstance(reply, Response) else reply
        if isinstance(body, str):
            return body.replace("Tides of coast 3<", "Ebb & flow<")
        for item in body.get("results") or body.get("message", {}).get("items", ()):
            if '"Tides of coast 3"' in json.dumps(item):
                item.update(id=None, DOI=None, title="Ebb & flow")
        return json.dumps(body)

    tune(name, page_size=10)
    web.answer, replica = answer, REPLICAS[name](25)
    done = search(name)
    assert done.added == 24 and "rejects" in done.remarks[0]
    assert rows(duckdb_db, "SELECT text LIKE '%Ebb & flow%' FROM rejects") == [(True,)]


def test_pubmed_may_have_no_record_for_an_id_that_it_finds(web, tune, search):
    tune("pubmed", page_size=10)
    web.answer, web.script = replicas.pubmed(25), {3: "<PubmedArticleSet>\n</PubmedArticleSet>"}
    assert search("pubmed").remarks == ["PubMed counts 25 records but gave 15."]


def test_arxivs_other_ways_to_throttle(web, tune, search):
    tune("arxiv")
    web.answer, web.script = replicas.arxiv(5), {1: Response("", 406), 2: "Rate exceeded."}
    with pytest.raises(BibmillError, match="blocks a client"):
        search("arxiv")
    assert len(web.requests) == 1 and search("arxiv").added == 5


def test_a_stop_word_does_not_empty_a_search_of_arxiv(web, duckdb_db):
    web.answer = lambda request: replicas.arxiv(0 if "all:of" in request.query["search_query"] else 5)(request)
    assert harvest.search("theory of mind", "arxiv", duckdb_db).added == 5
    with pytest.raises(UsageError, match="does not index any of the words"):
        harvest.search("to be or not to be", "arxiv", duckdb_db)


def test_openalexs_limit_per_second_is_no_spent_budget(web, search):
    busy = {
        "error": "Rate limit exceeded",
        "message": "Too many per second",
        "dailyRemainingUsd": 1,
        "creditsRequired": 1,
    }
    spent = busy | {"message": "Insufficient budget. Resets at midnight UTC."}
    web.answer, web.script = replicas.openalex(5), {1: Response(busy, 429), 4: Response(spent, 429)}
    assert search("openalex").added == 5
    with pytest.raises(BibmillError, match="budget is spent"):
        search("openalex")


def test_openalex_is_asked_for_the_authors_that_its_list_leaves_out(web, search, duckdb_db):
    def work(number, authors):
        people = [{"raw_author_name": f"Ada Quill{n}"} for n in range(authors)]
        return {"id": f"https://openalex.org/W{number}", "title": f"Tides {number}", "authorships": people}

    listed = {"meta": {"count": 3}, "results": [work(1, 100), work(2, 99), work(3, 100)]}
    gone = Response({"error": "Not found"}, 404)
    web.answer = lambda request: {"/works": listed, "/works/W1": work(1, 130), "/works/W3": gone}[request.path]
    search("openalex")
    assert rows(duckdb_db, "SELECT count(*) FROM authorships GROUP BY publication_id ORDER BY publication_id") == [
        (130,),
        (99,),
        (100,),
    ]


@pytest.mark.parametrize("count", [0, 3])
def test_pubmed_says_which_terms_it_left_out(web, tune, search, count):
    def warned(request):
        lists = {
            "errorlist": {"phrasesnotfound": ["tidez"], "fieldsnotfound": []},
            "warninglist": {"quotedphrasesnotfound": ['"ebb tide"'], "outputmessages": ["No items found."]},
        }
        return {"esearchresult": web.answer(request)["esearchresult"] | lists}

    tune("pubmed")
    web.answer, web.script = replicas.pubmed(count), {1: warned}
    assert search("pubmed").remarks == [
        "PubMed did not find, and left out, the term tidez.",
        'PubMed did not find the phrase "ebb tide".',
    ]


def test_dblps_challenge_page_names_a_way_out(web, search):
    web.answer = lambda request: "<!DOCTYPE html><title>Making sure you're not a bot!</title>"
    with pytest.raises(BibmillError, match="drops.dagstuhl.de.*--source openalex"):
        search("dblp")


def test_a_hit_keeps_what_an_earlier_state_had(web, tune, search, duckdb_db):
    def richer(request):
        reply = replicas.openalex(1)(request)
        for item in reply["results"]:
            item["abstract_inverted_index"] = {"Tides": [0], "turn.": [1]}
        return reply

    tune("openalex")
    for web.answer in (richer, replicas.openalex(1)):
        search("openalex")
    assert rows(duckdb_db, "SELECT abstract FROM publications") == [("Tides turn.",)]


def test_a_search_of_arxiv_that_resumes_without_its_limit_misses_nothing(web, tune, search):
    tune("arxiv", page_size=10)
    web.answer, web.script = replicas.arxiv(25), dict.fromkeys(range(2, 7), Response("", 500))
    with pytest.raises(BibmillError):
        search("arxiv", limit=20)
    assert search("arxiv", limit=None).records == 25


def test_a_dblp_hit_does_not_replace_the_fuller_record_of_a_dump(web, tune, search, duckdb_db, tmp_path):
    record = '<article key="journals/coasts/Q1" mdate="2020-01-01"><title>From the dump</title></article>'
    (tmp_path / "dblp.xml").write_text(f"<dblp>{record}</dblp>")
    bibmill.load(tmp_path / "dblp.xml", duckdb_db)
    web.answer = replicas.dblp(3)
    assert search("dblp").added == 2
    assert rows(duckdb_db, "SELECT title FROM publications WHERE id LIKE '%Q1'") == [("From the dump",)]


def test_one_work_from_two_services_counts_once(web, tune, db):
    for name in ("crossref", "openalex"):
        tune(name)
        web.answer = REPLICAS[name](3)
        harvest.search("tides", name, db, prefix="lit_")
    assert rows(db, "SELECT count(*) AS n, count(duplicate_of) AS d FROM lit_publications") == [(6, 3)]
    assert rows(db, "SELECT author, papers FROM lit_author_year ORDER BY 1") == [("Ada Quill", 3), ("Bo Reed", 3)]
    assert (len(harvest.status(db, prefix="lit_")), harvest.status(db)) == (2, [])


@pytest.mark.parametrize(
    ("words", "terms"),
    [
        ("graph drawing", "all:graph AND all:drawing"),
        ('"graph drawing" (cat:cs.CG OR planar)', 'all:"graph drawing" AND ( cat:cs.CG OR all:planar )'),
        ('au:"Ada Quill" ANDNOT ti:tides', 'au:"Ada Quill" ANDNOT ti:tides'),
        ('BERT: a "model', "all:BERT AND all:model"),
        ("theory of mind", "all:theory AND all:mind"),
        ('The graph OR the network ("of the" -) au:Will', "all:graph OR all:network AND au:Will"),
        ('"theory of mind" in-context', 'all:"theory of mind" AND all:in-context'),
        ("ti:(graph OR network) tides", "( ti:graph OR ti:network ) AND all:tides"),
        ("graph NOT planar AND NOT (title:tree", "all:graph ANDNOT all:planar ANDNOT ( ti:tree )"),
        ("doi:10.1145/123) submittedDate:[2020 TO 2021]", "doi:10.1145/123 AND submittedDate:[2020 TO 2021]"),
    ],
)
def test_arxivs_syntax(words, terms):
    assert search_query(words) == terms


@pytest.mark.parametrize(
    "options", [{"source": "scholar"}, {"years": "2021-2019"}, {"years": "last year"}, {"words": " "}, {"limit": -1}]
)
def test_wrong_usage(web, duckdb_db, options):
    with pytest.raises(UsageError):
        harvest.search(**{"words": "tides", "source": "dblp", "db": duckdb_db, **options})
    assert web.requests == []
