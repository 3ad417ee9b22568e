import io
import random

import pytest
from archive_kit import as_version_1, flip, is_note, prose, split

import lsazip
from lsazip.archive.salvage import Lost, salvage

pytestmark = pytest.mark.usefixtures("full_blocks")
BLOCK = 300
DATA = prose(3 * BLOCK) + random.Random(0).randbytes(BLOCK) + prose(100, seed=1)
BLOCKS = [DATA[at : at + BLOCK] for at in range(0, len(DATA), BLOCK)]


def saved(archive, kind=io.BytesIO, **options):
    """The data, and the start and size of each loss."""
    items = list(salvage(kind(archive), **options))
    losses = [item[:2] for item in items if isinstance(item, Lost)]
    return b"".join(item for item in items if isinstance(item, bytes)), losses


def without(*numbers, filler=b""):
    return b"".join(filler * len(b) if n in numbers else b for n, b in enumerate(BLOCKS))


def without_table(archive):
    return b"".join(frame for frame in split(archive) if not is_note(frame))


@pytest.fixture(params=[as_version_1, lsazip.compress])
def write(request):
    return request.param


@pytest.fixture
def archive(write):
    return write(DATA, fast=True, block_size=BLOCK)


def test_a_sound_file_loses_nothing(archive):
    assert saved(archive + bytes(9) + archive) == (DATA + DATA, [])


@pytest.mark.parametrize("number", range(len(BLOCKS)))
def test_a_damaged_payload_costs_its_block(archive, number):
    end = sum(map(len, split(archive)[: number + 2]))
    damaged, loss = flip(archive, end - 30), [(number * BLOCK, len(BLOCKS[number]))]
    assert saved(damaged) == (without(number), loss)
    assert saved(damaged, fill_gaps=True, threads=2) == (without(number, filler=b"\0"), loss)


def test_no_flipped_bit_costs_more_than_its_block(archive):
    start = 0
    for number, frame in enumerate(split(without_table(archive)), -1):
        for at in [*range(min(len(frame), 29)), *range(len(frame) - 4, len(frame))]:
            data, losses = saved(flip(archive, start + at, 1 << at % 8))
            if data == DATA:
                assert losses and not any(size for _, size in losses)
            else:
                [(first, size)] = losses
                assert at < len(frame) - 4
                assert (data, first) == (without(number), number * BLOCK)
                # Nothing guards the size of a last block in version 1.
                assert size in (len(BLOCKS[number]), None) or (archive[5], number) == (1, 4)
        start += len(frame)


@pytest.mark.parametrize("cut", [1, 2, 3, 4])
@pytest.mark.parametrize("size", [50, 300, 1300])
def test_a_block_whose_check_is_cut_is_saved(write, cut, size):
    archive = write(DATA[:size], block_size=BLOCK)
    assert saved(archive[:-cut])[0] == saved(without_table(archive)[:-cut])[0] == DATA[:size]
    assert saved(archive[:-cut])[1] == [(size, 0)]


def test_a_cut_file_gives_its_whole_blocks(archive):
    frames = split(archive)
    data, [(start, size)] = saved(without_table(archive)[:-20])
    assert (data, start, size) == (without(4), 1200, 100 if archive[5] == 1 else None)
    assert saved(b"".join(frames[:4])[:-20]) == (DATA[:600], [(600, None)])
    assert saved(b"".join(frames[:4])[:-3]) == (DATA[:900], [(900, None)])


def test_an_archive_after_a_cut_one_is_found(archive):
    for cut in (20, 200, 500):
        data, [(start, size)] = saved(archive[:-cut] + archive)
        assert (data, size) == (DATA[:start] + DATA, None)


def flushed(lines, end=True):
    compressor = lsazip.Compressor()
    frames = [compressor.compress(line) + compressor.flush(lsazip.FLUSH_BLOCK) for line in lines]
    return frames + [compressor.flush()] * end


@pytest.mark.parametrize("first", [b"start\n", BLOCKS[0], BLOCKS[3]], ids=["line", "text", "noise"])
def test_every_later_run_is_found_wherever_the_cut_falls(first):
    lines = [first, b"one more line\n", BLOCKS[1], BLOCKS[3][:90], b"the last line\n"]
    frames = flushed(lines)
    run = b"".join(frames)
    later = b"".join(frames[:2]) + lsazip.compress(b"x") * 3 + run  # killed, whole, and whole
    expected = lines[0] + lines[1] + b"xxx" + b"".join(lines)
    for cut in range(1, len(run)):
        whole = sum(len(b"".join(frames[: n + 1])) <= cut for n in range(len(lines)))
        data, losses = saved(run[:cut] + later)
        assert data in (b"".join(lines[:n]) + expected for n in (whole, whole + 1)), cut
        assert losses


def test_short_archives_within_the_length_of_a_cut_block_are_found(archive):
    small = lsazip.compress(b"1234")
    for cut in range(20, len(archive), 7):
        assert saved(archive[:cut] + small * 20)[0].endswith(b"1234" * 20), cut


@pytest.mark.parametrize("block_size", [None, 2500])
@pytest.mark.parametrize("added", [b"", b"added"])
def test_an_archive_inside_a_cut_stored_block_is_not_taken_for_data(write, block_size, added):
    inner = lsazip.compress(random.Random(1).randbytes(5000), block_size=700)
    outer = write(inner, block_size=block_size)
    for cut in [*range(58, len(outer), 97), len(outer) - 4]:
        data, _ = saved(outer[:cut] + (added and lsazip.compress(added)))
        assert data == inner[: len(data) - len(added)] + added, cut


def test_a_wiped_start_costs_only_the_blocks_in_it(archive):
    data, [(start, size)] = saved(bytes(100) + archive[100:])
    assert (data, start, size) == (without(0), 0, BLOCK if archive[5] == 2 else None)


@pytest.mark.parametrize("options", [{}, {"fast": True}])
def test_a_wiped_header_is_guessed(write, options):
    archive = write(DATA, block_size=BLOCK, **options)
    assert saved(bytes(10) + archive[10:]) == (DATA, [(0, 0)])


def test_offsets_survive_wiped_missing_and_misplaced_bytes():
    archive = lsazip.compress(DATA, fast=True, block_size=BLOCK)
    head, *frames = split(archive)
    start, end = len(head + frames[0]), len(b"".join([head, *frames[:3]]))
    for damaged in (
        archive[:start] + bytes(end - start) + archive[end:],
        archive[: start + 40] + archive[end - 2 :],
        archive[: start + 40] + bytes(99_000) + archive[end - 40 :],
        b"".join([head, frames[0], *frames[3:]]),
        b"".join([head, frames[0], frames[3], frames[1], frames[4]]),
    ):
        data, losses = saved(damaged, fill_gaps=True)
        assert (data, losses[0]) == (without(1, 2, filler=b"\0"), (BLOCK, 2 * BLOCK))


def test_an_archive_inside_a_damaged_stored_block_is_not_taken_for_data():
    noise = random.Random(0).randbytes(9000)
    inner = lsazip.compress(noise[:900], block_size=200)
    data = noise[:4000] + inner + noise[4000:]
    archive = lsazip.compress(data, block_size=3000)
    second = len(b"".join(split(archive)[:2]))
    for at in (second + 2, second + 100):
        assert saved(flip(archive, at)) == (data[:3000] + data[6000:], [(3000, 3000)])


def test_a_loss_that_hides_the_end_of_an_archive_is_not_given_as_exact():
    first, second = lsazip.compress(b"hidden"), lsazip.compress(DATA, block_size=BLOCK)
    for start in (b"", first):
        for at in (0, len(split(first)[0])):
            damaged = start + first[:at] + b"?" * (len(first) - at + 40) + second[40:]
            (lost,) = (item for item in salvage(io.BytesIO(damaged)) if isinstance(item, Lost))
            assert str(lost).endswith("(300 bytes), and more if another archive ended there")
    for damaged in (flip(second, 100), bytes(10) + second[10:], flip(second, len(second) // 2)):
        assert not any("archive" in str(i) for i in salvage(io.BytesIO(damaged)) if type(i) is Lost)


def test_a_pipe_is_salvaged_too(archive):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    assert saved(flip(archive, 100), Pipe) == (without(0), [(0, BLOCK)])


@pytest.mark.parametrize("junk", [b"", b"text", b"\0\xff\xff\x0f\0\xf0\xf0\1" * 40_000], ids=len)
def test_what_is_no_archive_is_refused(junk):
    with pytest.raises(lsazip.DamagedError, match="not an lsazip archive"):
        saved(junk)


def test_a_loss_names_its_range():
    assert str(Lost(1000, 500, 70)) == (
        "damaged at byte 70: lost bytes 1,000 to 1,499 of the data (500 bytes)"
    )
    assert "unknown amount of data from byte 1,000" in str(Lost(1000, None, 70))
    assert "no data is lost" in str(Lost(1000, 0, 70))
