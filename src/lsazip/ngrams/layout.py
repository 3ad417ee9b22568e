"""The arrays of a stored n-gram model. docs/internals/ngrams.md describes them."""

from __future__ import annotations

from lsazip._core.lookup.trie import Trie
from lsazip._core.lookup.word_index import WordIndex
from lsazip.priors.prior import Kind, Prior

KIND = Kind("language model", 1)
START, END, UNKNOWN = "<s>", "</s>", "<unk>"
TOTALS = [("bits", "f8"), ("tokens", "i8"), ("unseen", "i8")]  # a record's scores, as a numpy type
SEPARATOR = b"\xff"  # between spellings: UTF-8 never holds it


def level_name(length: int) -> str:
    return f"{length}-grams"


def open_trie(prior: Prior) -> Trie:
    sizes = prior.array("level sizes", "Q")
    levels = [prior.array(level_name(k + 1), "B") for k in range(len(sizes))]
    backs_off, unknown_bits = prior.setting("backs_off", bool), prior.setting("unseen_bits", float)
    return Trie(levels, sizes.tolist(), prior.array("codebooks", "f"), backs_off, unknown_bits)


def open_index(prior: Prior, n_words: int) -> WordIndex:
    return WordIndex(prior.array("index", "Q"), prior.array("index seed", "Q", 1)[0], n_words)


def read_words(prior: Prior, n_words: int) -> list[str]:
    """The spelling of each id."""
    spellings = bytes(prior.array("spellings", "B")).split(SEPARATOR)
    try:
        if len(spellings) == n_words:
            return [spelling.decode("utf-8", "surrogatepass") for spelling in spellings]
    except UnicodeDecodeError:
        pass
    raise prior.damaged("its words are not those of its n-grams")
