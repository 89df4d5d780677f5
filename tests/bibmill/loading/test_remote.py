"""Loading addresses again, and folder listings, from Python's own web server."""

import gzip
import hashlib
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import bibmill
from mr.errors import BibmillError
from tests.bibmill.harvest.web import rows
from tests.mr.sources.test_pubmed import article, deletion, file


@pytest.fixture
def site(tmp_path, monkeypatch):
    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=tmp_path / "site")

        def log_request(self, code, size=None):
            if code == 200 and not self.path.endswith("/"):
                server.sent.append(self.path.rpartition("/")[2])

        def log_error(self, *_):
            pass

    def put(name, content, checksum=None, time=1_600_000_000):
        path = tmp_path / "site" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
        os.utime(path, (time, time))
        if name.endswith(".gz"):
            put(f"{name}.md5", f"MD5({path.name})= {checksum or hashlib.md5(path.read_bytes()).hexdigest()}\n")

    def load(*paths, **options):
        server.sent.clear()
        return bibmill.load([server.url + path for path in paths], server.db, **options)

    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.db = f"http://127.0.0.1:{server.server_port}/", tmp_path / "db.duckdb"
    server.sent, server.put, server.load = [], put, load
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def titles(site):
    return [title for (title,) in rows(site.db, "SELECT title FROM publications ORDER BY id")]


def test_an_unchanged_address_is_not_downloaded_again(site):
    site.put("a.xml", file(article(1, "old")))
    site.load("a.xml")
    assert (site.load("a.xml").skipped, site.load("a.xml", replace=True).skipped, site.sent) == (1, 1, [])
    site.put("a.xml", file(article(1, "new")), time=1_700_000_000)
    assert (site.load("a.xml").replaced, titles(site)) == (1, ["new"])
    site.db.unlink()
    assert site.load("a.xml").added == 1


def test_an_unchanged_address_is_downloaded_when_it_is_due(site):
    site.put("a.xml", file(article(1, "a")))
    site.put("b.xml", file(article(2, "b")))
    site.load("a.xml")
    site.load("a.xml", "b.xml", replace=True)
    assert (sorted(site.sent), titles(site)) == (["a.xml", "b.xml"], ["a", "b"])
    assert site.load("a.xml", encoding="latin-1").inputs == 1


def test_a_listing_gives_its_new_files_in_order(site, tmp_path):
    site.put("updates/README.txt", "About these files")
    assert site.load("updates/").inputs == 0
    site.put("updates/n9.xml.gz", file(article(1, "old"), article(2, "gone")))
    site.put("updates/n10.xml.gz", file(article(1, "new"), deletion(2)))
    site.put("updates/n10_stats.html", "<html>Two records</html>")
    site.put("updates/manifest.json", '{"files": 2}')
    assert (site.load("updates").inputs, titles(site)) == (2, ["new"])

    (tmp_path / "site/updates/manifest.json").unlink()
    assert (site.load("updates/").skipped, site.sent) == (2, [])
    shutil.rmtree(tmp_path / "cache")
    site.put("updates/n11 b.xml.gz", file(article(3, "third")))
    assert (site.load("updates/").inputs, site.sent) == (1, ["n11%20b.xml.gz", "n11%20b.xml.gz.md5"])
    assert titles(site) == ["new", "third"]


def test_a_wrong_checksum_loads_nothing(site):
    site.put("updates/n1.xml.gz", file(article(1, "first")))
    site.put("updates/n2.xml.gz", file(article(2, "second")), checksum="0" * 32)
    with pytest.raises(BibmillError, match="n2.xml.gz does not have the MD5 checksum"):
        site.load("updates/")
    site.put("updates/n2.xml.gz", file(article(2, "second")), time=1_700_000_000)
    site.put("updates/n2.xml.gz.md5", "gone", time=1_700_000_000)
    with pytest.raises(BibmillError, match="holds no MD5"):
        site.load("updates/")


def test_a_folders_own_page_is_no_listing(site):
    site.put("home/index.html", "<html><title>Welcome</title><a href='about.html'>About</a></html>")
    with pytest.raises(BibmillError, match="sent a web page"):
        site.load("home/")
