"""What `--db` names: a DuckDB file, or a database on a server."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from loaders.registry import BY_SCHEME, SERVERS
from mr.errors import UsageError

_FORM = " or ".join(f"{backend.schemes[0]}://user@host:port/name" for backend in SERVERS)
_SCHEME = re.compile(rf"\s*([a-z][\w+:]+(?=://)|{'|'.join(map(re.escape, BY_SCHEME))}):(.*?)\s*", re.DOTALL | re.I)
# The password reaches to the last @, so that one typed with a bare @, / or # in it is neither cut nor shown.
_URL = re.compile(
    r"//(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?(?P<host>\[[^]]+]|[^:/?@]*)(?::(?P<port>[0-9]{1,5}))?"
    r"(?:/|(?<=//))(?P<database>[^/?@]*)/?(?:\?(?P<options>[^@]*))?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Address:
    """A database on a server. What is None comes from the client's own settings. Its text has no password."""

    database: str
    host: str | None = None
    port: int | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False, compare=False)
    options: tuple[tuple[str, str], ...] = ()
    scheme: str = "mysql"

    def __str__(self) -> str:
        user = f"{self.user}@" if self.user else ""
        host = f"[{self.host}]" if ":" in (self.host or "") else (self.host or "").replace("/", "%2F")
        port = f":{self.port}" if self.port else ""
        options = "?" + "&".join(map("=".join, self.options)) if self.options else ""
        return f"{self.scheme}://{user}{host}{port}/{self.database}{options}"


def locate(db: str | os.PathLike | None) -> Path | Address:
    """The file or the server's database that `db` names. None is `$BIBMILL_DB`, else `bibmill.duckdb`."""
    text = os.fspath(db or os.environ.get("BIBMILL_DB") or "bibmill.duckdb")
    url = _SCHEME.fullmatch(text)
    if not url:
        # A message about a file would repeat the password of an address that is in quotes or lacks its start.
        if re.search(r"\w\w://|^\W?[\w.-]{2,}(?://[^/]*)?:.+@.*/", text):
            raise UsageError(f"The database's address must have the form {_FORM}.")
        path = Path(text).expanduser()
        if re.search("[\ud800-\udfff]", str(path.absolute())):
            raise UsageError(f"DuckDB cannot open {path.absolute()}, since that path is not UTF-8. Give --db another.")
        return path
    if not (backend := BY_SCHEME.get(url[1].lower())):
        raise UsageError(f"bibmill cannot use a {url[1]}:// database. Give --db a DuckDB file's path or {_FORM}.")
    parts = _URL.fullmatch(url[2])
    if not parts or int(parts["port"] or 0) > 65535 or (backend.needs_name and not parts["database"]):
        raise UsageError(f"The database's address must have the form {_FORM}.")
    options = tuple(parse_qsl((parts["options"] or "").replace("+", "%2B")))  # they are paths, not a form's fields
    if any(name not in backend.options for name, _ in options):
        raise UsageError(f"The database's address takes only these options: {', '.join(backend.options)}.")
    return Address(
        database=unquote(parts["database"]),
        host=unquote(parts["host"].strip("[]")) or None,
        port=int(parts["port"] or 0) or None,
        user=unquote(parts["user"] or "") or None,
        password=parts["password"] and unquote(parts["password"]),
        options=options,
        scheme=backend.schemes[0],
    )
