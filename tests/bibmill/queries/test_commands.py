import json
import threading

import duckdb
import pyarrow as pa
import pytest

import bibmill
from bibmill.commands import query_options
from mr.errors import BibmillError
from mr.model.publication import Publication
from tests.library import run, store

QUESTIONS = [
    lambda library, folder: library.top(),
    lambda library, folder: library.search("a"),
    lambda library, folder: library.author("a"),
    lambda library, folder: library.report(folder / "report.html"),
    lambda library, folder: library.export(folder / "papers.bib"),
]


def test_sql_takes_parameters_and_cannot_write(library):
    assert library.sql("SELECT year FROM publications WHERE id = ?", ["zh:1"]).to_pylist() == [{"year": 2021}]
    for statement in ("DELETE FROM publications", "DROP TABLE extras", "CREATE TABLE mine (a INT)"):
        with pytest.raises(BibmillError, match="(?i)read.only"):
            library.sql(statement)


def test_a_missing_database_is_one_line_and_is_not_made(tmp_path):
    done = run("top", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "bibmill load" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("question", QUESTIONS)
def test_an_empty_database_says_what_to_do(duckdb_db, tmp_path, question):
    duckdb.connect(duckdb_db).close()
    with bibmill.connect(duckdb_db) as library, pytest.raises(BibmillError, match="no tables .* `bibmill load`"):
        question(library, tmp_path)
    store(duckdb_db, [Publication("file", id="gone", deleted=True)])
    with bibmill.connect(duckdb_db) as library, pytest.raises(BibmillError, match="has no publications"):
        question(library, tmp_path)


def test_a_search_without_hits_says_so_and_still_gives_json(library_file):
    done = run("search", "zebra", "--format", "json", "--db", library_file)
    assert (done.returncode, json.loads(done.stdout)) == (0, [])
    assert done.stderr == "No publication has 'zebra'. Try fewer words or their beginnings.\n"


def test_a_search_that_is_cut_says_so(library_file):
    done = run("search", "for", "--limit", "2", "--format", "jsonl", "--db", library_file)
    assert len(done.stdout.splitlines()) == 2
    assert "--limit 0" in done.stderr


def test_top_passes_its_options_on(library_file):
    options = "--by first --limit 1 --years 2018- --venue codex --venue conf/sense --type inproceedings --source dblp"
    done = run("top", *options.split(), "--format", "json", "--db", library_file)
    with bibmill.connect(library_file) as library:
        expected = library.top(by="first", limit=1, years="2018-", venue=["CODEX", "SENSE"])
    assert json.loads(done.stdout) == expected.to_pylist()


def test_a_query_can_come_from_stdin(library_file):
    assert run("sql", "-", "--format=tsv", "--db", library_file, input="\ufeffSELECT 1 AS a;\r\n").stdout == "a\n1\n"


def test_the_last_page_and_one_beyond_it_say_so(library_file):
    last, beyond = (run("search", "bert", "--limit=1", f"--page={n}", "--db", library_file) for n in (2, 3))
    assert last.stderr == "Hits 2 to 2 of 2. --limit 0 gives all.\n"
    assert (beyond.stdout, beyond.stderr) == ("", "The 2 hits end on page 2.\n")


def test_a_slow_question_names_the_index_unless_there_is_one(duckdb_db, monkeypatch, capsys):
    monkeypatch.setattr(query_options, "SLOW", 0)
    store(duckdb_db, [Publication("file", id="a")])
    for is_named in (True, False):
        before = set(threading.enumerate())
        with query_options.connect_with_advice(duckdb_db, ""):
            for timer in set(threading.enumerate()) - before:
                timer.join()
        assert ("`bibmill index`" in capsys.readouterr().err) == is_named
        bibmill.index(duckdb_db)


def test_sql_joins_an_arrow_table_in_duckdb_only(library):
    query, mine = "SELECT year FROM works JOIN mine USING (id)", pa.table({"id": ["zh:1"]})
    if library.database.file:
        assert library.sql(query, mine=mine).to_pylist() == [{"year": 2021}]
    else:
        with pytest.raises(BibmillError, match="DuckDB"):
            library.sql(query, mine=mine)


def test_dir_shows_the_api():
    assert {"connect", "index", "load"} <= set(dir(bibmill))
    assert all(getattr(bibmill, name) and not name.startswith("_") for name in dir(bibmill))
