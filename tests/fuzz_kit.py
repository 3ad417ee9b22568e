"""Odd and altered input for the fuzzer, and its check on memory."""

from contextlib import contextmanager, suppress
from pathlib import Path

import lsazip

MEMORY_SLACK = 64 << 20  # for a sanitizer's quarantine, and modules that load on first use


def mutated(rng, data, pieces=(b"\0", b"\xff", b"\x7f", b"\x80", b"\1", b"\xff" * 4)):
    for _ in range(rng.choice([1, 1, 1, 2, 6])):
        # A range coder goes astray from the change on, so both ends need their share.
        reach = round((len(data) + 1) ** rng.random()) - 1
        at = rng.choice([reach, len(data) - reach, rng.randint(0, len(data))])
        head, tail, size = data[:at], data[at:], round(300 ** rng.random())
        data = rng.choice(
            [
                head,
                head + bytes(byte ^ 1 << rng.randrange(8) for byte in tail[:1]) + tail[1:],
                head + rng.randbytes(size) + tail[size:],
                head + rng.choice([b"\0", b"\xff"]) * size + tail[size:],
                head + tail[size:],
                head + tail[:size] + tail,
                *[head + rng.choice(pieces) + tail[rng.randrange(3) :]] * 3,
            ]
        )
    return data


def odd_numbers(rng, count, limit):
    """Runs of different laws, which a model has to follow."""
    numbers = []
    while len(numbers) < count:
        size, first, skew = rng.randint(1, count), rng.randrange(limit), rng.choice([1, 4, 30])
        span = round(limit ** rng.random())
        law = rng.choice(["skewed", "cycle", "copy"])
        if law == "skewed":
            numbers += [(first + int(span * rng.random() ** skew)) % limit for _ in range(size)]
        elif law == "cycle":
            numbers += [(first + n % span) % limit for n in range(size)]
        else:
            numbers += numbers[-size:]
    return numbers[:count]


def peak_memory():
    """Bytes resident at the peak since the last call, or 0 where Linux's /proc is missing."""
    with suppress(OSError):
        peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
        Path("/proc/self/clear_refs").write_text("5")
        return int(peak) << 10
    return 0


@contextmanager
def within(limit):
    peak_memory()
    before = peak_memory()
    try:
        yield
    finally:
        used = peak_memory() - before
        assert used <= limit + MEMORY_SLACK, f"{used:,} bytes of memory, but {limit:,} are stated"


@contextmanager
def no_refusal():
    try:
        yield
    except lsazip.LsazipError as error:
        raise AssertionError("sound input was refused") from error


def odd_text(rng):
    kinds = [b"abAB", b"01 \n", b" \t\r\n", "éÉяЯ文 ".encode(), b"the quick,", bytes(range(256))]
    words = [
        bytes(rng.choices(rng.choice(kinds), k=round(rng.choice([6, 6, 6, 400]) ** rng.random())))
        for _ in range(round(1000 ** rng.random()))
    ]
    chosen = odd_numbers(rng, round(20_000 ** rng.random()), len(words))
    return rng.choice([b" ", b" ", b""]).join(words[n] for n in chosen)[:100_000]
