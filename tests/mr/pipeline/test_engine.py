"""SQL over streams of rows."""

import pyarrow as pa
import pytest

from mr.errors import BibmillError
from mr.pipeline.engine import run


@pytest.mark.parametrize("error", [BibmillError("a damaged part"), KeyboardInterrupt()])
@pytest.mark.parametrize("good_batches", [0, 40])
def test_the_error_of_a_stream_is_raised_as_it_is(error, good_batches):
    batch = pa.record_batch({"number": range(100_000)})

    def batches():
        yield from [batch] * good_batches
        raise error

    with pytest.raises(type(error)):
        run("FROM given", {"threads": 1}, given=pa.RecordBatchReader.from_batches(batch.schema, batches())).read_all()
