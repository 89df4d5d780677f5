"""From the shape of a whole input to its tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mr.flatten.forms import kind_of, needs_text
from mr.flatten.named_fields import NAMING, VALUED, named_field
from mr.flatten.names import Candidates, Names
from mr.flatten.paths import DOCUMENT_MARK, is_attribute, is_of_document, parent_of, root_of, without_namespaces
from mr.flatten.shape import Shape, to_text, too_large
from mr.model.tables import TEXT_MARK, XML_MARK, Column, Kind, Table

MAX_TABLES = 1000
MAX_WIDTH = 5000  # columns
FLAG = Kind.WORD
LOAD = Column("_load", Kind.INTEGER)  # in a reducer's output the number of the input; in a database that of its load
DOCUMENT_ID = Column("_document_id", Kind.BIGINT)
# The ends of element names that mean no more than "a field", Solr's types among them.
_FIELD = re.compile(
    "(?i)(field|col(umn)?|prop(erty)?|param(eter)?|attr(ibute)?|meta|setting|option|entry|value"
    "|^(str|int|long|float|double|bool|date))$"
)


def links(is_child: bool) -> tuple[Column, ...]:
    """The columns that tie rows together."""
    columns = (Column("_id", Kind.BIGINT), Column("_parent_id", Kind.BIGINT), Column("_position", Kind.INTEGER))
    return columns if is_child else columns[:1]


def indexes(is_child: bool, key: Sequence[str] = ()) -> tuple[str, ...]:
    indexed = [column for column in key[:1] if column.lower() != "primary"]  # MySQL lets no index have that name
    return ("_id", "_parent_id") if is_child else ("_id", *indexed)


def is_flag(column: Column) -> bool:
    """Whether its path never has a value but only some rows have it, as with `<deleted/>`. Those get an empty text."""
    return column.kind == FLAG


def is_record_table(table: Table) -> bool:
    return bool(table.path) and not table.parent and not is_of_document(table.path)


def source_of(path: str) -> str:
    return "xml:" + root_of(path).removesuffix(DOCUMENT_MARK)


def unmarked(path: str) -> str:
    """The path of a column's element or attribute."""
    return path.removesuffix(XML_MARK).removesuffix(TEXT_MARK)


def prose_in(tables: Iterable[Table]) -> set[str]:
    return {c.path.removesuffix(XML_MARK) for table in tables for c in table.columns if c.path.endswith(XML_MARK)}


def outside_prose(shape: Shape) -> Shape:
    """The paths that do not lie in prose, in the order in which they first show."""
    kept: Shape = {}
    for path, facts in sorted(shape.items(), key=lambda item: (bool(named_field(item[0])), item[1].first)):
        parent = parent_of(path)
        if not parent or (parent in kept and (is_attribute(path) or not kept[parent].prose)):
            kept[path] = facts
    return kept


def table_paths(shape: Shape) -> dict[str, str]:
    """The path of the table that each path belongs to. Named fields stand in place of their list."""
    shape, home = outside_prose(shape), dict[str, str]()
    fields = _named_fields(shape)
    for path, facts in shape.items():
        parent = parent_of(path)
        if not parent:
            home[path] = path
        elif parent in home and path in fields:
            home |= dict.fromkeys(fields[path], home[parent])
        elif parent in home and not named_field(path):
            home[path] = path if facts.repeats else home[parent]
    return home


def _named_fields(shape: Shape) -> dict[str, list[str]]:
    """By the path of each list that becomes columns, the paths of those.

    Its names must be a schema and not data: the element is called a field, or each name comes twice on average.
    """
    lists = defaultdict(list)
    for path in shape:
        if field := named_field(path):
            lists[field.items, field.naming].append(field)
    chosen: dict[str, list[str]] = {}
    for items, naming in sorted(lists, key=lambda key: (NAMING.index(key[1][1:].lower()), key)):
        facts, fields = shape[items], lists[items, naming]
        names = {name: rank for rank, name in enumerate(dict.fromkeys(field.name for field in fields))}
        has_values = facts.forms is not None or any(field.attribute[2:].lower() in VALUED for field in fields)
        if has_values and (_FIELD.search(facts.written) or (facts.repeats and facts.count >= 2 * len(names))):
            fields.sort(key=lambda field: (names[field.name], field.attribute))
            chosen.setdefault(items, [field.path for field in fields])
    return chosen


def design(shape: Shape, table_names: Names, stored: Sequence[Table] = ()) -> list[Table]:
    """Parents come before their children. Tables and columns keep the names that they have among the `stored`."""
    home, branches = table_paths(shape), set(map(parent_of, shape))
    columns: dict[str, list[Column]] = defaultdict(list)
    for path, table in home.items():
        facts, own = shape[path], columns[table]
        if facts.prose:
            own += [Column("", Kind.TEXT, path=path), Column("", Kind.TEXT, path=path + XML_MARK)]
        elif facts.forms is not None:
            own.append(Column("", kind_of(facts.forms), path=path))
            own += [Column("", Kind.TEXT, path=path + TEXT_MARK)] * needs_text(facts.forms)
        elif path not in branches:
            own.append(Column("", FLAG if facts.count < shape[table].count else Kind.TEXT, path=path, blank=True))
    if len(columns) > MAX_TABLES:
        raise too_large("tables", MAX_TABLES)
    if max(map(len, columns.values()), default=0) > MAX_WIDTH:
        raise too_large("columns in one table", MAX_WIDTH)

    names = _named(list(columns), "", shape, table_names, {table.path: table.name for table in reversed(stored)})
    given: dict[str, dict[str, str]] = defaultdict(dict)
    for part in stored:
        given[part.path] |= {column.path: column.name for column in part.columns}
    tables = []
    for path, own in sorted(columns.items(), key=lambda item: is_of_document(item[0])):
        column_names = _named([column.path for column in own], path, shape, Names.for_columns(), given[path])
        named = (replace(column, name=column_names[column.path]) for column in own)
        pointers = [DOCUMENT_ID] * (path + DOCUMENT_MARK in shape)
        tables.append(
            Table(
                names[path],
                "",
                (*links("/" in path), *named, *pointers, LOAD),
                indexes=indexes("/" in path),
                path=path,
                parent=home.get(parent_of(path), ""),
                source=source_of(path),
                shape="" if "/" in path else shape_text(shape, path),
            )
        )
    return tables


def shape_text(shape: Shape, root: str) -> str:
    return to_text(outside_prose({path: facts for path, facts in shape.items() if root_of(path) == root}))


def _named(paths: list[str], table: str, shape: Shape, names: Names, given: dict[str, str]) -> dict[str, str]:
    """In a clash the plain name goes to the plainest path: no namespace, an element, few steps, lower case."""

    def plainness(path: str) -> tuple:
        return path != unmarked(path), path.count("{"), "@" in path, path.count("/"), path.swapcase()

    kept = {path: names.keep(given[path]) for path in paths if path in given}
    candidates_by_path = {path: _candidates(path, table, shape) for path in sorted(paths, key=plainness)}
    return kept | names.give_all(candidates_by_path, kept.keys())


def _candidates(path: str, table: str, shape: Shape) -> Candidates:
    steps = unmarked(path).split("/")
    places = range(min(table.count("/") + 1, len(steps) - 1) if table else 0, len(steps))
    end = [path.rpartition("#")[2]] * (path != unmarked(path))
    plain = [without_namespaces(steps[place]) for place in places]
    if field := named_field(unmarked(path)):
        above, further = plain[: -1 - bool(field.attribute)], plain[-1:] * bool(field.attribute)
        bare = [*above, field.name, *(step for step in further if step[1:].lower() not in VALUED), *end]
        return [bare, [*above, field.name, *further, *end], [*above, shape[field.items].written, *bare[len(above) :]]]
    prefixed = [shape["/".join(steps[: n + 1])].written if "{" in steps[n] else steps[n] for n in places]
    rival = f"{parent_of(path)}/@{steps[-1]}"  # which has the plain name if an earlier load brought it
    kinds = ["attribute"] if is_attribute(path) else ["element"] * (rival in shape)
    return [plain + end, prefixed + end, [*plain, *end, *kinds]]
