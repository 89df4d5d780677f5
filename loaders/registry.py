"""The kinds of database. Each is one folder and one entry here, and is imported only when an address names it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Backend:
    database: str  # the class that reads, as `module:name`
    target: str  # the class that writes
    schemes: tuple[str, ...] = ()  # of its addresses; the first is the usual one
    options: tuple[str, ...] = ()  # that an address may have
    needs_name: bool = True  # an address must name the database


FILE = Backend("loaders.duckdb.connection:DuckDBDatabase", "loaders.duckdb.target:DuckDBTarget")
SERVERS = (
    Backend(
        "loaders.mysql.connection:MySQLDatabase",
        "loaders.mysql.target:MySQLTarget",
        schemes=("mysql", "mariadb", "mysql+pymysql", "mariadb+pymysql"),
        options=("unix_socket", "ssl_ca", "ssl_cert", "ssl_key", "ssl_mode"),
    ),
    Backend(
        "loaders.postgres.connection:PostgresDatabase",
        "loaders.postgres.target:PostgresTarget",
        schemes=("postgresql", "postgres", "postgresql+psycopg", "postgresql+psycopg2"),
        options=(
            *("schema", "host", "hostaddr", "port", "user", "service", "passfile", "options", "connect_timeout"),
            *("sslmode", "sslrootcert", "sslcert", "sslkey", "sslcrl", "sslnegotiation", "channel_binding"),
            *("gssencmode", "krbsrvname", "require_auth", "target_session_attrs", "application_name"),
        ),
        needs_name=False,
    ),
)
BY_SCHEME = {scheme: backend for backend in SERVERS for scheme in backend.schemes}
