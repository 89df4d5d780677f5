"""What has been seen at each path."""

import json
from collections.abc import Sized
from copy import copy
from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa

from mr.errors import BibmillError
from mr.model.arrays import Index, arrow
from mr.model.batch import ORDER
from mr.model.tables import Kind

MAX_PATHS = 50_000


@dataclass
class Facts:
    """About one path."""

    first: list[int]  # where it first shows: its record's order, its place in the record, and among the attributes
    written: str  # its last step, with the prefix
    count: int
    parents: int  # that have it; fewer than `count` if it repeats
    filled: int  # parents that have it with a value, a child or an attribute
    kind: str | None  # the Kind that all its values fit; None if it has none
    example: str | None
    prose: bool  # it has text beside child elements

    def add(self, later: "Facts") -> None:
        self.first, self.written = min(self.first, later.first), min(self.written, later.written)
        self.count, self.parents = self.count + later.count, self.parents + later.parents
        self.filled, self.prose = self.filled + later.filled, self.prose or later.prose
        kinds = {self.kind, later.kind} - {None}
        self.kind = Kind.TEXT.value if len(kinds) > 1 else next(iter(kinds), None)
        self.example = self.example or later.example


Shape: TypeAlias = dict[str, Facts]


def too_large(what: str, limit: int) -> BibmillError:
    return BibmillError(
        f"The records would need more than {limit:,} {what}. "
        "Name a smaller record with --record, or choose what to keep with --mapping."
    )


def check_size(paths: Sized) -> None:
    if len(paths) > MAX_PATHS:
        raise too_large("distinct paths", MAX_PATHS)


def widen(shape: Shape, more: Shape) -> None:
    for path, facts in more.items():
        if path in shape:
            shape[path].add(facts)
        else:
            shape[path] = copy(facts)
    check_size(shape)


def noted(note: dict, orders: Index) -> pa.RecordBatch:
    """What every reducer must know of a block."""
    return pa.record_batch({ORDER: arrow(orders[:1]), "note": [json.dumps(note)]})


def shape_in(note: dict) -> Shape:
    return {path: Facts(*facts) for path, facts in note.get("paths", {}).items()}
