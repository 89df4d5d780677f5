"""Encodings, kinds and links. The pages are invented."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bibmill.pages import Link, is_page, read_page
from mr.clean.publications import to_batch

URL = "https://journal.example/list/"
REAL = Path(__file__).parents[3] / "../shared/data/web"
PROSE = "We measure tidal mixing in nine shallow lagoons over three winters and find that wind matters more than depth."
LOGIN_BOX = "<form><input name=user><input type=password name=word></form>"


def page(body, title="Lagoon Press", head=""):
    return read_page(f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>".encode(), URL)


def entries(count, subject="tides"):
    return "".join(
        f"<div><h3><a href='/p/{n}'>Study {n} of {subject} in lagoons</a></h3><p class=authors>Ina Marsh</p>"
        f"<p><b>Abstract:</b> {n} {PROSE}</p><p>DOI: 10.5555/{n}</p><p>Keywords: tides</p></div>"
        for n in range(count)
    )


@pytest.mark.parametrize(
    ("encoding", "declared", "charset"),
    [
        ("utf-8", "", None),
        ("utf-8-sig", "<meta charset=gbk>", "latin-1"),
        ("utf-16", "", None),
        ("gb18030", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', None),
        ("gb18030", "<meta charset=utf-8>", "GB2312"),
        ("utf-8", "<meta charset=utf-8>", "no such"),
    ],
)
def test_a_page_is_read_in_its_own_encoding(encoding, declared, charset):
    title = "镕与𠮷的潮汐研究"
    source = f'<!DOCTYPE html>{declared}<meta name="citation_title" content="{title}">'
    assert is_page(source.encode(encoding))
    read = read_page(source.encode(encoding), charset=charset)
    assert (read.publication.title, read.flaw) == (title, None)


@pytest.mark.parametrize(("encoding", "declared"), [("utf-8", "gb2312"), ("utf-8", "iso-8859-1"), ("gb18030", "utf-8")])
def test_a_page_that_is_not_in_its_declared_encoding_says_so(encoding, declared):
    def content(title):
        return f'<meta charset={declared}><meta name="citation_title" content="{title}"><p>潮汐'.encode(encoding)

    assert "its text is not" in read_page(content("浅海潮汐研究 of tides")).flaw
    assert read_page(content("浅海潮汐研究 of tides"), charset=encoding).flaw is None
    assert read_page(content("A study of tides")).flaw is None


def test_a_page_saved_as_a_single_file():
    content = (
        b"From: <Saved by Blink>\nSubject: Tides\nMIME-Version: 1.0\nContent-Type: multipart/related;\n"
        b'\ttype="text/html";\n\tboundary="--b"\n\n\n----b\nContent-Type: text/html\n'
        b"Content-Transfer-Encoding: quoted-printable\nContent-Location: https://journal.example/p/1\n\n"
        b'<html><meta charset=3D"UTF-8"><meta name=3D"citation_title" content=3D"Tides of M=C3=\n=BCritz">\n'
        b"----b\nContent-Type: text/css\n\np {}\n----b--\n"
    ).replace(b"\n", b"\r\n")
    assert is_page(content)
    paper = read_page(content).publication
    assert (paper.title, paper.url) == ("Tides of Müritz", "https://journal.example/p/1")


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        (b"\r\n<!-- saved from url=(0010)https://a/ -->\n<HTML lang=en>", True),
        (b'<?xml version="1.0"?>\n<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "x">', True),
        (b"<script>alert(1)</script><html>", True),
        (b'<?xml version="1.0"?><dblp><html>', False),
        (b"<meta><record/></meta>", False),
        (b"<!-- <html> --><records>", False),
        (b"TY  - JOUR\nAB  - <html>", False),
        (b"", False),
    ],
)
def test_is_page(head, expected):
    assert is_page(head) is expected


@pytest.mark.parametrize("wrap", ["<font>" * 400 + "{}", "<html><body><p>Hello</p></body></html>{}"])
def test_broken_markup_hides_nothing(wrap):
    source = '<meta name="citation_title" content="Tides">' + wrap.format(f"<h2>Abstract</h2><p>{PROSE}</p>")
    assert read_page(source.encode()).publication.abstract == PROSE


@pytest.mark.parametrize(
    ("kind", "title", "body"),
    [
        ("listing", "Lagoon Press", entries(20)),
        ("listing", "Lagoon Press", entries(3) + "<h1>Log in</h1>" + LOGIN_BOX),
        ("listing", "Lagoon Press", "<h1>Lagoon Press</h1>" + entries(1) + "<a href='?page=1'>Previous</a>"),
        ("listing", "Lagoon Press", entries(2) + "<a href='?page=1'>Previous</a>"),
        ("listing", "Search: captcha", entries(2, "why I am not a robot")),
        ("login", "Sign in", LOGIN_BOX + "<div class=g-recaptcha></div>"),
        ("login", "统一身份认证", LOGIN_BOX + "请输入验证码"),
        ("captcha", "Just a moment...", ""),
        ("captcha", "Lagoon Press", "<p>Please verify that you are a human.</p>"),
        ("captcha", "Lagoon Press", "<form><div class=h-captcha></div><input type=submit></form>"),
        ("captcha", "提示", "<form><img src=/checkcode.aspx><input id=CheckCode></form>"),
        ("other", "Contact", "<form><input name=mail><textarea></textarea><div class=g-recaptcha></div></form>"),
        ("other", "Not found", "<h1>Not found</h1>"),
        ("other", "Our new office", f"<h1>Our new office</h1><p class=author>Ina Marsh</p><p>{PROSE * 3}</p>"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_paper(kind, title, body):
    found = page(body, title)
    assert (found.kind, found.publication) == (kind, None)


def test_a_journals_own_tags_make_no_paper():
    head = "<meta name=citation_title content=Estuaries><meta name=citation_journal_title content=Estuaries>"
    assert page(entries(5), head=head).kind == "listing"


def test_a_paper_about_captchas_with_a_login_box_is_a_paper():
    head = "<meta name=citation_title content='Are you a robot?'>"
    assert page(LOGIN_BOX + "<div class=g-recaptcha></div>", "Are you a robot?", head).kind == "paper"


def test_links():
    body = """<nav><a href=/about-us>All about this fine journal</a></nav>
    <a href="1#top"><img></a><h3><a href=" 1 ">Tides</a></h3><a href=1.pdf>Get the whole of this paper</a>
    <a href=/x rel="NoFollow noopener">x</a><a href="mailto:a@b.example">m</a><a href="javascript:go()">j</a>
    <a href="#top">top</a><a href="http://[">bad</a><a href=/2019>2019</a><a href="?page=2">2</a>
    <a href="?per_page=50&page=1">50</a><a href="?after=abc">下一页</a><a href="/issue/8">Next issue</a>"""
    assert page(body, head="<base href=/papers/>").links() == [
        Link("https://journal.example/about-us", False, False, False),
        Link("https://journal.example/papers/1", False, True, False),
        Link("https://journal.example/papers/1.pdf", False, False, False),
        Link("https://journal.example/x", False, False, True),
        Link("https://journal.example/2019", False, False, False),
        Link("https://journal.example/papers/?page=2", True, False, False),
        Link("https://journal.example/papers/?per_page=50&page=1", False, False, False),
        Link("https://journal.example/papers/?after=abc", True, False, False),
        Link("https://journal.example/issue/8", False, False, False),
    ]


def test_a_title_is_an_entry_whatever_its_words():
    titles = ["Next steps for tides in lagoons", "Privacy of the tides at night", "浅水潟湖的潮汐混合研究"]
    found = page("".join(f"<li><a href='/x{n}'>{title}</a>" for n, title in enumerate(titles)))
    assert [(link.entry, link.pagination) for link in found.links()] == [(True, False)] * 3


@pytest.mark.parametrize(
    ("robots", "expected"), [("index, NOFOLLOW", True), ("none", True), ("max-image-preview:none", False)]
)
def test_a_page_can_say_nofollow_for_all(robots, expected):
    assert page("<a href=a>a</a>", head=f"<meta name=robots content='{robots}'>").links()[0].nofollow is expected


def test_a_saved_list_is_known_though_its_links_lead_nowhere():
    found = read_page(entries(5).encode())
    assert (found.kind, found.links()) == ("listing", [])


@pytest.mark.skipif(not REAL.exists(), reason="the real pages in ../shared/data are absent")
def test_real_listings_and_gates():
    kinds = {path.stem: read_page(path.read_bytes(), URL).kind for path in REAL.glob("blocked/*")}
    assert kinds == dict.fromkeys(kinds, "captcha") | {"cnki_2017_session_lost": "login"}
    assert {read_page(path.read_bytes(), URL).kind for path in REAL.glob("listings/*")} == {"listing"}
    links = read_page((REAL / "listings/cnki_2017_p2.html").read_bytes(), URL).links()
    assert ["detail.aspx" in link.url for link in links if link.entry] == [True] * 20
    assert any("curpage=3&" in link.url for link in links if link.pagination)


PIECES = [
    *("<h1>", "</h1>", "<p>", "<b>", "</b>", "<td>", "<br>", "<div class=author>", "<div class=abstract>", "</div>"),
    *("<a href=https://doi.org/10.5555/a>", "</a>", "<title>", "</title>", "<sup>", "\0", "\ud800", "&#0;", " ", ","),
    *("Abstract", "Keywords:", "作者：", "DOI:", "Source:", "Ina Marsh", "张三", "2020", PROSE),
    "<meta name=citation_title content='Ina Marsh'>",
    "<meta name=citation_author content=','>",
    '<script type=application/ld+json>{"@type":"Thesis","name":"Ina Marsh \\ud800","author":[{},[],1,null]}</script>',
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_page_is_read_and_its_paper_can_be_stored(pieces):
    found = read_page("".join(pieces).encode(errors="surrogatepass"), URL)
    assert (found.kind == "paper") == (found.publication is not None)
    assert all(link.url.startswith("https://") for link in found.links())
    if found.publication:
        assert found.publication.title
        to_batch([found.publication])


@pytest.mark.parametrize(
    ("tag", "target"),
    [
        ('<meta http-equiv="refresh" content="0;URL=b?x=1&amp;y=2#top">', "https://a.example/dir/b?x=1&y=2"),
        ("""<META HTTP-EQUIV=Refresh CONTENT=" 2.5 , url = '/b' and more">""", "https://a.example/b"),
        ('<base href="/other/"><meta http-equiv="refresh" content="1 b">', "https://a.example/other/b"),
        ('<meta http-equiv="refresh" content="5">', None),
        ('<meta http-equiv="refresh" content="5; url=a">', None),
        ('<meta http-equiv="refresh" content="1800; url=/logout">', None),
        ('<meta http-equiv="refresh" content="0; url=javascript:go()">', None),
        ('<noscript><meta http-equiv="refresh" content="0; url=/no-script"></noscript>', None),
    ],
)
def test_where_a_page_sends_the_browser(tag, target):
    assert read_page(f"<html><head>{tag}</head>".encode(), "https://a.example/dir/a").refresh() == target
