from collections import Counter

import numpy as np
import pytest
from nltk.probability import FreqDist, SimpleGoodTuringProbDist

import lsazip
from lsazip import HeldOut, InputError, Profile, smooth
from lsazip.estimation.good_turing import GOOD_TURING
from lsazip.estimation.smoothing import NEED_ALPHABET


@pytest.fixture(scope="module")
def zipf():
    """Two samples from one law on 20,000 symbols."""
    law = np.arange(1, 20_001) ** -1.1
    return np.random.default_rng(0).multinomial([100_000, 2_000_000], law / law.sum())


@pytest.mark.parametrize("name", ["alice29.txt", "book1"])
def test_simple_good_turing_agrees_with_nltk(shared, name):
    counts = Counter((shared / "corpora" / name).read_text("latin-1").split())
    theirs = SimpleGoodTuringProbDist(FreqDist(counts), bins=100_000)
    ours = smooth(counts, alphabet=100_000, z=1.96)
    by_word = ours.by_word()
    for word in {count: word for word, count in counts.items()}.values():  # NLTK's prob is slow
        assert by_word[word] == pytest.approx(theirs.prob(word), rel=1e-9)
    assert ours.prob("not a word") == pytest.approx(theirs.prob("not a word"), rel=1e-9)


@pytest.mark.parametrize("method", GOOD_TURING + NEED_ALPHABET)
def test_probabilities_sum_to_one(zipf, method):
    result = smooth(zipf[0], method, alphabet=20_000)
    seen, unseen = sum(result.by_word().values()), result.profile.unseen * result.prob_of_count(0)
    assert seen + unseen == pytest.approx(1)


def test_a_predictor_smooths_as_it_predicts(zipf):
    model = lsazip.predictor("lsa", alphabet=20_000, counts=zipf[0])
    result = smooth(zipf[0], "lsa", alphabet=20_000)
    for symbol in (0, 100, 5_000, 19_999):
        assert result.prob(symbol) == pytest.approx(model.prob(symbol), rel=1e-6)


def test_the_held_out_check_ranks_methods_as_gale_and_sampson_did(zipf):
    check = HeldOut.of(*zipf)
    methods = ("simple-good-turing", "ele", "add-tiny")
    errors = [check.error(smooth(zipf[0], method, alphabet=20_000)) for method in methods]
    assert errors == sorted(errors)
    assert errors[0] < 0.1


def test_the_held_out_error_by_hand():
    training = {"a": 1, "b": 1, "c": 2, "d": 3, "e": 13}
    check = HeldOut.of(training, {"e": 4, "a": 3, "new": 1, "c": 2})
    predicted = np.array([5 * 0.5, 2 * 1.5, 2.5]) / 25
    expected = np.sqrt(np.mean(np.log(predicted / [0.1, 0.3, 0.2]) ** 2))
    assert check.error(smooth(training, "ele", alphabet=10)) == pytest.approx(expected)
    assert check.skipped == 1


@pytest.mark.parametrize("method", GOOD_TURING)
def test_one_count_alone_is_refused(method):
    with pytest.raises(InputError, match="two different counts"):
        smooth([1] * 20, method)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([(1, 50), (2, 10), (3, 2)], "only 3 different counts"),
        ([(2, 90), (3, 30), (4, 9), (5, 3), (6, 1)], "no singletons"),
        ([(1, 2), (2, 2), (3, 2), (4, 2), (5, 2)], "slope"),
    ],
)
def test_doubtful_samples_warn(pairs, message):
    with pytest.warns(UserWarning, match=message):
        smooth(Profile.from_pairs(pairs))


def test_unseen_symbols_need_room_and_a_number(zipf):
    assert smooth(zipf[0], alphabet=np.count_nonzero(zipf[0])).unseen_mass == 0
    with pytest.raises(InputError, match="--alphabet"):
        smooth(zipf[0]).prob_of_count(0)


@pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("method", GOOD_TURING)
@pytest.mark.parametrize("counts", [[1, 1, 2, 10**9], [10**15, 10**15 + 1], [1, 2]])
def test_extreme_counts_give_a_law(method, counts):
    assert smooth(counts, method).class_masses.sum() == pytest.approx(1)


def test_a_users_rule_smooths():
    class AddHalf(lsazip.Rule):
        def weights(self, counts, profile):
            return counts + 0.5

    mine, ele = (lsazip.smooth([3, 1, 1], method, alphabet=9) for method in (AddHalf(), "ele"))
    assert mine.method == "AddHalf" and mine.class_masses == pytest.approx(ele.class_masses)
