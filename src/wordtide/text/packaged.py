"""Dictionaries that come inside dependencies."""

from importlib.util import find_spec
from pathlib import Path


def package_file(package: str, path: str) -> Path:
    """Found without running the package, whose import and own loader are slow."""
    spec = find_spec(package)
    assert spec is not None
    assert spec.submodule_search_locations is not None
    return Path(next(iter(spec.submodule_search_locations)), path)
