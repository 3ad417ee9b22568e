"""A sweep gives the rows of its single runs, and records are scored as `score` does."""

import io
import json
import math
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from text_kit import use_batches_of

import lsazip
from lsazip.predictors.frozen.predictors import PREDICTORS
from lsazip.predictors.frozen.rules import RULES
from lsazip.text.batches import TokenReader


def lines(count, seed):
    draw = random.Random(seed)
    words = [f"{draw.choice('abé')}{int(draw.paretovariate(0.7))}" for _ in range(9 * count)]
    return [" ".join(words[9 * n : 9 * n + draw.randrange(9)]) for n in range(count)]


TEXT, TRAIN, OTHER = ("\n".join(lines(count, count)) + "\n" for count in (30, 80, 50))


def test_each_row_is_that_of_a_single_run():
    trainings = {"one": TRAIN, "two": OTHER}
    options = {"text": TEXT, "frozen": True}
    sweeps = {"order": [2, 0], "tokens": ["words", "chars", "bytes"], "train_text": trainings}
    result = lsazip.compare(predictors=["kt", "mix"], **options, **sweeps)
    assert len(result.rows) == 3 * 3 * 2
    for row in result.rows:
        single = {"order": row["order"], "tokens": row["tokenizer"], "per_byte": True}
        single |= {"predictor": row["predictor"], "train_text": trainings[row["train"]]}
        alone = lsazip.measure(**options, **single)
        assert (row["bits"], row["text_bits"]) == pytest.approx((alone["bits"], alone["text_bits"]))
    by_byte = sorted(result.rows, key=lambda row: row["bits_per_byte"])
    assert result.ranking == by_byte != sorted(by_byte, key=lambda row: row["bits_per_token"])
    assert by_byte[-1]["gap"] == by_byte[-1]["bits_per_byte"] - by_byte[0]["bits_per_byte"]


def test_each_text_is_read_once_and_tokenised_once_for_each_tokenizer(monkeypatch):
    readings, read = [], TokenReader.__iter__
    monkeypatch.setattr(TokenReader, "__iter__", lambda it: readings.append(it) or read(it))
    streams = [io.BytesIO(text.encode()) for text in (TEXT, OTHER, TRAIN, TRAIN)]
    options = {"order": [0, 1], "tokens": ["words", "chars"], "train_sizes": [10, 99]}
    result = lsazip.compare(streams[:2], "kt", train=streams[2:], baselines=True, **options)
    assert (len(readings), len(result.totals)) == (4 * 2, 2 * 2 * 2 * 2)
    assert {row["train"] for row in result.rows} == {"(stream)", "(stream) #2"}


def test_a_learning_curve_trains_on_prefixes_and_holds_the_text_out():
    options = {"text": TEXT, "order": 1, "frozen": True}
    with pytest.warns(UserWarning, match="larger --train-sizes"):
        rows = lsazip.measure(train_text=TRAIN, train_sizes=[100, 9, 10**6, 10**7], **options).rows
    words = TRAIN.split()
    assert [(row["train_size"], row["rank"]) for row in rows] == [(9, 1), (100, 1), (len(words), 1)]
    for row in rows:
        alone = lsazip.measure(train_text=" ".join(words[: row["train_tokens"]]), **options)
        assert (row["bits"], row["unseen_share"]) == (alone["bits"], alone["unseen_share"])


def test_every_tokenizer_learns_from_the_same_stretch():
    options = {"tokens": ["words", "chars", "bytes"], "train_sizes": [2], "lowercase": True}
    rows = lsazip.measure(text="a", predictor="kt", train_text="é1 bb cc", **options).rows
    assert [row["train_tokens"] for row in rows] == [2, 6, 7]


def test_a_sweep_spares_a_predictor_what_it_cannot_take():
    stored = lsazip.train([TRAIN], order=1)
    predictors = ["kt", "empirical-bayes", stored]
    options = {"order": [0, 1], "contexts": "all", "train_text": TRAIN, "train_sizes": [9, 99]}
    rows = lsazip.compare(text=TEXT, predictors=predictors, **options).rows
    trials = [("kt", None), ("kt", "all"), ("empirical-bayes", None)]
    assert [(row["predictor"], row["contexts"]) for row in rows[:-1]] == 2 * trials
    assert (rows[-1]["train"], rows[-1]["train_size"], rows[-1]["unseen_share"]) == (None, 99, None)


def test_the_registry_says_who_trains_and_who_codes(monkeypatch):
    monkeypatch.setitem(
        PREDICTORS, "fixed", PREDICTORS["kt"]._replace(trainable=False, codes=False)
    )
    monkeypatch.setitem(RULES, "fixed", RULES["kt"])
    for options, cause in [({"train_text": TRAIN}, "cannot learn"), ({"coded": True}, "not code")]:
        with pytest.raises(ValueError, match=f"fixed takes no --.*{cause}"):
            lsazip.measure(text=TEXT, predictor="fixed", **options)
    with pytest.raises(ValueError, match="fixed cannot learn"):
        lsazip.train([TRAIN], predictor="fixed")
    options = {"text": TEXT, "per_byte": True}
    kt, fixed = lsazip.compare(
        predictors=["kt", "fixed"], train_text=TRAIN, coded=True, **options
    ).rows
    assert fixed["text_bits"] == lsazip.measure(predictor="kt", **options)["text_bits"]
    assert ("coded_bytes" in kt, "coded_bytes" in fixed) == (True, False)


def test_workers_give_the_same_sweep():
    options = {"text": pd.Series(lines(30, 1)), "train_text": TRAIN, "order": [1, 2]}
    options |= {"tokens": ["words", "bytes"], "predictors": ["kt", lsazip.train([TRAIN], 1)]}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert lsazip.compare(executor=pool, **options).rows == lsazip.compare(**options).rows


def test_records_against_a_calculation_by_hand():
    result = lsazip.measure(
        text="a b\n\na", predictor="laplace", alphabet=3, records="lines", per_token=True
    )
    assert result.per_token.to_pandas()["token"].tolist() == ["a", "b", "</s>", "</s>", "a", "</s>"]
    assert result.per_token.offsets.tolist() == [0, 2, 3, 4, 5, 6]
    assert (result["records"], result["tokens"], result["alphabet"]) == (3, 6, 4)
    assert result["bits"] == pytest.approx(math.log2(4 * 5 * 6 * 7 * 8 * 9 / (2 * 2 * 3)))


@pytest.mark.parametrize(
    ("predictor", "scheme"),
    [
        ("lsa", {"order": 3}),
        ("lsa", {"order": 2, "contexts": "all"}),
        ("kt", {"order": 1}),
        ("ppm", {"order": 12}),
        ("ctw", {"order": 2, "tokens": "bytes"}),  # or a new word's id depends on those before it
        ("kt", {"contexts": "top:4"}),
        ("mix", {}),
    ],
)
def test_under_a_frozen_model_no_record_depends_on_another(predictor, scheme):
    records = lines(12, 3)
    options = {"predictors": predictor, "train_text": TRAIN, "frozen": True, **scheme}
    alone = lsazip.compare(text={n: pd.Series([x]) for n, x in enumerate(records)}, **options)
    together = lsazip.compare(text=pd.Series(records), per_token=True, **options)
    assert together.rows[0]["bits"] == pytest.approx(alone.totals[0]["bits"])
    assert together.rows[0]["bits"] == pytest.approx(together.per_token.bits.sum())
    cold = lsazip.measure(text=pd.Series(records), predictor=predictor, per_token=True, **scheme)
    header = cold.rows[0].get("header_bits", 0)
    assert cold["bits"] == pytest.approx(cold.per_token.bits.sum() + header)


@pytest.mark.parametrize("tokens", ["words", "chars", "bytes", "kjv"])
def test_a_stored_model_costs_what_it_does_in_score(tokens):
    records = [*lines(9, 4), "a1\nb1 1:2 E\u0301\r", ""]
    model = lsazip.train(lines(50, 5), order=2, tokens=tokens)
    result = lsazip.measure(text=pd.Series(records), predictor=model, tokens=tokens)
    assert result["bits"] == pytest.approx(model.score_many(records).sum())
    assert result["tokens"] == model.totals(records)["tokens"].sum()


def test_so_does_the_english_prior():
    records, model = ["It was late.", "", " She left,\nat last. "], lsazip.load("english")
    result = lsazip.measure(text=pd.Series(records), predictor=model, per_token=True)
    assert result["bits"] == pytest.approx(model.score_many(records).sum())
    assert result.per_token.bits[:5] == pytest.approx([x for _, x in model.surprisal(records[0])])


def test_every_format_of_records_gives_the_same(tmp_path, monkeypatch):
    use_batches_of(40, monkeypatch)
    records = [line for line in lines(30, 6) if line]
    (tmp_path / "train.txt").write_text(TRAIN, "utf-8")
    files = {
        "a.txt": ("\r\n".join(records), {"records": "lines"}),
        "b.txt": ("\n\n".join(records), {"records": "lines"}),
        "a.jsonl": (
            "\n".join(json.dumps({"id": 1, "body": x}) for x in records),
            {"field": "body"},
        ),
        "a.csv": ("".join(f"7;{x}\n" for x in ["body", *records]), {"field": "body"}),
    }
    for per_byte in (False, True):
        options = {"order": 2, "train": tmp_path / "train.txt", "per_byte": per_byte}
        expected = lsazip.measure(text=pd.Series(records), **options).rows[0]
        for name, (content, format) in files.items():
            (tmp_path / name).write_bytes(content.encode())
            [row] = lsazip.compare(tmp_path / name, "lsa", **options, **format).rows
            key = "bits_per_byte" if per_byte else "bits"
            is_same = row[key] == pytest.approx(expected[key], rel=1e-12)
            assert is_same == (name != "b.txt")  # whose blank lines are records too
    assert expected["bytes"] == sum(len(record.encode()) + 1 for record in records)


def test_ctw_is_measured_at_its_own_codelength():
    ids, model = [0, 1, 1, 0, 1, 0, 0], lsazip.predictor("ctw", 2, 2)
    options = {"predictor": "ctw", "tokens": "chars", "alphabet": 2, "order": 2, "coded": True}
    result = lsazip.measure(text="0110100", **options)
    assert result["bits"] == pytest.approx(lsazip.codelength(ids, model))
    assert result["coded_bytes"] == len(lsazip.encode(ids, model))


def test_sizes_may_be_written_as_floats():
    rows = lsazip.measure(text=TEXT, train_text=TRAIN, train_sizes=np.logspace(1, 2, 2)).rows
    assert [row["train_size"] for row in rows] == [10, 100]


@pytest.mark.parametrize(
    ("function", "options", "advice"),
    [
        (lsazip.measure, {"order": "0,1"}, "order takes a whole number or a list of them"),
        (lsazip.measure, {"prefixes": [31.6]}, "prefixes takes a whole number"),
        (lsazip.measure, {"tokenizer": "chars"}, "measure has no option .* mean tokens"),
        (lsazip.compare, {"predictor": "kt"}, "compare has no option .* mean predictors"),
        (lsazip.compare, {"predictors": "lsa,ppm"}, "repeat -p"),
        (lsazip.measure, {"train": "Some text."}, r"lsazip.measure\(train_text='Some text.'\)"),
        (lsazip.compare, {"text": None, "texts": pd.Series(["A b."])}, "text=series"),
        (lsazip.measure, {"predictor": "english", "tokens": "bytes"}, "add --per-byte"),
    ],
)
def test_a_wrong_call_is_shown_the_right_one(function, options, advice):
    with pytest.raises((TypeError, ValueError, FileNotFoundError), match=advice):
        function(**{"text": TEXT, **options})
