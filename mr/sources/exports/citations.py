"""A record's references."""

import re

from mr.clean.dois import find_doi
from mr.model.publication import Citation

_ONLY_AN_ID = re.compile(r"(?:https://openalex.org/)?(?P<openalex>W\d+)|(?P<lens>(?:\d{3}-){4}\d\d[\dX])")
_DIMENSIONS_ID = re.compile(r"\|(pub\.\d+)\b")
_YEAR = re.compile(r"\(\d{4}\)")
_ONLY_A_NAME = re.compile(r"[^,;()\d]{1,60} (?:[^\W\da-z][a-z]?[.-]{0,2} ?){1,5}(?:,? ?(?:[JS]r\.?|I{2,3}))?|et al\.")


def citation_of(text: str) -> Citation:
    if len(text) < 40 and (found := _ONLY_AN_ID.fullmatch(text)):
        return Citation(f"{found.lastgroup}:{found[found.lastindex or 0]}")
    found = _DIMENSIONS_ID.search(text) if "|" in text else None
    doi = find_doi(text.replace("|", " ")) if "10." in text else None
    return Citation(found and f"dimensions:{found[1]}", doi, text)


def split_plain(text: str) -> list[str]:
    """A reference to a line, or else between semicolons or bars. A DOI's semicolon has no space after it."""
    return text.splitlines() if "\n" in text else re.split(r"; |\|(?=https://)", text)


def split_dimensions(text: str) -> list[str]:
    """Each is `[authors]|[their ids]|source|year|volume|issue|page|DOI|id|times cited`."""
    return re.split(r"(?<!\]);\s*(?=\[)", text)


def split_scopus(text: str) -> list[str]:
    """Scopus has semicolons inside references too.

    Since 2023 the year ends a reference, and semicolons may separate its authors. Before, the year was in the
    middle, and editors and publishers followed.

    >>> split_scopus("Li Y.; Orm C., Silt, (2020); Tides, (2021)")
    ['Li Y.; Orm C., Silt, (2020)', 'Tides, (2021)']
    >>> split_scopus("Li, Y., (1999) Silt, 3; Reed Press: Bath; Orm, C., (2001) Tides")
    ['Li, Y., (1999) Silt, 3; Reed Press: Bath', 'Orm, C., (2001) Tides']
    """
    pieces = [" ".join(piece.split()) for piece in re.split(r";\s", text.rstrip("; "))]
    years = [found.end() == len(piece) for piece in pieces if (found := _YEAR.search(piece))]
    year_is_last = 2 * sum(years) > len(years)
    references: list[list[str]] = []
    for piece in pieces:
        if year_is_last:
            before = references[-1][-1] if references else "(0000)"
            is_open = not _YEAR.search(before)
            continues = is_open and (_ONLY_A_NAME.fullmatch(before) or piece[:1].islower() or _YEAR.match(piece))
        else:
            continues = bool(years and references) and not (_YEAR.search(piece) or ", , " in piece or "://" in piece)
        if continues:
            references[-1].append(piece)
        else:
            references.append([piece])
    return ["; ".join(parts) for parts in references]
