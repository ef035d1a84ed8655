import pytest

from tests.desk import act, add_stage, made_incident
from tests.support import T0, WEB, novel
from triage.incidents.actions import Actor, Refusal, Seen, act_on_incident
from triage.incidents.life_cycle import status_of
from triage.incidents.queue import open_incidents
from triage.records import Priority
from triage.scenarios import alerts
from triage.store import Store
from triage.store.incidents import Posted
from triage.store.marks import WARM_UP_SEQ
from triage.store.queue import Queue

TEXTS = {"assign": "UCARL", "snooze": str(T0 + 100), "note": "Seen", "resolve": "Done"}
# What happens, by Anna unless Ben is named; then the state and the owner.
STORIES = [
    ("", "new", ""),
    ("note", "new", ""),
    ("take", "taken", "UANNA"),
    ("take ben:take", "taken", "UBEN"),
    ("assign", "taken", "UCARL"),
    ("take release", "new", ""),
    ("take stage", "taken", "UANNA"),
    ("snooze", "snoozed", ""),
    ("snooze note", "snoozed", ""),
    ("snooze take", "taken", "UANNA"),
    ("snooze stage", "new", ""),
    ("take snooze stage", "taken", "UANNA"),
    ("false_alarm", "closed", ""),
    ("expected", "closed", ""),
    ("false_alarm undo", "new", ""),
    ("take false_alarm undo", "taken", "UANNA"),
    ("take false_alarm stage", "new", ""),
    ("false_alarm stage take stage", "taken", "UANNA"),
    ("false_alarm stage false_alarm", "closed", ""),
    ("threat", "confirmed", ""),
    ("threat undo", "new", ""),
    ("threat ben:false_alarm", "confirmed", ""),
    ("take threat stage", "confirmed", "UANNA"),
    ("threat stage false_alarm", "confirmed", ""),
    ("threat resolve", "resolved", ""),
    ("take threat resolve stage", "new", ""),
    ("threat resolve threat", "confirmed", ""),
    ("take threat resolve take", "taken", "UANNA"),
]


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path, durable=False)
    store.incidents.save([made_incident(1)], T0)
    store.incidents.save_card(1, "", Posted("C1", "1.1", T0), urgent=False)
    return store


def play(store, story):
    for event in story.split():
        user, _, kind = event.rpartition(":")
        if kind == "stage":
            add_stage(store, 1, T0)
        else:
            act(store, 1, kind, "UBEN" if user else "UANNA", TEXTS.get(kind, ""))


@pytest.mark.parametrize(("story", "state", "owner"), STORIES)
def test_the_state_the_queue_and_the_unanswered_cards_agree(store, story, state, owner):
    play(store, story)
    status = status_of(store.incidents.get(1).round, store.actions.about(1), T0)
    assert (status.state.value, status.owner) == (state, owner)
    is_open = state not in ("closed", "resolved")
    assert [each.status for each in open_incidents(store, T0)] == [status] * is_open
    assert len(Queue(store).unfinished()) == is_open
    assert bool(store.incidents.unanswered(0, T0, escalated_too=True)) == (state == "new")


def test_a_snooze_ends_at_its_time_even_while_the_service_is_down(store):
    play(store, "snooze")
    assert [open_incidents(store, T0 + later)[0].status.state.value for later in (99, 100)] == ["snoozed", "new"]


@pytest.mark.parametrize(
    ("story", "refusal"),
    [
        ("threat snooze", "cannot be snoozed"),
        ("false_alarm resolve", "already closed"),
        ("take resolve release", "already resolved"),
    ],
)
def test_what_makes_no_sense_in_a_state_is_refused(store, story, refusal):
    with pytest.raises(Refusal, match=refusal):
        play(store, story)


@pytest.mark.parametrize("kind", ["snooze", "resolve"])
def test_a_stage_that_the_analyst_has_not_seen_is_never_snoozed_or_resolved(store, kind):
    stale = store.incidents.get(1)
    play(store, "take stage")
    for incident in (stale, store.incidents.get(1)):
        with pytest.raises(Refusal, match="has news"):
            act_on_incident(store, incident, kind, Actor("U1", "u1", "c"), T0, TEXTS[kind], Seen(10, 10))


def test_the_audit_log_has_every_step_and_no_free_text(store):
    play(store, "take take assign release snooze note threat resolve")
    entries = list(store.audit.entries())
    assert [entry.what for entry in entries] == ["take", "assign", "release", "snooze", "note", "verdict", "resolve"]
    assert (entries[1].detail["owner"], entries[3].detail["until"]) == ("UCARL", "2026-03-02 00:01:40 UTC")
    assert "Seen" not in str(entries) and "Done" not in str(entries)


def test_listed_and_warm_up_incidents_join_the_queue_only_once_somebody_turns_to_them(store):
    WARM_UP_SEQ.write(store, 30)
    others = [made_incident(2), made_incident(3), *(made_incident(n, listed=True) for n in (4, 5, 6))]
    store.incidents.save(others, T0)
    assert not open_incidents(store, T0)
    act(store, 1, "note", text="Seen")
    add_stage(store, 3, T0)
    Queue(store).admit(4)
    store.incidents.save([made_incident(5, listed=False)], T0)
    assert sorted(each.id for each in open_incidents(store, T0)) == [1, 3, 4, 5]


def test_the_queue_has_threats_first_then_what_nobody_has_taken_by_urgency(store):
    store.incidents.save([made_incident(2, priority=Priority.URGENT), *map(made_incident, (3, 4, 5, 6))], T0)
    for number, kind in ((1, "threat"), (5, "take"), (6, "snooze")):
        act(store, number, kind, text=TEXTS.get(kind, ""))
    assert [each.id for each in open_incidents(store, T0)] == [1, 2, 4, 3, 5, 6]


def test_a_threat_covers_every_account_of_the_incident_and_resolving_it_ends_the_forwarding(bench):
    bench.one(novel(1, level=12))
    logons = [bench.one(alerts.ssh_logon(name, "203.0.113.9"), WEB, T0 + 5) for name in ("helpdesk", "intruder")]
    assert {logon.incident for logon in logons} == {1}
    act(bench.store, 1, "threat")
    assert {(logon.dedup_key, logon.alert.subject) for logon in logons} <= bench.site.in_force(bench.store)[1].barred
    assert bench.one(alerts.antivirus_update(), WEB, T0 + 60).reason == "confirmed_host"
    act(bench.store, 1, "resolve", text="Reimaged")
    assert bench.one(alerts.antivirus_update(), WEB, T0 + 120).reason != "confirmed_host"
