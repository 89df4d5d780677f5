"""Conditions that find text whatever its case and accents, without running a regular expression on every row."""

import re
from collections.abc import Sequence

from bibmill.queries import spelling
from bibmill.queries.reader import Reader, Sql, joined
from mr.model.tables import PUBLICATIONS

_WALKED = 16  # letters; an index holds only a name's start


def containing(reader: Reader, column: str, phrases: Sequence[str]) -> Sql:
    """Whether a column has all the phrases. A cheap test goes first: text in ASCII must have their longest word."""
    found = joined("AND", (reader.matches(column, spelling.containing(phrase)) for phrase in phrases))
    run = max(re.findall("[a-z0-9]+", spelling.folded(" ".join(phrases))), key=len, default="")
    if reader.indexed:
        like = f"{column} COLLATE utf8mb4_general_ci LIKE ?"
        hint = Sql(f"{like} OR LENGTH({column}) > CHAR_LENGTH({column})", (f"%{run}%",))
    else:
        hint = Sql(f"regexp_matches({column}, ?) OR strlen({column}) > length({column})", (f"(?i){run}",))
    return reader.sql("CASE WHEN {hint} THEN {found} ELSE FALSE END", hint=hint, found=found) if run else found


def values(reader: Reader, column: str, text: str | None = None) -> list[str]:
    """The distinct values in a column of `publications`, or those of them that are a spelling of a text."""
    value, where = column, Sql(f"{column} IS NOT NULL")
    if reader.indexed:
        value = f"LEFT({column}, {100 + 4 * len(text or '')})"  # a server tells long text apart on disk
        if text and column in PUBLICATIONS.indexes:
            where = _within(column, _walk(reader, PUBLICATIONS.name, column, " ".join(spelling.folded(text).split())))
    found = reader.column(f"SELECT DISTINCT {value} FROM {{publications}} WHERE {{where}}", where=where)
    return sorted(filter(re.compile("" if text is None else spelling.equal_to(text)).match, found))


def called(reader: Reader, table: str, column: str, name: str) -> Sql:
    """Whether a table's column is a spelling of a name."""
    key = " ".join(spelling.name_parts(name))
    ranges = _walk(reader, table, column, key) if reader.indexed else _by_start(key)
    ranges.append((" ", "/"))  # `'t Hooft` and `.NET Team`
    return joined("AND", [_within(column, ranges), reader.matches(column, spelling.named(name))])


def _within(column: str, ranges: list[tuple[str, str]]) -> Sql:
    return joined("OR", (Sql(f"{column} >= ? AND {column} < ?", ends) for ends in ranges))


def _by_start(key: str) -> list[tuple[str, str]]:
    """Ranges that hold every spelling. For `jo`: after `J` anything but another small letter than `o`, and all from
    the small letters on."""
    capital, rest = key[0].upper(), [("a", "\U0010ffff")]
    if not key[0].isascii():
        return rest
    second = key[1] if "a" <= key[1:2] <= "z" else "a"
    ends = [("", "a"), (second, chr(ord(second) + 1)), ("{", "\U0010ffff")]
    return [(capital + low, capital + high) for low, high in ends] + rest


def _walk(reader: Reader, table: str, column: str, key: str) -> list[tuple[str, str]]:
    """Narrow ranges of an index that hold every spelling, found by following the key down it a letter at a time.

    For `jo` it follows `J` and `j`, if names start so, and then `Jo` and `JO`. What starts with `Jö` or another
    accented letter is taken as a range, and followed no further; so is any joint of two words but one space.
    """
    ranges, starts = [], [""]
    exists = f"SELECT 1 FROM {{{table}}} WHERE {column} >= {{start}} AND {column} < {{end}} LIMIT 1"
    for place, letter in enumerate(key[:_WALKED]):
        odd = [("\x80", "\u3001"), ("\ufb00", "\uff60")]
        if " " in key[max(0, place - 1) : place + 1]:
            odd.append(("!" if letter == " " else " ", "0"))
        ranges += [(start + low, start + high) for start in starts for low, high in odd]
        starts = [
            start + plain
            for start in starts
            for plain in spelling.spellings(letter)
            if not any(low <= plain < high for low, high in odd)
            and reader.rows(exists, start=start + plain, end=start + plain + "\U0010ffff")
        ]
    return ranges + [(start, start + "\U0010ffff") for start in starts]
