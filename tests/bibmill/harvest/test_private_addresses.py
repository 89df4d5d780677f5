"""The rule about private addresses. Names and replies come from tables here, and no connection is opened."""

import asyncio

import aiohttp
import pytest
from yarl import URL

from bibmill import harvest
from bibmill.harvest.client import Client, Reply
from bibmill.harvest.errors import NotAllowed
from bibmill.harvest.private_addresses import AddressChecker, is_private
from mr.errors import BibmillError
from tests.bibmill.harvest.web import listing, paper

PUBLIC = "192.0.0.9"  # reserved, yet counted as part of the public internet


class Names:
    def __init__(self):
        self.table = {"open.test": [PUBLIC], "inner.test": ["10.0.0.5"], "both.test": [PUBLIC, "10.0.0.6"]}
        self.table["0x7f.1"] = ["127.0.0.1"]

    async def resolve(self, host, port=0, family=0):
        if host not in self.table:
            raise OSError("unknown name")
        return [{"host": address} for address in self.table[host]]


@pytest.fixture
def pages(monkeypatch):
    """By address a page, or a URL to redirect to. `pages["asked"]` has the hosts that a request would have gone to."""
    pages = {"asked": set()}

    async def request(client, url, media_types):
        pages["asked"].add(url.host)
        page = pages.get(str(url), "")
        if isinstance(page, URL):
            return Reply(url, 302, {"Location": str(page)}, "", None, b"")
        return Reply(url, 200 if page else 404, {}, "text/html", None, page.encode())

    monkeypatch.setattr(aiohttp, "ThreadedResolver", Names)
    monkeypatch.setattr(Client, "_request", request)
    monkeypatch.delattr(aiohttp.ClientSession, "_request")  # nothing can connect
    return pages


def test_which_addresses_are_private():
    private = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.7.7 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fe80::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
    assert all(map(is_private, f"{private} {wrapped}".split()))
    assert not any(map(is_private, [PUBLIC, f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"]))


@pytest.mark.parametrize("host", ["inner.test", "both.test", "10.0.0.5", "[fd00::1]", "0x7f.1"])
@pytest.mark.parametrize("path", ["/contents", "/robots.txt"])
def test_a_public_host_cannot_redirect_to_a_private_address(pages, duckdb_db, host, path):
    pages[f"http://open.test{path}"] = URL(f"http://{host}/x")
    with pytest.raises(BibmillError, match="private address"):
        harvest.crawl("http://open.test/contents", duckdb_db)
    assert pages["asked"] == {"open.test"}


def test_a_public_page_cannot_link_to_a_private_host_even_if_that_is_allowed(pages, duckdb_db):
    pages["http://open.test/contents"] = listing(["http://inner.test/article/1"])
    done = harvest.crawl("http://open.test/contents", duckdb_db, hosts="inner.test")
    assert pages["asked"] == {"open.test"} and "private address inner.test" in done.problems[0].reason


def test_a_repository_cannot_either(pages, duckdb_db):
    pages["http://open.test/oai?verb=ListRecords&metadataPrefix=oai_dc"] = URL("http://inner.test/")
    with pytest.raises(BibmillError, match="private address"):
        harvest.oai("http://open.test/oai", duckdb_db)
    assert pages["asked"] == {"open.test"}


def test_a_private_site_that_the_user_names_is_crawled(pages, duckdb_db):
    pages["http://inner.test/contents"] = listing(["/article/1"])
    pages["http://inner.test/article/1"] = paper(1)
    assert harvest.crawl("http://inner.test/contents", duckdb_db).records == 1


def test_a_public_name_cannot_turn_private_after_its_check():
    async def rebind():
        guard = AddressChecker(names := Names())
        await guard.check(URL("http://open.test/"), None)
        assert await guard.resolve("open.test") == [{"host": PUBLIC}]
        names.table["open.test"] = ["10.0.0.5"]
        await guard.resolve("open.test")

    with pytest.raises(NotAllowed, match="now has a private address"):
        asyncio.run(rebind())
