"""The numbers that databases give their records: PMIDs, arXiv ids, accession and patent numbers."""

import pyarrow as pa
import pyarrow.compute as pc

from mr.model.batch import Records

_PATENT_FIELDS = ("sn", "m1", "%@", "pn", "isbn", "number", "patent number")
_IN_COLUMNS = (
    ("pmid", "id", r"^pmid:(?P<it>\d+)$"),
    ("pmid", "url", r"(?:pubmed\.ncbi\.nlm\.nih\.gov|/pubmed)/(?P<it>\d+)"),
    ("arxiv", "id", r"^arxiv:(?P<it>.+)$"),
    ("arxiv", "url", r"arxiv\.org/(?:abs|pdf)/(?P<it>[a-z.-]*/?[\d.]*\d)"),
    ("arxiv", "doi", r"^10\.48550/arxiv\.(?P<it>.+)$"),
)
_IN_EXTRAS = {
    "pmid": r"(?:^|[:/])(?P<it>[1-9]\d*)/?$",
    "arxiv": r"(?P<it>[a-z.-]*/\d{7}|\d{4}\.\d+)",
    "accession": r"^(?P<it>[^\s;]*\d{5}[^\s;]*)",  # a shorter number is a reference manager's own count
}
_SCHEMA = pa.schema(dict.fromkeys(("id", "scheme", "value"), pa.string()))


def identifiers(records: Records) -> pa.Table:
    """`id`, `scheme` and `value`, from whichever tables and columns are there."""
    publications, found = records["publications"], [_SCHEMA.empty_table()]

    def add(scheme: str, ids: pa.ChunkedArray, texts: pa.ChunkedArray, pattern: str) -> None:
        values = pc.struct_field(pc.extract_regex(texts, pattern), "it")
        found.append(pa.table([ids, pa.repeat(scheme, len(ids)), values], schema=_SCHEMA).drop_null())

    for scheme, column, pattern in _IN_COLUMNS:
        if column in publications.column_names:
            add(scheme, publications["id"], publications[column], pattern)
    if extras := records.get("extras"):
        names = pc.ascii_lower(extras["name"])

        def named(*wanted: str) -> pa.Table:
            return extras.select(["record_id", "value"]).filter(pc.is_in(names, pa.array(wanted)))

        for scheme, pattern in _IN_EXTRAS.items():
            rows = named(scheme)
            add(scheme, rows["record_id"], rows["value"], pattern)
        is_patent = pc.match_substring_regex(extras["value"], "(?i)^pat(ent)?$")
        rows = named(*_PATENT_FIELDS)
        rows = rows.filter(pc.is_in(rows["record_id"], extras["record_id"].filter(is_patent)))
        add("patent", rows["record_id"], pc.replace_substring_regex(rows["value"], r"\W", ""), r"(?P<it>\d{4,})")
    return pa.concat_tables(found)
