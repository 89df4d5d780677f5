"""Answers are the same with the index and without, after any series of loads, removals and decisions."""

from random import Random

import duckdb
import pyarrow as pa
import pytest

import bibmill
import loaders
from bibmill.queries import author_page, authors, papers
from bibmill.queries.reader import Reader
from bibmill.queries.search import search
from bibmill.queries.selection import Selection
from bibmill.queries.top import rank
from bibmill.report.facts import gather
from loaders import index
from loaders.catalog.history import LoadHistory
from loaders.index import portions, postings, tables
from mr.errors import BibmillError
from mr.model.derived import DECISIONS
from mr.model.publication import Author, Publication
from tests.library import SAMPLE, run, store
from tests.loaders.records import Paper, Person, load

NAMES = ["Ann Vellacourt", "A. Vellacourt", "Wei Wang", "Wei Wang 0001", "W. Wang", "Bö Tarn", "王示例"]
ORCID = "0000-0002-1825-0097"
TITLES = ["Tides and silt at the outer bar.", "TIDES AND SILT AT THE OUTER BAR", "Éels of the tide", "潮汐与泥沙", None]
FILTERS = [{}, {"years": "2021-"}, {"years": "2020-2021"}, {"venue": "sea"}, {"venue": ["sea", "conf/bay"]}]
FILTERS += [{"type": ["article", "book"]}, {"subtype": "retracted"}, {"source": "pubmed"}, {"author": "bo tarn"}]
FILTERS += [{"source": ["dblp", "file"]}, {"source": "file", "years": 2020}]
SEARCHES = ["tide", '"outer bar" OR eels', "silt NOT weir", "泥沙 OR weir", '"bar weir"', "(mud OR eel) tide"]


def random_record(chance, source, step):
    number = chance.randrange(5)
    return Publication(
        source,
        id=f"{source}:{number}" if source != "file" else f"file:{step}.{number}",
        type=chance.choice(["article"] * 4 + ["book"]),
        subtype=chance.choice([None] * 4 + ["retracted"]),
        title=chance.choice(TITLES),
        year=chance.choice([2020] * 4 + [2021, None]),
        venue=chance.choice(["Sea", "Sea", "SEA.", "Bay", None]),
        venue_key=chance.choice(["conf/bay", None, None]),
        doi=chance.choice([None, "10.5555/a", "10.5555/b"]),
        abstract=chance.choice([None, "Weir, mud and silt."]),
        keywords=[(word, "author") for word in chance.sample(["mud", "weir", "outer bar"], chance.randrange(3))],
        authors=[Author(chance.choice(NAMES[:2]), orcid=chance.choice([ORCID, None]))]
        + [Author(name) for name in chance.choices(NAMES, k=chance.randrange(3))],
        deleted=source == "pubmed" and chance.random() < 0.15,
    )


def change(db, chance, step):
    action = chance.choice(["dblp", "pubmed", "file", "file", "home pages", "remove", "join", "split"])
    if action == "home pages":
        names = (tuple(chance.choices(NAMES, k=chance.randint(1, 3))) for _ in range(2))
        load(db, [Person(f"homepages/{chance.randrange(3)}", listed) for listed in names], "merge")
    elif action == "remove":
        with loaders.open_target(db) as target:
            if loads := LoadHistory.of(target).loads[1:]:
                loaders.remove(target, [chance.choice(loads)])
    elif action in ("join", "split"):
        with bibmill.connect(db) as library:
            a, b = chance.choices(sorted(library.sql("SELECT id FROM publications")["id"].to_pylist()), k=2)
        row = {"subject": "work", "same": action == "join", "id_a": a, "id_b": b}
        if chance.random() < 0.4:
            row |= {"subject": "person", "position_a": 1, "position_b": 1}
        with loaders.open_target(db) as target:
            loaders.decide(target, pa.Table.from_pylist([row], DECISIONS.schema).drop_columns("number"))
    else:
        store(db, [random_record(chance, action, step) for _ in range(chance.randint(2, 5))])


def answers(reader):
    questions = {"report": lambda: gather(Selection(reader))}
    for n, filters in enumerate(FILTERS):
        by, words = ("whole", "first", "fractional")[n % 3], SEARCHES[n % len(SEARCHES)]
        questions[f"top {filters}"] = lambda f=filters, by=by: rank(Selection(reader, **f), "authors", by, None, 3)
        questions[f"search {filters}"] = lambda f=filters, words=words: search(Selection(reader, **f), words, 3)
        questions[f"report {filters}"] = lambda f=filters: gather(Selection(reader, **f))
    for words in SEARCHES:
        questions[words] = lambda words=words: search(Selection(reader), words, None)
    for name in ("a vellacourt", "wei wang", "王示例", "tarn", ORCID):
        questions[name] = lambda name=name: papers.table(reader, [a.name for a in authors.find(reader, name).namesakes])
    questions["page"] = lambda: "".join(author_page.page(reader, "ann vellacourt"))
    found = {}
    for name, question in questions.items():
        try:
            answer = question()
            found[name] = (answer.to_pylist(), answer.schema.metadata) if isinstance(answer, pa.Table) else answer
        except BibmillError as error:
            assert str(error).startswith("No ") or "may be" in str(error)
            found[name] = str(error)
    return found


def test_any_series(db, monkeypatch):
    chance = Random(100)
    monkeypatch.setattr(postings, "_BATCH_BYTES", 200)
    monkeypatch.setattr(postings, "_ROW", 3)
    store(db, [Publication("web", id="stays", title="Tide tables", authors=[Author("Bö Tarn")])])
    store(db, [random_record(chance, source, "first") for source in ("dblp", "pubmed", "file") * 4])
    load(db, [Paper("nameless", title="Tide", authors=("Ann Vellacourt", None))], "merge")
    monkeypatch.setattr(portions, "PORTION", 6)
    bibmill.index(db)
    monkeypatch.setattr(portions, "PORTION", 100)
    for step in range(6):
        change(db, chance, step)
    with loaders.connect(db) as database:
        indexed, plain = Reader(database), Reader(database)
        plain.has_index = False
        assert indexed.has_index
        assert answers(indexed) == answers(plain)


def test_a_work_loses_the_words_and_facets_of_a_duplicate_that_goes(duckdb_db):
    same = {"title": TITLES[0], "year": 2020, "doi": "10.5555/a", "authors": [Author(NAMES[0])]}
    others = [Publication("file", id=id, **same, keywords=[(id, "author")]) for id in ("mud", "weir")]
    bibmill.index(store(duckdb_db, [Publication("pubmed", id="pmid:1", **same), others[0]]))
    store(duckdb_db, others[1:])
    for hits in (["pmid:1"], []):
        with bibmill.connect(duckdb_db) as library:
            assert library.search("mud weir", source="file")["id"].to_pylist() == hits
            assert library.search("mud")["id"].to_pylist() == ["pmid:1"]
        if hits:
            with loaders.open_target(duckdb_db) as target:
                loaders.remove(target, LoadHistory.of(target).loads[-1:])


def test_a_load_that_builds_new_tables_builds_the_index_again(db, monkeypatch):
    load(db, [Paper("a", title="Old")], prefix="X_")
    bibmill.index(db, "X_")
    monkeypatch.setattr("loaders.change.LARGE", 0)
    for records, mode, ids in ([Paper("b", title="Older")], "merge", ["a", "b"]), ([Paper("c")], "replace", []):
        load(db, records, mode, prefix="X_")
        with bibmill.connect(db, "X_") as library:
            assert index.exists(library.database)
            assert library.search("old")["id"].to_pylist() == ids


def test_the_command_builds_and_drops_it(duckdb_db):
    assert "bibmill load" in run("index", "--db", duckdb_db).stderr
    bibmill.load(SAMPLE, duckdb_db)
    with loaders.connect(duckdb_db) as database:
        before = set(database.existing())
    for options, added in ([], index.NAMES), (["--drop"], ()):
        assert run("index", *options, "--db", duckdb_db).returncode == 0
        with loaders.connect(duckdb_db) as database:
            assert set(database.existing()) == before | set(added)


@pytest.mark.parametrize("text", ["", "Zoë Märklund", "王示例 😀"])
def test_a_key_is_the_same_in_python_and_in_sql(text):
    assert duckdb.execute(f"SELECT {tables.KEY_SQL.format('?')}", [text]).fetchall() == [(tables.key(text),)]
