"""The commands' entry points. Until there is something to clean up, Ctrl-C just ends the process,
so nothing is imported before that is arranged."""

import _signal  # type: ignore[import-not-found]
import sys


def lsazip(*first: str) -> None:
    _end_at_ctrl_c()
    from lsazip.cli.main import main

    main(*first)


def lszcat() -> None:
    lsazip("decompress", "--stdout")


def lszgrep() -> int:
    _end_at_ctrl_c()
    from lsazip.cli.grep.command import main

    return main(sys.argv[1:])


def _end_at_ctrl_c() -> None:
    if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
