"""What the tests of the MapReduce job share: running it, and the rows that it must arrive at."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from mr.extract import Extract
from mr.job import open_output
from mr.model.derived import DECISIONS
from mr.model.spool import Spool
from mr.model.tables import ALIASES, DBLP, PUBLICATIONS, RECORDS
from mr.pipeline.discover import find_inputs
from mr.pipeline.mapper import Mapper
from mr.pipeline.matched import Matched
from mr.pipeline.plan import plan
from mr.pipeline.reducers import Reduced
from mr.pipeline.runner import Runner
from mr.pipeline.spec import Options

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "examples" / "dblp-sample.xml"
EXTRACT = [sys.executable, str(ROOT / "mr" / "extract.py")]


def rows_of(output):
    """Each table's rows, in no order."""
    tables = {*output.tables, RECORDS} - {ALIASES}
    return {t.name: Counter(tuple(row.values()) for row in output.rows(t).read_all().to_pylist()) for t in tables}


def local_rows(*inputs, skip_bad=False, **options):
    """The rows of a local load."""
    with tempfile.TemporaryDirectory() as folder:
        spool = Spool(Path(folder))
        specs = plan(find_inputs(map(str, inputs)), Options(**options))
        for mapped in Runner(Mapper(skip_bad)).map_inputs(specs):
            for batch in mapped.batches:
                spool.add(batch)
        output = Reduced(spool)
        sources = set(output.rows(RECORDS).read_all()["source"].to_pylist())
        if PUBLICATIONS in output.tables and sources - {DBLP}:
            output = Matched(output, sources, 1, DECISIONS.schema.empty_table(), Path(folder)).match()
        return rows_of(output)


def extract(output, *arguments):
    """Run the job from this process, and open what it wrote."""
    Extract(["--no-conf", "--output-dir", str(output), *map(str, arguments)]).execute()
    return open_output(str(output))


def megabytes(size):
    return size / (1 << 20)


def article(key, *authors, year=2020, more=""):
    fields = "".join(f"<author>{name}</author>" for name in authors)
    return f'<article key="a/{key}">{fields}<title>On {key}</title><year>{year}</year>{more}</article>\n'


def person(key, *names):
    return f'<www key="homepages/{key}">{"".join(f"<author>{name}</author>" for name in names)}</www>\n'


def dump(path, *records, doctype=""):
    path.write_text(f"{doctype}<dblp>\n{''.join(records)}</dblp>\n", "utf-8")
    return path
