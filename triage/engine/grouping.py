"""Finds the incident that a forwarded alert belongs to: that of its host, its source, or its activity elsewhere."""

from msgspec import Struct

from foundation.history import DAY, HOUR, History
from rules.floors import Floor
from triage.baseline.details import Role
from triage.baseline.values import Novelty
from triage.engine.decision import ALWAYS_NOTIFY, Ruling
from triage.engine.evidence import Evidence
from triage.incidents.verdicts import Feedback
from triage.reasons import Reason
from triage.records import Incident, Priority
from triage.store import Store
from triage.store.marks import LAST_INCIDENT
from wazuh_integration.addresses import is_nowhere
from wazuh_integration.alert import Alert

# An incident ends after this long without an alert, or at this age.
QUIET_S, MAX_AGE_S = HOUR / 2, 12 * HOUR
# Repeats, and a chronic floor's routine alerts, stay with their incident for this long.
_REPEATS_FOR_S = 30 * DAY


class _Link(Struct, array_like=True):
    incident: int = 0
    # For a host: it only shares an activity with the incident, so its other alerts are another story.
    loose: bool = False
    # For a habit: it has called for a person.
    called: bool = False
    # For a habit: the floor under which it did so, which may be "". After an upgrade that is not known.
    floor: str | None = None


def source_of(alert: Alert) -> str:
    return "" if is_nowhere(alert.source) or alert.source == alert.host.address else alert.source


def is_told_every_time(evidence: Evidence, ruling: Ruling) -> bool:
    """Tampering, indicators and the like. An earlier card, even a closed one, never speaks for them."""
    return evidence.floor in ALWAYS_NOTIFY or ruling.reason in (Reason.INDICATOR, Reason.FORWARD_RULE)


class Grouping:
    def __init__(self, store: Store, history: History) -> None:
        self._store, self._links = store, history.table("incident link", _Link)
        self.last_id = LAST_INCIDENT.read(store)
        self._loaded: dict[int, Incident | None] = {}

    def forget_loaded(self) -> None:
        self._loaded = {}

    def adopt(self, incident: Incident) -> None:
        """For an incident that a person opened. The next alerts of its hosts join it."""
        self.last_id = max(self.last_id, incident.id)
        for subject in incident.hosts:
            self._link(f"host {subject}", incident)

    def is_new_member(self, incident: Incident, subject: str) -> bool:
        """For the hosts beyond those that the incident names."""
        key = f"member {incident.id} {subject}"
        if new := not self._links.read[key].incident:
            self._link(key, incident)
        return new

    def find(self, evidence: Evidence, ruling: Ruling, feedback: Feedback) -> tuple[Incident, bool]:
        """The incident, which may be new, and whether the alert only repeats what that has already said."""
        now, details, subject = evidence.now, evidence.details, evidence.enriched.alert.subject
        if ruling.recurring and evidence.confirmed_host:
            return self._by_host_source_or_activity(evidence, ruling, feedback), True
        if ruling.recurring:
            key = f"standing {details.pattern}"
            incident = self._lasting(key, now, _REPEATS_FOR_S) or self._new(now, recurring=True)
            return self._link(key, incident), True
        if ruling.priority is Priority.CONTEXT:
            return self._by_host_source_or_activity(evidence, ruling, feedback), False
        habit, floor = f"habit {details.habit} {subject}", evidence.floor.value if evidence.floor else ""
        if evidence.floor is Floor.BRUTE_FORCE:
            # A habit knows only roughly where a failed logon came from, and another guesser is no repeat.
            habit += f" {details.origin}"
        if _may_repeat_quietly(evidence, ruling) and (earlier := self._lasting(habit, now, _REPEATS_FOR_S)):
            # A listed repeat is still part of the story if its host has a card now.
            link = self._links.read[habit]
            told = link.called and (not floor or link.floor in (floor, None) or not ruling.calls_a_person)
            if told or not (ruling.calls_a_person or self._card_of_host(evidence)):
                return earlier, True
        incident = self._by_host_source_or_activity(evidence, ruling, feedback)
        self._link(habit, incident, called=ruling.calls_a_person, floor=floor)
        return incident, False

    def _card_of_host(self, evidence: Evidence) -> Incident | None:
        key = f"host {evidence.enriched.alert.subject}"
        own = self._open(key, evidence.now)
        return own if own and not own.listed and not self._links.read[key].loose else None

    def _by_host_source_or_activity(self, evidence: Evidence, ruling: Ruling, feedback: Feedback) -> Incident:
        now, details, alert = evidence.now, evidence.details, evidence.enriched.alert
        host, source, calls = f"host {alert.subject}", details.origin if source_of(alert) else "", ruling.calls_a_person
        # A confirmed threat keeps its card for the day in which its host is forwarded.
        own = self._open(host, now, DAY if evidence.confirmed_host else 0)
        if own and self._links.read[host].loose and ruling.priority is not Priority.CONTEXT:
            own = None
        if own and not own.listed:
            return self._claim(own, host, source, ruling)
        if source and (same_source := self._open(f"source {source}", now)) and not same_source.listed:
            return self._claim(same_source, host, source, ruling)

        # Commands are told apart, and so is whatever scores high. Files and accounts of one pattern go together.
        alike = details.activity if details.has_command or ruling.high_score else details.pattern
        if calls:
            key = f"pattern {alike}"
            incident = self._open(key, now)
        else:
            key = f"listed {alike}"
            incident = own or self._lasting(key, now, _REPEATS_FOR_S if details.has_command else DAY)
            # Nobody looks again at a line that has a verdict, so what comes later gets a new one.
            if incident and incident is not own and (not incident.listed or incident.id in feedback.closed):
                incident = None
        if incident and incident is not own:
            if calls:
                self._link(host, incident, loose=True)
            return incident
        # A listed incident gets a card only if it is about this host alone.
        incident = own if own and (not calls or own.host_count == 1) else self._new(now)
        return self._claim(self._link(key, incident), host, source, ruling)

    def _claim(self, incident: Incident, host: str, source: str, ruling: Ruling) -> Incident:
        if ruling.priority is not Priority.CONTEXT or self._links.read[host].incident != incident.id:
            self._link(host, incident)
        if source and ruling.calls_a_person:
            self._link(f"source {source}", incident)
        return incident

    def _link(
        self, key: str, incident: Incident, loose: bool = False, called: bool = False, floor: str | None = None
    ) -> Incident:
        link = self._links.read[key]
        if (link.incident, link.loose, link.called, link.floor) != (incident.id, loose, called, floor):
            link.incident, link.loose, link.called, link.floor = incident.id, loose, called, floor
            self._links.save(key)
        return incident

    def _lasting(self, key: str, now: float, age: float) -> Incident | None:
        number = self._links.read[key].incident
        if number and number not in self._loaded:
            self._loaded[number] = self._store.incidents.get(number)
        incident = self._loaded.get(number)
        return incident if incident and abs(now - incident.first) <= age else None

    def _open(self, key: str, now: float, longer: float = 0) -> Incident | None:
        incident = self._lasting(key, now, MAX_AGE_S + longer)
        return incident if incident and now - incident.last <= QUIET_S + longer else None

    def _new(self, now: float, recurring: bool = False) -> Incident:
        self.last_id += 1
        incident = self._loaded[self.last_id] = Incident(self.last_id, now, now, recurring, listed=True)
        return incident


def _may_repeat_quietly(evidence: Evidence, ruling: Ruling) -> bool:
    """Whether an earlier alert of the same habit on this host can speak for this one."""
    details, match = evidence.details, evidence.baseline
    # A habit includes the fields that fill no role, so only a number in them can be new.
    if max(match.readings[: Role.OTHER]).novelty == Novelty.NEVER:
        return False
    if evidence.never_routine or evidence.confirmed_host or evidence.confirmed_source:
        return False
    if not ruling.calls_a_person:
        return True
    if is_told_every_time(evidence, ruling):
        return False
    if evidence.covered or match.surge or ruling.reason in (Reason.MODEL_FAILED, Reason.MASS_FILE_CHANGE):
        return False
    # Without a detail, nothing says that two alerts of a rule are the same thing.
    return match.known or details.has_command or details.has_object or bool(details.actor)
