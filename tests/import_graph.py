"""Reads who imports whom from the sources, in Python and in Cython, without running them."""

import ast
import fnmatch
import re
from functools import cache
from pathlib import Path

import lsazip

PACKAGE = Path(lsazip.__file__).parent
CORE = Path(__file__).resolve().parents[1] / "cython_ext"


def module_name(path):
    """A .pxd counts as a module of its own, so it keeps its suffix."""
    if path.is_relative_to(CORE):
        name = ".".join(["lsazip._core", *path.relative_to(CORE).parts])
    else:
        name = ".".join(["lsazip", *path.relative_to(PACKAGE).parts])
    return name.removesuffix(".pyx").removesuffix(".py").removesuffix(".__init__")


def python_references(source, modules):
    """Dotted names in imports of any kind, in `lsazip.NAME`, and in strings such as "module:name".

    An f-string of that form stands for every module that it could name.
    """
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            yield f"{node.value.id}.{node.attr}"
        elif isinstance(node, ast.JoinedStr):
            text = "".join(p.value if isinstance(p, ast.Constant) else "*" for p in node.values)
            if re.fullmatch(r"lsazip\.[\w.:*]+", text):
                yield from fnmatch.filter(modules, text.partition(":")[0])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from re.findall(r"\A(lsazip(?:\.\w+)+)(?::[\w.]*)?\Z", node.value)


def cython_references(source, module):
    """A .pyx needs the modules behind the .pxd files that it names; a .pxd needs only those."""
    yield from re.findall(r"^\s*(?:from|import) (lsazip[\w.]*)", source, re.MULTILINE)
    package = module.removesuffix(".pxd").split(".")
    for dots, name in re.findall(r"^from (\.+)([\w.]+) cimport", source, re.MULTILINE):
        target = ".".join([*package[: -len(dots)], name])
        yield f"{target}.pxd"
        if not module.endswith(".pxd"):
            yield target


def resolve(reference, modules):
    """The module that holds a dotted name, or None if it is not ours or is the package itself."""
    package, _, name = reference.partition(".")
    if package == "lsazip" and name in lsazip._HOME_OF:
        return f"lsazip.{lsazip._HOME_OF[name]}"
    while reference and reference not in modules:
        reference = reference.rpartition(".")[0]
    return reference or None


@cache
def import_graph():
    """What each module uses. The package's own file is left out, since it only lists names."""
    paths = [*PACKAGE.rglob("*.py"), *CORE.rglob("*.pyx"), *CORE.rglob("*.pxd")]
    sources = {module_name(path): path for path in paths if module_name(path) != "lsazip"}
    graph = {}
    for module, path in sources.items():
        source = path.read_text("utf-8")
        if path.suffix == ".py":
            references = python_references(source, sources)
        else:
            references = [*cython_references(source, module), f"{module}.pxd"]
        graph[module] = {resolve(name, sources) for name in references} - {None, module}
    return graph


def circles(graph):
    """The largest sets of modules in which each leads to every other."""
    reached = {}
    for start in graph:
        seen, pending = set(), [start]
        while pending:
            fresh = graph[pending.pop()] - seen
            seen |= fresh
            pending += fresh
        reached[start] = seen
    found = {frozenset(b for b in reached[a] if a in reached[b]) for a in graph}
    return sorted(sorted(circle) for circle in found if circle)
