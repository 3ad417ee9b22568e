"""A Dask cluster as an Executor."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from importlib import metadata
from typing import Any, ParamSpec, TypeVar

from lsazip import __version__
from lsazip.errors import LsazipError
from lsazip.extras import require

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Shared = TypeVar("Shared")

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
_LOST = "lost the connection to the Dask scheduler"


@contextmanager
def open_cluster(address: str) -> Iterator[_ClusterExecutor]:
    """Connect to a scheduler, and check that it has workers with this version of lsazip."""
    distributed = require("distributed", "dask")
    with _quiet_dask():
        try:
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError as error:
            raise LsazipError(f"no Dask scheduler answers at {address}") from error
        try:
            _check_workers(client, address)
            yield _ClusterExecutor(client)
        finally:
            with suppress(OSError):  # a scheduler that is gone cannot be told goodbye
                client.close(timeout=0.5)


@contextmanager
def _quiet_dask() -> Iterator[None]:
    """Dask logs a traceback for each task of a failure that we report once."""
    loggers = map(logging.getLogger, ["distributed", "distributed.client"])
    levels = {logger: logger.level for logger in loggers}
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():
            # Workers share no files with us, so sending them the data is the point.
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise LsazipError(f"no workers have joined: run  dask worker {address}") from error
    for worker, answer in client.run(metadata.version, "lsazip", on_error="return").items():
        # An OSError is from a worker that has just died, and will get no tasks.
        if answer != __version__ and not isinstance(answer, OSError):
            raise LsazipError(f"the worker at {worker} needs lsazip {__version__} installed")


class _ClusterExecutor(Executor):
    """Dask's own executor never finishes a future whose result it fails to fetch. This one does."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        return self._start(partial(fn, *args, **kwargs))

    def sharing(self, value: Shared) -> Callable[[Callable[[Shared], Result]], Future[Result]]:
        """Send `value` to each worker once. Returns what submits a function of it."""
        [remote] = self._client.scatter([value], broadcast=True, hash=False)
        return lambda function: self._start(function, remote)

    def _start(self, function: Callable[..., Result], *remotes: Any) -> Future[Result]:
        if self._client.status != "running":
            raise LsazipError(_LOST)
        local: Future[Result] = Future()
        remote = self._client.submit(function, *remotes, pure=False)
        remote.add_done_callback(partial(_settle, local))
        return local


def _settle(local: Future[Any], remote: Any) -> None:
    from distributed import KilledWorker

    if local.cancelled():
        return
    with suppress(InvalidStateError):  # it may yet be cancelled while we fetch
        try:
            result = remote.result()
        except KilledWorker:
            local.set_exception(LsazipError("a task killed several workers, perhaps for memory"))
        except BaseException as error:
            local.set_exception(error if remote.status == "error" else LsazipError(_LOST))
        else:
            local.set_result(result)
