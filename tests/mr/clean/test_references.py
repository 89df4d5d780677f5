import re

import pyarrow as pa
import pytest

from mr.clean.references import read_references
from mr.model.tables import CITATIONS


def read(text, **identifiers):
    row = {"publication_id": "a", "position": 1, "text": text, **identifiers}
    return read_references(pa.Table.from_pylist([row], CITATIONS.schema)).to_pylist()


@pytest.mark.parametrize(
    "text",
    [
        "Vell A, 2013, J TIDES, V86, P1978",
        "VELL AB, 2013, J TIDES, V86, p1978",
        "AB Vell, 2013, J. Tides, V86, P1978, The flood of 1953",
        "Vell, A., Oru, K., The flood, 1953, in maps (2013) Journal of Tides, 86 (2), pp. 1978-1990",
        "Vell A.B.; Oru K., The flood of 1953, Journal of Tides, 86, 2, pp. 1978-1990, (2013)",
        "Vell A., Floods, J Tides, 86, pp. 1978-90, (2013)",
        "Vell A, et al. The flood (1953). J Tides. 2013;86(2):1978-90.",
        "Vell AB, Oru K. Floods. J Tides. 2013 Jul 11;86 Suppl 2:1978.",
        "Vell, A. B., & Oru, K. (2013a). Floods. Journal of Tides, 86(2), 1978–1990.",
        "Vell, A. et al. Floods. J. Tides 86, 1978–1990 (2013).",
        "Vell A, Oru K (2013) Floods. J Tides 86:1978",
        '[4] A. B. Vell and K. Oru, "Floods," J. Tides, vol. 86, no. 2, pp. 1978-1990, 2013.',
    ],
)
def test_styles(text):
    (row,) = read(text)
    assert row["place"] == "2013 86 1978"
    names = ["ann vell", "a.b. vell", "ann vell 0002", "kim vell", "ann lovell", "ann vella"]
    assert [name for name in names if re.search(row["author"], name)] == names[:3]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Muller J", "jan müller"),
        ("Müller J", "jan muller"),
        ("Sørby Å", "åse sørby"),
        ("VANDAM AF", "anna van dam"),
        ("van der Berg A", "anna van der berg"),
        ("OBRIEN K", "kim o'brien"),
        ("Du XY", "xiao-yu du"),
        ("Ruiz-Mora F", "félix ruiz mora"),
        ("Vell", "ann vell"),
    ],
)
def test_spellings_of_a_name(written, name):
    (row,) = read(f"{written}, 2013, J TIDES, V86, P1")
    assert re.search(row["author"], name)
    assert not re.search(row["author"], "kim oru")


def test_only_whole_references_without_identifiers_are_read():
    whole = "Vell A, 2013, J TIDES, V86, P1978"
    assert read(whole, doi="10.5555/x") == read(whole, cited_id="pmid:1") == []
    for text in (None, "", "Vell A, 2013, TIDES", "Vell A, J TIDES, V86, P1", "2013;86(2):1978", "王, 2013, J, V8, P1"):
        assert read(text) == []
