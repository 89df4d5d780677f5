import io
import json
import tarfile

import pytest

import bibmill
from tests.jobs import extract, megabytes


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_json_lines_a_tar_and_a_condition(tmp_path, duckdb_db, runner):
    def write(name, records):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    papers = write(
        "papers", ({"corpusid": n, "title": f"T{n}", "venue": "V", "year": 2000 + n % 2} for n in range(3000))
    )
    abstracts = write("abstracts", ({"corpusid": n, "abstract": "A"} for n in range(10)))
    with tarfile.open(tmp_path / "crossref.tar", "w") as tar:
        content = json.dumps(
            {"items": [{"DOI": "10.5555/a", "issued": {"date-parts": [[2001]]}, "deposited": {}}]}
        ).encode()
        (entry := tarfile.TarInfo("0.json")).size = len(content)
        tar.addfile(entry, io.BytesIO(content))
    options = ["-r", runner, "--years", "2001", "--split-size", megabytes(100_000)]
    extract(tmp_path / "out", *options, abstracts, papers, tmp_path / "crossref.tar")
    done = bibmill.load(tmp_path / "out", duckdb_db)
    assert (done.records, done.added, done.filtered, done.supplements) == (3011, 1501, 1500, 10)
    with bibmill.connect(duckdb_db) as db:
        assert db.sql("SELECT count(abstract) AS n FROM publications").to_pylist() == [{"n": 5}]
