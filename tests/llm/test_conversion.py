"""`lsazip prior --from`, and how the pinned model reaches the user's cache."""

import base64
import hashlib
import json
import random
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from command_kit import call, refused
from english_kit import keep_going
from llm_kit import (
    codecs_in,
    likely_text,
    real_model,
    save_model,
    save_tensors,
    tensors,
    tiny_prior,
)

import lsazip
from lsazip.cli.ahead import memory_to_decode
from lsazip.codecs.llm import hub, pinned
from lsazip.codecs.llm.format import Transformer
from lsazip.codecs.llm.splitting import split
from lsazip.priors.prior import Prior


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save_model(Path("tiny"))


def config_of(folder):
    return json.loads((folder / "config.json").read_text())


def test_a_folder_converts_to_a_prior_for_archives(folder):
    call("prior --from hf:tiny -o tiny.prior")
    assert Path("tiny.prior").read_bytes() == tiny_prior().to_bytes()
    Path("text").write_bytes(likely_text(700))
    call("compress -D tiny.prior text -o text.lsz")
    assert codecs_in(Path("text.lsz").read_bytes()) == ["llm"]
    assert call("decompress -D tiny.prior -c text.lsz").stdout_bytes == likely_text(700)
    assert "transformer" in call("info tiny.prior").stdout
    refused("prior --from hf:tiny -o tiny.prior", "exists")


def test_its_archives_are_not_decoded_side_by_side(folder):
    Path("slow.lsz").write_bytes(lsazip.compress(likely_text(700), dictionary=tiny_prior()))
    Path("usual.lsz").write_bytes(lsazip.compress(likely_text(700)))
    assert memory_to_decode("slow.lsz", 0) is None
    assert memory_to_decode("usual.lsz", 0)


def test_shards_and_wider_floats_give_the_same_prior(folder):
    save_file = pytest.importorskip("safetensors.numpy").save_file
    (folder / "model.safetensors").unlink()
    named = list(tensors(config_of(folder)).items())
    for shard, kind in enumerate([np.float16, np.float32]):
        part = {name: tensor.astype(kind) for name, tensor in named[shard::2]}
        save_file(part, folder / f"model-0000{shard + 1}-of-00002.safetensors")
    assert hub.converted("tiny").name == tiny_prior().name


def test_a_tokenizer_of_sentencepiece_spells_any_text(folder):
    pieces = ["<s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁", "a", "▁a"]
    vocab = {piece: token for token, piece in enumerate(pieces)}
    bpe = {"type": "BPE", "byte_fallback": True, "vocab": vocab, "merges": ["▁ a"]}
    save_model(folder, {"model": bpe, "normalizer": {"type": "Prepend", "prepend": "▁"}})
    model, text = Transformer(hub.converted("tiny")), "a a▁é".encode() + b"\xff"
    tokens = split(model, text, keep_going)
    assert tokens[:2].tolist() == [vocab["a"], vocab["▁a"]]
    assert model.spellings.spell(tokens) == text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "gpt2"}, "its architecture is 'gpt2'"),
        ({"hidden_act": "gelu"}, "hidden_act"),
        ({"rope_scaling": {"rope_type": "yarn"}}, "'yarn'"),
        ({"num_hidden_layers": 3}, "lacks the tensor model.layers.2"),
        ({"num_hidden_layers": 10**9}, "n_layers"),
        ({"vocab_size": 10**12}, "vocab_size"),
        ({"intermediate_size": 64}, "has the shape"),
        ({"hidden_size": "wide"}, "no sense"),
        ({"num_key_value_heads": 3}, "heads"),
        ({"head_dim": 23}, "heads"),
    ],
    ids=str,
)
def test_another_kind_of_model_is_refused(folder, change, cause):
    (folder / "config.json").write_text(json.dumps(config_of(folder) | change))
    refused("prior --from hf:tiny -o x.prior", cause)


@pytest.mark.parametrize("name", pinned.SHA256)
def test_a_file_that_is_cut_or_missing_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    refused("prior --from hf:tiny -o x.prior", name)
    (folder / name).unlink()
    refused("prior --from hf:tiny -o x.prior", f"has no {name}")


def test_weights_that_are_no_numbers_are_refused(folder):
    named = tensors(config_of(folder))
    named["model.norm.weight"][3] = np.nan
    save_tensors(folder / "model.safetensors", named)
    refused("prior --from hf:tiny -o x.prior", "not finite")


@pytest.mark.parametrize("arguments", ["", "--from gpt2", "--from hf:", "--from llm tiny"])
def test_wrong_usage(folder, arguments):
    assert "--from" in call(f"prior {arguments} -o x.prior", 2).stderr


class TestThePinnedModel:
    """The tiny model stands in for it, and a folder for the hub."""

    @pytest.fixture(autouse=True)
    def downloads(self, folder, monkeypatch):
        asked = []
        hashes = {name: hashlib.sha256((folder / name).read_bytes()) for name in pinned.SHA256}
        monkeypatch.setattr(pinned, "SHA256", {k: v.hexdigest() for k, v in hashes.items()})
        monkeypatch.setattr(pinned, "PRIOR_NAME", tiny_prior().name)
        monkeypatch.setattr(pinned, "cache_path", lambda: Path("cache/llm.prior").absolute())
        self.download = hub.download
        monkeypatch.setattr(hub, "download", lambda *what: asked.append(what) or folder)
        return asked

    def forget(self):
        pinned._model_at.cache_clear()
        shutil.rmtree("cache")

    def test_it_is_fetched_once_and_again_if_the_cache_is_damaged(self, downloads):
        archive = lsazip.compress(likely_text(700), "llm")
        pinned._model_at.cache_clear()
        assert lsazip.decompress(archive) == likely_text(700)
        assert downloads == [(pinned.REPOSITORY, pinned.REVISION)]
        self.forget()
        Path("cache").mkdir()
        pinned.cache_path().write_bytes(tiny_prior().to_bytes()[:-1] + b"?")
        assert lsazip.decompress(archive) == likely_text(700)
        assert len(downloads) == 2

    def test_a_saved_copy_needs_no_download_and_no_extra(self, downloads, monkeypatch):
        call("prior --from llm -o copy.prior")
        archive = lsazip.compress(likely_text(700), "llm")
        self.forget()
        assert lsazip.compress(likely_text(700), dictionary="copy.prior") == archive
        for package in ("tokenizers", "huggingface_hub"):
            monkeypatch.setitem(sys.modules, package, None)
        assert lsazip.decompress(archive, dictionary="copy.prior") == likely_text(700)
        assert len(downloads) == 1

    def test_data_that_is_no_text_needs_no_model(self, downloads):
        for data in (bytes(5000), base64.encodebytes(random.Random(0).randbytes(20_000))):
            assert lsazip.decompress(lsazip.compress(data, "llm")) == data
        assert downloads == []

    def test_a_download_with_another_hash_is_refused(self, folder):
        (folder / "config.json").write_text(json.dumps(config_of(folder) | {"rope_theta": 5}))
        with pytest.raises(lsazip.LsazipError, match=r"config\.json: delete it"):
            lsazip.compress(likely_text(700), "llm")
        assert not Path("cache").exists()

    def test_offline_the_error_says_what_to_fetch(self, monkeypatch):
        Path("text.lsz").write_bytes(lsazip.compress(likely_text(700), "llm"))
        self.forget()

        def offline(*_, **__):
            raise ConnectionError("no route")

        monkeypatch.setattr(hub, "download", self.download)
        monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", offline)
        refused("decompress text.lsz", f"{pinned.REPOSITORY}/tree/{pinned.REVISION}")
        refused("decompress --salvage text.lsz", "no route")
        monkeypatch.setitem(sys.modules, "huggingface_hub", None)
        refused("decompress text.lsz", "lsazip[llm]")

    def test_a_cache_that_cannot_be_written_only_costs_time(self):
        Path("cache").touch()
        with pytest.warns(UserWarning, match="cannot keep the model"):
            assert codecs_in(lsazip.compress(likely_text(700), "llm")) == ["llm"]


def test_what_is_assumed_of_the_real_model_is_true():
    model = real_model()
    assert model.weights.shape == pinned.SHAPE
    assert 0.95 < pinned.cache_path().stat().st_size / pinned.PRIOR_BYTES <= 1
    assert Prior.load(pinned.cache_path(), map_above=0).describe()["name"] == pinned.PRIOR_NAME
