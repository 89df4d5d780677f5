"""A change to be disturbed: `python -m tests.loaders.changes DB NAME [MOST_BYTES_IN_A_FILE]`. See victim.py."""

import sys

import pyarrow as pa

import loaders
from loaders.catalog.history import LoadHistory
from loaders.migrations import format_1, upgrade  # noqa: F401, so that no time goes to importing it later
from loaders.opening import locked_target
from mr.model.derived import DECISIONS
from tests.loaders.victim import as_command, ready

JOIN = {"subject": "work", "same": True, "id_a": "hash:0", "id_b": "hash:1"}
CHANGES = {
    "removal": lambda target: loaders.remove(target, LoadHistory.of(target).loads[-1:]),
    "decision": lambda target: loaders.decide(target, pa.Table.from_pylist([JOIN], DECISIONS.schema).drop(["number"])),
    "upgrade": upgrade,
}


def change(db, name, ready=lambda: None):
    with locked_target(db, "", lambda notice: None) as target, target.explained():
        ready()
        CHANGES[name](target)


if __name__ == "__main__":
    as_command(lambda: change(sys.argv[1], sys.argv[2], ready))
