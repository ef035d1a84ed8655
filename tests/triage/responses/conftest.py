from functools import partial

import pytest

from tests.support import WEB
from tests.triage.responses.responding import PACS, PC, Responding
from tests.wazuh_api_stand_in import PASSWORD, WazuhApi


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("WAZUH_API_PASSWORD", PASSWORD)
    with WazuhApi() as stand_in:
        stand_in.add(WEB, groups=["web"])
        stand_in.add(PC, "windows", ["wards"])
        stand_in.add(PACS, groups=["imaging"])
        yield stand_in


@pytest.fixture
def site(tmp_path, slack, api):
    """Makes a site."""
    return partial(Responding, tmp_path / "site", slack, api)
