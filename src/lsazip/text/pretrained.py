"""The tokenizers of language models, through the `tokenizers` package."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lsazip.errors import InputError
from lsazip.extras import require
from lsazip.text.pieces import byte_starts, measured_starts
from lsazip.text.splitters import BEFORE_CHARACTER, Ids, Places, Vocabulary

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")
_WORD_MARKS = re.compile(r"^##(?=.)|▁|</w>$")
_RESYNC_BYTES = 200  # how far an unknown token may reach


class Pretrained(Vocabulary):
    """Adds no special tokens, and neither pads nor truncates."""

    cuts = (r"(?<=\p{L}) (?=\p{L})", r"(?<=\S\r?\n)\S", BEFORE_CHARACTER)

    def __init__(self, location: str) -> None:
        self.name, self._tokenizer = f"hf:{location}", _load(location)
        self.alphabet = self._tokenizer.get_vocab_size()

    def ids(self, text: str) -> Ids:
        # Some tokenizers mark the start of a text, which a later piece must not get.
        if text.startswith(" ") and text[1:2].isalpha():
            return self._encode("a" + text)[len(self._encode("a")) :]
        return self._encode(text)

    def split(self, text: str) -> tuple[Ids, Places]:
        """The package gives no offsets, so they are recovered from the spellings."""
        ids = self.ids(text)
        types, type_of = np.unique(ids, return_inverse=True)
        spellings = [self._tokenizer.id_to_token(id) for id in types.tolist()]
        # A byte-level tokenizer spells each byte with one character, and drops none.
        lengths = np.array([len(spelling) for spelling in spellings], np.int64)[type_of]
        places, characters = np.cumsum(lengths) - lengths, byte_starts(text, "utf-8")
        if lengths.sum() != characters[-1] or not self._is_byte_level():
            skeletons = [_token_skeleton(spelling) for spelling in spellings]
            places = _align([skeletons[index] for index in type_of.tolist()], text)
            characters = measured_starts(text, lambda char: len(_skeleton(char)))
        return ids, np.searchsorted(characters, places, "right") - 1

    def text(self, id: int) -> str:
        decoded: str = self._tokenizer.decode([id], skip_special_tokens=False)
        is_readable = self._is_byte_level() and decoded and "\ufffd" not in decoded
        return decoded if is_readable else str(self._tokenizer.id_to_token(id))

    def _is_byte_level(self) -> bool:
        space = self._tokenizer.token_to_id("Ġ")
        return space is not None and self._tokenizer.decode([space]) == " "

    def _encode(self, text: str) -> Ids:
        options = {"add_special_tokens": False, "padding": None, "truncation": None}
        return np.from_dlpack(self._tokenizer.encode(text, **options).ids_dlpack).astype(np.uint32)


@lru_cache(maxsize=4)
def _load(location: str) -> Any:
    loader, path = require("tokenizers", "hf").Tokenizer, Path(location).expanduser()
    try:
        if path.exists() or path.suffix == ".json":
            file = path / "tokenizer.json" if path.is_dir() else path
            return loader.from_file(str(file)).compile()
        return loader.from_pretrained(location).compile()
    except Exception as error:  # the hub's client and the parser share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the tokenizer hf:{location}: {cause}") from error


def _align(skeletons: list[bytes], text: str) -> Places:
    """Where each token's skeleton starts in that of `text`."""
    whole, places, place, slack = b"".join(map(_skeleton, text)), [], 0, 0
    for skeleton in skeletons:
        found = whole.find(skeleton, place, place + len(skeleton) + slack)
        places.append(max(found, place))
        if found < 0:
            slack = _RESYNC_BYTES
        elif skeleton:
            place, slack = found + len(skeleton), 0
    return np.array(places, np.int64)


def _token_skeleton(spelling: str) -> bytes:
    if byte := _BYTE_TOKEN.fullmatch(spelling):
        return bytes.fromhex(byte[1]).strip()
    return b"".join(map(_skeleton, _WORD_MARKS.sub("", spelling)))


@cache
def _skeleton(char: str) -> bytes:
    """What is left of `char` after any usual normalizer: no case, accent, space or control."""
    parts = unicodedata.normalize("NFKD", char).casefold()
    return "".join(part for part in parts if unicodedata.category(part)[0] not in "MZC").encode()
