"""After any merges and removals, the tables are those of one fresh load."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bibmill
from loaders.flattened import moving
from tests.flat_model import fields, stored, values, without_load
from tests.jobs import extract


def content(db):
    """The tables with their columns, types and rows, all in their order."""
    design, rows = stored(db)
    return [(table.name, table.columns, without_load(rows)[table.name]) for table in design]


def remove_last(db):
    with bibmill.connect(db) as connection:
        last = connection.sql("SELECT input FROM loads ORDER BY number").to_pylist()[-1]["input"]
    return bibmill.remove(last, db)


MOVES = {
    "a column into a table": (
        '<r><a k="1"><b>x</b><l>1</l><l>2</l></a></r><r><v>1</v></r><r><a><l>3</l></a></r>',
        "<r><a><b>y</b></a><a><b>z</b></a></r>",
        "Moved a_k, a_b from r to the table r_a.",
    ),
    "named fields into a table": (
        '<r><field name="a">1.50</field><field name="b" unit="m">x</field></r><r><field name="b">y</field></r>',
        '<r><field name="a">2</field><field name="a">3</field></r>',
        "Moved a, b, b_unit from r to the table r_field.",
    ),
    "a table into named fields": (
        '<r><spec name="a">1</spec><spec name="b">x</spec></r>',
        '<r><spec name="a">2</spec><spec name="b">y</spec></r>',
        "Moved spec, name from r_spec to a column for each name in r.",
    ),
    "numbers into text": ("<r><n>1.50</n></r>", "<r><n>many</n></r>", "The type of r.n changed from double to text."),
    "integers into doubles": (
        "<r><n>10</n></r>",
        "<r><n>9.5</n></r>",
        "The type of r.n changed from integer to double.",
    ),
    "times into text": (
        "<r><t>2020-01-31T01:00:00.500+02:00</t></r>",
        "<r><t>soon</t></r>",
        "The type of r.t changed from timestamp to text.",
    ),
}


@pytest.mark.parametrize("move", MOVES)
def test_a_merge_moves_the_stored_values_and_a_removal_moves_them_back(duckdb_db, tmp_path, file, notices, move):
    first, second, notice = *map(file, MOVES[move][:2]), MOVES[move][2]
    bibmill.load(first, duckdb_db, record="r")
    before = content(duckdb_db)
    bibmill.load(second, duckdb_db, merge=True, progress=notices)
    bibmill.load([first, second], tmp_path / "fresh.duckdb", record="r")
    assert notices.said == [notice]
    assert content(duckdb_db) == content(tmp_path / "fresh.duckdb")
    remove_last(duckdb_db)
    assert content(duckdb_db) == before


def test_values_move_in_every_target(db, file, monkeypatch):
    monkeypatch.setattr(moving, "PORTION", 1)
    times = "<t>2020-01-31T01:00:00.500Z</t>"
    bibmill.load(
        file(f"<r><a>0.30000000000000004</a>{times}</r><r/><r><a>2</a></r>", root='rs day="1"'), db, record="r"
    )
    before = content(db)
    bibmill.load(file("<r><a>x</a><a>y</a><t>soon</t></r>", root='rs day="2"'), db, merge=True)
    assert values(db) == {
        "r": [(1, "2020-01-31T01:00:00.500Z", 1), (2, None, 1), (3, None, 1), (4, "soon", 2)],
        "r_a": [(1, 1, 1, "0.30000000000000004"), (2, 3, 1, "2"), (3, 4, 1, "x"), (4, 4, 2, "y")],
        "r_document": [(1, 1), (2, 2)],
    }
    assert [row["_load"] for row in stored(db)[1]["r_a"]] == [1, 1, 2, 2]
    assert remove_last(db).deleted == 1
    assert content(db) == before
    assert remove_last(db).deleted == 3
    assert content(db) == []


def test_a_wide_table_is_divided_as_in_a_fresh_load(duckdb_db, tmp_path, file, notices):
    wide = fields(**{f"c{n}": n for n in range(200)})
    bibmill.load(first := file(f"<r>{wide}</r>"), duckdb_db, record="r")
    bibmill.load(second := file(f"<r><c0>1</c0>{wide}</r>"), duckdb_db, merge=True, progress=notices)
    bibmill.load([first, second], tmp_path / "fresh.duckdb", record="r")
    assert content(duckdb_db) == content(tmp_path / "fresh.duckdb")
    assert notices.said == ["Moved c0 from r to the table r_c0.", "Moved c188 from r_2 to the table r."]


def test_children_become_prose(duckdb_db, tmp_path, file, notices):
    first = file('<r><p k="1"><m:b xmlns:m="urn:m" q="&quot;">a &lt; b</m:b><i>1</i><i>2</i></p></r><r/>')
    bibmill.load(first, duckdb_db, record="r")
    bibmill.load(second := file("<r><p>some <i>words</i></p></r>"), duckdb_db, merge=True, progress=notices)
    bibmill.load([first, second], tmp_path / "fresh.duckdb", record="r")
    assert content(duckdb_db) == content(tmp_path / "fresh.duckdb")
    assert "Moved i from r_p_i to the column r.p, since r/p now has text beside its children." in notices.said


def test_the_output_of_a_job_is_moved_too(tmp_path, file):
    files = [file("<r><a>1</a><a>x</a></r>"), file("<r><a>2</a></r><r><a>3</a><b>4</b></r>", root='rs day="2"')]
    bibmill.load(files[0], tmp_path / "merged.duckdb", record="r")
    extract(tmp_path / "out", "-r", "inline", files[1], "--reducers", "2")
    bibmill.load(tmp_path / "out", tmp_path / "merged.duckdb", merge=True)
    bibmill.load(files, tmp_path / "fresh.duckdb", record="r")
    assert content(tmp_path / "merged.duckdb") == content(tmp_path / "fresh.duckdb")


def test_real_trials_in_batches(shared_data, tmp_path):
    files = sorted((shared_data / "xml" / "clinicaltrials").iterdir())[14:]
    for start in range(0, len(files), 6):
        bibmill.load(files[start : start + 6], tmp_path / "merged.duckdb", merge=True)
    bibmill.load(files, tmp_path / "fresh.duckdb")
    assert content(tmp_path / "merged.duckdb") == content(tmp_path / "fresh.duckdb")


_TEXTS = st.sampled_from(["1", "1", "2.5", "2.50", "2020-01-31", "2020-01-31T10:00Z", "2020-01-31T10:00+01:00", "x"])
_LEAVES = st.dictionaries(st.sampled_from("ab"), _TEXTS, min_size=1).map(lambda found: fields(**found))
_NAMED = st.lists(st.tuples(st.sampled_from("fg"), _TEXTS), max_size=1).map(
    lambda pairs: '<field name="e">1</field>' + "".join(f'<field name="{k}">{v}</field>' for k, v in pairs)
) | st.just('<field name="e">1</field>' * 2)


def some(tag, contents):
    return st.lists(contents.map(f"<{tag}>{{}}</{tag}>".format), max_size=2).map("".join)


_RECORDS = st.builds(
    '<r k="{}">{}{}{}{}</r>'.format,
    *(st.integers(0, 4), _LEAVES, some("l", _LEAVES | some("m", _LEAVES).filter(bool)), _NAMED),
    st.sampled_from(["", "<flag/>"]),
)
_HEADERS = st.sampled_from(["", "<day>1</day>", "<day>1</day><day>x</day>"])
_BODIES = st.builds(str.__add__, _HEADERS, st.lists(_RECORDS, min_size=1, max_size=2).map("".join))
_MAPPING = '[tables.t]\nrecord = "r"\nkey = "k"\ncolumns = { k = "@k", a = {} }\n'
_MAPPING += '[tables.l]\nparent = "t"\npath = "l"\ncolumns.b = {}'


@settings(derandomize=True, max_examples=10, deadline=None, database=None)
@given(st.lists(_BODIES, min_size=2, max_size=3, unique=True), st.sampled_from([False, False, False, True]))
def test_a_series_of_merges_equals_one_fresh_load(bodies, is_mapped):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "m.toml").write_text(_MAPPING)
        options = {"mapping": folder / "m.toml"} if is_mapped else {"record": "r"}
        files, states = [folder / f"{number}.xml" for number in range(len(bodies))], []
        for path, body in zip(files, bodies, strict=True):
            path.write_text(f"<rs>{body}</rs>")
            bibmill.load(path, folder / "merged.duckdb", merge=True, **options)
            states.append(content(folder / "merged.duckdb"))
        bibmill.load(files, folder / "fresh.duckdb", **options)
        assert states[-1] == content(folder / "fresh.duckdb")
        if not is_mapped:
            remove_last(folder / "merged.duckdb")
            assert content(folder / "merged.duckdb") == states[-2]
