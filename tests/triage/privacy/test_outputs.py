"""Invented patients are planted in every withheld field. None of them may reach anything that leaves the site."""

import time

import msgspec
import pytest

from foundation.history import HOUR
from slack_bot.handlers.slash_commands import Commands
from tests.receiver import Receiver
from tests.support import T0, WEB, cli, pc
from tests.triage.privacy.outsiders import STAFF, WITH_STAFF, with_an_outsider
from tests.triage.privacy.planted import FIELDS, leaked, planted
from triage.config import load_secrets
from triage.engine.announcements import announce
from triage.privacy.disclosure import disclose
from triage.privacy.export import Pseudonyms
from triage.records import Outcome
from triage.scenarios.alerts import raised
from triage.store.webhooks import WebhookQueue
from triage.tuning.rule_drafts import narrowest_match
from triage.webhooks.events import queue_events
from triage.webhooks.receivers import Sender, receivers
from triage.webhooks.wazuh_events import write_back
from wazuh_integration.parser import parse

HIDING_RULE = "- {id: quiet, action: suppress, match: {host: pc-200}, owner: lead, reason: Test, expires: 2099-01-01}"


def as_json(value):
    return msgspec.json.encode(value).decode()


@pytest.mark.parametrize("field", FIELDS)
def test_no_patient_is_in_a_redacted_alert_a_draft_or_an_export(field):
    found_before = 0
    for patient, body in planted(1, field, 40):
        alert = parse(raised(body, WEB, T0))
        found_before += bool(leaked([patient], as_json(alert.fields)))
        stored = msgspec.structs.replace(alert, description="", fields={}, event=type(alert.event)())
        with_raw = Pseudonyms()
        with_raw.learn(alert)
        outputs = {
            "redacted": disclose(alert),
            "redacted after the raw alert expired": disclose(stored),
            "draft": narrowest_match([alert], "key"),
            "export": with_raw.applied_to(stored),
            "export after the raw alert expired": Pseudonyms().applied_to(stored),
        }
        assert not {name: value for name, value in outputs.items() if leaked([patient], as_json(value))}, patient
    assert found_before == 40


def feed_patients(site, start):
    """Each field's patient comes on a card, in a notice on another's card, at a low level, and hidden by a rule."""
    patients, lines = [], []
    for n, field in enumerate(FIELDS):
        places = ((pc(n), 12), (pc(n // 4), 13), (pc(100 + n), 3), (pc(200), 5))
        for step, ((patient, body), (agent, level)) in enumerate(zip(planted(2, field, 4), places, strict=True)):
            patients.append(patient)
            rule = body["rule"] | {"id": f"{step + 1}{body['rule']['id'][1:]}", "level": level}
            lines.append((start + step * 300 + n, body | {"rule": rule}, agent))
    decisions = []
    for step in range(4):
        batch = [raised(body, agent, when) for when, body, agent in lines[step::4]]
        decisions += site.feed(batch)
        site.deliver()
    return patients, decisions


def list_every_incident(site):
    """Puts a copy of each on the First seen list, whatever the model made of its alerts."""
    copies = [msgspec.structs.replace(each, id=1000 + each.id, listed=True) for each in site.store.incidents.since()]
    with site.store.transaction():
        site.store.incidents.save(copies, site.clock())
        announce(site.config, site.store, copies, [], [], site.clock())
    site.deliver()


def slack_views(site, decisions):
    commands = Commands(site.config, site.store, site.site)
    asked = [(word, "") for word in ("open", "mine", "handover", "rules", "status", "hidden")]
    asked += [("search", "pc"), ("search", "suppressed pc-200"), ("host", "pc-200"), ("account", "ann")]
    asked += [("why", decision.alert.id) for decision in decisions]
    for incident in site.store.incidents.since():
        asked += [("incident", str(incident.id)), ("host", incident.primary_step.shown.host)]
    return [commands.view(word, rest, "U1") for word, rest in asked]


def test_no_patient_reaches_any_output(posting, slack, tmp_path):
    with Receiver() as receiver:
        site = posting({"rules.yaml": HIDING_RULE}, rules="rules.yaml", webhooks=[{"url": receiver.url}])
        # Commands report on the days before the real clock's time.
        site.clock.now = time.time() - 48 * HOUR
        patients, decisions = feed_patients(site, site.clock.now)
        site.judge(1, "threat")
        for incident in range(2, 12):
            site.judge(incident, "false_alarm")
        site.deliver()
        write_back(site.store, site.config.state)
        while queue_events(site.config, site.store, site.clock()):
            pass
        (sender,) = (Sender(each, site.store, site.clock) for each in receivers(site.config, load_secrets(site.config)))
        while WebhookQueue(site.store).pending():
            site.clock.now += sender.step() + 0.001

    def command(*words):
        return cli(*words, "--config", site.config_file)

    views = slack_views(site, decisions)
    list_every_incident(site)
    outputs = {
        "Slack": as_json(slack.everything),
        "views, as also on the Home tab": as_json(views),
        "webhook": as_json(receiver.events),
        "Wazuh": (site.config.state / "wazuh-triage-events.json").read_text(),
        "audit log": str(list(site.store.audit.entries())),
        "incidents": command("incidents") + command("incidents", "--json"),
        "digest": command("digest"),
        "suggested rules": command("rules", "suggest", "--least", 1),
        "hidden": command("hidden", "--csv", tmp_path / "hidden.csv") + (tmp_path / "hidden.csv").read_text(),
        "routine": command("routine", "list"),
        "drill": command("drill"),
        "back-test": command("rules", "test"),
    }
    command("report", "--out", tmp_path / "report.html")
    command("labels", "export", tmp_path / "labels")
    outputs |= {file.name: file.read_text() for file in (tmp_path / "report.html", *(tmp_path / "labels").iterdir())}

    assert {Outcome.NOTIFY, Outcome.SUPPRESS} <= {decision.outcome for decision in decisions}
    assert "First seen" in outputs["Slack"]
    assert slack.cards
    assert "Record" in outputs["hidden"]
    assert receiver.events
    assert "Record" in outputs["alerts.json"]
    leaks = {name: found for name, text in outputs.items() if (found := leaked(patients, text))}
    assert not leaks


def test_no_outsider_reaches_slack_or_the_report_and_staff_are_still_named(posting, slack, tmp_path):
    site = posting()
    site.clock.now = time.time() - 48 * HOUR
    address = "zorqua.vekjub@post.example"
    bodies = [*WITH_STAFF.values(), *with_an_outsider(address).values(), with_an_outsider(STAFF)["Okta customer"]]
    lines = [
        raised(body | {"rule": body["rule"] | {"id": str(n), "description": f"Event {n}"}}, pc(n), site.clock.now + n)
        for n, body in enumerate(bodies)
    ]
    decisions = site.feed(lines)
    site.deliver()
    cli("report", "--out", tmp_path / "report.html", "--config", site.config_file)
    stored = [site.store.alerts.shown(decision) for decision in decisions]
    texts = [as_json(slack.everything), as_json(slack_views(site, decisions)), as_json(stored)]
    texts += [(tmp_path / "report.html").read_text(), cli("incidents", "--json", "--config", site.config_file)]
    assert not [text for text in texts if "zorqua" in text or "vekjub" in text]
    assert "mhuber" in texts[0]
    # Its own log says nothing about this account, but an earlier alert showed whose domain it is.
    assert stored[-1].account == STAFF
