"""Adds each forwarded alert to its incident, and notes whether that tells anybody."""

from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from foundation.history import History
from rules.attack_kinds import OTHER
from rules.floors import Floor
from rules.matching import compile_match
from triage.config import Config
from triage.engine.decision import Ruling
from triage.engine.evidence import Evidence
from triage.engine.grouping import Grouping, is_told_every_time, source_of
from triage.engine.notification import FEW, Arrival, News, news_in
from triage.incidents.verdicts import Feedback
from triage.privacy.disclosure import disclose
from triage.privacy.roles import shown_account
from triage.reasons import Reason
from triage.records import Incident, Priority, Step
from triage.store import Store
from wazuh_integration.alert import Alert, HostKind, Rule
from wazuh_integration.event import Family

_MOST_STEPS, _MOST_STEPS_OF_A_PATTERN, _MOST_NAMED, _MOST_STAGES = 40, 6, 50, 200
_LAYERS = {Family.WEB: "web", Family.IDS: "network", Family.FIREWALL: "network"}
_CONFIRMED = (Reason.CONFIRMED_HOST, Reason.CONFIRMED_SOURCE)


class Notice(NamedTuple):
    incident: Incident
    step: Step
    why: str
    priority: Priority


class Changes(NamedTuple):
    changed: list[Incident]
    # Those that have notified for the first time.
    opened: list[Incident]
    notices: list[Notice]


@lru_cache(maxsize=4096)
def _stages(rule: Rule, family: Family, kind: str) -> tuple[str, ...]:
    """Tactics count apart for web, network and host logs.

    Wazuh tags a web scanner's probes with Privilege Escalation, and that must not use up the notice for a real sudo.
    """
    layer = _LAYERS.get(family, "host")
    return layer, *(f"{layer}: {stage}" for stage in rule.tactics or ([kind] if kind != OTHER else []))


def _add_new(names: list[str], name: str, most: int = _MOST_NAMED) -> bool:
    if new := bool(name) and name not in names and len(names) < most:
        names.append(name)
    return new


def _is_same_tenant(incident: Incident, alert: Alert) -> bool:
    """In a cloud service each actor is a subject of its own, but the tenant is one host."""
    return alert.host.kind is HostKind.TENANT and alert.host.name in incident.hosts.values()


def _stands_out(evidence: Evidence, ruling: Ruling) -> bool:
    """Whether it is more than one further file of a mass change, or one further address of a scan."""
    return evidence.details.has_command or ruling.high_score or evidence.surprise is Reason.SENSITIVE_OBJECT


def _note_stages(incident: Incident, evidence: Evidence, ruling: Ruling) -> bool:
    """Add the alert's stages of an attack to the incident, and say whether one was new."""
    enriched, rule = evidence.enriched, evidence.enriched.alert.rule
    stages = _stages(rule, enriched.alert.event.family, enriched.kind)
    if not ruling.calls_a_person:
        # An attack may have moved from the network to the host. Its own mark leaves the stage to a graver alert.
        crosses = rule.tactics and not incident.listed and stages[0] not in incident.stages
        stages = (f"{stages[0]}, scored low",) if crosses else ()
    elif evidence.floor is Floor.BRUTE_FORCE and enriched.alert.event.inside:
        # Each machine of the site's own that guesses passwords may have been taken over.
        stages = (*stages, f"{ruling.code} {evidence.details.origin}")
    elif ruling.priority is Priority.URGENT and ruling.reason not in _CONFIRMED:
        stages = (*stages, f"{ruling.code} {rule.id}")
    new = [stage for stage in stages if _add_new(incident.stages, stage, _MOST_STAGES)]
    return bool(new)


def _note_gravity(incident: Incident, evidence: Evidence, ruling: Ruling, priority: Priority) -> bool:
    """Whether the alert's priority, its high score or its band of five levels is above all that the incident had."""
    before = incident.gravity
    rank = max((int(priority), ruling.high_score or evidence.floor is None), before[:2])
    incident.gravity = (*rank, max(evidence.enriched.alert.rule.level // 5, before[2]))
    return incident.gravity != before


class Tracker:
    def __init__(self, config: Config, store: Store, history: History) -> None:
        self.grouping, self._show_fields = Grouping(store, history), config.show_fields
        self._routes = [(route.channel, compile_match(route.match, route.exclude)) for route in config.slack.routes]
        self._webhooks = [(hook.key, compile_match(hook.match, hook.exclude)) for hook in config.webhooks if hook.match]
        self._changed: dict[int, Incident] = {}
        self._opened: list[Incident] = []
        self._notices: list[Notice] = []

    def drain(self) -> Changes:
        changes = Changes(list(self._changed.values()), self._opened, self._notices)
        self._changed, self._opened, self._notices = {}, [], []
        self.grouping.forget_loaded()
        return changes

    def add(self, seq: int, evidence: Evidence, ruling: Ruling, feedback: Feedback) -> tuple[Incident, News | None]:
        assert ruling.priority is not None
        incident, repeat = self.grouping.find(evidence, ruling, feedback)
        priority = Priority.URGENT if ruling.calls_a_person and evidence.enriched.core else ruling.priority
        closed = incident.round in (feedback.closed.get(incident.id), feedback.resolved.get(incident.id))
        arrival = self._take_in(incident, evidence, ruling, priority, closed, repeat)
        news = news_in(arrival)
        step = self._step(incident, seq, evidence, ruling, priority, news is not None)

        self._changed[incident.id] = incident
        incident.count, incident.last_seq, incident.last = incident.count + 1, seq, max(incident.last, evidence.now)
        incident.priority = max(incident.priority, priority)
        if news or incident.count == 1:
            incident.round = seq
        if news and step:
            incident.listed, incident.told = False, evidence.now
            if news is News.OPENS:
                self._opened.append(incident)
            else:
                asset = f" {evidence.enriched.assets[0].name}" if news is News.CORE_ASSET else ""
                self._notices.append(Notice(incident, step, news.value + asset, priority))
        return incident, news

    def _take_in(
        self, incident: Incident, evidence: Evidence, ruling: Ruling, priority: Priority, closed: bool, repeat: bool
    ) -> Arrival:
        """Note the alert's host, accounts, assets and stages on the incident, and say which of them were new."""
        enriched, details = evidence.enriched, evidence.details
        alert, steps = enriched.alert, incident.steps
        always_told = is_told_every_time(evidence, ruling)
        known_host = alert.subject in incident.hosts or _is_same_tenant(incident, alert)
        new_host = alert.subject not in incident.hosts and self._add_host(incident, evidence)
        new_host = new_host and (incident.host_count <= FEW or (closed and always_told))
        if evidence.lapsed_rule:
            _add_new(incident.lapsed_rules, evidence.lapsed_rule.id)
        if priority > Priority.CONTEXT or not incident.routes:
            route = next((channel for channel, match in self._routes if match.holds(enriched)), "")
            if route not in incident.routes:
                incident.routes.append(route)
        if priority is Priority.CONTEXT:
            return Arrival(priority=priority)

        _add_new(incident.sources, source_of(alert))
        _add_new(incident.targets, alert.destination)
        _add_new(incident.accounts, shown_account(alert))
        for key, match in self._webhooks:
            if key not in incident.webhooks and match.holds(enriched):
                incident.webhooks.append(key)
        for asset in enriched.assets:
            if len(incident.assets) < _MOST_NAMED:
                incident.assets[asset.name] = asset.core
        # A listed alert must not use up the notice that a graver one of the same asset or stage will need.
        counts = ruling.calls_a_person or closed
        core = counts and enriched.core and _add_new(incident.stages, f"core {enriched.assets[0].name}", _MOST_STAGES)
        new_stage = _note_stages(incident, evidence, ruling)
        new_actor = details.named and _add_new(incident.actors, details.actor)
        graver = ruling.calls_a_person and _note_gravity(incident, evidence, ruling, priority)
        own = [step for step in steps if step.pattern == details.pattern and step.priority > Priority.CONTEXT]
        # On a host of a closed card, the verdict covered neither another origin nor another member of a group.
        uncovered = closed and known_host and all(step.habit != details.habit for step in own)
        return Arrival(
            priority=ruling.priority or priority,
            suspect=ruling.high_score or always_told,
            has_card=not incident.listed,
            closed=closed,
            seconds_since_told=evidence.now - (incident.told or incident.first),
            repeat=repeat,
            new_core_asset=core and (closed or sum(incident.assets.values()) <= FEW),
            new_host=new_host,
            new_account=new_actor and (known_host or new_host) and (closed or len(incident.actors) <= FEW),
            new_stage=new_stage,
            graver=graver,
            new_pattern=not own,
            new_detail=(len(own) < _MOST_STEPS_OF_A_PATTERN or _stands_out(evidence, ruling))
            and (uncovered or all(step.activity != details.activity for step in own)),
        )

    def _add_host(self, incident: Incident, evidence: Evidence) -> bool:
        alert = evidence.enriched.alert
        same_tenant = _is_same_tenant(incident, alert)
        if len(incident.hosts) < _MOST_NAMED:
            incident.hosts[alert.subject] = alert.facts.endpoint or alert.host.name
        elif not self.grouping.is_new_member(incident, alert.subject):
            return False
        incident.host_count += not same_tenant
        return not same_tenant

    def _step(
        self, incident: Incident, seq: int, evidence: Evidence, ruling: Ruling, priority: Priority, news: bool
    ) -> Step | None:
        """Count the alert in the step that stands for it, or start one."""
        enriched, details, steps = evidence.enriched, evidence.details, incident.steps
        subject = enriched.alert.subject
        own = [step for step in steps if step.pattern == details.pattern and step.priority >= priority]
        if own and not news:
            # Another account on the same host gets a step, so that a verdict covers it. Another host does not.
            same = (
                step
                for step in reversed(own)
                if step.habit == details.habit or (step.activity == details.activity and step.subject != subject)
            )
            full = priority is Priority.CONTEXT or incident.recurring or len(own) >= _MOST_STEPS_OF_A_PATTERN
            # The analyst must see the likeliest attack, however many milder ones came first.
            full = full and not (ruling.high_score and all(ruling.score > step.score for step in own))
            if step := next(same, own[-1] if full else None):
                step.count += 1
                return step
        if len(steps) >= _MOST_STEPS:
            least = min(steps[1:], key=attrgetter("priority"))
            if not news and least.priority >= priority:
                return None
            steps.remove(least)
        steps.append(
            Step(
                pattern=details.pattern,
                habit=details.habit,
                subject=subject,
                seq=seq,
                reason=ruling.code,
                score=ruling.score,
                priority=priority,
                shown=disclose(enriched.alert, self._show_fields, enriched.kind, enriched.device),
                activity=details.activity,
            )
        )
        return steps[-1]
