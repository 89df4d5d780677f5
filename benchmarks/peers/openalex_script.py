"""The usual way with OpenAlex's snapshot: `json.loads` on each line, and a CSV file for each table.

usage: openalex_script.py 'GLOB_OF_GZIPPED_JSON_LINES' OUT_FOLDER
"""

import csv
import glob
import gzip
import json
import sys
from contextlib import ExitStack
from pathlib import Path


def rows(work):
    id, location, biblio = work["id"], work.get("primary_location") or {}, work.get("biblio") or {}
    index = work.get("abstract_inverted_index") or {}
    abstract = " ".join(word for _, word in sorted((n, word) for word, places in index.items() for n in places))
    venue = (location.get("source") or {}).get("display_name")
    own = (work.get(name) for name in ("type", "title", "publication_year", "doi", "updated_date", "cited_by_count"))
    yield "publications", [id, *own, venue, *biblio.values(), location.get("landing_page_url"), abstract]
    for position, each in enumerate(work["authorships"], 1):
        author, written = each.get("author") or {}, "; ".join(each.get("raw_affiliation_strings") or ())
        yield "authorships", [id, position, each.get("raw_author_name"), author.get("id"), author.get("orcid"), written]
        for place in each.get("institutions") or ():
            yield "affiliations", [id, position, *map(place.get, ("display_name", "ror", "country_code"))]
    for keyword in work["keywords"] + work["topics"]:
        yield "keywords", [id, keyword["display_name"]]
    for position, cited in enumerate(work["referenced_works"], 1):
        yield "citations", [id, position, cited]


Path(sys.argv[2]).mkdir()
with ExitStack() as files:
    writers = {
        name: csv.writer(files.enter_context(Path(sys.argv[2], f"{name}.csv").open("w", encoding="utf-8", newline="")))
        for name in ("publications", "authorships", "affiliations", "keywords", "citations")
    }
    for name in glob.glob(sys.argv[1]):  # noqa: PTH207
        with gzip.open(name) as lines:
            for line in lines:
                for table, row in rows(json.loads(line)):
                    writers[table].writerow(row)
