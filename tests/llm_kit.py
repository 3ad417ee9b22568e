"""A tiny random model of Llama's architecture, the same on every machine, and texts for it."""

import hashlib
import io
import json
import random
import tempfile
from array import array
from functools import cache
from pathlib import Path

import numpy as np

import lsazip
from lsazip._core.runtime import simd
from lsazip._core.transformer.forward import ForwardPass
from lsazip._core.transformer.team import ThreadTeam
from lsazip.archive.blocks import codec_of
from lsazip.archive.frame_reader import FrameReader
from lsazip.codecs import table
from lsazip.codecs.llm.conversion import convert
from lsazip.codecs.llm.pinned import pinned_model
from lsazip.codecs.llm.saved_model import SavedModel
from lsazip.tokenizers.pretrained import BYTE_OF

# No size is a multiple of 64, so every one is padded. The window is short, so that it moves.
CONFIG = {
    "model_type": "llama",
    "hidden_size": 96,
    "intermediate_size": 160,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 128,
    "rms_norm_eps": 1e-5,
    "rope_theta": 10000,
    "tie_word_embeddings": False,
    "bos_token_id": 0,
}
MERGES = ["Ġ t", "h e", "Ġt he", "i n", "Ġ a", "e r", "o n", "Ċ Ċ", "Ã ©"]
MISSING = b"\x04\xc0\xf1\xff"  # as in SmolLM2, some bytes have no token
LETTERS = b"bcdfgjklmpqsuvwxyz.,"  # which no merge joins


def vocabulary():
    singles = [char for char, byte in sorted(BYTE_OF.items()) if byte not in MISSING]
    return ["<|endoftext|>", *singles, *(merge.replace(" ", "") for merge in MERGES)]


def tokenizer_json():
    byte_level = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}
    vocab = {text: token for token, text in enumerate(vocabulary())}
    return {"pre_tokenizer": byte_level, "model": {"type": "BPE", "vocab": vocab, "merges": MERGES}}


def tensors(config):
    def noise(name, scale, *shape):
        data = hashlib.shake_128(name.encode()).digest(int(np.prod(shape)))
        return np.frombuffer(data, np.int8).reshape(shape).astype(np.float32) * np.float32(scale)

    width, inner = config["hidden_size"], config["intermediate_size"]
    head = config.get("head_dim") or width // config["num_attention_heads"]
    queries, keys = head * config["num_attention_heads"], head * config["num_key_value_heads"]
    shapes = {
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
    }
    found = {"model.embed_tokens": noise("in", 2**-8, config["vocab_size"], width)}
    norms = ["model.norm"]
    for layer in (f"model.layers.{n}" for n in range(config["num_hidden_layers"])):
        found |= {f"{layer}.{k}": noise(layer + k, 2**-9, *shape) for k, shape in shapes.items()}
        norms += [f"{layer}.input_layernorm", f"{layer}.post_attention_layernorm"]
    found |= {name: 1 + noise(name, 2**-7, width) // 0.25 / 8 for name in norms}
    if not config["tie_word_embeddings"]:  # and the model then writes little but LETTERS
        scales = [2**-7 if text.encode() in LETTERS else 2**-12 for text in vocabulary()]
        scales += [2**-12] * (config["vocab_size"] - len(scales))
        found["lm_head"] = noise("out", 1, len(scales), width) * np.float32(scales)[:, None]
    return {f"{name}.weight": tensor for name, tensor in found.items()}


def save_tensors(path, named):
    """As bfloat16, which holds these numbers exactly."""
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, tensor in named.items():
        items = (tensor.astype(np.float32).view(np.uint32) >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data := data + items)]
        header[name] = {"dtype": "BF16", "shape": tensor.shape, "data_offsets": offsets}
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


def save_model(folder, tokenizer=None, **changes):
    config = CONFIG | {"vocab_size": len(vocabulary())} | changes
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer or tokenizer_json()))
    save_tensors(folder / "model.safetensors", tensors(config))
    return folder


@cache
def tiny_prior():
    with tempfile.TemporaryDirectory() as folder:
        return convert(SavedModel(save_model(Path(folder)), "the tiny model"))


@cache
def tiny_codec():
    return table.by_name("llm").with_prior(tiny_prior())


def logits(weights, lanes, most_steps=128, threads=1):
    """In bits, by lane and token."""
    lanes, parts = np.array(lanes, np.uint32), []
    with ThreadTeam(threads) as team:
        forward = ForwardPass(weights, *lanes.shape, most_steps, team)
        while forward.position < lanes.shape[1]:
            rows = np.frombuffer(forward.logits(lanes[:, forward.position :].ravel()), np.float32)
            parts.append(rows.reshape(len(lanes), -1, weights.shape["n_tokens"]))
    return np.hstack(parts)


@cache
def likely_text(size, seed=0):
    """What the tiny model would write, so that it codes this better than --best does."""
    model, draw = tiny_codec().model, random.Random(seed)
    tokens = [vocabulary().index(chr(letter)) for letter in LETTERS]
    forward, text = ForwardPass(model.weights, 1, size, 1, ThreadTeam(1)), array("I", [0])
    for _ in range(size):
        row = memoryview(forward.logits(text[-1:])).cast("f")
        text.append(draw.choice(sorted(tokens, key=row.__getitem__)[-2:]))
    return model.spellings.spell(text[1:])


def codecs_in(archive):
    frames = [frame for frame in FrameReader(io.BytesIO(archive)) if frame.size]
    return [getattr(codec_of(frame), "name", "stored") for frame in frames]


def fingerprints():
    """Of the conversion, and of batches under each kernel. Frozen archives check single steps."""
    yield "transformer conversion", tiny_prior().name
    lanes = np.arange(600).reshape(3, -1) ** 2 % len(vocabulary())
    found = set()
    for kernel in simd.KERNELS:
        simd.use_kernel(kernel)
        found |= {logits(tiny_codec().model.weights, lanes, n, 2).tobytes() for n in (1, 128)}
    (same,) = found
    yield "transformer logits", hashlib.sha256(same).hexdigest()


def real_model():
    try:
        return pinned_model()
    except lsazip.LsazipError as error:
        if isinstance(error.__cause__, lsazip.LsazipError):  # and not a wrong conversion
            import pytest

            pytest.skip(f"SmolLM2 cannot be had here: {error}")
        raise
