"""After any series of loads, removals and decisions, a database equals one fresh load of the final records."""

import datetime
import hashlib
import random
from collections import Counter, defaultdict

import pyarrow as pa
import pytest

import loaders
from loaders import change
from loaders.catalog.history import LoadHistory
from mr.model.derived import DECISIONS
from mr.model.output import Origin
from mr.pipeline import by_person, by_work, partitions
from tests.loaders.records import Deletion, Paper, Person, ask, content, load

SOURCES = ["dblp", "pubmed", "openalex", "file", "web"]
NAMES = ["Ann Vellacourt", "A. Vellacourt", "Ann M. Vellacourt", "Wei Wang", "Wei Wang 0001", "W. Wang", "Bö Tarn"]
TITLES = [
    "Tides and silt at the outer bar.",
    "tides and silt at the outer bar",
    "Eels of the east weir in winter",
    None,
]
ORCIDS = [None, None, None, "0000-0002-1825-0097", "0000-0001-5109-3700"]


def random_record(chance, source):
    if source == "dblp" and chance.random() < 0.3:
        return Person(f"homepages/{chance.randrange(3)}", tuple(chance.choices(NAMES, k=chance.randint(1, 3))))
    id = f"{source}:{chance.randrange(4)}"
    if source == "pubmed" and chance.random() < 0.2:
        return Deletion(id)
    paper = Paper(
        id,
        source,
        title=chance.choice(TITLES),
        authors=(chance.choice(NAMES[:3]), *chance.choices(NAMES, k=2))[: chance.choice([0, 1, 2, 3, 3, 3])],
        year=chance.choice([2020] * 6 + [2021, None]),
        doi=chance.choice([None, None, "10.5555/a", "10.5555/b"]),
        version=chance.choice([1, 1, 2, 3]) if source == "pubmed" else 1,
        modified=datetime.date(2024, 1, chance.randint(1, 3)) if source in ("pubmed", "openalex") else None,
        orcid=chance.choice(ORCIDS),
    )
    content_id = "hash:" + hashlib.sha256(repr(paper[1:]).encode()).hexdigest()[:8]
    return paper._replace(id=content_id) if source in ("file", "web") else paper


class Model:
    """The rules of a load, one record at a time."""

    def __init__(self):
        self.records, self.holders, self.giver, self.loads = {}, defaultdict(set), {}, {}

    def load(self, name, source, records, mode):
        before, written = dict(self.records), set()
        if mode == "replace":
            self.remove(
                [
                    n
                    for n, of in self.loads.items()
                    if of[1] == source and (source not in ("file", "web") or of[0] == name)
                ]
            )
        number = max(self.loads, default=0) + 1
        self.loads[number] = name, source
        for record in records:
            if isinstance(record, Deletion):
                self.records.pop(record.id, None)
                self.holders.pop(record.id, None)
                written.discard(record.id)
                continue
            self.holders[record.id].add(number)
            if (
                record.id not in self.records
                or not self.giver[record.id]
                or rank(record) >= rank(self.records[record.id])
            ):
                self.records[record.id], self.giver[record.id] = record, number
                written.add(record.id)
        replaced = {id for id in written & before.keys() if not id.startswith("hash:")}
        return len(written - before.keys()), len(replaced), len(before.keys() - self.records.keys())

    def remove(self, numbers):
        for number in numbers:
            del self.loads[number]
        for id in list(self.records):
            self.holders[id].difference_update(numbers)
            if self.giver[id] in numbers:
                self.giver[id] = None
            if not self.holders[id]:
                del self.records[id]

    def traces(self):
        papers = (id for id, record in self.records.items() if isinstance(record, Paper))
        return {(id, self.loads[number][0]) for id in papers for number in self.holders[id]}


def rank(record):
    return record.version, getattr(record, "modified", None) or datetime.date.min


def random_decision(chance, records):
    a, b = (chance.choice([record for record in records if isinstance(record, Paper)] or [Paper("x")]) for _ in "ab")
    row = {"subject": "work", "same": chance.random() < 0.5, "id_a": a.id, "id_b": b.id}
    if chance.random() < 0.5:
        row |= {"subject": "person", "position_a": chance.randint(1, 2), "position_b": chance.randint(1, 2)}
    return pa.Table.from_pylist([row], DECISIONS.schema).drop_columns("number")


def check_series(db, fresh, seed, monkeypatch, steps):
    chance, model = random.Random(seed), Model()
    for step in range(steps):
        monkeypatch.setattr(change, "LARGE", chance.choice([0, 100, 100]))
        monkeypatch.setattr(partitions, "RECORDS_PER_SET", chance.choice([5, 100]))
        monkeypatch.setattr(by_work, "KEYS_PER_PARTITION", chance.choice([8, 1000]))
        monkeypatch.setattr(by_person, "MENTIONS_PER_PARTITION", chance.choice([20, 1000]))
        action = chance.choice(["load"] * 4 + ["remove", "decide", "decide", "take back"]) if model.loads else "load"
        if action == "load":
            source, mode = chance.choice(SOURCES), chance.choice(["merge"] * 3 + ["replace"])
            name = f"{source}-{chance.randrange(2)}"
            records = [random_record(chance, source) for _ in range(chance.randint(2, 7))]
            result = load(db, records, mode, origins=[Origin(name, source, source != "dblp", str(step))])
            assert (result.added, result.replaced, result.deleted) == model.load(name, source, records, mode)
            continue
        with loaders.open_target(db) as target:
            if action == "remove":
                name = chance.choice(list(model.loads.values()))[0]
                loaders.remove(target, [each for each in LoadHistory.of(target).loads if each.input == name])
                model.remove([number for number, of in model.loads.items() if of[0] == name])
            elif action == "decide":
                loaders.decide(target, random_decision(chance, model.records.values()))
            else:
                loaders.decide(target, take_back=[1])

    # The decisions come first here, and wait for their records.
    load(fresh, [Paper("first")])
    with loaders.connect(db) as database, loaders.open_target(fresh) as target:
        decisions = database.query("SELECT * FROM bibmill_decisions ORDER BY number").read_all()
        loaders.decide(target, decisions.drop_columns("number"))
        loaders.remove(target, LoadHistory.of(target).loads)
    monkeypatch.undo()
    if model.records:
        load(fresh, list(model.records.values()))
    final = content(db)
    expected = content(fresh)
    for name in final:
        assert (name, final[name] - expected[name]) == (name, expected[name] - final[name])
    assert set(ask(db, "SELECT record_id, input FROM record_inputs")) == model.traces()
    years = {row[0]: row[5] for row in final["works"]}
    credited = Counter((author, years[id]) for id, author in {(row[0], row[2]) for row in final["credits"]})
    assert {row[:2]: row[2] for row in final["author_year"]} == credited


@pytest.mark.parametrize("seed", range(4))
def test_any_series_in_duckdb(duckdb_db, tmp_path, seed, monkeypatch):
    check_series(duckdb_db, tmp_path / "fresh.duckdb", seed, monkeypatch, steps=10)


def test_any_series_in_every_target(db, tmp_path, monkeypatch):
    check_series(db, tmp_path / "fresh.duckdb", 100, monkeypatch, steps=10)
