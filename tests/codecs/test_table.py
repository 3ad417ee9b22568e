"""Wire ids and names, and the levels that choose among them."""

import itertools
import random

import pytest

from lsazip.codecs import table
from lsazip.codecs.levels import choose_level
from lsazip.codecs.model_names import spell
from lsazip.predictors.registry import parse_settings

PREDICTORS = [
    *("laplace", "kt", "braess-sauer", "ristad", "good-turing", "absolute-discount", "lsa"),
    *(f"add:beta={beta}" for beta in (1e-12, 1.5e-5, 0.001, 1, 1e12)),
    *("lsa:depth=0", "lsa:depth=200,pooling=off", "lsa:pooling=off", "lsa:min-depth=3"),
    *("lsa:max-depth=9", "lsa:min-depth=0,max-depth=200,pooling=off"),
]
CONTEXTS = [(0, None), (8, "chain"), (2, "all"), (1, "top:1000000"), (1, "online")]


def test_ids_and_names_are_distinct_and_load():
    assert len({entry.id for entry in table.CODECS}) == len(table.CODECS)
    for entry in table.CODECS:
        codec = table.by_id(entry.id)
        assert codec is table.by_name(entry.name)
        assert (table.id_of(codec), codec.name) == (entry.id, entry.name)
    assert table.by_id(0) is None


def test_every_count_based_model_has_a_name_that_gives_it_back():
    for predictor, contexts, alphabet in itertools.product(PREDICTORS, CONTEXTS, (None, 1, 2**32)):
        settings = parse_settings(predictor, *contexts, alphabet)
        assert table.by_name(spell(settings)).settings == settings


@pytest.mark.parametrize(
    "name",
    [
        *("", "LSA", "lsa ", "lsa\n", "lsa:", "lsa,pooling=off", "lsa:pooling=on", "lsa:depth=03"),
        *("lsa:depth=201", "lsa:depth=1,min-depth=1", "lsa:max-depth=1,min-depth=2", "add"),
        *("add:beta=1", "add:beta=0.10", "add:beta=1e-13", "kt order=1", "kt alphabet=0"),
        *("kt order=33 contexts=chain", "kt order=2 contexts=top:5", "kt order=1 contexts=online"),
        *("mix order=1 contexts=chain", "mix:effort=full", "empirical-bayes", "kt alphabet=٣"),
    ],
)
def test_any_other_spelling_is_unknown(name):
    assert table.by_name(name) is None


def test_a_name_that_is_accepted_is_canonical():
    draw, accepted = random.Random(1), 0
    pieces = [":", ",", "depth=2", "min-depth=2", "max-depth=7", "pooling=off", "0", " alphabet=5"]
    for _ in range(20_000):
        name = "lsa" + "".join(draw.choices(pieces, k=draw.randint(1, 6)))
        if codec := table.by_name(name):
            accepted += 1
            assert spell(parse_settings(*codec.settings)) == name
    assert accepted > 100


def test_an_alphabet_beside_mix_is_kept_in_the_name():
    assert choose_level(fast=True, alphabet=9).codecs[0].name == "mix:effort=fast alphabet=9"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("fields", {"order": 2}, "fields takes no --order"),
        ("english:effort=fast", {}, "takes -p english or english:effort=best"),
        ("llm:prior=x", {}, "by -D PATH"),
    ],
)
def test_a_codec_that_is_no_predictor_says_what_it_takes(name, options, message):
    with pytest.raises(ValueError, match=message):
        choose_level(name, **options)


def test_presets_are_the_named_levels():
    assert choose_level(preset=0) == choose_level(preset=1) == choose_level(fastest=True)
    assert choose_level(preset=2) == choose_level(fast=True) != choose_level()
    assert choose_level(preset=6) == choose_level()
    assert choose_level(preset=9) == choose_level(best=True)


@pytest.mark.parametrize(
    "options", [{"fast": True, "best": True}, {"preset": 10}, {"predictor": "kt", "preset": 6}]
)
def test_contradictions_are_refused(options):
    with pytest.raises(ValueError, match=r"only one|preset"):
        choose_level(**options)
