"""The bytes of each token, which are all that a decoder knows of a tokenizer."""

from __future__ import annotations

import json
import re
from array import array
from itertools import accumulate
from typing import Any

from lsazip.codecs.llm.saved_model import SavedModel
from lsazip.tokenizers.pretrained import BYTE_OF

SPACE_MARK = "▁"  # SentencePiece's


def vocabulary_arrays(model: SavedModel, n_tokens: int, unit: int) -> dict[str, Any]:
    """Tokens are added for the bytes that have none, and up to a multiple of `unit`."""
    bpe = model.tokenizer["model"]
    is_byte_level = "ByteLevel" in json.dumps(model.tokenizer.get("pre_tokenizer"))
    if bpe.get("type", "BPE") != "BPE" or not (is_byte_level or bpe.get("byte_fallback")):
        raise model.unfit("its tokenizer is not a BPE of bytes")
    spell = _byte_level if is_byte_level else _sentencepiece
    spellings = {token: spell(text) for text, token in bpe["vocab"].items()}
    tokens = [spellings.get(token) or b"\0" for token in range(n_tokens)]
    byte_tokens = {text[0]: token for token, text in enumerate(tokens) if len(text) == 1}
    for byte in range(256):
        if byte not in byte_tokens:
            byte_tokens[byte] = len(tokens)
            tokens.append(bytes([byte]))
    tokens += [b"\0"] * (-len(tokens) % unit)
    return {
        "token_bytes": b"".join(tokens),
        "token_starts": array("I", accumulate(map(len, tokens), initial=0)),
        "byte_tokens": array("I", [byte_tokens[byte] for byte in range(256)]),
        "tokenizer": json.dumps(_exact_tokenizer(model.tokenizer, is_byte_level)).encode(),
    }


def _byte_level(text: str) -> bytes:
    return bytes(map(BYTE_OF.__getitem__, text)) if BYTE_OF.keys() >= set(text) else b""


def _sentencepiece(text: str) -> bytes:
    if re.fullmatch("<0x[0-9A-F]{2}>", text):
        return bytes.fromhex(text[3:5])
    return text.replace(SPACE_MARK, " ").encode(errors="replace")


def _exact_tokenizer(tokenizer: dict[str, Any], is_byte_level: bool) -> dict[str, Any]:
    """Without the steps that add to a text or change it, and without special tokens."""
    exact = {"version": "1.0", "model": tokenizer["model"] | {"dropout": None}}
    if not is_byte_level:
        spaces = {"type": "Replace", "pattern": {"String": " "}, "content": SPACE_MARK}
        return exact | {"normalizer": spaces}
    steps = tokenizer["pre_tokenizer"].get("pretokenizers", [tokenizer["pre_tokenizer"]])
    steps = [
        step | {"add_prefix_space": False} if "add_prefix_space" in step else step for step in steps
    ]
    return exact | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}
