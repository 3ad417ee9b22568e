"""Runs the manual's sessions in a shell, and compares their output with the page."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[1] / "docs"
PAGES = sorted(page.name for page in DOCS.glob("*.md") if "```console" in page.read_text("utf-8"))


@pytest.mark.skipif(os.name != "posix", reason="the commands are for a POSIX shell")
@pytest.mark.parametrize("name", PAGES)
def test_the_commands_print_what_the_page_shows(name, tmp_path):
    page = (DOCS / name).read_text("utf-8")
    sessions = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = {**os.environ, "PATH": path, "XDG_CACHE_HOME": str(tmp_path), "COLUMNS": "100"}
    for step in re.split(r"^\$ ", sessions, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command}: {done.stderr}"
        if shown:
            assert done.stdout == shown, command
    if "report.html" in sessions:
        assert "Where the bits go" in (tmp_path / "report.html").read_text("utf-8")
