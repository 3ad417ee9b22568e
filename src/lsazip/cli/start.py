"""The commands' entry points. Until there is something to clean up, Ctrl-C just ends the process,
so nothing is imported before that is arranged."""

import _signal  # type: ignore[import-not-found]


def lsazip(*first: str) -> None:
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    from lsazip.cli.main import main

    main(*first)


def lszcat() -> None:
    lsazip("decompress", "--stdout")
