"""Invented records, and short ways to load them and to see what a database holds."""

import datetime
import hashlib
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import loaders
from mr.model.batch import Rows
from mr.model.derived import DERIVED
from mr.model.output import Origin
from mr.model.spool import Spool
from mr.model.tables import BIBLIOGRAPHIC, EXTRAS, KEYWORDS, PERSON_NAMES, PERSONS, REJECTS
from mr.pipeline.reducers import Reduced

CONTENT = [*(table.name for table in (*BIBLIOGRAPHIC, *DERIVED)), "works", "credits", "documents"]


class Paper(NamedTuple):
    id: str
    source: str = "dblp"
    title: str | None = "A Title"
    authors: tuple = ("Ann",)
    year: int | None = 2020
    doi: str | None = None
    version: int = 1
    modified: datetime.date | None = None
    orcid: str | None = None  # of the first author


class Person(NamedTuple):
    id: str
    names: tuple
    source: str = "dblp"
    version: int = 1


class Deletion(NamedTuple):
    id: str
    source: str = "pubmed"
    version: int = 1


class Reject(NamedTuple):
    input: str
    offset: int
    reason: str = "bad"
    text: str = "<"


def batch(record, order):
    if isinstance(record, Reject):
        return {REJECTS.name: pa.RecordBatch.from_pylist([record._asdict()], REJECTS.schema)}
    rows = Rows(pa.array([record.id]), np.array([order]), record.source, record.version, isinstance(record, Deletion))
    one = np.zeros(1, int)
    if isinstance(record, Paper):
        rows.add_publications(
            one, type="article", title=[record.title], year=[record.year], doi=[record.doi], modified=[record.modified]
        )
        names = [*record.authors, "An Editor"]
        is_editor = np.arange(len(names)) == len(record.authors)
        rows.add_authorships(
            np.zeros(len(names), int),
            is_editor,
            record.source == "dblp",
            name=names,
            orcid=[record.orcid, *[None] * len(record.authors)],
        )
        rows.add(KEYWORDS, one, keyword=[record.title], scheme="author")
        rows.add(EXTRAS, one, name="version", value=str(record.version))
    if isinstance(record, Person):
        rows.add(PERSONS, one, name=record.names[0])
        rows.add(PERSON_NAMES, np.zeros(len(record.names), int), name=list(record.names))
    return rows.batch


def reduced(folder, records):
    spool = Spool(folder)
    for order, record in enumerate(records):
        spool.add(batch(record, order))
    return Reduced(spool, threads=1)


def origins_of(records):
    """An input for each source of the records. Only dblp is a dump."""
    digest = hashlib.sha256(repr(records).encode()).hexdigest()
    sources = dict.fromkeys(record.source for record in records if not isinstance(record, Reject))
    return [Origin(f"{source}.xml", source, source != "dblp", digest) for source in sources]


def load(db, records, mode=None, prefix="", origins=None, say=print):
    """What was stored, or None if there was nothing to do."""
    with loaders.open_target(db, prefix, say) as target:
        due = loaders.pending(target, origins or origins_of(records), mode)
        return loaders.store(target, reduced(target.scratch, records), due, mode) if due else None


def ask(db, sql, *parameters):
    with loaders.connect(db) as database:
        return [tuple(row.values()) for row in database.query(sql, parameters).read_all().to_pylist()]


def content(db, prefix="", names=CONTENT):
    """The rows of the tables and views, in no order."""
    with loaders.connect(db, prefix) as database:
        tables = {name: database.query(f"SELECT * FROM {database.name(name)}").read_all() for name in names}
    return {name: Counter(tuple(row.values()) for row in rows.to_pylist()) for name, rows in tables.items()}


def as_user(db, *statements):
    """Change a database without bibmill."""
    place = loaders.locate(db)
    if isinstance(place, loaders.Address) and place.scheme == "postgresql":
        import psycopg

        with (
            psycopg.connect(db, dbname="postgres", autocommit=True) as server,
            suppress(psycopg.errors.DuplicateDatabase),
        ):
            server.execute(f"CREATE DATABASE {place.database}")
        connection = psycopg.connect(db, autocommit=True)
    elif isinstance(place, loaders.Address):
        import pymysql

        connection = pymysql.connect(host=place.host, port=place.port, user="root", autocommit=True, ssl_disabled=True)
        statements = (f"CREATE DATABASE IF NOT EXISTS {place.database}", f"USE {place.database}", *statements)
    else:
        import duckdb

        connection = duckdb.connect(place)
    with connection, connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
