"""The views over the bibliographic tables. `{publications}` and the like stand for the tables' names."""

# `listed` has each name that exactly one person lists, once. It neither groups nor sorts, so MySQL folds it into the
# outer query and finds a few publications' credits by index.
CREDITS_SQL = """
SELECT a.publication_id, a.position, COALESCE(listed.author, a.name) AS author, listed.person_id
FROM {authorships} a
JOIN {publications} p ON p.id = a.publication_id
LEFT JOIN (
    SELECT n.name, n.person_id, person.name AS author
    FROM {person_names} n
    JOIN {persons} person ON person.id = n.person_id
    LEFT JOIN {person_names} other
        ON other.name = n.name AND (other.person_id <> n.person_id OR other.position < n.position)
    WHERE other.name IS NULL
) listed ON listed.name = CASE WHEN p.source = 'dblp' THEN a.name END
WHERE a.role = 'author' AND p.duplicate_of IS NULL
"""

# The same credits by way of the stored aliases, which is far quicker, of the publications `p` that meet a condition.
# In the place of `person_id` it has some of their columns.
CHOSEN_CREDITS_SQL = """
SELECT a.publication_id, a.position, COALESCE(known.author, a.name) AS author {columns}
FROM {publications} p
JOIN {authorships} a ON a.publication_id = p.id
LEFT JOIN {bibmill_aliases} known ON known.name = CASE WHEN p.source = 'dblp' THEN a.name END
WHERE a.role = 'author' AND p.duplicate_of IS NULL AND {where}
"""

# The `shares` that AUTHOR_YEAR_SQL takes, of credits that come with their `year`.
SHARES_SQL = (
    "(SELECT author, year, position, COUNT(*) OVER (PARTITION BY publication_id) AS team FROM {credits} c) shares"
)

_DOCUMENTS_SQL = """
SELECT p.type AS doc_type,
    (SELECT {joined} FROM {authorships} a WHERE a.publication_id = p.id AND a.role = 'author' LIMIT 1) AS doc_authors,
    p.title AS doc_title, p.year AS doc_year
FROM {publications} p
WHERE p.duplicate_of IS NULL
"""

VIEWS = {"credits": CREDITS_SQL, "documents": _DOCUMENTS_SQL}
