import gzip
import json
from pathlib import Path

import pytest
from msgspec import msgpack

from model.features import POSITION, WIDTH
from tests.support import Bench, cli, until, write_config
from tests.triage.upgrade import history as past
from tests.triage.upgrade.history import DAY, DAYS, END, HOUR
from triage.config import load_config
from triage.drill import drill_state
from triage.engine.explain import Reasons
from triage.incidents.actions import Actor, act_on_incident
from triage.incidents.labels import labelled_incidents
from triage.records import Outcome
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.store import Store
from triage.store.upgrade import STAGE, FirstRelease
from triage.upgrade import relearning, upgrade

WEEKS = Path(__file__).parents[1] / "format_1_weeks"
EVENING = END + 18 * HOUR


def released(folder):
    (folder / "state").mkdir(parents=True)
    (folder / "state/triage.db").write_bytes(gzip.decompress((WEEKS / "triage.db.gz").read_bytes()))
    return load_config(write_config(folder))


def upgraded(folder):
    config = released(folder)
    upgrade(config, Store(config.state, durable=False))
    return Bench(folder)


@pytest.fixture
def site(tmp_path):
    return upgraded(tmp_path)


def test_the_days_after_the_upgrade_call_nobody_and_list_only_the_daily_alert_of_a_high_level(site):
    known = site.store.value("SELECT max(id) FROM incidents")
    for day in range(DAYS, DAYS + 3):
        # The rejected routine had a card each day before the upgrade too.
        made = site.feed([raised(*alert) for alert in past.everyday(day) if alert[0] is not past.COPY])
        assert not any(decision.notified for decision in made)
        opened = {(d.incident, d.alert.rule.level, d.outcome) for d in made if (d.incident or 0) > known}
        assert opened == {(known + 1, 13, Outcome.LIST)}
        assert {d.reason for d in made if d.alert.rule.id in ("550", "60106")} == {"routine"}


def test_a_weekly_job_stays_routine_though_only_one_of_its_raw_alerts_is_held(site):
    assert site.one(past.WEEKLY, past.PACS, END + 5 * DAY + 14 * HOUR).reason == "routine"


def test_what_scored_as_an_attack_is_held_unless_it_was_cleared(site):
    unanswered = site.one(past.UNANSWERED, past.MAIL, EVENING)
    assert unanswered.outcome is Outcome.JOIN, "it stays on the card that it has"
    assert site.one(past.ADMINISTRATION, past.GATE, EVENING + HOUR).forwarded, "only the former network scored it high"
    assert site.one(past.CLEARED, past.BUILD, EVENING + 2 * HOUR).reason == "cleared"


def test_an_attack_that_the_first_release_took_for_routine_is_no_longer_suppressed(site):
    assert site.one(past.CAMOUFLAGED, past.WEB, EVENING).forwarded


def reason_after_days(site, body, agent):
    """Long enough for anything else to become routine."""
    return [site.one(body, agent, EVENING + day * DAY) for day in range(6)][-1].reason


@pytest.mark.parametrize(
    ("body", "agent"),
    [
        (past.THREAT, past.LAB),
        # The first release's bar was on the program, and it stays that broad.
        (alerts.sudo("trudy", "/usr/bin/ls /srv"), past.LAB),
        # Their raw alerts are gone. The cloud's host was the manager, and is now the tenant.
        (past.OLD_THREAT, past.LAB),
        (past.CLOUD_THREAT, past.MANAGER),
        (past.COPY, past.DATABASE),
        (past.OLD_COPY, past.FILES),
    ],
)
def test_threats_and_rejected_routines_never_become_routine(site, body, agent):
    enriched = site.site.knowledge.enrich(site.site.parser.parse(raised(body, agent, EVENING)))
    assert site.site.in_force(site.store)[1].bars(enriched.alert)
    assert reason_after_days(site, body, agent) in ("never_routine", "high_score")


def test_a_bar_spares_other_accounts_and_hosts_and_ends_with_its_verdict(site):
    def is_barred(body, agent):
        return site.site.in_force(site.store)[1].bars(site.site.parser.parse(raised(body, agent, EVENING)))

    assert not is_barred(alerts.sudo("anna", "/usr/bin/ls /root"), past.LAB)
    assert not is_barred(past.OLD_THREAT, past.MAIL)
    incident = site.store.incidents.get(site.store.actions.after()[0].incident)
    act_on_incident(site.store, incident, "undo", Actor("U1", "u1", "after the upgrade"), END)
    assert not is_barred(past.OLD_THREAT, past.LAB)


def test_a_former_routine_and_a_new_one_can_be_rejected_and_accepted(site):
    listed = cli("routine", "list", "--config", site.config_file).splitlines()
    numbers = [line.split()[0] for line in listed if "Integrity checksum" in line and "REJECTED" not in line]
    assert len(numbers) == 2
    for day, number in enumerate(numbers):
        cli("routine", "reject", number, "--config", site.config_file)
        assert site.one(past.UPDATE, past.WEB, END + day * DAY + 8 * HOUR).reason == "never_routine"
        cli("routine", "accept", number, "--config", site.config_file)
        assert site.one(past.UPDATE, past.WEB, END + day * DAY + 9 * HOUR).reason == "routine"


def test_an_open_incident_goes_on_and_a_recurring_card_becomes_a_line_on_the_list(site):
    last = site.store.value("SELECT max(id) FROM incidents")
    again = site.one(past.OPEN, past.GATE, END)
    assert again.incident == last
    assert {step.dedup_key for step in site.store.incidents.get(last).steps} == {again.dedup_key}
    recurring = site.one(past.CHRONIC, past.PCS[0], END + 12 * HOUR)
    assert recurring.outcome is Outcome.LIST and site.store.incidents.get(recurring.incident).recurring
    assert "Door controller" in str(site.card(last))


def decided(store):
    tables = "seq, forwarded, reason, score, incident FROM alerts", "id, updated FROM incidents", "* FROM outbox"
    return [store.run(f"SELECT {table}").fetchall() for table in tables], store.totals()


def learnt(store):
    store.history.merge(0)
    history = [(kind, key, msgpack.decode(record)) for kind, key, record, _ in store.run("SELECT * FROM history")]
    tables = "habit, features FROM alerts", "* FROM samples", "scope FROM actions"
    return [history, *(store.run(f"SELECT {table}").fetchall() for table in tables)]


def test_it_decides_nothing_again_and_drops_the_former_baseline(tmp_path):
    config = released(tmp_path)
    store = Store(config.state, durable=False)
    before = decided(store)
    upgrade(config, store)
    assert decided(store) == before
    assert not {"pattern", "habit", "pattern on host", "account on host", "window"} & {
        row[0] for row in learnt(store)[0]
    }
    upgrade(config, store, pytest.fail)


class Killed(BaseException):
    pass


def test_killed_at_any_point_it_resumes_and_learns_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(relearning, "BATCH", 30)
    monkeypatch.setattr("secrets.token_hex", lambda size: "ab" * size)
    whole, config = learnt(upgraded(tmp_path / "whole").store), released(tmp_path / "killed")
    stages = set()
    while stage := STAGE.read(store := Store(config.state, durable=False)):
        first_try = stage not in stages
        stages.add(stage)

        def die(share, stage=stage, first_try=first_try):
            if first_try or STAGE.read(store) != stage or (stage == 3 and 0 < share < 0.9):
                raise Killed

        try:
            upgrade(config, store, die)
        except Killed:
            store.close()
    assert stages == {1, 2, 3}
    assert learnt(store) == whole


def test_an_alert_that_cannot_be_read_again_does_not_stop_it(tmp_path, monkeypatch):
    def with_a_cut_one(self, seq, most, read=FirstRelease.raw_lines_after):
        lines, received = read(self, seq, most)
        return lines and lines | {min(lines): b'{"rule": {}, "wazuh_triage_cut": true}'}, received

    monkeypatch.setattr(FirstRelease, "raw_lines_after", with_a_cut_one)
    assert upgraded(tmp_path).one(past.UPDATE, past.WEB, END + 8 * HOUR).reason == "routine"


def test_stored_features_are_read_in_todays_layout(site):
    for labelled in labelled_incidents(site.store):
        for sample in labelled.samples:
            row = site.store.alerts.get(sample.decision.seq)
            assert sample.decision.features == row.features and sample.decision.dedup_key == row.dedup_key
            assert row.features[POSITION["level"]] == 16 * row.alert.rule.level
            assert row.features[POSITION["since on host"]] >= 224, "its host had had nothing like it for a day"
            assert len(sample.window) % (WIDTH + 1) == 0
            assert sample.window[-WIDTH - 1 :][POSITION["level"]] == 16 * row.alert.rule.level
            assert Reasons(site.store).of(row.seq)


def test_replay_upgrades_its_copy_and_leaves_the_state_alone(tmp_path):
    config_file = released(tmp_path) and tmp_path / "config.yaml"
    before = (tmp_path / "state/triage.db").read_bytes()
    (tmp_path / "next.json").write_bytes(raised(past.UPDATE, past.WEB, END + 8 * HOUR))
    said = cli(
        "replay", tmp_path / "next.json", "--config", config_file, "--from-state", "--decisions", tmp_path / "out"
    )
    assert json.loads((tmp_path / "out").read_text())["reason"] == "routine"
    assert "1 alert" in said
    assert (tmp_path / "state/triage.db").read_bytes() == before


def test_the_drill_plays_on_the_upgraded_baseline(tmp_path):
    """On a blank one, every kind of alert would be new."""
    config = released(tmp_path)
    before = drill_state(config, config.state)
    upgrade(config, Store(config.state, durable=False))
    assert before == drill_state(config, config.state)


def test_the_service_upgrades_at_its_first_start_and_then_decides_what_waited(tmp_path, service):
    released(tmp_path / "site")
    running = service()
    (running.state / "spool").mkdir()
    running.hook(raised(past.UPDATE, past.WEB, END + 8 * HOUR))
    total = running.decided()
    running.start()
    until(lambda: running.decided() == total + 1)
    assert running.store.alerts.get(total + 1).reason == "routine"
