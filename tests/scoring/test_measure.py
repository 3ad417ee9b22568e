import bz2
import gzip
import io
import math
import multiprocessing
import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from scipy import stats

import lsazip
from lsazip.report.per_token import write_per_token
from lsazip.scoring import per_token
from lsazip.text import pieces

SENTENCE = "the cat saw the dog , and the dog saw the bird"


class AddHalf(lsazip.Rule):
    def weights(self, counts, profile):
        return counts + 0.5


def text(words):
    return io.BytesIO(words.encode())


def zipf(size, seed=0):
    return np.random.default_rng(seed).zipf(1.3, size) % 5000


def laplace_bits(words, alphabet, seen=(), frozen=False):
    counts, bits = Counter(seen), []
    for word in words:
        bits.append(-math.log2((counts[word] + 1) / (counts.total() + alphabet)))
        counts[word] += not frozen
    return bits


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inner").mkdir()
    for seed, name in enumerate(["a.txt", "b.txt", "inner/c.txt", "inner/d.txt"]):
        (tmp_path / name).write_text(" ".join(f"w{id}" for id in zipf(1000 + 500 * seed, seed)))
    return tmp_path


def test_rows_and_tokens_against_a_calculation_by_hand(monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CHARS", 8)
    words, bits = SENTENCE.split(), laplace_bits(SENTENCE.split(), 50)
    result = lsazip.measure(text(SENTENCE), "laplace", alphabet=50, prefixes=[9, 4], per_token=True)
    for row, length in zip(result.rows, [4, 9], strict=True):
        counts = list(Counter(words[:length]).values())
        assert (row["tokens"], row["distinct"]) == (length, len(counts))
        assert row["bits"] == pytest.approx(sum(bits[:length]))
        assert row["redundancy"] == pytest.approx(
            np.mean(bits[:length]) - stats.entropy(counts, base=2)
        )
    costs, new = result.per_token, [word not in words[:i] for i, word in enumerate(words[:9])]
    assert costs.bits == pytest.approx(bits[:9])
    assert costs.new.tolist() == new
    assert result["first_occurrence_share"] == pytest.approx(np.dot(bits[:9], new) / sum(bits[:9]))
    assert [row["token"] for row in costs.costliest(2)] == ["and", ","]
    assert costs.costliest_types(1)[0]["token"] == "the"


@pytest.mark.parametrize("frozen", [False, True])
def test_training(frozen):
    train, test = SENTENCE.split(), ["the", "fox", "saw", "the", "fox"]
    result = lsazip.measure(
        text(" ".join(test)), "laplace", alphabet=50, train=text(SENTENCE), frozen=frozen,
        per_token=True,
    )  # fmt: skip
    bits = laplace_bits(test, 50, train, frozen)
    assert result.per_token.bits == pytest.approx(bits)
    assert result["cross_entropy"] == pytest.approx(np.mean(bits))
    assert result["perplexity"] == pytest.approx(2 ** np.mean(bits))
    assert result["unseen_share"] == 0.4
    assert result.per_token.new.tolist() == [False, True, False, False, False]


@pytest.mark.parametrize(
    ("predictor", "options", "tolerance"),
    [
        ("lsa", {}, 1e-4),
        ("lsa", {"exact": True}, 1e-9),
        ("lsa", {"contexts": "top:8"}, 1e-4),
        ("lsa", {"contexts": "top:8", "exact": True}, 1e-9),
        ("lsa", {"order": 2}, 1e-9),
        ("lsa", {"train": zipf(500, 1), "frozen": True, "contexts": "top:8"}, 1e-4),
        ("good-turing", {"contexts": "online:4"}, 1e-9),
        ("mix", {}, 1e-9),
        (AddHalf(), {}, 1e-9),
    ],
)
def test_token_bits_and_the_header_add_up(predictor, options, tolerance):
    result = lsazip.measure(zipf(3000), predictor, alphabet=5000, per_token=True, **options)
    total = result.per_token.bits.sum() + result.rows[0].get("header_bits", 0)
    assert total == pytest.approx(result["bits"], rel=tolerance)


@pytest.mark.parametrize(("predictor", "contexts"), [("kt", "top:8"), ("mix", None), ("lsa", None)])
def test_each_prefix_is_fitted_and_coded_on_its_own(predictor, contexts):
    ids, model = zipf(3000), lsazip.predictor(predictor, 5000, contexts=contexts)
    result = lsazip.measure(
        ids, predictor, alphabet=5000, contexts=contexts, prefixes=[70, 2000], coded=True
    )
    for row in result.rows:
        assert row["bits"] == pytest.approx(lsazip.codelength(ids[: row["tokens"]], model))
        assert row["coded_bytes"] == len(lsazip.encode(ids[: row["tokens"]], model))


def test_a_curve_adds_no_rows_and_a_long_prefix_is_the_whole_text():
    with pytest.warns(UserWarning, match="only 700 tokens"):
        result = lsazip.measure(zipf(700), alphabet=5000, prefixes=[9999], curve=True)
    assert [row["tokens"] for row in result.rows] == [700]
    assert [row["tokens"] for row in result.curve] == [100, 200, 500, 700]
    assert sum(result.posteriors[700].values()) == pytest.approx(1)


def test_states_are_spelled():
    states = lsazip.measure(text(SENTENCE), contexts="top:1", states=True).states
    assert [(row["state"], row["count"]) for row in states] == [(None, 7), (["the"], 4)]
    assert all(row["best_depth"] >= 1 for row in states)


def test_totals_ranks_and_intervals():
    texts = [zipf(1000, seed) for seed in range(5)]
    result = lsazip.compare(texts, ["kt", "lsa", "laplace", "lsa:depth=1"], alphabet=5000)
    kt, lsa = ([row["bits"] for row in result.rows[column::4]] for column in (0, 1))
    assert [row["rank"] for row in result.totals] == [2, 1, 3, 3]
    assert result.best == "lsa"
    assert result.totals[0]["bits"] == pytest.approx(sum(kt))
    # With files of one length, it is the paired t interval.
    low, high = stats.ttest_rel(kt, lsa).confidence_interval()
    interval = [result.totals[0][name] for name in ("gap_low", "gap_high")]
    assert interval == pytest.approx([low / 1000, high / 1000])


def test_each_file_of_a_folder_is_scored_as_if_alone(no_collections, folder):
    (folder / "empty.txt").touch()
    (folder / "picture").write_bytes(bytes(range(256)))
    (folder / ".hidden").write_text("not wanted")
    options = {"train": folder / "a.txt", "alphabet": 710, "order": 1}
    with pytest.warns(UserWarning, match="skipped") as caught:
        rows = lsazip.compare(folder, "good-turing", **options).rows
    assert (len(rows), len(caught)) == (4, 2)
    for row in rows:
        assert row["bits"] == lsazip.measure(row["file"], "good-turing", **options)["bits"]


def test_baselines_are_real_sizes(folder):
    data = (folder / "a.txt").read_bytes()
    rows = lsazip.compare(folder, "kt", baselines=True).baselines
    sizes = {row["compressor"]: row["compressed_bytes"] for row in rows[:4]}
    assert sizes["gzip -9"] == len(gzip.compress(data))
    assert sizes["bzip2 -9"] == len(bz2.compress(data))
    assert sizes["lsazip"] == len(lsazip.compress(data))
    assert rows[-1]["compressed_bytes"] == sum(row["compressed_bytes"] for row in rows[3:-4:4])


def test_a_users_rule_is_compared_and_coded():
    rows = lsazip.compare(zipf(5000), [AddHalf(), AddHalf(), "kt"], alphabet=5000, coded=True).rows
    assert [row["predictor"] for row in rows] == ["AddHalf", "AddHalf #2", "kt"]
    assert rows[0]["bits"] == pytest.approx(rows[2]["bits"], rel=0.01)
    assert rows[0]["coded_bytes"] == pytest.approx(rows[0]["bits"] / 8, abs=20)


def test_workers_that_cannot_see_the_files_give_the_same_rows(folder, monkeypatch):
    monkeypatch.chdir(folder)
    options = {"train": "a.txt", "coded": True, "baselines": True, "prefixes": [500, 1000]}
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, os.chdir, [folder / "inner"]) as pool:
        remote = lsazip.compare(["b.txt", "inner"], executor=pool, **options)
    local = lsazip.compare(["b.txt", "inner"], **options)
    assert (remote.rows, remote.totals) == (local.rows, local.totals)
    assert remote.baselines == local.baselines


@pytest.mark.parametrize("format", ["csv", "npy"])
def test_per_token_results_do_not_depend_on_the_size_of_their_parts(format, monkeypatch):
    def results():
        options = {"alphabet": 5000, "train": zipf(50, 1), "frozen": True, "per_token": True}
        costs, stream = lsazip.measure(zipf(500), "kt", **options).per_token, io.BytesIO()
        write_per_token(costs, format, stream)
        return stream.getvalue(), costs.costliest(20), costs.costliest_types(20)

    whole = results()
    monkeypatch.setattr(per_token, "_PART_TOKENS", 7)
    assert results() == whole


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("predictor", ["lsa", "good-turing", AddHalf()])
@pytest.mark.parametrize(
    "scheme",
    [
        {"order": 3},
        {"order": 2, "contexts": "all"},
        {"contexts": "top:8"},
        {"contexts": "online:4"},
    ],
)
def test_texts_that_share_a_trained_model_are_scored_as_if_alone(predictor, scheme, frozen):
    texts = [zipf(size, size) for size in (300, 1, 2, 500)]
    options = {"alphabet": 5000, "train": zipf(5000), "frozen": frozen, **scheme}
    alone = [lsazip.measure(ids, predictor, **options)["bits"] for ids in texts]
    together = lsazip.compare(texts, predictor, **options).rows
    assert [row["bits"] for row in together] == pytest.approx(alone, rel=1e-12)


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("scheme", [{"order": 1}, {"contexts": "all"}, {"contexts": "top:4"}])
def test_the_end_of_the_training_text_is_no_context(scheme, frozen):
    def bits(train):
        options = {"alphabet": 50, "frozen": frozen, **scheme}
        alone = lsazip.measure(text("b"), "laplace", train=text(train), per_token=True, **options)
        [row] = lsazip.compare(text("b"), "laplace", train=text(train), **options).rows
        assert row["bits"] == alone["bits"] == pytest.approx(alone.per_token.bits.sum())
        return row["bits"]

    train = "a b c " * 99  # where only "a" is followed by "b"
    assert bits(train + "c a") == pytest.approx(bits(train + "a c"))


def test_a_misspelt_option_is_an_error():
    with pytest.raises(TypeError, match="ordr"):
        lsazip.measure(text("a"), ordr=2)
