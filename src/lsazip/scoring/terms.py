"""What is the same for every predictor and text of a run. It is plain data, which can travel."""

from __future__ import annotations

from typing import NamedTuple

from lsazip.rows import Row
from lsazip.scoring.contenders import Contender
from lsazip.tokenizers.arrays import Ids


class Training(NamedTuple):
    name: str | None  # None, with no ids, for a predictor that is spared the training
    ids: Ids
    types: Ids  # the different ids, ascending
    frozen: bool
    size: int | None = None  # the one of --train-sizes that it belongs to


class Terms(NamedTuple):
    tokenizer: str
    lowercase: bool
    alphabet: int  # with the end of a record
    end: int | None  # the id that ends each record, if the texts are records
    unknown: int | None  # the tokenizer's id for what it does not know
    prefixes: tuple[int, ...]  # ascending; none means the whole text
    coded: bool
    training: Training | None

    def label(
        self, rows: list[Row], contender: Contender, file: str, encoding: str | None
    ) -> list[Row]:
        """`rows` with the columns that say what was measured."""
        head = {
            "file": file,
            "predictor": contender.name,
            "order": contender.order,
            "contexts": contender.contexts,
            "alphabet": None if contender.needs_text else self.alphabet,
        }
        tail: Row = {
            "unit": "bits",
            "tokenizer": self.tokenizer,
            "lowercase": self.lowercase,
            "encoding": encoding,
        }
        if self.training:
            name, ids, _, frozen, size = self.training
            tail |= {"train": name, "train_tokens": len(ids), "frozen": frozen and bool(name)}
            tail |= {"train_size": size} if size else {}
        return [head | row | tail for row in rows]
