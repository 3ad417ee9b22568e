"""A new format of records is one class and one line, and then every command reads it."""

import json
from pathlib import Path

import pytest
from archive_kit import prose
from command_kit import call

from lsazip.text.records.formats import FORMATS
from lsazip.text.records.text_format import BadRecord, TextFormat


class Pairs(TextFormat):
    """A record is a line such as `id=7|text=Hello`."""

    name, suffixes, has_fields = "pairs", (".pairs",), True

    def spans(self, lines):
        for line in lines:
            fields = dict(pair.partition("=")[::2] for pair in line.rstrip("\n").split("|"))
            yield line, fields.get(self.field, BadRecord("lacks the field")) if line else None


WORDS = prose(60_000).decode().split()
TEXTS = [" ".join(WORDS[start : start + 40]) for start in range(0, len(WORDS), 40)]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, Pairs.name, Pairs)
    monkeypatch.chdir(tmp_path)
    Path("a.pairs").write_text("".join(f"id={n}|text={x}\n" for n, x in enumerate(TEXTS)))
    Path("a.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in TEXTS))
    call("train a.jsonl --order 1 -o m.lsm")


@pytest.mark.parametrize(
    "command",
    [
        "score m.lsm {} --format csv",
        "measure {} --field text -p kt --format csv",
        "compare {} --field text -p kt --model m.lsm --format csv",
        "estimate {} --field text --format csv",
        "smooth {} --field text --format csv",
    ],
)
def test_it_gives_the_figures_of_json_lines(command):
    def figures(name):
        header, *rows = call(command.format(name)).stdout.replace(name, "FILE").splitlines()
        kept = [place for place, name in enumerate(header.split(",")) if "second" not in name]
        return [[row.split(",")[place] for place in kept] for row in rows]

    assert figures("a.pairs") == figures("a.jsonl") != []


@pytest.mark.parametrize("command", ["dictionary", "prior --epochs 0.01"])
def test_it_trains_the_same_file_as_json_lines(command):
    if command.startswith("prior"):
        pytest.importorskip("torch", reason="the extra `train` is not installed")
    for name in ("a.pairs", "a.jsonl"):
        call(f"{command} {name} --field text -o {name}.out")
    assert Path("a.pairs.out").read_bytes() == Path("a.jsonl.out").read_bytes()


def test_it_trains_the_same_model_as_json_lines():
    call("train a.pairs --order 1 -o toy.lsm")
    assert call("score toy.lsm a.jsonl").stdout == call("score m.lsm a.jsonl").stdout


def test_it_is_written_back_and_its_faults_have_lines():
    good = Path("a.pairs").read_bytes()
    Path("b.pairs").write_bytes(b"id=0\n" + good)
    assert "b.pairs: line 1 lacks the field" in call("score m.lsm b.pairs", 1).stderr
    assert call("score m.lsm b.pairs --skip-bad --keep-above 0").stdout_bytes == good
    call("filter m.lsm a.pairs --max-cost 99 --min-words 0 --max-repetition 1 -o kept/")
    assert Path("kept/a.pairs").read_bytes() == good
