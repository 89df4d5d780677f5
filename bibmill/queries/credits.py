"""The `credits` view and `author_year`, for some publications."""

from collections.abc import Sequence

from bibmill.queries.reader import Reader, Sql
from loaders.views import CHOSEN_CREDITS_SQL, SHARES_SQL
from mr.model.tables import AUTHOR_YEAR_SQL


def credits(reader: Reader, where: Sql, columns: Sequence[str] = (), **narrowed: Sql) -> Sql:
    """`publication_id`, `position`, `author` and some columns of the publication, where the publication `p` and the
    authorship `a` meet a condition. `narrowed` has SQL to stand for the tables of those names."""
    more = Sql("".join(f", p.{column}" for column in columns))
    return reader.sql(f"({CHOSEN_CREDITS_SQL})", where=where, columns=more, **narrowed)


def written_by(reader: Reader, names: list[str]) -> Sql:
    """Whether the publication `p` has one of some names, as written."""
    ids = reader.few("SELECT publication_id FROM {authorships} WHERE name IN {names}", names=names)
    return reader.sql("p.id IN {ids}", ids=ids)


def author_year(reader: Reader, credits: Sql) -> Sql:
    """What that table would hold for some publications' credits, which come with their `year`."""
    return reader.sql(f"({AUTHOR_YEAR_SQL})", shares=reader.sql(SHARES_SQL, credits=credits))
