from urllib.parse import unquote

import pytest

from slack_bot.blocks import card_payload
from slack_bot.terminal import as_sent
from tests.desk import made_incident
from tests.slack_stand_in import text_of
from tests.support import T0, WEB, Bench, novel
from triage.records import Priority
from triage.summaries.dashboard import incident_link
from triage.synthetic.alerts import Agent, raised

INVENTORY = "name,match,core,owner,phone\nPACS,pacs-1,yes,Imaging IT,+43 1 555 0100\n"


def payload(site, incident):
    site.store.incidents.save([incident], T0)
    return card_payload(site.card(incident.id), clicks=True)


@pytest.mark.parametrize(
    ("roles", "mention"),
    [
        ({"on_call": ["SDUTY"], "escalate_to": ["UBOSS"], "leads": ["ULEAD"]}, "<!subteam^SDUTY>"),
        ({"escalate_to": ["UBOSS"], "leads": ["ULEAD"]}, "<@UBOSS>"),
        ({"leads": ["ULEAD"]}, "<@ULEAD>"),
    ],
)
def test_only_an_urgent_card_mentions_whoever_is_on_call(tmp_path, roles, mention):
    site = Bench(tmp_path, slack=roles)
    urgent = payload(site, made_incident(1, priority=Priority.URGENT))
    assert urgent["text"].endswith(mention) and f"On call: {mention}" in text_of(urgent)
    assert "<" not in text_of(payload(site, made_incident(2)))


def test_a_card_names_the_core_asset_and_its_owner_in_the_sites_time(tmp_path):
    site = Bench(tmp_path, {"assets.csv": INVENTORY}, assets="assets.csv", timezone="Asia/Tokyo")
    site.feed([raised(novel(n, level=12), Agent("007", "pacs-1", "10.0.0.7"), T0 + n) for n in (1, 2)])
    site.judge(1, "take", "DAY.SHIFT")
    card = card_payload(site.card(1), clicks=True)
    assert card["text"].startswith("Incident 1: URGENT: ")
    assert "Mon 2 Mar 09:00 JST · core asset PACS" in text_of(card) and "Taken by day shift" in text_of(card)
    whole = as_sent(site.card(1))
    for expected in ("Asset owner: Imaging IT, +43 1 555 0100", "09:00:01 JST", "Steps (JST)\n│ • 09:00"):
        assert expected in whole.partition("├")[2]
    assert "UTC" not in whole


def link(site, template="https://wazuh.example.org/"):
    return unquote(incident_link(template, site.store, site.store.incidents.get(1)))


def test_open_in_wazuh_shows_all_the_alerts_of_an_incident(bench):
    first, second = (bench.one(novel(n, level=12), WEB, T0 + n).alert.id for n in (1, 2))
    assert f"""query:'id:("{first}" or "{second}")'""" in link(bench)
    # Dashboards before Wazuh 4.8 have no /app/data-explorer.
    assert link(bench).startswith("https://wazuh.example.org/app/discover#/?")
    assert "_a=(index:'wazuh-alerts-*'" in link(bench)
    bench.feed([raised(novel(1, level=12), WEB, T0 + 10 + n) for n in range(20)])
    assert """query:'rule.id:("100001" or "100002") and agent.name:("web-1")'""" in link(bench)
    assert "from:'2026-03-01T23:45:01Z',to:'2026-03-02T00:15:29Z'" in link(bench)


def test_a_documented_link_template_keeps_working(bench):
    alert = bench.one(novel(1, level=12)).alert
    filled = link(bench, "https://siem.example.org/{host}/{rule_id}?id={id}&n={node}&t={from}&x={other}")
    assert (
        filled
        == f"https://siem.example.org/web-1/100001?id={alert.id}&n={alert.node}&t=2026-03-01T23:45:00Z&x={{other}}"
    )


def test_a_host_name_cannot_change_the_query(bench):
    bench.feed([raised(novel(1, level=12), Agent("009", "a\") or x:('!", ""), T0 + n) for n in range(20)])
    assert link(bench).endswith("""query:'rule.id:("100001")'))""")


def test_a_wazuh_5_finding_is_looked_up_in_its_own_index(bench):
    finding = (
        b'{"_id": "kQ3x_1", "_source": {"@timestamp": "2026-03-02T00:00:00Z", "wazuh": {"agent": {"id": "1", "name": '
        b'"pc"}, "rule": {"id": "7d9c1c2e-3b1a-4f6e-9a55-0c2f6d8e1b44", "title": "A finding", "level": "critical"}}}}'
    )
    bench.feed([finding])
    assert "index:'wazuh-findings-v5*'" in link(bench) and """query:'_id:("kQ3x_1")'""" in link(bench)
