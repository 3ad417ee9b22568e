"""Builds cython_ext/FOLDER/NAME.pyx into lsazip._core.FOLDER.NAME."""

import os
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

# A fused multiply-add rounds differently, and archives must decode on every machine.
EXACT_FLOATS = ["-ffp-contract=off", "-fno-fast-math", "-fno-math-errno"]
FLAGS = ["/fp:strict"] if sys.platform == "win32" else EXACT_FLOATS
# Many Pythons are built with -O2, which leaves the hot loops unvectorised.
os.environ.setdefault("CFLAGS", "-O3 -DNDEBUG -fwrapv")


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
    return Extension(name, [str(source)], [str(CORE)], depends=headers, extra_compile_args=FLAGS)


stage_sources()
setup(
    packages=[*find_packages("src"), "lsazip._corpora"],
    package_dir={"": "src", "lsazip._corpora": "corpora"},
    package_data={"": ["py.typed", "*.pyi", "*.bin", "*.toml", "*.css", "*.csv"]},
    include_package_data=False,
    options={"build_ext": {"parallel": os.cpu_count()}},
    ext_modules=cythonize(
        [extension(source) for source in [*sorted(CORE.rglob("*.pyx")), CORE / "_cython.c"]],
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
