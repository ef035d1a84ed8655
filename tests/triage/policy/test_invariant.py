"""The invariant: every finding that calls for a person is told, has a live receipt, or has an excuse that may drop it.

A state machine drives the real pipeline and store. It keeps its own account of what happened, and its own copy of who
may excuse what. `EXAMPLES=20000 pytest tests/triage/policy/test_invariant.py --timeout 0` is the long run.
"""

import os
from collections import defaultdict
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from msgspec.structs import replace

from rules.suppression import STRONG_FINDINGS, RuleText
from tests.support import T0, WEB, pc, trifle
from tests.triage.engine.scripted import DAY, HIGH, HOUR, LOW, Scripted, run
from triage.engine import pipeline
from triage.engine.pipeline import Pipeline
from triage.incidents.actions import Actor, Refusal, act_on_incident
from triage.policy.decide import decide
from triage.policy.excuses import EXCUSES, When
from triage.policy.findings import findings_in
from triage.records import Grantor, Kind, Strength
from triage.scenarios import alerts
from triage.scenarios.alerts import raised

# The table. Whatever is in none of these sets is one of the "others".
TAMPERING = {"logs_cleared", "protection_off"}
CONFIRMED = {"confirmed_host", "confirmed_source"}
STRONG = TAMPERING | CONFIRMED | {"known_tool", "indicator"}
NOVELTY = {"unfamiliar", "unusual_rate", "new_behaviour", "new_rule"}
LEVEL = {"high_level", "brute_force"}
BURSTS_AND_SCORES = {"burst", "mass_file_change", "high_score"}

FEW_HOURS, MONTH = 3 * HOUR, 30 * DAY
BAD_ADDRESS = "203.0.113.66"
HOSTS = (WEB, *map(pc, range(3)))


class Script(NamedTuple):
    body: dict
    times: int = 1
    # A finding that it must raise.
    finding: str = "unfamiliar"


SCRIPTS = {
    "trifle": Script(trifle(1)),
    "command": Script(run("net use")),
    "tactic": Script(alerts.event(120005, 3, "A timer was set", "custom", ["Persistence"])),
    "sudoers": Script(alerts.file_changed("/etc/sudoers")),
    "level 12": Script(trifle(2, 12), finding="high_level"),
    "noise": Script(alerts.antivirus_update()),
    "indicator": Script(alerts.web_error(BAD_ADDRESS), finding="indicator"),
    "tool": Script(run("mimikatz sekurlsa::logonpasswords"), finding="known_tool"),
    "log cleared": Script(alerts.log_cleared("ann"), finding="logs_cleared"),
    "exports": Script(alerts.event(120010, 3, "Record exported", "custom", srcuser="ann"), 28),
}
names, hosts, scores = st.sampled_from(list(SCRIPTS)), st.sampled_from(HOSTS), st.sampled_from((LOW, HIGH))


class Seen(NamedTuple):
    script: str
    host: object
    time: float
    incident: int | None
    # Its findings that called for a person, and whether people knew of them afterwards.
    calling: frozenset
    told: bool
    standing: frozenset


@cache
def shared_site():
    folder = TemporaryDirectory()
    files = {"assets.csv": "name,match,core\nRecords,web-1,yes\n", "list": f"{BAD_ADDRESS}\n"}
    return Scripted(Path(folder.name), files, assets="assets.csv", indicators=["list"]), folder


class Site(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.bench, _ = shared_site()
        self.store, self.undo = self.bench.store, ExitStack()
        # Every example starts from the same blank state, because all that it did is rolled back.
        self.undo.enter_context(self.store.transaction(keep=False))
        self.undo.enter_context(pytest.MonkeyPatch.context()).setattr(pipeline, "decide", self.decide_and_vary)
        self.bench.site._rules_in_force.clear()
        self.bench.site._ledgers.clear()
        self.now, self.clicks, self.tells = T0, 0, True
        self.seen, self.rules, self.verdicts = [], {}, defaultdict(list)
        self.last_message = {}
        self.restart(True)

    def teardown(self):
        self.undo.close()

    @rule(tells=st.sampled_from((True, True, True, False)))
    def restart(self, tells):
        bench, self.tells = self.bench, tells
        self.pipeline = Pipeline(bench.config, self.store, bench.site, bench.scorer, tells=tells, keeps_raw=False)

    @rule(seconds=st.sampled_from((10, 600, 2 * HOUR, 4 * HOUR, DAY, 31 * DAY)))
    def wait(self, seconds):
        self.now += seconds

    @rule(name=names, host=hosts, score=scores)
    def alert(self, name, host, score):
        script, self.bench.scorer.score = SCRIPTS[name], score
        self.now += script.times + 1
        lines = [raised(script.body, host, self.now - script.times + n) for n in range(script.times)]
        batch = self.pipeline.process(lines)
        for decision in batch.decisions:
            found = {finding.name for finding in decision.findings}
            assert found >= {script.finding, *(["high_score"] if score == HIGH else [])}
            for finding in decision.findings:
                if finding.excuse:
                    self.check_excuse(finding, name, host, decision)
            self.check_told(name, host, decision, batch)

    @rule(name=names, host=hosts, score=scores)
    def four_days_of(self, name, host, score):
        for _ in range(4):
            self.alert(name, host, score)
            self.now += DAY

    @precondition(lambda self: any(each.incident for each in self.seen))
    @rule(back=st.integers(0, 3), kind=st.sampled_from(("false_alarm", "expected", "threat", "undo", "resolve")))
    def answer(self, back, kind):
        numbers = list(dict.fromkeys(each.incident for each in reversed(self.seen) if each.incident))
        incident, self.clicks = self.store.incidents.get(numbers[min(back, len(numbers) - 1)]), self.clicks + 1
        try:
            act_on_incident(self.store, incident, kind, Actor("U1", "ann", f"click {self.clicks}"), 0)
        except Refusal:
            return
        shown = [each for each in self.seen if each.incident == incident.id]
        in_force = self.verdicts[incident.id]
        if kind == "undo":
            in_force.remove(max(in_force, key=lambda verdict: verdict[0]))
        elif kind != "resolve":
            in_force[:] = [verdict for verdict in in_force if verdict[0] != incident.round]
            in_force.append((incident.round, kind, shown))

    @rule(name=names, names_strong=st.booleans())
    def approve_rule(self, name, names_strong):
        match = {"rule_id": SCRIPTS[name].body["rule"]["id"]}
        match |= {"indicator": BAD_ADDRESS} if name == "indicator" and names_strong else {}
        findings = STRONG_FINDINGS if names_strong else ()
        text = RuleText("", "suppress", match, (), None, "lead", "A test", "2099-01-01", True, findings=findings)
        draft = self.store.tuning.propose(text, "lead", 0)
        self.store.tuning.move(draft.id, "proposed", "approved", 0)
        self.rules[draft.rule.id] = draft.id, match["rule_id"], names_strong

    @precondition(lambda self: self.rules)
    @rule()
    def revoke_rule(self):
        self.store.tuning.move(self.rules.popitem()[1][0], "approved", "revoked", 0)

    def harmless(self, name):
        """The alerts of this script that were on a card when it was called harmless."""
        verdicts = (verdict for in_force in self.verdicts.values() for verdict in in_force)
        return [each for _, kind, shown in verdicts if kind != "threat" for each in shown if each.script == name]

    def check_excuse(self, finding, name, host, decision):
        excuse, found = finding.excuse, finding.name
        if excuse.grantor is Grantor.RULE:
            _, rule_id, names_strong = self.rules[excuse.who]
            assert rule_id == decision.alert.rule.id
            assert found not in CONFIRMED, "a rule excused a confirmed threat"
            assert found not in STRONG or names_strong, "a rule excused a strong finding without naming it"
        elif excuse.grantor is Grantor.VERDICT:
            assert found not in TAMPERING | CONFIRMED, "a verdict excused tampering or a threat"
            shown = [each for each in self.harmless(name) if each.host == host]
            assert shown, "a verdict excused an alert that its card did not have"
            on_card = finding.strength is Strength.MINOR or any(found in each.standing for each in self.on_cards(shown))
            assert on_card, "a verdict excused a finding that its card did not show"
        elif excuse.grantor is Grantor.NOISE_LIST:
            assert found not in STRONG | LEVEL | BURSTS_AND_SCORES, "the noise list excused more than novelty"
        else:
            self.check_history(found, excuse, name, decision)

    def on_cards(self, shown):
        """A card of several hosts shows its findings once for all of them."""
        return [each for each in self.seen if each.incident in {one.incident for one in shown}]

    def check_history(self, found, excuse, name, decision):
        assert found not in STRONG, "history excused a strong finding"
        earlier = [each for each in self.seen if each.script == name]
        assert earlier and self.now - earlier[0].time > 2 * DAY, "history excused something new"
        if found == "high_level":
            assert excuse.down_to_list, "history dropped a level of 12"
            return
        # History may excuse a level, and what was merely new while nobody was being told.
        called = [each for each in earlier if each.calling - LEVEL - CONFIRMED - (set() if each.told else NOVELTY)]
        # The noise list's alerts have no details. Only their high scores and bursts are kept out of history's reach.
        applies = name not in ("noise", "indicator") or found in BURSTS_AND_SCORES
        dropped = not (excuse.down_to_list or (found in NOVELTY and decision.forwarded))
        unanswered = called and not self.harmless(name)
        assert not (applies and dropped and unanswered), "history excused what had called for a person"

    def check_told(self, name, host, decision, batch):
        calling = frozenset(finding.name for finding in decision.findings if finding.weight >= Strength.SERIOUS)
        assert decision.forwarded == any(finding.weight for finding in decision.findings)
        time = decision.alert.time
        if calling:
            assert not decision.listed
            if decision.notified or any(notice.seq == decision.seq for notice in batch.notices):
                self.last_message[decision.incident, host] = time
            # What its host does within minutes of a message is on the card when somebody opens it.
            elif time - self.last_message.get((decision.incident, host), 0) > 1200:
                for found in calling:
                    assert self.has_receipt(found, name, host, time), f"{found} was neither told nor a repeat"
        standing = frozenset(finding.name for finding in decision.findings if finding.weight)
        self.seen.append(Seen(name, host, time, decision.incident, calling, bool(calling) and self.tells, standing))

    def has_receipt(self, found, name, host, time):
        earlier = [each for each in self.seen if each.calling and (each.told or not self.tells)]
        if found in STRONG:
            # On a further host it is always news.
            earlier = [each for each in earlier if found in each.calling and each.host == host]
        same = [each for each in earlier if each.script == name or found in CONFIRMED]
        return bool(same) and time - same[-1].time <= (FEW_HOURS if found in STRONG else MONTH)

    def decide_and_vary(self, findings, evidence, judgement, record):
        """Decides as the pipeline would, and checks that more evidence would not have lowered the outcome."""
        ruling, enriched = decide(findings, evidence, judgement, record), evidence.enriched
        if evidence.baseline.hourly > 2 and not ruling.calling:
            return ruling
        graver = replace(enriched.alert, rule=replace(enriched.alert.rule, level=15))
        threat = replace(evidence, barred=True, answers=())
        variants = (
            (evidence, replace(judgement, score=1.0, high_score=True)),
            (replace(evidence, enriched=replace(enriched, alert=graver)), judgement),
            (replace(evidence, enriched=replace(enriched, core=True)), judgement),
            (threat, judgement),
            (replace(threat, confirmed_host=True), replace(judgement, held=True, held_as_threat=True)),
            (replace(evidence, confirmed_source=True), judgement),
            # One more host has shown it.
            (replace(evidence, baseline=replace(evidence.baseline, content_hosts=8, spread=99)), judgement),
        )
        for variant in variants:
            assert (decide(findings_in(*variant), *variant, record).priority or 0) >= (ruling.priority or 0)
        return ruling


def test_the_invariant_holds_whatever_happens():
    examples = int(os.environ.get("EXAMPLES", "60"))
    fixed = settings(max_examples=examples, stateful_step_count=12, derandomize=True, deadline=None, database=None)
    run_state_machine_as_test(Site, settings=settings(fixed, suppress_health_check=list(HealthCheck)))


def tour(name, score):
    """Puts one script before each grantor in turn: when it is new, and again when it has come for eight days."""
    for days in (0, 8):
        site = Site()
        try:
            for _ in range(days + 1):
                site.wait(DAY)
                site.alert(name, WEB, score)
            if any(each.incident for each in site.seen):
                site.answer(0, "false_alarm")
            site.alert(name, WEB, HIGH)
            site.wait(2 * HOUR)
            site.alert("sudoers", WEB, HIGH)
            site.answer(0, "threat")
            site.alert(name, WEB, score)
            site.approve_rule(name, False)
            site.alert(name, WEB, score)
        finally:
            site.teardown()


@pytest.mark.parametrize(
    ("grantor", "kind", "name", "score"),
    [
        (Grantor.RULE, Kind.TAMPERING, "log cleared", LOW),
        (Grantor.RULE, Kind.KNOWN_BAD, "tool", LOW),
        (Grantor.RULE, Kind.CONFIRMED, "trifle", LOW),
        (Grantor.HISTORY, Kind.TAMPERING, "log cleared", LOW),
        (Grantor.HISTORY, Kind.KNOWN_BAD, "tool", LOW),
        (Grantor.HISTORY, Kind.CONFIRMED, "trifle", LOW),
        (Grantor.HISTORY, Kind.LEVEL, "level 12", LOW),
        (Grantor.HISTORY, Kind.SUSPICION, "command", HIGH),
        (Grantor.HISTORY, Kind.BURST, "exports", LOW),
        (Grantor.NOISE_LIST, Kind.KNOWN_BAD, "indicator", LOW),
        (Grantor.NOISE_LIST, Kind.CONFIRMED, "noise", LOW),
        (Grantor.NOISE_LIST, Kind.SUSPICION, "noise", HIGH),
        (Grantor.VERDICT, Kind.TAMPERING, "log cleared", LOW),
        (Grantor.VERDICT, Kind.CONFIRMED, "level 12", LOW),
        (Grantor.VERDICT, Kind.SUSPICION, "trifle", LOW),
    ],
)
def test_the_machine_fails_when_the_table_is_widened(monkeypatch, grantor, kind, name, score):
    tour(name, score)
    monkeypatch.setitem(EXCUSES[grantor], kind, When.ALWAYS)
    with pytest.raises(AssertionError, match=r"excused|dropped"):
        tour(name, score)
