import sqlite3
from collections import Counter
from contextlib import closing
from itertools import combinations

import networkx as nx
import pytest
from pyarrow import parquet

import bibmill
from bibmill.export.tables import VIEWS
from mr.errors import BibmillError, UsageError
from tests.library import MARKUP


@pytest.mark.parametrize(("filters", "condition"), [({}, "1 = 1"), ({"venue": "sense"}, "venue = 'SENSE'")])
def test_the_graph_is_weighted_by_shared_papers(library, tmp_path, filters, condition):
    graph = nx.read_graphml(library.export(tmp_path / "graph.graphml", **filters).path)
    teams = {}
    credits = library.sql(f"SELECT id, author FROM credits JOIN publications ON id = publication_id WHERE {condition}")
    for row in credits.to_pylist():
        teams.setdefault(row["id"], []).append(row["author"])
    assert dict(graph.nodes("papers")) == Counter(credits["author"].to_pylist())
    assert {frozenset(pair): weight for *pair, weight in graph.edges(data="weight")} == Counter(
        frozenset(pair) for team in teams.values() for pair in combinations(team, 2)
    )
    if not filters:
        assert graph.nodes[MARKUP]["label"] == MARKUP
        assert [name for name, shared in graph.nodes("disambiguation") if shared] == ["Lian Qiao"]


def test_parquet_has_every_table_exactly(library, tmp_path):
    done = library.export(tmp_path / "tables", "parquet")
    assert {file.stem for file in done.path.iterdir()} == {*library.database.tables(), *VIEWS} >= {"works", "loads"}
    for name, count in done.counts.items():
        stored = library.sql(f"SELECT * FROM {name}").to_pylist()
        assert sorted(map(repr, parquet.read_table(done.path / f"{name}.parquet").to_pylist())) == sorted(
            map(repr, stored)
        )
        assert count == len(stored)


@pytest.mark.parametrize("filters", [{}, {"years": 2023}, {"author": "Adaeze Okwuanyi"}])
def test_a_sqlite_file_gives_the_same_answers(library, tmp_path, filters):
    path = library.export(tmp_path / "数据 #1?.sqlite", **filters).path
    expected = {row["author"]: row["papers"] for row in library.top(limit=None, **filters).to_pylist()}
    with closing(sqlite3.connect(path)) as file:
        for count in ("COUNT(*) FROM credits", "SUM(papers) FROM author_year"):
            assert dict(file.execute(f"SELECT author, {count} WHERE author <> 'Lian Qiao' GROUP BY author")) == expected
        if "author" not in filters:
            assert file.execute("SELECT duplicate_of FROM publications WHERE id = 'pmid:1'").fetchall() == [
                ("conf/sense/MengQ23",)
            ]
            assert file.execute("SELECT subtype FROM works WHERE id = 'conf/sense/MengQ23'").fetchall() == [
                ("retracted",)
            ]


def test_flattened_tables_are_exported(db, tmp_path):
    (tmp_path / "shop.xml").write_text(
        "<shop><order n='007' on='2020-01-02'><item>茶</item><item>b</item></order><order n='8'/></shop>", "utf-8"
    )
    bibmill.load(tmp_path / "shop.xml", db, record="order", prefix="x_")
    with bibmill.connect(db, "x_") as library:
        folder, path = library.export(tmp_path / "out.parquet").path, library.export(tmp_path / "out.sqlite").path
    assert sorted(parquet.read_table(folder / "order.parquet")["n"].to_pylist()) == ["007", "8"]
    with closing(sqlite3.connect(path)) as file:
        assert file.execute('SELECT n, "on" FROM "order" ORDER BY n').fetchall() == [("007", "2020-01-02"), ("8", None)]
        assert file.execute("SELECT COUNT(*) FROM order_item").fetchone() == (2,)


def test_a_refused_export_leaves_everything_as_it_was(library_file, tmp_path):
    old = tmp_path / "old.bib"
    old.write_text("mine")
    with bibmill.connect(library_file) as library:
        for arguments, filters, error, message in [
            ([old], {"years": 1900}, BibmillError, r"meets the filters \(years 1900\)"),
            ([library_file, "sqlite"], {}, BibmillError, "the database itself"),
            ([tmp_path, "csv"], {}, BibmillError, "is a folder"),
            ([old, "parquet"], {}, BibmillError, "is not a folder"),
            ([tmp_path / "no" / "a.csv"], {}, BibmillError, "Cannot write"),
            ([tmp_path / "a.txt"], {}, UsageError, "--format"),
            (["-", "xlsx"], {}, UsageError, "stdout"),
        ]:
            with pytest.raises(error, match=message):
                library.export(*arguments, **filters)
        assert library.top(limit=1)["papers"].to_pylist() == [18]
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "mine")


def test_a_parquet_folder_keeps_the_users_own_files(library_file, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with bibmill.connect(library_file) as library:
        library.export(tmp_path, "parquet")
    assert {"notes.txt", "publications.parquet"} <= {file.name for file in tmp_path.iterdir()}


def test_an_export_replaces_neither_an_input_nor_another_database(db, tmp_path):
    loaded, link, theirs, other = (tmp_path / name for name in ("in.ris", "link.ris", "theirs.sqlite", "other.duckdb"))
    loaded.write_text("TY  - JOUR\nTI  - Silt\nER  - \n")
    link.symlink_to(loaded)
    for target in (db, other):
        bibmill.load(loaded, target)
    with closing(sqlite3.connect(theirs)) as file:
        file.execute("CREATE TABLE mine (a)")
    before = [path.read_bytes() for path in (loaded, theirs, other)]
    with bibmill.connect(db) as library:
        for path, message in [(loaded, "an input"), (link, "an input"), (theirs, "another d"), (other, "another d")]:
            with pytest.raises(BibmillError, match=message):
                library.export(path, "sqlite")
        assert library.export(tmp_path / "ours.sqlite") == library.export(tmp_path / "ours.sqlite")
    assert [path.read_bytes() for path in (loaded, theirs, other)] == before
