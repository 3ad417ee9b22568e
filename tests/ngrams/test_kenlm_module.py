"""`lsazip.kenlm` beside the model that it shows and, if that is installed, beside KenLM."""

import copy
import math
import pickle
import random
from pathlib import Path

import pytest
from ngram_kit import exported, sentences, with_gaps

import lsazip
from lsazip import kenlm

TRAIN = sentences(400, 1)
TEST = [
    *sentences(150, 2, n_words=70),
    " \tw1\x0bw2\x0c\r\nw3  ",
    "w1\xa0w2 \ufeffw1 é 中文 w3\u2003w1 \x1c <unk> w2",
    "w1 " + "x" * 500,
    " ".join(TRAIN[:30]),
]
LMPLZ = Path(__file__).parents[1] / "training" / "kenlm.arpa"
LOG10_OF_2 = math.log10(2)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("kenlm") / "m.lsm"
    lsazip.train(TRAIN, tokens="whitespace", min_count=5).save(path)
    return path


def walk(module, model, words, bos=True):
    """Each word's full score, and the state after it."""
    state = module.State()
    (model.BeginSentenceWrite if bos else model.NullContextWrite)(state)
    for word in words:
        after, again = module.State(), module.State()
        full = model.BaseFullScore(state, word, after)
        assert model.BaseScore(state, word, again) == full.log_prob
        assert again == after and hash(again) == hash(after)
        yield (full.log_prob, full.ngram_length, full.oov), (state := after)


@pytest.mark.parametrize("options", [{"min_count": 5}, {"quantize": True}, {"order": 0}], ids=str)
def test_it_gives_the_scores_of_the_model(options, tmp_path):
    model = lsazip.train(TRAIN, tokens="whitespace", **options)
    model.save(tmp_path / "m.lsm")
    view = kenlm.Model(tmp_path / "m.lsm")
    assert view.order == model.order + 1
    for line in TEST:
        scores = model.token_scores(line)
        expected = [(pytest.approx(-x.bits * LOG10_OF_2), x.ngram, x.unseen) for x in scores]
        assert list(view.full_scores(line)) == expected
        assert [each for each, _ in walk(kenlm, view, [x.token for x in scores])] == expected
        assert view.score(line) == view.score(line.encode())
        assert view.score(line) == pytest.approx(-model.score(line) * LOG10_OF_2, rel=1e-5)
        assert view.perplexity(line) == pytest.approx(model.perplexity(line), rel=1e-4)


def test_figures_from_kenlm_0_3_0():
    model = kenlm.LanguageModel(str(LMPLZ), kenlm.Config())
    found = [model.score("w1 w3 never w2", bos, eos) for bos in (1, 0) for eos in (1, 0)]
    assert found == pytest.approx([-6.191893, -5.31927, -7.29792, -6.425298], abs=1e-5)
    assert [word in model for word in ("w1", "<s>", "</s>", "<unk>", "never", "")] == [
        1,
        1,
        1,
        0,
        0,
        0,
    ]
    assert (model.order, model.path, repr(model)) == (4, bytes(LMPLZ), "<Model from b'kenlm.arpa'>")


def test_states_and_models_are_copied_and_pickled(path):
    model = kenlm.Model(path)
    *_, (_, state) = walk(kenlm, model, ["w1", "w3"])
    expected = model.BaseScore(state, "w2", kenlm.State())
    for twin in copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state)):
        assert twin == state != kenlm.State()
        assert pickle.loads(pickle.dumps(model)).BaseScore(twin, "w2", twin) == expected


def test_a_state_of_another_model_does_no_harm(path):
    state = kenlm.State()
    state.__setstate__([2**40, 5, 2**63] * 9)
    assert kenlm.Model(path).BaseScore(state, "w1", state) < 0


def test_mistakes_raise_what_kenlm_raises(path):
    for wrong in path.with_name("missing"), __file__:
        with pytest.raises(OSError, match=Path(wrong).name):
            kenlm.Model(wrong)
    with pytest.raises(TypeError):
        kenlm.Model(path).score(None)
    with pytest.raises(TypeError):
        kenlm.Model(path).BaseScore(None, "w1", kenlm.State())


def test_a_mapped_model_notices_that_it_was_overwritten(path, tmp_path, monkeypatch):
    monkeypatch.setattr("lsazip.priors.loading.LARGEST_COPY", 0)
    (own := tmp_path / "m.lsm").write_bytes(path.read_bytes())
    model = kenlm.Model(own)
    own.write_bytes(b"")
    for call in model.score, model.__contains__:
        with pytest.raises(lsazip.DamagedError, match="overwritten"):
            call("w1")


def marker_twice(text, marker):
    """As people mend a file for pyctcdecode: by copying a line."""
    count = int(text.partition("ngram 1=")[2].split()[0])
    text = text.replace(f"ngram 1={count}", f"ngram 1={count + 1}")
    return text.replace("\\1-grams:\n", f"\\1-grams:\n-0.25\t{marker}\t0\n")


ARPA_FILES = {
    "lmplz": LMPLZ.read_text,
    "exported": lambda: exported(lsazip.train(TRAIN, tokens="whitespace", min_count=5)),
    "counts": lambda: exported(lsazip.train(TRAIN, prune=1)),
    "pruned": lambda: exported(lsazip.train(TRAIN).prune(ngrams=700)),
    "gaps": lambda: with_gaps(exported(lsazip.train(TRAIN, 3)), 0, keep_contexts=True),
    "end twice": lambda: marker_twice(LMPLZ.read_text(), "</s>"),
    "unknown twice": lambda: marker_twice(LMPLZ.read_text(), "<unk>"),
}


@pytest.mark.parametrize("name", ARPA_FILES)
def test_every_call_agrees_with_kenlm(name, tmp_path):
    real = pytest.importorskip("kenlm")
    (tmp_path / "m.arpa").write_text(ARPA_FILES[name]())
    ours, theirs = kenlm.Model(str(tmp_path / "m.arpa")), real.Model(str(tmp_path / "m.arpa"))
    assert (ours.order, ours.path, repr(ours)) == (theirs.order, theirs.path, repr(theirs))
    our_states, their_states, source = [], [], random.Random(0)
    for line in [*TEST, "<s> w1 w3 </s>", "w1 </s> w2 <s> w1 w3"]:
        bos, eos = source.random() < 0.7, source.random() < 0.7
        assert ours.score(line, bos, eos) == pytest.approx(theirs.score(line, bos, eos), abs=1e-4)
        assert ours.perplexity(line) == pytest.approx(theirs.perplexity(line), rel=1e-4)
        expected = [pytest.approx(each, abs=1e-4) for each in theirs.full_scores(line, bos, eos)]
        assert list(ours.full_scores(line, bos=bos, eos=eos)) == expected
        words = [*line.split(" "), "</s>"]
        assert [word in ours for word in words] == [word in theirs for word in words]
        steps = zip(walk(kenlm, ours, words, bos), walk(real, theirs, words, bos), strict=True)
        for (our_score, our_state), (their_score, their_state) in steps:
            assert our_score == pytest.approx(their_score, abs=1e-4)
            our_states.append(our_state)
            their_states.append(their_state)
    pairs = set(zip(our_states, their_states, strict=True))
    assert len(set(our_states)) == len(pairs) == len(set(their_states)) > 50


def test_it_has_every_name_that_kenlm_has():
    real = pytest.importorskip("kenlm")
    assert {name for name in dir(real) if name[0].isupper()} == set(kenlm.__all__)
    for name in kenlm.__all__:
        public = {each for each in dir(getattr(real, name)) if not each.startswith("_")}
        assert public - {"path"} <= set(dir(getattr(kenlm, name)))
