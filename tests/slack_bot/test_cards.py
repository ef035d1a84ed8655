import re
from string import ascii_uppercase
from urllib.parse import unquote

import pytest

from foundation.history import DAY
from slack_bot.blocks import card_payload, message_payload
from slack_bot.terminal import as_sent
from tests.desk import Desk, finding, made_incident, with_step
from tests.slack_stand_in import buttons_of, check_blocks, menu_of, text_of, walk
from tests.support import T0, WEB, Bench, novel, pc
from triage.records import Priority, Strength
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised
from triage.summaries.dashboard import incident_link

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


RUBEUS = finding("known_tool", Strength.STRONG, says="ran Rubeus", next_step="Isolate it.", rule_id="1")
TICKET = {"parent": "powershell.exe", "command": "Rubeus.exe asktgt /ptt", "hashes": ("SHA256=9f86",), "account": "ann"}


def test_a_card_has_the_evidence_and_one_step_and_its_thread_has_the_rest(bench):
    incident = with_step(made_incident(1, "pc-1", priority=Priority.URGENT), RUBEUS, **TICKET, techniques=("T1558",))
    bench.store.incidents.save([incident], T0)
    card, thread = as_sent(bench.card(1)).split("├")
    assert card.replace("\u203a", ">").splitlines() == [
        "┌ URGENT: ann ran Rubeus on pc-1",
        "│ Mon 2 Mar 00:00 UTC · 2 alerts · Incident 1",
        "│ powershell.exe > Rubeus.exe asktgt /ptt",
        "│ Also: Something happened in activity 1",
        "│ Next: Isolate it.",
        "│ [Threat] [False alarm] [Evidence] [Take] […]",
    ]
    assert all(detail in thread for detail in ("SHA256=9f86", "T1558", "Alert id: 1.1", "Steps (UTC)"))


def test_the_thread_names_every_different_step_of_a_long_incident(bench):
    incident, calls = made_incident(1, account="ann"), [f"CreateThing{letter}{letter}" for letter in ascii_uppercase]
    for call in calls:
        with_step(incident, finding("high_score"), family="cloud", action=call)
    bench.store.incidents.save([incident], T0)
    assert all(f"created a thing {call[-2:]}" in as_sent(bench.card(1)) for call in calls)


def test_a_card_says_where_else_the_same_was_done_and_whose_rule_it_rests_on(bench):
    rule = finding("sigma", subject="Odd Copy", rule_id="2", author="A. Writer")
    earlier = with_step(made_incident(1, "pc-42", T0 - 7200, activity="tool"), RUBEUS)
    unlike = with_step(made_incident(2, "pc-9", T0 - 60, activity="tool"), rule, command="copy a b")
    bench.store.incidents.save([earlier, unlike, with_step(made_incident(3, "pc-7", activity="tool"), RUBEUS)], T0)
    assert bench.card(3).reasons == ("The same on pc-42 2 hours earlier (incident 1)",)
    assert bench.card(2).reasons == ('Sigma rule "Odd Copy" by A. Writer',)


def test_a_card_says_how_rare_it_is_and_its_thread_what_else_the_host_did(bench):
    backup = alerts.event(100500, 3, "Backup finished", "custom")
    bench.feed([raised(backup, pc(n), T0 + day * DAY) for day in range(10) for n in range(3)])
    assert not bench.one(backup, pc(1), T0 + 10 * DAY).forwarded
    card = bench.card(bench.one(novel(1), pc(1), T0 + 10 * DAY + 60).incident)
    assert "Never seen on 3 hosts in 10 days" in card.reasons
    assert "Also on pc-1 within 15 minutes\n│ • 00:00 Backup finished on pc-1\n" in as_sent(card)


@pytest.mark.parametrize(
    ("done", "fourth"),
    [((), "Take"), (("take",), "Expected activity"), (("threat",), "Resolve"), (("false_alarm",), "Undo")],
)
def test_four_buttons_and_a_menu_in_every_state(bench, done, fourth):
    bench.store.incidents.save([made_incident(1)], T0)
    for kind in done:
        bench.judge(1, kind)
    card = card_payload(bench.card(1), clicks=True)
    labels = [button["text"]["text"] for button in buttons_of(card)]
    assert labels == ["Threat", "False alarm", "Evidence", fourth]
    assert {"Expected activity", "Add a note", "Details"} <= {*labels, *menu_of(card)} and fourth not in menu_of(card)


def test_the_menu_is_cleared_after_a_choice_so_that_it_can_be_chosen_again(tmp_path, slack):
    desk = Desk(tmp_path, slack)
    desk.post(made_incident(1))
    before = desk.shown()["blocks"][-1]["block_id"]
    desk.press("Add a note")
    assert slack.views[0]["callback_id"] == "note" and desk.shown()["blocks"][-1]["block_id"] != before


def test_hostile_text_stays_text_on_the_card_and_in_its_thread(bench):
    text = "<!channel> *bold* `x` https://evil.com/a @here \u202e" * 30
    roles = dict.fromkeys(("description", "host", "account", "command", "object", "change", "decoded"), text)
    rule = finding("sigma", subject=text, rule_id="2", author=text)
    bench.store.incidents.save([with_step(made_incident(1), rule, **roles)], T0)
    card = bench.card(1)
    for sent in (card_payload(card, clicks=True), card_payload(card, True, True), message_payload(card.details, True)):
        check_blocks(sent["blocks"])
        assert not re.search(r"[<>\u202e]|://|@here|evil\.com", text_of(sent))
        assert not any(part.get("type") == "mrkdwn" for part in walk(sent))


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


def test_a_logon_on_another_host_is_the_same_only_from_the_same_source(bench):
    logons = [
        with_step(
            made_incident(number, first=T0 + number * 60, activity="logon", source=source),
            finding("high_score"),
            logon=True,
            outcome="success",
        )
        for number, source in ((1, "10.0.0.1"), (2, "10.0.0.2"), (3, "10.0.0.1"))
    ]
    for incident in logons:
        del incident.steps[0]
    bench.store.incidents.save(logons, T0)
    assert not [line for line in bench.card(2).reasons if line.startswith("The same")]
    assert "The same on host-1 2 minutes earlier (incident 1)" in bench.card(3).reasons


LOADED = "loaded disguised code through a trusted Windows program"


@pytest.mark.parametrize(
    ("deeds", "also"),
    [
        ([(LOADED, "wuauclt.exe"), (LOADED, "cmd.exe")], None),
        ([(LOADED, "cmd.exe"), (LOADED, "wuauclt.exe")], "the same (via wuauclt.exe)"),
        ([("hid", "cmd.exe"), (LOADED, "wuauclt.exe"), (LOADED, "hh.exe")], f"{LOADED} (via wuauclt.exe, hh.exe)"),
    ],
)
def test_a_card_says_each_deed_once_and_with_its_programs(bench, deeds, also):
    incident = made_incident(1, "pc-1", account="ann")
    for says, program in deeds:
        with_step(incident, finding("sigma", says=says), program=program, command=program)
    del incident.steps[0]
    bench.store.incidents.save([incident], T0)
    assert dict(bench.card(1).extent).get("Also") == also


def test_a_new_value_is_told_by_its_numbers_and_two_further_hosts_by_name(bench):
    found = (finding("stable_field"), finding("high_score"))
    incidents = [with_step(made_incident(n, f"pc-{n}", T0 + n * 600, activity="tool"), *found) for n in (1, 2, 3, 4)]
    bench.store.incidents.save(incidents, T0)
    assert bench.card(4).reasons == ("The same on pc-3 10 minutes earlier (incident 3), and on pc-2 and pc-1",)
