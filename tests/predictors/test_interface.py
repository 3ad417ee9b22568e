import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from reference_models import SCHEMES, text_like

import lsazip


class HalfAdded(lsazip.Rule):
    def __init__(self, beta=0.5):
        self.beta = beta

    def weights(self, counts, profile):
        return counts + self.beta


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("lza", 10), "unknown predictor 'lza'"),
        (("kt:beta=1", 10), "no option 'beta'"),
        (("add", 10), "needs its constant"),
        (("add:beta=nan", 10), "beta of add must be"),
        (("lsa:depth=201", 10), "from 0 to 200"),
        (("lsa:depth=2,max-depth=3", 10), "either depth"),
        (("lsa:depth", 10), "key=value"),
        (("kt", 0), "--alphabet must be"),
        (("kt", 2**32 + 1), "--alphabet must be"),
        (("kt", 10, 33), "--order must be from 0 to 32"),
        (("kt", 10, 2, "top:5"), "contradicts --order 2"),
        (("kt", 10, 0, "chain"), "needs an --order"),
        (("kt", 10, 1, "top:1000001"), "M in --contexts"),
        (("kt", 10, 1, "top"), "must be chain, all"),
        (("empirical-bayes", 10, 1), "takes no --order"),
        (("kt", 10, 1, None, [1]), "order 0"),
        (("kt", 2, 0, None, [1, 2, 3]), "do not fit"),
        (("kt", 2, 0, None, [1, -2]), "negative"),
    ],
)
def test_wrong_options(arguments, message):
    with pytest.raises(ValueError, match=message):
        lsazip.predictor(*arguments)


@pytest.mark.parametrize("ids", [[0, 10], [-1], [2**64], np.array([2**63], np.uint64), [2**32]])
def test_ids_outside_the_alphabet(ids):
    model = lsazip.predictor("kt", 10)
    for call in (lsazip.codelength, lsazip.surprisal, lsazip.encode):
        with pytest.raises(lsazip.InputError, match="outside the alphabet of 10"):
            call(ids, model)
    with pytest.raises(lsazip.InputError):
        model.update(ids[-1])


@pytest.mark.parametrize("ids", [[0.5], "text", [[1]], None])
def test_ids_of_the_wrong_type(ids):
    with pytest.raises(TypeError):
        lsazip.codelength(ids, lsazip.predictor("kt", 10))


def test_an_unfitted_model_cannot_step():
    model = lsazip.predictor("kt", 10, contexts="top:2")
    lsazip.codelength([1, 2], model)
    with pytest.raises(ValueError, match="call fit"):
        model.prob(0)


@pytest.mark.parametrize("name", ["good-turing", "lsa", HalfAdded()])
@pytest.mark.parametrize(("order", "scheme"), SCHEMES)
def test_copies_pickles_and_frozen_scores(name, order, scheme):
    first, second = np.split(text_like(700, 40), [600])
    model = lsazip.predictor(name, 40, order, scheme)
    whole = lsazip.codelength(np.append(first, second), model.fit(first))
    start = lsazip.codelength(first, model)
    before = model.extend(first).distribution()
    frozen = lsazip.surprisal(second, model, frozen=True)
    assert frozen[0] == pytest.approx(-math.log2(before[second[0]]))
    assert frozen.sum() == pytest.approx(lsazip.codelength(second, model, frozen=True))
    if order == 0:
        assert frozen == pytest.approx(-np.log2(before[second]))
    for twin in (model.copy(), pickle.loads(pickle.dumps(model))):
        assert start + lsazip.codelength(second, twin) == pytest.approx(whole)
        twin.extend(second)
    assert np.array_equal(model.distribution(), before)


@pytest.mark.parametrize("order", [0, 2])
def test_a_repeated_update(order):
    once, often = (lsazip.predictor("good-turing", 50, order).extend(range(20)) for _ in range(2))
    once.update(3, count=40)
    assert once.distribution() == pytest.approx(often.extend([3] * 40).distribution())


def test_top_needs_no_table_of_the_alphabet():
    model = lsazip.predictor("kt", 2**32, counts={4_000_000_000: 9, 1: 2})
    assert [token for token, _ in model.top(4)] == [4_000_000_000, 1, 0, 2]
    assert model.top(1)[0][1] == pytest.approx(9.5 / (11 + 2**31))
    with pytest.raises(lsazip.LimitError, match="top"):
        model.distribution()


def test_samples_follow_the_model():
    model = lsazip.predictor("laplace", 5, counts={1: 3, 3: 2})
    random = np.random.default_rng(0)
    tally = np.bincount([model.sample(1, random)[0] for _ in range(3000)])
    assert tally / 3000 == pytest.approx([0.1, 0.4, 0.1, 0.3, 0.1], abs=0.03)
    assert np.array_equal(model.sample(50, seed=1), model.sample(50, seed=1))
    assert model.tokens == 5


@pytest.mark.parametrize("name", ["ristad", "lsa"])
@pytest.mark.parametrize(("order", "scheme"), [(1, "top:3"), (2, "chain")])
def test_samples_follow_the_contexts(name, order, scheme):
    model = lsazip.predictor(name, 9, order, scheme).extend(text_like(30, 9))
    random = np.random.default_rng(0)
    tally = np.bincount([model.sample(1, random)[0] for _ in range(4000)], minlength=9)
    assert tally / 4000 == pytest.approx(model.distribution(), abs=0.025)


def test_a_meter_pickles():
    meter = lsazip.Meter(model := lsazip.predictor("lsa", 9))
    meter.feed([1, 2])
    twin = pickle.loads(pickle.dumps(meter))
    twin.feed([1])
    assert twin.bits == pytest.approx(lsazip.codelength([1, 2, 1], model))


def test_states():
    meter = lsazip.Meter(lsazip.predictor("kt", 9, contexts="top:1").fit([7, 7]))
    meter.feed([7, 1, 7, 2, 7, 2])
    assert meter.states() == [
        {"state": (7,), "count": 3, "distinct": 2},
        {"state": None, "count": 2, "distinct": 1},
    ]
    assert meter.details()["state_coverage"] == pytest.approx(3 / 5)
    assert meter.details()["conditional_entropy"] == pytest.approx(3 / 5 * (math.log2(3) - 2 / 3))


@pytest.mark.parametrize(("order", "scheme"), SCHEMES)
def test_a_rule_in_python(order, scheme):
    ids = text_like(3000, 200)
    ours, kt = (lsazip.predictor(rule, 200, order, scheme) for rule in (HalfAdded(), "kt"))
    assert lsazip.surprisal(ids, ours) == pytest.approx(lsazip.surprisal(ids, kt))
    assert np.array_equal(lsazip.decode(lsazip.encode(ids, ours), ours), ids)


@pytest.mark.parametrize("beta", [0, -1, math.nan])
def test_a_rule_that_gives_no_distribution(beta):
    with pytest.raises(ValueError, match="HalfAdded gave the weight"):
        lsazip.codelength([1, 2], lsazip.predictor(HalfAdded(beta), 5))


def test_threads_can_share_a_model():
    model, ids = lsazip.predictor("lsa", 5000, order=2), text_like(40_000, 5000)

    def work(part):
        model.extend(part)
        return model.distribution().sum(), lsazip.codelength(part, model)

    with ThreadPoolExecutor(4) as pool:
        sums, _ = zip(*pool.map(work, np.split(ids, 40)), strict=True)
    assert sums == pytest.approx([1] * 40)
    assert model.tokens == ids.size
