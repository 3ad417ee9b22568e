"""What keeps the coding path's arithmetic the same everywhere."""

import math
import re
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

import lsazip._core
from lsazip.predictors.frozen.lsa_options import default_max_depth

MODULES = sorted(Path(lsazip._core.__file__).parent.rglob("*.so"))
# These score texts under language models, and feed no coder.
CODE_NOTHING = ("arpa_lines", "kenlm_view", "layout_code", "scanner", "speller", "trie")
INEXACT = re.compile(
    r"(__)?(exp(2|10|m1)?|log(2|10|1p)?|pow|cbrt|hypot|a?(sin|cos|tan)h?|sincos|atan2"
    r"|erfc?|[lt]gamma|fma)[fl]?(_r|_finite)?(@.*)?|_ZGV.*"
)
FUSED = re.compile(r"\s(vfn?m(add|sub)\w+|fn?madd|fn?msub|fml[as])\s")
needs_binutils = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("objdump"), reason="needs GNU binutils"
)


def inexact_imports(library):
    names = subprocess.check_output(["nm", "-D", "--undefined-only", library], text=True).split()
    return list(filter(INEXACT.fullmatch, names))


@needs_binutils
def test_the_core_imports_no_transcendental_function():
    assert inexact_imports(getattr(math, "__file__", sys.executable)), "the check is blind"
    assert MODULES
    coding = [path for path in MODULES if path.name.partition(".")[0] not in CODE_NOTHING]
    assert {path.name: names for path in coding if (names := inexact_imports(path))} == {}


@needs_binutils
def test_the_core_has_no_fused_multiply_add():
    code = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", *MODULES], text=True)
    assert "mul" in code
    assert not FUSED.search(code)


def test_no_libm_can_round_the_default_depth_differently():
    """The one logarithm that the coding path takes from libm is never near a tie."""
    scale = 2 / (1 - Decimal(0.5772156649015329))  # noqa: RUF032
    for depth in range(default_max_depth(2**32)):
        tie = depth + Decimal("0.5")
        below = int((tie / scale).exp())
        assert min(abs(scale * Decimal(d).ln() - tie) for d in (below, below + 1)) > 1e-11
