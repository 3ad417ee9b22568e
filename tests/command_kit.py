"""The command, run in this process and in the current folder."""

import shlex
from pathlib import Path

from archive_kit import prose
from click.testing import CliRunner

from lsazip.cli.main import cli

TEXT = prose(6000)


def call(line, status=0, **options):
    result = CliRunner().invoke(cli, shlex.split(line), catch_exceptions=False, **options)
    assert result.exit_code == status, result.stderr
    return result


def refused(line, cause, status=1):
    """It fails in one line, and changes nothing."""
    before = contents()
    (message,) = call(line, status).stderr.splitlines()
    assert cause in message
    assert contents() == before


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}
