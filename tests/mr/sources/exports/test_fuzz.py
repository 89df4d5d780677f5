"""Damaged exports, from recognising the format to the rows. `SEEDS=2000` tries more."""

import os
import random
import re
from contextlib import suppress

import pytest

from mr.errors import BibmillError
from tests.mr.sources.exports import test_databases, test_exports

EXPORTS = test_exports.EXPORTS | test_databases.EXPORTS
FRAGMENTS = [
    *"{}[]()<>\\\"'@#%$&,;:=|/.-~^_*\t\n\r \x00\x1f\x85\u2028\u0301\ufeff²٣ßİ王，；😀",
    *("", " and ", " et al.", ", Jr.", "null", "[]", "{}", "true", "-1", "1e999", "0" * 30, "9" * 5000, "\\ud800"),
    *("&#0;", "&#xD800;", "&amp;", "<i>", "<![CDATA[", "\\'{", "\\url{", '\\char"D800', "$\\frac", "10.1/", "http://["),
    *("\nER  - \n", "\nTY  - ", "\nAU  - ", "@string{a = a}", "crossref = {same},", "family=", "{" * 2000, "[" * 2000),
]


def damaged(text, chance):
    """With some words or signs replaced, repeated or added to, and sometimes cut off."""
    tokens = re.findall(r"\w+|\W", text)
    for _ in range(chance.randint(1, 6)):
        at, new = chance.randrange(len(tokens)), chance.choice(FRAGMENTS)
        tokens[at] = chance.choice([new, new + tokens[at], tokens[at] * 3, chance.choice(tokens)])
    return "".join(tokens[: chance.randrange(len(tokens)) if chance.random() < 0.1 else None])


@pytest.mark.parametrize("name", EXPORTS)
def test_any_damage_gives_rows_bad_records_or_an_error_in_words(mapped, name):
    for seed in range(int(os.environ.get("SEEDS", 8))):
        text = damaged(EXPORTS[name], random.Random(f"{name} {seed}"))
        with suppress(BibmillError):
            rows = mapped(text, skip_bad=True)
            assert all(rows("rejects", "reason")) and all(rows("authorships", "name")), text


def test_a_bibtex_field_without_a_name_makes_a_bad_record(mapped):
    rows = mapped("@book{a, title = {Silt}, = {2019}}\n@book{b, title = {Eels}}", skip_bad=True)
    assert rows("publications", "title") == ["Eels"] and "a field has no name" in rows("rejects", "reason")[0]
