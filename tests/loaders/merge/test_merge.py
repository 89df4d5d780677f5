"""After any series of loads, a database equals one fresh load of the final records."""

import itertools
import random
import re
from collections import Counter, defaultdict

import pytest

from loaders import storing as loading
from loaders import target
from loaders.merge.duplicates import PRECEDENCE
from mr.model.output import Origin
from tests.loaders.records import Deletion, Paper, Person, ask, content, load

SOURCES = ["dblp", "pubmed", "file"]
NAMES = ["Ann", "Ann 0001", "ann", "Bo", "Bö", "Cy"]


def random_record(chance, source):
    if source == "dblp" and chance.random() < 0.3:
        return Person(f"homepages/{chance.randrange(3)}", tuple(chance.choices(NAMES, k=chance.randint(1, 3))))
    id = f"{chance.choice([source] * 9 + ['shared'])}:{chance.randrange(4)}"
    if source == "pubmed" and chance.random() < 0.2:
        return Deletion(id)
    return Paper(
        id,
        source,
        title=chance.choice(["On Graphs.", "on graphs", "Über 图", "über-图", "Sets", None]),
        authors=(chance.choice(NAMES[:2]), *chance.choices(NAMES, k=2))[: chance.choice([0, 1, 2, 3, 3, 3])],
        year=chance.choice([2020] * 6 + [2021, None]),
        doi=chance.choice([None, None, "10.1/a", "10.1/b"]),
        version=chance.choice([1, 1, 2, 3]) if source == "pubmed" else 1,
    )


def applied(stored, records, replaced):
    """The design's rules, one record at a time: the final records, and how many were added, replaced and deleted."""
    final = {id: record for id, record in stored.items() if record.source not in replaced}
    written = set()
    for record in records:
        if isinstance(record, Deletion):
            final.pop(record.id, None)
            written.discard(record.id)
        elif record.id not in final or record.version >= final[record.id].version:
            final[record.id] = record
            written.add(record.id)
    return final, (len(written - stored.keys()), len(written & stored.keys()), len(stored.keys() - final.keys()))


def duplicates(records):
    """The rule for `duplicate_of`, over all papers at once."""
    papers = [record for record in records if isinstance(record, Paper)]
    alike, works = defaultdict(list), defaultdict(dict)
    work = {paper: paper.doi or paper.id for paper in papers}
    for paper in papers:
        if paper.title and paper.authors and paper.year:
            alike[re.sub(r"\W", "", paper.title.lower()), paper.authors[0].removesuffix(" 0001"), paper.year] += [paper]
    for group in alike.values():
        dois = {paper.doi for paper in group} - {None}
        if len(dois) <= 1 and len({paper.source for paper in group}) == len(group):
            work |= dict.fromkeys(group, min(dois, default=group[0].id))
    for paper in sorted(papers, key=lambda paper: (PRECEDENCE.index(paper.source), not paper.doi, paper.id)):
        works[work[paper]].setdefault(paper.source, paper.id)
    return {id: ids[0] for ids in (list(ids.values()) for ids in works.values()) for id in ids[1:]}


def marks(db):
    return dict(ask(db, "SELECT id, duplicate_of FROM publications WHERE duplicate_of IS NOT NULL"))


def check_series(db, fresh, seed, monkeypatch):
    chance, stored = random.Random(seed), {}
    for step in range(4):
        monkeypatch.setattr(loading, "LARGE", chance.choice([0, 100]))
        monkeypatch.setattr(target, "PORTION", chance.choice([4, 100]))
        sources = chance.sample(SOURCES, chance.randint(1, 3))
        records = [random_record(chance, chance.choice(sources)) for _ in range(chance.randint(3, 12))]
        mode = chance.choice(["merge", "merge", "replace"])
        result = load(db, records, mode, origins=[Origin("input", source, True, str(step)) for source in sources])
        stored, counts = applied(stored, records, sources if mode == "replace" else ())
        assert (result.added, result.replaced, result.deleted) == counts
        assert marks(db) == duplicates(stored.values())

    load(fresh, list(stored.values()))
    final = content(db)
    assert final == content(fresh)
    years = {row[0]: row[5] for row in final["publications"]}
    credited = Counter((author, years[id]) for id, _, author, _ in final["credits"].elements())
    assert {row[:2]: row[2] for row in final["author_year"]} == credited


@pytest.mark.parametrize("seed", range(3))
def test_any_series_of_loads_in_duckdb(duckdb_db, tmp_path, seed, monkeypatch):
    check_series(duckdb_db, tmp_path / "fresh.duckdb", seed, monkeypatch)


@pytest.mark.parametrize("seed", [6])
def test_any_series_of_loads_on_a_server(server, tmp_path, seed, monkeypatch):
    check_series(server.url(), tmp_path / "fresh.duckdb", seed, monkeypatch)


def test_duplicates_whatever_the_order(tmp_path):
    papers = [
        Paper("conf/a", "dblp", "Über H2O-based Sets.", ("Wei Wang 0001", "Bo")),
        Paper("pmid:1", "pubmed", "über H₂O based sets", ("Wei Wang",), doi="10.1/a"),
        Paper("doi:10.1/a", "file", "A translated title", ("W. Wang",), doi="10.1/a"),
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
    assert marks(db) == {"pmid:1": "conf/a", "hash:1": "conf/a"}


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
