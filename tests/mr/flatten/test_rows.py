import datetime
import re
import tempfile
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bibmill
from mr.errors import BibmillError
from mr.flatten import forms, rows, shape
from mr.flatten import schema as design
from mr.model.spool import Spool
from mr.pipeline.mapper import Mapper
from mr.pipeline.reducers import Reduced
from mr.pipeline.runner import Runner
from tests.flat_model import SPACE, expected, fields, parsed, rebuilt, stored, without_load
from tests.pipeline import specs_of, tables
from tests.xml_strategies import documents


def flat(body, attributes="", **options):
    found = tables(f"<all {attributes}>{body}</all>", record=("r",), **options)
    del found["rejects"]
    return without_load(found)


def column(name, *texts):
    return [row[name] for row in flat("".join(f"<r><{name}>{text}</{name}></r>" for text in texts))["r"]]


def names(body, attributes=""):
    return {table: list(found[0]) for table, found in flat(body, attributes).items()}


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(documents())
def test_every_value_is_rebuilt_from_the_rows(xml):
    with tempfile.TemporaryDirectory() as folder:
        spool = Spool(Path(folder))
        for mapped in Runner(Mapper(), 1).map_inputs(specs_of(xml, record=("r",))):
            for batch in mapped.batches:
                spool.add(batch)
        reduced = Reduced(spool)
        flattened = [table for table in reduced.tables if table.path]
        found = {table.name: reduced.rows(table).read_all().to_pylist() for table in flattened}
    assert rebuilt(flattened, found) == expected(parsed(xml))
    for table in flattened:
        for text in (c for c in table.columns if c.path in design.prose_in([table])):
            markup = next(c for c in table.columns if c.path == text.path + "#xml")
            for row in (row for row in found[table.name] if row[markup.name]):
                assert (row[text.name] or "") == "".join(parsed(row[markup.name]).itertext()).strip(SPACE)


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(documents(), st.integers(20, 400))
def test_every_split_size_gives_the_same_rows(xml, size):
    assert tables(xml, record=("r",), split_size=size) == tables(xml, record=("r",))


def test_what_repeats_anywhere_is_a_child_table():
    assert flat('<r k="a"><m><t>x</t></m><l><i n="1">p</i></l></r><r/><r><l><i>q</i><i>s</i></l></r>') == {
        "r": [{"_id": 1, "k": "a", "m_t": "x"}, {"_id": 2, "k": None, "m_t": None}, {"_id": 3, "k": None, "m_t": None}],
        "r_l_i": [
            {"_id": 1, "_parent_id": 1, "_position": 1, "i": "p", "n": 1},
            {"_id": 2, "_parent_id": 3, "_position": 1, "i": "q", "n": None},
            {"_id": 3, "_parent_id": 3, "_position": 2, "i": "s", "n": None},
        ],
    }


def test_a_shape_that_first_shows_in_the_last_record():
    body = "<r><n>1</n><a>x</a><p>y</p></r>" * 50 + "<r><n>one</n><a>x</a><a>z</a><p>y<b>!</b></p><new>5</new></r>"
    found = flat(body, split_size=200)
    assert found["r"][0] == {"_id": 1, "n": "1", "p": "y", "p_xml": "<p>y</p>", "new": None}
    assert found["r"][50] == {"_id": 51, "n": "one", "p": "y!", "p_xml": "<p>y<b>!</b></p>", "new": 5}
    assert found["r_a"][-1] == {"_id": 52, "_parent_id": 51, "_position": 2, "a": "z"}


def test_elements_nested_in_themselves():
    found = flat('<r n="1"><r n="2"><r n="3"/><r n="4"/></r><r n="5"/></r><r n="6"/>')
    assert {name: [(row.get("_parent_id"), row["n"]) for row in found[name]] for name in found} == {
        "r": [(None, 1), (None, 6)],
        "r_r": [(1, 2), (1, 5)],
        "r_r_r": [(1, 3), (1, 4)],
    }


def test_prose_is_a_text_and_its_xml():
    body = """<r><p id='1'> a &lt; <m:i k='"'>b</m:i><br/><!-- no --><?pi no?><![CDATA[&]]> </p></r>"""
    assert flat(body + "<r><p><b>c</b><b>d</b></p></r>", 'xmlns:m="urn:m"') == {
        "r": [
            {
                "_id": 1,
                "p": "a < b&",
                "p_xml": '<p xmlns:m="urn:m" id="1"> a &lt; <m:i k="&quot;">b</m:i><br></br>&amp; </p>',
                "p_id": 1,
            },
            {"_id": 2, "p": "cd", "p_xml": "<p><b>c</b><b>d</b></p>", "p_id": None},
        ]
    }


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["0", "-12", "", "999999999999999999"], [0, -12, None, 999999999999999999]),
        (["9223372036854775807", "-1"], [2**63 - 1, -1]),
        (["1.5", "-0.001", "2.0", "0.0"], [1.5, -0.001, 2.0, 0.0]),
        (["9.5", "10", "2.25", "0.0000001", "0.30000000000000004"], [9.5, 10, 2.25, 1e-7, 0.1 + 0.2]),
        (["1.50", "10.00", "-0.05"], [1.5, 10, -0.05]),
        (["2020-01-31T10:00:00Z"], [datetime.datetime(2020, 1, 31, 10)]),
        (["2020-01-31 01:30:00.250+02:00", ""], [datetime.datetime(2020, 1, 30, 23, 30, 0, 250_000), None]),
        (["2020-02-29", " 1000-01-01 "], [datetime.date(2020, 2, 29), datetime.date(1000, 1, 1)]),
    ],
)
def test_numbers_and_dates(texts, values):
    found = column("v", *texts)
    assert found == values
    assert type(found[0]) is type(values[0])


@pytest.mark.parametrize(
    ("fit", "others"),
    [
        ("1", ["007", "+1", "-0", "1.0", "1.50", "1e3", "١", "9223372036854775808", "1 2", "-"]),
        ("1.5", ["1.50", ".5", "1.", "-0.0", "0.1234567890123456789", "9007199254740993", "NaN"]),
        ("2020-01-31T10:00:00Z", ["2020-01-31T10:00:00", "2020-01-31T25:00:00Z", "2021-02-29T10:00:00Z", "2020-01-31"]),
        ("2020-01-31", ["2021-02-29", "2020-1-31", "0000-01-01", "2020-01-31T10:00", "2020-00-00"]),
    ],
)
def test_one_value_that_would_change_keeps_a_column_text(fit, others):
    for other in others:
        assert column("v", fit, other) == [fit, other]


def test_times_in_several_spellings_are_also_kept_as_written():
    texts = ["2020-01-31T10:00:00+01:00", "2020-07-31T10:00:00.1234567+0200", "2020-07-31T10:00Z"]
    found = flat("".join(f"<r><t>{text}</t></r>" for text in texts))["r"]
    assert [(row["t"].hour, row["t_text"]) for row in found] == list(zip([9, 8, 10], texts, strict=True))


_NUMBERS = st.from_regex(r"-?[0-9]{1,17}(\.[0-9]{1,17})?", fullmatch=True) | st.floats(-1e9, 1e9).map(repr)
_TIMES = st.builds(
    lambda time, separator, precision, zone: time.isoformat(separator, precision) + zone,
    st.datetimes(),
    st.sampled_from("T "),
    st.sampled_from(["minutes", "seconds", "milliseconds", "microseconds"]),
    st.sampled_from(["", "Z", "+02:00", "-0330", "+01"]),
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(_NUMBERS | _TIMES, min_size=1, max_size=2))
def test_each_text_can_be_written_again_in_each_form_that_it_has(texts):
    texts = pa.array(texts)
    for form in set(forms.forms_of(texts)) - {"zoned", "local"}:
        assert forms.written(forms.read(texts, forms.kind_of([form])), form) == texts


def named(*pairs, tag="field"):
    return "<r>" + "".join(f'<{tag} name="{name}">{value}</{tag}>' for name, value in pairs) + "</r>"


@pytest.mark.parametrize("split_size", [60, 10_000])
def test_a_list_of_names_and_values_becomes_columns(split_size):
    body = named(("city", "Oslo"), ("size", 7)) * 3 + named(("size", 8), ("it's / odd", "x"))
    body += '<r><field name="city" nil="true"/><property key="colour" value="red"/></r>'
    empty = dict.fromkeys(["city", "city_nil", "size", "it_s___odd", "colour"])
    assert flat(body, split_size=split_size) == {
        "r": [
            *({"_id": n, **empty, "city": "Oslo", "size": 7} for n in (1, 2, 3)),
            {"_id": 4, **empty, "size": 8, "it_s___odd": "x"},
            {"_id": 5, **empty, "city_nil": "true", "colour": "red"},
        ]
    }


@pytest.mark.parametrize("split_size", [200, 100_000])
@pytest.mark.parametrize(
    "body",
    [
        named(("a", 1), ("b", 2)) * 9 + named(("a", 1), ("a", 2)),
        named(("a", 1), ("b", 2)) * 9 + "<r><field>3</field></r>",
        "".join(named(("a", 1), (f"n{n}", 2)) for n in range(160)),
        named(("Ada", "Oslo"), ("Bo", "Rome"), tag="author") + named(("Cy", "Oslo"), tag="author"),
    ],
    ids=["twice in a record", "one without", "too many", "data"],
)
def test_other_names_stay_in_a_table(body, split_size):
    _, child = flat(body, split_size=split_size).values()
    assert "name" in child[0]


def test_white_space_is_trimmed_unless_preserved():
    body = (
        '<r><a> x  y\n</a><b xml:space="preserve"> x </b><c xml:space="preserve"><d> </d><e xml:space="default"> z </e>'
    )
    row = flat(body + "</c></r>")["r"][0]
    assert (row["a"], row["b"], row["c_d"], row["c_e"]) == ("x  y", " x ", " ", "z")
    assert flat("<r> 1 </r>", 'xml:space="preserve"')["r"] == [{"_id": 1, "r": " 1 "}]


def test_an_empty_element_is_null_unless_it_is_a_flag():
    assert flat("<r><always/><deleted/><a/></r><r><always> </always><a>x</a></r>")["r"] == [
        {"_id": 1, "always": None, "deleted": "", "a": None},
        {"_id": 2, "always": None, "deleted": None, "a": "x"},
    ]


def test_a_prefix_does_not_matter_and_shows_only_in_a_clash():
    body = (
        '<r><dc:title>a</dc:title><dc:date>b</dc:date></r><r xmlns:x="urn:dc"><title>c</title><x:title>d</x:title></r>'
    )
    assert flat(body, 'xmlns="urn:own" xmlns:dc="urn:dc" xmlns:bad="not a URI"')["r"] == [
        {"_id": 1, "dc_title": "a", "date": "b", "title": None},
        {"_id": 2, "dc_title": "d", "date": None, "title": "c"},
    ]


def test_names_that_clash_do_not_depend_on_the_order():
    parts = ["<a_b>1</a_b>", "<a><b>2</b></a>", "<a-b>3</a-b>", "<Id>4</Id>", "<id>5</id>", "<_id>6</_id>"]
    row = flat(f'<r id="7">{"".join(parts)}</r>')["r"][0]
    assert row == flat(f'<r id="7">{"".join(reversed(parts))}</r>')["r"][0]
    assert sorted(row.values()) == [1, 1, 2, 3, 4, 5, 6, 7]
    assert len({name.lower() for name in row}) == 8
    assert (row["_id"], row["id"], row["id_attribute"]) == (1, 5, 7)


def nested(*steps, times=1):
    return (
        "".join(f"<{step}>" for step in steps[:-1])
        + times * fields(**{steps[-1]: 1})
        + "".join(f"</{step}>" for step in reversed(steps[:-1]))
    )


def test_long_names_lose_lists_then_repeated_words_then_leading_steps():
    steps = ["reported_events", "serious_events", "category_list", "category", "event_list", "event", "counts"]
    assert list(names(f"<r>{nested(*steps)}</r>")["r"])[1] == "reported_events_serious_events_category_event_counts"
    steps = ["first-of-some-long-steps", "second-of-some-long-steps", "date-of-the-last-change", "value"]
    assert (
        list(names(f"<r>{nested(*steps)}</r>")["r"])[1] == "first_of_some_long_steps_second_date_the_last_change_value"
    )


def test_long_names_that_would_meet_keep_the_steps_that_tell_them_apart():
    steps = ["a" * 20, "b" * 20, "c" * 16, "count"]
    found = names(f"<r>{nested('serious', *steps, times=2)}{nested('other', *steps, times=2)}</r>")
    assert list(found)[1:] == [f"r_{kind}_{'b' * 20}_{'c' * 16}_count" for kind in ("serious", "other")]


def test_no_name_of_the_real_trials_needs_a_hash(shared_data):
    found = tables(sorted((shared_data / "xml" / "clinicaltrials").iterdir()))
    every = [*found, *(name for some in found.values() for name in next(iter(some), ()))]
    assert not [name for name in every if len(name) > 63 or re.search(r"_[0-9a-f]{4}($|_)", name)]
    assert sum("serious" in name for name in found) == sum("other_category" in name for name in found) == 3


@pytest.mark.parametrize("tag", ["records", "publications", "loads", "_nodes", "bibmill_paths"])
def test_a_record_does_not_take_a_name_of_ours(tag):
    found = tables(f"<all><{tag}><a>1</a></{tag}><{tag}><a>2</a></{tag}></all>")
    [name] = found.keys() - {"rejects"}
    assert name != tag
    assert [row["a"] for row in found[name]] == [1, 2]


def test_a_wide_table_is_cut_in_several_batches(monkeypatch):
    body = "".join(f'<r k="{n}"><c{n % 7}>{n}</c{n % 7}><p>a<b/>{n}</p><i/><i>{n}</i></r>' for n in range(40))
    whole = flat(body)
    monkeypatch.setattr(rows, "_CELLS", 30)
    assert flat(body) == whole


@pytest.mark.parametrize(
    ("module", "limit", "words"),
    [(shape, "MAX_PATHS", "distinct paths"), (design, "MAX_TABLES", "tables"), (design, "MAX_WIDTH", "columns")],
)
def test_too_large_a_shape_is_refused(monkeypatch, module, limit, words):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(BibmillError, match=f"more than 5 {words}.*--mapping"):
        flat("<r>" + "".join(f"<a{n}/><b{n}/><b{n}/>" for n in range(9)) + "</r>")


def test_documents_end_to_end_in_a_zip_archive(tmp_path, duckdb_db):
    def document(tag, number):
        return f'<?xml version="1.0"?>\n<!DOCTYPE {tag} SYSTEM "{tag}.dtd" [ ]>\n<{tag} n="{number}"><t>x</t></{tag}>\n'

    with zipfile.ZipFile(tmp_path / "week.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("week.xml", "".join(document("grant", n) for n in range(9000)) + document("listing", 7))
    summary = bibmill.load(tmp_path / "week.zip", duckdb_db)
    found = stored(duckdb_db)[1]
    assert summary.record_tags == ["grant", "listing"]
    assert [row["n"] for row in found["grant"]] == list(range(9000))
    assert found["listing"] == [{"_id": 1, "n": 7, "t": "x", "_load": 2}]


def test_a_record_in_each_of_many_files(tmp_path, duckdb_db):
    (tmp_path / "in").mkdir()
    for n in range(1200):
        lines = "".join(f'<line n="{line}"/>' for line in range(3))
        (tmp_path / "in" / f"{n}.xml").write_text(f'<order id="{n}">{lines}{"<late>1</late>" * (n == 1101)}</order>')
    bibmill.load(tmp_path / "in", duckdb_db)
    found = stored(duckdb_db)[1]
    assert [(row["id"], row["late"]) for row in found["order"]] == [(n, 1 if n == 1101 else None) for n in range(1200)]
    assert len(found["order_line"]) == 3600
