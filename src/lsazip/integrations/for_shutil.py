"""shutil.make_archive(name, "lsztar", ...) and shutil.unpack_archive("x.tar.lsz")."""

from __future__ import annotations

import shutil
import sys
import tarfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsazip.integrations.for_tarfile import open_tar
from lsazip.system.new_file import is_unfinished, open_output

FORMAT, SUFFIX, DESCRIPTION = "lsztar", ".tar.lsz", "lsazip'ed tar-file"


def install() -> None:
    shutil.register_archive_format(FORMAT, _pack, description=DESCRIPTION)
    shutil.register_unpack_format(FORMAT, [SUFFIX], _unpack, description=DESCRIPTION)


def _pack(
    base_name: str,
    base_dir: str,
    owner: str | None = None,
    group: str | None = None,
    dry_run: bool = False,
    **_: object,
) -> str:
    name = f"{base_name}{SUFFIX}"
    ownership = _ownership(owner, group)

    def admit(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        for field, value in ownership.items():
            setattr(member, field, value)
        return None if is_unfinished(member.name) else member  # the output may lie in `base_dir`

    if not dry_run:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with open_output(name) as file, open_tar(tarfile.TarFile, name, "w", file) as tar:
            tar.add(base_dir, filter=admit)
    return name


def _ownership(owner: str | None, group: str | None) -> dict[str, object]:
    """The fields of a member for them. As in shutil's own formats, an unknown name is ignored."""
    fields: dict[str, object] = {}
    if sys.platform != "win32":
        import grp
        import pwd

        with suppress(KeyError):
            fields |= {"uid": pwd.getpwnam(owner).pw_uid, "uname": owner} if owner else {}
        with suppress(KeyError):
            fields |= {"gid": grp.getgrnam(group).gr_gid, "gname": group} if group else {}
    return fields


def _unpack(filename: str, extract_dir: str, **options: Any) -> None:
    try:
        tar = open_tar(tarfile.TarFile, filename)
    except tarfile.ReadError as error:
        raise shutil.ReadError(f"{filename}: {error}") from error
    with tar:
        # Python's default from 3.14 on, which writes nothing outside the folder.
        tar.extraction_filter = getattr(tarfile, "data_filter", None)
        tar.extractall(extract_dir, **options)
