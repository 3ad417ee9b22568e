"""Errors about data. A wrong argument is a plain ValueError or TypeError."""


class LsazipError(Exception):
    """The base of every error about data."""


class InputError(LsazipError, ValueError):
    """Text, ids or counts that cannot be used as they are."""


class MissingDictionaryError(InputError):
    """An archive that names a dictionary, read without one."""


class LimitError(LsazipError, ValueError):
    """A job past a stated limit of size or memory."""


class DamagedError(LsazipError):
    """A stream or archive that is cut, altered, or not ours."""


class NewerVersionError(LsazipError):
    """A sound stream or archive that only a later release can read."""


class MissingExtraError(LsazipError, ImportError):
    """An optional package is not installed."""
