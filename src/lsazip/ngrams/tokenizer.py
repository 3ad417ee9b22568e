"""How a language model splits records into words, and joins words again."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import Any

from lsazip.text.cleaning import Cleaner
from lsazip.text.decimal_ids import DecimalIds
from lsazip.text.pretrained import Pretrained
from lsazip.text.record_tokens import split_records
from lsazip.text.scanned import CharClass, Chars, Fasta, Kjv, Scanned
from lsazip.text.tokens import new_vocabulary
from lsazip.text.vocabulary import Bytes, Ids, Places, Vocabulary

_JAMO = range(0x1160, 0x1200)  # the vowels and endings that NFC joins into Hangul syllables


class ArpaWords(Scanned):
    """As KenLM splits: at ASCII spaces alone, with no normal form."""

    name = "arpa"

    @staticmethod
    def classify(char: str) -> CharClass:
        return CharClass.SPACE if char in " \t\n\r\f\v" else CharClass.RUN


class IdWords(Scanned):
    """Ids as words like any others, so that large ones cost nothing."""

    name, classify = DecimalIds.name, staticmethod(DecimalIds.classify)


class Tokenizer:
    """`definition` is the JSON of an `hf:` tokenizer, which is otherwise loaded by its name."""

    def __init__(self, name: str, lowercase: bool, definition: bytes = b"") -> None:
        self._blank: Vocabulary
        if definition:
            self._blank = Pretrained(name.partition(":")[2], definition)
        else:
            own = {kind.name: kind for kind in (ArpaWords, IdWords)}.get(name.lower())
            self._blank = own() if own else new_vocabulary(name)
        if lowercase and isinstance(self._blank, Bytes | IdWords):
            raise ValueError(f"--lowercase does not apply to --tokens {self._blank.name}")
        self.name, self.lowercase = self._blank.name, lowercase
        self.cleaner = Cleaner(self._blank, lowercase)
        self.clean = self.cleaner.clean

    def arrays(self) -> dict[str, bytes]:
        """What a stored model needs beside the name. With `traits`, it can use a `Scanner`."""
        blank = self._blank
        if isinstance(blank, Pretrained):
            return {"tokenizer": blank.tokenizer.to_str().encode()}
        if isinstance(blank, Fasta | Kjv | Bytes):
            return {}
        return {"traits": bytes(trait for code in range(128) for trait in self.traits(chr(code)))}

    def traits(self, char: str) -> tuple[int, bool]:
        """The class of a character, and whether cleaning may change a text because of it."""
        blank = self._blank
        char_class = blank.classify(char) if isinstance(blank, Scanned) else CharClass.SINGLE
        composes = unicodedata.category(char)[0] == "M" or ord(char) in _JAMO
        return char_class, composes or self.clean(char) != char

    def new_vocabulary(self) -> Vocabulary:
        return self._blank.copy()

    def split(self, vocabulary: Vocabulary, texts: Sequence[str]) -> tuple[Ids, Places]:
        """The ids of all the tokens of `texts` in `vocabulary`, and where each record ends."""
        return split_records(texts, vocabulary, self.cleaner)[:2]

    def spell(self, vocabulary: Vocabulary, ids: Ids) -> list[str]:
        if isinstance(vocabulary, Pretrained):
            return [vocabulary.tokenizer.id_to_token(id) for id in ids.tolist()]
        return [vocabulary.text(id) for id in ids.tolist()]

    def join(self, words: Sequence[str]) -> str:
        blank = self._blank
        if isinstance(blank, Pretrained):
            pieces: Any = blank.tokenizer
            return str(pieces.decode([pieces.token_to_id(word) or 0 for word in words]))
        if isinstance(blank, Bytes):
            values = {blank.text(value): value for value in range(256)}
            return bytes(values.get(word, ord("?")) for word in words).decode(errors="replace")
        return ("" if isinstance(blank, Chars | Fasta) else " ").join(words)
