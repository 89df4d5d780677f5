"""Names for `--db` by which a user means something other than a DuckDB file."""

import re
from pathlib import Path

from mr.errors import UsageError

_EXPORT = "Load into a .duckdb file, then write {0} with `bibmill export --format {1}`."
_ADVICE = {
    r":memory:.*": "bibmill keeps no database in memory. Name a file; in Python, `bibmill.records` needs none.",
    r"(sqlite3?|duckdb|file):.*": "Give the path of a DuckDB file alone, with nothing before it.",
    r"(md|motherduck|s3|gs|hdfs):.*": "Load into a DuckDB file on this machine, then copy it there.",
    r".*\.(sqlite3?|db3|s3db)": _EXPORT.format("SQLite", "sqlite"),
    r".*\.(parquet|pq)": _EXPORT.format("Parquet", "parquet"),
    r".*\.(csv|tsv|xlsx?|ods|jsonl?|ndjson|ris|n?bib|enw|xml|txt|sql|gz|zip|arrow|feather|accdb|mdb)": (
        "Name a database such as papers.duckdb. Inputs come before --db, and `bibmill export` writes other files."
    ),
}


def check_name(path: Path) -> None:
    """A file that exists is judged by its content, when it is opened."""
    for pattern, advice in _ADVICE.items():
        if re.fullmatch(pattern, str(path), re.IGNORECASE | re.DOTALL) and not (path.is_file() and path.stat().st_size):
            raise UsageError(f"--db takes a DuckDB file or a server's address, and {path} names neither. {advice}")
