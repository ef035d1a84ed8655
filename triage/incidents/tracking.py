"""Adds each forwarded alert to its incident, and tells people of each finding that has no receipt."""

from typing import NamedTuple

from foundation.history import History
from rules.enrichment import EnrichedAlert
from rules.matching import compile_match
from triage.config import Config
from triage.incidents.grouping import MAX_AGE_S, Grouping, source_of
from triage.incidents.pacing import schedule
from triage.incidents.receipts import MOST_MESSAGES, Receipts
from triage.policy.decide import Ruling
from triage.policy.evidence import Evidence
from triage.policy.feedback import Feedback
from triage.privacy.disclosure import disclose, level_alone
from triage.privacy.known import Known
from triage.privacy.roles import shown_account
from triage.reasons import Reason
from triage.records import Finding, Incident, Kind, Priority, Step, Strength
from triage.store import Store
from wazuh_integration.alert import HostKind

_MOST_STEPS, _MOST_STEPS_OF_A_PATTERN, _MOST_STRONG_STEPS, _MOST_NAMED = 40, 6, 120, 50
_GUESSING = (Reason.BRUTE_FORCE, Reason.PASSWORD_SPRAY)


class Notice(NamedTuple):
    """News on a card that is already there."""

    incident: Incident
    seq: int
    priority: Priority
    # The seconds for which it waits, so that further news can share its message.
    delay: float


class Changes(NamedTuple):
    changed: list[Incident]
    # Those that have notified for the first time.
    opened: list[Incident]
    notices: list[Notice]


class Placed(NamedTuple):
    incident: Incident
    # The step that stands for the alert, unless the incident is full.
    step: Step | None
    # People must be told of it, and it is the alert that causes the message.
    is_news: bool
    notified: bool


def _add_new(names: list[str], name: str) -> None:
    if name and name not in names and len(names) < _MOST_NAMED:
        names.append(name)


class Tracker:
    def __init__(self, config: Config, store: Store, history: History, known: Known, tells: bool) -> None:
        self._known = known
        self.grouping = Grouping(store, history, tells)
        self.receipts = Receipts(history, self.grouping.get, tells)
        self._show_fields, self._tells, self._feedback = config.show_fields, tells, Feedback()
        self._routes = [(route.channel, compile_match(route.match, route.exclude)) for route in config.slack.routes]
        self._webhooks = [(hook.key, compile_match(hook.match, hook.exclude)) for hook in config.webhooks if hook.match]
        self._changed: dict[int, Incident] = {}
        self._opened: list[Incident] = []
        self._notices: list[Notice] = []
        self._unshown: dict[int, Placed] = {}

    def use(self, feedback: Feedback) -> None:
        self._feedback = self.grouping.feedback = self.receipts.feedback = feedback

    def drain(self) -> Changes:
        changes = Changes(list(self._changed.values()), self._opened, self._notices)
        self._changed, self._opened, self._notices, self._unshown = {}, [], [], {}
        self.grouping.forget_loaded()
        return changes

    def add(self, seq: int, evidence: Evidence, ruling: Ruling) -> Placed:
        assert ruling.priority is not None
        receipts, calling = self.receipts, ruling.calling
        news = [finding for finding in calling if receipts.is_news(finding, evidence)]
        flood, is_faint = False, bool(news) and ruling.priority < Priority.URGENT and all(map(_is_faint, calling))
        if is_faint and (overflow := receipts.overflow(evidence.now)) is not None:
            incident = self.grouping.for_overflow(evidence, overflow)
        elif news:
            wave, flood = receipts.wave_of(news[0], evidence.now)
            is_burst = any(finding.kind is Kind.BURST or finding.name in _GUESSING for finding in news)
            # Whatever calls first in a run of failed logons is about that run, too.
            is_burst = is_burst or (evidence.failures.burst > 1 and not wave)
            incident = self.grouping.for_news(evidence, wave, flood, is_burst)
        elif calling:
            incident = self.grouping.for_repeat(evidence, receipts.incident_of(calling[0], evidence))
        else:
            everyday = all(finding.kind is Kind.LEVEL for finding in ruling.standing)
            incident = self.grouping.for_list(evidence, everyday)

        differs = self._take_in(incident, evidence) or _has_grown(incident, evidence, news)
        step = self._step(incident, seq, evidence, ruling, bool(news))
        notified = bool(news) and self._tell(incident, seq, evidence, ruling.priority, news, differs, flood)
        if is_faint and notified:
            receipts.count_faint(incident, evidence.now)
        if calling:
            receipts.issue(list(calling), news, evidence, incident.id, seq if news else incident.round)
        self._changed[incident.id] = incident
        incident.count, incident.last_seq, incident.last = incident.count + 1, seq, max(incident.last, evidence.now)
        incident.priority, incident.round = max(incident.priority, ruling.priority), incident.round or seq
        placed = self._unshown[seq] = Placed(incident, step, bool(news), notified)
        return placed

    def show(self, seq: int, enriched: EnrichedAlert) -> None:
        """Fills in what people may see of an alert that was added. No decision depends on that."""
        (incident, step, _, _), alert = self._unshown.pop(seq), enriched.alert
        if alert.account not in incident.accounts and len(incident.accounts) < _MOST_NAMED:
            _add_new(incident.accounts, shown_account(alert, self._known))
        if step and step.seq == seq:
            step.shown = disclose(alert, self._show_fields, enriched.kind, enriched.device, known=self._known)

    def resume(self, incident: Incident, evidence: Evidence, told: bool) -> None:
        """For an alert that is in a stored incident already. Its repeats will go there too."""
        self.grouping.join(incident, evidence)
        if told:
            self.receipts.note_told(evidence, incident)

    def _tell(
        self,
        incident: Incident,
        seq: int,
        evidence: Evidence,
        priority: Priority,
        news: list[Finding],
        differs: bool,
        flood: bool,
    ) -> bool:
        """Whether the alert causes a message. Otherwise it shares one."""
        now, strength = evidence.now, news[0].strength
        closed = self._feedback.closed.get(incident.id) == incident.round
        graver = priority > incident.priority or strength > incident.strength
        if now - max(incident.first, incident.reopened) > MAX_AGE_S or incident.listed:
            incident.reopened, incident.messages = now, 0
        flood = (flood or incident.messages >= MOST_MESSAGES) and not (differs and evidence.enriched.core)
        telling = schedule(incident, now, priority, at_once=closed or graver, differs=differs, flood=flood)
        if incident.listed:
            self._opened.append(incident)
        elif telling.delay is not None:
            self._notices.append(Notice(incident, seq, priority, telling.delay))
        self.receipts.count_message(news, incident.id, now, telling.causes_message)
        incident.messages += telling.causes_message
        # A verdict on what the card showed before does not close it.
        incident.round, incident.strength = max(seq, incident.round + 1), max(incident.strength, strength)
        incident.listed, incident.recurring, incident.unheard = False, False, not self._tells
        return telling.causes_message

    def _take_in(self, incident: Incident, evidence: Evidence) -> bool:
        """Notes the alert's host, addresses and assets on the incident, and says whether the host is new."""
        enriched = evidence.enriched
        alert = enriched.alert
        if evidence.lapsed_rule:
            _add_new(incident.lapsed_rules, evidence.lapsed_rule.id)
        route = next((channel for channel, match in self._routes if match.holds(enriched)), "") if self._routes else ""
        if route not in incident.routes:
            incident.routes.append(route)
        _add_new(incident.sources, source_of(alert))
        _add_new(incident.targets, alert.destination)
        for key, match in self._webhooks:
            if key not in incident.webhooks and match.holds(enriched):
                incident.webhooks.append(key)
        for asset in enriched.assets:
            if len(incident.assets) < _MOST_NAMED:
                incident.assets[asset.name] = asset.core
        return evidence.host not in incident.hosts and self._add_host(incident, evidence)

    def _add_host(self, incident: Incident, evidence: Evidence) -> bool:
        alert, host = evidence.enriched.alert, evidence.host
        # In a cloud service each actor is a subject of its own, but the tenant is one host.
        same_tenant = alert.host.kind is HostKind.TENANT and alert.host.name in incident.hosts.values()
        if len(incident.hosts) < _MOST_NAMED:
            incident.hosts[host] = alert.facts.endpoint or alert.host.name if host == alert.subject else host
        elif not self.grouping.is_new_member(incident, host):
            return False
        incident.host_count += not same_tenant
        return True

    def _step(self, incident: Incident, seq: int, evidence: Evidence, ruling: Ruling, news: bool) -> Step | None:
        """Counts the alert in the step that stands for it, or starts one."""
        assert ruling.priority is not None
        enriched, details, steps = evidence.enriched, evidence.details, incident.steps
        subject, standing = enriched.alert.subject, ruling.standing
        weight = standing[0].weight
        own = [each for each in steps if each.pattern == details.pattern and _rank(each) >= (ruling.priority, weight)]
        # Another account on the same host gets a step, so that a verdict covers it. Another host does not.
        same = (
            step
            for step in reversed(own)
            if step.dedup_key == details.dedup_key
            or (step.content_key == details.content_key and step.subject != subject)
        )
        step = next(same, None)
        if (
            news
            and step
            and not {each.fingerprint for each in step.findings}.issuperset(each.fingerprint for each in ruling.calling)
        ):
            step = None
        if not (step or news) and own and (incident.recurring or len(own) >= _MOST_STEPS_OF_A_PATTERN):
            step = own[-1]
        if step:
            step.count += 1
            return step
        if len(steps) >= _MOST_STEPS and not _make_room(steps, (ruling.priority, weight), news):
            return None
        step = Step(
            pattern=details.pattern,
            dedup_key=details.dedup_key,
            subject=subject,
            seq=seq,
            reason=ruling.reason,
            score=ruling.score,
            priority=ruling.priority,
            shown=level_alone(enriched.alert.rule.level),
            content_key=details.content_key,
            findings=standing,
        )
        steps.append(step)
        return step


def _is_faint(finding: Finding) -> bool:
    """Neither the network nor one of our own rules takes it for an attack."""
    return finding.kind in (Kind.NOVELTY, Kind.SURPRISE, Kind.LEVEL) or (
        finding.name == Reason.SIGMA and not finding.says
    )


def _has_grown(incident: Incident, evidence: Evidence, news: list[Finding]) -> bool:
    """Whether it has a finding of a new name that is not faint, or Wazuh rates it in a higher band of five levels."""
    if not news or incident.listed:
        return False
    shown = {finding.name for step in incident.steps for finding in step.findings}
    gains = any(finding.name not in shown and not _is_faint(finding) for finding in news)
    return gains or all(evidence.enriched.alert.rule.level // 5 > step.shown.level // 5 for step in incident.steps)


def _rank(step: Step) -> tuple[int, int]:
    return step.priority, step.findings[0].weight if step.findings else Strength.SERIOUS


def _make_room(steps: list[Step], rank: tuple[int, int], news: bool) -> bool:
    """The first step stays, and so does every strong finding up to a limit that only a flood reaches."""
    least = min(steps[1:], key=_rank)
    if _rank(least)[1] == Strength.STRONG:
        return rank[1] == Strength.STRONG and len(steps) < _MOST_STRONG_STEPS
    if news or _rank(least) < rank:
        steps.remove(least)
    return len(steps) < _MOST_STEPS
