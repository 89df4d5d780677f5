"""Building and dropping the index."""

import os
from collections.abc import Callable

import loaders
import loaders.index
from bibmill.queries.reader import Reader


def index(
    db: str | os.PathLike | None = None,
    prefix: str = "",
    *,
    drop: bool = False,
    say: Callable[[str], None] = lambda notice: None,
) -> None:
    """Build the index that makes questions quick on a large database, or `drop` it. Later loads keep it current."""
    with loaders.connect(db, prefix) as database:
        Reader(database).require_publications()
    with loaders.open_target(db, prefix, say) as target, target.explained():
        (loaders.index.drop if drop else loaders.index.build)(target)
