import re

import pytest

from tests.support import cli, pc, trifle
from tests.triage.engine.scripted import DAY, HIGH, Scripted, rule, run, word
from triage.reasons import Reason


@pytest.fixture
def site(tmp_path):
    return Scripted(tmp_path)


def test_every_finding_that_stands_is_given_and_then_what_was_new(site):
    site.daily(run("net use"))
    assert site.reasons(site.see(run("net time"), at=8 * DAY, score=HIGH)) == (
        "Its score of 0.90 reaches the threshold of 0.60",
        "This command was never seen here in 8 days",
    )


@pytest.mark.parametrize("churns", [False, True])
def test_a_routine_alert_has_its_evidence_and_the_number_that_rejects_it(site, churns):
    def job(day, number):
        return run(f"job run {word(10 * day + number) if churns else 'all'}"), pc(number), day * DAY + number

    decision = site.all([job(day, number) for day in range(8) for number in range(4)])[-1]
    said = cli("why", decision.alert.id, "--config", site.config_file)
    assert "on 7 earlier days and on 4 or more hosts, since 2026-03-02" in said
    cli("routine", "reject", re.search(r"routine reject (\d+)", said)[1], "--config", site.config_file)
    assert site.all([job(8, 0)])[0].reason == "never_routine"


def test_a_cleared_alert_names_the_analyst_and_what_was_excused(site):
    site.judge(site.see(run("net use"), score=HIGH).incident, "false_alarm")
    assert site.reasons(site.see(run("net use"), at=DAY, score=HIGH)) == (
        Reason.CLEARED.sentence,
        "u1 answered so on 2026-03-02",
        "That excuses its findings: high_score",
    )


@pytest.mark.parametrize(("action", "verb"), [("suppress", "suppresses"), ("forward", "forwards")])
def test_a_rule_whose_id_ends_in_score_is_explained_as_a_rule(tmp_path, action, verb):
    site = Scripted(tmp_path, **rule("low_score", action, rule_id=110001))
    said = cli("why", site.see(trifle(1), score=1.0).alert.id, "--config", site.config_file)
    assert f"The site rule low_score {verb} it" in said
    assert "below the threshold" not in said


def test_an_alert_that_has_left_the_store_has_no_reasons(site):
    decision = site.see(trifle(1))
    site.store.run("DELETE FROM alerts")
    assert site.reasons(decision) == ()
