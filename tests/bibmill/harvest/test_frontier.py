"""Addresses, the queue and its Bloom filter."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from yarl import URL

from bibmill.harvest.addresses import page_key, typed_address, web_address
from bibmill.harvest.crawler import seen
from bibmill.harvest.crawler.frontier import Frontier
from bibmill.harvest.journal_files import open_journal
from mr.errors import UsageError

URLS = [URL(f"http://coasts.test/{n}") for n in range(200)]


@pytest.fixture
def journal(tmp_path):
    with open_journal(tmp_path / "crawl.sqlite") as journal:
        yield journal


def test_addresses_that_mean_one_page_and_those_that_do_not():
    same = [
        "http://coasts.test/a/~b?x=1&y=2",
        "HTTPS://WWW.Coasts.test:443/a/./c/../%7eb?y=2&x=1#top",
        "http://ada:secret@coasts.test/a/~b;jsessionid=77?x=1&utm_medium=mail&y=2&",
    ]
    other = ["/a/~B?x=1&y=2", "/a/~b/?x=1&y=2", "/a%2F~b?x=1&y=2", "/a/~b?x=1%26y=2", ":81/a/~b?x=1&y=2"]
    other += ["/?k=1&k=2", "/?k=2&k=1", "/?q=%D6%D0", "/?q=%D6%D1"]
    assert len({page_key(web_address(text)) for text in same}) == 1
    assert len({page_key(web_address(text)) for text in [same[0], *("http://coasts.test" + o for o in other)]}) == 10


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from([*"/.:@[]%?#&=\\ aZ0é中\ud800\n", "%2f", "..", "xn--", "99999"]), max_size=12))
def test_any_link_is_refused_or_survives_the_queue(pieces):
    url = web_address("http://" + "".join(pieces))
    if url is not None:
        assert page_key(URL(str(url), encoded=True)).encode() == page_key(url).encode()
        assert url.raw_password is None


def test_typed_addresses():
    assert str(typed_address(" coasts.test/contents\n")) == "https://coasts.test/contents"
    with pytest.raises(UsageError, match="login") as refusal:
        typed_address("https://ada:secret@coasts.test/")
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("harm", ["none", "missing", "stale", "cut", "zeroed", "empty"])
def test_the_filter_is_kept_or_rebuilt(journal, monkeypatch, harm):
    frontier, path = Frontier(journal), journal.path.with_suffix(".bloom")
    for url in URLS:
        frontier.add(url, None, 0)
        if url is URLS[99] or (url is URLS[-1] and harm != "stale"):
            frontier.seen.save()
    saved = path.read_bytes()
    harmed = {"cut": saved[:-9], "zeroed": saved[:99].ljust(len(saved), b"\0"), "empty": b""}
    path.write_bytes(harmed.get(harm, saved))
    if harm == "missing":
        path.unlink()
    if harm == "none":
        monkeypatch.delattr(seen.Seen, "_build")
    again = Frontier(journal)
    assert all(page_key(url) in again.seen for url in URLS) and "coasts.test/new" not in again.seen


def test_a_false_hit_of_the_filter_loses_no_page(journal, monkeypatch):
    monkeypatch.setattr(seen.Seen, "__contains__", lambda self, key: True)
    frontier = Frontier(journal)
    assert [frontier.add(url, None, 0) for url in URLS * 2] == [True] * 200 + [False] * 200


def test_a_full_filter_grows(journal, monkeypatch):
    monkeypatch.setattr(seen, "MIN_CAPACITY", 2)
    frontier = Frontier(journal)
    assert all(frontier.add(url, None, 0) for url in URLS)
    assert all(page_key(url) in frontier.seen for url in URLS)
    assert sum(f"coasts.test/new/{n}" in frontier.seen for n in range(1000)) < 20


def test_a_shorter_way_to_a_list_has_it_read_again(journal):
    frontier = Frontier(journal)
    for url, kind in zip(URLS, ["listing", "paper"], strict=False):
        frontier.add(url, None, 2)
        frontier.finish(*frontier.take("coasts.test", 1), "done", kind)
        frontier.add(url, None, 1)
        assert [page.depth for page in frontier.take("coasts.test", 9)] == ([1] if kind == "listing" else [])
