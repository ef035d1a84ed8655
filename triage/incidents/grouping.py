"""Finds the incident that a forwarded alert belongs to. Where it goes never decides whether anybody is told."""

from msgspec import Struct

from foundation.history import DAY, HOUR, History
from triage.baseline.details import Role
from triage.baseline.values import USUAL, Novelty
from triage.policy.evidence import Evidence
from triage.policy.feedback import Feedback
from triage.records import Incident
from triage.store import Store
from triage.store.marks import LAST_INCIDENT
from wazuh_integration.addresses import is_nowhere
from wazuh_integration.alert import Alert

# An incident takes in other alerts until it has been quiet for this long, or has reached this age.
QUIET_S, MAX_AGE_S = HOUR / 2, 12 * HOUR
# Repeats stay with their incident for this long, and so do the listed runs of one command.
_REPEATS_FOR_S = 30 * DAY
# Those who guess passwords often take turns between a few addresses.
_FEW_SOURCES = 3
# An alert that is this much older than an incident is not one of a late node's, but belongs to another time.
_LATEST_S = 2 * DAY


class _Link(Struct, array_like=True, gc=False):
    incident: int = 0
    # For a host: it only shares a finding or a content key with the incident, so its other alerts are another story.
    loose: bool = False


def source_of(alert: Alert) -> str:
    return "" if is_nowhere(alert.source) or alert.source == alert.host.address else alert.source


class Grouping:
    def __init__(self, store: Store, history: History, tells: bool) -> None:
        self._store, self._links, self._tells = store, history.table("incident link", _Link), tells
        self.last_id = LAST_INCIDENT.read(store)
        self.feedback = Feedback()
        self._loaded: dict[int, Incident | None] = {0: None}

    def get(self, number: int) -> Incident | None:
        if number not in self._loaded:
            self._loaded[number] = self._store.incidents.get(number)
        return self._loaded[number]

    def forget_loaded(self) -> None:
        self._loaded = {0: None}

    def adopt(self, incident: Incident) -> None:
        """For an incident that a person opened. The next alerts of its hosts join it."""
        self.last_id = max(self.last_id, incident.id)
        for host in incident.hosts:
            self._link(f"host {host}", incident)

    def is_new_member(self, incident: Incident, host: str) -> bool:
        """For the hosts beyond those that the incident names."""
        key = f"member {incident.id} {host}"
        if new := not self._links.read[key].incident:
            self._link(key, incident)
        return new

    def for_news(self, evidence: Evidence, wave: int, crowded: bool, is_burst: bool) -> Incident:
        """The open incident of the host, of the source, or of the same finding on other hosts; or else a new one.

        `wave` is the last of those. Once it is `crowded`, it takes further hosts however long it has been quiet.
        """
        now, own, source = evidence.now, self._own(evidence), _source_key(evidence)
        if is_burst and (before := self._before_burst(evidence)):
            return self._claim(before, evidence)
        if own and not own.listed:
            return self._claim(own, evidence)
        if source and (same_source := self._open(self._linked(source), now)) and not same_source.listed:
            return self._claim(same_source, evidence)
        others = self.get(wave)
        if others and not others.shared and self._is_heard(others) and (crowded or self._open(others, now)):
            return self.join(others, evidence)
        # A listed incident gets a card only if it is about this host alone.
        return self._claim(own if own and own.host_count == 1 else self._new(now), evidence)

    def for_overflow(self, evidence: Evidence, number: int) -> Incident:
        """The card that the day's further faint findings share, unless their host has an open card of its own."""
        incident = self._card(evidence) or self.get(number)
        if incident is None or not self._is_heard(incident):
            incident = self._new(evidence.now)
            incident.shared = True
        return self.join(incident, evidence)

    def _before_burst(self, evidence: Evidence) -> Incident | None:
        """A burst is about the alerts before it. So it is told where they went, unless that is about others too."""
        of_host = self._linked(f"host {evidence.host}")
        is_alone = (
            of_host and not of_host.shared and of_host.host_count == 1 and abs(evidence.now - of_host.last) <= QUIET_S
        )
        return self._failures_of_source(evidence) or (of_host if is_alone else None)

    def _failures_of_source(self, evidence: Evidence) -> Incident | None:
        """The incident that began with the latest failed logons from the alert's source."""
        incident = self._linked(f"listed from {evidence.details.origin}")
        if not incident or len(incident.sources) > _FEW_SOURCES or self._is_answered(incident):
            return None
        return incident if abs(evidence.now - incident.last) <= QUIET_S else None

    def for_repeat(self, evidence: Evidence, told_in: int) -> Incident:
        """The incident that has told of it. If that was about another host, an open card of this one comes first."""
        incident = self.get(told_in)
        assert incident
        if evidence.host not in incident.hosts and (card := self._card(evidence)):
            incident = card
        return self.join(incident, evidence)

    def for_list(self, evidence: Evidence, everyday: bool) -> Incident:
        """The open card of the host, or else a line on the list. `everyday` says that only its level is against it."""
        now, details = evidence.now, evidence.details
        earlier = self._lasting(_dedup_link(evidence), now, _REPEATS_FOR_S)
        judged = earlier and (self._is_answered(earlier) or earlier.id in self.feedback.threats)
        if judged or evidence.baseline.novelty == Novelty.NEVER or (everyday and earlier and not earlier.listed):
            earlier = None
        if earlier and not earlier.listed and not evidence.confirmed_host:
            return self.join(earlier, evidence)
        if (card := self._card(evidence)) and (evidence.confirmed_host or not everyday):
            return self.join(card, evidence)
        if earlier:
            return self.join(earlier, evidence)
        own = None if everyday else self._own(evidence)
        if own and own.listed and own.id not in self.feedback.closed:
            return self.join(own, evidence)
        # What may grow into a burst stays with the alerts before it.
        if evidence.baseline.surge and (before := self._before_burst(evidence)) and before.listed:
            return self.join(before, evidence)
        # A logon that succeeds belongs with the failures from its source.
        if evidence.enriched.alert.event.logon and (guesses := self._failures_of_source(evidence)):
            return self.join(guesses, evidence)
        # Commands are told apart. Files and accounts of one pattern go together.
        by_command = details.has_command and not everyday
        key = f"{'standing' if everyday else 'listed'} {details.content_key if by_command else details.pattern}"
        alike = self._lasting(key, now, _REPEATS_FOR_S if by_command or everyday else DAY)
        # A run of failed logons may grow into a card, which must not begin with the typos of hours ago.
        is_stale = alike and evidence.failures.burst and details.origin and not everyday and now - alike.last > QUIET_S
        # Nobody looks again at a line that has a verdict, so what comes later gets a new one.
        if not alike or is_stale or not alike.listed or alike.id in self.feedback.closed:
            alike = self._link(key, self._new(now, recurring=everyday))
        if evidence.failures.burst and details.origin:
            self._link(f"listed from {details.origin}", alike)
        return self.join(alike, evidence)

    def _own(self, evidence: Evidence) -> Incident | None:
        link = self._links.read[f"host {evidence.host}"]
        # A confirmed threat keeps its card for the day in which its host is forwarded.
        if evidence.confirmed_host:
            return self._open(self._linked(f"host {evidence.host}"), evidence.now, DAY)
        return None if link.loose else self._open(self._linked(f"host {evidence.host}"), evidence.now)

    def _card(self, evidence: Evidence) -> Incident | None:
        """The host's own incident, if it has a card that people still look at."""
        own = self._own(evidence)
        return own if own and not own.listed and not self._is_answered(own) else None

    def _is_answered(self, incident: Incident) -> bool:
        feedback = self.feedback
        return feedback.closed.get(incident.id) == incident.round and incident.id not in feedback.threats

    def _is_heard(self, incident: Incident) -> bool:
        """The cards of a warm-up are history, and no live alert joins them."""
        return not (self._tells and incident.unheard)

    def _claim(self, incident: Incident, evidence: Evidence) -> Incident:
        self._link(f"host {evidence.host}", incident)
        if source := _source_key(evidence):
            self._link(source, incident)
        return self._link(_dedup_link(evidence), incident)

    def join(self, incident: Incident, evidence: Evidence) -> Incident:
        """The host keeps an open incident of its own."""
        own = self._own(evidence)
        if own is None or (own.listed and not incident.listed):
            alone = not (incident.recurring or incident.shared) and incident.hosts.keys() <= {evidence.host}
            self._link(f"host {evidence.host}", incident, loose=not alone)
        return self._link(_dedup_link(evidence), incident)

    def _link(self, key: str, incident: Incident, loose: bool = False) -> Incident:
        link = self._links.read[key]
        if link.incident != incident.id or link.loose != loose:
            link.incident, link.loose = incident.id, loose
            self._links.save(key)
        return incident

    def _linked(self, key: str) -> Incident | None:
        incident = self.get(self._links.read[key].incident)
        return incident if incident and self._is_heard(incident) else None

    def _lasting(self, key: str, now: float, age: float) -> Incident | None:
        incident = self._linked(key)
        return incident if incident and (abs(now - incident.first) <= age or not incident.listed) else None

    def _open(self, incident: Incident | None, now: float, longer: float = 0) -> Incident | None:
        if incident is None or now - incident.last > QUIET_S + longer:
            return None
        return incident if -_LATEST_S <= now - max(incident.first, incident.reopened) <= MAX_AGE_S + longer else None

    def _new(self, now: float, recurring: bool = False) -> Incident:
        self.last_id += 1
        incident = self._loaded[self.last_id] = Incident(self.last_id, now, now, recurring, listed=True)
        return incident


def _dedup_link(evidence: Evidence) -> str:
    return f"habit {evidence.details.dedup_key} {evidence.enriched.alert.subject}"


def _source_key(evidence: Evidence) -> str:
    """An address that is usual for the alert, such as that of the office's router, links nothing."""
    usual = evidence.baseline.readings[Role.ORIGIN] is USUAL and not evidence.confirmed_source
    return f"source {evidence.details.origin}" if source_of(evidence.enriched.alert) and not usual else ""
