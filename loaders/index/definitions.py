"""What the index stores, as SQL for every database. Without the index, questions run these on the tables themselves.

`{where}` is a condition on the work `p`.
"""

from loaders.views import CHOSEN_CREDITS_SQL

# The texts that a search reads. Each column after the year is a field.
TEXTS_SQL = {
    "publications": """
SELECT {work} AS work, p.year, r.title, r.abstract
FROM {publications} r JOIN {works} p ON p.id = COALESCE(r.duplicate_of, r.id) WHERE {where}
""",
    "keywords": """
SELECT {work} AS work, p.year, k.keyword FROM {keywords} k JOIN {publications} r ON r.id = k.publication_id
JOIN {works} p ON p.id = COALESCE(r.duplicate_of, r.id) WHERE {where}
""",
}

# The fields whose absence the report counts.
REPORTED = ("title", "year", "venue", "pages", "doi", "url", "abstract")
_PRESENT = " + ".join(f"CASE WHEN p.{name} IS NULL THEN 0 ELSE {1 << bit} END" for bit, name in enumerate(REPORTED))
PROFILE_SQL = f"""
SELECT p.id, p.year, p.type, p.source, COUNT(a.position) AS team, {_PRESENT} AS present
FROM {{works}} p LEFT JOIN {{authorships}} a ON a.publication_id = p.id AND a.role = 'author'
WHERE {{where}} GROUP BY p.id, p.year, p.type, p.source, present
"""

# What finds a person besides their label, each as `id` of the work or home page that says so, `name` and `author`.
_WRITTEN = """
SELECT COALESCE(r.duplicate_of, r.id) AS id, a.{column} AS name, c.author FROM {{bibmill_credits}} c
JOIN {{authorships}} a ON a.publication_id = c.publication_id AND a.position = c.position AND a.role = 'author'
JOIN {{publications}} r ON r.id = c.publication_id WHERE c.author IS NOT NULL
"""
SPELLINGS_SQL = (
    _WRITTEN.format(column="name"),
    """
SELECT h.id, n.name, h.name AS author FROM {person_names} n JOIN {persons} h ON h.id = n.person_id WHERE n.position > 1
""",
)
_OF_DBLP = CHOSEN_CREDITS_SQL.replace("{columns}", ", a.orcid").replace("{where}", "p.source = 'dblp'")
ORCIDS_SQL = (
    _WRITTEN.format(column="orcid"),
    f"SELECT publication_id AS id, orcid AS name, author FROM ({_OF_DBLP}) c",
    """
SELECT h.id, RIGHT(e.value, 19) AS name, h.name AS author FROM {extras} e JOIN {persons} h ON h.id = e.record_id
WHERE e.name = 'url' AND e.value LIKE '%//orcid.org/%'
""",
)
SHARED_SQL = "SELECT id, name AS author FROM {persons} WHERE subtype = 'disambiguation' AND name IS NOT NULL"
