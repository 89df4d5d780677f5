"""Write docs/commands.md and the reference in docs/tables.md from the code: `python -m docs.generate`."""

from collections.abc import Iterator
from pathlib import Path

import typer

from bibmill.cli import app
from loaders.metadata import LOADS, PATHS
from mr.model.tables import BIBLIOGRAPHIC, REJECTS, Kind

DOCS = Path(__file__).parent
MARK = "<!-- The rest of this page is written by `python -m docs.generate`. -->\n"


def commands(command, words: str = "bibmill") -> Iterator[str]:
    if hasattr(command, "commands"):
        for name in command.list_commands(None):
            yield from commands(command.commands[name], f"{words} {name}")
    else:
        context = command.context_class(command, info_name=words, terminal_width=110, max_content_width=110)
        yield f"## {words}\n\n```\n{command.get_help(context)}\n```\n"


def tables() -> Iterator[str]:
    for table in (*BIBLIOGRAPHIC, REJECTS, LOADS, PATHS):
        kinds = ["text" if c.kind in (Kind.ID, Kind.WORD) else c.kind.value for c in table.columns]
        rows = [f"| `{c.name}` | {kind} | {c.doc} |\n" for c, kind in zip(table.columns, kinds, strict=True)]
        yield f"## {table.name}\n\n{table.doc}\n\n| column | type | |\n|---|---|---|\n{''.join(rows)}"


def pages() -> dict[Path, str]:
    parts = {DOCS / "commands.md": commands(typer.main.get_command(app)), DOCS / "tables.md": tables()}
    return {page: "\n".join([page.read_text("utf-8").partition(MARK)[0] + MARK, *rest]) for page, rest in parts.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
