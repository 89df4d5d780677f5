import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

import bibmill


class Bucket(BaseHTTPRequestHandler):
    """As much of S3 as a reader uses: HeadBucket, ListObjectsV2, HeadObject and GetObject with a range."""

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        key, query = unquote(url.path).partition("/dumps")[2].lstrip("/"), dict(parse_qsl(url.query))
        if ("Authorization" in self.headers) != server.is_private:
            return self.answer(403, b"<Error><Code>AccessDenied</Code></Error>")
        if not key:
            prefix = query.get("prefix", "")
            names = [name for name in server.objects if name.startswith(prefix)]
            folders = {prefix + name[len(prefix) :].split("/")[0] + "/" for name in names if "/" in name[len(prefix) :]}
            listed = [f"<CommonPrefixes><Prefix>{name}</Prefix></CommonPrefixes>" for name in folders] + [
                f"<Contents><Key>{name}</Key><Size>{len(server.objects[name])}</Size></Contents>"
                for name in names
                if not name.startswith(tuple(folders))
            ]
            return self.answer(
                200,
                f"<ListBucketResult><KeyCount>{len(listed)}</KeyCount>{''.join(listed)}</ListBucketResult>".encode(),
            )
        if key not in server.objects:
            return self.answer(404, b"<Error><Code>NoSuchKey</Code></Error>")
        content = server.objects[key]
        first, last = map(int, self.headers.get("Range", f"bytes=0-{len(content) - 1}")[6:].split("-"))
        server.sent += (last + 1 - first) * (self.command == "GET")
        headers = {
            "ETag": f'"{hashlib.md5(content).hexdigest()}"',
            "Content-Range": f"bytes {first}-{last}/{len(content)}",
        }
        return self.answer(206 if "Range" in self.headers else 200, content[first : last + 1], headers)

    do_HEAD = do_GET

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    def log_message(self, *_):
        pass


@pytest.fixture
def s3(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.is_private, server.sent = False, 0
        lines = [f'{{"id": "https://openalex.org/W{n}", "title": "{"x" * 2000}"}}\n' for n in range(2000)]
        server.objects = {
            "works/updated_date=2026-01-01/part_0.gz": gzip.compress("".join(lines[:5]).encode()),
            "works/updated_date=2026-01-02/part_0.jsonl": "".join(lines[5:]).encode(),
        }
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_public_folder_is_loaded_and_not_downloaded_again(s3, duckdb_db):
    assert bibmill.load("s3://dumps/works/", duckdb_db).added == 2000
    s3.sent = 0
    assert bibmill.load("s3://dumps/works", duckdb_db).skipped == 2
    assert s3.sent < 1_000_000


def test_a_glob_in_a_private_bucket(s3, duckdb_db):
    s3.is_private = True
    assert bibmill.load("s3://dumps/works/*/*.gz", duckdb_db).added == 5


@pytest.mark.parametrize(
    ("address", "message"), [("s3://dumps/no", "no such file"), ("s3://a:b@dumps/x", "Keys go in")]
)
def test_a_wrong_address(s3, duckdb_db, address, message):
    with pytest.raises(bibmill.BibmillError, match=message):
        bibmill.load(address, duckdb_db)
