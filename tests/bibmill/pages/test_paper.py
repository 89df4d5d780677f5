"""Small pages in the shapes that platforms use. The papers and their authors are invented."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from bibmill.pages import read_page
from mr.model.publication import Author

TITLE = "Tidal mixing in shallow lagoons"
ABSTRACT = (
    "We measure tidal mixing in nine shallow lagoons over three winters and find that wind matters more than depth."
    " A model with two parameters predicts the salinity of each lagoon to within a tenth, and fails only after storms."
)
ZH_TITLE = "浅水潟湖的潮汐混合研究"
ZH_ABSTRACT = (
    "本文在三个冬季观测了九个浅水潟湖的潮汐混合过程，发现风的作用大于水深，并据此建立了只含两个参数的盐度模型。"
)
INA = {"family": "Marsh", "given": "Ina"}
URL = "https://journal.example/a/1"


def tags(*pairs):
    return "".join(f'<meta name="{name}" content="{value}">' for name, value in pairs)


CITED = tags(("citation_title", TITLE), ("citation_author", "Marsh, Ina"))


def read(head="", body="", title=TITLE, url=URL):
    page = read_page(f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>".encode(), url)
    assert page.kind == "paper"
    return page.publication


def names(paper):
    return [author.name for author in paper.authors]


def words(paper):
    return [word for word, _ in paper.keywords]


def test_citation_tags():
    paper = read(
        tags(
            ("citation_title", "CO&lt;sub&gt;2&lt;/sub&gt; &amp;amp; tides when x&lt;y and y&gt;z"),
            ("citation_author", "Marsh, Ina"),
            ("citation_author_institution", "Lagoon Institute"),
            ("citation_author_institution", "Tide College"),
            ("citation_author_orcid", "https://orcid.org/0000-0002-1825-0097"),
            ("citation_author", "Otto van Reed"),
            ("citation_online_date", "2019/12/30"),
            ("citation_publication_date", "2020/03"),
            ("citation_conference_title", "Coastal Days 2020"),
            ("citation_volume", "7"),
            ("citation_issue", "2"),
            ("citation_firstpage", "11"),
            ("citation_lastpage", "19"),
            ("citation_doi", "doi:10.5555/Tide(20)1"),
            ("citation_abstract", f"&lt;h3&gt;Abstract&lt;/h3&gt;&lt;p&gt;{ABSTRACT}&lt;/p&gt;"),
            ("citation_keywords", "tides; Lagoons, coastal; 1,3-butadiene; "),
        )
    )
    assert (paper.source, paper.id, paper.type, paper.url) == ("web", None, "inproceedings", URL)
    assert paper.title == "CO2 & tides when x<y and y>z"
    assert paper.authors == [
        Author("Ina Marsh", orcid="0000-0002-1825-0097", affiliation="Lagoon Institute; Tide College", **INA),
        Author("Otto van Reed"),
    ]
    assert (paper.year, paper.venue, paper.volume, paper.number, paper.pages) == (
        "2020",
        "Coastal Days 2020",
        "7",
        "2",
        "11-19",
    )
    assert (paper.doi, paper.abstract) == ("10.5555/tide(20)1", ABSTRACT)
    assert words(paper) == ["tides", "Lagoons, coastal", "1,3-butadiene"]


@pytest.mark.parametrize(
    "vocabulary",
    [
        ("DC.Title", "DC.Creator", "DCTERMS.issued", "prism.publicationName"),
        ("eprints.title", "eprints.creators_name", "eprints.date", "eprints.publication"),
        tuple(f"bepress_citation_{name}" for name in ("title", "author", "date", "journal_title")),
    ],
)
def test_other_vocabularies(vocabulary):
    paper = read(tags(*zip(vocabulary, (TITLE, "Marsh Reed, Ina Maria", "2020-03-01", "Estuaries"), strict=True)))
    assert (paper.title, names(paper), paper.year, paper.venue) == (
        TITLE,
        ["Ina Maria Marsh Reed"],
        "2020",
        "Estuaries",
    )


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["Wei Wang", "Wei Wang", "Ina Marsh"], ["Wei Wang", "Wei Wang", "Ina Marsh"]),
        (["Ina Marsh", "Otto Reed"] * 2, ["Ina Marsh", "Otto Reed"]),
        (["Ina Marsh1,2*, Otto Reed2, Ann Tarn†"], ["Ina Marsh", "Otto Reed", "Ann Tarn"]),
        (["Ina Marsh", "The 1000 Lagoons Consortium"], ["Ina Marsh", "The 1000 Lagoons Consortium"]),
        (["张三1,2，李四2*"], ["张三", "李四"]),
    ],
)
def test_author_tags(written, expected):
    assert names(read(tags(("citation_title", TITLE), *(("citation_author", name) for name in written)))) == expected


@pytest.mark.parametrize("marked", [True, False])
def test_tags_in_two_languages_follow_the_title(marked):
    pairs = {
        "citation_title": (TITLE, ZH_TITLE),
        "citation_authors": ("ZHANG San, LI Si", "张三, 李四"),
        "citation_abstract": (ABSTRACT, ZH_ABSTRACT),
        "citation_keywords": ("tide,lagoon", "潮汐,潟湖,ROMS"),
    }
    head = "".join(
        f'<meta name="{name}" {f"xml:lang={language}" * marked} content="{value}">'
        for name, values in pairs.items()
        for language, value in zip(("en", "cn"), values, strict=True)
    )
    paper = read(head, title=ZH_TITLE)
    assert (paper.title, names(paper), paper.abstract) == (ZH_TITLE, ["张三", "李四"], ZH_ABSTRACT)
    assert words(paper) == ["潮汐", "潟湖", "ROMS"]
    assert ("citation_title", TITLE) in paper.extras


def test_json_ld():
    journal = {"@type": "PublicationVolume", "volumeNumber": 7, "isPartOf": {"name": "Estuaries"}}
    paper = {
        "@type": "ScholarlyArticle",
        "headline": TITLE,
        "author": [{"givenName": "Ina", "familyName": "Marsh", "affiliation": {"name": "Tide College"}}, "Otto Reed"],
        "datePublished": "2020-03-01",
        "isPartOf": {"issueNumber": "2", "isPartOf": journal},
        "sameAs": "https://doi.org/10.5555/tide.1",
        "description": ABSTRACT,
        "keywords": "tides, lagoons",
        "pageStart": 11,
        "pageEnd": 19,
        "citation": [{"@type": "ScholarlyArticle", "name": "Another", "sameAs": "https://doi.org/10.5555/other"}],
    }
    paper = read(f'<script type="application/ld+json">{json.dumps({"@graph": [{"@type": "WebSite"}, paper]})}</script>')
    assert paper.authors == [Author("Ina Marsh", affiliation="Tide College", **INA), Author("Otto Reed")]
    assert (paper.year, paper.venue, paper.volume, paper.number, paper.pages) == (
        "2020",
        "Estuaries",
        "7",
        "2",
        "11-19",
    )
    assert (paper.doi, paper.abstract, words(paper)) == ("10.5555/tide.1", ABSTRACT, ["tides", "lagoons"])


def test_an_applications_state_and_not_the_papers_it_recommends():
    other = {"title": "Deep fjords", "abstract": "Fjords are deep, and we say how deep.", "authors": ["Ann Tarn"]}
    own = {"title": {"value": TITLE}, "abstract": {"value": ABSTRACT}, "authors": {"value": ["Ina Marsh", "Otto Reed"]}}
    paper = read(f"<script>var a = {{b: 1}}; window.state = {json.dumps({'related': [other], 'note': own})};</script>")
    assert (paper.title, paper.abstract, names(paper)) == (TITLE, ABSTRACT, ["Ina Marsh", "Otto Reed"])
    assert read(f"{CITED}<script>state = {json.dumps(other)}</script>").abstract is None


@pytest.mark.parametrize(
    "body",
    [
        "<h2>Abstract</h2><p>{}</p><h2>Background</h2><p>Lagoons are shallow.</p>",
        "<a href='#a'>Abstract</a><p>Jump</p><div><h4>ABSTRACT</h4></div><div><p>{}</p></div><div class=x>Share</div>",
        "<p><b>Abstract.</b> {}</p><p><b>Keywords:</b> tides, lagoons</p>",
        "<p><b>Abstract</b>: {}<br><b>Key words</b>: tides</p>",
        "<p>Abstract—{} Keywords: tides</p>",
        "<table><tr><th>Abstract:</th><td>{}</td></tr><tr><th>Pages:</th><td>9</td></tr></table>",
        "<dl><dt>Abstract</dt><dd>{}</dd><dt>Rights</dt><dd>Free</dd></dl>",
        "<h2><button>Abstract</button></h2><div style='display:none'>{} <a href='#'>Show less</a></div>",
        "<div id='abstract'>{}</div>",
        "<div class=modal><p id=abstractHelp>Correct the abstract if needed.</p></div><p class=abstract>{}</p>",
        "<section class=abstract><p>{}</p><h4>Subjects</h4><ul><li>Oceans</li></ul></section>",
        "<section class='article-abstract'><h3>Summary</h3><p>{}</p></section>",
        "<h3>Summary</h3><p>{}</p>",
        "<label>Abstract:</label><span>" + ABSTRACT[:60] + "...</span><span>{}</span>",
    ],
)
def test_a_shown_abstract_beats_a_teaser(body):
    head = CITED + tags(("dc.description", ABSTRACT[:120] + "..."), ("description", "Read the best papers on tides."))
    assert read(head, body.format(ABSTRACT)).abstract == ABSTRACT


@pytest.mark.parametrize(
    "body",
    [
        "<h2>Abstract</h2><h3>Motivation</h3><p>{}</p><h3>Results</h3><p>Wind wins.</p><h2>Methods</h2><p>Boats.</p>",
        "<h2>Abstract</h2><p><b>Motivation</b> {}</p><p><b>Results</b> Wind wins.</p><p>Keywords: wind</p>",
    ],
)
def test_a_structured_abstract_is_whole(body):
    assert read(CITED, body.format(ABSTRACT)).abstract == f"Motivation {ABSTRACT} Results Wind wins."


def test_abstract_as_a_first_word_is_kept():
    text = "Abstract interpretation bounds the tides of any lagoon."
    assert read(CITED + tags(("citation_abstract", text))).abstract == text


def test_what_a_site_says_of_itself_is_no_abstract_and_no_keywords():
    boast = "Founded long ago, our press publishes the very best research for readers everywhere. " * 3
    paper = read(CITED + tags(("description", boast), ("keywords", "publisher, open access, journals")))
    assert (paper.abstract, paper.keywords) == (None, [])


@pytest.mark.parametrize(
    "body",
    [
        "<p><b>Keywords:</b> tidal flow; source; salt wedge.</p><p>Received in May</p>",
        "<p>Key words: tidal flow, source, salt wedge</p>",
        "<h3>Keywords</h3><ul><li><a href=/k>tidal flow</a><li><a href=/k>source</a><li><a href=/k>salt wedge</a></ul>",
        "<h3>Keywords</h3><div class=k>tidal flow</div><div class=k>source</div>"
        "<div class=k>salt wedge</div><div>x</div>",
        "<span>KEYWORDS</span><a href=/k>tidal flow</a> <a href=/k>source</a> <a href=/k>salt wedge</a>",
        "<dl><dt>Keywords:</dt><dd>tidal flow</dd><dd>source</dd><dd>salt wedge</dd><dt>Type</dt><dd>Text</dd></dl>",
        "<div class=kwd-group><a class=kwd-part>tidal flow</a>, <a>source</a>, <a>salt wedge</a></div>",
        "<p><i>Index Terms</i>—tidal flow, source, salt wedge.</p>",
        "<select><option>Keywords<option>Title</select><p>Keywords: tidal <i>flow</i> · source · salt wedge</p>",
    ],
)
def test_shown_keywords_beat_the_journals_subjects(body):
    head = CITED + tags(("dc.subject", "Tidal science"), ("dc.subject", "Geology"))
    assert words(read(head, body)) == ["tidal flow", "source", "salt wedge"]


@pytest.mark.parametrize(
    "byline",
    [
        "<p>Ina Marsh<sup>1,2</sup>, Otto van Reed<sup>*</sup> and Ann B. Tarn<sup>2</sup></p>",
        "<p>By Ina Marsh (Tide College), Otto van Reed, and Ann B. Tarn</p>",
        "<p>Ina Marsh, Tide College<br>ina@x.example<br>Otto van Reed, Bay University<br>Ann B. Tarn, Acme Ltd</p>",
        "<p>Open access</p><p>Authors: Marsh, Ina; van Reed, Otto; Tarn, Ann B.</p>",
        "<ul class=authors><li><a href=/1>Ina Marsh</a> <a href=/s>Google Scholar</a>"
        "<li>Otto van Reed<li>Ann B. Tarn</ul>",
        "<span class=author>Ina Marsh</span><span class=author>Otto van Reed</span>"
        "<span class=author>Ann B. Tarn</span>",
    ],
)
def test_bylines(byline):
    menu = "<nav><h2>Authors</h2><ul><li>Open Science</li></ul></nav>"
    paper = read(body=f"{menu}<h1>{TITLE}</h1>{byline}<h2>Abstract</h2><p>{ABSTRACT}</p>")
    assert names(paper) == ["Ina Marsh", "Otto van Reed", "Ann B. Tarn"]


def test_initials_give_way_to_the_names_shown():
    head = tags(("citation_title", TITLE), ("citation_authors", "Marsh I;Reed OB;"))
    assert names(read(head, f"<h1>{TITLE}</h1><p>Ina Marsh, Otto B Reed</p>")) == ["Ina Marsh", "Otto B Reed"]


def test_a_page_with_nothing_but_its_looks():
    paper = read(
        title=f"{TITLE} | Lagoon Press",
        body=f"""<h1>Lagoon Press</h1><div><p>Journal of Estuaries</p><p>Vol. 7, No. 2 (March 2020), pp. 11–19</p>
        <h2>{TITLE}</h2><p>Ina Marsh</p><p>https://doi.org/10.5555/tide.1</p><p>{ABSTRACT} {ABSTRACT}</p>
        <p>Keywords: tides</p></div>""",
    )
    assert (paper.title, names(paper), paper.doi) == (TITLE, ["Ina Marsh"], "10.5555/tide.1")
    assert (paper.venue, paper.year, paper.volume, paper.number, paper.pages) == (
        "Journal of Estuaries",
        "2020",
        "7",
        "2",
        "11-19",
    )
    assert paper.abstract == f"{ABSTRACT} {ABSTRACT}"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        (
            f"{ZH_TITLE}-某某服务平台",
            f"""<h1>{ZH_TITLE} <a>认领</a> <span>被引量：2</span></h1>
            <div><span class=label>摘要</span><span>{ZH_ABSTRACT}</span><em>{ABSTRACT}</em></div>
            <div><span class=label>作者</span><span><span><a>张三</a></span> <span><a>李四</a></span></span></div>
            <div><span class=label>出处</span><span><a>《河口学报》</a> <span>CSCD</span> 2020年第2期11-19,共9页</span>
            </div>
            <div><span class=label>关键词</span><span><a>潮汐</a></span> <span><a>潟湖</a></span></div>""",
        ),
        (
            "某某数据",
            f"""<div class=title>{ZH_TITLE}</div><div class=abstract>{ZH_ABSTRACT}</div><table>
            <tr><th>作　者：</th><td><a>张三</a><sup>[1]</sup> <a>李四</a><sup>[2]</sup></td></tr>
            <tr><th>作者单位：</th><td>某某大学</td></tr><tr><th>刊 名：</th><td><a>河口学报</a></td></tr>
            <tr><th>年，卷(期)：</th><td>2020, 7(2)</td></tr><tr><th>关键词：</th><td>潮汐 潟湖</td></tr></table>""",
        ),
        (
            f"{ZH_TITLE}--《河口学报》2020年02期",
            f"""<h1>{ZH_TITLE}</h1><div><a href=/1>张三</a>&nbsp;&nbsp;<a href=/2>李四</a></div>
            <div><font><strong>【摘要】：</strong></font>{ZH_ABSTRACT}<br><strong>【作者单位】</strong>：某某大学<br>
            <strong>【关键词】</strong>：<a href=/k>潮汐</a> <a href=/k>潟湖</a>
            <br><strong>【分类号】</strong>：P73</div>""",
        ),
        (
            ZH_TITLE,
            f"""<table><tr><td>河口学报 2020, Vol. 7 Issue (2): 11-19</td></tr><tr><td><b>{ZH_TITLE}</b></td></tr>
            <tr><td>张三<sup>1</sup>，李四<sup>2</sup></td></tr><tr><td><b>Abstract</b>：{ABSTRACT}</td></tr>
            <tr><td><b>Key words</b>：tide; lagoon</td></tr>
            <tr><td><b>摘要</b>&nbsp;{ZH_ABSTRACT}</td></tr><tr><td><b>关键词</b> ：潮汐，潟湖</td></tr></table>""",
        ),
    ],
    ids=["spans", "rows", "brackets", "table layout"],
)
def test_chinese_labels(title, body):
    paper = read(body=body, title=title)
    assert (paper.title, names(paper), paper.abstract) == (ZH_TITLE, ["张三", "李四"], ZH_ABSTRACT)
    assert (words(paper), paper.venue, paper.year) == (["潮汐", "潟湖"], "河口学报", "2020")


def test_an_issue_without_a_volume():
    paper = read(
        body=f"<h1>{ZH_TITLE}</h1><p>作者：张三</p><p>摘要：{ZH_ABSTRACT}</p><p>来源：河口 . 2020 (02): 11-19</p>"
    )
    assert (paper.venue, paper.year, paper.volume, paper.number, paper.pages) == ("河口", "2020", None, "02", "11-19")


def test_a_folded_abstract_under_a_platforms_name():
    body = f"""<div class=title>高级检索入口</div><div class=title>{ZH_TITLE}</div>
    <div class=abstract><textarea style="display: none">{ZH_ABSTRACT}</textarea>
    <div><em>摘要</em>： {ZH_ABSTRACT[:40]}...&nbsp;<a href="#">查看全部&gt;&gt;</a></div></div>
    <ul><li><div>作者：</div><div><a href="#">张三</a></div></li></ul><div class=title>{ZH_TITLE}的另一篇文章</div>"""
    paper = read(body=body, title="某某数据知识服务平台")
    assert (paper.title, names(paper), paper.abstract) == (ZH_TITLE, ["张三"], ZH_ABSTRACT)


def test_a_citation_is_no_abstract():
    citation = f"Ina Marsh. 2020. {TITLE}. In {'Proceedings of the Coastal Days, ' * 7}pages 1-8."
    assert read(CITED, f"<h1>{TITLE}</h1><p>{citation}</p>").abstract is None


def test_a_thesis():
    body = f"""<h1>{ZH_TITLE}</h1><p>作者：张三</p><p>摘要：{ZH_ABSTRACT}</p><p>【学位授予单位】：某某大学<br>
    【学位级别】：硕士<br>【学位授予年份】：2020</p>"""
    paper = read(body=body, title=ZH_TITLE)
    assert (paper.type, paper.venue, paper.year) == ("mastersthesis", "某某大学", "2020")


@pytest.mark.parametrize(
    "body",
    [
        "<h2>References</h2><ol><li>Tarn, 1999. <span>doi:</span> 10.5555/other</li></ol>",
        "<div class=ref-list><p><a href='https://doi.org/10.5555/other'>10.5555/other</a></p></div>",
        "<div class=related-articles><p>DOI: 10.5555/other</p></div>",
        "<p>As <a href='https://doi.org/10.5555/other'>Tarn</a> showed, it is so.</p>",
        "<p><b>参考文献</b></p><p>[1] 王五. 峡湾[J]. 1999. <span>DOI: 10.5555/other</span></p>",
    ],
)
def test_another_papers_doi_is_never_taken(body):
    assert read(CITED, f"<h1>{TITLE}</h1>{body}").doi is None


@pytest.mark.parametrize(
    ("url", "body"),
    [
        ("https://journal.example/doi/10.5555%2Ftide.1/full?from=list", ""),
        ("https://journal.example/doi/10.5555/tide.1", "<p>DOI: 10.5555/tide</p>"),
        ("https://journal.example/content/10.5555/tide.1v2", "<p>doi: 10.5555/tide.1</p>"),
        (URL, "<p>(<b>DOI</b>: <a href='https://doi.org/10.5555/tide.1'>10.5555/tide.1</a>)</p>"),
    ],
)
def test_its_own_doi(url, body):
    assert read(CITED, f"<h1>{TITLE}</h1>{body}", url=url).doi == "10.5555/tide.1"


def test_extras_hold_files_and_other_tags_but_no_secrets():
    head = CITED + tags(("citation_issn", "1234-5679"), ("csrf-token", "secret"), ("viewport", "width=1"))
    body = "<img src=logo.png><a href='1.pdf'>PDF</a><figure><a><img data-src='/f1.png' src='data:,'></a></figure>"
    assert read(head, body).extras == [
        ("pdf", "https://journal.example/a/1.pdf"),
        ("figure", "https://journal.example/f1.png"),
        ("citation_issn", "1234-5679"),
    ]


def test_a_saved_page_gives_its_own_address():
    assert read(f"{CITED}<link rel=canonical href='{URL}'>", url=None).url == URL


def test_real_pages():
    root = Path(__file__).parents[3]
    if not (root / "../shared/data/web/expected.jsonl").exists():
        pytest.skip("the labelled pages in ../shared/data are absent")
    report = subprocess.run([sys.executable, root / "benchmarks/pages.py"], capture_output=True, check=True).stdout
    right, _, total = report.partition(b"the pages have: ")[2].split()[:3]
    assert int(right) / int(total) >= 0.95


def test_family_names_that_are_also_buttons():
    byline = "".join(f"<a>{name}</a>" for name in ("Ina More", "Otto Close", "Le The Anh", "Read More", "Close Window"))
    paper = read(body=f"<h1>{TITLE}</h1><div class=authors>{byline}</div><h2>Abstract</h2><p>{ABSTRACT}</p>")
    assert names(paper) == ["Ina More", "Otto Close", "Le The Anh"]


@pytest.mark.parametrize("title", ["Fast Transactions in Lagoons", "Transactions on Tidal Ledgers", "Lagoon Letters"])
def test_a_title_with_a_word_of_venues(title):
    body = f"<h1>{title}</h1><p>Ina Marsh, Otto Reed</p><h2>Abstract</h2><p>{ABSTRACT}</p>"
    paper = read(body=body, title=f"{title} | Journal of Estuaries")
    assert (paper.title, paper.venue) == (title, "Journal of Estuaries")


def test_a_journals_heading_above_the_title_is_no_title():
    body = (
        f"<h1>Transactions on Estuaries</h1><h2>Tidal Lagoon Mixing</h2><p>Ina Marsh</p><h3>Abstract</h3><p>{ABSTRACT}"
    )
    assert read(body=body, title="Transactions on Estuaries: Tidal Lagoon Mixing").title == "Tidal Lagoon Mixing"


@pytest.mark.parametrize(
    ("head", "body", "kind"),
    [
        (tags(("prism.publicationName", "Universitas Maritima")), "", "article"),
        ("", "<p>Journal: Acta Universitatis Maritimae</p>", "article"),
        (tags(("dc.type", "Synthesis")), "", "article"),
        (tags(("citation_dissertation_institution", "Lagoon University")), "", "thesis"),
        (tags(("dc.type", "Thesis")), "<p>Degree: Doctor of Philosophy</p>", "phdthesis"),
        (tags(("dc.type", "info:eu-repo/semantics/masterThesis")), "", "mastersthesis"),
    ],
)
def test_what_makes_a_thesis_and_of_which_degree(head, body, kind):
    assert read(CITED + head, body).type == kind


def test_an_author_repeated_for_each_affiliation_is_one():
    def people(*places):
        return read(tags(("citation_title", TITLE), ("citation_author", "Otto Reed")) + "".join(places)).authors[1:]

    def at(place):
        return tags(("citation_author", "Marsh, Ina"), ("citation_author_institution", place))

    assert [author.affiliation for author in people(at("Pier 1"), at("Pier 2"))] == ["Pier 1; Pier 2"]
    assert len(people(at("Pier 1"), at("Pier 1"))) == 2  # namesakes


def test_references_identifiers_and_stated_names():
    people = [{"givenName": "Ina", "familyName": "van Marsh"}, {"@type": "Organization", "name": "Tide Watch"}]
    script = json.dumps({"@type": "ScholarlyArticle", "name": TITLE, "author": people})
    paper = read(
        tags(
            ("citation_pmid", "7"),
            ("citation_article_type", "Preprint"),
            ("citation_reference", "citation_doi=10.5555/Eel;citation_pmid=5"),
            ("citation_reference", "Reed O. Silt. 1950."),
        )
        + f'<script type="application/ld+json">{script}</script>'
    )
    assert [(each.family, each.given) for each in paper.authors] == [("van Marsh", "Ina"), ("Tide Watch", None)]
    assert [each[:2] for each in paper.citations] == [("pmid:5", "10.5555/eel"), (None, None)]
    assert (paper.subtype, paper.citations[1].text) == ("informal", "Reed O. Silt. 1950.")
    assert paper.extras == [("pmid", "7"), ("citation_article_type", "Preprint")]
