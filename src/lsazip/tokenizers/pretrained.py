"""The tokenizers of language models, through the `tokenizers` package."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lsazip.errors import InputError, MissingExtraError
from lsazip.extras import require
from lsazip.tokenizers.arrays import Ids, Places
from lsazip.tokenizers.subwords import CONTEXT_CHARS, OpenSubwords, Subwords, without_surrogates
from lsazip.tokenizers.tokenizer import BEFORE_CHARACTER

_PHASES = 16  # a cut inside "-----" or "12345" may suit some lengths of context and not others
_ADDED_UNKNOWN = "[UNK]"
_ONE_BYTE = re.compile("<0x([0-9A-F]{2})>")
# A byte-level tokenizer writes a printable byte as itself, and the others from U+0100 on.
_UNPRINTABLE = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
BYTE_OF = {chr(byte): byte for byte in range(256) if byte not in _UNPRINTABLE}
BYTE_OF |= {chr(0x100 + index): byte for index, byte in enumerate(_UNPRINTABLE)}


class Pretrained(Subwords):
    has_homographs = True
    cuts = (r"(?<=\S)\s", BEFORE_CHARACTER)

    def __init__(self, location: str, definition: bytes | None = None) -> None:
        """`definition` is the content of a tokenizer.json, in place of that at `location`."""
        self.name, self._definition = f"hf:{location}", definition
        self.backend, self.alphabet, self.unknown = _load(location, definition)

    def can_cut(self, before: str, after: str) -> bool:
        for size in range(CONTEXT_CHARS, CONTEXT_CHARS + _PHASES):
            ending = self._encode(before[-size:]).ids
            if self._encode(before[-size:] + after[:size]).ids[: len(ending)] != ending:
                return False
        if type(self.backend.model).__name__ != "Unigram":
            return True
        # It breaks ties by how a sum over the whole word was rounded, so no word may be cut.
        words = self._encode(before[-size:] + after, offsets=True).word_ids
        return set(words[: len(ending)]).isdisjoint(words[len(ending) :])

    def ids(self, text: str) -> Ids:
        skipped = len(self._encode(self._context))
        return np.array(self._encode(self._context + text).ids[skipped:], np.uint32)

    def split(self, text: str) -> tuple[Ids, Places]:
        skipped = len(self._encode(self._context))
        encoding = self._encode(self._context + text, offsets=True)
        starts = np.array([start for start, _ in encoding.offsets[skipped:]], np.int64)
        return np.array(encoding.ids[skipped:], np.uint32), (starts - len(self._context)).clip(0)

    def text(self, id: int) -> str:
        decoded: str = self.backend.decode([id], skip_special_tokens=False)
        is_readable = self._is_byte_level() and decoded and "\ufffd" not in decoded
        return decoded if is_readable else self.word(id)

    def written(self, id: int) -> bytes:
        token, model = self.backend.id_to_token(id), self.backend.model
        if self._is_byte_level() and all(char in BYTE_OF for char in token):
            return bytes(map(BYTE_OF.__getitem__, token))
        if byte := _ONE_BYTE.fullmatch(token):
            return bytes.fromhex(byte[1])
        mark = getattr(model, "continuing_subword_prefix", None)
        if mark and token.startswith(mark) and token != mark:
            return str(token).removeprefix(mark).encode()
        ending = getattr(model, "end_of_word_suffix", None) or ""
        marks_starts = not mark and not ending and type(model).__name__ != "WordLevel"
        word = str(token).removesuffix(ending).replace("▁", " ")
        return (word if marks_starts else f" {word}").encode()

    def word(self, id: int) -> str:
        return str(self.backend.id_to_token(id))

    def is_word(self, word: str) -> bool:
        return word == without_surrogates(word) and self.backend.token_to_id(word) is not None

    def join(self, words: Sequence[str]) -> str:
        pieces, decoder = list(map(without_surrogates, words)), self.backend.decoder
        return " ".join(pieces) if decoder is None else str(decoder.decode(pieces))

    def arrays(self) -> dict[str, bytes]:
        return {"tokenizer": self.backend.to_str().encode()}

    def for_model(self) -> OpenPretrained:
        definition = self._definition or self.arrays()["tokenizer"]
        if self.unknown is None and not self._definition:
            definition = _with_unknown(definition)
        return OpenPretrained(self.name.removeprefix("hf:"), definition)

    def _is_byte_level(self) -> bool:
        space = self.backend.token_to_id("Ġ")
        return space is not None and self.backend.decode([space]) == " "

    def _encode(self, text: str, offsets: bool = False) -> Any:
        text = without_surrogates(text)
        try:
            if offsets:
                return self.backend.encode(text, add_special_tokens=False)
            return self.backend.encode_batch_fast([text], add_special_tokens=False)[0]
        except Exception as error:  # the package has no narrower class
            raise InputError(f"the tokenizer {self.name} cannot read it: {error}") from error


class OpenPretrained(OpenSubwords, Pretrained):
    """The word for a text that it cannot encode is its unknown token and that text: "[UNK]ᚠᚢᚦ"."""

    _gap = b" "

    def __init__(self, location: str, definition: bytes) -> None:
        super().__init__(location, definition)
        self._open()
        self._mark = "" if self._unknown is None else self.word(self._unknown)

    def ids(self, text: str) -> Ids:
        ids = self._encode(text).ids
        return self.split(text)[0] if self._unknown in ids else np.array(ids, np.uint32)

    def split(self, text: str) -> tuple[Ids, Places]:
        encoding = self._encode(text, offsets=True)
        offsets = encoding.offsets
        ids = [
            self._number(text[start:end].strip()) if id == self._unknown else id
            for id, (start, end) in zip(encoding.ids, offsets, strict=True)
        ]
        return np.array(ids, np.uint32), np.array([start for start, _ in offsets], np.int64)

    def is_word(self, word: str) -> bool:
        return (bool(self._mark) and word.startswith(self._mark)) or super().is_word(word)

    def join(self, words: Sequence[str]) -> str:
        return super().join([word.removeprefix(self._mark) for word in words])


def _with_unknown(definition: bytes) -> bytes:
    """Without an unknown token, byte-pair encoding drops what it cannot encode, at no cost."""
    parsed = json.loads(definition)
    model = parsed["model"]
    if model["type"] == "BPE":
        model["unk_token"] = _ADDED_UNKNOWN
        model["vocab"].setdefault(_ADDED_UNKNOWN, max(model["vocab"].values(), default=-1) + 1)
    return json.dumps(parsed).encode()


class _Loaded(NamedTuple):
    backend: Any
    alphabet: int
    unknown: int | None


def _load(location: str, definition: bytes | None) -> _Loaded:
    if not require("tokenizers", "hf").__version__.startswith("0."):
        raise MissingExtraError('tokenizers 1 gives no offsets: run  pip install "tokenizers<1"')
    path = Path(location).expanduser()
    try:
        if definition is not None:
            return _from_json(definition)
        if path.exists() or path.suffix == ".json":
            return _from_json((path / "tokenizer.json" if path.is_dir() else path).read_bytes())
        return _from_hub(location)
    except Exception as error:  # the hub's client and the parser share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load the tokenizer hf:{location}: {cause}") from error


@lru_cache(maxsize=2)
def _from_json(definition: bytes) -> _Loaded:
    return _prepared(require("tokenizers", "hf").Tokenizer.from_buffer(definition))


@lru_cache(maxsize=2)
def _from_hub(name: str) -> _Loaded:
    return _prepared(require("tokenizers", "hf").Tokenizer.from_pretrained(name))


def _prepared(tokenizer: Any) -> _Loaded:
    """Undo the settings that serve training: they would add, drop or draw tokens."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.post_processor = None  # some also move an offset past the token's own space
    model = tokenizer.model
    if hasattr(model, "dropout"):
        model.dropout = None
    if hasattr(model, "unk_token"):
        unknown = None if model.unk_token is None else tokenizer.token_to_id(model.unk_token)
    else:
        unknown = json.loads(tokenizer.to_str())["model"].get("unk_id")
    return _Loaded(tokenizer, max(tokenizer.get_vocab().values()) + 1, unknown)
