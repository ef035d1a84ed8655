"""Why an alert was decided as it was, in an analyst's words. Worked out on request, off the hot path."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from model.bundle import read_bundle
from model.features import LOOKS, POSITION, WIDTH, count_in
from model.scorer import Scorer
from model.signs import strongest_phrase
from triage.baseline.details import Role
from triage.baseline.values import Novelty
from triage.incidents.labels import window_of
from triage.phrases import counted, duration
from triage.reasons import Reason, plain_reason, read_reason
from triage.records import Decision
from triage.store import Store
from wazuh_integration.alert import ORDINARY_PRIOR, HostKind

_MOST = 3
# In logits: an earlier alert with less effect than this did not move the score.
_LEAST_EFFECT = 0.3
# What is said of a new value in each role, the most telling first.
_FIRST_TIME = {
    Role.COMMAND: "that {who} has run this command",
    Role.OBJECT: "that this rule has fired for this file, key or object",
    Role.ACTOR: "that this account has done this",
    Role.ORIGIN: "that this has come from this address or network",
    Role.MEMBER: "that this member has been named for this group",
    Role.PARENT: "that this parent has started this program",
    Role.DESTINATION: "that this has gone to this address",
    Role.OTHER: "that this alert has had these details",
    Role.LOOK: "that {who} has done exactly this",
}
# These say all there is to say.
_COMPLETE = (Reason.OWN_EVENT, Reason.SUPPRESS_RULE, Reason.FORWARD_RULE, Reason.POSTURE, Reason.INDICATOR)
_BY_RATE = (Reason.UNUSUAL_RATE, Reason.MASS_FILE_CHANGE)


class Reasons:
    def __init__(self, store: Store, show_fields: Sequence[str] = ()) -> None:
        self._store, self._show_fields = store, show_fields
        self._scorer = lru_cache(maxsize=2)(self._load)
        self.of = lru_cache(maxsize=1024)(self._of)

    def _load(self, model: str) -> Scorer:
        return Scorer(read_bundle(self._store.models.files(model) or {}, f"model {model}"), "cpu")

    def _of(self, seq: int) -> tuple[str, ...]:
        """Empty once the alert has left the store."""
        decision = self._store.alerts.get(seq)
        if decision is None:
            return ()
        reason, plain = read_reason(decision.reason)[0], plain_reason(decision.reason)
        score = f"Its score of {decision.score:.2f}"
        threshold = f"the threshold of {decision.circumstances.threshold:.2f}"
        if reason is Reason.LOW_SCORE:
            return f"{score} is below {threshold}", plain
        if reason in _COMPLETE or reason in (Reason.ROUTINE, Reason.CONTEXT):
            return (plain,)
        facts = list(_facts(decision, reason))
        if reason is Reason.HIGH_SCORE:
            facts += self._earlier_alerts(decision) if len(facts) < _MOST else ()
            if decision.circumstances.core:
                facts.append(f"{decision.circumstances.assets[0]} is a core asset")
            return (*facts, f"{score} reaches {threshold}")[:_MOST]
        return tuple(facts if facts and reason is Reason.UNFAMILIAR else (plain, *facts))[:_MOST]

    def _earlier_alerts(self, decision: Decision) -> list[str]:
        """Take each kind of earlier alert out of the window in turn, and see how far the network's logit falls."""
        scorer = self._scorer(decision.circumstances.model)
        alerts = self._store.alerts.window_of(decision, scorer.window)
        others = {each.alert.rule: each for each in alerts if each.alert.rule != decision.alert.rule}
        windows = [alerts, *([each for each in alerts if each.alert.rule != rule] for rule in others)]
        steps = np.frombuffer(b"".join(window_of(each, scorer.window) for each in windows), np.uint8)
        shaped = steps.reshape(len(windows), scorer.window, WIDTH + 1)
        logits = scorer.logits(shaped, np.full(shaped.shape[:2], ORDINARY_PRIOR, np.float32))
        effects = sorted(zip(logits[0] - logits[1:], others.values(), strict=True), key=lambda pair: -pair[0])
        return [
            f"{duration(decision.alert.time - earlier.alert.time)} after "
            f'"{self._store.alerts.shown(earlier, self._show_fields).description.rstrip(".")}"'
            for effect, earlier in effects[:2]
            if effect >= _LEAST_EFFECT
        ]


def _facts(decision: Decision, reason: Reason) -> Iterator[str]:
    """What the baseline and the signs say, read back from the stored features."""
    row = decision.features
    if reason in (Reason.LOGON_AFTER_FAILURES, Reason.BRUTE_FORCE):
        yield f"About {counted(count_in(row, 'failures'), 'failed logon')} in a row"
    if novelty := _novelty(decision):
        yield novelty
    if phrase := strongest_phrase(row[POSITION[LOOKS[0]] :][: len(LOOKS)]):
        yield phrase[0].upper() + phrase[1:]
    if row[POSITION["sensitive"]] and reason is not Reason.SENSITIVE_OBJECT:
        yield Reason.SENSITIVE_OBJECT.sentence
    if reason in _BY_RATE or count_in(row, "minutes on host") >= 10:
        yield f"About {count_in(row, 'minutes on host') + 1:,} like it on this host within minutes"


def _novelty(decision: Decision) -> str:
    row, alert = decision.features, decision.alert
    history = f"in {counted(decision.days, 'day')} of history" if decision.days else "on the first day of history"
    who = "this account" if row[POSITION["has actor"]] else "this host"
    novelty = {role: row[POSITION[f"{role.name.lower()} novelty"]] for role in Role}
    if row[POSITION["new place"]]:
        where = "inside the network" if row[POSITION["inside"]] else "this country or from outside the network"
        return f"First day on which this account has come from {where}, {history}"
    if novelty[Role.KIND] == Novelty.NEVER and novelty[Role.COMMAND] != Novelty.NEVER:
        known_rule = row[POSITION["rule days"]] or row[POSITION["day on site"]]
        form = " for this program" if alert.facts.process else " with this action or logon type" if known_rule else ""
        return f"First time that the site has had this alert{form}, {history}"
    for role, what in _FIRST_TIME.items():
        if novelty[role] == Novelty.NEVER:
            return f"First time {what.format(who=who)}, {history}"
    newest = max(novelty.values())
    if newest == Novelty.ELSEWHERE:
        place = "this account" if alert.host.kind is HostKind.TENANT else "this host"
        return f"It is routine elsewhere, but not yet for {place}"
    if newest == Novelty.TODAY:
        return f"One of its details was first seen earlier today, {history}"
    if newest > Novelty.CHURN:
        return f"One of its details has been seen on only {counted(1 + (newest == Novelty.TWO_DAYS), 'earlier day')}"
    return ""
