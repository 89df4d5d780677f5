"""The views over the bibliographic tables. `{publications}` and the like stand for the tables' names."""

from mr.model.derived import WORK_FIELDS
from mr.model.tables import PUBLICATIONS

# The one definition of who is credited with what. `{columns}` and `{where}` may speak of the work `p` and the
# authorship `a`. It neither groups nor sorts, so a server folds it into the outer query and uses its indexes.
_CREDITS = """
SELECT a.publication_id, a.position, COALESCE(c.author, alias.author, a.name) AS author {columns}
FROM {works} p
JOIN {authorships} a ON a.publication_id = p.id
LEFT JOIN {bibmill_credits} c ON c.publication_id = a.publication_id AND c.position = a.position
LEFT JOIN {bibmill_aliases} alias ON alias.name = CASE WHEN p.source = 'dblp' THEN a.name END
{joins}
WHERE a.role = 'author' AND {where}
"""
CHOSEN_CREDITS_SQL = _CREDITS.replace("{joins}", "")

# The dblp person of each name that exactly one person lists.
_LISTED = """
LEFT JOIN (
    SELECT n.name, n.person_id FROM {person_names} n
    LEFT JOIN {person_names} other
        ON other.name = n.name AND (other.person_id <> n.person_id OR other.position < n.position)
    WHERE other.name IS NULL
) listed ON listed.name = CASE WHEN p.source = 'dblp' THEN a.name END
"""
CREDITS_SQL = (
    _CREDITS.replace("{columns}", ", COALESCE(c.person_id, listed.person_id) AS person_id")
    .replace("{works}", "(SELECT id, source FROM {publications} WHERE duplicate_of IS NULL)")
    .replace("{joins}", _LISTED)
    .replace("{where}", "1 = 1")
)

# The `shares` that AUTHOR_YEAR_SQL takes, of credits that come with their `year`.
SHARES_SQL = """(
SELECT author, year, position, publication_id AS paper, COUNT(*) OVER (PARTITION BY publication_id) AS team
FROM {credits} c
) shares"""

_WORK_COLUMNS = ", ".join(
    f"COALESCE(f.{name}, p.{name}) AS {name}" if name in WORK_FIELDS.names[1:] else f"p.{name}"
    for name in PUBLICATIONS.names
    if name != "duplicate_of"
)
WORKS_SQL = f"""
SELECT {_WORK_COLUMNS}
FROM {{publications}} p LEFT JOIN {{bibmill_filled}} f ON f.id = p.id
WHERE p.duplicate_of IS NULL
"""

# What `bibmill_references.place` is for a publication `p`.
PLACE_SQL = """UPPER(CONCAT(
    p.year, ' ', p.volume, ' ', TRIM(LEFT(p.pages, POSITION('-' IN CONCAT(REPLACE(p.pages, '–', '-'), '-')) - 1))
))"""
# REGEXP_REPLACE is the one function of regular expressions that every database has.
_CITED_BY_TEXT = f"""
    SELECT r.publication_id, r.position, MIN(p.id) FROM {{publications}} p
    JOIN {{bibmill_references}} r ON r.place = {PLACE_SQL}
    JOIN {{authorships}} a ON a.publication_id = p.id AND a.role = 'author' AND a.position = 1
    WHERE REGEXP_REPLACE(LOWER(a.name), r.author, '') <> LOWER(a.name)
    GROUP BY r.publication_id, r.position
    HAVING MIN(COALESCE(p.duplicate_of, p.id)) = MAX(COALESCE(p.duplicate_of, p.id))
"""
# A reference finds a record by its id, by a DOI that only one work has, by the id that an export gives it, or by a
# first author, year, volume and page that only one work has.
CITED_RECORDS_SQL = """(
    SELECT publication_id, position, cited_id AS id FROM {citations}
    UNION ALL
    SELECT c.publication_id, c.position, p.id FROM {citations} c JOIN {publications} p ON p.doi = c.doi
    WHERE NOT EXISTS (
        SELECT 1 FROM {publications} other
        WHERE other.doi = p.doi AND COALESCE(other.duplicate_of, other.id) <> COALESCE(p.duplicate_of, p.id)
    )
    UNION ALL
    SELECT c.publication_id, c.position, e.record_id FROM {citations} c JOIN (
        SELECT DISTINCT record_id, LEFT(CONCAT(CASE
            WHEN name = 'pmid' THEN 'pmid:' WHEN LEFT(value, 1) = 'W' THEN 'openalex:'
            WHEN LEFT(value, 4) = 'pub.' THEN 'dimensions:' ELSE 'lens:' END, value), 100) AS cited_id
        FROM {extras} WHERE name IN ('pmid', 'accession')
    ) e ON e.cited_id = c.cited_id
    UNION ALL {by_text}
) found""".replace("{by_text}", _CITED_BY_TEXT)
_WORK_CITATIONS_SQL = f"""
SELECT DISTINCT COALESCE(a.duplicate_of, a.id) AS citing, COALESCE(b.duplicate_of, b.id) AS cited
FROM {CITED_RECORDS_SQL}
JOIN {{publications}} a ON a.id = found.publication_id JOIN {{publications}} b ON b.id = found.id
WHERE COALESCE(a.duplicate_of, a.id) <> COALESCE(b.duplicate_of, b.id)
"""

_DOCUMENTS_SQL = f"""
SELECT p.type AS doc_type,
    (SELECT {{joined}} FROM {{authorships}} a WHERE a.publication_id = p.id AND a.role = 'author' LIMIT 1)
    AS doc_authors,
    p.title AS doc_title, p.year AS doc_year
FROM ({WORKS_SQL}) p
"""

# A record that `bibmill_traces` does not list is from its source's unlisted load. A database from format 1 can have
# several of those, and then the input is not known.
_RECORD_INPUTS_SQL = """
SELECT p.id AS record_id, l.number AS load_number, l.input
FROM {publications} p
LEFT JOIN {bibmill_traces} t ON t.record_id = p.id
LEFT JOIN (
    SELECT source, MAX(number) AS number FROM {loads} WHERE unlisted GROUP BY source HAVING COUNT(*) = 1
) dump ON dump.source = p.source
LEFT JOIN {loads} l ON l.number = COALESCE(NULLIF(t.load_number, 0), dump.number)
"""

VIEWS = {"works": WORKS_SQL, "credits": CREDITS_SQL, "documents": _DOCUMENTS_SQL}
VIEWS |= {"record_inputs": _RECORD_INPUTS_SQL, "work_citations": _WORK_CITATIONS_SQL}
