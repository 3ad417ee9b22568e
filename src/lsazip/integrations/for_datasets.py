"""datasets.load_dataset("json", data_files="x.jsonl.lsz"), also with streaming=True."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import ClassVar

from datasets.utils import extract, file_utils

import lsazip
from lsazip.archive.frames import MAGIC
from lsazip.integrations import for_fsspec

PROTOCOL = "lsz"


class _Extractor(extract.MagicNumberBaseExtractor):  # type: ignore[misc]
    magic_numbers: ClassVar[list[bytes]] = [MAGIC]

    @staticmethod
    def extract(input_path: Path | str, output_path: Path | str) -> None:
        with lsazip.open(input_path) as archive, Path(output_path).open("wb") as data:
            shutil.copyfileobj(archive, data)


def install() -> None:
    for_fsspec.install()  # through which it writes
    extract.Extractor.extractors[PROTOCOL] = _Extractor
    file_utils.MAGIC_NUMBER_TO_COMPRESSION_PROTOCOL[MAGIC] = PROTOCOL
    file_utils.SINGLE_FILE_COMPRESSION_PROTOCOLS.add(PROTOCOL)
