from itertools import count

from hypothesis import given, settings
from hypothesis import strategies as st

from triage.incidents.verdicts import Ledger
from triage.policy.feedback import ClearedBy
from triage.privacy.disclosure import RedactedAlert
from triage.records import Action, Scope
from triage.store import scratch_store

_clicks = count()


def act(store, incident, kind, user="U1", host="pc-1", round=1, time=100.0):
    scope = Scope((host,) if kind == "threat" else (), (("habit", host),))
    store.actions.add(
        Action(incident, None, kind, user, user, time, time, round, 1, 1, user, f"click {next(_clicks)}", scope)
    )


def test_resolving_ends_a_confirmation_unless_another_threat_holds_it_and_the_bar_stays(bench):
    store, site = bench.store, bench.site
    act(store, 1, "threat", time=200.0)
    act(store, 2, "threat")
    assert site.in_force(store)[1].confirmed == {"pc-1": 200}
    act(store, 1, "resolve")
    assert site.in_force(store)[1].confirmed == {"pc-1": 100}
    act(store, 2, "resolve", round=5)
    result = site.in_force(store)[1]
    assert (result.confirmed, result.barred) == ({}, {("habit", "pc-1")})
    assert result.resolved == result.closed == {1: 1, 2: 5}
    act(store, 2, "threat", round=9, time=300.0)
    result = site.in_force(store)[1]
    assert (result.confirmed, result.resolved) == ({"pc-1": 300}, {1: 1})


def test_clearing_respects_undo_and_disputes(bench):
    store, site = bench.store, bench.site
    act(store, 1, "false_alarm")
    act(store, 2, "false_alarm", "U2", "pc-2")
    act(store, 3, "expected", "U3", "pc-3")
    result = site.in_force(store)[1]
    assert {host for _, host in result.cleared} == {"pc-1", "pc-2", "pc-3"}
    assert result.cleared_by == {"habit": ClearedBy({"pc-1", "pc-2"}, {"U1", "U2"})}
    act(store, 1, "undo")
    act(store, 2, "threat", "U4", "pc-2")
    result = site.in_force(store)[1]
    assert (set(result.cleared), result.cleared_by, result.closed) == ({("habit", "pc-3")}, {}, {2: 1, 3: 1})


def test_a_rejected_routine_is_barred_until_it_is_accepted_again(bench):
    shown = RedactedAlert("", 0, "", "1", 3, "Job ran", (), (), "pc-1", "", "", "", "", ())
    bench.store.tuning.add_earned([("habit", "", shown)], 0)
    for rejected, barred in ((True, {("habit", "")}), (False, set())):
        bench.store.tuning.set_rejected(1, rejected)
        assert bench.site.in_force(bench.store)[1].barred == barred


CLICK = st.tuples(
    st.integers(1, 3),
    st.sampled_from(["threat", "false_alarm", "expected", "undo", "resolve", "take"]),
    st.sampled_from(["U1", "U2"]),
    st.sampled_from(["pc-1", "pc-2"]),
    st.integers(1, 2),
    st.sampled_from([100.0, 200.0]),
)


@settings(max_examples=15)
@given(st.lists(CLICK, min_size=15, max_size=30))
def test_click_by_click_gives_the_same_as_a_restart(clicks):
    with scratch_store() as store:
        ledger = Ledger()
        for click in clicks:
            act(store, *click)
            assert ledger.catch_up(store) == Ledger().catch_up(store)
