"""Time merging 30,000 records into 5 million, beside the load that stored those 5 million.

    python -m benchmarks.merge [duckdb] [mariadb] [--records N] [--buffer-pool SIZE] [--folder DIR]

Two merges follow the first load. The first is a dblp update drawn evenly from the whole dump: half of its records
are new, half replace stored ones, and all have another year, so every credit moves. The second is a PubMed file, half
of whose articles are duplicates of stored ones, by DOI or else by title. Then `author_year` is checked.
"""

import argparse
import html
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import loaders
from benchmarks.generate import SECTIONS, generate
from benchmarks.timing import BIBMILL, Contender, compare, machine, table
from tests.servers import Server

MERGED = 30_000
RECORD = re.compile(rb"<(article|inproceedings|www) mdate.*?</\1>", re.DOTALL)
ARTICLE = """<PubmedArticle><MedlineCitation><PMID Version="1">{pmid}</PMID><Article>
<Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue><Title>A Journal</Title></Journal>
<ArticleTitle>{title}</ArticleTitle><AuthorList>{authors}</AuthorList></Article></MedlineCitation>
<PubmedData><ArticleIdList>{doi}</ArticleIdList></PubmedData></PubmedArticle>
"""
TOTALS = """
SELECT (SELECT SUM(first_author_papers) FROM author_year) AS counted,
       (SELECT COUNT(*) FROM publications JOIN authorships ON publication_id = id
        WHERE role = 'author' AND position = 1 AND duplicate_of IS NULL) AS credited,
       (SELECT COUNT(duplicate_of) FROM publications) AS duplicates
"""


def sampled(dump: Path, seed: int) -> Iterator[str]:
    """Records from random places of the dump, each once."""
    chance, size, seen = random.Random(seed), dump.stat().st_size, set()
    with dump.open("rb") as file:
        while True:
            start = file.seek(chance.randrange(size))
            if (found := RECORD.search(file.read(8192))) and start + found.start() not in seen:
                seen.add(start + found.start())
                yield found[0].decode()


def write_update(dump: Path, path: Path) -> None:
    with path.open("w", encoding="ascii") as file:
        file.write("<dblp>\n")
        for number, record in zip(range(MERGED), sampled(dump, 1), strict=False):
            record = re.sub(r"<year>(\d+)", lambda year: f"<year>{int(year[1]) + 1}", record)
            file.write(re.sub(r'( key="[^"]*)', r"\1-new", record) if number % 2 else record)
        file.write("</dblp>\n")


def write_pubmed(dump: Path, path: Path) -> None:
    def texts(tag: str, record: str) -> list[str]:
        found = re.findall(rf"<{tag}\b[^>]*>(.*?)</{tag}>", record)
        return [html.escape(html.unescape(re.sub("<.*?>", "", text))) for text in found]

    papers = (record for record in sampled(dump, 2) if "<year>" in record)
    with path.open("w", encoding="utf-8") as file:
        file.write("<PubmedArticleSet>\n")
        for pmid, record in zip(range(1, MERGED + 1), papers, strict=False):
            names = (re.sub(r" \d{4}$", "", name).rpartition(" ") for name in texts("author", record))
            authors = (
                f"<Author><LastName>{last}</LastName><ForeName>{fore}</ForeName></Author>" for fore, _, last in names
            )
            dois = re.findall(r"doi\.org/([^<]*)", record)[:1] if pmid % 4 == 0 else []
            file.write(
                ARTICLE.format(
                    pmid=pmid,
                    year=texts("year", record)[0],
                    title=texts("title", record)[0].lower() + " Revisited." * (pmid % 2),
                    authors="".join(authors),
                    doi="".join(f'<ArticleId IdType="doi">{doi}</ArticleId>' for doi in dois),
                )
            )
        file.write("</PubmedArticleSet>\n")


def measure(db: str, dump: Path, update: Path, pubmed: Path) -> None:
    loads = {"first load": [dump], "dblp update": [update, "--merge"], "PubMed file": [pubmed]}
    print(table(compare([Contender(name, [BIBMILL, "load", *rest, "--db", db]) for name, rest in loads.items()], 1)))
    with loaders.connect(db) as database:
        (totals,) = database.query(TOTALS).read_all().to_pylist()
    if totals["counted"] != totals["credited"]:
        sys.exit(f"author_year is wrong: {totals}")
    print(f"\n{totals['duplicates']:,} duplicates; `author_year` counts all {totals['credited']:,} first authors.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="duckdb and mariadb unless given")
    parser.add_argument("--records", type=int, default=5_000_000, help="about how many the first load stores")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir()), help="keeps the dump for next time")
    parser.add_argument("--buffer-pool", default="8G", help="InnoDB's memory; 5 million records take 7 GB")
    arguments = parser.parse_args()
    megabytes = round(arguments.records / sum(SECTIONS.values()))
    dump = arguments.folder / f"dblp-{megabytes}mb.xml"
    if not dump.exists():
        generate(dump, megabytes)
    print(f"{machine()}. Goals: the update at most 0.10 of the first load, the matching of PubMed at most 0.20.")
    sizes = (f"--innodb-buffer-pool-size={arguments.buffer_pool}", "--innodb-log-file-size=1G")
    for kind in arguments.targets or ("duckdb", "mariadb"):
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=arguments.folder)))
            write_update(dump, scratch / "update.xml")
            write_pubmed(dump, scratch / "pubmed.xml")
            db = str(scratch / "merge.duckdb") if kind == "duckdb" else stack.enter_context(Server(kind, *sizes)).url()
            print(f"\n## {MERGED:,} records into {arguments.records:,} in {kind}\n")
            measure(db, dump, scratch / "update.xml", scratch / "pubmed.xml")


if __name__ == "__main__":
    main()
