"""The index: stored structures that make questions quick. `build` makes it, and merges call `update`.

It holds nothing that the other tables do not imply, so it may be dropped at any time.
"""

from pathlib import Path

import pyarrow as pa

from loaders.index.tables import TABLES
from loaders.target import Database, Tables, Target
from mr.errors import BibmillError

NAMES = tuple(table.name for table in TABLES)


def exists(database: Target | Database) -> bool:
    existing = {name.casefold() for name in database.existing()}
    return all((database.prefix + name).casefold() in existing for name in NAMES)


def build(target: Target) -> None:
    """Index all stored records, in new tables that are swapped in."""
    from loaders.index.indexer import Indexer  # which a question has no time to import

    with Indexer(target.stored, target.scratch) as indexer:
        indexer.add_all()
        with target.rebuild({table: indexer.rows(table) for table in TABLES}, drop=()):
            pass


def renew(target: Target) -> None:
    """Build the index that went with the tables that a load replaced. That load is stored whatever happens here."""
    target.say("The records are stored. Building the index again.")
    try:
        with target.explained():
            build(target)
    except BibmillError as error:
        target.say(f"The database has no index now; `bibmill index` tries again. {error}")


def update(tables: Tables, ids: pa.Array, scratch: Path) -> None:
    """Bring the index up to date after a merge. `ids` has the id of every publication and home page that came, went
    or changed, and of every publication whose work or credits changed."""
    from loaders.index.indexer import Indexer

    with Indexer(tables, scratch) as indexer:
        indexer.replace(tables, ids)


def drop(target: Target) -> None:
    with target.rebuild({}, drop=NAMES):
        pass
