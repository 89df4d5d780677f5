"""An http(s):// input as a local file. A download that breaks off goes on where it was, in this run or the next."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from time import sleep
from urllib.parse import urlsplit

import requests
import urllib3
from w3lib.encoding import html_to_unicode, http_content_type_encoding

from bibmill.loading.saved_pages import MAX_PAGE
from bibmill.pages import is_page, read_page
from bibmill.progress import Progress
from mr.errors import BibmillError
from mr.inputs.files import CHUNK, Input

PAUSES = (1, 2, 4, 8, 16)  # seconds before each new try; one that gets further than any before starts the list again
LONGEST_PAUSE = 120  # that a server may ask for
TIMEOUTS = (15, 60)  # seconds to connect, and between two bytes
_PASSING = (408, 425, 429, 500, 502, 503, 504)
_PACKED = {"gzip": ".gz", "x-gzip": ".gz", "zstd": ".zst"}
_NO_PAGE = re.compile(r"(?i)\.(gz|bz2|xz|zst|zip|ris|bib|enw)$")  # not `.xml`: some publishers' pages end so


def download(url: str, folder: Path, progress: Progress) -> Input:
    """The file at an address. It, or the part that came, stays in `folder`, which only one load may use at a time.

    The input's name, like every message, leaves out the user, the password and the query, which may hold a key.
    """
    transfer = _Transfer(url, folder, progress)
    try:
        transfer.fetch()
        return transfer.checked(transfer.decoded())
    except OSError as error:
        raise BibmillError(f"{transfer.name} cannot be saved in {folder}: {error.strerror}.") from error


class _Passing(Exception):
    """A fault that may be gone at the next try."""

    def __init__(self, reason: str, pause: float = 0) -> None:
        self.reason, self.pause = reason, pause


@dataclass
class _Edition:
    """What tells whether a reply's bytes belong to the same file as those that are kept."""

    validator: str | None  # without one, nothing can be resumed
    size: int | None
    coding: str
    type: str

    @classmethod
    def of(cls, reply: requests.Response, size: str) -> "_Edition":
        coding = reply.headers.get("Content-Encoding", "").strip().lower().removeprefix("identity")
        validator = reply.headers.get("ETag")
        if not validator or validator.startswith("W/"):
            # What is compressed on the fly need not come out the same twice.
            validator = None if coding else reply.headers.get("Last-Modified")
        return cls(validator, int(size) if size.isdecimal() else None, coding, reply.headers.get("Content-Type", ""))


class _Transfer:
    def __init__(self, url: str, folder: Path, progress: Progress) -> None:
        try:
            parts = urlsplit(requests.Request("GET", url).prepare().url or "")
        except (ValueError, UnicodeError):
            raise BibmillError("An address is not valid. In a password, write / ? # @ as %2F %3F %23 %40.") from None
        self.url, self.progress = url, progress
        self.name = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
        folder /= hashlib.sha256(f"{self.name}?{parts.query}".encode()).hexdigest()[:24]
        self.file, self.note = folder / "received", folder / "edition.json"
        self.edition = _Edition(None, None, "", "")
        with suppress(OSError, ValueError, TypeError):
            self.edition = _Edition(**json.loads(self.note.read_text()))

    @property
    def have(self) -> int:
        return self.file.stat().st_size if self.file.exists() else 0

    def fetch(self) -> None:
        pauses, furthest = iter(PAUSES), self.have
        while True:
            try:
                return self._try()
            except _Passing as fault:
                if self.have > furthest:
                    pauses, furthest = iter(PAUSES), self.have
                pause = next(pauses, None)
                if pause is None or fault.pause > LONGEST_PAUSE:
                    kept = " What came so far is kept." if self.have and self.edition.validator else ""
                    raise BibmillError(f"{self.name}: {fault.reason}. Try again later.{kept}") from None
                self.progress.say(f"{self.name}: {fault.reason}. Trying again in {max(pause, fault.pause):g} s.")
                sleep(max(pause, fault.pause))

    def _try(self) -> None:
        headers = {"User-Agent": f"bibmill/{version('bibmill')}", "Accept-Encoding": "identity"}
        start = 0
        if self.have and self.edition.validator:
            start = self.have - 1  # so that there is a range to ask for even when the file is whole
            headers |= {"Range": f"bytes={start}-", "If-Range": self.edition.validator}
        hooks = {"response": self._refuse_downgrade}
        try:
            with requests.get(self.url, headers=headers, stream=True, timeout=TIMEOUTS, hooks=hooks) as reply:
                start = self._accept(reply, start)
                with self.file.open("r+b") as file:
                    file.truncate(file.seek(start))
                    while chunk := reply.raw.read1(CHUNK, decode_content=False):
                        file.write(chunk)
                        self.progress.advance("Downloading", file.tell(), self.edition.size, 0)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise self._explained(error) from None
        if self.edition.size not in (None, self.have):
            raise _Passing("only a part of the file came")

    def _accept(self, reply: requests.Response, start: int) -> int:
        """Where in the file the reply's bytes go."""
        status = reply.status_code
        if status in _PASSING:
            asked = 0.0
            with suppress(urllib3.exceptions.InvalidHeader):
                asked = urllib3.Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
            raise _Passing(f"the server answered {status}", asked)
        if status in (206, 416) and "Range" in reply.request.headers:
            sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("Content-Range", ""))
            edition = _Edition.of(reply, sent[2] if sent else "")
            if sent and int(sent[1]) <= start and self._is_same(edition):
                self.edition.size = edition.size
                return int(sent[1])
            self.file.unlink()  # this server does not heed If-Range
            raise _Passing("the file has changed")
        if status != 200:
            remedy = "Check the address" if status in (404, 410) else "Download it in a browser and load the file"
            raise BibmillError(f"{self.name}: the server answered {status}. {remedy}.")
        edition = _Edition.of(reply, reply.headers.get("Content-Length", ""))
        if start and "html" in edition.type and "html" not in self.edition.type:
            raise self._not_the_file("a web page")  # which must not take the place of what is kept
        if edition.coding and edition.coding not in _PACKED:
            raise BibmillError(f"{self.name} comes in a Content-Encoding that was not asked for. Download it first.")
        self.edition = edition
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_bytes(b"")  # before the note, so that old bytes never stand under a new validator
        self.note.write_text(json.dumps(asdict(edition)))
        return 0

    def _is_same(self, sent: _Edition) -> bool:
        kept = self.edition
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
        """In words of our own, since the library's quote the address with its query."""
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return BibmillError(
                f"{self.name}: its certificate is not trusted. $REQUESTS_CA_BUNDLE names other issuers."
            )
        if isinstance(error, requests.TooManyRedirects | ValueError):
            return BibmillError(f"{self.name} redirects in a circle, or to an address that is not valid.")
        if "NameResolutionError" in str(error) and not self.have:
            return BibmillError(f"{self.name}: the host is not known. Check the address and the network.")
        if isinstance(error, requests.Timeout | urllib3.exceptions.TimeoutError):
            return _Passing("the server fell silent")
        return _Passing("no connection" if isinstance(error, requests.ConnectionError) else "the connection broke")

    def decoded(self) -> Input:
        """Without the compression of the transfer. A server may give that name to the file's own: `dump.xml.gz`."""
        input = Input(str(self.file), self.name)
        if not self.edition.coding or not input.compression:
            return input
        inner = Input("", "", content=input.head(16))
        if self.name.endswith(_PACKED[self.edition.coding]) and not inner.compression:
            return input
        path = self.file.with_name("decoded")
        with input.byte_source() as byte_source, path.open("wb") as file:
            while chunk := byte_source.read(file.tell(), CHUNK):
                file.write(chunk)
                byte_source.forget(file.tell())
        return Input(str(path), self.name)

    def checked(self, input: Input) -> Input:
        """A web page is what was asked for only if it presents a paper."""
        if input.compression or not is_page(input.head(8192)):
            return input
        content, charset = input.head(MAX_PAGE + 1), http_content_type_encoding(self.edition.type)
        page = read_page(content, self.name, charset)
        if page.kind != "paper" or _NO_PAGE.search(self.name):
            self.file.unlink()
            what = {"captcha": "a check for robots", "login": "a login page"}
            raise self._not_the_file(what.get(page.kind, "a web page"))
        if not charset or page.flaw or len(content) > MAX_PAGE:  # the load reads it, or refuses it, as a saved page
            return input
        # A byte-order mark keeps the encoding that only the reply's header has told.
        path = self.file.with_name("page")
        path.write_bytes(html_to_unicode(self.edition.type, content)[1].encode("utf-8-sig"))
        return Input(str(path), self.name)

    def _not_the_file(self, what: str) -> BibmillError:
        return BibmillError(
            f"{self.name}: the server sent {what}, not a file to load or a paper's own page.\n"
            "Download the file in a browser, and load that."
        )
