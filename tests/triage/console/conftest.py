import pytest

from tests.triage.console.consoles import named_desk


@pytest.fixture
def site(tmp_path, slack):
    return named_desk(tmp_path / "site", slack)
