"""The `credits` view, for some publications."""

from collections.abc import Sequence

from bibmill.queries.reader import Reader, Sql
from loaders.views import CREDITS_SQL
from mr.tables import AUTHOR_YEAR_SQL

_JOINED = """(
SELECT c.publication_id, c.position, c.author {columns}
FROM {publications} p JOIN ({view}) c ON c.publication_id = p.id WHERE {where}
)"""
# A name that a person lists first stands for itself, so a server need not look that person up.
_RENAMING_SQL = CREDITS_SQL.replace("WHERE other.name IS NULL", "WHERE other.name IS NULL AND n.position > 1")
# DuckDB would work out the view for every person before it applied a condition. So it gets the view's own definition
# over narrowed tables: the chosen publications, and the names that someone lists as an alias, since every other
# name stands for itself. For a few publications it pays to narrow the aliases further, to their authors' names.
_NARROWED = """(
WITH chosen AS MATERIALIZED (SELECT p.id, p.source, p.duplicate_of {columns} FROM {publications} p WHERE {where}),
theirs AS MATERIALIZED (
    SELECT publication_id, role, position, name FROM {authorships} WHERE publication_id IN (SELECT id FROM chosen)
),
aliases AS MATERIALIZED (
    SELECT * FROM {person_names} WHERE name IN (SELECT name FROM {person_names} WHERE position > 1 {among})
)
SELECT c.publication_id, c.position, c.author {columns} FROM ({view}) c {details}
)"""
_SHARES = "(SELECT author, year, position, COUNT(*) OVER (PARTITION BY publication_id) AS team FROM {credits} c) shares"


def credits(reader: Reader, where: Sql, columns: Sequence[str] = (), few: bool = True) -> Sql:
    """`publication_id`, `position`, `author` and some columns of the publication, of the publications `p` that meet
    a condition."""
    more = Sql("".join(f", p.{column}" for column in columns))
    if reader.indexed:
        return reader.sql(_JOINED, where=where, columns=more, view=reader.sql(_RENAMING_SQL))
    narrowed = {"publications": Sql("chosen"), "person_names": Sql("aliases")}
    return reader.sql(
        _NARROWED,
        where=where,
        columns=more,
        among=Sql("AND name IN (SELECT name FROM theirs)" if few else ""),
        view=reader.sql(CREDITS_SQL, **narrowed, **({"authorships": Sql("theirs")} if few else {})),
        details=Sql("JOIN chosen p ON p.id = c.publication_id" if columns else ""),
    )


def author_year(reader: Reader, credits: Sql) -> Sql:
    """What that table would hold for some publications' credits, which come with their `year`."""
    return reader.sql(f"({AUTHOR_YEAR_SQL})", shares=reader.sql(_SHARES, credits=credits))
