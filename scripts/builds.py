"""Builds of the package with other compilers and flags, each in its own folder under build/."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(name: str, **variables: str) -> dict[str, str]:
    """Build with these environment variables. Returns an environment that imports the result.

    LSAZIP_OPTIMISATION replaces the flags that setup.py would put after CFLAGS.
    All builds share Cython's C files, and a second call compiles only what has changed.
    """
    folder = ROOT / "build" / "variants" / name
    recipe = folder / "variables.txt"
    same = recipe.exists() and recipe.read_text() == repr(variables)
    command = [sys.executable, "setup.py", "build", f"--build-temp={folder / 'objects'}"]
    command += [f"--build-lib={folder / 'lib'}", *([] if same else ["--force"])]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | variables, capture_output=True)
    if done.returncode:
        sys.exit(f"the {name} build failed:\n{done.stderr.decode(errors='replace')[-4000:]}")
    recipe.write_text(repr(variables))
    return os.environ | {"PYTHONPATH": str(folder / "lib")}
