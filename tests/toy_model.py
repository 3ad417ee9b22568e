"""All that it takes to add a kind of model: this file, and a line in `models/table.py`."""

import math

import numpy as np

from lsazip.models.model import Model
from lsazip.models.table import ModelEntry
from lsazip.predictors.frozen.options import Keywords, Option
from lsazip.tokenizers.table import new_tokenizer


class Stutter(Model):
    """Expects each letter again, with the probability `again`."""

    tokenizer = new_tokenizer("chars")
    words = ("</s>", "<unk>", "a", "b")

    def __init__(self, again=0.625):
        self.again = again

    def start(self, text=""):
        return self.number(text[-1]) if text else 0

    def number(self, word):
        return self.words.index(word) if word in self.words else 1

    def step(self, state, word):
        return self.number(word), -math.log2(self.distribution(state)[self.number(word)])

    def distribution(self, state):
        return np.where(np.arange(4) == state, self.again, (1 - self.again) / 3)


ENTRY = ModelEntry(Stutter, Keywords({"again": Option(float, lambda p: 0 < p < 1, "a chance")}))
