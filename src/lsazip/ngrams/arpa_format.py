"""How an ARPA file is recognised, and what lsazip adds to one so that it can be read back."""

from __future__ import annotations

import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Any, NamedTuple

from lsazip.errors import DamagedError
from lsazip.priors.prior import Prior

SUFFIXES = (".arpa", ".arpa.gz", ".lm", ".lm.gz")

_SETTINGS_MARK, _DEFINITION_MARK = "# lsazip settings: ", "# lsazip tokenizer: "
_SETTINGS = {"tokens": str, "lowercase": bool, "records": str, "field": str, "unseen_bits": float}
_LINE_LENGTH = 960  # SRILM refuses long lines
_START = (
    rb"(?:\A(?:\xef\xbb\xbf)?|[\r\n])(?:[ \t]*\\data\\\s+ngram\s|" + _SETTINGS_MARK.encode() + b")"
)
_BY_IRSTLM = "is in IRSTLM's own format: make ARPA of it with compile-lm --text=yes"
_OTHER_FORMATS = {
    rb"mmap lm ": "is in KenLM's binary format: give the ARPA file that it was built from",
    rb"(\xef\xbb\xbf)?\s*([iq]ARPA|Q?blmtI?)\s": _BY_IRSTLM,
    rb"Trie Language Model": "is in Sphinx's binary format: make ARPA of it with sphinx_lm_convert",
    rb"\xff\xfe|\xfe\xff": "is in UTF-16: if it is an ARPA file, convert it to UTF-8",
}
_ESCAPE = r"\\x(0[09a-d]|20|3c|5c)"
# What would end a word or pass for a marker, and what would pass for one of our escapes.
_UNWRITABLE = re.compile(rf"[\0 \t-\r]|\A<(?=(?:/?s|unk|UNK)>\Z)|(?={_ESCAPE})\\")


class ArpaComment(NamedTuple):
    """What ARPA cannot say about a model. Other programs skip it."""

    settings: dict[str, Any]  # empty if another program wrote the file
    definition: bytes  # of its tokenizer


def is_arpa_name(path: str | os.PathLike[str]) -> bool:
    """ValueError for a name that promises a compression which a model would not have."""
    name = os.fspath(path).lower()
    if name.endswith(SUFFIXES):
        return True
    if name.endswith((".gz", ".bz2", ".xz", ".zst", ".lsz")):
        raise ValueError(f"a model is compressed only as .arpa.gz, not as {os.fspath(path)}")
    return False


def starts_arpa(head: bytes) -> bool:
    return bool(re.search(_START, head))


def other_format(head: bytes) -> str | None:
    """What to tell someone whose model starts like this, if it is another toolkit's."""
    return next((why for start, why in _OTHER_FORMATS.items() if re.match(start, head)), None)


def escaped(word: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"\\x{ord(match[0]):02x}", word)


def unescaped(word: str) -> str:
    return re.sub(_ESCAPE, lambda match: chr(int(match[1], 16)), word) if "\\" in word else word


def comment_lines(prior: Prior) -> Iterator[str]:
    settings = {
        name: value for name in _SETTINGS if (value := prior.settings.get(name)) is not None
    }
    yield f"{_SETTINGS_MARK}{json.dumps(settings)}\n"
    definition = b64encode(prior.arrays.get("tokenizer", b"")).decode()
    for start in range(0, len(definition), _LINE_LENGTH):
        yield f"{_DEFINITION_MARK}{definition[start : start + _LINE_LENGTH]}\n"


def read_comment(preamble: str) -> ArpaComment:
    """From all that comes before the n-grams."""
    if not (line := re.search(f"{_SETTINGS_MARK}(.*)", preamble)):
        return ArpaComment({}, b"")
    try:
        found = json.loads(line[1])
        settings = {name: found[name] for name in _SETTINGS if name in found}
        definition = b64decode("".join(re.findall(f"{_DEFINITION_MARK}(.*)", preamble)))
        is_sound = (
            all(type(value) is _SETTINGS[name] for name, value in settings.items())
            and 0 <= settings["unseen_bits"] <= 128
            and (":" in settings["tokens"]) == bool(definition)  # a file never makes us fetch one
        )
    except (ValueError, TypeError, LookupError, RecursionError):
        is_sound = False
    if not is_sound:
        raise DamagedError("lsazip's comment at its top is damaged: remove it, and give --tokens")
    return ArpaComment(settings, definition)
