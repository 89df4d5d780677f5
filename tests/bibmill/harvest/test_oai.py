import pytest

from bibmill import harvest
from mr.errors import BibmillError, UsageError
from tests.bibmill.harvest.replicas import Repository
from tests.bibmill.harvest.web import Response, rows

TITLES = "SELECT title FROM publications ORDER BY title"


def oai(web, db, path="/oai", **options):
    return harvest.oai(web.url + path, db, delay=0, **options)


def test_next_time_only_what_changed(web, db):
    web.answer = repository = Repository(10)
    done = oai(web, db)
    assert (done.added, done.total, len(web.requests)) == (10, 10, 3)

    repository.now, later = "2024-03-01T00:00:00Z", "2024-02-01T12:00:00Z"  # the second in which the first round began
    repository.records |= {1: (later, None), 2: (later, "A better title"), 10: (later, "A new one")}
    done = oai(web, db)
    assert (done.records, done.added, done.replaced, done.deleted) == (3, 1, 1, 1)
    assert rows(db, TITLES)[:4] == [("A better title",), ("A new one",), ("Tides of coast 0",), ("Tides of coast 3",)]
    assert (oai(web, db).records, web.requests[-1].query["from"]) == (0, "2024-02-29T23:59:59Z")


@pytest.mark.parametrize(("by_second", "options"), [(False, {}), (True, {"until": "2030-01-01"})])
def test_from_is_a_day_where_seconds_would_be_refused(web, duckdb_db, by_second, options):
    web.answer = Repository(2, by_second=by_second)
    oai(web, duckdb_db, **options)
    assert (oai(web, duckdb_db, **options).records, web.requests[-1].query["from"]) == (0, "2024-02-01")


def test_a_round_that_did_not_end_does_not_count(web, duckdb_db):
    web.answer = Repository(10)
    assert oai(web, duckdb_db, limit=9).added == 9
    web.script = {len(web.requests) + 2: Response("", 403)}
    with pytest.raises(BibmillError, match="HTTP 403"):
        oai(web, duckdb_db)
    web.answer.now = "2025-01-01T00:00:00Z"
    assert oai(web, duckdb_db).added == 1
    oai(web, duckdb_db)
    assert web.requests[-1].query["from"].startswith("2024-02-01")


def test_an_expired_token_starts_the_list_again(web, duckdb_db):
    web.answer = Repository(10)
    web.script = {3: web.answer.error("badResumptionToken")}
    assert oai(web, duckdb_db).added == 10


def test_a_list_that_cannot_be_finished_is_an_error(web, duckdb_db):
    repository = Repository(10)
    expired = repository.error("badResumptionToken")
    web.answer = lambda request: expired if "resumptionToken" in request.query else repository(request)
    with pytest.raises(BibmillError, match="tokens keep expiring"):
        oai(web, duckdb_db)
    first = repository(web.requests[0])
    web.answer = lambda request: first
    with pytest.raises(BibmillError, match="circle"):
        oai(web, duckdb_db)


def test_a_pause_and_a_page_without_records_are_not_the_end(web, duckdb_db):
    def empty(request):
        token = request.query["resumptionToken"].replace("&", "&amp;")
        return web.answer.reply(f"<ListRecords><resumptionToken>{token}</resumptionToken></ListRecords>")

    web.answer, web.script = Repository(10), {2: Response("Busy", 503, {"Retry-After": "0"}), 3: empty}
    assert oai(web, duckdb_db).added == 10


def test_a_control_character_does_not_bar_the_way(web, duckdb_db):
    web.answer = Repository(0)
    web.answer.records = {0: ("2024-01-01", "Ebb\x0band&#12;flow&#10;at&#x1B;sea&#233;")}
    oai(web, duckdb_db)
    assert rows(duckdb_db, TITLES) == [("Ebb and flow at seaé",)]


def test_a_record_that_cannot_be_read_is_set_aside(web, duckdb_db):
    repository = Repository(10)
    web.answer = lambda request: repository(request).body.replace("<identifier>oai:coasts.test:5</identifier>", "")
    done = oai(web, duckdb_db)
    assert done.added == 9 and "rejects" in done.remarks[0]
    assert rows(duckdb_db, "SELECT input, text LIKE '%coast 5%' FROM rejects") == [(done.command, True)]


@pytest.mark.parametrize("flaw", [b"&", b"\xe9", b"<i>", b"&nowhere;"])
def test_an_ill_formed_record_does_not_bar_the_way(web, duckdb_db, flaw):
    repository = Repository(10)
    web.answer = lambda request: repository(request).body.encode().replace(b"coast 5", b"coast 5 " + flaw)
    assert oai(web, duckdb_db).added == 9
    assert rows(duckdb_db, "SELECT text LIKE '%coast 5%' FROM rejects") == [(True,)]


def test_a_bad_record_that_comes_twice_is_set_aside_once(web, db):
    repository = Repository(3)
    web.answer = lambda request: repository(request).body.replace("coast 1", "coast 1 & 2")
    for _ in range(2):
        oai(web, db, restart=True)
    assert rows(db, "SELECT count(*) FROM rejects") == [(1,)]


def test_a_reply_that_is_cut_off_is_asked_for_again(web, duckdb_db):
    web.answer = Repository(10)
    web.script = {2: lambda request: web.answer(request).body.partition("<resumptionToken")[0]}
    assert oai(web, duckdb_db).added == 10


def test_other_formats_than_dublin_core(web, duckdb_db):
    def answer(request):
        name = request.query["metadataPrefix"]
        header = "<header><identifier>oai:arXiv.org:2001.00001</identifier></header>"
        metadata = f"<metadata><{name}><id>2001.00001</id><title>Tides</title></{name}></metadata>"
        return Repository(0).reply(f"<ListRecords><record>{header}{metadata}</record></ListRecords>")

    web.answer = answer
    with pytest.raises(BibmillError, match="does not read <marc> records"):
        oai(web, duckdb_db, metadata_prefix="marc")
    oai(web, duckdb_db, metadata_prefix="arXiv")
    assert rows(duckdb_db, "SELECT id, source, title FROM publications") == [("arxiv:2001.00001", "arxiv", "Tides")]


def test_a_request_copied_from_the_browser(web, duckdb_db):
    web.answer = Repository(2)
    done = oai(web, duckdb_db, "/index.php?page=oai&verb=ListRecords&metadataPrefix=oai_dc&set=a:b", since="2023-01-01")
    arguments = {"page": "oai", "verb": "ListRecords", "metadataPrefix": "oai_dc", "set": "a:b", "from": "2023-01-01"}
    assert (done.added, web.requests[0].query) == (2, arguments)


def test_errors_name_their_cause(web, duckdb_db):
    web.answer = Repository(2)
    with pytest.raises(BibmillError, match="cannotDisseminateFormat: No."):
        oai(web, duckdb_db, metadata_prefix="arXiv")
    with pytest.raises(UsageError, match="2024-12-31"):
        oai(web, duckdb_db, since="last week")
    web.answer = lambda request: "<html><title>Our repository</title></html>"
    with pytest.raises(BibmillError, match="wrong address"):
        oai(web, duckdb_db)


def test_recorded_replies(web, duckdb_db, shared_data):
    names = ["listrecords_p1", "badResumptionToken", "listrecords_p1", "noRecordsMatch"]
    replies = [(shared_data / f"web/api/oai_{name}.xml").read_bytes() for name in names]
    web.script = {n: Response(reply, 200 if n % 2 else 422) for n, reply in enumerate(replies, 1)}
    done = oai(web, duckdb_db)
    assert (done.added, done.remarks) == (50, [f"127.0.0.1:{web.server_port} counts 1,345,244 records but gave 50."])


def test_arxivs_repository_is_asked_slowly_and_not_again_after_a_406(web, duckdb_db, monkeypatch):
    monkeypatch.setattr("bibmill.harvest.services.arxiv.DELAY", 0.3)
    web.script = {1: Response("", 500), 2: Response("", 406)}
    with pytest.raises(BibmillError, match="blocks a client"):
        harvest.oai(web.url, duckdb_db, metadata_prefix="arXiv", delay=0)
    first, second = web.requests
    assert second.time - first.time > 0.25
