import gzip
import random
import re
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from bibmill.loading import download as module
from bibmill.loading.download import download
from bibmill.pages import read_page
from bibmill.progress import Progress
from mr.errors import BibmillError

DUMP = b"<dblp>" + random.Random(1).randbytes(150_000).hex().encode() + b"</dblp>"
CHALLENGE = (
    b"<!doctype html><html><head><title>Just a moment...</title></head><body>Checking your browser</body></html>"
)
HTML = {"Content-Type": "text/html"}


class Handler(BaseHTTPRequestHandler):
    """Serves `body` with ranges. Each request first uses up an entry of `script`, which changes that one reply."""

    def do_GET(self):
        site = self.server
        site.asked.append(self.headers)
        step = site.script.pop(0) if site.script else {}
        body, status = step.get("body", site.body), step.get("status", 200)
        headers = step.get("headers", site.headers).copy()
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if wanted and status == 200 and (site.heedless or self.headers["If-Range"] in headers.values()):
            start, size = int(wanted[1]), len(body)
            body, status = body[start:][: step.get("most")], 206 if start < size else 416
            headers["Content-Range"] = f"bytes {start}-{start + len(body) - 1}/{size}" if body else f"bytes */{size}"
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        site.sent += len(body[: step.get("cut")])
        self.wfile.write(body[: step.get("cut")])
        if step.get("stall"):
            site.over.wait(5)

    def log_message(self, *_):
        pass


class Told(Progress):
    def __init__(self):
        self.notices, self.steps = [], []

    def say(self, notice):
        self.notices.append(notice)

    def advance(self, stage, done, total, records=None):
        self.steps.append((done, total))


@pytest.fixture
def site(monkeypatch, tmp_path):
    monkeypatch.setenv("no_proxy", "*")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.headers, server.heedless = DUMP, {"ETag": '"one"'}, False
    server.script, server.asked, server.pauses, server.sent = [], [], [], 0
    server.over, server.told, server.host = threading.Event(), Told(), f"127.0.0.1:{server.server_port}"
    monkeypatch.setattr(module, "sleep", server.pauses.append)

    def get(path="/dump.xml", scheme="http://"):
        input = download(scheme + server.host + path, tmp_path / "downloads", server.told)
        server.name = input.name
        return Path(input.address).read_bytes()

    server.get = get
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


def test_a_file_comes_whole_with_progress(site):
    assert site.get() == DUMP
    assert site.told.steps[-1] == (len(DUMP), len(DUMP))
    assert site.asked[0]["Accept-Encoding"] == "identity"


@pytest.mark.parametrize("headers", [{"ETag": '"one"'}, {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}])
def test_it_resumes_after_any_number_of_breaks_that_bring_bytes(site, headers):
    site.headers, site.script = headers, [{"cut": 20_000}] * 12
    assert site.get() == DUMP
    assert site.sent == len(DUMP) + 12


def test_the_next_run_resumes_and_a_whole_file_is_only_confirmed(site):
    site.script = [{"cut": 100_000}] + [{"status": 503, "body": b""}] * 5
    with pytest.raises(BibmillError, match="answered 503. Try again later. What came so far is kept"):
        site.get()
    assert site.pauses == [1, 2, 4, 8, 16]
    assert site.get() == site.get() == DUMP
    assert site.sent == len(DUMP) + 2


@pytest.mark.parametrize("heedless", [False, True])
@pytest.mark.parametrize("new", [DUMP.upper(), b"<dblp/>"], ids=["same size", "shorter"])
def test_a_file_that_changed_is_never_spliced(site, heedless, new):
    site.script = [{"cut": 100_000, "body": DUMP, "headers": {"ETag": '"one"'}}]
    site.body, site.headers, site.heedless = new, {"ETag": '"two"'}, heedless
    assert site.get() == new


@pytest.mark.parametrize("headers", [{}, {"ETag": 'W/"one"'}])
def test_without_a_strong_validator_it_starts_again(site, headers):
    site.headers, site.script = headers, [{"cut": 100_000}]
    assert site.get() == DUMP
    assert "Range" not in site.asked[1]


def test_a_server_may_send_less_than_the_range(site):
    site.script = [{"cut": 1000}, {"most": 1000}]
    assert site.get() == DUMP


def test_a_server_that_never_gets_further_is_given_up(site):
    site.headers, site.script = {}, [{"cut": 1000}] * 50
    with pytest.raises(BibmillError, match="the connection broke"):
        site.get()
    assert len(site.asked) == 6


def test_silence_times_out(site, monkeypatch):
    monkeypatch.setattr(module, "TIMEOUTS", (5, 0.5))
    site.script = [{"cut": 1000, "stall": True}]
    assert site.get() == DUMP
    assert "did not answer in time" in site.told.notices[0]


def test_retry_after_is_obeyed_within_reason(site):
    site.script = [{"status": 429, "headers": {"Retry-After": wait}} for wait in ("7", "soon", "3600")]
    with pytest.raises(BibmillError, match="answered 429"):
        site.get()
    assert site.pauses == [7, 2]


@pytest.mark.parametrize("status", [401, 403, 404, 204])
def test_a_refusal_is_not_tried_again(site, status):
    site.script = [{"status": status, "body": b""}]
    with pytest.raises(BibmillError, match=f"answered {status}"):
        site.get()
    assert len(site.asked) == 1


def test_redirects_are_followed_but_not_for_ever(site):
    moved = {"status": 302, "headers": {"Location": "/elsewhere"}, "body": b""}
    site.script = [moved, {"cut": 1000}, moved]
    assert site.get() == DUMP
    assert site.sent == len(DUMP) + 1
    site.script = [moved] * 40
    with pytest.raises(BibmillError, match="in a loop"):
        site.get()


PACKED = gzip.compress(DUMP)


@pytest.mark.parametrize(
    ("path", "sent", "expected"),
    [("/d.xml", PACKED, DUMP), ("/d.xml.gz", PACKED, PACKED), ("/d.xml.gz", gzip.compress(PACKED), PACKED)],
    ids=["for the transfer", "the file's own", "both"],
)
def test_content_encoding(site, path, sent, expected):
    site.body, site.script = sent, [{"cut": 5000}]
    site.headers["Content-Encoding"] = "gzip"
    assert site.get(path) == expected
    assert site.sent == len(sent) + 1


@pytest.mark.parametrize("path", ["/dblp.xml.gz", "/dblp.xml", "/get?id=1"])
@pytest.mark.parametrize(
    ("page", "what"), [(CHALLENGE, "a check for robots"), (b"<html><h1>Down for maintenance</h1>", "a web page")]
)
def test_a_page_in_place_of_the_file_is_an_error(site, path, page, what):
    site.script = [{"body": page}]
    with pytest.raises(BibmillError, match=f"sent {what}"):
        site.get(path)
    assert site.get(path) == DUMP


def test_a_challenge_does_not_cost_the_part_that_came(site):
    site.script = [{"cut": 100_000}, {"body": CHALLENGE, "headers": HTML}]
    with pytest.raises(BibmillError, match="a web page"):
        site.get()
    assert site.get() == DUMP
    assert site.asked[-1]["Range"] == "bytes=99999-"


def test_a_papers_page_comes_in_the_encoding_of_its_header(site):
    page = '<html><meta name="citation_title" content="铁路物流"><meta name="citation_author" content="王小明">'
    site.body, site.headers = page.encode("gbk"), {"Content-Type": "text/html; charset=gbk"}
    assert read_page(site.get("/article-p1.xml")).publication.title == "铁路物流"


def test_a_header_that_names_the_wrong_encoding_garbles_nothing(site):
    page = '<html><meta name="citation_title" content="Über Gezeiten"><meta name="citation_author" content="Zoë Quill">'
    site.body, site.headers = page.encode(), {"Content-Type": "text/html; charset=ISO-8859-1"}
    assert read_page(site.get("/article")).publication.title == "Über Gezeiten"


def test_credentials_are_sent_but_never_shown_or_kept(site, tmp_path):
    site.script = [{"cut": 1000}]
    assert site.get("/dump.xml?key=s3cret", "http://ann:s3cret@") == DUMP
    assert site.asked[0]["Authorization"] == "Basic YW5uOnMzY3JldA=="
    assert site.name == f"http://{site.host}/dump.xml"
    site.script = [{"status": 500}] * 6
    with pytest.raises(BibmillError) as failed:
        site.get("/dump.xml?key=s3cret", "http://ann:s3cret@")
    with pytest.raises(BibmillError, match="not valid") as invalid:
        site.get("/dump.xml", "http://ann:s3cret/x@")
    kept = [f"{path} {path.read_bytes()}" for path in tmp_path.rglob("*") if path.is_file()]
    assert "s3cret" not in " ".join([str(failed.value), str(invalid.value), *site.told.notices, *kept])


def test_https_needs_a_trusted_certificate_and_stays_encrypted(site, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    site.socket = context.wrap_socket(site.socket, server_side=True)
    with pytest.raises(BibmillError, match="certificate is not trusted"):
        site.get(scheme="https://")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    site.script = [{"cut": 50_000}]
    assert site.get(scheme="https://") == DUMP
    site.script = [{"status": 302, "headers": {"Location": f"http://{site.host}/"}, "body": b""}]
    with pytest.raises(BibmillError, match="without encryption"):
        site.get(scheme="https://")


def test_a_folder_that_cannot_be_written_is_named(site, tmp_path):
    (tmp_path / "downloads").write_text("a file")
    with pytest.raises(BibmillError, match="cannot be saved in"):
        site.get()


def test_dblps_challenge_page_names_its_releases(site):
    site.body = CHALLENGE
    with pytest.raises(BibmillError, match="https://drops.dagstuhl.de/"):
        site.get("/xml/dblp.xml.gz")
