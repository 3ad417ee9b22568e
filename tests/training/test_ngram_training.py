import math
import random
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from ngram_kit import WEIGHTS, Chain, perplexity, sentences

import lsazip
from lsazip.training.ngrams import counting, weighing, workspace

TRAIN, TEST = sentences(400, 1), sentences(40, 2, n_words=70)
CONTEXTS = ["", "w1", "w3 w2", "w1 w3 w2 w5", "w1 never"]


def total_chance(model, context):
    return sum(2**-bits for _, bits in model.top(context, len(model.words)))


@pytest.mark.parametrize(("rule", "order"), [*product(WEIGHTS, [0, 1, 3]), ("kt", 15)])
def test_sorting_gives_the_chain_that_counts_one_token_at_a_time(rule, order):
    model, chain = lsazip.train(TRAIN, order, rule), Chain(TRAIN, order, rule)
    for line in TEST + TRAIN[:5]:
        bits = [each for _, each in model.surprisal(line)]
        assert bits == pytest.approx(chain.surprisal(line), abs=1e-5)


def test_the_lsa_of_a_context_is_that_of_the_core():
    """Only "a" has followed "x", five times, and the unknown word takes a share of the rest."""
    model = lsazip.train(["x a"] * 5 + [f"w{n}" for n in range(50)], 1, "lsa:pooling=off")
    exact = lsazip.predictor("lsa", alphabet=len(model.words), counts=[5])
    alone = 2 ** -dict(model.top("never", 99))["a"]
    expected = exact.prob(0) + (1 - exact.prob(0)) * alone
    assert 2 ** -dict(model.top("x", 1))["a"] == pytest.approx(expected, rel=0.01)


class Discount(lsazip.Rule):
    def __repr__(self):
        return "Discount()"  # for the id of a test, which every process must agree on

    def weights(self, counts, profile):
        return np.where(counts, counts - 0.5, 0.5 * profile.distinct / max(profile.unseen, 1))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prune": 1},
        {"prune": [0, 0, 2]},
        {"min_count": 3},
        {"alphabet": 10**6},
        {"predictor": "good-turing"},
        {"predictor": "ristad", "prune": 3},
        {"predictor": Discount()},
        {"predictor": "empirical-bayes", "order": 0},
    ],
    ids=str,
)
def test_every_distribution_sums_to_one(options):
    model = lsazip.train(TRAIN, **options)
    assert [total_chance(model, context) for context in CONTEXTS] == pytest.approx([1] * 5)


def test_pruning_keeps_just_the_common_ngrams():
    model = lsazip.train(TRAIN, 2, prune=[0, 1, 3])
    rows = [["<s>", *line.split(), "</s>"] for line in TRAIN]
    for length, threshold in (2, 1), (3, 3):
        counts = Counter(tuple(r[i : i + length]) for r in rows for i in range(len(r) - length + 1))
        assert model.settings["ngrams"][length - 1] == sum(n > threshold for n in counts.values())


@pytest.mark.parametrize("lines", [["a"], ["a b c"], ["", "a", ""], ["a a a a a a a a a"] * 99])
def test_the_least_texts_train(lines):
    model = lsazip.train(lines)
    assert total_chance(model, "a") == pytest.approx(1)
    assert model.score(max(lines)) < model.score(f"z {max(lines)}") < math.inf


def test_spilling_changes_no_byte(monkeypatch, tmp_path):
    lines = [*TRAIN, *["w1 w1 w1 w1 w1 w1"] * 200]
    whole = lsazip.train(lines, prune=[0, 0, 0, 1]).prior.to_bytes()
    monkeypatch.setattr(counting, "_LONGEST_RUN", 700)
    monkeypatch.setattr(counting, "_LEAST_READ", 5)
    monkeypatch.setattr(weighing, "_MOST_PROFILES", 40)
    monkeypatch.setattr(workspace, "PIECE_BYTES", 1000)
    for module in counting, workspace:
        monkeypatch.setattr(module, "BLOCK", 300)
    assert lsazip.train(lines, prune=[0, 0, 0, 1], temp_dir=tmp_path).prior.to_bytes() == whole
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("options", [{}, {"min_count": 5}, {"predictor": "good-turing"}], ids=str)
def test_gibberish_scores_worse_than_prose(options):
    lines = sentences(3000, 3, n_words=10**6)
    model, source = lsazip.train(lines, **options), random.Random(0)
    noise = [" ".join(f"q{source.random()}"[::3] for _ in range(8)) for _ in range(20)]
    assert perplexity(model, noise) > 10 * perplexity(model, sentences(200, 4, n_words=10**6))


def test_rare_words_share_the_unknown_word():
    model = lsazip.train(["a a b c d e"], 0, min_count=2)
    assert model.words == ["</s>", "<unk>", "a"]
    assert model.surprisal("b")[0][1] == pytest.approx(dict(model.top())["<unk>"] + 2)


@pytest.mark.parametrize(
    ("name", "order", "kenlm", "online"),
    [("kjv", 2, 106.1, 103.6), ("kjv", 4, 101.4, 99.0), ("warpeace", 4, 120.8, 119.1)],
)
def test_perplexity_beside_kenlm_and_the_online_chain(shared, name, order, kenlm, online):
    model = lsazip.train(shared / f"lm/{name}.train.txt", order, tokens="whitespace")
    found = perplexity(model, (shared / f"lm/{name}.test.txt").read_text("utf-8").splitlines())
    assert found <= min(0.99 * kenlm, 1.001 * online)


def test_quantizing_shrinks_the_file_and_keeps_the_perplexity():
    lines, tests = sentences(9000, 5, 500), sentences(500, 6, 500)
    full, small = lsazip.train(lines), lsazip.train(lines, quantize=True)
    assert len(small.prior.to_bytes()) < 0.6 * len(full.prior.to_bytes())
    assert perplexity(small, tests) == pytest.approx(perplexity(full, tests), rel=0.005)


def test_paths_and_strings_mix(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a b"}\n')
    model = lsazip.train([tmp_path, "c d"])
    assert model.score("a d") == lsazip.train(["a b", "c d"]).score("a d")


@pytest.mark.parametrize(
    ("texts", "options", "error", "message"),
    [
        ("corpus.txt", {}, TypeError, "pathlib.Path"),
        ([__file__], {}, TypeError, "pathlib.Path"),
        ([str(Path(__file__).parent)], {}, TypeError, "pathlib.Path"),
        (["a"], {"tokens": str.split}, TypeError, "name of a tokenizer"),
        (["a", None], {}, TypeError, "not NoneType"),
        ([], {}, lsazip.InputError, "no tokens"),
        (["", " "], {}, lsazip.InputError, "no tokens"),
        (["a"], {"predictor": "mix"}, ValueError, "count-based"),
        (["a"], {"order": 16}, ValueError, "--order"),
        (["a"], {"prune": [0, 2, 1]}, ValueError, "never fall"),
        (["a"], {"min_count": 0}, ValueError, "--min-count"),
        (["a"], {"memlimit": "2G"}, TypeError, "number of bytes"),
        (["a b"], {"alphabet": 3}, lsazip.InputError, "too small for 2 words"),
    ],
)
def test_mistakes_are_named(texts, options, error, message):
    with pytest.raises(error, match=message):
        lsazip.train(texts, **options)
