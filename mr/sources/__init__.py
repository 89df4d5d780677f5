"""The bibliographic sources, a file each. The first that claims an input reads it."""

from mr.sources import arxiv, dblp, jats, medline, oai, pubmed
from mr.sources.exports import bibtex, endnote_xml, tagged
from mr.sources.source import Format, Profile

PROFILES: tuple[Profile | Format, ...] = (
    *(module.PROFILE for module in (dblp, pubmed, arxiv, oai, jats, endnote_xml)),
    *tagged.FORMATS,
    medline.FORMAT,
    bibtex.FORMAT,
)
