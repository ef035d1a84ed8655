import json
import random
import shutil
from itertools import product

import numpy as np
import pytest

from model.bundle import DEFAULT_BUNDLE, NETWORK, load_bundle
from model.features import POSITION, SIGN_FEATURES
from model.knowledge import KNOWLEDGE
from model.scorer import Scorer
from model.signs import COMMAND_SHAPE
from model.site_model import has_site_model
from tests.support import T0, Bench, cli, novel, pc, scorer, serious, trifle, until, warned, write_config
from tests.triage.engine.scripted import ScriptedScorer, run
from tests.triage.learning.networks import network, take_up_model, wary_site
from triage.incidents.actions import Actor, act_on_alert
from triage.incidents.labels import labelled_incidents
from triage.learning import retraining
from triage.learning.guard import lost_guard_cases
from triage.learning.registry import bundle_in_force, signed
from triage.learning.second_look import Verdicts, case_of, outcomes
from triage.records import Outcome
from triage.scenarios import alerts
from triage.scenarios.alerts import raised
from triage.scenarios.library import attacks
from triage.store.marks import LAST_SEQ, baseline_key
from triage.store.periodic import Periodic
from triage.upgrade import upgrade
from wazuh_integration.parser import parse

HOUR, NOTIFY = 3600, Outcome.NOTIFY


def link_checker(host, time):
    """Routine noise that the network takes for the start of a scan."""
    return [raised(alerts.web_error("10.0.0.50"), host, time + 2 * n) for n in range(8)]


def answer(site, lines, verdict, user="U1"):
    incidents = {decision.incident for decision in site.feed(lines)} - {None}
    for incident in incidents:
        site.judge(incident, verdict, user)
    return incidents


def inventory(command="/usr/bin/find /srv -name report"):
    return alerts.sudo("inventory", command)


JOBS = [inventory(), *map(inventory, ("/usr/bin/du /srv", "/usr/bin/df /srv", "/usr/bin/lsblk --all"))]
# On the day of the verdicts, so that the baseline cannot have made anything routine.
LATER = T0 + 18 * HOUR


def cleared_across(folder, hosts, analysts, jobs=JOBS[:1], verdict="false_alarm", **settings):
    """Each job has a card on each host. A verdict covers only its own host, so the next one is the model's to learn."""
    site = wary_site(folder, **settings)
    for n, (host, job) in enumerate(product(range(hosts), jobs)):
        assert answer(site, [raised(job, pc(host), T0 + 2400 * n)], verdict, f"U{host % analysts}")
    return site


def taught(folder, verdict="false_alarm", **settings):
    return cleared_across(folder, hosts=6, analysts=2, jobs=JOBS, verdict=verdict, **settings)


def outcome(site, body, host, time=LATER):
    take_up_model(site)
    return site.one(body, pc(host), time).outcome


def forwards(site, lines):
    take_up_model(site)
    return any(decision.forwarded for decision in site.feed(lines))


def test_an_incident_is_one_lesson_and_undone_or_disputed_ones_are_none(bench):
    for n, count in enumerate((900, 1, 1)):
        answer(bench, [raised(serious(n), pc(n), T0 + k) for k in range(count)], "false_alarm")
    bench.judge(2, "undo")
    bench.judge(3, "threat", "U2")
    assert [(labelled.verdict, len(labelled.samples)) for labelled in labelled_incidents(bench.store)] == [
        ("false_alarm", 12)
    ]
    assert "19 more are needed" in cli("retrain", "--config", bench.config_file)


def test_verdicts_quieten_those_commands_on_further_hosts_and_nothing_else(tmp_path):
    site = taught(tmp_path)
    said = cli("retrain", "--config", site.config_file)
    assert "is promoted" in said
    assert "0 false notifications and lists 7, against 7 and 0" in said
    assert outcome(site, JOBS[0], 50) is Outcome.LIST
    assert outcome(site, inventory("/usr/bin/find /srv -delete"), 0, LATER + HOUR) is NOTIFY
    assert outcome(site, inventory("/usr/bin/find /etc -exec sh"), 51, LATER + 2 * HOUR) is NOTIFY
    assert outcome(site, alerts.sudo("intruder", "/usr/bin/du /srv"), 52, LATER + 3 * HOUR) is NOTIFY
    assert site.one(serious(1), pc(0), LATER + 4 * HOUR).reason == "high_level"

    listed = cli("models", "list", "--config", site.config_file).splitlines()
    assert [line[0] for line in listed] == [" ", " ", "*"]
    assert site.store.alerts.get(LAST_SEQ.read(site.store)).circumstances.model == listed[2].split()[1]
    assert "Model promoted" in cli("digest", "--config", site.config_file)
    cli("models", "rollback", "--config", site.config_file)
    assert outcome(site, JOBS[2], 53, LATER + 5 * HOUR) is NOTIFY
    cli("models", "promote", listed[2].split()[1], "--config", site.config_file)
    assert outcome(site, JOBS[3], 54, LATER + 6 * HOUR) is Outcome.LIST


def test_expected_activity_teaches_nothing_about_other_hosts(tmp_path):
    site = taught(tmp_path, "expected")
    said = cli("retrain", "--config", site.config_file)
    assert "not promoted" in said
    cli("models", "promote", said.split()[1], "--force", "--config", site.config_file)
    assert outcome(site, JOBS[0], 50) is NOTIFY
    assert outcome(site, JOBS[1], 0) is Outcome.SUPPRESS


def test_a_candidate_that_loses_a_later_threat_is_not_promoted(tmp_path):
    site = taught(tmp_path)
    assert answer(site, [raised(JOBS[0], pc(50), LATER)], "threat")
    said = cli("retrain", "--config", site.config_file)
    assert "not promoted. It would lose a step of 1 confirmed threat" in said
    assert "--force" in cli("models", "promote", said.split()[1], "--config", site.config_file, fails=True)


def test_a_candidate_that_is_quieter_but_loses_a_guard_case_is_not_promoted(tmp_path, monkeypatch):
    site = taught(tmp_path)
    monkeypatch.setattr(retraining, "train_candidate", lambda *_: network(-5))
    assert "not promoted. It would lose an attack of the guard cases" in cli("retrain", "--config", site.config_file)
    assert outcome(site, JOBS[0], 50) is NOTIFY


def test_the_guard_cases_catch_a_model_that_is_blind_where_it_has_verdicts(tmp_path, monkeypatch):
    site = cleared_across(tmp_path, hosts=3, analysts=2)
    base, lessons = Scorer(network(), "cpu"), labelled_incidents(site.store)
    candidate = Scorer(retraining.train_candidate(base.bundle, lessons), "cpu")
    cleared, key = [labelled.samples[0].decision.alert for labelled in lessons], baseline_key(site.store)
    assert lost_guard_cases(site.config, key, base, candidate, cleared) == []

    def deaf_on_one_host(cases, scores, threshold):
        return [score * (case.host != cleared[0].subject) for case, score in zip(cases, scores, strict=True)]

    monkeypatch.setattr(candidate.site_model, "refine", deaf_on_one_host)
    lost = lost_guard_cases(site.config, key, base, candidate, cleared)
    assert "A script is downloaded and run as root on pc-0" in lost
    assert all(case.endswith(" on pc-0") for case in lost)


def test_every_guard_case_is_played_on_a_fresh_host_and_where_its_rules_were_cleared(bench):
    sharp, deaf = ScriptedScorer(), ScriptedScorer()
    sharp.score, deaf.score = 1.0, 0.0
    cleared = [parse(raised(body, pc(n), T0)) for n, body in enumerate((inventory(), trifle(1)))]
    lost = lost_guard_cases(bench.config, b"key", sharp, deaf, cleared)
    names = [attack.name for attack in attacks() if attack.guards]
    assert len(names) >= 5
    assert set(lost) == {f"{name} on {host}" for name in names for host in ("guard-host", "pc-0")}
    assert lost_guard_cases(bench.config, b"key", deaf, sharp, cleared) == []


def test_a_clearing_teaches_only_the_commands_that_the_card_showed_and_a_threat_teaches_all(tmp_path):
    site, words = wary_site(tmp_path, logit=-5), ("ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis")
    for host, verdict in enumerate(("false_alarm", "threat")):
        commands = [inventory(f"/usr/bin/find {word}") for word in words]
        answer(site, [raised(body, pc(host), T0 + 2 * HOUR * host + n) for n, body in enumerate(commands)], verdict)
    shown = len(site.store.incidents.get(1).steps)
    assert shown < len(words)
    assert [len(labelled.samples) for labelled in labelled_incidents(site.store)] == [shown, len(words)]


@pytest.mark.parametrize(("hosts", "analysts", "lowered"), [(3, 2, True), (2, 2, False), (3, 1, False)])
def test_a_dedup_key_is_cleared_everywhere_only_by_two_analysts_on_three_hosts(tmp_path, hosts, analysts, lowered):
    site = cleared_across(tmp_path, hosts, analysts)
    site.restart(Scorer(retraining.train_candidate(network(), labelled_incidents(site.store)), "cpu"))
    assert site.one(inventory(), pc(50), T0 + 15 * HOUR).notified != lowered


def test_the_site_model_follows_the_threshold_of_the_config(tmp_path):
    site = taught(tmp_path, threshold=0.0001)
    assert "is promoted" in cli("retrain", "--config", site.config_file)
    take_up_model(site)
    case = case_of(labelled_incidents(site.store)[0].samples[0])
    site_model = site.pipeline._scorer.site_model
    site_model.votes = lambda rows: np.full(len(rows), 0.4)
    assert site.one(JOBS[0], pc(50), LATER).outcome is Outcome.LIST
    assert site_model.refine([case], [0.9], 0.5) == [pytest.approx(0.4)]


@pytest.mark.parametrize(("logit", "moves"), [(4, True), (-5, False)])
def test_a_promoted_model_follows_a_new_base_network_through_the_gate(tmp_path, logit, moves):
    site = taught(tmp_path)
    cli("retrain", "--config", site.config_file)
    signed(new := network(logit), site.config).save(tmp_path / "model")
    upgrade(site.config, site.store)
    in_force = bundle_in_force(site.config, site.store)
    assert (in_force.files[NETWORK], has_site_model(in_force)) == (new.files[NETWORK], moves)
    assert outcome(site, JOBS[0], 50) is Outcome.LIST
    upgrade(site.config, site.store, pytest.fail)
    if moves:
        cli("models", "rollback", "--config", site.config_file)
        assert bundle_in_force(site.config, site.store).name == new.name


def test_the_former_network_is_retired_even_if_retraining_fails(tmp_path, monkeypatch):
    site = taught(tmp_path)
    cli("retrain", "--config", site.config_file)
    signed(new := network(4), site.config).save(tmp_path / "model")
    monkeypatch.setattr(retraining, "fit_site_model", None)
    upgrade(site.config, site.store)
    assert bundle_in_force(site.config, site.store).name == new.name


def test_missed_threats_teach_it_to_catch_the_next(tmp_path):
    site = wary_site(tmp_path)
    for n in range(24):
        if n % 2:
            answer(site, [raised(serious(n), pc(40), T0 + 30 * HOUR * n)], "false_alarm")
        else:
            missed = site.one(alerts.antivirus_update(), pc(n), T0 + 30 * HOUR * n)
            assert not missed.forwarded
            act_on_alert(site.store, missed, "threat", Actor("U1", "u1", str(n)), T0, "search")
    assert "is promoted" in cli("retrain", "--config", site.config_file)
    assert forwards(site, [raised(alerts.antivirus_update(), pc(77), T0 + 30 * HOUR * 25)])


def test_fine_tuning_changes_the_network_and_is_gated_too(tmp_path):
    site = Bench(tmp_path)
    for n in range(20):
        answer(site, [raised(warned(n), pc(n), T0 + HOUR * n)], "false_alarm")
    cli("retrain", "--fine-tune", "--config", site.config_file)
    (candidate,) = [known for known, _, note in site.store.models.all() if "the gate" in note]
    assert site.store.models.files(candidate)["network.onnx"] != scorer().bundle.files["network.onnx"]


def test_the_schedule_retrains_apart_and_the_running_service_swaps_without_dropping_an_alert(tmp_path, service):
    site = taught(tmp_path / "site")
    Periodic("retrained").done(site.store, 1)
    running, sent = service(model="model").start(), 24
    while running.output.count("Scoring with model") < 2:
        running.hook(raised(alerts.antivirus_update(), pc(9), LATER + 900 * sent))
        sent += 1
        until(lambda sent=sent: running.decided() == sent)
    running.hook(raised(JOBS[0], pc(50), LATER + 900 * sent))
    until(lambda: running.decided() == sent + 1)
    assert [site.store.alerts.get(seq).circumstances.model for seq in (25, sent + 1)] == [
        network().name,
        *site.store.models.promoted(),
    ]


def test_labels_go_out_and_come_back_and_teach_the_same(tmp_path):
    site = wary_site(tmp_path / "site")
    # A backlog, as the first verdict on a host would have kept the later cards from coming.
    answer(site, [line for n in range(24) for line in link_checker(pc(n % 2), T0 + 6 * HOUR * n)], "false_alarm")
    answer(site, [raised(alerts.sudo("x", "/bin/sh") | {"id": "=1+1"}, pc(3), T0 + 1)], "threat")
    cli("labels", "export", tmp_path / "out", "--days", 9999, "--config", site.config_file)
    assert "\n=" not in (tmp_path / "out/labels.csv").read_text()
    assert json.loads(cli("evaluate", tmp_path / "out", "--json"))["steps_surfaced"] == 1
    other = wary_site(tmp_path / "other")
    assert "Added 25 incidents" in cli("labels", "import", tmp_path / "out", "--config", other.config_file)
    assert "Added 0 incidents" in cli("labels", "import", tmp_path / "out", "--config", other.config_file)
    assert "is promoted" in cli("retrain", "--config", other.config_file)
    assert all(labelled.imported for labelled in labelled_incidents(other.store))
    assert not forwards(other, link_checker(pc(0), T0 + 168 * HOUR))
    assert forwards(other, link_checker(pc(5), T0 + 170 * HOUR))


def test_exported_labels_give_the_network_what_the_site_saw_and_no_text(tmp_path):
    site = wary_site(tmp_path / "site")
    daily, attack = alerts.sudo("anna", "/usr/bin/lpr letters"), alerts.sudo("anna", "/bin/cat /etc/shadow Grubauer")
    days = [
        raised(body, pc(0), T0 + 24 * HOUR * n) for n in range(6) for body in (daily, alerts.file_changed("/etc/mtab"))
    ]
    made = site.feed(
        [
            *days,
            raised(attack, pc(0), T0 + 125 * HOUR),
            raised(alerts.file_changed("/etc/sudoers"), pc(0), T0 + 126 * HOUR),
            raised(run("mimikatz sekurlsa::logonpasswords"), pc(0), T0 + 127 * HOUR),
        ]
    )
    cli("labels", "export", tmp_path / "out", "--days", 9999, "--config", site.config_file)
    written = (tmp_path / "out/alerts.json").read_bytes()
    assert not any(
        text in written for text in (b"Grubauer", b"shadow", b"sudoers", b"letters", made[0].dedup_key.encode())
    )
    of_history = "routine", "command novelty", "object novelty"
    kept = [
        POSITION[name] for name in (*of_history, "sensitive", "has actor", *SIGN_FEATURES, *COMMAND_SHAPE, *KNOWLEDGE)
    ]
    assert all(made[-1].features[POSITION[name]] for name in ("own rule level", "program place"))
    for seen, again in zip(made, Bench(tmp_path / "other").feed(written.splitlines()), strict=True):
        assert [again.features[n] for n in kept] == [seen.features[n] for n in kept]


def labelled_network(folder, seed, separator=","):
    rng = random.Random(seed)
    rows = [(T0 + rng.uniform(0, 2 * 86400), rng.choice([trifle(1), trifle(2)]), "false_alarm", "") for _ in range(400)]
    rows += [(T0 + 90_000 + n, novel(3), "threat", "strike") for n in range(20)]
    rows.sort(key=lambda row: row[0])
    lines = [raised(body, pc(rng.randrange(3)), time) for time, body, *_ in rows]
    folder.mkdir(parents=True)
    (folder / "alerts.json").write_bytes(b"\n".join(lines))
    table = [
        ("ID", "Label", "Step"),
        *((json.loads(line)["id"], label.title(), step) for line, (*_, label, step) in zip(lines, rows, strict=True)),
    ]
    (folder / "labels.csv").write_text("Labels\r\n\r\n" + "\r\n".join(map(separator.join, table)))
    return folder


def test_train_learns_new_kinds_and_evaluate_measures_them(tmp_path):
    for n in range(2):
        labelled_network(tmp_path / "networks" / f"n{n}", n, ",;"[n])
    unseen = labelled_network(tmp_path / "unseen", 9)
    cli("train", tmp_path / "networks", "--out", tmp_path / "model", "--epochs", 1)
    before, after = (
        json.loads(cli("evaluate", unseen, "--json", *model)) for model in ([], ["--model", tmp_path / "model"])
    )
    assert (before["far"], before["precision"], before["accuracy"]) == (1, 20 / 420, 20 / 420)
    assert after["far"] < 0.05
    assert after["by_step"] == {"unseen/strike": {"alerts": 20, "recall": 1, "delay_s": 0, "notified": True}}
    assert load_bundle(tmp_path / "model").manifest.data["validated_on"] == ["n1"]

    (unseen / "labels.csv").write_text("id,label\n1.77241E+09,threat\n")
    assert "format the column as text" in cli("evaluate", unseen, fails=True)


def test_the_service_takes_only_a_bundle_that_the_site_signed_and_nobody_changed(tmp_path):
    shutil.copytree(DEFAULT_BUNDLE, folder := tmp_path / "own")
    manifest, config = folder / "manifest.json", write_config(tmp_path, model="own")
    manifest.write_text(manifest.read_text() + "\n")
    assert "not signed by this site" in cli("doctor", "--config", config, fails=True)
    cli("models", "sign", folder, "--config", write_config(tmp_path / "elsewhere"))
    assert "not signed by this site" in cli("doctor", "--config", config, fails=True)
    cli("models", "sign", folder, "--config", config)
    assert "ok      model" in cli("doctor", "--config", config, fails=True)
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"threshold": 0.999}))
    assert "changed after it was signed" in cli("doctor", "--config", config, fails=True)


def test_the_gate_gives_the_site_model_the_coarse_key_that_the_service_does(tmp_path):
    site, cases = Bench(tmp_path), []
    spy = Scorer(load_bundle(), "cpu")
    judge, spy.site_model = scorer().judge, object()
    spy.judge = lambda windows, given, threshold: cases.extend(given) or judge(windows, given, threshold)
    site.restart(spy)
    plain = alerts.event(120007, 7, "Something odd", "custom")
    site.judge(site.one(plain, pc(1), T0).incident, "threat")
    list(outcomes(spy, 0.8, labelled_incidents(site.store)[0].samples, Verdicts()))
    live, gated = cases
    assert gated.coarse_key == live.coarse_key != ""
