"""The tokenizers by name. A new one is a file, and a line here."""

from __future__ import annotations

from pkgutil import resolve_name

from lsazip.system.privacy import note_inputs
from lsazip.tokenizers.byte_values import Bytes
from lsazip.tokenizers.decimal_ids import DecimalIds
from lsazip.tokenizers.recipes import Fasta, Kjv
from lsazip.tokenizers.scanned import ArpaWords, Chars, Given, KenlmWords, Whitespace, Words
from lsazip.tokenizers.tokenizer import Tokenizer

NAMED: dict[str, type[Tokenizer]] = {
    kind.name: kind
    for kind in (Words, Bytes, Chars, Whitespace, KenlmWords, ArpaWords, Fasta, Kjv, DecimalIds)
}
# Each is made with what follows its colon, and with the definition that a stored model keeps.
PREFIXED = {
    "hf": "lsazip.tokenizers.pretrained:Pretrained",
    "sp": "lsazip.tokenizers.sentence_pieces:SentencePieces",
}


def new_tokenizer(name: str, lowercase: bool = False, definition: bytes = b"") -> Tokenizer:
    """The tokenizer that --tokens names, before it has numbered anything."""
    if not isinstance(name, str):
        raise TypeError(
            f"tokens is the name of a tokenizer, not {name!r}: to split texts yourself, join "
            'their tokens with spaces and give "whitespace"'
        )
    prefix, _, location = name.partition(":")
    tokenizer: Tokenizer
    if name.lower() in NAMED:
        tokenizer = NAMED[name.lower()]()
    elif name == Given.name:
        tokenizer = Given()
    elif prefix.lower() in PREFIXED and location:
        note_inputs([] if definition else [location])
        tokenizer = resolve_name(PREFIXED[prefix.lower()])(location, definition or None)
    else:
        names = ", ".join([*NAMED, *(f"{prefix}:NAME_OR_PATH" for prefix in PREFIXED)])
        raise ValueError(f"--tokens must be one of {names}, not {name!r}")
    return tokenizer.with_lowercase(lowercase)


def model_tokenizer(name: str, lowercase: bool = False, definition: bytes = b"") -> Tokenizer:
    """The same, as a stored model uses it."""
    return new_tokenizer(name, False, definition).for_model().with_lowercase(lowercase)
