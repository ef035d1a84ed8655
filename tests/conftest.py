import os
import signal

import pytest
from hypothesis import settings

from tests.slack_stand_in import CHANNEL, StandIn
from tests.support import Bench, Clock, Running

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_real_slack(monkeypatch):
    for name in ("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "INDEXER_PASSWORD", "NOTIFY_SOCKET", "WAZUH_TRIAGE_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    for name in os.environ:
        if name.lower() in ("http_proxy", "https_proxy"):
            monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture
def slack():
    stand_in = StandIn()
    yield stand_in
    stand_in.close()
    assert not stand_in.malformed


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path / "site")


@pytest.fixture
def posting(tmp_path, slack):
    """Makes a site that posts to the stand-in. Both run on the test's clock."""

    def make(files=None, **settings):
        settings["slack"] = {"channel": CHANNEL, "api_url": slack.url} | settings.get("slack", {})
        slack.clock = Clock()
        site = Bench(tmp_path / "site", files, slack.clock, **settings)
        site.connect(slack)
        return site

    return make


@pytest.fixture
def service(tmp_path, slack):
    """Makes a service that is not started yet."""
    made = []

    def make(files=None, folder="site", **settings):
        made.append(Running(tmp_path / folder, slack, files, **settings))
        return made[-1]

    yield make
    for running in made:
        if running.process:
            running.stop(signal.SIGKILL)
            print(running.output)
