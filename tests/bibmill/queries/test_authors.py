import json
from collections import Counter

import pytest

import bibmill
from mr.errors import BibmillError
from mr.model.publication import Author, Publication
from tests.library import MARKUP, run, store
from tests.loaders.records import Paper, Person, load


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("zoe  MARKLUND", {"Zoë Märklund": 18}),
        ("Märklund, Zoë", {"Zoë Märklund": 18}),
        ("adaeze okwuanyi brandt", {"Adaeze Okwuanyi": 10}),
        ("Adaeze Okwuanyi", {"Adaeze Okwuanyi": 10}),
        ("jurgen weisslach", {"Jürgen Weißlach": 7}),
        ("lian qiao", {"Lian Qiao": 2, "Lian Qiao 0001": 11, "Lian Qiao 0002": 7}),
        ("Lian Qiao 0002", {"Lian Qiao 0002": 7}),
        ("Qiao, Lian 0002", {"Lian Qiao 0002": 7}),
        ("lucja mussig", {"Łucja Mu\u0308ßig": 2}),
        ("王示例", {"王示例": 2}),
        (MARKUP, {MARKUP: 1}),
    ],
)
def test_any_spelling_of_any_name_finds_all_the_papers(library, typed, expected):
    assert Counter(library.author(typed)["author"].to_pylist()) == expected


def test_every_author_has_just_the_credits_of_the_view(library):
    credits = library.sql("SELECT author, publication_id AS id, position FROM credits").to_pylist()
    for name in {credit["author"] for credit in credits}:
        found = [row for row in library.author(name).to_pylist() if row["author"] == name]
        assert sorted((row["id"], row["position"]) for row in found) == sorted(
            (credit["id"], credit["position"]) for credit in credits if credit["author"] == name
        )
        assert all(row["authors"][row["position"] - 1] == name for row in found)


def test_an_unknown_name_gets_suggestions(library):
    with pytest.raises(BibmillError, match="No author is named 'marklund'. Try 'Zoë Märklund'"):
        library.author("marklund")
    with pytest.raises(BibmillError, match="family name alone"):
        library.author("%")


def test_the_portrait_has_namesakes_years_coauthors_venues_and_ids(library_file):
    lines = [" ".join(line.split()) for line in run("author", "lian", "qiao", "--db", library_file).stdout.splitlines()]
    assert "Lian Qiao 0001 11 2018-2024 University of Nordhavn" in lines
    assert "Not one person: dblp has yet to tell these authors apart" in lines
    own = lines[
        lines.index("Lian Qiao 0001: 11 papers, 2018-2024") : lines.index("Lian Qiao 0002: 7 papers, 2020-2025")
    ]
    assert {"2024 3 ###", "Zoë Märklund 7", "CODEX 5"} <= set(own)
    assert "2023 Dictionaries for Long-Tailed Names. J. Data Engines journals/jde/QiaoA23" in own


def test_many_namesakes_are_only_listed(duckdb_db):
    store(duckdb_db, [Publication("file", id=f"p{n}", authors=[Author(f"Ann Lee 000{n}")]) for n in range(1, 8)])
    printed = run("author", "Ann Lee", "--db", duckdb_db).stdout
    assert printed.startswith("7 authors have the name Ann Lee")
    assert printed.endswith("bibmill author 'Ann Lee 0001'\n")
    assert "p1" not in printed


def test_an_alias_that_two_persons_list_finds_both(db):
    persons = [Person(f"homepages/{name}", (name, "A. Lee")) for name in ("Ann Lee", "Al Lee")]
    load(db, [*persons, *(Paper(name, authors=(name,)) for name in ("Ann Lee", "Al Lee", "A. Lee"))])
    with bibmill.connect(db) as library:
        found = library.author("a lee")
    assert found["author"].to_pylist() == found["id"].to_pylist() == ["A. Lee", "Al Lee", "Ann Lee"]


def test_every_way_to_write_a_name_is_found(db):
    names = ["Jo Ann Floss", "JO ANN FLOSS", "jo ann floss", "Jö-Ann Floß", "Jo. Ann ﬂoss 0003", "Jo\u0308 Ann Floss"]
    names += ["Ĵo Ann Floss", "Ｊｏ Ann Floss", "Jo’Ann Floss", "Jo - Ann Floss.", "'Jo\u3000Ann Floss"]
    names += [".Jo Ann Floss", "- Jo Ann Floss", "’Jo Ann Floss", "Jo\xa0Ann Floss"]
    others = ["Jo Anne Floss", "Joann Floss", "Jo Ann Flossy", "Jö Ann"]
    store(db, [Publication("file", id=f"p{n}", authors=[Author(name)]) for n, name in enumerate(names + others)])
    with bibmill.connect(db) as library:
        assert library.author("jo ann floss")["author"].to_pylist() == sorted(names)
        for name in names:
            assert library.top(author=name)["author"].to_pylist() == [name]


def test_the_command_gives_rows_for_a_pipe(library):
    done = run("author", "Lian Qiao 0002", "--format", "jsonl", "--db", library.database)
    assert list(map(json.loads, done.stdout.splitlines())) == library.author("Lian Qiao 0002").to_pylist()
