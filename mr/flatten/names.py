"""Names for tables and columns that every target takes, and that do not depend on the order of the input."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from typing import Self

from mr.model.batch import ORDER
from mr.model.tables import BIBLIOGRAPHIC, RECORDS, REJECTS

MAX_NAME = 64  # MySQL's limit
_MAX_FILE_NAME = 200  # MySQL names a table's file after it, with five bytes for each character beyond ASCII
# A patent's mapping may well have these, and only a database that has publications too needs their names.
_FREE = ("citations", "affiliations")
_OWN_TABLES = {*(table.name for table in (*BIBLIOGRAPHIC, RECORDS, REJECTS)), "credits", "documents", "loads"} - {
    *_FREE
}
_OWN_STARTS = ("bibmill_", "_")  # of the bookkeeping, and of what passes between the stages
_OWN_COLUMNS = ("_id", "_parent_id", "_position", "_row_number", ORDER)
_INNODB_COLUMNS = ("DB_ROW_ID", "DB_TRX_ID", "DB_ROLL_PTR", "FTS_DOC_ID")


def joined(steps: Iterable[str]) -> str:
    """`us-patent-grant` and `@id` give `us_patent_grant_id`."""
    return re.sub(r"[^\w\u0300-\uffff]|[\U00010000-\U0010ffff]", "_", "_".join(step.lstrip("@") for step in steps))


def shortened(steps: list[str], path: str, keep_first: bool) -> str:
    """The steps joined. If that is too long, leading ones go, and a mark that comes from the path is added."""
    if len(joined(steps)) <= MAX_NAME:
        return joined(steps)
    head, tail = steps[:keep_first], [*steps[keep_first:][-MAX_NAME // 2 :], _mark(path)[:4]]
    while len(joined(head + tail)) > MAX_NAME and len(tail) > 2:
        del tail[0]
    return joined(head + tail)


def _mark(path: str) -> str:
    return hashlib.sha256(path.encode()).hexdigest()


def _folded(name: str) -> str:
    """The same text for names that some database takes for one."""
    plain = unicodedata.normalize("NFKD", name).casefold().upper()  # both, for ẞ and for the dotless ı
    return "".join(c for c in plain if not "\u0300" <= c < "\u0370").lower()


class Names:
    """Hands out names that differ, in any database's eyes, from those given before."""

    def __init__(self, taken: Iterable[str], room: int, is_table: bool) -> None:
        self._taken, self._room, self._is_table = set(map(_folded, taken)), room, is_table

    @classmethod
    def for_tables(cls, taken: Iterable[str] = (), prefix: str = "") -> Self:
        return cls((*_OWN_TABLES, *taken), MAX_NAME - len(prefix), True)

    @classmethod
    def for_columns(cls, taken: Iterable[str] = ()) -> Self:
        return cls((*_OWN_COLUMNS, *_INNODB_COLUMNS, *taken), MAX_NAME, False)

    def is_free(self, name: str) -> bool:
        return _folded(name) not in self._taken and not self._starts_as_ours(name)

    def takes(self, name: str) -> bool:
        """Whether a name would be given as it is."""
        return self.is_free(name) and self._fitted(name, "") == name

    def give(self, path: str, *wishes: str) -> str:
        """The first wish that is free, shortened if need be; else the first with a mark that comes from the path."""
        mark = _mark(path)
        wishes = tuple(f"x_{wish.lstrip('_')}" if self._starts_as_ours(wish) else wish for wish in wishes)
        marked = (f"{wishes[0]}_{mark[:length]}" for length in (4, 8, 16))
        candidates = (self._fitted(name, mark[:4]) for name in (*wishes, *marked, f"x{mark[:16]}"))
        name = next(filter(self.is_free, candidates))
        self._taken.add(_folded(name))
        return name

    def _starts_as_ours(self, name: str) -> bool:
        return self._is_table and _folded(name).startswith(_OWN_STARTS)

    def _fitted(self, name: str, mark: str) -> str:
        """A long name keeps its start and its end, which says most, around the mark."""
        room = self._room
        if self._is_table and len(name) + 4 * sum(not c.isascii() for c in name) > _MAX_FILE_NAME:
            room = min(room, _MAX_FILE_NAME // 5)
        if len(name) <= room:
            return name
        head = (room - 6) // 3
        return f"{name[:head].rstrip('_')}_{mark}_{name[len(name) - (room - 6 - head) :].lstrip('_')}"
