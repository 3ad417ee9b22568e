"""The files of tests/frozen, which every release on every machine must treat alike."""

import io

import pytest
from frozen_kit import FOLDER, INDEX, contents, named, read, sha256, write

import lsazip
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder
from lsazip.archive.blocks import codec_of
from lsazip.archive.frame_reader import FrameReader
from lsazip.codecs import table
from lsazip.codecs.mix import format as mix
from lsazip.predictors import registry
from lsazip.predictors.frozen.entry import name_of


@pytest.mark.parametrize("name", named("good"))
def test_a_good_file_gives_its_data_and_is_written_alike(name):
    facts = INDEX[name]
    data = read(contents(name), facts)
    assert sha256(data) == facts["sha256"]
    if facts.keys() & {"options", "model"}:
        assert write(data, facts) == contents(name)


@pytest.mark.parametrize("name", named("damaged") + named("newer"))
def test_a_bad_file_gets_its_verdict(name):
    verdict = lsazip.DamagedError if name.startswith("damaged") else lsazip.NewerVersionError
    with pytest.raises(verdict):
        read(contents(name), INDEX[name])


def test_the_index_lists_every_file():
    assert {path.name for path in FOLDER.glob("*-*")} == set(INDEX)


def test_every_codec_has_an_archive():
    frames = (frame for name in named("good-2", ".lsz") for frame in blocks(name))
    used = {codec.name for frame in frames if (codec := codec_of(frame))}
    assert used >= {entry.name for entry in table.CODECS}


def blocks(name):
    return list(FrameReader(io.BytesIO(contents(name))))[1:]


def test_every_predictor_has_an_archive_and_a_stream():
    built_in = set(registry.names_with("portable"))
    models = (blocks(name)[0].header.model for name in named("good", ".lsz"))
    archived = [model.split()[0] for model in models if model]
    streamed = [INDEX[name]["model"]["spec"] for name in named("good", ".stream")]
    assert set(map(name_of, archived)) == built_in
    assert set(map(name_of, streamed)) == built_in


@pytest.mark.parametrize("name", named("good-mix", ".lsz") + named("good-fast", ".lsz"))
def test_a_sample_of_mix_has_the_method_in_its_name(name):
    methods = {"words": mix.AS_WORDS, "bytes": mix.AS_BYTES, "noise": mix.AS_NOISE}
    found = [BitCoder(Decoder(b.payload), lambda: None).code_number(0) for b in blocks(name)]
    expected = methods[name.removesuffix(".lsz").split("-")[2]]
    assert found == [expected] * (2 if "two-blocks" in name else 1)
