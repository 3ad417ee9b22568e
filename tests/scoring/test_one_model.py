"""Every kind of model has one shape, and gives the same figures in every command."""

import base64
import csv
import io
import json
import math
import pickle
import random
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import toy_model
from command_kit import call
from english_kit import STORY
from text_kit import use_batches_of

import lsazip
from lsazip.models.numbering import Numbering
from lsazip.models.predicted import PredictorModel
from lsazip.models.table import MODELS
from lsazip.scoring import loop

RECORDS = [
    "She had walked down to the harbour.",
    "",
    "  Zwölf   BOXKÄMPFER, 文字!",
    "a\nb b",
    "aab",
]
TRAINED = {
    "words.lsm": {},
    "lower.lsm": {"lowercase": True, "min_count": 2},
    "bytes.lsm": {"tokens": "bytes"},
    "chars.lsm": {"tokens": "chars"},
    "spaces.arpa": {"tokens": "whitespace"},
}
NAMES = [*TRAINED, "english", "stutter"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, options in TRAINED.items():
        lsazip.train(STORY.splitlines(), 2, **options).save(folder / name)
    lines = [json.dumps({"id": 7, "text": text}) + "\n" for text in RECORDS]
    (folder / "a.jsonl").write_text("".join(lines))
    (folder / "a.txt").write_bytes("\r\n".join(RECORDS).encode())
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(RECORDS)])
    (folder / "shards").mkdir()
    for name in ("1.jsonl", "2.jsonl"):
        (folder / "shards" / name).write_text("".join(lines))
    (folder / "bad.jsonl").write_text("".join([lines[0], "{\n", lines[2]]))
    return folder


@pytest.fixture(autouse=True)
def with_the_toy(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setitem(MODELS, "stutter", toy_model.ENTRY)


def rows(line, **options):
    return json.loads(call(f"{line} --format json", **options).stdout)


def tokens(line):
    return list(csv.DictReader(io.StringIO(call(f"{line} --per-token -").stdout)))


def test_a_toy_model_from_one_file_works_in_every_command():
    Path("toy.txt").write_text("aab\nbb\n")
    first, second = 3 * 3 + math.log2(8 / 5), 2 * 3 + math.log2(8 / 5)
    assert [row["bits"] for row in rows("score stutter toy.txt")] == pytest.approx([first, second])
    assert call("score stutter toy.txt --keep-below 5 -j 2").stdout == "bb\n"
    call("filter stutter toy.txt --max-cost 2.3 --min-words 0 --max-fragments 1 -o kept.txt")
    assert Path("kept.txt").read_text() == "bb\n"
    assert rows("measure toy.txt --model stutter")[0]["bits"] == pytest.approx(first + second)
    [whole] = rows("measure toy.txt -p stutter:again=0.25")
    assert (whole["predictor"], whole["bits"]) == ("stutter:again=0.25", pytest.approx(14))
    ranked = rows("compare toy.txt -p kt --model stutter --per-byte")
    assert ranked[1]["text_bits"] == pytest.approx(first + second)
    assert lsazip.load("stutter").top("ab", 1) == [("b", pytest.approx(math.log2(8 / 5)))]
    assert set(lsazip.load("stutter").sample("a", 50, seed=3)) <= set("ab")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("input", ["a.txt", "a.jsonl", "a.csv", "shards", "bad.jsonl --skip-bad"])
def test_score_and_measure_agree(name, input, monkeypatch):
    use_batches_of(40, monkeypatch)
    [scored] = rows(f"score {name} {input} --summary")
    [measured] = rows(f"measure {input} --model {name} --per-byte")
    for key in ("records", "tokens", "bits", "perplexity", "bits_per_byte"):
        assert measured[key] == pytest.approx(scored[key]), key
    ours, theirs = tokens(f"score {name} {input}"), tokens(f"measure {input} --model {name}")
    for key in ("record", "token", "bits", "layout_bits"):
        assert [row[key] for row in ours] == [row[key] for row in theirs], key


def test_compare_agrees_with_them_whatever_stands_beside_the_model():
    [scored] = rows("score words.lsm a.jsonl --summary")
    ranked = rows("compare a.jsonl -p lsa -p english --model words.lsm --tokens chars --per-byte")
    assert ranked[2]["bits"] == pytest.approx(scored["bits"])
    assert ranked[2]["bits_per_byte"] == pytest.approx(scored["bits_per_byte"])


def test_standard_input_is_read_alike():
    data = Path("a.jsonl").read_bytes()
    [scored] = rows("score words.lsm --summary", input=data)
    assert rows("measure - --model words.lsm", input=data)[0]["bits"] == pytest.approx(
        scored["bits"]
    )


def counted():
    found = lsazip.tokenize(text=STORY)
    return PredictorModel("kt", 1, None, found.vocabulary, Numbering(999, True), found.ids)


@pytest.mark.parametrize("name", [*NAMES, "counted"])
def test_steps_distributions_and_batches_are_of_one_model(name):
    model = counted() if name == "counted" else lsazip.load(name)
    state, text = model.start(), "a boat had gone"
    for word, bits in model.surprisal(text):
        chances = model.distribution(state)
        assert chances.sum() == pytest.approx(1, abs=1e-3) and len(chances) == len(model.words)
        if word in model.words:
            assert -math.log2(chances[model.words.index(word)]) == pytest.approx(bits, abs=1e-4)
        state, stepped = model.step(state, word)
        assert stepped == pytest.approx(bits)
    totals = model.totals(RECORDS)
    assert model.spans(RECORDS).totals().tolist() == [pytest.approx(row) for row in totals.tolist()]
    assert not len(model.spans([]).ids)
    if name != "counted":  # which goes to a worker without its tokenizer
        assert pickle.loads(pickle.dumps(model)).score(text) == model.score(text)


@pytest.mark.parametrize("name", NAMES)
def test_a_records_figures_depend_on_no_other_record(name):
    together = rows(f"score {name} a.jsonl")
    for row, line in zip(together, Path("a.jsonl").read_text().splitlines(), strict=True):
        assert rows(f"score {name}", input=line) == [pytest.approx(row | {"record": 1})]


@pytest.mark.parametrize("name", NAMES)
def test_bits_per_byte_pay_for_random_text(name):
    noise = base64.b64encode(random.Random(0).randbytes(3000)).decode()
    assert rows(f"score {name}", input=noise)[0]["bits_per_byte"] > 5.9


@pytest.mark.parametrize("name", ["words.lsm", "lower.lsm", "chars.lsm"])
def test_a_huge_record_is_priced_in_pieces(name, monkeypatch):
    line, text = f"score {name} --records files", STORY + STORY.replace("e", "E")
    [whole] = rows(line, input=text)
    monkeypatch.setattr(loop, "LONGEST_PIECE", 1500)
    [cut] = rows(line, input=text)
    assert cut == pytest.approx(whole, rel=0.02) and cut["bits"] == pytest.approx(whole["bits"])


def test_the_layouts_of_a_record_have_chances_that_sum_to_one_at_most():
    """Apart from the usual layout, which is free."""
    gaps, model = ["", " ", "  ", "\t"], lsazip.load("lower.lsm")
    texts = [
        "".join(parts)
        for parts in product(gaps, ["the", "The", "THE"], gaps, ",", gaps, ["a", "A"], gaps)
    ]
    spans = model.spans(texts)
    bits = spans.sum_by_record(model.unpaid(texts, spans)[2])
    assert [text for text, paid in zip(texts, bits, strict=True) if not paid] == ["the , a"]
    assert 0.5 < np.exp2(-bits).sum() - 1 < 1


def test_an_english_model_prefers_english_by_the_byte():
    english, hindi = rows("score words.lsm", input=f"{RECORDS[0]}\nवह बंदरगाह तक पैदल गई थी।\n")
    assert english["bits_per_byte"] < 2 and hindi["bits_per_byte"] > 6


@pytest.mark.parametrize("name", ["english", "words.lsm"])
def test_a_blank_record_is_never_below_a_bound(name):
    assert (
        call(f"score {name} --keep-below 1e30", input="a\n\n \t\n\u200b\xad\nb\n").stdout
        == "a\nb\n"
    )


def test_a_predictor_that_knows_no_text_is_sent_to_train():
    assert "lsazip train -p lsa" in call("score lsa a.txt", status=2).stderr


@pytest.mark.parametrize("size", [1, 2, 3, 29, 256, 1000, 4097])
def test_scrambling_is_a_bijection_that_keeps_the_end_of_a_record(size):
    ids = np.append(np.arange(size), 2**32 - 1).astype(np.uint32)
    symbols = Numbering(size, True, is_scrambled=True).symbols(ids)
    assert sorted(symbols) == list(range(size + 1)) and symbols[-1] == size


def test_ctw_cannot_learn_how_new_words_are_numbered():
    text = " ".join(f"w{number}" for number in range(3000))
    result = lsazip.measure(text=text, predictor="ctw", coded=True)
    assert result["bits_per_token"] > math.log2(1_000_000) - 0.1
    assert 8 * result["coded_bytes"] == pytest.approx(result["bits"], abs=200)


@pytest.mark.parametrize(
    ("train", "alphabet", "chances"),
    [("a b a", 3, [3 / 6, 1 / 6, 1 / 6]), ("a <unk> a", 2, [3 / 5, 2 / 5, 2 / 5])],
)
def test_the_alphabet_of_the_training_text_has_one_unknown_word(train, alphabet, chances):
    options = {"tokens": "whitespace", "alphabet": "train", "frozen": True, "per_token": True}
    result = lsazip.measure(text="a x y", predictor="laplace", train_text=train, **options)
    assert (result["alphabet"], result["unseen_share"]) == (alphabet, 2 / 3)
    assert result.per_token.bits == pytest.approx(-np.log2(chances))


def test_the_alphabet_of_the_training_text_on_the_command_line():
    [row] = rows("measure a.txt --train a.txt --alphabet train --records lines")
    assert row["alphabet"] == row["distinct"] + 1
    assert "give --train" in call("measure a.txt --alphabet train", status=2).stderr


AWKWARD = [
    "the",
    "The",
    "É",
    "e\u0301",
    "İ",
    " ",
    "  ",
    "\n",
    "\t",
    "\x85",
    "\xa0",
    "\xad",
    "\ufeff",
]
AWKWARD += ["\0", "'", '"', "’", "-", "....", "12", "文", "😀", "é" * 128, " " * 300, "\r", "<unk>"]


@pytest.mark.parametrize("name", NAMES)
def test_they_agree_on_awkward_text(name):
    draw, model = random.Random(1), lsazip.load(name)
    texts = ["".join(draw.choices(AWKWARD, k=draw.randrange(9))) for _ in range(300)]
    totals, spans = model.totals(texts), model.spans(texts)
    assert spans.totals().tolist() == [pytest.approx(row) for row in totals.tolist()]
    assert np.isfinite(model.unpaid(texts, spans)).all()
    for tokenizer in (None, "words", "chars", "bytes"):
        options = {"tokens": tokenizer, "per_token": True, "per_byte": True}
        result = lsazip.measure(text=pd.Series(texts), predictor=model, **options)
        costs = result.per_token
        by_record = np.bincount(costs.records, costs.bits + costs.layout_bits)[1:]
        assert by_record == pytest.approx(totals["bits"]), tokenizer
        assert tokenizer or result["tokens"] == totals["tokens"].sum()


@pytest.mark.parametrize("name", ["words.lsm", "lower.lsm", "chars.lsm", "spaces.arpa"])
def test_the_scan_prices_a_record_as_its_tokens_do(name):
    draw, model = random.Random(2), lsazip.load(name)
    parts = [*AWKWARD, *" " * 9, "THE", "McDonald", "Жук", "“", "»", ".", "(", "x" * 300, "é"]
    texts = ["".join(draw.choices(parts, k=draw.randrange(9))) for _ in range(2000)]
    texts += STORY.splitlines()
    (totals, bits), spans = model.quick_text_bits(texts), model.spans(texts)
    idle, spelling, layout = model.unpaid(texts, spans)
    expected, priced = totals["bits"] + spans.sum_by_record(spelling + layout - idle), bits == bits
    assert priced.mean() > 0.3 and priced[2000:].all()
    assert bits[priced] == pytest.approx(expected[priced])


@pytest.mark.parametrize("predictor", ["lsa", "kneser-ney --order 1", "ctw", "mix"])
def test_predictors_beside_a_model_are_coded(predictor):
    Path("story.txt").write_text(STORY)
    found = rows(f"compare story.txt --model words.lsm -p {predictor} --coded")
    [coded] = [row for row in found if row.get("coded_bytes")]
    assert 8 * coded["coded_bytes"] == pytest.approx(coded["bits"], rel=0.02, abs=200)
    [total] = rows("score words.lsm story.txt --summary")
    assert [row["bits"] for row in found if row is not coded] == [pytest.approx(total["bits"])]


def test_a_string_has_the_same_rows_under_every_model():
    lines, model = ["", "She had walked.", "", "So had he"], lsazip.load("words.lsm")
    trained, prior = (
        lsazip.measure(text="\n".join(lines), predictor=each, per_token=True)
        for each in (model, "english")
    )
    costs = trained.per_token
    assert list(costs.to_pandas()["token"]) == list(prior.per_token.to_pandas()["token"])
    own = [bits for line in lines for _, bits in model.surprisal(line)[:-1]]
    assert costs.bits == pytest.approx(own) and len(costs.passage.pieces) == len(own)
    total = pytest.approx(model.score_many(lines).sum())
    assert total == trained["bits"] and total == (costs.bits + costs.layout_bits).sum()


def test_bits_per_byte_do_not_depend_on_how_words_are_numbered(tmp_path):
    model = lsazip.train([STORY, *(f"w{x:x}" for x in range(20_000))], 1)  # more than are sampled
    paths = [tmp_path / "words.lsm", tmp_path / "words.arpa"]
    for path in paths:
        model.save(path)
    stored, exported = (rows(f"score {path} a.jsonl") for path in paths)
    assert stored[2]["bits_per_byte"] == pytest.approx(exported[2]["bits_per_byte"], rel=1e-4)


def test_only_records_can_be_skipped_so_the_option_asks_for_them():
    assert rows("measure bad.jsonl -p kt --skip-bad")[0]["records"] == 2
