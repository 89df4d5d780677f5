"""What only a server has: addresses, passwords, privileges and settings."""

import itertools
import socket
import threading

import pyarrow as pa
import pytest

import loaders
from loaders import Address
from loaders.servers import connection as servers
from loaders.target import NotWritable
from mr.errors import BibmillError, UsageError
from mr.model.tables import PUBLICATIONS, Column, Kind, Table
from tests.loaders.records import Paper, as_user, ask, content, load
from tests.loaders.test_contract import AWKWARD, ODD, ODD_ROWS, existing, swap_in

PASSWORD = "s3@cr/ét#?:"
USERS = (f"user{number}" for number in itertools.count())


def account(server, privileges="ALL"):
    """An address without the password, of an empty database."""
    user = next(USERS)
    server.run(f"CREATE DATABASE {user}")
    for host in ("localhost", "127.0.0.1"):
        server.run(f"CREATE USER {user}@'{host}' IDENTIFIED BY '{PASSWORD}'")
        server.run(f"GRANT {privileges} ON {user}.* TO {user}@'{host}'")
    return f"mysql://{user}@127.0.0.1:{server.port}/{user}"


@pytest.fixture
def setting(server):
    """Sets the server's global variables for one test."""
    changed = []

    def change(name, value):
        changed.append((name, server.run(f"SELECT @@global.{name}")[0][0]))
        server.run(f"SET GLOBAL {name} = {value!r}")

    yield change
    for name, value in changed:
        server.run(f"SET GLOBAL {name} = {value!r}")


@pytest.mark.parametrize(
    ("text", "address", "password"),
    [
        ("mysql://db.example/dblp", Address("dblp", "db.example"), None),
        (" MariaDB://me:p%40ss@[::1]:3307/dblp/\n", Address("dblp", "::1", 3307, "me"), "p@ss"),
        (f"mysql+pymysql://me:{PASSWORD}@db.example/d%20b", Address("d b", "db.example", None, "me"), PASSWORD),
        ("mysql://me@/dblp?unix_socket=/run/s", Address("dblp", user="me", options=(("unix_socket", "/run/s"),)), None),
    ],
)
def test_addresses(text, address, password):
    found = loaders.locate(text)
    assert (found, found.password) == (address, password)
    assert loaders.locate(str(found)) == address
    assert not password or password not in f"{found} {found!r}"


@pytest.mark.parametrize(
    "text",
    [
        "mysql://me:secret@host",
        "mysql://me:secret/name",
        "mysql://me:secret@host:port/name",
        "mysql://host/name?password=secret",
        "oracle://me:secret@host/name",
        "postgresql://host/name?password=secret@1",
        "mysql:/me:secret@host/name",
        '"mysql://me:secret@host/name"',
        "mysql//me:secret@host/name",
        "me:secret@host:3306/name",
        "jdbc:mysql://host/name?password=secret",
    ],
)
def test_a_wrong_address_is_not_repeated(text):
    with pytest.raises(UsageError) as error:
        loaders.locate(text)
    assert "secret" not in str(error.value)


def test_each_way_to_give_the_password(server, tmp_path, monkeypatch):
    def opens(address):
        with loaders.open_target(address) as target:
            return str(target) == db

    db = account(server)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MYSQL_PWD", "wrong!")
    with pytest.raises(BibmillError, match=r"Access denied.*~/\.my\.cnf") as error:
        opens(db)
    assert "wrong!" not in str(error.value)
    assert opens(db.replace("@", f":{PASSWORD}@"))
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)
    assert opens(db)
    monkeypatch.delenv("MYSQL_PWD")

    options = (
        f'!includedir /none\r\n[mysqld]\r\nskip-x\r\n[client]\r\n user = x\r\n  password = "{PASSWORD}" # mine\r\n'
    )
    (tmp_path / ".my.cnf").write_text(options, "utf-8-sig")
    assert opens(db)
    (tmp_path / ".my.cnf").unlink()

    answers = [PASSWORD]
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr(servers.getpass, "getpass", lambda prompt: answers.pop())
    load(db, [Paper("a")])
    assert ask(db, "SELECT id FROM publications") == [("a",)]


def test_a_closed_port_is_found_out_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(BibmillError, match=r"Cannot reach mysql://me@127.0.0.1:\d+/name: Connection refused"):
            load(f"mysql://me:secret@127.0.0.1:{closed.getsockname()[1]}/name", [Paper("a")])


@pytest.mark.parametrize("greeting", [b"", b"SSH-2.0-OpenSSH\r\n", b"\x05\0\0\0\x0b\x08\x05\x1a\0"])
def test_the_port_of_another_service(greeting, monkeypatch):
    """A web server says nothing; the last is what MySQL's X protocol says at port 33060."""

    def serve():
        with other.accept()[0] as client:
            client.sendall(greeting)
            client.recv(1)

    monkeypatch.setattr(servers, "LOGIN_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as other:
        threading.Thread(target=serve, daemon=True).start()
        with pytest.raises(BibmillError, match="no MySQL or MariaDB answers there.*port"):
            loaders.connect(f"mysql://me@127.0.0.1:{other.getsockname()[1]}/name")


def test_a_missing_certificate_and_a_mistyped_port_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    address = f"mysql://me@/name?unix_socket={tmp_path}/none"
    with pytest.raises(BibmillError, match="Cannot use .*ca.pem for TLS: No such file"):
        loaders.connect(f"{address}&ssl_ca={tmp_path}/ca.pem")
    (tmp_path / ".my.cnf").write_text("[client]\nport = 33o6")
    with pytest.raises(BibmillError, match="port in ~/.my.cnf"):
        loaders.connect(address)


def test_the_documented_privileges_are_enough_and_a_missing_one_shows_before_parsing(server, monkeypatch):
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)
    needed = ["SELECT", "INSERT", "DELETE", "CREATE", "ALTER", "DROP", "CREATE VIEW", "CREATE TEMPORARY TABLES"]
    db = account(server, ", ".join(needed))
    assert [load(db, [Paper(id)], mode).added for id, mode in (("a", None), ("b", "merge"), ("c", "replace"))] == [
        1
    ] * 3
    for missing in needed:
        db = account(server, ", ".join(set(needed) - {missing}))
        with pytest.raises(BibmillError, match="denied.*Ask for the privilege"), loaders.open_target(db):
            pass


def test_without_local_infile_and_under_odd_settings_the_rows_are_the_same(server, setting):
    papers = [Paper(str(number), title=text, authors=(text, "Bo")) for number, text in enumerate([*AWKWARD, "\0"])]
    usual, odd, notices = server.url(), server.url(), []
    load(usual, papers)
    setting("local_infile", 0)
    setting("sql_mode", "ANSI,NO_BACKSLASH_ESCAPES")
    setting("innodb_force_primary_key" if server.kind == "mariadb" else "sql_require_primary_key", 1)
    setting("sql_safe_updates", 1)
    load(odd, papers[:5], say=notices.append)
    load(odd, papers[2:], "merge")
    swap_in(odd, ODD, ODD_ROWS)
    assert content(odd) == content(usual)
    assert set(content(odd, names=[ODD.name])[ODD.name]) == set(ODD_ROWS)
    assert len(notices) == 1 and "local_infile" in notices[0]


def test_a_value_that_the_server_would_cut_stops_the_load(server):
    db = server.url()
    with pytest.raises(BibmillError, match="did not store t exactly"):
        swap_in(db, Table("t", "", (Column("id", Kind.ID),)), [("x" * 501,)])
    assert existing(db) == []


def test_an_ordinary_client_gets_whole_author_lists(server):
    db, team = server.url(), tuple(f"Author {number}" for number in range(2000))
    load(db, [Paper("a", authors=team)])
    assert server.run("SELECT doc_authors FROM documents", database=loaders.locate(db).database) == [("|".join(team),)]


def test_the_swap_waits_for_an_open_transaction(mariadb_server):
    db = mariadb_server.url()
    load(db, [Paper("a")])
    with mariadb_server.connect(loaders.locate(db).database) as idle:
        idle.begin()
        idle.query("SELECT * FROM publications")
        seen = []

        def when_waiting(notice):
            seen.extend(ask(db, "SELECT id FROM publications"))
            threading.Thread(target=idle.rollback).start()

        load(db, [Paper("b")], "replace", say=when_waiting)
    assert seen + ask(db, "SELECT id FROM publications") == [("a",), ("b",)]


def test_a_foreign_key_is_not_left_dangling(server):
    db = server.url()
    load(db, [Paper("a")])
    as_user(db, "CREATE TABLE notes (paper VARCHAR(500), FOREIGN KEY (paper) REFERENCES publications (id))")
    for attempt in (lambda: load(db, [Paper("b")], "replace"), lambda: swap_in(db, PUBLICATIONS, [])):
        with pytest.raises(BibmillError, match="the foreign key of notes to publications"):
            attempt()


def test_a_stream_that_is_left_unread_holds_nothing(server):
    db = server.url()
    load(db, [Paper("a", authors=tuple(map(str, range(2000))))])
    with loaders.connect(db) as database:
        stream = database.query("SELECT a.name, b.name FROM authorships a, authorships b, authorships c")
        assert stream.read_next_batch().schema.types == [pa.string()] * 2
        del stream
        assert load(db, [Paper("b")], "replace").deleted == 1


def test_a_prefix_in_another_case_is_named(server):
    db = server.url()
    load(db, [Paper("a")], prefix="A_")
    if server.run("SELECT @@lower_case_table_names") != [(0,)]:
        pytest.skip("this server does not tell the two apart")
    for call in (lambda: load(db, [Paper("b")], "replace", "a_"), lambda: loaders.connect(db, "a_")):
        with pytest.raises(BibmillError, match="Write --prefix A_"):
            call()
    assert ask(db, "SELECT id FROM A_publications") == [("a",)]


def test_an_unsigned_number_is_whole(server):
    db = server.url()
    as_user(db, "CREATE TABLE t (n INT UNSIGNED)", "INSERT INTO t VALUES (4000000000)")
    assert ask(db, "SELECT n FROM t") == [(4_000_000_000,)]


def test_values_of_every_length_are_read_whole(server, setting):
    """The protocol writes a length in one of four ways, and cuts a row of 16 MB into packets."""
    setting("max_allowed_packet", 64 << 20)
    lengths = [0, 1, 250, 251, 255, 256, 65_535, 65_536, None, (1 << 24) - 1, 1 << 24, 3]
    rows = ", ".join(f"({n}, {'NULL' if length is None else length})" for n, length in enumerate(lengths))
    as_user(db := server.url(), "CREATE TABLE t (n INT, size INT)", f"INSERT INTO t VALUES {rows}")
    assert ask(db, "SELECT REPEAT('x', size), n, REPEAT(x'fb', size % 1000) FROM t ORDER BY n") == [
        (None, n, None) if length is None else ("x" * length, n, b"\xfb" * (length % 1000))
        for n, length in enumerate(lengths)
    ]


def test_an_ed25519_account(mariadb_server, monkeypatch):
    identity = f"ed@'127.0.0.1' IDENTIFIED VIA ed25519 USING PASSWORD('{PASSWORD}')"
    mariadb_server.run("INSTALL SONAME 'auth_ed25519'", f"GRANT ALL ON *.* TO {identity}")
    db = mariadb_server.url().replace("root", "ed")
    with pytest.raises(BibmillError, match="Access denied"):
        load(db, [Paper("a")])
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)
    assert load(db, [Paper("a")]).added == 1


def test_a_read_only_server_is_named_before_parsing(server, setting, monkeypatch):
    monkeypatch.setenv("MYSQL_PWD", PASSWORD)
    db = account(server)
    setting("read_only", 1)
    with pytest.raises(NotWritable, match="read-only"), loaders.open_target(db):
        pass


def test_triggers_are_named_and_grants_stay(server):
    db = server.url()
    load(db, [Paper("a")])
    reader = loaders.locate(account(server)).user
    as_user(
        db, *(f"GRANT SELECT ON {name} TO {reader}@'127.0.0.1'" for name in ("publications", "loads", "bibmill_tables"))
    )
    load(db, [Paper("b")], "replace")
    assert ask(db.replace("root", f"{reader}:{PASSWORD}"), "SELECT id FROM publications") == [("b",)]
    as_user(db, "CREATE TRIGGER mine BEFORE INSERT ON keywords FOR EACH ROW SET NEW.position = 1")
    with loaders.open_target(db) as target:
        assert target.additions(["keywords", "extras"]) == ["the trigger mine on keywords"]
