"""Find the Chinese words that a segmenter does not know."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordtide.api import discover
    from wordtide.documents import Document
    from wordtide.errors import WordtideError
    from wordtide.words import Word

__all__ = ["Document", "Word", "WordtideError", "discover"]

# Loaded on first use, so that the client and quick commands do not pay for NumPy.
_MODULES = {
    "Document": "documents",
    "Word": "words",
    "WordtideError": "errors",
    "discover": "api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'wordtide' has no attribute {name!r}")
    return getattr(import_module(f"wordtide.{_MODULES[name]}"), name)
