"""Finding text whatever its case and accents, without the index: the database narrows the rows, and they are folded
here."""

import re
from collections.abc import Callable, Sequence

import pyarrow as pa

from bibmill.queries.reader import Reader, Sql
from loaders.index.folding import folded
from mr.model.tuples import rows_of

_NOT_ASCII = "[^\x01-\x7f]"


def may_have(reader: Reader, column: str, words: Sequence[str]) -> Sql:
    """A condition that holds wherever a column has some folded words: text in ASCII must have the longest of them."""
    if not all(word.isascii() for word in words):
        return reader.matches(column, _NOT_ASCII)
    return reader.matches(column, f"(?i){re.escape(max(words, key=len, default=''))}|{_NOT_ASCII}")


def candidates(
    reader: Reader, relation: Sql, column: str, words: Sequence[str], fold: Callable[[pa.Array], pa.Array] = folded
) -> list[tuple]:
    """The distinct rows of a relation whose column may have some words. Each starts with that column folded."""
    rows = reader.table(
        "SELECT DISTINCT * FROM ({it}) t WHERE {hint}", it=relation, hint=may_have(reader, column, words)
    )
    return rows_of(rows.add_column(0, "folded", fold(rows[column].cast(pa.string()).combine_chunks())))
