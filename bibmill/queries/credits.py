"""The `credits` view and `author_year`, for some works."""

from collections.abc import Sequence

from bibmill.queries.reader import ALL, Reader, Sql, joined
from loaders.index.tables import key
from loaders.views import CHOSEN_CREDITS_SQL, SHARES_SQL
from mr.model.tables import AUTHOR_YEAR_SQL

_INDEXED_WORKS = "SELECT DISTINCT work FROM {bibmill_index_credits} WHERE person IN {persons}"
INDEXED_CREDITS = """
SELECT w.id AS publication_id, c.position, c.author, w.year
FROM {bibmill_index_credits} c JOIN {bibmill_index_works} w ON w.work = c.work
WHERE c.work IN {keys} AND w.work IN {keys}
"""
_PERHAPS_THEIRS = """
SELECT publication_id FROM {authorships} WHERE name IN {names}
UNION SELECT publication_id FROM {bibmill_credits} WHERE author IN {authors}
"""


def credits(reader: Reader, where: Sql, columns: Sequence[str] = ()) -> Sql:
    """`publication_id`, `position`, `author` and some columns of the work, where the work `p` and the authorship `a`
    meet a condition."""
    more = Sql("".join(f", p.{column}" for column in columns))
    return reader.sql(f"({CHOSEN_CREDITS_SQL})", where=where, columns=more)


def teams(reader: Reader, authors: list[str], where: Sql = ALL) -> Sql:
    """All credits, with their `year`, of the works that have one of some authors and meet a condition."""
    if reader.has_index and where == ALL:
        works = reader.column(_INDEXED_WORKS, persons=list(map(key, authors)))
        return reader.sql(f"({INDEXED_CREDITS})", keys=works)
    return credits(reader, joined("AND", [where, reader.sql("p.id IN {ids}", ids=works_of(reader, authors))]), ["year"])


def aliases(reader: Reader, authors: list[str]) -> list[tuple[str, str]]:
    """Each of some labels, with each other name that dblp counts for it."""
    return reader.rows("SELECT author, name FROM {bibmill_aliases} WHERE author IN {authors}", authors=authors)


def works_of(reader: Reader, authors: list[str]) -> list[str]:
    """The ids of some authors' works."""
    if reader.has_index:
        theirs = teams(reader, authors)
    else:
        names = authors + [alias for _, alias in aliases(reader, authors)]
        ids = reader.column(_PERHAPS_THEIRS, names=names, authors=authors)
        theirs = credits(reader, reader.sql("p.id IN {ids}", ids=ids))
    query = "SELECT DISTINCT publication_id FROM {theirs} c WHERE author IN {authors}"
    return reader.column(query, theirs=theirs, authors=authors)


def author_year(reader: Reader, credits: Sql) -> Sql:
    """What that table would hold for some works' credits, which come with their `year`."""
    return reader.sql(f"({AUTHOR_YEAR_SQL})", shares=reader.sql(SHARES_SQL, credits=credits))
