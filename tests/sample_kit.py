"""Generated texts for the frozen files."""

import random
import textwrap

ODDITIES = "1,234.5 McAdam “é” Éclair слово Слово ΛΟΓΟΣ 文字。 😀 --- (a) \0 x’s"
SYLLABLES = "ta re mi no su ka le pi do ru an et ish ol ung y"


def numbers(count, n_types):
    """Zipf's law, with pairs and whole phrases that recur."""
    rng = random.Random(count)
    drawn = iter(rng.choices(range(n_types), [1 / r for r in range(1, n_types + 1)], k=count))
    result = [0]
    while len(result) < count:
        chance, start = rng.random(), rng.randrange(len(result))
        if chance < 0.005:
            result += result[start : start + rng.randrange(60)]
        else:
            result.append(result[-1] * 7 % 97 if chance < 0.4 else next(drawn))
    return result[:count]


def spelling(number):
    syllables = SYLLABLES.split()
    return "".join(syllables[int(digit, 16)] for digit in f"{number:x}")


def varied(n_words, n_types):
    """Wrapped paragraphs with capitals, numbers, other scripts, and bytes that are not text."""
    rng, words = random.Random(n_words), [spelling(n) for n in numbers(n_words, n_types)]
    odd = ODDITIES.split(" ")
    changes = (str.upper, str.title, "{},".format, "{}. The".format, lambda _: rng.choice(odd))
    paragraphs = ["=" * 300 + " " * 300 + "z" * 300]
    for start in range(0, n_words, 90):
        taken = words[start : start + 90]
        for change in changes:
            at = rng.randrange(len(taken))
            taken[at] = change(taken[at])
        paragraphs.append(textwrap.fill(" ".join(taken), 70, initial_indent="\t"))
    return "\r\n\n".join(paragraphs).encode() + b"\xff\xe2"


def repetitive(text, size):
    """Long enough to reach the largest tables, and yet small once compressed."""
    rng, data = random.Random(size), bytearray(text)
    while len(data) < size:
        start = rng.randrange(len(data))
        data += data[start : start + rng.randrange(size // 8)]
    return bytes(data[:size])
