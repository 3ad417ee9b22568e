"""What comes out of a file that is decompressed: all of it, a part, or what can be salvaged."""

from __future__ import annotations

from contextlib import closing
from functools import partial
from typing import BinaryIO

from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.reading import read_data
from lsazip.archive.transfer import read_chunks
from lsazip.cli.ahead import memory_to_decode
from lsazip.cli.batch import label, refuse_terminal
from lsazip.cli.job import Chunks, Job
from lsazip.cli.messages import advice_on_damage, say
from lsazip.cli.progress import Advance
from lsazip.cli.request import Request
from lsazip.cli.unpacking import head_of, is_archive, unpacked


class Decompression:
    compressing = False

    def __init__(self, request: Request) -> None:
        self.request = request

    def convert(self, job: Job, advance: Advance | None) -> Chunks:
        request = self.request
        refuse_terminal(job.file)
        if request.salvage:
            yield from self._salvage(job, advance)
        elif self._passes_others(job) and not is_archive(head := head_of(job.file)):
            yield from unpacked(job.source, head)
        else:
            with advice_on_damage(), closing(self._decode(job, advance)) as pieces:
                yield from job.data.follow(pieces)

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Chunks:
        return read_chunks(output)

    def alone(self) -> Decompression:
        return Decompression(self.request.alone())

    def memory_for(self, name: str, size: int) -> int | None:
        return memory_to_decode(name, size)

    def _passes_others(self, job: Job) -> bool:
        return self.request.force and job.to_stdout and not self.request.is_partial

    def _decode(self, job: Job, advance: Advance | None) -> Chunks:
        request = self.request
        if request.shard:
            from lsazip.archive.shards import Shard, read_shard

            new_decoder = partial(BlockDecoder, progress=advance, **request.shared)
            return read_shard(job.source, Shard(*request.shard), new_decoder)
        start, length = request.range or (0, None)
        # The reader of a pipe may be `head`, and other threads would then have worked in vain.
        first_alone = not request.threads and not job.sink.seekable()
        return read_data(
            job.source,
            progress=advance,
            start=start,
            length=length,
            first_alone=first_alone,
            **request.shared,
        )

    def _salvage(self, job: Job, advance: Advance | None) -> Chunks:
        from lsazip.archive.salvage import Lost, salvage

        request = self.request
        items = salvage(job.source, progress=advance, fill_gaps=request.fill_gaps, **request.shared)
        with closing(items):
            for item in items:
                if isinstance(item, Lost):
                    say(f"{label(job.name)}: {item}")
                    job.damaged = True
                else:
                    yield item
