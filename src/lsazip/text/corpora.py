"""Named corpora: where each comes from, and a checked copy of it in the user's cache."""

from __future__ import annotations

import io
import os
import tomllib
import warnings
from dataclasses import dataclass
from importlib import import_module, resources
from pathlib import Path
from typing import IO

from lsazip.errors import InputError, LimitError, LsazipError
from lsazip.system.new_file import write_output
from lsazip.text.reading import open_bytes

MAX_BYTES = 1 << 28
_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Corpus:
    """A text that can stand in for a file. `Corpus.named("kjv")` finds one."""

    name: str
    title: str
    license: str
    tokenizer: str
    url: str | None = None
    module: str | None = None
    tokens: int | None = None
    token_sha256: str | None = None

    @classmethod
    def all(cls) -> list[Corpus]:
        manifests = sorted(resources.files("lsazip._corpora").iterdir(), key=lambda file: file.name)
        return [
            cls(file.name.removesuffix(".toml"), **tomllib.loads(file.read_text("utf-8")))
            for file in manifests
            if file.name.endswith(".toml")
        ]

    @classmethod
    def named(cls, name: str) -> Corpus:
        corpora = {corpus.name: corpus for corpus in cls.all()}
        if name.lower() not in corpora:
            raise ValueError(f"there is no corpus {name!r}: choose from {', '.join(corpora)}")
        return corpora[name.lower()]

    @property
    def path(self) -> Path:
        """Where `get` puts it."""
        import platformdirs

        return platformdirs.user_cache_path("lsazip", appauthor=False) / f"{self.name}.txt"

    @property
    def is_ready(self) -> bool:
        """Whether it can be read without a download."""
        return self.module is not None or self.path.is_file()

    def open(self) -> IO[bytes]:
        """The text, after a download the first time."""
        if self.module is not None:
            topics = import_module(self.module).topics
            return io.BytesIO("\n".join(topics[key] for key in sorted(topics)).encode())
        if not self.is_ready:
            warnings.warn(f"downloading {self.name} from {self.url}", stacklevel=2)
        return self.get().open("rb")

    def get(self, origin: str | os.PathLike[str] | None = None) -> Path:
        """The path of a checked copy. `origin` is a file or URL to use in place of `url`."""
        if self.module is not None:
            if origin is not None:
                raise ValueError(f"{self.name} comes with Python, so it takes no --from")
            self._store(self.open().read())
        elif origin is not None or not self.is_ready:
            location = os.fspath(origin or self.url or "")
            is_remote = location.lower().startswith(("http://", "https://"))
            data = self._download(location) if is_remote else _read(location)
            if len(data) > MAX_BYTES:
                raise LimitError(f"{location}: is over the limit of {MAX_BYTES:,} bytes")
            self._check(data, location)
            self._store(data)
        return self.path

    def _download(self, url: str) -> bytes:
        from http.client import HTTPException
        from urllib.request import urlopen

        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                return bytes(response.read(MAX_BYTES + 1))
        except (OSError, HTTPException) as error:
            raise LsazipError(
                f"cannot download {url} ({error}): with a copy, run "
                f"lsazip corpus get {self.name} --from FILE"
            ) from error

    def _check(self, data: bytes, location: str) -> None:
        import hashlib

        from lsazip.text.tokens import tokenize

        try:
            tokens = tokenize(io.BytesIO(data), self.tokenizer).texts()
        except InputError:
            raise InputError(f"{location}: is not the corpus {self.name}, nor any text") from None
        if hashlib.sha256(" ".join(tokens).encode()).hexdigest() != self.token_sha256:
            raise InputError(
                f"{location}: is not the corpus {self.name}: the checksum of its "
                f"{len(tokens):,} tokens is not that of the expected {self.tokens:,}"
            )

    def _store(self, data: bytes) -> None:
        """Write under another name first, so that half a file is never taken for the corpus."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_output(self.path, data)


def _read(path: str) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(MAX_BYTES + 1)
