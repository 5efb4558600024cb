import os

import pytest

from tests.sources.site import serving


@pytest.fixture(autouse=True)
def _no_proxy_of_the_user(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def site():
    with serving() as site:
        yield site


@pytest.fixture
def other_site():
    with serving() as site:
        yield site
