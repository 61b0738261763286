import functools

import pytest

from tests.releases import sets

load = functools.cache(sets.load)


@pytest.fixture(params=sets.names())
def release(request):
    return load(request.param)


@pytest.fixture
def newest():
    return max(map(load, sets.names()), key=lambda release: release.recorded)
