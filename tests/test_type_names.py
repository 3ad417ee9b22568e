"""A type's name has one meaning in the whole source, so a reader can search for it."""

import re
from collections import defaultdict

from import_graph import CORE, PACKAGE

CYTHON = r"^(?:(?:cdef )?class|c(?:p|type)?def (?:packed )?(?:struct|enum|union|fused)) ([A-Z]\w*)"
DEFINITION = {
    ".py": r"^(?:class ([A-Z]\w*)|([A-Z][a-z]\w*)(?:: TypeAlias)? = (?!TypeVar|ParamSpec))",
    ".pyx": CYTHON,
    ".pxd": CYTHON,
    ".h": r"^(?:typedef .*)?\} ([A-Z]\w*);",
}
COPY_ANOTHER_INTERFACE = {PACKAGE / "kenlm.py", CORE / "lookup" / "kenlm_view.pyx"}


def modules_by_type():
    found = defaultdict(set)
    for path in {*PACKAGE.rglob("*.py"), *CORE.rglob("*.*")} - COPY_ANOTHER_INTERFACE:
        for match in re.finditer(DEFINITION[path.suffix], path.read_text("utf-8"), re.MULTILINE):
            found[match[match.lastindex]].add(path.with_suffix(""))
    return found


def test_no_type_name_is_defined_twice():
    found = modules_by_type()
    assert {"Prior", "Floats", "BitCoder", "SlotTable", "InstructionSet"} <= found.keys()
    assert not {name: modules for name, modules in found.items() if len(modules) > 1}
