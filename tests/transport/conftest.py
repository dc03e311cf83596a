import pytest

from rmquantile._transport.first_use import allowance


@pytest.fixture(autouse=True, scope="session")
def _past_first_use():
    """The sparse solver is under test, even where it has never been compiled."""
    allowance.end()
