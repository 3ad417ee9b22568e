"""`score` between other programs."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import lsazip

SCORE = [sys.executable, "-m", "lsazip", "score", "m.lsm"]


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = lsazip.train(["a b c", "a b d"])
    model.save("m.lsm")
    return model


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reads pipes as files")
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_program_can_write_a_line_and_wait_for_its_row(model, jobs, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*SCORE, "--format", "jsonl", "-j", jobs], **pipes) as process:
        for number, line in enumerate(["a b", "", "é c"], 1):
            print(line, file=process.stdin, flush=True)
            row = json.loads(process.stdout.readline())
            assert (row["record"], row["bits"]) == (number, pytest.approx(model.score(line)))
        assert process.communicate()[0] == ""
    assert process.returncode == 0


def appending(path, *words):
    with Path(path).open("ab") as output:
        return subprocess.run([*SCORE, *words], stdout=output, stderr=subprocess.PIPE, text=True)


def test_the_output_is_never_read_as_input():
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("a b\n")
    assert "is an input" in appending("texts/a.txt", "texts/a.txt", "--summary").stderr
    Path("texts/rows.txt").write_text("earlier\n")
    Path("texts/tokens.csv").write_text("record,position,token,bits\n")
    options = "--summary", "--format", "jsonl", "--per-token", "texts/tokens.csv"
    assert appending("texts/rows.txt", "texts", *options).stderr == ""
    assert json.loads(Path("texts/rows.txt").read_text().splitlines()[1])["records"] == 1
