"""The first author, year, volume and page of references that are only text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from mr.clean.values import each_distinct
from mr.model.derived import REFERENCES
from mr.model.streams import chunks
from mr.model.tables import CITATIONS

_YEAR = r"(?P<year>(?:1[6-9]|20)\d\d)"
_VOLUME = r"(?P<volume>\d{1,4}[A-Z]?)"
_ISSUE = r"(?: ?\([^()]{1,20}\)| (?:Suppl|Pt)\.? ?\w{0,3})?"
_PAGE = r"(?P<page>[A-Za-z]{0,2}\d{1,9})\b"

# In each list the first pattern that is found counts.
_PAGES = (
    rf"; ?{_VOLUME}{_ISSUE} ?: ?{_PAGE}",  # PubMed: 2013;86(2):1978-90
    rf", V{_VOLUME}, [Pp]{_PAGE}",  # Web of Science and Crossref: V86, P1978
    rf"(?:, |[Vv]ol\. ?){_VOLUME}{_ISSUE}(?:, (?:no\. ?|Suppl )?\d[\d/-]*)?, pp?\. ?{_PAGE}",  # Scopus, IEEE: pp. 1978
    rf" {_VOLUME}{_ISSUE}[:,] ?{_PAGE} ?[-–] ?[A-Za-z]{{0,2}}\d",  # APA, Nature and Springer: 86(2), 1978–1990
    rf" {_VOLUME}{_ISSUE}: ?{_PAGE}",
)
_YEARS = (
    rf"\b{_YEAR}(?: [A-Z][a-z]{{2}}[\w -]{{0,10}})?; ?\d",
    rf"\({_YEAR}[a-z]?\)",
    rf"[,.] {_YEAR}[a-z]?(?:[,.]|$)",
)

_INITIALS = r"(?:[. -]{0,2}\p{Lu}){0,2}"
_PARTICLES = r"(?i:(?:van|von|de[lnr]?|d[aiou]s?|l[ae]|te[nr]|[ae]l)[ -])+"
# One word of the family name is enough, and unlike the whole name it is written alike everywhere.
_AUTHOR = (
    rf"^[\[\d\]. ]*(?:(?P<before>\p{{Lu}}){_INITIALS}\.? ?(?P<last>\p{{Lu}}\p{{Ll}}\pL*)"
    rf"|(?:{_PARTICLES}(?P<main>\pL\p{{Ll}}\pL*|\pL{{4,}})|(?P<first>\pL['’]?\pL+))"
    rf"(?:-\pL+)*(?:,? (?P<after>\p{{Lu}}){_INITIALS}(?:[^\pL]|$))?)"
)
_ACCENTED = "À-ž"


def references_of(citations: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    # The patterns take 15 ms to compile, and each makes a copy of the texts.
    for rows in chunks(map(_only_text, citations), CITATIONS.schema, megabytes=8):
        yield from read_references(rows).to_batches()


def _only_text(citations: pa.RecordBatch | pa.Table) -> pa.RecordBatch | pa.Table:
    unidentified = pc.and_(citations["cited_id"].is_null(), citations["doi"].is_null())
    return citations.filter(pc.and_(unidentified, citations["text"].is_valid()))


def read_references(citations: pa.RecordBatch | pa.Table) -> pa.Table:
    """The rows of REFERENCES for some rows of `citations`."""
    rows = pa.table(_only_text(citations))
    if not rows:
        return REFERENCES.schema.empty_table()
    pages = _first_found(rows["text"].cast(pa.string()).combine_chunks(), _PAGES)
    rows, pages = rows.filter(pages.is_valid()), pages.drop_null()
    texts = rows["text"].cast(pa.string()).combine_chunks()
    years = pc.struct_field(_first_found(texts, _YEARS), "year")
    places = pc.ascii_upper(pc.binary_join_element_wise(years, *pages.flatten(), " "))
    before, last, main, first, after = pc.extract_regex(pc.utf8_slice_codeunits(texts, 0, 60), _AUTHOR).flatten()
    names = pc.binary_join_element_wise(before, after, " ", last, main, first, "")
    columns = [rows["publication_id"], rows["position"], places, each_distinct(names, _name_pattern, pa.string())]
    return pa.table(columns, REFERENCES.names).cast(REFERENCES.schema).drop_null()


def _first_found(texts: pa.Array, patterns: tuple[str, ...]) -> pa.StructArray:
    found = pc.extract_regex(texts, patterns[0])
    if not found.null_count or len(patterns) == 1:
        return found
    return pc.coalesce(found, _first_found(pc.if_else(found.is_null(), texts, None), patterns[1:]))


def _name_pattern(name: str) -> str | None:
    """`J Müller` gives a regular expression that finds `jan muller` and `j. müller`. The databases share no way to drop
    accents, so any accented letter may stand for a letter."""
    initial, word = re.sub("[^a-z? ]", "", "".join(map(_plain, name)).lower()).split(" ")
    if word.count("?") * 2 >= len(word):
        return None
    start = f"(^| )[{initial}{_ACCENTED}].*[ .'’-]" if initial else "(^|[ .'’-])"
    return start + "[ '’-]?".join(f"[{letter}{_ACCENTED}]" for letter in word) + "($|[ ,-])"


def _plain(letter: str) -> str:
    """The letter without its accent, or `?` for one such as ø."""
    base = unicodedata.normalize("NFD", letter)[0]
    return base if base.isascii() or not base.isalpha() else "?"
