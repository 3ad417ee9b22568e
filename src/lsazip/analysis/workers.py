"""Where the manual of 0.1.0 had `open_executor`."""

from lsazip.system.workers import open_executor

__all__ = ["open_executor"]
