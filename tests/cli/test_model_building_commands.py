"""interpolate, prune, and train --vocabulary."""

import gzip
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from command_kit import call, refused
from ngram_kit import sentences

import lsazip

ONE, OTHER = sentences(900, 1), [line.replace("w", "v", 3) for line in sentences(400, 2)]
DEV = sentences(60, 3) + OTHER[:20]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lsazip.train(ONE).save("one.lsm")
    lsazip.train(OTHER, 2).save("other.arpa.gz")
    Path("dev.txt").write_text("\n".join(DEV) + "\n")


def test_interpolate_prints_the_weights_and_agrees_with_python():
    printed = call("interpolate one.lsm other.arpa.gz --tune dev.txt -o both.lsm").stdout
    expected = lsazip.interpolate(["one.lsm", "other.arpa.gz"], tune=DEV)
    one, other = expected.settings["weights"]
    assert printed == f"{one:.4f}  one.lsm\n{other:.4f}  other.arpa.gz\n"
    assert Path("both.lsm").read_bytes() == expected.prior.to_bytes()


def test_a_model_that_is_printed_is_not_mixed_with_the_weights():
    result = call("interpolate one.lsm other.arpa.gz --weights 3,1 -o -")
    assert result.stderr.split() == ["0.7500", "one.lsm", "0.2500", "other.arpa.gz"]
    Path("both.lsm.gz").write_bytes(gzip.compress(result.stdout_bytes))
    assert lsazip.load("both.lsm.gz").settings["weights"] == [0.75, 0.25]


@pytest.mark.parametrize("typed", ["0.7, 0.3", "0.7 0.3", "0,7; 0,3", "70%,30 %", ".7,.3,"])
def test_weights_may_be_typed_in_other_ways(typed):
    printed = call(f"interpolate one.lsm one.lsm --weights '{typed}' -o both.lsm").stdout
    assert printed.split()[::2] == ["0.7000", "0.3000"]


def test_blank_lines_change_no_tuned_weight():
    Path("blanks.txt").write_text("\n\n".join(DEV) + "\n \n\n")
    line = "interpolate one.lsm other.arpa.gz -o both.lsm --tune"
    assert call(f"{line} blanks.txt").stdout == call(f"{line} dev.txt").stdout


@pytest.mark.parametrize("source", ["one.lsm", "other.arpa.gz"])
@pytest.mark.parametrize("output", ["small.lsm", "small.arpa"])
def test_prune_fills_the_size_of_either_kind_of_file(source, output):
    call(f"prune {source} --size 24K -o {output}")
    assert 0.9 * 24 * 1024 < Path(output).stat().st_size <= 24 * 1024
    assert lsazip.load(output).score("w1 w3") < lsazip.load(output).score("w3 w1")


def test_train_takes_a_vocabulary():
    Path("words").write_text("w1\nw2\nw3\nw5\nw4\nw6\nabsent\n")
    call("train dev.txt --vocabulary words -o m.lsm")
    assert set(lsazip.load("m.lsm").words[2:]) == set(Path("words").read_text().split())


def test_export_gives_an_arpa_file_from_elsewhere_its_tokenizer():
    Path("plain.lm").write_bytes(call("export one.lsm -o -").stdout_bytes.partition(b"\n")[2])
    call("export plain.lm --tokens words --lowercase -o m.lsm")
    assert lsazip.load("m.lsm").score("W1,") == pytest.approx(lsazip.load("one.lsm").score("w1 ,"))


@pytest.mark.parametrize(
    ("line", "cause", "status"),
    [
        ("interpolate one.lsm -o out.lsm", "at least two", 2),
        ("interpolate one.lsm missing.lsm -o out.lsm", "missing.lsm", 1),
        ("interpolate one.lsm dev.txt -o out.lsm", "dev.txt is neither", 1),
        ("interpolate one.lsm one.lsm --weights 1 -o out.lsm", "each of the 2", 2),
        ("interpolate one.lsm one.lsm --weights 0,7 -o out.lsm", "one weight or two", 2),
        ("interpolate one.lsm one.lsm --weights 70%,0.3 -o out.lsm", "not a list of numbers", 2),
        ("interpolate one.lsm one.lsm --tokens chars -o out.lsm", "own tokenizer", 2),
        ("interpolate one.lsm other.arpa.gz -o one.lsm", "is an input", 2),
        ("interpolate one.lsm one.lsm -o dev.txt", "exists", 1),
        ("prune one.lsm -o out.lsm", "one of --size", 2),
        ("prune one.lsm --size 1K -o out.lsm", "--size is too small", 1),
        ("prune one.lsm --size 1K -o out.arpa", "--size is too small", 1),
        ("prune one.lsm --ngrams 500 -o dev.txt", "exists", 1),
        ("prune english --ngrams 500 -o out.lsm", "english", 1),
        ("train dev.txt --vocabulary missing -o out.lsm", "missing", 1),
        ("export one.lsm -o notes.arpa", "exists", 1),
    ],
)
def test_mistakes_are_named_and_change_nothing(line, cause, status):
    Path("notes.arpa").write_text("my notes")
    refused(line, cause, status)


@pytest.mark.skipif(sys.platform != "linux", reason="measures as Linux does")
def test_a_model_that_is_larger_than_the_memory_limit():
    source, words = random.Random(0), [f"w{n}" for n in range(3000)]
    lines = (" ".join(source.choices(words, k=40)) for _ in range(25_000))
    lsazip.train(lines, 14).save("big.lsm")
    assert Path("big.lsm").stat().st_size > 128 << 20
    for line in "prune big.lsm --size 10M", "interpolate big.lsm one.lsm --tune dev.txt":
        code = f"""import atexit, re, sys
from lsazip.cli.main import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main(*"{line} --memlimit 128M -o {os.devnull}".split())"""
        assert int(subprocess.check_output([sys.executable, "-c", code]).split()[-1]) < 128 << 10
