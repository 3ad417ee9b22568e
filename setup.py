"""Builds cython_ext/**/NAME.pyx into lsazip._core.NAME."""

import os
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup

CHECKED = os.environ.get("LSAZIP_BOUNDS_CHECKS") == "1"
STAGE = Path("build", "checked" if CHECKED else "cython")
CORE = STAGE / "lsazip" / "_core"
SHARED = "lsazip._core._cython"  # Cython's memoryview code, compiled once for all modules

# A fused multiply-add rounds differently, and archives must decode on every machine.
EXACT_FLOATS = ["-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"]
FLAGS = ["/fp:strict"] if sys.platform == "win32" else EXACT_FLOATS
# Many Pythons are built with -O2, which leaves the hot loops unvectorised.
os.environ.setdefault("CFLAGS", "-O3 -DNDEBUG -fwrapv")


def stage_sources() -> None:
    """Cython finds modules by package path, while the folders of cython_ext only group them."""
    CORE.mkdir(parents=True, exist_ok=True)
    sources = {path.name: path for path in Path("cython_ext").glob("*/*")}
    for staged in CORE.iterdir():
        if staged.suffix != ".c" and staged.name not in sources:
            staged.unlink()
    for source in sources.values():
        shutil.copy2(source, CORE)


def extension(name: str, source: Path) -> Extension:
    return Extension(name, [str(source)], include_dirs=[str(CORE)], extra_compile_args=FLAGS)


stage_sources()
modules = [extension(f"lsazip._core.{path.stem}", path) for path in sorted(CORE.glob("*.pyx"))]
setup(
    packages=[*find_packages("src"), "lsazip._corpora"],
    package_dir={"": "src", "lsazip._corpora": "corpora"},
    package_data={"": ["py.typed", "*.pyi", "*.bin", "*.toml", "*.css", "*.csv"]},
    include_package_data=False,
    options={"build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(
        [*modules, extension(SHARED, CORE / "_cython.c")],
        include_path=[str(STAGE)],
        shared_utility_qualified_name=SHARED,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
        },
    ),
)
