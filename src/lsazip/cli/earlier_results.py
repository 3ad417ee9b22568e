"""`--per-token` and `--report` replace only what they wrote before.

Either is easily taken for a flag, as in `--per-token *.jsonl`, which must not cost the first file.
"""

from __future__ import annotations

import errno
import re
from pathlib import Path

from lsazip.system.new_file import is_standard_output

_PEEK_BYTES = 1 << 13
_TOKEN_ROWS = re.compile(
    rb"(file,)?(record,)?position,(offset,)?token,"
    rb'|\{("file": ".*", )?("record": \d+, )?"position": \d+, ("offset": \d+, )?"token": '
    rb"|\x93NUMPY(?s:.{4})\{'descr': \[\('position', "
)
_FOOTER = b"<footer>Made by lsazip "


def check_replaceable(per_token: str | None = None, report: str | None = None) -> None:
    if per_token and (head := _peek(per_token)) and not _TOKEN_ROWS.match(head):
        raise _in_the_way(per_token, "--per-token")
    if report and (tail := _peek(report, at_end=True)) and _FOOTER not in tail:
        raise _in_the_way(report, "--report")


def _peek(name: str, at_end: bool = False) -> bytes:
    if name == "-" or is_standard_output(name) or not (path := Path(name)).is_file():
        return b""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _PEEK_BYTES, 0) if at_end else 0)
        return file.read(_PEEK_BYTES)


def _in_the_way(name: str, option: str) -> FileExistsError:
    cause = f"{option} would replace this file, which it did not write: name another, or remove it"
    return FileExistsError(errno.EEXIST, cause, name)
