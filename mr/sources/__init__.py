"""The bibliographic sources, a file each. The first that claims an input reads it."""

from collections.abc import Sequence

from mr.sources import arxiv, dblp, jats, medline, oai, pubmed
from mr.sources.exports import bibtex, csl, endnote_xml, labelled, ris, tables, wos
from mr.sources.json import arxiv as arxiv_json
from mr.sources.json import crossref, openalex, semantic_scholar, snapshot
from mr.sources.source import Format, Head, Source

PROFILES: tuple[Source, ...] = (
    *(module.PROFILE for module in (dblp, pubmed, arxiv, oai, jats, endnote_xml)),
    pubmed.OLD_PROFILE,
    openalex.SOURCE,
    crossref.SOURCE,
    *semantic_scholar.SOURCES,
    arxiv_json.SOURCE,
    snapshot.DELETIONS,
    ris.FORMAT,
    wos.FORMAT,
    *labelled.FORMATS,
    medline.FORMAT,
    bibtex.FORMAT,
    csl.FORMAT,
    tables.FORMAT,
)


def text_format_of(text: str, besides: Sequence[Format]) -> Format | None:
    """The format of the records that stand in another format's file."""
    head, tried = Head(text.encode()), {format.name for format in besides}
    formats = (source for source in PROFILES if isinstance(source, Format) and source.name not in tried)
    return next((format for format in formats if format.claims(head)), None)
