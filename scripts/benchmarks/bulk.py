"""Real files of many kinds: the default and --fast beside the peers, and beside other spellings."""

import csv
import io
import json
import tarfile
from statistics import geometric_mean

import lsazip
from benchmarks.inputs import SHARED, Run, read
from benchmarks.reporting import print_head, print_row, report
from benchmarks.timing import LSAZIP, our_round_trip, unit_seconds, wall_seconds

LEVELS = {"default": {}, "--fast": {"fast": True}}
PIECES = [200, 1000, 4000, 16_000, 100_000, 1_000_000]
SHORT = 500_000  # bytes of each file, where a case needs many variants of it


def size(data, predictor=None, **options):
    return len(lsazip.compress(data, predictor, **options))


def start_of(path, length=SHORT):
    data = read(path)[:length]
    return data[: data.rfind(b"\n") + 1 or None]


def sizes(run: Run) -> None:
    """The peers' sizes come from the index of ../shared/bulk, so other files have none."""
    with (SHARED / "bulk/INDEX.tsv").open(newline="") as file:
        index = {row.pop("file"): row for row in csv.DictReader(file, delimiter="\t")}
    peers, rows = ["xz_6", "bzip3", "bsc", "bsc_e2", "kanzi_9"], []
    print_head("File", "bytes", *peers, *LEVELS)
    for path in run.files:
        data, name = read(path), path.name.removesuffix(".xz")
        ours = {level: size(data, **options) for level, options in LEVELS.items()}
        theirs = {peer: int(float(value)) for peer, value in index.get(name, {}).items()}
        print_row(name, len(data), *(theirs.get(peer, "") for peer in peers), *ours.values())
        rows += [ours | theirs] if theirs else []
    print()
    if rows:
        ratios = [row["default"] / min(row["xz_6"], row["bzip3"], row["bsc_e2"]) for row in rows]
        report("default against xz, bzip3 and bsc -e2, at worst", max(ratios), most=0.97)
        mean = geometric_mean(row["default"] / row["kanzi_9"] for row in rows)
        report("  against kanzi -9, mean", mean, most=0.92)
        worst = max(row["default"] / row["lsazip_0.2.0"] for row in rows)
        report("  against release 0.2.0, at worst", worst, most=1.005)
        report("--fast against bsc, at worst", max(r["--fast"] / r["bsc"] for r in rows), most=1)
        worst = max(row["--fast"] / row["lsazip_0.2.0_fast"] for row in rows)
        report("  against release 0.2.0, at worst", worst, most=1.005)


def speed(run: Run) -> None:
    """To compare two releases, run this under each."""
    texts = [read(path) for path in run.files]
    units = [unit_seconds(data, run.runs) for data in texts]
    for level, options in LEVELS.items():
        trips = [our_round_trip(data, run.runs, **options) for data in texts]
        for way in "compress", "decompress":
            times = (getattr(trip, way) / unit for trip, unit in zip(trips, units, strict=True))
            report(f"{level}, to {way}, mean", geometric_mean(times), "B")


def pieces(run: Run) -> None:
    texts = {path.name: read(path) for path in run.files}
    for length in PIECES:
        ratios = {}
        for name, data in texts.items():
            piece = data[max(len(data) - length, 0) // 3 :][:length]
            best = min(size(piece, codec) for codec in ("mix", "english", "fields"))
            ratios[name] = size(piece) / best
        worst = max(ratios, key=ratios.get)
        what = f"{length:,} bytes: default against the best -p, at worst"
        report(what, ratios[worst], most=1.03, note=worst)


def spellings(run: Run) -> None:
    texts = [start_of(path).decode(errors="ignore") for path in run.files]
    pairs = {"UTF-16": [(text.encode("utf-16"), text.encode()) for text in texts]}
    records = [
        [{"text": text[at : at + 3000]} for at in range(0, len(text), 3000)] for text in texts
    ]
    pairs["escaped JSON"] = [(json_lines(each, True), json_lines(each, False)) for each in records]
    for name, group in pairs.items():
        for level, options in LEVELS.items():
            worst = max(
                size(spelled, **options) / size(plain, **options) for spelled, plain in group
            )
            report(f"{name} against UTF-8, {level}, at worst", worst, most=1.02)


def json_lines(records, escaped):
    return "".join(json.dumps(record, ensure_ascii=escaped) + "\n" for record in records).encode()


def joined(run: Run) -> None:
    files = {path.name: start_of(path) for path in run.files}
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    for level, options in LEVELS.items():
        apart = sum(size(data, **options) for data in files.values())
        for name, whole in ("a tar", tar.getvalue()), ("joined", b"".join(files.values())):
            ratio = size(whole, **options) / apart
            report(f"{name} against the files one by one, {level}", ratio, most=1.03)


def many_files(run: Run) -> None:
    for path in run.files:
        data = read(path)
        for part in range(4):
            (run.folder / f"{path.stem}.{part}").write_bytes(data[part * SHORT :][:SHORT])

    for action in "compress", "decompress":
        one, two = (
            wall_seconds([*LSAZIP, action, "-rf", f"-T{threads}", str(run.folder)], run.runs)
            for threads in (1, 2)
        )
        report(f"{action} -r, two threads against one", one / two, "x", least=1.5)
