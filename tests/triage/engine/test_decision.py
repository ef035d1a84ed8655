"""`decide` as a table. Each row names the facts that hold of an alert which is otherwise new, and scores low."""

import re
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from model.scorer import Score
from rules.floors import Floor
from tests.support import ROOT
from tests.triage.engine.scripted import HIGH, LOW, THRESHOLD, WEAK
from triage.baseline.details import Role
from triage.baseline.routine import BaselineMatch
from triage.baseline.values import Novelty, Reading
from triage.engine.decision import decide
from triage.engine.evidence import Evidence
from triage.engine.suspicion import Suspicion
from triage.reasons import Reason
from triage.records import Priority
from wazuh_integration.alert import Facts

SUPPRESSED, (CONTEXT, LISTED, SCORED, URGENT) = None, list(Priority)[:4]
NEW = BaselineMatch(readings=(Reading(Novelty.NEVER),) * len(Role))
EVERYWHERE = {"readings": BaselineMatch().readings, "activity_hosts": 8, "actor_days": 9}


def site_rule(action, spares_floors=False):
    return {"rule": SimpleNamespace(id="ours", text=SimpleNamespace(action=action), spares_floors=spares_floors)}


# By the record that they change.
FACTS = {
    "evidence": {
        **{name: {name: True} for name in ("own_event", "chronic", "never_routine", "cleared", "covered")},
        **{name: {name: True} for name in ("confirmed_host", "confirmed_source", "suspicious_look")},
        **{floor.value: {"floor": floor} for floor in Floor},
        "forward_rule": site_rule("forward"),
        "suppress_rule": site_rule("suppress"),
        "silence": site_rule("suppress", spares_floors=True),
        "surprise": {"surprise": Reason.STABLE_FIELD},
        "burst": {"surprise": Reason.BURST},
    },
    "baseline": {
        "routine": {"readings": BaselineMatch().readings, "known": True},
        "surge": {"surge": True},
        "seen_here": {"days_here": 1},
        "widespread": EVERYWHERE,
        "on_three_hosts": EVERYWHERE | {"activity_hosts": 3},
        "new_account": {"actor_days": 0},
    },
    "suspicion": {
        **{name: {name: True} for name in ("held", "held_as_threat", "host_suspected", "wanted_as_context")},
        "one_sign": {"weak_signs": (THRESHOLD,)},
        "two_signs": {"weak_signs": (WEAK, WEAK)},
    },
    "score": {
        "high": {"network": HIGH, "refined": HIGH},
        "at_threshold": {"network": THRESHOLD, "refined": THRESHOLD},
        "doubtful": {"network": 0.9 * THRESHOLD, "refined": 0.9 * THRESHOLD},
        "weak": {"network": WEAK, "refined": WEAK},
        "lowered": {"network": HIGH, "taught_as_harmless": True},
        "taught_as_threat": {"taught_as_threat": True},
        "old_network": {"trusted": False},
    },
}


def ruling_on(facts):
    names = facts.split()
    assert set(names) <= {"core", "program", "posture", "indicator", "failed"}.union(*FACTS.values())
    changes = {
        record: {key: value for name in names for key, value in known.get(name, {}).items()}
        for record, known in FACTS.items()
    }
    enriched = SimpleNamespace(
        alert=SimpleNamespace(facts=Facts(posture="CVE-1" * ("posture" in names))),
        core="core" in names,
        indicators=[("evil.example", "list")] * ("indicator" in names),
    )
    baseline, details = replace(NEW, **changes["baseline"]), SimpleNamespace(named=True, has_program="program" in names)
    evidence = Evidence(enriched=enriched, details=details, baseline=baseline, **changes["evidence"])
    score = None if "failed" in names else Score(LOW, LOW)._replace(**changes["score"])
    return decide(evidence, Suspicion(**changes["suspicion"]), score, THRESHOLD)


@pytest.mark.parametrize(
    ("facts", "code", "priority"),
    [
        ("own_event forward_rule high", "own_event", SUPPRESSED),
        ("forward_rule posture routine", "forward_rule:ours", URGENT),
        ("suppress_rule indicator logs_cleared high", "suppress_rule:ours", SUPPRESSED),
        ("silence high", "suppress_rule:ours", SUPPRESSED),
        ("silence high_level", "high_level", URGENT),
        ("silence indicator", "indicator:evil.example", URGENT),
        ("silence confirmed_host", "confirmed_host", URGENT),
        ("silence confirmed_source", "confirmed_source", URGENT),
        ("silence never_routine", "never_routine", LISTED),
        ("posture indicator high_level high", "posture", SUPPRESSED),
        ("indicator high_level chronic routine", "indicator:evil.example", URGENT),
        # Floors.
        ("logs_cleared chronic routine cleared", "logs_cleared", URGENT),
        ("protection_off chronic routine cleared", "protection_off", URGENT),
        ("logon_after_failures chronic routine", "logon_after_failures", URGENT),
        ("high_level routine", "high_level", URGENT),
        ("unblocked_ips confirmed_source", "unblocked_ips", URGENT),
        ("new_on_core", "new_on_core", URGENT),
        ("brute_force covered", "brute_force", SCORED),
        ("high_level chronic", "high_level", LISTED),
        ("high_level chronic routine high", "high_level", LISTED),
        ("high_level chronic high", "high_level", URGENT),
        ("high_level chronic surprise", "high_level", URGENT),
        ("high_level chronic routine failed", "high_level", URGENT),
        ("high_level chronic core", "high_level", URGENT),
        ("high_level chronic core seen_here", "high_level", LISTED),
        ("high_level chronic routine never_routine", "high_level", URGENT),
        ("high_level chronic routine confirmed_source", "high_level", URGENT),
        ("high_level chronic confirmed_host", "high_level", URGENT),
        ("mass_file_change chronic", "mass_file_change", URGENT),
        ("mass_file_change chronic routine", "mass_file_change", LISTED),
        # Confirmed threats.
        ("confirmed_source confirmed_host routine", "confirmed_source", URGENT),
        ("confirmed_host", "confirmed_host", URGENT),
        ("confirmed_host routine", "confirmed_host", CONTEXT),
        ("never_routine held", "never_routine", LISTED),
        ("never_routine held held_as_threat", "never_routine", SCORED),
        ("never_routine surprise", "never_routine", SCORED),
        ("widespread high held held_as_threat", "high_score", SCORED),
        ("never_routine routine covered", "never_routine", LISTED),
        ("never_routine routine cleared high", "high_score", SCORED),
        # The score and the baseline.
        ("failed routine covered", "model_failed", SCORED),
        ("covered routine high", "high_score", SCORED),
        ("taught_as_threat routine high", "high_score", SCORED),
        ("covered surprise", "low_score", SUPPRESSED),
        ("covered doubtful", "unfamiliar", LISTED),
        ("covered doubtful routine", "low_score", SUPPRESSED),
        ("covered doubtful cleared", "low_score", SUPPRESSED),
        ("covered doubtful old_network", "low_score", SUPPRESSED),
        ("covered burst", "burst", SCORED),
        ("covered held routine", "unanswered", LISTED),
        ("held", "unanswered", SCORED),
        ("held program", "unanswered", LISTED),
        ("held program suspicious_look", "unanswered", SCORED),
        ("held widespread", "unanswered", LISTED),
        ("routine high", "routine", SUPPRESSED),
        ("routine held", "unanswered", LISTED),
        ("routine held high", "high_score", SCORED),
        ("routine surge", "unusual_rate", LISTED),
        ("routine surge high cleared", "high_score", SCORED),
        ("at_threshold surprise", "high_score", SCORED),
        ("high cleared", "unfamiliar", LISTED),
        ("lowered surprise", "unfamiliar", LISTED),
        ("lowered host_suspected", "high_score", SCORED),
        ("widespread high surprise", "unfamiliar", LISTED),
        ("widespread high new_account", "high_score", SCORED),
        ("widespread high core", "high_score", SCORED),
        ("widespread high surge", "high_score", SCORED),
        ("on_three_hosts high", "unfamiliar", LISTED),
        ("on_three_hosts high suspicious_look", "high_score", SCORED),
        ("surprise", "stable_field", SCORED),
        ("surprise cleared", "unfamiliar", LISTED),
        ("old_network", "unfamiliar", SCORED),
        ("old_network routine surge", "unusual_rate", SCORED),
        ("old_network cleared", "unfamiliar", LISTED),
        ("two_signs weak", "weak_signs", SCORED),
        ("two_signs", "unfamiliar", LISTED),
        ("one_sign weak", "unfamiliar", LISTED),
        ("", "unfamiliar", LISTED),
        # The watch.
        ("routine wanted_as_context", "context", CONTEXT),
        ("covered wanted_as_context", "context", CONTEXT),
        ("wanted_as_context", "unfamiliar", LISTED),
        ("suppress_rule wanted_as_context", "suppress_rule:ours", SUPPRESSED),
    ],
)
def test_the_first_reason_that_applies_decides(facts, code, priority):
    ruling = ruling_on(facts)
    assert (ruling.code, ruling.priority) == (code, priority)


@pytest.mark.parametrize(
    "further", ["", "held", "surge", "indicator", "never_routine", "confirmed_source", "protection_off", "logs_cleared"]
)
def test_only_a_chronic_floor_that_is_wholly_routine_is_recurring(further):
    assert ruling_on(f"high_level chronic routine {further}").recurring == (not further)


def test_the_manuals_table_has_every_reason():
    table = (ROOT / "docs/decisions.md").read_text().partition("## The reasons")[2].partition("\n## ")[0]
    codes = [
        code for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for code in re.findall(r"`(\w+)[`:]", row)
    ]
    assert sorted(codes) == sorted(reason.code for reason in Reason)
