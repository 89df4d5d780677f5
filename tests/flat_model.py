"""What flattening must keep, said plainly with lxml, and the same read back from rows."""

import re
from collections import Counter
from xml.sax.saxutils import escape

import pyarrow as pa
from lxml import etree

import loaders
from loaders.flattened.schema import stored_design
from mr.flatten.forms import needs_text, written
from mr.flatten.named_fields import named_field
from mr.flatten.paths import without_namespaces
from mr.flatten.schema import prose_in, unmarked
from mr.flatten.shape import shape_of
from mr.model.tables import Kind

SPACE = " \t\r\n"


def name_of(tag):
    return tag.rpartition("}")[2].rpartition(":")[2]


def parsed(xml):
    parser = etree.XMLParser(recover=True, remove_comments=True, remove_pis=True, huge_tree=True, resolve_entities=True)
    return etree.fromstring(xml.encode() if isinstance(xml, str) else xml, parser)


def values_in(element, path=None):
    """How often each text and attribute value stands at each path, without namespaces."""
    path = f"{path}/{name_of(element.tag)}" if path else name_of(element.tag)
    values = Counter((f"{path}/@{name_of(name)}", value) for name, value in element.items())
    values.update((path, (text or "").strip(SPACE)) for text in (element.text, *(child.tail for child in element)))
    for child in element:
        values.update(values_in(child, path))
    return Counter({key: count for key, count in values.items() if key[1]})


def rebuilt(design, rows):
    """The `values_in` each record, from its rows and those that hang from them, in the order of `_id` by tag."""
    records, record_of, shape = {}, {}, shape_of(design)
    for table in design:
        prose = prose_in(other for other in design if other.path == table.path)
        for row in sorted(rows[table.name], key=lambda row: row["_id"]):
            place = table.path, row["_id"]
            if place not in record_of:
                is_child = "_parent_id" in row
                record_of[place] = record_of[table.parent, row["_parent_id"]] if is_child else Counter()
                if not is_child:
                    records.setdefault(table.path, []).append(record_of[place])
            for column in table.columns:
                value, path = row[column.name], without_namespaces(column.path)
                if path.endswith("#xml") and value:
                    record_of[place].update(values_in(parsed(value), path.rpartition("/")[0]))
                elif path and value not in (None, "") and not {column.path, column.path.rpartition("/@")[0]} & prose:
                    forms = shape[unmarked(column.path)].forms
                    if column.kind == Kind.TEXT or not needs_text(forms):
                        text = value if column.kind == Kind.TEXT else written(pa.array([value]), forms[0])[0].as_py()
                        record_of[place][re.sub(r"\[.*\]", "", unmarked(path)), text] += 1
            for items, naming, name, _ in {field._replace(attribute="") for field in fields_in(table, row)}:
                record_of[place][without_namespaces(f"{items}/{naming}"), name] += 1
    return records


def fields_in(table, row):
    """The named fields that a row has."""
    found = (named_field(unmarked(column.path)) for column in table.columns if row[column.name] is not None)
    return list(filter(None, found))


def expected(records):
    found = {}
    for record in records:
        found.setdefault(name_of(record.tag), []).append(values_in(record))
    return found


def stored(db, prefix=""):
    """A database's flattened tables, and the rows of each by `_id`."""
    with loaders.open_target(db, prefix) as target:
        design = stored_design(target)
        return design, {t.name: target.stored.fetch(t).sort_by("_id").to_pylist() for t in design}


def fields(**values):
    return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in values.items())


def without_load(tables):
    return {name: [{key: row[key] for key in row if key != "_load"} for row in rows] for name, rows in tables.items()}


def values(db, prefix=""):
    """Each table's rows as tuples, without `_load`."""
    return {name: [tuple(row.values()) for row in rows] for name, rows in without_load(stored(db, prefix)[1]).items()}
