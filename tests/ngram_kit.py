"""A toy corpus, and slow, plain versions of the chain and of an ARPA reader."""

import math
import random
from collections import Counter, defaultdict
from io import BytesIO

from lsazip.ngrams.arpa_writing import write_arpa

WEIGHTS = {  # of a count r, from n tokens, s symbols, c1 singletons and an alphabet of d
    "kt": lambda r, n, s, c1, d: r + 0.5,
    "braess-sauer": lambda r, n, s, c1, d: {0: 0.5, 1: 2}.get(r, r + 0.75),
    "absolute-discount": lambda r, n, s, c1, d: (
        r if s == d else r - min(max(c1, 1) / s, 0.9) if r else min(max(c1, 1), 0.9 * s) / (d - s)
    ),
}


def sentences(count, seed, n_words=60):
    """Lines from a Markov source with a long tail of words. Some are empty."""
    source = random.Random(seed)
    lines = []
    for _ in range(count):
        word, words = 0, []
        while source.random() < 0.88:
            word = (7 * word % 5 + int(source.paretovariate(0.6))) % n_words
            words.append(f"w{word}")
        lines.append(" ".join(words))
    return lines


class Chain:
    """Counts one token at a time, from the longest context to the first that has seen it."""

    def __init__(self, lines, order, rule):
        self.order, self.weight, self.tables = order, WEIGHTS[rule], defaultdict(Counter)
        for line in lines:
            for contexts, word in self._events(line.split()):
                for context in reversed(contexts):
                    self.tables[context][word] += 1
                    if self.tables[context][word] > 1:
                        break
        self.tables[()]["<unk>"] = 1

    def _events(self, words):
        words = ["<s>", *words, "</s>"]
        for at in range(1, len(words)):
            lengths = range(min(at, self.order) + 1)
            yield [tuple(words[at - length : at]) for length in lengths], words[at]

    def surprisal(self, line):
        known, bits = self.tables[()], []
        for contexts, word in self._events([w if w in known else "<unk>" for w in line.split()]):
            chance = 0
            for table in filter(None, map(self.tables.get, contexts)):
                profile = table.total(), len(table), [*table.values()].count(1), len(known)
                weights = {seen: self.weight(count, *profile) for seen, count in table.items()}
                unseen = self.weight(0, *profile) * (len(known) - len(table))
                chance = (weights.get(word, 0) + unseen * chance) / (sum(weights.values()) + unseen)
            bits.append(-math.log2(chance))
        return bits


class Arpa:
    def __init__(self, text):
        rows = [line.split("\t") for line in text.splitlines() if "\t" in line]
        self.chances = {tuple(row[1].split(" ")): float(row[0]) for row in rows}
        self.backoffs = {tuple(row[1].split(" ")): float(row[2]) for row in rows if row[2:]}
        self.sizes = Counter(map(len, self.chances))

    def log_chance(self, ngram):
        if ngram in self.chances:
            return self.chances[ngram]
        return self.backoffs.get(ngram[:-1], 0) + self.log_chance(ngram[1:])

    def score(self, line):
        words = [word if (word,) in self.chances else "<unk>" for word in line.split()]
        words = ("<s>", *words, "</s>")
        ngrams = (words[max(end - 9, 0) : end] for end in range(2, len(words) + 1))
        return -sum(map(self.log_chance, ngrams)) / math.log10(2)


def exported(model):
    file = BytesIO()
    write_arpa(model, file)
    return file.getvalue().decode()


def perplexity(model, lines):
    totals = model.totals(lines)
    return 2 ** (totals["bits"].sum() / totals["tokens"].sum())


def total_chances(model):
    """After contexts that are common, rare and new."""
    contexts = ["", "w1 never", *sentences(25, 1), *sentences(25, 9, n_words=90)]
    return [sum(2**-bits for _, bits in model.top(text, len(model.words))) for text in contexts]


def with_gaps(text, seed, keep_contexts):
    """An ARPA file without some n-grams that longer ones imply, as other toolkits prune."""
    arpa, source = Arpa(text), random.Random(seed)
    needed = {ngram[:-1] for ngram in arpa.chances} if keep_contexts else set()
    kept = [x for x in arpa.chances if len(x) == 1 or x in needed or source.random() < 0.8]
    source.shuffle(kept)
    sizes = sorted(Counter(map(len, kept)).items())
    lines = ["\\data\\", *(f"ngram {length}={size}" for length, size in sizes)]
    for length, _ in sizes:
        lines += ["", f"\\{length}-grams:"]
        for ngram in (x for x in kept if len(x) == length):
            backoff = f"\t{arpa.backoffs[ngram]}" if arpa.backoffs.get(ngram) else ""
            lines.append(f"{arpa.chances[ngram]}\t{' '.join(ngram)}{backoff}")
    return "\n".join([*lines, "", "\\end\\", ""])


def use_little_memory(monkeypatch):
    """So that a toy model is handled in many blocks and parts."""
    for module in ("workspace", "joins", "levels"):
        monkeypatch.setattr(f"lsazip.training.ngrams.{module}.BLOCK", 200)
    monkeypatch.setattr("lsazip.training.ngrams.workspace.PIECE_BYTES", 1000)
    monkeypatch.setattr("lsazip.training.ngrams.workspace._LEAST_PART", 2000)
    monkeypatch.setattr("lsazip.training.ngrams.workspace.Workspace.spare_bytes", 2000)
