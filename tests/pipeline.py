"""Runs the mapper and the reducers without a database, and gives the rows as Python values."""

import tempfile
from pathlib import Path

from mr.inputs.files import Input
from mr.model.spool import Spool
from mr.pipeline.mapper import Mapper
from mr.pipeline.plan import plan
from mr.pipeline.reducers import Reduced
from mr.pipeline.runner import SPLIT, Runner
from mr.pipeline.spec import InputSpec, Options


def specs_of(source, split_size=SPLIT, **options):
    """`source` is a path, XML as text or bytes, or a list of these. A split size makes even small inputs split."""
    inputs = []
    for item in source if isinstance(source, list) else [source]:
        content = None if isinstance(item, Path) else item.encode() if isinstance(item, str) else item
        inputs.append(Input(str(item), item.name) if content is None else Input("in.xml", "in.xml", content=content))
    specs = plan(inputs, Options(**options))
    return specs if split_size == SPLIT else [InputSpec(**vars(r) | {"small": False}) for r in specs]


def run(source, split_size=SPLIT, skip_bad=False, limit=None, **options):
    """Each table's rows, as dictionaries in a fixed order, and the run's totals."""
    runner = Runner(Mapper(skip_bad), limit=limit, split_size=split_size)
    with tempfile.TemporaryDirectory() as folder:
        spool = Spool(Path(folder))
        for mapped in runner.map_inputs(specs_of(source, split_size, **options)):
            for batch in mapped.batches:
                spool.add(batch)
        reduced = Reduced(spool, threads=1)
        rows = {table.name: reduced.rows(table).read_all().to_pylist() for table in reduced.tables}
    rows.get("author_year", []).sort(key=lambda row: (row["author"], row["year"] or 0))
    return rows, runner.totals


def tables(source, **options):
    return run(source, **options)[0]
