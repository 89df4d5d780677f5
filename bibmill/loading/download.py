"""An http(s):// input as a local file. A download that breaks off resumes, in this run or the next."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from time import sleep
from urllib.parse import urlsplit

import requests
import urllib3
from w3lib.encoding import html_to_unicode, http_content_type_encoding

from bibmill import retries
from bibmill.loading.saved_pages import MAX_PAGE
from bibmill.pages import Page, is_page, read_page
from bibmill.progress import Progress
from mr.errors import BibmillError
from mr.inputs.byte_sources import CHUNK
from mr.inputs.files import Input
from mr.sources.dblp import RELEASE

TRIES = 6  # one that gets further than any before starts the count again
LONGEST_PAUSE = 120  # that a server may ask for
TIMEOUTS = (15, 60)  # seconds to connect, and between two bytes
_PACKED = {"gzip": ".gz", "x-gzip": ".gz", "zstd": ".zst"}
_NO_PAGE = re.compile(r"(?i)\.(gz|bz2|xz|zst|zip|ris|bib|enw)$")  # not `.xml`: some publishers' pages end so


def download(url: str, folder: Path, progress: Progress) -> Input:
    """The file at an address."""
    with requests.Session() as session:
        return Download(url, folder, progress, session).input()


class _TemporaryError(Exception):
    """Worth another try."""

    def __init__(self, reason: str, pause: float = 0) -> None:
        self.reason, self.pause = reason, pause


@dataclass
class _Version:
    """The headers that tell whether a reply continues the partial download."""

    validator: str | None  # without one, nothing can be resumed
    size: int | None
    coding: str
    type: str

    @classmethod
    def of(cls, reply: requests.Response, size: str) -> "_Version":
        coding = reply.headers.get("Content-Encoding", "").strip().lower().removeprefix("identity")
        validator = reply.headers.get("ETag")
        if not validator or validator.startswith("W/"):
            # What is compressed on the fly need not come out the same twice.
            validator = None if coding else reply.headers.get("Last-Modified")
        return cls(validator, int(size) if size.isdecimal() else None, coding, reply.headers.get("Content-Type", ""))


def _condition(headers: Mapping[str, str]) -> dict[str, str]:
    """The header that asks a server for a file only if it differs from this one."""
    if tag := headers.get("ETag"):
        return {"If-None-Match": tag}
    # A file that is sent in the second of its change may change again within that second.
    changed = headers.get("Last-Modified")
    return {"If-Modified-Since": changed} if changed and changed != headers.get("Date") else {}


def _shown(url: str) -> str:
    """Without the user, the password and the query, which may hold a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Download:
    """A file, or the part that came, stays in `folder`, which only one load may use at a time."""

    def __init__(self, url: str, folder: Path, progress: Progress, session: requests.Session) -> None:
        try:
            prepared = requests.Request("GET", url).prepare().url or ""
        except (ValueError, UnicodeError):
            raise BibmillError("An address is not valid. In a password, write / ? # @ as %2F %3F %23 %40.") from None
        self.url, self.progress, self._session, self._folder = url, progress, session, folder
        self.name = self.final_name = _shown(prepared)  # the second after any redirects
        self.key = hashlib.sha256(f"{self.name}?{urlsplit(prepared).query}".encode()).hexdigest()[:24]
        self.file, self.note = folder / self.key / "received", folder / self.key / "edition.json"
        self.is_fetched = False
        self.condition: dict[str, str] = {}  # see `_condition`
        self.version = _Version(None, None, "", "")
        with suppress(OSError, ValueError, TypeError):
            self.version = _Version(**json.loads(self.note.read_text()))

    @property
    def have(self) -> int:
        return self.file.stat().st_size if self.file.exists() else 0

    def fetch(self, unless: Mapping[str, str] | None = None) -> bool:
        """Get the file, unless it is the one of an earlier `condition`. Tells whether it came."""
        pauses, furthest = retries.pauses(TRIES), self.have
        while True:
            try:
                with self._saving():
                    self.is_fetched = self._try(unless or {})
                return self.is_fetched
            except _TemporaryError as error:
                if self.have > furthest:
                    pauses, furthest = retries.pauses(TRIES), self.have
                pause = next(pauses, None)
                if pause is None or error.pause > LONGEST_PAUSE:
                    kept = " What came so far is kept." if self.have and self.version.validator else ""
                    raise BibmillError(f"{self.name}: {error.reason}. Try again later.{kept}") from None
                self.progress.say(f"{self.name}: {error.reason}. Trying again in {max(pause, error.pause):g} s.")
                sleep(max(pause, error.pause))

    @contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise BibmillError(f"{self.name} cannot be saved in {self._folder}: {error.strerror}.") from error

    def _try(self, unless: Mapping[str, str]) -> bool:
        headers = {"User-Agent": f"bibmill/{metadata.version('bibmill')}", "Accept-Encoding": "identity", **unless}
        start = 0
        if self.have and self.version.validator:
            start = self.have - 1  # so that there is a range to ask for even when the file is whole
            headers |= {"Range": f"bytes={start}-", "If-Range": self.version.validator}
        hooks = {"response": self._refuse_downgrade}
        try:
            with self._session.get(self.url, headers=headers, stream=True, timeout=TIMEOUTS, hooks=hooks) as reply:
                self.final_name, self.condition = _shown(reply.url), _condition(reply.headers)
                if unless and (reply.status_code == 304 or (reply.status_code == 200 and self.condition == unless)):
                    return False
                start = self._accept(reply, start)
                with self.file.open("r+b") as file:
                    file.truncate(file.seek(start))
                    while chunk := reply.raw.read1(CHUNK, decode_content=False):
                        file.write(chunk)
                        self.progress.advance("Downloading", file.tell(), self.version.size, 0)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise self._explained(error) from None
        if self.version.size not in (None, self.have):
            raise _TemporaryError("only a part of the file came")
        return True

    def _accept(self, reply: requests.Response, start: int) -> int:
        """Where in the file the reply's bytes go."""
        status = reply.status_code
        if retries.is_temporary(status):
            raise _TemporaryError(f"the server answered {status}", retries.retry_after(reply.headers) or 0)
        if status in (206, 416) and "Range" in reply.request.headers:
            sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("Content-Range", ""))
            version = _Version.of(reply, sent[2] if sent else "")
            if sent and int(sent[1]) <= start and self._is_same(version):
                self.version.size = version.size
                return int(sent[1])
            self.file.unlink()  # this server does not heed If-Range
            raise _TemporaryError("the file has changed")
        if status != 200:
            remedy = "Check the address" if status in (404, 410) else "Download it in a browser and load the file"
            raise BibmillError(f"{self.name}: the server answered {status}. {remedy}.{self._other_address()}")
        version = _Version.of(reply, reply.headers.get("Content-Length", ""))
        if start and "html" in version.type and "html" not in self.version.type:
            raise self._not_the_file("a web page")  # which must not take the place of what is kept
        if version.coding and version.coding not in _PACKED:
            raise BibmillError(f"{self.name} comes in a Content-Encoding that was not asked for. Download it first.")
        self.version = version
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_bytes(b"")  # before the note, so that old bytes never stand under a new validator
        self.note.write_text(json.dumps(asdict(version)))
        return 0

    def _is_same(self, sent: _Version) -> bool:
        kept = self.version
        return (
            sent.validator in (None, kept.validator) and kept.size in (None, sent.size) and sent.coding == kept.coding
        )

    def _refuse_downgrade(self, reply: requests.Response, **_: object) -> None:
        if (
            reply.is_redirect
            and reply.url.startswith("https:")
            and reply.headers["Location"].lower().startswith("http:")
        ):
            raise BibmillError(f"{self.name} leads to an address without encryption. Give that one if you trust it.")

    def _explained(self, error: Exception) -> Exception:
        """A message of our own, since the library's messages quote the address with its query."""
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return BibmillError(
                f"{self.name}: its certificate is not trusted. $REQUESTS_CA_BUNDLE names other issuers."
            )
        if isinstance(error, requests.TooManyRedirects | ValueError):
            return BibmillError(f"{self.name} redirects in a loop, or to an address that is not valid.")
        if "NameResolutionError" in str(error) and not self.have:
            return BibmillError(f"{self.name}: the host is not known. Check the address and the network.")
        if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
            return _TemporaryError("the server did not answer in time")
        return _TemporaryError(
            "no connection" if isinstance(error, requests.ConnectionError) else "the connection broke"
        )

    def input(self) -> Input:
        """The file, fetched now if it has not been."""
        if not self.is_fetched:
            self.fetch()
        with self._saving():
            return self._checked(self._decoded)

    def page(self) -> Page | None:
        """What came, if it is a web page."""
        with self._saving():
            input = self._decoded
        if input.compression or not is_page(input.head(8192)):
            return None
        return read_page(input.head(MAX_PAGE + 1), self.final_name, http_content_type_encoding(self.version.type))

    @cached_property
    def _decoded(self) -> Input:
        """Without the compression of the transfer. A server may give that name to the file's own: `dump.xml.gz`."""
        input = Input(str(self.file), self.name)
        if not self.version.coding or not input.compression:
            return input
        inner = Input("", "", content=input.head(16))
        if self.name.endswith(_PACKED[self.version.coding]) and not inner.compression:
            return input
        path = self.file.with_name("decoded")
        with input.byte_source() as byte_source, path.open("wb") as file:
            while chunk := byte_source.read(file.tell(), CHUNK):
                file.write(chunk)
                byte_source.forget(file.tell())
        return Input(str(path), self.name)

    def _checked(self, input: Input) -> Input:
        """A web page is what was asked for only if it presents a paper."""
        if not (page := self.page()):
            return input
        if page.kind != "paper" or _NO_PAGE.search(self.name):
            self.file.unlink()
            what = {"captcha": "a check for robots", "login": "a login page"}
            raise self._not_the_file(what.get(page.kind, "a web page"))
        if not http_content_type_encoding(self.version.type) or page.flaw or input.size > MAX_PAGE:
            return input  # the load reads it, or refuses it, as a saved page
        # A byte-order mark keeps the encoding that only the reply's header has told.
        path = self.file.with_name("page")
        path.write_bytes(html_to_unicode(self.version.type, input.head(MAX_PAGE))[1].encode("utf-8-sig"))
        return Input(str(path), self.name)

    def _not_the_file(self, what: str) -> BibmillError:
        return BibmillError(
            f"{self.name}: the server sent {what}, not a file to load or a paper's own page.\n"
            f"Download the file in a browser, and load that.{self._other_address()}"
        )

    def _other_address(self) -> str:
        is_dump = self.name.endswith(("/dblp.xml", "/dblp.xml.gz"))
        return f" dblp's monthly releases are open to programs, at addresses such as {RELEASE}" * is_dump
