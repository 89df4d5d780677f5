"""Sites' own selectors. The papers and their authors are invented."""

import pickle

import pytest

from bibmill.pages import BUILT_IN, load_sites, read_page
from mr.errors import BibmillError

RULES = """
[lagoon]
address = "lagoon.example"
title = ["#gone", "#t"]
authors = ".w"
year = "//div/@data-y"
pdf = "#get"
entries = "ol"
next = "a.on"
"""
ABSTRACT = "本文在三个冬季观测了九个浅水潟湖的潮汐混合过程，发现风的作用大于水深。"


@pytest.fixture
def sites(tmp_path):
    (tmp_path / "sites.toml").write_text(RULES, encoding="utf-8-sig", newline="\r\n")
    return pickle.loads(pickle.dumps(load_sites([tmp_path / "sites.toml"])))


def test_a_users_site_comes_first_and_general_rules_do_the_rest(sites):
    content = b"""<div data-y=2020><i id=t>Tides</i><u class=w>Marsh, Ina<sup>1</sup></u><u class=w>Otto Reed</u></div>
    <p>Keywords: wind; salt</p><a id=get href=/file>Get</a>"""
    paper = read_page(content, "https://lagoon.example/1", sites=sites).publication
    assert sites[1:] == BUILT_IN
    assert (paper.title, paper.year, [author.name for author in paper.authors]) == (
        "Tides",
        "2020",
        ["Ina Marsh", "Otto Reed"],
    )
    assert paper.keywords == [("wind", "author"), ("salt", "author")]
    assert paper.extras == [("pdf", "https://lagoon.example/file")]
    assert read_page(content, "https://other.example/1", sites=sites).publication is None


@pytest.mark.parametrize(
    ("url", "content"),
    [
        ("https://lagoon.example/about", b"<i id=t>About us</i>"),
        ("https://lagoon.example/7", b"<i id=t>Spring</i><ol><li><a href=/a>A</a><u class=w>Otto Reed</u></ol>"),
        ("https://other.example/", b"<i id=t>Tides</i><u class=w>Otto Reed</u><a href=//lagoon.example>Friends</a>"),
    ],
)
def test_a_site_makes_no_papers_of_other_pages(sites, url, content):
    assert read_page(content, url, sites=sites).publication is None


def test_a_site_can_choose_its_links(sites):
    content = b"<ol><li><a href=/a>A</a></ol><h2><a href=/b>Not a paper at all</a></h2><a class=on href=/c>On</a>"
    links = read_page(content, "https://lagoon.example/", sites=sites).links()
    assert [(link.entry, link.pagination) for link in links] == [(True, False), (False, False), (False, True)]


@pytest.mark.parametrize(
    "body",
    [
        f"""<div class=top-tip><span><a>河口 . </a><a>2020 ,7 (02)</a><span>: 11-19</span></span></div>
        <div class=wx-tit><h1>CO<sub>2</sub>与潮汐<span class=type>附视频</span></h1>
        <h3 id=authorpart><span><a>张三<sup>1,2</sup></a></span><span>李四<sup>1</sup></span></h3></div>
        <input id=abstract_text value="{ABSTRACT}"><span id=ChDivSummary>{ABSTRACT[:20]}...</span>
        <div><span>关键词：</span><p><a>潮汐;</a><a>潟湖;</a></p></div>""",
        f"""<div class=wxTitle><h2 class=title>CO<sub>2</sub>与潮汐</h2>
        <div class=author><span><a>张三</a></span><span><a>李四</a></span></div></div>
        <p><label>摘要：</label><span id=ChDivSummary>{ABSTRACT}</span></p>
        <p><label>关键词：</label><a>潮汐; </a><a>潟湖; </a></p>
        <div class=sourinfo><p class=title><a>河口</a></p>
        <p>Estuaries</p><p>2020年02期</p><p>ISSN：1234-5679</p></div>""",
    ],
    ids=["current", "older"],
)
def test_cnki(body):
    paper = read_page(body.encode()).publication
    assert (paper.title, [author.name for author in paper.authors]) == ("CO2与潮汐", ["张三", "李四"])
    assert (paper.venue, paper.year, paper.number, paper.abstract) == ("河口", "2020", "02", ABSTRACT)
    assert [word for word, _ in paper.keywords] == ["潮汐", "潟湖"]


@pytest.mark.parametrize(("database", "kind"), [("CMFD", "mastersthesis"), ("CDFD", "phdthesis")])
def test_a_thesis_at_cnki(database, kind):
    body = f"""<div class=wxTitle><h2 class=title>潮汐研究</h2><a href="/note?dbcode={database}"></a>
    <div class=author><span>张三</span></div><div class=orgn><span>某某大学</span></div></div>
    <span id=ChDivSummary>{ABSTRACT}</span><p><label id=catalog_TUTOR>导师：</label>李四;</p>
    <p><label>DOI：</label>10.5555/d.cnki.abc.2019.000001</p>"""
    paper = read_page(body.encode()).publication
    assert (paper.type, paper.venue, paper.year) == (kind, "某某大学", "2019")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "Cannot read"),
        (b"", "no \\[site\\]"),
        (b"[a]\nsource = a", "line 2"),
        (b"title = 'h1'", "under a heading"),
        (b"[a]\ntitle = 'h1'", "needs 'address' or 'source'"),
        (b"[a]\nsource = 'a'\nauthor = 'p'", "the key 'author'; the keys are .* authors"),
        (b"[a]\nsource = 'a'\nyear = 2020", "a text in quotes"),
        (b"[a]\nsource = 'a'\ntitle = 'h1 >'", "'title' in \\[a\\] is neither CSS nor"),
        (b"[a]\nsource = 'a'\ntitle = '//h1['", "neither CSS nor"),
        ("[a]\nsource = '知网'".encode("gbk"), "Save it as UTF-8"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, content, message):
    if content is not None:
        (tmp_path / "sites.toml").write_bytes(content)
    with pytest.raises(BibmillError, match=message):
        load_sites([tmp_path / "sites.toml"])


def test_a_selector_that_fails_only_on_a_page_is_explained(tmp_path):
    (tmp_path / "sites.toml").write_text("[a]\nsource = 'h1'\ntitle = '//h1[no-such()]'")
    with pytest.raises(BibmillError, match="'title' in \\[a\\]"):
        read_page(b"<h1>Tides</h1>", sites=load_sites([tmp_path / "sites.toml"]))


def test_atypons_venue_ends_the_windows_title():
    tags = '<meta name="pbContext" content="x"><meta name="citation_title" content="Tides">'
    assert read_page(f"<html><title>Tides | Estuaries</title>{tags}".encode()).publication.venue == "Estuaries"
