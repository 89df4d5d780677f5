"""Says how a merge or a removal changed the tables and columns that were stored."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mr.flatten.conversion import TYPE_NAMES
from mr.flatten.named_fields import named_field
from mr.flatten.paths import parent_of
from mr.flatten.schema import prose_in, unmarked
from mr.model.tables import Column, Table

_LISTED = 3  # columns in one notice


def changes(before: Sequence[Table], after: Sequence[Table], prefix: str) -> Iterator[str]:
    if any(table.is_mapped for table in before):  # they only gain tables and columns
        return
    places = {column.path: (table, column) for table in after for column in table.columns if column.path}
    lists = {field.items: table for path, (table, _) in places.items() if (field := named_field(unmarked(path)))}
    prose = prose_in(after) - prose_in(before)
    moves: dict[tuple[str, str], list[str]] = defaultdict(list)
    for table, column in ((t, c) for t in before for c in t.columns if c.path == unmarked(c.path) != ""):
        field = named_field(column.path)
        path = field.items + field.attribute if field and column.path not in places else column.path
        if above := _prose_above(path, prose):
            goal = f"the column {prefix + places[above][0].name}.{places[above][1].name}"
            moves[table.name, f"{goal}, since {above} now has text beside its children"].append(column.name)
        elif listed := lists.get(path) or lists.get(parent_of(path)):
            moves[table.name, f"a column for each name in {prefix}{listed.name}"].append(column.name)
        elif path in places and places[path][0].name != table.name:
            moves[table.name, f"the table {prefix}{places[path][0].name}"].append(column.name)
        elif path in places and not column.blank and (new := places[path][1]).kind != column.kind and not new.blank:
            yield f"The type of {prefix}{table.name}.{column.name} changed from {_type(column)} to {_type(new)}."
    for (table_name, goal), names in moves.items():
        more = f" and {len(names) - _LISTED} more" * (len(names) > _LISTED)
        yield f"Moved {', '.join(names[:_LISTED])}{more} from {prefix}{table_name} to {goal}."


def _prose_above(path: str, prose: set[str]) -> str | None:
    """The prose element that a path lies in, unless the path is one of its attributes."""
    path = parent_of(path.partition("/@")[0])
    while path and path not in prose:
        path = parent_of(path)
    return path or None


def _type(column: Column) -> str:
    return TYPE_NAMES[column.kind]
