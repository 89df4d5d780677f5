"""Databases and real data for all tests. A server starts when the first test needs it."""

import os
from pathlib import Path

import pytest

from tests.servers import KINDS, MissingServer, PostgresServer, Server


@pytest.fixture(scope="session", autouse=True)
def _no_database_of_the_user():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("BIBMILL_DB", raising=False)
        patch.setenv("MYSQL_PWD", "")  # overrules ~/.my.cnf
        for name in [name for name in os.environ if name.startswith("PG")]:
            patch.delenv(name)
        yield


def _running(kind):
    try:
        server = PostgresServer(durable=False) if kind == "postgresql" else Server(kind, durable=False)
    except MissingServer as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))
    with server:
        yield server


@pytest.fixture(scope="session")
def mariadb_server():
    yield from _running("mariadb")


@pytest.fixture(scope="session")
def mysql_server():
    yield from _running("mysql")


@pytest.fixture(scope="session")
def postgresql_server():
    yield from _running("postgresql")


@pytest.fixture(params=KINDS)
def server(request):
    """MariaDB and MySQL."""
    return request.getfixturevalue(f"{request.param}_server")


@pytest.fixture
def duckdb_db(tmp_path):
    return str(tmp_path / "test.duckdb")


@pytest.fixture
def mariadb_db(mariadb_server):
    return mariadb_server.url()


@pytest.fixture
def mysql_db(mysql_server):
    return mysql_server.url()


@pytest.fixture
def postgresql_db(postgresql_server):
    return postgresql_server.url()


@pytest.fixture(params=["duckdb", *KINDS, "postgresql"])
def db(request):
    """A value for --db on each kind of target. The database does not exist yet."""
    return request.getfixturevalue(f"{request.param}_db")


@pytest.fixture(scope="session")
def shared_data():
    """Real files that may not be redistributed, if they lie beside the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real files in ../shared/data are absent")
    return folder
