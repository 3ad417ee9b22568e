"""What comes out of a file that is decompressed: all of it, a part, or what can be salvaged."""

from __future__ import annotations

import os
from contextlib import closing
from io import BufferedReader
from typing import BinaryIO

from lsazip.archive.frames import MAGIC
from lsazip.archive.reading import read_data
from lsazip.archive.transfer import read_chunks
from lsazip.cli.batch import advice_on_damage, label, refuse_terminal
from lsazip.cli.job import Job, Pieces
from lsazip.cli.messages import say
from lsazip.cli.progress import Advance
from lsazip.cli.request import Request


class Decompression:
    compressing = False

    def __init__(self, request: Request) -> None:
        self.request = request

    def convert(self, job: Job, advance: Advance | None) -> Pieces:
        request = self.request
        refuse_terminal(job.file)
        if request.salvage:
            yield from self._salvage(job, advance)
        elif request.force and job.to_stdout and not request.range and _is_plain(job.file):
            yield from read_chunks(job.source)
        else:
            with advice_on_damage(), closing(self._decode(job, advance)) as pieces:
                yield from job.data.follow(pieces)

    def read_back(self, output: BinaryIO, advance: Advance | None) -> Pieces:
        return read_chunks(output)

    def _decode(self, job: Job, advance: Advance | None) -> Pieces:
        request = self.request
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

    def _salvage(self, job: Job, advance: Advance | None) -> Pieces:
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


def _is_plain(file: BufferedReader) -> bool:
    """The start of our magic alone is a cut archive, which must not pass for plain data."""
    if file.seekable():
        head = file.read(len(MAGIC))
        file.seek(-len(head), os.SEEK_CUR)
    else:
        head = file.peek(len(MAGIC))[: len(MAGIC)]
    return not (head and MAGIC.startswith(head))
