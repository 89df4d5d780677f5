import pyarrow as pa
import pytest

from mr.model.spool import Spool


@pytest.mark.parametrize(("memory", "on_disk"), [(0, True), (2000, True), (1 << 20, False)])
def test_batches_come_back_in_order_from_memory_or_disk(tmp_path, memory, on_disk):
    spool = Spool(tmp_path, memory=memory)
    batches = [pa.record_batch({"n": range(start, start + 100)}) for start in range(0, 500, 100)]
    for rows in batches:
        spool.add({"some": rows, "none": rows.slice(0, 0)})
    assert (spool.names, list(spool.read("some")), list(spool.read("none"))) == (["some"], batches, [])
    assert bool(spool.path.stat().st_size) == on_disk
