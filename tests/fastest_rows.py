"""Rows like real ones, in which a few cells are not quite what their column would print.

Each kind of column leads `fastest` to one of its transforms, with a style drawn at random.
"""

import json
from array import array
from itertools import accumulate

from fastest_kit import as_csv, joined

ODD_CELLS = [
    *("", "-", "0", "00", "-0", "-0.0", "+1", "1.", ".5", "-.5", "1e5", "NA", "0x", "aF", '"', " "),
    *("99:59:59", "24:60:00", "-01:02:03", "01:02:03.", "16777217.0", "0." + "0" * 18 + "1"),
    *(digit * size for digit in "9fF" for size in (7, 8, 9, 15, 16, 17, 18, 19, 20, 22)),
    *(str(sign * 2**bits) for sign in (1, -1) for bits in (22, 44, 63, 64)),
]


def _numbers(rng, count, signs=(1, 1, -1)):
    span, start = 10 ** rng.randint(1, 18), rng.choice([0, 0, 10 ** rng.randint(3, 18)])
    unit, signs = rng.choice([1, 1, 1, 10, 1000]), rng.choice([signs, (1,)])
    numbers = [rng.choice(signs) * rng.randrange(span) for _ in range(count)]
    return [unit * (start + n) for n in rng.choice([numbers, accumulate(numbers)])]


def _integers(rng, count):
    form = rng.choice(["{}", "{}", "{:03}", "{:012}", "{:018}", "${}", "{} ms", "node7-{:04}"])
    return [form.format(n) for n in _numbers(rng, count)]


def _decimals(rng, count):
    digits, width = rng.choice([1, 2, 3, 6, 9, 17, 18]), rng.choice([1, 1, 1, 3, 9])
    point, kept = rng.choice("...,"), rng.choice([0, 1, digits])

    def spell(number):
        whole, fraction = divmod(abs(number), 10**digits)
        fraction = f"{fraction:0{digits}}".rstrip("0").ljust(kept, "0")
        return f"{'-' * (number < 0)}{whole:0{width}}{point}{fraction}".removesuffix(point)

    return list(map(spell, _numbers(rng, count)))


def _hexadecimals(rng, count):
    form = rng.choice(["{:x}", "{:X}", "0x{:08x}", "U+{:04X}", "{:016x}", "#{:06x};"])
    return [form.format(n) for n in _numbers(rng, count, (1,))]


def _clocks(rng, count):
    date, digits = rng.choice(["", "2026-01-31T"]), rng.choice([0, 0, 3, 6, 12, 13])
    point = rng.choice(".,") * (digits > 0)
    return [
        f"{date}{n // 3600 % 100:02}:{n // 60 % 60:02}:{n % 60:02}{point}"
        + "".join(rng.choices("0123456789", k=digits))
        for n in _numbers(rng, count, (1,))
    ]


def _floats(rng, count):
    """Singles, or doubles with a residue, as Python prints them."""
    scale = 10 ** rng.uniform(-4, 8)
    if rng.random() < 0.3:
        return [str(rng.randrange(999) * 0.1) for _ in range(count)]
    return list(map(str, array("f", [rng.gauss(0, scale) for _ in range(count)])))


def _keys(rng, count):
    """Sorted, so that each borrows its start from the one above."""
    letters, size = rng.choice(["ghijklmn", "xyz/ ", "é~\x7f\\u"]), rng.randint(4, 30)
    return sorted("".join(rng.choices(letters, k=size)) for _ in range(count))


def _flags(rng, count):
    return rng.choices(rng.choice([["Y", "N"], ["", "0", "1"]]), k=count)


def _notes(rng, count):
    parts = ["a note", "two\nlines", "\r\n", '"quoted"', ", and ", "\\", str(rng.random())]
    return ["".join(rng.choices(parts, k=rng.randrange(4))) for _ in range(count)]


def _marred(rng, cell):
    at = rng.choice([0, len(cell), rng.randint(0, len(cell))])
    edited = cell[:at] + rng.choice(["", *"00019-+.,:aF"]) + cell[at + rng.randrange(2) :]
    return rng.choice([edited, edited, edited, cell[:at], cell.swapcase(), rng.choice(ODD_CELLS)])


def marred_rows(rng):
    """As a table, as JSON lines or as a log. The last line may be cut short."""
    count, share = round(40 * 20 ** rng.random()), rng.choice([0, 0.01, 0.05, 0.15])
    makers = [_integers, _decimals, _decimals, _hexadecimals, _clocks, _floats, _keys, _notes]
    columns = [make(rng, count) for make in rng.choices(makers, k=rng.randint(3, 7))]
    columns.append([cell + rng.choice(["", "", "x"]) for cell in rng.choice(columns)])
    at = rng.randrange(len(columns))
    columns[at:at] = [_flags(rng, count) for _ in range(rng.choice([0, 3]))]
    rows = [
        [_marred(rng, cell) if rng.random() < share else cell for cell in row]
        for row in zip(*columns, strict=True)
    ]
    if (form := rng.randrange(5)) < 3:
        ending = rng.choice(["\n", "\r\n"])
        text = as_csv(rows, delimiter=",;\t"[form], quoting=rng.randrange(2), lineterminator=ending)
    else:
        named = [
            dict(zip(map("field_{}".format, "abcdefghijk"), row, strict=False)) for row in rows
        ]
        text = joined(
            (json.dumps(row) if form == 3 else " ".join(map("=".join, row.items()))) + "\n"
            for row in named
        )
    return text[: len(text) - rng.choice([0, 1, rng.randrange(30)])]
