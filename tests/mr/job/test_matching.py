"""The job finds the same works and persons as a local load, and writes them as tables that others read in place."""

import duckdb
import pytest

import bibmill
from tests.jobs import ROOT, extract, local_rows, rows_of
from tests.loaders.records import ask, content

OLD = ROOT / "tests/loaders/migrations/format-1/inputs"


@pytest.fixture
def inputs(tmp_path):
    (export := tmp_path / "more.ris").write_text(
        "TY  - CPAPER\nTI  - Tides and silt at the outer bar\nAU  - Vell, A.\nAU  - Tarn, B.\nPY  - 2020\n"
        "DO  - 10.5555/tide.1\nAB  - What we found.\nER  - \n"
        + "".join(
            f"TY  - JOUR\nTI  - Dredging, year {n}\nAU  - Vell, Ann\nAU  - Tarn, Bo\nPY  - {2000 + n}\nER  - \n"
            for n in range(9)
        )
    )
    return [*(OLD / name for name in ("dblp.xml", "pubmed.xml", "chapters.ris", "library.bib")), export]


@pytest.mark.parametrize("options", [["--reducers", "3"], ["--output-format", "parquet"]], ids=" ".join)
def test_the_job_matches_as_a_local_load_does(inputs, tmp_path, options):
    assert rows_of(extract(tmp_path / "out", *options, *inputs)) == local_rows(*inputs)
    assert bibmill.load(tmp_path / "out", of_job := tmp_path / "job.duckdb").duplicates == 2
    bibmill.load(inputs, direct := tmp_path / "direct.duckdb")
    assert content(of_job) == content(direct)
    traces = "SELECT record_id, input FROM record_inputs ORDER BY ALL"
    assert ask(of_job, traces) == ask(direct, traces)


def test_duckdb_reads_parquet_parts_in_place(inputs, tmp_path):
    extract(out := tmp_path / "out", "--output-format", "parquet", "--reducers", "2", *inputs)
    works = f"SELECT count(*), typeof(min(year)) FROM '{out}/publications/*.parquet' WHERE duplicate_of IS NULL"
    assert duckdb.sql(works).fetchall() == [(14, "INTEGER")]
    papers = f"SELECT sum(papers) FROM '{out}/author_year/*.parquet' WHERE author = 'Ann Vell'"
    assert duckdb.sql(papers).fetchall() == [(10,)]
