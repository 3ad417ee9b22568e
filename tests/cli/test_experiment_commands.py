import csv
import json
import sys

import pytest
from click.testing import CliRunner

import lsazip
from lsazip.cli.main import cli
from lsazip.paper import agreement, estimator_errors, losses
from lsazip.paper.reproduce import ITEMS


@pytest.fixture(autouse=True)
def empty_folder_and_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def run(line, *more):
    return CliRunner().invoke(cli, [*line.split(), *map(str, more)])


def read_rows(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def test_jobs_change_no_digit():
    line = "simulate loss -t zipf:1.5 -t dirichlet:1/2 -n 1e3,2e4 -p lsa -p empirical-bayes"
    one, two = (run(line, "--trials", 12, "--format", "json", "--jobs", jobs) for jobs in (1, 2))
    assert len(json.loads(one.stdout)) == 12
    assert one.stdout == two.stdout


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("loss -t uniform -n 100,1000", "loss above the oracle"),
        ("regret -t zipf:2 -p kt --depths 1-12", "depth L"),
        ("posterior -t zipf:2", "mean posterior"),
        ("scaling -t zipf:2 -d 1e3,1e4", "by the law"),
    ],
)
def test_each_quantity_prints_and_plots(line, label, tmp_path):
    result = run(f"simulate {line} --trials 3 --plot out.svg")
    assert result.exit_code == 0 and "standard error of 3 trials" in result.stdout
    assert label in (tmp_path / "out.svg").read_text("utf-8")


@pytest.mark.parametrize(
    "text", ["word,p\na,0.5\nb,0.3\nc,0.2\n", "Shares\r\n\r\nc;20 %\r\nb;30 %\r\na;50 %", "5\n3\n2"]
)
def test_a_file_is_the_target_that_it_holds(text, tmp_path):
    (tmp_path / "law.csv").write_text(text)
    result = run("simulate loss --distribution law.csv -p kt --trials 5 --format json")
    in_python = lsazip.Simulation([0.5, 0.3, 0.2], 1000, trials=5).loss("kt")
    assert json.loads(result.stdout)[1]["loss"] == pytest.approx(in_python[1]["loss"])


def test_options_with_no_subcommand_are_those_of_loss():
    bare, named = (run(f"simulate {name} -t zipf:2 -p kt --trials 1e1") for name in ("", "loss"))
    assert bare.stdout == named.stdout and "of 10 trials" in bare.stdout
    assert "posterior" in run("simulate --help").stdout


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("simulate reg", "regret"),
        ("simulate -t z", "zipf:"),
        ("simulate regret -p ri", "ristad"),
        ("reproduce am", "amplification"),
        ("estimate --property support --method chao-", None),
        ("estimate --method mil", "miller-madow"),
        ("smooth --method sim", "simple-good-turing"),
    ],
)
def test_tab_completes_names(line, expected):
    words = {"COMP_WORDS": f"lsazip {line}", "COMP_CWORD": str(len(line.split()))}
    result = CliRunner().invoke(cli, env={"_LSAZIP_COMPLETE": "bash_complete", **words})
    assert result.stdout.split() == ([f"plain,{expected}"] if expected else [])


def test_a_draw_from_the_prior_can_be_a_target(tmp_path):
    (tmp_path / "law.csv").write_text(run("simulate prior -d 24 --depth 4 --format csv").stdout)
    result = run("simulate loss --distribution law.csv -p kt --trials 2 --format json")
    assert json.loads(result.stdout)[0]["alphabet"] == 24


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("simulate loss", 2, "give a --target"),
        ("simulate zipf:2", 2, "lsazip simulate -t zipf:1.5"),
        ("simulate -t bad.csv", 2, "--distribution FILE"),
        ("simulate loss -t zipf:-1", 2, "alpha must be a number from 0"),
        ("simulate loss -t zipf:nan", 2, "alpha must be a number from 0"),
        ("simulate loss -t pareto", 2, "a target must be uniform"),
        ("simulate loss -t uniform -n 10,000", 2, "write 10000"),
        ("simulate loss -t uniform -n 0", 2, "from 1"),
        ("simulate loss -t uniform -d 1e9", 1, "limited to 10,000,000"),
        ("simulate loss -t uniform -p mix", 2, "count-based"),
        ("simulate loss -t uniform --jobs -1", 2, "--jobs"),
        ("simulate loss --distribution bad.csv", 1, "bad.csv is not a distribution"),
        ("simulate scaling -t uniform", 2, "zipf:ALPHA above 1"),
        ("reproduce", 2, "table1 to table8"),
        ("reproduce table9", 2, "table1 to table8"),
        ("reproduce table1 --trials 1", 2, "at least 2"),
        ("reproduce table7", 1, "--corpus kjv"),
        ("reproduce table7 --kjv bad.csv", 1, "bad.csv"),
    ],
)
def test_what_is_wrong_gets_one_line(line, status, message, tmp_path):
    (tmp_path / "bad.csv").write_text("a,0.5\nb,0.7\n")
    result = run(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr
    assert not (tmp_path / "reproduction").exists()


def test_all_without_the_bible_says_how_to_get_it_and_does_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(losses, "SIZES", (1_000, 20_000))
    monkeypatch.setattr(losses, "LOSSES", {"step": losses.LOSSES["step"]})
    monkeypatch.setattr(estimator_errors, "LAWS", estimator_errors.LAWS[:1])
    result = run("reproduce all --trials 2 --figures svg --out out")
    assert result.exit_code == 0 and "--corpus kjv" in result.stderr
    made = [item for item in ITEMS.values() if not item.needs_bible]
    expected = {f"{item.name}.csv" for item in made}
    expected |= {f"{item.name}.svg" for item in made if not item.table_keys}
    assert {path.name for path in (tmp_path / "out").iterdir()} == {*expected, "reproduction.html"}
    page = (tmp_path / "out/reproduction.html").read_text("utf-8")
    assert "only 2 trials" in page and "only 2 trials" in result.stdout
    assert page.count("<svg") == 7 and "<script" not in page and "src=" not in page


def test_the_bibles_items_match_the_paper(shared, tmp_path):
    result = run("reproduce table7 table8 figure7 --out . --kjv", shared / "corpora/kjv.txt")
    assert result.exit_code == 0
    cells = read_rows(tmp_path / "table7.csv") + read_rows(tmp_path / "table8.csv")
    assert [cell["agrees"] for cell in cells] == ["True"] * 59
    last = [row for row in read_rows(tmp_path / "figure7.csv") if row["tokens"] == "915860"]
    assert min(last, key=lambda row: float(row["redundancy"]))["depth"] == "15"


def test_sampled_tables_match_the_paper():
    tables = lsazip.reproduce(["table1", "table6"])
    tables |= lsazip.reproduce(["table2", "table3", "table4"], trials=150)
    cells = [cell for rows in tables.values() for cell in rows]
    assert len(cells) == 131
    assert sum(not cell["agrees"] for cell in cells) <= 1  # three standard errors allow a stray


def test_a_wrong_published_value_is_marked(tmp_path, monkeypatch):
    wrong = {"uniform": losses.LOSSES["uniform"].replace("0.174", "0.184", 1)}
    monkeypatch.setattr(losses, "LOSSES", wrong)
    summary = json.loads(run("reproduce table5 --format json").stdout)
    assert (summary[0]["agree"], summary[0]["differ"]) == (8, 1)
    assert "≠ 0.184" in (tmp_path / "reproduction/reproduction.html").read_text("utf-8")


def test_the_rules_of_agreement():
    assert (
        agreement.exact(1.0524, "1.052")["agrees"]
        and not agreement.exact(1.0526, "1.052")["agrees"]
    )
    assert agreement.sampled(1.154, 0.03, "1.00", 0.04)["agrees"]
    assert not agreement.sampled(1.156, 0.03, "1.00", 0.04)["agrees"]


def test_without_matplotlib_a_figure_is_written_as_points(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = run("reproduce figure1 --out .")
    assert result.exit_code == 0 and "pip install" in result.stderr
    assert len(read_rows(tmp_path / "figure1.csv")) == 5 * 24
