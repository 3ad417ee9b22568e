"""The data that a search must see: all but the blocks whose filters rule out every match."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import zip_longest
from typing import IO, NamedTuple

from lsazip.archive.decoding import BlockDecoder, Decoded, sound_data
from lsazip.archive.frame_reader import FrameReader, frames_from
from lsazip.archive.frames import MAX_PAYLOAD, Frame, Note
from lsazip.archive.seeking import needs_earlier_data
from lsazip.archive.word_filters import WordFilter
from lsazip.errors import DamagedError, LsazipError

# grep prints no hit at all if a zero byte lies near the start of a file. So the blank lines are as
# long as the data that they stand for, up to this many bytes, and bring no such byte near it.
LONGEST_BLANK = 2**18


class Query(NamedTuple):
    """A line can match only if it has all the whole words of one of `alternatives`."""

    alternatives: Sequence[bytes]
    any_case: bool = False
    before: int = 0  # lines of context
    after: int = 0


class _Segment(NamedTuple):
    """Blocks that are skipped or decoded together. The first of them starts a line."""

    position: int
    before: Frame | None
    lines: int | None  # None if it may hold a match
    size: int = 0  # of its first block, which is all that a segment with `lines` has


def searched_data(
    file: IO[bytes], decoder: BlockDecoder, query: Query
) -> Generator[bytes, None, None]:
    """The data of `file`, with a blank line for each line that neither matches nor is context."""
    skipped: deque[bytes] = deque()  # the blank lines before each frame in the decoder

    def in_order(results: Iterator[Decoded]) -> Iterator[bytes]:
        for data in sound_data(results):
            yield from filter(None, (skipped.popleft(), data))

    with closing(decoder):
        try:
            for blank, frame in _needed(file, _with_context(_segments(file, query), query)):
                results = decoder.add(frame)
                skipped.append(blank)
                yield from in_order(results)
        except LsazipError:
            yield from in_order(decoder.drain())  # what precedes the damage is sound
            raise
        yield from in_order(decoder.drain())


def _segments(file: IO[bytes], query: Query) -> list[_Segment]:
    """The whole file. From any damage on, all is left for the decoder, which will report it."""
    frames, segments = FrameReader(file, file.tell()), list[_Segment]()
    starts_line, stands_alone = True, False  # the next block; and the latest, with whole lines
    while True:
        before = frames.before and frames.before._replace(payload=b"")
        here = _Segment(frames.position, before, None)
        try:
            if not (frame := frames.read(skim=MAX_PAYLOAD)):
                return segments
        except DamagedError:
            return [*segments, here]
        if frame.note == Note.WORDS:
            words = WordFilter.unpack(frame.payload)
            if stands_alone and not 0 < words.lines <= segments[-1].size:
                raise DamagedError("damaged: a filter of words does not fit its block")
            if stands_alone and not _may_match(words, query):
                segments[-1] = segments[-1]._replace(lines=words.lines)
            starts_line, stands_alone = True, False  # only a block that ends a line has a filter
        elif frame.size:
            stands_alone = starts_line and not needs_earlier_data(frame)
            if starts_line:
                segments.append(here._replace(size=frame.size))
            starts_line = False


def _may_match(words: WordFilter, query: Query) -> bool:
    return any(words.may_have_all(each, any_case=query.any_case) for each in query.alternatives)


def _with_context(segments: list[_Segment], query: Query) -> list[_Segment]:
    needed = [segment.lines is None for segment in segments]
    places = range(len(segments))
    for order, context in ((places, query.after), (places[::-1], query.before)):
        wanted = 0
        for place in order:
            lines = segments[place].lines
            needed[place] |= wanted > 0
            wanted = context if lines is None else wanted - lines
    return [s._replace(lines=None) if n else s for s, n in zip(segments, needed, strict=True)]


def _needed(file: IO[bytes], segments: list[_Segment]) -> Iterator[tuple[bytes, Frame]]:
    """Each frame that must be decoded, after blank lines for those that are skipped before it."""
    lines, size, ends = 0, 0, [segment.position for segment in segments[1:]]
    for segment, end in zip_longest(segments, ends):
        if segment.lines is not None:
            lines, size = lines + segment.lines, size + segment.size
            continue
        frames = frames_from(file, segment.position, segment.before)
        while (end is None or frames.position < end) and (frame := frames.read()):
            yield b"\n".rjust(min(size, LONGEST_BLANK) // (lines or 1)) * lines, frame
            lines = size = 0
