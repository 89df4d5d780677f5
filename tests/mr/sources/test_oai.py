"""Dublin Core and arXiv, with invented people and papers."""

import datetime

import pytest

from mr.errors import BibmillError
from mr.sources import PROFILES
from mr.sources.source import Head


def reply(*records, prefix="oai_dc"):
    request = f'<request metadataPrefix="{prefix}">x</request>' if prefix else ""
    return (
        f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{request}'
        f"<ListRecords>{''.join(records)}<resumptionToken>t</resumptionToken></ListRecords></OAI-PMH>"
    )


def record(id, metadata=None):
    status = "" if metadata else ' status="deleted"'
    header = f"<header{status}><identifier>{id}</identifier><datestamp>2024-05-06T07:08:09Z</datestamp></header>"
    return f"<record>{header}{f'<metadata>{metadata}</metadata>' if metadata else ''}</record>"


def dc(**fields):
    texts = "".join(f"<dc:{name}>{text}</dc:{name}>" for name, texts in fields.items() for text in texts.split("|"))
    return f'<o:dc xmlns:o="urn:o" xmlns:dc="http://purl.org/dc/elements/1.1/">{texts}</o:dc>'


def test_dublin_core(mapped):
    metadata = dc(
        title="Limpets|Napfschnecken",
        creator="Okafor N.A.|王小明; Bell, Tom, 1950-|Institute of Tides, Cork",
        subject="shore; molluscs|Carbon, dissolved",
        description="They cling.",
        date="2023-01-02T03:04:05Z|2019",
        type="Text|info:eu-repo/semantics/doctoralThesis",
        identifier="urn:x|https://example.org/1|info:doi/10.1000/LIMPETS",
        relation="https://doi.org/10.1000/other",
        source="1234-567X|Journal of Tides; Vol. 12 No. 3 (2019); 181-185",
    )
    rows = mapped(
        reply(record("oai:example.org:0"), record("oai:example.org:1", metadata), record("7", dc(date="n.d.")))
    )
    assert rows("records", "id deleted") == [
        ("oai:example.org:0", True),
        ("oai:example.org:1", False),
        ("oai:7", False),
    ]
    assert rows.paper() == {
        "id": "oai:example.org:1",
        "source": "oai",
        "type": "phdthesis",
        "title": "Limpets",
        "year": 2019,
        "venue": "Journal of Tides",
        "volume": "12",
        "number": "3",
        "pages": "181-185",
        "doi": "10.1000/limpets",
        "url": "https://example.org/1",
        "abstract": "They cling.",
        "modified": datetime.date(2024, 5, 6),
    }
    assert rows("authorships", "name") == ["N.A. Okafor", "王小明", "Tom Bell", "Institute of Tides, Cork"]
    assert rows("keywords", "keyword") == ["shore", "molluscs", "Carbon, dissolved"]
    assert rows("extras", "name value attributes")[0] == ("title", "Napfschnecken", None)
    assert rows("extras", "name value", "oai:7") == [("date", "n.d.")]


def test_an_affiliation_after_a_creator_is_no_author(mapped):
    creators = "Vell, Ann; Universidade da Lagoa; Reef College, Peru|Bo Tarn; Pier Institute|Roe, Ida; UFMG; Center, Al"
    rows = mapped(
        reply(record("1", dc(title="CO&lt;sub&gt;2&lt;/sub&gt;", creator=f"{creators}|Reef College; Tide Lab")))
    )
    assert rows("authorships", "name family given affiliation") == [
        ("Ann Vell", "Vell", "Ann", "Universidade da Lagoa; Reef College, Peru"),
        ("Bo Tarn", None, None, "Pier Institute"),
        ("Ida Roe", "Roe", "Ida", "UFMG"),
        ("Al Center", "Center", "Al", None),
        ("Reef College", "Reef College", None, None),
        ("Tide Lab", None, None, None),
    ]
    assert rows("affiliations", "position institution country")[1] == (1, "Reef College", "PE")
    assert rows.paper()["title"] == "CO2"


@pytest.mark.parametrize(
    ("prefix", "id", "stored"),
    [
        ("oai_dc", "oai:arXiv.org:1", "oai:arXiv.org:1"),
        (None, "oai:example.org:1", "oai:example.org:1"),
        ("arXiv", "oai:arXiv.org:hep-th/9901001", "arxiv:hep-th/9901001"),
    ],
)
def test_a_reply_of_deletions_only(mapped, prefix, id, stored):
    rows = mapped(reply(record(id), prefix=prefix))
    assert (rows("records", "id deleted"), rows("publications", "id")) == ([(stored, True)], [])


def test_other_metadata_is_not_taken_for_dublin_core(mapped):
    with pytest.raises(BibmillError, match="no metadata that the profile oai reads"):
        mapped(reply(record("oai:x:1", dc(title="A")), record("oai:x:2", "<mods><title>B</title></mods>")))


ARXIV = """<arXiv><id>2301.00001</id><created>2022-12-31</created><title>Limpets
  in $d=4$</title><authors>
  <author><keyname>Müller</keyname><forenames>J.</forenames></author>
  <author><keyname>Bell</keyname><forenames>Tom</forenames><suffix>Jr</suffix><affiliation>Reef</affiliation></author>
  <author><keyname>Tide Collaboration</keyname></author></authors>
  <categories>hep-th math.AG</categories><doi>10.1000/A 10.1000/erratum</doi><abstract> Cling. </abstract></arXiv>"""
RAW = r"""<arXivRaw><id>2301.00001</id><version version="v1"><date>Sat, 31 Dec 2022</date></version>
  <title>Limpets in $d=4$</title><authors>J. M\"uller (1), Tom Bell, Jr (1 and 2) and Tide
  Collaboration ((1) Reef, Cork, (2) Harbour)</authors>
  <categories>hep-th math.AG</categories><doi>10.1000/A</doi><abstract>Cling.</abstract></arXivRaw>"""
FEED = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
  <id>https://arxiv.org/api/x</id><entry><id>http://arxiv.org/abs/2301.00001v3</id><title>Limpets in $d=4$</title>
  <updated>2024-05-06T00:00:00Z</updated><summary>Cling.</summary><arxiv:doi>10.1000/A</arxiv:doi>
  <category term="hep-th"/><category term="math.AG"/><author><name>J. Müller</name></author>
  <author><name>Tom Bell Jr</name><arxiv:affiliation>Reef</arxiv:affiliation></author>
  <author><name>Tide Collaboration</name></author></entry></feed>"""
ID = "oai:arXiv.org:2301.00001"


@pytest.mark.parametrize(
    ("text", "place"), [(reply(record(ID, ARXIV)), "Reef"), (reply(record(ID, RAW)), None), (FEED, "Reef")]
)
def test_the_three_forms_of_arxiv_agree(mapped, text, place):
    rows = mapped(text)
    assert rows.paper() == {
        "id": "arxiv:2301.00001",
        "source": "arxiv",
        "type": "article",
        "subtype": "informal",
        "title": "Limpets in $d=4$",
        "year": 2023,
        "venue": "arXiv",
        "doi": "10.1000/a",
        "url": "https://arxiv.org/abs/2301.00001",
        "abstract": "Cling.",
        "modified": datetime.date(2024, 5, 6),
    }
    people = [("J. Müller", None), ("Tom Bell Jr", place), ("Tide Collaboration", None)]
    assert rows("authorships", "name affiliation") == people
    assert rows("authorships", "family given")[::2] == [
        ("Müller", "J.") if "keyname" in text else (None, None),
        ("Tide Collaboration", None),
    ]
    assert rows("affiliations", "position institution") == [(2, place)] * bool(place)
    assert rows("keywords", "keyword scheme") == [("hep-th", "arxiv"), ("math.AG", "arxiv")]


def test_real_replies(mapped, real):
    for name, profile, count in [
        ("oai-pmh/arxiv-records.xml", "arxiv", 12),
        ("web/api/arxiv_p1.xml", "arxiv", 10),
        ("web/api/oai_listrecords_p1.xml", "oai", 50),
    ]:
        rows = mapped(real / name)
        assert (rows.profile, len(set(rows("authorships", "publication_id")))) == (profile, count)
        assert all(all(row) for row in rows("publications", "title year venue url modified"))
    with pytest.raises(BibmillError, match="incorrect id format for abc"):
        mapped(real / "web/api/arxiv_error.xml")
    with pytest.raises(BibmillError, match="has no"):
        mapped(real / "web/api/oai_noRecordsMatch.xml")


@pytest.mark.parametrize(
    "text",
    [
        reply(record("oai:x:0"), record("oai:x:1", '<record><datafield tag="245"/></record>'), prefix="marc21"),
        reply(record("oai:x:0"), prefix="marc21"),
        reply(record("oai:x:1", "<article><front><article-meta/></front></article>"), prefix="pmc"),
        reply("<header><identifier>oai:x:1</identifier></header>"),
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:1</id><link href="http://arxiv.org/abs/1"/></entry></feed>',
        "<records><record><title>A song</title></record></records>",
        "<xml><records><record><name>x</name></record></records></xml>",
        "<article><info><title>DocBook</title></info></article>",
        "<notes>\nTY  - JOUR\n%0 Book\n@book{a, title={b}}\n</notes>",
        "<!doctype html><pre>\n@book{a, title={b}}\n</pre>",
        "RT @somebody: hello\nworld",
        "@media (width: 3px) { a[b=c] { color: red } }",
    ],
)
def test_what_is_something_else_is_left_alone(text):
    assert [profile.name for profile in PROFILES if profile.claims(Head(text.encode()))] == []
