"""Imports run one way, in Python and in Cython, as docs/internals/architecture.md says."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import lsazip
from lsazip.codecs import table

PACKAGE = Path(lsazip.__file__).parent
# From the bottom up. A package may use those in earlier rows.
LAYERS = [
    "system",
    "priors tokenizers",
    "predictors",
    "codecs",
    "archive",
    "text",
    "estimation ngrams",
    "training",
    "dictionaries scoring simulation",
    "paper",
    "report",
    "cli integrations analysis",
]
MAY_USE = {
    package: set(" ".join(LAYERS[:height]).split())
    for height, row in enumerate(LAYERS)
    for package in row.split()
}
CORE = Path(__file__).resolve().parents[1] / "cython_ext"
CORE_MAY_USE = {
    "runtime": "",
    "counting": "runtime",
    "lsa": "runtime counting",
    "coding": "runtime counting",
    "mixing": "runtime",
    "ctw": "runtime counting coding",
    "codecs": "runtime mixing",
    "encoders": "runtime mixing codecs",
    "tokenize": "runtime",
    "lookup": "runtime tokenize",
    "ngrams": "runtime counting lsa lookup",
}


def layers_used(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        names = []
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            names = [f"{node.value.id}.{node.attr}"]
        for package, part, *_ in (name.split(".") for name in names if "." in name):
            if package == "lsazip":
                yield lsazip._HOME_OF.get(part, part).partition(".")[0]


def test_no_layer_reaches_up():
    wrong = set()
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0]
        if not layer.startswith("__"):
            allowed = {layer, *MAY_USE.get(layer, ())}
            used = set(layers_used(path)) & MAY_USE.keys()
            wrong |= {f"{path.relative_to(PACKAGE)} uses {other}" for other in used - allowed}
    assert wrong == {"shown.py uses report"}  # which says why


def core_folders_used(path):
    package = path.relative_to(CORE).parts[:-1]
    text = path.read_text("utf-8")
    for dots, name in re.findall(r"^\s*from (\.+)(\w*)", text, re.MULTILINE):
        yield (*package[: len(package) + 1 - len(dots)], name)[0]
    yield from re.findall(r"lsazip\._core\.(\w+)", text)
    yield from re.findall(r'(?:extern from|#include) "(\w+)/', text)
    packages = re.findall(r"(?:from|import) lsazip\.(\w+)", text)
    yield from (f"lsazip.{name}" for name in packages if name in MAY_USE)


def test_no_folder_of_the_core_reaches_up():
    wrong, seen = set(), set()
    for path in CORE.rglob("*.*"):
        folder = path.relative_to(CORE).parts[0]
        imports = set(core_folders_used(path))
        seen |= imports
        used = imports - {folder, *CORE_MAY_USE[folder].split()}
        wrong |= {f"{path.relative_to(CORE)} uses {other}" for other in used}
    assert not wrong
    assert {"runtime", "mixing", "codecs"} <= seen


def test_only_encoders_and_trainers_import_an_encoder_at_the_top():
    for path in PACKAGE.rglob("*.py"):
        if not {"encoder", "encoder.py", "trainer", "training"} & set(
            path.relative_to(PACKAGE).parts
        ):
            top = re.findall(r"^(?:from|import) .*", path.read_text("utf-8"), re.MULTILINE)
            assert not [line for line in top if re.search(r"\.encoders?\b", line)], path


def test_decoding_loads_no_encoder(tmp_path):
    text = Path(ast.__file__).read_bytes()
    names = [entry.name for entry in table.CODECS] + ["lsa"]
    archives = [lsazip.compress(text[:size], name) for name in names for size in (999, None)]
    (tmp_path / "all.lsz").write_bytes(b"".join(archives))
    script = """import lsazip, sys
lsazip.open(sys.argv[1]).read()
model = lsazip.predictor("mix", alphabet=5)
assert lsazip.decode(bytes.fromhex(sys.argv[2]), model).tolist() == [1, 2, 1]
print(*sys.modules)"""
    stream = lsazip.encode([1, 2, 1], lsazip.predictor("mix", alphabet=5))
    command = [sys.executable, "-c", script, tmp_path / "all.lsz", stream.hex()]
    loaded = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    assert "lsazip.codecs.counted" in loaded
    assert not [name for name in loaded if name.startswith("lsazip") and ".encoder" in name]


def test_every_public_name_loads_and_is_typed():
    tree = ast.parse((PACKAGE / "__init__.py").read_text("utf-8"))
    typed = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}
    assert typed == set(lsazip.__all__)
    assert all(getattr(lsazip, name).__doc__ for name in typed)
