"""Invented records in MEDLINE's tagged format."""

import datetime

import pytest

from mr.errors import BibmillError

NBIB = """
PMID- 101
OWN - NLM
LR  - 20240229
IS  - 0000-0000 (Print)
VI  - 12
IP  - 3
DP  - 2019 Apr-Jun
TI  - Limpets and
      DNA-based tides.
PG  - 181-5
LID - S0000 [pii]
LID - 10.1000/A_b [doi]
AB  - METHODS: They cling.
FAU - Müller, Jan A
AU  - Müller JA
AUID- ORCID: 0000-0002-1825-0097
AD  - Shore Institute,
      Kiel.
AD  - Sand College.
CN  - Tides, Sand and Sea Group
FIR - Bell, Tom
IR  - Bell T
AD  - Elsewhere.
PT  - Review
TA  - J Tides
JT  - Journal of tides
RIN - J Tides. 2020;13(1):1. PMID: 103
MH  - *Gastropoda/physiology/*genetics
OTO - NOTNLM
OT  - shore

PMID- 102
DP  - 2000
TI  - Barnacles.
BTI - Shore Notes
FED - Adam, Eve
ED  - Adam E
"""


@pytest.mark.parametrize(
    "text", [NBIB, NBIB.replace("\n", " \r\n"), "\ufeff" + NBIB.strip().replace("CN  -", "CN\xa0 –")]
)
def test_the_columns_are_those_of_pubmeds_xml(mapped, text):
    rows = mapped(text)
    assert rows.profile == "medline"
    assert rows.paper() == {
        "id": "pmid:101",
        "source": "pubmed",
        "type": "article",
        "subtype": "retracted",
        "title": "Limpets and DNA-based tides.",
        "year": 2019,
        "venue": "Journal of tides",
        "volume": "12",
        "number": "3",
        "pages": "181-5",
        "doi": "10.1000/a_b",
        "url": "https://pubmed.ncbi.nlm.nih.gov/101/",
        "abstract": "METHODS: They cling.",
        "modified": datetime.date(2024, 2, 29),
    }
    assert rows("publications", "type title venue")[1] == ("incollection", "Barnacles.", "Shore Notes")
    assert rows("authorships", "role name orcid affiliation") == [
        ("author", "Jan A Müller", "0000-0002-1825-0097", "Shore Institute, Kiel.; Sand College."),
        ("author", "Tides, Sand and Sea Group", None, None),
        ("editor", "Eve Adam", None, None),
    ]
    assert rows("keywords", "keyword scheme") == [("Gastropoda", "mesh"), ("shore", "author")]
    assert {("AD", "Elsewhere."), ("MH", "*Gastropoda/physiology/*genetics")} <= {*rows("extras", "name value")}


def test_a_record_needs_its_number(mapped):
    with pytest.raises(BibmillError, match="line 33: its PMID is missing or not a number"):
        mapped(NBIB.replace("102", "x"))


def test_it_is_a_poorer_form_with_stated_names(mapped):
    rows = mapped(NBIB)
    assert rows("records", "abridged") == [True, True]
    assert rows("authorships", "family given")[:2] == [("Müller", "Jan A"), ("Tides, Sand and Sea Group", None)]
    assert rows("affiliations", "position institution") == [(1, "Shore Institute"), (1, "Sand College")]


def test_old_files_have_short_names_after_the_affiliation(mapped):
    rows = mapped("PMID- 1\nTI  - Silt.\nAD  - Reef College, Peru.\nAU  - Vell AB\nAU  - van Tarn C Jr\nED  - Adam E\n")
    assert rows("authorships", "role name family given affiliation") == [
        ("author", "AB Vell", "Vell", "AB", "Reef College, Peru."),
        ("author", "C van Tarn Jr", "van Tarn", "C", None),
        ("editor", "E Adam", "Adam", "E", None),
    ]
