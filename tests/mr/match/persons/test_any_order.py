"""The result depends neither on the order of the rows nor on how they are cut into calls."""

import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from mr.match import persons
from mr.match.persons import clustering
from mr.match.persons.groups import Groups
from tests.mr.match.persons.people import Paper, dblp_of, decisions_of, records_of, works_of

GIVEN = ["Ann", "A.", "Adam", "Ann M.", "A. K.", "Wei", "W.", "Wen", "Xiao Ming", "Xiaoming"]
FAMILIES = ["Vell", "Wang", "Wang", "Müller", "Mueller", "García López", "García", "van Tarn", "Vantarn", "Wei"]
WORDS = ["silt", "crabs", "opera", "taxes", "lasers", "verbs", "glaciers", "kidneys"]
DBLP = dblp_of([("Ann Vell", "Ann Vell", "h/1", None), ("Wei Wang", "Wei Wang", "h/2", "disambiguation")])


def random_papers(chance, count=150):
    def text(most):
        return " ".join(chance.sample(WORDS, chance.randint(0, most))) or None

    def author():
        ids = {"orcid": f"0000-{chance.randrange(12)}", "author_id": f"{chance.choice('st')}:{chance.randrange(30)}"}
        more = {column: value for column, value in ids.items() if chance.random() < 0.05}
        return f"{chance.choice(FAMILIES)}, {chance.choice(GIVEN)}", more | {"affiliation": text(1)}

    return [
        Paper(
            [author() for _ in range(chance.randint(0, 5))],
            text(3),
            text(1),
            chance.choice([None, 1990, 2000, 2001]),
            chance.choice(["file"] * 5 + ["dblp"]),
            chance.choice([None, None, f"w{chance.randrange(20)}"]),
            chance.sample(WORDS, chance.randint(0, 2)),
        )
        for _ in range(count)
    ]


def rows(*tables):
    return Counter(repr(row) for table in tables for row in table.to_pylist())


def shuffled(table, chance):
    return table.take(pa.array(chance.sample(range(len(table)), len(table)), pa.int64()))


def cut(table, values, chance):
    """Three tables. Rows with one value stay together."""
    part = {value: chance.randrange(3) for value in values.to_pylist()}
    return [
        table.filter(pa.array([part[value] == number for value in values.to_pylist()], pa.bool_()))
        for number in range(3)
    ]


@pytest.mark.parametrize("seed", range(6))
def test_any_order_and_any_calls(seed, monkeypatch):
    chance = random.Random(seed)
    papers = random_papers(chance)
    records, works = records_of(papers), works_of(papers)
    decisions = decisions_of(
        [(chance.random() < 0.5, chance.randrange(12), 1, chance.randrange(12), 1) for _ in range(6)]
    )
    mentions = persons.mentions(records, works)
    members, clusters = persons.cluster(mentions, decisions)
    identified = persons.identify(clusters, DBLP)

    parts = []
    for publications in cut(records["publications"], records["publications"]["id"], chance):
        ids = publications["id"].combine_chunks()
        some = {name: shuffled(each.filter(pa.compute.is_in(each[0], ids)), chance) for name, each in records.items()}
        parts.append(persons.mentions(some, works))
    assert rows(*parts) == rows(mentions)

    monkeypatch.setattr(clustering, "_AT_ONCE", 100)
    decisions = shuffled(decisions, chance)
    found = [persons.cluster(shuffled(part, chance), decisions) for part in cut(mentions, mentions["name_key"], chance)]
    assert rows(*(part for part, _ in found)) == rows(members)
    assert rows(*(part for _, part in found)) == rows(clusters)
    assert rows(persons.identify(shuffled(clusters, chance), DBLP)) == rows(identified)
    assert rows(*persons.identify_each(lambda: [part for _, part in found], DBLP)) == rows(identified)

    credited = identified.filter(pa.compute.is_in(identified["cluster"], members["cluster"].combine_chunks()))
    labels, ids = (credited[name].to_pylist() for name in ("author", "person_id"))
    assert None not in labels
    assert len(set(labels)) == len(set(ids)) == len(set(zip(labels, ids, strict=True)))


def test_no_rows():
    decisions = decisions_of([(True, 0, 1, 1, 1)])
    for papers in ([], [Paper([])]):
        mentions = persons.mentions(records_of(papers), works_of(papers))
        members, clusters = persons.cluster(mentions, decisions)
        assert len(mentions) == len(members) == len(persons.identify(clusters, DBLP)) == 0
    assert not list(persons.identify_each(list, DBLP))


@pytest.mark.parametrize("seed", range(20))
def test_groups_have_no_conflict_and_no_pair_left_that_could_join(seed):
    chance = np.random.default_rng(seed)
    claims = chance.integers(1, 4, (2, 60), np.int32) * (chance.random((2, 60)) < 0.2)
    sets, (a, b) = chance.integers(0, 40, 60), chance.integers(0, 60, (2, 90))
    groups = Groups(claims.copy())
    groups.keep_apart(np.arange(60), sets)
    groups.join(a, b)

    def is_consistent(items):
        return all(len(set(slot[items]) - {0}) <= 1 for slot in claims) and len(set(sets[items])) == items.sum()

    for one, other in zip(groups.of[a], groups.of[b], strict=True):
        assert is_consistent(np.isin(groups.of, (one, other))) == (one == other)
