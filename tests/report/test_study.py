"""A study's tables and plots, in a terminal, a paper and a notebook."""

import io
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from command_kit import call
from markdown_it import MarkdownIt

import lsazip
from lsazip.report.table import write_rows

TEXT = "the cat saw the dog , and the dog saw the bird\n" * 20
TRICKY = r"<script>x</script> $a$ a|b *c* `d` [e](f) \input{g} 50% #1 &amp; ~~h~~ --i ^^M _j_"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text(TEXT)
    Path("b.txt").write_text("the fox saw the cat\n" * 9)


class Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def written(format):
    write_rows([{"name": TRICKY, "bits": 1234.5}], format, stream := io.StringIO(), ["A note_1"])
    return stream.getvalue()


def test_markdown_renders_as_the_text_that_it_was_given():
    page = Html(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(written("markdown"))
    )
    assert page.tags == {"table", "thead", "tbody", "tr", "th", "td", "p"}
    assert [x for x in page.text.split("\n") if x] == [
        "name",
        "bits",
        TRICKY,
        "1,234.5000",
        "A note_1",
    ]


def test_latex_obeys_nothing_in_a_cell():
    lines = written("latex").splitlines()
    assert lines[0].startswith(r"\begin{tabular}{lr}")
    assert lines[4].strip() == (
        r"\textless{}script\textgreater{}x\textless{}/script\textgreater{} \$a\$ a\textbar{}b "
        r"{*}c{*} \textasciigrave{}d\textasciigrave{} {[}e{]}(f) "
        r"\textbackslash{}input\{g\} 50\% \#1 \&amp; "
        r"\textasciitilde{}\textasciitilde{}h\textasciitilde{}\textasciitilde{} -\/-i "
        r"\textasciicircum{}\textasciicircum{}M \_j\_ & 1,234.5000 \\"
    )
    assert lines[-1] == "% A note_1"


def test_latex_stands_in_for_characters_that_a_document_lacks():
    write_rows([{"é文": -1.5}], "latex", stream := io.StringIO(), ["^^^M"])
    written = stream.getvalue()
    assert written.index(r"\providecommand{\lszchar}") < written.index(r"é\lszchar{6587}{文}")
    assert "$-$1.5000" in written
    assert "^^" not in written


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles():
    if subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        pytest.skip("needs booktabs")
    Path("a_%#&{}Жþ.txt").write_text(f"{TRICKY} Ж 文 😀 é þ ą « „ € \" '' !` ^^^M", "utf-8")
    lines = ["measure a_%#&{}Жþ.txt --tokens whitespace --costliest 40", "compare . --order 0,2"]
    body = "".join(call(f"{line} --format latex").stdout for line in lines)
    assert "文" in body
    head = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    Path("t.tex").write_text(f"{head}\n{body}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "t.tex"]
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert b"Missing character" not in Path("t.log").read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "measure a.txt --per-byte --costliest 2",
        "measure b.txt --train a.txt --train-sizes 9,99 --order 0-1",
        "compare a.txt b.txt -p kt -p mix --order 0,1 --tokens words --tokens chars --baselines",
        "compare a.txt -p kt --order 0,1 --order 2 --prefixes 9,99 --train a.txt --train b.txt",
        "estimate a.txt",
    ],
)
def test_every_format_for_people_has_the_same_figures(line):
    table, *others = (
        re.findall(r"\d+\.\d+", call(f"{line} --format {format}").stdout)
        for format in ("table", "markdown", "latex")
    )
    assert table
    assert others == [table, table]


def test_trained_tables_lead_with_perplexity():
    lines = call("compare a.txt b.txt -p kt -p lsa --train a.txt").stdout.splitlines()
    assert lines[lines.index("") + 1] == "Perplexity"
    assert next(x for x in lines if x.startswith("rank")).split()[2] == "perplexity"


def test_compressors_join_the_ranking_by_byte():
    table = call("compare a.txt -p kt --per-byte --baselines").stdout
    assert re.search(r"^ +gzip -9 +\d", table, re.MULTILINE)
    assert "do not compare" not in table


def curves(axes):
    return {line.get_label(): line.get_xydata().tolist() for line in axes.lines}


def test_a_sweep_is_plotted_against_what_it_varies():
    options = {"order": [0, 2], "train": "a.txt", "train_sizes": [9, 99], "frozen": True}
    result = lsazip.compare("b.txt", ["kt", "mix"], **options)
    by_order, learning = (figure := result.plot()).axes
    cost = {
        (row["order"], row["train_size"]): row["bits_per_token"]
        for row in result.rows
        if row["predictor"] == "kt"
    }
    assert curves(by_order)["kt"] == [[0, cost[0, 99]], [2, cost[2, 99]]]
    assert curves(learning)["kt, order 2"] == [[9, cost[2, 9]], [99, cost[2, 99]]]
    figure.draw_without_rendering()
    for axes in figure.axes:
        legend = axes.get_legend().get_window_extent()
        assert 0 <= legend.y0 < legend.y1 <= axes.xaxis.label.get_window_extent().y0


def test_a_frozen_model_is_not_drawn_as_if_it_learnt():
    options = {"train_text": "a " * 99, "frozen": True, "curve": True}
    result = lsazip.measure(text="x " * 100 + "a " * 900, predictor="kt", alphabet=9, **options)
    [axes] = result.plot().axes
    assert len(set(axes.lines[0].get_ydata().round(9))) == 2
    assert axes.get_xscale() == "linear"


def test_a_report_of_a_sweep_names_its_best_trial():
    call("compare a.txt -p kt --order 0,1 --tokens chars --tokens words --report r.html")
    assert re.search("under kt, words, order [01]", Path("r.html").read_text("utf-8"))


RESULTS = {
    "measure": lambda: lsazip.measure(text=TRICKY.split(), per_token=True),
    "per token": lambda: lsazip.measure(text=TRICKY, per_token=True).per_token,
    "compare": lambda: lsazip.compare(text={TRICKY: TEXT, "b": "a b"}, predictors="kt"),
    "tokenize": lambda: lsazip.tokenize(text=[TRICKY, "a", "a"]),
    "surprisal": lambda: lsazip.train(["a"], tokens="whitespace").surprisal(TRICKY),
    "estimate": lambda: lsazip.estimate(text=TEXT + TRICKY),
    "smooth": lambda: lsazip.smooth(text=TEXT + TRICKY, method="kt", alphabet=99),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_every_result_is_a_frame_a_figure_and_safe_html(kind):
    result = RESULTS[kind]()
    assert len(result.to_pandas())
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
    page = Html(result._repr_html_())
    assert page.tags <= {
        "div",
        "span",
        "p",
        "h4",
        "h5",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert (TRICKY in page.text) == (kind not in ("estimate", "smooth"))
    with pytest.raises(ValueError, match="choose from rows"):
        result.to_pandas("nothing")


def test_frames_hold_the_results():
    result = lsazip.compare(["a.txt", "b.txt"], ["kt", "lsa"], per_token=True)
    pd.testing.assert_frame_equal(result.to_pandas("totals"), pd.DataFrame(result.totals))
    assert result.to_pandas("ranking")["rank"].tolist() == [1, 2]
    frame = result.per_token.to_pandas()
    assert frame["token"].tolist() == TEXT.split()
    assert frame["bits"].tolist() == result.per_token.bits.tolist()
    smoothed = lsazip.smooth(text="a b a", method="ele", alphabet=4).to_pandas()
    assert smoothed.set_index("word")["probability"].to_dict() == {"a": 0.5, "b": 0.3}


def test_a_frame_keeps_whole_numbers_beside_missing_ones():
    result = lsazip.compare("a.txt", ["kt", "english"], order=[1, 2], per_token=True)
    assert result.to_pandas()["order"].tolist() == [1, 2, pd.NA]
    assert result.to_pandas()["order"].dtype == "Int64"
    assert result.to_pandas("per_token").equals(result.per_token.to_pandas())
    with pytest.raises(ValueError, match="per_token=True"):
        lsazip.measure("a.txt").to_pandas("per_token")


def test_many_lines_can_be_told_apart_and_a_cut_list_says_so():
    options = {"train": "a.txt", "train_sizes": [9, 99], "order": range(7)}
    gaps, _, curve = lsazip.compare(["a.txt", "b.txt"], ["kt", "ppm"], **options).plot().axes
    assert "12 of 14" in gaps.get_title("left")
    assert len({(x.get_color(), x.get_mfc(), x.get_ls()) for x in curve.lines}) == 12  # -.. is --
