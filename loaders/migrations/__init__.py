"""Upgrading what earlier releases stored. Only this folder knows their formats."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

import pyarrow.compute as pc

from loaders.metadata import FORMAT, LOADS, checked_format, has_metadata
from loaders.target import Target, only

if TYPE_CHECKING:
    from mr.job.parts import JobOutput

# From each format to the next, all or nothing. A step is imported only when it is needed.
STEPS = {1: "loaders.migrations.format_1:migrate"}


def upgrade(target: Target) -> None:
    """Bring a database to the current format, and say so. Raises for a newer one."""
    if not has_metadata(target.existing(), target.prefix):
        return
    version = checked_format(pc.max(target.stored.fetch(only(LOADS, "format_version"))[0]).as_py(), target)
    if version < FORMAT:
        target.say(f"Upgrading {target} from format {version} to {FORMAT}, once. It takes about as long as loading it.")
        for step in range(version, FORMAT):
            resolve_name(STEPS[step])(target)


def upgraded_job(output: "JobOutput", folder: Path) -> "JobOutput":
    """A job's output as the current format has it. `folder` is for work files."""
    if output.manifest.format == 1:
        from loaders.migrations.format_1_job import UpgradedJob

        return UpgradedJob(output, folder)
    return output
