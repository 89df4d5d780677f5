from collections import defaultdict
from pathlib import Path

import pytest

from mr.inputs.files import Input
from mr.pipeline.mapper import Mapper
from mr.pipeline.plan import plan
from mr.pipeline.runner import Runner
from mr.pipeline.spec import Options


class Mapped:
    """What the mapper makes of a text, bytes or a file, which it must recognise by itself."""

    def __init__(self, content, skip_bad=False, **options):
        content = content.read_bytes() if isinstance(content, Path) else content
        input = Input("sample", "sample", content=content.encode() if isinstance(content, str) else content)
        specs = plan([input], Options(**options))
        self.profile = specs[0].profile.name
        self.tables = defaultdict(list)
        for mapped in Runner(Mapper(skip_bad)).map_inputs(specs):
            for batch in mapped.batches:
                for name, rows in batch.items():
                    rows.validate(full=True)
                    self.tables[name] += rows.to_pylist()

    def __call__(self, table, columns, id=None):
        """Some columns of a table as tuples, or one as a list; with `id`, of that record only."""
        rows = [row for row in self.tables[table] if id in (None, next(iter(row.values())))]
        return [tuple(row[name] for name in columns.split()) if " " in columns else row[columns] for row in rows]

    def paper(self, number=0):
        """A publication's columns that are not NULL."""
        row = self.tables["publications"][number]
        return {name: value for name, value in row.items() if value is not None and name != "_order"}


@pytest.fixture
def mapped():
    return Mapped


@pytest.fixture
def samples():
    return Path(__file__).parent / "samples"


@pytest.fixture
def real():
    folder = Path(__file__).parents[4] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder
