import pytest
from ngram_kit import sentences, total_chances

import lsazip

TRAIN, TEST = sentences(400, 1), sentences(40, 2, n_words=70)
WORDS = [*(f"w{n}" for n in range(30)), "absent", "missing"]


@pytest.mark.parametrize(
    "predictor", ["lsa", "kneser-ney", "pitman-yor", "good-turing", "kt", "absolute-discount"]
)
@pytest.mark.parametrize("listed", [WORDS, [f"w{n}" for n in range(5000)]], ids=["few", "many"])
def test_a_listed_word_that_never_occurs_has_a_probability(predictor, listed):
    model = lsazip.train(TRAIN, 2, predictor, vocabulary=listed)
    assert sorted(model.words[2:]) == sorted(listed)
    bits = {word: model.step((), word)[1] for word in listed}
    seen = {word for line in TRAIN for word in line.split()}
    assert max(bits[word] for word in seen & bits.keys()) <= bits[listed[-1]] + 1e-6 < 30
    assert total_chances(model) == pytest.approx([1] * 52, abs=1e-5)
    assert model.totals([listed[-1]])["unseen"] == 0


def test_it_is_as_if_the_other_words_were_replaced_by_unk():
    def replaced(lines):
        return [" ".join(w if w in WORDS else "<unk>" for w in line.split()) for line in lines]

    model = lsazip.train(TRAIN, tokens="whitespace", vocabulary=WORDS[:30])
    expected = lsazip.train(replaced(TRAIN), tokens="whitespace").score_many(replaced(TEST))
    assert model.score_many(TEST) == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore:.*(first word|not UTF-8)")
@pytest.mark.parametrize(
    "data",
    [
        "the\ncafé\ncat\n".encode(),
        "\ufeff<s>\r\n</s>\r\n<unk>\r\n\r\n The \r\ncafe\u0301\r\ncat\r\nthe".encode(),
        "the café cat".encode(),
        "THE  DH AH\nTHE  DH IY\nTHE(2)  DH IH\nCAFÉ  K AE F EY\nCAT  K AE T\n".encode(),
        "the\t100\ncafé\t3\ncat\t2\n".encode("utf-16"),
    ],
    ids=["plain", "untidy", "one line", "lexicon", "counts"],
)
def test_lists_as_people_have_them(data, tmp_path):
    (tmp_path / "words").write_bytes(data)
    model = lsazip.train(["The cat sat"], lowercase=True, vocabulary=tmp_path / "words")
    assert set(model.words) == {"</s>", "<unk>", "the", "café", "cat"}


def test_a_list_that_does_not_fit_the_text_is_pointed_out():
    with pytest.warns(UserWarning, match="splits 1 of the listed words, such as 'u.s.'"):
        lsazip.train(["a a b"], vocabulary=["a", "u.s."])
    with pytest.warns(UserWarning, match="has 25% of the text's tokens, and lacks 'b'"):
        lsazip.train(["a b b b"], vocabulary=["a"])
    with pytest.warns(UserWarning, match="has 25% of the text's tokens, and lacks 'b'"):
        lsazip.train(["a b b b" + " <unk>" * 9], tokens="whitespace", vocabulary=["a"])
    with pytest.raises(
        lsazip.InputError, match=r"has 0% .* lacks 'b'; its own words are such as 'B'"
    ):
        lsazip.train(["a b b b"], vocabulary=["A", "B"])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"vocabulary": "words.txt"}, TypeError, "pathlib.Path"),
        ({"vocabulary": ["a", 1]}, TypeError, "not 1"),
        ({"vocabulary": ["<s>", ""]}, lsazip.InputError, "no words"),
        ({"vocabulary": ["a"], "min_count": 2}, ValueError, "no --min-count"),
    ],
)
def test_mistakes_are_named(options, error, message):
    with pytest.raises(error, match=message):
        lsazip.train(["a"], **options)
