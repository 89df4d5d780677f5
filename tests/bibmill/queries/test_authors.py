import json
from collections import Counter

import pytest

import bibmill
from bibmill.queries import author_page
from bibmill.queries.reader import Reader
from mr.errors import BibmillError
from mr.model.publication import Author, Publication
from tests.library import MARKUP, ORCID, SAMPLE, run, store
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
        (f"https://orcid.org/{ORCID}", {"王示例": 2}),
        (f"orcid:{ORCID}", {"王示例": 2}),
        ("L Qiao", {"Lian Qiao 0002": 7}),  # as PubMed has it, in a duplicate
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


def test_the_author_page_has_namesakes_years_coauthors_venues_and_ids(library_file):
    lines = [" ".join(line.split()) for line in run("author", "lian", "qiao", "--db", library_file).stdout.splitlines()]
    assert "Lian Qiao 0001 11 2018-2024 University of Nordhavn" in lines
    assert "Not one person: dblp has yet to tell these authors apart" in lines
    own = lines[
        lines.index("Lian Qiao 0001: 11 papers, 2018-2024") : lines.index("Lian Qiao 0002: 7 papers, 2020-2025")
    ]
    assert {"2024 3 ###", "Zoë Märklund 7", "CODEX 5"} <= set(own)
    assert "2023 Dictionaries for Long-Tailed Names. J. Data Engines journals/jde/QiaoA23" in own


def test_many_namesakes_are_only_listed(duckdb_db):
    store(duckdb_db, [Publication("dblp", id=f"p{n}", authors=[Author(f"Ann Lee 000{n}")]) for n in range(1, 8)])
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
    store(db, [Publication("dblp", id=f"p{n}", authors=[Author(name)]) for n, name in enumerate(names + others)])
    with bibmill.connect(db) as library:
        assert library.author("jo ann floss")["author"].to_pylist() == sorted(names)
        for name in names:
            assert library.top(author=name)["author"].to_pylist() == [name]


def test_the_command_gives_rows_for_a_pipe(library):
    done = run("author", "Lian Qiao 0002", "--format", "jsonl", "--db", library.database)
    assert list(map(json.loads, done.stdout.splitlines())) == library.author("Lian Qiao 0002").to_pylist()


def test_every_person_is_found_by_their_id(library):
    for person in library.sql("SELECT DISTINCT author, person_id FROM credits WHERE person_id IS NOT NULL").to_pylist():
        assert set(library.author(person["person_id"])["author"].to_pylist()) == {person["author"]}


def test_an_orcid_on_a_dblp_paper_or_home_page_finds_the_person(duckdb_db, tmp_path):
    (tmp_path / "dblp.xml").write_text(f"""<dblp>
<article key="a"><author orcid="{ORCID}">A. Lee</author><author>Bo Tarn</author><title>T</title></article>
<www key="homepages/1"><author>Ann Lee</author><author>A. Lee</author><title>Home Page</title></www>
<www key="homepages/2"><author>Bo Tarn</author><title>Home Page</title><url>https://orcid.org/0000-0002-1694-233X</url></www>
</dblp>""")
    bibmill.load(tmp_path / "dblp.xml", duckdb_db)
    for _ in range(2):
        with bibmill.connect(duckdb_db) as library:
            assert library.author(ORCID)["author"].to_pylist() == ["Ann Lee"]
            assert library.author("000000021694233x")["author"].to_pylist() == ["Bo Tarn"]
            with pytest.raises(BibmillError, match="No author has the ORCID 0000-0001-5109-3700"):
                library.author("0000-0001-5109-3700")
        bibmill.index(duckdb_db)


def test_namesakes_outside_dblp_are_told_apart_and_show_their_spellings(duckdb_db):
    one, other = {"orcid": ORCID, "affiliation": "Tide Lab"}, {"orcid": "0000-0001-5109-3700"}
    names = [Author("Lian Qiao", **one), Author("L. Qiao", **one), Author("Lian Qiao", **other)]
    bibmill.load(SAMPLE, duckdb_db)  # in which the name covers many people
    works = [Publication("file", id=f"p{n}", venue="Floes", year=2001, authors=[name]) for n, name in enumerate(names)]
    with bibmill.connect(store(duckdb_db, works)) as library:
        assert library.top(source="file").select(["author", "papers"]).to_pylist() == [
            {"author": "Lian Qiao (2)", "papers": 2},
            {"author": "Lian Qiao (3)", "papers": 1},
        ]
        assert library.author("lian qiao (3)")["id"].to_pylist() == ["p2"]
        printed = "".join(author_page.page(Reader(library.database), "lian qiao"))
    lines = {" ".join(line.split()) for line in printed.splitlines()}
    assert {"Lian Qiao (2) 2 2001 Tide Lab", "Lian Qiao (3) 1 2001 mostly in Floes", f"orcid:{ORCID}"} <= lines
    assert "L. Qiao orcid" in lines


def test_a_paper_counts_once_for_someone_who_is_listed_twice(duckdb_db):
    load(duckdb_db, [Paper("a", authors=("Bo", "Ann", "Ann"))])
    for _ in range(2):
        with bibmill.connect(duckdb_db) as library:
            assert library.author("ann")["position"].to_pylist() == [2]
            for filters in ({}, {"type": "article"}, {"author": "bo"}):
                assert library.top(**filters).to_pydict()["papers"] == [1, 1]
                assert library.top(**filters)["fractional_papers"][0].as_py() == pytest.approx(2 / 3)
        bibmill.index(duckdb_db)
