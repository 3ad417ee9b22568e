import math

import numpy as np
import pytest
from ngram_kit import Arpa, exported, perplexity, sentences, total_chances, use_little_memory

import lsazip


def backwards(lines):
    return [" ".join(reversed(line.split())) for line in lines]


ONE, OTHER = sentences(400, 1, n_words=40), backwards(sentences(400, 2, n_words=60))
DEV = sentences(150, 3, n_words=40) + backwards(sentences(50, 4, n_words=70))
WORDS = [f"w{n}" for n in range(60)]


def token_chances(model, lines):
    return np.array([2**-bits for line in lines for _, bits in model.surprisal(line)])


def test_each_listed_ngram_has_the_mean_of_the_models_probabilities(tmp_path):
    lsazip.train(OTHER, 1, "kneser-ney", vocabulary=WORDS).save(tmp_path / "other.arpa")
    models = [
        lsazip.train(ONE, 3, vocabulary=WORDS),
        lsazip.load(tmp_path / "other.arpa"),
        lsazip.train(OTHER[:99], 2, vocabulary=WORDS, prune=1),
    ]
    merged = Arpa(exported(lsazip.interpolate(models, [5, 3, 2]))).chances
    parts = [Arpa(exported(model)) for model in models]
    assert merged.keys() == set().union(*(part.chances for part in parts))
    del merged["<s>",]
    means = {
        ngram: math.log10(np.dot([0.5, 0.3, 0.2], [10 ** x.log_chance(ngram) for x in parts]))
        for ngram in merged
    }
    assert merged == pytest.approx(means, abs=1e-5)


@pytest.mark.parametrize(
    "options", [{}, {"min_count": 10}, {"order": 0}, {"quantize": True}, {"alphabet": 999}], ids=str
)
def test_every_distribution_sums_to_one_whatever_the_vocabularies(options):
    models = [lsazip.train([*ONE, "only here"], **options), lsazip.train(OTHER, 2, min_count=2)]
    merged = lsazip.interpolate(models)
    assert set(merged.words) == {*models[0].words, *models[1].words}
    assert total_chances(merged) == pytest.approx([1] * 52, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "options", "share"),
    [
        ("a a a", {}, 1 / 20 / 3),
        ("a" + " <unk>" * 40, {}, 1 / 2 / 3),
        ("a a q r s t u v w x", {"min_count": 2}, 1 / 8),
        ("a a q r", {"min_count": 2}, 1 / 2 / 3),
    ],
)
def test_a_word_that_one_model_lacks_takes_a_share_of_its_unknown_word(text, options, share):
    one = lsazip.train([text], 0, tokens="whitespace", **options)
    other = lsazip.train(["a b c d"], 0, tokens="whitespace")
    first, second, both = (
        {word: 2**-bits for word, bits in model.top()}
        for model in (one, other, lsazip.interpolate([one, other], [0.75, 0.25]))
    )
    unknown = 0.75 * first["<unk>"]
    assert both["b"] == pytest.approx(unknown * share + 0.25 * second["b"], rel=1e-5)
    assert both["<unk>"] == pytest.approx(unknown * (1 - 3 * share) + 0.25 * second["<unk>"])


def test_a_model_merged_with_itself_is_unchanged():
    model = lsazip.train(ONE, min_count=10)
    merged = lsazip.interpolate([model, model])
    assert merged.score_many(DEV) == pytest.approx(model.score_many(DEV), rel=1e-5)


def test_tuning_finds_the_best_weights(tmp_path):
    lsazip.train(OTHER, 2, vocabulary=WORDS).save(tmp_path / "other.arpa")
    models = lsazip.train(ONE, 3, vocabulary=WORDS), lsazip.load(tmp_path / "other.arpa")
    one, other = (token_chances(model, DEV) for model in models)
    best = max(np.linspace(0, 1, 1001), key=lambda w: np.log(w * one + (1 - w) * other).sum())
    merged = lsazip.interpolate([models[0], tmp_path / "other.arpa"], tune=DEV)
    assert 0.5 < best < 0.95
    assert merged.settings["weights"] == pytest.approx([best, 1 - best], abs=1e-3)
    assert perplexity(merged, DEV) < min(perplexity(model, DEV) for model in models)


@pytest.mark.parametrize("min_count", [1, 3])
def test_it_is_within_2_percent_of_mixing_token_by_token(shared, min_count):
    texts = [shared / f"lm/{name}.train.txt" for name in ("kjv", "warpeace")]
    models = [
        lsazip.train(path.read_text("utf-8").splitlines()[:9000], order, min_count=min_count)
        for path, order in zip(texts, (4, 2), strict=True)
    ]
    tests = [shared / f"lm/{name}.test.txt" for name in ("kjv", "warpeace")]
    lines = [line for path in tests for line in path.read_text("utf-8").splitlines()[:500]]
    merged, mixed = lsazip.interpolate(models), 0
    for model in models:
        n_lacking = len(merged.words) - len(model.words)
        scores = [each for line in lines for each in model.token_scores(line)]
        share = min(2 ** model.settings["unseen_bits"] / (n_lacking + 1), 1)
        shares = [share if x.unseen and x.token in merged else 1 for x in scores]
        mixed += token_chances(model, lines) * shares / 2
    assert perplexity(merged, lines) == pytest.approx(np.exp(-np.log(mixed).mean()), rel=0.02)


def test_little_memory_changes_no_byte(monkeypatch):
    models = lsazip.train(ONE), lsazip.train(OTHER, 2)
    whole = lsazip.interpolate(models, tune=DEV).prior.to_bytes()
    use_little_memory(monkeypatch)
    assert lsazip.interpolate(models, tune=DEV).prior.to_bytes() == whole


def test_an_arpa_file_from_elsewhere_needs_to_be_told_a_tokenizer(tmp_path):
    model = lsazip.train(ONE, lowercase=True)
    (path := tmp_path / "m.arpa").write_text(exported(model).partition("\n")[2])
    with pytest.raises(lsazip.InputError, match=r"m.arpa has --tokens kenlm\. An ARPA file"):
        lsazip.interpolate([model, path])
    merged = lsazip.interpolate([model, path], tokens="words", lowercase=True)
    assert merged.score("W1,w2") == pytest.approx(model.score("w1 , w2"))
    assert lsazip.interpolate([lsazip.train(ONE, tokens="whitespace"), path]).order == 4


@pytest.mark.parametrize(
    ("others", "options", "error", "message"),
    [
        ([{"tokens": "chars"}], {}, lsazip.InputError, "split text differently"),
        ([{"lowercase": True}], {}, lsazip.InputError, "words --lowercase"),
        ([], {}, ValueError, "at least two"),
        ([{}], {"weights": [1]}, ValueError, "each of the 2 models"),
        ([{}], {"weights": [2, -1]}, ValueError, "0 or more"),
        ([{}], {"weights": [1, 1], "tune": DEV}, ValueError, "no --weights"),
        ([{}], {"tune": "dev.txt"}, TypeError, "pathlib.Path"),
        ([{}], {"tune": [""]}, lsazip.InputError, "no tokens"),
    ],
)
def test_mistakes_are_named(others, options, error, message):
    with pytest.raises(error, match=message):
        lsazip.interpolate([lsazip.train(["a b"], **each) for each in [{}, *others]], **options)
