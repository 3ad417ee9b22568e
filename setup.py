"""Builds cython_ext/FOLDER/NAME.pyx into lsazip._core.FOLDER.NAME."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

CHECKED = os.environ.get("LSAZIP_BOUNDS_CHECKS") == "1"
SOURCES = Path("cython_ext")
STAGE = Path("build", "checked" if CHECKED else "cython")
CORE = STAGE / "lsazip" / "_core"
SHARED = "lsazip._core._cython"  # Cython's memoryview code, compiled once for all modules
WORKERS = min(os.cpu_count() or 1, 61)  # the most processes that Windows allows a pool

# These follow CFLAGS, so they win. Many Pythons and distributions give -O2 or nothing, which
# leaves the hot loops slow. scripts/builds.py replaces them to check other builds.
OPTIMISATION = shlex.split(os.environ.get("LSAZIP_OPTIMISATION", "-O3 -DNDEBUG -fwrapv"))
# A fused multiply-add rounds differently, and archives must decode on every machine.
EXACT_FLOATS = ["-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"]
if sys.platform == "win32":  # whose compiler ignores CFLAGS, and always gets /O2
    FLAGS = {"extra_compile_args": ["/fp:strict"]}
else:  # the linker too gets CFLAGS, and with -Ofast it would add code that flushes small floats
    FLAGS = dict.fromkeys(["extra_compile_args", "extra_link_args"], OPTIMISATION + EXACT_FLOATS)


def stage_sources() -> None:
    """Cython finds a module by its package's path, so the sources are mirrored under that."""
    for staged in CORE.rglob("*.*"):
        if staged.suffix != ".c" and not (SOURCES / staged.relative_to(CORE)).exists():
            staged.unlink()
    shutil.copytree(SOURCES, CORE, dirs_exist_ok=True)
    for folder in STAGE.glob("lsazip/**/"):
        (folder / "__init__.py").touch()  # or a change to another folder's .pxd rebuilds nothing


def extension(source: Path) -> Extension:
    name = ".".join(source.relative_to(STAGE).with_suffix("").parts)
    headers = [str(header) for header in CORE.rglob("*.h")]
    return Extension(name, [str(source)], [str(CORE)], depends=headers, **FLAGS)


def extensions() -> list[Extension]:
    """The largest first, so that no core is left alone with one at the end."""
    stage_sources()
    modules = cythonize(
        [extension(source) for source in [*sorted(CORE.rglob("*.pyx")), CORE / "_cython.c"]],
        nthreads=WORKERS if WORKERS > 1 else 0,
        include_path=[str(STAGE)],
        shared_utility_qualified_name=SHARED,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "freethreading_compatible": True,  # see docs/internals/portability.md
        },
    )
    return sorted(modules, key=lambda module: -Path(module.sources[0]).stat().st_size)


if __name__ == "__main__":  # where processes are spawned, each of Cython's imports this file
    os.environ.setdefault("CFLAGS", "")  # in place of Python's own, whose -g slows the build
    setup(
        packages=[*find_packages("src"), "lsazip._corpora"],
        package_dir={"": "src", "lsazip._corpora": "corpora"},
        package_data={"": ["py.typed", "*.pyi", "*.bin", "*.toml", "*.css", "*.csv"]},
        include_package_data=False,
        options={"build_ext": {"parallel": WORKERS}},
        ext_modules=extensions(),
    )
