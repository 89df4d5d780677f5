"""EndNote's XML export, which Zotero and Mendeley write too."""

import re
from collections import defaultdict

import numpy as np

from mr.clean.publications import to_batch
from mr.model.arrays import Index
from mr.model.batch import Batch
from mr.sources.exports.mapping import publication_of
from mr.sources.exports.sites import NOTES
from mr.sources.exports.tags import Tags
from mr.sources.source import Head, Profile
from mr.xmlscan.elements import Elements
from mr.xmlscan.layout import Layout

_TAGS = Tags(
    type="ref-type",
    genre="work-type",
    title="title",
    authors="authors",
    secondary_authors="secondary-authors",
    year="year",
    date="pub-dates",
    venue="secondary-title|periodical/full-title|alt-title",
    publisher="publisher",
    volume="volume",
    number="number|issue",
    pages="pages",
    doi="electronic-resource-num",
    url="related-urls|web-urls",
    abstract="abstract",
    keywords="keywords",
    addresses="auth-address",
    pmcid="custom2",
    accession="accession-num",
    issn="isbn",
    isbn="isbn",
    within={"notes": NOTES},
)
_ITEMS = ("author", "url", "keyword", "date")  # these are named for their list
_NUMBERED = {"5": "Book Section", "6": "Book", "10": "Conference", "28": "Book", "32": "Thesis", "47": "Conference"}
_START = re.compile(
    rb"(?:<xml>\s*)?<records>\s*<record>\s*<(?:database|source-app|rec-number|ref-type|contributors|titles)[\s>]"
)


def claims(head: Head) -> bool:
    return _START.match(head.body) is not None and (head.root == "xml" or b"<ref-type" in head.body)


def rows(records: Elements, orders: Index) -> Batch:
    """A record at a time, since a library is small and its values must be those of the other exports."""
    found = records.find("//*")
    found = found[~found.named("style", "i", "b", "em", "sub", "sup")]
    is_parent = np.isin(found.index, records.nodes.parent.take(found.index))
    leaves = found[~is_parent]
    parents = Elements(records.nodes, records.nodes.parent.take(leaves.index))
    columns = (leaves.tags(), parents.tags(), leaves.text(), leaves.attribute("name"))
    fields = defaultdict(list)
    for owner, tag, parent, text, name in zip(leaves.owners.tolist(), *(c.to_pylist() for c in columns), strict=True):
        if tag == "ref-type":
            text = name or _NUMBERED.get(text, text)
        tag = parent if tag in _ITEMS else f"{parent}/{tag}" if parent.endswith("periodical") else tag
        fields[owner].append((tag, (text or "").replace("\r", "\n")))
    return to_batch([publication_of(fields[number], _TAGS) for number in range(len(records))], orders)


PROFILE = Profile("endnote-xml", "file", True, Layout(frozenset({"record"}), nests=False), claims, rows, kind="export")
