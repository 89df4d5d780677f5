"""Which inputs a load has to read. The rule is the same for every target."""

import pytest

import loaders
from mr.errors import BibmillError
from mr.model.output import Origin
from tests.loaders.records import Paper, Reject, ask, load


def updates(names):
    return [Origin(name, "pubmed", True, name) for name in names]


def due(db, origins, mode=None):
    with loaders.open_target(db) as target:
        return "".join(origin.name for origin in loaders.pending(target, origins, mode))


def test_a_loaded_file_is_skipped_unless_order_would_change_the_result(duckdb_db):
    load(duckdb_db, [Paper("pmid:1", "pubmed")], origins=updates("bd"))
    expected = {"bd": "", "b": "", "d": "", "bde": "e", "bcd": "cd", "abd": "abd", "db": "b", "ebe": "e", "ee": "e"}
    assert {names: due(duckdb_db, updates(names)) for names in expected} == expected
    assert [due(duckdb_db, updates(names), "replace") for names in ("bd", "b", "db", "bde")] == ["", "b", "db", "bde"]
    load(duckdb_db, [Paper("pmid:1", "pubmed")], origins=updates("db"))
    assert [due(duckdb_db, updates(names)) for names in ("db", "bd")] == ["", "d"]


def test_another_dump_of_a_stored_source_needs_a_decision(duckdb_db):
    old, copy, new = (Origin(name, "dblp", False, digest) for name, digest in (("o", "1"), ("c", "1"), ("n", "2")))
    load(duckdb_db, [Paper("a")], origins=[old])
    assert due(duckdb_db, [*updates("u"), copy]) == "u"
    with pytest.raises(BibmillError, match="already has dblp records, from o. Add --replace if n .* --merge"):
        due(duckdb_db, [old, new])
    assert [due(duckdb_db, [old, new], mode) for mode in ("merge", "replace")] == ["n", "on"]


def test_a_trial_never_counts_as_loaded_and_gives_way_to_its_file(duckdb_db):
    whole, trial = Origin("w", "dblp", False, "1"), Origin("t", "dblp", False, "1", partial=True)
    load(duckdb_db, [Paper("a")], origins=[trial])
    assert due(duckdb_db, [trial]) == "t"
    with pytest.raises(BibmillError, match="--replace"):
        due(duckdb_db, [Origin("other", "dblp", False, "2")])
    assert load(duckdb_db, [Paper("a"), Paper("b")], origins=[whole]).added == 1
    assert ask(duckdb_db, "SELECT input, partial FROM loads") == [("w", False)]
    assert due(duckdb_db, [trial]) == ""


def test_a_shorter_trial_with_merge_drops_nothing(duckdb_db):
    trial = Origin("t", "dblp", False, "1", partial=True)
    load(duckdb_db, [Paper("a"), Paper("b")], origins=[trial])
    assert load(duckdb_db, [Paper("a")], "merge", origins=[trial]).deleted == 0


def test_replace_tries_the_rejects_of_the_same_bytes_again(duckdb_db):
    dump = [Origin("d", "dblp", False, "1")]
    load(duckdb_db, [Paper("a"), Reject("d", 9)], origins=dump)
    assert due(duckdb_db, dump) == ""
    assert load(duckdb_db, [Paper("a"), Paper("b")], "replace", origins=dump).added == 1
    assert ask(duckdb_db, "FROM rejects") == []
    assert due(duckdb_db, dump, "replace") == ""


def test_a_harvest_is_always_read_and_drops_nothing(duckdb_db):
    harvest = [Origin("h", "web", True)]
    load(duckdb_db, [Paper("a", "web"), Paper("b", "arxiv", "Other")], origins=harvest)
    load(duckdb_db, [Paper("c", "web")], origins=harvest)
    load(duckdb_db, [Paper("d", "arxiv")])
    assert ask(duckdb_db, "SELECT count(*) FROM publications") == [(4,)]
