"""Chooses the words of a prior, and turns documents into the streams that its networks learn."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lsazip._core.codecs.english.speller import END, GAP_START, WORD_STARTS
from lsazip._core.codecs.english.text import EnglishText
from lsazip._core.codecs.english.vocabulary import (
    FIRST_WORD,
    N_FORMS,
    N_MARKS,
    PADDING,
    PriorVocabulary,
)
from lsazip.codecs.english.measuring import read_whole

Indices = NDArray[np.int64]
LONGEST_WORD = 24  # in bytes


def vocabulary_arrays(words: Sequence[bytes]) -> dict[str, Any]:
    spellings = [b""] * FIRST_WORD + list(words)
    return {
        "text": np.frombuffer(b"".join(spellings) + bytes(PADDING), np.uint8),
        "starts": np.cumsum([0, *map(len, spellings)], dtype=np.uint32),
        "alphabetical": np.array(
            sorted(range(len(spellings)), key=spellings.__getitem__), np.uint16
        ),
    }


def read_all(documents: Iterable[bytes], words: Sequence[bytes]) -> Iterable[EnglishText]:
    vocabulary = PriorVocabulary(**vocabulary_arrays(words))
    return (read_whole(document, vocabulary) for document in documents)


def choose_words(documents: Sequence[bytes], n_words: int) -> list[bytes]:
    """The most widespread words, from the commonest down.

    A word scores the square root of its count in each document but its best one, which keeps
    out the characters of one novel.
    """
    totals: Counter[bytes] = Counter()
    scores: dict[bytes, float] = {}
    best: dict[bytes, float] = {}
    for text in read_all(documents, []):
        counts = np.bincount(text.streams()[0])[FIRST_WORD:].tolist()
        for word, count in zip(text.own_strings()[0], counts, strict=True):
            totals[word] += count
            root, top = count**0.5, best.get(word, 0.0)
            scores[word] = scores.get(word, 0.0) + min(root, top)
            best[word] = max(root, top)
    fit = [word for word, score in scores.items() if score and len(word) <= LONGEST_WORD]
    chosen = sorted(fit, key=lambda word: -scores[word])[:n_words]
    return sorted(chosen, key=lambda word: -totals[word])


class Streams:
    """The documents as symbols, with what a speller would spell in them."""

    def __init__(self, documents: Sequence[bytes], words: Sequence[bytes]) -> None:
        self.words, self.n_symbols = words, FIRST_WORD + len(words)
        self.documents: list[Indices] = []
        forms, spelled = [], []
        for text in read_all(documents, words):
            tokens, text_forms = text.streams()
            own, escapes, gaps = text.own_strings()
            self.documents.append(np.r_[: self.n_symbols, list(escapes)].astype(np.int64)[tokens])
            forms.append(text_forms)
            line_end = b"\r\n" if len(forms) % 4 == 0 else b"\n"
            for gap in gaps:
                spelled += [GAP_START, *gap.replace(b"\r", b"").replace(b"\n", line_end)]
            for word, escape in zip(own, escapes, strict=True):
                spelled += [WORD_STARTS + escape - N_MARKS, *word]
        self.symbols = np.concatenate(self.documents)
        self.forms = np.frombuffer(b"".join(forms), np.uint8)
        self.counts = np.bincount(self.symbols, minlength=self.n_symbols)
        # The speller is told how each string starts, and predicts only that the last one ends.
        self.spelling_inputs = np.array(spelled, np.int64)
        self.spelling_targets = np.minimum(self.spelling_inputs, END)

    def capital_priors(self) -> NDArray[np.uint8]:
        """For each symbol: how often it has a capital after a word, and whether all letters do."""
        lettered = [word[:1].isalpha() or word[0] > 0xC2 for word in self.words]
        is_word = np.r_[np.arange(FIRST_WORD) >= N_MARKS, lettered].astype(bool)
        within = np.roll(is_word[self.symbols], 1)
        symbols, forms = self.symbols[within], self.forms[within]
        small, capitalised, upper = (
            np.bincount(symbols[forms == form], minlength=self.n_symbols) for form in range(N_FORMS)
        )
        odds = (capitalised + upper + 0.05) / (small + 0.5)
        levels = np.digitize(odds, np.geomspace(0.004, 30, 13))  # the top ones are for marks
        return np.array(16 * levels + 8 * (upper > capitalised), np.uint8)
