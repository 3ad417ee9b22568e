"""The integer transformer against the one in floats, and against itself."""

import inspect

import numpy as np
import pytest
from llm_kit import logits, real_model, save_model, tiny_codec, vocabulary

from lsazip._core.runtime import simd
from lsazip.codecs.llm.conversion import convert
from lsazip.codecs.llm.format import Transformer
from lsazip.codecs.llm.pinned import REPOSITORY, REVISION
from lsazip.codecs.llm.saved_model import SavedModel
from lsazip.codecs.llm.splitting import split

LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}


def some_tokens(*shape):
    return np.random.default_rng(0).integers(len(vocabulary()), size=shape)


def log_softmax(bits):
    return bits - np.logaddexp2.reduce(bits.astype(float), axis=-1, keepdims=True)


def in_floats(location, tokens, **options):
    torch, library = pytest.importorskip("torch"), pytest.importorskip("transformers")
    network = library.LlamaForCausalLM.from_pretrained(location, dtype=torch.float32, **options)
    with torch.inference_mode():
        return log_softmax(network(torch.tensor([tokens])).logits[0].numpy() / np.log(2))


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"tie_word_embeddings": True, "num_key_value_heads": 4},
        {"head_dim": 128, "num_attention_heads": 8, "num_key_value_heads": 1},
        {"rope_scaling": LLAMA3, "rope_theta": 500000.0},
        {"rope_scaling": {"type": "linear", "factor": 4.0}},
    ],
    ids=str,
)
def test_it_predicts_as_transformers_does(tmp_path, changes):
    tokens = some_tokens(128).tolist()
    expected = in_floats(save_model(tmp_path, **changes), tokens)
    weights = Transformer(convert(SavedModel(tmp_path, "tiny"))).weights
    found = log_softmax(logits(weights, [tokens])[0, :, : len(vocabulary())])
    divergence = (2**expected * (expected - found)).sum(axis=1)
    assert divergence.mean() < 0.05
    assert (2**expected * (expected - found[::-1])).sum(axis=1).mean() > 2, "the check is blind"


def test_the_real_model_loses_little_to_its_integers():
    pytest.importorskip("torch")
    model = real_model()
    with open(inspect.getfile(inspect), "rb") as source:  # noqa: PTH123
        tokens = split(model, source.read(4000), lambda: None).tolist()[:512]
    read, steps = [0, *tokens[:-1]], np.arange(len(tokens))
    expected = in_floats(REPOSITORY, read, revision=REVISION)[steps, tokens].sum()
    found = log_softmax(logits(model.weights, [read])[0])[steps, tokens].sum()
    assert found / expected == pytest.approx(1, abs=0.006)


@pytest.fixture
def any_kernel():
    yield
    simd.use_kernel(simd.KERNELS[-1])


@pytest.mark.parametrize("kernel", simd.KERNELS)
def test_no_bit_depends_on_the_kernel_the_batch_the_threads_or_the_other_lanes(kernel, any_kernel):
    weights, lanes = tiny_codec().model.weights, some_tokens(5, 300)
    simd.use_kernel("plain")
    alone = np.vstack([logits(weights, [lane], most_steps=1) for lane in lanes])
    simd.use_kernel(kernel)
    for most_steps, threads in [(1, 1), (128, 1), (7, 2), (1, 3)]:
        assert logits(weights, lanes, most_steps, threads).tobytes() == alone.tobytes()


def test_a_window_that_has_moved_holds_the_first_token_and_the_latest(tmp_path):
    """With one layer a key depends on its token alone, so a fresh start must agree."""
    model = Transformer(convert(SavedModel(save_model(tmp_path, num_hidden_layers=1), "tiny")))
    (tokens,) = some_tokens(1, 400)
    moved = log_softmax(logits(model.weights, [tokens])[0, 384:])

    def divergence(first):
        fresh = log_softmax(logits(model.weights, [[first, *tokens[321:]]])[0, 64:])
        return (2**fresh * (fresh - moved)).sum(axis=1).mean()

    assert divergence(tokens[0]) < divergence(tokens[320]) / 4
