import time

import pytest

from tests.desk import ON_CALL, OTHER, Desk, add_stage, made_incident
from tests.slack_stand_in import ANALYST, LEAD, buttons_of, text_of
from tests.support import WEB, pc, serious
from triage.incidents.queue import open_incidents
from triage.incidents.verdicts import all_active_verdicts
from triage.messages import Button, Item, Message
from triage.scenarios import alerts
from triage.summaries.buttons import sample_buttons

MINUTE, HOUR = 60, 3600
HIDING = """- id: scans
  action: suppress
  owner: it
  reason: Known
  expires: 2099-01-01
  match: {rule_id: "100007"}
"""


@pytest.fixture
def desk(tmp_path, slack):
    site = Desk(tmp_path, slack, slack={"analysts": [ANALYST, OTHER]})
    site.post(made_incident(1, first=site.clock()))
    return site


def labels(message):
    return [button["text"]["text"] for button in buttons_of(message)]


def test_taking_assigning_and_releasing_tell_whoever_is_affected(desk, slack):
    assert "Taken by analyst" in desk.press("Take")
    assert len(slack.posts) == 1
    assert "Taken by other" in desk.press("Take", user=OTHER)
    assert slack.posts[-1]["text"] == f"<@{ANALYST}> other took over incident 1"
    assert slack.posts[-1]["thread_ts"] == slack.posts[0]["ts"]
    assert "Assigned to analyst by lead" in desk.press("Assign", user=LEAD, owner=ANALYST)
    assert slack.posts[-1]["text"] == f"<@{ANALYST}> <@{OTHER}> lead assigned incident 1"
    desk.press("Assign", owner="UVISITOR")
    assert "not in `slack.analysts`" in slack.form_errors["owner"]
    assert "Assigned" not in desk.press("Release")
    assert "Release" not in labels(desk.shown())


def test_a_snooze_holds_back_the_escalation_then_wakes_once_and_reminds(desk):
    assert "Snoozed until" in desk.press("Snooze", length="4")
    assert not desk.wait(3 * HOUR)
    [reminder] = desk.wait(HOUR + MINUTE)
    assert reminder["text"] == f"<@{ANALYST}> The snooze of incident 1 has ended: its time is up"
    assert "Snoozed" not in text_of(desk.shown())
    assert not desk.wait(MINUTE)
    assert "Nobody has taken" in desk.wait(30 * MINUTE)[0]["text"]
    assert [entry.what for entry in desk.store.audit.entries()] == ["snooze", "wake"]


def test_a_new_stage_wakes_a_snoozed_incident(desk):
    desk.press("Snooze", until=int(time.time()) + 48 * HOUR)
    add_stage(desk.store, 1, desk.clock())
    assert "it has news" in desk.wait(10)[0]["text"]


@pytest.mark.parametrize("hours", [-1, 31 * 24])
def test_a_snooze_must_end_and_end_soon(desk, slack, hours):
    assert "Snoozed" not in desk.press("Snooze", until=int(time.time()) + hours * HOUR)
    assert "within 30 days" in slack.form_errors["until"]


def test_a_card_that_is_reopened_after_false_alarm_escalates_again(desk):
    assert len(desk.wait(31 * MINUTE)) == 1
    desk.press("False alarm")
    assert not desk.wait(2 * HOUR)
    add_stage(desk.store, 1, desk.clock())
    assert not desk.wait(20 * MINUTE)
    # Further stages do not put the reminder off.
    add_stage(desk.store, 1, desk.clock())
    assert desk.wait(11 * MINUTE)[0]["text"] == f"<@{LEAD}> Nobody has taken incident 1 in 30 minutes"
    assert not desk.wait(HOUR)


def test_a_threat_calls_whoever_is_on_call_once_and_is_resolved_with_a_note(desk, slack):
    desk.press("Threat")
    desk.press("Threat", user=OTHER)
    assert [post["text"] for post in slack.posts[1:]] == [f"<@{ON_CALL}> analyst confirmed incident 1 as a threat"]
    card = desk.press("Resolve", note="Reimaged, see https://tickets.example.org/T-1?a=1&b=2.")
    assert "Closing note by analyst: Reimaged, see <https://tickets.example.org/T-1?a=1&amp;b=2>." in card
    assert "Resolved by analyst" in card and not open_incidents(desk.store, time.time())


def test_every_note_can_be_read_whole(desk, slack):
    notes = [f"{n:02} " + "ü" * 490 for n in range(5)]
    for note in notes:
        slack.click(slack.cards[0], "Add a note")
        slack.submit(slack.views[-1], note=note)
    slack.click(desk.shown(), "All 5 notes")
    page = slack.whispers[-1]
    read = text_of(page)
    while "Next" in labels(page):
        slack.click(page, "Next")
        read += text_of(page := slack.replacements[-1])
    assert all(note in read for note in notes)


@pytest.fixture
def sampled(tmp_path, slack):
    """A site that has posted two suppressed alerts as samples."""
    desk = Desk(tmp_path, slack, {"rules.yaml": HIDING}, rules="rules.yaml")
    hidden = [desk.one(serious(7), host, desk.clock()) for host in (WEB, pc(1))]
    assert not any(decision.forwarded for decision in hidden)
    items = tuple(Item(f"Sample {decision.seq}", sample_buttons(decision.seq)) for decision in hidden)
    desk.store.outbox.queue_message(Message("To review", items), desk.clock())
    desk.deliver()
    return desk


def test_a_missed_threat_loses_its_buttons_and_opens_a_card_that_later_alerts_join(sampled, slack):
    desk, now = sampled, sampled.clock()
    slack.click(slack.posts[0], "Missed threat")
    review = slack.messages[slack.posts[0]["ts"]]
    assert labels(review) == ["Harmless", "Missed threat"] and "Missed threat, by analyst" in text_of(review)

    assert desk.one(serious(2), pc(5), now + 1).incident == 2
    later = desk.one(alerts.antivirus_update(), WEB, now + 2)
    assert (later.reason, later.incident) == ("confirmed_host", 1)
    assert "Threat, by analyst" in text_of(desk.shown(1)) and f"<@{ON_CALL}>" in desk.shown(1)["text"]
    desk.press("Resolve", note="Done")
    assert desk.one(alerts.antivirus_update(), WEB, now + 3).reason != "confirmed_host"


@pytest.mark.parametrize("where", ["card", "reply"])
def test_undoing_a_missed_threat_withdraws_it_from_both_the_card_and_the_miss_rate(sampled, slack, where):
    slack.click(slack.posts[0], "Missed threat")
    sampled.pipeline.process([])
    assert "An analyst marked it as a missed threat" in text_of(sampled.shown(1))
    assert set(all_active_verdicts(sampled.store)) == {(None, 1), (1, None)}
    slack.click(sampled.shown(1) if where == "card" else slack.whispers[-1], "Undo")
    assert not all_active_verdicts(sampled.store)


def test_a_missed_threat_that_is_undone_at_once_opens_nothing(sampled, slack):
    slack.click(slack.posts[0], "Missed threat")
    slack.click(slack.whispers[-1], "Undo")
    sampled.pipeline.process([])
    assert not list(sampled.store.incidents.since())
    assert labels(slack.whispers[-1]) == ["Harmless", "Missed threat"]


def test_a_listed_incident_gets_a_card_when_it_is_opened_but_not_when_it_is_closed(desk, slack):
    desk.store.incidents.save([made_incident(number, listed=True) for number in (2, 3)], desk.clock())
    slack.click(desk.ask("incident 2"), "False alarm")
    assert "Saved. Incident 2: false alarm." in text_of(slack.whispers[-1])
    desk.store.outbox.queue_message(Message("First seen", (Item("A line", (Button("Open", "open", "3"),)),)), 0)
    desk.deliver()
    slack.click(slack.posts[-1], "Open")
    desk.deliver()
    assert [card["text"][:10] for card in slack.cards] == ["Incident 1", "Incident 3"]
    assert [each.id for each in open_incidents(desk.store, time.time())] == [3, 1]
