"""Which ranking answers `top`."""

from typing import Literal, TypeAlias, get_args

import pyarrow as pa

from bibmill.queries import citations, ranking
from bibmill.queries.citations import Citations
from bibmill.queries.selection import Selection
from mr.errors import UsageError

Subject: TypeAlias = Literal["authors", "papers", "venues", "keywords", "institutions", "countries"]
Measure: TypeAlias = Literal["whole", "first", "fractional", "citations", "h-index"]


def rank(selection: Selection, of: Subject, by: Measure | None, kind: Citations | None, limit: int | None) -> pa.Table:
    if of not in get_args(Subject):
        raise UsageError(f"There is no ranking of {of!r}. Choose from {', '.join(get_args(Subject))}.")
    measures = {"authors": get_args(Measure), "papers": ("citations",)}.get(of, ("whole", "citations", "h-index"))
    measure = by or ("citations" if kind else measures[0])
    if measure not in measures:
        raise UsageError(f"{of.title()} cannot be counted by {by!r}. Choose from {', '.join(measures)}.")
    if kind and measure in ranking.MEASURES:
        raise UsageError("--citations goes with --by citations or --by h-index.")
    selection.reader.require_publications()
    if of == "papers":
        return citations.most_cited(selection, kind, limit)
    if of == "authors" and measure in ranking.MEASURES:
        return ranking.top(selection, measure, limit)
    from bibmill.queries import subjects  # which needs NumPy

    return subjects.top(selection, of, measure, kind, limit)
