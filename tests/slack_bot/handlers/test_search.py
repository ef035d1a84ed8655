import pytest

from slack_bot.handlers.search import Search
from tests.support import T0, WEB, Bench, cli, novel, pc
from triage.scenarios import alerts
from triage.scenarios.alerts import event, raised

HIDING = """- id: sudo
  action: suppress
  owner: it
  reason: Known
  expires: 2099-01-01
  match: {host: web-1}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Bench(tmp_path_factory.mktemp("search"), {"rules.yaml": HIDING}, rules="rules.yaml")
    secret = event(1, 12, "Chart of Zenobia Quackenbush was denied", "portal", patient="Zenobia Quackenbush")
    site.feed(
        [
            raised(alerts.sudo("deploy", "/usr/bin/systemctl restart nginx"), WEB, T0),
            raised(secret | {"data": secret["data"] | {"dstuser": "zquack"}}, pc(50), T0),
            *(raised(novel(n, level=12), pc(n), T0 + n) for n in (1, *range(10, 20), 100)),
        ]
    )
    return site


def hosts(site, text, suppressed_only=False):
    found, more = Search(site.store, (), text.split(), suppressed_only).results(10)
    return [each.shown.host for each in found] + ["more"] * more


@pytest.mark.parametrize("text", ["deploy", "DEPLOY web-1", "systemctl", "sudo 10.0.0.11"])
def test_a_suppressed_alert_is_found_by_its_account_host_command_and_description(site, text):
    assert hosts(site, text) == hosts(site, text, suppressed_only=True) == ["web-1"]


@pytest.mark.parametrize("text", ["zenobia", "quack", "zquack", "chart zenobia", "pc-50 quackenbush", "'%", '"'])
def test_withheld_text_never_matches(site, text):
    assert hosts(site, "chart denied") == ["pc-50"]
    assert hosts(site, text) == []


def test_exact_matches_come_first_and_the_rest_is_announced(site):
    found = hosts(site, "pc-1")
    assert (found[0], found[1], found[-1], len(found)) == ("pc-1", "pc-100", "more", 11)
    assert "There are more matches" in cli("search", "pc-1", "--config", site.config_file)
    assert hosts(site, "pc-1", suppressed_only=True) == []


def test_a_card_is_still_found_by_its_words_once_the_whole_alerts_are_gone(bench):
    bench.one(novel(1, level=12))
    bench.store.retention.prune(T0 + 10 * 86400, 7, 90, 1e9)
    assert not bench.store.value("SELECT count(*) FROM raws")
    assert hosts(bench, "unheard-of event") == ["web-1"]
