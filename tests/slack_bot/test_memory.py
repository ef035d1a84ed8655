import pytest

from slack_bot.memory import Memory
from tests.desk import Desk, act, made_incident
from tests.slack_stand_in import text_of
from tests.support import T0
from triage.store import Store
from triage.summaries.related import Related

HOUR, DAY = 3600, 86400


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path, durable=False)


def story_of(store, *incidents):
    """The others in the story of the last."""
    store.incidents.save(incidents, T0)
    return sorted(chapter.outline.id for chapter in Related(store).story(incidents[-1]))


def recalled(store, number):
    return Memory(store, None).recall(store.incidents.get(number), T0)


@pytest.mark.parametrize(
    ("earlier", "later", "related"),
    [
        ({"host": "pc-1"}, {"host": "pc-1"}, True),
        ({"account": "Anna"}, {"account": "anna"}, True),
        ({"source": "203.0.113.9"}, {"source": "203.0.113.9"}, True),
        ({"address": "10.0.0.5"}, {"source": "10.0.0.5"}, True),
        ({"targets": ["10.0.0.5"]}, {"address": "10.0.0.5"}, True),
        ({"host": "10.0.0.5"}, {"address": "10.0.0.5"}, True),
        ({}, {}, False),
        ({"account": "root"}, {"account": "root"}, False),
        ({"address": "10.0.0.5"}, {"address": "10.0.0.5"}, False),
        ({"activity": "backup"}, {"activity": "backup"}, False),
        ({"host": "pc-1", "first": T0 - 2 * DAY}, {"host": "pc-1"}, False),
        ({"host": "pc-1", "first": T0 - 9 * DAY, "last": T0}, {"host": "pc-1"}, False),
        ({"host": "pc-1", "recurring": True}, {"host": "pc-1"}, False),
        ({"host": "pc-1", "host_count": 40}, {"host": "pc-1"}, False),
    ],
)
def test_what_ties_two_incidents_into_a_story(store, earlier, later, related):
    first, second = made_incident(1, **earlier), made_incident(2, **later)
    assert story_of(store, first, second) == [1] * related
    assert story_of(store, second, first) == [2] * related


def test_a_story_follows_an_intruder_from_host_to_host_but_not_through_a_false_alarm(store):
    chain = [
        made_incident(1, "portal", T0, source="203.0.113.9"),
        made_incident(2, "portal", T0 + HOUR, account="deploy"),
        made_incident(3, "pacs", T0 + 2 * HOUR, account="deploy"),
    ]
    assert story_of(store, *chain) == [1, 2]
    lines = recalled(store, 2)[1]
    assert [line.split(", ")[1][:10] for line in lines] == ["incident 1", "this incid", "incident 3"]
    assert lines[2].endswith("on pacs as deploy (new; linked by account deploy)")
    act(store, 2, "false_alarm")
    assert story_of(store, *chain) == [2]


def test_an_account_that_is_in_incidents_every_day_ties_nothing(store):
    daily = [made_incident(n, first=T0 + n * DAY, account="svc-backup") for n in range(1, 14)]
    assert story_of(store, *daily[:5]) == [4]
    assert story_of(store, *daily) == []


def test_a_card_remembers_verdicts_and_puts_a_threat_before_any_number_of_later_incidents(store):
    store.incidents.save([made_incident(n, "pc-1", T0 - 40 * DAY + n * HOUR) for n in range(1, 50)], T0)
    store.incidents.save([made_incident(50, "pc-9", T0 - 3 * DAY, activity="backup", account="anna")], T0)
    store.incidents.save([made_incident(51, "pc-1", T0, activity="backup", account="anna")], T0)
    act(store, 1, "threat", "UBEN")
    act(store, 49, "false_alarm")
    act(store, 50, "false_alarm")
    assert recalled(store, 51)[0] == (
        "Incident 1, 40 days earlier, had the same host. It was confirmed as a threat by ben. "
        "There were at least 31 such incidents",
        "Incident 50, 3 days earlier, had the same behaviour and account (anna). "
        "It was closed as a false alarm by anna",
    )
    act(store, 1, "undo", "UBEN")
    assert "Incident 49, 38 days earlier, had the same host. It was closed as a false" in recalled(store, 51)[0][1]


def test_cards_link_to_each_other_and_the_earlier_one_is_drawn_again(tmp_path, slack):
    desk = Desk(tmp_path, slack)
    desk.post(made_incident(1, "pc-1"))
    desk.wait(10)
    desk.post(made_incident(2, "pc-1", T0 + HOUR))
    desk.wait(10)
    for number, other in ((1, 2), (2, 1)):
        stamp = desk.store.incidents.card(other, "").ts.replace(".", "")
        assert f"<https://slack.com/archives/C1/p{stamp}|incident {other}>" in text_of(
            slack.details_of(desk.shown(number))
        )
    desk.press("Threat", 1)
    desk.wait(10)
    assert "60 minutes earlier, had the same host. It was confirmed as a threat by analyst" in text_of(desk.shown(2))
    updates = len(slack.updates)
    assert not desk.wait(10) and len(slack.updates) == updates
