"""Limits batch messages and never drop news, and a card's thread follows the card."""

import pytest

from foundation.history import DAY, HOUR
from tests.desk import Desk, act, finding, made_incident, with_step
from tests.slack_stand_in import LEAD, reached, text_of
from tests.support import novel, pc
from triage.messages import Message
from triage.records import Priority, Strength
from triage.scenarios import alerts
from triage.scenarios.alerts import raised

CLEARED = finding("logs_cleared", Strength.STRONG, says="cleared the Security log", rule_id="1")


@pytest.fixture
def desk(tmp_path, slack):
    return Desk(tmp_path, slack, slack={"escalate_after_minutes": 0, "cards_per_hour": 2})


def news(desk, incident, *findings, after=0, priority=Priority.SCORED, **shown):
    now = desk.clock()
    desk.store.incidents.save([with_step(incident, *findings, **shown)], now)
    desk.store.outbox.queue_news(incident.id, "", priority, incident.last_seq, now, now + after)


def test_thirty_hosts_in_a_minute_are_one_notice_that_names_them(desk, slack):
    desk.post(incident := made_incident(1, "pc-0"))
    for number in range(1, 31):
        news(desk, incident, CLEARED, host=f"ward-{number:02}", after=60, priority=Priority.URGENT)
        desk.deliver(1)
    assert len(slack.posts) == 1
    desk.deliver(40)
    card, notice = slack.posts
    assert (notice["thread_ts"], notice["reply_broadcast"]) == (card["ts"], True)
    assert notice["text"] == (
        "<@UONCALL> URGENT news in incident 1: Somebody cleared the Security log on ward-01 and 29 other hosts"
    )
    assert all(f"ward-{number:02}" in text_of(notice) for number in range(1, 31))


def test_news_on_more_hosts_than_fit_is_still_one_notice_and_needs_no_step(desk, slack):
    desk.post(made_incident(9000))
    outbox, now = desk.store.outbox, desk.clock()
    decisions = desk.feed([raised(novel(1), pc(number), now) for number in range(500)])
    desk.store.write("DELETE FROM outbox")
    for decision in decisions:
        outbox.queue_news(
            9000, "", Priority.URGENT if decision is decisions[-1] else Priority.SCORED, decision.seq, now
        )
    desk.deliver()
    (notice,) = slack.posts[1:]
    assert "pc-499 and 499 other hosts" in notice["text"]
    assert "Hosts:\npc-499, pc-0" in text_of(notice) and "more. Evidence lists them all." in text_of(notice)


def test_what_waits_goes_along_with_a_notice_that_is_due_and_credits_its_rule(desk, slack):
    desk.post(incident := made_incident(1))
    news(desk, incident, finding("sigma", subject="Odd Copy", rule_id="2", author="A. Writer"), after=HOUR)
    desk.store.outbox.queue_notice(1, "", Priority.AT_ONCE, Message("anna confirmed incident 1"), desk.clock())
    desk.deliver(5)
    (notice,) = slack.posts[1:]
    assert notice["text"] == "anna confirmed incident 1" and 'Sigma rule "Odd Copy" by A. Writer' in text_of(notice)
    assert not desk.store.outbox.pending()


def test_many_different_news_take_more_messages_and_none_is_lost(desk, slack):
    desk.post(incident := made_incident(1))
    for letter in "abcdefgh":
        news(desk, incident, finding("indicator", subject=letter), description=f"Reached {letter}")
    desk.deliver()
    assert len(slack.posts) == 3
    assert all(f"Reached {letter}" in text_of(slack.posts[1:]) for letter in "abcdefgh")


def test_a_clock_that_is_set_back_holds_no_notice(desk, slack):
    desk.post(incident := made_incident(1))
    news(desk, incident, CLEARED, after=HOUR)
    desk.clock.now -= 30 * DAY
    desk.deliver(5)
    assert len(slack.posts) == 2


def test_a_roll_up_never_holds_a_strong_finding(desk, slack):
    desk.post(*map(made_incident, range(1, 5)), with_step(made_incident(5), CLEARED))
    assert [card["text"][:10] for card in slack.cards] == ["Incident 1", "Incident 2", "Incident 5"]
    assert reached(slack) == {1, 2, 3, 4, 5}


def test_a_long_line_of_a_roll_up_keeps_the_author_of_its_rule(desk, slack):
    rule = finding("sigma", subject="Odd Copy", rule_id="2", author="A. Writer")
    desk.post(made_incident(1), made_incident(2), with_step(made_incident(3), rule, host="long-" * 50))
    assert "Rolled up" in slack.posts[2]["text"] and 'Sigma rule "Odd Copy" by A. Writer' in text_of(slack.posts[2])


def test_strong_findings_without_a_verdict_share_one_reminder_a_week_until_they_stop(desk, slack):
    start = desk.clock()
    incidents = [made_incident(number, first=start, priority=Priority.URGENT) for number in range(1, 5)]
    desk.post(*(with_step(each, CLEARED) for each in incidents[:3]), incidents[3])
    act(desk.store, 3, "false_alarm", now=start)
    reminders = desk.wait(0)
    for day in range(1, 31):
        if day <= 10:
            incidents[0].last = desk.clock()
            desk.store.incidents.save(incidents[:1], desk.clock())
        reminders += desk.wait(DAY)
    first, second = reminders
    assert first["text"].startswith(f"<@{LEAD}> Weekly reminder: 2 incidents")
    assert "Incident 1:" in text_of(first) and "Incident 2:" in text_of(first)
    assert "1 incident with" in second["text"] and "Incident 1:" in text_of(second)


def test_the_details_follow_the_card_quietly_and_are_edited_only_when_they_change(desk, slack):
    desk.post(made_incident(1))
    (details,) = slack.details
    assert (details["thread_ts"], details["reply_broadcast"]) == (slack.cards[0]["ts"], False)
    desk.store.outbox.queue_redraws([1], desk.clock())
    desk.deliver()
    assert slack.details_of(slack.cards[0]) is details
    desk.press("Take")
    assert "analyst took it" in text_of(slack.details_of(slack.cards[0])) and len(slack.details) == 1


@pytest.mark.parametrize("deleted", ["card", "details"])
def test_deleted_details_come_back(desk, slack, deleted):
    desk.post(made_incident(1))
    del slack.messages[(slack.posts if deleted == "card" else slack.details)[0]["ts"]]
    act(desk.store, 1, "take", now=desk.clock())
    assert "anna took it" in text_of(slack.details_of(desk.shown()))


@pytest.mark.parametrize("error", ["cannot_reply_to_message", "something_new"])
def test_details_that_slack_refuses_hold_up_nothing_and_stay_out_of_the_channel(desk, slack, error):
    slack.refuse = lambda method, body: error if body.get("thread_ts") else None
    desk.post(made_incident(1), made_incident(2))
    desk.delivery.step()
    assert len(slack.posts) == 2 and not slack.details and not desk.delivery.problems


def test_logs_cleared_on_thirty_hosts_in_a_minute_are_a_card_and_one_notice(desk, slack):
    for number in range(30):
        desk.one(alerts.log_cleared("eve"), pc(100 + number), desk.clock())
        desk.deliver(1.9)
    desk.deliver()
    card, notice = slack.posts
    assert "URGENT: eve cleared" in card["text"] and "on pc-100" in card["text"]
    assert all(f"pc-{100 + number}" in text_of(notice) for number in range(1, 30))
    assert "and 29 other hosts" in slack.cards[0]["text"]
