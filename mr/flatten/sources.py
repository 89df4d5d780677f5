"""The profiles of XML that no bibliographic profile reads: flattened, or read by a mapping."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mr.flatten.apply_mapping import MappedRows
from mr.flatten.infer import map_block
from mr.flatten.mapping import parse_mapping
from mr.model.output import SourceKind
from mr.sources.source import Head, Profile
from mr.xmlscan.layout import Layout


def flattened(layout: Layout) -> Profile:
    return _profile(
        "flat", [f"xml:{tag}" for tag in sorted(layout.tags)], False, replace(layout, keeps_envelope=True), map_block
    )


def mapped(toml: str, file: object) -> Profile:
    rules = parse_mapping(toml, file)
    roots = [rule for rule in rules if not rule.table.parent]
    layout = Layout(frozenset(tag for rule in roots for tag in rule.paths), inherits=any(r.inherits for r in rules))
    sources = [rule.table.source for rule in roots]
    return _profile("mapping", sources, all(rule.table.key for rule in roots), layout, MappedRows(rules))


def _profile(name: str, sources: Sequence[str], additive: bool, layout: Layout, rows: Callable) -> Profile:
    kind: SourceKind = "flattened" if name == "flat" else "mapped"
    return Profile(name, sources[0], additive, layout, _is_xml, rows, tuple(sources[1:]), kind=kind)


def _is_xml(head: Head) -> bool:
    return bool(head.root)
