"""An output is readable by no one who cannot read every input."""

import json
import os
import pickle
import struct
import sys
from pathlib import Path

import pytest
from archive_kit import prose, run
from command_kit import call
from frozen_kit import contents
from llm_kit import save_model, tokenizer_json

import lsazip

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")

WRITERS = [
    "dictionary book -o out.lsd",
    "train book -o out.lsm",
    "train book -o out.arpa",
    "train open book -o out.arpa.gz",
    "train . -o out.lsm",
    "measure book --per-token out.csv",
    "filter english book -o out.txt",
    "filter english book --rejects out.jsonl",
    "measure open --train book --per-token out.csv",
    "measure book --report out.html",
    "compare open book -p kt --report out.html",
]


@pytest.fixture(autouse=True)
def usual_umask(book):
    before = os.umask(0o022)
    book.chmod(0o644)
    Path("open").write_bytes(prose(3000, 1))
    yield
    os.umask(before)


def mode_after(line):
    call(line)
    return Path(line.split()[-1]).stat().st_mode & 0o777


@pytest.mark.parametrize("line", WRITERS)
def test_what_is_made_of_a_private_file_is_private(book, line):
    book.chmod(0o600)
    assert mode_after(line) == 0o600


def test_a_prior_is_as_private_as_its_texts(book):
    pytest.importorskip("torch")
    book.write_bytes(prose(60_000))
    book.chmod(0o600)
    assert mode_after("prior book --epochs 0.01 -o out.prior") == 0o600


@pytest.mark.parametrize(
    "line",
    [
        "export model.lsm -o out.arpa",
        "prune model.lsm --threshold 1e-5 -o out.lsm",
        "interpolate model.lsm model.lsm -o out.lsm",
        "score model.lsm open --per-token out.csv",
        "measure open --model model.lsm --per-token out.csv",
    ],
)
def test_a_model_is_an_input_too(line):
    assert mode_after("train book -o model.lsm") == 0o644
    assert mode_after(line) == 0o644
    Path("model.lsm").chmod(0o600)
    assert mode_after(line) == 0o600  # though it replaces an open file


@pytest.mark.parametrize(
    "line",
    [
        "train book --tokens hf:side -o out.lsm",
        "measure book --tokens hf:side --per-token out.csv",
        "measure open -p english:prior=side --per-token out.csv",
        "compare open -p kt -p english:prior=side --report out.html",
        "score english:prior=side open --per-token out.csv",
        "filter english:prior=side open --max-cost 9 -o out.txt",
        "filter english:prior=side open --max-cost 9 -o out/",
        "filter english open --like side -o out/",
    ],
)
def test_tokenizers_priors_and_samples_are_inputs_too(line):
    side = Path("side")
    if "hf:" in line:
        side.write_text(json.dumps(tokenizer_json()))
    else:
        side.write_bytes(contents("good-2-tiny.prior") if "prior=" in line else prose(30_000))
    output = Path(line.split()[-1].replace("/", "/open"))
    for mode in (0o644, 0o600):
        side.chmod(mode)
        call(line)
        assert output.stat().st_mode & 0o777 == mode
        output.unlink()


def test_a_converted_transformer_is_as_private_as_its_folder():
    Path("model").mkdir()
    save_model(Path("model"))
    assert mode_after("prior --from hf:model -o open.prior") == 0o644
    Path("model/model.safetensors").chmod(0o600)
    assert mode_after("prior --from hf:model -o out.prior") == 0o600


@pytest.mark.parametrize(("given", "made"), [(0o666, 0o644), (0o640, 0o640), (0o604, 0o600)])
def test_only_those_are_shut_out_who_cannot_read_the_input(book, given, made):
    book.chmod(given)
    assert mode_after("train book -o out.lsm") == made


def test_another_group_gains_nothing(book):
    book.chmod(0o640)
    try:
        os.chown(book, -1, os.getegid() + 1)
    except OSError:
        pytest.skip("needs the right to give a file to another group")
    assert mode_after("train book -o out.lsm") == 0o600


def test_a_reader_whom_an_acl_shuts_out_stays_out(book):
    entries = [(1, 6, -1), (2, 0, 0 if os.geteuid() else 1), (4, 4, -1), (16, 4, -1), (32, 4, -1)]
    acl = b"\2\0\0\0" + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(book, "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("needs POSIX ACLs")
    assert mode_after("train book -o out.lsm") == 0o600


def test_a_closed_folder_counts_unless_it_holds_the_output_too(book):
    Path("closed").mkdir(0o700)
    book.rename("closed/book")
    assert mode_after("train closed/book -o out.lsm") == 0o600
    assert mode_after("train closed/book -o closed/out.lsm") == 0o644


@pytest.mark.parametrize("command", ["train", "compress", "decompress"])
def test_a_file_on_standard_input_counts(book, command):
    if command == "decompress":
        book.write_bytes(contents("good-2-small.lsz"))
    book.chmod(0o600)
    with book.open("rb") as file:
        assert run(command, "-o", "out", input=None, stdin=file).returncode == 0
    assert Path("out").stat().st_mode & 0o777 == 0o600


def from_lines(train, mode):
    with Path("book").open(mode) as file:
        return train(file)


IN_PYTHON = {
    "a path": lambda: lsazip.train(Path("book")),
    "paths among strings": lambda: lsazip.train(iter(["a record", Path("book")])),
    "an open file": lambda: from_lines(lsazip.train, "r"),
    "a dictionary": lambda: from_lines(lsazip.Dictionary.train, "rb"),
    "a vocabulary": lambda: lsazip.train(["the"], vocabulary=Path("words")),
    "loaded": lambda: lsazip.load("model.lsm"),
    "loaded ARPA": lambda: lsazip.load("model.arpa"),
    "a loaded dictionary": lambda: lsazip.Dictionary.load("model.lsd"),
    "pruned": lambda: lsazip.load("model.lsm").prune(threshold=1e-5),
    "merged": lambda: lsazip.interpolate([lsazip.train(Path("open")), lsazip.load("model.lsm")]),
    "merged files": lambda: lsazip.interpolate([lsazip.train(Path("open")), "model.lsm"]),
    "pickled": lambda: pickle.loads(pickle.dumps(lsazip.load("model.lsm"))),
}


@pytest.mark.parametrize("make", IN_PYTHON.values(), ids=IN_PYTHON)
@pytest.mark.parametrize("mode", [0o644, 0o600])
def test_what_python_saves_is_as_private_as_its_files_were(book, make, mode):
    Path("words").write_text("the\nof\n")
    for name in ("model.lsm", "model.arpa"):
        lsazip.train(book).save(name)
    lsazip.Dictionary.train(book.read_bytes().splitlines()).save("model.lsd")
    for path in (inputs := [book, Path("words"), *Path().glob("model.*")]):
        path.chmod(mode)
    made = make()
    for path in inputs:
        path.unlink()
    for name in ("out", "out.arpa"):
        made.save(name)
        assert Path(name).stat().st_mode & 0o777 == mode
