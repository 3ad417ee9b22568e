"""Stored data depends on these files, so none changes under its user or is replaced by a slip."""

import gzip
import mmap
import os
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from archive_kit import prose
from command_kit import call, refused

import lsazip
from lsazip.priors.prior import Kind, Prior

LINES = prose(9000).splitlines()


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def overwrite(path):
    """In place, as cp does. The length stays, so a mapping would give other bytes and no signal."""
    with Path(path).open("r+b") as file:
        file.write(bytes(Path(path).stat().st_size))


def test_a_loaded_dictionary_outlives_its_file():
    trained = lsazip.Dictionary.train(LINES)
    trained.save("live.lsd")
    loaded = lsazip.Dictionary.load("live.lsd")
    with lsazip.open("log.lsz", "w", dictionary="live.lsd") as log:
        overwrite("live.lsd")
        log.write(LINES[0])
    assert loaded.compress_many(LINES) == trained.compress_many(LINES)
    assert Path("log.lsz").read_bytes() == lsazip.compress(LINES[0], dictionary=trained)


def test_a_loaded_model_outlives_its_file():
    lsazip.train(map(bytes.decode, LINES)).save("live.lsm")
    model = lsazip.load("live.lsm")
    bits = model.score("and the")
    overwrite("live.lsm")
    assert model.score("and the") == bits


@pytest.mark.skipif(sys.platform == "win32", reason="a mapped file cannot be replaced there")
def test_a_large_model_stays_mapped_and_notices_a_change(monkeypatch):
    monkeypatch.setattr("lsazip.priors.loading.LARGEST_COPY", 1000)
    lsazip.train(map(bytes.decode, LINES)).save("live.lsm")
    shutil.copy("live.lsm", "renamed.lsm")
    model, renamed = lsazip.load("live.lsm"), lsazip.load("renamed.lsm")
    bits, state = model.score("and the"), model.start()
    lsazip.train(["other"]).save("renamed.lsm")
    assert renamed.score("and the") == bits
    os.truncate("live.lsm", 0)
    for use in (
        lambda: model.score("and the"),
        lambda: model.score_many(["and the"]),
        lambda: model.step(state, "and"),
        lambda: model.top("and"),
        lambda: model.words,
        lambda: "and" in model,
        lambda: model.save("copy.arpa"),
        lambda: pickle.dumps(model),
        lambda: lsazip.measure(Path(__file__), model),
    ):
        with pytest.raises(lsazip.DamagedError, match="overwritten while it was in use"):
            use()


CUT_DURING_A_CALL = """
import os, lsazip, lsazip.priors.loading as loading, mmap
loading.LARGEST_COPY = 1000
model = lsazip.load("live.lsm")

def texts():
    os.truncate("live.lsm", 0)
    yield "and the"

class User:
    def score(self):
        return type(model).token_scores(model, *texts())

model.prior.guard(user := User())
try:
    user.score()
except lsazip.DamagedError as error:
    print(error, flush=True)
with open("other", "w+b") as file:
    file.truncate(9)
    other = mmap.mmap(file.fileno(), 9)
    file.truncate(0)
    other[0]
"""


@pytest.mark.skipif(sys.platform != "linux", reason="others keep the pages of a file that is cut")
def test_a_cut_during_a_call_is_an_error_and_other_bus_errors_still_kill():
    lsazip.train(map(bytes.decode, LINES)).save("live.lsm")
    done = subprocess.run([sys.executable, "-c", CUT_DURING_A_CALL], capture_output=True)
    assert b"live.lsm was overwritten while it was in use" in done.stdout
    assert done.returncode == -signal.SIGBUS


@pytest.mark.skipif(sys.platform == "win32", reason="a mapped file cannot be replaced there")
@pytest.mark.parametrize(
    ("module", "line"),
    [("pruning", "prune m.lsm --threshold 1e-5"), ("interpolation", "interpolate m.lsm m.lsm")],
)
def test_nothing_is_made_of_a_model_that_changed_meanwhile(monkeypatch, module, line):
    lsazip.train(map(bytes.decode, LINES)).save("m.lsm")
    monkeypatch.setattr(
        f"lsazip.training.ngrams.{module}.store", lambda *_: os.utime("m.lsm", (1, 1))
    )
    refused(f"{line} -o out.lsm", "overwritten while it was in use")
    assert not Path("out.lsm").exists()


def test_files_are_read_where_they_cannot_be_mapped(monkeypatch):
    def refuse(*_, **__):
        raise OSError("No such device")

    monkeypatch.setattr(mmap, "mmap", refuse)
    model = lsazip.train(map(bytes.decode, LINES))
    model.save("m.lsm")
    assert lsazip.load("m.lsm").score("and the") == model.score("and the")


def test_saving_replaces_no_other_dictionary():
    first, second = lsazip.Dictionary.train(LINES), lsazip.Dictionary.train(LINES[1:])
    first.save("events.lsd")
    lsazip.Dictionary.train(LINES).save("events.lsd")
    for other in (second, lsazip.Dictionary.english(), second.prior, lsazip.train(["a model"])):
        with pytest.raises(FileExistsError, match="overwrite=True"):
            other.save("events.lsd")
    assert lsazip.Dictionary.load("events.lsd").name == first.name
    second.save("events.lsd", overwrite=True)
    assert lsazip.Dictionary.load("events.lsd").name == second.name


@pytest.mark.parametrize(("name", "pack"), [("notes.arpa", bytes), ("n.arpa.gz", gzip.compress)])
def test_train_replaces_only_a_language_model(name, pack):
    Path("book").write_bytes(prose(2000))
    Path(name).write_bytes(pack(b"my notes on the format\n"))
    refused(f"train book -o {name}", "use -f")
    call(f"train book -f -o {name}")
    call(f"train book -o {name}")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_file_that_is_not_resident_gives_its_memory_back(tmp_path):
    def resident_bytes():
        return int(Path("/proc/self/statm").read_text().split()[2]) * mmap.PAGESIZE

    Prior(Kind("test", 1), {}, {"a": bytes(40 << 20)}).save(tmp_path / "big")
    before = resident_bytes()
    with (tmp_path / "big").open("rb") as file:
        prior = Prior.from_file(file, None, "big", map_above=0, resident=False)
    assert resident_bytes() - before < 10 << 20
    assert not any(prior.arrays["a"][::4096])
    assert resident_bytes() - before > 30 << 20
    prior.release_memory()
    assert resident_bytes() - before < 10 << 20
