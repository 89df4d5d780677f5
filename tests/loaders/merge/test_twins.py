"""Overlapping exports, of which only some have a work's DOI. The people are invented."""

import itertools

import pytest

import bibmill
from loaders import storing as loading
from tests.loaders.records import Paper, ask, content, load

RIS = (
    "TY  - JOUR\nTI  - On Sets\nAU  - Lee, Ann-Bo\nPY  - 2020\nJO  - Sets\nSP  - 1\nEP  - 9\nDO  - 10.5555/A\nER  - \n"
)
BIBTEX = "@article{a, title={On sets.}, author={Ann Bo LEE}, year=2020, journal={Sets}, pages={1--9}}\n"
ELSEWHERE = BIBTEX.replace("{Sets}", "{Set Letters}")


@pytest.fixture
def exports(tmp_path):
    paths = [tmp_path / name for name in ("doi.ris", "none.bib", "elsewhere.bib")]
    for path, text in zip(paths, (RIS, BIBTEX, ELSEWHERE), strict=True):
        path.write_text(text)
    return paths


def counts(summary):
    return summary.added, summary.replaced, summary.deleted


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_record_with_the_doi_stays(db, exports, order):
    assert [counts(bibmill.load(exports[n], db)) for n in order] == [(1, 0, 0), (0, 1, 0)]
    assert ask(db, "SELECT publication_id, author FROM credits") == [("doi:10.5555/a", "Ann-Bo Lee")]
    assert ask(db, "SELECT author, papers FROM author_year") == [("Ann-Bo Lee", 1)]


def test_any_order_and_way_equals_one_load(tmp_path, exports, monkeypatch):
    assert counts(bibmill.load(exports, tmp_path / "once.duckdb")) == (2, 0, 0)
    expected = content(tmp_path / "once.duckdb")
    assert sorted(row[6] for row in expected["publications"]) == ["Set Letters", "Sets"]
    for number, order in enumerate(itertools.permutations(exports)):
        monkeypatch.setattr(loading, "LARGE", number % 2 * 100)
        for path in order:
            bibmill.load(path, tmp_path / f"{number}.duckdb")
        assert content(tmp_path / f"{number}.duckdb") == expected


def test_the_one_that_stays_is_a_duplicate_of_another_source(duckdb_db, exports):
    load(duckdb_db, [Paper("conf/a", title="On Sets", authors=("Ann-Bo Lee",))])
    bibmill.load(exports[:2], duckdb_db)
    assert set(ask(duckdb_db, "SELECT id, duplicate_of FROM publications")) == {
        ("conf/a", None),
        ("doi:10.5555/a", "conf/a"),
    }


def test_a_replaced_export_bars_nothing(duckdb_db, exports):
    bibmill.load(exports[0], duckdb_db)
    assert counts(bibmill.load(exports[1], duckdb_db, replace=True)) == (1, 0, 1)
    assert ask(duckdb_db, "SELECT title, doi FROM publications") == [("On sets.", None)]
