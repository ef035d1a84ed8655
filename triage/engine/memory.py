"""What earlier decisions mean for this one: the holds, the receipts, and the days on which the site had a finding."""

from collections.abc import Sequence

from foundation.history import History
from model.scorer import Score
from triage.baseline.rates import Days
from triage.incidents.receipts import Receipts
from triage.policy.decide import Ruling
from triage.policy.evidence import Evidence
from triage.policy.excuses import Record
from triage.policy.feedback import Feedback
from triage.policy.findings import Judgement
from triage.policy.holds import Holds
from triage.reasons import Reason
from triage.records import Finding, Kind, Step, Strength

_NO_RECORD = Record()
# These say nothing about the alert's own details.
_NOT_HELD = (Reason.MODEL_FAILED, Reason.UNANSWERED, Reason.NEW_ON_CORE, Reason.INDICATOR)


class Memory:
    def __init__(self, history: History, receipts: Receipts, tells: bool) -> None:
        self._holds = Holds(history)
        # By topic. The table keeps the name that it is stored under.
        self._days = history.table("floor days", Days)
        self._receipts, self._tells = receipts, tells
        self.feedback = Feedback()

    def judgement(self, evidence: Evidence, score: Score | None, threshold: float) -> Judgement:
        """`score` is None if the model failed."""
        value = None if score is None else score.refined
        high, taught = value is not None and value >= threshold, score is not None and score.taught_as_threat
        feedback = self.feedback
        # A verdict lifts the hold for its own dedup key and host at once.
        causes = () if evidence.answers else self._holds.causes(evidence.details, evidence.baseline, feedback.cleared)
        confirmed = evidence.details.dedup_key in feedback.attacks
        if not causes:
            return Judgement(value, high, taught, confirmed)
        self._holds.renew(evidence.details)
        return Judgement(
            score=value,
            high_score=high,
            taught_as_threat=taught,
            confirmed_before=confirmed,
            held=True,
            held_as_threat=not feedback.barred.isdisjoint(causes),
            held_untold=all(self._receipts.is_untold(*cause) for cause in causes),
        )

    def record(self, findings: Sequence[Finding], evidence: Evidence) -> Record:
        """Today counts as a day of each finding's topic, unless a rule hides the alert."""
        if len(findings) == 1:
            return _NO_RECORD
        days = {}
        for topic in (finding.topic for finding in findings if finding.kind is Kind.LEVEL):
            if not evidence.rules and self._days.read[topic].tick(evidence.age):
                self._days.save(topic)
            days[topic] = self._days.read[topic].earlier
        return Record(days, self._receipts.called(each for each in findings if each.strength > Strength.MINOR))

    def hold(self, evidence: Evidence, ruling: Ruling, step: Step | None, is_news: bool) -> None:
        """Keeps what has called for a person from becoming routine. Wazuh's level and the rate of others' files or
        logons have their own record, and the noise list's alerts have no details to hold."""
        calling = ruling.calling
        if not calling or evidence.known_noise or evidence.answers:
            return
        details, cleared = evidence.details, self.feedback.cleared
        cause = details.dedup_key, evidence.enriched.alert.subject
        if step and step.content_key == details.content_key and step.subject != cause[1]:
            # One step stands for its content key on all the hosts of a card, so a verdict on it must lift the hold.
            cause = step.dedup_key, step.subject
        if any(_is_held(finding, is_news and self._tells, details.has_command) for finding in calling):
            self._holds.hold(details, evidence.baseline, cause, cleared)
        if any(finding.name == Reason.BURST.code and not finding.brief for finding in calling):
            self._holds.hold_actor(details, cause, cleared)


def _is_held(finding: Finding, is_told: bool, has_command: bool) -> bool:
    if finding.name == Reason.NEVER_ROUTINE:
        # A threat's command is the same attack on every host, but its logon may be everyday work elsewhere.
        return has_command
    if finding.kind is Kind.NOVELTY:
        # Everything is new once. People owe an answer only for the alert of which they were told.
        return is_told
    about_details = finding.kind in (Kind.SURPRISE, Kind.SUSPICION, Kind.KNOWN_BAD, Kind.TAMPERING)
    return about_details and finding.name not in _NOT_HELD
