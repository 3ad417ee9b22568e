"""The arrays of a stored n-gram model. docs/internals/ngrams.md describes them."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from lsazip._core.lookup.trie import Trie
from lsazip._core.lookup.word_index import WordIndex
from lsazip.priors.prior import Kind, Prior

KIND = Kind("language model", 2)
START, END, UNKNOWN = "<s>", "</s>", "<unk>"
TOTALS = [("bits", "f8"), ("tokens", "i8"), ("unseen", "i8")]  # a record's scores, as a numpy type
_FIRST_TOKENIZERS = "words whitespace given arpa chars bytes ids fasta kjv hf".split()  # noqa: SIM905
SEPARATOR = b"\xff"  # between spellings: UTF-8 never holds it
SPACED = "kenlm"  # the tokenizer for text that is already split at spaces


def stored_tokens(name: str) -> str:
    """The tokenizer that a new model gets for --tokens. Only older files hold the other names."""
    return SPACED if isinstance(name, str) and name.lower() in ("whitespace", "arpa") else name


def check_tokenizer(name: str, own: tuple[str, bool], tokens: str | None, lowercase: bool) -> None:
    """ValueError unless the options are absent, or say how the model `name` splits its text."""
    if tokens and stored_tokens(tokens).lower() != stored_tokens(own[0]).lower():
        raise ValueError(f"{name} has its own tokenizer, {own[0]}")
    if lowercase and not own[1]:
        raise ValueError(f"{name} reads text as it is: it was trained without --lowercase")


def least_kind(settings: Mapping[str, Any]) -> Kind:
    """Version 1, which every release reads, unless the model needs more."""
    tokens = settings["tokens"].partition(":")[0]
    is_old = tokens in _FIRST_TOKENIZERS and not (settings["backs_off"] and settings["quantized"])
    return KIND._replace(version=1) if is_old else KIND


def level_name(length: int) -> str:
    return f"{length}-grams"


class NgramFile:
    """The n-grams and the words of a stored model. `settings` says how it was made."""

    def __init__(self, prior: Prior) -> None:
        self.prior, self.settings = prior, prior.settings
        self.name = os.path.basename(prior.source)  # noqa: PTH119
        self.tokens = prior.setting("tokens", str)
        self.lowercase = prior.setting("lowercase", bool)
        self.definition = bytes(prior.arrays.get("tokenizer", b""))  # of its tokenizer
        if (":" in self.tokens) != bool(self.definition):
            raise prior.damaged("its tokenizer is missing")  # a file must never make us fetch one
        sizes, codebooks = prior.array("level sizes", "Q").tolist(), prior.array("codebooks", "f")
        levels = [prior.array(level_name(k + 1), "B") for k in range(len(sizes))]
        backs_off = prior.setting("backs_off", bool)
        seed = prior.array("index seed", "Q", 1)[0]
        try:
            self.trie = Trie(
                levels, sizes, codebooks, backs_off, prior.setting("unseen_bits", float)
            )
            self.index = WordIndex(prior.array("index", "Q"), seed, self.trie.n_words)
        except (ValueError, OverflowError) as error:
            raise prior.damaged(str(error)) from None

    @property
    def start_log10(self) -> float:
        """The log probability that ARPA gives "<s>", which never follows anything."""
        return self.prior.setting("start_log10", float) if "start_log10" in self.settings else -99.0

    def spellings(self) -> list[str]:
        """Of each id, so "</s>" and "<unk>" come first."""
        self.prior.check_unchanged()
        spellings = bytes(self.prior.array("spellings", "B")).split(SEPARATOR)
        try:
            if len(spellings) == self.trie.n_words:
                return [spelling.decode("utf-8", "surrogatepass") for spelling in spellings]
        except UnicodeDecodeError:
            pass
        raise self.prior.damaged("its words are not those of its n-grams")
