"""The protocol lsz:// of fsspec: the files of another file system, as their data."""

from __future__ import annotations

import io
import posixpath
from contextlib import suppress
from typing import Any

from fsspec import AbstractFileSystem, filesystem
from fsspec.core import split_protocol
from fsspec.implementations.local import LocalFileSystem

from lsazip.archive.files import READING_OPTIONS, WRITING_OPTIONS
from lsazip.archive.foreign import NotAnArchiveError
from lsazip.integrations.file import ProtocolFile

PREFIX = "lsz://"


class LszFileSystem(AbstractFileSystem):  # type: ignore[misc]
    """lsz://PATH is a local archive, and lsz://s3://BUCKET/KEY a remote one.

    It takes the options of `lsazip.open`. All others are for the file system underneath.
    """

    protocol = "lsz"

    def __init__(
        self,
        fo: str = "",
        target_protocol: str | None = None,
        target_options: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        """The first three come from a chain, such as lsz://words.csv::s3://bucket/words.csv.lsz."""
        super().__init__(**options)
        self._options = {key: options.pop(key) for key in WRITING_OPTIONS & options.keys()}
        self._chained, self._target_protocol = fo, target_protocol or "file"
        self._target_options = options | (target_options or {})

    @classmethod
    def _strip_protocol(cls, path: Any) -> Any:
        if isinstance(path, list):
            return list(map(cls._strip_protocol, path))
        return str(path).removeprefix(PREFIX)

    def _locate(self, path: str) -> tuple[Any, str]:
        """The file system underneath, and the path in it."""
        path = self._strip_protocol(path)
        if self._chained and path in ("", posixpath.splitext(posixpath.basename(self._chained))[0]):
            path = self._chained
        protocol = split_protocol(path)[0] or self._target_protocol
        return filesystem(protocol, **self._target_options), path

    def _open(self, path: str, mode: str = "rb", **_: Any) -> ProtocolFile:
        system, path = self._locate(path)
        options = self._options
        if "r" in mode:
            options = {key: options[key] for key in options if key in READING_OPTIONS}
        if type(system) is LocalFileSystem:
            # Streaming in datasets passes URLs through pathlib, which makes lsz:///a into lsz://a.
            if "r" in mode and not system.exists(path) and system.isfile(f"/{path}"):
                path = f"/{path}"
            return ProtocolFile(system._strip_protocol(path), mode, **options)
        file = ProtocolFile(stream := system.open(path, mode), mode, **options)
        file.also_close = stream
        return file

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        system, inner = self._locate(path)
        return self._as_data(system.info(inner, **options) | {"name": self._strip_protocol(path)})

    def exists(self, path: str, **options: Any) -> Any:
        return self._delegate("exists", path, **options)

    def isfile(self, path: str) -> Any:
        return self._delegate("isfile", path)

    def isdir(self, path: str) -> Any:
        return self._delegate("isdir", path)

    def modified(self, path: str) -> Any:
        return self._delegate("modified", path)

    def makedirs(self, path: str, exist_ok: bool = False) -> None:
        self._delegate("makedirs", path, exist_ok=exist_ok)

    def mkdir(self, path: str, create_parents: bool = True, **options: Any) -> None:
        self._delegate("mkdir", path, create_parents=create_parents, **options)

    def rmdir(self, path: str) -> None:
        self._delegate("rmdir", path)

    def rm_file(self, path: str) -> None:
        self._delegate("rm_file", path)

    def mv(self, path1: str, path2: str, **options: Any) -> None:
        self._delegate("mv", path1, self._locate(path2)[1], **options)

    def ls(self, path: str, detail: bool = True, **options: Any) -> Any:
        found = self._named_like(path, self._delegate("ls", path, detail=True, **options))
        return list(map(self._as_data, found)) if detail else [each["name"] for each in found]

    def glob(self, path: str, maxdepth: int | None = None, **options: Any) -> Any:
        detail = options.pop("detail", False)
        matches = self._delegate("glob", path, maxdepth=maxdepth, detail=True, **options)
        found = {each["name"]: each for each in self._named_like(path, matches.values())}
        return {name: self._as_data(each) for name, each in found.items()} if detail else [*found]

    def _delegate(self, method: str, path: str, *arguments: Any, **options: Any) -> Any:
        system, path = self._locate(path)
        return getattr(system, method)(path, *arguments, **options)

    def _named_like(self, path: str, entries: Any) -> list[dict[str, Any]]:
        """With the protocol of `path` before each name, if it has one."""
        system, path = self._locate(path)
        name = system.unstrip_protocol if split_protocol(path)[0] else str
        return [entry | {"name": name(entry["name"])} for entry in entries]

    def _as_data(self, entry: dict[str, Any]) -> dict[str, Any]:
        """Readers trust the size, so it must be that of the data."""
        if entry["type"] == "file":
            with suppress(NotAnArchiveError), self._open(entry["name"]) as file:
                return entry | {"size": file.seek(0, io.SEEK_END)}
        return entry
