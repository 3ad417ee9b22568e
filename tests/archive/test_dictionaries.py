"""Archives that name a user's dictionary."""

import io

import pytest
from archive_kit import flip, run, split

import lsazip
from lsazip.archive.salvage import salvage
from lsazip.archive.summary import summarize

RECORDS = [
    b'{"user": %d, "action": "signed in", "from": "host-%d"}\n' % (n, n % 7) for n in range(300)
]


@pytest.fixture(scope="module")
def dictionary():
    return lsazip.Dictionary.train(RECORDS[:200])


def test_every_way_in_and_out(dictionary, tmp_path):
    path, data = tmp_path / "events.dict", RECORDS[250]
    dictionary.save(path)
    archive = lsazip.compress(data, dictionary=dictionary)
    assert len(archive) < len(lsazip.compress(data, predictor="mix")) - 20
    assert split(archive)[0][5:-4] == b"\2\1" + bytes.fromhex(dictionary.name[:12])
    assert summarize(io.BytesIO(archive))["dictionary"] == dictionary.name[:12]
    for given in (dictionary, dictionary.prior, path, str(path)):
        assert lsazip.compress(data, dictionary=given) == archive
        assert lsazip.decompress(archive + lsazip.compress(data), dictionary=given) == data * 2
        assert lsazip.Decompressor(dictionary=given).decompress(archive) == data
        assert lsazip.open(io.BytesIO(archive), dictionary=given).read() == data
    assert list(salvage(io.BytesIO(flip(archive, 9)), dictionary=path))[-1] == data


def test_flushed_lines_start_from_it(dictionary):
    sizes = []
    for given in (dictionary, None):
        target = io.BytesIO()
        with lsazip.open(target, "w", dictionary=given) as file:
            for record in [b"start\n", *RECORDS[290:]]:
                file.write(record)
                file.flush()
        data = lsazip.decompress(target.getvalue(), dictionary=given)
        assert data == b"".join([b"start\n", *RECORDS[290:]])
        sizes.append(target.tell())
    assert sizes[0] < sizes[1] - 20


def test_a_missing_or_wrong_one_is_named(dictionary):
    archive = lsazip.compress(RECORDS[0], dictionary=dictionary)
    other = lsazip.Dictionary.train(RECORDS[100:])
    with pytest.raises(
        lsazip.InputError, match=f"needs the dictionary {dictionary.name[:12]}.*--dict"
    ):
        lsazip.decompress(archive)
    with pytest.raises(
        lsazip.InputError, match=f"{dictionary.name[:12]}, but .* {other.name[:12]}"
    ):
        lsazip.decompress(archive, dictionary=other)


def test_joined_archives_may_each_have_their_own(dictionary, tmp_path):
    other, names = lsazip.Dictionary.train(RECORDS[100:]), [tmp_path / "a", tmp_path / "b"]
    joined = b"".join(lsazip.compress(RECORDS[0], dictionary=d) for d in (dictionary, other))
    dictionary.save(names[0]), other.save(names[1])
    assert run("-d", "-D", names[0], "-D", names[1], input=joined).stdout == RECORDS[0] * 2
    assert lsazip.open(io.BytesIO(joined), dictionary=names).read() == RECORDS[0] * 2
    with pytest.raises(ValueError, match="one dictionary"):
        lsazip.compress(b"", dictionary=names)


def test_what_is_no_dictionary_leaves_the_file_alone(tmp_path):
    path = tmp_path / "precious.lsz"
    path.write_bytes(b"precious")
    for wrong in (b"raw bytes", tmp_path / "missing", path):
        with pytest.raises((TypeError, FileNotFoundError, lsazip.DamagedError)):
            lsazip.open(path, "w", dictionary=wrong)
    assert path.read_bytes() == b"precious"
