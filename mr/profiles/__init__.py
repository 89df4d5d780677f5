"""The bibliographic sources, a file each. The first that claims an input reads it."""

from mr.profiles import arxiv, bibtex, dblp, endnote_xml, jats, medline, oai, pubmed, tagged
from mr.source import Format, Profile

PROFILES: tuple[Profile | Format, ...] = (
    *(module.PROFILE for module in (dblp, pubmed, arxiv, oai, jats, endnote_xml)),
    *tagged.FORMATS,
    medline.FORMAT,
    bibtex.FORMAT,
)
