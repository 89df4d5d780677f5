"""OpenAlex's snapshot as it is published: a folder for each entity, a manifest, and lists of deleted works."""

import json
import re
from collections.abc import Callable, Iterator

from mr.errors import BibmillError
from mr.inputs.files import Input
from mr.model.publication import Publication
from mr.sources.exports.blocks import Block, read_blocks
from mr.sources.source import Format, Head, Item, Piece, Unreadable

_PART = re.compile(r"(?P<folder>(?:.*/)?)(?P<part>updated_date=[\d-]+/[^/]+)")
_DELETIONS = re.compile(r"(?:^|/)(?:deleted_ids\.csv(?:\.gz)?$|merged_ids/works/)")
_HEADER = r"work_id,deleted_date|merge_date,id,merge_into_id"
_LINE = re.compile(r'(?:[\d-]+,)?"?(?:https://openalex\.org/)?W?(\d+)"?,\S*')
_MAX_MANIFEST = 64 << 20


def arranged(files: dict[str, Input], pass_over: Callable[[str], None]) -> list[str]:
    """The names of a folder's files, less what a snapshot in it has beside its works, and with the deletions last."""
    parts = [found for name in files if "updated_date=" in name and (found := _PART.fullmatch(name))]
    if not parts:
        return list(files)
    folders = {part["folder"] for part in parts}
    others = {part["folder"] for part in parts if part["part"].endswith(".parquet")}
    for folder in folders:
        parent, _, entity = f"/{folder}".rstrip("/").rpartition("/")
        if entity != "works" and f"{parent}/works/"[1:] in folders:
            others.add(folder)
    if any("legacy-data/" not in folder for folder in folders - others):
        others |= {
            folder.partition("legacy-data/")[0] + "legacy-data/" for folder in folders if "legacy-data/" in folder
        }
    others |= {found[0] for name in files if (found := re.match(r"(?:.*/)?merged_ids/(?!works/)[^/]+/", name))}
    prefixes = tuple(others - {""})
    for folder in sorted(prefixes):
        if not folder[:-1].startswith(prefixes):
            pass_over(folder)

    names = {name: None for name in files if not name.startswith(prefixes)}
    for folder in sorted(folders - others):
        for manifest in names.keys() & {f"{folder}manifest.json", f"{folder}manifest"}:
            del names[manifest]
            present = {part["part"]: files[part[0]] for part in parts if part["folder"] == folder}
            for stale in _unlisted(files[manifest], present):
                pass_over(folder + stale)
                names.pop(folder + stale, None)
    for name in [name for name in names if name.endswith("deleted_ids.csv") and f"{name}.gz" in names]:
        pass_over(name)
        del names[name]
    return sorted(names, key=lambda name: bool(_DELETIONS.search(name)))


def _unlisted(manifest: Input, present: dict[str, Input]) -> list[str]:
    """The files that an earlier release left behind. Raises unless each that the manifest lists is there, whole."""
    try:
        content = json.loads(manifest.head(_MAX_MANIFEST))
        entries = content["files" if "files" in content else "entries"]
        sizes = {
            "/".join(entry["url"].split("/")[-2:]): entry.get("meta", {}).get("content_length") for entry in entries
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        raise BibmillError(f"{manifest.name} is no manifest of an OpenAlex snapshot. Download it again.") from None
    if missing := [name for name in sizes if name not in present]:
        raise BibmillError(
            f"{manifest.name} lists {len(sizes):,} files, and {len(missing):,} are missing, such as {missing[0]}.\n"
            "Finish the download, or to load only what is there, name its folders: 'works/updated_date=*'."
        )
    for name, size in sizes.items():
        if size and present[name].size != size:
            found = f"has {present[name].size:,} bytes, and its manifest says {size:,}"
            raise BibmillError(f"{present[name].name} {found}. Download it again.")
    return [name for name in present if name not in sizes]


def _claims(head: Head) -> bool:
    """The other entities have lists of merged ids too."""
    return re.match(rf"(?:{_HEADER})\s+[^\n]*W\d".encode(), head.data.removeprefix(b"\xef\xbb\xbf")) is not None


def _pieces(input: Input, encoding: str | None) -> Iterator[Piece]:
    return (Piece(block.offset, block) for block in read_blocks(input, encoding, lambda _: re.compile(b"\n")))


def _read(block: Block, encoding: str | None) -> Iterator[Item]:
    for line in re.finditer(r"\S[^\n]*", block.text):
        if found := _LINE.fullmatch(text := line[0].strip()):
            yield Publication("openalex", f"openalex:W{found[1]}", deleted=True)
        elif not re.fullmatch(_HEADER, text):
            yield Unreadable(block.offset_of(line.start()), "it names no work", text)


DELETIONS = Format("openalex-deletions", "openalex", _claims, _read, pieces=_pieces, kind="catalogue")
