"""What a merge does to versions, aliases and duplicates."""

import itertools

from tests.loaders.records import Deletion, Paper, Person, ask, load


def marks(db):
    return dict(ask(db, "SELECT id, duplicate_of FROM publications WHERE duplicate_of IS NOT NULL"))


def test_duplicates_whatever_the_order(tmp_path):
    papers = [
        Paper("conf/a", "dblp", "Über H2O-based Sets.", ("Wei Wang 0001", "Bo")),
        Paper("pmid:1", "pubmed", "über H₂O based sets", ("Wei Wang",), doi="10.1/a"),
        Paper("doi:10.1/a", "file", None, ("W. Wang",), doi="10.1/a"),
    ]
    for number, order in enumerate(list(itertools.permutations(papers))[1::2]):
        db = tmp_path / f"{number}.duckdb"
        for paper in order:
            load(db, [paper])
        assert marks(db) == {"pmid:1": "conf/a", "doi:10.1/a": "conf/a"}
        assert sorted(ask(db, "SELECT * FROM author_year")) == [
            ("Bo", 2020, 1, 0, 0.5),
            ("Wei Wang 0001", 2020, 1, 1, 0.5),
        ]


def test_first_authors_match_however_their_initials_are_written(db):
    load(db, [Paper("conf/a", authors=("R. M. Smith 0001",)), Paper("pmid:1", "pubmed", authors=("R M Smith",))])
    load(db, [Paper("hash:1", "file", authors=("RM Smith",)), Paper("hash:2", "web", authors=("R. Smith",))])
    assert marks(db) == {"pmid:1": "conf/a", "hash:1": "conf/a", "hash:2": "conf/a"}


def test_a_second_candidate_undoes_a_match(db):
    load(db, [Paper("conf/a"), Paper("hash:1", "file", "a title.")])
    assert marks(db) == {"hash:1": "conf/a"}
    load(db, [Paper("journals/corr/a")], "merge")
    assert marks(db) == {}
    assert ask(db, "SELECT * FROM author_year") == [("Ann", 2020, 3, 3, 3.0)]


def test_a_version_outlives_its_load_and_a_deletion_ends_it(db):
    def counts(*records):
        stored = load(db, list(records))
        return stored.added, stored.replaced, stored.deleted

    assert counts(Paper("pmid:1", "pubmed", "Second", version=2), Paper("pmid:2", "pubmed")) == (2, 0, 0)
    assert counts(Paper("pmid:1", "pubmed", "First"), Deletion("pmid:2"), Deletion("pmid:3")) == (0, 0, 1)
    assert ask(db, "SELECT title FROM publications") == [("Second",)]
    assert counts(Deletion("pmid:1"), Paper("pmid:1", "pubmed", "First")) == (0, 1, 0)
    assert ask(db, "SELECT title FROM publications") == [("First",)]


def test_a_merged_alias_moves_the_stored_papers(db):
    load(db, [Paper("a", authors=("A. Lee", "Bo", "Cy")), Paper("b", "pubmed", "Other", ("A. Lee",))])
    load(db, [Person("homepages/1", ("Ann Lee", "A. Lee"))], "merge")
    assert sorted(ask(db, "SELECT * FROM author_year WHERE author LIKE 'A%'")) == [
        ("A. Lee", 2020, 1, 1, 1.0),
        ("Ann Lee", 2020, 1, 1, 0.333333333),
    ]
    assert ask(db, "SELECT author FROM credits WHERE person_id = ?", "homepages/1") == [("Ann Lee",)]


def test_an_alias_follows_the_persons_who_list_it(db):
    load(db, [Paper("a", authors=("A. Lee",)), Person("homepages/1", ("Ann Lee", "A. Lee"))])
    for person, author in [
        (Person("homepages/2", ("A. Lee",)), "A. Lee"),  # two list it, so it stands for neither
        (Person("homepages/2", ("Al Lee",)), "Ann Lee"),
        (Person("homepages/1", ("Ann Lee 0001", "Ann Lee", "A. Lee")), "Ann Lee 0001"),
        (Person("homepages/1", ("Ann Lee",)), "A. Lee"),
    ]:
        load(db, [person], "merge")
        assert ask(db, "SELECT author FROM author_year") == ask(db, "SELECT author FROM credits") == [(author,)]
        stored = ask(db, "SELECT author FROM bibmill_aliases WHERE name = 'A. Lee'")
        assert stored == [(author,)] * (author != "A. Lee")
