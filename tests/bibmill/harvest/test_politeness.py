"""How a crawl treats a site, and what it does when the site fails. Times are checked only as lower bounds."""

import gzip
import threading
import time
from email.utils import formatdate

import pytest

from bibmill import harvest
from bibmill.harvest.crawler import crawl as crawl_module
from bibmill.retries import retry_after
from mr.errors import BibmillError
from tests.bibmill.harvest.web import HANG_UP, Response, crawl, dois, journal, redirect, stored_dois

CAPTCHA = "<html><title>Just a moment...</title><p>Please verify that you are human.</p></html>"


def span(requests):
    return requests[-1].time - requests[0].time


def test_by_default_it_names_itself_and_asks_once_a_second(web, duckdb_db, monkeypatch):
    monkeypatch.setenv("BIBMILL_MAILTO", "ada@coasts.test")
    web.answer = journal(1)
    harvest.crawl(web.url + "/contents", duckdb_db)
    assert web.targets() == ["/robots.txt", "/contents", "/article/0"] and span(web.requests) > 1.7
    agent = web.requests[-1].headers["User-Agent"]
    assert agent.startswith("bibmill/") and "ada@coasts.test" in agent


def test_as_many_requests_are_under_way_as_it_is_told_and_no_more(web, duckdb_db):
    gate, now, most = threading.Barrier(4, timeout=20), set(), []

    def answer(request):
        if request.path.startswith("/article"):
            now.add(request.path)
            most.append(len(now))
            gate.wait()
            now.remove(request.path)
        return journal(12, per_page=12)(request)

    web.answer = answer
    assert crawl(web, duckdb_db, concurrency=4).records == 12
    assert max(most) == 4


def test_robots_txt_holds_for_links_and_redirects(web, duckdb_db):
    rules = "\ufeffUser-agent: bibmill\r\nDisallow: /article/1\r\nCrawl-delay: 0.1\r\n\r\nUser-agent: *\r\nDisallow: /"
    web.answer = journal(4, pages={"/robots.txt": rules, "/article/2": redirect("/article/11")})
    done = crawl(web, duckdb_db)
    assert stored_dois(duckdb_db) == dois([0, 3]) and web.targets("/article/1") == [] and span(web.requests) > 0.3
    assert [(problem.state, problem.reason) for problem in done.problems] == [("skipped", "robots.txt forbids it")] * 2
    assert crawl(web, duckdb_db, robots=False, retry_failed=True).records == 4


@pytest.mark.parametrize(
    ("robots", "message"),
    [(Response("", 500), "did not give its robots.txt"), ("User-agent: *\nDisallow: /", "robots.txt forbids it")],
)
def test_a_site_whose_rules_forbid_all_or_cannot_be_read_is_left_alone(web, duckdb_db, robots, message):
    web.answer = journal(2, pages={"/robots.txt": robots})
    with pytest.raises(BibmillError, match=message):
        crawl(web, duckdb_db)
    assert set(web.targets()) == {"/robots.txt"}
    web.answer = journal(2)
    assert crawl(web, duckdb_db).records == 2


def test_retry_after_holds_back_every_request_to_the_host(web, duckdb_db):
    web.answer, web.script = journal(4), {3: Response("", 429, {"Retry-After": "1"})}
    assert crawl(web, duckdb_db, concurrency=1).records == 4
    assert span(web.requests[2:4]) >= 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": " 120"}, 120),
        ({"Retry-After": formatdate(1000, usegmt=True), "Date": formatdate(970, usegmt=True)}, 30),
        ({"Retry-After": formatdate(0, usegmt=True)}, 0),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "-5"}, None),
        ({}, None),
    ],
)
def test_the_forms_of_retry_after(headers, seconds):
    assert retry_after(headers) == seconds


def test_a_host_that_asks_for_a_long_pause_ends_the_run(web, duckdb_db):
    web.answer, web.script = journal(4), {4: Response("", 503, {"Retry-After": "7200"})}
    with pytest.raises(BibmillError, match="left alone for 120 minutes"):
        crawl(web, duckdb_db, concurrency=1)
    assert len(web.requests) == 4
    assert crawl(web, duckdb_db).records == 4


def test_temporary_errors_are_tried_again_after_ever_longer_waits(web, duckdb_db):
    cut = Response("<html>", headers={"Content-Length": 999, "Connection": "close"})
    web.answer, web.script = journal(1), {3: Response("", 500), 4: cut, 5: HANG_UP, 6: Response("", 502)}
    assert crawl(web, duckdb_db).records == 1
    assert span(web.requests[2:]) > 0.01 + 0.02 + 0.04


def test_failed_pages_keep_their_reasons_and_can_be_retried(web, duckdb_db):
    bomb = Response(gzip.compress(b" " * (21 << 20), 1), headers={"Content-Encoding": "gzip"})
    errors = {
        "HTTP 404 Not Found": None,
        "HTTP 500 Internal Server Error": Response("", 500),
        "a reply of more than 20 MB": bomb,
        "more than 10 redirects": redirect("/article/3"),
        "a redirect to something that is not a web address": redirect("mailto:ada@coasts.test"),
        "a login page": '<html><title>Sign in</title><form><input type="password"></form>',
        "not a web page but application/pdf": Response("%PDF", headers={"Content-Type": "application/pdf"}),
    }
    web.answer = journal(8, pages={f"/article/{n}": page for n, page in enumerate(errors.values())})
    done = crawl(web, duckdb_db)
    assert [problem.reason for problem in done.problems] == list(errors)
    assert done.pages == {"done": 3, "waiting": 0, "failed": 6, "skipped": 1}
    assert len(web.targets("/article/0")) == 1 and len(web.targets("/article/1")) == 5
    assert harvest.status(duckdb_db)[0].problems == done.problems

    web.answer = journal(8)
    assert crawl(web, duckdb_db).records == 1
    done = crawl(web, duckdb_db, retry_failed=True)
    assert (done.problems, stored_dois(duckdb_db), len(web.targets("/article/7"))) == ([], dois(range(8)), 1)


def test_a_reply_that_drips_for_ever_is_given_up(web, duckdb_db):
    def dripping():
        while True:
            yield b"<p>"
            time.sleep(0.02)

    web.answer = lambda request: Response(dripping())
    with pytest.raises(BibmillError, match="no whole reply within 0.1 s"):
        crawl(web, duckdb_db, timeout=0.1, robots=False)


def test_a_host_that_goes_down_leaves_the_rest_waiting(web, duckdb_db, monkeypatch):
    monkeypatch.setattr(crawl_module, "MAX_UNAVAILABLE", 2)
    monkeypatch.setattr("bibmill.harvest.rate_limit.SLOWEST", 0.01)
    web.answer = journal(20, per_page=20, pages={f"/article/{n}": Response("", 503) for n in range(3, 20)})
    with pytest.raises(BibmillError, match=r"keeps failing \(HTTP 503"):
        crawl(web, duckdb_db, concurrency=1)
    assert stored_dois(duckdb_db) == dois(range(3)) and harvest.status(duckdb_db)[0].pages["waiting"] >= 14


@pytest.mark.parametrize("status", [200, 403, 503])
def test_at_a_captcha_it_stops_and_later_resumes(web, duckdb_db, status):
    web.answer = journal(20, per_page=20, pages={"/article/3": Response(CAPTCHA, status)})
    with pytest.raises(BibmillError, match="shows a captcha at .*/article/3"):
        crawl(web, duckdb_db, concurrency=1)
    assert stored_dois(duckdb_db)[:3] == dois(range(3)) and len(web.targets("/article")) <= 5
    assert len(web.targets("/article/3")) == 1
    (stopped,) = harvest.status(duckdb_db)
    assert (stopped.state, stopped.problems[0].state) == ("stopped", "waiting")

    with pytest.raises(BibmillError, match="captcha"):  # the page that still has one now comes last
        crawl(web, duckdb_db, concurrency=1)
    assert len(stored_dois(duckdb_db)) >= 18
    web.answer = journal(20, per_page=20)
    assert crawl(web, duckdb_db).records == 20


def test_one_publishers_captcha_does_not_stop_the_dois_of_another(web, serve, duckdb_db):
    closed, open_ = serve(lambda request: None if request.path == "/robots.txt" else CAPTCHA), serve(journal(9))
    resolved = {f"/doi/{n}": redirect(f"{(closed if n < 4 else open_).url}/article/{n}") for n in range(9)}
    web.answer = journal(0, pages=resolved)
    with pytest.raises(BibmillError, match=f"{closed.server_port} shows a captcha"):
        harvest.crawl([web.url + path for path in resolved], duckdb_db, delay=0, concurrency=1)
    assert stored_dois(duckdb_db) == dois(range(4, 9)) and len(closed.targets("/article")) <= 2
    assert harvest.status(duckdb_db)[0].pages["waiting"] == 4


def test_a_visit_that_is_called_off_leaves_robots_txt_to_the_others(web, serve, duckdb_db):
    def slow(request):
        time.sleep(1.5)

    def captcha(request):
        time.sleep(0.1)
        return CAPTCHA

    other = serve(journal(2, pages={"/robots.txt": slow}))
    web.answer = journal(0, pages={"/moved": redirect(other.url + "/article/0"), "/closed": captcha})
    with pytest.raises(BibmillError, match="captcha"):
        harvest.crawl([web.url + "/moved", web.url + "/closed", other.url + "/article/1"], duckdb_db, delay=0)
    assert dois([1])[0] in stored_dois(duckdb_db)


@pytest.mark.parametrize("name", ["cloudflare_acs", "cnki_2026_verify", "recaptcha_pmc"])
def test_real_captchas(web, duckdb_db, shared_data, name):
    web.answer = journal(0, pages={"/contents": (shared_data / f"web/blocked/{name}.html").read_bytes()})
    with pytest.raises(BibmillError, match="captcha"):
        crawl(web, duckdb_db)


def test_the_environments_proxy_is_used(web, serve, duckdb_db, monkeypatch):
    proxy = serve(journal(1))
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.delenv("no_proxy")
    assert crawl(web, duckdb_db).records == 1
    assert web.requests == [] and proxy.requests[-1].target == web.url + "/article/0"
