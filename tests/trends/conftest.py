import pytest

from tests.trends.streams import Live


@pytest.fixture
def live(context):
    return Live(context)
