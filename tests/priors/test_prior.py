import io
import json
import os
import pickle
import subprocess
import sys
from array import array

import numpy as np
import pytest
import safetensors.numpy

from lsazip import DamagedError, InputError, NewerVersionError
from lsazip.priors import writing
from lsazip.priors.prior import Kind, Prior

KIND = Kind("toy", 2)
ARRAYS = {
    "w": np.arange(6, dtype=np.int8).reshape(2, 3),
    "w2": b"words",
    "ids": np.array([1, 2**40]),
    "rates": array("f", [0.5, 1.5, 2.5]),
    "nothing": array("H"),
}


@pytest.fixture
def prior():
    return Prior(KIND, {"order": 3, "sizes": (1, 2)}, ARRAYS)


@pytest.fixture
def path(prior, tmp_path):
    prior.save(tmp_path / "toy")
    return tmp_path / "toy"


def test_every_way_out_and_back_keeps_the_content(prior, path):
    assert path.read_bytes() == prior.to_bytes()
    assert list(path.parent.iterdir()) == [path]
    loaded = Prior.load(path, KIND)
    for back in loaded, Prior.from_bytes(prior.to_bytes()), pickle.loads(pickle.dumps(loaded)):
        assert (back.kind, back.settings) == (KIND, {"order": 3, "sizes": [1, 2]})
        assert back.arrays == prior.arrays
        assert back.array("ids", "q", 2).tolist() == [1, 2**40]
        assert back.describe() == prior.describe()


def test_mapped_arrays_are_read_only_and_start_on_cache_lines(path):
    for view in Prior.load(path).arrays.values():
        assert view.readonly
        assert not len(view) or np.asarray(view).ctypes.data % 64 == 0


def test_the_standard_library_reads_it(path):
    assert safetensors.numpy.load_file(path)["rates"].tolist() == [0.5, 1.5, 2.5]


def test_the_name_follows_the_content(prior):
    others = [
        Prior(Kind("toy", 1), prior.settings, ARRAYS),
        Prior(KIND, {**prior.settings, "order": 4}, ARRAYS),
        Prior(KIND, prior.settings, {**ARRAYS, "w2": b"wordz"}),
        Prior(KIND, prior.settings, {**ARRAYS, "w2": array("b", b"words")}),
    ]
    assert len({each.name for each in [prior, *others]}) == 5
    assert Prior(KIND, prior.settings, dict(reversed(ARRAYS.items()))).name == prior.name


def test_any_change_or_cut_is_noticed(prior):
    data = prior.to_bytes()
    for at, byte in enumerate(data):
        for bad in data[:at], data[:at] + bytes([byte ^ 1 << at % 8]) + data[at + 1 :]:
            with pytest.raises(DamagedError):
                Prior.from_bytes(bad)
    with pytest.raises(DamagedError, match="follow its end"):
        Prior.from_bytes(data + b"\0")


def test_foreign_files_are_named(tmp_path):
    for data in b"", b"text", pickle.dumps(ARRAYS), safetensors.numpy.save({"w": np.ones(3)}):
        (tmp_path / "other").write_bytes(data)
        with pytest.raises(DamagedError, match="other is not a model"):
            Prior.load(tmp_path / "other")


def test_other_kinds_and_versions(path):
    assert Prior.load(path, Kind("toy", 3)).kind.version == 2
    with pytest.raises(NewerVersionError, match="upgrade"):
        Prior.load(path, Kind("toy", 1))
    with pytest.raises(InputError, match="'toy', not 'dictionary'"):
        Prior.load(path, Kind("dictionary", 2))


def test_sealed_but_wrong_descriptions(prior, monkeypatch):
    with pytest.raises(DamagedError, match="no sense"):
        Prior.from_bytes(Prior(KIND, [], ARRAYS).to_bytes())
    monkeypatch.setattr(writing, "name_of", lambda *_: "0" * 32)
    with pytest.raises(DamagedError, match="name is not that of its content"):
        Prior.from_bytes(prior.to_bytes()).describe()
    monkeypatch.setattr(writing, "FORMAT", 2)
    with pytest.raises(NewerVersionError):
        Prior.from_bytes(prior.to_bytes())


@pytest.mark.parametrize("offsets", [[-8, 8], [8, 0], [0, 2**70], [0.0, 16.0], "ab", [1, 17]])
def test_forged_offsets_stay_within_the_file(prior, offsets):
    data = prior.to_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    header["ids"]["data_offsets"] = offsets
    text = json.dumps(header, separators=(",", ":")).encode().ljust(4088)
    with pytest.raises(DamagedError):
        Prior.from_bytes(len(text).to_bytes(8, "little") + text + data[start:])


def test_readers_get_what_they_ask_for_or_an_error(prior):
    assert prior.setting("order", int) == 3
    for wrong in ("absent", "B"), ("w2", "b"), ("w2", "B", 4):
        with pytest.raises(DamagedError, match=wrong[0]):
            prior.array(*wrong)
    with pytest.raises(DamagedError, match="order"):
        prior.setting("order", str)


def test_an_array_may_be_written_in_pieces(prior):
    class Pieces:
        format = "B"

        def __len__(self):
            return 5

        def pieces(self):
            return [b"wor", b"ds"]

    file = io.BytesIO()
    writing.write(file, KIND, prior.settings, prior.arrays | {"w2": Pieces()})
    assert file.getvalue() == prior.to_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="no /dev/fd")
def test_it_loads_from_a_pipe(prior):
    reader, writer = os.pipe()
    with os.fdopen(writer, "wb") as file:
        file.write(prior.to_bytes())
    with os.fdopen(reader, "rb"):
        assert Prior.load(f"/dev/fd/{reader}").name == prior.name


def test_loading_imports_nothing_heavy(path):
    code = f"""
import sys
from lsazip.priors.prior import Prior
Prior.load({str(path)!r}).name
assert not {{"numpy", "safetensors", "hashlib"}} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", code], check=True)
