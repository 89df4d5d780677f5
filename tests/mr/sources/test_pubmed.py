import datetime
import gzip

import duckdb
import pytest
from lxml import etree

import bibmill
from mr.errors import BibmillError


def article(pmid, title="", version=1):
    citation = f'<PMID Version="{version}">{pmid}</PMID><Article><ArticleTitle>{title}</ArticleTitle></Article>'
    return f"<PubmedArticle><MedlineCitation>{citation}</MedlineCitation></PubmedArticle>"


def deletion(*pmids):
    return "<DeleteCitation>" + "".join(f"<PMID>{pmid}</PMID>" for pmid in pmids) + "</DeleteCitation>"


def file(*records):
    return f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>"


def test_an_article(mapped, samples):
    rows = mapped(samples / "pubmed.xml")
    assert rows.paper() == {
        "id": "pmid:101",
        "source": "pubmed",
        "type": "article",
        "subtype": "retracted",
        "title": "CO2 in Mytilus beds.",
        "year": 1998,
        "venue": "Journal of Tides",
        "volume": "12",
        "number": "3 Pt 1",
        "pages": "181-5",
        "doi": "10.1000/tides.101",
        "url": "https://pubmed.ncbi.nlm.nih.gov/101/",
        "abstract": "AIM: To count. RESULTS: Many (p < 0.05).",
        "modified": datetime.date(2024, 2, 9),
    }
    assert rows("authorships", "position name orcid affiliation", "pmid:101") == [
        (1, "Ngozi A Okafor Jr", "0000-0002-1825-009X", "Harbour Institute.; Reef College."),
        (2, "S Lindqvist", None, None),
        (3, "The Mytilus Study Group", None, None),
        (4, "王小明", None, None),
    ]
    assert rows("keywords", "keyword scheme") == [
        ("Bivalvia", "mesh"),
        ("Carbon Dioxide", "mesh"),
        ("mussels", "author"),
        ("Oceans", "nasa"),
    ]
    assert rows("extras", "name value attributes", "pmid:101") == [
        ("MedlineCitation", None, '{"Status": "MEDLINE"}'),
        ("PubDate/MedlineDate", "Winter 1998-1999", None),
        ("ELocationID", "10.1000/wrong", '{"EIdType": "doi", "ValidYN": "N"}'),
        ("AffiliationInfo/Identifier", "grid.1.2", '{"Source": "GRID"}'),
        ("Author", "Saga Linqvist", '{"ValidYN": "N"}'),
        ("Author/Identifier", "0000-12", '{"Source": "ORCID"}'),
        ("Grant/GrantID", "T-7", None),
        ("Grant/Agency", "Tide Fund", None),
        ("PublicationType", "Review", None),
        ("RetractionIn/RefSource", "J Tides. 2001", None),
        ("RetractionIn/PMID", "102", None),
        ("MeshHeading", "Bivalvia", '{"UI": "D1", "MajorTopicYN": "Y"}'),
        ("MeshHeading", "Carbon Dioxide/analysis", '{"UI": "Q1"}'),
        ("CoiStatement", "None!", None),
        ("Investigator", "Ida Roe", None),
        ("PubMedPubDate", "1998-03-04", '{"PubStatus": "received"}'),
        ("ArticleId", "PMC9", '{"IdType": "pmc"}'),
    ]
    assert rows("citations", "position cited_id doi text") == [
        (1, "pmid:7", "10.1000/other", "Earlier work."),
        (2, None, None, "Still earlier."),
    ]
    assert rows("authorships", "family given", "pmid:101") == [
        ("Okafor", "Ngozi A"),
        ("Lindqvist", "S"),
        ("The Mytilus Study Group", None),
        ("王", "小明"),
    ]


def with_article(content):
    return file(article(1).replace("</Article>", f"{content}</Article>"))


def test_affiliations_are_each_authors_once(mapped):
    def person(*places):
        infos = "".join(
            f"<AffiliationInfo><Affiliation>{text}</Affiliation>{id}</AffiliationInfo>" for text, id in places
        )
        return f"<Author><LastName>Vell</LastName>{infos}</Author>"

    ror = '<Identifier Source="ROR">https://ror.org/00abcde12</Identifier>'
    people = [
        person(("Dept A, Reef University, Cork, Ireland.", ""), ("Dept B, Reef University, Cork, Ireland.", "")),
        person(),
        person(("Harbour Institute, Kiel, Germany", ror), ("Sand College, Peru; Dune College, Chile", ror)),
    ]
    rows = mapped(with_article(f"<AuthorList>{''.join(people)}</AuthorList>"))
    assert rows("affiliations", "position institution country ror") == [
        (1, "Reef University", "IE", None),
        (3, "Harbour Institute", "DE", "00abcde12"),
        (3, "Sand College", "PE", None),
        (3, "Dune College", "CL", None),
    ]


@pytest.mark.parametrize(
    ("types", "subtype"),
    [("Published Erratum", "erratum"), ("Comment|Letter", "letter"), ("Editorial", "editorial"), ("News", None)],
)
def test_subtypes(mapped, types, subtype):
    listed = "".join(f"<PublicationType>{name}</PublicationType>" for name in types.split("|"))
    assert (
        mapped(with_article(f"<PublicationTypeList>{listed}</PublicationTypeList>")).paper().get("subtype") == subtype
    )


def test_medline_xml_from_before_2017(mapped):
    rows = mapped("""<MedlineCitationSet>
      <MedlineCitation><PMID Version="1">1</PMID><Article><ArticleTitle>Silt</ArticleTitle>
        <Affiliation>Reef University, Cork, Ireland.</Affiliation>
        <AuthorList><Author><LastName>Vell</LastName><ForeName>Ann</ForeName></Author>
          <Author><LastName>Tarn</LastName><Affiliation>Sand College, Peru</Affiliation>
            <NameID Source="ORCID">0000-0002-1825-0097</NameID></Author></AuthorList></Article>
        <CommentsCorrectionsList>
          <CommentsCorrections RefType="Cites"><RefSource>J Tides. 1999</RefSource><PMID>5</PMID></CommentsCorrections>
        </CommentsCorrectionsList></MedlineCitation>
      <MedlineCitation><PMID>2</PMID><Article><Affiliation>Nobody's</Affiliation></Article></MedlineCitation>
      <DeleteCitation><PMID>3</PMID><PMID>4</PMID></DeleteCitation></MedlineCitationSet>""")
    assert rows("records", "id deleted") == [("pmid:1", False), ("pmid:2", False), ("pmid:3", True), ("pmid:4", True)]
    assert rows("publications", "source title") == [("pubmed", "Silt"), ("pubmed", None)]
    assert rows("authorships", "name orcid affiliation") == [
        ("Ann Vell", None, "Reef University, Cork, Ireland."),
        ("Tarn", "0000-0002-1825-0097", "Sand College, Peru"),
    ]
    assert rows("affiliations", "position country") == [(1, "IE"), (2, "PE")]
    assert rows("citations", "cited_id text") == [("pmid:5", "J Tides. 1999")]
    assert rows("extras", "name value") == [("Affiliation", "Nobody's")]


def test_books_and_chapters(mapped, samples):
    rows = mapped(samples / "pubmed.xml")
    assert rows("publications", "type title venue year doi abstract")[1:] == [
        ("incollection", "Limpets", "Shore Reviews", 1993, "10.1000/shore.4", "They cling."),
        ("book", "All About Sand", "Shore Press", None, None, None),
    ]
    assert rows("authorships", "role position name")[4:] == [
        ("editor", 1, "Eve Adam"),
        ("author", 1, "Tom Bell"),
        ("author", 1, "Committee on Sand"),
    ]
    assert ("PubDate/Year", "soon") in rows("extras", "name value", "pmid:104")


def test_versions_and_deletions_apply_in_file_order(tmp_path):
    files = [
        file(article(1, "second version", 2), article(2, "old"), article(3, "gone"), article(4, "old")),
        file(article(1, "first version"), article(2, "new"), article(5, "gone at once"), deletion(3, 4, 5, 99)),
        file(deletion(98), deletion()),
        file(article(4, "back")),
    ]
    for number, text in enumerate(files):
        (tmp_path / f"pubmed{number}.xml").write_text(text)
    bibmill.load(tmp_path / "*.xml", tmp_path / "db.duckdb")
    with duckdb.connect(tmp_path / "db.duckdb") as db:
        stored = db.sql("SELECT id, title FROM publications ORDER BY id").fetchall()
    assert stored == [("pmid:1", "second version"), ("pmid:2", "new"), ("pmid:4", "back")]


def test_a_record_without_a_pmid_is_bad_alone(mapped):
    text = file(deletion(8, 9), article(1), article(""), "<PubmedArticle/>", article("x"), article(2))
    with pytest.raises(BibmillError, match="its PMID is missing"):
        mapped(text)
    rows = mapped(text, skip_bad=True)
    assert rows("records", "id deleted") == [("pmid:8", True), ("pmid:9", True), ("pmid:1", False), ("pmid:2", False)]
    assert len(rows("rejects", "reason")) == 3


@pytest.mark.parametrize(
    "name", ["pubmed/pubmedsample_2019.xml", "pubmed/pubmed26n1335.xml.gz", "web/api/pubmed_efetch.xml"]
)
def test_real_files_against_a_walk_of_the_tree(mapped, real, name):
    content = (real / name).read_bytes()
    root, rows = etree.fromstring(gzip.decompress(content) if name.endswith("gz") else content), mapped(content)
    deleted = [id for id, is_deleted in rows("records", "id deleted") if is_deleted]
    assert deleted == [f"pmid:{pmid}" for pmid in root.xpath("DeleteCitation/PMID/text()")]
    assert len(rows.tables["authorships"]) == len(root.xpath("//AuthorList/Author[not(@ValidYN='N')]"))
    assert len([*filter(None, rows("authorships", "orcid"))]) == len(root.xpath("//Author[Identifier/@Source='ORCID']"))
    assert None not in rows("publications", "year") + rows("publications", "venue")
    for record in root.iter("PubmedArticle"):
        id = f"pmid:{record.findtext('*/PMID')}"
        stored = " ".join(
            str(value)
            for table in rows.tables.values()
            for row in table
            if id in row.values()
            for value in row.values()
        ).lower()
        for element in record.iter():
            for text in (element.text, element.tail):
                if text and element.tag not in ("Initials", "Hour", "Minute") and element.get("Source") != "ORCID":
                    text = " ".join(filter(None, text.replace("\n", " ").split(" "))).lower()
                    assert text in stored, id
