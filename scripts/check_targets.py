"""Compiles the core for other processors and systems, to find code that only they would miss.

    pip install ziglang setuptools cython
    python scripts/check_targets.py [TARGET...]

Nothing is linked or run, so Zig's clang and this Python's headers are enough. For Linux.
"""

import os
import runpy
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from builds import ROOT

TARGETS = ["aarch64-linux-gnu", "aarch64-linux-musl", "aarch64-macos", "x86_64-macos"]
COMPILER = [sys.executable, "-m", "ziglang", "cc", "-O0", "-S", "-emit-llvm"]


def errors(target: str, source: str, core: Path) -> str:
    folders = [f"-I{core}", f"-I{sysconfig.get_paths()['include']}"]
    with TemporaryDirectory() as folder:
        command = [*COMPILER, "-target", target, *folders, source, "-o", f"{folder}/out.ll"]
        done = subprocess.run(command, capture_output=True, text=True)
    return f"{target}, {source}:\n{done.stderr}" if done.returncode else ""


def main(targets: list[str]) -> None:
    os.chdir(ROOT)
    setup = runpy.run_path("setup.py")
    sources = [module.sources[0] for module in setup["extensions"]()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda job: errors(*job, setup["CORE"]), product(targets, sources))
        failures = list(filter(None, results))
    print(*failures, f"{len(sources)} modules for {', '.join(targets)}", sep="\n", end=": ")
    print(f"{len(failures)} failed")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main(sys.argv[1:] or TARGETS)
