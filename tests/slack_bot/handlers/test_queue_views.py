import json
import re

import pytest

from slack_bot.handlers.home import HOME_OPENED
from tests.desk import OTHER, Desk, act, made_incident
from tests.slack_stand_in import ANALYST, text_of
from tests.support import T0, cli
from triage.records import Priority

HOSTILE = "<!channel> <https://evil.example|ok> *b* www.evil.com 😀\nIncident 0: " * 6


def numbers(message):
    return [int(number) for number in re.findall(r"^Incident (\d+):", text_of(message), re.MULTILINE)]


@pytest.fixture
def desk(tmp_path, slack):
    site = Desk(tmp_path, slack, slack={"analysts": [ANALYST, OTHER]})
    made = [
        made_incident(1, "pc-1.corp.local", account="anna", address="10.0.0.1"),
        made_incident(2, "pc-10", account="CORP\\Anna", priority=Priority.URGENT),
        made_incident(3, source="10.0.0.1", account="annabel"),
        *map(made_incident, (4, 5, 6)),
        made_incident(7, listed=True),
    ]
    site.store.incidents.save(made, now := site.clock())
    act(site.store, 3, "take", ANALYST, now=now)
    act(site.store, 3, "note", ANALYST, "Waiting for https://tickets.example.org/1", now)
    act(site.store, 4, "threat", now=now)
    act(site.store, 5, "snooze", text=str(now + 3600), now=now)
    act(site.store, 6, "false_alarm", now=now)
    return site


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("open", [4, 2, 1, 3, 5]),
        ("mine", [3]),
        ("host PC-1", [1]),
        ("host 10.0.0.1", [3, 1]),
        ("host 10.0.0", []),
        ("host %", []),
        ("account anna", [2, 1]),
        ("incident #6", [6]),
        ("incident 99999999999999999999", []),
    ],
)
def test_each_command_lists_its_incidents(desk, command, found):
    assert numbers({"blocks": desk.ask(command)["blocks"]}) == found


def test_the_handover_says_what_is_open_with_whom_and_what_was_finished(desk):
    handover = text_of(desk.ask("handover"))
    for expected in (
        "1 confirmed threat, 2 new (1 urgent), 1 taken, 1 snoozed",
        "Taken · owner analyst",
        "Note by analyst: Waiting for <https://tickets.example.org/1>",
        "Snoozed until",
        "False alarm: 6",
    ):
        assert expected in handover


def test_an_analyst_works_from_the_home_tab(desk, slack):
    slack.open_home()
    assert numbers(slack.homes[ANALYST]) == [4, 2, 1, 3, 5] and HOME_OPENED.read(desk.store)
    slack.click(slack.homes[ANALYST], "Take", nth=1)
    assert "Saved. Incident 2: taken." in text_of(slack.homes[ANALYST])
    slack.click(slack.homes[ANALYST], "Mine")
    assert numbers(slack.homes[ANALYST]) == [2, 3]
    slack.click(slack.homes[ANALYST], "Details")
    assert "analyst took it" in text_of(slack.homes[ANALYST])
    slack.click(slack.homes[ANALYST], "Resolve")
    slack.submit(slack.views[-1], note="Fixed")
    assert numbers(slack.homes[ANALYST]) == [4, 1, 3, 5]


def test_the_home_tab_shows_an_outsider_nothing(desk, slack):
    slack.open_home("UVISITOR")
    assert text_of(slack.homes["UVISITOR"]).startswith("Incidents\nOnly analysts")
    assert "refused" not in [entry.what for entry in desk.store.audit.entries()]


def test_a_thousand_hostile_incidents_fit_stay_text_and_can_all_be_reached(tmp_path, slack):
    desk = Desk(tmp_path, slack)
    same = {"account": "anna", "description": HOSTILE, "assets": {HOSTILE: True}}
    desk.store.incidents.save([made_incident(n, HOSTILE[:200], **same) for n in range(1, 1001)], T0)
    for number in range(1, 16):
        kind = ("threat", "take", "snooze")[number % 3]
        act(desk.store, number, "note", text="😀" * 500)
        act(desk.store, number, kind, ANALYST, str(desk.clock() + 99) if kind == "snooze" else "")
    slack.open_home()
    views = [slack.homes[ANALYST], *map(desk.ask, ("mine", "handover", "account anna", "incident 500", "open"))]
    slack.click(views[-1], "Next")
    assert "1 to 10 of 1,000" in text_of(views[0]) and "11 to 20 of 1,000" in text_of(slack.replacements[-1])
    assert [len(numbers(view)) for view in (views[0], views[-1])] == [10, 10]
    assert "False alarm" in text_of(views[4])
    assert not re.search(r"[<>]|://|evil\.com", "".join(map(text_of, views)))


def test_the_shell_shows_the_same(desk):
    def incidents(*arguments, **options):
        return cli("incidents", "--config", desk.config_file, *arguments, **options)

    lines = [json.loads(line) for line in incidents("--json").splitlines()]
    states = {4: "confirmed", 2: "new", 1: "new", 3: "taken", 5: "snoozed"}
    assert {line["id"]: line["state"] for line in lines} == states
    assert numbers({"text": incidents()}) == list(states)
    assert numbers({"text": incidents("--owner", "analyst")}) == [3]
    assert json.loads(incidents("--host", "host-6", "--json"))["state"] == "closed"
    assert numbers({"text": incidents("--account", "anna")}) == [2, 1]
    assert "Being worked on (1)" in incidents("--handover")
    assert "Waiting for https://tickets.example.org/1" in incidents(3)
    assert "No stored incident" in incidents(99, fails=True)
    assert "only one of" in incidents(3, "--handover", fails=True)


def test_the_handover_as_json_also_has_what_was_finished_and_the_latest_notes(desk):
    printed = cli("incidents", "--config", desk.config_file, "--handover", "--json")
    lines = {line["id"]: line for line in map(json.loads, printed.splitlines())}
    assert (lines[6]["ending"], lines[3]["ending"]) == ("false alarm", None)
    assert lines[3]["latest_note"] == "Waiting for https://tickets.example.org/1"
