"""Totals, headers and thousands: the right counts or a refusal, and no doubt of plain tables."""

import json
import random
from collections import Counter

import pandas as pd
import pytest
from click.testing import CliRunner

from lsazip import InputError
from lsazip.cli.main import cli
from lsazip.text.count_files import read_counts, read_weights
from lsazip.text.count_tables.options import TableOptions

pytestmark = pytest.mark.filterwarnings("ignore:took line")

TREES = "oak,12 / ash,1 / elm,2 / yew,1"
BIRDS = "wren,20 / tit,7"
CLEAN = [12, 1, 2, 1]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="counts.csv"):
        (tmp_path / name).write_text(content.replace(" / ", "\n") + "\n", "utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def counts(saved):
    def read(content, columns=None, **answers):
        return read_counts(saved(content), columns=columns, options=TableOptions(**answers)).counts

    return read


def run(*arguments):
    return CliRunner().invoke(cli, [*map(str, arguments), "--format", "json"])


@pytest.mark.parametrize(
    ("name", "option", "tokens"),
    [
        ("clean.csv", None, 16),
        ("year-header.csv", "--header", 16),
        ("sample-id-header.tsv", None, 16),
        ("pandas-header.csv", "--header", 16),
        ("all-row.csv", None, 16),
        ("german-total.csv", None, 16),
        ("total-first.csv", None, 16),
        ("rank-column.tsv", None, 16),
        ("thousands.tsv", None, 1_600_000),
    ],
)
def test_the_known_faults(shared, name, option, tokens):
    command = ["estimate", shared / "faults" / name, "--method", "plug-in"]
    if option:
        refused = run(*command)
        assert refused.exit_code == 1
        assert "line 1" in refused.stderr and option in refused.stderr
        command.append(option)
    (row,) = json.loads(run(*command).stdout)
    assert (row["tokens"], row["distinct"], round(row["value"], 4)) == (tokens, 4, 1.1863)


@pytest.mark.parametrize(
    "name",
    ["TOTAL", "Grand Total", "Total général", "Summe:", "Итого", "合计", "総計", "합계", "कुल"],
)
@pytest.mark.parametrize(
    "pattern",
    [f"{TREES} / {{}},16", f"{{}},16 / {TREES}", "oak,12 / ash,1 / {},16 / elm,2 / yew,1"],
)
def test_a_total_by_name_and_sum_is_left_out(counts, pattern, name):
    assert counts(pattern.format(name)) == CLEAN


@pytest.mark.parametrize(
    ("content", "line", "right"),
    [
        (f"{TREES} / Jumla,16", 5, CLEAN),
        ("12 / 1 / 2 / 1 / 16", 5, CLEAN),
        ("     12 oak /       1 ash /       2 elm /       1 yew /      16 iomlán", 5, CLEAN),
        (f"{TREES} / ,16", 5, CLEAN),
        (f"{TREES} / Total,5000", 5, CLEAN),  # of a longer list
        (f"Total tokens,5000 / {TREES}", 1, CLEAN),
        (f"{TREES} / total,15", 5, CLEAN),  # typed before a row was added
        (f"{BIRDS} / {TREES} / Bäume Summe,16", 7, [20, 7, *CLEAN]),
    ],
)
def test_what_may_be_a_total_is_settled_either_way(counts, content, line, right):
    with pytest.raises(InputError, match=rf"line {line}: .*--totals.*--no-totals"):
        counts(content)
    assert counts(content, totals=True) == right
    assert len(counts(content, totals=False)) > len(right)


@pytest.mark.parametrize(
    "content",
    [
        f"{TREES} / Subtotal,16 / {BIRDS} / Subtotal,27",
        f"{TREES} / Bäume Ergebnis,16 / {BIRDS} / Vögel Ergebnis,27 / Gesamtergebnis,43",
        f"Total,43 / {TREES} / Trees total,16 / {BIRDS}",
        f"{TREES} / 树小计,16 / {BIRDS} / 鸟小计,27 / 总计,43",
        f"{TREES} / Subtotal,16 / {BIRDS}",
    ],
)
def test_named_subtotals_are_left_out(counts, content):
    assert counts(content) == [*CLEAN, 20, 7]


def test_totals_that_cannot_be_found_are_not_counted_in_silence(counts):
    with pytest.raises(InputError, match="no row is named or adds up"):
        counts(f"{TREES} / Jumla,17", totals=True)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        (f"species,2024 / {TREES}", None),
        (f"species,7 / {TREES}", None),
        (f"word,0 / {TREES}", None),
        (f"Sample ID,4021 / {TREES}", None),
        (f"Вид,3 / {TREES}", None),
        (f"#mti,17 / {TREES}", None),
        (f"mti,1998 / {TREES}", None),
        (f"mti,20240131 / {TREES}", None),
        (f"Gattung,4021 / {TREES}", None),
        (f"genre,4021 / {TREES}", None),
        (f"site,101 / {TREES}", None),
        (f"0,1 / {TREES}", None),
        (f"mti,40213377 / {TREES}", None),
        (f"Tree survey 7 / {TREES.replace(',', ' ')}", None),
        (f"1,2 / {TREES}", None),
        (f"gattung,4021 / {TREES} / Total,16", None),
        (f"Plot,north / species,2024 / {TREES}", None),
        (f"Trees counted / species,2024 / {TREES}", None),
        (f"species,2024-01 / {TREES}", None),
        ("2024 / 12 / 1 / 2 / 1", None),
        ("2024\tmti / 12\toak / 1\tash / 2\telm / 1\tyew", None),
        ("mti,2023,2024 / oak,5,12 / ash,9,1 / elm,0,2 / yew,4,1 / All,18,16", "word,-,count"),
    ],
)
def test_what_may_be_a_header_is_settled_by_the_option(counts, content, columns):
    with pytest.raises(InputError, match=r"line [12]: .*--header"):
        counts(content, columns)
    assert counts(content, columns, header=True) == CLEAN


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("mti,2024 / a,9000 / b,800 / c,700 / d,60 / e,5", None),
        ("mti,2024 / a,700 / b,9000 / c,5 / d,800 / e,60", None),
        ("Mti,2024 / c,700 / b,9000", None),
        ("Nchi,2020 / Kenya,53000 / Chad,26000 / Mali,31000", None),
        (",2024 / c,700 / b,9000", None),
        ("mti,2023,2024 / c,700,1 / b,9000,2", "word,count,-"),
    ],
)
def test_a_year_need_not_dwarf_the_counts(counts, content, columns):
    with pytest.raises(InputError, match=r"line 1: .*--header.*--no-header"):
        counts(content, columns)


def test_the_header_option_takes_only_a_row_in_doubt(counts):
    assert counts(f"species,2024 / {TREES}", header=False) == [2024, *CLEAN]
    assert counts(f"word,count / {TREES}", header=True) == CLEAN
    assert counts(f"Baum,Anzahl / {TREES}", header=True) == CLEAN


@pytest.mark.parametrize(
    "header", ["#RANK\tWORD\tCOUNT", "# rank word count", "#\tword\tcount", "#Rang\tWort\tfreq"]
)
def test_a_header_after_a_hash(counts, header):
    rows = " / 1\toak\t12 / 2\tash\t1 / 3\telm\t2 / 4\tyew\t1"
    assert counts(header + (rows.replace("\t", " ") if " " in header else rows)) == CLEAN


def test_comments_are_no_data(counts):
    assert counts(f"# seed,17 / # area,250 / {TREES}") == CLEAN


def test_what_pandas_writes(counts):
    frame = pd.DataFrame({"tree": ["oak", "ash", "elm", "yew"], "n": CLEAN})
    pivot = frame.pivot_table("n", "tree", aggfunc="sum", margins=True, sort=False)
    assert counts(pivot.to_csv()) == CLEAN
    assert counts(pd.Series(CLEAN, list(frame.tree)).to_csv()) == CLEAN


@pytest.mark.parametrize(
    ("content", "right"),
    [
        ("a\t1,200,000 / b\t3,000 / c\t5", [1_200_000, 3000, 5]),
        ("a;3.000 / b;1.200.000 / c;5", [3000, 1_200_000, 5]),
        ("a,3.000 / b,1.200.000 / c,5", [3000, 1_200_000, 5]),
        ("a|1,200,000 / b|3,000", [1_200_000, 3000]),
        ("a 12,00,000 / b 1,20,000 / c 3,000", [1_200_000, 120_000, 3000]),
        ("a;1.200,00 / b;3.000", [1200, 3000]),
        ("a\t3,000 / b\t5.0", [3000, 5]),
        ("a\t1200.000 / b\t3.000", [1200, 3]),
        ("a;1'200'000 / b;3\u202f000 / c;4 000", [1_200_000, 3000, 4000]),
        ("a\t١٬٢٠٠ / b\t１２ / c\t५", [1200, 12, 5]),
        ("a\t1,200 / b\t3,000 / c\t997,000 / Total\t1,001,200", [1200, 3000, 997_000]),
    ],
)
def test_one_number_settles_the_marks_of_its_column(counts, content, right):
    assert counts(content) == right


def test_marks_that_nothing_settles(counts, saved):
    content = "a\t12.000 / b\t3.000 / c\t500"
    for read in (read_counts, read_weights):
        with pytest.raises(InputError, match=r"line 1: .*--decimal-mark"):
            read(saved(content))
    assert counts(content, decimal_mark="comma") == [12_000, 3000, 500]
    assert counts(content, decimal_mark="point") == [12, 3, 500]


@pytest.mark.parametrize(
    "content",
    [
        "a,2 / b,1 / c,1",
        "a,1 / b,1 / c,2",
        "a,5 / b,5 / c,0 / d,0",
        "a,1 / b,1 / c,1 / d,1",
        "a,1 / b,6 / c,2 / d,3",
        "a,5 / b,3 / c,2",
        "a,1250 / b,37 / c,12 / d,1 / e,2",
        "a,100 / b,60 / c,40",
        "a,202 / b,101 / c,101",
        "a,10 / b,60 / c,20 / d,30",
        "a,12 / b,1 / c,2 / d,15 / e,20 / f,7",
        "a,40 / b,9 / c,17 / d,26 / e,3",
        "!,1 / $,2 / (,3 / a,9",
        "a,2 / b,1 / c,1 / d,2 / e,1 / f,1",
        "a,5 / b,5 / c,3 / d,3 / e,1 / f,1",
        "fox,6 / badger,3 / deer,2 / hare,1",
        f"{TREES} / Miti,16 / {BIRDS}",
        "All,2 / men,1 / die,1",
        "the,9 / total,3 / sum,2 / all,1",
        "a,1 / the,2 / total,3 / was,7",
        "the,2024 / of,1100 / and,900 / to,870 / a,600 / in,500",
        "a,1000000 / b,1 / c,1 / d,1",
        "#,4 / a,7 / b,1",
        "#love,40 / #art,7 / #food,1",
        "0,1 / 1,4 / 1984,1 / a,7 / b,2 / c,2 / d,1",
    ],
)
def test_plain_data_is_read_whole(counts, content):
    assert counts(content) == [int(row.split(",")[1]) for row in content.split(" / ")]


def test_an_empty_row_alone_makes_no_title_or_footer(counts):
    assert counts(f"jay,9 /  / {TREES}") == [9, *CLEAN]
    assert counts(f"{TREES} /  / jay,4") == [*CLEAN, 4]


def test_total_is_a_word_like_any_other_in_a_list_of_words(counts):
    rare = " / ".join(f"w{word},1" for word in range(1000))
    assert len(counts(f"the,9 / {rare} / Total,2 / of,5")) == 1003


def test_counts_without_words_have_no_names(counts):
    assert counts("1 / 1 / 2") == [1, 1, 2]
    assert counts("1 / 2 / 3 / 40") == [1, 2, 3, 40]


def test_samples_are_doubted_only_where_the_last_row_is_the_sum_of_the_rest(counts):
    generator = random.Random(0)
    for _ in range(400):
        weights = [rank ** -generator.choice([1, 1.2]) for rank in range(1, 60)]
        drawn = Counter(generator.choices(range(59), weights, k=generator.choice([6, 20, 9000])))
        rows = generator.choice([drawn.most_common(), sorted(drawn.items()), list(drawn.items())])
        right = [count for _, count in rows]
        content = " / ".join(f"w{word:02},{count}" for word, count in rows)
        if len(rows) > 3 and drawn.total() == 2 * right[-1]:
            assert counts(content, totals=False) == right
        else:
            assert counts(content) == right


@pytest.mark.parametrize(
    "content",
    [
        "a,0.5 / b,0.25 / c,0.125 / d,0.125",
        "a,0.5 / b,0.25 / c,0.125 / d,0.125 / Jumla,1",
        "Total;100% / a;50% / b;25% / c;12,500% / d;12,500%",
        "mti,2024 / a,0.5 / b,0.25 / c,0.125 / d,0.125",
        "0,1 / a,0.5 / b,0.25 / c,0.125 / d,0.125",
        "word,0 / a,0.5 / b,0.25 / c,0.125 / d,0.125",
        "name,0.5 / b,0.25 / c,0.125 / d,0.125 / Total,1.000",
    ],
)
def test_probabilities_need_no_option(saved, content):
    assert read_weights(saved(content)).weights == [0.5, 0.25, 0.125, 0.125]


def test_a_fixed_format_holds_only_data(saved):
    content = "4 word 1 / 2 b 2 / 1 c 3 / 1 d 4"
    assert read_counts(saved(content), "nhist").counts == [4, 2, 1, 1]


def test_the_options_reach_every_command(saved):
    path = saved(f"species,2024 / {TREES} / Jumla,16")
    simulate = ["simulate", "-p", "kt", "--trials", 2, "--distribution", path]
    for command, key in [
        (["smooth", path, "--held-out", path], "distinct"),
        (simulate, "alphabet"),
    ]:
        assert "--header" in run(*command).stderr
        assert "--totals" in run(*command, "--header").stderr
        assert json.loads(run(*command, "--header", "--totals").stdout)[0][key] == 4
    assert "apply to counts" in run("estimate", saved("to be", "a.txt"), "--header").stderr
