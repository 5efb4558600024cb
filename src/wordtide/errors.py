"""Errors that a user can act on. Their message is one line, shown without a traceback."""


class WordtideError(Exception):
    """The base of every expected failure."""


class SettingsError(WordtideError):
    """A setting is missing, misspelt or out of range."""


class InputError(WordtideError):
    """A file, document or request cannot be used as it is."""


class NotFoundError(WordtideError):
    """A named word, version or feed does not exist."""


class StorageError(WordtideError):
    """Redis is unreachable, or holds data that this release must not touch."""


class BackpressureError(WordtideError):
    """There is no room for more documents now; the same ones will be taken later."""
