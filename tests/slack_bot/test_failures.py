"""Whatever goes wrong with one message, the others go out, and somebody hears of that one too."""

import sqlite3

import pytest

from slack_bot.cards import Cards
from tests.slack_stand_in import CHANNEL, reached, text_of
from tests.support import T0, novel, pc, separate_incidents, serious
from triage.messages import Item, Message
from triage.records import Priority
from triage.scenarios.alerts import raised
from triage.store.incidents import Posted
from triage.store.marks import SLACK_FAILING_SINCE

YEAR = 365 * 86400


def refuse_text(slack, text, failure):
    slack.refuse = lambda method, body: failure if text in text_of(body) else None


def fill_the_disk(site, full=True):
    site.store.run(f"PRAGMA query_only = {full}")


@pytest.mark.parametrize(
    "failure", ["something_new", "invalid_blocks", "restricted_action", "fatal_error", 500, "drop"]
)
def test_a_card_that_is_always_refused_holds_up_no_other_and_a_substitute_calls_for_it(posting, slack, failure):
    site = posting(slack={"on_call": ["SDUTY"]})
    refuse_text(slack, "pc-0", failure)
    site.feed([*[raised(novel(0), pc(0), T0)], *separate_incidents(3, first=1)])
    site.deliver(12)
    assert {2, 3, 4} <= reached(slack)
    site.deliver()
    (substitute,) = [post for post in slack.posts if "could not be posted" in post["text"]]
    assert substitute["text"].startswith("<!subteam^SDUTY> Incident 1 needs attention")
    assert not site.delivery.problems

    slack.refuse = lambda *_: None
    site.feed([raised(novel(0), pc(0), T0 + 5)])
    site.deliver()
    assert "pc-0" in text_of(slack.messages[substitute["ts"]])


def test_a_card_that_cannot_be_drawn_is_named_instead(posting, slack, monkeypatch):
    site, draw = posting(), Cards.draw
    monkeypatch.setattr(Cards, "draw", lambda self, each, *rest: draw(self, each, *rest) if each.id > 1 else 1 / 0)
    site.feed(separate_incidents(2))
    site.deliver()
    assert "pc-1" in text_of(slack.posts[0])
    assert "Incident 1 needs attention" in slack.posts[1]["text"]


def test_one_refused_line_does_not_take_its_roll_up_with_it(posting, slack):
    site = posting(slack={"cards_per_hour": 1})
    refuse_text(slack, "pc-3", "something_new")
    site.feed(separate_incidents(6))
    site.deliver()
    assert reached(slack) == set(range(1, 7))
    assert sum("could not be posted" in post["text"] for post in slack.posts) == 1


def test_after_an_outage_the_urgent_card_is_not_left_behind(posting, slack):
    site = posting()
    slack.always["chat.postMessage"] = 503
    site.feed([*separate_incidents(8), *[raised(novel(20), pc(20), T0)]])
    site.deliver(200)
    assert SLACK_FAILING_SINCE.read(site.store) == pytest.approx(T0)
    slack.always.clear()
    site.deliver()
    assert any("pc-20" in text_of(post) for post in slack.posts[:2])
    assert "could not be posted" not in str(slack.posts)
    assert SLACK_FAILING_SINCE.read(site.store) == 0


@pytest.mark.parametrize("word", ["restricted_action_thread_locked", "cannot_reply_to_message", "something_new"])
def test_a_notice_leaves_a_thread_that_takes_no_reply(posting, slack, word):
    site = posting()
    site.feed(separate_incidents(1))
    site.deliver()
    slack.refuse = lambda method, body: word if "thread_ts" in body else None
    site.store.outbox.queue_notice(1, "", Priority.URGENT, Message("News in incident 1"), T0)
    site.deliver()
    assert [post["text"] for post in slack.posts[1:]] == ["News in incident 1"]


def test_an_old_card_whose_channel_is_gone_is_posted_anew_in_the_channel_now_configured(posting, slack):
    site = posting()
    site.feed(separate_incidents(1))
    site.store.incidents.save_card(1, "", Posted("CGONE", "1.1", T0), False)
    site.store.outbox.queue_notice(1, "", Priority.URGENT, Message("News in incident 1"), T0)
    site.feed(separate_incidents(1, first=1))
    site.deliver()
    assert len(slack.cards) == 2
    assert [post["channel"] for post in slack.posts] == [CHANNEL] * 3


def test_a_card_that_no_edit_works_on_is_not_posted_anew_for_each_alert(posting, slack):
    site = posting()
    slack.always["chat.update"] = "edit_window_closed"
    for second in range(0, 200, 10):
        site.feed(separate_incidents(1, T0 + second))
        site.deliver(10)
    assert len(slack.posts) == 2
    site.deliver()
    assert "20 alerts" in text_of(slack.posts[2])


def test_an_edit_that_always_fails_holds_up_no_other_edit(posting, slack):
    site = posting()
    site.feed(separate_incidents(2))
    site.deliver()
    refuse_text(slack, "pc-0", "internal_error")
    site.feed(separate_incidents(2, T0 + 1))
    site.deliver(10)
    assert "2 alerts" in text_of(slack.cards[1])
    assert "internal_error" in site.delivery.problems["updates"]


def test_notices_that_share_a_message_all_show(posting, slack):
    site = posting()
    site.feed(separate_incidents(1))
    site.deliver()
    for message in (Message("First"), Message("Second", (Item("its line"),)), Message("Third")):
        site.store.outbox.queue_notice(1, "", Priority.SCORED, message, T0)
    site.deliver()
    assert all(text in text_of(slack.posts[1]) for text in ("First", "its line", "Third"))


def test_on_a_full_disk_each_card_is_posted_once(posting, slack):
    site = posting()
    site.feed(separate_incidents(3))
    fill_the_disk(site)
    with pytest.raises(sqlite3.OperationalError):
        site.store.outbox.queue_message(Message("Lost"), T0)
    site.delivery.say(Message("The disk is full"))
    site.deliver(40)
    assert (len(slack.posts), len(slack.cards), site.delivery.cannot_write) == (4, 3, True)
    fill_the_disk(site, False)
    site.deliver()
    assert (len(slack.posts), site.delivery.cannot_write) == (4, False)
    assert site.store.incidents.card(3, "").ts == slack.posts[3]["ts"]


@pytest.mark.parametrize("jump", [-YEAR, -1800, 1800, YEAR])
def test_what_happened_while_the_clock_was_wrong_stalls_nothing_afterwards(posting, slack, jump):
    site = posting(slack={"cards_per_hour": 2})
    site.clock.now += jump
    slack.failures["chat.postMessage"].extend([None, None, 429])
    slack.always["Retry-After"] = 20
    site.feed(separate_incidents(3))
    site.deliver(4)
    site.clock.now -= jump
    site.connect(slack)
    site.feed([raised(serious(7), pc(7), T0)])
    site.deliver(30)
    assert reached(slack) == {1, 2, 3, 4}
    if jump > 0:
        assert len(slack.cards) == 4
