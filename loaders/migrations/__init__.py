"""Upgrading what earlier releases stored. Only this folder knows their formats."""

from pkgutil import resolve_name

import pyarrow.compute as pc

from loaders.catalog.tables import CATALOGUE, FORMAT, LOADS, check_format
from loaders.target import Target, only

# From each format to the next, all or nothing. A step is imported only when it is needed.
STEPS = {1: "loaders.migrations.format_1:migrate"}


def upgrade(target: Target) -> None:
    """Bring a database to the current format, and say so. Raises for a newer one."""
    existing = {name.casefold() for name in target.existing()}
    if not {(target.prefix + table.name).casefold() for table in (CATALOGUE, LOADS)} <= existing:
        return
    version = pc.max(target.stored.fetch(only(LOADS, "format_version"))[0]).as_py() or FORMAT
    check_format(version, target)
    if version < FORMAT:
        target.say(f"Upgrading {target} from format {version} to {FORMAT}, once. It takes about as long as loading it.")
        for step in range(version, FORMAT):
            resolve_name(STEPS[step])(target)
