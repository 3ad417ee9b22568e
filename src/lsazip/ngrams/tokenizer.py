"""How a language model splits records into words, and joins words again."""

from __future__ import annotations

import string
import unicodedata
from collections.abc import Sequence

from lsazip.ngrams.vocabularies import ArpaWords, IdWords, Pieces
from lsazip.text.cleaning import Cleaner
from lsazip.text.record_tokens import split_records
from lsazip.text.scanned import CharClass, Chars, Fasta, Kjv, Scanned
from lsazip.text.tokens import new_vocabulary
from lsazip.text.vocabulary import Bytes, Ids, Places, Vocabulary

_JAMO = range(0x1160, 0x1200)  # the vowels and endings that NFC joins into Hangul syllables
_BYTE_VALUES = {Bytes().text(value): value for value in range(256)}


class Tokenizer:
    """`definition` is the JSON of an `hf:` tokenizer, which is otherwise loaded by its name."""

    def __init__(self, name: str, lowercase: bool, definition: bytes = b"") -> None:
        if not isinstance(name, str):
            raise TypeError(
                f"tokens is the name of a tokenizer, not {name!r}: to split texts yourself, join "
                'their tokens with spaces and give "whitespace"'
            )
        self._blank: Vocabulary
        if name.lower().startswith("hf:") and name[3:]:
            self._blank = Pieces(name[3:], definition or None)
        else:
            own = {kind.name: kind for kind in (ArpaWords, IdWords)}.get(name.lower())
            self._blank = own() if own else new_vocabulary(name)
        if lowercase and isinstance(self._blank, Bytes | IdWords):
            raise ValueError(f"--lowercase does not apply to --tokens {self._blank.name}")
        self.name, self.lowercase = self._blank.name, lowercase
        self.cleaner = Cleaner(self._blank, lowercase)

    def clean(self, text: str) -> str:
        """The text in which a `Scanner` finds the words, each as the model spells it."""
        if isinstance(self._blank, IdWords):
            return " ".join(self.words(text))
        return self.cleaner.clean(text)

    def arrays(self) -> dict[str, bytes]:
        """What a stored model needs beside the name. With `traits`, it can use a `Scanner`."""
        blank = self._blank
        if isinstance(blank, Pieces):
            return {"tokenizer": blank.tokenizer.to_str().encode()}
        if isinstance(blank, Fasta | Kjv | Bytes):
            return {}
        return {"traits": bytes(trait for code in range(128) for trait in self.traits(chr(code)))}

    def traits(self, char: str) -> tuple[int, bool]:
        """The class of a character, and whether cleaning may change a text because of it."""
        blank = self._blank
        char_class = blank.classify(char) if isinstance(blank, Scanned) else CharClass.SINGLE
        if isinstance(blank, IdWords):
            return char_class, char_class == CharClass.RUN and char not in string.digits
        composes = unicodedata.category(char)[0] == "M" or ord(char) in _JAMO
        return char_class, composes or self.clean(char) != char

    def new_vocabulary(self) -> Vocabulary:
        return self._blank.copy()

    def split(self, vocabulary: Vocabulary, texts: Sequence[str]) -> tuple[Ids, Places]:
        """The ids of all the tokens of `texts` in `vocabulary`, and where each record ends."""
        return split_records(texts, vocabulary, self.cleaner)[:2]

    def spell(self, vocabulary: Vocabulary, ids: Ids) -> list[str]:
        spell = vocabulary.word if isinstance(vocabulary, Pieces) else vocabulary.text
        return list(map(spell, ids.tolist()))

    def words(self, text: str) -> list[str]:
        vocabulary = self.new_vocabulary()
        return self.spell(vocabulary, self.split(vocabulary, [text])[0])

    def is_spelled_word(self, word: str) -> bool:
        """Whether it stands for one token without being that token's text, as "\\xe9" does."""
        blank = self._blank
        if isinstance(blank, Pieces):
            return blank.is_word(word)
        return isinstance(blank, Bytes) and word in _BYTE_VALUES

    def join(self, words: Sequence[str]) -> str:
        blank = self._blank
        if isinstance(blank, Pieces):
            return blank.join(words)
        if isinstance(blank, Bytes):
            data = bytes(_BYTE_VALUES.get(word, ord("?")) for word in words)
            return data.decode(errors="replace")
        return ("" if isinstance(blank, Chars | Fasta) else " ").join(words)
