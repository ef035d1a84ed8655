"""Verdicts, proposals, commands and refusals, with the real client."""

import time

import pytest

from tests.desk import OTHER, Desk
from tests.slack_stand_in import ANALYST, LEAD, buttons_of, text_of
from tests.support import WEB, pc, serious, trifle
from triage.messages import Button, Item, Message
from triage.scenarios import alerts
from triage.summaries.buttons import sample_buttons

BACKUP = alerts.new_service("BackupAgent", r"C:\\Program Files\\Backup\\agent.exe")
HIDING = "- {id: scans, action: suppress, owner: it, reason: Known, expires: 2099-01-01, match: {host: web-1}}"


@pytest.fixture
def desk(tmp_path, slack):
    slack.groups["SANALYSTS"] = [ANALYST, OTHER]
    settings = {"dashboard_url": "https://wazuh.example.org", "rules": "rules.yaml"}
    site = Desk(tmp_path, slack, {"rules.yaml": HIDING}, slack={"analysts": ["SANALYSTS"]}, **settings)
    site.one(BACKUP, pc(1), site.clock())
    slack.click(site.ask("incident 1"), "Take")
    return site


def reply(slack):
    return text_of(slack.whispers[-1])


def propose(desk):
    desk.press("Expected activity", reason="Nightly backup")
    return next(post for post in desk.slack.posts if "proposes the rule" in post["text"])


def test_a_note_a_link_a_verdict_and_its_undo(desk, slack):
    slack.click(slack.details_of(desk.shown()), "Open in Wazuh")
    assert "Note by analyst: Asked &lt;!channel&gt; IT" in desk.press("Add a note", note="Asked <!channel> IT")
    assert "False alarm, by analyst" in desk.press("False alarm")
    desk.press("Undo", user=OTHER)
    assert "no verdict here" in reply(slack)
    assert "False alarm, by" not in desk.press("Undo")
    assert [action.kind for action in desk.store.actions.after()] == ["take", "note", "false_alarm", "undo"]


def test_a_double_click_counts_once_and_a_dispute_goes_to_the_threat(desk, slack):
    card = desk.shown()
    for stamp in ("1.1", "1.1", "1.2"):
        slack.click(card, "Threat", stamp=stamp)
    shown = desk.press("False alarm", user=OTHER)
    assert "Disputed by other" in shown and "Threat, by analyst" in shown
    assert [action.kind for action in desk.store.actions.after()] == ["take", "threat", "false_alarm"]


def test_a_rule_hides_nothing_until_a_lead_approves_it_and_nothing_after_it_is_revoked(desk, slack):
    def hidden(body, host):
        return desk.one(body, host, time.time()).reason == "suppress_rule:slack-1"

    proposal = propose(desk)
    slack.click(proposal, "Approve")
    assert "Only a security lead" in reply(slack) and not hidden(BACKUP, pc(1))
    slack.click(proposal, "Approve", LEAD)
    assert not buttons_of(slack.messages[proposal["ts"]])
    other = alerts.new_service("PSEXESVC", r"C:\\Windows\\PSEXESVC.exe")
    assert [hidden(BACKUP, pc(1)), hidden(BACKUP, pc(2)), hidden(other, pc(1))] == [True, False, False]
    rules = desk.ask("rules")
    assert "1 hit" in text_of(rules)
    slack.click(rules, "Revoke", LEAD)
    assert not hidden(BACKUP, pc(1))
    logged = [entry.what for entry in desk.store.audit.entries()]
    assert logged == ["take", "verdict", "rule proposed", "refused", "rule approved", "rule revoked"]


def test_a_rule_that_would_hide_a_confirmed_threat_cannot_be_approved(desk, slack):
    proposal = propose(desk)
    desk.press("Threat", user=OTHER)
    slack.click(proposal, "Approve", LEAD)
    assert "confirmed threat" in reply(slack)


def test_outsiders_are_refused_and_recorded(desk, slack):
    slack.click(desk.shown(), "False alarm", "UVISITOR")
    assert "Only analysts" in reply(slack)
    slack.command("open", "USTRANGER", "T2")
    assert "this workspace" in reply(slack)
    assert [entry.what for entry in desk.store.audit.entries()] == ["take", "refused", "refused"]


def test_nobody_changes_rules_until_leads_are_configured(tmp_path, slack):
    desk = Desk(tmp_path, slack, slack={"leads": []})
    desk.one(serious(1), WEB, desk.clock())
    assert "Expected activity, by analyst" in desk.press("Expected activity")
    assert "submit" not in slack.views[-1]
    forged = {"blocks": [{"type": "button", "text": {"text": "Approve"}, "action_id": "approve", "value": "1"}]}
    slack.click(forged, "Approve")
    assert "slack.leads" in reply(slack)


def test_status_why_and_help(desk):
    hidden = desk.one(trifle(1), WEB, desk.clock())
    assert "1 forwarded, 1 suppressed" in text_of(desk.ask("status"))
    assert "reason suppress_rule:scans" in text_of(desk.ask(f"why `{hidden.alert.id}`"))
    assert "No stored alert" in text_of(desk.ask("why ' OR 1=1 --"))
    assert "Missed threat" in text_of(desk.ask("Search suppressed everyday"))
    assert "Missed threat" not in text_of(desk.ask("search pc-1"))
    assert "web-1" in text_of(desk.ask("hidden 7")) and "is not a period" in text_of(desk.ask("hidden soon"))
    assert all("search WORDS" in text_of(desk.ask(typed)) for typed in ("frobnicate", "", "host", "search"))


def test_a_sample_is_answered_and_only_a_lead_rejects_a_routine(desk, slack):
    seq = desk.one(serious(1), WEB, desk.clock()).seq
    desk.store.tuning.add_earned([("a habit", "", desk.store.incidents.get(1).primary_step.shown)], desk.clock())
    items = Item("Now routine", (Button("Reject", "reject_routine", "1"),)), Item("A sample", sample_buttons(seq))
    desk.store.outbox.queue_message(Message("To review", items), desk.clock())
    desk.deliver()
    review = next(post for post in slack.posts if post["text"] == "To review")
    slack.click(review, "Harmless")
    slack.click(review, "Reject")
    assert "Only a security lead" in reply(slack)
    slack.click(review, "Reject", LEAD)
    assert "no longer counts" in reply(slack) and not buttons_of(slack.messages[review["ts"]])
    assert [action.text for action in desk.store.actions.about(None, seq)] == ["sample"]
