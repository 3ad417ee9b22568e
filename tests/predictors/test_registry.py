import json
import math
from pathlib import Path

import numpy as np
import pytest
import toy_predictors
from click.testing import CliRunner

import lsazip
from lsazip.cli.main import cli
from lsazip.models.numbering import Numbering
from lsazip.predictors import registry
from lsazip.predictors.factory import python_rule
from lsazip.predictors.frozen.predictors import PREDICTORS
from lsazip.predictors.frozen.rules import RULES
from lsazip.predictors.registry import parse_settings

ECHO = "echo:My Files/Doubt,a=b.txt"


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    def install(**entry_points):
        site = tmp_path / "-".join(entry_points)
        (folder := site / f"{site.name.replace('-', '_')}-1.dist-info").mkdir(parents=True)
        (folder / "METADATA").write_text(f"Name: {site.name}\nVersion: 1\n")
        lines = [f"{name} = {target}\n" for name, target in entry_points.items()]
        (folder / "entry_points.txt").write_text("[lsazip.rules]\n" + "".join(lines))
        monkeypatch.syspath_prepend(site)

    install(**toy_predictors.ENTRY_POINTS)
    monkeypatch.chdir(tmp_path)
    Path("My Files").mkdir()
    Path(ECHO.partition(":")[2]).write_text("1")
    Path("a.txt").write_text("tick tock " * 200)
    Path("b.txt").write_text("tock tick " * 5)
    Path("counts.csv").write_text("a,5\nb,2\nc,1\n")
    return install


def run(line, *more):
    return CliRunner().invoke(cli, [*line.split(), *more])


def rows(line, *more):
    result = run(line, *more, "--format", "json")
    assert result.exit_code == 0, result.output or result.exception
    found = json.loads(result.stdout)
    return found if isinstance(found, list) else [found]


def test_a_toy_predictor_in_python():
    model, ids = lsazip.predictor(ECHO, 4, order=20), [1, 2, 3, 0, 0] * 50
    assert (model.name, model.order, model.contexts) == (ECHO, 20, None)
    assert model.distribution().tolist() == [5 / 8, 1 / 8, 1 / 8, 1 / 8]
    assert lsazip.decode(lsazip.encode(ids, model), model).tolist() == ids
    assert model.extend(ids).top(1)[0][0] == 1
    state = model.start()
    assert state.top(1)[0][0] == 0
    assert (state.extend([3, 3]).tokens, model.tokens) == (252, 250)
    assert model.sample(7, seed=0).size == 7


def test_a_toy_predictor_in_measure_and_compare():
    (row,) = rows("measure a.txt --alphabet 50 --order 2 --coded", "-p", ECHO)
    ids = Numbering(50, is_scrambled=True).symbols(np.array([0, 1] * 200, np.uint32))
    expected = lsazip.codelength(ids, lsazip.predictor(ECHO, 50, order=2))
    assert (row["predictor"], row["bits"]) == (ECHO, pytest.approx(expected))
    assert 0 < row["coded_bytes"] - expected / 8 < 17
    outputs = "--per-token t.csv --report r.html"
    assert rows(f"measure b.txt --train a.txt --frozen --order 2 {outputs}", "-p", ECHO)
    assert len(Path("t.csv").read_text().splitlines()) == 11
    ranked = rows("compare a.txt b.txt --order 2 -p kt -p plus -p mix", "-p", ECHO)
    assert {row["predictor"] for row in ranked} >= {"kt", "plus", "mix", ECHO}


@pytest.mark.parametrize(
    "line",
    [
        "measure a.txt --order 2 --coded -p",
        "compare a.txt --contexts online:3 -p",
        "smooth counts.csv --alphabet 9 --method",
        "simulate loss --target zipf:1 --alphabet 20 -n 30 --trials 3 -p",
        "simulate regret --target zipf:1 --alphabet 20 -n 30 --trials 3 -p",
    ],
)
def test_a_toy_rule_gives_the_figures_of_its_built_in_twin(line):
    ours, twins = rows(line, "plus:beta=1"), rows(line, "laplace")
    for row, twin in zip(ours, twins, strict=True):
        figures = {key: value for key, value in twin.items() if isinstance(value, float)}
        assert figures
        assert {key: row[key] for key in figures} == pytest.approx(figures)


@pytest.mark.parametrize(
    ("line", "spec", "message"),
    [
        ("compress a.txt -p", ECHO, "cannot write archives"),
        ("compress a.txt -p", "plus", "cannot write archives"),
        ("smooth counts.csv --alphabet 9 --method", ECHO, "does not smooth counts"),
        ("simulate loss --target zipf:1 --alphabet 20 -n 30 -p", ECHO, "count-based"),
        ("measure a.txt --contexts all -p", ECHO, "takes no --contexts"),
        ("measure a.txt --order 33 -p", ECHO, "from 0 to 32"),
        ("measure a.txt -p", "echo", "needs its path, as in echo:doubt.txt"),
    ],
)
def test_commands_refuse_what_a_predictor_cannot_do(line, spec, message):
    result = run(line, spec)
    assert result.exit_code
    assert message in result.stderr


@pytest.mark.parametrize(
    ("options", "note", "canonical"),
    [
        ("Note=C:\\My Files\\A.txt", "C:\\My Files\\A.txt", "note=C:\\My Files\\A.txt"),
        ("note=a,b/x=1.txt, beta=2", "a,b/x=1.txt", "beta=2,note=a,b/x=1.txt"),
        ('note="a,beta=1",beta=2', "a,beta=1", 'beta=2,note="a,beta=1"'),
        ('note="a,b"', "a,b", "note=a,b"),
        (" note = 007 ", 7, "note=7"),
    ],
)
def test_an_option_may_hold_a_path(options, note, canonical):
    assert parse_settings(f"PLUS:{options}").predictor == f"plus:{canonical}"
    assert python_rule(f"plus:{options}").note == python_rule(f"plus:{canonical}").note == note


def test_built_in_options_have_one_spelling():
    spec = " LSA: Pooling=OFF ,min-depth=02,max-depth=9"
    assert parse_settings(spec).predictor == "lsa:max-depth=9,min-depth=2,pooling=off"
    assert parse_settings("mix:effort=FULL").predictor == "mix"


def test_a_users_rule_outranks_a_later_built_in_only(install, monkeypatch):
    monkeypatch.setitem(PREDICTORS, "later", PREDICTORS["laplace"])
    monkeypatch.setitem(RULES, "later", RULES["laplace"])
    assert lsazip.predictor("later", 2).extend([0]).prob(0) == 2 / 3
    install(later="toy_predictors:Plus", laplace="toy_predictors:Plus")
    assert lsazip.predictor("later", 2).extend([0]).prob(0) == 3 / 4
    assert lsazip.predictor("laplace", 2).extend([0]).prob(0) == 2 / 3
    assert not registry.entry_of("later").portable


@pytest.mark.parametrize("name", ["kneser-ney", "witten-bell", "pitman-yor", "ppm", "ctw", "hf"])
def test_a_users_rule_keeps_the_name_of_a_rival(install, name):
    data = Path("a.txt").read_bytes()
    archive = lsazip.compress(data, "mix" if name == "hf" else name)
    install(**{name: "toy_predictors:Plus"})
    (ours,), (twin,) = (
        rows("measure a.txt --order 2 -p", p) for p in (f"{name}:beta=1", "laplace")
    )
    assert ours["bits"] == pytest.approx(twin["bits"], rel=0.01)
    trained, twin = (lsazip.train(["a b a"], 1, spec) for spec in (name, "kt"))
    assert trained.score("a b") == pytest.approx(twin.score("a b"))
    assert "cannot write archives" in run("compress a.txt -p", name).stderr
    assert lsazip.decompress(archive) == data


def test_a_plugin_that_does_not_load(install):
    install(broken="no_such_module:Rule")
    with pytest.raises(lsazip.LsazipError, match="broken does not load"):
        lsazip.predictor("broken", 50)


def test_a_model_of_text_takes_no_ids():
    with pytest.raises(ValueError, match="Models that read text"):
        lsazip.predictor("hf:Some/Name,v2", 9)


@pytest.mark.parametrize("name", PREDICTORS)
def test_built_in_entries_tell_the_truth(name):
    entry, spec = PREDICTORS[name], name + ":beta=2" * (name == "add")
    model, ids = lsazip.predictor(spec, 5), [1, 1, 2]
    assert model.fitted != entry.two_pass
    assert np.array_equal(lsazip.decode(lsazip.encode(ids, model), model), ids) == entry.codes
    assert (run("compress -c b.txt -p", spec).exit_code == 0) == entry.portable
    smoothed = run("smooth counts.csv --alphabet 9 --method", spec)
    assert (smoothed.exit_code == 0) == entry.from_counts
    assert math.isfinite(lsazip.codelength(ids, lsazip.predictor(spec, 5, entry.max_order)))
