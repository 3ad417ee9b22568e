"""Ordinary mistakes lose nothing and get one line, and SRILM's markers change no result."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from command_kit import call, refused

from lsazip.text.records import RecordOptions, read_samples

LINES = ["the cat sat on the mat", "", "the dog saw the <s>red</s> cat"]
MARKED = f"<s>\xa0{LINES[0]} </s>\r\n<s> </s>\r\n <s>\t{LINES[2]}\t</s> \r\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("plain.txt").write_text("".join(f"{line}\n" for line in LINES))
    Path("marked.txt").write_bytes(MARKED.encode())
    call("train plain.txt -o m.lsm")


@pytest.mark.parametrize(
    "line",
    [
        "score m.lsm --per-token mine.jsonl",
        "score m.lsm --per-token mine.csv",
        "measure --per-token mine.npy",
        "measure --report mine.html",
        "compare --report mine.html",
    ],
)
def test_an_input_that_is_taken_for_an_output_is_kept(line):
    Path("mine.jsonl").write_text('{"text": "position, token, bits"}\n')
    Path("mine.csv").write_text("position,text\n1,a cat\n")
    Path("mine.html").write_text("<!doctype html>\n<p>Made by me")
    np.save("mine.npy", np.arange(5))
    refused(f"{line} plain.txt", "which it did not write")


@pytest.mark.parametrize(
    "line",
    [
        *(f"measure plain.txt --per-token out.{suffix}" for suffix in ("csv", "jsonl", "npy")),
        *(
            f"score m.lsm {files} --per-token out.{suffix}"
            for files in ("plain.txt", "plain.txt marked.txt")
            for suffix in ("csv", "jsonl")
        ),
        "measure plain.txt --report out.html",
    ],
)
def test_an_empty_file_and_an_earlier_result_are_replaced(line):
    (path := Path(line.split()[-1])).touch()
    call(line)
    first = path.read_bytes()
    call(line.replace("plain.txt", "marked.txt" if "measure" in line else "marked.txt plain.txt"))
    assert first
    assert path.read_bytes() != first


@pytest.mark.parametrize("line", ["train -o a.lsm", "score m.lsm", "compare"])
def test_an_empty_folder_is_named(line):
    Path("void").mkdir()
    refused(f"{line} void", "void: there are no files")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("option", ["--help", "--man", "--version"])
def test_help_on_a_full_disk(option):
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "lsazip", option]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (result.returncode, result.stderr) == (1, b"lsazip: No space left on device\n")


@pytest.mark.parametrize(
    "line",
    [
        "train -o -",
        "train --tokens whitespace -o -",
        "score m.lsm",
        "score m.lsm --per-token -",
        "measure - --records lines --order 1 --per-byte",
    ],
)
def test_markers_around_lines_change_no_result(line):
    plain, marked = (call(line, input=Path(x).read_bytes()) for x in ("plain.txt", "marked.txt"))
    assert (marked.stdout_bytes, marked.stderr) == (plain.stdout_bytes, "")


def test_markers_stay_in_what_is_passed_on():
    kept = call("score m.lsm marked.txt --keep-above 0").stdout_bytes
    assert kept == MARKED.encode()
    rows = call("filter english marked.txt --annotate why --keep-all").stdout.splitlines()
    assert [json.loads(row)["text"] for row in rows] == MARKED.splitlines()
    assert list(read_samples(["marked.txt"], RecordOptions())) == MARKED.encode().splitlines()
