"""Throwaway MariaDB, MySQL and PostgreSQL servers on loopback, for tests and benchmarks."""

import getpass
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pymysql

KINDS = ("mariadb", "mysql")
_PROGRAMS = {"mariadb": "mariadbd", "mysql": "mysqld"}


class MissingServer(Exception):
    pass


def find(kind):
    """The server program that $BIBMILL_TEST_MARIADBD or $BIBMILL_TEST_MYSQLD names, else the one on PATH."""
    variable = f"BIBMILL_TEST_{_PROGRAMS[kind].upper()}"
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    program = shutil.which(os.environ.get(variable) or _PROGRAMS[kind], path=path)
    # MariaDB installs itself as mysqld too.
    if not program or ("MariaDB" in subprocess.check_output([program, "--version"], text=True)) != (kind == "mariadb"):
        raise MissingServer(f"no {kind} server: put {_PROGRAMS[kind]} on PATH or name it in ${variable}")
    return Path(program)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _await(server, process, log):
    deadline = time.monotonic() + 180
    while True:
        try:
            return server.connect().close()
        except (pymysql.OperationalError, psycopg.OperationalError):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{server.kind} did not start:\n{log.read_text()}") from None
            time.sleep(0.05)


class Server:
    """`with Server("mariadb") as server:` runs one whose root has no password. `options` go to the server program.

    A `durable` one has the server's own defaults for syncing, as a benchmark needs; tests do without.
    """

    def __init__(self, kind, *options, durable=True):
        self.kind, self._program = kind, find(kind)
        self._options = [*(() if durable else _HASTY[kind]), *options]
        self._names = (f"test_{number}" for number in itertools.count())
        self._process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"{self.kind}-"))
        self._common = ["--no-defaults", f"--datadir={self.folder / 'data'}", f"--user={getpass.getuser()}"]
        self._common.append(f"--tmpdir={self.folder}")  # a server that starts removes all temporary tables there
        self.port = _free_port()
        try:
            subprocess.run(self._installer(), check=True, capture_output=True)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        log = self.folder / "server.log"
        own = ["--local-infile=1"] if self.kind == "mariadb" else ["--local-infile=1", "--mysqlx=OFF"]
        places = [f"--socket={self.folder / 'socket'}", f"--log-error={log}"]
        network = ["--bind-address=127.0.0.1", f"--port={self.port}"]
        command = [self._program, *self._common, *own, *places, *network, *self._options]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _await(self, self._process, log)

    def kill(self):
        """End the server as a crash would. `start` brings it back."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def connect(self, database=None):
        return pymysql.connect(
            host="127.0.0.1", port=self.port, user="root", database=database, autocommit=True, ssl_disabled=True
        )

    def run(self, *statements, database=None):
        """The rows of the last statement."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall())

    def url(self, database=None):
        """What --db takes. Without a name it is a database that does not exist yet."""
        return f"mysql://root@127.0.0.1:{self.port}/{database or next(self._names)}"

    def _installer(self):
        if self.kind == "mysql":
            return [self._program, *self._common, "--initialize-insecure", *self._options]
        script = shutil.which("mariadb-install-db", path=self._program.parents[1] / "bin") or "mariadb-install-db"
        return [script, *self._common, "--auth-root-authentication-method=normal", "--skip-test-db"]


class PostgresServer:
    """The same for PostgreSQL, whose superuser `postgres` needs no password, as every other role does over TCP.

    It is the program that $BIBMILL_TEST_POSTGRES names, else the one on PATH, else Debian's newest.
    """

    kind = "postgresql"

    def __init__(self, *options, durable=True, most_in_a_file=None):
        self._durable, self._most_in_a_file = durable, most_in_a_file
        folders = [os.environ.get("PATH", ""), *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1])]
        program = shutil.which(os.environ.get("BIBMILL_TEST_POSTGRES") or "postgres", path=os.pathsep.join(folders))
        if not program:
            raise MissingServer("no postgresql server: put postgres on PATH or name it in $BIBMILL_TEST_POSTGRES")
        self._program = Path(program).resolve()
        self._options = [*(() if durable else _HASTY[self.kind]), *options]
        self._names = (f"test_{number}" for number in itertools.count())
        self._process = None
        self.owner = "nobody" if getpass.getuser() == "root" else None  # it refuses to run as root

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="postgresql-"))
        self.port = _free_port()
        try:
            if self.owner:
                shutil.chown(self.folder, self.owner)
            command = [self._program.with_name("initdb"), "--username=postgres", "--encoding=UTF8", "--no-sync"]
            # A language's own order of text, as users' servers have.
            command += ["--locale=C", "--locale-provider=icu", "--icu-locale=en", "data"]
            command += [] if self._durable else ["--wal-segsize=1"]
            subprocess.run(command, check=True, capture_output=True, cwd=self.folder, user=self.owner)
            rules = (
                "local all all trust\nhost all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
            )
            (self.folder / "data" / "pg_hba.conf").write_text(rules)
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    __exit__ = Server.__exit__

    def start(self):
        log = self.folder / "server.log"
        command = [self._program, "-D", "data", "-k", self.folder, "-h", "127.0.0.1", "-p", str(self.port)]
        # Shared memory of the other kinds would outlive a kill.
        command += ["--dynamic_shared_memory_type=mmap", *self._options]
        if self._most_in_a_file:  # in bytes; a full disk, as far as the server can tell
            command = ["sh", "-c", f'ulimit -f {self._most_in_a_file // 512} && exec "$@"', "sh", *command]
        with log.open("a") as output:
            self._process = subprocess.Popen(command, stdout=output, stderr=output, cwd=self.folder, user=self.owner)
        _await(self, self._process, log)

    def kill(self):
        """End the server as a crash would: this signal makes all its processes quit without saving."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def connect(self, database=None):
        return psycopg.connect(self.url(database or "postgres"), autocommit=True)

    def run(self, *statements, database=None):
        """The rows of the last statement."""
        with self.connect(database) as connection:
            cursors = [connection.execute(statement) for statement in statements]
            return cursors[-1].fetchall() if cursors[-1].description else []

    def url(self, database=None):
        """What --db takes. Without a name it is a database that does not exist yet."""
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database or next(self._names)}"


# The log still reaches the operating system at each commit, so killing the server loses nothing.
_HASTY = {
    "postgresql": ["--fsync=off", "--full_page_writes=off", "--wal_level=minimal", "--max_wal_senders=0"],
    "mariadb": ["--innodb-flush-log-at-trx-commit=2", "--innodb-flush-method=nosync", "--debug-no-sync"],
    "mysql": [
        "--innodb-flush-log-at-trx-commit=2",
        "--innodb-flush-method=nosync",
        "--innodb-doublewrite=OFF",
        "--skip-log-bin",
        "--performance-schema=OFF",
    ],
}
