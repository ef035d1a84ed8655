"""The daily digest: first the figures, and then what needs a person."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random

from foundation.history import DAY
from rules.schedule import parse_minute
from triage.config import Config
from triage.engine.site import Site
from triage.messages import Button, Item, Message
from triage.phrases import counted, minute, some
from triage.privacy.disclosure import RedactedAlert
from triage.privacy.summary import alert_line
from triage.reasons import plain_reason
from triage.records import Priority
from triage.reports.cases import cases_of, threats_since
from triage.reports.drift import drift
from triage.reports.miss_rate import miss_rate
from triage.reports.pages import first_few, pages, section
from triage.reports.samples import draw_samples
from triage.store import Store
from triage.store.draws import Draws
from triage.store.periodic import Periodic
from triage.store.silences import Silences
from triage.store.statistics import Period
from triage.summaries.buttons import sample_buttons
from triage.summaries.headline import headline

_POSTED = Periodic("digest")
_MOST, _MOST_ROUTINES, _MOST_SHADOW_CARDS = 5, 12, 25
_EXPIRY_WARNING_S, _UNUSED_S, _MISS_RATE_S = 7 * DAY, 30 * DAY, 90 * DAY


def last_due(config: Config, now: float) -> float:
    """The latest time of day, up to now, at which a digest was due."""
    local = datetime.fromtimestamp(now, config.digest_zone)
    midnight = local.replace(hour=0, minute=0, second=0, microsecond=0)
    due = midnight + timedelta(minutes=parse_minute(config.digest.at, "digest.at"))
    return (due if due.timestamp() <= now else due - timedelta(days=1)).timestamp()


def post_digest_if_due(config: Config, store: Store, site: Site, now: float) -> None:
    last = _POSTED.last(store, now)
    if last < last_due(config, now):
        digest = Digest(config, store, site, last, now)
        messages = digest.messages()
        with store.transaction():
            for message in messages:
                store.outbox.queue_message(message, now, config.digest.channel, Priority.UNFAMILIAR)
            Draws(store).add(digest.samples)
            _POSTED.done(store, now)


class Digest:
    def __init__(self, config: Config, store: Store, site: Site, since: float, now: float) -> None:
        self._config, self._store, self._site, self._since, self._now = config, store, site, since, now
        self._zone = config.zone
        self._counts = store.statistics.during(Period(since, now, by_arrival=True))
        self._cases = cases_of(store, self._counts, now)
        self._cards = [case for case in self._cases if case.notified is not None]
        # The alerts drawn for review, with their weights.
        self.samples = draw_samples(self._counts, config.digest.samples, Random())

    def messages(self) -> list[Message]:
        sections = {
            "Volumes": self._volumes(),
            "Confirmed threats": self._threats(),
            "Cards that would have been posted": self._shadow_cards(),
            "Unanswered cards": self._unanswered(),
            "Top noise": self._noise(),
            "Vulnerability and configuration results": self._posture(),
            "Rules": self._rules(),
            "Inventory": self._inventory(),
            "Model": self._model(),
        }
        shadow = ", in shadow mode: no cards were posted" if self._config.shadow else ""
        title = f"wazuh-triage digest since {minute(self._since, self._zone)}{shadow}"
        figures = [item for heading, lines in sections.items() for item in section(heading, lines)]
        return pages(title, figures) + pages("Digest: to review", [*self._routines(), *self._samples()])

    def _shown(self, seq: int) -> tuple[RedactedAlert, str] | None:
        """The alert and its reason, unless it has just left the store."""
        decision = self._store.alerts.get(seq)
        return (self._store.alerts.shown(decision, self._config.show_fields), decision.reason) if decision else None

    def _volumes(self) -> Iterator[str]:
        reasons = self._counts.reasons()
        alerts, forwarded = sum(each.alerts for each in reasons), sum(each.alerts for each in reasons if each.forwarded)
        yield (
            f"{counted(alerts, 'alert')}: {forwarded:,} forwarded in {counted(len(self._cases), 'incident')}, "
            f"{alerts - forwarded:,} suppressed"
        )
        if self._cases:
            listed = sum(case.incident.listed for case in self._cases)
            older = len(self._cases) - len(self._cards) - listed
            added = f", {older:,} only added to an older card" if older > 0 else ""
            yield f"Of the incidents, {len(self._cards):,} called for an analyst, {listed:,} only listed{added}"
        if self._counts.has_warm_up():
            yield "These figures include alerts that the warm-up read. Nothing was posted for those"
        rejected = self._store.alerts.rejected(1000)
        if causes := Counter(cause for received, cause, _ in rejected if received >= int(self._since)):
            yield f"{counted(causes.total(), 'line')} rejected, mostly: {causes.most_common(1)[0][0]}"
        if rate := miss_rate(self._store, Period(self._now - _MISS_RATE_S)):
            yield f"Miss rate: {rate}"

    def _threats(self) -> Iterator[str]:
        lines = [
            f"{headline(case.incident)}. {case.state}. "
            f"Confirmed by {case.threat.name}, {minute(case.threat.time, self._zone)}"
            for case in threats_since(self._store, self._since, self._now)
            if case.threat
        ]
        yield from first_few(lines, 2 * _MOST, "`/triage open`")

    def _shadow_cards(self) -> Iterator[str]:
        if self._config.shadow:
            lines = [case.line(self._zone) for case in self._cards]
            yield from first_few(lines, _MOST_SHADOW_CARDS, "`wazuh-triage report`") or ["None"]

    def _unanswered(self) -> Iterator[str]:
        numbers = list(dict(self._store.incidents.unanswered(self._now - 7 * DAY, self._now, escalated_too=True)))
        yield from map(headline, filter(None, map(self._store.incidents.get, numbers[:_MOST])))
        if len(numbers) > _MOST:
            yield f"and {len(numbers) - _MOST:,} more: `/triage open`"

    def _noise(self) -> Iterator[str]:
        """In shadow mode the digest is all that anyone sees, so nothing on a card may also be called noise."""
        steps = [step for case in self._cards for step in case.incident.steps] if self._config.shadow else []
        on_cards = {step.shown.rule_id for step in steps}
        for count in [count for count in self._counts.noise() if count.rule.id not in on_cards][:_MOST]:
            if found := self._shown(count.latest_seq):
                yield (
                    f"{count.alerts:,} of {found[0].description.rstrip('.')} (rule {found[0].rule_id}) suppressed on "
                    f"{counted(count.hosts, 'host')}"
                )

    def _posture(self) -> Iterator[str]:
        findings = self._counts.posture()
        for facts, level, hosts in findings[: 2 * _MOST]:
            status = f" ({facts.action})" if facts.action else ""
            yield f"{facts.posture}{status}, level {level}, on {counted(hosts, 'host')}"
        if len(findings) > 2 * _MOST:
            yield f"and {len(findings) - 2 * _MOST:,} more, none of a higher level"

    def _rules(self) -> Iterator[str]:
        store, now = self._store, self._now
        rules, hits = self._site.all_rules(store), store.tuning.hits()
        ending = [
            f"{rule.id} ({rule.last_day})" for rule in rules if self._since <= rule.ends < now + _EXPIRY_WARNING_S
        ]
        unused = [rule.id for rule in rules if rule.ends > now and now - hits.get(rule.id, (0, 0))[1] > _UNUSED_S]
        blocked = list(self._site.blocked(store))
        silenced = [f"{each.subject} until {minute(each.ends, self._zone)}" for each in Silences(store).not_ended(now)]
        for label, names in (
            ("Silenced for maintenance", silenced),
            ("Expiring", ending),
            ("No hit in 30 days", unused),
            ("Blocked, as they would hide a confirmed threat", blocked),
        ):
            if names:
                yield f"{label}: {some(names, most=10)}"

    def _inventory(self) -> Iterator[str]:
        inventory = self._site.knowledge.inventory
        if missing := list(dict.fromkeys(host.name for host in self._counts.hosts() if not inventory.of_host(host))):
            yield f"{counted(len(missing), 'host')} missing from it: {some(missing)}"

    def _model(self) -> Iterator[str]:
        for entry in self._store.audit.entries(self._since):
            if entry.what.startswith("model "):
                why = entry.detail.get("why", "")
                yield f"{entry.what.capitalize()} by {entry.who}: {entry.detail.get('model')}. {why}".strip()
        yield from drift(self._store, self._counts)

    def _routines(self) -> Iterator[Item]:
        earned = [each for each in self._store.tuning.earned(self._since) if not each.rejected]
        for each in earned[:_MOST_ROUTINES]:
            yield Item(f"Now routine: {each.describe()}", (Button("Reject", "reject_routine", str(each.id)),))
        if len(earned) > _MOST_ROUTINES:
            yield Item(f"{len(earned) - _MOST_ROUTINES:,} more became routine: `wazuh-triage routine list`")

    def _samples(self) -> Iterator[Item]:
        for seq in self.samples:
            if found := self._shown(seq):
                shown, reason = found
                text = f"Suppressed: {alert_line(shown, zone=self._zone)}, level {shown.level}. {plain_reason(reason)}"
                yield Item(f"{text}. Id {shown.id}" if shown.id else text, sample_buttons(seq))
