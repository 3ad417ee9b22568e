"""Fuzz targets for the transformer, under the tests' tiny model."""

import math
import tempfile
from array import array
from functools import cache
from pathlib import Path
from unittest import mock

from english_kit import keep_going
from fuzz_kit import mutated, no_refusal, odd_text, within
from fuzz_stored import MEMORY, altered_json, forged
from llm_kit import save_model, tiny_codec, tiny_prior

from lsazip.codecs.llm import choices, encoder, pinned
from lsazip.codecs.llm.conversion import convert
from lsazip.codecs.llm.saved_model import SavedModel
from lsazip.priors.prior import Prior
from lsazip.system.allowance import allowing


def without_downloads():
    """Any altered archive may name the codec, and would then fetch the real model."""
    return mock.patch.object(pinned, "pinned_model", lambda: tiny_codec().model)


def write(rng, codec, block):
    with mock.patch.object(choices, "BYTES_PER_LANE", rng.choice([64, 150, 4096])):
        return encoder.write_block(block, codec.model, len(block), math.inf, keep_going)


def fuzz_llm_payload(rng):
    codec, block = tiny_codec(), odd_text(rng)[: round(1500 ** rng.random())] or b"a"
    with no_refusal(), within(codec.memory(len(block))), allowing(rng.choice([1, 1, 2]), 1, None):
        payload = write(rng, codec, block)
        assert codec.decode(payload, len(block), keep_going) == block
    size = rng.choice([len(block)] * 3 + [1, 2 * len(block), codec.largest_block])
    with within(codec.memory(size)):
        assert len(codec.decode(mutated(rng, payload), size, keep_going)) == size


def fuzz_llm_prior(rng):
    """Its floats may be anything, so only the bounds are promised."""
    prior, block = tiny_prior(), odd_text(rng)[:200] or b"a"
    if rng.random() < 0.3:
        name = rng.choice([name for name, items in prior.arrays.items() if items.format in "fd"])
        items = array(prior.arrays[name].format, prior.arrays[name])
        items[rng.randrange(len(items))] = rng.choice([math.nan, math.inf, -3e38, 1e-42])
        prior = Prior(prior.kind, prior.settings, prior.arrays | {name: items})
    codec = tiny_codec().with_prior(forged(rng, prior))
    with within(codec.memory(len(block))):
        codec.decode(write(rng, codec, block), len(block), keep_going)


@cache
def saved_files():
    with tempfile.TemporaryDirectory() as folder:
        return {path.name: path.read_bytes() for path in save_model(Path(folder)).iterdir()}


def fuzz_llm_conversion(rng):
    """A model's folder with a setting, its tokenizer or the header of its weights altered."""
    files = dict(saved_files())
    data = files[name := rng.choice(sorted(files))]
    if name.endswith(".json"):
        files[name] = altered_json(rng, data)
    else:
        end = 8 + int.from_bytes(data[:8], "little")
        header = altered_json(rng, data[8:end])
        files[name] = len(header).to_bytes(8, "little") + header + data[end:]
    with tempfile.TemporaryDirectory() as folder, within(MEMORY):
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        codec = tiny_codec().with_prior(convert(SavedModel(Path(folder), "the model")))
    block = odd_text(rng)[:20] + b" the in"
    assert codec.decode(write(rng, codec, block), len(block), keep_going) == block


TARGETS = [fuzz_llm_payload, fuzz_llm_prior, fuzz_llm_conversion]
