"""Zeros between and after archives, as tar and tapes leave them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from archive_kit import prose
from frozen_kit import contents

import lsazip


@pytest.mark.parametrize("zeros", [1, 3, 512, 3_000_000])
def test_zeros_are_padding(zeros):
    old = contents("good-stored.lsz")
    padded = bytes(zeros).join([old, lsazip.compress(b"new"), b""])
    assert lsazip.decompress(padded) == lsazip.decompress(old) + b"new"
    for wrong in (bytes(zeros), bytes(zeros) + old, padded + b"\1"):
        with pytest.raises(lsazip.DamagedError):
            lsazip.decompress(wrong)


@pytest.mark.parametrize("tar", ["tar", "bsdtar"])
@pytest.mark.parametrize("target", ["-", "book.tar.lsz"])
def test_what_tar_writes(tmp_path, tar, target):
    folder = Path(sys.executable).parent
    if not shutil.which(tar) or not (folder / "lsazip").exists():
        pytest.skip(f"needs {tar} and the lsazip command")
    environment = {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}

    def run(*arguments, input=None, program="lsazip"):
        command = [tar, f"--use-compress-program={program}", *arguments]
        return subprocess.check_output(command, input=input, cwd=tmp_path, env=environment)

    (tmp_path / "book").write_bytes(prose(3000))
    archive = run("-cf", target, "book") or (tmp_path / target).read_bytes()
    assert prose(3000) in lsazip.decompress(archive)
    program = "lsazip" if tar == "tar" else "lsazip -d"  # bsdtar does not add the -d
    assert run("-xOf", target, input=archive, program=program) == prose(3000)
