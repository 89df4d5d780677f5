import pytest

from benchmarks.persons import score


@pytest.mark.parametrize(
    ("file", "least_precision", "least_f1"),
    [
        ("labelled/people/aminer.nbib", 0.90, 0.85),
        ("labelled/people/one-search.nbib", 0.99, 0.985),
        ("exports/search-a/scopus.csv", 0.97, 0.98),
    ],
)
def test_real_names(shared_data, tmp_path, file, least_precision, least_f1):
    precision, _, f1 = score(shared_data / file, tmp_path)
    assert precision >= least_precision
    assert f1 >= least_f1
