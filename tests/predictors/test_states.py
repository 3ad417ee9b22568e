"""States borrow their model's tables. A pickled copy, which borrows nothing, is the truth."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from reference_models import CLASSICAL, RIVALS, text_like

import lsazip
from lsazip.predictors.counting import CountingLearner
from lsazip.predictors.ctw import Ctw
from lsazip.predictors.mix import Mix

ALPHABET = 3000
SCHEMES = [(0, None), (3, "chain"), (2, "all"), (1, "top:20"), (1, "online:30")]


class HalfAdded(lsazip.Rule):
    fails = False

    def weights(self, counts, profile):
        if HalfAdded.fails:
            raise RuntimeError("on purpose")
        return counts + 0.5


MODELS = [
    *((rule, *scheme) for rule in ["kt", "good-turing", "lsa", HalfAdded()] for scheme in SCHEMES),
    *((rule, 2, "chain") for rule in [*CLASSICAL, *RIVALS]),
    *((rule, 12, None) for rule in ["kneser-ney", "lsa", "ctw"]),
    ("kneser-ney", 1, "all"),
    ("mix", None, None),
    ("mix:effort=fast", None, None),
]
every_model = pytest.mark.parametrize(
    "options", MODELS, ids=lambda o: f"{o[0]!s:.15}-{o[1]}-{o[2]}"
)


def trained(options, size=6000):
    """Two-pass models are fitted to more than they learn, so that mix has codes to come."""
    spec, order, contexts = options
    ids = text_like(size + size // 2, ALPHABET)
    return lsazip.predictor(spec, ALPHABET, order, contexts).fit(ids).extend(ids[:size])


def documents(count, size=25):
    ids = text_like(6000 + count * size, ALPHABET)[6000:]
    return np.split(ids, count)


def results(ids, model):
    blob = lsazip.encode(ids, model)
    assert np.array_equal(lsazip.decode(blob, model), ids)
    return (
        blob,
        [lsazip.codelength(ids, model, frozen) for frozen in (False, True)],
        [lsazip.surprisal(ids, model, frozen=frozen).tolist() for frozen in (False, True)],
    )


def always_lend(monkeypatch):
    for learner in (CountingLearner, Ctw, Mix):
        monkeypatch.setattr(learner, "size", 10**15)


def never_lend(monkeypatch):
    for learner in (CountingLearner, Ctw, Mix):
        monkeypatch.setattr(learner, "size", None)


@every_model
def test_borrowing_gives_the_bits_of_a_copy(options, monkeypatch):
    model, texts = trained(options), [*documents(4), *documents(2, 150)]
    untouched, start = pickle.loads(pickle.dumps(model)), model.start()
    borrowed = [results(ids, origin) for ids in texts for origin in (model, start)]
    later = text_like(3000, ALPHABET, seed=5)
    borrowed.append(results(texts[0], model.extend(later)))
    never_lend(monkeypatch)
    copied = [results(ids, origin) for ids in texts for origin in (untouched, untouched.start())]
    assert borrowed == [*copied, results(texts[0], untouched.extend(later))]


@pytest.mark.parametrize(
    "options",
    [
        ("lsa", 3, None),
        ("good-turing", 0, None),
        ("mix", 0, None),
        ("ppm", 2, None),
        ("pitman-yor", 9, None),
        ("kneser-ney", 2, None),
        ("ctw", 2, None),
    ],
)
def test_long_borrowed_texts_are_taken_back(options, monkeypatch):
    """They cross the growth of tables, refreshes, and rounds of pooling."""
    model, texts = trained(options, 500), documents(3, 2500)
    untouched = pickle.loads(pickle.dumps(model))
    always_lend(monkeypatch)
    borrowed = [results(ids, model) for ids in texts]
    never_lend(monkeypatch)
    assert borrowed == [results(ids, untouched) for ids in texts]


def test_weights_too_far_apart_for_exact_sums_give_the_bits_of_a_copy(monkeypatch):
    model = lsazip.predictor("kneser-ney:discount=0.99", 10**6, 1, "all")
    model.extend(np.zeros(6_000_000, np.uint32)).extend(np.arange(80) * (np.arange(80) % 2))
    untouched, texts = pickle.loads(pickle.dumps(model)), [[0, n, 0, 0, 100] for n in range(5)]
    borrowed = [results(ids, model) for ids in texts]
    never_lend(monkeypatch)
    assert borrowed == [results(ids, untouched) for ids in texts]


@every_model
def test_interleaved_states_keep_apart(options):
    model, texts = trained(options), documents(3, 12)
    expected = [lsazip.surprisal(ids, model.start(), exact=True) for ids in texts]
    states, bits = [model.start() for _ in texts], np.empty((3, 12))
    for place in range(12):
        if place == 6:
            model.extend(texts[0])  # states keep the model as it was when they started
        for which, state in enumerate(states):
            bits[which, place] = -np.log2(state.prob(texts[which][place]))
            state.update(texts[which][place])
    assert bits == pytest.approx(np.array(expected))
    assert [model.tokens, states[0].tokens] == [6012, 6012]


@pytest.mark.parametrize("spec", ["kt", "absolute-discount", "lsa"])
@pytest.mark.parametrize(("order", "contexts"), [(2, "chain"), (1, "all"), (1, "online:2")])
def test_a_state_does_not_see_how_training_ended(spec, order, contexts):
    model = lsazip.predictor(spec, 9, order, contexts).extend([0, *[1, 2, 3, 4] * 50, 1])
    assert model.prob(2) > 0.8
    afresh = model.start().distribution()
    assert afresh[2] < 0.3
    assert afresh[2] == afresh[3] == afresh[4]


@pytest.mark.parametrize("spec", ["mix", "mix:effort=fast"])
def test_mix_starts_afresh_too(spec):
    ids = np.tile(np.arange(20), 100)
    model = lsazip.predictor(spec, 20).extend(ids[:-10])
    assert model.prob(10) > 0.9
    assert model.start().prob(10) < 0.3
    assert np.array_equal(model.start().start().distribution(), model.start().distribution())


@every_model
def test_an_untrained_model_is_at_the_start_already(options):
    spec, order, contexts = options
    model, (ids,) = lsazip.predictor(spec, ALPHABET, order, contexts), documents(1)
    assert results(ids, model.start()) == results(ids, model)


@pytest.mark.parametrize("options", [("lsa", 2, None), ("lsa", 1, "all"), ("mix", None, None)])
def test_states_copy_pickle_and_outgrow_their_loan(options):
    model, (first, second, third) = trained(options), documents(3)
    state, long = model.start().extend(first), text_like(5000, ALPHABET, seed=3)
    twin, restored = state.copy(), pickle.loads(pickle.dumps(state))
    state.extend(second)
    assert results(third, twin) == results(third, restored)
    meter = lsazip.Meter(model.start())
    for piece in np.split(long, 50):
        meter.feed(piece)
    assert meter.bits == pytest.approx(lsazip.codelength(long, model.start()), rel=1e-12)
    whole = model.start().extend(np.concatenate([first, second, long]))
    assert results(third, state.extend(long)) == results(third, whole)


def test_a_state_keeps_its_ids_and_not_the_callers_array():
    model, ids = trained(("kt", 1, None)), np.array([1, 2, 3], np.uint32)
    state = model.start().extend(ids)
    expected = state.prob(3)
    ids[:] = 0
    model.prob(0)  # so the state has to go through its text again
    assert state.prob(3) == expected


def test_a_call_that_fails_on_borrowed_tables_is_taken_back(monkeypatch):
    always_lend(monkeypatch)
    model, (first, second) = trained((HalfAdded(), 2, None)), documents(2, 60)
    state = model.start().extend(first)
    expected = [results(second, origin) for origin in (model, state)]
    with monkeypatch.context() as patch:
        patch.setattr(HalfAdded, "fails", True)
        with pytest.raises(RuntimeError, match="on purpose"):
            state.extend(np.full(100, first[-1]))
    assert [results(second, origin) for origin in (model, state)] == expected


@pytest.mark.parametrize("options", [("lsa", 3, None), ("good-turing", 0, None), ("mix", 0, None)])
def test_threads_score_under_one_model(options):
    start, texts = trained(options).start(), [*documents(40), *documents(3, 3000)]
    expected = [results(ids, start) for ids in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda ids: results(ids, start), texts)) == expected


@every_model
def test_short_texts_copy_nothing(options, monkeypatch):
    model, copies = trained(options), []
    for learner in (CountingLearner, Ctw, Mix):
        monkeypatch.setattr(learner, "__deepcopy__", copies.append, raising=False)
    start, meters = model.start(), []
    for ids in documents(3):
        results(ids, start), results(ids, model)
        meters.append(lsazip.Meter(start))
        meters[-1].feed(ids)
    assert all(meter.bits > 0 for meter in meters)
    states = [model.start() for _ in range(3)]
    for token in ids[:20]:
        for state in states:
            state.update(token)
    assert not copies
