"""Time the same records as one file, as a folder with a file for each, and as a tar of that folder.

python -m benchmarks.small_files [--files N] [--repeats N]
"""

import argparse
import io
import tarfile
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.flatten_generate import Labels
from benchmarks.timing import BIBMILL, Contender, compare, machine, remove, table


def write(folder: Path, count: int) -> dict[str, Path]:
    forms = {"one file": folder / "all.xml", "a folder": folder / "files", "a tar": folder / "files.tar"}
    forms["a folder"].mkdir()
    writer, start, end = Labels(1), b'<?xml version="1.0"?>\n<labels>', b"</labels>"
    with forms["one file"].open("wb") as whole, tarfile.open(forms["a tar"], "w", format=tarfile.GNU_FORMAT) as tar:
        whole.write(start)
        for number in range(count):
            whole.write(record := writer.record(number).encode())
            entry = tarfile.TarInfo(f"{number}.xml")
            entry.size = (forms["a folder"] / entry.name).write_bytes(start + record + end)
            tar.addfile(entry, io.BytesIO(start + record + end))
        whole.write(end)
    return forms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch, "out.duckdb")
        forms = write(Path(scratch), options.files)
        contenders = [
            Contender(name, [BIBMILL, "load", path, "--db", db], partial(remove, db)) for name, path in forms.items()
        ]
        print(f"{options.files:,} records, {forms['one file'].stat().st_size / 1e6:.0f} MB; {machine()}\n")
        print(table(compare(contenders, options.repeats)))


if __name__ == "__main__":
    main()
