from pathlib import Path

import pytest

from wordtide.text.base import BaseDictionary


@pytest.fixture(scope="session")
def shared():
    """Public corpora and captures, which are kept beside the checkout and not in it."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the measuring data is not at ../shared")
    return folder


@pytest.fixture(scope="session")
def base():
    return BaseDictionary()
