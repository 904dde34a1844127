import pytest

from tests.kit.timeline import Timeline


@pytest.fixture
def t():
    return Timeline()
