"""Imports run one way, as docs/internals/architecture.md says."""

import ast
from pathlib import Path

import lsazip

PACKAGE = Path(lsazip.__file__).parent
# From the bottom up. A package may use those in earlier rows.
LAYERS = [
    "system",
    "priors",
    "models",
    "codecs",
    "archive",
    "text",
    "estimation",
    "training",
    "scoring simulation",
    "paper",
    "report",
    "cli integrations",
]
MAY_USE = {
    package: set(" ".join(LAYERS[:height]).split())
    for height, row in enumerate(LAYERS)
    for package in row.split()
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
    assert not wrong


def test_every_public_name_loads_and_is_typed():
    tree = ast.parse((PACKAGE / "__init__.py").read_text("utf-8"))
    typed = {node.asname for node in ast.walk(tree) if isinstance(node, ast.alias) and node.asname}
    assert typed == set(lsazip.__all__)
    assert all(getattr(lsazip, name).__doc__ for name in typed)
