"""The built-in predictors. Lines are added here, and a name never changes its meaning."""

from __future__ import annotations

from lsazip.predictors.frozen.entry import Entry
from lsazip.predictors.frozen.options import Keywords, choice
from lsazip.predictors.frozen.rules import RULES, number

PREDICTORS = {
    **RULES,
    **{
        name: RULES[name]._replace(profile_bits="lsazip.predictors.add_constant:profile_bits")
        for name in ("add", "laplace", "kt")
    },
    "ctw": Entry(
        learner="lsazip.predictors.ctw:Ctw",
        options=Keywords({"beta": number(0.001, 1000, 0.5)}),
        schemes=(),
        portable=True,
    ),
    "lsa": RULES["lsa"]._replace(
        learner="lsazip.predictors.lsa:new_learner",
        profile_bits="lsazip.predictors.lsa:profile_bits",
        profile_weights="lsazip.predictors.lsa:profile_weights",
    ),
    "empirical-bayes": Entry(
        "lsazip.predictors.empirical_bayes:EmpiricalBayes", max_order=0, schemes=()
    ),
    "mix": Entry(
        learner="lsazip.predictors.mix:Mix",
        options=Keywords({"effort": choice("full", "fast")}),
        max_order=0,
        schemes=(),
        own_contexts=True,
        two_pass=True,
        exchangeable=True,
        portable=True,
    ),
}
