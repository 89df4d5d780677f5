"""What a user would write instead: each peer builds bibmill's tables from a dblp file, its DTD beside it.

usage: peers.py compile_java | sax FILE OUT.duckdb | iterparse FILE OUT.duckdb | jdbc FILE PORT
                | jdbc_postgresql FILE PORT
`jdbc` needs Debian's libmariadb-java and a throwaway MariaDB on 127.0.0.1:PORT, and `jdbc_postgresql` needs
libpostgresql-jdbc-java and a throwaway PostgreSQL.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

TABLES = {
    "publications": [
        "id",
        "type",
        "subtype",
        "title",
        "year",
        "venue",
        "volume",
        "number",
        "pages",
        "doi",
        "url",
        "modified",
    ],
    "authorships": ["publication_id", "role", "position", "name", "orcid"],
    "person_names": ["person_id", "position", "name"],
    "extras": ["record_id", "position", "name", "value"],
}
AUTHOR_YEAR = """CREATE TABLE author_year AS
SELECT coalesce(main.name, a.name) AS author, p.year, count(DISTINCT p.id) AS papers,
       sum(CASE WHEN a.position = 1 THEN 1 ELSE 0 END) AS first_author_papers, sum(1e0 / n.size) AS fractional_papers
FROM authorships a JOIN publications p ON p.id = a.publication_id
JOIN (SELECT publication_id, count(*) AS size FROM authorships GROUP BY 1) n ON n.publication_id = p.id
LEFT JOIN person_names other ON other.name = a.name AND other.position > 1
LEFT JOIN person_names main ON main.person_id = other.person_id AND main.position = 1
WHERE a.role = 'author' GROUP BY 1, 2"""
CLASSES = Path(__file__).with_name("classes")
DRIVERS = "/usr/share/java/mariadb-java-client.jar:/usr/share/java/postgresql.jar"
JAVA = ["java", "-Xmx1G", "-cp", f"{CLASSES}:{DRIVERS}", "SaxPeer"]
# bibmill's indexes, on those of its columns that the peer has.
POSTGRESQL_INDEXES = [
    "UNIQUE INDEX ON publications (id)",
    "INDEX ON publications USING spgist (doi)",
    "INDEX ON publications USING spgist (venue)",
    "INDEX ON authorships (publication_id)",
    "INDEX ON authorships USING spgist (name)",
    "INDEX ON person_names (person_id)",
    "INDEX ON person_names USING spgist (name)",
    "INDEX ON extras (record_id)",
]


def compile_java():
    subprocess.run(["javac", "-d", CLASSES, Path(__file__).with_name("SaxPeer.java")], check=True)


def sql_type(column):
    return "INTEGER" if column in ("year", "position") else "TEXT"


def sax(source, target):
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(target) as db:
        subprocess.run([*JAVA, source, folder], check=True)
        for table, columns in TABLES.items():
            types = {column: sql_type(column) for column in columns}
            dialect = f"delim='\t', quote='', header=false, auto_detect=false, columns={types}"
            db.execute(f"CREATE TABLE {table} AS FROM read_csv('{folder}/{table}.tsv', {dialect})")
        db.execute(AUTHOR_YEAR)


def iterparse(source, target):
    import pyarrow
    from lxml import etree

    db = duckdb.connect(target)
    rows = {table: [] for table in TABLES}
    for table, columns in TABLES.items():
        db.execute(f"CREATE TABLE {table} ({', '.join(f'{c} {sql_type(c)}' for c in columns)})")

    def flush():
        for table, pending in rows.items():
            if pending:
                columns = dict(zip(TABLES[table], zip(*pending, strict=True), strict=True))
                db.from_arrow(pyarrow.table(columns)).insert_into(table)
                pending.clear()

    kinds = [
        "article",
        "inproceedings",
        "proceedings",
        "book",
        "incollection",
        "phdthesis",
        "mastersthesis",
        "www",
        "data",
    ]
    wanted = {"title", "year", "journal", "booktitle", "school", "volume", "number", "pages"}
    for _, record in etree.iterparse(source, tag=kinds, load_dtd=True, resolve_entities=True):
        key, found, links, authors = record.get("key"), {}, [], 0
        is_person = key.startswith("homepages/")
        for position, child in enumerate(record):
            tag, value = child.tag, "".join(child.itertext()) if len(child) else child.text
            if tag in ("author", "editor"):
                authors += 1
                if is_person:
                    rows["person_names"].append((key, authors, value))
                else:
                    rows["authorships"].append((key, tag, authors, value, child.get("orcid")))
            elif tag in wanted and tag not in found:
                found[tag] = value
            else:
                rows["extras"].append((key, position, tag, value))
                if tag == "ee":
                    links.append(value)
        if not is_person:
            doi = next((link[16:].lower() for link in links if link.startswith("https://doi.org/")), None)
            venue = found.get("journal") or found.get("booktitle") or found.get("school")
            rows["publications"].append(
                (
                    key,
                    record.tag,
                    record.get("publtype"),
                    found.get("title"),
                    found.get("year"),
                    venue,
                    found.get("volume"),
                    found.get("number"),
                    found.get("pages"),
                    doi,
                    links[0] if links else None,
                    record.get("mdate"),
                )
            )
        record.clear()
        while record.getprevious() is not None:
            del record.getparent()[0]
        if len(rows["authorships"]) > 200_000:
            flush()
    flush()
    db.execute(AUTHOR_YEAR)
    db.close()


def jdbc(source, port):
    import pymysql

    cursor = pymysql.connect(host="127.0.0.1", port=int(port), user="root", autocommit=True).cursor()
    for sql in ("DROP DATABASE IF EXISTS peer", "CREATE DATABASE peer COLLATE utf8mb4_bin", "USE peer"):
        cursor.execute(sql)
    for table, columns in TABLES.items():
        short = dict.fromkeys((columns[0], "name"), "VARCHAR(255)")
        cursor.execute(f"CREATE TABLE {table} ({', '.join(f'{c} {short.get(c, sql_type(c))}' for c in columns)})")
    subprocess.run(
        [*JAVA, source, f"jdbc:mariadb://127.0.0.1:{port}/peer?user=root&rewriteBatchedStatements=true"], check=True
    )
    for table, columns in TABLES.items():
        by_name = ", ADD INDEX (name)" if table in ("authorships", "person_names") else ""
        cursor.execute(f"ALTER TABLE {table} ADD INDEX ({columns[0]}){by_name}")
    cursor.execute(AUTHOR_YEAR)


def jdbc_postgresql(source, port):
    import psycopg

    with psycopg.connect(f"postgresql://postgres@127.0.0.1:{port}/postgres", autocommit=True) as server:
        server.execute("CREATE DATABASE peer")
    db = psycopg.connect(f"postgresql://postgres@127.0.0.1:{port}/peer", autocommit=True)
    for table, columns in TABLES.items():
        definitions = ", ".join(f"{c} {sql_type(c)}" for c in columns).replace("TEXT", 'TEXT COLLATE "C"')
        db.execute(f"CREATE TABLE {table} ({definitions})")
    options = "user=postgres&reWriteBatchedInserts=true&stringtype=unspecified"
    subprocess.run([*JAVA, source, f"jdbc:postgresql://127.0.0.1:{port}/peer?{options}"], check=True)
    for index in POSTGRESQL_INDEXES:
        db.execute(f"CREATE {index}")
    db.execute("ANALYZE")
    db.execute(AUTHOR_YEAR.replace("1e0", "1::FLOAT8"))
    db.execute("CREATE INDEX ON author_year USING spgist (author)")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
