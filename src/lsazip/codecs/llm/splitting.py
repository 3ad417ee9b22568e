"""From bytes to tokens. A decoder needs only each token's bytes, so any split would do."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.llm.format import Transformer
from lsazip.extras import require

PIECE = 1 << 14  # characters for one call of the tokenizer, which needs 200 bytes for each
# What no tokenizer takes: bytes that are not UTF-8. The rest are control characters, which some
# vocabularies lack, and SentencePiece's mark of a space.
_ODD = "[\udc80-\udcff\0-\x08\x0b\x0e-\x1f\x7f▁]+"

_tokenizers: WeakKeyDictionary[Transformer, Any] = WeakKeyDictionary()


def split(model: Transformer, text: bytes, checkpoint: Checkpoint) -> array[int]:
    """Tokens that spell exactly `text`."""
    tokens = array("I")
    for piece in _pieces(text.decode(errors="surrogateescape")):
        checkpoint()
        for index, part in enumerate(re.split(f"({_ODD})", piece)):
            tokens += _byte_tokens(model, part) if index % 2 else _checked_tokens(model, part)
    return tokens


def _pieces(text: str) -> Iterator[str]:
    """They end between a word and a space if they can, where a tokenizer would cut anyway."""
    start = 0
    while start < len(text):
        cut = re.compile(r"(?<=\S)\s").search(text, start + PIECE, start + 2 * PIECE)
        end = cut.start() if cut else start + 2 * PIECE
        yield text[start:end]
        start = end


def _checked_tokens(model: Transformer, text: str) -> array[int]:
    """A tokenizer drops or replaces what it lacks. Halving the text finds those characters."""
    if not text:
        return array("I")
    tokens = _library_tokens(model, text)
    if _spells(model, tokens, text.encode()):
        return tokens
    if len(text) == 1:
        return _byte_tokens(model, text)
    half = text.rfind(" ", len(text) // 4 + 1, len(text) // 2 + 1)
    half = len(text) // 2 if half < 0 else half
    return _checked_tokens(model, text[:half]) + _checked_tokens(model, text[half:])


def _byte_tokens(model: Transformer, text: str) -> array[int]:
    table = model.prior.array("byte_tokens", "I", 256)
    data = text.encode(errors="surrogateescape")
    tokens = array("I", map(table.__getitem__, data))
    if not _spells(model, tokens, data):
        raise model.prior.damaged("it has no token for one of the bytes")
    return tokens


def _spells(model: Transformer, tokens: array[int], text: bytes) -> bool:
    known = max(tokens, default=0) < model.weights.shape["n_tokens"]
    return known and model.spellings.spell(tokens) == text


def _library_tokens(model: Transformer, text: str) -> array[int]:
    library = require("tokenizers", "llm")
    try:
        if model not in _tokenizers:
            definition = bytes(model.prior.array("tokenizer", "B"))
            _tokenizers[model] = library.Tokenizer.from_buffer(definition)
        return array("I", _tokenizers[model].encode(text, add_special_tokens=False).ids)
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # the library's panics are no Exception
        raise model.prior.damaged(f"its tokenizer fails: {error}") from error
