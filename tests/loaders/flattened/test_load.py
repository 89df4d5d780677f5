"""Flattened and mapped tables in each kind of database."""

import datetime
import re

import pytest

import bibmill
from mr.errors import BibmillError
from tests.flat_model import expected, fields, name_of, parsed, rebuilt, stored, values
from tests.jobs import ROOT, extract
from tests.pipeline import specs_of

KEYED = """
[tables.t]
record = "r"
key = "k"
columns = { k = "@k", v = {} }
[tables.c]
parent = "t"
path = "c"
columns.c = "."
[tables.g]
parent = "c"
path = "g"
columns.n = { path = "@n", type = "integer" }
"""


def assert_holds(db, *bodies, prefix=""):
    assert rebuilt(*stored(db, prefix)) == expected(parsed(f"<rs>{''.join(bodies)}</rs>"))


@pytest.mark.parametrize("kind", ["duckdb", "mariadb"])
def test_every_real_file_loads_with_no_option_and_loses_no_value(request, kind, shared_data):
    db = request.getfixturevalue(f"{kind}_db")
    files = [path for path in sorted(shared_data.glob("*/*")) if re.search(r"\.n?xml", path.name)]
    assert len(files) > 12
    for number, path in enumerate(files):
        summary = bibmill.load(path, db, prefix=f"f{number}_")
        assert summary.added
        if summary.profiles == ["flat"]:
            text, _ = specs_of(path)[0].sample(1 << 30)
            top = parsed("<top>" + re.sub(r"<\?xml .*?\?>|<!DOCTYPE.*?>", "", text) + "</top>")
            records = [e for e in top.iter() if name_of(e.tag) in summary.record_tags]
            records = [e for e in records if all(above.tag != e.tag for above in e.iterancestors())]
            found = rebuilt(*stored(db, f"f{number}_"))
            assert {tag: list(map(stripped, found[tag])) for tag in summary.record_tags} == {
                tag: list(map(stripped, some)) for tag, some in expected(records).items()
            }


def stripped(values):
    """The model does not know `xml:space`."""
    return sorted((path, text.strip()) for path, text in values.elements())


def test_odd_names(db, file):
    odd = ["select", "Order", "order", "größe", "grösse", "grosse", "maß", "mas", "ı", "i", "标题", "a.b", "a-b", "a_b"]
    odd += ["_id", "_row_number", "_order", "rowid", "DB_ROW_ID", "FTS_DOC_ID", "primary", "𠮷", "𠮸", "é", "e\u0301"]
    odd += ["x" * 70 + "1", "x" * 70 + "2", "漢" * 70 + "一", "漢" * 70 + "二", "漢" * 45, "Ж" * 62, "ж" * 62]
    body = "<r>" + fields(**{name: f"v{n}" for n, name in enumerate(odd)})
    body += "<l>" + 2 * fields(**{name: f"w{n}" for n, name in enumerate(odd)}) + "</l></r>"
    prefix = "a_rather_long_prefix_"
    bibmill.load(file(body), db, prefix=prefix, record="r")
    more = body.replace("<l>", "<SELECT>new</SELECT><l>")
    bibmill.load(file(more), db, prefix=prefix, merge=True)
    assert_holds(db, body, more, prefix=prefix)
    assert stored(db, prefix)[1]["r"][0]["select"] == "v0"


def test_a_wide_table_continues_in_further_tables(db, file):
    def wide(count):
        return f"<r>{fields(**{f'{n:a>40}'.ljust(64, '列'): 'v' * 40 for n in range(count)})}</r>"

    bibmill.load(file(wide(400)), db, record="r")
    bibmill.load(file(wide(1100) + wide(3)), db, merge=True)
    bibmill.load(file(wide(5)), db, merge=True)
    assert list(stored(db)[1]) == ["r", *(f"r_{n}" for n in range(2, 7))]
    assert_holds(db, wide(400), wide(1100), wide(3), wide(5))


def test_a_wide_mapping_merges_by_a_key_at_its_end(db, file):
    columns = "".join(f"c{n} = {{}}\n" for n in range(200))
    mapping = file(f'[tables.{"t" * 63}]\nrecord = "r"\nkey = "c199"\n[tables.{"t" * 63}.columns]\n{columns}', "toml")
    for value in "abc":
        bibmill.load(file(f"<r>{fields(c0=value, c198=value, c199='key')}</r>"), db, mapping=mapping)
    first, second = stored(db)[1].values()
    assert [(row["c199"], row["c0"]) for row in first] + [row["c198"] for row in second] == [("key", "c"), "c"]


def test_a_text_longer_than_a_packet_survives_a_widening(db, file):
    long = "é\\".ljust(100, "x") * 700_000  # the default limits are 16 MB in MariaDB and 64 MB in MySQL
    bibmill.load(file(f"<r><t>{long}</t></r>"), db, record="r")
    bibmill.load(file("<r><u>1</u></r>"), db, merge=True)
    assert [(text == long, new) for _, text, new in values(db)["r"]] == [(True, None), (False, 1)]


def test_a_merge_widens(db, file):
    bibmill.load(file(f"<r>{fields(i=1, d='2.0', day='2020-01-31', blank='', p='x')}<all/></r>"), db, record="r")
    more = f"<r>{fields(i='one', d=3, day='soon', blank='2021-02-03')}<p>y<b>!</b></p><c>1</c><c>2</c></r>"
    summary = bibmill.load(file(more), db, merge=True)
    bibmill.load(file("<r><c>3</c><p><b>z</b></p></r>"), db, merge=True)
    assert (summary.added, summary.replaced) == (1, 0)
    assert values(db) == {
        "r": [
            (1, "1", "2.0", "2020-01-31", None, "x", "<p>x</p>", ""),
            (2, "one", "3", "soon", datetime.date(2021, 2, 3), "y!", "<p>y<b>!</b></p>", None),
            (3, None, None, None, None, "z", "<p><b>z</b></p>", None),
        ],
        "r_c": [(1, 2, 1, 1), (2, 2, 2, 2), (3, 3, 1, 3)],
    }


def test_replace_drops_only_its_own_source(db, file):
    bibmill.load(file("<r><a>1</a><a>2</a></r><s><b>1</b></s>"), db, record=["r", "s"])
    with pytest.raises(BibmillError, match="--replace.*--merge"):
        bibmill.load(new := file("<r><c>3</c></r>"), db)
    bibmill.load(new, db, replace=True)
    assert values(db) == {"r": [(1, 3)], "s": [(1, 1)]}
    with bibmill.connect(db) as connection:
        paths = connection.sql("SELECT table_name, column_name, path FROM bibmill_paths").to_pylist()
    assert {tuple(row.values()) for row in paths} == {
        *(("r", "_id", "r"), ("r", "c", "r/c"), ("s", "_id", "s"), ("s", "b", "s/b")),
        *(("r", "_load", None), ("s", "_load", None)),
    }


def test_without_a_key_no_file_is_stored_twice(duckdb_db, file):
    a, b, c = (file(f"<r><v>{n}</v></r><r><v>{n + 1}</v></r>") for n in (1, 3, 5))
    bibmill.load(a, duckdb_db)
    assert bibmill.load([b, a], duckdb_db, merge=True).skipped == 1
    bibmill.load(c, duckdb_db, merge=True, limit=1)
    bibmill.load(c, duckdb_db, merge=True)
    assert [value for _, value in values(duckdb_db)["r"]] == [1, 2, 3, 4, 5, 6]


def test_a_key_replaces_a_record_with_all_its_rows(db, file):
    mapping = file(KEYED, "toml")
    bibmill.load(file('<r k="a"><v>1</v><c>x<g n="1"/></c></r><r k="A"><c>y<g n="2"/></c></r>'), db, mapping=mapping)
    summary = bibmill.load(file('<r k="a"><v>2</v></r><r k="á"><c>z</c></r>'), db, mapping=mapping)
    assert (summary.added, summary.replaced) == (1, 1)
    assert values(db) == {
        "t": [(2, "A", None), (3, "a", "2"), (4, "á", None)],
        "c": [(2, 2, 1, "y"), (3, 4, 1, "z")],
        "g": [(2, 2, 1, 2)],
    }
    bibmill.load(file('<r k="A"><w>new</w></r>'), db, mapping=file(KEYED.replace("v = {}", "w = {}"), "toml"))
    assert values(db) == {
        "t": [(3, "a", "2", None), (4, "á", None, None), (5, "A", None, "new")],
        "c": [(3, 4, 1, "z")],
        "g": [],
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('key = "k"', 'key = "v"', "another key"), (', type = "integer"', "", "g.n has the type integer in the database")],
)
def test_a_mapping_that_changed_too_much_stops_the_merge(duckdb_db, file, old, new, message):
    xml = file('<r k="a"><v>1</v></r>')
    bibmill.load(xml, duckdb_db, mapping=file(KEYED, "toml"))
    with pytest.raises(BibmillError, match=message):
        bibmill.load(xml, duckdb_db, mapping=file(KEYED.replace(old, new), "toml"))


@pytest.mark.parametrize("name", ["flattened", "mapped"])
def test_the_job_gives_the_tables_of_a_load(tmp_path, shared_data, name):
    xml = shared_data / "uspto" / "ipg130416.small.xml"
    mapping = ROOT / "examples" / "uspto.toml" if name == "mapped" else None
    extract(tmp_path / "out", "-r", "inline", xml, *(["--mapping", mapping] if mapping else []))
    bibmill.load(tmp_path / "out", tmp_path / "job.duckdb")
    bibmill.load(xml, tmp_path / "load.duckdb", mapping=mapping)
    assert stored(tmp_path / "job.duckdb") == stored(tmp_path / "load.duckdb")
