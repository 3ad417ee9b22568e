import gzip
import json
import random
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from command_kit import call, refused
from text_kit import use_batches_of

import lsazip
from lsazip.filtering import shards

GOOD = [
    "The ferry leaves the harbour at seven, and we shall have to be there before it is light.",
    "We missed the last train home, so we walked along the river until the morning came.",
    "Please send me the invoice by Friday, because the office will be closed next week.",
    "She left the keys on the kitchen table and went out into the garden without a word.",
]
JUNK = {
    "blank": " \n",
    "repetition": "You can buy it now. " * 9,
    "words": "12, 97, 4051, 8, 333, 61.5",
    "fragments": "Home\nAbout us\nLog in\nContact\nPrivacy policy",
    "cost": "Das Schiff verlässt den Hafen bereits frühmorgens, weshalb wir uns beeilen müssen.",
}
TEXTS = [*GOOD[:2], *JUNK.values(), *GOOD[2:]]


def lines(texts):
    return "".join(f'{{"n":1.50,  "text":{json.dumps(text)}}}\r\n' for text in texts).encode()


def read(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def sentences(words, count, seed):
    draw = random.Random(seed)
    return [
        " ".join(draw.choices(words.split(), k=draw.randint(7, 12))) + "." for _ in range(count)
    ]


PETS, BANKS = "the cat dog sat ran on a mat rug bed", "the bank rate fell rose on a loan debt fund"


@pytest.fixture(autouse=True)
def crawl(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    use_batches_of(150, monkeypatch)
    Path("a.jsonl").write_bytes(lines(TEXTS))
    Path("crawl/sub").mkdir(parents=True)
    Path("crawl/README.md").write_text("Notes on the crawl.")
    Path("crawl/0.jsonl").write_bytes(lines(TEXTS[:4]))
    Path("crawl/sub/1.jsonl.gz").write_bytes(gzip.compress(lines(TEXTS[4:])))


@pytest.fixture
def models():
    for name, words in (("pets", PETS), ("banks", BANKS)):
        lsazip.train(sentences(words, 300, 0), order=1).save(f"{name}.lsm")
    Path("mixed.jsonl").write_bytes(lines(sentences(PETS, 20, 1) + sentences(BANKS, 20, 2)))


@pytest.mark.parametrize("options", ["", "-j 3", "--keep-best 100%"])
def test_good_prose_is_printed_unchanged_and_the_rest_is_counted(options):
    for source in ("a.jsonl", "crawl", "-"):
        result = call(f"filter english {source} {options}", input=lines(TEXTS))
        assert result.stdout_bytes == lines(GOOD)
        first, *others = result.stderr.splitlines()
        assert "kept 4 of 9 records" in first
        assert [line.split()[1:4] for line in others] == [
            ["1", "dropped:", reason] for reason in JUNK
        ]


def test_the_figures_are_those_that_score_shows():
    call("filter english a.jsonl --annotate q --keep-all -o all.jsonl --rejects bad.jsonl")
    rows = json.loads(call("score english a.jsonl --format json").stdout)
    for record, row, text in zip(read("all.jsonl"), rows, TEXTS, strict=True):
        figures = record.pop("q")
        assert record == {"n": 1.5, "text": text}
        assert JUNK.get(figures.pop("reason"), text) == text
        assert figures == pytest.approx({name: row[name] for name in figures}, abs=1e-5)
    assert {each["q"]["reason"]: each["text"] for each in read("bad.jsonl")} == JUNK


def test_a_cost_caps_each_token():
    text = "Yesterday we met Xzqwyk Przybyszewski at the station."
    paid = [x.bits + x.layout_bits for x in lsazip.load("english").token_scores(text)]
    [kept] = lsazip.filter([text], annotate="q", keep_all=True)
    assert max(paid) > 16
    assert kept["q"]["cost"] == pytest.approx(sum(min(x, 16) for x in paid) / len(paid), abs=1e-5)


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ("--max-repetition 100%", "repetition"),
        ("--min-words 0 --max-cost 99", "words"),
        ("--max-fragments 1 --max-cost 99", "fragments"),
        ("--max-cost 99", "cost"),
        ("--max-perplexity inf", "cost"),
    ],
)
def test_each_signal_has_an_option(option, reason):
    assert json.dumps(JUNK[reason]) in call(f"filter english a.jsonl {option}").stdout


def test_another_model_takes_its_threshold_from_a_sample(models):
    refused("filter pets.lsm mixed.jsonl", "--like FILE", 2)
    Path("like.txt").write_text("\n".join(sentences(PETS, 300, 3)))
    kept = call("filter pets.lsm mixed.jsonl --like like.txt --field text").stdout_bytes
    assert len(kept.splitlines()) >= 18
    assert set(kept.splitlines()) <= set(lines(sentences(PETS, 20, 1)).splitlines())


def test_moore_and_lewis_selection(models):
    texts = [record["text"] for record in read("mixed.jsonl")]
    pets, banks = (lsazip.load(f"{name}.lsm").totals(texts) for name in ("pets", "banks"))
    differences = pets["bits"] / pets["tokens"] - banks["bits"] / banks["tokens"]
    best = sorted(differences.argsort()[:12])
    command = "filter pets.lsm mixed.jsonl --minus banks.lsm"
    assert call(f"{command} --keep-best 30%").stdout_bytes == lines(texts[n] for n in best)
    assert call(command).stdout_bytes == lines(texts[:20])
    kept = lsazip.filter(texts, "pets.lsm", minus=lsazip.load("banks.lsm"), keep_best=0.3)
    assert kept == [texts[n] for n in best]


def test_a_document_can_be_scored_line_by_line(models):
    parts, model = sentences(PETS, 3, 5), lsazip.load("pets.lsm")
    Path("doc.jsonl").write_bytes(lines(["\n\n".join(parts), "", parts[0]]))
    rows = json.loads(call("score pets.lsm doc.jsonl --by-line --format json").stdout)
    expected = [model.score_many(parts).sum(), model.score(""), model.score(parts[0])]
    assert [row["bits"] for row in rows] == pytest.approx(expected, abs=1e-4)
    tokens = call("score pets.lsm doc.jsonl --by-line --per-token -").stdout
    assert tokens.count("</s>") == 5
    noted = call("filter pets.lsm doc.jsonl --by-line --annotate q --keep-all").stdout
    assert json.loads(noted.splitlines()[0])["q"]["perplexity"] == pytest.approx(
        rows[0]["perplexity"]
    )


def outputs(folder="clean"):
    paths = [path for path in Path(folder).rglob("*") if shards.STATE not in path.parts]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }


def test_a_folder_gives_a_folder():
    call("filter english crawl -o clean --rejects bad/")
    assert outputs().keys() == outputs("bad").keys() == {"0.jsonl", "sub/1.jsonl.gz"}
    assert outputs()["0.jsonl"] + gzip.decompress(outputs()["sub/1.jsonl.gz"]) == lines(GOOD)
    for _ in range(2):
        call("filter english crawl -o again/ --rejects bad.jsonl")
        assert [each["rejected"]["reason"] for each in read("bad.jsonl")] == list(JUNK)


def test_a_folder_of_empty_shards_is_refused():
    Path("empty").mkdir()
    Path("empty/0.jsonl").touch()
    refused("filter english empty -o clean/", "none of the files has a record")


def skipped(options=""):
    said = call(f"filter english crawl -o clean/ {options}").stderr
    assert "of 9 records" in said
    return int(said.split()[2]) if "skipped" in said else 0


def test_a_second_run_does_only_what_has_changed():
    assert [skipped(), skipped(), skipped("-j 2"), skipped("--min-words 0.7")] == [0, 2, 2, 0]
    assert skipped() == 0
    before = outputs()
    Path("clean/0.jsonl").write_text("cut")
    assert "use -f" in call("filter english crawl -o clean", 1).stderr
    assert outputs()["0.jsonl"] == b"cut"
    assert (skipped("-f"), outputs()) == (1, before)
    Path("crawl/0.jsonl").write_bytes(lines(TEXTS[:4][::-1]))
    assert (skipped(), outputs()["0.jsonl"]) == (1, lines(GOOD[:2][::-1]))


def test_a_run_that_fails_leaves_no_claim_on_what_is_put_there_later():
    skipped()
    Path("crawl/0.jsonl").write_text("{cut")
    call("filter english crawl -o clean", 1)
    Path("clean/0.jsonl").write_text("edited")
    Path("crawl/0.jsonl").write_bytes(lines(TEXTS[:4][::-1]))
    assert "use -f" in call("filter english crawl -o clean", 1).stderr
    assert outputs()["0.jsonl"] == b"edited"


def test_the_best_are_those_of_all_the_shards_together():
    best = call("filter english a.jsonl --keep-best 0.5").stdout_bytes
    assert [skipped("--keep-best 0.5"), skipped("--keep-best 0.5")] == [0, 2]
    Path("clean/0.jsonl").unlink()
    assert skipped("--keep-best 0.5") == 1
    assert outputs()["0.jsonl"] + gzip.decompress(outputs()["sub/1.jsonl.gz"]) == best
    assert len(best.splitlines()) == 2
    Path("crawl/0.jsonl").write_bytes(lines(TEXTS[:4][::-1]))
    assert skipped("--keep-best 0.5") == 0


def test_a_retrained_model_does_the_shards_again(models):
    command = "filter pets.lsm crawl --keep-best 1 -o clean"
    call(command)
    lsazip.train(GOOD).save("pets.lsm")
    assert "skipped" not in call(command).stderr


def test_a_bad_shard_leaves_the_earlier_ones_and_nothing_of_its_own():
    Path("crawl/1.jsonl").write_bytes(lines(GOOD) + b"{")
    assert "1.jsonl: line 5" in call("filter english crawl -o clean", 1).stderr
    assert outputs().keys() == {"0.jsonl"}
    assert "1 dropped: malformed" in call("filter english crawl -o clean --skip-bad").stderr


def test_an_output_among_the_inputs_is_not_read():
    for _ in range(2):
        assert "of 9 records" in call("filter english crawl -o crawl/clean/").stderr
    assert "of 5 records" in call("filter english crawl/sub -o .").stderr


@pytest.mark.parametrize(
    ("arguments", "cause", "status"),
    [
        ("a.jsonl -o a.jsonl", "is an input", 2),
        ("crawl -o crawl", "is an input", 2),
        ("a.jsonl -o .", "is an input", 2),
        ("crawl/0.jsonl -o a.jsonl", "use -f", 1),
        ("a.jsonl -o x.jsonl --rejects x.jsonl", "the same place", 2),
        ("a.jsonl --annotate text -o x.jsonl", "already has the field 'text'", 1),
        ("a.jsonl --keep-all", "--annotate", 2),
        ("a.jsonl --keep-best 30", "a share", 2),
        ("a.jsonl --min-words 80", "a share", 2),
        ("a.jsonl --max-difference 1", "--minus", 2),
        ("a.jsonl --like a.jsonl", "at least 10 records", 1),
        ("- -o clean/", "is no file", 2),
    ],
)
def test_mistakes_are_named(arguments, cause, status):
    refused(f"filter english {arguments}", cause, status)


def test_a_file_that_filter_did_not_write_is_not_replaced():
    Path("clean").mkdir()
    Path("clean/0.jsonl").write_text("mine")
    assert "use -f" in call("filter english crawl -o clean", 1).stderr
    assert outputs() == {"0.jsonl": b"mine"}
    call("filter english crawl -o clean -f")
    assert "use -f" in call("filter english crawl -o clean --rejects a.jsonl", 1).stderr
    assert Path("a.jsonl").read_bytes() == lines(TEXTS)


def test_workers_write_their_own_shards_if_they_see_them(models, monkeypatch):
    from distributed import LocalCluster

    command = "filter pets.lsm crawl mixed.jsonl --minus banks.lsm --keep-best 0.5 -o"
    call(f"{command} here")
    monkeypatch.setattr("lsazip.system.cluster.CONNECT_SECONDS", 120)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    schedulers, store = [], shards.store_figures
    monkeypatch.setattr(
        shards, "store_figures", lambda *a: (schedulers.append(a[3].scheduler), store(*a))
    )
    with LocalCluster(n_workers=2, processes=False, memory_limit=0, **loopback) as cluster:
        address = cluster.scheduler_address
        call(f"{command} shared --scheduler {address}")
        monkeypatch.setattr(shards, "_sees", lambda *_: False)
        call(f"{command} apart --scheduler {address}")
    assert outputs("here") == outputs("shared") == outputs("apart")
    assert schedulers == [None] * 3 + [address] * 3


def test_in_python():
    assert lsazip.filter(TEXTS) == GOOD
    endless = ({"body": text} for _ in iter(int, 1) for text in TEXTS)
    assert next(lsazip.filter(endless, field="body")) == {"body": GOOD[0]}
    frame = pd.DataFrame({"text": TEXTS}, index=list("abcdefghi"))
    pd.testing.assert_frame_equal(lsazip.filter(frame), frame.loc[list("abhi")])
    assert lsazip.filter(frame.text).tolist() == GOOD
    noted = lsazip.filter(frame, annotate="q", keep_all=True)
    assert noted["q.reason"].dropna().tolist() == list(JUNK)
    assert lsazip.filter(frame[:0], annotate="q", keep_best=0.5).empty
    with pytest.raises(TypeError, match="item 1 is None"):
        lsazip.filter(["a", None])


def test_the_labelled_crawl(shared):
    records = read(shared / "curation" / "crawl.jsonl")
    every, kept = (Counter(x["kind"] for x in some) for some in (records, lsazip.filter(records)))
    assert kept.pop("article") >= 0.95 * every.pop("article")
    assert kept.pop("boilerplate", 0) <= 0.25 * every.pop("boilerplate")
    assert all(kept[kind] <= 0.1 * every[kind] for kind in every)
    assert kept.total() <= 0.03 * every.total()


def test_a_sample_makes_it_work_in_chinese(shared):
    text = "".join((shared / "corpora" / "zh_hongloumeng.txt").read_text("utf-8").split())
    parts = [text[start : start + 400] for start in range(9000, 409_000, 400)]
    model, good = lsazip.train(parts[:800], order=2), parts[801::2]
    shuffled = ["".join(random.Random(0).sample(part, 400)) for part in good]
    junk = [*shuffled, *(part[:40] * 10 for part in good), *GOOD]
    assert len(lsazip.filter(good, model, like=parts[800::2])) >= 90
    assert len(lsazip.filter(junk, model, like=parts[800::2])) <= 4


def test_deciding_early_changes_no_decision(shared):
    """Each record's own cost is the hardest threshold for it."""
    crawl = read(shared / "curation/crawl.jsonl")
    texts = [*TEXTS, *(record["text"][:1500] for record in crawl[::6])]
    lenient = {"max_repetition": 1, "min_words": 0, "max_fragments": 1}
    rows = lsazip.filter(texts := [*filter(str.strip, texts)], annotate="q", keep_all=True)
    costs = [row["q"]["cost"] for row in rows]
    for most in (-1, 6, 8, 9, 10.5, 13, 15.9, 17):
        expected = [text for text, cost in zip(texts, costs, strict=True) if cost <= most]
        assert lsazip.filter(texts, max_cost=most, **lenient) == expected
    for text, cost in zip(texts, costs, strict=True):
        assert lsazip.filter([text], max_cost=cost + 1e-5, **lenient)
        assert not lsazip.filter([text], max_cost=cost - 1e-5, **lenient)


def test_prose_is_kept_on_a_bound_that_is_never_below_its_cost():
    model, texts = lsazip.load("english"), [" ".join(GOOD * 3), "Mr Zyxqua met Dr Blorf.\tAgain."]
    (totals, bounds), (_, costs) = (
        each.capped_totals(texts) for each in (model.for_threshold(14), model)
    )
    assert costs[0] < bounds[0]
    assert costs[1] <= bounds[1]
    assert (bounds <= 14 * totals["tokens"]).all()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_rejects_of_tables_are_alike_from_shards_and_from_one_output(suffix):
    Path("tables").mkdir()
    table = pd.DataFrame({"text": TEXTS, "day": pd.Timestamp("2024-02-29"), "n": range(len(TEXTS))})
    for n, rows in enumerate([table[:2], table[2:5], table[5:]]):
        getattr(rows, f"to_{suffix}")(f"tables/{n}.{suffix}", index=False)
    call(f"filter english tables -o clean/ --rejects joined.{suffix}")
    call(f"filter english tables -o clean.{suffix} --rejects whole.{suffix}")
    joined, whole = (getattr(pd, f"read_{suffix}")(f"{x}.{suffix}") for x in ("joined", "whole"))
    assert joined.n.tolist() == [2, 3, 4, 5, 6]
    pd.testing.assert_frame_equal(joined, whole)


def test_a_record_of_invisible_characters_is_blank():
    [row] = lsazip.filter(["\u200b \ufeff"], annotate="q", keep_all=True)
    assert row["q"]["reason"] == "blank"


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(ValueError, match="several columns are named 'text'"):
        lsazip.filter(pd.DataFrame([GOOD[:2]], columns=["text", "text"]))
