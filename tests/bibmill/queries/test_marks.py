"""A large DuckDB file finds an author's papers by marks, and gives the same answer when they are wrong."""

import itertools
from random import Random

import pytest

import bibmill
from bibmill.queries import marks, papers
from loaders.duckdb import marks as duckdb_marks
from tests.loaders.records import Deletion, Paper, Person, as_user, ask, load

NAMES = [f"Writer {letter}" for letter in "ABCDEFGH"]


@pytest.fixture
def checks(monkeypatch):
    """Every database counts as large. Gives, for each question, whether the marks had the whole answer."""
    outcomes, check = [], papers._are_whole
    monkeypatch.setattr(duckdb_marks, "LARGE", 1)
    monkeypatch.setattr(papers, "_are_whole", lambda *given: outcomes.append(check(*given)) or outcomes[-1])
    return outcomes


def some_papers(numbers, source="dblp"):
    return [Paper(f"{source}/{n}", source, str(n), tuple(Random(n).choices(NAMES, k=1 + n % 4))) for n in numbers]


def reorder(db, order):
    as_user(db, f"CREATE OR REPLACE TABLE authorships AS FROM authorships ORDER BY {order}, rowid")


def assert_answers_are_the_views(db, prefix=""):
    with bibmill.connect(db, prefix) as library:
        rows = library.sql(f"SELECT publication_id, list(author ORDER BY position) FROM {prefix}credits GROUP BY ALL")
        teams = sorted(zip(*rows.to_pydict().values(), strict=True))
        for name in set(NAMES) & {name for _, team in teams for name in team}:
            found = sorted((row["id"], row["authors"]) for row in library.author(name).to_pylist())
            assert found == [(id, team) for id, team in teams for one in team if one == name]


def test_marks_serve_after_every_kind_of_load(duckdb_db, checks):
    for records, mode in [
        ([*some_papers(range(300)), Person("homepages/1", ("Writer A", "Writer H"))], None),
        (some_papers(range(295, 305)), "merge"),  # too few to be marked
        (some_papers(range(200), "pubmed"), "merge"),
        ([Deletion(f"pubmed/{n}") for n in range(190)], "merge"),
        (some_papers(range(50, 90)), "replace"),
    ]:
        load(duckdb_db, records, mode, prefix="X_")
        assert_answers_are_the_views(duckdb_db, "X_")
    assert checks and all(checks)


def test_marks_that_no_longer_fit_mislead_nobody_and_the_next_load_mends_them(duckdb_db, checks):
    load(duckdb_db, some_papers(range(40), "pubmed"))
    reorder(duckdb_db, "publication_id DESC")
    assert_answers_are_the_views(duckdb_db)
    assert not any(checks)
    checks.clear()
    load(duckdb_db, some_papers([41], "pubmed"))
    assert_answers_are_the_views(duckdb_db)
    assert checks and all(checks)


def test_a_parted_team_is_found_whole(duckdb_db, checks):
    load(duckdb_db, [Paper("parted", authors=("Host", "Guest")), *some_papers(range(30))])
    reorder(duckdb_db, "name = 'Guest'")
    load(duckdb_db, some_papers([30]), "merge")
    with bibmill.connect(duckdb_db) as library:
        assert library.author("Host")["authors"].to_pylist() == [["Host", "Guest"]]
    assert checks == [False]


@pytest.mark.parametrize("size", [marks.SHORT, marks.SHORT + 1, marks.LONG, marks.LONG + 1])
def test_a_team_of_any_size_is_found_whole(duckdb_db, checks, size):
    load(duckdb_db, [Paper("long", authors=("Writer A", *map(str, range(1, size))))])
    assert_answers_are_the_views(duckdb_db)
    assert checks == [size <= marks.LONG]


def test_half_made_marks_are_passed_over(duckdb_db, checks):
    load(duckdb_db, some_papers(range(40)))
    as_user(duckdb_db, "DROP TABLE bibmill_marks.publications_marks")
    assert_answers_are_the_views(duckdb_db)
    assert not checks


def test_the_users_columns_are_not_taken_for_marks(duckdb_db, checks):
    load(duckdb_db, some_papers(range(40)))
    columns = itertools.product(duckdb_marks.COLUMNS, ["place", "mark"])
    as_user(duckdb_db, *(f"ALTER TABLE {table} ADD COLUMN {column} TEXT" for table, column in columns))
    load(duckdb_db, some_papers([40]), "merge")
    assert_answers_are_the_views(duckdb_db)
    assert checks and all(checks)


def test_a_small_database_has_no_marks(duckdb_db, checks, monkeypatch):
    load(duckdb_db, some_papers(range(40)))
    monkeypatch.setattr(duckdb_marks, "LARGE", 100)
    load(duckdb_db, some_papers(range(5)), "replace")
    assert ask(duckdb_db, "SELECT DISTINCT schema_name FROM duckdb_tables()") == [("main",)]
