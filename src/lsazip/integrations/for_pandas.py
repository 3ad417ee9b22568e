"""pandas.read_csv("x.csv.lsz"), to_csv, and the other readers and writers that infer compression.

pandas has no hook for this. All of them open files by `get_handle`, so we wrap two of its private
steps, and check the result before anyone relies on it.
"""

from __future__ import annotations

import io
import os
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import pandas
from pandas.io import common

import lsazip
from lsazip.integrations.file import ProtocolFile, WrappedFile

METHOD, TAR = "lsz", ".tar.lsz"


def install() -> None:
    try:
        _wrap(common._get_filepath_or_buffer, common._maybe_memory_map)
        _check()
    except Exception as error:
        raise RuntimeError(
            f"lsazip's adapter does not fit pandas {pandas.__version__}:"
            " give pandas a file from lsazip.open instead"
        ) from error


def _wrap(locate: Any, map_file: Any) -> None:
    def locate_and_open(source: object, *args: Any, **kwargs: Any) -> Any:
        found = locate(source, *args, **kwargs)
        options = dict(found.compression)
        if options.pop("method") != METHOD:
            return found
        mode = found.mode.replace("t", "").replace("b", "") + "b"
        inner = _inner_compression(source, mode)
        if isinstance(found.filepath_or_buffer, ProtocolFile):
            return replace(found, compression=inner)
        file = WrappedFile(found.filepath_or_buffer, mode, **options)
        if found.should_close:  # pandas opened it, as it does a remote file
            file.also_close = found.filepath_or_buffer
        return replace(
            found, filepath_or_buffer=file, mode=mode, compression=inner, should_close=True
        )

    def map_unless_ours(handle: Any, memory_map: bool) -> Any:
        return map_file(handle, memory_map and not isinstance(handle, WrappedFile))

    common._supported_compressions.add(METHOD)
    common.extension_to_compression[".lsz"] = METHOD
    common._get_filepath_or_buffer, common._maybe_memory_map = locate_and_open, map_unless_ours


def _inner_compression(source: object, mode: str) -> dict[str, str]:
    """What is left for pandas to do. As in x.csv.tar.xz, the table may be the one file of a tar."""
    path = os.fsdecode(source) if isinstance(source, str | os.PathLike) else ""
    name = PurePath(path).name
    if name.lower().endswith(TAR):
        if mode == "ab":
            raise ValueError(f"cannot append to the table in {name}, which is a tar file")
        return {"method": "tar", "archive_name": name[: -len(TAR)]}
    return {"method": ""}  # None would tell to_stata that it may seek


def _check() -> None:
    archive = io.BytesIO()
    method = common.infer_compression("probe.lsz", "infer")
    with common.get_handle(archive, "w", compression=method) as opened:
        opened.handle.write("probe")
    if lsazip.decompress(archive.getvalue()) != b"probe":
        raise ValueError("pandas wrote other data")
