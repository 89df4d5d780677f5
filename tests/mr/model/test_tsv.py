import datetime

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mr.model import tsv
from mr.model.tables import Kind

TEXT = st.lists(st.sampled_from(["\\", "N", "t", "0", "\t", "\n", "\r", "\0", '"', "\ufeff", "é", "😀"])).map("".join)
VALUES = {
    Kind.TEXT: TEXT,
    Kind.INTEGER: st.integers(-(2**31), 2**31 - 1),
    Kind.BIGINT: st.integers(-(2**63), 2**63 - 1),
    Kind.DOUBLE: st.floats(allow_nan=False, allow_infinity=False),
    Kind.BOOLEAN: st.booleans(),
    Kind.DATE: st.dates(),
    Kind.TIMESTAMP: st.datetimes(),
}


@st.composite
def batches(draw):
    kinds = draw(st.lists(st.sampled_from([Kind.TEXT, *VALUES]), min_size=1, max_size=4))
    length = draw(st.integers(0, 5))
    columns = [
        pa.array(draw(st.lists(st.none() | VALUES[kind], min_size=length, max_size=length)), kind.arrow)
        for kind in kinds
    ]
    return pa.record_batch(columns, [f"c{n}" for n in range(len(kinds))]).slice(draw(st.integers(0, 1)))


@given(batches())
@settings(derandomize=True, max_examples=300, deadline=None)
def test_rows_come_back_as_they_were(rows):
    lines = tsv.encode(rows)
    assert lines.count(b"\n") == rows.num_rows
    assert b"\r" not in lines
    assert tsv.decode(lines, rows.schema).equals(rows)


def test_the_dialect():
    rows = pa.record_batch(
        {
            "text": pa.array(["a\tb\\N", None, ""]).dictionary_encode(),
            "flag": [True, False, None],
            "day": [datetime.date(2020, 1, 2), None, None],
        }
    )
    assert tsv.encode(rows) == b"a\\tb\\\\N\t1\t2020-01-02\n\\N\t0\t\\N\n\t\\N\t\\N\n"


@pytest.mark.parametrize("lines", [b"a\t1\nb\t2", b"a\n", b"a\t1\t2\n", b"a\tone\n", b"\xff\t1\n", b"a\t1\n\n"])
def test_damaged_lines_are_refused(lines):
    with pytest.raises(ValueError):
        tsv.decode(lines, pa.schema({"text": pa.string(), "number": pa.int32()}))
