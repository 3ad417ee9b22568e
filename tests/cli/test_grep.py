"""lszgrep gives what grep gives on the plain data."""

import bz2
import gzip
import lzma
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from archive_kit import flip, watch_decoding

import lsazip
from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.skipping import Query
from lsazip.cli.grep.arguments import parse
from lsazip.cli.grep.command import main
from lsazip.cli.grep.inputs import data_of
from lsazip.cli.grep.query import query_of

if not shutil.which("grep") or b"GNU" not in subprocess.check_output(["grep", "-V"])[:20]:
    pytest.skip("needs GNU grep", allow_module_level=True)

LSZGREP = [sys.executable, "-c", "from lsazip.cli.start import lszgrep; exit(lszgrep())"]
LOG = b"".join(b"%d user%05d did thing %d\n" % (n, n * 7919 % 10**5, n % 5) for n in range(3000))


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """The same names in `plain` and in the current folder."""
    (tmp_path / "plain").mkdir()
    (tmp_path / "packed").mkdir()
    monkeypatch.chdir(tmp_path / "packed")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


def indexed(data, block_size=2000):
    return lsazip.compress(data, "kt", index=True, block_size=block_size)


def put(name, data, pack=indexed):
    for path, contents in ((Path("../plain", name), data), (Path(name), pack(data))):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents)


@pytest.fixture
def agree(capfdbinary):
    def agree(*args):
        command = ["grep", *args]
        theirs = subprocess.run(command, cwd="../plain", input=b"", capture_output=True)
        status, (out, err) = main(list(map(os.fsdecode, args))), capfdbinary.readouterr()
        assert (status, out, err) == (theirs.returncode, theirs.stdout, theirs.stderr), args
        return out

    return agree


@pytest.mark.parametrize(
    "line",
    [
        "-n user07919 a",
        "-c 4$ a b c d e missing",
        "-s user07919 missing a",
        "-q user07919 missing a",
        "-q nobody missing a",
        "-lZ user07919 a e empty",
        "-L user07919 a empty",
        "-hwm2 thing a b",
        "a -e user07919 --reg=user15838 --with-f",
        "-nC1 -w user07919 a b e",
        "-2 --color=always -w user07919 a b",
        "-A1 --group-separator=~ user07919 a empty b",
        "-A1 --no-group-separator user07919 a b",
        "-vc thing.[1-3] a",
        "-bow user23757 a",
        "-E ( a b",
        "-w -- -x a",
        "user07919 deep",
        "-r user07919 deep",
        "-r user07919 a",
        "-rc --include=f user07919",
        "--exclude=a -c user07919 a b",
        "-w -f ../patterns a c",
    ],
)
def test_options(agree, line):
    packs = [indexed, gzip.compress, bz2.compress, lzma.compress, bytes]
    for name, pack in zip("abcde", packs, strict=True):
        put(name, LOG[:9000], pack)
    put("empty", b"")
    put("deep/f", LOG[:200])
    Path("../patterns").write_text("user07919\nuser23757\n")
    agree(*line.split())


@pytest.mark.parametrize(
    ("args", "most"),
    [
        (["-w", "user07919"], 1),
        (["-nwi", "USER82081"], 1),
        (["-F", " user07919 did"], 1),
        (["-C200", r"\buser00000\b"], 4),
        (["-x", "1 user07919 .* 1"], 1),
        (["-w", "-e", "user07919", "-e", "nobody"], 1),
    ],
)
def test_an_index_spares_the_blocks_without_a_hit(agree, monkeypatch, args, most):
    put("a", LOG)
    decoded = []
    watch_decoding(monkeypatch, decoded.append)
    agree(*args, "a")
    assert len(decoded) <= most


PIECES = "alpha Alpha beta kiss KISS ki\u017fs \u212aiss 12345 123 id_77 é naïve \u0131".split()  # noqa: SIM905
JOINTS = [*"    \n\n-._:/\\[*", "", "\r\n", "“", "\udcff"]
SYNTAX = [".", ".*", "^", "$", r"\b", r"\.", "*", r"\|", "|", "?", r"\?", "[a-k]", r"\w", r"\<"]
FLAGS = "-w -w -w -x -i -n -n -c -o -v -b -l -m2 -A2 -B3 -C1 -a -z".split()  # noqa: SIM905


@pytest.mark.parametrize("seed", range(int(os.environ.get("GREP_SEEDS", 6))))
def test_random_patterns_options_and_bytes(agree, monkeypatch, seed):
    def text(count, joints=JOINTS):
        return "".join(rng.choice(PIECES) + rng.choice(joints) for _ in range(count))

    rng = random.Random(seed)
    monkeypatch.setenv("LC_ALL", ["C.UTF-8", "C"][seed % 3 == 2])
    data = os.fsencode(text(400)) + b"\0 alpha\n" * (seed % 5 == 4)
    cuts = [0, *sorted(rng.sample(range(len(data)), 2)), len(data)]
    parts = [data[start:end] for start, end in zip(cuts, cuts[1:], strict=False)]  # noqa: RUF007
    put("a", data, lambda _: b"".join(indexed(part, rng.choice([25, 60])) for part in parts))
    for _ in range(60):
        kind = rng.choice(["-F", "-G", "-E"])
        joints = JOINTS + SYNTAX * (kind != "-F" and rng.random() < 0.5)
        pattern = rng.choice(["", "", *joints]) + text(rng.randint(1, 2), joints)
        pattern = pattern[: rng.choice([None, -1, -1, -2])]
        flags = rng.sample(FLAGS, rng.randrange(4))
        # What grep prints around binary lines depends on where its reads happen to end.
        flags += ["-a"] * (b"\0" in data or bool({"-A2", "-B3", "-C1"} & set(flags)))
        agree(kind, *flags, "-e", os.fsencode(pattern), "a")


def test_a_skipped_block_cannot_hide_that_a_file_is_binary(agree):
    put("a", LOG[:5000] + b"\0\n" + LOG[5000:9000] + b"needle\n")
    assert agree("-w", "needle", "a") == b""


def test_skipping_brings_no_hit_near_a_zero_byte():
    """grep would then call the file binary, in place of printing the hit."""
    far = b"".join(b"%d " % n + b"hay " * 200 + b"\n" for n in range(2000))
    data = b"a needle\n" + far + b"\0\n"
    put("a", data, lambda data: lsazip.compress(data, fastest=True, index=True, block_size=4000))
    # Through a file, since how much grep takes from a pipe at once is a matter of timing.
    fed = b"".join(data_of("a", BlockDecoder(1), Query([b"needle"])))
    Path("fed").write_bytes(fed)
    assert len(fed) < len(data) / 4
    assert fed.count(b"\n") == data.count(b"\n")
    assert subprocess.check_output(["grep", "-w", "needle", "fed"]) == b"a needle\n"


@pytest.mark.parametrize("gap", [1, 5000, 40_000, 90_000])
@pytest.mark.parametrize("index", [False, True])
def test_no_hit_is_lost_to_a_zero_byte_after_it(capfdbinary, gap, index):
    hay = b"some hay\n"
    data = hay * 30_011 + b"a needle\n" + hay * (gap // len(hay)) + b"\0\nlate needle\n"
    put("a", data, lambda data: lsazip.compress(data, fastest=True, index=index, block_size=50_000))
    assert main(["-nw", "needle", "a"]) == 0
    assert capfdbinary.readouterr().out.startswith(b"30012:a needle\n")


def test_a_zero_byte_near_the_start_makes_the_file_binary_whatever_its_blocks(agree):
    put("a", b"a needle\n" + LOG[:30_000] + b"\0\n", lambda data: indexed(data, 300))
    assert agree("needle", "a") == b""


def test_grep_may_end_while_a_zero_byte_waits(agree):
    put("a", b"a needle\n" + LOG * 3 + b"\0\n", lambda data: lsazip.compress(data, fastest=True))
    assert agree("-m1", "needle", "a") == b"a needle\n"


def test_a_turkish_capital_i_is_not_skipped(monkeypatch):
    arguments = parse(["-wi", "izmir"])
    assert query_of(arguments, [b"izmir"])
    monkeypatch.setattr("locale.getencoding", lambda: "ISO-8859-9")
    assert query_of(arguments, [b"izmir"]) is None


def run(*args, **options):
    return subprocess.run([*LSZGREP, *args], capture_output=True, timeout=60, **options)


def test_standard_input_of_any_kind():
    for pack in (indexed, gzip.compress, bytes):
        done = run("-Hw", "user07919", input=pack(LOG[:999]))
        assert done.stdout == b"(standard input):1 user07919 did thing 1\n"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_grep_gets_the_locale_that_we_were_given():
    put("a", b"caf\xe9\n")
    assert run("caf", "a", env={"PATH": os.environ["PATH"]}).stdout == b"caf\xe9\n"


def test_patterns_from_a_pipe_serve_every_file():
    put("a", LOG[:999])
    assert run("-cwf-", "a", "a", input=b"user07919\n").stdout == b"a:1\na:1\n"


def test_options_in_the_variable_are_not_overlooked(monkeypatch):
    put("a", LOG[:9000])
    monkeypatch.setenv("GREP", "grep -v")
    assert int(run("-cw", "nobody", "a").stdout) == len(LOG[:9000].splitlines())


def test_damage_is_trouble_after_the_hits_before_it():
    for damaged in (indexed(LOG)[:-99], flip(indexed(LOG), -200), gzip.compress(LOG)[:-9]):
        Path("a").write_bytes(damaged)
        done = run("-w", "user07919", "a")
        assert (done.returncode, done.stdout) == (2, b"1 user07919 did thing 1\n")
        assert (b"--salvage" in done.stderr) == damaged.startswith(b"\x89")
        assert done.stderr.startswith(b"lszgrep: a: ") and done.stderr.count(b"\n") == 1


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_file_of_another_format_gives_its_hits_too(pack, capfdbinary):
    Path("a").write_bytes(pack(b"needle\n") + pack(LOG)[:30])
    assert main(["needle", "a"]) == 2
    assert capfdbinary.readouterr().out == b"needle\n"


def test_it_ends_in_silence_when_its_reader_has_gone():
    put("a", LOG * 9, lsazip.compress)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    for args in (["a"], ["-C1", "a", "a"]):
        with subprocess.Popen([*LSZGREP, "user", *args], **pipes) as process:
            process.stdout.read(1)
            process.stdout.close()
            assert (process.wait(30), process.stderr.read()) == (-13, b"")


def test_a_dictionary():
    dictionary = lsazip.Dictionary.train(LOG.splitlines())
    dictionary.save("d")
    Path("a").write_bytes(lsazip.compress(LOG[:99], dictionary=dictionary))
    assert b"needs the dictionary" in run("user", "a").stderr
    assert run("-c", "--dictionary", "d", "user07919", "a").stdout == b"1\n"
