"""From the hook to a closed case, with the real service and the real Slack client over its socket."""

import json
import re
import time

from tests.desk import ON_CALL, OTHER
from tests.receiver import ROUTING_KEY, Receiver
from tests.slack_stand_in import ANALYST, LEAD, text_of
from tests.support import WEB, cli, trifle, until
from triage.scenarios import alerts
from triage.scenarios.alerts import Agent, raised

PACS = Agent("007", "pacs-1", "10.20.0.7")
INVENTORY = "name,match,core,owner,phone\nPACS,pacs-1,yes,Imaging IT,ext. 4410\n"
HIDING = "- {id: scans, action: suppress, owner: it, reason: Known, expires: 2099-01-01, match: {host: web-1}}"


def card_with(slack, number, text=""):
    def drawn():
        return [
            card for card in slack.cards if card["text"].startswith(f"Incident {number}:") and text in text_of(card)
        ]

    return until(drawn)[0]


def in_thread(slack, card, text):
    until(lambda: any(post["thread_ts"] == card["ts"] for post in slack.details))
    return until(lambda: text in text_of(slack.details_of(card)))


def answer_to(shown, send, *arguments, **options):
    before = len(shown)
    send(*arguments, **options)
    return until(lambda: shown[before:])[0]


def states(running):
    lines = map(json.loads, cli("incidents", "--config", running.config_file, "--json").splitlines())
    return {line["id"]: line["state"] for line in lines}


def test_an_intrusion_over_two_hosts_from_the_first_card_to_the_report(service, slack, tmp_path):
    with Receiver() as tickets, Receiver() as pager:
        paging = {"format": "pagerduty", "url": f"{pager.url}/v2/enqueue", "match": {"host": "pacs-1"}}
        running = service(
            {"assets.csv": INVENTORY},
            assets="assets.csv",
            slack={"leads": [LEAD], "on_call": [ON_CALL]},
            webhooks=[{"url": tickets.url}, paging],
        )
        running.environment["PAGERDUTY_ROUTING_KEY"] = ROUTING_KEY
        running.start()

        # The intruder breaks into the web server, and three hours later reaches the PACS from there.
        now = time.time()
        break_in = alerts.event(100900, 12, "A web shell answered", "web attack", srcip="203.0.113.9")
        move = alerts.event(100901, 12, "A remote shell was started", "attack", srcip=WEB.ip)
        running.hook(raised(break_in, WEB, now - 3 * 3600), raised(move, PACS, now))
        second = card_with(slack, 2, "core asset PACS")
        assert re.fullmatch(
            rf"Incident 2: URGENT: A remote shell was started on pacs-1 .* <@{ON_CALL}>", second["text"]
        )
        assert in_thread(slack, second, "incident 1: A web shell answered on web-1")
        assert in_thread(slack, second, "Imaging IT, ext. 4410")
        assert in_thread(slack, card_with(slack, 1), f"/p{second['ts'].replace('.', '')}|incident 2>")
        until(lambda: pager.events)
        assert states(running) == {1: "new", 2: "new"}

        # The night shift takes it. The day shift finds it in the handover, and takes it over.
        slack.click(second, "Take")
        card_with(slack, 2, "Taken by analyst")
        handover = answer_to(slack.whispers, slack.command, "handover", OTHER)
        assert "1 new, 1 taken" in text_of(handover) and "owner analyst" in text_of(handover)
        details = answer_to(slack.whispers, slack.click, handover, "Details", OTHER, nth=1)
        slack.click(details, "Take", OTHER)
        until(lambda: any(post["text"] == f"<@{ANALYST}> other took over incident 2" for post in slack.posts))

        slack.click(card_with(slack, 2, "Taken by other"), "Threat", OTHER)
        until(lambda: any(post["text"].startswith(f"<@{ON_CALL}> other confirmed") for post in slack.posts))
        assert states(running) == {1: "new", 2: "confirmed"}
        form = answer_to(slack.views, slack.click, card_with(slack, 2, "Threat, by other"), "Resolve", OTHER)
        slack.submit(form, OTHER, note="Reimaged both servers")
        card_with(slack, 2, "Resolved by other")
        assert states(running) == {1: "new"}

        until(lambda: pager.events[-1]["event_action"] == "resolve")
        until(lambda: tickets.events and tickets.events[-1]["incident"]["state"] == "resolved")
    paged = [event["event_action"] for event in pager.events]
    assert list(dict.fromkeys(paged)) == ["trigger", "acknowledge", "resolve"]
    told = [event["incident"]["state"] for event in tickets.events if event["incident"]["id"] == 2]
    assert list(dict.fromkeys(told)) == ["new", "taken", "confirmed", "resolved"]

    cli("report", "--config", running.config_file, "--out", report := tmp_path / "report.html")
    threats = report.read_text().partition("<h2>Confirmed threats</h2>")[2].partition("<h2>")[0]
    assert "A remote shell was started" in threats and "pacs-1" in threats
    cli("audit", "export", "--config", running.config_file, "--out", audit := tmp_path / "audit.jsonl")
    assert "Intact" in cli("audit", "verify", audit)
    entries = [entry for entry in running.store.audit.entries() if entry.detail.get("incident") == 2]
    assert [entry.what for entry in entries] == ["take", "take", "verdict", "resolve"]
    assert "Reimaged" not in audit.read_text() + json.dumps([tickets.events, pager.events])


def test_a_missed_threat_opens_a_card_on_a_quiet_feed_and_slow_work_delays_no_acknowledgement(service, slack):
    running = service({"rules.yaml": HIDING}, rules="rules.yaml").start()
    running.hook(raised(trifle(1), WEB, time.time()))
    until(running.decided)
    found, store = answer_to(slack.whispers, slack.command, "search suppressed web-1"), running.store
    with store.transaction():
        slack.click(found, "Missed threat")
        assert not store.actions.after()
    card_with(slack, 1, "Threat, by analyst")
    slack.open_home()
    assert "1 confirmed threat" in text_of(until(lambda: slack.homes.get(ANALYST)))
