import datetime

import pytest

from mr.errors import BibmillError
from tests.flat_model import without_load
from tests.jobs import ROOT
from tests.pipeline import run

TABLE = '[tables.t]\nrecord = "r"\n'
COLUMNS = TABLE + "[tables.t.columns]\n"


@pytest.fixture
def mapped(tmp_path):
    def mapped(toml, body="<r/>", **options):
        (tmp_path / "m.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())
        rows, totals = run(f'<all xmlns:dc="urn:dc">{body}</all>', mapping=tmp_path / "m.toml", **options)
        return without_load(rows), totals

    return mapped


def test_paths(mapped):
    toml = """
title = "datafield[@tag='245']/subfield[@code='a']"
others = { path = "datafield[@tag!='245']/subfield", join = " | " }
id = ["@id", "id"]
deep = ".//x/@k"
note = {}
"""
    body = """<r id="7"><datafield tag="100"><subfield code="a">Ann</subfield><subfield>Bo</subfield></datafield>
        <datafield tag="245"><subfield code="b">sub</subfield><subfield code="a"> Main </subfield></datafield></r>
        <r id=" "><id>8</id><dc:note>a <x k="v">b</x></dc:note></r>"""
    rows, totals = mapped(COLUMNS + toml, body)
    assert rows["t"] == [
        {"_id": 1, "title": "Main", "others": "Ann | Bo", "id": "7", "deep": None, "note": None},
        {"_id": 2, "title": None, "others": None, "id": "8", "deep": "v", "note": "a b"},
    ]
    assert totals.outside == {"r/datafield/@tag": 1, "r/datafield/subfield": 1, "r/datafield/subfield/@code": 2}


def test_a_path_tests_a_child_takes_the_nth_and_reads_from_a_parent(mapped):
    toml = """
isbn = "id[type='15']/value"
other = "id[type!=15][note]/value"
second = "id[2]/value"
last = "id[last()]/value"
own = "id/value[.='b']"
[tables.c]
parent = "t"
path = "id"
columns = { value = {}, title = "../title", k = "../@k", first = "../id[1]/value" }
"""
    ids = [f"<id><type>{type}</type><value>{value}</value></id>" for type, value in ((3, "a"), (15, "b"), (2, "c"))]
    body = f"<r k='1'><title>T</title>{''.join(ids).replace('c</value>', 'c</value><note/>')}</r><r>{ids[1]}</r>"
    rows, _ = mapped(COLUMNS + toml, body)
    assert [[row[name] for name in ("isbn", "other", "second", "last", "own")] for row in rows["t"]] == [
        ["b", "c", "b", "c", "b"],
        ["b", None, None, "b", "b"],
    ]
    assert [[row[name] for name in ("value", "title", "k", "first")] for row in rows["c"]] == [
        *([value, "T", "1", "a"] for value in "abc"),
        ["b", None, None, "b"],
    ]


@pytest.mark.parametrize("split_size", [40, 10_000])
def test_a_record_reads_the_attributes_of_the_element_around_it(mapped, split_size):
    body = "".join(f"<volume id='v&amp;{n}'>{'<r><a>x</a></r>' * 3}</volume>" for n in range(2))
    rows, _ = mapped(COLUMNS + 'volume = "../@id"', body, split_size=split_size)
    assert [row["volume"] for row in rows["t"]] == ["v&0"] * 3 + ["v&1"] * 3


def test_a_name_as_written_wins_over_one_with_a_prefix(mapped):
    rows, _ = mapped(COLUMNS + 'a = "title"\nb = "dc:title"', "<r><dc:title>1</dc:title><title>2</title></r>")
    assert rows["t"] == [{"_id": 1, "a": "2", "b": "1"}]


def test_a_second_value_without_join_is_counted_as_left_out(mapped):
    rows, totals = mapped(COLUMNS + "a = {}", "<r><a/><a>1</a><a>2</a><b>x<i>y</i></b></r>")
    assert rows["t"][0]["a"] == "1"
    assert totals.outside == {"r/a": 1, "r/b": 1, "r/b/i": 1}


@pytest.mark.parametrize(
    ("settings", "good", "bad"),
    [
        ('type = "integer"', {"007": 7, "+3": 3, "-9223372036854775807": 1 - 2**63}, ["1.0", "9" * 19, "0x1", "1_0"]),
        ('type = "double"', {"1.50": 1.5, "1e3": 1000.0, "-2": -2.0}, ["1,5", "nan", "1e999"]),
        ('type = "boolean"', {"Y": True, "false": False}, ["2"]),
        ('type = "date", null = ["n/a", "-"]', {"2020-02-29": datetime.date(2020, 2, 29), "-": None}, ["2021-02-29"]),
        (
            'type = "date", format = ["%Y%m%d", "%Y%m00"]',
            {"20111208": datetime.date(2011, 12, 8), "20001100": datetime.date(2000, 11, 1)},
            ["2011128", "20111308"],
        ),
        ('type = "timestamp"', {"2020-01-01T01:30:00+02:00": datetime.datetime(2019, 12, 31, 23, 30)}, ["noon"]),
    ],
)
def test_types_and_values_that_do_not_fit(mapped, settings, good, bad):
    toml = f"{COLUMNS}v = {{ {settings} }}"
    body = "".join(f"<r><v>{text}</v></r>" for text in (*bad, *good, ""))
    rows, _ = mapped(toml, body, skip_bad=True)
    assert [row["v"] for row in rows["t"]] == [*good.values(), None]
    assert [row["reason"].partition(" in the column v is no ")[0] for row in rows["rejects"]] == list(map(repr, bad))
    with pytest.raises(BibmillError, match="bad record at byte 23, line 1"):
        mapped(toml, body)


@pytest.mark.parametrize("split_size", [30, 100, 10_000])
def test_child_tables_and_a_key(mapped, split_size):
    toml = """
[tables.t]
record = "r"
key = ["k", "n"]
columns = { k = "@k", n = { path = "@n", type = "integer" } }
[tables.groups]
parent = "t"
path = "g"
[tables.members]
parent = "groups"
path = "m"
columns.m = "."
[tables.others]
record = "o"
columns.o = "."
"""
    body = '<r k="a" n="1"><g><m>old</m></g></r><o>x</o><r k="b" n="1"><g/><g><m>p</m><m>q</m></g></r><o>x</o>'
    rows, _ = mapped(toml, body + '<r k="a" n="01"><g><m>new</m></g></r>', split_size=split_size)
    assert {name: [tuple(row.values()) for row in some] for name, some in rows.items()} == {
        "t": [(2, "b", 1), (3, "a", 1)],
        "groups": [(2, 2, 1), (3, 2, 2), (4, 3, 1)],
        "members": [(2, 3, 1, "p"), (3, 3, 2, "q"), (4, 4, 1, "new")],
        "others": [(1, "x"), (2, "x")],
        "rejects": [],
    }
    with pytest.raises(BibmillError, match=r"its key \(k, n\) has no value"):
        mapped(toml, '<r k="a"/>')


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("", "top: there is no table"),
        ("[tables", "not valid TOML"),
        ("é".encode("latin-1"), "not UTF-8"),
        ("[table.t]", "top: 'table' is unknown. Use tables"),
        (TABLE, "tables.t: it has no column"),
        ("[tables.t]\ncolumns.a = {}", "tables.t: give either record, or parent and path"),
        ('[tables.loads]\nrecord = "r"', "tables.loads: bibmill uses this name"),
        (TABLE + 'key = "b"\ncolumns.a = {}', "the key 'b' is not one of its columns"),
        (COLUMNS + "a = 1", "tables.t.columns.a: it should be a table, not 1"),
        (COLUMNS + 'a = { typ = "date" }', "columns.a: 'typ' is unknown. Use type"),
        (COLUMNS + 'a = { type = "int" }', "columns.a: the type should be one of text, integer"),
        (COLUMNS + 'a = "b[0]"', r"columns.a: cannot read the path from 'b\[0\]'"),
        (TABLE + 'deleted = "@gone"\ncolumns.a = {}', "a deletion needs a key"),
        (COLUMNS + 'a = "../title"', "columns.a: '../title' leads out of the record"),
        (COLUMNS + 'a = { format = "%Y" }', "a format needs type"),
        (COLUMNS + 'a = { type = "date", format = "YYYYMMDD" }', "is not a format"),
        (COLUMNS + 'a = { type = "date", format = "%Y%m%m" }', "is not a format"),
        (COLUMNS + 'a = { type = "integer", join = "," }', "joined values are text"),
        (COLUMNS + "a = {}\nA = {}", "columns.A: .* differs from another only by case"),
        (COLUMNS + "a-b = {}", "letters, digits and underscores"),
        (COLUMNS + 'a = {}\n[tables.c]\nparent = "x"\npath = "c"', "tables.c: its parent 'x' is not a table above it"),
        (COLUMNS + 'a = {}\n[tables.c]\nparent = "t"\npath = "@c"', "one path to elements"),
        (COLUMNS.replace('"r"', '"s"') + "a = {}", "no <s> record"),
    ],
)
def test_a_mistake_is_named_with_its_place(mapped, toml, message):
    with pytest.raises(BibmillError, match=message):
        mapped(toml)


def test_a_mapping_saved_on_windows(mapped):
    rows, _ = mapped(("\ufeff" + COLUMNS + "a = {}\n").replace("\n", "\r\n"), "<r><a>1</a></r>")
    assert rows["t"] == [{"_id": 1, "a": "1"}]


def test_the_patents_example(shared_data):
    rows, totals = run(shared_data / "patents" / "patents.xml", mapping=ROOT / "examples" / "patents.toml")
    first, _ = rows["patents"]
    assert (first["application_date"], first["status"], first["detail_URI"]) == (datetime.date(2011, 12, 8), None, None)
    assert (first["Iso3166_twochar"], first["created_time"]) == ("A", datetime.datetime(2018, 6, 11, 19, 13, 5))
    assert set(totals.outside) == {"patents/@schema_version"}


def test_the_uspto_example(shared_data):
    file = shared_data / "uspto" / "ipg130416.small.xml"
    rows, totals = run(file, mapping=ROOT / "examples" / "uspto.toml")
    text = file.read_text("utf-8")
    tags = {"patents": "us-patent-grant ", "inventors": "inventor ", "assignees": "assignee>", "claims": "claim "}
    tags |= {"citations": "us-citation>", "classifications": "classification-ipcr>"}
    assert {name: len(rows[name]) for name in tags} == {name: text.count(f"<{tag}") for name, tag in tags.items()}
    assert (rows["patents"][0]["number"], rows["patents"][0]["filed"]) == ("D0680087", datetime.date(2012, 1, 3))
    assert rows["citations"][0]["published"] == datetime.date(2000, 6, 1)
    assert all(row["organisation"] or row["last_name"] for row in rows["assignees"])
    assert totals.outside["sequence-cwu"] == 2
