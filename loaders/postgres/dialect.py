"""PostgreSQL's syntax and plans."""

import hashlib

from loaders.dialect import Dialect, Plans

NAME_BYTES = 63
_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")


class PostgresDialect(Dialect):
    name = "postgresql"
    plans = Plans(hashes_text=True)

    def stored_name(self, name: str) -> str:
        """PostgreSQL would cut a long name silently, and has six columns of its own in every table."""
        if len(encoded := name.encode()) <= NAME_BYTES and name not in _SYSTEM_COLUMNS:
            return name
        return f"{encoded[: NAME_BYTES - 7].decode(errors='ignore')}_{hashlib.sha256(encoded).hexdigest()[:6]}"

    def quote(self, name: str) -> str:
        return super().quote(self.stored_name(name))

    def matches(self, text: str) -> str:
        return f"{text} ~ ?"


DIALECT = PostgresDialect()
