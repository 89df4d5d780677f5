"""Keys, deletions, and what a database remembers for later loads."""

import pytest

import bibmill
from mr.errors import BibmillError
from tests.flat_model import fields, stored, values

MAPPING = """\ufeff[tables.t]\r
record = "r"
key = "k"
deleted = [".[@action='delete']", "gone"]
deletion_record = "drop"
columns = { k = "@k", n = { type = "integer" } }
[tables.c]
parent = "t"
path = "c"
columns.c = "."
"""


def counts(summary):
    return summary.added, summary.replaced, summary.repeated, summary.deletions, summary.deleted


def test_a_key_replaces_a_record_and_is_remembered(db, file):
    first = file('<r k="1"><c>a</c><c>b</c></r><r k="2"><c>c</c></r><r k="2"><c>d</c></r>')
    summary = bibmill.load(first, db, key="@k")
    assert (counts(summary), summary.rows) == ((2, 0, 1, 0, 0), {"r": 2, "r_c": 3, "rejects": 0})
    assert counts(bibmill.load(file('<r k="1"><c>e</c></r><r k="3"/>'), db)) == (1, 1, 0, 0, 0)
    assert counts(bibmill.load(file('<r k="x"/><r k="3"><c>f</c></r>'), db)) == (1, 1, 0, 0, 0)  # now as text
    assert values(db) == {
        "r": [(3, "2"), (4, "1"), (6, "x"), (7, "3")],
        "r_c": [(4, 3, 1, "d"), (5, 4, 1, "e"), (6, 7, 1, "f")],
    }


def test_a_replaced_record_comes_back_only_with_its_file(duckdb_db, file, notices):
    bibmill.load(first := file('<r k="1">a</r><r k="2">b</r>'), duckdb_db, record="r", key="@k")
    bibmill.load(second := file('<r k="1">c</r>'), duckdb_db)
    bibmill.remove(second, duckdb_db, progress=notices)
    assert ([row["r"] for row in stored(duckdb_db)[1]["r"]], "do not come back" in notices.said[0]) == (["b"], True)
    bibmill.load(first, duckdb_db)
    assert [row["r"] for row in stored(duckdb_db)[1]["r"]] == ["a", "b"]


def test_replace_keeps_the_same_tag_of_another_format(duckdb_db, file):
    bibmill.load(file("<line><a>1</a></line>" * 2, root="lines"), duckdb_db)
    bibmill.load(
        shop := file("<product><line><a>2</a></line></product>" * 2, root="shop"), duckdb_db, record="line", merge=True
    )
    bibmill.load(shop, duckdb_db, replace=True)
    assert values(duckdb_db) == {"line": [(1, 1), (2, 1)], "product": [(1, 2), (2, 2)]}


@pytest.mark.parametrize("key", ["id/no", "r/id/no", "./x:id/x:no", "id_no", ["field[@name='a']", "id/no"]])
def test_a_key_that_comes_later_holds_for_the_stored_records(duckdb_db, file, notices, key):
    body = "".join(f'<r><id><no>{n}</no></id><field name="a">1</field></r>' for n in (1, 1, 2)) + "<r/><s><v>1</v></s>"
    bibmill.load(xml := file(body), duckdb_db, record=["r", "s"])
    bibmill.load(xml, duckdb_db, key=key, progress=notices)
    assert values(duckdb_db) == {"r": [(2, 1, 1), (3, 2, 1), (4, None, None)], "s": [(1, 1)]}
    assert notices.said == ["Records without a value for the key: 1. They are stored, and none will replace them."]
    assert not bibmill.load(xml, duckdb_db, key=key).inputs


@pytest.mark.parametrize(("key", "message"), [("idd", "no <r> has that path. They have id"), ("c", "can have several")])
def test_a_key_that_cannot_be_one(duckdb_db, file, key, message):
    with pytest.raises(BibmillError, match=message):
        bibmill.load(file("<r><id>1</id><c>1</c><c>2</c></r>"), duckdb_db, key=key)


def test_a_key_that_comes_to_repeat_stops_the_merge(duckdb_db, file):
    bibmill.load(file("<r><id>1</id></r>"), duckdb_db, key="id")
    with pytest.raises(BibmillError, match="--key id: a <r> can have several"):
        bibmill.load(file("<r><id>2</id><id>3</id></r>"), duckdb_db)


def test_a_mapping_marks_deletions_and_is_remembered(db, file, notices):
    first = file("".join(f'<r k="{k}"><c>{k}</c></r>' for k in "abcde"))
    bibmill.load(first, db, mapping=file(MAPPING, "toml"))
    body = '<r k="a" action="delete"><n>no number</n><c>x</c></r><r k="b"><gone/></r><drop k="c"/><drop k="never"/>'
    summary = bibmill.load(file(body + '<drop k="d"/><r k="d"><n>1</n></r>'), db, progress=notices)
    assert (counts(summary), summary.outside.get("r/@action")) == ((0, 1, 1, 4, 3), None)
    assert notices.said == ["Using the mapping that filled t. To flatten instead, give --profile flat."]
    assert values(db) == {"t": [(5, "e", None), (11, "d", 1)], "c": [(5, 5, 1, "e")]}


def test_other_xml_is_not_given_to_a_stored_mapping(duckdb_db, file):
    bibmill.load(first := file('<r k="a"/>'), duckdb_db, mapping=file(MAPPING, "toml"))
    assert bibmill.load(first, duckdb_db).skipped == 1
    assert bibmill.load(file("<v><r>1</r></v>" * 2, root="vs"), duckdb_db).record_tags == ["v"]
    assert bibmill.load(first, duckdb_db, profile="flat").record_tags == ["r"]


@pytest.mark.parametrize("wrong", ["line", "shop"])
def test_replace_corrects_the_choice_of_records(duckdb_db, tmp_path, file, notices, wrong):
    def product(number):
        return f"<product>{fields(no=number)}{f'<line>{fields(a=1)}</line>' * 2}</product>"

    bibmill.load(file("<v><line>1</line></v>" * 2, root="vs"), duckdb_db)
    bibmill.load(file(product(1), root="shop"), duckdb_db, record=wrong)
    if wrong == "shop":
        bibmill.load(file(product(4) + product(5), root="shop"), duckdb_db, merge=True, progress=notices)
        assert "though the input suggests <product>" in notices.said[0]
        notices.said.clear()
    bibmill.load(file(product(2) + product(3), root="shop"), duckdb_db, replace=True, progress=notices)
    assert list(stored(duckdb_db)[1]) == ["v", "product", "product_line"]
    assert notices.said == [
        f"Dropped the tables of <{wrong}>, which an earlier load took for the records of this format."
    ]


@pytest.mark.parametrize("tag", ["works", "citations"])
def test_bibliographic_names_are_taken_only_beside_publications(duckdb_db, tmp_path, file, tag):
    xml = file(f"<{tag}><a>1</a></{tag}>" * 2, root="all")
    bibmill.load(xml, duckdb_db)
    assert list(stored(duckdb_db)[1]) == [tag]
    bibmill.load(file("TY  - JOUR\nTI  - T\nER  - \n", "ris"), tmp_path / "both.duckdb")
    bibmill.load(xml, tmp_path / "both.duckdb")
    assert [name[: len(tag) + 1] for name in stored(tmp_path / "both.duckdb")[1]] == [f"{tag}_"]
