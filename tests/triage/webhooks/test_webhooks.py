import base64
import hashlib
import hmac
import json
import sqlite3

import pytest

from foundation.errors import InputError
from tests.receiver import ROUTING_KEY, Receiver
from tests.support import T0, Bench, novel, pc, scorer, separate_incidents
from triage.config import load_secrets
from triage.engine.pipeline import Pipeline
from triage.incidents.actions import Actor, act_on_incident
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store.webhooks import WebhookQueue
from triage.webhooks import events as webhook_events
from triage.webhooks.receivers import Sender, receivers


class Site(Bench):
    def __init__(self, folder, *hooks, **settings):
        super().__init__(folder, webhooks=list(hooks), **settings)
        self.senders = [
            Sender(each, self.store, self.clock) for each in receivers(self.config, load_secrets(self.config))
        ]

    def act(self, kind, text="", incident=1):
        self.clock.now += 1
        actor = Actor("U1", "analyst", f"click {self.clock.now}")
        act_on_incident(self.store, self.store.incidents.get(incident), kind, actor, self.clock(), text)

    def send(self, seconds=600):
        """For that long, or until nothing is owed."""
        webhook_events.queue_events(self.config, self.store, self.clock())
        end = self.clock.now + seconds
        while self.clock.now < end and WebhookQueue(self.store).pending():
            self.clock.now += min(sender.step() for sender in self.senders) + 0.001


@pytest.fixture
def receiver():
    with Receiver() as listening:
        yield listening


def told(receiver):
    return [
        (event["incident"]["id"], event["type"].partition(".")[2], event["incident"]["state"])
        for event in receiver.events
    ]


def make_graver(site):
    site.one(alerts.log_cleared("eve"), pc(0), T0 + 60)


def test_a_url_alone_gets_each_change_of_state_in_order_and_no_note(tmp_path, receiver):
    site = Site(tmp_path, {"url": receiver.url})
    site.feed(separate_incidents(1))
    for kind in ("take", "note", "false_alarm"):
        site.act(kind, "Erika Musterfrau" if kind == "note" else "")
    make_graver(site)
    site.act("threat")
    site.act("resolve", "Erika Musterfrau")
    site.send()
    assert [event[1:] for event in told(receiver)] == [
        ("opened", "new"),
        ("changed", "taken"),
        ("changed", "closed"),
        ("reopened", "new"),
        ("changed", "confirmed"),
        ("changed", "resolved"),
    ]
    closing = receiver.events[2]
    assert (closing["by"], closing["previous_state"], closing["incident"]["verdict"]) == (
        "analyst",
        "taken",
        "false_alarm",
    )
    assert closing["incident"]["alert"]["host"] == "pc-0"
    assert "pc-0" in closing["incident"]["headline"]
    assert "Musterfrau" not in json.dumps(receiver.events)
    assert "webhook-signature" not in receiver.requests[0][0]


@pytest.mark.parametrize("key", ["plain words", "whsec_" + base64.b64encode(b"plain words").decode()])
def test_the_signature_covers_id_time_and_body(tmp_path, receiver, monkeypatch, key):
    for name, value in {"KEY": key, "ADDRESS": receiver.url, "TOKEN": "Bearer abc"}.items():
        monkeypatch.setenv(name, value)
    site = Site(tmp_path, {"url_env": "ADDRESS", "signing_key_env": "KEY", "authorization_env": "TOKEN"})
    site.feed(separate_incidents(1))
    site.send()
    ((headers, body),) = receiver.requests
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.{body.decode()}".encode()
    expected = base64.b64encode(hmac.new(b"plain words", signed, hashlib.sha256).digest()).decode()
    assert (headers["webhook-signature"], headers["Authorization"]) == (f"v1,{expected}", "Bearer abc")
    stored = "\n".join(site.store.connection.iterdump())
    assert not any(secret in stored for secret in (key, receiver.url, "Bearer abc"))


def test_pagerduty_is_triggered_acknowledged_and_resolved_under_one_key(tmp_path, receiver, monkeypatch):
    monkeypatch.setenv("PAGERDUTY_ROUTING_KEY", ROUTING_KEY)
    site = Site(tmp_path, {"format": "pagerduty", "url": f"{receiver.url}/v2/enqueue"})
    site.feed(separate_incidents(1))
    site.act("take")
    site.act("false_alarm")
    make_graver(site)
    site.send()
    assert [event["event_action"] for event in receiver.events] == ["trigger", "acknowledge", "resolve", "trigger"]
    assert len({event["dedup_key"] for event in receiver.events}) == 1
    assert receiver.events[0]["payload"]["severity"] == "critical"


def pages(receiver):
    """What PagerDuty makes of the events: the severity of each page, and the state in which it is left."""
    paged, state = [], "resolve"
    for event in receiver.events:
        if event["event_action"] == "trigger" and state == "resolve":
            paged, state = [*paged, event["payload"]["severity"]], "trigger"
        elif event["event_action"] != "trigger" and state != "resolve":
            state = event["event_action"]
    return paged, state


@pytest.mark.parametrize("answer", [None, ("take", ""), ("snooze", "4")])
@pytest.mark.parametrize("sent_between", [True, False])
def test_an_escalation_pages_again_whatever_was_answered(tmp_path, receiver, monkeypatch, answer, sent_between):
    monkeypatch.setenv("PAGERDUTY_ROUTING_KEY", ROUTING_KEY)
    site = Site(tmp_path, {"format": "pagerduty", "url": f"{receiver.url}/v2/enqueue"})
    site.feed(separate_incidents(1))
    site.send()
    if answer:
        site.act(*answer)
    if sent_between:
        site.send()
    make_graver(site)
    site.send()
    paged, state = pages(receiver)
    assert (paged[0], paged[-1], state) == ("warning", "critical", "trigger")


def test_an_incident_that_is_released_pages_again(tmp_path, receiver, monkeypatch):
    monkeypatch.setenv("PAGERDUTY_ROUTING_KEY", ROUTING_KEY)
    site = Site(tmp_path, {"format": "pagerduty", "url": f"{receiver.url}/v2/enqueue"})
    site.feed(separate_incidents(1))
    site.act("take")
    site.act("release")
    site.send()
    assert pages(receiver) == (["warning", "warning"], "trigger")


def test_a_filter_lets_an_incident_through_from_the_moment_it_matches(tmp_path, receiver):
    with Receiver() as pager, Receiver() as all_events:
        hooks = (
            {"url": receiver.url, "match": {"host": "pc-*"}, "except": {"host": "pc-0"}},
            {"url": pager.url, "urgent_only": True},
        )
        site = Site(tmp_path, *hooks, {"url": all_events.url})
        site.feed(separate_incidents(2))
        site.send()
        assert (told(receiver), told(pager)) == ([(2, "opened", "new")], [])
        make_graver(site)
        site.send()
        assert told(pager) == [(1, "opened", "new")]
        assert told(all_events)[2:] == [(1, "escalated", "new")]


def test_nothing_is_sent_for_what_was_never_posted(tmp_path, receiver):
    site = Site(tmp_path, {"url": receiver.url})
    Pipeline(site.config, site.store, site.site, scorer(), posts=False).process(separate_incidents(1))
    site.send()
    shadow = Site(tmp_path, {"url": receiver.url}, shadow=True)
    shadow.act("take")
    shadow.send()
    assert not receiver.requests
    assert not site.store.outbox.openings.changes(1)


@pytest.mark.parametrize("status", [302, 307, 400, 401, 429, 503])
def test_a_failing_receiver_loses_nothing_and_no_redirect_is_followed(tmp_path, receiver, status):
    with Receiver() as elsewhere:
        site = Site(tmp_path, {"url": f"{receiver.url}/secret"})
        receiver.refuse, receiver.headers = lambda _: status, {"Location": elsewhere.url}
        site.feed(separate_incidents(3))
        site.send(200)
        assert (
            site.senders[0].problem == f"The webhook webhooks[0] does not accept events: HTTP {status}. They are kept."
        )
        assert not elsewhere.requests
    receiver.refuse = lambda _: None
    site.send()
    assert [event[0] for event in told(receiver)] == [1, 2, 3]
    assert receiver.requests[0][0]["webhook-id"] == receiver.events[0]["id"]
    assert not site.senders[0].problem


def test_retry_after_is_honoured(tmp_path, receiver):
    site = Site(tmp_path, {"url": receiver.url})
    receiver.failures.append(429)
    receiver.headers = {"Retry-After": "120"}
    site.feed(separate_incidents(1))
    site.send(100)
    assert len(receiver.requests) == 1


def test_an_event_that_alone_is_refused_is_dropped_and_slack_is_told(tmp_path, receiver):
    site = Site(tmp_path, {"url": receiver.url, "name": "tickets"})
    receiver.refuse = lambda body: 400 if b"pc-0" in body else None
    site.feed(separate_incidents(3))
    site.send()
    assert [event[0] for event in told(receiver)] == [2, 3]
    assert "tickets refuses an event of incident 1" in site.store.outbox.posts("", site.clock(), 1)[0].body


def test_an_event_that_cannot_be_made_holds_up_no_other(tmp_path, receiver, monkeypatch):
    monkeypatch.setattr(webhook_events, "incident_link", lambda *given: "" if given[-1].id > 1 else 1 / 0)
    site = Site(tmp_path, {"url": receiver.url})
    site.feed(separate_incidents(2))
    site.send()
    assert told(receiver) == [(2, "opened", "new")]
    assert "for incident 1" in site.store.outbox.posts("", site.clock(), 1)[0].body


def test_a_receiver_that_is_far_behind_loses_no_event_and_people_are_told(tmp_path, receiver):
    site = Site(tmp_path, {"url": receiver.url, "name": "tickets"})
    site.feed(separate_incidents(1))
    site.send(0)
    queue, key = WebhookQueue(site.store), site.config.webhooks[0].key
    first = queue.oldest(key)
    with site.store.transaction():
        for _ in range(10_000):
            queue.add(key, 1, queue.told(1, key), first.body)
    site.act("take")
    site.send(0)
    assert (queue.pending(), queue.oldest(key)) == (10_002, first)
    site.senders[0].step()
    assert site.senders[0].problem == "The webhook tickets is more than 1,000 events behind."
    assert "events behind. They are kept." in str(site.store.outbox.posts("", site.clock(), 9))


def test_on_a_full_disk_an_event_is_sent_once(tmp_path, receiver):
    site = Site(tmp_path, {"url": receiver.url})
    site.feed([raised(novel(1), pc(1), T0)])
    site.send(0)
    site.store.run("PRAGMA query_only = ON")
    for _ in range(3):
        with pytest.raises(sqlite3.OperationalError):
            site.senders[0].step()
    site.store.run("PRAGMA query_only = OFF")
    site.send()
    assert len(receiver.requests) == 1


def test_without_its_secret_a_receiver_gets_nothing_unsigned(tmp_path, receiver, monkeypatch):
    site = Site(tmp_path, {"url": receiver.url, "signing_key_env": "NOT_SET"})
    site.feed(separate_incidents(1))
    site.send(10)
    assert (receiver.requests, WebhookQueue(site.store).pending()) == ([], 1)
    assert "needs NOT_SET" in site.senders[0].problem

    monkeypatch.setenv("ADDRESS", "http://tickets.invalid/secret")
    with pytest.raises(InputError, match=r"^ADDRESS would send data across the network in the clear[^/]*//\.$"):
        Site(tmp_path, {"url_env": "ADDRESS"})
