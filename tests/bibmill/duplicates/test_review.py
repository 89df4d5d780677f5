"""A reviewer's round: list, decide, save, take back and read again."""

import csv
import json
from pathlib import Path

import pytest
import xlsxwriter

import bibmill
from mr.errors import BibmillError
from mr.model.publication import Author, Publication
from tests.library import run, store


def record(id, pages="181-185", source="file", title="Tides of the inner sea", name="Ann Vell"):
    return Publication(
        source, id, title=title, year=2019, venue="Lagoon Letters", volume="12", pages=pages, authors=[Author(name)]
    )


RECORDS = [record("a"), record("b"), record("c", "281-285")]


@pytest.fixture
def file(duckdb_db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return store(duckdb_db, RECORDS)


def ask(db, name, *columns):
    with bibmill.connect(db) as library:
        return [" ".join(str(row[column]) for column in columns) for row in getattr(library, name)().to_pylist()]


def works(db):
    return ask(db, "duplicates", "work", "id")


def test_a_review_on_each_kind_of_database(db, tmp_path):
    store(db, RECORDS)
    assert ask(db, "duplicates", "work", "id", "reason") == [
        "a a None",
        "a b same title, authors, year, venue, volume, pages",
    ]
    assert ask(db, "doubtful", "id_a", "id_b", "record_b") == [
        "a c 2019 | Ann Vell | Tides of the inner sea | Lagoon Letters | vol. 12 | p. 281-285"
    ]

    bibmill.join("c", "a", db)
    bibmill.split("a", "b", db)
    assert (works(db), ask(db, "doubtful", "id_a")) == (["a a", "a c"], [])
    assert ask(db, "decisions", "number", "decision", "id_a", "id_b") == ["1 join a c", "2 split a b"]

    with bibmill.connect(db) as library:
        assert library.save_decisions(tmp_path / "saved.csv") == 2
    bibmill.take_back([1, 2], db)
    assert (works(db), ask(db, "decisions", "number")) == (["a a", "a b"], [])
    assert bibmill.read_decisions(tmp_path / "saved.csv", db) == 2
    assert works(db) == ["a a", "a c"]


def test_a_decision_replaces_the_earlier_one_on_its_pair(file):
    bibmill.join("a", "c", file)
    bibmill.split("c", "a", file)
    assert (ask(file, "decisions", "decision"), works(file)) == (["split"], ["a a", "a b"])


def test_a_saved_decision_waits_for_its_records(file):
    Path("saved.csv").write_text("decision,subject,id_a,id_b\njoin,work,c,later\n")
    bibmill.read_decisions("saved.csv", file)
    store(file, [record("later", title="Eels of the east weir")])
    assert works(file) == ["a a", "a b", "c c", "c later"]


@pytest.mark.parametrize("saved_as", ["utf-8-sig ,", "cp1252 ;", "utf-16 \t", "xlsx"])
def test_a_marked_list_of_doubtful_pairs_is_read_however_it_was_saved(file, saved_as):
    rows = [["id_a", "id_b", "record_a", "Decision "], ["a", "c", "Café; bar, pier", "Join"], ["a", "b", "", ""]]
    if saved_as == "xlsx":
        with xlsxwriter.Workbook("marked") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        encoding, delimiter = saved_as.split(" ")
        with Path("marked").open("w", encoding=encoding, newline="") as out:
            csv.writer(out, delimiter=delimiter).writerows(rows)
    assert bibmill.read_decisions("marked", file) == 1
    assert works(file) == ["a a", "a b", "a c"]


def test_a_faulty_decision_changes_nothing(file):
    store(file, [record("pmid:1", source="pubmed"), record("pmid:2", "281-285", source="pubmed")])
    for text, message in {
        "id_a,id_b\na,c": "needs the columns decision",
        "decision,id_a,id_b\nsplit,a,b\nyes,a,c": "row 2 below the header: the decision 'yes' is neither",
        "decision,id_a,id_b\nsplit,a,b\njoin,a,z": "row 2 below the header: No record has the id 'z'",
        "decision,id_a,id_b\njoin,z,a": "No record has the id 'z'",
        "decision,id_a,id_b\njoin,a": "id_b is no id",
        "decision,id_a,id_b\njoin,a,a": "given twice",
        "decision,id_a,id_b\njoin,a,c": "pmid:1 and pmid:2 into one work",
        "decision,subject,id_a,id_b\njoin,person,a,c": "position_a",
    }.items():
        Path("faulty.csv").write_text(text)
        with pytest.raises(BibmillError, match=message):
            bibmill.read_decisions("faulty.csv", file)
    with pytest.raises(BibmillError, match="missing.csv"):
        bibmill.read_decisions("missing.csv", file)
    with pytest.raises(BibmillError, match="no decision 7"):
        bibmill.take_back(7, file)
    assert ask(file, "decisions", "number") == []


def test_persons_are_joined_and_split(file):
    def authors():
        with bibmill.connect(file) as library:
            return len(library.sql("SELECT DISTINCT person_id FROM credits WHERE publication_id IN ('a', 'd')"))

    store(file, [record("d", "9", title="Eels of the east weir", name="Ann Marsh")])
    bibmill.join("Ann Vell", "Ann Marsh", file)
    with bibmill.connect(file) as library:
        library.save_decisions("saved.csv")
        (label,) = library.sql("SELECT author FROM credits WHERE publication_id = 'd'")[0].to_pylist()
    assert authors() == 1
    bibmill.split(label, "d", file)
    assert authors() == 2
    bibmill.read_decisions("saved.csv", file)
    assert authors() == 1


def test_the_commands(file):
    def command(*arguments):
        done = run(*arguments, "--db", file)
        assert done.returncode == 0, done.stderr
        return done.stdout or done.stderr

    (pair,) = json.loads(command("duplicates", "--doubtful", "--format", "json"))
    assert pair["reason"] == "same title, authors, year, venue, volume; different pages"
    assert command("duplicates", "--doubtful").startswith(f"{pair['score']:.2f}  {pair['reason']}\n  a\n    2019 | Ann")
    assert command("join", pair["id_a"], pair["id_b"]) == "Joined a and c.\n"
    assert "joined by a decision" in command("duplicates")
    assert command("decisions", "--format", "csv").splitlines()[1] == "1,join,work,a,,c,"
    assert command("decisions", "--take-back", 1) == "Decisions taken back: 1.\n"
    assert command("duplicates", "--persons") == "No pair is doubtful.\n"
