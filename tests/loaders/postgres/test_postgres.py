"""What only PostgreSQL has: its logins, schemas, names, and objects that are tied to a table's identity."""

import itertools
import json
import socket
import threading

import pyarrow as pa
import pytest

import bibmill
import loaders
from loaders import Address
from loaders.servers import connection as servers
from loaders.target import NotWritable
from mr.errors import BibmillError, UsageError
from mr.model.tables import BIBLIOGRAPHIC, Column, Kind, Table
from tests.loaders.records import Paper, as_user, ask, content, load, origins_of, reduced
from tests.loaders.test_contract import existing, swap_in
from tests.loaders.test_faults import assert_no_leftovers
from tests.loaders.victim import release
from tests.servers import PostgresServer

PASSWORD = "s3@cr/ét#?"
USERS = (f"user{number}" for number in itertools.count())
NAMES = [table.name for table in BIBLIOGRAPHIC]


@pytest.fixture
def server(postgresql_server):
    return postgresql_server


@pytest.fixture
def db(postgresql_db):
    return postgresql_db


@pytest.fixture
def user(server, tmp_path, monkeypatch):
    """A role with a password, and a database of the same name that it owns."""
    name = next(USERS)
    server.run(f"CREATE USER {name} PASSWORD '{PASSWORD}'", f"CREATE DATABASE {name} OWNER {name}")
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    return name


def as_role(db, role):
    return db.replace("postgres@", f"{role}:{PASSWORD}@")


def additions(db):
    with loaders.open_target(db) as target:
        return target.additions(NAMES)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        (
            "postgres://me:secret@db.example:5433/dblp",
            {"database": "dblp", "host": "db.example", "port": 5433, "user": "me"},
        ),
        ("postgresql://%2Frun%2Fpostgresql/dblp", {"database": "dblp", "host": "/run/postgresql"}),
        ("postgresql+psycopg:///dblp?schema=a", {"database": "dblp", "options": (("schema", "a"),)}),
        ("postgresql://?service=lab", {"database": "", "options": (("service", "lab"),)}),
        ("postgresql://", {"database": ""}),
    ],
)
def test_addresses(text, parts):
    found = loaders.locate(text)
    assert found == Address(**parts, scheme="postgresql") == loaders.locate(str(found))
    assert "secret" not in f"{found} {found!r}"


def test_each_way_to_log_in(server, user, tmp_path, monkeypatch):
    db = server.url(user).replace("postgres@", f"{user}@")
    load(as_role(server.url(user), user), [Paper("a")])

    def opens(address, **variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, str(value))
            return ask(address, "SELECT current_user, id FROM publications") == [(user, "a")]

    for variables in ({}, {"PGPASSWORD": "wrong!"}):
        with pytest.raises(BibmillError, match=r"password.*~/\.pgpass") as error:
            opens(db, **variables)
        assert "wrong!" not in str(error.value)
    assert opens(db, PGPASSWORD=PASSWORD)
    assert opens(f"postgresql://{user}@:{server.port}/{user}?host={server.folder}")
    assert opens("postgresql://", PGHOST=server.folder, PGPORT=server.port, PGUSER=user)
    (tmp_path / "services").write_text(f"[lab]\nhost={server.folder}\nport={server.port}\nuser={user}\n")
    assert opens("postgresql://?service=lab", PGSERVICEFILE=tmp_path / "services")
    (tmp_path / "pgpass").touch(0o600)
    (tmp_path / "pgpass").write_text(f"127.0.0.1:*:{user}:{user}:{PASSWORD}\n", "utf-8")
    assert opens(db)
    with pytest.raises(BibmillError, match="does not support SSL"):
        opens(f"{db}?sslmode=require")
    (tmp_path / "pgpass").unlink()

    answers = [PASSWORD]
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr(servers.getpass, "getpass", lambda prompt: answers.pop())
    load(db, [Paper("a")], "replace")
    assert opens(db)


def test_a_port_without_postgresql(monkeypatch):
    monkeypatch.setattr(servers, "LOGIN_SECONDS", 2)
    with socket.socket() as other:
        other.bind(("127.0.0.1", 0))
        db = f"postgresql://me:secret@127.0.0.1:{other.getsockname()[1]}/name"
        with pytest.raises(BibmillError, match=r"^Cannot reach postgresql://me@127.0.0.1:\d+/name: Connection refused"):
            loaders.connect(db)
        other.listen()
        with pytest.raises(BibmillError, match="no PostgreSQL answers there"):
            loaders.connect(db)


def test_who_may_not_write_is_told_before_parsing(server, user, db):
    def refused(address, message):
        with pytest.raises(NotWritable, match=message), loaders.open_target(address):
            pass

    refused(as_role(db, user), "permission denied to create database")
    as_user(db, "SELECT 1")
    refused(as_role(db, user), "permission denied for schema public")
    refused(as_role(db, user) + "?schema=mine", "permission denied for database")
    refused(db + "?options=-c%20default_transaction_read_only=on", "read-only")
    load(db, [Paper("a")])
    as_user(db, f"GRANT ALL ON SCHEMA public TO {user}", f"GRANT ALL ON ALL TABLES IN SCHEMA public TO {user}")
    refused(as_role(db, user), "belong to postgres")
    assert ask(as_role(db, user), "SELECT id FROM works") == [("a",)]


def test_schemas_hold_separate_tables(db):
    load(db, [Paper("a")])
    load(f"{db}?schema=My%20Review", [Paper("b")])
    load(f"{db}?schema=My%20Review", [Paper("c")], "merge")
    assert sorted(ask(f"{db}?schema=My%20Review", "SELECT id FROM works")) == [("b",), ("c",)]
    assert ask(db, 'SELECT id, (SELECT count(*) FROM "My Review".works) FROM works') == [("a", 2)]
    assert existing(f"{db}?schema=absent") == []


def test_a_database_in_another_encoding_is_refused(server):
    server.run("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    with pytest.raises(BibmillError, match="has the encoding LATIN1"):
        load(server.url("latin"), [Paper("a")])


def test_names_that_postgresql_would_cut_or_refuse(db, tmp_path):
    long = "数据" * 12
    fields = f"<xmin>1</xmin><{long}a>2</{long}a><{long}b>3</{long}b><{long}>4</{long}><{long}>5</{long}>"
    (tmp_path / "boxes.xml").write_text(f"<all>{f'<box>{fields}</box>' * 2}</all>", "utf-8")
    summary = bibmill.load(tmp_path / "boxes.xml", db, record="box")
    names = [name for name, rows in summary.rows.items() if rows]
    parent, child = content(db, names=names).values()
    assert [row[1:4] for row in parent] == [(1, 2, 3)] * 2 and sorted(row[3] for row in child) == [4, 4, 5, 5]
    with loaders.open_target(db) as target:
        assert target.additions(names) == []
    with pytest.raises(UsageError, match="63 bytes"):
        load(db, [Paper("a")], prefix="é" * 25)


def test_a_record_with_nul_is_a_bad_record(db, tmp_path):
    items = [{"type": "article-journal", "title": title, "note": note} for title, note in (("A", "x\0y"), ("B", "\\0"))]
    (tmp_path / "a.json").write_text(json.dumps(items))
    with pytest.raises(BibmillError, match=r"a\.json: bad record: .*NUL in extras\.value.*\n.*--skip-bad"):
        bibmill.load(tmp_path / "a.json", db)
    summary = bibmill.load(tmp_path / "a.json", db, skip_bad=True)
    assert (summary.records, summary.rejected, summary.added) == (2, 1, 1)
    assert ask(db, "SELECT title, reason LIKE '%NUL%' FROM publications, rejects") == [("B", True)]


def test_a_reject_with_nul_is_stored(db, tmp_path):
    article = '<article key="{}"><title>{}</title></article>'
    (tmp_path / "a.xml").write_text(f"<dblp>{article.format('a', 'A')}{article.format('b', chr(0))}</dblp>")
    assert bibmill.load(tmp_path / "a.xml", db, skip_bad=True).rejected == 1
    assert "<title>\\x00</title>" in ask(db, "SELECT text FROM rejects")[0][0]


def test_owners_grants_and_view_options_stay_through_a_rebuild(server, user):
    db, reader = server.url(user), f"{user}_reader"
    load(as_role(db, user), [Paper("a")])
    as_user(
        db,
        f"CREATE USER {reader} PASSWORD '{PASSWORD}'",
        f"GRANT SELECT ON works, loads, bibmill_tables TO {reader}",
        f"GRANT SELECT (name) ON authorships TO {reader} WITH GRANT OPTION",
        "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC",
        "CREATE SCHEMA mine CREATE VIEW ids WITH (security_barrier) AS SELECT id FROM public.works",
        'CREATE UNIQUE INDEX "by title" ON publications (lower(title)) WHERE year > 0',
    )
    sql = """SELECT relname, relowner::regrole, reloptions, has_table_privilege(?, oid, 'SELECT'),
                    CASE WHEN relkind = 'i' THEN pg_get_indexdef(oid) END
             FROM pg_class WHERE relname IN ('publications', 'works', 'keywords', 'ids', 'by title') ORDER BY 1"""
    before = ask(db, sql, reader)
    load(db, [Paper("b")], "replace")
    assert ask(db, sql, reader) == before and len(before) == 5
    assert ask(as_role(db, reader), "SELECT DISTINCT id FROM works, (SELECT name FROM authorships) a") == [("b",)]
    assert ask(db, "SELECT * FROM mine.ids") == [("b",)]
    assert additions(as_role(db, user)) == ["the view mine.ids of postgres"]


def test_what_a_swap_cannot_keep_is_named(db):
    load(db, [Paper("a")])
    as_user(
        db,
        "CREATE MATERIALIZED VIEW totals AS SELECT count(*) FROM credits",
        "CREATE TRIGGER quiet BEFORE UPDATE ON keywords EXECUTE FUNCTION suppress_redundant_updates_trigger()",
        "ALTER TABLE extras ENABLE ROW LEVEL SECURITY",
    )
    assert additions(db) == [
        "the materialized view totals",
        "the row security of extras",
        "the trigger quiet on table keywords",
    ]
    with pytest.raises(BibmillError, match="the materialized view totals"):
        load(db, [Paper("b")], "replace")
    assert ask(db, "SELECT id FROM publications") == [("a",)]


def test_a_view_that_no_longer_fits_stops_the_swap(db):
    swap_in(db, Table("t", "", (Column("n", Kind.INTEGER),)), [(1,)])
    as_user(db, "CREATE VIEW twice AS SELECT 2 * n AS n FROM t")
    with pytest.raises(BibmillError, match="The view twice .* does not fit"):
        swap_in(db, Table("t", "", (Column("n", Kind.TEXT),)), [("x",)])
    assert ask(db, "SELECT * FROM twice") == [(2,)] and existing(db) == ["t", "twice"]


def test_the_swap_waits_for_an_open_transaction(server, db):
    load(db, [Paper("a")])
    with server.connect(loaders.locate(db).database) as idle:
        idle.execute("BEGIN; SELECT * FROM publications")
        seen = []

        def when_waiting(notice):
            seen.extend(ask(db, "SELECT id FROM works"))
            threading.Thread(target=idle.rollback).start()

        load(db, [Paper("b")], "replace", say=when_waiting)
    assert seen + ask(db, "SELECT id FROM publications") == [("a",), ("b",)]


def test_queries(db):
    load(db, [Paper("a", authors=tuple(map(str, range(2000))))])
    sql = """SELECT ?, '?', $$?$$ AS "?", E'\\'?' AS e, ARRAY[1], '{}'::jsonb, SUM(9000000000), NULL::int -- ?"""
    assert ask(db, sql.replace("?,", "? AS a,", 1), "it's \\ %s") == [
        ("it's \\ %s", "?", "?", "'?", "{1}", "{}", 9_000_000_000, None)
    ]
    with loaders.connect(db) as database:
        assert database.query("SELECT year FROM works WHERE false").schema == pa.schema({"year": pa.int32()})
        stream = database.query("SELECT a.name FROM authorships a, authorships b, authorships c")
        assert stream.read_next_batch().num_rows
        del stream
        load(db, [Paper("b")], "replace")


def test_a_server_that_fills_up_or_goes_away():
    with PostgresServer(durable=False, most_in_a_file=1 << 20) as server:
        db, papers = server.url(), [Paper("b")]
        load(db, [Paper("a")])
        before = content(db)
        for mode in ("merge", "replace"):
            with pytest.raises(BibmillError, match="could not extend file"):
                release(db, 1, mode, size=5000)
            assert_no_leftovers(db)
            with loaders.open_target(db) as target, pytest.raises(BibmillError, match="connection to .* was lost"):
                output = reduced(target.scratch, papers)
                loaders.store(target, output, origins_of(papers), mode, lambda *_: server.kill())
            server.start()
            assert content(db) == before
        load(db, papers, "replace")
        assert_no_leftovers(db)
