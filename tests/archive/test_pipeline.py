import threading
import time

import pytest

from lsazip.archive.pipeline import Pipeline
from lsazip.system import resources

LARGE = 2**20
PATIENCE = 60  # seconds, which only a test that fails waits out


def check_concurrency(pipeline, memory, expected):
    """The first `expected` jobs must all run at once, and never more. Results keep their order."""
    running, counts, results = set(), [], []
    all_began = threading.Barrier(expected, timeout=PATIENCE)
    for index in range(8):

        def work(checkpoint, index=index):
            running.add(index)
            counts.append(len(running))
            if index < expected:
                all_began.wait()
            time.sleep(0.02 if index % 2 else 0.06)  # a chance to overtake, or to exceed the limit
            running.remove(index)
            return index

        results += pipeline.add(work, LARGE, memory)
    assert [*results, *pipeline.drain()] == list(range(8))
    pipeline.close()
    assert max(counts) == expected


@pytest.mark.parametrize(
    ("threads", "memlimit", "expected"), [(1, None, 1), (3, None, 3), (8, 250, 2), (8, 100, 1)]
)
def test_threads_stay_within_the_limits(threads, memlimit, expected):
    check_concurrency(Pipeline(threads, memlimit), 100, expected)


@pytest.mark.parametrize(("memory", "expected"), [(10, 4), (300, 2), (5000, 1)])
def test_the_default_is_fewer_threads_where_memory_is_short(monkeypatch, memory, expected):
    monkeypatch.setattr(resources, "usable_cores", lambda: 4)
    monkeypatch.setattr(resources, "usable_memory", lambda: 1000)
    check_concurrency(Pipeline(None, None), memory, expected)


def test_a_slow_job_keeps_no_thread_from_a_second_one():
    pipeline, last_began = Pipeline(4, None), threading.Event()
    jobs = [lambda _: last_began.wait(PATIENCE), *[lambda _: True] * 6]
    jobs.append(lambda _: not last_began.set())
    results = [result for job in jobs for result in pipeline.add(job, LARGE, 1)]
    assert [*results, *pipeline.drain()] == [True] * 8
    pipeline.close()


def test_closing_cancels_running_work():
    started, stopped = threading.Event(), threading.Event()

    def endless(checkpoint):
        started.set()
        try:
            for _ in range(100 * PATIENCE):
                checkpoint()
                time.sleep(0.01)
        except Exception:
            stopped.set()

    pipeline = Pipeline(2, None)
    assert list(pipeline.add(endless, LARGE, 1)) == []
    assert started.wait(PATIENCE)
    pipeline.close()
    assert stopped.wait(PATIENCE)
