"""Tasks on threads, on processes, and on a real Dask cluster on the loopback interface."""

import itertools
import json
import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import lsazip
from lsazip.cli.main import cli
from lsazip.system.workers import open_executor, run_tasks

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def test_results_keep_their_order_and_tasks_are_drawn_as_needed():
    finished, ahead = [], []

    def tasks():
        for number in range(20):
            ahead.append(number - len(finished))
            yield number

    def late(number):
        time.sleep(0.005 * (number % 3))
        return -number

    with ThreadPoolExecutor(4) as executor:
        results = run_tasks(late, tasks(), executor, lambda: finished.append(1), in_flight=5)
    assert results == [-number for number in range(20)]
    assert len(finished) == 20 and max(ahead) == 4


def test_a_failure_neither_waits_for_the_other_tasks_nor_trips_over_them(monkeypatch):
    monkeypatch.setattr(threading, "excepthook", (tracebacks := []).append)
    start = time.monotonic()
    with pytest.raises(ValueError, match="non-negative"), open_executor(2) as executor:
        run_tasks(time.sleep, [600, -1, *[600] * 20], executor)
    assert time.monotonic() - start < 300
    assert not tracebacks


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes carry whole messages")
def test_a_failure_does_not_wait_for_the_rest_of_a_result():
    with pytest.raises(KeyboardInterrupt), open_executor(2) as executor:
        executor.submit(time.sleep, 600)
        executor._result_queue._writer._send(b"\0\0\1\0half")  # as from a worker that is killed
        raise KeyboardInterrupt


def test_windows_gets_no_more_processes_than_it_takes(monkeypatch):
    for module in ("lsazip.system.processes", "concurrent.futures.process"):
        monkeypatch.setattr(f"{module}.sys", SimpleNamespace(platform="win32"))
    with pytest.raises(ValueError, match="61"):
        ProcessPoolExecutor(62)
    with open_executor(200) as executor:
        assert run_tasks(abs, [-1], executor) == [1]


def test_a_process_that_dies_is_reported():
    with pytest.raises(lsazip.LsazipError, match="died"), open_executor(2) as executor:
        run_tasks(os._exit, [1], executor)


def test_an_address_with_no_scheduler_is_reported(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("lsazip.system.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(lsazip.LsazipError, match="no Dask"), open_executor(1, address):
            pass


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """An address, the scheduler and two workers. The client's files are out of their reach by
    name, since each has a folder of its own and the client gives relative paths."""
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("lsazip.system.cluster.CONNECT_SECONDS", 120)
    processes = []

    def start(program, *arguments):
        folder = tmp_path / f"machine{len(processes)}"
        folder.mkdir()
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *LOOPBACK]
        environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder)}
        processes.append(
            subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
        )

    found_at = ["--scheduler-file", str(tmp_path / "scheduler.json")]
    try:
        start("scheduler", "--port", "0", *found_at)
        for _ in range(2):
            # A worker's default share of memory falls with the number of cores, until it pauses.
            start("worker", "--nthreads", "1", "--no-nanny", "--memory-limit", "0", *found_at)
        with distributed.Client(scheduler_file=found_at[1], timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        monkeypatch.chdir(tmp_path)
        yield address, *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def kill_midway(process):
    """A progress bar that kills `process` after ten steps."""

    def progress(description, total):
        steps = itertools.count(1)
        assert total > 50
        return nullcontext(lambda: next(steps) == 10 and process.kill())

    return progress


def test_a_cluster_gives_the_local_numbers_even_when_a_worker_is_killed(cluster, tmp_path):
    address, scheduler, worker, _ = cluster
    (tmp_path / "law.csv").write_text("a,5\nb,3\nc,2\n")
    (tmp_path / "texts").mkdir()
    for repeats in (5, 50):
        (tmp_path / f"texts/{repeats}.txt").write_text("the cat sat on the mat " * repeats)
    for line in [
        "simulate loss --distribution law.csv -t zipf:1 -p lsa -p empirical-bayes --trials 4",
        "compare texts -p kt -p lsa --order 1",
        "reproduce table6 --trials 3",
    ]:
        outputs = []
        for where in ([], ["--scheduler", address]):
            result = CliRunner().invoke(cli, [*line.split(), "--format", "json", *where])
            written = [path.read_bytes() for path in tmp_path.glob("reproduction/*.csv")]
            outputs.append((json.loads(result.stdout), written))
        assert outputs[0] == outputs[1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lsazip.system.cluster.__version__", "99")
        with pytest.raises(lsazip.LsazipError, match="needs lsazip 99"), open_executor(1, address):
            pass

    class Slow(lsazip.Rule):  # no worker can import it, so it has to travel whole
        def weights(self, counts, profile):
            time.sleep(0.005)
            return counts + 0.3

    def losses(**options):
        return lsazip.Simulation("dirichlet:1", 100, 50, trials=100, **options).loss(Slow())

    def meet(_):
        """No worker can take all the tasks, however late the other is."""
        (tmp_path / f"{os.getpid()}.pid").touch()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.glob("*.pid"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return os.getpid()

    def endless_tasks():
        yield from [600] * 3
        scheduler.kill()

    with open_executor(scheduler=address) as executor:
        assert len(set(run_tasks(meet, range(9), executor))) == 2
        with pytest.raises(ZeroDivisionError):
            run_tasks(lambda number: 1 / number, [1, 0], executor)
        assert losses(executor=executor, progress=kill_midway(worker)) == losses()
        assert worker.wait(60)
    with (
        pytest.raises(lsazip.LsazipError, match="scheduler"),
        open_executor(1, address) as executor,
    ):
        run_tasks(time.sleep, endless_tasks(), executor)
