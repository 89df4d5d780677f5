"""What every target does alike."""

import datetime
import time
from contextlib import nullcontext
from dataclasses import replace

import pyarrow as pa
import pytest

import loaders
from loaders.metadata import FORMAT
from loaders.views import VIEWS
from mr.errors import BibmillError
from mr.model.tables import BIBLIOGRAPHIC, PUBLICATIONS, Column, Kind, Table
from mr.pipeline.matched import Matched
from tests.loaders.records import Paper, Person, Reject, as_user, ask, content, load

AWKWARD = [
    "NULL",
    "\\N",
    "back\\slash\\",
    "t\tn\nr\r0\b\\0\n\\.\n",
    "\\.",
    "{a,NULL}",
    "😀 图 Jürgen",
    'a "b", "c\'',
    "%s ? _",
    "trailing ",
    "x" * 300_000,
]
ODD = Table(
    'se`le"ct 表 %s',
    "",
    (Column("_id", Kind.ID), *(Column(f"order {kind.value}", kind) for kind in Kind)),
    indexes=("_id", "order text", "order bigint"),
)
ODD_ROWS = [
    ("é" * 500, "a", "b", "", -(2**31), 2**63 - 1, 0.1 + 0.2, True, datetime.date(1, 1, 1), datetime.datetime.max),
    ("2", "A ", "B", "\\", 0, 0, -1e300, False, datetime.date.max, datetime.datetime(1969, 12, 31, 1, 2, 3, 4)),
    ("3", *[None] * 9),
]


def batches(table, rows):
    return pa.Table.from_pylist([dict(zip(table.names, row, strict=True)) for row in rows], table.schema).to_batches()


def swap_in(db, table, rows, drop=()):
    with loaders.open_target(db) as target, target.rebuild({table: batches(table, rows)}, drop):
        pass


def existing(db):
    with loaders.connect(db) as database:
        return sorted(database.existing())


@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_error_in_matching_ends_the_tables_that_wait_for_it(db, monkeypatch, error):
    def fail(*arguments):
        time.sleep(0.3)  # so that some wait
        raise error

    load(db, [Paper("kept")])
    monkeypatch.setattr("loaders.change.LARGE", 0)
    before = content(db), existing(db)
    monkeypatch.setattr(Matched, "_find_persons", fail)
    with pytest.raises(error):
        load(db, [Paper("pmid:1", "pubmed")], "merge")
    assert (content(db), existing(db)) == before


def test_text_is_exact(db):
    papers = [Paper(f"id {number}", title=text, authors=(text,)) for number, text in enumerate(AWKWARD)]
    namesakes = [Paper(id, authors=(id,)) for id in ("wang", "Wang", "Wäng", "wang ", "😀" * 500)]
    load(db, papers + namesakes)
    first = content(db)
    assert {(row[0], row[4]) for row in first["publications"]} == {(p.id, p.title) for p in papers + namesakes}
    assert set(first["author_year"]) == {(p.authors[0], 2020, 1, 1, 1.0) for p in papers + namesakes}
    assert {row[1] for row in first["documents"]} == {p.authors[0] for p in papers + namesakes}
    assert ask(db, "SELECT id FROM publications WHERE id = ? AND '?' <> '%'", "wang") == [("wang",)]
    assert load(db, [*papers, namesakes[0]], "merge").replaced == len(papers) + 1
    assert content(db) == first


def test_nul_is_stored_or_refused(db):
    with loaders.open_target(db) as target:
        stores_nul = target.stores_nul
    with nullcontext() if stores_nul else pytest.raises(BibmillError, match="NUL"):
        load(db, [Paper("a", title="\\\0")])
        assert ask(db, "SELECT title FROM publications") == [("\\\0",)]


def test_text_sorts_by_code_point(db):
    names = sorted(["a", "B", "Z", "é", "e ", "e", "_", "\uffee", "😀"])
    load(db, [Paper(name, title=name) for name in names])
    for column in ("id", "title"):
        assert ask(db, f"SELECT {column} FROM works ORDER BY 1") == [(name,) for name in names]


def test_the_views(db):
    team = tuple(f'Author "{number}", the \\{number}' for number in range(3000))
    persons = [
        Person("h/1", ("Ann Lee", "A. Lee", "A. Lee")),
        Person("h/2", ("Bo", "B.")),
        Person("h/3", ("Bea", "B.")),
    ]
    papers = [Paper("a", authors=("A. Lee", "B.", "Bo")), Paper("b", "pubmed", "Big", team), Paper("c", authors=())]
    load(db, [*persons, *papers, Paper("d", "file", "Alone", ("Di Moor",), None)])
    assert ask(db, "SELECT author, person_id IS NULL FROM credits WHERE publication_id = 'd'")[0] == ("Di Moor", False)
    assert sorted(ask(db, "SELECT * FROM credits WHERE publication_id = 'a'")) == [
        ("a", 1, "Ann Lee", "h/1"),
        ("a", 2, "B.", None),
        ("a", 3, "Bo", "h/2"),
    ]
    assert set(ask(db, "SELECT * FROM documents")) == {
        ("article", "A. Lee|B.|Bo", "A Title", 2020),
        ("article", "|".join(team), "Big", 2020),
        ("article", None, "A Title", 2020),
        ("article", "Di Moor", "Alone", None),
    }
    assert ask(db, "SELECT doc_title FROM documents WHERE doc_authors LIKE ?", "%|Bo") == [("A Title",)]


def test_queries_give_the_declared_types_and_cannot_write(db):
    load(db, [Paper("a")])
    with loaders.connect(db) as database:
        assert database.tables() == [*(table.name for table in BIBLIOGRAPHIC), "rejects", "loads"]
        streams = {table: database.query(f"SELECT * FROM {table.name}") for table in BIBLIOGRAPHIC}
        assert all(stream.read_all().schema == table.schema for table, stream in streams.items())
        sums = database.query("SELECT COUNT(*) AS n, SUM(papers) AS s, AVG(papers) AS a, 0.3 AS d FROM author_year")
        assert sums.schema.types == [pa.int64(), pa.int64(), pa.float64(), pa.float64()]
        assert sums.read_all().to_pylist() == [{"n": 1, "s": 1, "a": 1.0, "d": 0.3}]
        for sql in ("DELETE FROM publications", "DROP TABLE extras", "CREATE TABLE t (a INT)", "SELECT nope", "SELEC"):
            with pytest.raises(BibmillError):
                database.query(sql).read_all()
    assert ask(db, "SELECT id FROM publications") == [("a",)]


def test_an_open_reader_sees_each_finished_load(db):
    load(db, [Paper("a")])
    with loaders.connect(db) as database:
        for paper, mode, expected in ((Paper("b"), "merge", ["a", "b"]), (Paper("c"), "replace", ["c"])):
            database.query("SELECT * FROM publications").read_all()
            load(db, [paper], mode)
            assert database.query("SELECT id FROM publications ORDER BY id").read_all()["id"].to_pylist() == expected


def test_a_missing_database_is_named(db):
    with pytest.raises(BibmillError, match="There is no database at .*bibmill load"):
        loaders.connect(db)


def test_the_users_tables_stay_and_a_prefix_avoids_them(db):
    as_user(db, "CREATE TABLE keywords (word TEXT)", "INSERT INTO keywords VALUES ('mine')")
    with pytest.raises(BibmillError, match="did not make.*keywords.*--prefix"):
        load(db, [Paper("a")])
    assert existing(db) == ["keywords"]
    load(db, [Paper("a")], prefix="a-")
    load(db, [Paper("b")], prefix="b ")
    load(db, [Paper("c")], "replace", prefix="a-")
    assert ask(db, "SELECT * FROM keywords") == [("mine",)]
    assert [[row[0] for row in content(db, prefix)["credits"]] for prefix in ("a-", "b ")] == [["c"], ["b"]]
    first, second = ({name[2:] for name in existing(db) if name.startswith(prefix)} for prefix in ("a-", "b "))
    assert first == second and len(existing(db)) == 1 + 2 * len(first)


def test_tables_of_any_kind_come_and_go_beside_the_others(db):
    def stored(table):
        return set(content(db, names=[table.name])[table.name])

    swap_in(db, ODD, ODD_ROWS[1:])
    load(db, [Paper("b")])
    with loaders.open_target(db) as target, target.transaction() as tables:
        rows = pa.Table.from_batches(batches(ODD, ODD_ROWS))
        assert set(tables.take(ODD, rows)["_id"].to_pylist()) == {"2", "3"}
        tables.fill(ODD, rows.to_batches())
    assert stored(ODD) == set(ODD_ROWS)

    other = Table("other", "", (Column("value", Kind.TEXT),))
    swap_in(db, other, [("",), (None,)], drop=[ODD.name])
    assert stored(other) == {("",), (None,)}
    assert ODD.name not in existing(db)
    assert ask(db, "SELECT id FROM publications") == [("b",)]


def test_loads_last_as_long_as_their_records_and_rejects_until_the_input_is_read_again(db):
    load(db, [Paper("a"), Reject("dblp.xml", 1)])
    load(db, [Paper("b", "file"), Reject("file.xml", 2)])
    load(db, [Paper("c", "file"), Reject("file.xml", 3)])
    load(db, [Paper("d"), Reject("dblp.xml", 4)], "replace")
    assert sorted(row[:2] for row in content(db, names=["rejects"])["rejects"]) == [
        ("dblp.xml", 4),
        ("file.xml", 3),
    ]
    assert ask(db, "SELECT number, source, format_version FROM loads ORDER BY number") == [
        (2, "file", FORMAT),
        (3, "file", FORMAT),
        (4, "dblp", FORMAT),
    ]


def test_a_newer_format_is_refused_by_name(db):
    load(db, [Paper("a")])
    as_user(db, "UPDATE loads SET format_version = 7", "ALTER TABLE loads DROP COLUMN digest")
    for attempt in (lambda: load(db, [Paper("b")], "replace"), lambda: loaders.connect(db)):
        with pytest.raises(BibmillError, match="format version 7.*Upgrade"):
            attempt()


def test_a_dropped_table_does_not_count_as_loaded(db):
    load(db, [Paper("a")])
    before = content(db)
    as_user(db, "DROP TABLE persons")
    with pytest.raises(BibmillError, match="persons is missing.*--replace"):
        load(db, [Paper("a")])
    load(db, [Paper("a")], "replace")
    assert content(db) == before
    as_user(db, *(f"DROP TABLE {table.name} CASCADE" for table in BIBLIOGRAPHIC))
    load(db, [Paper("a")])
    assert content(db) == before


def test_a_rebuild_renews_the_views_and_takes_them_away_with_publications(db, monkeypatch):
    load(db, [Paper("a")])
    wider = replace(PUBLICATIONS, columns=(*PUBLICATIONS.columns, Column("added", Kind.INTEGER)))
    monkeypatch.setitem(
        VIEWS, "documents", "SELECT p.added, l.source, w.id FROM {publications} p, {loads} l, {works} w"
    )
    with loaders.open_target(db) as target:
        old = target.stored.fetch(PUBLICATIONS)
        with target.rebuild({wider: old.append_column("added", pa.array([7], pa.int32())).to_batches()}, ()):
            assert target.stored.fetch(PUBLICATIONS) == old
    assert ask(db, "SELECT * FROM documents") == [(7, "dblp", "a")]
    swap_in(db, ODD, [], drop=["publications"])
    assert not {"publications", *VIEWS} & set(existing(db))


def test_the_users_indexes_and_views_stay_through_a_rebuild(db):
    load(db, [Paper("a")])
    index = "CREATE INDEX mine ON publications (year)"
    as_user(
        db, index, "CREATE VIEW ids AS SELECT id FROM publications", "CREATE VIEW names AS SELECT author FROM credits"
    )
    with loaders.open_target(db) as target:
        assert target.additions([table.name for table in BIBLIOGRAPHIC] + ["loads", "bibmill_tables", "absent"]) == []
    load(db, [Paper("b", authors=("Bo",))], "replace")
    assert ask(db, "SELECT * FROM ids, names") == [("b", "Bo")]
    with pytest.raises(Exception, match="already exists|Duplicate key name"):
        as_user(db, index)


def test_the_stored_tables_can_feed_a_rebuild(db):
    load(db, [Paper(str(number)) for number in range(50)])
    before = content(db)
    with loaders.open_target(db) as target, target.rebuild({t: target.stored.read(t) for t in BIBLIOGRAPHIC}, ()):
        pass
    assert content(db) == before


def test_what_a_load_would_lose_is_named(db):
    load(db, [Paper("a")])
    if db.endswith(".duckdb"):
        as_user(db, "ALTER TABLE publications ADD PRIMARY KEY (id)")
    as_user(
        db,
        "ALTER TABLE keywords ADD COLUMN stars INT",
        "CREATE TABLE notes (paper VARCHAR(500), FOREIGN KEY (paper) REFERENCES publications (id))",
    )
    with loaders.open_target(db) as target:
        assert target.additions(["keywords", "persons"]) == ["the column stars of keywords"]
        assert "the foreign key of notes to publications" in target.additions(["publications"])


def test_only_duckdb_joins_the_callers_tables(db):
    load(db, [Paper("a"), Paper("b")])
    mine = {"mine": pa.table({"id": ["b", "c"], "stars": [5, 1]})}
    with (
        loaders.connect(db) as database,
        nullcontext() if database.file else pytest.raises(BibmillError, match="Only DuckDB"),
    ):
        rows = database.query("SELECT id, stars FROM works JOIN mine USING (id) WHERE stars > ?", [0], mine)
        assert rows.read_all().to_pylist() == [{"id": "b", "stars": 5}]
