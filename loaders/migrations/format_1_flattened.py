"""The flattened and mapped tables of format 1 as those of format 2."""

from loaders.catalog.history import Load
from loaders.target import Rows, Target
from mr.model.tables import Table


def upgraded(target: Target, loads: list[Load], taken: set[str]) -> tuple[dict[Table, Rows], dict[str, str]]:
    """The tables to build anew, and the new name of each that had a `taken` one."""
    return {}, {}
