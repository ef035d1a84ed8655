import pytest

from tests.slack_stand_in import CHANNEL, ODD_ANSWERS, reached, text_of
from tests.support import T0, WEB, novel, pc, scorer, separate_incidents, serious, trifle, warned
from triage.engine.pipeline import batches
from triage.messages import Message
from triage.records import Priority
from triage.scenarios.alerts import raised
from triage.service.jobs import PeriodicJobs
from triage.store.marks import CLICKS

CORE = {"assets.csv": "name,match,core\nPACS,pc-99,yes\n"}


def test_a_flood_is_a_few_posts_and_a_graver_alert_within_it_notifies(posting, slack):
    site = posting()
    bodies = (novel(2, 13) if n == 10_000 else serious(1) for n in range(20_001))
    for batch in batches((raised(body, WEB, T0 + n / 20) for n, body in enumerate(bodies)), 100):
        site.feed(batch)
        site.deliver(len(batch) / 20)
    site.deliver()
    card, notice = slack.posts
    assert (notice["thread_ts"], notice["reply_broadcast"]) == (card["ts"], True)
    assert slack.rate_limited == 0
    assert "20,001 alerts" in text_of(slack.cards[0])


def test_a_closed_card_notifies_again_on_a_new_finding_or_a_core_asset(posting, slack):
    site = posting({"assets.csv": "name,match,core\nPACS,10.20.0.0/16,yes\n"}, assets="assets.csv")
    site.feed([raised(serious(1), WEB, T0 + n) for n in range(30)])
    site.deliver()
    site.judge(1, "false_alarm")
    site.one(serious(1), time=T0 + 40)
    site.deliver()
    assert len(slack.posts) == 1

    site.one(novel(2, 13), time=T0 + 60)
    site.deliver()
    assert "news in incident 1: Somebody ran Mimikatz" in slack.posts[1]["text"]
    assert "Open again" in text_of(slack.cards[0])
    site.one(serious(3) | {"data": {"srcip": "10.20.0.4"}}, time=T0 + 200)
    site.deliver()
    assert "core asset PACS" in text_of(slack.posts[2])


def test_urgent_cards_go_first_and_past_the_budget_the_others_roll_up(posting, slack):
    site = posting(CORE, assets="assets.csv", slack={"cards_per_hour": 5})
    site.feed([*separate_incidents(60, kind=warned), raised(serious(99), pc(99), T0)])
    site.deliver()
    assert "pc-99" in slack.posts[0]["text"]
    assert len(slack.cards) == 5
    assert sum("thread_ts" not in post for post in slack.posts) == 6
    assert reached(slack) == set(range(1, 62))

    site.feed([raised(novel(70), pc(70), T0)])
    site.one(novel(71, 13), pc(30), T0 + 5)
    site.deliver()
    assert len(slack.cards) == 7
    assert slack.rate_limited == 0


def test_news_gets_a_card_past_the_budget_and_an_urgent_notice_calls_whoever_is_on_call(posting, slack):
    site = posting(slack={"cards_per_hour": 1, "on_call": ["SDUTY"]})
    site.feed(separate_incidents(2))
    site.store.outbox.queue_notice(2, "", Priority.SCORED, Message("Its card shows this"), T0, alert=2)
    site.deliver()
    assert len(slack.posts) == len(slack.cards) == 2

    assert site.one(novel(9, 14), pc(0), T0 + 5).notified
    site.deliver()
    assert slack.posts[2]["text"].startswith("<!subteam^SDUTY> ")
    assert slack.posts[2]["thread_ts"] == slack.posts[0]["ts"]


def test_growing_cards_stay_within_the_update_limit(posting, slack):
    site = posting()
    for second in range(0, 120, 2):
        site.feed(separate_incidents(20, T0 + second, kind=warned))
        site.deliver(2)
    site.deliver()
    assert slack.rate_limited == 0
    assert all("60 alerts" in text_of(card) for card in slack.cards)


@pytest.mark.parametrize(
    "failure",
    [
        429,
        500,
        503,
        "drop",
        "rate_limited",
        "service_unavailable",
        "request_timeout",
        "fatal_error",
        "invalid_auth",
        "token_revoked",
        "missing_scope",
        "not_in_channel",
        "is_archived",
        "restricted_action_read_only_channel",
        "something_new",
        "invalid_blocks",
        *ODD_ANSWERS,
    ],
)
def test_a_card_outlasts_each_failure(posting, slack, failure):
    site = posting()
    slack.always["chat.postMessage"] = failure
    site.feed(separate_incidents(1))
    site.deliver(30)
    assert site.store.outbox.pending() == 1
    assert site.delivery.problems
    del slack.always["chat.postMessage"]
    site.deliver()
    assert len(slack.posts) == 1
    assert not site.delivery.problems


def test_an_unknown_outcome_repeats_a_card_once(posting, slack):
    site = posting()
    slack.failures["chat.postMessage"].append("accept and drop")
    site.feed(separate_incidents(1))
    site.deliver()
    assert len(slack.posts) == 2


def test_retry_after_outlasts_a_restart(posting, slack):
    site = posting()
    slack.failures["chat.postMessage"].append(429)
    slack.always["Retry-After"] = 600
    site.feed(separate_incidents(1))
    site.deliver(10)
    site.connect(slack)
    site.deliver()
    assert len(slack.calls) - len(slack.details) == 2
    assert slack.posts[0]["at"] >= T0 + 600


def test_blocks_refused_as_too_long_come_plainer_with_their_buttons(posting, slack):
    site = posting()
    slack.failures["chat.postMessage"].append("msg_blocks_too_long")
    site.feed(separate_incidents(1))
    site.deliver()
    assert [block["type"] for block in slack.posts[0]["blocks"]] == ["section", "actions"]


def test_a_deleted_card_is_posted_anew(posting, slack):
    site = posting()
    site.feed(separate_incidents(1))
    site.deliver()
    slack.messages.clear()
    site.feed(separate_incidents(1, T0 + 1))
    site.deliver()
    assert "2 alerts" in text_of(slack.posts[1])


def test_a_days_backlog_is_a_summary_then_incidents_by_urgency_marked_late(posting, slack):
    site = posting()
    site.feed([*separate_incidents(12, kind=warned), *[raised(novel(20), pc(20), T0)]])
    site.clock.now += 86400
    site.deliver()
    assert "13 incidents waited" in slack.posts[0]["text"]
    assert "URGENT" in text_of(slack.posts[1])
    assert all("Late: posted 24 hours" in text_of(card) for card in slack.cards)


def test_routes_and_the_main_channel_stands_in_for_a_broken_one(posting, slack):
    routes = [
        {"channel": "C2", "match": {"asset": "PACS"}, "except": {"host": "pc-99"}},
        {"channel": "C3", "match": {"level": ">=12"}},
    ]
    site = posting({"assets.csv": "name,match,core\nPACS,pc-9*,yes\n"}, assets="assets.csv", slack={"routes": routes})
    site.feed([raised(novel(1, 13), pc(1), T0), raised(serious(2), pc(98), T0), raised(serious(3), pc(99), T0)])
    site.deliver()
    channels = {post["text"][:10]: post["channel"] for post in slack.posts}
    assert channels == {"Incident 1": CHANNEL, "Incident 2": "C2", "Incident 3": CHANNEL}
    assert "/invite" in site.delivery.problems["C3"]
    slack.channels.add("C3")
    site.deliver(60)
    site.feed(separate_incidents(1, first=5))
    site.deliver()
    assert slack.posts[-1]["channel"] == "C3"
    assert not site.delivery.problems


def test_one_escalation_for_a_card_that_nobody_takes(posting, slack):
    site = posting(slack={"escalate_to": ["SONCALL"]})
    CLICKS.write(site.store, 1)
    chores = PeriodicJobs(site.config, None, site.store, site.site, T0)
    site.feed(separate_incidents(2))
    site.deliver()
    site.judge(1, "take")
    for expected in (2, 3, 3):
        site.clock.now += 1000
        chores.run_due(site.clock.now)
        site.deliver()
        assert len(slack.posts) == expected
    assert slack.posts[2]["text"].startswith("<!subteam^SONCALL> Nobody has taken incident 2")


def test_a_failed_model_forwards_all_that_no_rule_suppresses_on_one_card(posting, slack, monkeypatch):
    rule = "- {id: r, action: suppress, match: {host: pc-0}, owner: o, reason: r, expires: 2099-01-01}"
    site = posting({"rules.yaml": rule}, rules="rules.yaml")
    monkeypatch.setattr(scorer(), "logits", lambda *_: 1 / 0)
    decisions = site.feed([raised(trifle(n), pc(n), T0) for n in range(9)])
    site.deliver()
    assert [d.reason for d in decisions] == ["suppress_rule:r", *["model_failed"] * 8]
    assert len(slack.posts) == 1
    assert {d.incident for d in decisions[1:]} == reached(slack) == {1}
    assert site.store.incidents.get(1).host_count == 8
    site.one(serious(1), pc(1), T0 + 9)
    site.deliver()
    assert len(slack.posts) == 2
    assert "Unheard-of" in text_of(slack.posts[1])


def test_a_quarter_hour_without_slack_raises_a_wazuh_event(posting, slack):
    site = posting()
    chores, events = (
        PeriodicJobs(site.config, None, site.store, site.site, T0),
        site.config.state / "wazuh-triage-events.json",
    )
    slack.always["chat.postMessage"] = "token_revoked"
    site.feed(separate_incidents(1))
    for expected in (0, 1, 1):
        site.deliver(500)
        chores.run_due(site.clock.now)
        assert events.read_text().count("slack_down") == expected
