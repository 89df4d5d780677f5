import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

import bibmill
from bibmill.queries.search_syntax import parse, terms
from mr.errors import UsageError

PIECES = [
    *"()（）\"“”„' *%_\\-\x00\u0301王ßİ",
    " AND ",
    " OR ",
    " NOT ",
    "silt",
    "(" * 2000,
    "NOT " * 2000,
    "a" * 300,
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_search_has_a_word_to_look_for_or_an_error_in_words(text):
    try:
        query = parse(text)
    except UsageError as error:
        assert str(error).endswith(".")
    else:
        assert any(wanted and all(term) for term, wanted in terms(query))


def test_a_word_that_is_not_utf8_gets_an_error_in_words(tmp_path):
    (tmp_path / "a.ris").write_text("TY  - JOUR\nTI  - Silt\nER  - \n")
    bibmill.load(tmp_path / "a.ris", db := tmp_path / "db.duckdb")
    command = [sys.executable, "-m", "bibmill", "search", "caf\udce9", "--db", db]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "not UTF-8" in done.stderr and done.stderr.count("\n") == 1
