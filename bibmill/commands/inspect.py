"""`bibmill inspect`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from bibmill.progress import Console
from mr.errors import printable

if TYPE_CHECKING:
    from bibmill.inspection import Inspection
    from mr.flatten.shape import Shape

app = typer.Typer()
_EXAMPLE = 40
_WIDEST = 56  # a longer name pushes only its own line aside


@app.command()
def inspect(
    input: Annotated[str, typer.Argument(metavar="INPUT", help="Anything that `bibmill load` takes.")],
    mapping: Annotated[bool, typer.Option("--mapping", help="Print a TOML mapping to start from.")] = False,
    record: Annotated[list[str] | None, typer.Option(metavar="TAG", help="The record element. Repeatable.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="The input's encoding, such as gb18030.")] = None,
) -> None:
    """Show an input's format, and the paths in its records with counts and examples."""
    from bibmill import inspection

    with Console() as console:
        found = inspection.inspect(input, record=record or (), encoding=encoding, progress=console)
    if mapping:
        sys.stdout.buffer.write(inspection.mapping_for(found).encode())  # TOML is UTF-8, whatever the terminal is
    else:
        text = printable("\n\n".join("\n".join(_lines(kind)) for kind in found))
        print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))


def _lines(found: "Inspection") -> Iterator[str]:
    tags = ", ".join(f"<{path}>" for path in found.shape if "/" not in path)
    count = f"{found.records:,}{' read' * bool(found.sample or found.fault)}"
    facts = {
        "Format": "XML, to be flattened" if found.format == "flat" else found.format,
        "Files": f"{found.files:,}" * (found.files > 1),
        "Packed": ", ".join(found.compressions),
        "Encoding": ", ".join(found.encodings),
        "Sampled": found.sample,
        "Records": count + (f", of about {found.estimate:,}" if found.estimate else "") + f" ({tags})" * bool(tags),
        "Bad": f"{found.bad:,}, which a load names, or sets aside with --skip-bad" * bool(found.bad),
        "Outside": ", ".join(f"{name} ({count:,})" for name, count in found.outside.most_common(20)),
        "Stopped": found.fault,
    }
    yield from (f"{name + ':':<10}{value}" for name, value in facts.items() if value)
    if found.shape:
        from rich.cells import cell_len

        rows = [("path", "count", "filled", "type", "example"), *_tree(found.shape)]
        width = min(max(cell_len(row[0]) for row in rows), _WIDEST)
        yield ""
        for name, number, filled, kind, example in rows:
            yield f"{name}{' ' * (width - cell_len(name))} {number:>10} {filled:>7}  {kind:<9} {example}".rstrip()


def _tree(shape: "Shape") -> Iterator[tuple[str, ...]]:
    """Each path under its parent. A `*` marks what repeats, and so becomes a table."""
    from mr.flatten.conversion import TYPE_NAMES
    from mr.flatten.forms import kind_of
    from mr.flatten.named_fields import named_field
    from mr.flatten.paths import is_attribute, parent_of
    from mr.flatten.schema import table_paths

    places: dict[str, tuple] = {"": ()}
    for number, path in enumerate(table_paths(shape)):
        places[path] = (*places[parent_of(path)], (not is_attribute(path), number))
    for path in sorted(places, key=places.__getitem__)[1:]:
        facts, parent, field = shape[path], shape.get(parent_of(path)), named_field(path)
        name = "  " * path.count("/") + "@" * is_attribute(path) + facts.written + " *" * facts.repeats
        name += f"[{field.naming}='{field.name}']" if field and not field.attribute else ""
        kind = "prose" if facts.prose else "" if facts.forms is None else TYPE_NAMES[kind_of(facts.forms)]
        example = " ".join((facts.example or "").split())
        example = example if len(example) <= _EXAMPLE else example[: _EXAMPLE - 3] + "..."
        yield name, f"{facts.count:,}", _share(facts.filled, parent.count) if parent else "", kind, example


def _share(part: int, whole: int) -> str:
    """Only none is 0% and only all is 100%."""
    rounded = f"{part / whole:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded) if 0 < part < whole else rounded
