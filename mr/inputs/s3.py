"""`s3://` addresses, as an fsspec file system over Arrow's client, which spares a dependency on boto."""

import os
from functools import cache
from typing import Any

from fsspec.spec import AbstractBufferedFile, AbstractFileSystem
from pyarrow import fs as arrow

from mr.errors import BibmillError

_FIRST_READ, _LARGEST_READ = 128 << 10, 16 << 20


class S3(AbstractFileSystem):
    """One bucket, for reading. Paths start with its name."""

    protocol = "s3"
    cachable = False

    def __init__(self, client: arrow.S3FileSystem) -> None:
        super().__init__()
        self.client = client

    def ls(self, path: str, detail: bool = True, **_: Any) -> list:
        found = self.client.get_file_info(arrow.FileSelector(self._strip_protocol(path), allow_not_found=True))
        return [_entry(each) if detail else each.path for each in found]

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        found = self.client.get_file_info(self._strip_protocol(path))
        if found.type == arrow.FileType.NotFound:
            raise FileNotFoundError(2, "there is no such object", path)
        return _entry(found)

    def ukey(self, path: str) -> str:
        """A digest of an object's bytes, without reading them."""
        with self.client.open_input_file(path) as file:
            return f"s3:{file.metadata()['ETag'].decode().strip(chr(34))}:{file.size()}"

    def _open(self, path: str, mode: str = "rb", **_: Any) -> AbstractBufferedFile:
        return _File(self, path)


class _File(AbstractBufferedFile):
    """Reads further ahead the longer it is read, so that a look at a file's head is cheap and a scan is fast."""

    def __init__(self, s3: S3, path: str) -> None:
        self._object = s3.client.open_input_file(path)
        super().__init__(s3, path, block_size=_FIRST_READ, size=self._object.size())

    def _fetch_range(self, start: int, end: int) -> bytes:
        self.cache.blocksize = min(4 * self.cache.blocksize, _LARGEST_READ)
        return self._object.read_at(min(end, self.size) - start, start) if start < self.size else b""


def _entry(found: arrow.FileInfo) -> dict[str, Any]:
    return {"name": found.path, "size": found.size or 0, "type": "file" if found.is_file else "directory"}


def bucket_of(address: str) -> tuple[S3, str]:
    path = address.removeprefix("s3://").rstrip("/")
    bucket = path.partition("/")[0]
    if "@" in bucket or not bucket:  # the message must not repeat a password
        raise BibmillError("An s3:// address starts with the bucket. Keys go in AWS_ACCESS_KEY_ID and so on.")
    return _bucket(bucket, os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")), path


@cache
def _bucket(name: str, endpoint: str | None) -> S3:
    """Anonymous first: a public bucket may refuse a signed request, and looking for credentials takes seconds."""
    reasons = []
    for anonymous in (True, False):
        try:
            region = os.environ.get("AWS_REGION", "us-east-1") if endpoint else arrow.resolve_s3_region(name)
            client = arrow.S3FileSystem(
                anonymous=anonymous, region=region, endpoint_override=endpoint, request_timeout=60
            )
            client.get_file_info(name)
            return S3(client)
        except OSError as error:
            reasons.append(str(error))
            if "ACCESS_DENIED" not in reasons[-1]:
                break
    raise BibmillError(
        f"The bucket s3://{name} cannot be read: {reasons[-1]}\n"
        "Check its name. A private one needs credentials, as AWS's own tools take them, that may list it."
    )
