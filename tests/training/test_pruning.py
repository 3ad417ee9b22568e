import math
from pathlib import Path

import numpy as np
import pytest
from ngram_kit import (
    Arpa,
    exported,
    perplexity,
    sentences,
    total_chances,
    use_little_memory,
    with_gaps,
)

import lsazip
from lsazip.training.ngrams import pruning
from lsazip.training.ngrams.workspace import Workspace

TRAIN, TEST = sentences(1500, 1), sentences(200, 2, n_words=70)
FROZEN = Path(__file__).parents[1] / "ngrams" / "frozen"


@pytest.fixture(scope="module")
def model():
    return lsazip.train(TRAIN, 3)


@pytest.mark.parametrize("options", [{}, {"min_count": 30}, {"order": 0}, {"prune": 1}], ids=str)
def test_a_threshold_of_zero_changes_no_score(options):
    model = lsazip.train(TRAIN, **options)
    same = model.prune(threshold=0)
    assert same.settings["ngrams"] == model.settings["ngrams"]
    assert same.score_many(TEST) == pytest.approx(model.score_many(TEST), rel=1e-5)


def test_what_stays_keeps_its_probability_and_the_rest_sums_to_one(model):
    small = model.prune(threshold=1e-4)
    before, after = Arpa(exported(model)).chances, Arpa(exported(small)).chances
    assert len(model.words) * 2 < len(after) < len(before) / 4
    assert after == pytest.approx({ngram: before[ngram] for ngram in after}, abs=1e-5)
    assert all(ngram[1:] in after and ngram[:-1] in after for ngram in after if ngram[1:])
    assert total_chances(small) == pytest.approx([1] * 52, abs=1e-5)


def test_the_loss_is_the_relative_entropy_of_dropping_one_ngram(monkeypatch):
    """By brute force, with the rate of each word from a Markov chain's eigenvector."""
    monkeypatch.setattr(pruning, "_RARITY_POWER", 0)
    monkeypatch.setattr(pruning, "_ROUNDS", 60)
    model = lsazip.train(sentences(40, 3, n_words=12), 1)
    chances = np.array([model.distribution((id,)) for id in range(len(model.words))])
    rates, lower = np.linalg.matrix_power(chances, 500)[0], model.distribution(())
    losses, arpa = {}, Arpa(exported(model))
    for context, name in enumerate(["<s>", *model.words[1:]]):
        listed = np.array([(name, word) in arpa.chances for word in model.words])
        for word in np.flatnonzero(listed):
            rest = ~listed | (np.arange(len(listed)) == word)
            old = chances[context, rest]
            new = lower[rest] * old.sum() / lower[rest].sum()
            losses[name, model.words[word]] = rates[context] * old @ np.log(old / new)
    for threshold in 1e-5, 1e-4, 1e-3, 1e-2:
        kept = {x for x in Arpa(exported(model.prune(threshold=threshold))).chances if x[1:]}
        assert kept == {ngram for ngram, loss in losses.items() if loss >= threshold}
        assert 0 < len(kept) < len(losses)


def test_the_rates_are_those_of_text_drawn_from_the_model():
    model = lsazip.train(sentences(300, 3, n_words=8), 3)
    source, state, drawn = np.random.default_rng(0), model.start(), []
    for number in source.random(100_000):
        drawn.append(int(model.distribution(state).cumsum()[:-1].searchsorted(number)))
        state, _ = model.trie.step(state, drawn[-1])
    with Workspace() as workspace:
        levels = pruning._linked(model, workspace)
        rates, ngrams = pruning._rates(levels, workspace), [()]
        for level, own in zip(levels, rates, strict=False):
            contexts = np.arange(len(ngrams)).repeat(level.ngrams.sizes.read())
            words = level.ngrams.words.read()
            ngrams = [(*ngrams[c], w) for c, w in zip(contexts, words, strict=True)]
            windows = np.lib.stride_tricks.sliding_window_view(drawn, len(ngrams[0]))
            found = [(windows == ngram).all(axis=1).mean() for ngram in ngrams]
            assert own.read() == pytest.approx(found, rel=0.05, abs=0.001)


@pytest.mark.parametrize("quantize", [False, True])
@pytest.mark.parametrize("size", [20_000, 40_000])
def test_the_file_is_just_within_its_size(model, size, quantize):
    small = model.prune(size=size, quantize=quantize)
    assert size - 2500 < len(small.prior.to_bytes()) <= size


def test_the_number_of_ngrams_is_just_within_its_limit(model):
    assert 980 < sum(model.prune(ngrams=1000).settings["ngrams"]) <= 1000
    assert model.prune(size=2**30).settings["ngrams"] == model.settings["ngrams"]
    assert model.prune(threshold=math.inf).settings["ngrams"] == [len(model.words), 0, 0, 0]


def test_a_quantized_model_stays_so_and_needs_version_2(model):
    small, full = lsazip.train(TRAIN, 3, quantize=True).prune(ngrams=2000), model.prune(ngrams=2000)
    assert (small.prior.kind.version, full.prior.kind.version) == (2, 1)
    assert perplexity(small, TEST) == pytest.approx(perplexity(full, TEST), rel=0.01)
    assert Arpa(exported(small)).score(TEST[0]) == pytest.approx(small.score(TEST[0]), abs=1e-4)


def test_arpa_files_and_their_old_conversions_may_lack_suffixes(model, tmp_path):
    (tmp_path / "m.arpa").write_text(with_gaps(exported(model), 0, keep_contexts=True))
    for path in tmp_path / "m.arpa", FROZEN / "from-arpa.lsm", FROZEN / "without-suffixes.lsm":
        small = lsazip.load(path).prune(threshold=1e-5)
        assert total_chances(small) == pytest.approx([1] * 52, abs=1e-4)


def test_little_memory_changes_no_byte(model, monkeypatch):
    whole = model.prune(size=30_000).prior.to_bytes()
    use_little_memory(monkeypatch)
    assert model.prune(size=30_000).prior.to_bytes() == whole


@pytest.mark.parametrize("name", ["kjv", "warpeace"])
def test_it_is_no_worse_than_pruning_by_counts(shared, name):
    train, test = shared / f"lm/{name}.train.txt", shared / f"lm/{name}.test.txt"
    by_counts = lsazip.train(train, tokens="whitespace", prune=[0, 0, 1])
    small = lsazip.train(train, tokens="whitespace").prune(size=len(by_counts.prior.to_bytes()))
    lines = test.read_text("utf-8").splitlines()
    assert perplexity(small, lines) <= perplexity(by_counts, lines)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, ValueError, "one of --size"),
        ({"size": 10**6, "threshold": 0}, ValueError, "one of --size"),
        ({"size": "20M"}, TypeError, "numbers"),
        ({"threshold": math.nan}, ValueError, "0 or more"),
        ({"size": 1000}, lsazip.InputError, "--size is too small.* bytes"),
        ({"ngrams": 10}, lsazip.InputError, "alone take 62 n-grams"),
    ],
)
def test_mistakes_are_named(model, options, error, message):
    with pytest.raises(error, match=message):
        model.prune(**options)
