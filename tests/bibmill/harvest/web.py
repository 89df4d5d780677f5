"""Real HTTP servers on loopback, and a journal's site to serve. All names and papers are invented."""

import json
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import bibmill
from bibmill import harvest


@dataclass
class Request:
    target: str
    headers: dict
    time: float

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))


@dataclass
class Response:
    body: object = ""  # text, bytes, JSON's dict, or an iterator of bytes to send in its own time
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG_UP = Response(status=0)


class Server(ThreadingHTTPServer):
    """`answer` gives a Response, a body or None (404) for a Request. `script` overrules it for numbered requests."""

    request_queue_size = 128

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.script, self.requests = answer or (lambda request: None), {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # as from a harvest that is killed
            super().handle_error(request, client_address)

    def targets(self, start="/"):
        return [request.target for request in self.requests if request.target.startswith(start)]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        request = Request(self.path, dict(self.headers), time.monotonic())
        with self.server.lock:
            self.server.requests.append(request)
            scripted = self.server.script.get(len(self.server.requests))
        response = scripted(request) if callable(scripted) else scripted or self.server.answer(request)
        if not isinstance(response, Response):
            response = Response("Not found", 404) if response is None else Response(response)
        if response is HANG_UP:
            self.close_connection = True
            return
        body = json.dumps(response.body) if isinstance(response.body, dict) else response.body
        body = body.encode() if isinstance(body, str) else body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response(response.status)
        for name, value in {"Content-Type": "text/html", **length, **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.writelines([body] if isinstance(body, bytes) else body)

    def log_message(self, *_):
        pass


def redirect(to, **headers):
    return Response("", 302, {"Location": to, **headers})


def paper(number, authors=("Ada Quill", "Bo Reed"), body="", **tags):
    tags = {
        "title": f"Tides of coast {number}",
        "journal_title": "Coasts",
        "publication_date": "2020/01/02",
        "doi": f"10.5555/c.{number}",
        **tags,
    }
    pairs = [*((name, value) for name, value in tags.items() if value), *(("author", name) for name in authors)]
    head = "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in pairs)
    return f'<html><head><meta charset="utf-8">{head}</head><body>{body}</body></html>'


def listing(links, following=None, more=""):
    items = "".join(f'<li><h3><a href="{link}">A study of some coast or other</a></h3></li>' for link in links)
    turn = f'<a rel="next" href="{following}">Next</a>' if following else ""
    return f"<html><title>Contents</title><ul>{items}</ul>{turn}{more}</html>"


def journal(count, per_page=5, pages=None):
    """/contents?page=N lists /article/N. `pages` has other answers by target."""

    def answer(request):
        if request.target in (pages or {}):
            page = pages[request.target]
            return page(request) if callable(page) else page
        if request.path == "/contents":
            number = int(request.query.get("page", 0))
            first, end = number * per_page, min(count, (number + 1) * per_page)
            following = f"/contents?page={number + 1}" if end < count else None
            return listing([f"/article/{n}" for n in range(first, end)], following)
        return paper(int(request.path.rpartition("/")[2])) if request.path.startswith("/article/") else None

    return answer


def crawl(web, db, path="/contents", **options):
    return harvest.crawl(web.url + path, db, **{"delay": 0, **options})


def rows(db, sql):
    with bibmill.connect(db) as database:
        return [tuple(row.values()) for row in database.sql(sql).to_pylist()]


def ids(db):
    return sorted(key for (key,) in rows(db, "SELECT id FROM publications"))


def stored_dois(db):
    return sorted(doi for (doi,) in rows(db, "SELECT doi FROM publications"))


def dois(numbers):
    return sorted(f"10.5555/c.{number}" for number in numbers)
