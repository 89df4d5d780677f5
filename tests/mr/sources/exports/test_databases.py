"""One invented paper as each database exports it, in its layouts of different years."""

import csv
import io
import json
from collections import Counter
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import bibmill
from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.model.publication import Publication
from mr.sources.exports import csl, ris, tables, wos
from mr.sources.source import Head

TITLE = "Silt in the inner lagoon"
DOI = "10.5555/lag.7"
BATH = "Dept of Mud, Reed University, Bath, United Kingdom"
GHENT = "Sand Institute, Ghent, Belgium"
ORCID = "0000-0002-1825-0097"
WOS_ADDRESSES = "[Vell, Ann M.; Tarn, Bo] Reed Univ, Dept Mud, Bath, England; [Tarn, Bo] Sand Inst, Ghent, Belgium"
WOS_REFERENCES = "Orm C, 2001, SEA SAND, V1, P2, DOI 10.5555/A;2-X; [Anonymous], 1999, TIDES"
SCOPUS = {
    "Title": TITLE,
    "Year": "2019",
    "Source title": "Lagoon Letters",
    "Volume": "12",
    "Issue": "3",
    "Page start": "181",
    "Page end": "185",
    "Cited by": "7",
    "DOI": DOI,
    "Affiliations": f"{BATH}; {GHENT}",
    "Abstract": "[No abstract available]",
    "Author Keywords": "silt; mud, wet",
    "Index Keywords": "Lagoons",
    "PubMed ID": "123",
    "Document Type": "Review",
    "Source": "Scopus",
    "EID": "2-s2.0-1",
}
TABLES = {
    "Scopus 2016": SCOPUS | {"Authors": "Vell, A.M., Tarn, B."},
    "Scopus 2021": SCOPUS
    | {
        "Authors": "Vell A.M., Tarn B.",
        "Author(s) ID": "570000001;570000002;",
        "Authors with affiliations": f"Vell, A.M., {BATH}; Tarn, B., {BATH}, {GHENT}",
        "References": "Orm, C., (2001) Sea, 1, p. 2. , https://doi.org/10.5555/a; Reed Press: Bath; (1999) Tides",
    },
    "Scopus 2025": SCOPUS
    | {
        "Authors": "Vell A.M.; Tarn B.",
        "Author full names": "Vell, Ann M. (570000001); Tarn, Bo (570000002)",
        "Author(s) ID": "570000001; 570000002",
        "Authors with affiliations": f"Vell A.M., {BATH}; Tarn B., {BATH}, {GHENT}",
        "References": "Orm C.; Quill D.E., Sand; and sea, Sea, 1, (2001); Tides, (1999)",
    },
    "PubMed": {
        "PMID": "123",
        "Title": TITLE,
        "Authors": "Vell AM, Tarn B.",
        "Citation": f"Lagoon Letters. 2019 Mar 1;12(3):181-185. doi: {DOI}. Epub 2018 May 2.",
        "First Author": "Vell AM",
        "Journal/Book": "Lagoon Letters",
        "Publication Year": "2019",
        "DOI": DOI,
    },
    "PubMed 2018": {
        "Title": TITLE,
        "URL": "/pubmed/123",
        "Description": "Vell AM, Tarn B.",
        "Details": f"Lagoon Letters. 2019 Mar;12(3):181-185. doi: {DOI}. Epub 2018 May 2.",
        "ShortDetails": "Lagoon Letters.  2019",
        "Type": "citation",
        "Identifiers": "PMID:123 | PMCID:PMC45",
        "EntrezUID": "123",
    },
    "Embase": {
        "Title": TITLE,
        "Author Names": "Vell A.M., Tarn B.",
        "Author Addresses": f"(Vell A.M., ann@example.org; Tarn B.) {BATH}. (Tarn B.) {GHENT}.",
        "Source": "Lagoon Letters (2019) 12:3 (181-185). Date of Publication: 1 Mar 2019",
        "Publication Type": "Conference Abstract",
        "Author Keywords": "silt, mud",
        "Emtree Medical Index Terms": "lagoon (diagnosis, surgery), 1,3 diol",
        "Medline PMID": "123",
        "PUI": "L1",
        "DOI": DOI,
    },
    "IEEE": {
        "Document Title": TITLE,
        "Authors": "A. M. Vell; B. Tarn",
        "Author Affiliations": f"NA; {GHENT}",
        "Publication Title": "Lagoon Letters",
        "Publication_Year": "2019",
        "Volume": "12",
        "Issue": "3",
        "Start Page": "181",
        "End Page": "185",
        "DOI": DOI,
        "IEEE Terms": "Lagoons",
        "Article Citation Count": "7",
        "Document Identifier": "IEEE Conferences",
    },
    "Dimensions": {
        "Publication ID": "pub.1",
        "DOI": DOI,
        "Title": TITLE,
        "Source title": "Lagoon Letters",
        "PubYear": "2019",
        "Volume": "12",
        "Issue": "3",
        "Pagination": "181-185",
        "Publication Type": "Preprint",
        "Authors": "Vell, Ann M.; Tarn, Bo",
        "Authors (Raw Affiliation)": f"Vell, Ann M. (); Tarn, Bo ({BATH}; {GHENT})",
        "Times cited": "7",
        "Cited references": "[Orm, C; Quill, D]|[ur.1; ur.2]|Sea|2001|1|2|3-4|10.5555/a|pub.2|9;"
        "[]|[]|Tides|1999|||||pub.3|0",
    },
    "Lens": {
        "Lens ID": "000-000-000-000-001",
        "Title": TITLE,
        "Publication Year": "2019",
        "Source Title": "Lagoon Letters",
        "Author/s": "Ann M. Vell; Bo Tarn",
        "Volume": "12",
        "Issue Number": "3",
        "Start Page": "181",
        "End Page": "185",
        "DOI": DOI,
        "References": "000-000-000-000-002; 000-000-000-000-00X",
        "Citing Works Count": "7",
    },
    "Springer": {
        "Item Title": TITLE,
        "Publication Title": "Lagoon Letters",
        "Journal Volume": "12",
        "Journal Issue": "3",
        "Item DOI": DOI,
        "Authors": "Ann M. VellBo Tarn",
        "Publication Year": "2019",
    },
    "OpenAlex": {
        "id": "https://openalex.org/W1",
        "doi": f"https://doi.org/{DOI}",
        "display_name": TITLE,
        "publication_year": "2019",
        "primary_location.source.display_name": "Lagoon Letters",
        "authorships.author.display_name": "Ann M. Vell|Bo Tarn",
        "authorships.author.id": "https://openalex.org/A1|https://openalex.org/A2",
        "authorships.author.orcid": f"|https://orcid.org/{ORCID}",
        "authorships.institutions.display_name": "Reed University|Reed University|Sand Institute",
        "authorships.countries": "GB|GB|BE",
        "biblio.volume": "12.0",
        "biblio.issue": "3",
        "biblio.first_page": "181",
        "biblio.last_page": "185",
        "is_retracted": "True",
        "referenced_works": "https://openalex.org/W2|https://openalex.org/W3",
    },
    "Zotero": {
        "Item Type": "journalArticle",
        "Publication Year": "2019",
        "Author": "Vell, Ann M.; Tarn, Bo",
        "Title": TITLE,
        "Publication Title": "Lagoon Letters",
        "Abstract Note": "",
        "Pages": "181–185",
        "Issue": "3",
        "Volume": "12",
        "Extra": f"PMID: 123 DOI: {DOI}",
    },
    "Web of Science": {
        "Publication Type": "J",
        "Authors": "Vell, AM; Tarn, B",
        "Author Full Names": "Vell, Ann M.; Tarn, Bo",
        "Article Title": TITLE,
        "Source Title": "Lagoon Letters",
        "Document Type": "Article; Proceedings Paper; Early Access",
        "Addresses": WOS_ADDRESSES,
        "ORCIDs": f"Tarn, B./{ORCID}; Orm, Cy/0000-0000-0000-0001",
        "Cited References": WOS_REFERENCES,
        "Volume": "12",
        "Issue": "3",
        "Start Page": "181",
        "End Page": "185",
        "DOI": DOI,
        "Early Access Date": "JUL 2019",
        "UT (Unique WOS ID)": "WOS:1",
    },
    "one's own": {
        "No.": "1",
        "Paper title": TITLE,
        "Author(s)": "Ann M. Vell and Bo Tarn",
        "Year": "2019",
        "Journal": "Lagoon Letters",
        "Vol.": "12",
        "Issue": "3",
        "Pages": "181-185",
        "Link": f"https://doi.org/{DOI}",
        "My notes": "Read twice",
    },
}
WOS = f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Vell, AM
   Tarn, B
AF Vell, Ann M.
   Tarn, Bo
CA Mud Study Grp
TI Silt in the inner
   lagoon
SO Lagoon Letters
DT Meeting Abstract
DE silt; wet
   mud
ID LAGOONS
C1 [Vell, Ann M.; Tarn, Bo] Reed Univ, Dept Mud, Bath, England.
   [Tarn, Bo] Sand Inst, Ghent, Belgium.
OI Tarn, B./{ORCID}
CR Orm C, 2001, SEA SAND, V1, P2, DOI 10.5555/A;2-X
   [Anonymous], 1999, TIDES
TC 7
PY 2019
VL 12
IS 3
BP 181
EP 185
DI {DOI}
PM 123
UT WOS:1
ER

EF"""
RIS = f"TY  - JOUR\nT1  - {TITLE}\nA1  - Vell, A.M.\nA1  - Tarn, B.\nY1  - 2019//\nJF  - Lagoon Letters\n"
RIS += f"VL  - 12\nIS  - 3\nSP  - 181\nEP  - 185\nDO  - {DOI}\nKW  - silt\n"
TEXTS = {
    "Web of Science plain": WOS,
    "Web of Science without a header": WOS.split("\n", 2)[2].removesuffix("EF"),
    "Web of Science BibTeX": f"""@article{{ ISI:1,
Author = {{Vell, Ann M. and Tarn, Bo}},
Title = {{{{{TITLE}}}}},
Journal = {{{{Lagoon Letters}}}}, Volume = {{{{12}}}}, Number = {{{{3}}}}, Pages = {{{{181-185}}}}, DOI = {{{{{DOI}}}}},
Affiliation = {{{{Tarn, B (Reprint Author), Sand Inst, Ghent, Belgium.
   Vell, Ann M.; Tarn, Bo, Reed Univ, Dept Mud, Bath, England.
   Tarn, Bo, Sand Inst, Ghent, Belgium.}}}},
Early Access Date = {{{{JUL 2019}}}},
Cited-References = {{{{Orm C, 2001, SEA SAND, V1, P2, DOI 10.5555/A;2-X.
   {{[}}Anonymous], 1999, TIDES.}}}},
}}""",
    "Scopus RIS": f"{RIS}AD  - {BATH}\nC2  - 123\nDB  - Scopus\nN1  - Export Date: 1 May 2025; Cited By: 7\n"
    "N1  - References: Orm, C., (2001) Sea, 1;\n(1999) Tides\nUR  - https://a.example/r?eid=2-s2.0-1&x=1\nER  - ",
    "Embase RIS": f"{RIS}M3  - Preprint\nU2  - L1\nC5  - 123\nUR  - https://www.embase.com/r?id=L1\n"
    f"M1  - (Vell A.M.; Tarn B., bo@example.org) {BATH}\nM1  - (Tarn B.) {GHENT}\nER  - ",
    "Ovid RIS": f"{RIS}ID  - 2019-1\nAI  - Tarn, Bo; ORCID: http://orcid.org/{ORCID}\n"
    f"AD  - Tarn, Bo: {GHENT}, b@c.org\n"
    "AD  - Tarn, Bo: b@c.org\nM1  - Orm, C (2001). Sea. http://dx.doi.org/10.5555/a\nM1  - Tides (1999).\n"
    "L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=psyc16\nER  -\nNL  - Lag Lett",
    "Ovid MEDLINE RIS": f"{RIS}ID  - 123\nKW  - *Lagoons/cl [Classification]\nM2  - Tarn, Bo. {GHENT}.\nM1  - vwt, 13\n"
    "L2  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=medp\nER  -",
    "Ovid Embase RIS": f"{RIS}ID  - 6001\nPT  - Conference Abstract\nAD  - B. Tarn, {GHENT}\n"
    f"M1  - (Vell, Tarn) {BATH}\nM1  - (Tarn) {GHENT}\nER  -",
    "Dimensions RIS": f"{RIS}AN  - pub.1\nU1  - 123 [PMID]\nU1  - PMC45 [PMCID]\nER  - ",
    "EBSCO RIS": f"{RIS}KW  - LAGOONS\nN1  - Accession Number: 15; Affiliations: 1 : {BATH};  Subject Term: LAGOONS; "
    "Author-Supplied Keyword: silt\nER  - ",
    "ERIC": f"OWN - ERIC\nTI  - {TITLE}\nAU  - Vell, Ann M.\nAU  - Tarn, Bo\nOT  - Mud\nJT  - Lagoon Letters\n"
    f"AID - http://dx.doi.org/{DOI}\nOID - EJ1\nVI  - 12\nIP  - 3\nPG  - 181-185\nDP  - Mar 2019\n"
    "PT  - Journal Articles\nPT  - Reports - Research\n",
    "CSL-JSON": json.dumps(
        [
            {
                "type": "article-journal",
                "title": TITLE,
                "author": [{"family": "Vell", "given": "Ann M."}, {"family": "Tarn", "given": "Bo"}],
                "issued": {"date-parts": [["2019", 3]]},
                "container-title": "Lagoon Letters",
                "volume": 12,
                "issue": "3",
                "page": "181-185",
                "DOI": DOI,
                "note": "PMID: 123",
            }
        ]
    ),
}


def delimited(rows, delimiter=","):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"strings_to_numbers": True, "strings_to_urls": False}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, list(row))
    return file.getvalue()


EXPORTS = TEXTS | {name: delimited([cells, cells.values()]) for name, cells in TABLES.items()}
EXPORTS["Embase by rows"] = delimited(
    [["SEARCH QUERY", "silt"], []]
    + [
        [name.upper(), *(value.split(", ") if name == "Author Names" else [value])]
        for name, value in TABLES["Embase"].items()
    ]
)


@pytest.mark.parametrize("name", EXPORTS)
def test_every_database_gives_the_paper(mapped, name):
    rows = mapped(EXPORTS[name])
    pages = None if name == "Springer" else "181-185"
    assert rows("publications", "source title year venue volume number pages doi abstract") == [
        ("file", TITLE, 2019, "Lagoon Letters", "12", "3", pages, DOI, None)
    ]
    assert [(name[0], name.split()[-1]) for name in rows("authorships", "name")[:2]] == [("A", "Vell"), ("B", "Tarn")]


@pytest.mark.parametrize(
    "name",
    [
        "Scopus 2021",
        "Scopus 2025",
        "Embase",
        "Embase RIS",
        "Ovid Embase RIS",
        *(name for name in EXPORTS if name.startswith("Web")),
    ],
)
def test_each_author_has_their_own_institutions(mapped, name):
    found = mapped(EXPORTS[name])("affiliations", "position institution country")
    assert [(position, institution[:9], country) for position, institution, country in found] == [
        (1, "Reed Univ", "GB"),
        (2, "Reed Univ", "GB"),
        (2, "Sand Inst", "BE"),
    ]


@pytest.mark.parametrize(
    ("name", "table", "columns", "expected"),
    [
        ("Scopus 2016", "affiliations", "position country", [(None, "GB"), (None, "BE")]),
        (
            "Scopus 2016",
            "keywords",
            "keyword scheme",
            [("silt", "author"), ("mud, wet", "author"), ("Lagoons", "index")],
        ),
        ("Scopus 2016", "publications", "type subtype cited_by", [("article", "survey", 7)]),
        ("Scopus 2021", "citations", "doi", ["10.5555/a", None]),
        ("Scopus 2021", "authorships", "given author_id", [("A.M.", "scopus:570000001"), ("B.", "scopus:570000002")]),
        ("Scopus 2025", "authorships", "given affiliation", [("Ann M.", BATH), ("Bo", f"{BATH}; {GHENT}")]),
        ("Scopus 2025", "citations", "text", ["Orm C.; Quill D.E., Sand; and sea, Sea, 1, (2001)", "Tides, (1999)"]),
        ("Scopus RIS", "citations", "text", ["Orm, C., (2001) Sea, 1", "(1999) Tides"]),
        ("Scopus RIS", "publications", "cited_by", [7]),
        ("PubMed", "authorships", "family given", [("Vell", "AM"), ("Tarn", "B")]),
        ("Embase", "publications", "type subtype", [("article", "abstract")]),
        ("Embase", "keywords", "keyword", ["silt", "mud", "lagoon (diagnosis, surgery)", "1,3 diol"]),
        ("Embase RIS", "publications", "subtype", ["informal"]),
        ("Embase RIS", "keywords", "scheme", ["index"]),
        ("EBSCO RIS", "keywords", "keyword scheme", [("silt", "author"), ("LAGOONS", "index")]),
        ("EBSCO RIS", "affiliations", "institution", ["Reed University"]),
        ("Ovid RIS", "authorships", "orcid affiliation", [(None, None), (ORCID, GHENT)]),
        ("Ovid RIS", "citations", "doi", ["10.5555/a", None]),
        ("Ovid MEDLINE RIS", "affiliations", "position country", [(2, "BE")]),
        ("Ovid MEDLINE RIS", "keywords", "keyword scheme", [("silt", "mesh"), ("Lagoons", "mesh")]),
        ("Ovid Embase RIS", "publications", "subtype", ["abstract"]),
        ("ERIC", "publications", "type subtype", [("article", None)]),
        ("IEEE", "publications", "type cited_by", [("inproceedings", 7)]),
        ("IEEE", "authorships", "affiliation", [None, GHENT]),
        ("Dimensions", "affiliations", "position country", [(2, "GB"), (2, "BE")]),
        ("Dimensions", "citations", "cited_id doi", [("dimensions:pub.2", "10.5555/a"), ("dimensions:pub.3", None)]),
        ("Lens", "citations", "cited_id", ["lens:000-000-000-000-002", "lens:000-000-000-000-00X"]),
        ("OpenAlex", "authorships", "author_id orcid", [("openalex:A1", None), ("openalex:A2", ORCID)]),
        ("OpenAlex", "citations", "cited_id", ["openalex:W2", "openalex:W3"]),
        ("OpenAlex", "publications", "subtype", ["retracted"]),
        (
            "OpenAlex",
            "affiliations",
            "institution country",
            [("Reed University", None), ("Sand Institute", None), (None, "GB"), (None, "BE")],
        ),
        ("Web of Science", "publications", "type subtype", [("article", None)]),
        ("Web of Science", "authorships", "orcid", [None, ORCID]),
        ("Web of Science", "citations", "doi", ["10.5555/a;2-x", None]),
        ("Web of Science BibTeX", "citations", "doi", ["10.5555/a;2-x", None]),
        ("Web of Science plain", "citations", "text", WOS_REFERENCES.split("; ")),
        ("Web of Science plain", "keywords", "keyword", ["silt", "wet mud", "LAGOONS"]),
        ("Web of Science plain", "publications", "subtype cited_by", [("abstract", 7)]),
        (
            "Web of Science plain",
            "authorships",
            "family given",
            [("Vell", "Ann M."), ("Tarn", "Bo"), ("Mud Study Grp", None)],
        ),
    ],
)
def test_what_only_some_databases_have(mapped, name, table, columns, expected):
    assert mapped(EXPORTS[name])(table, columns) == expected


@pytest.mark.parametrize(
    ("name", "pmid", "accession"),
    [
        ("Scopus 2025", "123", "2-s2.0-1"),
        ("Scopus RIS", "123", "2-s2.0-1"),
        ("PubMed", "123", None),
        ("PubMed 2018", "123", None),
        ("Embase", "123", "L1"),
        ("Embase RIS", "123", "L1"),
        ("Web of Science plain", "123", "WOS:1"),
        ("Ovid MEDLINE RIS", "123", "123"),
        ("Dimensions RIS", "123", "pub.1"),
        ("Zotero", "123", None),
        ("CSL-JSON", "123", None),
        ("OpenAlex", None, "W1"),
        ("ERIC", None, "EJ1"),
    ],
)
def test_identifiers_have_the_same_names_in_every_format(mapped, name, pmid, accession):
    extras = dict(mapped(EXPORTS[name])("extras", "name value"))
    assert (extras.get("pmid"), extras.get("accession")) == (pmid, accession)


@pytest.mark.parametrize(
    ("field", "name", "value"),
    [
        ("eprint = {2301.00001v2}", "arxiv", "2301.00001"),
        ("journal = {arXiv preprint arXiv:hep-th/9901001}", "arxiv", "hep-th/9901001"),
        ("doi = {10.48550/ARXIV.2301.00001}", "arxiv", "2301.00001"),
        ("url = {https://pubmed.ncbi.nlm.nih.gov/123/}", "pmid", "123"),
        ("note = {Comment in: Tides. PMID: 123}", "pmid", None),
    ],
)
def test_identifiers_in_other_fields(mapped, field, name, value):
    assert dict(mapped(f"@misc{{a, title = {{Silt}}, {field}}}")("extras", "name value")).get(name) == value


@pytest.mark.parametrize("name", ["Scopus 2025", "PubMed", "Web of Science", "one's own"])
def test_a_table_is_the_same_record_however_it_is_saved(mapped, name):
    header, row = list(TABLES[name]), list(TABLES[name].values())
    saved = [
        delimited([header, row], ";").encode("utf-8-sig"),
        delimited([header, row], "\t").encode("utf-16"),
        delimited([["My search, May 2025"], [], header, [""] * len(row), row, ["Total"]]),
        "sep=;\n" + delimited([[f" {cell.upper()} " for cell in header], row], ";"),
        delimited([header[::-1], row[::-1]]),
        workbook([["Made by hand"]], [["My search"], [], header, [], row]),
    ]
    assert [mapped(content)("records", "id") for content in saved] == [mapped(EXPORTS[name])("records", "id")] * 6


def test_tables_of_two_databases_joined_end_to_end(mapped):
    apart = [mapped(EXPORTS[name])("records", "id")[0] for name in ("PubMed", "Lens", "Lens")]
    assert mapped(EXPORTS["PubMed"] + EXPORTS["Lens"] * 2)("records", "id") == apart


def test_the_tab_delimited_export_of_web_of_science_quotes_nothing(mapped):
    rows = mapped('PT\tAU\tTI\tPY\nC\tVell, A\t"Silt" and "sand\t2019\t\nJ\tTarn, B\tTides\t2020\t\n')
    assert rows("publications", "type title") == [("inproceedings", '"Silt" and "sand'), ("article", "Tides")]


def test_names_that_springer_runs_together(mapped):
    rows = mapped("Item Title,Item DOI,Authors\nSilt,,XueShang FengBo McTarnCy Orm Jr.Élise P.K. Vell\n")
    assert rows("authorships", "name") == ["XueShang Feng", "Bo McTarn", "Cy Orm Jr.", "Élise P.K. Vell"]


def test_names_in_csl(mapped):
    people = [
        {"family": "Vell", "given": "Ann", "non-dropping-particle": "van der", "suffix": "Jr."},
        {"literal": "Mudlark Developers"},
        {"family": "王", "given": "小明"},
    ]
    rows = mapped(json.dumps({"type": "chapter", "title": TITLE, "editor": people}))
    assert rows("authorships", "role name family given") == [
        ("editor", "Ann van der Vell Jr.", "van der Vell", "Ann"),
        ("editor", "Mudlark Developers", "Mudlark Developers", None),
        ("editor", "王小明", "王", "小明"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "DataType: 1\nTitle-题名: 潮汐\nAuthor-作者: 张三;李四;\nSource-刊名: 海洋\n"
        "PubTime-出版时间: 2021-01-18\nPage-页码: 1-7\n",
        "SrcDatabase-来源库: 期刊\nTitle-题名: 潮汐\nAuthor-作者: 张三;李四\nSource-文献来源: 海洋\n"
        "Year-年: 2021\nPageCount-页码: 1-7\n\n",
        "Title-题名,Author-作者,Source-文献来源,Year-年,PageCount-页码\n潮汐,张三;李四;,海洋,2021,1-7\n",
    ],
)
def test_cnki(mapped, text):
    rows = mapped(text * 2)
    assert rows("publications", "title venue year pages") == [("潮汐", "海洋", 2021, "1-7")] * 2
    assert rows("authorships", "name") == ["张三", "李四"] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title,Year\nSilt,2019\nTides, sand,2020\n", "line 3: it has 3 cells, and the header has 2"),
        ('Title,Year\nSilt,2019\n"Tides,2020\nEels,2021\n', "line 3: a quotation mark is never closed"),
        (workbook([["Name", "Price"], ["Silt", "3"]]), "no header with a column such as Title"),
        (workbook([["Title", "Year"], ["Silt", "2019"]])[:-200], "cannot be read as a workbook"),
        ('[{"type": "book", "title": "Silt"}, {"type": "bo', "cut off or is not valid JSON"),
    ],
    ids=range(5),
)
def test_a_damaged_file_is_refused_with_the_cause(mapped, content, message):
    with pytest.raises(BibmillError, match=message):
        mapped(content)


@pytest.mark.parametrize("format", [tables.FORMAT, ris.FORMAT, wos.FORMAT, csl.FORMAT], ids=lambda format: format.name)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(data=st.data())
def test_a_damaged_export_gives_rows_or_an_error_in_words(format, data):
    text = data.draw(st.sampled_from([text for text in EXPORTS.values() if format.claims(Head(text.encode()))]))
    edit = st.tuples(st.integers(0, len(text)), st.integers(0, 9), st.text('[]()"|,;:./\n 1a王', max_size=4))
    for at, cut, new in data.draw(st.lists(edit, max_size=8)):
        text = text[:at] + new + text[at + cut :]
    with suppress(BibmillError):
        pieces = format.pieces(Input("x", "x", content=text.encode()), None)
        items = [item for piece in pieces for item in format.read(piece.content, None)]
        publications = [item for item in items if isinstance(item, Publication)]
        assert all(author.name.strip() for each in publications for author in each.authors)


def test_prose_that_names_columns_is_no_table():
    notes = b"Columns kept: id, title, authors, year\nWe searched in May.\nThen we screened, twice.\nAsk Bo.\n"
    assert not tables.FORMAT.claims(Head(notes))


def test_a_folder_of_workbooks(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/papers.xlsx").write_bytes(workbook([["Title", "Year"], ["Silt", "2019"], ["Tides", "2020"]]))
    (tmp_path / "in/budget.xlsx").write_bytes(workbook([["Name", "Price"], ["Silt", "3"]]))
    assert bibmill.load(tmp_path / "in", tmp_path / "db.duckdb").records == 2


REAL = {
    "cnki-custom.txt": 20,
    "csl.json": 13,
    "dimensions.csv": 126,
    "embase.csv": 6,
    "embase.ris": 91,
    "lens.csv": 8,
    "openalex.csv": 8,
    "ovid.ris": 6,
    "scopus.csv": 8,
    "search-a/ieee.csv": 11,
    "search-a/pubmed.csv": 52,
    "search-a/wos.xls": 41,
    "springer.csv": 1000,
    "wos-plain.txt": 8,
    "wos.bib": 210,
    "zotero.csv": 106,
}


@pytest.mark.parametrize("file", REAL)
def test_real_exports(mapped, real, file):
    found = mapped(real / "exports" / file)("publications", "title year venue")
    assert (len(found), all(map(all, found))) == (REAL[file], True)


def test_real_plain_and_tab_delimited_exports_agree(mapped, real):
    plain, tabs = (mapped(real / "exports" / file) for file in ("wos-plain-2014.txt", "wos-tabs-utf16.txt"))
    for table, columns in [
        ("publications", "type subtype title year venue volume number pages doi cited_by"),
        ("authorships", "role position name orcid affiliation"),
        ("keywords", "keyword scheme"),
        ("citations", "position doi"),
    ]:
        assert plain(table, columns) == tabs(table, columns)
    counts = Counter(plain("citations", "publication_id"))
    assert all(counts[id] == int(count) for id, name, count in plain("extras", "record_id name value") if name == "NR")
