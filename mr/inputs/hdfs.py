"""`hdfs://` addresses, read and written through WebHDFS, which can seek and needs no Java."""

import getpass
import os
import re
import shutil
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import requests
from fsspec.implementations.webhdfs import WebHDFile, WebHDFS

from mr.errors import BibmillError

_FIRST_READ, _LARGEST_READ = 64 << 10, 8 << 20
_VARIABLE = re.compile(r"\$\{(env\.)?([^${}]+?)(?::-([^${}]*))?}")  # ${other.setting}, ${env.NAME:-default}


class Hdfs(WebHDFS):
    """fsspec's client, with time-outs, every failure an OSError, and a file sent in one request."""

    def _connect(self) -> None:
        super()._connect()
        self.session.trust_env = False  # as for Hadoop's own client, the web proxy is not the way to the cluster
        self.session.verify = os.environ.get("REQUESTS_CA_BUNDLE", True)
        self.session.request = partial(self.session.request, timeout=(10, 300))

    @staticmethod
    def _get_kwargs_from_urls(address: str) -> dict[str, Any]:
        """`hdfs:///path` is on the configured cluster."""
        if setting("hadoop.security.authentication").lower() == "kerberos":
            raise BibmillError("This cluster asks for Kerberos, which bibmill does not speak. Load a local copy.")
        return _first_answering(tuple(_name_nodes(address.removeprefix("hdfs://").partition("/")[0])), user())

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        return re.sub(r"^hdfs://[^/]*", "", path).rstrip("/") or "/"

    def _call(self, *arguments: Any, **options: Any) -> requests.Response:
        try:
            return super()._call(*arguments, **options)
        except (RuntimeError, ValueError) as error:
            raise OSError(str(error).partition("\n")[0]) from error

    def _open(self, path: str, mode: str = "rb", **_: Any) -> WebHDFile:
        return _File(self, path, mode=mode, block_size=_FIRST_READ, tempdir=self.tempdir, autocommit=True)

    def pipe_file(self, path: str, value: bytes | IO[bytes] | Iterable[bytes], **_: Any) -> None:
        place = self._call("CREATE", "put", path, redirect=False, overwrite="true").headers["Location"]
        reply = self.session.put(place, data=value, headers={"Content-Type": "application/octet-stream"})
        if not reply.ok:
            raise OSError(f"{path} cannot be written: {reply.text[:300]}")

    def put_file(self, lpath: str, rpath: str, **_: Any) -> None:
        with Path(lpath).open("rb") as file:
            self.pipe_file(rpath, iter(partial(file.read, 1 << 20), b""))

    def mv(self, path1: str, path2: str, **_: Any) -> None:
        if not self._call("RENAME", "put", path1, destination=path2).json()["boolean"]:
            raise OSError(f"{path1} cannot be renamed to {path2}")

    def ukey(self, path: str) -> str:
        """A digest of a file's bytes, from the checksums that the data nodes keep."""
        return "hdfs:" + self._call("GETFILECHECKSUM", path=path).json()["FileChecksum"]["bytes"]


class _File(WebHDFile):
    """Reads further ahead the longer it is read, so that a look at a file's head is cheap and a scan is fast."""

    def _fetch_range(self, start: int, end: int) -> bytes:
        size = min(end, self.size) - start
        if size <= 0:
            return b""
        data = self.fs._call("OPEN", path=self.path, offset=start, length=size).content
        if len(data) != size:
            raise OSError(f"HDFS sent {len(data)} bytes of {size}")
        self.cache.blocksize = min(4 * self.cache.blocksize, _LARGEST_READ)
        return data


def user() -> str:
    return os.environ.get("HADOOP_USER_NAME") or setting("mapreduce.job.user.name") or getpass.getuser()


def _name_nodes(name: str) -> list[str]:
    """The web addresses of a file system's name nodes: two or more where it is highly available."""
    default = setting("fs.defaultFS") or setting("fs.default.name")
    configured = default.removeprefix("hdfs://").rstrip("/") if default.startswith("hdfs://") else ""
    if not (name := name or configured):
        raise BibmillError("No HDFS is configured here. Set HADOOP_CONF_DIR to the folder of your core-site.xml.")
    scheme, usual_port = ("https", 9871) if setting("dfs.http.policy") == "HTTPS_ONLY" else ("http", 9870)
    key = f"dfs.namenode.{scheme}-address"
    if nodes := setting(f"dfs.ha.namenodes.{name}"):
        return [f"{scheme}://{setting(f'{key}.{name}.{node.strip()}')}" for node in nodes.split(",")]
    host = name.partition(":")[0]
    web = setting(key) if host == configured.partition(":")[0] else ""
    return [f"{scheme}://{web.replace('0.0.0.0', host) or f'{host}:{usual_port}'}"]


@cache
def _first_answering(name_nodes: tuple[str, ...], user: str) -> dict[str, Any]:
    for name_node in name_nodes:
        scheme, _, place = name_node.partition("://")
        host, _, port = place.rpartition(":")
        options = {"host": host, "port": port, "user": user, "use_https": scheme == "https"}
        try:
            Hdfs(**options).info("/")  # a name node on standby refuses
            return options
        except OSError as error:
            reason = "no answer" if isinstance(error, requests.ConnectionError | requests.Timeout) else str(error)
    raise BibmillError(
        f"HDFS cannot be reached at {' or '.join(name_nodes)}: {reason}. "
        "Check that it runs, and that HADOOP_CONF_DIR has its dfs.namenode.http-address."
    )


def setting(name: str) -> str:
    """One of Hadoop's settings, or "". A task has them in its environment, and a client in the site files."""
    settings = _site_settings(_site_folder())

    def meant(variable: re.Match[str]) -> str:
        outer, name, default = variable.groups()
        return (os.environ.get(name) or default if outer else settings.get(name)) or variable[0]

    value = os.environ.get(re.sub(r"\W", "_", name)) or settings.get(name, "")
    for _ in range(20):  # Hadoop's own limit, for variables that name variables
        value = _VARIABLE.sub(meant, value)
    return value


def _site_folder() -> Path:
    if folder := os.environ.get("HADOOP_CONF_DIR"):
        return Path(folder)
    program = shutil.which("hadoop")
    home = os.environ.get("HADOOP_HOME") or (Path(program).resolve().parents[1] if program else "/usr/lib/hadoop")
    return Path(home, "etc/hadoop") if Path(home, "etc/hadoop").is_dir() else Path("/etc/hadoop/conf")


@cache
def _site_settings(folder: Path) -> dict[str, str]:
    settings = {}
    for file in filter(Path.is_file, (folder / "core-site.xml", folder / "hdfs-site.xml")):
        try:
            for entry in ElementTree.parse(file).iter("property"):
                settings[entry.findtext("name", "").strip()] = entry.findtext("value", "").strip()
        except ElementTree.ParseError as error:
            raise BibmillError(f"{file} is not well-formed XML: {error}.") from error
    return settings
