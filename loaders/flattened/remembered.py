"""What a later load takes from the stored tables: their record elements, their keys and their mappings."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from loaders.catalog.history import Load, LoadHistory
from loaders.catalog.pending import emptied
from loaders.flattened.schema import stored_design
from mr.errors import UsageError
from mr.flatten.mapping import parse_mapping
from mr.flatten.paths import is_of_document, without_namespaces
from mr.flatten.schema import is_record_table
from mr.flatten.shape import shape_of
from mr.model.output import Origin
from mr.model.tables import Table


def familiar_tags(stored: Sequence[Table], is_replacing: bool) -> set[str]:
    """The tags that are records wherever the choice is open. --replace chooses afresh, except for a mapping."""
    flattened = {table.path for table in stored if is_record_table(table) and not table.is_mapped}
    return {tag for table in stored for tag in _mapped_tags(table)} | (set() if is_replacing else flattened)


def mapping_for(stored: Sequence[Table], roots: Collection[str], tags: Collection[str]) -> Table | None:
    """The table whose mapping was the last to read XML with one of some root elements or records."""
    for table in reversed(stored):  # the source of the last load comes last
        if table.mapping and ({*table.roots} & {*roots} or _mapped_tags(table) & {*tags}):
            return table
        if table.path in tags:
            break
    return None


def _mapped_tags(table: Table) -> set[str]:
    rules = parse_mapping(table.mapping, table.name) if table.mapping else ()
    return {tag for rule in rules if not rule.table.parent for tag in rule.paths}


def with_keys(origins: Sequence[Origin], stored: Sequence[Table], key: tuple[str, ...]) -> list[Origin]:
    """Flattened inputs get the paths of --key, or else those that one of their sources has, and then merge unasked."""
    if key and not any(origin.kind == "flattened" for origin in origins):
        raise UsageError("--key is for XML that is flattened. A mapping has its own key, and other records their ids.")
    known = {table.source: table.key_paths for table in stored if table.key_paths}
    remembered = {origin.number: known[origin.source] for origin in origins if origin.source in known}
    return [
        replace(o, key=own, additive=True, new_key=own != remembered.get(o.number))
        if o.kind == "flattened" and (own := key or known.get(o.source) or remembered.get(o.number))
        else o
        for o in origins
    ]


def of_other_choices(history: LoadHistory, origins: Sequence[Origin], tables: Sequence[Table]) -> list[Load]:
    """The loads that took other elements of some inputs' format for its records: ones in theirs, or around them.

    `tables` are those of the inputs. A load is of their format if it is one of them, or its source has no other root.
    """
    stored, sources = stored_design(history.target), {origin.source for origin in origins}
    others = [table for table in stored if is_record_table(table) and table.shape and table.source not in sources]
    tags = {table.path for table in tables if is_record_table(table) and table.shape}
    if not others or not tags:
        return []
    roots, inputs = {o.root for o in origins}, {own for o in origins for own in (o.digest, o.path)} - {None}
    with_ours = {load.digest for source in sources for load in history.by_source[source]}
    inside = _steps([table for table in tables if is_record_table(table)])
    outside = _steps([table for table in tables if is_of_document(table.path)])
    going: list[Load] = []
    for table in others:
        loads = history.by_source[table.source]
        same = [load for load in loads if {load.digest, load.location} & inputs]
        is_further_kind = any(load.digest in with_ours for load in loads)
        if not is_further_kind and (table.path in inside or tags & _steps([table])):
            going += loads if table.roots and roots >= {*table.roots} else same
        elif table.path in outside:  # its values are now in the table of documents
            going += same
    if going:
        history.check_tables({load.source for load in going}, emptied(history, going))
    return going


def _steps(tables: Sequence[Table]) -> set[str]:
    """The names of the elements below the roots of some tables."""
    return {without_namespaces(path).rpartition("/")[2] for path in shape_of(tables) if "/" in path}
