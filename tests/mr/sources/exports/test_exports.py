"""The same two invented publications, a paper and a thesis, as each format writes them."""

import duckdb
import pytest
import rispy
from hypothesis import given, settings
from hypothesis import strategies as st

import bibmill
from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.model.publication import Publication
from mr.sources.exports import bibtex, labelled
from mr.sources.exports.ris import FORMAT as RIS
from mr.sources.source import Stray, Unreadable

EXPORTS = {
    "ris": """Provider: Tides Online

TY  - JOUR
AU  - Müller, Jan
AU  - Bell T.A.
AU  - Health, Tides and Sand,
TI  - Limpets & CO2
T2  - Journal of Tides
PY  - 2019///
VL  - 12
IS  - 3
SP  - 181
EP  - 185
KW  - shore
KW  - molluscs
AB  - They cling,
50% of them.
UR  - https://example.org/a_b
N1  - Read twice
ER  -

TY  - THES
AU  - 王小明
A2  - 李四
TI  - 铁路物流研究
PB  - 北方大学
M3  - 硕士
DA  - 2018/06/01
KW  - 铁路;物流
ER  -
""",
    "endnote": """%0 Journal Article
%A Müller, Jan
%A T.A. Bell
%A Health, Tides and Sand,
%T Limpets & CO2
%J Journal of Tides
%D 2019
%V 12
%N 3
%P 181–185
%K shore
molluscs
%X They cling,

50% of them.
%U https://example.org/a_b
%Z Read twice

%0 Thesis
%A 王小明
%Y 李四
%T 铁路物流研究
%I 北方大学
%9 硕士
%D 2018
%K 铁路,物流,
""",
    "refworks": """RT Journal Article
A1 Müller,Jan
A1 Bell,T.A.
A1 Health, Tides and Sand,
T1 Limpets & CO2
JF Journal of Tides
YR 2019
vo 12
IS 3
OP 181-185
K1 shore;molluscs
AB They cling, 50% of them.
LK https://example.org/a_b
NO Read twice

RT Dissertation/Thesis
A1王小明
A3 李四
T1 铁路物流研究
PB 北方大学
CL 硕士
YR 2018
K1 铁路;物流
""",
    "noteexpress": """{Reference Type}: Journal Article
{Title}: Limpets & CO2
{Author}: Jan Müller;T.A. Bell;
{Author}: Health, Tides and Sand,
{Journal}: Journal of Tides
{Year}: 2019
{Volume}: 12
{Issue}: 3
{Pages}: 181-185
{Keywords}: shore；molluscs
{Abstract}：They cling, 50% of them.
{URL}: https://example.org/a_b
{Notes}: Read twice

{Reference Type}: Thesis
{Title}: 铁路物流研究
{Author}: 王小明;
{Tertiary Author}: 李四
{Publisher}: 北方大学
{Type of Work}: 硕士
{Year}: 2018
{Keywords}: 铁路;;物流
""",
    "bibtex": r"""% Written by a@example.org
@string{of = " of "}
@Article{same,
  Author = {M{\"u}ller, Jan and Bell, T.A. and {Health, Tides and Sand} and others},
  title = {Limpets \& {CO2}},
  journal = "Journal" # of # {Tides},
  year = 2019, volume = {12}, number = "3", pages = {181--185},
  keywords = {shore, molluscs},
  abstract = {They cling,
              50% of them.},
  url = {https://example.org/a\_b},
  note = {Read twice},
}
%@article{old, title = {Commented out}}
@mastersthesis{same,
  author = {王, 小明 and }, title = {铁路物流研究}, school = {北方大学}, year = {2018}, keywords = {铁路;物流}
}
""",
    "endnote-xml": """<xml><records><record><ref-type name="Journal Article">17</ref-type>
<contributors><authors><author><style face="normal">Müller, Jan</style></author><author>Bell, T.A.</author>
<author>Health, Tides and Sand,</author></authors></contributors>
<titles><title><style>Limpets &amp; CO</style><style face="subscript">2</style></title></titles>
<periodical><full-title>Journal of Tides</full-title></periodical>
<pages>181-185</pages><volume>12</volume><number>3</number><dates><year>2019</year></dates>
<keywords><keyword>shore</keyword><keyword>molluscs</keyword></keywords><abstract>They cling,&#13;50% of
them.</abstract>
<urls><pdf-urls><url>internal-pdf://a.pdf</url></pdf-urls><related-urls><url>https://example.org/a_b</url></related-urls>
</urls><notes>Read twice</notes></record>
<record><ref-type>32</ref-type><contributors><authors><author>王小明</author></authors>
<secondary-authors><author>李四</author></secondary-authors></contributors><titles><title>铁路物流研究</title></titles>
<keywords><keyword>铁路</keyword><keyword>物流</keyword></keywords><dates><year>2018</year></dates>
<publisher>北方大学</publisher><work-type>硕士</work-type></record></records></xml>
""",
}
TEXTS = [name for name in EXPORTS if name != "endnote-xml"]
SAVED = {
    "plain": str.encode,
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "doubled ends": lambda text: text.replace("\n", " \r\r\n").encode(),
    "indented": lambda text: ("\n\n  " + text.replace("\n", "\n  ").strip()).encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", EXPORTS)
def test_every_format_gives_the_same_rows(mapped, name, saved):
    rows = mapped(SAVED[saved](EXPORTS[name]))
    assert rows.profile == name
    assert rows("publications", "source type title year venue volume number pages url abstract") == [
        ("file", "article", "Limpets & CO2", 2019, "Journal of Tides", "12", "3", "181-185")
        + ("https://example.org/a_b", "They cling, 50% of them."),
        ("file", "mastersthesis", "铁路物流研究", 2018, "北方大学", None, None, None, None, None),
    ]
    assert rows("authorships", "name") == ["Jan Müller", "T.A. Bell", "Health, Tides and Sand", "王小明"]
    assert rows("keywords", "keyword") == ["shore", "molluscs", "铁路", "物流"]
    assert "Read twice" in rows("extras", "value")


def test_overlapping_exports_give_no_duplicates(tmp_path):
    for name, text in EXPORTS.items():
        (tmp_path / f"{name}.txt").write_text(text, "utf-8")
    assert bibmill.load(tmp_path / "*.txt", tmp_path / "db.duckdb").records == 12
    with duckdb.connect(tmp_path / "db.duckdb") as db:
        assert db.sql("SELECT count(*), sum(papers) FROM author_year").fetchall() == [(4, 4)]


@pytest.mark.parametrize("name", TEXTS)
def test_another_encoding_must_be_named(mapped, name):
    content = EXPORTS[name].encode("gb18030")
    with pytest.raises(BibmillError, match=r"(?s)line \d+: the text is not utf-8.*--encoding gb18030"):
        mapped(content)
    assert mapped(content, encoding="gbk").tables == mapped(EXPORTS[name]).tables


@pytest.mark.parametrize("name", TEXTS)
def test_exports_joined_end_to_end(mapped, name):
    ids, text = mapped(EXPORTS[name])("records", "id"), EXPORTS[name]
    for content in (text.encode("utf-8-sig"), text.strip().encode("utf-8-sig"), text.strip().encode()):
        rows = mapped(content * 2)
        assert rows("records", "id") == ids * 2
        assert rows("keywords", "keyword") == ["shore", "molluscs", "铁路", "物流"] * 2


@pytest.mark.parametrize(
    "text",
    [
        "ty  - jour\nti  - In\nvitro\nAu  - Bell, Tom\nAU  - 王小明\ner  -",
        "TY\t- JOUR\nTI   - In vitro\nAU\xa0 - Bell, Tom\nAU  – 王小明\nER  -",
        "TY  - BOOK\nBT  - <i>In vitro</i>\nAU  - Bell, Tom and 王小明, et al.\nER  -",
        "%0 Book\n%T In vitro\n%A Bell, Tom\n%A王小明",
        "%0 Book\n%T In vitro\n%A Bell, Tom %A 王小明",
        "RT Book\nT1\xa0In vitro\nA1\tBell, Tom\nA1 王小明",
        "{reference type}: Book\n{TITLE}: In vitro\n{author}: Tom Bell;王小明",
        "@ book {a, title = {In vitro}, author = {Bell, Tom\xa0and\xa0王小明}}",
        "@book\n{a, author = {Bell, Tom and 王小明},\ntitle = {In vitro} % was {In vivo}\n}",
    ],
)
def test_as_sites_and_people_type_it(mapped, text):
    rows = mapped(text)
    assert (rows("publications", "title"), rows("authorships", "name")) == (["In vitro"], ["Tom Bell", "王小明"])


def test_several_addresses_and_the_keywords_of_scopus(mapped):
    assert mapped("TY  - JOUR\nTI  - A\nUR  - http://a.org\nhttp://b.org\nER  -").paper()["url"] == "http://a.org"
    assert mapped("@book{a, title={A}, author_keywords={b, c; d}}")("keywords", "keyword") == ["b, c", "d"]


def test_fields_after_a_brace_too_many_are_not_lost_in_silence(mapped):
    with pytest.raises(BibmillError, match="line 1: .*fields stand outside an entry"):
        mapped("@book{a, title = {A}},\n year = {2000}}")


@pytest.mark.parametrize("name", TEXTS)
def test_a_file_of_another_kind_has_no_record(mapped, name):
    with pytest.raises(BibmillError, match="has no"):
        mapped("AU  - nothing else", profile=name)


@pytest.mark.parametrize(
    ("name", "bad", "reason"),
    [
        ("ris", "TY  - JOUR\nTI  - Cut of", "no ER line"),
        ("endnote", "%0 Book\n%T One\n\n%T Two\n", "runs into the next record"),
        ("bibtex", "@book{a, title = {Open\n", "a brace or a quote is never closed"),
        ("bibtex", "@book{a, title {b}}\n", "not valid BibTeX"),
        ("bibtex", "@book{a, title = {A}\nyear = 2000}\n", "a comma is missing"),
    ],
)
def test_a_bad_record_is_named_or_set_aside(mapped, name, bad, reason):
    good = EXPORTS[name]
    with pytest.raises(BibmillError, match=f"byte {len(good.encode())}, line {good.count(chr(10)) + 1}: .*{reason}"):
        mapped(good + bad)
    rows = mapped(good + bad, skip_bad=True)
    assert len(rows.tables["publications"]) == 2
    assert [text[:8] for text in rows("rejects", "text")] == [bad[:8]]


@pytest.mark.parametrize(
    "field",
    [
        "DO  - 10.1000/A_b",
        "DO  - doi: 10.1000/a_b",
        "M3  - DOI 10.1000/a_b",
        "UR  - http://dx.doi.org/10.1000%2Fa_b",
        "DO  - 10.1000/a_b [doi]",
        "DO  - 10.1000/a_b.",
        "UR  - https://doi-org.proxy.example/10.1000/a_b",
        "UR  - https://example.org/1\nhttps://doi.org/10.1000/a_b",
        "UR  - https://example.org/doi/abs/10.1000/a_b?x=1",
    ],
)
def test_a_doi_in_any_field_and_form(mapped, field):
    assert mapped(f"TY  - JOUR\nTI  - A\n{field}\nER  -").paper()["doi"] == "10.1000/a_b"


@pytest.mark.parametrize(
    "text",
    [
        "TY  - JOUR\nT2  - Sand\nPY  - 2000\nER  - \n",
        "@article{a, journal = {Sand}, year = 2000}",
        "<xml><records><record><titles><secondary-title>Sand</secondary-title></titles><year>2000</year></record>"
        "</records></xml>",
    ],
)
def test_an_entry_needs_no_title(mapped, text):
    assert mapped(text)("publications", "title venue year") == [(None, "Sand", 2000)]


def test_what_is_no_doi_or_year_stays_in_extras(mapped):
    rows = mapped("TY  - JOUR\nTI  - A\nDO  - n/a\nPY  - in press\nER  -")
    assert rows("publications", "doi year") == [(None, None)]
    assert rows("extras", "name value") == [("TY", "JOUR"), ("DO", "n/a"), ("PY", "in press")]


def test_what_is_too_long_for_an_id_is_no_doi(mapped):
    rows = mapped(ris("JOUR", "TI  - A", f"DO  - 10.1000/{'x' * 489}"))
    assert (rows("publications", "doi"), rows("extras", "name")) == ([None], ["TY", "DO"])


def test_a_title_with_markup_in_endnote_xml(mapped):
    xml = "<xml><records><record><titles><title>On <i>Patella</i> shells</title></titles></record></records></xml>"
    assert mapped(xml).paper()["title"] == "On Patella shells"


def test_endnote_with_its_type_anywhere(mapped):
    rows = mapped(
        "%A Tom Bell\n%T One\n%0 Book Section\n%B Shores\n%E Adam, Eve\n\n%T Two\n%0 Book\n%B Series\n%I Press"
    )
    assert rows("publications", "type title venue") == [("incollection", "One", "Shores"), ("book", "Two", "Press")]
    assert rows("authorships", "role name") == [("author", "Tom Bell"), ("editor", "Eve Adam")]


def test_bibtex_cross_references_repeated_fields_and_missing_keys(mapped):
    rows = mapped(
        "@inproceedings{a, title={One}, crossref={Conf}, note={x}, note={y}}\n"
        "@proceedings{conf, title={Tides 2020}, year=2020}\n@article{\nauthor={张三 and 李四},\ntitle={三}}"
    )
    assert rows("publications", "type venue year")[:2] == [
        ("inproceedings", "Tides 2020", 2020),
        ("proceedings", None, 2020),
    ]
    assert [value for name, value in rows("extras", "name value") if name == "note"] == ["x", "y"]
    assert rows("authorships", "name") == ["张三", "李四"]


def ris(kind, *lines):
    return "\n".join([f"TY  - {kind}", *lines, "ER  -"])


# One invented publication, without a DOI in its own field, in the manner of each site or program.
ALIKE = {
    "article": [
        ris(
            "JOUR",
            "AU  - Roy, J.-F.",
            "TI  - “Tides” – a view",
            "T2  - Sea & Sand",
            "PY  - 2019",
            "SP  - 943",
            "EP  - 947",
        ),
        ris(
            "JOUR",
            "AU  - Roy, JF",
            'TI  - "TIDES" - A VIEW.',
            "JO  - Sea &amp; Sand",
            "T2  - Special issue",
            "Y1  - 2019//",
            "SP  - 943-7",
        ),
        ris(
            "JOUR",
            "A1  - Roy, J,F.",
            "T1  - “Tides” – a view",
            "JA  - Sea & Sand",
            "C3  - PUBMED 1",
            "PY  - 2019",
            "SP  - 943‐947",
        ),
        r"@ARTICLE{Roy,J2019,"
        "\n"
        r"author={Roy, J.-F.}, title={``Tides'' -- a view}, journal={Sea \&amp; Sand}, year=2019, pages={943 – 947}}",
        r"@article{ WOS:1, Author={ROY, JF}, Title={{``Tides{''} - a view}},"
        r" Journal={{SEA \& SAND}}, Year={{2019}}, Pages={{943-947}}}",
    ],
    "conference paper": [
        "%0 Conference Proceedings\n%T Tides\n%A Bell, Tom\n%S Proceedings of Sand\n%D 2019\n%I The Association",
        ris(
            "CONF", "TI  - Tides", "AU  - Bell, Tom", "C3  - Proceedings of Sand", "PY  - 2019", "PB  - The Association"
        ),
        "@inproceedings{10.5555/1.2, title={Tides}, author={Bell, Tom}, booktitle={Proceedings of Sand}, year=2019}",
    ],
    "book": [
        ris("BOOK", "TI  - Tides", "AU  - Bell, Tom", "PB  - Press", "PY  - 2019", "SP  - 312"),
        "@book{a, title={Tides}, author={Bell, Tom}, publisher={Press}, year=2019, pagetotal={312}}",
    ],
    "chapter": [
        ris("CHAP", "TI  - Tides", "DO  - 10.1000/a_1"),
        ris("CONF", "TI  - Tides", "ID  - 10.1000/a_1"),
        ris("CHAP", "TI  - Tides", "UR  - https://example.org/1 https://doi.org/10.1000/a_1"),
        '@InProceedings{10.1000/a_1, title="Tides"}',
    ],
    "Chinese article": [
        "%0 Journal Article\n%A 王小明[1,2];李四[1]\n%T 潮汐：综述\n%J 海洋\n%D 2019\n%P 81～89",
        "RT Journal Article\nA1 王小明;李四;\nT1 潮汐:综述\nJF 海洋\nYR 2019\nOP 81-89+95",
    ],
}


@pytest.mark.parametrize(
    ("work", "columns"),
    [
        ("article", "type year"),
        ("conference paper", "type title year venue doi"),
        ("book", "type title year venue pages"),
        ("chapter", "title doi"),
        ("Chinese article", "type year venue"),
    ],
)
def test_the_values_are_the_same_whoever_exported_them(mapped, work, columns):
    assert len({mapped(text)("publications", columns)[0] for text in ALIKE[work]}) == 1


@pytest.mark.parametrize("name", TEXTS)
def test_a_record_has_another_id_if_it_says_anything_else(mapped, name):
    first, second = (mapped(EXPORTS[name].replace("twice", word))("records", "id") for word in ("once", "often"))
    assert (first[0] != second[0], first[1] == second[1]) == (True, True)


def test_a_wrapped_line_is_not_taken_for_the_start_of_refworks(mapped):
    assert mapped("@book{a, title = {After\n   RT and CT\n   alone\n}, note = {}}").profile == "bibtex"
    assert mapped("PMID- 1\nTI  - After\n      RT and CT scans\nAB  - None.").profile == "medline"


def test_the_habits_of_sites(mapped):
    papers = [mapped(text).paper() for text in ALIKE["article"]]
    assert [paper["venue"] for paper in papers] == ["Sea & Sand"] * 4 + ["SEA & SAND"]
    assert [paper["pages"] for paper in papers] == ["943-947", "943-7", "943-947", "943-947", "943-947"]
    assert ("SP", "312") in mapped(ALIKE["book"][0])("extras", "name value")
    assert mapped(ALIKE["chapter"][2]).paper()["url"] == "https://example.org/1"
    rows = mapped(ris("JOUR", "TI  - R&D; &notes; &#233;", "AU  - [Anonymous]", "AU  - van Dam, Joris,D."))
    assert (rows.paper()["title"], rows("authorships", "name")) == ("R&D; &notes; é", ["Joris D. van Dam"])


@pytest.mark.parametrize(
    ("title", "genre", "subtype"),
    [
        ("RETRACTED ARTICLE: Silt", "Article", "retracted"),
        ("Silt (Retracted article. See vol. 4, pg. 2, 2022)", "Review", "retracted"),
        ("RETRACTED: Silt", "Retraction", "retraction"),
        ("Retracted articles in geology", "Article", None),
    ],
)
def test_a_retraction_that_only_the_title_shows(mapped, title, genre, subtype):
    assert mapped(ris("JOUR", f"TI  - {title}", f"M3  - {genre}")).paper().get("subtype") == subtype


def test_ris_agrees_with_rispy(mapped):
    theirs = [(entry["title"], entry.get("volume")) for entry in rispy.loads(EXPORTS["ris"])]
    assert mapped(EXPORTS["ris"])("publications", "title volume") == theirs


@pytest.mark.parametrize("format", [RIS, *labelled.FORMATS[:3], bibtex.FORMAT], ids=lambda format: format.name)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(edits=st.lists(st.tuples(st.integers(0, 600), st.integers(0, 9), st.text('{}\\"@#%$,;=-\n a王', max_size=5))))
def test_a_damaged_export_gives_records_bad_records_or_stray_text(format, edits):
    text = EXPORTS[format.name]
    for at, cut, new in edits:
        text = text[:at] + new + text[at + cut :]
    pieces = format.pieces(Input("x", "x", content=text.encode()), None)
    read = [item for piece in pieces for item in format.read(piece.content, None)]
    assert all(isinstance(each, Publication | Stray) or (isinstance(each, Unreadable) and each.reason) for each in read)


def test_real_exports_of_cnki(mapped, real):
    files = [mapped(path) for path in sorted((real / "web/exports").glob("*.net"))]
    assert [len(set(rows("publications", "id"))) for rows in files] == [1, 15, 12]
    assert files[0]("authorships", "name") == ["中国抗癌协会肉瘤专业委员会", "中国临床肿瘤学会"]
    assert files[0].paper()["url"].startswith("https://rs.yiigle.com/")
    assert files[1]("publications", "type")[2:5] == ["phdthesis", "mastersthesis", "inproceedings"]
