"""The commands that read records decode one archive on all their workers."""

import threading
from pathlib import Path

import pytest
from archive_kit import prose, watch_decoding
from command_kit import call

import lsazip
from lsazip.system import resources


@pytest.fixture
def threads(book, monkeypatch):
    """The name of the thread that decodes each block. None ends until three are at work."""

    def note(_):
        names.append(threading.current_thread().name)
        if len(names) <= 3:
            together.wait(30)

    names, together = [], threading.Barrier(3)
    call("train book -o model.lsm")
    Path("big").write_bytes(text := prose(400_000))
    Path("big.lsz").write_bytes(lsazip.compress(text, fastest=True, block_size=100_000))
    monkeypatch.setattr(resources, "usable_cores", lambda: 1)
    watch_decoding(monkeypatch, note)
    return names


def test_score_lends_its_threads(threads):
    assert call("score model.lsm big.lsz --jobs 3").stdout == call("score model.lsm big").stdout
    assert len(set(threads[:3])) == 3


def test_filter_lends_its_threads(threads):
    call("filter model.lsm big.lsz --max-perplexity 1e9 --jobs 3")
    assert len(set(threads[:3])) == 3


def test_train_uses_every_core(threads, monkeypatch):
    monkeypatch.setattr(resources, "usable_cores", lambda: 3)
    call("train big.lsz -o big.lsm")
    assert len(set(threads[:3])) == 3


def test_the_workers_of_a_cluster_decode(threads):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    options = {"n_workers": 1, "threads_per_worker": 3, "processes": False, "memory_limit": 0}
    with distributed.LocalCluster(**options, **loopback) as cluster:
        rows = call(f"score model.lsm big.lsz --scheduler {cluster.scheduler_address}").stdout
    assert rows == call("score model.lsm big").stdout
    assert sum("Dask" in name for name in threads) == 4
