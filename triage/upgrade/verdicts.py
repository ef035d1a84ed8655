"""Gives the first release's incidents, verdicts and routines keys that today's pipeline knows.

Its dedup key was a hash of the rule and program, then a space and the account, and perhaps " from " and an address.
A bar on such a dedup key becomes a coarse key, which bars at least as much. A clearing goes to the alert's own details.
"""

from collections.abc import Callable, Iterator, Sequence

from msgspec import structs

from rules.coarse_keys import ANY, coarse_key, make_coarse_key
from triage.privacy.disclosure import RedactedAlert
from triage.reasons import Reason
from triage.records import VERDICTS, Action, Decision, Incident, Scope, Step
from triage.store import Store
from triage.store.upgrade import FirstRelease
from triage.upgrade.held_alerts import HeldAlerts


def convert_verdicts(store: Store, held: HeldAlerts, still_working: Callable[[], None]) -> None:
    stored = FirstRelease(store)
    for number in stored.incident_numbers():
        if incident := store.incidents.get(number):
            _convert_incident(store, held, incident)
        still_working()
    for seq in stored.judged_alerts():
        for sample in store.actions.samples(None, seq):
            for action in store.actions.about(None, seq):
                if action.kind in VERDICTS:
                    stored.rewrite_scope(action.click, _scope_of_alert(action, sample.decision, held))
        still_working()
    for number, dedup_key, shown in stored.routines():
        # Two routines can share a coarse key. A source keeps their rows apart, and a bar ignores it.
        key = make_coarse_key(shown.rule_id, _shown_program(shown), _account_in(dedup_key), source=f"routine {number}")
        stored.rewrite_routine(number, key)


def _account_in(dedup_key: str) -> str:
    return dedup_key.partition(" ")[2].partition(" from ")[0]


def _shown_program(shown: RedactedAlert) -> str:
    return dict(shown.details).get("process", ANY)


def _convert_incident(store: Store, held: HeldAlerts, incident: Incident) -> None:
    stored, former_steps = FirstRelease(store), incident.steps
    samples = {sample.decision.seq: sample.decision for sample in store.actions.samples(incident.id)}
    steps = [_todays_step(step, samples.get(step.seq) or store.alerts.get(step.seq), held) for step in former_steps]
    for action in store.actions.about(incident.id):
        covered = [step for step in steps if step.seq <= action.last_seq and step.reason != Reason.CONTEXT]
        dedup_keys = [(step.dedup_key, step.subject) for step in covered]
        if action.kind == "threat":
            # A host behind a relay, or a cloud account, has a key of its own now.
            keys = action.scope.keys and (*action.scope.keys, *(step.subject for step in covered))
            dedup_keys += _bars(action.scope, former_steps)
            stored.rewrite_scope(action.click, Scope(tuple(dict.fromkeys(keys)), tuple(dict.fromkeys(dedup_keys))))
        elif action.kind in VERDICTS:
            stored.rewrite_scope(action.click, Scope(dedup_keys=tuple(dedup_keys)))
    stored.rewrite_incident(_with_steps(incident, steps))


def _todays_step(step: Step, decision: Decision | None, held: HeldAlerts) -> Step:
    if whole := held.get(step.seq):
        details, subject = whole.profile.details, whole.alert.subject
        return structs.replace(
            step, pattern=details.pattern, dedup_key=details.dedup_key, content_key=details.content_key, subject=subject
        )
    shown = step.shown
    if decision:
        return structs.replace(step, dedup_key=coarse_key(decision.alert))
    return structs.replace(
        step, dedup_key=make_coarse_key(shown.rule_id, _shown_program(shown), _account_in(step.dedup_key), shown.source)
    )


def _bars(scope: Scope, former_steps: Sequence[Step]) -> Iterator[tuple[str, str]]:
    for dedup_key, host in scope.dedup_keys:
        # A full card drops steps. If this one is gone, all that is left of it is the account and the host.
        shown = next((step.shown for step in former_steps if step.dedup_key == dedup_key), None)
        rule_id, program = (shown.rule_id, _shown_program(shown)) if shown else (ANY, ANY)
        yield make_coarse_key(rule_id, program, _account_in(dedup_key)), host


def _with_steps(incident: Incident, steps: list[Step]) -> Incident:
    moved = {step.subject: step.shown.host for step in steps if step.subject not in incident.hosts}
    return structs.replace(
        incident,
        steps=steps,
        hosts=incident.hosts | moved,
        accounts=list(dict.fromkeys(step.shown.account for step in steps if step.shown.account)),
        told=max((step.shown.time for step in steps if step.seq == incident.round), default=incident.first),
    )


def _scope_of_alert(action: Action, decision: Decision, held: HeldAlerts) -> Scope:
    """For a verdict on a suppressed alert."""
    alert, whole = decision.alert, held.get(decision.seq)
    dedup_key, subject = (
        (whole.profile.details.dedup_key, whole.alert.subject) if whole else (decision.dedup_key, alert.subject)
    )
    if action.kind != "threat":
        return Scope(dedup_keys=((dedup_key, subject),))
    bars = [
        (make_coarse_key(alert.rule.id, alert.facts.process, _account_in(former)), host)
        for former, host in action.scope.dedup_keys
    ]
    return Scope(tuple(dict.fromkeys((*action.scope.keys, subject))), ((dedup_key, subject), *bars))
