"""Time `bibmill load` beside lxml's iterparse, Spark's XML source and xml2arrow on generated record XML.

    python -m venv peer && peer/bin/pip install lxml duckdb pyarrow pyspark xml2arrow     # Spark needs Java 17
    python -m benchmarks.flatten peer/bin/python [labels] [grants] [files] [--megabytes N] [--repeats N] [--folder DIR]

No peer reads documents that stand end to end, and Spark does not split a file. So the peers get a copy, made
beforehand, with the same records under one root, in one file for each core. They are also given the tables' design.
`files` is 10,000 files of one label each, for bibmill and lxml.
"""

import argparse
import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import duckdb

import loaders
from benchmarks.flatten_generate import Labels, generate
from benchmarks.timing import BIBMILL, Contender, compare, machine, remove, run, table
from loaders.flattened.schema import stored_design
from mr.flatten.schema import LOAD

PEER = Path(__file__).parent / "peers" / "flatten_peers.py"
PEERS = {"lxml": "lxml iterparse", "spark": "Spark, into Parquet", "xml2arrow": "xml2arrow"}
_ENVELOPE = (b"<?xml ", b"<!DOCTYPE", b"<labels>", b"</labels>")
_RECORD_ENDS = (b"</label>\n", b"</us-patent-grant>\n")


def copied_for_peers(file: Path, folder: Path) -> list[Path]:
    parts = [folder / f"part-{number}.xml" for number in range(os.cpu_count() or 1)]
    share = file.stat().st_size / len(parts)
    with file.open("rb") as lines:
        for part in parts:
            with part.open("wb") as copy:
                copy.write(b"<all>\n")
                for line in lines:
                    if not line.startswith(_ENVELOPE):
                        copy.write(line)
                    if part != parts[-1] and line.endswith(_RECORD_ENDS) and copy.tell() > share:
                        break
                copy.write(b"</all>\n")
    return parts


def one_record_files(folder: Path) -> list[Path]:
    folder.mkdir()
    writer, files = Labels(1), [folder / f"{number}.xml" for number in range(10_000)]
    for number, file in enumerate(files):
        file.write_text(f'<?xml version="1.0"?>\n<all>{writer.record(number)}</all>', "utf-8")
    return files


def design_of(database: Path) -> list[dict]:
    """Without `_load`, which the peers are spared."""
    with loaders.open_target(database) as target:
        return [
            {"name": t.name, "path": t.path, "parent": t.parent}
            | {"columns": [(column.name, column.path, column.kind.value) for column in t.columns if column != LOAD]}
            for t in stored_design(target)
        ]


def check(design: list[dict], outputs: dict[str, Path]) -> None:
    """lxml must have the very same rows, and Spark as many in each table that it makes."""
    db = duckdb.connect()
    for name in outputs.keys() & {"bibmill", "lxml"}:
        db.execute(f"ATTACH '{outputs[name]}' AS {name} (READ_ONLY)")
    total = 0
    for name in (each["name"] for each in design):
        digest = f"SELECT count(*), sum(hash(t)) FROM (SELECT COLUMNS(lambda c: c != '_load') FROM {{}}.\"{name}\") t"
        [ours] = db.sql(digest.format("bibmill")).fetchall()
        if "lxml" in outputs and db.sql(digest.format("lxml")).fetchall() != [ours]:
            sys.exit(f"lxml has other rows in {name}.")
        folder = outputs.get("spark", Path(os.devnull)) / name
        if folder.is_dir() and len(db.read_parquet(f"{folder}/*.parquet")) != ours[0]:
            sys.exit(f"Spark has another number of rows in {name}.")
        total += ours[0]
    print(f"{total:,} rows in {len(design)} tables\n")


def measure(kind: str, options: argparse.Namespace, scratch: Path) -> None:
    peers = [peer for peer in options.peers if kind != "files" or peer == "lxml"]
    if kind == "files":
        input, copies = scratch / "files", one_record_files(scratch / "files")
    else:
        input = (options.folder or scratch) / f"{kind}-{options.megabytes}mb.xml"
        if not input.exists():
            generate(input, kind, options.megabytes * 10**6)
        copies = copied_for_peers(input, scratch)
    outputs = {name: scratch / f"{name}.out" for name in ("bibmill", *peers)}
    ours = Contender(
        "bibmill", [BIBMILL, "load", input, "--db", outputs["bibmill"]], partial(remove, outputs["bibmill"])
    )
    run(ours)
    (plan := scratch / "design.json").write_text(json.dumps(design := design_of(outputs["bibmill"])))
    others = [
        Contender(
            PEERS[peer], [options.python, PEER, peer, plan, outputs[peer], *copies], partial(remove, outputs[peer])
        )
        for peer in peers
    ]
    print(f"{input.name}\n\n{table(compare([ours, *others], options.repeats))}\n", flush=True)
    check(design, outputs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", help="a Python that has the peers")
    parser.add_argument("kinds", nargs="*", default=["labels", "grants", "files"])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--megabytes", type=int, default=300)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where to keep the generated files for the next run")
    options = parser.parse_args()
    print(machine(), end="\n\n")
    for kind in options.kinds:
        with tempfile.TemporaryDirectory() as scratch:
            measure(kind, options, Path(scratch))


if __name__ == "__main__":
    main()
