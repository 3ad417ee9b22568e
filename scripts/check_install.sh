#!/usr/bin/env bash
# Install the last commit from its sdist, from the wheel built from that sdist, and from a git URL,
# each in a fresh environment outside the checkout, and use it. PYTHON chooses the interpreter.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
unset PYTHONPATH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone -q "$repository" source  # so that no earlier build can supply what the sdist lacks
first_job=$(grep -m1 -o '\.venv/bin/lsazip .*' source/README.md)

check_files() {
    .venv/bin/python - "$work/source" <<'PYTHON'
import sys
from importlib.metadata import files
from pathlib import Path

source = Path(sys.argv[1])
shipped = {str(file): file for file in files("lsazip")}
wanted = {}
for notice in ("LICENSE", "NOTICE"):
    (name,) = (name for name in shipped if name.endswith(f"/licenses/{notice}"))
    wanted[name] = source / notice
for name in ("lsazip/py.typed", "lsazip/_core/lsa/density.bin"):
    wanted[name] = source / "src" / name
for folder, package in (("src/lsazip", "lsazip"), ("corpora", "lsazip/_corpora")):
    for path in (source / folder).rglob("*.*"):
        wanted[f"{package}/{path.relative_to(source / folder)}"] = path
for name, path in wanted.items():
    if name not in shipped or shipped[name].read_binary() != path.read_bytes():
        sys.exit(f"{name} is missing from the installation, or differs")
print(f"all {len(wanted)} files are there")
PYTHON
}

check_install() (
    echo "== from the $1"
    mkdir "$1" && cd "$1"
    "$python" -m venv .venv
    .venv/bin/pip install -q "$2"
    check_files
    cp "$work/source/README.md" .
    bash -c "$first_job"
    .venv/bin/lsazip compress "$work/source/README.md" -o readme.lsz
    .venv/bin/lszcat readme.lsz | cmp - "$work/source/README.md"
    .venv/bin/lsazip decompress readme.lsz
    cmp readme "$work/source/README.md"
    .venv/bin/lsazip -9c "$work/source/LICENSE" >licence.lsz
    .venv/bin/lsazip info licence.lsz | grep -q english:effort=best
    .venv/bin/lszcat licence.lsz | cmp - "$work/source/LICENSE"
)

echo "== building"
"$python" -m venv builder
builder/bin/pip install -q build
builder/bin/python -m build --outdir dist source >build.log 2>&1 || { tail -n 40 build.log; exit 1; }
ls dist

check_install wheel "$work"/dist/*.whl
check_install sdist "$work"/dist/*.tar.gz
check_install repository "git+file://$work/source"
echo "== all three work"
