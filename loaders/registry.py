"""The kinds of database. Each is one folder and one entry here, and is imported only when an address names it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Backend:
    database: str  # the class that reads, as `module:name`
    target: str  # the class that writes
    schemes: tuple[str, ...] = ()  # of its addresses; the first is the usual one
    options: tuple[str, ...] = ()  # that an address may have


FILE = Backend("loaders.duckdb.connection:DuckDBDatabase", "loaders.duckdb.target:DuckDBTarget")
SERVERS = (
    Backend(
        "loaders.mysql.connection:MySQLDatabase",
        "loaders.mysql.target:MySQLTarget",
        schemes=("mysql", "mariadb", "mysql+pymysql", "mariadb+pymysql"),
        options=("unix_socket", "ssl_ca", "ssl_cert", "ssl_key", "ssl_mode"),
    ),
)
BY_SCHEME = {scheme: backend for backend in SERVERS for scheme in backend.schemes}
