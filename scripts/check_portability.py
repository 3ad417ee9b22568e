"""Builds the core in several ways, and fails unless they all write the same bytes. For Linux.

See docs/internals/portability.md.
"""

import argparse
import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from builds import ROOT, build

BUILDS = {
    "gcc-O0": {"CC": "gcc", "LSAZIP_OPTIMISATION": "-O0"},
    "gcc-native": {"CC": "gcc", "LSAZIP_OPTIMISATION": "-O3 -march=native"},
    "clang": {"CC": "clang", "LSAZIP_OPTIMISATION": "-O3 -march=native"},
    "no-simd": {"CC": "gcc", "LSAZIP_OPTIMISATION": "-O1 -DLSAZIP_NO_SIMD -funsigned-char"},
}
NO_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2,-AVX512F"}


def fingerprints(
    python: list[str], environment: dict[str, str], files: list[str]
) -> dict[str, str]:
    command = [*python, str(ROOT / "tests" / "fingerprints.py"), *files]
    found = json.loads(subprocess.check_output(command, env=environment))
    if not found["package"].startswith(environment["PYTHONPATH"]):
        sys.exit(f"Python imported {found['package']}, which is not the build under test")
    print(f"kernels: {', '.join(found['kernels'])}", end="; ")
    return found["hashes"]


def build_for_arm64(root: Path) -> tuple[list[str], dict[str, str]]:
    """The command and the environment that run a cross-compiled core on the Python in `root`."""
    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    environment = build(
        "arm64",
        CC="aarch64-linux-gnu-gcc",
        LDSHARED="aarch64-linux-gnu-gcc -shared",
        CFLAGS=f"-I{root}/usr/include/{python} -idirafter {root}/usr/include",
        SETUPTOOLS_EXT_SUFFIX=".so",
    )
    return ["qemu-aarch64", "-L", str(root), f"{root}/usr/bin/{python}"], environment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="more files to compress with each build")
    parser.add_argument("--builds", nargs="+", choices=BUILDS, default=list(BUILDS))
    parser.add_argument("--arm64", type=Path, metavar="ROOT", help="a folder with an arm64 Python")
    parser.add_argument("--installed", action="store_true", help="also check the installed build")
    arguments = parser.parse_args()

    runs = {name: ([sys.executable], build(name, **BUILDS[name])) for name in arguments.builds}
    if arguments.installed:
        packages = {"PYTHONPATH": sysconfig.get_paths()["platlib"]}
        runs["installed"] = [sys.executable], os.environ | packages
    last = list(runs)[-1]
    runs[f"{last}, no FMA in glibc"] = [sys.executable], runs[last][1] | NO_FMA
    if arguments.arm64:
        runs["arm64"] = build_for_arm64(arguments.arm64.resolve())

    expected, failed = None, False
    for name, (python, environment) in runs.items():
        found = fingerprints(python, environment, arguments.files)
        expected = expected or found
        different = [case for case in found if found[case] != expected[case]]
        print(f"{name}: {len(found)} outputs, {len(different)} differ", *different, sep="\n  ")
        sys.stdout.flush()
        failed |= bool(different)
    sys.exit(failed)


if __name__ == "__main__":
    main()
