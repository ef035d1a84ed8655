"""Expected activity, approvals and silences, through the real Slack client."""

import time
from datetime import date, timedelta

import pytest

from slack_bot.client import Slack
from slack_bot.handlers import rule_form
from slack_bot.handlers.dispatch import Handlers
from tests.rule_fixtures import DC, added_to_domain_admins, started
from tests.slack_stand_in import BOT_TOKEN, LEAD, buttons_of, text_of, walk
from tests.support import WEB, cli, pc, serious, trifle
from triage.scenarios import alerts

ASSETS = "name,match,core\nDirectory,10.0.0.2,yes\n"


@pytest.fixture
def site(posting, slack):
    site = posting({"assets.csv": ASSETS}, assets="assets.csv", timezone="Asia/Tokyo", slack={"leads": [LEAD]})
    site.clock.now = time.time()
    slack.deliver = Handlers(site.config, site.store, site.site, Slack(BOT_TOKEN, slack.url), lambda: None).handle
    return site


@pytest.fixture
def _no_drill(monkeypatch):
    """A drill takes a second, so only one test plays it."""
    monkeypatch.setattr(rule_form, "drill_costs", lambda rules, *_: {rules[0].id: "No drill."})


def reason_for(site, body, agent=DC, later=1):
    return site.one(body, agent, time.time() + later).reason


def expect(site, slack, body):
    reason_for(site, body)
    site.deliver()
    slack.click(slack.cards[0], "Expected activity")
    return slack.views[-1]


def typed_in(form, name):
    return next(part.get("initial_value") for part in walk(form) if part.get("action_id") == name)


def posted(site, slack, words):
    site.deliver()
    return next(slack.messages[post["ts"]] for post in slack.posts if words in post["text"])


def test_expected_activity_on_domain_admins_hides_that_one_addition(site, slack):
    form = expect(site, slack, added_to_domain_admins("ann", by="helpdesk"))
    assert "drill" not in text_of(slack.views[0])
    assert "synthetic attacks" in text_of(form)
    slack.submit(form, reason="A new administrator")
    proposal = posted(site, slack, "proposes the rule")
    assert all(words in text_of(proposal) for words in ("actor: helpdesk", "synthetic attacks"))
    slack.click(proposal, "Approve", LEAD)
    answered = slack.messages[proposal["ts"]]
    assert not buttons_of(answered)
    assert "lead approved the rule slack-1" in text_of(answered)
    cases = [("ann", "helpdesk"), ("eve", "helpdesk"), ("ann", "intruder")]
    hidden = [reason_for(site, added_to_domain_admins(*case)) == "suppress_rule:slack-1" for case in cases]
    assert hidden == [True, False, False]


@pytest.mark.usefixtures("_no_drill")
def test_scope_schedule_and_expiry_are_edited_and_back_tested_again(site, slack):
    form = expect(site, slack, started("cmd /c dir"))
    reason_for(site, started("cmd /c dir"), pc(1))
    assert "hide 1 of 1 past" in text_of(form)
    lines = [line for line in typed_in(form, "scope").splitlines() if not line.startswith("host_id")]
    scope = "\n".join([*lines, "except: {host: pc-2}"])
    slack.click(form, "Back-test again", answers={"scope": scope, "schedule": "daily"})
    assert "hide 2 of 2 past" in text_of(slack.views[-1])
    assert not site.store.tuning.drafts()

    slack.submit(slack.views[-1], reason="Nightly job", schedule="Mon - Fri, sun 22:00-02:00", days="90")
    rule = site.store.tuning.draft(1).rule
    assert ("host_id" in rule.match, rule.exclude) == (False, ({"host": "pc-2"},))
    assert (rule.schedule.days, rule.schedule.to, rule.schedule.timezone) == (("Mon-Fri", "sun"), "02:00", "Asia/Tokyo")
    assert date.fromisoformat(rule.expires) > date.today() + timedelta(days=88)
    assert "analyst removed `host_id`" in text_of(posted(site, slack, "proposes the rule"))


@pytest.mark.usefixtures("_no_drill")
def test_a_mistake_sends_nothing_and_keeps_what_was_typed(site, slack):
    form = expect(site, slack, started("cmd /c dir"))
    for name, typed, message in [
        ("scope", "host: '*'", "covers every alert"),
        ("scope", "host: pc-9", "no longer covers the alert"),
        ("scope", "rule_id: 92999\nfull_log: '*Oxborough*'", "is a raw field"),
        ("scope", "rule_id: 92999\nexcept: {data.url: x}", "is a raw field"),
        ("scope", "rule_id: 92999\nexcept: dc-1", "Write an exception"),
        ("scope", "[" * 2000, "one `key: value` on each line"),
        ("schedule", "at night!", "Write the schedule"),
        ("schedule", "someday 1:00-2:00", "is no day"),
    ]:
        slack.submit(form, reason="Known", **{name: typed})
        assert message in text_of(slack.views[-1])
        assert typed_in(slack.views[-1], name) == typed
    assert not site.store.tuning.drafts()


@pytest.mark.usefixtures("_no_drill")
def test_a_withheld_command_reaches_neither_slack_nor_the_audit_log(site, slack):
    body = started("cmd /c type C:\\\\Scans\\\\Quirinella_Oxborough.txt")
    slack.submit(expect(site, slack, body), reason="Export job")
    slack.click(posted(site, slack, "proposes the rule"), "Approve", LEAD)
    assert reason_for(site, body) == "suppress_rule:slack-1"
    assert reason_for(site, started("cmd /c type C:\\\\Scans\\\\Other.txt")) != "suppress_rule:slack-1"
    assert "oxborough" not in f"{slack.everything} {list(site.store.audit.entries())}".lower()


@pytest.mark.usefixtures("_no_drill")
def test_a_proposal_that_was_answered_elsewhere_loses_its_buttons_at_the_next_click(site, slack):
    slack.submit(expect(site, slack, started("cmd /c dir")), reason="Known")
    proposal = posted(site, slack, "proposes the rule")
    site.store.tuning.move(1, "proposed", "declined", time.time())
    slack.click(proposal, "Approve", LEAD)
    assert not buttons_of(slack.messages[proposal["ts"]])
    assert "already declined" in text_of(slack.whispers[-1])


def test_a_lead_silences_a_host_until_a_time_and_ends_it_early(site, slack):
    reason_for(site, trifle(0))
    slack.command("silence host dc-1 2h Patching")
    assert "Only a security lead" in text_of(slack.whispers[-1])
    for _ in range(2):
        slack.command("silence host dc-1 2h Patching", LEAD)
    cases = [(DC, 1), (pc(1), 1), (DC, -60), (DC, 7300)]
    silenced = [reason_for(site, trifle(n + 1), *case) == "suppress_rule:silence-1" for n, case in enumerate(cases)]
    assert silenced == [True, False, False, False]
    slack.command("silences")
    assert all(words in text_of(slack.whispers[-1]) for words in ("1 silence", "JST", "Patching; 1 alert hidden"))
    assert "silence-1: host dc-1" in cli("rules", "list", "--config", site.config_file)

    notice = posted(site, slack, "silenced host dc-1")
    slack.click(notice, "End now", LEAD)
    assert not buttons_of(slack.messages[notice["ts"]])
    assert "silence" not in reason_for(site, trifle(9))
    assert [entry.what for entry in site.store.audit.entries()] == ["refused", "silence started", "silence ended"]
    assert not any(incident.lapsed_rules for incident in site.store.incidents.since())


def test_a_silenced_asset_still_raises_strong_findings_and_is_still_reported_by_other_hosts(site, slack):
    slack.command("silence asset directory 1h", LEAD)
    assert reason_for(site, trifle(1)) == "suppress_rule:silence-1"
    cases = [(serious(2), DC), (alerts.log_cleared("eve"), DC), (alerts.web_scan(DC.ip), WEB)]
    assert not any("silence" in reason_for(site, *case) for case in cases)
