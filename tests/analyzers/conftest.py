import pytest

from shufflestats.analyzers import position


@pytest.fixture
def no_entropy_band(monkeypatch):
    """Skip simulating the fair band, which costs more than any p-value and is no part of one."""
    monkeypatch.setattr(position, "entropy_band", lambda chances, trials: (0.0, 0.0))
