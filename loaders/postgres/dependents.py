"""What users attach to bibmill's tables. PostgreSQL ties it to a table's identity and not to its name, so a swap has to
carry it over. Each query takes an array of relations."""

from collections.abc import Sequence

from loaders.postgres.connection import Connection
from loaders.postgres.tables import OWN_INDEX

# What a swap cannot carry over: all but indexes, and the views that this role may define anew.
_ATTACHMENTS = """
WITH ours AS (SELECT oid, reltype, relname, relrowsecurity FROM pg_class WHERE oid = ANY(%s::regclass[]))
SELECT DISTINCT CASE
    WHEN fk.confrelid = ours.oid THEN format('the foreign key of %%s to %%s', fk.conrelid::regclass, ours.relname)
    WHEN reader.relkind = 'v' THEN format('the view %%s of %%s', reader.oid::regclass, reader.relowner::regrole)
    WHEN reader.relkind = 'm' THEN format('the materialized view %%s', reader.oid::regclass)
    ELSE 'the ' || pg_describe_object(d.classid, d.objid, d.objsubid) END
FROM ours
JOIN pg_depend d
    ON (d.refclassid, d.refobjid) IN (('pg_class'::regclass, ours.oid), ('pg_type'::regclass, ours.reltype))
LEFT JOIN pg_index i ON (d.classid, d.objid) = ('pg_class'::regclass, i.indexrelid)
LEFT JOIN pg_constraint fk ON (d.classid, d.objid) = ('pg_constraint'::regclass, fk.oid)
LEFT JOIN pg_rewrite rule ON (d.classid, d.objid) = ('pg_rewrite'::regclass, rule.oid) AND rule.rulename = '_RETURN'
LEFT JOIN pg_class reader ON reader.oid = rule.ev_class
WHERE d.deptype IN ('n', 'a') AND i.indexrelid IS NULL
    AND (reader.relkind = 'v' AND pg_has_role(reader.relowner, 'USAGE')) IS NOT TRUE
UNION SELECT 'the row security of ' || relname FROM ours WHERE relrowsecurity
ORDER BY 1
"""
_VIEWS = """
SELECT DISTINCT format(
    'CREATE OR REPLACE VIEW %%s %%s AS %%s',
    v.oid::regclass, 'WITH (' || array_to_string(v.reloptions, ', ') || ')', rtrim(pg_get_viewdef(v.oid), ';')
)
FROM pg_depend d JOIN pg_rewrite rule ON rule.oid = d.objid JOIN pg_class v ON v.oid = rule.ev_class
WHERE d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass AND v.relkind = 'v'
    AND d.refobjid = ANY(%s::regclass[]) AND v.oid <> ALL(%s::regclass[])
"""
# The definition of an index is `CREATE INDEX name ON schema.table USING …`.
_INDEXES = """
SELECT i.relname, CASE WHEN indisunique THEN 'UNIQUE' ELSE '' END, substr(pg_get_indexdef(i.oid), 1 + length(format(
    'CREATE %%sINDEX %%I ON %%I.%%I', CASE WHEN indisunique THEN 'UNIQUE ' END, i.relname, nspname, t.relname
)))
FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid
JOIN pg_namespace n ON n.oid = t.relnamespace
WHERE indrelid = %s::regclass AND indisvalid AND NOT starts_with(i.relname, %s)
"""
# Takes back what default privileges gave the new relation, then gives it the old one's owner and grants.
_PRIVILEGES = """
WITH pair (old, new) AS (SELECT * FROM unnest(%s::regclass[], %s::regclass[])), lists AS (
    SELECT new, oid = old AS is_old, relowner, NULL::name AS attname, relacl AS acl
    FROM pair JOIN pg_class ON oid IN (old, new)
    UNION ALL SELECT new, true, 0, a.attname, a.attacl FROM pair JOIN pg_attribute a ON a.attrelid = old
    JOIN pg_attribute b ON (b.attrelid, b.attname) = (new, a.attname) WHERE a.attacl IS NOT NULL
), grants AS (
    SELECT lists.*, privilege_type, is_grantable, COALESCE(NULLIF(grantee, 0)::regrole::text, 'PUBLIC') AS role
    FROM lists, aclexplode(acl) WHERE grantee <> relowner
)
SELECT 1, format('REVOKE ALL ON %%s FROM %%s', new, role) FROM grants WHERE NOT is_old
UNION SELECT 2, format('ALTER TABLE %%s OWNER TO %%s', new, relowner::regrole) FROM lists
WHERE is_old AND attname IS NULL AND pg_get_userbyid(relowner) <> current_user
UNION SELECT 3, format(
    'GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, '(' || quote_ident(attname) || ')', new, role,
    CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END
) FROM grants WHERE is_old
ORDER BY 1
"""


def attachments(connection: Connection, relations: Sequence[str]) -> list[str]:
    return [words for (words,) in connection.run(_ATTACHMENTS, list(relations))]


def views_over(connection: Connection, relations: Sequence[str]) -> list[str]:
    """Statements that define the user's views over some relations again, and so tie them to what has those names."""
    return [sql for (sql,) in connection.run(_VIEWS, list(relations), list(relations))]


def indexes_of(connection: Connection, table: str) -> list[tuple[str, str, str]]:
    """Of each index of the user's: its name, `UNIQUE` or nothing, and its definition from `USING` on."""
    return connection.run(_INDEXES, table, OWN_INDEX)


def privileges(connection: Connection, successors: dict[str, str]) -> list[str]:
    """Statements that give each relation's successor its owner and grants."""
    return [sql for _, sql in connection.run(_PRIVILEGES, list(successors), list(successors.values()))]
