import pytest

from tests.ci.github import description
from tests.ci.github.api import Api
from tests.ci.github.hub import Hub


@pytest.fixture
def api():
    """Every REST request of every test is held against GitHub's description, where that is installed."""
    served = Api()
    yield served
    served.close()
    if description.load():
        rest = [request for request in served.requests if request.path != "/graphql"]
        assert [fault for request in rest for fault in description.faults(request)] == []


@pytest.fixture
def hub(repo, api, tmp_path):
    return Hub(repo, api, tmp_path)
