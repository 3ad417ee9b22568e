"""`lsazip.Dictionary`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from lsazip._core.codecs.one_pass.records import RecordCoder
from lsazip._core.codecs.one_pass.tables import DictionaryTables
from lsazip.archive.pipeline import WORTH_A_THREAD, Pipeline
from lsazip.codecs.codec import Checkpoint
from lsazip.codecs.english.codec import English
from lsazip.codecs.english.format import PRIOR
from lsazip.codecs.llm.codec import TRANSFORMER, LlmCodec
from lsazip.codecs.one_pass.codec import DICTIONARY, VERSION, DictionaryArrays, OnePass
from lsazip.dictionaries.blobs import LONGEST_RECORD, LONGEST_SHORT, BlobCoder
from lsazip.dictionaries.prose import ProseCoder
from lsazip.predictors.settings import in_range
from lsazip.priors.prior import Kind, Prior
from lsazip.system.allowance import allowing
from lsazip.system.privacy import barriers, descriptors

if TYPE_CHECKING:
    from typing_extensions import Buffer

KIND = Kind(DICTIONARY, VERSION)
DEFAULT_SIZE = 1_000_000
LEAST_SIZE, MOST_SIZE = 50_000, 1 << 28
FILE_OVERHEAD = 2048  # the header, and the padding between arrays
WORK_PER_RECORD = 128  # in bytes, since a short blob may stand for a long record


class HeldOutSizes(NamedTuple):
    """What training achieved on samples that it had not yet learnt."""

    records: int
    original_bytes: int
    compressed_bytes: int


class Dictionary:
    """A trained model that compresses small records, each on its own.

    Make one with `train`, `load` or `english`. Threads may share it, and it pickles.
    """

    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self._new_coder = _CODERS.get(prior.kind.name, _coders)(prior)
        self._idle: list[BlobCoder] = []  # popping and appending need no lock

    @classmethod
    def train(cls, records: Iterable[Buffer], *, max_size: int = DEFAULT_SIZE) -> Dictionary:
        """Learn from samples, oldest first if they have an order. Its file fits in `max_size`."""
        from lsazip.codecs.one_pass.trainer import train

        room = in_range("--max-size", max_size, LEAST_SIZE, MOST_SIZE) - FILE_OVERHEAD
        samples = train.gather(_each(records), room, LONGEST_SHORT)
        arrays, draft, held_out = train.train(samples, room)
        blobs = cls(Prior(KIND, {}, draft._asdict())).compress_many(held_out, threads=1)
        trial = HeldOutSizes(len(blobs), sum(map(len, held_out)), sum(map(len, blobs)))
        facts = {f"held_out_{key}": value for key, value in trial._asdict().items()}
        prior = Prior(KIND, {"samples": len(samples), **facts}, arrays._asdict())
        prior.barriers = barriers(descriptors(records))
        return cls(prior)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Dictionary:
        """Read a file that `save`, `lsazip dictionary` or `lsazip prior` wrote.

        The name "llm", unless a file has it, stands for the transformer of `-p llm`.
        """
        if path == "llm" and not os.path.isfile(path):  # noqa: PTH113
            return cls(LlmCodec("llm").model.prior)
        prior = Prior.load(path)
        prior.barriers = barriers([path])
        return cls(prior)

    @classmethod
    def english(cls) -> Dictionary:
        """The shipped prior, for short messages in English. It needs no training."""
        from lsazip.codecs.english.prior import shipped

        return cls(shipped("full"))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write it, whole or not at all. The file holds pieces of the samples.

        FileExistsError if the file holds something else, unless `overwrite` is given: what was
        compressed with a dictionary is lost with it.
        """
        self.prior.save(path, overwrite=overwrite)

    @property
    def name(self) -> str:
        """A hash of its content, as archives and `lsazip info` show it."""
        return self.prior.name

    @property
    def held_out(self) -> HeldOutSizes:
        """What training achieved on samples that it held out."""
        if self.prior.kind.name in _CODERS:
            raise AttributeError("a prior of a language was not tried on records")
        return HeldOutSizes(
            *(self.prior.setting(f"held_out_{key}", int) for key in HeldOutSizes._fields)
        )

    def __repr__(self) -> str:
        return f"<lsazip.Dictionary {self.name}>"

    def __reduce__(self) -> tuple[type[Dictionary], tuple[Prior]]:
        return type(self), (self.prior,)

    def compress(self, record: Buffer) -> bytes:
        """A blob at most 4 bytes longer than `record`."""
        return self._pack([_as_bytes(record)])[0]

    def decompress(self, blob: Buffer, max_size: int = LONGEST_RECORD) -> bytes:
        """The record. DamagedError if the blob is not ours, LimitError past `max_size` bytes."""
        return self._unpack([_as_bytes(blob)], max_size)[0]

    def compress_many(
        self, records: Iterable[Buffer], *, threads: int | None = None
    ) -> list[bytes]:
        """The blobs that `compress` would give, on as many threads as suit the machine."""
        return self._for_many(self._pack, records, threads)

    def decompress_many(
        self, blobs: Iterable[Buffer], max_size: int = LONGEST_RECORD, *, threads: int | None = None
    ) -> list[bytes]:
        """The records of `blobs`. `max_size` bounds each one."""
        return self._for_many(lambda batch: self._unpack(batch, max_size), blobs, threads)

    def _for_many(
        self,
        work: Callable[[list[bytes]], list[bytes]],
        items: Iterable[Buffer],
        threads: int | None,
    ) -> list[bytes]:
        if self.prior.kind.name != TRANSFORMER:
            return _in_batches(work, items, threads)
        # A batch would take a minute, in which no Ctrl-C could stop its thread.
        with allowing(Pipeline(threads, None).threads, 0, None):
            return work(list(_each(items)))

    def _pack(self, records: list[bytes]) -> list[bytes]:
        coder = self._take_coder()
        blobs = coder.pack(records)
        self._idle.append(coder)  # not after a failure, which may leave it in mid-stream
        return blobs

    def _unpack(self, blobs: list[bytes], max_size: int) -> list[bytes]:
        coder = self._take_coder()
        records = coder.unpack(blobs, max_size)
        self._idle.append(coder)
        return records

    def _take_coder(self) -> BlobCoder:
        try:
            return self._idle.pop()
        except IndexError:
            return self._new_coder()


def _coders(prior: Prior) -> Callable[[], BlobCoder]:
    arrays = DictionaryArrays.of(prior)
    known, codec = DictionaryTables(*arrays), OnePass("one-pass", arrays)
    return lambda: BlobCoder(RecordCoder(known), (codec,), prior.name)


def _prose_coders(prior: Prior) -> Callable[[], BlobCoder]:
    codec = English("english", eager=True).with_prior(prior)

    def write(record: bytes, size: int, checkpoint: Checkpoint) -> bytes | None:
        from lsazip.codecs.english import encoder

        return encoder.write(codec.weights, record, size, checkpoint)

    short = ProseCoder(write, codec.decode_within)
    return lambda: BlobCoder(short, (codec, OnePass("one-pass")), prior.name)


def _llm_coders(prior: Prior) -> Callable[[], BlobCoder]:
    codec = LlmCodec("llm").with_prior(prior)
    short = ProseCoder(codec.encode_within, codec.decode_within)
    return lambda: BlobCoder(short, (codec, OnePass("one-pass")), prior.name)


_CODERS = {PRIOR: _prose_coders, TRANSFORMER: _llm_coders}


def _as_bytes(record: Buffer) -> bytes:
    if type(record) is bytes:
        return record
    if isinstance(record, str):
        raise TypeError("a record is bytes, not str: use text.encode()")
    return memoryview(record).tobytes()


def _each(records: Iterable[Buffer]) -> Iterator[bytes]:
    if isinstance(records, str | bytes | bytearray | os.PathLike):
        raise TypeError(f"expected a list of records, not one {type(records).__name__}")
    return map(_as_bytes, records)


def _batches(records: Iterable[bytes]) -> Iterator[tuple[list[bytes], int]]:
    """Each with a measure of its work. All but the last are worth a thread."""
    batch: list[bytes] = []
    work = 0
    for record in records:
        batch.append(record)
        if (work := work + len(record) + WORK_PER_RECORD) >= WORTH_A_THREAD:
            yield batch, work
            batch, work = [], 0
    yield batch, work


def _in_batches(
    work: Callable[[list[bytes]], list[bytes]], items: Iterable[Buffer], threads: int | None
) -> list[bytes]:
    def job(batch: list[bytes], _checkpoint: Checkpoint) -> list[bytes]:
        return work(batch)

    pipeline: Pipeline[list[bytes]] = Pipeline(threads, None)
    results: list[bytes] = []
    try:
        for batch, size in _batches(_each(items)):
            for done in pipeline.add(partial(job, batch), size, 0):
                results += done
        for done in pipeline.drain():
            results += done
    finally:
        pipeline.close()
    return results
