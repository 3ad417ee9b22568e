"""The compiled rules. Lines are added here, and a name never changes its meaning."""

from __future__ import annotations

from lsazip.predictors.frozen.entry import Entry
from lsazip.predictors.frozen.lsa_options import LSA_OPTIONS
from lsazip.predictors.frozen.options import Keywords, Option, OptionValues, choice


def _check_add(values: OptionValues) -> None:
    if not values:
        raise ValueError("add needs its constant, as in add:beta=0.1")


def _classical(name: str) -> Entry:
    return Entry(f"lsazip._core.counting.classical_rules:{name}", portable=True)


def _rule(home: str, **options: Option) -> Entry:
    known = {key.replace("_", "-"): option for key, option in options.items()}
    return Entry(f"lsazip._core.counting.{home}", options=Keywords(known), portable=True)


def number(least: float, most: float, default: float | None = None) -> Option:
    expected = f"a number from {least:g} to {most:g}"
    # Adding 0 turns -0 into 0, so that each value has one spelling.
    return Option(lambda text: float(text) + 0, lambda x: least <= x <= most, expected, default)


_DISCOUNTS = Option(
    lambda text: text.lower() if text.isalpha() else float(text),
    lambda x: x in ("modified", "single") if isinstance(x, str) else 0.01 <= x <= 0.99,
    "modified, single or a number from 0.01 to 0.99",
    "modified",
)
_BETA = Option(float, lambda beta: 1e-12 <= beta <= 1e12, "a number from 1e-12 to 1e12")
_ADD = _classical("AddConstant")

RULES = {
    "add": _ADD._replace(options=Keywords({"beta": _BETA}, _check_add)),
    "laplace": _ADD._replace(fixed={"beta": 1.0}),
    "kt": _ADD._replace(fixed={"beta": 0.5}),
    "braess-sauer": _classical("BraessSauer"),
    "ristad": _classical("Ristad"),
    "good-turing": _classical("GoodTuring"),
    "absolute-discount": _classical("AbsoluteDiscount"),
    "kneser-ney": _rule("kneser_ney:KneserNey", discount=_DISCOUNTS),
    "witten-bell": _rule("witten_bell:WittenBell", update_exclusion=choice("off", "on")),
    "pitman-yor": _rule(
        "pitman_yor:PitmanYor", discount=number(0.01, 0.99), strength=number(0, 1e6)
    ),
    "ppm": _rule("ppm:Ppm", escape=choice("d", "c"), update_exclusion=choice("on", "off"))._replace(
        interpolates=False
    ),
    "lsa": Entry("lsazip._core.lsa.lsa_rule:LsaRule", options=LSA_OPTIONS, portable=True),
}
