import math
import pickle
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ngram_kit import sentences

import lsazip
from lsazip.ngrams.arpa_writing import write_arpa
from lsazip.priors.prior import Prior

TRAIN, TEST = sentences(400, 1), sentences(300, 2, n_words=70)
AWKWARD = [
    "Don't stop—it's naïve, café 1.5 or ΟΔΟΣ.",
    "cafe\u0301 soft\u00adhyphen \ufeffİstanbul 한\u1112\u1161 中文字 😀 x\u00a0y",
    "line one\r\nline two\n\ttab \x00 <s> </s> <unk>",
    "1:2 the LORD’s " + "é" * 300 + " " + "x" * 1000,
    "",
    " ",
]


@pytest.fixture(scope="module")
def model():
    return lsazip.train(TRAIN)


def test_all_the_ways_to_score_agree(model):
    lines = [*TEST, " ".join(TEST)]  # the last spans several batches
    expected = [sum(bits for _, bits in model.surprisal(line)) for line in lines]
    assert [model.score(line) for line in lines] == pytest.approx(expected, rel=1e-12)
    for many in lines, iter(lines), np.array(lines), pd.Series(lines, range(5, 306)):
        assert model.score_many(many) == pytest.approx(expected, rel=1e-12)
    assert model.perplexity("w1 w2") == pytest.approx(2 ** (model.score("w1 w2") / 3))
    assert model.totals(pd.Series(lines))["bits"] == pytest.approx(expected, rel=1e-12)
    assert model.score_many([]).shape == (0,)


def test_steps_add_up_and_equal_states_merge(model):
    for line in TEST[:40]:
        state, found = model.start(), []
        for word in [*line.split(), "</s>"]:
            state, bits = model.step(state, word)
            found.append((word, pytest.approx(bits)))
        assert found == model.surprisal(line)
        assert state == model.start()
    assert len({model.start("w1 never w2"), model.start("w3 nor w2"), model.start("w2")}) == 2


def test_a_step_folds_and_splits_as_the_tokenizer_does():
    model = lsazip.train(["hello , you"], lowercase=True)
    state, bits = model.step(model.start(), "Hello,")
    assert state == model.start("hello ,")
    assert bits == pytest.approx(sum(each for _, each in model.surprisal("hello ,")[:2]))


def test_token_scores_give_the_match_and_what_was_unseen():
    scores = lsazip.train(["a b c d"], 2).token_scores("a b c x d")
    assert [(each.token, each.ngram, each.unseen) for each in scores] == [
        ("a", 2, False),
        ("b", 3, False),
        ("c", 3, False),
        ("x", 1, True),
        ("d", 1, False),
        ("</s>", 2, False),
    ]


def test_top_is_in_order_and_agrees_with_steps(model):
    top, state = model.top("w1 w3", 5), model.start("w1 w3")
    every = sorted(model.step(state, word)[1] for word in model.words)
    assert [bits for _, bits in top] == pytest.approx(every[:5])
    assert [model.step(state, word)[1] for word, _ in top] == pytest.approx(every[:5])


def test_samples_follow_the_model(model):
    drawn = Counter(model.sample("w1", 1, seed) or "</s>" for seed in range(1000))
    for word, bits in model.top("w1", 3):
        assert drawn[word] == pytest.approx(1000 * 2**-bits, abs=4 * math.sqrt(1000 * 2**-bits))
    assert model.sample(seed=3) == model.sample(seed=3)


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    from tokenizers import ByteLevelBPETokenizer

    tokenizer, path = ByteLevelBPETokenizer(), tmp_path_factory.mktemp("hf") / "tokenizer.json"
    tokenizer.train_from_iterator(AWKWARD, 300, show_progress=False)
    tokenizer.save(str(path))
    return path


@pytest.mark.parametrize("tokens", ["words", "whitespace", "chars", "bytes", "kjv", "hf"])
def test_every_tokenizer_splits_as_it_does_elsewhere(tokens, pieces):
    tokens = f"hf:{pieces}" if tokens == "hf" else tokens
    lowercase = tokens in ("words", "chars")
    model = lsazip.train(AWKWARD, 2, tokens=tokens, lowercase=lowercase)
    totals = model.totals(AWKWARD)
    assert totals["unseen"].sum() == (tokens == "whitespace")  # the literal <unk>
    assert totals["bits"] == pytest.approx(
        [sum(each.bits for each in scores) for scores in map(model.token_scores, AWKWARD)]
    )
    for text, count in zip(AWKWARD[:4], totals["tokens"], strict=False):
        name = model.settings["tokens"]
        read = lsazip.tokenize(BytesIO(text.encode()), name, lowercase=lowercase, encoding="utf8")
        assert count == len(read) + 1
    assert isinstance(model.sample(seed=1), str)


def test_the_file_holds_a_pretrained_tokenizer(pieces, tmp_path):
    copy = tmp_path / "copy.json"
    copy.write_bytes(pieces.read_bytes())
    lsazip.train(["naïve café"] * 500, tokens=f"hf:{copy}").save(tmp_path / "m.lsm")
    copy.unlink()
    assert lsazip.load(tmp_path / "m.lsm").sample(seed=0) == "naïve café"


def test_ids_may_be_large():
    model = lsazip.train(["4000000000, 7, 7"], tokens="ids")
    assert [token for token, _ in model.surprisal("[7 4000000000]")] == ["7", "4000000000", "</s>"]


def test_spans_cover_a_text_of_many_records():
    model = lsazip.train(["ab é"], lowercase=True)
    spans = model.spans(["AB  e\u0301", "", "ab"])
    assert spans.starts.tolist() == [0, 4, 6, 7, 8, 10]
    assert sum(spans.bits) == pytest.approx(model.score_many(["ab é", "", "ab"]).sum())


def test_a_missing_value_is_named_by_its_place(model):
    with pytest.raises(TypeError, match="item 2 is nan"):
        model.score_many(["a", "b", float("nan")])


def test_it_is_saved_pickled_and_shared(model, tmp_path):
    model.save(tmp_path / "m.lsm")
    loaded, expected = lsazip.load(tmp_path / "m.lsm"), model.score_many(TEST).tolist()
    assert pickle.loads(pickle.dumps(loaded)).score_many(TEST).tolist() == expected
    with ThreadPoolExecutor(4) as pool:
        assert all(bits.tolist() == expected for bits in pool.map(loaded.score_many, [TEST] * 16))
    code = """import lsazip, sys
print(lsazip.load(sys.argv[1]).score("w1 w2"))
assert not {"numpy", "regex"} & sys.modules.keys()"""
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "m.lsm"])
    assert float(printed) == model.score("w1 w2")


@pytest.mark.parametrize(
    ("name", "bits"), [("plain", 28.4201636), ("quantized", 30.1531188), ("from-arpa", 26.1176713)]
)
def test_files_of_version_1_open_for_ever(name, bits):
    model = lsazip.load(Path(__file__).with_name("frozen") / f"{name}.lsm")
    assert model.score("w1 w3 w2 never w12 w1") == pytest.approx(bits, abs=1e-6)


def test_a_file_of_version_1_keeps_its_words_for_what_its_tokenizer_lacks():
    model = lsazip.load(Path(__file__).with_name("frozen") / "wordpiece.lsm")
    scores = model.token_scores("w1 ᚠᚢ w12 ᚦ")
    assert [each.token for each in scores] == ["w1", "[UNK]ᚠᚢ", "w1", "##2", "[UNK]ᚦ", "</s>"]
    assert sum(each.bits for each in scores) == pytest.approx(25.5975576, abs=1e-6)  # by 0.2.0


@pytest.mark.parametrize(
    ("name", "bits"),
    [("kenlm.lsm", 28.541703), ("pruned-quantized.lsm", 27.186628), ("exported.arpa", 56.12651)],
)
def test_files_of_version_2_and_exported_ones_open_for_ever(name, bits):
    model = lsazip.load(Path(__file__).with_name("frozen") / name)
    assert model.score("w1 w3 w2 never w12 w1") == pytest.approx(bits, abs=1e-5)


@pytest.mark.parametrize("name", ["sentencepiece.lsm", "sentencepiece.arpa"])
def test_files_that_carry_a_sentencepiece_model_open_for_ever(name):
    model = lsazip.load(Path(__file__).with_name("frozen") / name)
    assert [token for token, _ in model.surprisal("w1 w12")] == ["▁w", "1", "▁w", "1", "2", "</s>"]
    assert model.score("w1 w3 w2 never w12 w1") == pytest.approx(35.336889, abs=1e-4)  # by KenLM
    assert model.prior.kind.version == 2


def test_a_newer_file_is_told_from_a_damaged_one():
    with pytest.raises(lsazip.NewerVersionError):
        lsazip.load(Path(__file__).with_name("frozen") / "unsupported-version.lsm")
    with pytest.raises(lsazip.DamagedError, match="2-grams"):
        lsazip.load(Path(__file__).with_name("frozen") / "bad-missing-level.lsm")


def test_words_of_any_length_end_at_ascii_spaces_alone():
    draw = random.Random(0)
    texts = ["".join(draw.choices("aaaaaa!~\x7f\x01\x1c \t", k=n)) for n in range(200)]
    model = lsazip.train(texts, tokens="whitespace")
    totals = model.totals(texts)
    assert totals["tokens"].tolist() == [len(text.encode().split()) + 1 for text in texts]
    assert not totals["unseen"].any()


def test_wrong_arguments(model):
    with pytest.raises(TypeError, match="not float"):
        model.score_many(pd.Series(["a", np.nan]))
    with pytest.raises(TypeError, match="use score"):
        model.score_many("a b")
    for state in (10**6,), (2,) * 5:
        with pytest.raises(ValueError, match="not this model's"):
            model.step(state, "w1")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("quantize", [False, True])
def test_a_forged_file_is_refused_or_read_within_bounds(quantize):
    prior, source, read = lsazip.train(TRAIN[:60], quantize=quantize).prior, random.Random(0), 0
    for _ in range(150):
        name = source.choice(sorted(name for name, array in prior.arrays.items() if len(array)))
        array = np.array(prior.arrays[name])
        places = source.choices(range(array.nbytes), k=source.choice([1, 20, array.nbytes]))
        array.view(np.uint8)[places] = [source.choice([0, 255, 9, 130]) for _ in places]
        with suppress(lsazip.DamagedError):
            model = lsazip.LanguageModel(
                Prior(prior.kind, prior.settings, prior.arrays | {name: array})
            )
            read += len(model.score_many(TEST)) == len(TEST)
            model.top("w1 w3"), model.sample(seed=0), write_arpa(model, BytesIO())
    assert 50 < read < 150


def test_a_file_cannot_name_a_tokenizer_to_fetch(model):
    prior = model.prior
    with pytest.raises(lsazip.DamagedError, match="tokenizer"):
        lsazip.LanguageModel(Prior(prior.kind, prior.settings | {"tokens": "hf:a/b"}, prior.arrays))


@pytest.mark.parametrize("table", [pd.DataFrame({"text": TEST}), {"first": TEST[0]}])
def test_the_names_in_a_table_are_not_taken_for_its_records(model, table):
    for call in (lsazip.train, model.score_many):
        with pytest.raises(TypeError, match=f"{type(table).__name__} would give only its"):
            call(table)


def test_the_unknown_word_that_top_offers_can_be_stepped_over(model):
    assert "<unk>" in dict(model.top(k=10**6))
    assert model.step(model.start(), "<unk>") == model.step(model.start(), "unheard")


def test_a_word_is_in_the_model_if_it_was_seen(model):
    assert [word in model for word in ("w1", "</s>", "never", "<unk>", 1)] == [1, 1, 0, 0, 0]


def test_the_empty_state_has_no_context(model):
    assert model.step((), "w1") == model.step(model.start("never"), "w1")


def test_missing_values_come_with_advice(model):
    for call in (lsazip.train, model.score_many):
        for dtype in object, "string":
            with pytest.raises(TypeError, match=r"item 1 is .*fillna"):
                call(pd.Series(["a", None], dtype=dtype))
