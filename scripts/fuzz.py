"""Runs tests/fuzzing.py on a build with AddressSanitizer, UBSan and bounds checks. Needs gcc.

python scripts/fuzz.py --seconds 600 --seed 1
python scripts/fuzz.py --seed 1 --case 4711    # one case again
"""

import subprocess
import sys

from builds import ROOT, build

# Without -fwrapv, since not every compiler has it.
SANITIZERS = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"


def sanitized_environment() -> dict[str, str]:
    environment = build(
        "sanitized", CC="gcc", LSAZIP_OPTIMISATION=f"-O1 -g1 {SANITIZERS}", LSAZIP_BOUNDS_CHECKS="1"
    )
    # The sanitizer looks for C++'s runtime at its start, and SentencePiece throws exceptions.
    preloaded = (
        subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
        for name in ("libasan.so", "libstdc++.so.6")
    )
    return environment | {
        "LD_PRELOAD": " ".join(preloaded),
        # Python never frees everything. A small quarantine keeps the memory check meaningful.
        "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=16:allocator_may_return_null=1",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "PYTHONMALLOC": "malloc",  # so that bytes objects get red zones too
    }


if __name__ == "__main__":
    command = [sys.executable, ROOT / "tests" / "fuzzing.py", *sys.argv[1:]]
    sys.exit(subprocess.run(command, env=sanitized_environment()).returncode != 0)
