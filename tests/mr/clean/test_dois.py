import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mr.clean.dois import doi_of, dois, find_doi, known_dois

FORMS = [
    "10.1234/Ab.c",
    " doi: 10.1234/ab.c.",
    "https://doi.org/10.1234%2Fab.c",
    "http://dx.doi.org/doi:10.1234/AB.C",
    "info:doi/10.1234/ab.c",
    "https://doi-org.proxy.example.edu/10.1234/ab.c",
    "https://dx.doi.org.proxy.example.edu:2048/10.1234/ab.c",
    "https://journals.example.org/doi/abs/10.1234/ab.c?casa=1",
    "10.1234/ab.c [doi]",
]


@pytest.mark.parametrize("text", FORMS)
def test_every_form_gives_the_stored_one(text):
    assert doi_of(text) == "10.1234/ab.c"


@pytest.mark.parametrize("text", [None, "", "n/a", "10.1234/", "see 10.1234/ab", "10.1234/" + "x" * 500])
def test_what_is_no_doi(text):
    assert doi_of(text) is None and dois(pa.array([text], pa.string())).to_pylist() == [None]


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("Vell A. Mills. 2020 (doi:10.1234/AB).", "10.1234/ab"),
        ("(see 10.1016/S0140-6736(20)30183-5)", "10.1016/s0140-6736(20)30183-5"),
        ("https://example.org/articles/10.1234/ab/full?x=1", "10.1234/ab"),
        ("110.1234/5", None),
    ],
)
def test_in_running_text(text, doi):
    assert find_doi(text) == doi


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.none() | st.sampled_from(FORMS) | st.text("aZ9.%2F/ É;", max_size=6).map("10.1234/".__add__)))
def test_a_column_follows_the_rule_for_one_text(texts):
    assert dois(pa.array(texts, pa.string())).to_pylist() == [doi_of(text) for text in texts]


def test_known_dois():
    assert known_dois(pa.array(["10.1234/A%3Cb", "10.1234/É", "10.1234/C"])).to_pylist() == [
        "10.1234/a<b",
        "10.1234/é",
        "10.1234/c",
    ]
