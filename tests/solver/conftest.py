import pytest

from wayhold.trips import clock


@pytest.fixture
def few_departures(monkeypatch):
    """Drives start every six hours, for solver and oracle alike, so that the oracle is quick."""
    monkeypatch.setattr(clock, "DEPARTURE_STEP", 360)
