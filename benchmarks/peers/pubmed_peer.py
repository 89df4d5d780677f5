"""pubmed_parser with a process per core: `pubmed_peer.py DATABASE FILE...`, or `-` in place of DATABASE to only parse.

Each process turns a file's articles into one Arrow table and a Parquet file, and DuckDB makes the tables from those,
so that Python never loops over authors, keywords or references a second time.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pubmed_parser

TABLES = """
CREATE TABLE publications AS
    SELECT * EXCLUDE (authors, mesh_terms, keywords, "references", grant_ids), pubdate::INT AS year FROM articles;
CREATE TABLE authorships AS
    SELECT pmid, generate_subscripts(authors, 1) AS position, unnest(authors, recursive := true) FROM articles;
CREATE TABLE keywords AS
    SELECT pmid, unnest(string_split(nullif(mesh_terms, ''), '; ')) AS keyword, 'mesh' AS scheme FROM articles
    UNION ALL SELECT pmid, unnest(string_split(nullif(keywords, ''), '; ')), 'author' FROM articles;
CREATE TABLE cites AS SELECT pmid AS citing, unnest("references", recursive := true) FROM articles;
CREATE TABLE grants AS SELECT pmid, unnest(grant_ids, recursive := true) FROM articles;
CREATE TABLE author_year AS
    SELECT forename || ' ' || lastname AS author, year, count(DISTINCT pmid) AS papers,
           count(*) FILTER (position = 1) AS first_author_papers, sum(1 / team) AS fractional_papers
    FROM (SELECT *, count(*) OVER (PARTITION BY pmid) AS team FROM authorships) JOIN publications USING (pmid)
    GROUP BY ALL;
"""


def articles(path):
    return pubmed_parser.parse_medline_xml(path, author_list=True, reference_list=True)


def count(path):
    return sum(1 for _ in articles(path))


def convert(path, out):
    import pyarrow as pa
    import pyarrow.parquet as pq

    pq.write_table(pa.Table.from_pylist(list(articles(path))), out, compression="none", row_group_size=5000)


def main(database, *files):
    with ProcessPoolExecutor() as pool, tempfile.TemporaryDirectory() as scratch:
        if database == "-":
            print(sum(pool.map(count, files)))
            return
        list(pool.map(convert, files, [Path(scratch, f"{number}.parquet") for number in range(len(files))]))
        import duckdb

        with duckdb.connect(database) as db:
            db.execute(f"CREATE TEMP VIEW articles AS FROM '{scratch}/*.parquet'; {TABLES}")


if __name__ == "__main__":
    main(*sys.argv[1:])
