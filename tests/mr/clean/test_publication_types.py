import pytest

from mr.clean.publication_types import kind_of


@pytest.mark.parametrize(
    ("words", "genre", "expected"),
    [
        ("THES", "", "thesis"),
        ("Dissertation/Thesis", "", "thesis"),
        ("THES", "Ph.D.", "phdthesis"),
        ("Thesis", "M.Sc.", "mastersthesis"),
        ("thesis", "mathesis", "mastersthesis"),
        ("phdthesis", "", "phdthesis"),
        ("phdthesis", "Master's thesis", "mastersthesis"),
        ("", "Doctoral dissertation", "phdthesis"),
        ("JOUR", "Evidence Synthesis", "article"),
        ("JOUR", "Hypothesis and Theory; Masterclass", "article"),
    ],
)
def test_a_thesis_has_only_the_degree_that_it_states(words, genre, expected):
    assert kind_of(words, genre).type == expected
