"""Invented records that are one work written twice, and look-alikes that are two."""

import random
from dataclasses import replace

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mr.clean.publications import to_batch
from mr.match import works
from mr.match.works import candidates
from mr.match.works.text import fold, letters, words
from mr.model.derived import DECISIONS, KEYS
from mr.model.publication import Author, Publication
from mr.model.tables import RECORD_TABLES

TITLE = "Effects of β-blockers on haemorrhage in tidal workers: a randomised trial"
TEXT = "We followed the dredgers of the outer bar through four winters and counted what befell them. " * 6
OTHER_TEXT = "Mice given brackish water slept longer, ate less fodder, and showed thin myelin upon biopsy. " * 6
ARTICLE = {
    "title": TITLE,
    "authors": "Ailian Zhou; Bo Tårn; Mario Almada Serpal",
    "year": 2019,
    "venue": "The Journal of Lagoon Medicine & Surgery",
    "volume": "12",
    "number": "3",
    "pages": "181-185",
}
BARE = {"volume": None, "number": None, "pages": None}
IN_SUPPLEMENT = {"number": "Suppl 1", "pages": "S44", "doi": "10.5555/suppl.1"}
CHAPTER = {"type": "incollection", "venue": "Mud Atlas", "doi": "10.5555/atlas", **BARE}
BOOK = {"type": "book", "venue": "Weir Press", **BARE}
PATENT = {"title": "Sluice gate with a floating hinge", "venue": None, **BARE}


def record(id, source="file", **changes):
    fields = ARTICLE | changes
    authors = [Author(name) for name in fields.pop("authors").split("; ")]
    return Publication(source, id, authors=authors, **fields)


def tables(publications):
    batch = to_batch(publications)
    return {
        table.name: pa.table(batch[table.name]).select(table.names).cast(table.schema)
        for table in RECORD_TABLES
        if table.name in batch
    }


def all_keys(records):
    return pa.concat_tables([works.keys(records), works.doi_keys(records["publications"])])


def matched(publications, decisions=()):
    """Each work of several records, with the one that counts first; and the doubtful pairs."""
    records = tables(publications)
    descriptions = works.describe(records)
    rows = [
        {"number": number, "subject": "work", "same": verb == "join", "id_a": a, "id_b": b}
        for number, (verb, a, b) in enumerate(map(str.split, decisions))
    ]
    duplicates, doubtful = works.group(
        descriptions, works.compare(descriptions, all_keys(records)), pa.Table.from_pylist(rows, DECISIONS.schema)
    )
    found = {}
    for row in duplicates.sort_by("rank").to_pylist():
        found.setdefault(row["duplicate_of"], [row["duplicate_of"]]).append(row["id"])
    return sorted(map(" ".join, found.values())), sorted(f"{row['id_a']} {row['id_b']}" for row in doubtful.to_pylist())


ONE_WORK = {
    "initials": ({}, {"authors": "A. Zhou; B. Tarn; M. A. Serpal"}),
    "authors cut short": ({}, {"authors": "A. Zhou"}),
    "authors in another order": (BARE, BARE | {"authors": "M. Almada Serpal; A. Zhou; B. Taarn"}),
    "given and family names swapped": (BARE, BARE | {"authors": "Zhou Ailian; Tarn Bo"}),
    "swapped and then cut": ({}, {"authors": "Z. Ailian; T. Bo; S. Mario"}),
    "only the study group": ({}, {"authors": "The Outer Bar Trial Study Group"}),
    "an abbreviated journal": (BARE, BARE | {"venue": "J. Lagoon Med. Surg."}),
    "a journal's subtitle": (BARE, BARE | {"venue": "Journal of lagoon medicine and surgery : official organ"}),
    "a journal in another language": ({}, {"venue": "Xiehu Yixue Zazhi"}),
    "a conference's acronym": (
        BARE | {"type": "inproceedings", "venue": "TIDES"},
        BARE | {"venue": "Proceedings of the 4th International Conference on Coastal Computing"},
    ),
    "a language note": (BARE | {"title": f"[{TITLE}]."}, BARE | {"title": f"{TITLE}. [Chinese] [12 refs]"}),
    "a note of an erratum": ({}, {"title": f"{TITLE}.[Erratum appears in J Lagoon Med Surg. 2020;13(1):9]"}),
    "a retracted article": (BARE, BARE | {"title": f"RETRACTED: {TITLE}"}),
    "no subtitle": (BARE, BARE | {"title": TITLE.partition(":")[0]}),
    "Greek, markup and spelling": (
        BARE,
        BARE | {"title": "EFFECTS OF <i>BETA</i> BLOCKERS ON HEMORRHAGE IN TIDAL WORKERS - A RANDOMIZED TRIAL"},
    ),
    "a slip at each end": (BARE, BARE | {"title": TITLE.replace("Effects", "Efects").replace("trial", "trail")}),
    "another translation": ({}, {"title": "[Bleeding of tidal workers under beta-blockers. A trial]"}),
    "another script": (
        {"doi": "10.5555/lag.1"},
        {"doi": "10.5555/lag.1", "title": "受体阻滞剂对出血的影响", "authors": "周爱莲", "venue": "泻湖医学杂志"},
    ),
    "a short title and one author": (
        BARE | {"title": "Silt", "authors": "Bo Tarn"},
        BARE | {"title": "Silt.", "authors": "B. Tarn", "venue": None},
    ),
    "umlauts spelled out": (BARE | {"title": "Über Kälte im Watt"}, BARE | {"title": "Ueber Kaelte im Watt"}),
    "a journal's country": (BARE | {"venue": "Proc Lagoon Acad U S A"}, BARE | {"venue": "Proceedings Lagoon Academy"}),
    "a publisher's towns": (BOOK, BOOK | {"venue": "Weir Press Berlin Heidelberg"}),
    "an organisation's acronym": (BARE | {"authors": "World Lagoon Organization"}, BARE | {"authors": "WLO"}),
    "a thesis with and without its degree": (PATENT | {"type": "thesis"}, PATENT | {"type": "phdthesis"}),
    "a translated title and a DOI": (
        BARE | {"doi": "10.5555/lag.1", "title": f"[{TITLE}]"},
        BARE | {"doi": "10.5555/lag.1", "title": "Blutungen bei Wattarbeitern"},
    ),
    "short pages": ({"title": "Silt"}, {"title": "Silt", "pages": "181-5"}),
    "pages that a spreadsheet made a date": ({"pages": "4-9"}, {"pages": "04-Sep"}),
    "online and in print": ({}, BARE | {"year": 2018, "pages": "1-5"}),
    "a second DOI from an archive": ({"doi": "10.5555/lag.1"}, {"doi": "10.2307/991"}),
    "a slip in the DOI": ({"doi": "10.5555/lag-c5"}, {"doi": "10.5555/lag-05"}),
    "a book or its series": (CHAPTER | {"doi": None, "pages": "61-65"}, {"venue": "Tide Studies", "pages": "61-65"}),
    "a template's DOI": ({"doi": "10.1145/3.4"}, {"doi": "10.1145/nnnnnnn.nnnnnnn"}),
    "only a title and a DOI": (
        {"doi": "10.5555/lag.1"},
        BARE | {"doi": "10.5555/lag.1", "authors": "", "year": None, "venue": None},
    ),
    "a PMID as an accession number": (
        BARE | {"extras": [("pmid", "1234567")]},
        BARE | {"title": "Beta-blockers and bleeding in tidal workers", "extras": [("accession", "1234567")]},
    ),
    "an abstract that only one database marks": (IN_SUPPLEMENT, IN_SUPPLEMENT | {"subtype": "abstract"}),
    "an editorial": ({"title": "Editorial", "pages": "1"}, {"title": "Editorial.", "pages": "1"}),
    "an erratum": ({"title": f"Erratum: {TITLE}"}, {"title": f"Correction to: {TITLE}"}),
}
TWO_WORKS = {
    "chapters with their book's DOI": (CHAPTER, CHAPTER | {"title": "Preface to the atlas"}),
    "abstracts with their supplement's DOI": (IN_SUPPLEMENT, IN_SUPPLEMENT | {"title": "Eels of the east weir"}),
    "one team's abstracts on one page": (
        IN_SUPPLEMENT | {"title": "Brackish water slows wound healing in male rats"},
        IN_SUPPLEMENT | {"title": "Brackish water slows wound healing in female rats"},
    ),
    "the same, with a word more": (
        IN_SUPPLEMENT | {"title": "Brackish water slows wound healing in rats", "abstract": TEXT},
        IN_SUPPLEMENT | {"title": "Brackish water slows wound healing in obese rats", "abstract": OTHER_TEXT},
    ),
    "a letter apart": (BARE | {"title": "Vitamin D in tidal workers"}, BARE | {"title": "Vitamin E in tidal workers"}),
    **{
        f"{one} and {other}": tuple(IN_SUPPLEMENT | {"title": f"{word} harm in tidal workers"} for word in (one, other))
        for one, other in (("Hepatitis A", "Hepatitis B"), ("Microvascular", "Macrovascular"), ("IL17A", "IL17F"))
    },
    **{
        f"{one} and {other}": tuple(BARE | {"title": f"{word} in tidal workers"} for word in (one, other))
        for one, other in (
            ("Nitrate levels", "Nitrite levels"),
            ("HER2+ tumours", "HER2- tumours"),
            ("Studies XVIII on gout", "Studies XXVIII on gout"),
            ("The effect of sleep on gout", "The effect of gout on sleep"),
            ("海水对大鼠肝损伤的作用研究", "海水对大鼠肾损伤的作用研究"),
        )
    },
    **{
        pattern.format("…"): (BARE, BARE | {"title": pattern.format(TITLE)})
        for pattern in (
            "Additional file 1 of {}",
            "Reprint of: {}",
            "Retraction of: {}",
            "Response to: {}",
            "Closure to “{}” by A. Zhou",
            '"{}": Correction to Zhou (2019)',
            "{}: executive summary",
            "{}: follow-up",
        )
    },
    "editions in their field": (BOOK | {"extras": [("ET", "2nd")]}, BOOK | {"extras": [("edition", "3")]}),
    "type 1 and type 2": (BARE | {"title": f"{TITLE} in type 1 gout"}, BARE | {"title": f"{TITLE} in type II gout"}),
    "a template's DOI": (
        BARE | {"doi": "10.1145/1122445.1122456"},
        BARE | {"doi": "10.1145/1122445.1122456", "title": "Effects of silt on tidal workers"},
    ),
    "editorials of two issues": (
        {"title": "Editorial", "pages": "1-4"},
        {"title": "Editorial", "pages": "1-4", "number": "4"},
    ),
    "a column in two issues": (
        {"title": "Weir watch", "authors": "Bo Tarn", "pages": "64"},
        {"title": "Weir watch", "authors": "Bo Tarn", "pages": "64", "number": "4"},
    ),
    "a column without its issue": (
        BARE | {"title": "Weir watch", "authors": "Bo Tarn"},
        BARE | {"title": "Weir Watch", "authors": "Bo Tarn"},
    ),
    **{
        f"the stock heading {title}": (BARE | {"title": title}, BARE | {"title": title, "venue": None})
        for title in ("Preface", "Table of Contents", "Case report", "[No title]", "Vorwort")
    },
    "volumes": (BOOK | {"volume": "1"}, BOOK | {"volume": "2"}),
    "volumes in the title": (BOOK | {"title": f"{TITLE}, Vol. 1"}, BOOK | {"title": f"{TITLE} [Vol. 2]"}),
    "editions": (BOOK, BOOK | {"title": f"{TITLE}, 2nd edition"}),
    "editions of two years": (BOOK, BOOK | {"year": 2020}),
    "parts": (BARE | {"title": f"{TITLE}. Part I"}, BARE | {"title": f"{TITLE}. Part II"}),
    "a sequel": (BARE, BARE | {"title": f"{TITLE} II"}),
    "a protocol": (BARE, BARE | {"title": f"{TITLE} protocol"}),
    "patents": (
        PATENT | {"extras": [("TY", "PAT"), ("SN", "US9000001")]},
        PATENT | {"extras": [("TY", "PAT"), ("SN", "US9000002")]},
    ),
    "a comment": (BARE, BARE | {"title": f"Comment on: {TITLE}"}),
    "a reply": ({"pages": "9"}, {"pages": "9", "title": f"{TITLE} - Authors' reply"}),
    "a reply in brackets": ({"pages": "9"}, {"pages": "9", "title": f"{TITLE} [Reply]"}),
    "letters on one page": (
        {"pages": "9", "doi": "10.5555/c1"},
        {"pages": "9", "doi": "10.5555/c1", "authors": "Olga Sedge"},
    ),
    "an erratum with the article's DOI": (
        {"doi": "10.5555/lag.1"},
        BARE | {"doi": "10.5555/lag.1", "title": f"{TITLE} (vol 12, pg 181, 2019)"},
    ),
    "an erratum by its type": ({}, BARE | {"subtype": "erratum"}),
    "a retraction": ({}, BARE | {"title": f"Retraction Note: {TITLE}"}),
    "an abstract and the article": ({}, {"number": "Suppl 1", "pages": None}),
    "an abstract and the article ahead of print": (IN_SUPPLEMENT | {"doi": None}, BARE),
    "one abstract at two conferences": ({"abstract": TEXT}, BARE | {"abstract": TEXT, "venue": "Weir Digest"}),
    "sister journals": (BARE | {"venue": "Lagoon"}, BARE | {"venue": "Lagoon: Child Health"}),
    "a preprint with the article's DOI": (
        {"doi": "10.5555/lag.1"},
        BARE | {"doi": "10.5555/lag.1", "venue": "medRxiv"},
    ),
    "a thesis and its article": ({}, BARE | {"type": "phdthesis", "venue": None}),
    "two versions of a review": (
        BARE | {"pages": "CD123456", "doi": "10.5555/cd123456.pub2"},
        BARE | {"pages": "CD123456", "doi": "10.5555/cd123456.pub3"},
    ),
    "two registered trials": (BARE | {"authors": "NCT0100234"}, BARE | {"authors": "NCT0100235"}),
    "an abstract and next year's article": (
        BARE | {"year": 2018, "venue": "J Lagoon Med Surg. Conference: 9th Lagoon Days"},
        {"pages": "e104"},
    ),
    "two PMIDs": ({"extras": [("pmid", "11")]}, {"extras": [("pmid", "12")]}),
}


@pytest.mark.parametrize(("one", "other"), ONE_WORK.values(), ids=ONE_WORK)
def test_one_work_written_twice(one, other):
    for a, b in ((one, other), (other, one)):
        assert matched([record("a", **a), record("b", **b)]) in ((["a b"], []), (["b a"], []))


@pytest.mark.parametrize(("one", "other"), TWO_WORKS.values(), ids=TWO_WORKS)
def test_lookalikes_stay_apart(one, other):
    for a, b in ((one, other), (other, one)):
        assert matched([record("a", **a), record("b", **b)])[0] == []


def test_what_may_be_one_work_is_doubtful():
    assert matched([record("a"), record("b", pages="281-285")]) == ([], ["a b"])


def test_a_record_that_fits_two_works_equally_joins_neither():
    assert matched([record("a"), record("b", volume="13", pages="7-19"), record("x", **BARE)]) == ([], ["a x", "b x"])


def test_a_chain_does_not_join_records_that_conflict():
    chain = [record("a", doi="10.5555/1"), record("b", **BARE, doi="10.5555/2"), record("x")]
    assert matched(chain)[0] == ["a x"]


def test_a_catalogue_has_one_record_in_a_work_and_it_counts():
    records = [record("x"), record("p1", "pubmed"), record("p2", "pubmed"), record("d", "dblp", authors="A. Zhou 0001")]
    assert matched(records) == (["d p1 x"], [])
    assert matched(records[1:3], ["join p1 p2"]) == ([], [])


def test_among_equals_the_fullest_authors_count():
    assert matched([record("a", authors="A. Zhou"), record("b", authors="A. Zhou; B. Tarn"), record("c")])[0] == [
        "c b a"
    ]


@pytest.mark.parametrize(
    ("decisions", "expected"),
    [
        ([], (["a b"], ["a c"])),
        (["join b c"], (["a b c"], [])),
        (["split b c"], (["a b"], [])),
        (["split a b", "split a c", "split b c"], ([], [])),
        (["split a c", "join c a"], (["a b c"], [])),
        (["join c a", "split a c"], (["a b"], [])),
        (["join a gone"], (["a b"], ["a c"])),
    ],
)
def test_decisions_overrule_matches_and_the_later_wins(decisions, expected):
    assert matched([record("a"), record("b"), record("c", pages="281-285")], decisions) == expected


def test_a_work_takes_what_it_lacks_from_its_best_duplicate_and_a_retraction_from_any():
    publications = [
        record("a", subtype="survey"),
        record("b", authors="A. Zhou; B. Tarn", abstract="Better."),
        record("c", authors="A. Zhou", abstract="Worse.", subtype="retracted", doi="10.5555/1", venue="J Lag Med Surg"),
    ]
    records = tables(publications)
    descriptions = works.describe(records)
    matches = works.compare(descriptions, all_keys(records))
    duplicates, _ = works.group(descriptions, matches, DECISIONS.schema.empty_table())
    (row,) = works.filled(records["publications"], duplicates).to_pylist()
    expected = {"id": "a", "abstract": "Better.", "subtype": "retracted", "doi": "10.5555/1"}
    assert {name: value for name, value in row.items() if value} == expected


def test_a_crowded_key_costs_no_square_and_its_duplicates_are_found(monkeypatch):
    compared, compare_records = [], candidates.compare_records
    monkeypatch.setattr(candidates, "compare_records", lambda a, b: compared.append(a) or compare_records(a, b))
    editorials = [record(f"e{n}", title="Editorial", volume=str(n + 1), pages="1") for n in range(1000)]
    assert matched([*editorials, replace(editorials[500], id="x")])[0] == ["e500 x"]
    assert len(compared) < 10_000


def test_a_thousand_copies_are_one_work():
    (work,), doubtful = matched([record(str(n)) for n in range(1000)])
    assert (len(work.split()), doubtful) == (1000, [])


def test_the_result_depends_neither_on_order_nor_on_partitions():
    every = [fields for pair in (*ONE_WORK.values(), *TWO_WORKS.values()) for fields in pair]
    publications = [record(f"r{number}", **fields) for number, fields in enumerate(every)]
    assert matched(publications) == matched(random.Random(1).sample(publications, len(publications)))

    records = tables(publications)
    keys, descriptions = all_keys(records), works.describe(records)
    assert sorted(map(str, keys.to_pylist())) == sorted(
        str(row) for each in publications for row in all_keys(tables([each])).to_pylist()
    )
    parts = [works.compare(descriptions, keys.filter(keys["key"].to_numpy() % 5 == part)) for part in range(5)]
    whole = works.compare(descriptions, keys)
    assert sorted(map(str, pa.concat_tables(parts).to_pylist())) == sorted(map(str, whole.to_pylist()))


def test_a_catalogues_keys_come_from_a_few_columns_and_dblp_has_one():
    records = tables([record("d", "dblp"), record("pmid:123456", "pubmed", extras=[("AN", "7654321")])])
    keys = works.keys({"publications": records["publications"].select(works.CATALOGUE_KEY_COLUMNS)})
    assert keys == works.keys(records)
    assert keys["id"].to_pylist().count("d") == 1


def test_keys_are_stored_and_so_stay_the_same():
    assert works.keys(tables([record("d", "dblp")]))["key"].to_pylist() == [-1825587454528527337]


def test_no_records():
    assert all_keys({table.name: table.schema.empty_table() for table in RECORD_TABLES}) == KEYS.schema.empty_table()
    assert matched([]) == ([], [])


TEXTS = st.none() | st.text("aZ19 -&;<>[(βßé²٣王\n", max_size=12) | st.text(max_size=8)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(TEXTS))
def test_letters_in_bulk_are_the_words_of_each_text(texts):
    assert letters(pa.array(texts, pa.string())).to_pylist() == ["".join(words(fold(text or ""))) for text in texts]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.sampled_from(["title", "venue", "volume", "number", "pages", "authors"]), TEXTS)))
def test_any_text_can_be_compared(changes):
    changes = [each | {"authors": each.get("authors") or "", "doi": "10.5555/1"} for each in changes]
    publications = [record(str(number), **each) for number, each in enumerate(changes)]
    assert matched(publications) == matched(publications[::-1])
