from collections import Counter
from fractions import Fraction
from random import Random

import pytest

import bibmill
from bibmill.queries import ranking
from mr.errors import BibmillError, UsageError
from mr.model.publication import Author, Publication
from tests.library import store


def papers(table):
    return dict(zip(table["author"].to_pylist(), table["papers"].to_pylist(), strict=True))


def test_the_top_folds_aliases_and_leaves_out_a_shared_name(library):
    top = library.top(limit=None)
    assert top.slice(0, 1).to_pylist() == [
        {"author": "Zoë Märklund", "papers": 18, "first_author_papers": 7, "fractional_papers": pytest.approx(7.45)}
    ]
    counts = papers(top)
    assert (counts["Lian Qiao 0001"], counts["Lian Qiao 0002"], counts["Adaeze Okwuanyi"]) == (11, 7, 10)
    assert {"XiaoLan Meng", "Xiaolan Meng"} <= counts.keys()
    assert not {"Lian Qiao", "Adaeze Okwuanyi-Brandt", "X Meng"} & counts.keys()


@pytest.mark.parametrize(
    ("filters", "condition"),
    [
        ({"years": "2020-2022"}, "year BETWEEN 2020 AND 2022"),
        ({"years": 2021}, "year = 2021"),
        ({"years": "2024-"}, "year >= 2024"),
        ({"years": " – 2016"}, "year <= 2016"),
        ({"years": (2019, None), "type": "ARTICLE"}, "year >= 2019 AND type = 'article'"),
        ({"venue": "codex"}, "venue = 'CODEX'"),
        ({"venue": ["conf/sense", "j. data engines"]}, "venue_key IN ('conf/sense', 'journals/jde')"),
        ({"venue": "计算机示例学报"}, "id = 'zh:1'"),
        ({"subtype": "informal"}, "subtype = 'informal'"),
        ({"source": "file"}, "source = 'file'"),
        ({"source": ["dblp", "file"]}, "1 = 1"),
        ({"source": "pubmed"}, "id = 'conf/sense/MengQ23'"),  # which counts in its duplicate's place
        ({"subtype": "retracted"}, "id = 'conf/sense/MengQ23' OR subtype = 'retracted'"),
        ({"author": "soren alvik"}, "id IN (SELECT publication_id FROM credits WHERE author = 'Søren Ålvik')"),
        ({"author": "Lian Qiao"}, "id IN (SELECT publication_id FROM credits WHERE author = 'Lian Qiao')"),
        ({"author": "XiaoLan Meng"}, "id IN (SELECT publication_id FROM credits WHERE author = 'XiaoLan Meng')"),
    ],
)
def test_a_filter_gives_what_the_credits_view_gives(library, filters, condition):
    expected = library.sql(
        "SELECT author, COUNT(*) AS papers FROM credits JOIN publications ON id = publication_id "
        f"WHERE ({condition}) AND author <> 'Lian Qiao' GROUP BY author"
    )
    assert papers(library.top(limit=0, **filters)) == papers(expected) != {}


@pytest.mark.parametrize(
    ("filters", "error", "message"),
    [
        ({"years": "20x0"}, UsageError, "2010-2019"),
        ({"years": "2020-2010"}, UsageError, "Write 2010-2020"),
        ({"year": 2020}, UsageError, "no filter year"),
        ({"by": "last"}, UsageError, "whole, first, fractional"),
        ({"venue": ["codex", "data engines"]}, BibmillError, "Try 'J. Data Engines'"),
        ({"venue": "x' OR '1'='1"}, BibmillError, "No publication has the venue"),
        ({"type": "artcle"}, BibmillError, "'article'"),
        ({"author": "xiaolan meng"}, BibmillError, "may be 'XiaoLan Meng', 'Xiaolan Meng'"),
    ],
)
def test_a_slip_is_named(library_file, filters, error, message):
    with bibmill.connect(library_file) as library, pytest.raises(error, match=message):
        library.top(**filters)


def test_the_totals_of_the_index_miss_nobody(db):
    """Bursts, steady writers with no outstanding year, and a crowd, against a plain count."""
    random = Random(1)
    teams = [([f"Steady {n}"], year) for n in range(3) for year in range(1980, 2020) for _ in range(2)]
    for burst in range(30):
        size = random.randrange(20, 100)
        teams += [(random.sample([f"Burst {burst}", f"Guest {burst} {n}"], 2), 1990 + burst) for n in range(size)]
    works = [
        Publication(
            "dblp",
            id=str(n),
            type=random.choice(["article"] * 3 + ["book"]),
            year=year,
            authors=list(map(Author, team)),
        )
        for n, (team, year) in enumerate(teams)
    ]
    bibmill.index(store(db, works, "x_"), "x_")
    with bibmill.connect(db, "x_") as library:
        for filters in ({}, {"years": "1995-"}, {"type": "article"}):
            counts = {"whole": Counter(), "first": Counter(), "fractional": Counter()}
            for work in works:
                if filters.get("type", work.type) == work.type and (work.year >= 1995 or "years" not in filters):
                    counts["first"][work.authors[0].name] += 1
                    for author in work.authors:
                        counts["whole"][author.name] += 1
                        counts["fractional"][author.name] += Fraction(1, len(work.authors))
            for by, count in counts.items():
                expected = sorted(count, key=lambda name, count=count: (-count[name], name))
                for limit in (1, 12, 40):
                    assert library.top(by=by, limit=limit, **filters)["author"].to_pylist() == expected[:limit]


def test_a_wide_filter_finds_those_whom_the_busiest_hide(db):
    """Half of all papers are books, by people who write far less than the authors of articles."""
    writers = [("article", f"Busy {n % 2}") for n in range(40)] + [("book", f"Quiet {n % 13}") for n in range(40)]
    works = [
        Publication("dblp", id=str(n), type=type, authors=[Author(name)]) for n, (type, name) in enumerate(writers)
    ]
    bibmill.index(store(db, works))
    with bibmill.connect(db) as library:
        for by in ranking.MEASURES:
            assert papers(library.top(by=by, limit=2, type="book")) == {"Quiet 0": 4, "Quiet 1": 3}
            assert papers(library.top(by=by, limit=2, type="article")) == {"Busy 0": 20, "Busy 1": 20}
