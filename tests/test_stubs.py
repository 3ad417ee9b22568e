"""The core's .pyi files say what its modules really offer."""

import ast
import re
import subprocess
import sys

import pytest
from import_graph import CORE, PACKAGE

STUBS = sorted((PACKAGE / "_core").rglob("*.pyi"))
# Cython shows no signature for a constructor, so the second test reads those from the source.
# A stub need not repeat that its class is final, or that it has a layout of its own in C.
BESIDE_THE_POINT = re.compile(r"\.__init__ is inconsistent|@final|@disjoint_base")


def test_stubtest_finds_nothing_wrong():
    pytest.importorskip("mypy")
    modules = [".".join(stub.relative_to(PACKAGE.parent).with_suffix("").parts) for stub in STUBS]
    options = ["--concise", "--ignore-missing-stub", "--mypy-config-file", "pyproject.toml"]
    command = [sys.executable, "-m", "mypy.stubtest", *options, *modules]
    done = subprocess.run(command, cwd=CORE.parent, capture_output=True, text=True)
    complaints = (done.stdout + done.stderr).splitlines()
    assert [line for line in complaints if not BESIDE_THE_POINT.search(line)] == []


def cython_constructors(source):
    """For each class that has a constructor: its parameters, and whether each has a default."""
    for part in re.split(r"^cdef class ", source, flags=re.MULTILINE)[1:]:
        if found := re.search(r"^    def __c?init__\((.*?)\):", part, re.MULTILINE | re.DOTALL):
            parameters = re.sub(r"\[.*?\]|\(.*?\)| not None", "", found[1]).split(",")
            named = [re.search(r"(\w+)\s*(=.*)?$", each.strip()) for each in parameters]
            yield re.match(r"\w+", part)[0], [(each[1], bool(each[2])) for each in named if each]


def stub_constructors(source):
    for node in ast.parse(source).body:
        for method in node.body if isinstance(node, ast.ClassDef) else ():
            if getattr(method, "name", None) == "__init__":
                given = method.args
                defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
                pairs = zip(
                    given.args + given.kwonlyargs, defaults + given.kw_defaults, strict=True
                )
                yield node.name, [(each.arg, default is not None) for each, default in pairs]


def test_constructors_have_the_parameters_of_their_sources():
    wrong, n_checked = [], 0
    for stub in STUBS:
        path = CORE / stub.relative_to(PACKAGE / "_core").with_suffix(".pyx")
        source = path.read_text("utf-8")
        real = dict(cython_constructors(source))
        for name, parameters in stub_constructors(stub.read_text("utf-8")):
            if name not in real and f"cdef class {name}(" in source:
                continue  # it inherits its constructor from another module
            n_checked += 1
            if parameters != real.get(name):
                wrong.append(f"{stub.name}: {name} takes {real.get(name)}, not {parameters}")
    assert n_checked and wrong == []
