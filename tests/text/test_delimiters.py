import pytest

from lsazip.delimiters import likely_delimiters
from lsazip.text.count_tables.cells import find_separator


@pytest.mark.parametrize(
    ("text", "delimiter"),
    [
        ("id,text\n1,a;b\n2,c;d\n", ","),
        ("a;1,5\nb;2,5\n", ";"),
        ('"\t500\nthe\t1,200\n', "\t"),  # a quotation mark that is a word
        ('text,n\n"a;\nb;\nc;\n', ","),  # a sample that ends within a cell
    ],
)
def test_the_one_that_splits_most_rows_comes_first(text, delimiter):
    assert likely_delimiters(text.splitlines(keepends=True))[0] == delimiter


def test_decimal_commas_separate_nothing_in_a_ragged_table():
    assert find_separator(["a|9,5", "b|c|8,5", "d|1,5"], None) == "|"
