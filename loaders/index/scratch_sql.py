"""The indexer's queries. They read a portion of the stored rows, under their tables' names, in the scratch DuckDB."""

from loaders.index import definitions
from loaders.index.tables import EVERYTHING, FACETS, FILTERS, PROFILES, SHARED, TOTALS, VENUES
from loaders.views import CHOSEN_CREDITS_SQL, WORKS_SQL
from mr.model.tables import AUTHOR_YEAR_SQL


class _OwnNames(dict):
    """In the scratch database each `{table}` has its plain name."""

    def __missing__(self, name: str) -> str:
        return name


def _plain(template: str) -> str:
    return template.format_map(_OwnNames(where="TRUE", columns="", work="p.work"))


_FACETS_OF_RECORDS = " UNION ".join(
    f"SELECT coalesce(duplicate_of, id) AS id, ['{name}', '{column}', {column}] AS facet FROM publications "
    f"WHERE {column} IS NOT NULL {'AND duplicate_of IS NULL' * (name == 'type')}"
    for name, columns in FILTERS.items()
    for column in columns
)
NUMBERED = f"SELECT ($first + row_number() OVER (ORDER BY id) - 1)::INTEGER AS work, * FROM ({_plain(WORKS_SQL)})"
WORKS = f"""
SELECT work, profile.*, venue, facets FROM works JOIN ({_plain(definitions.PROFILE_SQL)}) profile USING (id) JOIN (
    SELECT id, to_json(list(facet ORDER BY facet))::TEXT AS facets FROM (
        {_FACETS_OF_RECORDS} UNION ALL SELECT id, ['years', 'year', year::TEXT] FROM works WHERE year IS NOT NULL
    ) GROUP BY id
) USING (id) ORDER BY work
"""
CREDITS = f"""
SELECT work, position, key(author) AS person, author
FROM ({_plain(CHOSEN_CREDITS_SQL)}) c JOIN works ON id = publication_id ORDER BY ALL
"""
SPELLINGS = " UNION ".join(map(_plain, definitions.SPELLINGS_SQL))
NAMES = f"""
SELECT DISTINCT name, key(author) AS person, id FROM (
    SELECT id, key(folded) AS name, author FROM spellings
    UNION ALL SELECT id, key(name), author FROM ({" UNION ALL ".join(map(_plain, definitions.ORCIDS_SQL))})
    UNION ALL SELECT id, {SHARED}, author FROM ({_plain(definitions.SHARED_SQL)})
) WHERE name IS NOT NULL AND author IS NOT NULL
"""
TEXTS = [_plain(sql) for sql in definitions.TEXTS_SQL.values()]

# From here on, `some_works` and `some_credits` are rows of the index, new ones or stored ones.
VALUES = """
SELECT facets, facet[1] AS filter, facet[2] AS field, facet[3] AS value
FROM (SELECT facets, unnest(from_json(facets, '[["TEXT"]]')) AS facet FROM (SELECT DISTINCT facets FROM some_works))
"""
FACETED = """
SELECT work, CASE WHEN filter = 'years' THEN value::BIGINT ELSE key(filter || ':' || folded) END AS facet, field, value
FROM some_works JOIN texts USING (facets)
"""
# The rule of `author_year`, with a person in the place of the author and a facet in that of the year.
_SHARES = f"""(
SELECT person AS author, facet AS year, position, work AS paper, team
FROM some_credits JOIN (SELECT work, team FROM some_works) USING (work)
JOIN (SELECT work, facet FROM faceted UNION SELECT work, {EVERYTHING} FROM some_works) USING (work)
WHERE person IS NOT NULL
)"""
SUMMANDS = {
    TOTALS: "SELECT * REPLACE (round(fractional_papers * 1e9) AS fractional_papers) "
    f"FROM ({AUTHOR_YEAR_SQL.format(shares=_SHARES)}) ORDER BY year",
    FACETS: "SELECT facet, field, value, count(*) FROM faceted GROUP BY ALL",
    PROFILES: f"SELECT {', '.join(PROFILES.names[:-1])}, count(*) FROM some_works GROUP BY ALL",
    VENUES: "SELECT venue, count(*) FROM some_works WHERE venue IS NOT NULL GROUP BY ALL",
}
