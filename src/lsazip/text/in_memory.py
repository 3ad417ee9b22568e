"""Texts that a caller holds: a string, a list of tokens, or a pandas Series of documents."""

from __future__ import annotations

import errno
import os
import reprlib
import warnings
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, TypeAlias

from lsazip.errors import InputError
from lsazip.text.reading import Held
from lsazip.tokenizers.scanned import SEPARATOR, Given

InMemory: TypeAlias = str | bytes | Iterable[str]

_SAMPLED_TOKENS = 1000


class TokenList(Held):
    """Tokens that are taken as they are. Their text has a space between each two."""

    tokenizer = Given.name

    def __init__(self, name: str, tokens: list[str]) -> None:
        self.separated = SEPARATOR.join(tokens)
        if "" in tokens or self.separated.count(SEPARATOR) > max(len(tokens) - 1, 0):
            raise InputError(f"{name}: a token may not be empty, or hold the character NUL")
        sample = tokens[:_SAMPLED_TOKENS]
        if 2 * sum(len(token.split(maxsplit=1)) > 1 for token in sample) > len(sample):
            raise InputError(
                f"{name}: a list holds tokens, but most of these are several words: "
                "give documents as pandas.Series(documents)"
            )
        super().__init__(name, _utf8(name, self.separated.replace(SEPARATOR, " ")), "utf-8")


class HeldRecords(Held):
    """The texts of records. As bytes, each is followed by a line end."""

    def __init__(
        self, name: str, texts: list[str], file_encoding: str = "utf-8", numbers: Sequence[int] = ()
    ) -> None:
        super().__init__(name, _utf8(name, "\n".join([*texts, ""])), "utf-8")
        self.texts, self.file_encoding = texts, file_encoding
        self.numbers = numbers or range(1, len(texts) + 1)


class NoSuchFileError(FileNotFoundError):
    """Its `advice` is for Python alone: a command shows only the name and the cause."""

    advice = ""

    def __str__(self) -> str:
        return f"[Errno {self.errno}] {self.strerror}: {reprlib.repr(self.filename)}. {self.advice}"


def the_text(function: str, source: Any, text: Any, keyword: str = "text") -> Any:
    """What a function was given to read: a `source` such as a path, or else a `text` in memory."""
    if (source is None) == (text is None):
        raise TypeError(f"{function} takes a file or {keyword}=, and only one of them")
    if text is not None:
        return held(text, f"({keyword})")
    check_source(function, source, keyword)
    return source


def check_source(function: str, source: object, keyword: str = "text") -> None:
    """Refuse a text where a path belongs, and show the call that takes it."""
    if isinstance(source, str) and source != "-" and not _names_a_file(source):
        error = NoSuchFileError(errno.ENOENT, os.strerror(errno.ENOENT), source)
        call = f"lsazip.{function}({keyword}={reprlib.repr(source)})"
        error.advice = f"A string here is a path. For the text itself, write {call}"
        raise error
    if isinstance(source, list | tuple) or is_series(source):
        raise TypeError(
            f"expected a path, a corpus or a binary stream, not {type(source).__name__}. "
            f"For tokens or documents in memory, write lsazip.{function}({keyword}=...)"
        )


def held(text: Any, name: str) -> Any:
    """`text` as a source. What can only be a source already, such as a Path, stays as it is."""
    if isinstance(text, str):
        if "." in text[1:] and text.isprintable() and os.path.isfile(text):  # noqa: PTH113
            message = f"{text!r} is taken as the text itself: give a path as a pathlib.Path"
            warnings.warn(message, stacklevel=4)
        return Held(name, _utf8(name, text), "utf-8")
    if isinstance(text, bytes | bytearray):
        return Held(name, bytes(text))
    if is_series(text):
        return HeldRecords(name, _strings(name, "document", text.tolist(), text.index))
    is_ids = hasattr(text, "dtype") and text.dtype.kind in "iu"
    if is_ids or isinstance(text, os.PathLike) or hasattr(text, "readinto") or _opens(text):
        return text
    if isinstance(text, Iterable) and not isinstance(text, Mapping | Set) and _is_flat(text):
        tokens = text.tolist() if hasattr(text, "tolist") else list(text)
        return TokenList(name, _strings(name, "token", tokens, range(len(tokens))))
    raise TypeError(
        f"{name}: expected a string, a list of tokens or a pandas Series of documents, "
        f"not {type(text).__name__}"
    )


def is_series(data: object) -> bool:
    """Without importing pandas."""
    return hasattr(data, "iloc") and getattr(data, "ndim", 0) == 1


def _opens(text: object) -> bool:
    return callable(getattr(type(text), "open", None))


def _is_flat(text: object) -> bool:
    """A DataFrame would give its columns' names, and a file in text mode its lines."""
    return getattr(text, "ndim", 1) == 1 and not hasattr(text, "read")


def _names_a_file(name: str) -> bool:
    """Also if it cannot be examined, since opening it will then say why."""
    try:
        os.lstat(name)
    except ValueError:
        return False
    except OSError as error:
        return error.errno not in (errno.ENOENT, errno.ENAMETOOLONG, errno.EINVAL)
    return True


def _strings(name: str, kind: str, values: list[Any], labels: Iterable[Any]) -> list[str]:
    if not all(issubclass(each, str) for each in set(map(type, values))):
        pairs = zip(labels, values, strict=True)
        label, value = next(pair for pair in pairs if not isinstance(pair[1], str))
        raise TypeError(f"{name}: the {kind} at {label!r} is {reprlib.repr(value)}, not a string")
    return values


def _utf8(name: str, text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        around = ascii(text[max(error.start - 20, 0) : error.end])
        raise InputError(f"{name}: holds half of a surrogate pair, in {around}") from None
