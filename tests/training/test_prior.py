"""A tiny run of `lsazip prior`, on a made-up language."""

import gzip
import random
from pathlib import Path

import numpy as np
import pytest
from archive_kit import prose
from command_kit import call, refused

import lsazip
from lsazip.text.records import RecordOptions
from lsazip.training.prior_texts import read_texts

torch = pytest.importorskip("torch", reason="the extra `train` is not installed")
WORDS = sorted(set(prose(20_000).decode(errors="ignore").lower().split()))


def text(n_words, seed):
    """Each word has a few likely followers."""
    draw, words, at = random.Random(seed), [], 0
    for _ in range(n_words):
        at = (7 * at + draw.choice([1, 1, 2, 3, draw.randrange(len(WORDS))])) % len(WORDS)
        words.append(WORDS[at] if draw.random() > 0.01 else f"Zq{chr(97 + at % 26)}{seed % 9}x\n\n")
    return " ".join(words).encode()


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    for seed in range(20):
        Path(f"texts/{seed}.txt").write_bytes(text(1500, seed))


@pytest.mark.parametrize("options", ["--epochs 6", "--best --epochs 3"])
def test_a_trained_prior_halves_a_short_text(options):
    call(f"prior texts -o mine.prior {options}")
    unseen = text(200, 99)
    Path("unseen.txt").write_bytes(unseen)
    call("compress -D mine.prior unseen.txt")
    archive = Path("unseen.txt.lsz").read_bytes()
    assert len(archive) < 0.5 * len(lsazip.compress(unseen))
    assert lsazip.decompress(archive, dictionary="mine.prior") == unseen
    assert "prior" in call("info mine.prior").stdout


def test_the_fast_loss_is_the_plain_one():
    from lsazip.codecs.english.trainer.network import TorchNetwork, Widths
    from lsazip.codecs.english.trainer.tree import LEAF, grow_tree

    torch.manual_seed(0)
    draw = np.random.default_rng(0)
    tree = grow_tree(draw.normal(size=(30, 4)), draw.integers(1, 99, 30))
    network = TorchNetwork(tree, np.arange(30), Widths(32, 32, 32), 29)
    torch.nn.init.normal_(network.vectors[:-1].data)
    features, target = torch.randn(1, 32, requires_grad=True), 17

    def chance(link):
        if link >= LEAF:
            return float(link - LEAF == target)
        one = torch.sigmoid(features[0] @ network.vectors[link] + network.biases[link])
        return (1 - one) * chance(tree.links[link, 0]) + one * chance(tree.links[link, 1])

    found, expected = network.loss(features, np.array([target])), -torch.log(chance(0))
    assert found.item() == pytest.approx(expected.item(), rel=1e-4)
    gradients = (torch.autograd.grad(x, [features, network.vectors]) for x in (found, expected))
    assert all(torch.allclose(*pair, atol=1e-5) for pair in zip(*gradients, strict=True))


def test_too_little_text_and_an_existing_file_are_refused():
    refused("prior texts/0.txt -o mine.prior", "at least 50,000 bytes")
    Path("mine.prior").write_bytes(b"archives may need this")
    refused("prior texts -o mine.prior", "exists")


def test_compressed_texts_are_unpacked_and_hidden_and_binary_ones_left_out():
    Path("odd/.git").mkdir(parents=True)
    Path("odd/.git/config").write_text("hidden")
    Path("odd/a.txt.gz").write_bytes(gzip.compress(text(20_000, 1)))
    Path("odd/b.png").write_bytes(bytes(100))
    with pytest.warns(UserWarning, match="b.png is left out"):
        assert read_texts(["odd"], Path("mine.prior"), RecordOptions()) == [text(20_000, 1)]


def test_utf_16_is_learnt_as_the_utf_8_that_the_compressor_makes_of_it():
    Path("wide.txt").write_bytes(text(20_000, 1).decode().encode("utf-16-le"))
    assert read_texts(["wide.txt"], Path("mine.prior"), RecordOptions()) == [text(20_000, 1)]
