import gzip
import random
import re

import pandas as pd
import pytest

from lsazip import InputError, LsazipError
from lsazip.estimation.sample_files import ReadOptions, load_sample
from lsazip.text.count_files import looks_like_counts, read_counts, read_weights

pytestmark = pytest.mark.filterwarnings("ignore:took line")

WORDS = {"the": 1200, "nan": 7, "null": 5, "#": 4, "café": 2, "1984": 1, "zebra": 1}


def table(pattern, words=WORDS):
    return "".join(pattern.format(w=w, c=c, i=i) for i, (w, c) in enumerate(words.items()))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="counts.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        table("{w},{c}\n"),
        table("{c}\t{w}\r\n"),
        table("{w} {c}\r"),
        table("{c:7} {w}\n"),
        table("{w}, {c}.0\n\n"),
        table('"{w}","{c:,}"\n'),
        table(",{w},{c},,\n"),
        "Word;Frequency\n" + table("{w};{c},00\n"),
        "sep=;\nWort;Anzahl\n" + table("{w};{c}\n"),
        "Word counts, 2024\n\nword,count\n" + table("{w},{c}\n") + ",\n",
        "Words of my corpus,\n" + table("{w},{c}\n"),
        ",word,count\n" + table("{i},{w},{c}\n"),
        "rank\tword\tcount\tnote\n" + table("{i}\t{w}\t{c}\n"),
        "word,count\n" + table("{w},{c}\n") + "Total,1220\n",
        "```csv\n" + table("{w},{c}\n") + "```\n",
        table("{w},{c}\n").replace("é", "e\N{COMBINING ACUTE ACCENT}"),
        table("{w},{c}\n").encode("utf-8-sig"),
        table("{w}\t{c}\n").encode("utf-16"),
        table("{w};{c}\n").encode("cp1252"),
        table("\ufeff{w},{c}\n"),
        table("{w},{c}\r\n") + "\x1a",
        " word | count\n------+------\n" + table(" {w} | {c:5}\n") + "(7 rows)\n\n",
        "+---+---+\n| w | COUNT(*) |\n+---+---+\n" + table("| {w} | {c} |\n") + "+---+---+\n",
        "┌───┬───┐\n│ w │ n │\n├───┼───┤\n" + table("│ {w} │ {c} │\n") + "└───┴───┘\n",
        "| word | count |\n|:---|---:|\n" + table("| {w} | {c} |\n"),
        "W  N\r\n--- ---\r\n" + table("{w}  {c}\r\n") + "\r\n7 rows selected.\r\n",
        "Year,2024\n,\nRow Labels,Count of tree\n" + table("{w},{c}\n"),
        '"Var1" "Freq"\n' + table('"{i}" "{w}" {c}\n'),
        "notes,species,seen\n" + table("none,{w},{c}\n"),
        ",tree,seen\n" + table("{i},{w},{c}\n"),
        str(pd.Series(WORDS, name="count")),
        pd.DataFrame(WORDS.items(), columns=["tree", "seen"]).to_string(),
    ],
)
def test_every_way_of_saving_gives_the_same_counts(saved, content):
    found = read_counts(saved(content))
    assert dict(zip(found.words, found.counts, strict=True)) == WORDS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('a\t1\n"\t2\nb\t3\nsaid"\t4\n', ["a", '"', "b", 'said"']),
        ('a,1\n"""",2\n",",3\n"\n",4\n', ["a", '"', ",", "\n"]),
        ("      1 \n      2 of the\n      3 a,7\n      4  a,7\n", ["", "of the", "a,7", " a,7"]),
        ("count,1\nword,2\ntotal,3\nn,4\n", ["count", "word", "total", "n"]),
    ],
)
def test_awkward_words_stay_words(saved, content, words):
    found = read_counts(saved(content))
    assert (found.words, found.counts) == (words, [1, 2, 3, 4])


@pytest.mark.parametrize("header", ["", "word,n\n", "Baum,Anzahl\n"])
def test_counts_may_happen_to_count_up(saved, header):
    content = header + "a,1\nb,2\nc,3\nd,4\ne,5\n"
    assert read_counts(saved(content)).counts == [1, 2, 3, 4, 5]


def test_a_lone_column_may_be_quoted(saved):
    assert read_counts(saved('"count"\n"5"\n"2"\n')).counts == [5, 2]


def test_fixed_formats(saved):
    found = read_counts(saved(table("  {c} {w} {i}\r\n\r\n")), "nhist")
    assert dict(zip(found.words, found.counts, strict=True)) == WORDS
    assert read_counts(saved("My corpus\n\n" + table("{c}\t{w}\t{i}\n")), "nhist") == found
    assert read_counts(saved("40 2\n120 1\n"), "nr")[:3] == ([2, 1], None, [40, 120])


@pytest.mark.parametrize(
    ("content", "format", "columns"),
    [
        ("1 120\n2 40\n", "nr", "r,nr"),
        ("r N_r\n1 120\n2 40\n", "nr", None),
        ("nr,r\n120,1\n40,2\n", "counts", None),
        ("1,120\n2,40\n", "counts", "r,nr"),
    ],
)
def test_a_header_or_the_option_gives_the_order(saved, content, format, columns):
    assert read_counts(saved(content), format, columns)[:3] == ([1, 2], None, [120, 40])


def test_columns_can_be_joined_and_skipped(saved):
    found = read_counts(saved("1 of the 9\n2 in a 4\n"), columns="-,word,word,count")
    assert (found.words, found.counts) == (["of the", "in a"], [9, 4])


@pytest.mark.parametrize(
    "content",
    [
        "1,120\n2,40\n",
        "count,frequency\n1,120\n2,40\n",
        "count,words\n1,120\n2,40\n",
        "1 the 500\n2 of 300\n",
        "      5 17\n      3 21\n",
        "the,DET,5\nof,ADP,3\n",
        "4,12,4,5",
        "rank,word\n1,oak\n2,ash\n",
        "id,text\n17,a cat sat\n4,the dog\n",
        ",tree\n0,oak\n1,ash\n2,elm\n",
        "Rang;Baum\n1;a\n2;b\n3;c\n4;d\n5;e\n",
        "N;Wort;Anzahl\n1;der;9\n2;die;7\n3;und;4\n",
        "N,Word,Freq.\n1,the,9\n2,of,7\n3,and,4\n",
        "word,percent\noak,70\nash,30\n",
    ],
)
def test_the_order_of_columns_is_never_guessed(saved, content):
    with pytest.raises(InputError, match="--columns"):
        read_counts(saved(content))


@pytest.mark.parametrize("pattern", ["{i};{w};{c}\n", "{w};{c};0.{i}\n", "{i};x;{w};{c};0.5\n"])
def test_the_columns_that_are_advised_fit_the_table(saved, pattern):
    path = saved(table(pattern))
    with pytest.raises(InputError, match="--columns") as refusal:
        read_counts(path)
    places = [
        way.split(",").index("count")
        for way in re.findall(r"\S*count,\S*|\S*,count", str(refusal.value))
    ]
    assert pattern.strip().split(";").index("{c}") in places


@pytest.mark.parametrize(
    ("content", "format", "message"),
    [
        ("a,1\nb,-2\nc,3\n", "counts", "line 2: .* negative"),
        ("a,1\n\nb,2.5\nc,3\n", "counts", "line 3: .* not a whole number"),
        ("a,nan\nb,2\nc,3\n", "counts", "line 1: .* not a number"),
        ("a,about 5\nb,2\nc,3\n", "counts", "line 1: .* not a number"),
        ("about 5\n2\n4\n", "counts", "line 1: .* not a number"),
        ('"1,200"\n2\n4\n', "counts", "line 1: .* thousands separator"),
        ("a,\nb,2\nc,3\n", "counts", "line 1: the count is missing"),
        ("rank,word,count\n1,a,12k\n2,b,3k\n3,c,900\n", "counts", "line 2: .* '12k'"),
        ("text,label\na cat,1\nthe dog,0\n", "counts", "no column holds a count"),
        ("red oak,\nb,2\nc,3\n", "counts", "line 1: the count is missing"),
        ("Art;Zahl\na;\nb;2\nc;3\n", "counts", "line 2: the count is missing"),
        ("a,<5\nb,20\nc,30\n", "counts", "line 1: .* not a number"),
        ("a,−5\nb,20\nc,30\n", "counts", "line 1: .* not a number"),
        ("a,=B2+B3\nb,20\nc,30\n", "counts", "line 1: .* not a number"),
        ("red oak 12\nash 1\nelm 2\n", "counts", "line 1: .* does not fit the rows below"),
        ("oak;12\nash,1\nelm,2\nyew,1\n", "counts", "line 1: .* does not fit the rows below"),
        ("ash 1\nred oak 12\nelm 2\n", "counts", "line 2: .* put tabs between"),
        ("a,1.200\nb,2\n", "counts", "line 1: .* --decimal-mark comma"),
        ("a;1.000\nb;2\n", "counts", "line 1: .* thousands separator"),
        ("a 1,234\nb 2,345\n", "counts", "line 1: .* thousands separator"),
        ("a,1\nb,2\na,3\n", "counts", "line 3: the word 'a' is already on line 1"),
        ("a,1\nb,2,3\nc,3\n", "counts", "line 2: expected 2 fields"),
        ("a,1\nb,1e99\n", "counts", "line 2: .* limit"),
        ("5 a\n4 b 2\n3 c 3\n", "nhist", "line 1: expected 3 fields"),
        ("5 a 1\n4 b 1\n", "nhist", "line 2: the word number 1 is already"),
        ("5 a 1\n4 b x\n3 c 3\n", "nhist", "line 2: the word number 'x'"),
        ("5 1\n4 0\n", "nr", "line 2: r is 0"),
        ("5 1\n4 1\n", "nr", "line 2: r = 1 is already"),
        ("", "nr", "empty"),
    ],
)
def test_faults_name_their_line(saved, content, format, message):
    with pytest.raises(InputError, match=message):
        read_counts(saved(content), format)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,many\nb,2\nc,3\n", "line 1 for a header"),
        ("a,1\nb,2\ntotal,3\n", "line 3 for a total"),
    ],
)
def test_a_line_that_might_be_data_is_not_dropped_in_silence(saved, content, message):
    with pytest.warns(UserWarning, match=message):
        read_counts(saved(content))


@pytest.mark.parametrize(
    "content",
    ["a,0.25\nb,0.75\n", "word;p\na;0,25\nb;0,75\n", "a 0,25\nb 0,75\n", "25%\ta\n75%\tb"],
)
def test_weights(saved, content):
    assert read_weights(saved(content)) == ([0.25, 0.75], ["a", "b"])


@pytest.mark.parametrize(
    "content",
    [
        table("{c:7} {w}\n"),
        table("{w}\t{c}\n"),
        "Title\nword,count\na,1\nb,2\n",
        "4 12 4 5",
        table("{c} {w} and then some more words\n"),
        str(WORDS),
    ],
)
def test_counts_are_not_read_as_prose(saved, content):
    path = saved(content, "counts.txt")
    with pytest.raises(InputError, match="--input"):
        load_sample(path, ReadOptions())
    assert load_sample(path, ReadOptions("text")).facts["tokenizer"] == "words"


@pytest.mark.parametrize("name", ["kjv.txt", "alice29.txt", "news", "progc", "world192.txt"])
def test_prose_is_not_taken_for_counts(shared, name):
    assert not looks_like_counts((shared / "corpora" / name).read_text("latin-1")[:65536])


def test_the_suffix_under_compression_gives_the_format(saved):
    loaded = load_sample(saved(gzip.compress(b"120 1\n40 2\n"), "a.NR.gz"), ReadOptions())
    assert (loaded.facts["columns"], loaded.facts["tokens"]) == ("nr,r", 200)


def test_any_bytes_give_a_sample_or_our_error(saved):
    pieces = [*' \t\n\n\n\r,,;|"-.%#0112e', "word", "count", "r", "nr", "id", "p", "total", "nan"]
    pieces += ["sep=;\n", "9" * 20, "1e999", "1,000", "\xa0", "\0", "é", "٣", "\x85"]
    seeds = [table(x) for x in ("{w},{c}\n", "{c} {w} {i}\n", "{i} {c}\n", "{c:7} {w}\n")] + [
        ""
    ] * 2
    generator, outcomes = random.Random(0), set()
    for _ in range(1500):
        parts = list(generator.choice(seeds))
        for _ in range(generator.randrange(12)):
            place = generator.randrange(len(parts) + 1)
            parts[place : place + generator.randrange(3)] = [generator.choice(pieces)]
        path = saved("".join(parts))
        format = generator.choice(["counts", "counts", "nhist", "nr"])
        columns = generator.choice([None] * 6 + ["count", "count,word", "r,nr", "-,count,id"])
        for read in (
            lambda: load_sample(path, ReadOptions(format, columns, encoding="utf-8")),  # noqa: B023
            lambda: read_weights(path, encoding="utf-8"),  # noqa: B023
        ):
            try:
                outcomes.add(type(read()).__name__)
            except LsazipError:
                outcomes.add("error")
    assert outcomes == {"SampleFile", "WeightFile", "error"}


def test_counts_on_one_line_are_told_to_stand_in_a_column(saved):
    with pytest.raises(InputError, match="one count on each line"):
        read_counts(saved("5,3,1,1\n"))
