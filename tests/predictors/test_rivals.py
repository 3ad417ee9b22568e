"""The rivals of the LSA, against their definitions, NLTK, KenLM and published examples."""

import io
import math
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import reference_models
import reference_rivals as reference
from ngram_kit import Arpa, sentences
from nltk.lm import WittenBellInterpolated
from nltk.probability import FreqDist, WittenBellProbDist
from nltk.util import everygrams
from reference_models import RIVALS, text_like

import lsazip
from lsazip.ngrams.arpa_writing import write_arpa
from lsazip.predictors.frozen import engines

PPMS = {
    "ppm": ("d", True),
    "ppm:escape=c": ("c", True),
    "ppm:escape=c,update-exclusion=off": ("c", False),
}
SPELLINGS = [
    *PPMS,
    *("ppm:update-exclusion=off", "witten-bell", "witten-bell:update-exclusion=on"),
    *("kneser-ney", "kneser-ney:discount=single", "kneser-ney:discount=0.75"),
    *("pitman-yor", "pitman-yor:discount=0.5", "pitman-yor:strength=0.0"),
    *("pitman-yor:discount=0.5,strength=1e-05", "ctw", "ctw:beta=0.55"),
]


def bits(spec, ids, alphabet, order):
    return lsazip.surprisal(ids, lsazip.predictor(spec, alphabet, order))


def with_repeats(size, alphabet):
    """Some long passages come twice or more, so that the longest contexts recur."""
    ids = text_like(size // 2, alphabet).tolist()
    return ids + ids[size // 8 : size // 4] + ids[: 3 * size // 8]


def coded_bits(ids, model):
    blob = lsazip.encode(ids, model)
    assert np.array_equal(lsazip.decode(blob, model), ids)
    return 8 * len(blob)


@pytest.mark.parametrize(("order", "alphabet"), [(0, 90), (1, 5), (2, 90), (10, 5)])
@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("kneser-ney", ()),
        ("kneser-ney:discount=single", ("single",)),
        ("kneser-ney:discount=0.75", (0.75,)),
        ("pitman-yor:discount=0.6,strength=2", (0.6, 2)),
    ],
)
def test_kneser_ney_and_pitman_yor_follow_their_definitions(spec, options, order, alphabet):
    ids = with_repeats(300 if order < 9 else 120, alphabet)
    expected = reference.kneser_ney(ids, alphabet, order, *options)
    assert bits(spec, ids, alphabet, order) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("discount", "strength"), [(0.2, 0.5), (0.8, 3.0)])
def test_pitman_yor_learns_the_parameters_of_the_process_that_made_the_text(discount, strength):
    """Each text is a context and one dish from that context's restaurant."""
    random, model = np.random.default_rng(0), lsazip.predictor("pitman-yor", 10**6, 1)
    learner, restaurants = model._handle.copy_learner(), [Counter() for _ in range(300)]
    for new_dish, context in enumerate(random.integers(300, size=9000).tolist(), 300):
        tables = restaurants[context]
        sums = np.cumsum([guests - discount for guests in tables.values()])
        place = np.searchsorted(sums, random.random() * (tables.total() + strength))
        dish = list(tables)[place] if place < len(tables) else new_dish
        tables[dish] += 1
        learner.restart()
        learner.learn(np.array([context, dish], np.uint32))
    escapes, expected = [], []
    for context, tables in enumerate(restaurants[:30]):
        learner.restart()
        learner.learn(np.array([context], np.uint32))
        escapes.append(1 - sum(map(learner.prob, tables)))
        expected.append((strength + discount * len(tables)) / (strength + tables.total()))
    # It starts from a discount of 0.5 and a strength of 1, which are 0.03 or more from either.
    assert np.abs(np.subtract(escapes, expected)).mean() < 0.015


def test_witten_bell_agrees_with_nltk():
    ids = text_like(2000, 12).tolist()
    theirs, ours = WittenBellInterpolated(3), lsazip.predictor("witten-bell", 12, 2).extend(ids)
    words = list(map(str, ids))
    theirs.fit([everygrams(words, max_len=3)], words)
    expected = [theirs.score(str(token), tuple(words[-2:])) for token in range(12)]
    assert ours.distribution() == pytest.approx(expected, rel=1e-12)
    sparse = WittenBellProbDist(FreqDist(ids), 50)
    ours = lsazip.predictor("witten-bell", 50).extend(ids)
    assert ours.distribution() == pytest.approx([sparse.prob(token) for token in range(50)])


def test_ppm_by_hand():
    """After "abracadabra", "ra" has seen c, and "a" has seen b twice, c and d."""
    model = lsazip.predictor("ppm:escape=c,update-exclusion=off", 256, 2)
    model.extend(list(b"abracadabra"))
    expected = {"c": 1 / 2, "d": 1 / 2 * 1 / 6, "r": 1 / 2 * 3 / 6 * 2 / 12}
    expected["t"] = 1 / 2 * 3 / 6 * 5 / 12 / 251
    assert {letter: model.prob(ord(letter)) for letter in expected} == pytest.approx(expected)


@pytest.mark.parametrize("spec", PPMS)
@pytest.mark.parametrize(("order", "alphabet"), [(0, 5), (2, 5), (3, 90), (12, 20)])
def test_ppm_follows_its_definition(spec, order, alphabet):
    ids = with_repeats(600, alphabet)
    expected = reference.ppm(ids, alphabet, order, *PPMS[spec])
    assert bits(spec, ids, alphabet, order) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("spec", PPMS)
def test_ppm_where_large_contexts_keep_escaping(spec):
    """As in a table of identifiers. Their sums are kept, and caught up or made again."""
    random = np.random.default_rng(2)
    separators = random.choice(3, (1200, 2), p=[0.8, 0.17, 0.03])
    ids = np.column_stack([separators, random.integers(3, 700, 1200)]).ravel().tolist()
    model, expected = lsazip.predictor(spec, 700, 2), reference.ppm(ids, 700, 2, *PPMS[spec])
    assert lsazip.surprisal(ids, model) == pytest.approx(expected, abs=1e-9)
    assert 0 < coded_bits(ids, model) - sum(expected) < 8 * 16
    model.extend(ids[:3000])
    for twin in (model, model, pickle.loads(pickle.dumps(model))):
        assert lsazip.surprisal(ids[3000:3200], twin) == pytest.approx(expected[3000:3200])
        assert 0 < coded_bits(ids[3000:3200], twin) - sum(expected[3000:3200]) < 8 * 16


def test_ctw_by_hand():
    """The root's KT gives 0, 1, 1 the probability 1/16. Its children give each bit 1/2."""
    assert 2 ** -bits("ctw", [0, 1, 1], 2, 1).sum() == pytest.approx((1 / 16 + 1 / 8) / 2)
    ids = text_like(200, 2)
    assert bits("ctw", ids, 2, 0) == pytest.approx(bits("kt", ids, 2, 0))


@pytest.mark.parametrize(
    ("width", "order", "beta"), [(1, 3, 0.5), (2, 32, 0.5), (8, 0, 0.5), (8, 4, 0.05)]
)
def test_ctw_follows_its_definition(width, order, beta):
    ids = with_repeats(300, 2**width)
    found = bits(f"ctw:beta={beta}", ids, 2**width, order).sum()
    assert found == pytest.approx(reference.ctw(ids, width, order, beta), abs=1e-8)


@pytest.mark.parametrize("alphabet", [1, 3, 29, 256])
def test_ctw_is_a_distribution_and_a_code_for_any_alphabet(alphabet):
    ids, model = with_repeats(2000, alphabet), lsazip.predictor("ctw", alphabet, 5)
    assert 0 < coded_bits(ids, model) - lsazip.codelength(ids, model) < 8 * 16
    assert model.extend(ids).distribution().sum() == pytest.approx(1)
    assert model.sample(50, seed=0).max() < alphabet


@pytest.mark.parametrize("spec", [*RIVALS, "lsa", "good-turing"])
def test_a_long_chain_that_puts_off_its_tables_gives_the_same_bits(spec, monkeypatch):
    ids = with_repeats(1600, 20)

    def results():
        model = lsazip.predictor(spec, 20, 32).extend(ids[:900])
        state = model.start().extend(ids[100:400]).start()
        costs = [lsazip.surprisal(ids, state, frozen=frozen).tolist() for frozen in (False, True)]
        return costs, lsazip.encode(ids[900:], model)

    lazy = results()
    monkeypatch.setattr(engines, "_MOST_EAGER_ORDER", 32)
    assert lazy == results()


@pytest.mark.parametrize("scheme", ["chain", "all"])
def test_order_32_follows_the_definitions(scheme):
    ids, model = with_repeats(400, 4), lsazip.predictor("kt", 4, 32, scheme)
    expected = reference_models.surprisal(ids, "kt", 4, 32, scheme)
    assert lsazip.surprisal(ids, model) == pytest.approx(expected, abs=1e-9)
    assert 0 < coded_bits(ids, model) - expected.sum() < 8 * 16


@pytest.mark.parametrize("order", [0, 2, 32])
@pytest.mark.parametrize("spec", SPELLINGS)
def test_every_spelling_writes_an_archive(spec, order):
    data = "\n".join(sentences(60, 1)).encode()
    archive = lsazip.compress(data, spec, order=order)
    assert spec.encode() in archive
    assert len(archive) < 0.8 * len(data)
    assert lsazip.decompress(archive) == data


def test_trained_kneser_ney_is_the_model_that_kenlm_wrote():
    model = lsazip.train(sentences(60, 1), 3, "kneser-ney", prune=[0, 0, 1])
    theirs = Arpa((Path(__file__).parents[1] / "training" / "kenlm.arpa").read_text())
    lines = [*sentences(60, 2, n_words=70), "w1 never w2"]
    assert model.score_many(lines) == pytest.approx(list(map(theirs.score, lines)), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "order", "perplexity"),
    [("kjv", 2, 106.1), ("kjv", 4, 101.4), ("warpeace", 2, 123.3), ("warpeace", 4, 120.8)],
)
def test_trained_kneser_ney_has_the_perplexity_of_kenlm(shared, name, order, perplexity):
    train, test = (shared / "lm" / f"{name}.{part}.txt" for part in ("train", "test"))
    model = lsazip.train(train, order, "kneser-ney", tokens="whitespace")
    totals = model.totals(test.read_text("utf-8").splitlines())
    found = 2 ** (totals["bits"].sum() / totals["tokens"].sum())
    assert found == pytest.approx(perplexity, abs=0.05)


def test_trained_witten_bell_by_hand():
    """With the unknown word's one count, the words a, b, </s> have 3, 1 and 2 of 7."""
    model = lsazip.train(["a a b", "a"], 1, "witten-bell")
    expected = [(2 + 3 / 7) / 3, (1 + 3 * 1 / 7) / 6, (1 + 2 / 7) / 2]
    assert model.score("a b") == pytest.approx(-math.log2(math.prod(expected)))


@pytest.mark.parametrize("spec", ["kneser-ney", "witten-bell", "pitman-yor"])
@pytest.mark.parametrize("options", [{}, {"prune": 1, "min_count": 2}, {"alphabet": 999}], ids=str)
def test_a_trained_rival_is_a_distribution_and_exports(spec, options):
    model, lines = lsazip.train(sentences(300, 1), 3, spec, **options), sentences(9, 2, 70)
    for context in ("", "w1", "w3 w2 w1", "w1 never"):
        assert sum(2**-bits for _, bits in model.top(context, 999)) == pytest.approx(1)
    write_arpa(model, file := io.BytesIO())
    scores = list(map(Arpa(file.getvalue().decode()).score, lines))
    assert scores == pytest.approx(model.score_many(lines), abs=1e-4)


@pytest.mark.parametrize("spec", ["ppm", "ctw"])
def test_train_says_what_it_cannot_store(spec):
    with pytest.raises(ValueError, match="measure --train"):
        lsazip.train(["a b"], 1, spec)
