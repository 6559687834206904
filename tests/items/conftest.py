import pytest

from tests.items.shop import Shop
from tests.people import Person


@pytest.fixture
def shop(repo, tmp_path, monkeypatch):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return Shop(repo)


@pytest.fixture
def ana():
    return Person("ana")
