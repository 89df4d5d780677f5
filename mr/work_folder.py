"""Work folders on this machine, for a run that has no database file to put them beside."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def temporary_folder() -> Path:
    """/tmp is memory on many systems, and work files are as large as the input."""
    return Path("/var/tmp" if "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK) else tempfile.gettempdir())


@contextmanager
def job_folder(parent: Path) -> Iterator[Path]:
    """A new folder. A lock beside it ends with this process, and so tells the next job which folders to remove."""
    from filelock import FileLock  # slow to import, and a job's tasks do not need it

    def remove(lock: Path) -> None:
        shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
        if not lock.with_suffix("").exists():
            with suppress(OSError):  # on Windows only filelock itself can remove it
                lock.unlink()

    # A killed job's last task may have made its folder again, which then has no lock.
    for lock in {left.with_suffix(".lock") for left in parent.glob("bibmill-job-" + "[0-9a-f]" * 16 + "*")}:
        with suppress(OSError), FileLock(lock, timeout=0):  # a Timeout is an OSError
            remove(lock)
    folder = parent.absolute() / f"bibmill-job-{secrets.token_hex(8)}"
    with FileLock(lock := folder.with_suffix(".lock")):
        try:
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            remove(lock)
