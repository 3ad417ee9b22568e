import threading
import time

import pytest

from lsazip.archive.pipeline import Pipeline
from lsazip.system import resources

LARGE = 2**20


def most_at_once(pipeline, memory):
    """Run jobs that end out of order. Check the order of results, and return the concurrency."""
    running, counts, results = set(), [], []
    for index in range(8):

        def work(checkpoint, index=index):
            running.add(index)
            counts.append(len(running))
            time.sleep(0.02 if index % 2 else 0.06)
            running.remove(index)
            return index

        results += pipeline.add(work, LARGE, memory)
    assert [*results, *pipeline.drain()] == list(range(8))
    pipeline.close()
    return max(counts)


@pytest.mark.parametrize(
    ("threads", "memlimit", "expected"), [(1, None, 1), (3, None, 3), (8, 250, 2), (8, 100, 1)]
)
def test_threads_stay_within_the_limits(threads, memlimit, expected):
    assert most_at_once(Pipeline(threads, memlimit), memory=100) == expected


def test_the_default_is_fewer_threads_where_memory_is_short(monkeypatch):
    monkeypatch.setattr(resources, "usable_cores", lambda: 4)
    monkeypatch.setattr(resources, "usable_memory", lambda: 1000)
    assert most_at_once(Pipeline(None, None), memory=10) == 4
    assert most_at_once(Pipeline(None, None), memory=300) == 2
    assert most_at_once(Pipeline(None, None), memory=5000) == 1


def test_a_slow_job_keeps_no_thread_from_a_second_one():
    pipeline, last_began = Pipeline(4, None), threading.Event()
    jobs = [lambda _: last_began.wait(10), *[lambda _: True] * 6, lambda _: not last_began.set()]
    results = [result for job in jobs for result in pipeline.add(job, LARGE, 1)]
    assert [*results, *pipeline.drain()] == [True] * 8
    pipeline.close()


def test_closing_cancels_running_work():
    started, stopped = threading.Event(), threading.Event()

    def endless(checkpoint):
        started.set()
        try:
            for _ in range(1000):
                checkpoint()
                time.sleep(0.01)
        finally:
            stopped.set()

    pipeline = Pipeline(2, None)
    assert list(pipeline.add(endless, LARGE, 1)) == []
    assert started.wait(5)
    pipeline.close()
    assert stopped.wait(5)
