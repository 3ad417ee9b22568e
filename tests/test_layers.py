"""Imports run one way, in Python and in Cython, as docs/internals/architecture.md says."""

import ast
import re
import subprocess
import sys
from fnmatch import filter as fnmatch_all
from pathlib import Path

from import_graph import CORE, PACKAGE, circles, import_graph, python_references, resolve

import lsazip
from lsazip.codecs import table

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
    "models",
    "loading",
    "kenlm",
    "dictionaries scoring simulation",
    "filtering paper",
    "report",
    "cli integrations",
]
MAY_USE = {
    package: set(" ".join(LAYERS[:height]).split())
    for height, row in enumerate(LAYERS)
    for package in row.split()
}
CORE_MAY_USE = {
    "runtime": "",
    "counting": "runtime",
    "lsa": "runtime counting",
    "coding": "runtime counting",
    "mixing": "runtime",
    "ctw": "runtime counting coding",
    "transformer": "runtime mixing",
    "codecs": "runtime mixing transformer",
    "encoders": "runtime mixing codecs",
    "search": "runtime",
    "tokenize": "runtime",
    "lookup": "runtime tokenize codecs",
    "ngrams": "runtime counting lsa lookup",
}


def imports():
    graph = dict(import_graph())
    # An f-string could name it, but it is no command.
    graph["lsazip.cli.main"] = graph["lsazip.cli.main"] - {"lsazip.cli.start"}
    return graph


def test_every_way_of_importing_is_seen():
    source = """
import lsazip.a
from lsazip import b
if TYPE_CHECKING:
    from lsazip.c import C
def late(name):
    load("lsazip.d:D"), import_module(f"lsazip.e.{name}"), lsazip.compress
    print("lsazip.f is only a word here", f"so is lsazip.{name}")
"""
    modules = {f"lsazip.{name}" for name in ("a", "b", "c", "d", "e.one", "e.two", "f")}
    seen = {resolve(name, modules) for name in python_references(source, modules)}
    assert seen == modules - {"lsazip.f"} | {lsazip.compress.__module__}
    graph = {"a": {"b"}, "b": {"c"}, "c": {"a", "d"}, "d": {"e"}, "e": {"d"}, "f": {"a"}}
    assert circles(graph) == [["a", "b", "c"], ["d", "e"]]
    assert "lsazip._core.runtime.buffer" in import_graph()["lsazip._core.runtime.int_map"]


def test_no_imports_run_in_a_circle():
    graph = imports()
    ties = [
        f"{user} uses {used}"
        for circle in circles(graph)
        for user in circle
        for used in sorted(graph[user].intersection(circle))
    ]
    assert not ties, "\n".join(ties)


def test_no_layer_reaches_up():
    wrong = []
    for user, used in imports().items():
        layer = user.split(".")[1]
        above = MAY_USE.keys() - {layer, *MAY_USE.get(layer, ())}
        if layer != "__main__":
            wrong += [f"{user} uses {module}" for module in used if module.split(".")[1] in above]
    assert not wrong


def test_the_container_knows_no_particular_codec():
    graph = import_graph()
    used = set().union(*(graph[module] for module in fnmatch_all(graph, "lsazip.archive.*")))
    assert set(fnmatch_all(used, "lsazip.codecs.*")) == {
        f"lsazip.codecs.{name}" for name in ("codec", "levels", "table")
    }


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
    names = [entry.name for entry in table.CODECS if entry.name != "llm"] + ["lsa"]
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
