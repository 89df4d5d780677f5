"""Persons in a database: loading, the doubtful list, `join` and `split`."""

import pytest

import bibmill
from bibmill.queries.namesakes import spellings_of
from mr.errors import BibmillError
from tests.loaders.records import Paper, Person, ask, load

ORCID = "0000-0002-1825-0097"
PAPERS = [
    Paper("a", "file", "Silt in spring", ("Ann Vell", "Bo Tarn"), orcid=ORCID),
    Paper("b", "file", "Mud and its uses", ("A. Vell", "Bo Tarn")),
    Paper("c", "file", "A census of crabs", ("Ann Quill",), orcid=ORCID),
    Paper("d", "file", "Opera for all", ("Xiaoming Wang",)),
    Paper("e", "file", "Lasers at home", ("Xiaoming Wang",)),
    Paper("f", "file", "Verbs of motion", ("Zoe Marsh",), orcid=ORCID),
]
DUMP = [
    Person("homepages/1", ("Wei Wang 0001",)),
    Person("homepages/2", ("Bo Tarn",)),
    Paper("x", title="Compilers", authors=("Wei Wang 0001",)),
    Paper("y", title="Linkers", authors=("Bo Tarn",)),
]


def authors(db, position=1):
    return dict(ask(db, "SELECT publication_id, author FROM credits WHERE position = ?", position))


def doubtful(db):
    with bibmill.connect(db) as library:
        return [(row["author_a"], row["author_b"]) for row in library.doubtful_persons().to_pylist()]


def test_three_spellings_in_an_export_are_one_person(duckdb_db, tmp_path):
    spellings = {"Silt in spring": "Vell, Ann M.", "Mud and its uses": "Vell, A.M.", "A census of crabs": "VELL, AM"}
    entries = (f"TY  - JOUR\nTI  - {title}\nAU  - {name}\nPY  - 2019\nER  - \n" for title, name in spellings.items())
    (tmp_path / "a.ris").write_text("\n".join(entries))
    bibmill.load(tmp_path / "a.ris", db=duckdb_db)
    assert ask(duckdb_db, "SELECT author, papers FROM author_year") == [("Ann M. Vell", 3)]


def test_a_review_of_persons(db):
    load(db, PAPERS)
    assert doubtful(db) == [("Xiaoming Wang", "Xiaoming Wang (2)"), ("Ann Quill", "Zoe Marsh")]
    bibmill.join("Xiaoming Wang (2)", "Xiaoming Wang", db)
    bibmill.split("Ann Quill", "a", db)
    ((marsh,),) = ask(db, "SELECT person_id FROM credits WHERE publication_id = 'f'")
    bibmill.join(marsh, "Ann Vell", db)
    found = authors(db)
    assert found["d"] == found["e"] == "Xiaoming Wang"
    assert found["a"] == found["f"] != found["b"]
    assert doubtful(db) == []
    bibmill.take_back([1, 2, 3], db)
    assert len(doubtful(db)) == 2


def test_two_persons_who_were_split_stay_whole_and_apart(duckdb_db):
    papers = [
        Paper(id, "file", title, ("Xiaoming Wang", team))
        for id, title, team in [
            ("a", "Silt", "Bo Tarn"),
            ("b", "Mud", "Bo Tarn"),
            ("c", "Opera", "Ida Quill"),
            ("d", "Arias", "Ida Quill"),
        ]
    ]
    load(duckdb_db, papers)
    before = authors(duckdb_db)
    assert doubtful(duckdb_db) == [("Xiaoming Wang", "Xiaoming Wang (2)")]
    bibmill.split("Xiaoming Wang", "Xiaoming Wang (2)", duckdb_db)
    assert (authors(duckdb_db), doubtful(duckdb_db)) == (before, [])
    load(duckdb_db, [Paper("e", "file", "Both", ("Xiaoming Wang", "Bo Tarn", "Ida Quill"))])
    found = authors(duckdb_db)
    assert found["a"] == found["b"] != found["c"] == found["d"]


def test_why_spellings_were_joined(duckdb_db):
    load(duckdb_db, PAPERS[:4])
    bibmill.join(ORCID, "Xiaoming Wang", duckdb_db)
    with bibmill.connect(duckdb_db) as library:
        rows = library.sql("FROM bibmill_clusters WHERE spelling <> 'Bo Tarn'").to_pylist()
    assert spellings_of(rows) == [
        ("A. Vell", 1, "co-authors"),
        ("Ann Quill", 1, "orcid"),
        ("Ann Vell", 1, "co-authors"),
        ("Xiaoming Wang", 1, "decision"),
    ]


def test_decisions_beside_dblp(duckdb_db):
    load(duckdb_db, [*PAPERS[:2], PAPERS[3], *DUMP])
    assert authors(duckdb_db, 2) == {"a": "Bo Tarn", "b": "Bo Tarn"}
    bibmill.join("Xiaoming Wang", "homepages/1", duckdb_db)
    bibmill.split("Bo Tarn", "b", duckdb_db)
    assert authors(duckdb_db)["d"] == "Wei Wang 0001"
    assert authors(duckdb_db, 2) == {"a": "Bo Tarn", "b": "Bo Tarn (2)"}


def test_decisions_that_cannot_be_made(duckdb_db):
    load(duckdb_db, [*PAPERS, *DUMP])
    for decide, a, b, cause in [
        (bibmill.join, "Ann Vell", "A. Vell", "one person already"),
        (bibmill.join, "Wei Wang 0001", "Bo Tarn", "two persons in dblp"),
        (bibmill.join, "Ann Vell", "Nobody Known", "No author"),
        (bibmill.split, "Ann Vell", "A. Vell", "name a publication"),
        (bibmill.split, "Ann Vell", "d", "no author of d"),
        (bibmill.split, "Zoe Marsh", "f", "only publication"),
        (bibmill.split, "Bo Tarn", "y", "dblp credits"),
    ]:
        with pytest.raises(BibmillError, match=cause):
            decide(a, b, duckdb_db)
