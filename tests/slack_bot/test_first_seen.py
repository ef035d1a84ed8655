import json

import pytest
from msgspec import structs

from tests.slack_stand_in import buttons_of, reached, text_of
from tests.support import T0, WEB, Bench, separate_incidents, trifle
from triage.engine.announcements import announce
from triage.records import Priority
from triage.scenarios.alerts import raised
from triage.webhooks.wazuh_events import write_back


@pytest.fixture
def listed(tmp_path):
    """Makes a listed incident, and announces it at a site."""
    source = Bench(tmp_path / "source")
    source.feed(separate_incidents(1))
    model = source.store.incidents.get(1)

    def make(site, *numbers, score=0.1, **shown):
        step = model.steps[0]
        step = structs.replace(step, score=score, shown=structs.replace(step.shown, **shown))
        incidents = [structs.replace(model, id=number, listed=True, steps=[step]) for number in numbers]
        save(site, incidents)
        return incidents[0]

    return make


def save(site, incidents, opened=()):
    with site.store.transaction():
        site.store.incidents.save(incidents, site.clock())
        announce(site.config, site.store, incidents, opened, [], site.clock())


def openable(message):
    return [int(button["value"]) for button in buttons_of(message) if button["action_id"] == "open"]


def wazuh_events(site):
    write_back(site.store, site.config.state)
    path = site.config.state / "wazuh-triage-events.json"
    return (
        [json.loads(line)["wazuh_triage"]["incident"] for line in path.read_text().splitlines()]
        if path.exists()
        else []
    )


def test_one_quiet_message_a_day_in_the_sites_zone_with_the_gravest_first(posting, slack, listed):
    site = posting(timezone="America/New_York", slack={"on_call": ["SDUTY"]})
    for number, score in ((1, 0.1), (2, 0.3), (3, 0.2)):
        listed(site, number, score=score)
        site.deliver()
    (post,) = slack.posts
    assert post["text"].startswith("First seen on Sunday 1 March")
    assert openable(slack.messages[post["ts"]]) == [2, 3, 1]
    assert "SDUTY" not in slack.everything

    listed(site, 2, score=0.3)
    assert not site.store.outbox.pending()
    site.clock.now = T0 + 5 * 3600
    listed(site, 4)
    site.deliver()
    assert "Monday 2 March" in slack.posts[1]["text"]
    assert openable(slack.posts[1]) == [4]


@pytest.mark.parametrize("text", ["Plain words. " * 40, "\U0001f600" * 300, "<!channel> a.com\n" * 40])
def test_a_long_list_overflows_into_its_thread_and_every_line_can_be_opened(posting, slack, listed, text):
    site = posting()
    listed(site, *range(1, 101), description=text, host=text, command=text)
    site.deliver()
    listed(site, 101, score=0.4)
    site.deliver()
    head, *pages = (slack.messages[post["ts"]] for post in slack.posts)
    assert all(post["thread_ts"] == head["ts"] and not post["reply_broadcast"] for post in slack.posts[1:])
    assert sorted(number for page in (head, *pages) for number in openable(page)) == list(range(1, 102))
    assert openable(head)[0] == 101
    assert len(slack.updates) == 2
    assert "<!channel>" not in slack.everything


def test_open_gives_a_card_that_is_kept_up_to_date_and_later_news_notifies(posting, slack, listed):
    site = posting()
    incident = listed(site, 1, 2)
    site.deliver()
    assert wazuh_events(site) == []

    site.store.outbox.queue_cards([(1, "", Priority.AT_ONCE)], site.clock())
    site.deliver()
    assert openable(slack.messages[slack.posts[0]["ts"]]) == [2]
    save(site, [structs.replace(incident, count=7)])
    site.deliver()
    assert "7 alerts" in text_of(slack.cards[0])
    assert len(slack.posts) == 2

    save(site, grave := [structs.replace(incident, listed=False)], opened=grave)
    site.deliver()
    assert (slack.posts[2]["thread_ts"], slack.posts[2]["reply_broadcast"]) == (slack.posts[1]["ts"], True)
    assert wazuh_events(site) == [1]


def test_a_listed_incident_that_notifies_gets_a_card_and_an_event_in_wazuh(posting, slack, listed):
    site = posting()
    incident = listed(site, 1, 2)
    save(site, later := [structs.replace(incident, id=3, listed=False)], opened=later)
    assert wazuh_events(site) == [3]
    save(site, grave := [structs.replace(incident, listed=False)], opened=grave)
    site.deliver()
    assert len(slack.cards) == 2
    assert wazuh_events(site) == [3, 1]


def test_a_deleted_list_is_posted_anew_and_a_refused_one_keeps_its_buttons(posting, slack, listed):
    site = posting()
    listed(site, *range(1, 21))
    site.deliver()
    slack.messages.clear()
    slack.posts.clear()
    slack.refuse = lambda method, body: "something_new" if "Forbidden" in text_of(body) else None
    listed(site, 21, score=0.4, description="Forbidden")
    site.deliver()
    assert reached(slack) == set(range(1, 22))
    assert [openable(post)[0] for post in slack.posts if post["text"].startswith("First seen")] == [21]


def test_a_listed_incident_is_listed_again_for_each_new_value_and_not_for_a_repeat(posting, slack):
    site = posting()

    def job(day, *accounts):
        site.clock.now = T0 + day * 86400
        decisions = site.feed(
            [raised(trifle(1, dstuser=name), WEB, T0 + day * 60 + n) for n, name in enumerate(accounts)]
        )
        assert all(decision.listed and decision.incident == 1 for decision in decisions)
        site.deliver()
        return [post["text"].split(":")[0] for post in slack.posts]

    names = [f"user{letter}" for letter in "abcdefghij"]
    assert job(0, *names[:9]) == job(1, names[0], names[8]) == ["First seen on Monday 2 March"]
    assert job(2, names[9])[1:] == ["First seen on Wednesday 4 March"]
