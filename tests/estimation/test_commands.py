import csv
import io
import json
import math

import numpy as np
import pytest
from click.testing import CliRunner

from lsazip.cli.main import cli
from lsazip.paper import estimator_errors
from lsazip.paper.items import Reproduction
from lsazip.report.paper_figures import draw_item


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for name in ("train.txt", "test.txt"):
        (tmp_path / name).write_text(" ".join(f"w{i}" for i in random.zipf(1.4, 5000) % 3000))
    (tmp_path / "counts.csv").write_text("word,count\nb,2\n=a,4\nnan,1\n#,1\n")
    (tmp_path / "law.tsv").write_text("#\t0.25\nnan\t0.25\nb\t0.25\n=a\t0.25\n")


def run(command, stdin=None):
    return CliRunner().invoke(cli, command.split(), stdin, catch_exceptions=False)


def rows(command, stdin=None):
    return json.loads(run(f"{command} --format json", stdin).stdout)


def test_the_default_is_a_short_profile():
    found = [row["property"] for row in rows("estimate train.txt")]
    assert found == ["entropy", "sample-coverage", "support", "new-symbols"]
    text = run("estimate train.txt").stdout
    assert "independent draws" in text
    assert "tokenizer words" in text


def test_a_row_says_what_was_read():
    (row,) = rows("estimate counts.csv --method plug-in")
    assert (row["property"], row["value"], row["unit"]) == ("entropy", pytest.approx(1.75), "bits")
    assert (row["input"], row["columns"], row["tokens"]) == ("counts", "word,count", 8)


def test_a_law_is_matched_by_word():
    found = rows("estimate counts.csv --law law.tsv --method plug-in --unit nats")
    assert {row["property"]: row["value"] for row in found} == pytest.approx(
        {"l1": 0.5, "kl": 0.25 * math.log(2)}
    )


def test_a_method_picks_among_the_properties_that_a_law_implies():
    (row,) = rows("estimate counts.csv --law law.tsv --method miller-madow")
    assert row["property"] == "kl"


def test_the_encoding_is_reported(tmp_path):
    (tmp_path / "wide.csv").write_text("café,3\nthé,1\n", "utf-16")
    assert rows("estimate wide.csv")[0]["encoding"] == "utf-16"
    assert "utf-8" in run("smooth train.txt").stdout


@pytest.mark.parametrize(("typed", "size"), [("1e6", 10**6), (2**53 - 1, 2**53 - 1)])
def test_an_alphabet_may_have_an_exponent(typed, size):
    assert rows(f"smooth counts.csv --method ele --alphabet {typed}")[0]["alphabet"] == size


def test_all_methods_leaves_out_those_that_need_an_alphabet():
    result = run("estimate train.txt --method all")
    assert "amplification" in result.stdout
    assert "left out nsb" in result.stderr
    assert len(rows("estimate train.txt --method all --alphabet 3000")) == 10


def test_standard_input():
    listed = "      4 a\n      2 b\n      1 c\n"
    assert rows("estimate - --input counts", listed)[0]["tokens"] == 7
    assert rows("estimate -", "to be or not to be")[0]["tokens"] == 6
    assert "--input" in run("estimate -", listed).stderr


def test_smooth_lists_every_count_and_the_unseen():
    found = rows("smooth train.txt")
    assert sum(row["mass"] for row in found) == pytest.approx(1)
    assert (found[0]["r"], found[0]["mass"]) == (0, found[1]["n_r"] / 5000)


def test_words_stay_text_in_a_spreadsheet():
    result = run("smooth counts.csv --per-word --method ele --alphabet 4 --format csv")
    first = next(csv.DictReader(io.StringIO(result.stdout)))
    assert (first["word"], float(first["probability"])) == ("'=a", 0.45)
    assert len(first) == 4 and "columns word,count" in result.stderr


def test_held_out_table_and_plot(tmp_path):
    found = rows("smooth train.txt --held-out test.txt --alphabet 3000 --plot fit.svg")
    errors = {row["method"]: row["rms_log_error"] for row in found}
    assert max(errors["lsa"], errors["empirical-bayes"]) < errors["add-tiny"]
    assert "fitted slope" in (tmp_path / "fit.svg").read_text()


def test_counts_without_words_are_not_matched_in_silence(tmp_path):
    (tmp_path / "bare.csv").write_text("5\n2\n1\n1\n")
    result = run("smooth bare.csv --held-out bare.csv --method ele --alphabet 9")
    assert result.exit_code == 0 and "row by row" in result.stderr


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("estimate", 2, "FILE"),
        ("estimate missing.txt", 1, "missing.txt"),
        ("estimate train.txt --method nsb", 1, "--alphabet"),
        ("estimate train.txt --method wrong", 2, "chao-wang-jost"),
        ("estimate train.txt --property entropy --power 2", 2, "--power"),
        ("estimate train.txt --property kl", 2, "--law"),
        ("estimate counts.csv --tokens chars", 2, "--tokens"),
        ("estimate counts.csv --columns a,b", 2, "word,count"),
        ("estimate counts.csv --law counts.csv", 1, "counts.csv: a law's probabilities"),
        ("estimate counts.csv --alphabet 2.5", 2, "not a whole number"),
        ("smooth train.txt --method lsa", 1, "lsa needs the size of the alphabet"),
        ("smooth train.txt --method mix", 2, "'mix' does not smooth counts"),
        ("smooth train.txt --method lsa:depth=x", 2, "depth"),
        ("smooth counts.csv --held-out missing.txt", 1, "missing.txt"),
        ("smooth train.txt --method wrong", 2, "simple-good-turing"),
        ("smooth train.txt --plot fit.doc", 2, ".png"),
    ],
)
def test_failures_are_one_line(command, status, message):
    result = run(command)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


def test_amplification_beats_the_plug_in_on_sparse_samples():
    found = estimator_errors.amplification_study(Reproduction(trials=4))
    sparse = [row for row in found if row["n"] == 1000]
    for errors in estimator_errors.errors_by_setting(sparse, "entropy"):
        assert max(errors["amplification"], errors["nsb"]) < errors["plug-in"]
    assert [row["settings"] for row in estimator_errors.amplification_summary(found)[:2]] == [
        30,
        10,
    ]
    panels = draw_item("amplification", found).axes
    assert len(panels) == 18
    assert panels[0].get_ylim()[0] > 1e-9  # although pml is exact on the uniform law
