"""A range of years, as `--years` takes it everywhere."""

import re
from typing import NamedTuple, TypeAlias

from mr.errors import UsageError

Years: TypeAlias = int | str | tuple[int | None, int | None]


class YearRange(NamedTuple):
    """Both ends are included; None is an open end."""

    first: int | None = None
    last: int | None = None


def year_range(years: Years | None) -> YearRange:
    """From 2020, "2010-2019", "2010-", "-1999" or (2010, 2019). None is all years."""
    if years is None:
        return YearRange()
    first, last = years if isinstance(years, tuple) else _read(str(years))
    if first is not None and last is not None and first > last:
        raise UsageError(f"The years {first}-{last} run backwards. Write {last}-{first}.")
    return YearRange(first, last)


def _read(text: str) -> YearRange:
    found = re.fullmatch(r"\s*([0-9]{4})?\s*(-+|[–—~～:]|\.\.)?\s*([0-9]{4})?\s*", text)
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise UsageError(f"Cannot read the years {text!r}. Write 2020, 2010-2019, 2010- or -1999.")
    return YearRange(*(int(year) if year else None for year in (found[1], found[3] if found[2] else found[1])))
