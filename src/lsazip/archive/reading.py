"""Archive in, data out."""

from __future__ import annotations

import io
import sys
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from lsazip.archive.decoding import BlockDecoder, Decoded, sound_data
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.frames import Frame
from lsazip.archive.pipeline import OnBlock
from lsazip.archive.seeking import Index, needs_earlier_data
from lsazip.archive.transfer import ByteSource, is_seekable
from lsazip.errors import LsazipError

if TYPE_CHECKING:
    from typing_extensions import Buffer

    from lsazip.archive.dictionaries import Dictionaries


def read_data(
    source: ByteSource,
    threads: int | None = None,
    memlimit: int | None = None,
    progress: OnBlock | None = None,
    *,
    start: int = 0,
    length: int | None = None,
    first_alone: bool = False,
    dictionary: Dictionaries | None = None,
) -> Generator[bytes, None, None]:
    """The checked data of `source`, a block at a time. Closing the generator stops its threads.

    `start` and `length` choose a part. Blocks that it does not need are not decoded. With
    `first_alone`, no later block is begun until the first has been used.
    """
    decoder = BlockDecoder(threads, memlimit, progress, dictionary)
    frames, offset = FrameReader(source), 0
    if start and is_seekable(source):
        start, mark = Index(source).find(start)
        frames, offset = mark.frames(source), mark.offset
    stop = sys.maxsize if length is None else start + length
    pause_at = start - offset if first_alone else -1
    return decode_frames(frames, decoder, start - offset, stop - offset, pause_at=pause_at)


def decode_frames(
    frames: FrameReader,
    decoder: BlockDecoder,
    start: int = 0,
    stop: int = sys.maxsize,
    *,
    pause_at: int = -1,
) -> Generator[bytes, None, None]:
    """Bytes `start` to `stop` of the data of `frames`.

    No later block is begun until the one that holds byte `pause_at` has been used.
    """
    offsets: deque[int] = deque()  # of the frames in the decoder

    def wanted(results: Iterator[Decoded]) -> Iterator[bytes]:
        for data in sound_data(results):
            offset = offsets.popleft()
            if part := data[max(start - offset, 0) : stop - offset]:
                yield part

    with closing(decoder):
        needed = _needed(frames, start, stop)
        while True:
            try:
                offset, frame = next(needed, (0, None))
                if frame is None:
                    break
                results = decoder.add(frame)
            except LsazipError:
                yield from wanted(decoder.drain())  # what precedes the damage is sound
                raise
            offsets.append(offset)
            yield from wanted(results)
            if offset <= pause_at < offset + frame.size:
                yield from wanted(decoder.drain())
            while decoder.busy and not frames.is_coming():
                yield from wanted(decoder.finished())
        yield from wanted(decoder.drain())


def _needed(frames: FrameReader, start: int, stop: int) -> Iterator[tuple[int, Frame]]:
    """The frames that must be decoded for a part of the data, each with its offset there."""
    offset, passed = 0, None
    while offset < stop and (
        frame := frames.read(0 if frames.can_seek else max(start - offset, 0))
    ):
        if passed and frame.continues:
            yield passed
        passed = offset, frame
        if offset + frame.size > start or offset >= start or needs_earlier_data(frame):
            yield passed
            passed = None
        offset += frame.size


def decompress(
    data: Buffer,
    *,
    threads: int | None = None,
    memlimit: int | None = None,
    dictionary: Dictionaries | None = None,
) -> bytes:
    """The data of an archive, or of several that are joined end to end.

    `memlimit` bounds the decoder's memory and not the result. To bound that too, use `open`.
    """
    if data is None:  # which BytesIO would take for no bytes
        raise TypeError("a bytes-like object is required, not 'NoneType'")
    return b"".join(read_data(io.BytesIO(data), threads, memlimit, dictionary=dictionary))
