"""`mix` as a predictor of token ids."""

import pickle

import numpy as np
import pytest

import lsazip
from lsazip._core.codecs.mix.efforts import FULL
from lsazip._core.codecs.mix.predictor import MixEngine
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.errors import DamagedError

SPECS = ["mix", "mix:effort=fast"]


def zipf_ids(size, alphabet, seed=0):
    ranks = np.random.default_rng(seed).zipf(1.3, size).astype(np.uint64)
    return (ranks * np.uint64(2654435761) % np.uint64(alphabet)).astype(np.uint32)


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("alphabet", [1, 2, 3, 256, 100_000, 2**32])
@pytest.mark.parametrize("size", [0, 1, 2, 20_000])
def test_streams_decode_and_match_their_codelength(spec, alphabet, size):
    ids, model = zipf_ids(size, alphabet), lsazip.predictor(spec, alphabet)
    blob = lsazip.encode(ids, model)
    assert np.array_equal(lsazip.decode(blob, model), ids)
    bits = lsazip.codelength(ids, model)
    assert 0 <= len(blob) - bits / 8 <= 18 + bits / 8 * 2e-4
    header = model.fit(ids).header_bits
    assert lsazip.surprisal(ids, model).sum() + header == pytest.approx(bits)


@pytest.mark.parametrize("spec", SPECS)
@pytest.mark.parametrize("alphabet", [1, 2, 5, 300])
def test_steps_sum_to_one_and_agree_with_surprisal(spec, alphabet):
    model = lsazip.predictor(spec, alphabet).fit(zipf_ids(300, alphabet))
    ids = np.append(zipf_ids(300, alphabet), zipf_ids(100, alphabet, seed=1))
    for token, bits in zip(ids.tolist(), lsazip.surprisal(ids, model), strict=True):
        distribution = model.distribution()
        assert distribution.min() > 0
        assert distribution.sum() == pytest.approx(1, abs=1e-9)
        assert distribution[token] == pytest.approx(2**-bits, rel=1e-9)
        assert model.prob(token) == pytest.approx(2**-bits, rel=1e-9)
        model.update(token)


@pytest.mark.parametrize(("spec", "most"), [("mix", 2.1), ("mix:effort=fast", 2.2)])
def test_it_nears_the_entropy_of_a_markov_chain(spec, most):
    # Each of 64 states has four equally likely successors: two bits a token.
    generator = np.random.default_rng(2)
    successors = [generator.permutation(64)[:4].tolist() for _ in range(64)]
    ids = [0]
    for choice in generator.integers(4, size=100_000).tolist():
        ids.append(successors[ids[-1]][choice])
    assert 2 < lsazip.codelength(ids, lsazip.predictor(spec, 1000)) / len(ids) < most


def test_the_numbering_of_ids_does_not_matter():
    ids, model = zipf_ids(5000, 1000), lsazip.predictor("mix", 1000)
    renamed = np.random.default_rng(3).permutation(1000)[ids]
    assert lsazip.codelength(renamed, model) == lsazip.codelength(ids, model)


def test_a_trained_model_copies_pickles_and_codes_other_text():
    model = lsazip.predictor("mix", 1000).extend(zipf_ids(5000, 1000))
    ids = zipf_ids(500, 1000, seed=1)
    restored = pickle.loads(pickle.dumps(model))
    assert np.array_equal(restored.distribution(), model.distribution())
    assert np.array_equal(lsazip.decode(lsazip.encode(ids, model), restored), ids)
    assert lsazip.codelength(ids, model) < lsazip.codelength(ids, lsazip.predictor("mix", 1000))


def test_a_frozen_model_follows_contexts_but_does_not_learn():
    model = lsazip.predictor("mix", 10).extend([1, 2, 3] * 300)
    assert lsazip.surprisal([1, 2, 3] * 10, model, frozen=True).max() < 0.2
    assert 2 ** -lsazip.surprisal([1], model, frozen=True)[0] == pytest.approx(model.prob(1))
    bits = lsazip.surprisal([3, 2, 1] * 50, model, frozen=True)
    assert np.array_equal(bits[-3:], bits[9:12])


def test_stepping_needs_a_fit():
    with pytest.raises(ValueError, match="fit"):
        lsazip.predictor("mix", 10).prob(0)


def test_a_header_cannot_claim_more_types_than_it_holds():
    encoder = Encoder()
    coder = BitCoder(encoder, lambda: None)
    coder.code_number(10**8)
    coder.code_number(10**8)
    with pytest.raises(DamagedError, match="header"):
        MixEngine(bytes(encoder.finish()), 10, FULL.tokens, lambda: None)
