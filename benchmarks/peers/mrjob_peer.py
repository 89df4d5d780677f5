"""What a user would write instead: a plain mrjob job with Hadoop's XML reader, lxml and a pair per row.

usage: mrjob_peer.py -r hadoop INPUT --step-output-dir TABLES --output-dir AUTHOR_YEAR

It reads a dump of articles only, so it has no aliases to fold. It is given every easy advantage: pairs are raw
text, not JSON, and the tables stay in the first step's output and are not carried through the second.
"""

import json
import re
from html.entities import name2codepoint
from urllib.parse import unquote

from lxml import etree
from mrjob.job import MRJob
from mrjob.protocol import BytesProtocol, BytesValueProtocol
from mrjob.step import MRStep

COLUMNS = {"title", "year", "journal", "volume", "number", "pages"}
ENTITY = re.compile(rb"&(\w+);")
RESOLVER = re.compile(r"https?://(?:dx\.)?doi\.org/(.*)")


def numeric(entity):
    return b"&#%d;" % name2codepoint[entity[1].decode()]


def line(*values):
    return "\t".join(["\\N" if v is None else str(v).replace("\\", "\\\\") for v in values]).encode()


class Plain(MRJob):
    HADOOP_INPUT_FORMAT = "org.apache.hadoop.streaming.StreamInputFormat"
    INPUT_PROTOCOL = BytesValueProtocol
    INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = BytesProtocol

    def steps(self):
        reader = {
            "stream.recordreader.class": "org.apache.hadoop.streaming.StreamXmlRecordReader",
            "stream.recordreader.begin": "<article ",
            "stream.recordreader.end": "</article>",
        }
        return [
            MRStep(mapper_init=self.start, mapper=self.parse, reducer=self.newest, jobconf=reader),
            MRStep(mapper=self.credits, reducer=self.author_year),
        ]

    def start(self):
        self.lines = []

    def parse(self, _, text):
        self.lines.append(text)
        if not text.endswith(b"</article>\t"):
            return
        record = etree.fromstring(ENTITY.sub(numeric, b"\n".join(self.lines)))
        self.lines = []
        key, modified = record.get("key"), record.get("mdate")
        found, authors, links, rows = {}, [], [], []
        for position, field in enumerate(record, 1):
            value = " ".join(("".join(field.itertext()) if len(field) else field.text or "").split()) or None
            if field.tag == "author":
                authors.append((value, field.get("orcid")))
            elif field.tag in COLUMNS and field.tag not in found:
                found[field.tag] = value
            else:
                attributes = dict(field.attrib) and json.dumps(dict(field.attrib), ensure_ascii=False)
                rows.append(("extras", key, position, field.tag, value, attributes or None))
                if field.tag == "ee":
                    links.append(value)
        year, get = found.get("year"), found.get
        firsts = {}
        for position, (name, orcid) in enumerate(authors, 1):
            papers = int(firsts.setdefault(name, position) == position)  # a name that is listed twice counts once
            unstated = (None,) * 4
            rows.append(("authorships", key, "author", position, name, orcid, *unstated, year, len(authors), papers))
        doi = next((unquote(at[1]).lower() for at in map(RESOLVER.match, links) if at), None)
        venue_key = "/".join(key.split("/")[:2]) if key.startswith(("conf/", "journals/")) else None
        main = (key, "dblp", "article", record.get("publtype"), get("title"), year, get("journal"), venue_key)
        details = (get("volume"), get("number"), get("pages"), doi, links[0] if links else None, None, modified, None)
        for row in [("publications", *main, *details, None), *rows]:
            yield key.encode(), line(modified, *row)

    def newest(self, _, rows):
        rows = [row.split(b"\t", 2) for row in rows]
        last = max(modified for modified, _, _ in rows)
        for modified, table, row in rows:
            if modified == last:
                yield table, row

    def credits(self, table, row):
        if table == b"authorships":
            _, _, position, name, *_, year, team, papers = row.split(b"\t")
            yield name + b"|" + year, b" ".join((position, team, papers))

    def author_year(self, key, shares):
        papers = firsts = billionths = 0
        for share in shares:
            position, team, counted = share.split()
            papers, firsts = papers + int(counted), firsts + (position == b"1")
            billionths += int(1e9 / int(team) + 0.5)
        name, _, year = key.rpartition(b"|")
        yield name, year + b"\t" + line(papers, firsts, billionths / 1e9)


if __name__ == "__main__":
    Plain.run()
