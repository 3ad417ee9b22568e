"""All that can still be verified of a damaged file."""

from __future__ import annotations

import tempfile
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from typing import IO, TYPE_CHECKING, NamedTuple

from lsazip.archive.decoding import BlockDecoder, Decoded
from lsazip.archive.foreign import HEAD_SIZE, refuse_foreign
from lsazip.archive.frames import Header
from lsazip.archive.pipeline import OnBlock
from lsazip.archive.survey import Found, Gap, survey
from lsazip.archive.transfer import CHUNK, ByteSource, is_seekable, read_at, read_chunks
from lsazip.errors import DamagedError

if TYPE_CHECKING:
    from lsazip.archive.dictionaries import Dictionaries

USUAL_MODELS = ["mix", "mix:effort=fast"]  # of version 1, whose blocks do not name theirs


class Lost(NamedTuple):
    """What one stretch of damage cost."""

    start: int  # in the data. An earlier loss of unknown size counts as none
    size: int | None  # None if it is not known
    position: int  # of the damage in the file
    may_be_more: bool = False  # if the damage hides the end of an archive

    def __str__(self) -> str:
        damage = f"damaged at byte {self.position:,}"
        if self.size is None:
            return f"{damage}: lost an unknown amount of data from byte {self.start:,}"
        if self.size == 0:
            doubt = ", unless another archive ended in it" * self.may_be_more
            return f"{damage}, but no data is lost there{doubt}"
        lost = f"bytes {self.start:,} to {self.start + self.size - 1:,} of the data"
        doubt = ", and more if another archive ended there" * self.may_be_more
        return f"{damage}: lost {lost} ({self.size:,} bytes){doubt}"


def salvage(
    source: ByteSource,
    threads: int | None = None,
    memlimit: int | None = None,
    progress: OnBlock | None = None,
    fill_gaps: bool = False,
    dictionary: Dictionaries | None = None,
) -> Generator[bytes | Lost, None, None]:
    """The data that passes its checks, and each loss, in order.

    With `fill_gaps`, zeros follow a loss of known size, so that later data keeps its offset.
    """
    with ExitStack() as stack:
        decoder = stack.enter_context(
            closing(BlockDecoder(threads, memlimit, progress, dictionary))
        )
        if is_seekable(source):
            file = source
        else:
            file = stack.enter_context(tempfile.TemporaryFile())
            file.writelines(read_chunks(source))
            file.seek(0)
        for item in _join_gaps(_decode(file, decoder)):
            yield item
            if fill_gaps and isinstance(item, Lost) and item.size:
                yield from (bytes(min(CHUNK, left)) for left in range(item.size, 0, -CHUNK))


def _decode(file: IO[bytes], decoder: BlockDecoder) -> Iterator[bytes | Gap]:
    waiting: deque[Found] = deque()
    start, any_frame = file.tell(), False

    def outcomes(results: Iterable[Decoded]) -> Iterator[bytes | Gap]:
        for frame, data in results:
            found = waiting.popleft()
            if isinstance(data, DamagedError):
                yield Gap(found.position, frame.size if found.size_is_sure else None)
                continue
            if found.doubtful and frame.header.version == 1:
                yield Gap(found.position, None)  # it may have failed because a block is missing
            yield data

    for item in survey(file):
        if isinstance(item, Gap):
            yield from outcomes(decoder.drain())
            yield item
            continue
        any_frame = True
        if item.frame.header == Header(1):
            yield from outcomes(decoder.drain())
            waiting.append(item)
            yield from outcomes([_guess_model(item, decoder)])
        else:
            waiting.append(item)
            yield from outcomes(decoder.add(item.frame))
    yield from outcomes(decoder.drain())
    if not any_frame:
        refuse_foreign(read_at(file, start, HEAD_SIZE))
        raise DamagedError("not an lsazip archive, or damaged beyond salvage")


def _guess_model(found: Found, decoder: BlockDecoder) -> Decoded:
    for model in USUAL_MODELS:
        (result,) = [*decoder.add(found.frame._replace(header=Header(1, model))), *decoder.drain()]
        if isinstance(result[1], bytes):
            break
    return result


def _join_gaps(items: Iterator[bytes | Gap]) -> Iterator[bytes | Lost]:
    offset, lost = 0, None
    for item in items:
        if isinstance(item, Gap):
            lost = lost or Lost(offset, 0, item.position)
            known = lost.size is not None and item.size is not None
            size = (lost.size or 0) + (item.size or 0) if known else None
            lost = lost._replace(size=size, may_be_more=lost.may_be_more or item.may_be_more)
        elif item:
            if lost:
                yield lost
                offset, lost = offset + (lost.size or 0), None
            yield item
            offset += len(item)
    if lost:
        yield lost
