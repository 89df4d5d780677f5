"""The MapReduce job of `mr/extract.py`, and its output.

`client` runs a job: it has `splits` cut the inputs and, for Hadoop, `staging` upload them and `shipping` the code.
A runner from `runners` or `hadoop` then runs the `steps`, whose rows travel as `shuffle` packs them, and which write
`parts`. The `manifest` that lists those comes last. Nothing slow is imported until a job runs or an output is opened.
"""

from typing import TYPE_CHECKING

from mr.job.folder import MANIFEST, Folder

if TYPE_CHECKING:
    from mr.job.parts import JobOutput


def is_output(address: str) -> bool:
    """Whether an address is the output folder of a job: finished or not, and even if it has lost its manifest."""
    if "://" in address and not address.startswith("hdfs://"):
        return False
    folder = Folder.at(address)
    return folder.is_folder() and ((folder / MANIFEST).exists() or (folder / "records/part-00000.tsv").exists())


def open_output(address: str) -> "JobOutput":
    """The rows in a job's output folder, local or on HDFS. Refuses that of a failed or unfinished job."""
    from mr.job.parts import JobOutput

    return JobOutput(Folder.at(address))
