"""From the shape of a whole input to its tables."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mr.flatten.names import Names, shortened
from mr.flatten.paths import is_attribute, parent_of, without_namespaces
from mr.flatten.shape import Shape, too_large
from mr.model.tables import XML_MARK, Column, Kind, Table

MAX_TABLES = 1000
MAX_WIDTH = 5000  # columns
FLAG = Kind.WORD


def links(is_child: bool) -> tuple[Column, ...]:
    """The columns that tie rows together."""
    columns = (Column("_id", Kind.BIGINT), Column("_parent_id", Kind.BIGINT), Column("_position", Kind.INTEGER))
    return columns if is_child else columns[:1]


def is_flag(column: Column) -> bool:
    """Whether its path never has a value but only some rows have it, as with `<deleted/>`. Those get an empty text."""
    return column.kind == FLAG


def prose_in(tables: Iterable[Table]) -> set[str]:
    return {c.path.removesuffix(XML_MARK) for table in tables for c in table.columns if c.path.endswith(XML_MARK)}


def homes(shape: Shape, stored: Sequence[Table] = ()) -> dict[str, str]:
    """The paths that do not lie in prose, in the order in which they first show, each with the path of its table."""
    repeated, prose = {table.path for table in stored}, prose_in(stored)
    home: dict[str, str] = {}
    for path, facts in sorted(shape.items(), key=lambda item: item[1].first):
        parent = parent_of(path)
        if not parent:
            home[path] = path
        elif parent in home and (is_attribute(path) or not (parent in prose or shape[parent].prose)):
            home[path] = path if facts.count > facts.parents or path in repeated else home[parent]
    return home


def design(shape: Shape, stored: Sequence[Table] = ()) -> list[Table]:
    """Parents come before their children. What is a table or prose in the `stored` tables stays so."""
    home, prose, branches = homes(shape, stored), prose_in(stored), set(map(parent_of, shape))
    columns: dict[str, list[Column]] = defaultdict(list)
    for path, table in home.items():
        facts, own = shape[path], columns[table]
        if facts.prose or path in prose:
            own += [Column("", Kind.TEXT, path=path), Column("", Kind.TEXT, path=path + XML_MARK)]
        elif facts.kind:
            own.append(Column("", Kind(facts.kind), path=path))
        elif path not in branches:
            own.append(Column("", FLAG if facts.count < shape[table].count else Kind.TEXT, path=path, blank=True))
    if len(columns) > MAX_TABLES:
        raise too_large("tables", MAX_TABLES)
    if max(map(len, columns.values()), default=0) > MAX_WIDTH:
        raise too_large("columns in one table", MAX_WIDTH)
    names = _named(list(columns), "", shape, Names.for_tables())
    return [
        Table(
            names[path],
            "",
            (*links("/" in path), *_with_names(own, path, shape)),
            indexes=("_id", "_parent_id") if "/" in path else ("_id",),
            path=path,
            parent=home.get(parent_of(path), ""),
            source="xml:" + path.partition("/")[0],
            last_id=shape[path].count,
        )
        for path, own in columns.items()
    ]


def _with_names(columns: list[Column], table: str, shape: Shape) -> list[Column]:
    names = _named([column.path for column in columns], table, shape, Names.for_columns())
    return [replace(column, name=names[column.path]) for column in columns]


def _named(paths: list[str], table: str, shape: Shape, names: Names) -> dict[str, str]:
    """In a clash the plain name goes to the plainest path: no namespace, an element, few steps, lower case."""

    def plainness(path: str) -> tuple:
        return path.endswith(XML_MARK), path.count("{"), "@" in path, path.count("/"), path.swapcase()

    wishes = {path: _wishes(path, table, shape) for path in sorted(paths, key=plainness)}
    given = {path: names.give(path, wished[0]) for path, wished in wishes.items() if names.is_free(wished[0])}
    return given | {path: names.give(path, *wished) for path, wished in wishes.items() if path not in given}


def _wishes(path: str, table: str, shape: Shape) -> list[str]:
    """The names that a path would like, the best first."""
    steps = path.removesuffix(XML_MARK).split("/")
    places = range(min(table.count("/") + 1, len(steps) - 1) if table else 0, len(steps))
    end = ["xml"] * path.endswith(XML_MARK)
    plain = [without_namespaces(steps[place]) for place in places] + end
    prefixed = [shape["/".join(steps[: n + 1])].written if "{" in steps[n] else steps[n] for n in places] + end
    wishes = [plain, prefixed, *[[*plain, "attribute"]] * is_attribute(path)]
    return [shortened(wish, path, keep_first=not table) for wish in wishes]
