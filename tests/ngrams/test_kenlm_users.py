"""Programs that were written for KenLM. Each runs in a process of its own."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import lsazip

TRAIN = ["the cat sat on the mat", "the dog sat on the rug", "a dog saw the cat"] * 5


def run(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout.splitlines()


def needs(name):
    return pytest.mark.skipif(not find_spec(name), reason=f"needs {name}")


def test_only_asking_for_it_replaces_kenlm(tmp_path):
    code = """import importlib.metadata, importlib.util, sys, lsazip
lsazip.register()
assert "kenlm" not in sys.modules
lsazip.register("kenlm"), lsazip.register("kenlm")
import kenlm
assert kenlm is lsazip.kenlm and importlib.util.find_spec("kenlm")
assert importlib.metadata.version("kenlm") and importlib.metadata.version("numpy")"""
    run(code, tmp_path)


@needs("pyctcdecode")
@pytest.mark.parametrize("name", ["m.lsm", "m.arpa"])
def test_pyctcdecode(name, tmp_path):
    """The sound favours "bat" and "sad", and the model mends both."""
    lsazip.train(TRAIN, tokens="whitespace").prune(ngrams=30).save(tmp_path / name)
    code = f"""import multiprocessing, numpy, lsazip
lsazip.register("kenlm")
from pyctcdecode import build_ctcdecoder
labels = ["", *" abcdefghijklmnopqrstuvwxyz"]
chances = numpy.full((22, len(labels)), 1e-4)
for frame, (heard, said) in enumerate(zip("the bat sad on the mat", "the cat sat on the mat")):
    chances[frame, labels.index(heard)] += 0.6
    chances[frame, labels.index(said)] += 0.4
logits = numpy.log(chances)
words = lsazip.load("m.lsm").words[2:] if {name == "m.lsm"} else None
decoder = build_ctcdecoder(labels, "{name}", words)
print(build_ctcdecoder(labels).decode(logits))
print(decoder.decode(logits))
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*decoder.decode_batch(pool, [logits]))
print(len(decoder._language_model._unigram_set - {{"<s>", "</s>"}}))"""
    assert run(code, tmp_path) == ["the bat sad on the mat", TRAIN[0], TRAIN[0], "9"]


@needs("pyctcdecode")
def test_the_example_in_the_manual_and_a_saved_decoder(tmp_path):
    lsazip.train(TRAIN[:3], tokens="whitespace").save(tmp_path / "pets.bin")
    page = (Path(__file__).parents[2] / "docs" / "kenlm.md").read_text("utf-8")
    code = page.partition("```python\n")[2].partition("```")[0].replace("pets.lsm", "pets.bin")
    (tmp_path / "saved").mkdir()
    code += """decoder.save_to_dir("saved")
print(decoder.load_from_dir("saved").decode(np.log(chances)))"""
    assert run(code, tmp_path) == ["the bat sad on the mat", TRAIN[0], TRAIN[0]]


@needs("datatrove")
def test_datatrove(tmp_path):
    import sentencepiece

    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TRAIN), model_prefix=tmp_path / "en.sp", vocab_size=21, minloglevel=2
    )
    pieces = sentencepiece.SentencePieceProcessor(str(tmp_path / "en.sp.model"))
    texts = ["the cat sat on the rug", "gur eht no tas"]
    train, test = ([" ".join(pieces.encode_as_pieces(x)) for x in each] for each in (TRAIN, texts))
    model = lsazip.train(train, tokens="whitespace")
    model.save(tmp_path / "en.arpa.bin")
    code = f"""import lsazip
lsazip.register("kenlm")
from datatrove.data import Document
from datatrove.pipeline.stats import CCNetPerplexityStats
from datatrove.utils import perplexity
perplexity.cached_asset_path_or_download = lambda url: url.rpartition("/")[2]
step = CCNetPerplexityStats("stats", "local", "en")
for text in {texts}:
    print(*step.extract_stats(Document(text, "1")).values())"""
    expected = [round(model.perplexity(text), 1) for text in test]
    assert list(map(float, run(code, tmp_path))) == expected
    assert 1 < expected[0] < expected[1]
