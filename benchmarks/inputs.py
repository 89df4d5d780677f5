"""Time one dblp dump in the many forms that files come in, through each way to load it.

python -m benchmarks.inputs [WAY...] [--megabytes N]
"""

import argparse
import html
import re
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from xopen import xopen

from benchmarks.generate import generate
from benchmarks.timing import BIBMILL, Contender, compare, machine, remove
from tests.servers import Server

SMALL_FILES = 10_000
HUGE = 25_000_000
WAYS = ("command", "python", "mariadb", "inline", "local")


def letters(xml: str) -> str:
    return re.sub(r"&(?!amp;|lt;|gt;|quot;|apos;)\w+;", lambda entity: html.unescape(entity[0]), xml)


def chinese(xml: str) -> str:
    """Titles in Chinese characters, of about as many bytes."""
    hanzi = {ord("a") + number: chr(0x4E00 + 37 * number) for number in range(26)}
    return re.sub(r"(?<=<title>)[^<&]+", lambda title: title[0][::3].translate(hanzi), letters(xml))


def declared(xml: str, encoding: str) -> bytes:
    return xml.replace("ISO-8859-1", encoding, 1).encode(encoding, "xmlcharrefreplace")


SPELLINGS: dict[str, Callable[[str], bytes]] = {
    "CRLF": lambda xml: xml.replace("\n", "\r\n").encode(),
    "indented, text wrapped": lambda xml: re.sub(r"<(author|title)>", r"  <\1>\n    ", xml).encode(),
    "a comment in each record": lambda xml: xml.replace("<title>", "<!-- checked --><title>").encode(),
    "CDATA in each record": lambda xml: re.sub(r"<title>([^<&]*)<", r"<title><![CDATA[\1]]><", xml).encode(),
    "single quotes": lambda xml: re.sub(r'mdate="([^"]*)"', r"mdate='\1'", xml).encode(),
    "Latin-1 letters": lambda xml: declared(letters(xml), "ISO-8859-1"),
    "Chinese in UTF-8": lambda xml: declared(chinese(xml), "UTF-8"),
    "Chinese in GB18030": lambda xml: declared(chinese(xml), "GB18030"),
    "UTF-16": lambda xml: declared(xml, "UTF-16"),
}


def forms(dump: Path) -> Iterator[tuple[str, Path]]:
    xml = dump.read_text("latin-1")
    yield "plain", dump
    for number, (name, spelled) in enumerate(SPELLINGS.items()):
        (path := dump.with_name(f"{number}.xml")).write_bytes(spelled(xml))
        yield name, path
    for suffix in ("gz", "zst", "xz", "bz2"):
        with xopen(path := Path(f"{dump}.{suffix}"), "wb", compresslevel=1 if suffix == "xz" else None) as file:
            file.write(xml.encode())
        yield suffix, path
    with zipfile.ZipFile(path := dump.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(dump, dump.name)
    yield "zip", path

    head, *records = re.split(r"(?=<\w+ mdate=)", xml.removesuffix("\n").removesuffix("</dblp>"))
    (folder := dump.with_name("small")).mkdir()
    step = len(records) // SMALL_FILES + 1
    for start in range(0, len(records), step):
        (folder / f"{start}.xml").write_text(f"{head}{''.join(records[start : start + step])}</dblp>", "latin-1")
    yield f"about {SMALL_FILES:,} files", folder
    people = "".join(re.findall("<author>[^<]*</author>", xml)).encode() * 9
    people = people[: people.rfind(b"<author>", 0, HUGE)]
    huge = b"".join(b'<article key="a/%d">%s</article>' % (n, people) for n in range(len(xml) // HUGE))
    (path := dump.with_name("huge.xml")).write_bytes(b"<dblp>%s</dblp>" % huge)
    yield f"records of {HUGE // 10**6} MB", path


def contender(way: str, name: str, path: Path, out: Path, server: Server | None) -> Contender:
    commands: dict[str, list] = {
        "command": [BIBMILL, "load", path, "--db", out],
        "python": [sys.executable, "-c", "import sys, bibmill; bibmill.load(*sys.argv[1:])", path, out],
        "mariadb": [BIBMILL, "load", path, "--db", server and server.url()],
    }
    job = [sys.executable, "-m", "mr.extract", "-r", way, path, "--output-dir", out]
    return Contender(name, commands.get(way, job), before=lambda: remove(out))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ways", nargs="*", metavar="WAY", default=WAYS, help=f"all of {', '.join(WAYS)} unless given")
    parser.add_argument("--megabytes", type=int, default=100)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Server("mariadb")) if "mariadb" in options.ways else None
        generate(folder / "dump.xml", options.megabytes)
        print(
            machine(), "", f"| wall, s | {' | '.join(options.ways)} |", "|---|" + "--:|" * len(options.ways), sep="\n"
        )
        for name, path in forms(folder / "dump.xml"):
            timings = compare([contender(way, name, path, folder / "out", server) for way in options.ways], 1)
            print(f"| {name} | {' | '.join(f'{timing.wall:.1f}' for timing in timings)} |", flush=True)


if __name__ == "__main__":
    main()
