"""All that it takes to add predictors, as a package would: this file and its entry points."""

from pathlib import Path

import numpy as np

import lsazip
from lsazip.predictors.frozen.entry import Entry
from lsazip.predictors.frozen.options import Argument
from lsazip.predictors.learner import Learner, NextToken

TOTAL = 1 << 24


class Echo(Learner):
    """Expects the token of `order` places back, as far as that has paid. A file holds its doubt."""

    def __init__(self, settings, path):
        super().__init__(settings)
        self.hits, self.misses, self.doubt = 0, 0, int(Path(path).read_text())
        self.restart()

    @property
    def tokens(self):
        return self.hits + self.misses

    def restart(self):
        self.recent = [0] * max(self.settings.order, 1)

    def shares(self):
        """Every id has `unit` of the coder's total, and the expected one `bonus` more."""
        doubt = (self.misses + self.doubt) / (self.tokens + self.doubt + 1)
        unit = max(int(doubt * TOTAL / self.alphabet), 2)
        return self.recent[0], unit, TOTAL - unit * self.alphabet

    def interval(self, token):
        expected, unit, bonus = self.shares()
        return token * unit + bonus * (token > expected), unit + bonus * (token == expected)

    def move_past(self, token, frozen=False):
        if not frozen:
            self.hits += token == self.recent[0]
            self.misses += token != self.recent[0]
        self.recent = [*self.recent[1:], token]

    def next_token(self):
        expected, unit, bonus = self.shares()
        ids = np.array([expected], np.uint32)
        return NextToken(ids, np.array([(unit + bonus) / TOTAL]), unit / TOTAL)

    def surprisal(self, ids, frozen, exact):
        sizes = []
        for token in ids.tolist():
            sizes.append(self.interval(token)[1])
            self.move_past(token, frozen)
        return -np.log2(np.array(sizes) / TOTAL)

    def encode(self, ids, encoder, drain):
        for token in ids.tolist():
            encoder.step(*self.interval(token))
            self.move_past(token)

    def decode(self, decoder, count):
        ids = []
        for _ in range(count):
            (expected, unit, bonus), point = self.shares(), decoder.peek()
            ids.append(min(point // unit, max(expected, (point - bonus) // unit)))
            decoder.step(*self.interval(ids[-1]))
            self.move_past(ids[-1])
        return np.array(ids, np.uint32)


class Plus(lsazip.Rule):
    def __init__(self, beta=0.5, note=""):
        self.beta, self.note = beta, note

    def weights(self, counts, profile):
        return counts + self.beta


ECHO = Entry(learner=Echo, options=Argument("path", "doubt.txt"), max_order=32, schemes=())
ENTRY_POINTS = {"echo": "toy_predictors:ECHO", "plus": "toy_predictors:Plus"}
