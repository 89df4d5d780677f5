"""What has been seen at each path. The tables follow from this alone, so a database stores it to plan its merges."""

import json
from collections import Counter
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from mr.errors import BibmillError
from mr.flatten.named_fields import MAX_NAMES, named_field
from mr.model.arrays import Index, arrow
from mr.model.batch import ORDER, input_of
from mr.model.tables import Table

MAX_PATHS = 50_000
EXAMPLE = 60  # characters


@dataclass
class Facts:
    """About one path."""

    first: list[int]  # where it first shows: its record's order, its place in the record, and among the attributes
    written: str  # its last step, with the prefix
    count: int
    parents: int  # that have it; fewer than `count` if it repeats
    forms: list[str] | None = None  # that all its values have (see `forms`); None if it has no value
    prose: bool = False  # it has text beside child elements
    # Only for `bibmill inspect`, and not stored:
    filled: int = 0  # parents that have it with a value, a child or an attribute
    example: str | None = None

    @property
    def repeats(self) -> bool:
        return self.count > self.parents

    def add(self, later: "Facts") -> None:
        self.first, self.written = min(self.first, later.first), min(self.written, later.written)
        self.count, self.parents = self.count + later.count, self.parents + later.parents
        self.filled, self.prose = self.filled + later.filled, self.prose or later.prose
        if later.forms is not None:
            self.forms = later.forms if self.forms is None else [form for form in self.forms if form in later.forms]
        self.example = self.example or later.example


Shape: TypeAlias = dict[str, Facts]


def too_large(what: str, limit: int) -> BibmillError:
    return BibmillError(f"The records would need more than {limit:,} {what}. Choose what to keep with --mapping.")


def check_size(paths: Iterable[str]) -> None:
    if sum("[" not in path for path in paths) > MAX_PATHS:
        raise too_large("distinct paths", MAX_PATHS)


def widen(shape: Shape, more: Shape) -> None:
    """Add the facts of further records."""
    for path, facts in more.items():
        if path in shape:
            shape[path].add(facts)
        else:
            shape[path] = copy(facts)
    check_size(shape)

    # A list keeps its named fields only while they are few and cover all its elements.
    fields = {path: field for path in shape if (field := named_field(path))}
    names, covered = Counter[tuple](), Counter[tuple]()
    for path, field in fields.items():
        if not field.attribute:
            names[field[:2]] += 1
            covered[field[:2]] += shape[path].count
    for path, field in fields.items():
        if names[field[:2]] > MAX_NAMES or covered[field[:2]] != shape[field.items].count:
            del shape[path]


def combined(*shapes: Shape) -> Shape:
    """The shape of several inputs, whose paths come in the order of the inputs."""
    total: Shape = {}
    for number, shape in enumerate(shapes):
        widen(total, {path: replace(facts, first=[number, *facts.first]) for path, facts in shape.items()})
    return total


def noted(note: dict, orders: Index) -> pa.RecordBatch:
    """What every reducer must know of a block."""
    return pa.record_batch({ORDER: arrow(orders[:1]), "note": [json.dumps(note)]})


def by_input(orders: Index) -> list[list[int]]:
    """For a note: each input of some records, and how many of them it has."""
    return np.transpose(np.unique(input_of(orders), return_counts=True)).tolist()


def note_of(shape: Shape) -> dict:
    return {"paths": {path: list(vars(facts).values()) for path, facts in shape.items()}}


def shape_in(note: dict) -> Shape:
    return {path: Facts(*facts) for path, facts in note.get("paths", {}).items()}


def to_text(shape: Shape) -> str:
    """For `Table.shape`. The order of the paths stands for `first`."""
    ordered = sorted(shape.items(), key=lambda item: item[1].first)
    return json.dumps({path: [f.written, f.count, f.parents, f.forms, f.prose] for path, f in ordered})


def shape_of(tables: Iterable[Table]) -> Shape:
    """The shape that some flattened tables were designed for."""
    paths = {path: facts for table in tables if table.shape for path, facts in json.loads(table.shape).items()}
    return {path: Facts([number], *facts) for number, (path, facts) in enumerate(paths.items())}
